//! Sums that climb a tree whose nodes are visited in reverse.

use crate::cli::MAX_DEPTH;

/// What children hand to their parent, while nodes are visited in reverse tree order. In that order a node
/// comes right after all of its subtree, so one slot for each depth is enough.
pub struct Levels<T>(Vec<T>);

impl<T: Clone + Default> Default for Levels<T> {
    fn default() -> Self {
        // A leaf is one below the deepest directory, and `visit` looks one below that.
        // If the optimiser of Rust 1.95 knows that the vector starts as zeros, then with LTO it wrongly drops
        // the zeros that `visit` stores. tests/dirtop/ catches that on the optimised tools.
        Levels(std::hint::black_box(vec![T::default(); MAX_DEPTH + 3]))
    }
}

impl<T: Clone + Default> Levels<T> {
    /// For a node at `depth`: all that its children handed up, and where it hands things to its parent.
    #[inline]
    pub fn visit(&mut self, depth: usize) -> (T, &mut T) {
        (std::mem::take(&mut self.0[depth + 1]), &mut self.0[depth])
    }
}
