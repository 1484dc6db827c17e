//! Rows in few bytes. A directory can have millions, and a [`Row`] with its path takes about 300.

use crate::change::tape::TapeChange;
use crate::cli::{Error, Result};
use crate::dirs::Totals;
use crate::rank::Row;
use crate::text::calendar::Month;
use crate::text::varint;

/// Where a row starts on its shelf.
pub type RowOffset = u32;

/// What the browser keeps of a row.
#[derive(Clone, Copy, Default)]
pub struct Figures<'a> {
    /// The row's path from the directory that is shown. It is empty in the row for the directory's other entries.
    pub name: &'a [u8],
    pub sums: Totals,
    pub bytes_on_tape: i128,
    /// In a diff, the part of the sums that only came from tape or went there.
    pub tape: TapeChange,
    pub last_used: Option<Month>,
    /// Empty if the owner is not known.
    pub owner: &'a [u8],
    pub listed: Option<Listed>,
}

/// What only the list of files knows of a row.
#[derive(Clone, Copy)]
pub struct Listed {
    /// The type as `find -type` spells it.
    pub kind: u8,
    pub perm: Option<u16>,
    /// The time of the last use. A directory has none, since its row stands for the files in it.
    pub used: Option<i64>,
    pub is_hard_link: bool,
    /// Whether the scan has a row for it too. Only then can its change be known.
    pub is_in_scan: bool,
}

impl<'a> Figures<'a> {
    pub fn of(name: &'a [u8], row: &'a Row) -> Self {
        let Row { sums, bytes_on_tape, tape, last_used, ref owner, .. } = *row;
        let owner = owner.as_deref().unwrap_or_default();
        Figures { name, sums, bytes_on_tape, tape, last_used, owner, listed: None }
    }

    pub fn is_only_listed(&self) -> bool {
        self.listed.is_some_and(|listed| !listed.is_in_scan)
    }
}

/// Rows packed one after another. Each number is a varint, and each text has its length before it.
#[derive(Default)]
pub struct Shelf {
    bytes: Vec<u8>,
    pub offsets: Vec<RowOffset>,
}

impl Shelf {
    pub fn push(&mut self, row: Figures) -> Result<()> {
        let offset = RowOffset::try_from(self.bytes.len()).ok().filter(|&offset| offset < RowOffset::MAX);
        self.offsets
            .push(offset.ok_or_else(|| Error::Failed("there are too many rows to show; use dirtop".into()))?);
        for text in [row.name, row.owner] {
            varint::push(&mut self.bytes, text.len() as u64);
            self.bytes.extend_from_slice(text);
        }
        let TapeChange { recalled_kb, migrated_kb, gone_bytes } = row.tape;
        self.push_numbers(row.sums);
        self.push_numbers([row.bytes_on_tape]);
        self.push_option(row.last_used.map(|month| [month.0.into()]));
        self.push_option((row.tape != TapeChange::default()).then_some([
            recalled_kb,
            migrated_kb,
            gone_bytes,
        ]));
        self.push_option(row.listed.map(|it| [it.kind.into(), it.is_hard_link.into(), it.is_in_scan.into()]));
        if let Some(listed) = row.listed {
            self.push_option(listed.perm.map(|perm| [perm.into()]));
            self.push_option(listed.used.map(|time| [time.into()]));
        }
        Ok(())
    }

    fn push_numbers<const N: usize>(&mut self, numbers: [i128; N]) {
        // With the sign in the lowest bit, a small loss is as short as a small gain.
        numbers
            .iter()
            .for_each(|number| varint::push(&mut self.bytes, (number << 1 ^ number >> 127) as u128));
    }

    fn push_option<const N: usize>(&mut self, numbers: Option<[i128; N]>) {
        self.bytes.push(numbers.is_some().into());
        numbers.into_iter().for_each(|numbers| self.push_numbers(numbers));
    }

    pub fn name(&self, offset: RowOffset) -> &[u8] {
        Unpacker { bytes: &self.bytes, next: offset as usize }.text()
    }

    pub fn get(&self, offset: RowOffset) -> Figures<'_> {
        let mut from = Unpacker { bytes: &self.bytes, next: offset as usize };
        let (name, owner, sums, [bytes_on_tape]) = (from.text(), from.text(), from.numbers(), from.numbers());
        let last_used = from.option().map(|[month]| Month(month as i32));
        let [recalled_kb, migrated_kb, gone_bytes] = from.option().unwrap_or_default();
        let listed = from.option().map(|[kind, is_hard_link, is_in_scan]| Listed {
            kind: kind as u8,
            perm: from.option().map(|[perm]| perm as u16),
            used: from.option().map(|[time]| time as i64),
            is_hard_link: is_hard_link != 0,
            is_in_scan: is_in_scan != 0,
        });
        let tape = TapeChange { recalled_kb, migrated_kb, gone_bytes };
        Figures { name, sums, bytes_on_tape, tape, last_used, owner, listed }
    }

    pub fn iter(&self) -> impl Iterator<Item = Figures<'_>> {
        self.offsets.iter().map(|&offset| self.get(offset))
    }

    /// Takes the offsets out, in the order of their names.
    pub fn take_offsets_by_name(&mut self) -> Vec<RowOffset> {
        let mut offsets = std::mem::take(&mut self.offsets);
        offsets.sort_by_key(|&offset| self.name(offset));
        offsets
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

struct Unpacker<'a> {
    bytes: &'a [u8],
    next: usize,
}

impl<'a> Unpacker<'a> {
    #[inline]
    fn text(&mut self) -> &'a [u8] {
        let length = varint::read(self.bytes, &mut self.next) as usize;
        self.next += length;
        &self.bytes[self.next - length..self.next]
    }

    #[inline]
    fn numbers<const N: usize>(&mut self) -> [i128; N] {
        [(); N]
            .map(|()| varint::read(self.bytes, &mut self.next))
            .map(|it| (it >> 1) as i128 ^ -((it & 1) as i128))
    }

    #[inline]
    fn option<const N: usize>(&mut self) -> Option<[i128; N]> {
        self.next += 1;
        (self.bytes[self.next - 1] != 0).then(|| self.numbers())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_size_and_sign_come_back() {
        let numbers = [0, 1, -1, 63, 64, -65, 1 << 40, i64::MIN.into(), i128::MAX, i128::MIN];
        let mut shelf = Shelf::default();
        for number in numbers {
            let row = Row { sums: [number, 7, number], owner: Some("ann".into()), ..Row::default() };
            shelf.push(Figures::of(&[b'x'; 200], &row)).unwrap();
        }
        for (row, number) in shelf.iter().zip(numbers) {
            assert_eq!((row.sums, row.owner, row.last_used), ([number, 7, number], &b"ann"[..], None));
            assert_eq!(row.name, [b'x'; 200]);
        }
    }
}
