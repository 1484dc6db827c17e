//! Which lines and files count: conditions on tags, ages, and patterns of paths.
//!
//! [`criteria`] and [`paths`] serve lists and scans alike. A [`selector`] applies all of the [`ReadOptions`] to
//! the lines of a scan.

pub mod ages;
pub mod condition;
pub mod criteria;
mod options;
pub mod paths;
pub mod selector;
mod shape;
pub mod under;

pub use options::{KeptTags, ReadOptions};
