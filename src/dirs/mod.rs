//! The dirs format alone: a line, its path, tags and sums, and the comments that mean something.

pub mod anonymise;
pub mod attribute;
mod census;
pub mod comment;
pub mod extension;
pub mod format;
pub mod last_use;
mod line_tags;
pub mod moved;
pub mod parsed;
pub mod path;
pub mod protected;
pub mod scan_line;
pub mod sums;
pub mod tags;
pub mod tops;

pub use census::Census;
pub use format::SumsLine;
pub use line_tags::LineTags;
pub use parsed::ParsedLines;
pub use sums::{Column, NodeSums, Sums, Totals, add, add_to, clamp_to_i64, report_overflow, widened};

/// What a tool without `-S` tells a user whose tree does not fit in memory.
pub const MEMORY_ADVICE: &str = "shrink the input first, as with dirsum -S 256M --min 1G";

/// Adds an item to a short sorted list, unless it is there. A call of `sort` would add several kilobytes of
/// code to every tool for each type of item.
pub fn insert_in_order<T: Ord>(list: &mut Vec<T>, item: T) {
    if let Err(position) = list.binary_search(&item) {
        list.insert(position, item);
    }
}

/// `collect` for a B-tree, which would compile 10 KB of sorting for each use. The core filters have no room for that.
pub fn ordered<Item, Tree: Default + Extend<Item>>(items: impl IntoIterator<Item = Item>) -> Tree {
    let mut tree = Tree::default();
    tree.extend(items);
    tree
}
