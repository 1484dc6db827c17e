//! What the command line of `iohist` asks for.

use super::selection::Selection;

/// Which requests iohist counts, and how it splits and prints the histograms.
#[derive(Default)]
pub struct Options {
    pub selection: Selection,
    /// Latency starts at the insert, and so includes the time in the scheduler's queue.
    pub from_insert: bool,
    pub by_device: bool,
    pub by_type: bool,
    /// The length of the intervals that get histograms of their own.
    pub interval_micros: Option<i64>,
    pub tsv: bool,
}
