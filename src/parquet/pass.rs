//! One pass over a list: it sifts each row group, and reads the rows that are left as entries.

use std::ops::Range;
use std::sync::Mutex;

use zstd::zstd_safe::DCtx;

use super::chunk::Chunk;
use super::encoding::NULL;
use super::list::{Fault, List};
use super::sieve::{Sieve, Tools};
use super::writer::GROUP_ROWS;
use crate::cli::{Error, Result};
use crate::files::{Attributes, Entry, Fields, FileColumn, LastDirectory, Selection, Values};
use crate::io::threads::{self, lock};
use crate::text::calendar;
use crate::text::escape::push_unescaped;

/// What is read of a list.
pub struct ListPass<'a> {
    pub list: &'a List,
    pub sieves: Vec<Sieve<'a>>,
    /// The columns that the entries need.
    pub columns: Vec<FileColumn>,
    /// If it is set, only the rows pass whose numbers have their bits set in it.
    pub only: Option<&'a [u64]>,
    pub threads: usize,
}

/// What a thread reads at a time: a row group, or some rows of a large one that another program wrote.
pub type GroupTask = (usize, Range<u32>);

/// Rows that have passed the sieves, and are on one unpacked page in each column of the pass.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    /// By the number of each column.
    pub chunks: &'a [Chunk],
    /// The number in the whole file of their group's first row.
    pub first: u64,
    pub rows: &'a [u32],
}

/// A row that has passed the sieves.
pub struct FoundRow<'a> {
    pub entry: Entry<'a>,
    /// Its number in the whole file.
    pub number: u64,
    /// The two parts of its path, as they are stored.
    pub dir: &'a [u8],
    pub name: &'a [u8],
}

impl<'a> ListPass<'a> {
    pub fn new(
        list: &'a List,
        sieves: impl IntoIterator<Item = Sieve<'a>>,
        fields: Fields,
        threads: usize,
    ) -> Self {
        ListPass {
            list,
            sieves: sieves.into_iter().collect(),
            columns: list.columns_for(fields),
            only: None,
            threads,
        }
    }

    /// The row groups that neither the footer nor `only` rules out.
    pub fn tasks(&self) -> impl Iterator<Item = GroupTask> {
        let starts = &self.list.group_starts;
        let may_pass = |&group: &usize| {
            let words = (starts[group] / 64) as usize..starts[group + 1].div_ceil(64) as usize;
            self.only.is_none_or(|bits| bits[words].iter().any(|&word| word != 0))
                && self.sieves.iter().all(|sieve| sieve.may_pass_group(self.list, group))
        };
        (0..starts.len() - 1).filter(may_pass).flat_map(|group| {
            let count = (starts[group + 1] - starts[group]) as u32;
            (0..count)
                .step_by(GROUP_ROWS)
                .map(move |start| (group, start..count.min(start.saturating_add(GROUP_ROWS as u32))))
        })
    }

    /// Has a visitor in each thread gather the rows of a task in a `B`, and hands these to `take` in their order, each
    /// with the reason why rows are missing, if any are. `take` must leave the `B` empty, since it is used again.
    pub fn run<B: Default + Send, V: FnMut(&mut B, &FoundRow)>(
        &self,
        new_visitor: impl Fn() -> V + Sync,
        mut take: impl FnMut(&mut B, Option<Fault>) -> Result<()>,
    ) -> Result<()> {
        let spare = &Mutex::new(Vec::new());
        let new_worker = || {
            let (mut reader, mut visit) = (GroupReader::new(self), new_visitor());
            move |task| {
                let mut gathered: B = lock(spare).pop().unwrap_or_default();
                let fault =
                    reader.read(task, &mut |rows| visit_rows(self, rows, |it| visit(&mut gathered, it)));
                (gathered, fault.err())
            }
        };
        threads::map_in_order(
            self.threads,
            2 * self.threads,
            self.tasks(),
            new_worker,
            |(mut gathered, fault)| {
                take(&mut gathered, fault)?;
                lock(spare).push(gathered);
                Ok(())
            },
        )
    }

    /// The error for a pass that cannot do without any row.
    pub fn refuse(&self, fault: Option<Fault>) -> Result<()> {
        fault.map_or(Ok(()), |fault| Err(Error::Failed(format!("{}: {fault}", self.list.name))))
    }
}

/// One thread's part in a pass.
pub struct GroupReader<'a> {
    pass: &'a ListPass<'a>,
    /// By the number of each column.
    chunks: Vec<Chunk>,
    zstd: DCtx<'static>,
    tools: Tools,
    rows: [Vec<u32>; 2],
}

impl<'a> GroupReader<'a> {
    pub fn new(pass: &'a ListPass<'a>) -> Self {
        let chunks = FileColumn::all().map(|_| Chunk::default()).collect();
        GroupReader {
            pass,
            chunks,
            zstd: DCtx::create(),
            tools: Tools::new(pass.list),
            rows: Default::default(),
        }
    }

    /// Visits the rows that pass the sieves. After a fault, those that it did visit are still right.
    pub fn read(
        &mut self,
        (group, rows): GroupTask,
        visit: &mut dyn FnMut(Stretch) -> std::result::Result<(), Fault>,
    ) -> std::result::Result<(), Fault> {
        let [start, end] =
            [rows.start, rows.end].map(|row| self.pass.list.group_starts[group] + u64::from(row));
        self.read_rows((group, rows), visit)
            .map_err(|fault| format!("cannot read all of rows {} to {end}: {fault}", start + 1))
    }

    fn read_rows(
        &mut self,
        (group, range): GroupTask,
        visit: &mut dyn FnMut(Stretch) -> std::result::Result<(), Fault>,
    ) -> std::result::Result<(), Fault> {
        let first = self.pass.list.group_starts[group];
        let (ListPass { list, sieves, columns, only, .. }, mut fault) = (self.pass, None);
        let GroupReader { chunks, zstd, tools, rows: [rows, passed], .. } = self;
        let load = |chunks: &mut [Chunk], zstd: &mut DCtx, column: FileColumn| {
            chunks[column as usize].load(list, group, list.storage(column).expect("the list has it"), zstd)
        };
        for sieve in sieves.iter().filter(|sieve| list.is_ours && sieve.asks_dictionaries()) {
            sieve.columns.iter().try_for_each(|&column| load(chunks, zstd, column))?;
            let may_pass = |&it: &FileColumn| {
                chunks[it as usize].distinct().is_none_or(|all| sieve.may_pass_values(it, all))
            };
            if !sieve.columns.iter().any(may_pass) {
                return Ok(());
            }
        }
        // Counts the first rows, as far as they are on one page in each column.
        let stretch_length = |chunks: &mut [Chunk], zstd: &mut DCtx, columns: &[FileColumn], rest: &[u32]| {
            columns.iter().try_for_each(|&column| load(chunks, zstd, column))?;
            let end = columns.iter().map(|&column| chunks[column as usize].peek(rest[0]).0).min();
            Ok::<_, Fault>(rest.partition_point(|&row| Some(row) < end))
        };
        let unpack = |chunks: &mut [Chunk], zstd: &mut DCtx, columns: &[FileColumn], row: u32| {
            columns.iter().try_for_each(|&column| chunks[column as usize].seek(row, zstd))
        };
        rows.clear();
        rows.extend(range);
        if let Some(bits) = only {
            rows.retain(|&row| has_bit(bits, first + u64::from(row)));
        }
        for sieve in sieves {
            passed.clear();
            let mut rest = &rows[..];
            while !rest.is_empty() {
                let (stretch, later) = rest.split_at(stretch_length(chunks, zstd, &sieve.columns, rest)?);
                if sieve.columns.iter().any(|&it| sieve.may_pass_bounds(chunks[it as usize].peek(rest[0]).1))
                {
                    unpack(chunks, zstd, &sieve.columns, rest[0])?;
                    sieve.sift(chunks, stretch, tools, passed);
                }
                rest = later;
            }
            std::mem::swap(rows, passed);
        }
        let mut rest = &rows[..];
        while !rest.is_empty() {
            let (stretch, later) = rest.split_at(stretch_length(chunks, zstd, columns, rest)?);
            unpack(chunks, zstd, columns, rest[0])?;
            visit(Stretch { chunks, first, rows: stretch }).unwrap_or_else(|it| fault = Some(it));
            rest = later;
        }
        fault.map_or(Ok(()), Err)
    }
}

#[inline]
pub fn has_bit(bits: &[u64], number: u64) -> bool {
    bits[(number / 64) as usize] >> (number % 64) & 1 == 1
}

/// Visits rows as entries. One that lacks a value is skipped, and gives an error at the end.
fn visit_rows(
    ListPass { list, columns, .. }: &ListPass,
    Stretch { chunks, first, rows }: Stretch,
    mut visit: impl FnMut(&FoundRow),
) -> std::result::Result<(), Fault> {
    let of = |is_it: fn(FileColumn) -> bool| {
        Vec::from_iter(columns.iter().filter(|&&it| is_it(it)).map(|&it| (it, &chunks[it as usize])))
    };
    let (numbers, texts) = (of(FileColumn::holds_numbers), of(|column| column.attribute().is_some()));
    let (dirs, names) = (
        of(|it| it == FileColumn::Dir).pop(),
        of(|it| matches!(it, FileColumn::Name | FileColumn::Path)).pop(),
    );
    let (mut outcome, mut last_dir, mut dir_length, path) = (Ok(()), None, 0, &mut Vec::new());
    // The texts without their escapes, and the cells that they came from.
    let mut raw_texts = vec![(NULL, Vec::new()); texts.len()];
    for &row in rows {
        let (mut attributes, mut missing) = (Attributes::UNKNOWN, None);
        for &(column, chunk) in &numbers {
            let cell = chunk.cell(row);
            column.set_number(cell, &mut attributes);
            let is_size = matches!(column, FileColumn::Bytes | FileColumn::Kb);
            if cell < 0
                && (is_size || (cell == NULL && !list.is_ours && !FileColumn::TIMES.contains(&column)))
            {
                missing = Some(column);
            }
        }
        for (&(column, chunk), (cell, raw)) in texts.iter().zip(&mut raw_texts) {
            if std::mem::replace(cell, chunk.cell(row)) != *cell {
                raw.clear();
                push_unescaped(raw, chunk.text(*cell));
            }
            column.set_text(raw, &mut attributes);
        }
        let dir = dirs.map_or(&b""[..], |(_, chunk)| chunk.text(chunk.cell(row)));
        let name = names.map_or(&b""[..], |(_, chunk)| chunk.text(chunk.cell(row)));
        if let Some((_, chunk)) = dirs
            && last_dir.replace(chunk.cell(row)) != last_dir
        {
            path.clear();
            push_unescaped(path, dir);
            path.extend(path.last().is_some_and(|&last| last != b'/').then_some(b'/'));
            dir_length = path.len();
        }
        path.truncate(dir_length);
        if dirs.is_some() {
            push_unescaped(path, name)
        } else {
            path.extend_from_slice(name)
        }
        if let Some((column, chunk)) = names.filter(|_| !list.is_ours) {
            if path.is_empty() || path.contains(&0) || chunk.cell(row) == NULL {
                missing = Some(column);
            } else if dirs.is_some_and(|(_, chunk)| chunk.cell(row) == NULL) {
                missing = Some(FileColumn::Dir);
            }
        }
        match missing {
            Some(column) => outcome = Err(format!("a row has no valid {}", column.name())),
            None => {
                let (entry, number) = (Entry { attributes, path, hard_link: None }, first + u64::from(row));
                visit(&FoundRow { entry, number, dir, name })
            }
        }
    }
    outcome
}

/// How far a search goes.
#[derive(Clone, Copy, PartialEq)]
pub enum ListReach {
    Directory,
    Below,
}

impl List {
    /// Finds the selected entries of `dir`, which is spelled as in dirs, directories too. Threads `add` them to a `B`
    /// for each row group, and this thread hands those to `take`, in the order of the file. Damage is an error.
    pub fn search<B: Default + Send>(
        &self,
        dir: &[u8],
        reach: ListReach,
        selection: &Selection,
        threads: usize,
        add: impl Fn(&mut B, &Entry) + Sync,
        mut take: impl FnMut(B) -> Result<()>,
    ) -> Result<()> {
        self.check(selection.needs())?;
        let now = selection.criteria.now.or(self.time()).unwrap_or_else(calendar::clock);
        let place = Sieve::of_directories(self, [(dir.into(), reach == ListReach::Below)]);
        let place = place.ok_or_else(|| self.not_sorted())?;
        let sieves = [place].into_iter().chain(Sieve::all_for(self, selection, now));
        let (pass, add) = (ListPass::new(self, sieves, self.fields(), threads), &add);
        let new_visitor = || {
            let (mut values, mut last) = (Values::new(self.fields(), now), LastDirectory::default());
            move |gathered: &mut B, FoundRow { entry, .. }: &FoundRow| {
                if selection.keeps(&entry.attributes, entry.parent_and_name(), &mut values, &mut last) {
                    add(gathered, entry);
                }
            }
        };
        pass.run(new_visitor, |gathered, fault| {
            pass.refuse(fault).and_then(|()| take(std::mem::take(gathered)))
        })
    }

    pub(super) fn not_sorted(&self) -> Error {
        let name = &self.name;
        Error::Failed(format!(
            "{name}: another program wrote it; sort it first: gpfs-list2files --format parquet {name}"
        ))
    }
}
