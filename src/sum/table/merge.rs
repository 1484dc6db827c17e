//! Merges several trees that are each in tree order, whether they are in memory or on disk.
//!
//! Every tree has its nodes' ancestors. So each tree's next node is a child of the node that was visited
//! last, or of one of that node's ancestors. The deepest of them comes first, and among those the least
//! frame. Whole paths are never compared.

use std::cmp::Ordering;

use crate::cli::Result;

/// A position in one of the trees.
pub trait MergeCursor {
    /// Moves to the next node, or at first to the first one. It gives false at the end.
    fn advance(&mut self) -> Result<bool>;
    fn depth(&self) -> usize;
    /// Compares this node's frame with that of the other cursor's node.
    fn compare_frames(&self, other: &Self) -> Ordering;
}

#[inline]
fn compare<C: MergeCursor>(a: &C, b: &C) -> Ordering {
    b.depth().cmp(&a.depth()).then_with(|| a.compare_frames(b))
}

/// Calls `visit` once for each distinct node, with the cursors and the positions of those that are at it.
pub fn merge<C: MergeCursor>(
    cursors: &mut [C],
    mut visit: impl FnMut(&[C], &[usize]) -> Result<()>,
) -> Result<()> {
    // The cursors that have not ended, with the next to visit last. A cursor that steps down to a child
    // goes on the end, so most steps need no search.
    let mut queue: Vec<usize> = Vec::new();
    let mut taken: Vec<usize> = (0..cursors.len()).collect();
    loop {
        for at in taken.drain(..) {
            if cursors[at].advance()? {
                let is_later = |other: &usize| compare(&cursors[*other], &cursors[at]).is_ge();
                let is_next = queue.last().is_none_or(is_later);
                queue.insert(if is_next { queue.len() } else { queue.partition_point(is_later) }, at);
            }
        }
        let Some(first) = queue.pop() else { return Ok(()) };
        taken.push(first);
        while let Some(same) = queue.pop_if(|next| compare(&cursors[*next], &cursors[first]).is_eq()) {
            taken.push(same);
        }
        visit(cursors, &taken)?;
    }
}
