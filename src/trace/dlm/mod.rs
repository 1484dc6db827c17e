//! Linux DLM locks: who held and who waited, on every node, on one clock.
//!
//! [`load`] replays each node's events into spans, aligns the clocks from the nodes' messages, and
//! gives a [`Timeline`], which [`rows`], [`perfetto`] and [`svg`] write.

mod clocks;
mod contention;
mod event;
mod json;
mod lane;
mod load;
mod messages;
mod mode;
mod nodes;
pub mod perfetto;
mod replay;
mod resources;
pub mod rows;
pub mod svg;
mod timeline;

pub use load::load;
pub use nodes::Source;
pub use timeline::Timeline;
