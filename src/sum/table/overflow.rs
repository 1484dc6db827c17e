//! The limit on a tree's memory, and the file that takes what would pass it.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::spill::Spill;
use super::summing::Table;
use crate::cli::Result;

/// How much memory all tables together may take, and where they go when they would take more.
#[derive(Clone)]
pub struct Limits {
    pub memory: usize,
    pub folder: PathBuf,
}

/// Where any thread can put a full table.
pub struct Overflow<const N: usize> {
    pub limits: Limits,
    /// Unless [`Overflow::open`] is called earlier, it is made only when a table is full.
    spill: OnceLock<Spill<N>>,
}

impl<const N: usize> Overflow<N> {
    pub fn new(limits: Limits) -> Self {
        Overflow { limits, spill: OnceLock::new() }
    }

    /// The file, which is made if there is none yet.
    pub fn open(&self) -> Result<&Spill<N>> {
        if self.spill.get().is_none() {
            // If two threads get here at once, one of the two files is dropped unused.
            let _ = self.spill.set(Spill::create(&self.limits.folder)?);
        }
        Ok(self.spill.wait())
    }

    /// Empties a table into the file, if another batch could take it past `memory` or past what it can address.
    #[inline]
    pub fn spill_if_past(&self, memory: usize, table: &mut Table<N>) -> Result<()> {
        if table.is_full(memory) { self.spill(table) } else { Ok(()) }
    }

    #[cold]
    fn spill(&self, table: &mut Table<N>) -> Result<()> {
        let table = std::mem::take(table).into_ordered();
        self.open()?.write_run(|visit| table.nodes().try_for_each(visit))
    }

    /// The limits, and the file if any table went there.
    pub fn into_parts(self) -> (Limits, Option<Spill<N>>) {
        (self.limits, self.spill.into_inner().filter(|spill| !spill.is_empty()))
    }
}
