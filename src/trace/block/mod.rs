//! Block requests: paired from their events, and counted by latency and size.

mod fields;
mod histogram;
mod pairing;
mod selection;
mod table;
mod tally;

pub use fields::{Device, Fields};
pub use selection::{Selection, TypeFilter};
pub use tally::tally;

#[derive(Default)]
pub struct Options {
    pub selection: Selection,
    /// Latency starts at the insert, and so includes the time in the scheduler's queue.
    pub from_insert: bool,
    pub by_device: bool,
    pub by_type: bool,
    pub interval_micros: Option<i64>,
    pub tsv: bool,
}
