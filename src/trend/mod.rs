//! Growth over many scans, for `dirtrend`.
//!
//! [`read`] sums each scan into its subtrees, and gives a [`History`]: one value for each subtree and scan.
//! Where the scans can show moves or recalls, `retrace` reads them again, and compares each with the next.
//! A [`Trend`] is the rows of a history that are worth showing, with their rates and a forecast.
//! [`text`] and [`chart`] write it.

pub mod archive;
pub mod chart;
mod growth;
mod history;
mod read;
mod retrace;
mod rows;
mod scan_time;
mod series;
mod subtrees;
pub mod text;

pub use growth::{FEWEST_STEADY_SCANS, Outlook, STEP_FACTOR, mean_rate_per_day, rate_per_day};
pub use history::History;
pub use read::read;
pub use rows::{Trend, TrendRanking};
pub use scan_time::scan_time;
