//! `--before`: what has happened to each file between two lists.
//!
//! The `join` marks the rows that differ. Those are read in full, and sorted so that the two sides of a file meet: by
//! path if both lists have that, and else by inode. The printed lines are then sorted by path. Both sorts can spill.

use std::collections::VecDeque;
use std::ffi::OsStr;

use super::answer::{self, Printed};
use super::join::{self, is_on_tape};
use super::list::List;
use super::pass::{FoundRow, ListPass};
use super::sorter::{SortOptions, Sorter};
use crate::cli::{Report, Result};
use crate::dirs::scan_line::{PART, SCOPE, SELECT};
use crate::files::row::{self, FileRow};
use crate::files::{
    Difference, Entry, Field, Fields, FileColumn, FileQuery, FutureTimes, Handler, Style, Values,
};
use crate::gpfs::Outlet;
use crate::text::escape::push_unescaped;

#[derive(Clone, Copy, PartialEq)]
pub enum FileChange {
    Gone,
    New,
    Moved,
    Recalled,
    Migrated,
    Changed,
}

impl FileChange {
    /// In the order of the variants.
    pub const NAMED: [(&str, FileChange); 6] = [
        ("gone", FileChange::Gone),
        ("new", FileChange::New),
        ("moved", FileChange::Moved),
        ("recalled", FileChange::Recalled),
        ("migrated", FileChange::Migrated),
        ("changed", FileChange::Changed),
    ];
}

/// The keys of the rows whose other side is found by its path, and by its identity.
const BY_PATH: &[u8] = b"p";
const BY_IDENTITY: &[u8] = b"i";

/// Prints what differs between the old and the new of `files`, if it is one of the `wanted` changes.
pub fn compare(
    files: [&OsStr; 2],
    wanted: &[FileChange],
    query: &FileQuery,
    (sort, threads): (SortOptions, usize),
    report: &Report,
    mut outlet: Outlet,
) -> Result<()> {
    let opened = [answer::open(files[0], query, report)?, answer::open(files[1], query, report)?];
    let lists = opened.each_ref().map(|(list, _)| list);
    lists.iter().find(|list| !list.is_ours).map_or(Ok(()), |list| Err(list.not_sorted()))?;
    warn_if_unlike(lists, report);
    let shared = lists[0].fields().within(lists[1].fields());
    let sort = SortOptions { memory: sort.memory / 4, ..sort };
    let (mut sides, identity) = (Sorter::new(sort.clone(), threads), &identity(shared));
    for (side, marks) in join::mark_differences(lists, &query.selection, threads)?.into_iter().enumerate() {
        let (list, marks) = (lists[side], &marks);
        let marked = Vec::from_iter(marks.alone.iter().zip(&marks.altered).map(|(a, b)| a | b));
        let pass = ListPass {
            only: Some(&marked),
            ..ListPass::new(list, None, query.used_fields().with(identity.1), threads)
        };
        let new_visitor = || {
            let mut values = Values::new(list.fields(), 0);
            move |rows: &mut Vec<u8>, found: &FoundRow| {
                let is_alone = super::pass::has_bit(&marks.alone, found.number);
                push_side(rows, found, side, is_alone.then_some(&identity.0), &mut values)
            }
        };
        pass.run(new_visitor, |rows, fault| {
            pass.refuse(fault)?;
            row::rows_in(&std::mem::take(rows)).try_for_each(|row| sides.push(row))
        })?;
    }
    let handlers = opened.each_ref().map(|(list, now)| Handler::new(query, list.fields(), *now));
    let (lines, style) = (Sorter::new(sort, threads), query.style().unwrap_or(Style::Tsv));
    let knows_state = shared.has(Field::Misc);
    let mut printer = Printer { wanted, handlers, style, knows_state, printed: Printed::default(), lines };
    pair_up(sides, &mut printer)?;
    printer.printed.report_refusal(lists[1], report);
    let mut future_times = FutureTimes::default();
    for (list, now) in &opened {
        answer::survey(list, *now, query, threads, &mut future_times, report)?;
    }
    printer.lines.for_each(|line| outlet.put(line.numbers, 0))?;
    query.report_findings(&future_times, report)?;
    outlet.finish(report)
}

fn warn_if_unlike([old, new]: [&List; 2], report: &Report) {
    let words = |list: &List| {
        let line = list.head.scan_lines.first().cloned().unwrap_or_default();
        [SELECT, SCOPE, PART].map(|name| line.get(name).unwrap_or_default().to_vec())
    };
    if words(old) != words(new) || old.head.left_out != new.head.left_out {
        report.warn(
            "the two lists leave out different things, so a file that is gone or new may only be unlisted",
        );
    }
    if old.time() > new.time() {
        report.warn(format_args!("{} is the later list, so gone and new are swapped", old.name));
    }
    if !old.has(FileColumn::Inode) || !new.has(FileColumn::Inode) {
        report.warn("a list has no inodes, so a file that has moved shows as gone and new");
    }
}

/// The columns that tell a file after a move, if any can, and the fields that a comparison reads.
fn identity(shared: Fields) -> (Vec<FileColumn>, Fields) {
    let mut columns = vec![FileColumn::Inode, FileColumn::Generation, FileColumn::Device, FileColumn::Btime];
    if !shared.has_any(Fields::of(&[Field::Generation, Field::Btime])) {
        // Nothing else tells an inode that has been used again.
        columns.extend([FileColumn::Bytes, FileColumn::Mtime]);
    }
    columns.retain(|column| shared.has(Field::Inode) && column.is_given_by(shared));
    let fields = columns.iter().fold(Fields::of(&[Field::Misc]), |all, column| all.with(column.sources()));
    (columns, fields)
}

/// Appends a row whose name is what the two sides share, after its length, then the side, and then the path.
fn push_side(
    out: &mut Vec<u8>,
    found: &FoundRow,
    side: usize,
    identity: Option<&Vec<FileColumn>>,
    values: &mut Values,
) {
    let push_path =
        |out: &mut Vec<u8>| [found.dir, b"\0", found.name].iter().for_each(|it| out.extend_from_slice(it));
    let identity = identity.filter(|columns| !columns.is_empty());
    row::push_part(out, if identity.is_some() { BY_IDENTITY } else { BY_PATH });
    row::push_written(out, |out| {
        row::push_written(out, |out| match identity {
            Some(columns) => out.extend(
                columns.iter().filter_map(|it| it.number(&found.entry.attributes)).flat_map(i64::to_be_bytes),
            ),
            None => push_path(out),
        });
        out.push(side as u8);
        push_path(out);
    });
    row::push_attributes(out, &found.entry.attributes, values);
}

/// One side of a file, as [`push_side`] wrote it.
struct ListSide {
    /// The directory, a NUL and the name, as they are stored.
    stored_path: Vec<u8>,
    path: Vec<u8>,
    traits: Vec<u8>,
    numbers: [i64; 7],
}

impl ListSide {
    fn entry(&self) -> Entry<'_> {
        Entry {
            attributes: row::attributes_of(&self.traits, self.numbers),
            path: &self.path,
            hard_link: None,
        }
    }
}

/// Where a file has lost several names and got several, they pair up in the order of their paths.
fn pair_up(sides: Sorter, printer: &mut Printer) -> Result<()> {
    let (mut shared, mut waiting) = (Vec::new(), VecDeque::new());
    sides.for_each(|row| {
        let next = &mut 0;
        let own = [row.key, row::read_part(row.name, next)].concat();
        if std::mem::replace(&mut shared, own) != shared {
            waiting.drain(..).try_for_each(|old| printer.print(Some(&old), None))?;
        }
        let (is_old, stored_path, mut path) =
            (row.name[*next] == 0, row.name[*next + 1..].to_vec(), Vec::new());
        stored_path.split(|&byte| byte == 0).for_each(|part| push_unescaped(&mut path, part));
        let side =
            ListSide { stored_path, path, traits: row.traits.into(), numbers: row::own_numbers(row.numbers) };
        if is_old {
            waiting.push_back(side);
            return Ok(());
        }
        printer.print(waiting.pop_front().as_ref(), Some(&side))
    })?;
    waiting.iter().try_for_each(|old| printer.print(Some(old), None))
}

struct Printer<'a> {
    wanted: &'a [FileChange],
    /// For the old list and the new.
    handlers: [Handler<'a>; 2],
    style: Style,
    knows_state: bool,
    printed: Printed,
    lines: Sorter,
}

impl Printer<'_> {
    fn print(&mut self, old: Option<&ListSide>, new: Option<&ListSide>) -> Result<()> {
        let entries = [old, new].map(|side| side.map(ListSide::entry));
        let change = match &entries {
            [_, None] => FileChange::Gone,
            [None, _] => FileChange::New,
            [Some(old), Some(new)] if old.path != new.path => FileChange::Moved,
            [Some(old), Some(new)] => {
                match [old, new].map(|side| self.knows_state && is_on_tape(&side.attributes)) {
                    [true, false] => FileChange::Recalled,
                    [false, true] => FileChange::Migrated,
                    _ => FileChange::Changed,
                }
            }
        };
        let mut sides = entries.iter().zip(&mut self.handlers);
        let is_selected =
            sides.any(|(entry, handler)| entry.as_ref().is_some_and(|entry| handler.wants(entry)));
        let at = usize::from(new.is_some());
        let (Some(shown), Some(entry)) = (new.or(old), &entries[at]) else { return Ok(()) };
        if !is_selected || !self.wanted.contains(&change) {
            return Ok(());
        }
        let old_path = old.filter(|_| change == FileChange::Moved).map_or(&[][..], |old| &old.path);
        let difference = Difference { change: FileChange::NAMED[change as usize].0, old_path };
        self.printed.text.clear();
        self.printed.add(&mut self.handlers[at], entry, b"", difference, self.style);
        self.lines.push(FileRow {
            key: b"",
            name: &shown.stored_path,
            traits: b"",
            numbers: &self.printed.text,
        })
    }
}
