//! Joins two sorted lists by path, and marks the rows in which they differ. It reads only the columns that it compares.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Range;
use std::thread;

use super::list::{Fault, List};
use super::pass::{FoundRow, GroupReader, GroupTask, ListPass, Stretch, has_bit};
use super::sieve::Sieve;
use crate::cli::Result;
use crate::dirs::path;
use crate::files::{Attributes, Field, Fields, FileColumn, Selection, state};
use crate::io::threads::OrderedMap;

/// The bits of the filter of inodes. One that passes by chance only costs a little time.
const FILTER_BITS: u32 = 25;
const ON_TAPE: &str = "migrated";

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
    state(of.misc) == ON_TAPE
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

/// The directories of the unmarked rows whose inode and generation are those of a row which is alone.
fn directories_of_namesakes(
    lists: [&List; 2],
    marks: &[JoinMarks; 2],
    threads: usize,
) -> Result<BTreeSet<Vec<u8>>> {
    let mut identity = vec![FileColumn::Inode, FileColumn::Generation];
    identity.retain(|&column| lists.iter().all(|list| list.has(column)));
    let bit_of = |key: u64| (key ^ key >> FILTER_BITS ^ key >> (2 * FILTER_BITS)) % (1 << FILTER_BITS);
    // The first bit is for the sieve. The second tells an inode that has only been used again.
    let bits_of = |of: &Attributes| [of.inode, of.inode.rotate_left(32) ^ of.generation].map(bit_of);
    let (mut filter, mut dirs) = (vec![0; 1 << (FILTER_BITS - 6)], BTreeSet::new());
    for (list, marks) in lists.into_iter().zip(marks) {
        let (sieves, columns) = (Vec::new(), identity.clone());
        let pass = ListPass { list, sieves, columns, only: Some(&marks.alone), threads };
        let add = |bits: &mut Vec<u64>, found: &FoundRow| bits.extend(bits_of(&found.entry.attributes));
        pass.run(
            || add,
            |bits, fault| pass.refuse(fault).map(|()| bits.drain(..).for_each(|it| set_bit(&mut filter, it))),
        )?;
    }
    for (list, marks) in lists.into_iter().zip(marks) {
        let sieve = Sieve::of_number(list, FileColumn::Inode, |inode| has_bit(&filter, bit_of(inode as u64)));
        let (sieves, columns) = (Vec::from_iter(sieve), [&identity[..], &[FileColumn::Dir]].concat());
        let pass = ListPass { list, sieves, columns, only: None, threads };
        let add = |dirs: &mut Vec<Vec<u8>>, found: &FoundRow| {
            let is_namesake = bits_of(&found.entry.attributes).iter().all(|&bit| has_bit(&filter, bit));
            let is_new = dirs.last().is_none_or(|last| last != found.dir);
            if is_namesake && is_new && !has_bit(&marks.alone, found.number) {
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
            move |(task, mut batch): (GroupTask, JoinBatch)| {
                batch.rows.clear();
                batch.texts.clear();
                let mut add = |rows: Stretch| {
                    batch.add(rows, compared);
                    Ok(())
                };
                let fault = reader.read(task, &mut add).err();
                (batch, fault)
            }
        }
    });
    thread::scope(|scope| {
        let [mut old, mut new] = [0, 1].map(|side| JoinStream {
            pass: &passes[side],
            tasks: Vec::from_iter(passes[side].tasks()).into_iter(),
            read: OrderedMap::in_scope(scope, threads, &new_workers[side]),
            batch: JoinBatch::default(),
            at: 0,
        });
        let [old_marks, new_marks] = marks;
        loop {
            match (old.has_row()?, new.has_row()?) {
                (true, true) => {}
                (true, false) => {
                    old.take_rest().for_each(|number| set_bit(&mut old_marks.alone, number));
                    continue;
                }
                (false, true) => {
                    new.take_rest().for_each(|number| set_bit(&mut new_marks.alone, number));
                    continue;
                }
                (false, false) => return Ok(()),
            }
            // The order of two directories holds for as long as both sides stay in them.
            let mut dirs = None;
            while let (Some(left), Some(right)) = (old.batch.rows.get(old.at), new.batch.rows.get(new.at)) {
                let compare = |a: &Range<usize>, b: &Range<usize>| {
                    old.batch.texts[a.clone()].cmp(&new.batch.texts[b.clone()])
                };
                let places = (left.dir.start, right.dir.start);
                dirs = dirs.filter(|(known, _)| *known == places);
                let (_, of_dirs) = dirs.get_or_insert_with(|| (places, compare(&left.dir, &right.dir)));
                let order = of_dirs.then_with(|| compare(&left.name, &right.name));
                match order {
                    Ordering::Less => set_bit(&mut old_marks.alone, left.number),
                    Ordering::Greater => set_bit(&mut new_marks.alone, right.number),
                    Ordering::Equal if left.compared == right.compared => {}
                    Ordering::Equal => {
                        set_bit(&mut old_marks.altered, left.number);
                        set_bit(&mut new_marks.altered, right.number);
                    }
                }
                old.at += usize::from(order.is_le());
                new.at += usize::from(order.is_ge());
            }
        }
    })
}

/// What the join needs of a row group. It is taken straight from the columns, since making entries of all rows would
/// cost more than unpacking them.
#[derive(Default)]
struct JoinBatch {
    rows: Vec<JoinRow>,
    /// Each directory once, and the names.
    texts: Vec<u8>,
}

struct JoinRow {
    dir: Range<usize>,
    name: Range<usize>,
    /// Its number in the whole file.
    number: u64,
    /// The size, the mtime, and whether it is on tape.
    compared: (i64, i64, bool),
}

impl JoinBatch {
    /// A list has a path twice if a batch of its scan was printed twice. The second is left out.
    fn add(&mut self, Stretch { chunks, first, rows }: Stretch, compared: Fields) {
        let [dirs, names] = [FileColumn::Dir, FileColumn::Name].map(|column| &chunks[column as usize]);
        let [sizes, times, states] = [FileColumn::Bytes, FileColumn::Mtime, FileColumn::State]
            .map(|column| column.is_given_by(compared).then(|| &chunks[column as usize]));
        let (JoinBatch { rows: kept, texts }, mut dir_cell) = (self, None);
        let push = |texts: &mut Vec<u8>, text: &[u8]| {
            texts.extend_from_slice(text);
            texts.len() - text.len()..texts.len()
        };
        for &row in rows {
            let (dir, name) = (dirs.text(dirs.cell(row)), names.text(names.cell(row)));
            let is_same_cell = dir_cell.replace(dirs.cell(row)) == dir_cell;
            let dir = match kept.last().filter(|last| is_same_cell || texts[last.dir.clone()] == *dir) {
                Some(last) if path::equal(&texts[last.name.clone()], name) => continue,
                Some(last) => last.dir.clone(),
                None => push(texts, dir),
            };
            let [size, time] = [sizes, times].map(|chunk| chunk.map_or(0, |chunk| chunk.cell(row)));
            let is_on_tape = states.is_some_and(|chunk| chunk.text(chunk.cell(row)) == ON_TAPE.as_bytes());
            let (name, number) = (push(texts, name), first + u64::from(row));
            kept.push(JoinRow { dir, name, number, compared: (size, time, is_on_tape) });
        }
    }

    fn path(&self, row: &JoinRow) -> [&[u8]; 2] {
        [&self.texts[row.dir.clone()], &self.texts[row.name.clone()]]
    }
}

/// The rows of one list, which other threads read ahead.
struct JoinStream<'a> {
    pass: &'a ListPass<'a>,
    tasks: std::vec::IntoIter<GroupTask>,
    read: OrderedMap<'a, (GroupTask, JoinBatch), (JoinBatch, Option<Fault>)>,
    batch: JoinBatch,
    /// The first row of the batch that the join has not passed.
    at: usize,
}

impl JoinStream<'_> {
    /// Moves on to a batch that has rows left, if there is one.
    fn has_row(&mut self) -> Result<bool> {
        let mut last_path = None;
        while self.at == self.batch.rows.len() {
            last_path = self.batch.rows.last().map(|row| self.batch.path(row).map(Vec::from)).or(last_path);
            let mut spare = std::mem::take(&mut self.batch);
            for task in self.tasks.by_ref().take(self.pass.threads + 1 - self.read.pending()) {
                self.read.push((task, std::mem::take(&mut spare)));
            }
            self.at = 0;
            let Some((batch, fault)) = self.read.pop() else { return Ok(false) };
            self.pass.refuse(fault)?;
            let repeats = batch
                .rows
                .first()
                .zip(last_path.as_ref())
                .is_some_and(|(row, last)| *last == batch.path(row));
            (self.batch, self.at) = (batch, usize::from(repeats));
        }
        Ok(true)
    }

    /// The numbers of the rows that are left in the batch.
    fn take_rest(&mut self) -> impl Iterator<Item = u64> {
        let start = std::mem::replace(&mut self.at, self.batch.rows.len());
        self.batch.rows[start..].iter().map(|row| row.number)
    }
}
