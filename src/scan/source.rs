//! A scan that reports can walk, from either source.

use crate::cli::Result;
use crate::dirs::Entry;
use crate::pack::indexed::{Follower, Indexed, Largest};
use crate::sum::Tree;
use crate::sum::table::Columns;
use crate::visit::walk::{Place, Plan, Subtree, Visitor, Walker};

/// The selected lines of a scan, with `N` numbers each.
pub enum Scan<'a, const N: usize = 3> {
    /// Any input, summed in memory or on disk.
    Tree(Tree<'a, N>),
    /// A packed file, which is read only as far as a walk needs it. The function picks a line's numbers.
    Packed(Box<Indexed<'a>>, Box<dyn Columns<N> + 'a>),
}

impl<const N: usize> Scan<'_, N> {
    /// Shows the scan to a report, and gives the report back. A scan can be walked many times.
    pub fn walk<V: Visitor<N>>(&self, visitor: V) -> Result<V> {
        match self {
            Scan::Tree(tree) => tree.visit(visitor),
            Scan::Packed(packed, columns) => {
                let mut follower = PackedWalker { walker: Walker::new(visitor), columns: &**columns };
                packed.walk(&mut follower)?;
                follower.walker.finish()
            }
        }
    }

    /// A size that at least `count` candidates for a ranking reach, if that can be told without a walk, and else 0. A
    /// ranking can pass over every subtree whose largest candidate is smaller.
    pub fn floor(&self, count: usize, largest: impl Fn(&Subtree) -> Largest) -> i64 {
        match self {
            Scan::Tree(_) => 0,
            Scan::Packed(packed, _) => packed.floor(count, &largest),
        }
    }
}

struct PackedWalker<'a, V: Visitor<N>, const N: usize> {
    walker: Walker<V, N>,
    columns: &'a dyn Columns<N>,
}

impl<V: Visitor<N>, const N: usize> Follower for PackedWalker<'_, V, N> {
    fn plan(&mut self, subtree: &Subtree) -> Result<Plan> {
        // What the report has learned from the subtrees before this one may change its plan.
        self.walker.leave_for(subtree.path)?;
        Ok(self.walker.visitor.plan(subtree))
    }

    fn line(&mut self, line: Entry, place: &Place) -> Result<()> {
        self.walker.go_to(line.path, place)?;
        // A scan has an index only if no sum of its lines can pass 64 bits.
        self.walker.line(&(self.columns)(&line.sums).map(|sum| sum as i64), line.tags)
    }
}
