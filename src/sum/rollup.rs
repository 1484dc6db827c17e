//! Sums that climb the tree: subtree totals, and pruning.

use super::table::Limits;
use super::{Builder, Tree};
use crate::cli::{MAX_DEPTH, Result};
use crate::dirs::path::Trail;
use crate::dirs::sums::ExactSums;
use crate::dirs::{Entry, Sums, protected, tags};

/// What children hand to their parent, while nodes are visited in reverse tree order. In that order a node
/// comes right after all of its subtree, so one slot for each depth is enough.
pub struct Levels<T>(Vec<T>);

impl<T: Clone + Default> Default for Levels<T> {
    fn default() -> Self {
        // A leaf is one below the deepest directory, and `visit` looks one below that.
        // If the optimiser of Rust 1.95 knows that the vector starts as zeros, then with LTO it wrongly drops
        // the zeros that `visit` stores. tests/dirtop/ and tests/dirsum.rs catch that on the optimised tools.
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

/// What a directory's children tell it when the tree is pruned.
#[derive(Clone, Default)]
struct FromChildren<const N: usize> {
    /// The weight of the subdirectories' subtrees.
    weight: ExactSums<N>,
    /// The sums of the directory's leaves.
    in_leaves: ExactSums<N>,
    /// The sums of the subdirectories that were pruned.
    pruned: ExactSums<N>,
}

impl<const N: usize> FromChildren<N> {
    /// The weight of the directory's subtree: the sum of each directory's total without its sign. So in a
    /// diff, one directory's growth and another's loss do not cancel out and hide each other.
    fn subtree_weight(&self, own: &ExactSums<N>) -> ExactSums<N> {
        let weigh = |column: usize| {
            self.weight.values[column] + (own.values[column] + self.in_leaves.values[column]).abs()
        };
        ExactSums { values: std::array::from_fn(weigh), listed: false }
    }
}

impl<const N: usize> Tree<'_, N> {
    /// Replaces each node's own sums with its subtree's.
    pub fn total_subtrees(&mut self) -> Result<()> {
        let mut levels = Levels::<ExactSums<N>>::default();
        self.rewrite_upward(|mut node| {
            let (children, siblings) = levels.visit(node.depth);
            node.own.absorb(&children);
            siblings.absorb(&node.own);
            node.own
        })
    }

    /// Credits small subtrees to their parent. `is_small` sees a subtree's weight in each column.
    /// A line that moves up keeps its tags, but for `file`, which would then name a wrong path. One that
    /// leaves a protected directory also leaves a guard.
    pub fn prune(&mut self, is_small: impl Fn(&[u128; N]) -> bool) -> Result<()> {
        let (mut levels, mut verdicts) = (Levels::<FromChildren<N>>::default(), Bits::default());
        let mut has_leaves = false;
        self.rewrite_upward(|mut node| {
            let (children, siblings) = levels.visit(node.depth);
            if node.tags().is_some() {
                has_leaves = true;
                siblings.in_leaves.absorb(&node.own);
                return node.own;
            }
            let weight = children.subtree_weight(&node.own);
            siblings.weight.absorb(&weight);
            node.own.absorb(&children.pruned);
            let is_pruned = node.depth > 0 && is_small(&weight.values.map(i128::unsigned_abs));
            verdicts.push(is_pruned);
            if is_pruned {
                siblings.pruned.absorb(&std::mem::take(&mut node.own));
            }
            node.own
        })?;
        if has_leaves { self.move_leaves_up(verdicts) } else { Ok(()) }
    }

    /// A leaf that moves up may need a new node, or join one. So the lines are summed anew, each under its
    /// nearest directory that stays. `verdicts` says of each directory, in reverse, whether it was pruned.
    fn move_leaves_up(&mut self, mut verdicts: Bits) -> Result<()> {
        let memory = self.limits.memory.saturating_sub(self.size()).max(self.limits.memory / 4);
        let mut builder = Builder::within(Limits { memory, ..self.limits.clone() }, self.report);
        let (mut trail, mut is_pruned) = (Trail::default(), false);
        // The depth of the outermost protected directory that is pruned, while the walk is in it.
        let mut lost_depth = None;
        self.walk_exact(|node| {
            if node.tags().is_none() {
                is_pruned = verdicts.pop();
                let is_lost = is_pruned && protected::is_protected(node.frame);
                lost_depth = lost_depth.filter(|&depth| depth < node.depth).or(is_lost.then_some(node.depth));
                trail.path(node.depth, if is_pruned { b"" } else { node.frame });
            }
            if !node.own.listed {
                return Ok(());
            }
            let tags = node.tags().unwrap_or_default();
            let tags = if is_pruned { tags::without(tags, "file") } else { tags.into() };
            let line = Entry { sums: Sums::default(), path: trail.text(), tags: &tags };
            if lost_depth.is_some() && tags::value_of(&tags, "used").is_some() {
                let guard = protected::guard_tags(tags::words(&tags).map(|(name, _)| name));
                builder.add([Entry { tags: &guard, ..line }].into_iter(), &|_: &Sums| [0; N])?;
            }
            builder.add([line].into_iter(), &|_: &Sums| node.own.values)
        })?;
        self.store = builder.finish()?.store;
        Ok(())
    }
}

/// A stack of bits.
#[derive(Default)]
struct Bits {
    words: Vec<u64>,
    count: usize,
}

impl Bits {
    fn push(&mut self, bit: bool) {
        self.words.resize(self.count / 64 + 1, 0);
        self.words[self.count / 64] |= u64::from(bit) << (self.count % 64);
        self.count += 1;
    }

    /// No bit may be pushed after this.
    fn pop(&mut self) -> bool {
        self.count -= 1;
        self.words[self.count / 64] >> (self.count % 64) & 1 == 1
    }
}
