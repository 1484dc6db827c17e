//! Sums lines in memory, and puts them in tree order.
//!
//! A [`Table`] keeps its nodes in an [`arena`]. While lines arrive in order, each new path is simply appended,
//! and nothing is hashed but tags. The first line out of order brings an [`index`]. At the end the nodes are
//! put in [`order`]. Much unsorted input goes into many small tables, the [`shards`]. Several tables, in memory
//! or on disk ([`spill`]), are joined by [`merge`].

mod arena;
mod index;
mod interner;
mod merge;
mod order;
mod outbox;
mod parcel;
mod route;
mod run;
mod shards;
mod slots;
mod sorted;
mod spill;
mod summing;
mod verify;

pub use interner::Interner;
pub use order::SummedNode;
pub use outbox::Outbox;
pub use route::FIRST_SAMPLE_LINES;
pub use shards::Shards;
pub use sorted::SortedTables;
pub use spill::Spill;
pub use summing::{Adder, BATCH_LINES, Columns, Table, for_each_batch};
