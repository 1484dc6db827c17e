//! A scan that reports can walk, from either source.

use crate::cli::Result;
use crate::dirs::Sums;
use crate::pack::indexed::{Indexed, LargestCandidate};
use crate::sum::Tree;
use crate::sum::table::Columns;
use crate::visit::walk::{Subtree, Visitor};

/// The selected lines of a scan, with `N` numbers each.
pub enum Scan<'a, const N: usize = 3> {
    /// Any input, summed in memory or on disk.
    Tree(Tree<'a, N>),
    /// A packed file, which is read only as far as a walk needs it. The function picks a line's numbers.
    Packed(Box<Indexed<'a>>, Box<dyn Columns<N> + 'a>),
}

/// A scan has an index only if no sum of its lines can pass 64 bits.
fn narrowed<const N: usize>(columns: &dyn Columns<N>) -> impl Fn(&Sums) -> [i64; N] {
    move |sums| columns(sums).map(|sum| sum as i64)
}

impl<const N: usize> Scan<'_, N> {
    /// Shows the scan to a report, and gives the report back. A scan can be walked many times.
    pub fn walk<V: Visitor<N>>(&self, visitor: V) -> Result<V> {
        match self {
            Scan::Tree(tree) => tree.visit(visitor),
            Scan::Packed(packed, columns) => packed.walk(visitor, narrowed(&**columns)),
        }
    }

    /// See [`Indexed::walk_large`].
    pub fn walk_large<V: Visitor<N>>(&self, visitor: V, is_small: impl Fn([i64; N]) -> bool) -> Result<V> {
        match self {
            Scan::Tree(tree) => tree.visit(visitor),
            Scan::Packed(packed, columns) => packed.walk_large(visitor, narrowed(&**columns), is_small),
        }
    }

    /// A size that at least `count` candidates for a ranking reach, if that can be told without a walk, and else 0. A
    /// ranking can pass over every subtree whose largest candidate is smaller.
    pub fn floor(&self, count: usize, largest: impl Fn(&Subtree) -> LargestCandidate) -> i64 {
        match self {
            Scan::Tree(_) => 0,
            Scan::Packed(packed, _) => packed.floor(count, false, &largest),
        }
    }

    /// What [`Scan::floor`] would be if every line under `--under` were selected.
    pub fn guess_floor(&self, count: usize, largest: impl Fn(&Subtree) -> LargestCandidate) -> i64 {
        match self {
            Scan::Tree(_) => 0,
            Scan::Packed(packed, _) => packed.floor(count, true, &largest),
        }
    }
}
