//! Ranked reports on dirs, and the rules that `dirtop` shares with the other reports.

pub mod cold;
pub mod csv;
pub mod formats;
pub mod last_use;
pub mod owner;
pub mod places;

use crate::filter::{Args, Result};

/// Reads the value of `-n`: a number of rows, or `all`, which gives `usize::MAX`.
pub fn parse_row_limit(args: &mut Args) -> Result<usize> {
    args.parsed(
        "a whole number, or all",
        |text| if text == "all" { Some(usize::MAX) } else { text.parse().ok() },
    )
}
