//! Rows in few bytes. A directory can have millions, and a [`Row`] with its path takes about 250.

use std::collections::BTreeMap;

use crate::cli::{Error, Result};
use crate::rank::{Row, Totals};
use crate::text::calendar::Month;

/// Where a row starts on its shelf.
pub type Slot = u32;

/// What the browser keeps of a [`Row`].
#[derive(Clone, Copy, Default)]
pub struct Figures<'a> {
    /// The row's path from the directory that is shown. It is empty in the row for the directory's unnamed files.
    pub name: &'a [u8],
    pub sums: Totals,
    pub bytes_on_tape: i128,
    pub last_used: Option<Month>,
    /// Empty if the owner is not known.
    pub owner: &'a [u8],
}

/// Rows packed one after another. Each number is a varint, and each text has its length before it.
#[derive(Default)]
pub struct Shelf {
    bytes: Vec<u8>,
    pub slots: Vec<Slot>,
}

impl Shelf {
    pub fn push(&mut self, name: &[u8], row: &Row) -> Result<()> {
        let slot = Slot::try_from(self.bytes.len()).ok().filter(|&slot| slot < Slot::MAX);
        self.slots
            .push(slot.ok_or_else(|| Error::Failed("there are too many rows to show; use dirtop".into()))?);
        self.push_text(name);
        let month = row.last_used.map_or(-1, |month| month.0.into());
        row.sums.into_iter().chain([row.bytes_on_tape, month]).for_each(|number| self.push_number(number));
        self.push_text(row.owner.as_deref().unwrap_or_default());
        Ok(())
    }

    /// Adds sums and bytes on tape to the rows with these names. A row that is left with nothing is taken away.
    pub fn add(&mut self, mut corrections: BTreeMap<Vec<u8>, Row>) -> Result<()> {
        let mut slots = std::mem::take(&mut self.slots);
        slots.retain(|&slot| {
            let Some(row) = corrections.get_mut(self.name(slot)) else { return true };
            let figures = self.get(slot);
            row.sums.iter_mut().zip(figures.sums).for_each(|(sum, more)| *sum += more);
            row.bytes_on_tape += figures.bytes_on_tape;
            (row.owner, row.last_used) = (Some(figures.owner.into()), figures.last_used);
            false
        });
        self.slots = slots;
        corrections
            .iter()
            .filter(|(_, row)| row.sums != [0; 3])
            .try_for_each(|(name, row)| self.push(name, row))
    }

    fn push_text(&mut self, text: &[u8]) {
        self.push_number(text.len() as i128);
        self.bytes.extend_from_slice(text);
    }

    fn push_number(&mut self, number: i128) {
        // With the sign in the lowest bit, a small loss is as short as a small gain.
        let mut rest = ((number << 1) ^ (number >> 127)) as u128;
        while rest >= 0x80 {
            self.bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.bytes.push(rest as u8);
    }

    pub fn name(&self, slot: Slot) -> &[u8] {
        take_text(&mut &self.bytes[slot as usize..])
    }

    pub fn get(&self, slot: Slot) -> Figures<'_> {
        let rest = &mut &self.bytes[slot as usize..];
        let name = take_text(rest);
        let [kb, files, bytes, bytes_on_tape, month] = std::array::from_fn(|_| take_number(rest));
        let last_used = (month >= 0).then_some(Month(month as i32));
        Figures { name, sums: [kb, files, bytes], bytes_on_tape, last_used, owner: take_text(rest) }
    }

    /// Takes the slots out, in the order of their names.
    pub fn take_slots_by_name(&mut self) -> Vec<Slot> {
        let mut slots = std::mem::take(&mut self.slots);
        slots.sort_by_key(|&slot| self.name(slot));
        slots
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }
}

fn take_number(rest: &mut &[u8]) -> i128 {
    let length = rest.iter().take_while(|&&byte| byte >= 0x80).count() + 1;
    let bits = rest[..length].iter().rfold(0, |bits, &byte| bits << 7 | u128::from(byte & 0x7f));
    *rest = &rest[length..];
    (bits >> 1) as i128 ^ -((bits & 1) as i128)
}

fn take_text<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let length = take_number(rest) as usize;
    rest.split_off(..length).expect("a text is as long as it says")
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
            shelf.push(&[b'x'; 200], &row).unwrap();
        }
        for (&slot, number) in shelf.slots.iter().zip(numbers) {
            let row = shelf.get(slot);
            assert_eq!((row.sums, row.owner, row.last_used), ([number, 7, number], &b"ann"[..], None));
            assert_eq!(row.name, [b'x'; 200]);
        }
    }
}
