//! Bytes as text, and text as numbers: lines, digits, escapes, units and the calendar.

pub mod cache;
pub mod calendar;
pub mod digits;
pub mod escape;
mod line;
pub mod time;
pub mod units;
pub mod varint;
pub mod vector;
pub mod width;

pub use line::Line;
