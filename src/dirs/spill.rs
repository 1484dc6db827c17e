//! Trees on disk: sorted runs in one temporary file that has no name, and their merge.
//!
//! A run is a tree's nodes in order, each as its depth, own frame and values. So no path's prefix is
//! stored twice, and the merge compares frames, never whole paths.

use std::cmp::Reverse;
use std::fs::{File, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::order::sort_key;
use super::{Node, NodeSums};
use crate::filter::escape::printable;
use crate::filter::{Error, Report, Result, describe};

const BLOCK_SIZE: usize = 32 << 10;
/// What a merge may hold in blocks, one per run. More runs than that take several passes.
const MERGE_MEMORY: usize = 6 << 20;

/// Where a run's blocks are in the file. No node crosses a block's end.
type Run = Vec<Range<u64>>;

pub struct Spill<const N: usize> {
    folder: PathBuf,
    file: File,
    length: u64,
    runs: Vec<Run>,
    largest_block: usize,
}

impl<const N: usize> Spill<N> {
    pub fn create(folder: &Path) -> Result<Self> {
        let file = unnamed_file(folder).map_err(|error| failure(folder, &error))?;
        Ok(Spill { folder: folder.into(), file, length: 0, runs: Vec::new(), largest_block: BLOCK_SIZE })
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Saves, as one more run, the nodes that `walk` visits.
    pub fn write_run(
        &mut self,
        walk: impl FnOnce(&mut dyn FnMut(Node<N>) -> Result<()>) -> Result<()>,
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
        self.runs.push(run);
        Ok(())
    }

    fn write_block(&mut self, block: &mut Vec<u8>) -> Result<Range<u64>> {
        let start = self.length;
        self.file.write_all_at(block, start).map_err(|error| failure(&self.folder, &error))?;
        self.length += block.len() as u64;
        self.largest_block = self.largest_block.max(block.len());
        block.clear();
        Ok(start..self.length)
    }

    fn read_block(&self, extent: &Range<u64>, block: &mut Vec<u8>) -> Result<()> {
        let length = (extent.end - extent.start) as usize;
        block.reserve_exact(length.saturating_sub(block.len()));
        block.resize(length, 0);
        self.file.read_exact_at(block, extent.start).map_err(|error| failure(&self.folder, &error))
    }

    /// Merges runs into a new file until at most `most` are left.
    fn reduce_to(&mut self, most: impl Fn(&Self) -> usize, report: &Report) -> Result<()> {
        while self.runs.len() > most(self) {
            let mut merged = Spill::create(&self.folder)?;
            for runs in self.runs.chunks(self.fan_in()) {
                merged.write_run(|visit| self.merge(runs, report, visit))?;
            }
            *self = merged;
        }
        Ok(())
    }

    fn fan_in(&self) -> usize {
        (MERGE_MEMORY / self.largest_block).max(2)
    }

    /// Call it after the last run and before [`Spill::walk`].
    pub fn prepare_walk(&mut self, report: &Report) -> Result<()> {
        self.reduce_to(Self::fan_in, report)
    }

    pub fn walk(&self, report: &Report, visit: impl FnMut(Node<N>) -> Result<()>) -> Result<()> {
        self.merge(&self.runs, report, visit)
    }

    /// Every run has its nodes' ancestors, so each run's next node is a child of the last node visited or
    /// of one of its ancestors. The deepest of them comes first, and among those the least frame.
    fn merge(
        &self,
        runs: &[Run],
        report: &Report,
        mut visit: impl FnMut(Node<N>) -> Result<()>,
    ) -> Result<()> {
        let mut cursors = Vec::new();
        for run in runs {
            let mut cursor =
                Cursor { extents: run.iter(), block: Vec::new(), next: 0, head: Head::default() };
            if cursor.advance(self)? {
                cursors.push(cursor);
            }
        }
        // The cursors by their heads, the next to visit last. A cursor that steps down to a child goes
        // on the end, so most searches are short.
        let mut queue: Vec<usize> = (0..cursors.len()).collect();
        queue.sort_by_key(|&at| Reverse(cursors[at].rank()));
        let mut taken = Vec::new();
        while let Some(first) = queue.pop() {
            let (least, mut own) = (&cursors[first], cursors[first].head.own);
            taken.push(first);
            while let Some(same) = queue.pop_if(|next| cursors[*next].rank() == least.rank()) {
                own.absorb(&cursors[same].head.own, report);
                taken.push(same);
            }
            visit(Node { depth: least.head.depth, frame: least.frame(), own })?;
            for at in taken.drain(..) {
                if cursors[at].advance(self)? {
                    let rank = cursors[at].rank();
                    let later = queue.iter().rposition(|&other| cursors[other].rank() >= rank);
                    queue.insert(later.map_or(0, |later| later + 1), at);
                }
            }
        }
        Ok(())
    }

    pub fn rewrite_upwards(
        &mut self,
        report: &Report,
        mut rewrite: impl FnMut(usize, &mut NodeSums<N>),
    ) -> Result<()> {
        self.reduce_to(|_| 1, report)?;
        let mut rewritten = Spill::create(&self.folder)?;
        let (mut run, mut block, mut new_block, mut heads) = (Run::new(), Vec::new(), Vec::new(), Vec::new());
        for extent in self.runs.iter().flatten().rev() {
            self.read_block(extent, &mut block)?;
            let mut next = 0;
            while next < block.len() {
                heads.push(decode(&block, &mut next));
            }
            heads.iter_mut().rev().for_each(|head: &mut Head<N>| rewrite(head.depth, &mut head.own));
            for Head { depth, frame, own, .. } in heads.drain(..) {
                encode(&mut new_block, &Node { depth, frame: &block[frame], own });
            }
            run.push(rewritten.write_block(&mut new_block)?);
        }
        run.reverse();
        rewritten.runs.push(run);
        *self = rewritten;
        Ok(())
    }
}

/// A node whose frame is still in its block.
#[derive(Default)]
struct Head<const N: usize> {
    depth: usize,
    key: u64,
    frame: Range<usize>,
    own: NodeSums<N>,
}

struct Cursor<'a, const N: usize> {
    extents: std::slice::Iter<'a, Range<u64>>,
    block: Vec<u8>,
    next: usize,
    head: Head<N>,
}

impl<const N: usize> Cursor<'_, N> {
    /// False at the run's end.
    #[inline]
    fn advance(&mut self, spill: &Spill<N>) -> Result<bool> {
        if self.next == self.block.len() {
            let Some(extent) = self.extents.next() else { return Ok(false) };
            spill.read_block(extent, &mut self.block)?;
            self.next = 0;
        }
        self.head = decode(&self.block, &mut self.next);
        Ok(true)
    }

    #[inline]
    fn frame(&self) -> &[u8] {
        &self.block[self.head.frame.clone()]
    }

    #[inline]
    fn rank(&self) -> (Reverse<usize>, u64, &[u8]) {
        (Reverse(self.head.depth), self.head.key, self.frame())
    }
}

#[inline]
fn encode<const N: usize>(block: &mut Vec<u8>, node: &Node<N>) {
    push_varint(block, (node.depth as u64) << 1 | u64::from(node.own.listed));
    push_varint(block, node.frame.len() as u64);
    block.extend_from_slice(node.frame);
    for value in node.own.values {
        // The sign goes into the lowest bit, so that small negative numbers are short too.
        push_varint(block, (value << 1 ^ value >> 63) as u64);
    }
}

#[inline]
fn decode<const N: usize>(block: &[u8], next: &mut usize) -> Head<N> {
    let tag = read_varint(block, next);
    let length = read_varint(block, next) as usize;
    let frame = *next..*next + length;
    *next = frame.end;
    let values = std::array::from_fn(|_| {
        let folded = read_varint(block, next);
        (folded >> 1) as i64 ^ -((folded & 1) as i64)
    });
    let key = sort_key(&block[frame.clone()]);
    Head { depth: (tag >> 1) as usize, key, frame, own: NodeSums { values, listed: tag & 1 == 1 } }
}

#[inline]
fn push_varint(block: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        block.push(number as u8 | 0x80);
        number >>= 7;
    }
    block.push(number as u8);
}

#[inline]
fn read_varint(block: &[u8], next: &mut usize) -> u64 {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = block[*next];
        *next += 1;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}

/// A file that the kernel removes however the process ends.
fn unnamed_file(folder: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(0o600);
    options.clone().custom_flags(libc::O_TMPFILE).open(folder).or_else(|_| {
        // NFS and GPFS lack O_TMPFILE. There the file has a name between these two calls, and is empty.
        let nanos = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let name = folder.join(format!("dirflame.{}.{nanos}", std::process::id()));
        let file = options.create_new(true).open(&name)?;
        std::fs::remove_file(name).map(|()| file)
    })
}

fn failure(folder: &Path, error: &io::Error) -> Error {
    let (folder, cause) = (printable(folder.as_os_str().as_bytes()), describe(error));
    Error::Failed(format!(
        "temporary file in {folder}: {cause}; name another folder with dirsum -T or TMPDIR"
    ))
}
