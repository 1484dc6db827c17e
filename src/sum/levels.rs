//! Sums that climb a tree whose nodes are visited in reverse.

/// What children hand to their parent, while nodes are visited in reverse tree order. In that order a node
/// comes right after all of its subtree, so one slot for each depth is enough.
#[derive(Default)]
pub struct Levels<T>(Vec<T>);

impl<T: Default> Levels<T> {
    /// For a node at `depth`: all that its children handed up, and where it hands things to its parent.
    #[inline]
    pub fn visit(&mut self, depth: usize) -> (T, &mut T) {
        if self.0.len() < depth + 2 {
            self.0.resize_with(depth + 2, T::default);
            // If the optimiser of Rust 1.95 knows that the slots start as zeros, then with LTO it wrongly drops
            // the zeros that are stored below. tests/dirtop/ catches that on the optimised tools.
            std::hint::black_box(&mut self.0);
        }
        (std::mem::take(&mut self.0[depth + 1]), &mut self.0[depth])
    }
}
