//! Sums lines into a [`Tree`], within a limit on memory and in as many threads as there are.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use super::Tree;
use super::table::{
    Adder, BATCH_LINES, Columns, FIRST_SAMPLE_LINES, Outbox, Shards, SortedTables, Spill, Table,
    for_each_batch,
};
use crate::cli::{Report, Result};
use crate::dirs::parsed::{LineStore, ParsedLines};
use crate::dirs::{SumsLine, widened};
use crate::io::threads::lock;
use crate::io::{temporary, threads};

/// Going over to shards stores again what the first table has. So it is done only while that table has
/// less than this for each thread. A large sorted scan with another after it stays in the one table.
const MOST_BYTES_TO_STORE_TWICE: usize = 2 << 20;
/// The sample for the shards ends early when the first table has this size.
const MOST_BYTES_WHILE_SAMPLING: usize = 1 << 20;
/// Only the start of a path decides its shard, and this bounds the sample's memory.
const LONGEST_SAMPLED_PATH: usize = 256;

/// A tree in the making. Sorted input goes into one table, which the main thread fills without hashing.
/// Unsorted input, after its first lines, goes into shards, which any thread can fill.
pub struct Builder<'r, const N: usize> {
    pub(crate) report: &'r Report,
    pub(crate) first: FirstTable<N>,
    pub(crate) shared: SharedTables<N>,
}

/// The part of a builder that only the main thread uses.
#[derive(Default)]
pub(crate) struct FirstTable<const N: usize> {
    table: Table<N>,
    /// The paths of the first lines that came out of order. They show how the shards should part the tree.
    sample: Vec<Vec<u8>>,
    /// It is set once there are shards, which then get all further lines.
    outbox: Option<Outbox>,
}

/// The part of a builder that worker threads use too.
pub(crate) struct SharedTables<const N: usize> {
    /// It is set before any lines are added.
    pub threads: usize,
    shards: OnceLock<Shards<N>>,
    spill: Spill<N>,
}

impl<'r, const N: usize> Builder<'r, N> {
    /// It spills only when a table can address no more.
    pub fn new(report: &'r Report) -> Self {
        Self::within(usize::MAX, temporary::default_folder(), report)
    }

    /// A folder that is named is tried at once, not an hour into the run.
    pub fn with_limit(memory: u64, folder: Option<PathBuf>, report: &'r Report) -> Result<Self> {
        let (is_named, memory) = (folder.is_some(), memory.try_into().unwrap_or(usize::MAX));
        let folder = folder.unwrap_or_else(temporary::default_folder);
        let builder = Self::within(memory, folder, report);
        if is_named {
            builder.shared.spill.file()?;
        }
        Ok(builder)
    }

    pub(crate) fn within(memory: usize, folder: PathBuf, report: &'r Report) -> Self {
        let shared = SharedTables { threads: 1, shards: OnceLock::new(), spill: Spill::new(memory, folder) };
        Builder { report, first: FirstTable::default(), shared }
    }

    /// Adds lines in this thread. `columns` picks what the tree keeps of a line's numbers.
    pub fn add<'a>(
        &mut self,
        entries: impl Iterator<Item = SumsLine<'a>>,
        columns: &impl Columns<N>,
    ) -> Result<()> {
        let add = |table: &mut Table<N>, batch: &[SumsLine]| table.add(batch, columns);
        for_each_batch(entries, |batch| self.shared.add_batch(&mut self.first.table, batch, &add))
    }

    pub fn finish(self) -> Result<Tree<'r, N>> {
        let SharedTables { threads, shards, mut spill } = self.shared;
        let shards = shards.into_inner().into_iter().flat_map(Shards::into_tables);
        let tables: Vec<_> = shards.chain([self.first.table]).filter(|table| !table.is_empty()).collect();
        let (count, unordered, ordered) = (tables.len(), Mutex::new(tables), Mutex::new(Vec::new()));
        threads::for_each(threads, count, &|_| {
            let table = lock(&unordered).pop().expect("there is a table for each call");
            let table = table.into_ordered();
            lock(&ordered).push(table);
            Ok(())
        })?;
        let mut in_memory = Some(SortedTables::merge(std::mem::take(&mut lock(&ordered)))?);
        if !spill.is_empty() {
            in_memory.take().map_or(Ok(()), |tables| spill.write_run(|visit| tables.walk(visit)))?;
            spill.prepare_walk(threads)?;
        }
        Ok(Tree { report: self.report, in_memory, spill })
    }
}

/// Takes lines that come one by one, since the table is quick only with batches.
pub struct Batcher<'r> {
    builder: Builder<'r, 3>,
    waiting: LineStore,
}

impl<'r> Batcher<'r> {
    pub fn new(builder: Builder<'r, 3>) -> Self {
        Batcher { builder, waiting: LineStore::default() }
    }

    #[inline]
    pub fn push(&mut self, line: SumsLine) -> Result<()> {
        self.waiting.push(b"", line);
        if self.waiting.lines(b"").iter().len() == BATCH_LINES {
            self.builder.add(self.waiting.lines(b"").iter(), &widened)?;
            self.waiting.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Tree<'r, 3>> {
        self.builder.add(self.waiting.lines(b"").iter(), &widened)?;
        self.builder.finish()
    }
}

impl<const N: usize> SharedTables<N> {
    /// Adds lines to the main thread's table, and starts the shards if it turns out that they would help.
    pub fn add_in_main_thread(
        &self,
        FirstTable { table, sample, outbox }: &mut FirstTable<N>,
        lines: ParsedLines,
        add: Adder<N>,
    ) -> Result<()> {
        if let Some(outbox) = outbox {
            lines.iter().for_each(|entry| outbox.push(entry));
            return self.deliver(outbox, add);
        }
        let is_small = table.size() <= self.threads * MOST_BYTES_TO_STORE_TWICE;
        for_each_batch(lines.iter(), |batch| self.add_batch(table, batch, add))?;
        if is_small && table.is_indexed() {
            for SumsLine { path, .. } in lines.iter().take(FIRST_SAMPLE_LINES - sample.len()) {
                sample.push(path[..path.len().min(LONGEST_SAMPLED_PATH)].to_vec());
            }
            if sample.len() == FIRST_SAMPLE_LINES || table.size() > MOST_BYTES_WHILE_SAMPLING {
                let paths = Vec::from_iter(sample.iter().map(Vec::as_slice));
                let shards = self.shards.get_or_init(|| Shards::new(&paths, self.threads, self.spill.memory));
                (*outbox, *sample) = (Some(shards.new_outbox()), Vec::new());
            }
        }
        Ok(())
    }

    /// An outbox for one more thread, if there are shards.
    pub fn new_outbox(&self) -> Option<Outbox> {
        self.shards.get().map(Shards::new_outbox)
    }

    /// Hands an outbox's closed parcels to the shards.
    pub fn deliver(&self, outbox: &mut Outbox, add: Adder<N>) -> Result<()> {
        self.shards.wait().deliver(outbox, add, &self.spill)
    }

    /// Sums the lines that still wait. Call it when a scan has ended, with the `add` that its lines had.
    pub fn end_scan(&self, first: &mut FirstTable<N>, add: Adder<N>) -> Result<()> {
        let Some(outbox) = &mut first.outbox else { return Ok(()) };
        outbox.close_all();
        self.deliver(outbox, add)?;
        self.shards.wait().sum_queues(self.threads, add, &self.spill)
    }

    #[inline]
    fn add_batch(&self, table: &mut Table<N>, batch: &[SumsLine], add: Adder<N>) -> Result<()> {
        self.spill.spill_if_past(self.spill.memory, table)?;
        add(table, batch);
        Ok(())
    }
}
