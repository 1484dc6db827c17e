//! The outer layer of a packed scan: numbered blocks, and a table at the end that finds and checks them.
//!
//! ```text
//! begin | blocks of text and of the index, mixed | table | end
//! ```
//!
//! A block of text is a plain zstd frame. A block of the index is one too, inside a skippable frame.

use std::fs::File;
use std::os::unix::fs::FileExt;

use flate2::Crc;
use zstd::bulk::Compressor;
use zstd::zstd_safe::{self, DCtx};

use crate::cli::{Output, Result};
use crate::io::PADDING;
use crate::io::threads::OrderedMap;
use crate::io::zstd_frames::{HEADER_SIZE, Seal, push_skippable};

/// The first and last frames. Dirs of format 1 have no end line, so only these show a cut between two frames.
pub const SEAL: Seal =
    Seal { begin: b"dirpack begin\n", end: b"dirpack end\n", fault: "a part of the packed scan is missing" };
/// zstd's own default. Higher levels gain a tenth, for several times the time.
const LEVEL: i32 = 3;
/// A thread needs some blocks in hand, so that it is not idle while the main thread works. Many are small.
const BLOCKS_PER_THREAD: usize = 16;
/// The version of the index. A file with another is read as a stream.
const VERSION: u64 = 2;
/// The version in a file that has no index.
const NO_INDEX: u64 = 0;
/// The most that a block holds, so that no length in a file can make a reader take gigabytes.
pub const LARGEST_BLOCK: usize = 128 << 20;
/// An entry of the table has the offset of a block's zstd frame, its length and its checksum.
const ENTRY_SIZE: usize = 8 + 4 + 4;
/// The last frame has the lengths of the text and the file, the version, two counts and a checksum.
const END_SIZE: usize = HEADER_SIZE + SEAL.end.len() + 5 * 8 + 4;

/// Each kind of block is numbered from 0.
#[derive(Clone, Copy, PartialEq)]
pub enum BlockKind {
    Text,
    Index,
}

/// The checksum covers the block's number too, so a damaged entry that points at another whole block is caught.
fn checksum(kind: BlockKind, number: u64, frame: &[u8]) -> u32 {
    crc32(&[&[kind as u8], &number.to_le_bytes(), frame])
}

fn crc32(parts: &[&[u8]]) -> u32 {
    let mut crc = Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    crc.sum()
}

/// Writes the frame that makes a file incomplete until its end is written.
pub fn write_begin(out: &mut Output) -> Result<()> {
    push_skippable(out.buffer(), SEAL.begin);
    out.flush()
}

/// A block's kind and number, and its content or its frame.
type Block = (BlockKind, u64, Vec<u8>);

fn compressor() -> impl FnMut(Block) -> Block {
    let mut compressor = Compressor::new(LEVEL).expect("the level is valid");
    compressor.include_checksum(true).expect("zstd has checksums");
    move |(kind, number, content)| {
        (kind, number, compressor.compress(&content).expect("zstd makes room for the worst case"))
    }
}

/// Compresses and writes the blocks of one file, whose first frame has been written.
pub struct BlockWriter<'o> {
    out: &'o mut Output,
    compressors: OrderedMap<'static, Block, Block>,
    threads: usize,
    counts: [u64; 2],
    tables: [Vec<u8>; 2],
    file_length: u64,
    text_length: u64,
    has_oversized_block: bool,
}

impl<'o> BlockWriter<'o> {
    pub fn new(threads: usize, out: &'o mut Output) -> Self {
        BlockWriter {
            out,
            compressors: OrderedMap::new(threads, compressor),
            threads,
            counts: [0; 2],
            tables: Default::default(),
            file_length: (HEADER_SIZE + SEAL.begin.len()) as u64,
            text_length: 0,
            has_oversized_block: false,
        }
    }

    /// The number that the next block of this kind will get.
    pub fn count(&self, kind: BlockKind) -> u64 {
        self.counts[kind as usize]
    }

    /// Adds a block, and gives its number.
    pub fn add(&mut self, kind: BlockKind, block: Vec<u8>) -> Result<u64> {
        let number = self.count(kind);
        self.counts[kind as usize] += 1;
        self.text_length += if kind == BlockKind::Text { block.len() as u64 } else { 0 };
        self.has_oversized_block |= block.len() > LARGEST_BLOCK;
        self.compressors.push((kind, number, block));
        if self.compressors.pending() > self.threads * BLOCKS_PER_THREAD {
            self.write_oldest()?;
        }
        Ok(number)
    }

    fn write_oldest(&mut self) -> Result<()> {
        let Some((kind, number, ref frame)) = self.compressors.pop() else { return Ok(()) };
        if kind == BlockKind::Index {
            push_skippable(self.out.buffer(), frame);
            self.file_length += HEADER_SIZE as u64;
        } else {
            self.out.put_lines(frame)?;
        }
        let table = &mut self.tables[kind as usize];
        table.extend(self.file_length.to_le_bytes());
        table.extend((frame.len() as u32).to_le_bytes());
        table.extend(checksum(kind, number, frame).to_le_bytes());
        self.file_length += frame.len() as u64;
        Ok(())
    }

    /// Ends the file. `is_indexed` says that the last block of the index is its head.
    pub fn finish(mut self, is_indexed: bool) -> Result<&'o mut Output> {
        while self.compressors.pending() > 0 {
            self.write_oldest()?;
        }
        let table = self.tables.concat();
        push_skippable(self.out.buffer(), &table);
        let file_length = self.file_length + (HEADER_SIZE + table.len() + END_SIZE) as u64;
        let version = if is_indexed && !self.has_oversized_block { VERSION } else { NO_INDEX };
        let mut end = SEAL.end.to_vec();
        for number in [self.text_length, version, file_length, self.counts[0], self.counts[1]] {
            end.extend(number.to_le_bytes());
        }
        end.extend(crc32(&[&end]).to_le_bytes());
        push_skippable(self.out.buffer(), &end);
        self.out.flush().map(|()| self.out)
    }
}

/// The blocks of a packed file. Threads can share it.
pub struct Blocks {
    file: File,
    table_start: u64,
    counts: [u64; 2],
}

/// The version of the index and the counts of the blocks, if the file is one packed scan from its first byte to its last.
fn read_end(file: &File) -> Option<(u64, [u64; 2])> {
    let length = file.metadata().ok().filter(|about| about.is_file())?.len();
    let mut end = [0; END_SIZE];
    file.read_exact_at(&mut end, length.checked_sub(END_SIZE as u64)?).ok()?;
    let (content, sum) = end[HEADER_SIZE..].split_last_chunk()?;
    let (&[_, version, file_length, texts, indexes], []) = content.strip_prefix(SEAL.end)?.as_chunks() else {
        return None;
    };
    let is_whole = crc32(&[content]) == u32::from_le_bytes(*sum) && u64::from_le_bytes(file_length) == length;
    is_whole.then(|| (u64::from_le_bytes(version), [texts, indexes].map(u64::from_le_bytes)))
}

/// Whether the file has an index that only an earlier release could use.
pub fn has_earlier_index(file: &File) -> bool {
    read_end(file).is_some_and(|(version, _)| (NO_INDEX + 1..VERSION).contains(&version))
}

impl Blocks {
    /// Gives `None` unless the file is one packed scan with a known index.
    pub fn open(file: File) -> Option<Blocks> {
        let (_, counts) = read_end(&file).filter(|end| end.0 == VERSION)?;
        let table_size = counts[0].checked_add(counts[1])?.checked_mul(ENTRY_SIZE as u64)?;
        let table_start =
            file.metadata().ok()?.len().checked_sub(END_SIZE as u64)?.checked_sub(table_size)?;
        Some(Blocks { file, table_start, counts })
    }

    pub fn count(&self, kind: BlockKind) -> u64 {
        self.counts[kind as usize]
    }

    /// A block's content, or `None` if it is damaged or cannot be read.
    pub fn read(&self, kind: BlockKind, number: u64) -> Option<Vec<u8>> {
        let mut block = Vec::new();
        self.read_padded(kind, number, &mut block)?;
        block.truncate(block.len() - PADDING);
        Some(block)
    }

    /// Fills `block` with a block's content, and then the zeros that let a parser look at whole windows.
    pub fn read_padded(&self, kind: BlockKind, number: u64, block: &mut Vec<u8>) -> Option<()> {
        let position =
            (number < self.count(kind)).then(|| number + kind as u64 * self.count(BlockKind::Text))?;
        let mut entry = [0; ENTRY_SIZE];
        self.file.read_exact_at(&mut entry, self.table_start + position * ENTRY_SIZE as u64).ok()?;
        let entry = u128::from_le_bytes(entry);
        let (offset, length, sum) = (entry as u64, (entry >> 64) as u32 as usize, (entry >> 96) as u32);
        if length > LARGEST_BLOCK || offset.checked_add(length as u64)? > self.table_start {
            return None;
        }
        let mut frame = vec![0; length];
        self.file
            .read_exact_at(&mut frame, offset)
            .ok()
            .filter(|()| checksum(kind, number, &frame) == sum)?;
        let size = zstd_safe::get_frame_content_size(&frame).ok()??;
        block.clear();
        block.reserve((size <= LARGEST_BLOCK as u64).then_some(size as usize)? + PADDING);
        thread_local!(static DECODER: std::cell::RefCell<DCtx<'static>> = DCtx::create().into());
        DECODER
            .with_borrow_mut(|decoder| decoder.decompress(block, &frame))
            .ok()
            .map(|_| block.extend([0; PADDING]))
    }
}
