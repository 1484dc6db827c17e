//! The summed lines as a tree, in memory or on disk, and the ways to go through it.
//!
//! A directory is a node. Each set of tags in it is one more node beneath it, a *leaf*, whose frame is a TAB
//! and the tags. TAB sorts before every byte of a name, so a directory's leaves come before its subdirectories.

use super::table::{SortedTables, Spill, SummedNode};
use crate::cli::{Report, Result};
use crate::visit::walk::{self, Visitor, Walk, Walkable};

/// Every directory that had a line, all of their ancestors, and their leaves.
pub struct Tree<'r, const N: usize> {
    pub(crate) report: &'r Report,
    /// It is `None` if the nodes are in the spill.
    pub(super) in_memory: Option<SortedTables<N>>,
    /// A tree that is made from this one must keep to its limits.
    pub(super) spill: Spill<N>,
}

impl<const N: usize> Tree<'_, N> {
    /// Visits each node before its children, in byte order of the lines. A sum past 64 bits is held at the
    /// limit, and the first walk then makes the result incomplete.
    pub fn walk(&self, mut visit: impl FnMut(SummedNode<N>) -> Result<()>) -> Result<()> {
        self.walk_exact(|SummedNode { depth, frame, own }| {
            visit(SummedNode { depth, frame, own: own.clamped(self.report) })
        })
    }

    /// Shows the tree to a report, and gives the report back.
    pub fn visit<V: Visitor<N>>(&self, visitor: V) -> Result<V> {
        walk::run(visitor, |sums| *sums, |walk| self.drive(walk))
    }

    pub(crate) fn walk_exact(&self, mut visit: impl FnMut(SummedNode<N, i128>) -> Result<()>) -> Result<()> {
        match &self.in_memory {
            Some(tables) => tables.walk(&mut visit),
            None => self.spill.walk(&mut visit),
        }
    }

    /// How much of the limit on memory it leaves.
    pub(super) fn free_memory(&self) -> usize {
        self.spill.memory.saturating_sub(self.in_memory.as_ref().map_or(0, SortedTables::size))
    }
}

impl<const N: usize> Walkable<N> for Tree<'_, N> {
    fn drive(&self, walk: &mut dyn Walk<N>) -> Result<()> {
        let mut id = 0;
        self.walk(|node| {
            if node.tags().is_none() {
                walk.enter(node.depth, node.frame, id)?;
                id += 1;
            }
            if node.own.listed {
                walk.line(&node.own.values, node.tags().unwrap_or_default())
            } else {
                Ok(())
            }
        })
    }
}
