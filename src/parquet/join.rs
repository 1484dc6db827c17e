//! Joins two sorted lists by path, and marks the rows in which they differ. It reads only the columns that it compares.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::thread;

use super::list::{Fault, List};
use super::pass::{FoundRows, GroupReader, GroupTask, ListPass, has_bit};
use super::sieve::Sieve;
use crate::cli::Result;
use crate::files::row::{Batch, FileRow, RowCursor};
use crate::files::{Attributes, Field, Fields, FileColumn, Selection, state};
use crate::io::threads::OrderedMap;

/// The bits of the filter of inodes. One that passes by chance only costs a little time.
const FILTER_BITS: u32 = 25;

/// The rows of one list that differ from the other list, as a bit for each row.
pub struct JoinMarks {
    /// The other list lacks the path.
    pub alone: Vec<u64>,
    /// The other list has the path, but with another size, mtime or state.
    pub altered: Vec<u64>,
}

fn set_bit(bits: &mut [u64], number: u64) {
    bits[(number / 64) as usize] |= 1 << (number % 64);
}

pub fn is_on_tape(of: &Attributes) -> bool {
    state(of.misc) == "migrated"
}

/// Marks at least the rows that can matter to a selection, in the old list and in the new.
pub fn mark_differences(lists: [&List; 2], selection: &Selection, threads: usize) -> Result<[JoinMarks; 2]> {
    let mut marks = lists.map(|list| {
        let bits = vec![0; list.group_starts[list.group_starts.len() - 1].div_ceil(64) as usize];
        JoinMarks { alone: bits.clone(), altered: bits }
    });
    join(lists, &|list| Sieve::of_subtrees(list, selection), threads, &mut marks)?;
    if selection.location.subtrees.is_given() && lists.iter().all(|list| list.has(FileColumn::Inode)) {
        // What has left the subtrees, or come into them, has its other side somewhere else.
        let dirs = directories_of_namesakes(lists, &marks, threads)?;
        join(
            lists,
            &|list| Sieve::of_directories(list, dirs.iter().map(|dir| (dir.clone(), false))),
            threads,
            &mut marks,
        )?;
    }
    Ok(marks)
}

/// The directories of the unmarked rows whose inode is that of a row which is alone.
fn directories_of_namesakes(
    lists: [&List; 2],
    marks: &[JoinMarks; 2],
    threads: usize,
) -> Result<BTreeSet<Vec<u8>>> {
    let bit_of =
        |inode: u64| (inode ^ inode >> FILTER_BITS ^ inode >> (2 * FILTER_BITS)) % (1 << FILTER_BITS);
    let (mut inodes, mut dirs) = (vec![0; 1 << (FILTER_BITS - 6)], BTreeSet::new());
    for (list, marks) in lists.into_iter().zip(marks) {
        let pass = ListPass {
            list,
            sieves: Vec::new(),
            columns: vec![FileColumn::Inode],
            only: Some(&marks.alone),
            threads,
        };
        let add = |bits: &mut Vec<u64>, found: &FoundRows| bits.push(bit_of(found.entry.attributes.inode));
        pass.run(
            || add,
            |bits, fault| pass.refuse(fault).map(|()| bits.drain(..).for_each(|it| set_bit(&mut inodes, it))),
        )?;
    }
    for (list, marks) in lists.into_iter().zip(marks) {
        let sieves =
            Sieve::of_number(list, FileColumn::Inode, |inode| has_bit(&inodes, bit_of(inode as u64)));
        let pass = ListPass {
            list,
            sieves: Vec::from_iter(sieves),
            columns: vec![FileColumn::Dir],
            only: None,
            threads,
        };
        let add = |dirs: &mut Vec<Vec<u8>>, found: &FoundRows| {
            if !has_bit(&marks.alone, found.number) && dirs.last().is_none_or(|last| last != found.dir) {
                dirs.push(found.dir.into());
            }
        };
        pass.run(|| add, |found, fault| pass.refuse(fault).map(|()| dirs.extend(found.drain(..))))?;
    }
    Ok(dirs)
}

/// Compares the directories that a sieve passes. Damage is an error, since a row that is skipped would seem to be gone.
fn join<'a>(
    lists: [&'a List; 2],
    sieve: &dyn Fn(&List) -> Option<Sieve<'a>>,
    threads: usize,
    marks: &mut [JoinMarks; 2],
) -> Result<()> {
    let compared = Fields::of(&[Field::Size, Field::Mtime, Field::Misc])
        .within(lists[0].fields())
        .within(lists[1].fields());
    let passes = lists.map(|list| ListPass::new(list, sieve(list), compared, threads));
    let new_workers = passes.each_ref().map(|pass| {
        move || {
            let mut reader = GroupReader::new(pass);
            move |(task, mut batch): (GroupTask, Batch)| {
                batch.clear();
                let fault = reader.read(task, &mut |found| push_compared(&mut batch, found)).err();
                (batch, fault)
            }
        }
    });
    thread::scope(|scope| {
        let [mut old, mut new] = [0, 1].map(|side| JoinStream {
            pass: &passes[side],
            tasks: Vec::from_iter(passes[side].tasks()).into_iter(),
            read: OrderedMap::in_scope(scope, threads, &new_workers[side]),
            batch: Batch::default(),
            cursor: RowCursor::default(),
        });
        let (mut has_old, mut has_new) = (old.advance()?, new.advance()?);
        while has_old || has_new {
            let rows = [has_old.then(|| old.row()), has_new.then(|| new.row())];
            let order = match rows {
                [Some(old), Some(new)] => (old.key, old.name).cmp(&(new.key, new.name)),
                [Some(_), None] => Ordering::Less,
                _ => Ordering::Greater,
            };
            let number =
                |row: FileRow| u64::from_ne_bytes(*row.numbers.first_chunk().expect("we wrote the row"));
            match (order, rows) {
                (Ordering::Less, [Some(old), _]) => set_bit(&mut marks[0].alone, number(old)),
                (Ordering::Greater, [_, Some(new)]) => set_bit(&mut marks[1].alone, number(new)),
                (_, [Some(old), Some(new)]) if old.numbers[8..] != new.numbers[8..] => {
                    set_bit(&mut marks[0].altered, number(old));
                    set_bit(&mut marks[1].altered, number(new));
                }
                _ => {}
            }
            has_old = if order.is_le() { old.advance()? } else { has_old };
            has_new = if order.is_ge() { new.advance()? } else { has_new };
        }
        Ok(())
    })
}

/// The row's numbers are its own number, and then what is compared.
fn push_compared(batch: &mut Batch, FoundRows { entry, number, dir, name }: &FoundRows) {
    let (of, mtime) = (&entry.attributes, FileColumn::Mtime.number(&entry.attributes).unwrap_or_default());
    let numbers = [*number as i64, of.size, mtime, is_on_tape(of).into()].map(i64::to_ne_bytes);
    batch.push(FileRow { key: dir, name, traits: b"", numbers: numbers.as_flattened() });
}

/// The rows of one list, which other threads read ahead.
struct JoinStream<'a> {
    pass: &'a ListPass<'a>,
    tasks: std::vec::IntoIter<GroupTask>,
    read: OrderedMap<'a, (GroupTask, Batch), (Batch, Option<Fault>)>,
    batch: Batch,
    cursor: RowCursor,
}

impl JoinStream<'_> {
    #[inline]
    fn row(&self) -> FileRow<'_> {
        self.cursor.row(&self.batch.bytes)
    }

    /// Moves to the next path. A list has one twice if a batch of its scan was printed twice.
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        loop {
            let (before, bytes) = (self.cursor.clone(), &self.batch.bytes);
            let before = before.row(bytes);
            let is_new = if self.cursor.advance(bytes) {
                let row = self.row();
                row.name != before.name || row.key != before.key
            } else {
                let before = [before.key, before.name].map(Vec::from);
                if !self.next_batch()? {
                    return Ok(false);
                }
                before != [self.row().key, self.row().name]
            };
            if is_new {
                return Ok(true);
            }
        }
    }

    /// Moves to the first row of the next batch that has one.
    fn next_batch(&mut self) -> Result<bool> {
        loop {
            for task in self.tasks.by_ref().take(self.pass.threads + 1 - self.read.pending()) {
                self.read.push((task, std::mem::take(&mut self.batch)));
            }
            let Some((batch, fault)) = self.read.pop() else { return Ok(false) };
            self.pass.refuse(fault)?;
            (self.batch, self.cursor) = (batch, RowCursor::default());
            if self.cursor.advance(&self.batch.bytes) {
                return Ok(true);
            }
        }
    }
}
