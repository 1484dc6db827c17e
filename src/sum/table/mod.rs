//! Sums lines in memory, and puts them in tree order.
//!
//! A [`Table`] keeps its nodes in an [`arena`]. While lines arrive in order, each new path is simply appended,
//! and nothing is hashed but tags. The first line out of order brings an [`index`]. At the end the nodes are
//! put in [`order`]. Much unsorted input goes into many small tables, the [`shards`]. Several tables, in memory
//! or on disk ([`spill`]), are joined by [`merge`].

mod arena;
mod batch;
mod index;
mod interner;
mod merge;
mod node;
mod order;
mod outbox;
mod overflow;
mod parcel;
mod relay;
mod route;
mod run;
mod shards;
mod short_sum;
mod slots;
mod sorted;
mod spill;
mod summing;
mod verify;

pub use batch::for_each_batch;
pub use interner::Interner;
pub use node::Node;
pub use outbox::Outbox;
pub use overflow::{Limits, Overflow};
pub use route::FIRST_SAMPLE_LINES;
pub use shards::Shards;
pub use sorted::SortedTables;
pub use spill::Spill;
pub use summing::{Adder, Columns, Table};
