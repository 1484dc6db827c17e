//! Trees on disk: sorted runs in one temporary file that has no name, and their merge.

use std::cmp::Ordering;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use super::merge::{MergeCursor, merge};
use super::relay::{Visit, merge_streams};
use super::run::{Stored, decode, encode};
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

/// The temporary file. Several threads can write runs at once, since each block is given a place of its own.
pub struct Spill<const N: usize> {
    folder: PathBuf,
    file: File,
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
    pub fn create(folder: &Path) -> Result<Self> {
        Ok(Spill {
            folder: folder.into(),
            file: temporary::file_in(folder)?,
            contents: Mutex::default(),
            helpers: 0,
        })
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
        self.file
            .write_all_at(block, extent.start)
            .map_err(|error| temporary::failure(&self.folder, &error))?;
        block.clear();
        Ok(extent)
    }

    fn read_block(&self, extent: &Range<u64>, block: &mut Vec<u8>) -> Result<()> {
        let length = (extent.end - extent.start) as usize;
        block.reserve_exact(length.saturating_sub(block.len()));
        block.resize(length, 0);
        self.file.read_exact_at(block, extent.start).map_err(|error| temporary::failure(&self.folder, &error))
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
            let merged = Spill { helpers: self.helpers, ..Spill::create(&self.folder)? };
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
        let start = |run| RunCursor {
            spill: self,
            extents: run,
            block: Vec::new(),
            next: 0,
            node: Stored::default(),
        };
        let mut cursors: Vec<_> = runs.iter().map(|run| start(run.iter())).collect();
        merge(&mut cursors, |cursors, at_node| {
            let mut node = cursors[at_node[0]].node.in_block(&cursors[at_node[0]].block);
            at_node[1..].iter().for_each(|&other| node.own.absorb(&cursors[other].node.own));
            visit(node)
        })
    }
}

struct RunCursor<'a, const N: usize> {
    spill: &'a Spill<N>,
    /// The run's blocks after the current one.
    extents: std::slice::Iter<'a, Range<u64>>,
    block: Vec<u8>,
    /// Where the node after the current one starts in the block.
    next: usize,
    node: Stored<N>,
}

impl<const N: usize> MergeCursor for RunCursor<'_, N> {
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        if self.next == self.block.len() {
            let Some(extent) = self.extents.next() else { return Ok(false) };
            self.spill.read_block(extent, &mut self.block)?;
            self.next = 0;
        }
        self.node = decode(&self.block, &mut self.next);
        Ok(true)
    }

    #[inline]
    fn depth(&self) -> usize {
        self.node.depth
    }

    #[inline]
    fn compare_frames(&self, other: &Self) -> Ordering {
        self.node.compare_frames(&self.block, &other.node, &other.block)
    }
}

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
