//! Block requests: paired from their events, and counted by latency and size.

mod fields;
mod histogram;
mod overlap;
mod pairing;
mod pending;
mod tally;

pub use fields::{BlockFields, Device, TypeFilter};
pub use tally::tally;

/// Which requests iohist counts, and how it splits and prints the histograms.
#[derive(Default)]
pub struct Options {
    /// An empty list lets everything through.
    pub devices: Vec<Device>,
    pub types: Vec<TypeFilter>,
    /// Latency starts at the insert, and so includes the time in the scheduler's queue.
    pub from_insert: bool,
    pub by_device: bool,
    pub by_type: bool,
    /// The length of the intervals that get histograms of their own.
    pub interval_micros: Option<i64>,
    pub tsv: bool,
}
