//! Trees on disk: sorted runs in one temporary file that has no name, and their merge.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock};

use super::run::{Visit, decode, encode, merge_runs, merge_streams};
use super::summing::Table;
use crate::cli::Result;
use crate::io::temporary;
use crate::io::threads::lock;

/// A run is written and read in blocks of about this size.
const BLOCK_SIZE: usize = 32 << 10;
/// What a merge may hold in blocks, at one for each run. More runs than that take several passes.
const MERGE_MEMORY: usize = 6 << 20;

/// The thread that merges the helpers' streams and uses the nodes has about half of the work, so it could not
/// keep up with more of them.
const MOST_HELPERS: usize = 3;

/// Where a run's blocks are in the file. No node crosses a block's end.
type SpilledRun = Vec<Range<u64>>;

/// Where any thread can put a full table. Several can write runs at once, since each block is given a place of its own.
pub struct Spill<const N: usize> {
    /// How much memory all tables together may take.
    pub memory: usize,
    pub folder: PathBuf,
    /// Unless [`Spill::file`] is called earlier, it is made only when a table is full.
    file: OnceLock<File>,
    contents: Mutex<SpillContents>,
    /// How many threads may merge beside the one that asks for it.
    helpers: usize,
}

#[derive(Default)]
struct SpillContents {
    length: u64,
    runs: Vec<SpilledRun>,
    largest_block: usize,
}

impl<const N: usize> Spill<N> {
    pub fn new(memory: usize, folder: PathBuf) -> Self {
        Spill { memory, folder, file: OnceLock::new(), contents: Mutex::default(), helpers: 0 }
    }

    /// The file, which is made if there is none yet.
    pub fn file(&self) -> Result<&File> {
        if self.file.get().is_none() {
            // If two threads get here at once, one of the two files is dropped unused.
            let _ = self.file.set(temporary::file_in(&self.folder)?);
        }
        Ok(self.file.wait())
    }

    /// Empties a table into the file, if another batch could take it past `memory` or past what it can address.
    #[inline]
    pub fn spill_if_past(&self, memory: usize, table: &mut Table<N>) -> Result<()> {
        if table.is_full(memory) { self.spill(table) } else { Ok(()) }
    }

    #[cold]
    fn spill(&self, table: &mut Table<N>) -> Result<()> {
        let table = std::mem::take(table).into_ordered();
        self.write_run(|visit| table.nodes().try_for_each(visit))
    }

    fn contents(&self) -> MutexGuard<'_, SpillContents> {
        lock(&self.contents)
    }

    pub fn is_empty(&self) -> bool {
        self.contents().runs.is_empty()
    }

    /// Saves, as one more run, the nodes that `walk` visits.
    pub fn write_run(&self, walk: impl FnOnce(Visit<N>) -> Result<()>) -> Result<()> {
        let (mut run, mut block) = (SpilledRun::new(), Vec::new());
        walk(&mut |node| {
            encode(&mut block, &node);
            if block.len() >= BLOCK_SIZE {
                run.push(self.write_block(&mut block)?);
            }
            Ok(())
        })?;
        if !block.is_empty() {
            run.push(self.write_block(&mut block)?);
        }
        self.contents().runs.push(run);
        Ok(())
    }

    fn write_block(&self, block: &mut Vec<u8>) -> Result<Range<u64>> {
        let mut contents = self.contents();
        let extent = contents.length..contents.length + block.len() as u64;
        (contents.length, contents.largest_block) = (extent.end, contents.largest_block.max(block.len()));
        drop(contents);
        self.file()?
            .write_all_at(block, extent.start)
            .map_err(|error| temporary::failure(&self.folder, &error))?;
        block.clear();
        Ok(extent)
    }

    /// How many runs one merge can take.
    fn fan_in(&self) -> usize {
        (MERGE_MEMORY / self.contents().largest_block.max(BLOCK_SIZE)).max(2)
    }

    /// Call it after the last run has been written, and before [`Spill::walk`]. It merges runs into a new file, again
    /// and again, until one merge can take them all.
    pub fn prepare_walk(&mut self, threads: usize) -> Result<()> {
        self.helpers = (threads - 1).min(MOST_HELPERS);
        while self.fan_in() < self.contents().runs.len() {
            let merged = Spill { helpers: self.helpers, ..Spill::new(self.memory, self.folder.clone()) };
            let runs = std::mem::take(&mut self.contents().runs);
            for runs in runs.chunks(self.fan_in()) {
                merged.write_run(|visit| self.merge(runs, visit))?;
            }
            *self = merged;
        }
        Ok(())
    }

    pub fn walk(&self, visit: Visit<N>) -> Result<()> {
        let runs = self.contents().runs.clone();
        self.merge(&runs, visit)
    }

    fn merge(&self, runs: &[SpilledRun], visit: Visit<N>) -> Result<()> {
        let count = self.helpers.min(runs.len());
        let share = |number: usize| &runs[runs.len() * number / count..runs.len() * (number + 1) / count];
        if count == 0 {
            return self.merge_alone(runs, visit);
        }
        merge_streams(count, &|number, visit| self.merge_alone(share(number), visit), visit)
    }

    fn merge_alone(&self, runs: &[SpilledRun], visit: Visit<N>) -> Result<()> {
        let readers = runs.iter().map(|run| {
            let (mut extents, mut next) = (run.iter(), 0);
            move |block: &mut Vec<u8>| {
                if next == block.len() {
                    let Some(extent) = extents.next() else { return Ok(None) };
                    self.read_block(extent, block)?;
                    next = 0;
                }
                Ok(Some(decode(block, &mut next)))
            }
        });
        merge_runs(readers, visit)
    }

    fn read_block(&self, extent: &Range<u64>, block: &mut Vec<u8>) -> Result<()> {
        let length = (extent.end - extent.start) as usize;
        block.reserve_exact(length.saturating_sub(block.len()));
        block.resize(length, 0);
        self.file()?
            .read_exact_at(block, extent.start)
            .map_err(|error| temporary::failure(&self.folder, &error))
    }
}
