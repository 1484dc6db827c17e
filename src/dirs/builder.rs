//! Sums lines into a [`Tree`], within a limit on memory and in as many threads as there are.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use super::parsed::ParsedLines;
use super::table::{Columns, Shards, SortedTables, Spill, Table, for_each_batch};
use super::tree::Store;
use super::{Entry, Tree};
use crate::filter::{Report, Result, parallel, temporary};

/// Going over to shards stores again what the first table has. So it is done only while that table has
/// less than this for each thread. A large sorted scan with another after it stays in the one table.
const MOST_BYTES_TO_STORE_TWICE: usize = 2 << 20;

/// A tree in the making. Sorted input goes into one table, which the main thread fills without hashing.
/// Unsorted input goes into shards, which the workers fill.
pub struct Builder<'r, const N: usize> {
    pub(super) report: &'r Report,
    pub(super) first_table: Table<N>,
    pub(super) shared: SharedTables<N>,
}

/// The part of a builder that worker threads use too.
pub(super) struct SharedTables<const N: usize> {
    limits: Limits,
    /// It is set before any lines are added.
    pub threads: usize,
    shards: OnceLock<Shards<N>>,
    /// Unless a folder was named, it is made only when a table is full.
    spill: OnceLock<Spill<N>>,
}

/// How much memory all tables together may take, and where they go when they would take more.
#[derive(Clone)]
pub(super) struct Limits {
    pub memory: usize,
    pub folder: PathBuf,
}

impl<'r, const N: usize> Builder<'r, N> {
    /// It spills only when a table can address no more.
    pub fn new(report: &'r Report) -> Self {
        Self::within(Limits { memory: usize::MAX, folder: temporary::default_folder() }, report)
    }

    /// A folder that is named is tried at once, not an hour into the run.
    pub fn with_limit(memory: u64, folder: Option<PathBuf>, report: &'r Report) -> Result<Self> {
        let spill = folder.as_deref().map(Spill::create).transpose()?;
        let folder = folder.unwrap_or_else(temporary::default_folder);
        let mut builder =
            Self::within(Limits { memory: memory.try_into().unwrap_or(usize::MAX), folder }, report);
        builder.shared.spill = spill.map_or_else(OnceLock::new, OnceLock::from);
        Ok(builder)
    }

    pub(super) fn within(limits: Limits, report: &'r Report) -> Self {
        let shared = SharedTables { limits, threads: 1, shards: OnceLock::new(), spill: OnceLock::new() };
        Builder { report, first_table: Table::default(), shared }
    }

    /// Adds lines in this thread. `columns` picks what the tree keeps of a line's numbers.
    pub fn add<'a>(
        &mut self,
        entries: impl Iterator<Item = Entry<'a>>,
        columns: &impl Columns<N>,
    ) -> Result<()> {
        for_each_batch(entries, |batch| self.shared.add_batch(&mut self.first_table, batch, columns))
    }

    pub fn finish(self) -> Result<Tree<'r, N>> {
        let SharedTables { limits, threads, shards, spill } = self.shared;
        let shards = shards.into_inner().into_iter().flat_map(Shards::into_tables);
        let tables: Vec<_> = shards.chain([self.first_table]).filter(|table| !table.is_empty()).collect();
        let (spill, count) = (spill.into_inner().filter(|spill| !spill.is_empty()), tables.len());
        let (unsorted, sorted) = (Mutex::new(tables), Mutex::new(Vec::new()));
        parallel::repeat_in_threads(threads.min(count), || {
            let table = unsorted.lock().expect("a panic ends the process").pop()?;
            let table = table.into_ordered();
            let outcome = spill.as_ref().map_or(Ok(()), |spill| spill.write_table(&table));
            sorted
                .lock()
                .expect("a panic ends the process")
                .push(outcome.map(|()| spill.is_none().then_some(table)));
            Some(())
        });
        let sorted: Result<Vec<_>> =
            sorted.into_inner().expect("a panic ends the process").into_iter().collect();
        let in_memory = sorted?.into_iter().flatten().collect();
        let store = match spill {
            Some(mut spill) => spill.prepare_walk().map(|()| Store::Disk(spill))?,
            None => Store::Memory(SortedTables::merge(in_memory)?),
        };
        Ok(Tree { report: self.report, store, limits })
    }
}

impl<const N: usize> SharedTables<N> {
    /// Adds lines to the main thread's table, and starts the shards if it turns out that they would help.
    pub fn add_in_main_thread(
        &self,
        table: &mut Table<N>,
        lines: ParsedLines,
        columns: &impl Columns<N>,
    ) -> Result<()> {
        if let Some(outcome) = self.add_to_shards(lines, columns) {
            return outcome;
        }
        for_each_batch(lines.iter(), |batch| self.add_batch(table, batch, columns))?;
        if self.threads > 1
            && table.is_indexed()
            && table.peak_size() <= self.threads * MOST_BYTES_TO_STORE_TWICE
        {
            self.shards.get_or_init(|| Shards::for_threads(self.threads));
        }
        Ok(())
    }

    /// Adds lines from any thread. It gives `None`, and adds nothing, if there are no shards.
    pub fn add_to_shards(&self, lines: ParsedLines, columns: &impl Columns<N>) -> Option<Result<()>> {
        Some(self.shards.get()?.distribute(lines, |table, batch| self.add_batch(table, batch, columns)))
    }

    #[inline]
    fn add_batch(&self, table: &mut Table<N>, batch: &[Entry], columns: &impl Columns<N>) -> Result<()> {
        if table.is_full(self.limits.memory / self.shards.get().map_or(1, Shards::count)) {
            self.spill_table(table)?;
        }
        table.add(batch, columns);
        Ok(())
    }

    #[cold]
    fn spill_table(&self, table: &mut Table<N>) -> Result<()> {
        if self.spill.get().is_none() {
            // If two threads get here at once, one of the two files is dropped unused.
            let _ = self.spill.set(Spill::create(&self.limits.folder)?);
        }
        self.spill.wait().write_table(&std::mem::take(table).into_ordered())
    }
}
