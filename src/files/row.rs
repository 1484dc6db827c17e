//! An entry as bytes that can be sorted and kept for a while, on its way to Parquet or to a comparison.
//!
//! A [`FileRow`] has four parts, each after its length. In a [`Batch`], a key or traits that repeat are left empty.

use std::ops::Range;

use super::column::FileColumn;
use super::entry::{Attributes, Entry, SHORTENED};
use super::values::Values;
use crate::dirs::path;
use crate::text::escape::push_escaped;
use crate::text::varint;

const SHARED_NUMBERS: [FileColumn; 5] =
    [FileColumn::Perm, FileColumn::Uid, FileColumn::Gid, FileColumn::Nlink, FileColumn::Snapshot];
const SHARED_TEXTS: [FileColumn; 6] = [
    FileColumn::Type,
    FileColumn::User,
    FileColumn::Group,
    FileColumn::State,
    FileColumn::Pool,
    FileColumn::Fileset,
];
/// The columns that are not among the traits. The device takes the generation's place.
pub const OWN_NUMBERS: [FileColumn; 7] = [
    FileColumn::Bytes,
    FileColumn::Kb,
    FileColumn::Inode,
    FileColumn::Generation,
    FileColumn::Mtime,
    FileColumn::Atime,
    FileColumn::Btime,
];
const MTIME: usize = 4;

/// Rows sort by their parts, in this order. The key and the traits are empty either in all rows or in none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileRow<'a> {
    /// Many rows have the same key, which ends in their directory.
    pub key: &'a [u8],
    pub name: &'a [u8],
    /// The attributes that many entries share, such as the owner.
    pub traits: &'a [u8],
    /// What is the entry's own.
    pub numbers: &'a [u8],
}

/// Rows, back to back.
#[derive(Default)]
pub struct Batch {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// Where the last key and the last traits are.
    repeated: [Range<usize>; 2],
}

impl Batch {
    #[inline]
    pub fn push(&mut self, row: FileRow) {
        for (last, (shared, own)) in
            self.repeated.iter_mut().zip([(row.key, row.name), (row.traits, row.numbers)])
        {
            if path::equal(&self.bytes[last.clone()], shared) {
                self.bytes.push(0);
            } else {
                push_part(&mut self.bytes, shared);
                *last = self.bytes.len() - shared.len()..self.bytes.len();
            }
            push_part(&mut self.bytes, own);
        }
        self.count += 1;
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        (self.count, self.repeated) = Default::default();
    }
}

/// A place among the bytes of rows. It starts before the first.
#[derive(Clone, Default)]
pub struct RowCursor {
    parts: [Range<usize>; 4],
}

impl RowCursor {
    /// Moves to the next row, and says whether there is one.
    #[inline]
    pub fn advance(&mut self, bytes: &[u8]) -> bool {
        let mut next = self.parts[3].end;
        if next == bytes.len() {
            return false;
        }
        for (at, part) in self.parts.iter_mut().enumerate() {
            let length = read_part(bytes, &mut next).len();
            if length > 0 || at % 2 == 1 {
                *part = next - length..next;
            }
        }
        true
    }

    #[inline]
    pub fn row<'a>(&self, bytes: &'a [u8]) -> FileRow<'a> {
        let part = |at: usize| &bytes[self.parts[at].clone()];
        FileRow { key: part(0), name: part(1), traits: part(2), numbers: part(3) }
    }
}

#[inline]
pub fn rows_in(bytes: &[u8]) -> impl Iterator<Item = FileRow<'_>> {
    let mut cursor = RowCursor::default();
    std::iter::from_fn(move || cursor.advance(bytes).then(|| cursor.row(bytes)))
}

#[inline]
pub fn push_part(out: &mut Vec<u8>, part: &[u8]) {
    varint::push(out, part.len() as u64);
    out.extend_from_slice(part);
}

#[inline]
pub fn read_part<'a>(bytes: &'a [u8], next: &mut usize) -> &'a [u8] {
    let length = varint::read(bytes, next) as usize;
    *next += length;
    &bytes[*next - length..*next]
}

/// Appends what `write` appends, after its length.
#[inline(always)]
pub fn push_written(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.push(0);
    write(out);
    let length = out.len() - start - 1;
    if length < 0x80 {
        out[start] = length as u8;
    } else {
        let end = out.len();
        varint::push(out, length as u64);
        let extra = out.len() - end;
        out.remove(start);
        out[start..].rotate_right(extra);
    }
}

/// Appends an entry's directory as dirs spells it.
#[inline]
pub fn push_dir(out: &mut Vec<u8>, parent: &[u8]) {
    if parent.starts_with(b"/") && path::needs_no_respelling(parent) {
        out.extend_from_slice(parent);
    } else {
        path::push_spelled(out, parent);
    }
}

/// Appends an entry's name as dirs spells it. After [`push_dir`], a path that was shortened still shows that.
#[inline]
pub fn push_name(out: &mut Vec<u8>, entry: &Entry, name: &[u8]) {
    push_escaped(out, if entry.is_shortened() { &SHORTENED[1..] } else { name }, b"\\");
}

/// Appends the traits and the numbers of an entry's row. Owners get the names that they have now.
#[inline]
pub fn push_attributes(out: &mut Vec<u8>, of: &Attributes, values: &mut Values) {
    let number = |column: FileColumn| column.number(of).unwrap_or_default();
    push_written(out, |out| {
        SHARED_NUMBERS.iter().for_each(|&column| varint::push(out, number(column) as u64));
        for attribute in SHARED_TEXTS.iter().filter_map(|column| column.attribute()) {
            let is_given = values.fields.give(attribute);
            push_part(out, if is_given { values.text(attribute, of, b"") } else { b"" });
        }
    });
    push_written(out, |out| {
        for (at, column) in OWN_NUMBERS.into_iter().enumerate() {
            // The other times mostly equal the mtime.
            let base = if at > MTIME { number(FileColumn::Mtime) } else { 0 };
            varint::push_signed(out, number(column).wrapping_sub(base));
        }
    });
}

/// The [`OWN_NUMBERS`] in the last part of a row.
#[inline]
pub fn own_numbers(mut rest: &[u8]) -> [i64; 7] {
    let mut numbers = [(); 7].map(|()| varint::take_signed(&mut rest).expect("we wrote the row"));
    for at in MTIME + 1..numbers.len() {
        numbers[at] = numbers[at].wrapping_add(numbers[MTIME]);
    }
    numbers
}

pub fn attributes_of(traits: &[u8], numbers: [i64; 7]) -> Attributes<'_> {
    let (mut all, next) = (Attributes::UNKNOWN, &mut 0);
    SHARED_NUMBERS.iter().for_each(|column| column.set_number(varint::read(traits, next) as i64, &mut all));
    SHARED_TEXTS.iter().for_each(|column| column.set_text(read_part(traits, next), &mut all));
    OWN_NUMBERS.iter().zip(numbers).for_each(|(column, number)| column.set_number(number, &mut all));
    all
}
