//! Reads an old scan and a new one side by side, and drops the lines that both have.
//!
//! Two scans of one file system have most of their lines in common, and if both are sorted, those come at
//! the same time. Only the others are summed. Order is never relied on: a line that misses its twin is summed
//! too, and cancels there.

use std::cmp::Ordering;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::pass::IndexUse;
use super::{Reader, Summary, refuse_two_on_stdin};
use crate::cli::{Error, Report, Result};
use crate::dirs::parsed::{LineStore, ParsedLines};
use crate::dirs::{Entry, Sums, path, tags};
use crate::io::threads;
use crate::sum::table::{Adder, Columns};
use crate::sum::{Builder, Tree};

/// Past this, the changes wait in a temporary file.
pub const MEMORY_FOR_CHANGES: u64 = 48 << 20;
const MOST_WAITING_BATCHES: usize = 4;

type Outcome = (Result<Summary>, Report);

impl<'r> Reader<'r, '_> {
    /// [`Reader::read_pair`], for a tool that needs only what differs, in little memory if the scans are sorted.
    /// With `marks_unchanged`, a directory whose line is dropped as unchanged gets a line with sums of zero.
    pub fn read_changes<const N: usize>(
        mut self,
        (old, new): (OsString, Vec<OsString>),
        old_columns: impl Columns<N>,
        new_columns: impl Columns<N>,
        marks_unchanged: bool,
    ) -> Result<(Tree<'r, N>, [Summary; 2])> {
        // The new scan's ages count from the old one's time, which is not known yet.
        if (self.options.needs_ages() && self.now.is_none()) || is_named_pipe(&old) {
            let builder = Builder::new(self.report);
            return self.read_pair((old, new), builder, old_columns, new_columns);
        }
        refuse_two_on_stdin(&old, &new)?;
        let (options, report) = (self.options, self.report);
        let add_old: Adder<N> = &|table, batch| table.add(batch, &old_columns);
        let add_new: Adder<N> = &|table, batch| table.add(batch, &new_columns);
        let (mut whole, changes) =
            (Builder::new(report), Builder::with_limit(MEMORY_FOR_CHANGES, None, report)?);
        let (mut changes, mut is_unsorted) = (Some(changes), false);
        let (builder, summaries) = thread::scope(|scope| {
            let mut merger = None;
            // The first lines show whether the old scan is sorted. If not, both are read in turn, by all threads.
            let mut intercept = |lines: ParsedLines| {
                if merger.is_none() && !is_unsorted && lines.iter().len() > 0 {
                    let keys = options.keys.len();
                    is_unsorted = !lines.iter().map(|line| without_keys(line.path, keys)).is_sorted();
                    let started =
                        (!is_unsorted).then(|| start(scope, options, report, new.clone())).flatten();
                    is_unsorted = started.is_none();
                    merger = started.zip(changes.take()).map(|((batches, thread), changes)| {
                        let adders = [add_old, add_new];
                        let marked = marks_unchanged.then(Vec::new);
                        (
                            Merger {
                                batches,
                                batch: LineStore::default(),
                                next: 0,
                                changes,
                                adders,
                                keys,
                                marked,
                            },
                            thread,
                        )
                    });
                }
                merger.as_mut().map_or(Ok(false), |(merger, _)| merger.take_old(lines).map(|()| true))
            };
            let lines = IndexUse::Lines(None);
            let (old, _) = self.sum_into(&mut whole, vec![old], add_old, lines, &mut intercept)?;
            let Some((mut merger, thread)) = merger else {
                let (new, _) = self.sum_into(&mut whole, new, add_new, lines, &mut |_| Ok(false))?;
                return Ok((whole, [old, new]));
            };
            merger.take_new_before(None)?;
            let (new, its_report) = thread.join().expect("a panic ends the process");
            report.absorb(its_report);
            let new = new?;
            self.census.absorb(&new.census);
            Ok((merger.changes, [old, new]))
        })?;
        self.finish_pair(builder, summaries)
    }
}

/// One program may write two named pipes in turn, and would then wait for us while we wait for it.
fn is_named_pipe(name: &OsString) -> bool {
    !name.as_bytes().starts_with(b"/dev/")
        && std::fs::metadata(name).is_ok_and(|about| about.file_type().is_fifo())
}

/// A path as the input had it, before the reader put keys in front.
fn without_keys(keyed: &[u8], count: usize) -> &[u8] {
    if count == 0 { keyed } else { &keyed[path::keys_in(keyed).take(count).map(|key| key.len() + 1).sum()..] }
}

/// Starts to read the new scan in a thread, if the system allows one. Its messages wait until it has ended.
fn start<'s>(
    scope: &'s Scope<'s, '_>,
    options: &'s crate::select::ReadOptions,
    report: &Report,
    files: Vec<OsString>,
) -> Option<(Receiver<LineStore>, ScopedJoinHandle<'s, Outcome>)> {
    let ((sender, batches), report) = (sync_channel(MOST_WAITING_BATCHES), report.for_other_thread());
    let work = move || {
        let read = Reader::new(options, &report)
            .read_one_scan(files, &mut |lines| send(lines, &sender), None, IndexUse::Lines(None))
            .map(|(summary, _)| summary);
        (read, report)
    };
    (threads::default_threads() > 1).then(|| (batches, threads::spawn_in(scope, work)))
}

fn send(lines: ParsedLines, sender: &SyncSender<LineStore>) -> Result<()> {
    // If the main thread has given up, it has the reason.
    if lines.iter().len() == 0 { Ok(()) } else { sender.send(lines.to_store()).map_err(|_| Error::Done) }
}

struct Merger<'r, 'a, const N: usize> {
    batches: Receiver<LineStore>,
    /// The new scan's lines in hand, and the position of the next one.
    batch: LineStore,
    next: usize,
    changes: Builder<'r, N>,
    /// For the old scan's lines and the new one's.
    adders: [Adder<'a, N>; 2],
    keys: usize,
    /// The directory that was last marked as having an unchanged line, if such marks are wanted.
    marked: Option<Vec<u8>>,
}

impl<const N: usize> Merger<'_, '_, N> {
    fn take_old(&mut self, lines: ParsedLines) -> Result<()> {
        for old in lines.iter() {
            if !self.take_new_before(Some(old))? {
                self.changes.add_one(old, self.adders[0])?;
            } else if let Some(marked) = self.marked.as_mut().filter(|marked| *marked != old.path) {
                old.path.clone_into(marked);
                let mark = Entry { sums: Sums::default(), path: old.path, tags: tags::EXCLUDED };
                self.changes.add_one(mark, self.adders[0])?;
            }
        }
        Ok(())
    }

    /// Sums the new lines up to the place of an old one, or all that are left. It says whether it met and
    /// dropped that line's twin.
    #[inline]
    fn take_new_before(&mut self, old: Option<Entry>) -> Result<bool> {
        loop {
            let lines = self.batch.lines(b"");
            if self.next == lines.iter().len() {
                let Ok(batch) = self.batches.recv() else { return Ok(false) };
                (self.batch, self.next) = (batch, 0);
                continue;
            }
            let new = lines.get(self.next);
            let place = |line: Entry<'_>, other: Entry<'_>| {
                let paths = without_keys(line.path, self.keys).cmp(without_keys(other.path, self.keys));
                paths.then_with(|| line.tags.cmp(other.tags))
            };
            let order = old.map_or(Ordering::Less, |old| place(new, old));
            if order.is_gt() {
                return Ok(false);
            }
            self.next += 1;
            if order.is_eq()
                && old.is_some_and(|old| {
                    old.sums == new.sums
                        && old.path.len() == new.path.len()
                        && (self.keys == 0 || old.path == new.path)
                })
            {
                return Ok(true);
            }
            self.changes.add_one(new, self.adders[1])?;
            if order.is_eq() {
                return Ok(false);
            }
        }
    }
}
