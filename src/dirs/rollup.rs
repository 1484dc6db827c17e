//! Sums that climb the tree: subtree totals, and pruning.

use super::{NodeSums, Tree};
use crate::filter::{MAX_DEPTH, Result};

/// What children hand to their parent, while nodes are visited in reverse tree order.
pub struct Levels<T>(Vec<T>);

impl<T: Clone + Default> Levels<T> {
    pub fn new() -> Self {
        Levels(vec![T::default(); MAX_DEPTH + 2])
    }

    /// For a node at `depth`: all that its children handed up, and where it hands things to its parent.
    #[inline]
    pub fn visit(&mut self, depth: usize) -> (T, &mut T) {
        (std::mem::take(&mut self.0[depth + 1]), &mut self.0[depth])
    }
}

#[derive(Clone)]
struct Pruned<const N: usize> {
    weights: [u128; N],
    credit: NodeSums<N>,
}

impl<const N: usize> Default for Pruned<N> {
    fn default() -> Self {
        Pruned { weights: [0; N], credit: NodeSums::default() }
    }
}

impl<const N: usize> Tree<'_, N> {
    /// Replaces each directory's own values with its subtree's.
    pub fn total_subtrees(&mut self) -> Result<()> {
        let (report, mut levels) = (self.report, Levels::<NodeSums<N>>::new());
        self.rewrite_upwards(|depth, own| {
            let (children, siblings) = levels.visit(depth);
            own.absorb(&children, report);
            if depth > 0 {
                siblings.absorb(own, report);
            }
        })
    }

    /// Credits small subtrees to their parent. `is_small` sees a subtree's sums of absolute values.
    pub fn prune(&mut self, is_small: impl Fn(&[u128; N]) -> bool) -> Result<()> {
        let (report, mut levels) = (self.report, Levels::<Pruned<N>>::new());
        self.rewrite_upwards(|depth, own| {
            let (Pruned { mut weights, credit }, siblings) = levels.visit(depth);
            for ((weight, total), value) in weights.iter_mut().zip(&mut siblings.weights).zip(own.values) {
                *weight += u128::from(value.unsigned_abs());
                *total += *weight;
            }
            own.absorb(&credit, report);
            if depth > 0 && is_small(&weights) {
                siblings.credit.absorb(&std::mem::take(own), report);
            }
        })
    }
}
