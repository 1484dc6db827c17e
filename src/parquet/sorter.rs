//! Sorts rows in bounded memory. When that is full, the rows go to a temporary file as a sorted run.
//!
//! The table of `dirsum` does not fit: it has a node for each path, and adds up what has the same one.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use hashbrown::{DefaultHashBuilder, HashTable};
use zstd::bulk::{Compressor, Decompressor};

use crate::cli::{Args, Result, memory};
use crate::dirs::path;
use crate::files::row::{Batch, FileRow, RowCursor, push_part, read_part};
use crate::io::{temporary, threads};

/// Offsets have 32 bits, so more memory than this is not used.
const MOST_MEMORY: u64 = 3 << 30;
/// A run is packed in blocks of this size. A merge holds one block of each run.
const BLOCK_BYTES: usize = 256 << 10;
/// What a key costs besides its text, with the table's spare room and the sorting of the keys.
const KEY_BYTES: usize = 48;

#[derive(Clone)]
pub struct SortOptions {
    pub memory: u64,
    pub folder: PathBuf,
}

impl Default for SortOptions {
    fn default() -> Self {
        SortOptions { memory: 1 << 30, folder: temporary::default_folder() }
    }
}

impl SortOptions {
    /// Takes `flag` and its value if it is one of these options, and says whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "-S" | "--memory" => self.memory = args.size()?,
            "-T" | "--temp-dir" => self.folder = args.value()?.into(),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// A key that rows in memory have. Both fields are offsets of parts.
#[derive(Clone, Copy)]
struct RowSortKey {
    text: u32,
    /// Those of its latest row. The next one mostly has the same.
    traits: u32,
}

/// A row in memory: the number of its key, and the offsets of its traits and its name, which the numbers follow.
#[derive(Clone, Copy)]
struct HeldRow {
    key: u32,
    traits: u32,
    name: u32,
}

/// Where a packed block is in the temporary file, and its size when it is unpacked.
type SortedBlock = (Range<u64>, usize);

pub struct Sorter {
    options: SortOptions,
    threads: usize,
    parts: Vec<u8>,
    keys: Vec<RowSortKey>,
    key_numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
    rows: Vec<HeldRow>,
    spill: Option<File>,
    runs: Vec<Vec<SortedBlock>>,
}

#[inline]
fn part(parts: &[u8], offset: u32) -> &[u8] {
    read_part(parts, &mut (offset as usize))
}

#[inline]
fn add_part(parts: &mut Vec<u8>, text: &[u8]) -> u32 {
    let offset = parts.len() as u32;
    memory::reserve_gently(parts, text.len() + 4);
    push_part(parts, text);
    offset
}

#[inline]
fn row_of<'a>(parts: &'a [u8], keys: &[RowSortKey], row: &HeldRow) -> FileRow<'a> {
    let (key, traits, next) =
        (part(parts, keys[row.key as usize].text), part(parts, row.traits), &mut (row.name as usize));
    FileRow { key, name: read_part(parts, next), traits, numbers: read_part(parts, next) }
}

impl Sorter {
    pub fn new(options: SortOptions, threads: usize) -> Sorter {
        let (parts, keys, key_numbers, hasher, rows, spill, runs) = Default::default();
        Sorter { options, threads, parts, keys, key_numbers, hasher, rows, spill, runs }
    }

    #[inline]
    pub fn push(&mut self, row: FileRow) -> Result<()> {
        let Sorter { parts, keys, key_numbers, hasher, rows, .. } = self;
        let text = |&number: &u32| part(parts, keys[number as usize].text);
        let entry = key_numbers.entry(
            hasher.hash_one(row.key),
            |it| path::equal(text(it), row.key),
            |it| hasher.hash_one(text(it)),
        );
        let number = *entry.or_insert(keys.len() as u32).get();
        if number as usize == keys.len() {
            keys.push(RowSortKey { text: add_part(parts, row.key), traits: add_part(parts, row.traits) });
        }
        let key = &mut keys[number as usize];
        if !path::equal(part(parts, key.traits), row.traits) {
            key.traits = add_part(parts, row.traits);
        }
        rows.push(HeldRow { key: number, traits: key.traits, name: add_part(parts, row.name) });
        add_part(parts, row.numbers);
        let used = parts.len() + size_of_val(&rows[..]) + KEY_BYTES * keys.len();
        if used as u64 > self.options.memory.min(MOST_MEMORY) { self.write_run() } else { Ok(()) }
    }

    /// Sorts the keys, numbers them anew, and sorts the rows.
    fn sort(&mut self) -> Result<()> {
        let Sorter { parts, keys, rows, .. } = self;
        let mut order =
            Vec::from_iter(keys.iter().zip(0..).map(|(key, number)| (part(parts, key.text), number)));
        order.sort_unstable();
        let mut ranks = vec![0; keys.len()];
        order.iter().zip(0..).for_each(|(&(_, number), rank)| ranks[number] = rank);
        *keys = order.iter().map(|&(_, number)| keys[number]).collect();
        rows.iter_mut().for_each(|row| row.key = ranks[row.key as usize]);
        let (parts, keys) = (&parts[..], &keys[..]);
        let by_name = |a: &HeldRow, b: &HeldRow| {
            let by_rest = || row_of(parts, keys, a).cmp(&row_of(parts, keys, b));
            part(parts, a.name).cmp(part(parts, b.name)).then_with(by_rest)
        };
        let mut shares = vec![&mut rows[..]];
        while shares.len() < self.threads && shares[0].len() > 1000 {
            let halves = shares.into_iter().flat_map(|share| {
                share.select_nth_unstable_by(share.len() / 2, |a, b| {
                    a.key.cmp(&b.key).then_with(|| by_name(a, b))
                });
                <[_; 2]>::from(share.split_at_mut(share.len() / 2))
            });
            shares = halves.collect();
        }
        let sort = |share: &mut [HeldRow]| {
            // Lists often have a directory's names in order, and the offsets keep that.
            share.sort_unstable_by_key(|row| u64::from(row.key) << 32 | u64::from(row.name));
            share.chunk_by_mut(|a, b| a.key == b.key).for_each(|rows| rows.sort_unstable_by(by_name));
        };
        threads::map_in_order(self.threads, usize::MAX, shares, || sort, Ok)
    }

    #[cold]
    fn write_run(&mut self) -> Result<()> {
        self.sort()?;
        let Sorter { parts, keys, rows, options, .. } = self;
        let failure = |error| temporary::failure(&options.folder, &error);
        let mut file = self.spill.take().map_or_else(|| temporary::file_in(&options.folder), Ok)?;
        let (mut end, mut run) = (file.metadata().map_err(failure)?.len(), Vec::new());
        let (held, block_bytes) = (&(&*parts, &*keys), BLOCK_BYTES.min(options.memory as usize / 64));
        let new_packer = || {
            let (mut zstd, mut batch) = (Compressor::default(), Batch::default());
            move |rows: &[HeldRow]| {
                batch.clear();
                rows.iter().for_each(|row| batch.push(row_of(held.0, held.1, row)));
                zstd.set_compression_level(1)?;
                Ok((zstd.compress(&batch.bytes)?, batch.bytes.len()))
            }
        };
        let blocks = rows.chunks(1 + rows.len() * block_bytes / (parts.len() + 1));
        threads::map_in_order(
            self.threads,
            4 * self.threads,
            blocks,
            new_packer,
            |packed: io::Result<_>| {
                let (packed, size) = packed.map_err(failure)?;
                run.push((end..end + packed.len() as u64, size));
                end += packed.len() as u64;
                file.write_all(&packed).map_err(failure)
            },
        )?;
        self.runs.push(run);
        self.spill = Some(file);
        self.key_numbers.clear();
        parts.clear();
        keys.clear();
        rows.clear();
        Ok(())
    }

    /// Visits all rows in their order.
    pub fn for_each(mut self, mut visit: impl FnMut(FileRow) -> Result<()>) -> Result<()> {
        if self.spill.is_none() {
            self.sort()?;
            return self.rows.iter().try_for_each(|row| visit(row_of(&self.parts, &self.keys, row)));
        }
        self.write_run()?;
        (self.parts, self.keys, self.key_numbers, self.rows) = Default::default();
        let (file, mut zstd) = (self.spill.expect("a run was written"), Decompressor::default());
        let mut advance = |run: &mut RunReader| {
            run.advance(&file, &mut zstd).map_err(|error| temporary::failure(&self.options.folder, &error))
        };
        let mut heap = BinaryHeap::new();
        for blocks in self.runs {
            let mut run = Box::new(RunReader { blocks: blocks.into_iter(), ..RunReader::default() });
            heap.extend(advance(&mut run)?.then_some(run));
        }
        while let Some(mut first) = heap.peek_mut() {
            visit(first.row())?;
            if !advance(&mut first)? {
                PeekMut::pop(first);
            }
        }
        Ok(())
    }
}

/// A place in a run. The one with the least row is the greatest, as the heap wants it.
#[derive(Default)]
struct RunReader {
    blocks: std::vec::IntoIter<SortedBlock>,
    packed: Vec<u8>,
    bytes: Vec<u8>,
    cursor: RowCursor,
}

impl RunReader {
    #[inline]
    fn row(&self) -> FileRow<'_> {
        self.cursor.row(&self.bytes)
    }

    #[inline]
    fn advance(&mut self, file: &File, zstd: &mut Decompressor) -> io::Result<bool> {
        while !self.cursor.advance(&self.bytes) {
            let Some((place, size)) = self.blocks.next() else { return Ok(false) };
            self.packed.resize((place.end - place.start) as usize, 0);
            file.read_exact_at(&mut self.packed, place.start)?;
            self.bytes.clear();
            self.bytes.reserve(size);
            zstd.decompress_to_buffer(&self.packed, &mut self.bytes)?;
            self.cursor = RowCursor::default();
        }
        Ok(true)
    }
}

impl Ord for RunReader {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.row().cmp(&self.row())
    }
}

impl PartialOrd for RunReader {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for RunReader {
    fn eq(&self, other: &Self) -> bool {
        self.row() == other.row()
    }
}

impl Eq for RunReader {}
