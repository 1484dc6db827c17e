//! Linux DLM locks: who held and who waited, on every node, on one clock.
//!
//! The DLM (distributed lock manager) guards named *resources*, which are grouped in *lockspaces*. A node
//! *requests* a lock on a resource in one of six modes, and may later *convert* it to another. Each request
//! gets an *answer* (the kernel's ast). A holder that stands in another's way gets a *blocking callback*
//! (bast). We call the time from a request to its answer a *wait*, the time in a granted mode a *hold*,
//! and either one a *span*.
//!
//! [`load`] replays each node's events into spans, aligns the clocks from the nodes' messages, and
//! gives a [`Timeline`], which [`rows`], [`perfetto`] and [`svg`] write.

mod clocks;
mod contention;
mod event;
mod load;
mod lock;
mod messages;
mod mode;
mod nodes;
pub mod perfetto;
mod replay;
pub mod rows;
mod span;
pub mod svg;
mod timeline;

pub use clocks::GivenOffset;
pub use load::load;
pub use nodes::TraceFile;
pub use timeline::Timeline;
