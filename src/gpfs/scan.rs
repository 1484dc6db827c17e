//! Goes through the input files, shares the work among the threads, and gives the verdict at the end.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use super::options::ListOptions;
use super::outlet::Outlet;
use super::slow_path::SlowPath;
use super::worker::{ListWorker, PieceOutcome, RecordRun};
use crate::cli::{Error, Output, Report, Result};
use crate::files::FileQuery;
use crate::io::Input;
use crate::io::parallel::WorkedPiece;
use crate::io::threads::default_threads;
use crate::text::Line;
use crate::text::units::with_commas;

const FIRST_PROGRESS: Duration = Duration::from_secs(2);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// One run of a tool that reads lists.
pub struct ListScan<'a> {
    options: &'a ListOptions,
    report: &'a Report,
    main: SlowPath<'a>,
    threads: usize,
    /// When the progress line is drawn next. It is `None` unless stderr is a terminal.
    next_progress: Option<Instant>,
    /// The report's count of faults when the last piece had been taken. Any more come from the reader.
    known_faults: u64,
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
        outlet: Outlet<'a>,
    ) -> Result<()> {
        let mut input = options.open(files, report)?;
        let main = SlowPath::new(options, query, report, outlet)?;
        let next_progress = io::stderr().is_terminal().then(|| Instant::now() + FIRST_PROGRESS);
        let threads = options.threads.unwrap_or_else(default_threads);
        let mut scan = ListScan { options, report, main, threads, next_progress, known_faults: 0 };
        match scan.read(&mut input) {
            Ok(()) => scan.main.finish(),
            Err(Error::Failed(why)) if scan.main.is_in_log() => {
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
            self.main.begin_file(input.modified());
            self.known_faults = self.report.fault_count();
            let mut workers = self.read_until_settled(input)?;
            if !workers.is_empty() {
                input.work_through(&mut workers, |piece, outcome| self.collect(piece, outcome))?;
            }
            workers.into_iter().for_each(|worker| self.main.intake.retire(worker));
            self.main.end_file()?;
        }
        Ok(())
    }

    /// Reads in this thread until workers can take over, and gives them. There are none if the file ends first.
    /// They start at the end of a block, which is the same place however the bytes arrive.
    fn read_until_settled(&mut self, input: &mut Input) -> Result<Vec<ListWorker<'a>>> {
        while let Some(mut lines) = input.next_lines()? {
            self.begin_piece()?;
            lines.try_for_each(|line| self.main.take_line(line))?;
            self.end_piece();
            if lines.ends_block() {
                self.main.intake.collect_own_sums()?;
                let workers: Vec<_> = (0..self.threads).map_while(|_| self.main.new_worker()).collect();
                if !workers.is_empty() {
                    return Ok(workers);
                }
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
                    self.main.intake.outlet.put(&outcome.text[start..end], last_start - start)?;
                    start = end;
                }
                RecordRun::Deferred { first, count } => {
                    let lines = lines_from(piece.line(first), piece.bytes(), self.options.terminator());
                    lines.take(count).try_for_each(|line| self.main.take_line(line))?;
                }
            }
        }
        self.main.intake.absorb(outcome.totals, outcome.unwritten.as_mut())?;
        self.end_piece();
        Ok(())
    }

    /// The reader reports a failed read, or a line that is too long, just before it hands over an empty piece.
    fn begin_piece(&mut self) -> Result<()> {
        if self.report.fault_count() > self.known_faults { self.main.take_gap() } else { Ok(()) }
    }

    fn end_piece(&mut self) {
        self.known_faults = self.report.fault_count();
        if self.next_progress.is_some_and(|next| Instant::now() >= next) {
            self.report.progress(format_args!("{} records", with_commas(self.main.intake.records())));
            self.next_progress = Some(Instant::now() + PROGRESS_INTERVAL);
        }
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
