//! Goes through the input files, shares the work among the threads, and gives the verdict at the end.
//!
//! What the workers leave is taken here, in the order of the input: `lines` tells records from the log, from comments
//! and from damage, and `records` settles how each list is read and takes the records that need a message.

mod lines;
mod records;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant, SystemTime};

use super::decoder::Doubt;
use super::escapes::{Escape, PercentSigns};
use super::layout::{Demands, Layout};
use super::options::ListOptions;
use super::outlet::Outlet;
use super::preview::Preview;
use super::provenance::{Provenance, ScanTime};
use super::record::Shape;
use super::transcript::LogCheck;
use super::walk_list::Frames;
use super::worker::{ListTotals, ListWorker, PieceOutcome, RecordRun};
use crate::cli::{Error, Output, Report, Result};
use crate::dirs::comment;
use crate::files::{Fields, FileQuery, FutureTimes, Handler, Unwritten};
use crate::io::Input;
use crate::io::parallel::WorkedPiece;
use crate::io::threads::default_threads;
use crate::text::Line;
use crate::text::escape::quote;
use crate::text::units::with_commas;

const FIRST_PROGRESS: Duration = Duration::from_secs(2);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// One run of a tool that reads lists.
pub struct ListScan<'a> {
    options: &'a ListOptions,
    query: &'a FileQuery,
    report: &'a Report,
    outlet: Outlet<'a>,
    demands: Demands,
    /// The layout that the user gave.
    given_layout: Option<Layout>,
    log: LogCheck,
    file: ListFile<'a>,
    seen: Seen,
    unwritten: Unwritten,
    /// The output of one record, on its way to the outlet.
    text: Vec<u8>,
    /// When the progress line is drawn next. It is `None` unless stderr is a terminal.
    next_progress: Option<Instant>,
}

/// What all of the input has shown so far, and what the user has been told of it.
#[derive(Default)]
struct Seen {
    time: ScanTime,
    /// The flag that narrowed the scan. It may come in a file of its own, before the list.
    scope: Option<Vec<u8>>,
    /// The shape that came first. Lines of the other shape name the same files.
    shape: Option<Shape>,
    other_shape_records: u64,
    /// The totals of the files that have ended.
    earlier_totals: ListTotals,
    future_times: FutureTimes,
    missing_tags: Vec<&'static str>,
    doubts: Vec<Doubt>,
    /// The escapes and the fields of the records that `--records` has printed, and whether they end in CRLF.
    printed_form: Option<(Escape, Fields, bool)>,
    /// The report's count of faults when the last piece had been taken. Any more come from the reader.
    faults: u64,
}

/// What belongs to one input file, since each may have its own layout and escapes.
#[derive(Default)]
struct ListFile<'a> {
    /// Its mtime, if it is a regular file.
    modified: Option<SystemTime>,
    /// It is set while the start of the file is being looked at.
    preview: Option<Preview>,
    /// Whether a CR before the LF is a part of the line end, and not of a name.
    is_crlf: bool,
    escape: Option<Escape>,
    /// The fields that its layout line names, if it has one.
    stated: Option<Fields>,
    /// The main thread's own worker. It is set once a record has shown the layout.
    worker: Option<ListWorker<'a>>,
    totals: ListTotals,
    percent_signs: PercentSigns,
    frames: Frames,
    provenance: Provenance,
}

impl<'a> ListScan<'a> {
    /// Answers `query` for the lists in `files`, or on stdin if there are none.
    pub fn run(
        files: Vec<OsString>,
        options: &'a ListOptions,
        query: &'a FileQuery,
        report: &'a Report,
        out: &'a mut Output,
    ) -> Result<()> {
        ListScan::run_into(files, options, query, report, Outlet::new(out, None, query))
    }

    pub fn run_into(
        files: Vec<OsString>,
        options: &'a ListOptions,
        query: &'a FileQuery,
        report: &'a Report,
        mut outlet: Outlet<'a>,
    ) -> Result<()> {
        let mut input = options.open(files, report)?;
        let demands = Demands::new(query, options.links);
        let given_layout =
            options.template.clone().map(|given| demands.fit_given(given, report)).transpose()?;
        if query.has_tags() {
            comment::begin_dirs(outlet.out)?;
        }
        let names_can_split = options.known_escape() == Some(Escape::None) && !options.is_nul_terminated;
        outlet.holds_back = names_can_split && !demands.makes_sums;
        let mut scan = ListScan {
            options,
            query,
            report,
            outlet,
            demands,
            given_layout,
            log: LogCheck::new(options.log),
            file: ListFile::default(),
            seen: Seen::default(),
            unwritten: Unwritten::default(),
            text: Vec::new(),
            next_progress: io::stderr().is_terminal().then(|| Instant::now() + FIRST_PROGRESS),
        };
        match scan.read(&mut input) {
            Ok(()) => scan.finish(),
            Err(Error::Failed(why)) if scan.log.has_begun() => {
                // Closing the pipe would kill a `tee` that is saving hours of scanning.
                report.error(why);
                input.drain_pipe();
                Err(Error::Reported)
            }
            Err(error) => Err(error),
        }
    }

    fn read(&mut self, input: &mut Input) -> Result<()> {
        while input.next_file()? {
            let (modified, escape) = (input.modified(), self.options.known_escape());
            self.file =
                ListFile { modified, escape, preview: Some(Preview::default()), ..ListFile::default() };
            self.seen.faults = self.report.fault_count();
            let mut workers = self.read_until_settled(input)?;
            if !workers.is_empty() {
                input.work_through(&mut workers, |piece, outcome| self.collect(piece, outcome))?;
            }
            workers.into_iter().for_each(|worker| self.retire(worker));
            self.end_file()?;
        }
        Ok(())
    }

    /// Reads in this thread until workers can take over, and gives them. There are none if the file ends first.
    /// They start at the end of a block, which is the same place however the bytes arrive.
    fn read_until_settled(&mut self, input: &mut Input) -> Result<Vec<ListWorker<'a>>> {
        while let Some(mut lines) = input.next_lines()? {
            self.begin_piece()?;
            lines.try_for_each(|line| self.take_line(line))?;
            self.end_piece();
            if !lines.ends_block() {
                continue;
            }
            self.collect_own_sums()?;
            // A list with CRLF gets no workers, since any record with a bare LF would change how the next ones end.
            if let ListFile { worker: Some(own), preview: None, is_crlf: false, .. } = &self.file {
                let copy = |_| ListWorker {
                    shape: own.shape,
                    list_name: own.list_name.clone(),
                    decoder: own.decoder.clone(),
                    handler: Handler::new(self.query, own.handler.values.fields, self.seen.time.seconds),
                };
                return Ok((0..self.options.threads.unwrap_or_else(default_threads)).map(copy).collect());
            }
        }
        Ok(Vec::new())
    }

    /// Writes what a worker made of a piece, and takes each deferred line in its place.
    fn collect(&mut self, piece: &WorkedPiece, outcome: &mut PieceOutcome) -> Result<()> {
        self.begin_piece()?;
        let mut start = 0;
        for run in &outcome.runs {
            match *run {
                RecordRun::Taken { last_start, end } => {
                    self.report.valid_line();
                    self.outlet.put(&outcome.text[start..end], last_start - start)?;
                    start = end;
                }
                RecordRun::Deferred { first, count } => {
                    let lines = lines_from(piece.line(first), piece.bytes(), self.options.terminator());
                    lines.take(count).try_for_each(|line| self.take_line(line))?;
                }
            }
        }
        self.file.totals.absorb(outcome.totals);
        outcome.unwritten.iter_mut().for_each(|sums| self.unwritten.absorb(sums, &mut self.text));
        self.pass_on_text(false)?;
        self.end_piece();
        Ok(())
    }

    /// The reader reports a failed read, or a line that is too long, just before it hands over an empty piece.
    /// What it could not read may have held the rest of the last name.
    fn begin_piece(&mut self) -> Result<()> {
        if self.report.fault_count() == self.seen.faults {
            return Ok(());
        }
        if self.file.preview.as_ref().is_some_and(|preview| !preview.is_empty()) {
            self.end_preview()?;
        }
        if self.outlet.withdraw() {
            self.report.warn(format_args!(
                "{}: the name before the unread text may be only half a name, so it is not printed",
                self.report.file_name()
            ));
        }
        Ok(())
    }

    fn end_piece(&mut self) {
        self.seen.faults = self.report.fault_count();
        if self.next_progress.is_some_and(|next| Instant::now() >= next) {
            let records = self.seen.earlier_totals.records + self.file.totals.records;
            self.report.progress(format_args!("{} records", with_commas(records)));
            self.next_progress = Some(Instant::now() + PROGRESS_INTERVAL);
        }
    }

    fn pass_on_text(&mut self, is_of_valid_record: bool) -> Result<()> {
        if is_of_valid_record {
            self.report.valid_line();
        }
        if is_of_valid_record || !self.text.is_empty() {
            self.outlet.put(&self.text, 0)?;
            self.text.clear();
        }
        Ok(())
    }

    /// Takes over the sums of the main thread's own worker.
    fn collect_own_sums(&mut self) -> Result<()> {
        if let Some(sums) = self.file.worker.as_mut().and_then(|worker| worker.handler.unwritten()) {
            self.unwritten.absorb(sums, &mut self.text);
        }
        self.pass_on_text(false)
    }

    /// Keeps what a worker has learnt of the file's escapes, top and times.
    fn retire(&mut self, worker: ListWorker) {
        self.seen.future_times.absorb(&worker.handler.future_times);
        worker.decoder.percent_signs.iter().for_each(|signs| self.file.percent_signs.absorb(signs));
        worker.handler.extent.iter().for_each(|extent| self.file.provenance.extent.absorb(extent));
    }

    fn end_file(&mut self) -> Result<()> {
        self.end_preview()?;
        self.collect_own_sums()?;
        self.outlet.release()?;
        let is_of_walk = self.file.worker.as_ref().is_some_and(|worker| worker.decoder.layout.is_of_walk());
        self.file.worker.take().into_iter().for_each(|worker| self.retire(worker));
        let ListFile { totals, percent_signs, frames, provenance, .. } = std::mem::take(&mut self.file);
        frames.check(totals.records, is_of_walk, self.report);
        self.outlet.put_comments(&provenance.end(self.query, &frames.scan_lines, &frames.left_out))?;
        if let Some(path) = percent_signs.suspect_path() {
            self.report.warn(format_args!(
                "{}: paths such as {} look percent-encoded, but were taken as they are; pass --escape percent \
                 if the policy has ESCAPE, and --escape backslash if it has not",
                self.report.file_name(),
                quote(path)
            ));
        }
        self.seen.earlier_totals.absorb(totals);
        self.log.end_file(totals.records, totals.bytes, self.report);
        Ok(())
    }

    /// Gives the verdict on the whole input, and writes what is left.
    fn finish(mut self) -> Result<()> {
        let ListTotals { records: counted, without_show, latest_use, .. } = self.seen.earlier_totals;
        let others = self.seen.other_shape_records;
        if counted == 0 {
            let advice = match self.options.is_nul_terminated || self.options.has_whole_line_template() {
                true => "did the command that lists the files fail?",
                false if self.report.fault_count() > 0 && !self.log.has_seen_log => "see the messages above",
                false => self.log.no_records_advice(),
            };
            return Err(Error::Failed(format!("the input has no records; {advice}")));
        }
        self.log.finish(self.report);
        if others > counted {
            let warning =
                format_args!("{counted} files were counted, but lines of another shape name {others}");
            self.report.incomplete("list records and chosen lines disagree", warning);
        }
        self.demands.judge_records_without_show(without_show, counted, self.report)?;
        self.seen.time.check_against(latest_use, self.report);
        self.query.report_findings(&self.seen.future_times, self.report)?;
        self.outlet.finish(self.report)?;
        self.unwritten.write(self.report, self.outlet.out)
    }
}

/// The lines of a piece from `first` on. `bytes` are those of the whole piece.
fn lines_from<'a>(first: Line<'a>, bytes: &'a [u8], terminator: u8) -> impl Iterator<Item = Line<'a>> {
    let mut rest = &bytes[first.raw.as_ptr().addr() - bytes.as_ptr().addr()..];
    (first.number..).map(move |number| {
        let end = memchr::memchr(terminator, rest);
        let raw = &rest[..end.unwrap_or(rest.len())];
        rest = rest.get(raw.len() + 1..).unwrap_or_default();
        Line { raw, number, terminated: end.is_some() }
    })
}
