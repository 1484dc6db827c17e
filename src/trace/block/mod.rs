//! Block requests: paired from their events, and counted by latency and size.

mod fields;
mod histogram;
mod inserts;
mod overlap;
mod pairing;
mod pending;
mod selection;
mod table;
mod tally;

pub use fields::{BlockFields, Device};
pub use selection::{RequestFilter, TypeFilter};
pub use tally::tally;

/// Which requests iohist counts, and how it splits and prints the histograms.
#[derive(Default)]
pub struct Options {
    pub selection: RequestFilter,
    /// Latency starts at the insert, and so includes the time in the scheduler's queue.
    pub from_insert: bool,
    pub by_device: bool,
    pub by_type: bool,
    /// The length of the intervals that get histograms of their own.
    pub interval_micros: Option<i64>,
    pub tsv: bool,
}
