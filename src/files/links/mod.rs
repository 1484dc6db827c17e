//! Counts a hard-linked file once, under its name that sorts first.
//!
//! Each thread notes the links of one block in a [`LinkBatch`], and the main thread adds the batches to [`Links`].

mod records;

use std::hash::BuildHasher;

use bstr::ByteSlice;
use hashbrown::{DefaultHashBuilder, HashTable};
pub use records::Link;
use records::{LinkRecord, LinkRecords};

use super::entry::FileId;
use crate::cli::{Output, Report, Result};
use crate::dirs::{add, format, path};
use crate::sum::Interner;

/// The names that one thread has met since it last handed them over.
#[derive(Default)]
pub struct LinkBatch {
    /// Lines of dirs without their numbers: the path, a TAB, and any tags.
    lines: Interner,
    records: LinkRecords,
    line: Vec<u8>,
}

impl LinkBatch {
    /// Notes a name that would be added to the line with this path and these tags.
    #[inline(never)]
    pub fn push(&mut self, link: &Link, path: &[u8], tags: &[u8]) {
        self.line.clear();
        [path, b"\t", tags].iter().for_each(|part| self.line.extend_from_slice(part));
        self.records.push_link(self.lines.number_of(&self.line), link);
    }

    fn path_and_tags(&self, line: u32) -> (&[u8], &[u8]) {
        let line = self.lines.text(line);
        let tab = line.rfind_byte(b'\t').expect("a TAB follows the path");
        (&line[..tab], &line[tab + 1..])
    }
}

/// Lines of dirs without their numbers. Many share a path or a set of tags, so each of those is stored once.
#[derive(Default)]
struct LinkLines {
    paths: Interner,
    tags: Interner,
    /// For each line, the number of its path and that of its tags.
    pairs: Interner,
}

impl LinkLines {
    fn number_of(&mut self, (path, tags): (&[u8], &[u8])) -> u32 {
        let pair = [self.paths.number_of(path), self.tags.number_of(tags)];
        self.pairs.number_of(pair.map(u32::to_ne_bytes).as_flattened())
    }

    fn path_and_tags(&self, line: u32) -> (&[u8], &[u8]) {
        let number = |at: usize| u32::from_ne_bytes(self.pairs.text(line).as_chunks().0[at]);
        (self.paths.text(number(0)), self.tags.text(number(1)))
    }
}

/// The offset of a record. Five bytes reach a terabyte, and keep the hash table small.
#[derive(Clone, Copy)]
struct Offset([u8; 5]);

impl Offset {
    fn new(offset: usize) -> Offset {
        let [low @ .., 0, 0, 0] = (offset as u64).to_le_bytes() else {
            panic!("the names of the hard-linked files take a terabyte")
        };
        Offset(low)
    }

    fn get(self) -> usize {
        let [a, b, c, d, e] = self.0;
        u64::from_le_bytes([a, b, c, d, e, 0, 0, 0]) as usize
    }
}

/// Holds the best name so far of every hard-linked file until the input ends, since any later record may name
/// the file in a directory that sorts earlier.
#[derive(Default)]
pub struct Links {
    lines: LinkLines,
    records: LinkRecords,
    /// The id and the record of the last file, while all have come in the order of their ids. mmapplypolicy lists
    /// them so, and then no file needs a search.
    last: Option<(FileId, Offset)>,
    /// It finds a file's record by its id. It is empty until a file comes out of order.
    offsets: HashTable<Offset>,
    hasher: DefaultHashBuilder,
    /// For each line of the current batch, its number in `lines` once a best name has needed it.
    line_numbers: Vec<Option<u32>>,
    /// The least inode whose names differ in size.
    inconsistent_inode: Option<u64>,
}

/// Of a file's names, the one with the least rank counts. The directory and the sizes come before the
/// name, so that keys and tags never change where a file is counted, or with which size.
fn rank<'a>(link: Link<'a>, (path, tags): (&'a [u8], &'a [u8])) -> impl Ord {
    (path::split_keys(path).1, link.kb, link.bytes, link.name, path, tags)
}

fn insert(offsets: &mut HashTable<Offset>, hash: u64, offset: usize) {
    offsets.insert_unique(hash, Offset::new(offset), |_| {
        unreachable!("the table is made larger before it is full")
    });
}

impl Links {
    /// Takes the names of a batch, and leaves it empty.
    pub fn absorb(&mut self, batch: &mut LinkBatch) {
        self.line_numbers.clear();
        self.line_numbers.resize(batch.lines.count(), None);
        batch.records.iter().for_each(|(_, record)| self.add(record, batch));
        batch.lines.clear();
        batch.records.clear();
    }

    #[inline]
    fn add(&mut self, mut record: LinkRecord, batch: &LinkBatch) {
        let id = record.id();
        let is_in_order = self.offsets.is_empty() && self.last.is_none_or(|(last, _)| last <= id);
        if !is_in_order && self.offsets.len() == self.offsets.capacity() {
            self.make_larger_table();
        }
        let Links { lines, records, last, offsets, hasher, line_numbers, inconsistent_inode } = self;
        let known = match is_in_order {
            true => last.as_mut().filter(|(last, _)| *last == id).map(|(_, offset)| offset),
            false => offsets.find_mut(hasher.hash_one(id), |offset| records.at(offset.get()).id() == id),
        };
        if let Some(known) = known.as_ref().map(|offset| records.at(offset.get())) {
            let (known_link, link) = (known.link(), record.link());
            if known_link.bytes != link.bytes {
                *inconsistent_inode = inconsistent_inode.iter().copied().chain([id[0]]).min();
            }
            if rank(known_link, lines.path_and_tags(known.line))
                <= rank(link, batch.path_and_tags(record.line))
            {
                return;
            }
        }
        record.line = *line_numbers[record.line as usize]
            .get_or_insert_with(|| lines.number_of(batch.path_and_tags(record.line)));
        match known {
            Some(offset) => *offset = Offset::new(records.replace(offset.get(), record)),
            None if is_in_order => *last = Some((id, Offset::new(records.push(record)))),
            None => insert(offsets, hasher.hash_one(id), records.push(record)),
        }
    }

    /// hashbrown rounds the size up to a power of two, so a full table doubles.
    /// A table that grew by itself would need the old memory beside the new, and fetch the records out of order.
    #[cold]
    fn make_larger_table(&mut self) {
        self.offsets = HashTable::new();
        self.offsets = HashTable::with_capacity(self.records.iter().count() + 1);
        for (offset, record) in self.records.iter() {
            insert(&mut self.offsets, self.hasher.hash_one(record.id()), offset);
        }
    }

    /// Writes the sums of the files.
    pub fn write(self, report: &Report, out: &mut Output) -> Result<()> {
        if let Some(inode) = self.inconsistent_inode {
            report.warn(format_args!(
                "the names of inode {inode} differ in size, and only one counts; if they are in two file \
                 systems, run gpfs-list2dir on each alone, and merge with dirsum"
            ));
        }
        drop(self.offsets);
        let mut sums = vec![[0; 3]; self.lines.pairs.count()];
        for (_, record) in self.records.iter() {
            let Link { kb, bytes, .. } = record.link();
            add(&mut sums[record.line as usize], &[kb, 1, bytes], report);
        }
        // The next stage of a pipeline grows while it reads these lines.
        drop(self.records);
        // A line has no files if all of them were later found under better names.
        for (line, sums) in (0..).zip(&sums).filter(|(_, [_, files, _])| *files > 0) {
            let (path, tags) = self.lines.path_and_tags(line);
            format::push_line(out.buffer(), sums, path, tags);
            out.flush_if_full()?;
        }
        Ok(())
    }
}
