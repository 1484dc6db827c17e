//! The dirs format, and the tree that sums it.
//!
//! A [`Reader`] hands batches of lines to a [`Builder`], which sums them in a table and spills it to
//! disk when it is full. The result is a [`Tree`], which every tool walks in byte order of the paths.

pub mod anonymise;
mod arena;
pub mod attribute;
pub mod condition;
pub mod criteria;
pub mod format;
mod index;
pub mod ncdu;
mod order;
pub mod path;
pub mod rank;
pub mod rank_formats;
mod reader;
mod rollup;
pub mod scan_line;
mod spill;
mod sums;
mod table;
pub mod tags;
mod tree;
mod under;

pub use reader::{Entry, Reader};
pub use sums::{Column, NodeSums, Sums, add, clamp_to_i64};
pub use tree::{Builder, Node, Tree};

/// What a tool without `-S` tells a user whose tree does not fit in memory.
pub const MEMORY_ADVICE: &str = "shrink the input first, as with dirsum -S 256M --min 1G";
