//! What a walk through a table, or through a tree of tables, is shown.

use crate::dirs::sums::NodeSums;

/// A directory or a leaf, as a walk shows it.
pub struct Node<'a, const N: usize, Number = i64> {
    /// A root has depth 0, and a leaf is one deeper than its directory.
    pub depth: usize,
    pub frame: &'a [u8],
    /// For a directory, these are the sums of only those of its own lines that have no tags.
    pub own: NodeSums<N, Number>,
}

impl<'a, const N: usize, Number> Node<'a, N, Number> {
    /// A leaf's tags, or `None` for a directory.
    #[inline]
    pub fn tags(&self) -> Option<&'a [u8]> {
        self.frame.strip_prefix(b"\t")
    }
}
