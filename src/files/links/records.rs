//! Names of hard-linked files, packed back to back. A backup tree has hundreds of millions of them.
//!
//! ```text
//! line: u32 | length of the rest | inode | generation | snapshot | KB | bytes | name | NULs
//! ```
//!
//! The numbers after the line are [`varint`]s. NULs fill up a record that has replaced a longer one.

use crate::files::entry::FileId;
use crate::text::varint;

/// The line of a record that has been replaced by one elsewhere.
const REPLACED: [u8; 4] = [0xff; 4];

/// One name of a hard-linked file.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub id: FileId,
    pub kb: i64,
    pub bytes: i64,
    /// The name within its directory. It may be left empty where it cannot change the line.
    pub name: &'a [u8],
}

/// A link as it is stored, with the number of the line of dirs that it would be added to.
#[derive(Clone, Copy)]
pub struct LinkRecord<'a> {
    pub line: u32,
    /// All that follows the length.
    fields: &'a [u8],
}

impl<'a> LinkRecord<'a> {
    #[inline]
    pub fn id(self) -> FileId {
        self.read_id(&mut 0)
    }

    #[inline(always)]
    fn read_id(self, next: &mut usize) -> FileId {
        let mut read = || varint::read(self.fields, next) as u64;
        [read(), read(), read()]
    }

    #[inline]
    pub fn link(self) -> Link<'a> {
        let next = &mut 0;
        let id = self.read_id(next);
        let (kb, bytes) = (varint::read(self.fields, next) as i64, varint::read(self.fields, next) as i64);
        let mut name = &self.fields[*next..];
        while let [before @ .., 0] = name {
            name = before;
        }
        Link { id, kb, bytes, name }
    }
}

/// Records, each of which is known by the offset at which it starts.
#[derive(Default)]
pub struct LinkRecords {
    bytes: Vec<u8>,
    /// Room for the fields of a new record, whose length must be known first.
    fields: Vec<u8>,
}

impl LinkRecords {
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    #[inline]
    pub fn push_link(&mut self, line: u32, link: &Link) {
        let mut fields = std::mem::take(&mut self.fields);
        fields.clear();
        let [inode, generation, snapshot] = link.id;
        for number in [inode, generation, snapshot, link.kb.cast_unsigned(), link.bytes.cast_unsigned()] {
            varint::push(&mut fields, number);
        }
        fields.extend_from_slice(link.name);
        self.push(LinkRecord { line, fields: &fields });
        self.fields = fields;
    }

    /// Appends a record, and gives its offset.
    #[inline]
    pub fn push(&mut self, record: LinkRecord) -> usize {
        let offset = self.bytes.len();
        self.bytes.extend_from_slice(&record.line.to_ne_bytes());
        varint::push(&mut self.bytes, record.fields.len() as u64);
        self.bytes.extend_from_slice(record.fields);
        offset
    }

    /// Puts a record in place of the one at `offset`, or at the end if it is longer, and gives its offset.
    pub fn replace(&mut self, offset: usize, record: LinkRecord) -> usize {
        let (old, end) = self.read(offset);
        let room = end - old.fields.len()..end;
        if room.len() < record.fields.len() {
            self.bytes[offset..][..REPLACED.len()].copy_from_slice(&REPLACED);
            return self.push(record);
        }
        self.bytes[offset..][..REPLACED.len()].copy_from_slice(&record.line.to_ne_bytes());
        let (fields, rest) = self.bytes[room].split_at_mut(record.fields.len());
        fields.copy_from_slice(record.fields);
        rest.fill(0);
        offset
    }

    #[inline]
    pub fn at(&self, offset: usize) -> LinkRecord<'_> {
        self.read(offset).0
    }

    /// The record at `offset`, and where it ends.
    #[inline(always)]
    fn read(&self, offset: usize) -> (LinkRecord<'_>, usize) {
        let line = self.bytes[offset..].first_chunk().expect("a record starts with its line");
        let mut start = offset + line.len();
        let length = varint::read(&self.bytes, &mut start) as usize;
        (
            LinkRecord { line: u32::from_ne_bytes(*line), fields: &self.bytes[start..][..length] },
            start + length,
        )
    }

    /// The records that have not been replaced, each with its offset.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, LinkRecord<'_>)> {
        let mut next = 0;
        let all = std::iter::from_fn(move || {
            let (record, end) = (next < self.bytes.len()).then(|| self.read(next))?;
            Some((std::mem::replace(&mut next, end), record))
        });
        all.filter(|(_, record)| record.line.to_ne_bytes() != REPLACED)
    }
}
