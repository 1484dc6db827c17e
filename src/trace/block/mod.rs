//! Block requests: paired from their events, and counted by latency and size.

mod fields;
mod histogram;
mod inserts;
mod options;
mod overlap;
mod pairing;
mod pending;
mod selection;
mod table;
mod tally;

pub use fields::{Device, Fields};
pub use options::Options;
pub use selection::{Selection, TypeFilter};
pub use tally::tally;
