//! The dirs format, and the tree that sums it.
//!
//! A [`Reader`] parses and selects lines, and hands them to a [`Builder`]. That sums them in tables, which it
//! spills to disk when they are full. The result is a [`Tree`]. A [`packed`] file needs no tree, since it is
//! sorted and has an index. Either is a [`Scan`], and a report goes through that by the one [`walk`].

pub mod anonymise;
pub mod attribute;
mod builder;
mod census;
pub mod condition;
pub mod criteria;
pub mod diff;
pub mod digest;
pub mod extension;
pub mod format;
pub mod last_use;
pub mod matcher;
pub mod moved;
pub mod moves;
pub mod ncdu;
pub mod packed;
mod parsed;
pub mod path;
pub mod protected;
mod reader;
mod rollup;
pub mod scan_line;
pub mod split;
mod sums;
mod table;
pub mod tags;
pub mod tops;
mod tree;
pub mod walk;
mod write;

pub use builder::Builder;
pub use census::Census;
pub use format::Entry;
pub use parsed::ParsedLines;
pub use reader::{Event, KeptTags, Largest, ReadOptions, Reader, Reading, Scan, Summary};
pub use rollup::Levels;
pub use sums::{Column, NodeSums, Sums, add, clamp_to_i64, report_overflow, widened};
pub use table::{Interner, Node};
pub use tree::Tree;

/// What a tool without `-S` tells a user whose tree does not fit in memory.
pub const MEMORY_ADVICE: &str = "shrink the input first, as with dirsum -S 256M --min 1G";

/// Adds an item to a short sorted list, unless it is there. A call of `sort` would add several kilobytes of
/// code to every tool for each type of item.
fn insert_in_order<T: Ord>(list: &mut Vec<T>, item: T) {
    if let Err(position) = list.binary_search(&item) {
        list.insert(position, item);
    }
}
