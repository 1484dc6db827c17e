//! The summed directories, in memory or on disk, and the two ways to go through them.

use std::path::PathBuf;

use super::order::Ordered;
use super::path::Trail;
use super::spill::Spill;
use super::table::Table;
use super::{Entry, NodeSums, Sums, format};
use crate::filter::{Output, Report, Result};

/// A directory, as a walk shows it.
pub struct Node<'a, const N: usize> {
    pub depth: usize,
    pub frame: &'a [u8],
    pub own: NodeSums<N>,
}

pub struct Builder<'r, const N: usize> {
    report: &'r Report,
    table: Table<N>,
    memory_limit: usize,
    spill: Option<Spill<N>>,
}

impl<'r, const N: usize> Builder<'r, N> {
    /// Spills only when the table can address no more.
    pub fn new(report: &'r Report) -> Self {
        Builder { report, table: Table::new(), memory_limit: usize::MAX, spill: None }
    }

    /// A folder that is named is tried at once, not an hour into the run.
    pub fn with_limit(memory_limit: u64, folder: Option<PathBuf>, report: &'r Report) -> Result<Self> {
        let spill = folder.map(|folder| Spill::create(&folder)).transpose()?;
        Ok(Builder {
            memory_limit: memory_limit.try_into().unwrap_or(usize::MAX),
            spill,
            ..Builder::new(report)
        })
    }

    /// Adds a batch from the reader. `columns` picks what the tree keeps of a line.
    #[inline]
    pub fn add(&mut self, batch: &[Entry], columns: impl Fn(&Sums) -> [i64; N]) -> Result<()> {
        if self.table.is_full(self.memory_limit) {
            self.spill_table()?;
        }
        self.table.add(batch, columns, self.report);
        Ok(())
    }

    #[cold]
    fn spill_table(&mut self) -> Result<()> {
        let spill = match &mut self.spill {
            Some(spill) => spill,
            None => {
                let folder = std::env::var_os("TMPDIR").filter(|folder| !folder.is_empty());
                self.spill.insert(Spill::create(folder.unwrap_or("/tmp".into()).as_ref())?)
            }
        };
        let ordered = std::mem::replace(&mut self.table, Table::new()).into_ordered();
        spill.write_run(|visit| ordered.walk(visit))
    }

    pub fn finish(mut self) -> Result<Tree<'r, N>> {
        if self.spill.as_ref().is_some_and(|spill| !spill.is_empty()) {
            self.spill_table()?;
        }
        let store = match self.spill.filter(|spill| !spill.is_empty()) {
            Some(mut spill) => {
                spill.prepare_walk(self.report)?;
                Store::Disk(spill)
            }
            None => Store::Memory(self.table.into_ordered()),
        };
        Ok(Tree { report: self.report, store })
    }
}

/// Every directory that was listed, and all of their ancestors.
pub struct Tree<'r, const N: usize> {
    pub(super) report: &'r Report,
    store: Store<N>,
}

enum Store<const N: usize> {
    Memory(Ordered<N>),
    Disk(Spill<N>),
}

impl<const N: usize> Tree<'_, N> {
    /// Visits each directory before its children, in byte order of the paths.
    pub fn walk(&self, mut visit: impl FnMut(Node<N>) -> Result<()>) -> Result<()> {
        match &self.store {
            Store::Memory(ordered) => ordered.walk(&mut visit),
            Store::Disk(spill) => spill.walk(self.report, &mut visit as &mut dyn FnMut(Node<N>) -> _),
        }
    }

    /// [`Tree::walk`], with each directory's whole path.
    pub fn walk_paths(&self, mut visit: impl FnMut(&[u8], NodeSums<N>) -> Result<()>) -> Result<()> {
        let mut trail = Trail::default();
        self.walk(|node| visit(trail.path(node.depth, node.frame), node.own))
    }

    /// The walk in reverse, so that a directory's depth and values come after all of its children's.
    pub(super) fn rewrite_upwards(&mut self, rewrite: impl FnMut(usize, &mut NodeSums<N>)) -> Result<()> {
        match &mut self.store {
            Store::Memory(ordered) => ordered.rewrite_upwards(rewrite),
            Store::Disk(spill) => spill.rewrite_upwards(self.report, rewrite)?,
        }
        Ok(())
    }
}

impl Tree<'_, 3> {
    /// Writes the listed directories as dirs.
    pub fn write(&self, out: &mut Output) -> Result<()> {
        self.walk_paths(
            |path, own| if own.listed { format::write_line(out, &own.values, path) } else { Ok(()) },
        )
    }
}
