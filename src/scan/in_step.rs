//! Reads an old scan and a new one side by side, and tells the lines that both have from the others.
//!
//! Two scans of one file system have most of their lines in common, and if both are sorted, those come at the same
//! time. Order is never relied on: a line that misses its twin is handed on twice, once for each side.

use std::cell::Cell;
use std::ffi::OsString;
use std::fs;
use std::mem::swap;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::{Reader, Reading, Summary, only_lines};
use crate::cli::{Error, Output, Report, Result, usable_threads};
use crate::dirs::comment::Comment;
use crate::dirs::parsed::{LineStore, ParsedLines};
use crate::dirs::scan_line::{ScanLine, ScanLines};
use crate::dirs::{SumsLine, path};
use crate::io::threads;
use crate::select::ages::Ages;
use crate::select::{KeptTags, ReadOptions};

const MOST_WAITING_BATCHES: usize = 4;

/// Which scans have a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Old,
    New,
    Both,
}

/// The file of the old scan, and those of the new one.
pub type PairFiles = (OsString, Vec<OsString>);

/// Reads two scans, once.
pub struct PairReader<'a> {
    pub report: &'a Report,
    /// As in [`Reader::writing_to`].
    pub out: Option<&'a mut Output>,
    /// What the ages of both scans count from, if an option reads ages. It is set before any line of the new scan.
    pub now: &'a Cell<Option<i64>>,
    /// Whether the lines that the selection leaves out are wanted, where the options keep them.
    pub wants_left_out_lines: bool,
}

impl PairReader<'_> {
    /// Hands `take` the selected lines with all their tags and their own paths: the keys, depth and kept tags of
    /// `options` are left to the caller. The summaries, the old one first, do speak of them.
    pub fn read(
        self,
        files: PairFiles,
        options: &mut ReadOptions,
        take: impl FnMut(Side, SumsLine) -> Result<()>,
    ) -> Result<[Summary; 2]> {
        let (report, now) = (self.report, self.now);
        if files.0 == "-" && (files.1.is_empty() || files.1.contains(&files.0)) {
            return Err(Error::Usage("the old scan and the new one cannot both be stdin".into()));
        }
        let needs_ages = options.needs_ages();
        now.set(options.criteria.now.or_else(|| needs_ages.then(|| time_of(&files.0, report))?));
        let mut selecting = ReadOptions {
            threads: options.threads.div_ceil(2),
            keeps_left_out_lines: options.keeps_left_out_lines && self.wants_left_out_lines,
            ..ReadOptions::keeping(KeptTags::AsChosen)
        };
        let out = self.out.filter(|_| !options.forces_format_1());
        swap_selection(options, &mut selecting);
        let reader = Reader { out, now: now.get(), ..Reader::new(&selecting, report) };
        let read = read_both(reader, files, needs_ages.then_some(now), take);
        swap_selection(options, &mut selecting);

        let (mut summaries, mut whole) = (read?, Reader { now: now.get(), ..Reader::new(options, report) });
        for summary in &mut summaries {
            whole.census.absorb(&summary.census);
            summary.is_format_2 &= !options.forces_format_1();
            summary.scan_lines = summary.input_scan_lines.clone();
            options.record_in(&mut summary.scan_lines);
            summary.months = Ages::at(summary.now, options).explanations().collect();
        }
        whole.finish().map(|()| summaries)
    }
}

/// A selection remembers what it has matched, so it is lent and not copied.
fn swap_selection(one: &mut ReadOptions, other: &mut ReadOptions) {
    swap(&mut one.criteria, &mut other.criteria);
    swap(&mut one.under, &mut other.under);
    swap(&mut one.exclusions, &mut other.exclusions);
}

/// The time that a regular file gives before its first line of sums.
fn time_of(file: &OsString, report: &Report) -> Option<i64> {
    fs::metadata(file).ok().filter(|about| about.is_file() && file != "-")?;
    let (options, silent) = (ReadOptions::keeping(KeptTags::AsChosen), report.for_other_thread());
    let mut lines = ScanLines::default();
    // Whatever is wrong with the file is said when it is read in earnest.
    let _ = Reader::new(&options, &silent).read_verbatim(vec![file.clone()], |line, reading| {
        match (reading, Comment::parse(line.text())) {
            (Reading::NoSums, Some(Comment::Scan(words))) => {
                lines.add(ScanLine::parse(words).unwrap_or_default())
            }
            (Reading::NoSums, _) => {}
            _ => return Err(Error::Done),
        }
        Ok(true)
    });
    lines.earliest_time()
}

/// `now` is there if ages are read. Until it is set, the new scan must wait for the old one.
fn read_both(
    mut reader: Reader,
    (old, new): PairFiles,
    now: Option<&Cell<Option<i64>>>,
    mut take: impl FnMut(Side, SumsLine) -> Result<()>,
) -> Result<[Summary; 2]> {
    let (options, report, known_now) = (reader.options, reader.report, reader.now);
    let mut may_start =
        (now.is_none() || known_now.is_some()) && !is_named_pipe(&old) && usable_threads(2) > 1;
    thread::scope(|scope| {
        let mut beside = None;
        let take_old = |lines: ParsedLines| {
            // What is made of a new file with no valid line depends on whether the old one had any.
            if lines.iter().len() > 0 && std::mem::take(&mut may_start) {
                beside = Some(NewScan::start(scope, options, report, known_now, new.clone()));
            }
            match &mut beside {
                Some(beside) => beside.merge(lines, &mut take),
                None => lines.iter().try_for_each(|line| take(Side::Old, line)),
            }
        };
        let (old, _) = reader.pass(vec![old], &mut only_lines(take_old), None)?;
        if let Some(beside) = beside {
            return Ok([old, beside.finish(report, &mut take)?]);
        }
        if let Some(now) = now.filter(|now| now.get().is_none()) {
            now.set(Some(old.now));
            reader.now = now.get();
        }
        let take_new = |lines: ParsedLines| lines.iter().try_for_each(|line| take(Side::New, line));
        Ok([old, reader.pass(new.clone(), &mut only_lines(take_new), None)?.0])
    })
}

/// One program may write two named pipes in turn, and would then wait for us while we wait for it.
fn is_named_pipe(name: &OsString) -> bool {
    !name.as_bytes().starts_with(b"/dev/")
        && fs::metadata(name).is_ok_and(|about| about.file_type().is_fifo())
}

/// The new scan, which a thread of its own reads.
struct NewScan<'s> {
    thread: ScopedJoinHandle<'s, (Result<Summary>, Report)>,
    batches: Receiver<LineStore>,
    /// The lines in hand, and the position of the next one.
    batch: LineStore,
    next: usize,
}

impl<'s> NewScan<'s> {
    /// The thread's messages wait until it has ended.
    fn start(
        scope: &'s Scope<'s, '_>,
        options: &'s ReadOptions,
        report: &Report,
        now: Option<i64>,
        files: Vec<OsString>,
    ) -> Self {
        let ((sender, batches), report) = (sync_channel(MOST_WAITING_BATCHES), report.for_other_thread());
        let work = move || {
            // If the main thread has given up, it has the reason.
            let send = |lines: ParsedLines| match lines.iter().len() {
                0 => Ok(()),
                _ => sender.send(lines.to_store()).map_err(|_| Error::Done),
            };
            let mut reader = Reader { now, ..Reader::new(options, &report) };
            let read = reader.pass(files, &mut only_lines(send), None);
            (read.map(|(summary, _)| summary), report)
        };
        NewScan { thread: threads::spawn_in(scope, work), batches, batch: LineStore::default(), next: 0 }
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<SumsLine<'_>> {
        if self.next == self.batch.lines(b"").iter().len() {
            (self.batch, self.next) = (self.batches.recv().ok()?, 0);
        }
        Some(self.batch.lines(b"").get(self.next))
    }

    /// Hands on some lines of the old scan, and those of the new one that sort among them.
    fn merge(
        &mut self,
        lines: ParsedLines,
        take: &mut impl FnMut(Side, SumsLine) -> Result<()>,
    ) -> Result<()> {
        for old in lines.iter() {
            let mut side = Side::Old;
            while let Some(new) = self.peek() {
                if old.sums == new.sums && path::equal(old.path, new.path) && path::equal(old.tags, new.tags)
                {
                    (side, self.next) = (Side::Both, self.next + 1);
                    break;
                } else if (new.path, new.tags) >= (old.path, old.tags) {
                    break;
                }
                take(Side::New, new)?;
                self.next += 1;
            }
            take(side, old)?;
        }
        Ok(())
    }

    fn finish(
        mut self,
        report: &Report,
        take: &mut impl FnMut(Side, SumsLine) -> Result<()>,
    ) -> Result<Summary> {
        while let Some(new) = self.peek() {
            take(Side::New, new)?;
            self.next += 1;
        }
        let (summary, its_report) = self.thread.join().expect("a panic ends the process");
        report.absorb(its_report);
        summary
    }
}
