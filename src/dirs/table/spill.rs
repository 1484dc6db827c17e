//! Trees on disk: sorted runs in one temporary file that has no name, and their merge.
//!
//! A run is a tree's nodes in order, each as its depth, frame and sums. So no path's prefix is stored twice.

use std::cmp::Ordering;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use super::merge::{Cursor, merge};
use super::order::sort_key;
use crate::dirs::Node;
use crate::dirs::sums::ExactSums;
use crate::filter::threads::lock;
use crate::filter::{Result, temporary};

/// A run is written and read in blocks of about this size.
const BLOCK_SIZE: usize = 32 << 10;
/// What a merge may hold in blocks, at one for each run. More runs than that take several passes.
const MERGE_MEMORY: usize = 6 << 20;

/// Where a run's blocks are in the file. No node crosses a block's end.
type Run = Vec<Range<u64>>;

/// The temporary file. Several threads can write runs at once, since each block is given a place of its own.
pub struct Spill<const N: usize> {
    folder: PathBuf,
    file: File,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    length: u64,
    runs: Vec<Run>,
    largest_block: usize,
}

impl<const N: usize> Spill<N> {
    pub fn create(folder: &Path) -> Result<Self> {
        Ok(Spill { folder: folder.into(), file: temporary::file_in(folder)?, contents: Mutex::default() })
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        lock(&self.contents)
    }

    pub fn is_empty(&self) -> bool {
        self.contents().runs.is_empty()
    }

    /// Saves, as one more run, the nodes that `walk` visits.
    pub fn write_run(
        &self,
        walk: impl FnOnce(&mut dyn FnMut(Node<N, i128>) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let (mut run, mut block) = (Run::new(), Vec::new());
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

    /// Merges runs into a new file, again and again, until at most `most` are left.
    fn reduce_to(&mut self, most: impl Fn(&Self) -> usize) -> Result<()> {
        while most(self) < self.contents().runs.len() {
            let merged = Spill::create(&self.folder)?;
            let runs = std::mem::take(&mut self.contents().runs);
            for runs in runs.chunks(self.fan_in()) {
                merged.write_run(|visit| self.merge(runs, visit))?;
            }
            *self = merged;
        }
        Ok(())
    }

    /// Call it after the last run has been written, and before [`Spill::walk`].
    pub fn prepare_walk(&mut self) -> Result<()> {
        self.reduce_to(Self::fan_in)
    }

    pub fn walk(&self, visit: &mut dyn FnMut(Node<N, i128>) -> Result<()>) -> Result<()> {
        let runs = self.contents().runs.clone();
        self.merge(&runs, visit)
    }

    fn merge(&self, runs: &[Run], visit: &mut dyn FnMut(Node<N, i128>) -> Result<()>) -> Result<()> {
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

    /// Visits the nodes in reverse, and writes a new file with the sums that `rewrite` gives for each.
    pub fn rewrite_upward(&mut self, rewrite: &mut dyn FnMut(Node<N, i128>) -> ExactSums<N>) -> Result<()> {
        self.reduce_to(|_| 1)?;
        let rewritten = Spill::create(&self.folder)?;
        let (mut run, mut block, mut new_block, mut nodes) = (Run::new(), Vec::new(), Vec::new(), Vec::new());
        let extents = self.contents().runs.concat();
        for extent in extents.iter().rev() {
            self.read_block(extent, &mut block)?;
            let mut next = 0;
            while next < block.len() {
                nodes.push(decode::<N>(&block, &mut next));
            }
            nodes.iter_mut().rev().for_each(|node| node.own = rewrite(node.in_block(&block)));
            nodes.drain(..).for_each(|node| encode(&mut new_block, &node.in_block(&block)));
            run.push(rewritten.write_block(&mut new_block)?);
        }
        run.reverse();
        rewritten.contents().runs.push(run);
        *self = rewritten;
        Ok(())
    }
}

/// A node whose frame is still in its block.
#[derive(Default)]
struct Stored<const N: usize> {
    depth: usize,
    sort_key: u64,
    frame: Range<usize>,
    own: ExactSums<N>,
}

impl<const N: usize> Stored<N> {
    #[inline]
    fn in_block<'a>(&self, block: &'a [u8]) -> Node<'a, N, i128> {
        Node { depth: self.depth, frame: &block[self.frame.clone()], own: self.own }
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

impl<const N: usize> Cursor for RunCursor<'_, N> {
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
        let by_key = self.node.sort_key.cmp(&other.node.sort_key);
        by_key.then_with(|| self.block[self.node.frame.clone()].cmp(&other.block[other.node.frame.clone()]))
    }
}

#[inline(never)]
fn encode<const N: usize>(block: &mut Vec<u8>, node: &Node<N, i128>) {
    push_varint(block, (node.depth as u128) << 1 | u128::from(node.own.listed));
    push_varint(block, node.frame.len() as u128);
    block.extend_from_slice(node.frame);
    for value in node.own.values {
        // The sign goes into the lowest bit, so that small negative numbers are short too.
        push_varint(block, (value << 1 ^ value >> 127) as u128);
    }
}

#[inline(never)]
fn decode<const N: usize>(block: &[u8], next: &mut usize) -> Stored<N> {
    let depth_and_listed = read_varint(block, next) as usize;
    let length = read_varint(block, next) as usize;
    let frame = *next..*next + length;
    *next = frame.end;
    let values = std::array::from_fn(|_| {
        let folded = read_varint(block, next);
        (folded >> 1) as i128 ^ -((folded & 1) as i128)
    });
    let own = ExactSums { values, listed: depth_and_listed & 1 == 1 };
    Stored { depth: depth_and_listed >> 1, sort_key: sort_key(&block[frame.clone()]), frame, own }
}

/// Appends seven bits to a byte, the lowest first. The high bit says that more follow.
#[inline]
fn push_varint(block: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        block.push(number as u8 | 0x80);
        number >>= 7;
    }
    block.push(number as u8);
}

#[inline]
fn read_varint(block: &[u8], next: &mut usize) -> u128 {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = block[*next];
        *next += 1;
        number |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}
