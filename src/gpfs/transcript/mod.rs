//! The log of mmapplypolicy: the text around the records, and what it says about their completeness.
//!
//! With an EXEC script, the records and the log are one stream. With `-I defer` they are two files.
//! [`LogCheck`] serves both cases, and [`check_log`] serves a caller that has counted the records itself.

mod check;
mod counts;
mod lines;

pub use check::{LogCheck, LogOptions, check_log};
