//! A scan that reports can walk, from either source.

use crate::cli::Result;
use crate::dirs::path::Trail;
use crate::dirs::{Sums, SumsLine};
use crate::pack::indexed::{Indexed, LargestCandidate};
use crate::sum::{Batcher, Builder, Tree};
use crate::visit::walk::{self, Directory, Subtree, Visitor, Walk, Walkable};

/// The selected lines of a scan.
pub enum Scan<'a> {
    /// Any input, summed in memory or on disk.
    Tree(Tree<'a, 3>),
    /// A packed file, which is read only as far as a walk needs it.
    Packed(Box<Indexed<'a>>),
}

impl Walkable<3> for Scan<'_> {
    fn drive(&self, walk: &mut dyn Walk<3>) -> Result<()> {
        match self {
            Scan::Tree(tree) => tree.drive(walk),
            Scan::Packed(packed) => packed.drive(walk),
        }
    }
}

impl<'a> Scan<'a> {
    /// The scan with its equal lines added up. A packed one is summed in `builder` for that.
    pub fn into_tree(self, builder: Builder<'a, 3>) -> Result<Tree<'a, 3>> {
        match self {
            Scan::Tree(tree) => Ok(tree),
            packed => {
                packed.walk(Summing { lines: Batcher::new(builder), trail: Trail::default() })?.lines.finish()
            }
        }
    }

    /// Shows the scan to a report, and gives the report back. A scan can be walked many times.
    pub fn walk<V: Visitor>(&self, visitor: V) -> Result<V> {
        walk::run(visitor, |sums| *sums, |walk| self.drive(walk))
    }

    /// See [`Indexed::drive_large`].
    pub fn drive_large(&self, walk: &mut dyn Walk<3>, is_small: &dyn Fn(&Sums) -> bool) -> Result<()> {
        match self {
            Scan::Tree(tree) => tree.drive(walk),
            Scan::Packed(packed) => packed.drive_large(walk, is_small),
        }
    }

    /// A size that at least `count` candidates for a ranking reach, if that can be told without a walk, and else 0. A
    /// ranking can pass over every subtree whose largest candidate is smaller.
    pub fn floor(&self, count: usize, largest: impl Fn(&Subtree) -> LargestCandidate) -> i64 {
        match self {
            Scan::Tree(_) => 0,
            Scan::Packed(packed) => packed.floor(count, false, &largest),
        }
    }

    /// What [`Scan::floor`] would be if every line under `--under` were selected.
    pub fn guess_floor(&self, count: usize, largest: impl Fn(&Subtree) -> LargestCandidate) -> i64 {
        match self {
            Scan::Tree(_) => 0,
            Scan::Packed(packed) => packed.floor(count, true, &largest),
        }
    }
}

struct Summing<'a> {
    lines: Batcher<'a>,
    trail: Trail,
}

impl Visitor for Summing<'_> {
    type State = ();

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        self.trail.path(directory.depth, directory.name);
        Ok(())
    }

    fn line(&mut self, _: &mut (), sums: &Sums, tags: &[u8]) -> Result<()> {
        self.lines.push(SumsLine { sums: *sums, path: self.trail.text(), tags })
    }
}
