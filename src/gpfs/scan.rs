//! Goes through the input files, shares the work among the threads, and gives the verdict at the end.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use super::options::ListOptions;
use super::slow_path::SlowPath;
use crate::files::Query;
use crate::filter::units::with_commas;
use crate::filter::{Error, Input, Output, Report, Result};

const FIRST_PROGRESS: Duration = Duration::from_secs(2);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// One run of a tool that reads lists.
pub struct Scan<'a> {
    report: &'a Report,
    main: SlowPath<'a>,
    /// When the progress line is drawn next. It is `None` unless stderr is a terminal.
    next_progress: Option<Instant>,
}

impl<'a> Scan<'a> {
    /// Answers `query` for the lists in `files`, or on stdin if there are none.
    pub fn run(
        files: Vec<OsString>,
        options: &'a ListOptions,
        query: &'a Query,
        report: &'a Report,
        out: &'a mut Output,
    ) -> Result<()> {
        let mut input = options.open(files, report)?;
        let main = SlowPath::new(options, query, report, out)?;
        let next_progress = io::stderr().is_terminal().then(|| Instant::now() + FIRST_PROGRESS);
        let mut scan = Scan { report, main, next_progress };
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
            while let Some(mut lines) = input.next_lines()? {
                lines.try_for_each(|line| self.main.take_line(line))?;
                self.draw_progress();
            }
            self.main.end_file()?;
        }
        Ok(())
    }

    fn draw_progress(&mut self) {
        if self.next_progress.is_some_and(|next| Instant::now() >= next) {
            self.report.progress(format_args!("{} records", with_commas(self.main.intake.records())));
            self.next_progress = Some(Instant::now() + PROGRESS_INTERVAL);
        }
    }
}
