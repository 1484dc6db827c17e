//! Goes through the input, and sorts its lines into records, chatter and damage.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use bstr::ByteSlice;

use super::attributes::Attributes;
use super::ledger::Ledger;
use super::record::{self, Record, Shape};
use super::tally::{Options, Tally};
use super::transcript::Transcript;
use crate::filter::time;
use crate::filter::units::with_commas;
use crate::filter::{Error, Input, Line, Output, Report, Result};

const FIRST_PROGRESS: Duration = Duration::from_secs(2);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub struct Scan<'r> {
    report: &'r Report,
    tally: Tally<'r>,
    is_nul_terminated: bool,
    file: FileState,
    /// The shape that came first. Lines of the other shape name the same files.
    shape: Option<Shape>,
    records: u64,
    other_shape_records: u64,
    timestamp: Option<i64>,
    ledger: Ledger,
}

#[derive(Default)]
struct FileState {
    transcript: Transcript,
    modified: Option<SystemTime>,
    records_before: u64,
    /// Whether a record has ended in LF alone, so that a CR before the LF is part of a name.
    has_bare_newline: bool,
}

impl<'r> Scan<'r> {
    pub fn new(options: Options, is_nul_terminated: bool, report: &'r Report) -> Result<Self> {
        Ok(Scan {
            report,
            tally: Tally::new(options, report)?,
            is_nul_terminated,
            file: FileState::default(),
            shape: None,
            records: 0,
            other_shape_records: 0,
            timestamp: None,
            ledger: Ledger::default(),
        })
    }

    pub fn run(mut self, mut input: Input, out: &mut Output) -> Result<()> {
        match self.read(&mut input, out) {
            Ok(()) => self.finish(out),
            Err(Error::Failed(why)) if self.file.transcript.has_begun() => {
                // Closing the pipe would kill a `tee` that is saving hours of scanning.
                self.report.error(why);
                input.drain_pipe();
                Err(Error::Reported)
            }
            Err(error) => Err(error),
        }
    }

    fn read(&mut self, input: &mut Input, out: &mut Output) -> Result<()> {
        let mut next_progress = io::stderr().is_terminal().then(|| Instant::now() + FIRST_PROGRESS);
        while input.next_file()? {
            self.file = FileState {
                modified: input.modified(),
                records_before: self.records,
                ..FileState::default()
            };
            while let Some(lines) = input.next_lines()? {
                for line in lines {
                    self.take_line(line, out)?;
                }
                if next_progress.is_some_and(|next| Instant::now() >= next) {
                    self.report.progress(format_args!("{} records", with_commas(self.records)));
                    next_progress = Some(Instant::now() + PROGRESS_INTERVAL);
                }
            }
            self.end_file(out)?;
        }
        Ok(())
    }

    #[inline]
    fn take_line(&mut self, line: Line, out: &mut Output) -> Result<()> {
        let mut attributes = Attributes::NONE;
        if let Some(short_cut) = self.tally.short_cut()
            && line.terminated
            && self.shape == Some(Shape::Listed)
            && let Some(path) = short_cut.read(record::strip_node(line.raw), &mut attributes)
        {
            self.records += 1;
            let (sums, path) = ([attributes.kb, 1, attributes.size], self.without_cr(path));
            return self.tally.credit(&attributes, sums, None, path, line, out);
        }
        self.take_any_line(line, out)
    }

    #[inline]
    fn without_cr<'a>(&mut self, path: &'a [u8]) -> &'a [u8] {
        match path.strip_suffix(b"\r") {
            Some(stripped) if !self.file.has_bare_newline && !self.is_nul_terminated => stripped,
            Some(_) => path,
            None => {
                self.file.has_bare_newline = true;
                path
            }
        }
    }

    fn take_any_line(&mut self, line: Line, out: &mut Output) -> Result<()> {
        let raw = record::strip_node(line.without_bom());
        let is_summary_row = |scan: &mut Self| {
            scan.file.transcript.has_begun() && scan.file.transcript.take_summary_row(raw, scan.report)
        };
        // A summary row starts with numbers too, and its rule may hold ` -- `.
        if raw.starts_with(b" ") && is_summary_row(self) {
            return Ok(());
        }
        if let Some(record) = Record::listed(raw) {
            let path = self.without_cr(record.path);
            return self.take_record(&Record { path, ..record }, line, out);
        }
        let text = record::strip_node(line.text());
        if let Some(record) = Record::chosen(text) {
            self.file.transcript.take_list_name(record.head, self.report);
            return self.take_record(&record, line, out);
        }
        if matches!(text.trim_ascii_start(), [] | [b'#', ..]) {
            self.report.take_mark(text.trim_ascii_start(), line.number);
        } else if self.file.transcript.take_message(text, line.number, self.report) {
            // A progress message ends in CR alone, and the next line is drawn over it.
            if let Some((_, raw @ [_, ..])) = text.rsplit_once_str("\r") {
                return self.take_any_line(Line { raw, ..line }, out);
            }
        } else if !self.file.transcript.has_begun() {
            self.report.damaged(line, "wanted INODE GENERATION SNAPSHOT SHOW -- PATH")?;
        } else if !is_summary_row(self) {
            let starts_as_record =
                text[0].is_ascii_digit() && (record::after_identity(text).is_some() || !line.terminated);
            if starts_as_record {
                return self.report.damaged(line, "the record is cut short");
            }
            self.file.transcript.take_chatter(text, line.number, self.report);
        }
        Ok(())
    }

    #[inline]
    fn take_record(&mut self, record: &Record, line: Line, out: &mut Output) -> Result<()> {
        if self.shape.is_none() {
            self.settle_now();
        }
        if *self.shape.get_or_insert(record.shape) != record.shape {
            self.other_shape_records += 1;
            return Ok(());
        }
        if !line.terminated {
            let warning = format!(
                "{}: the last record lacks its line end, so the list was cut short",
                self.report.place(line.number)
            );
            self.report.incomplete("the list was cut short", warning);
        }
        self.records += 1;
        self.tally.take(record, line, out)
    }

    fn settle_now(&mut self) {
        if !self.tally.lacks_now() {
            return;
        }
        let seconds =
            |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
        let (now, source) = match (self.file.transcript.timestamp.or(self.timestamp), self.file.modified) {
            (Some(timestamp), _) => (timestamp, "the scan's CURRENT_TIMESTAMP"),
            (None, Some(modified)) => (seconds(modified), "the list file's mtime"),
            (None, None) => (seconds(SystemTime::now()), "the clock"),
        };
        self.report
            .note(format_args!("ages count from {source}, {}; --now sets another time", time::format(now)));
        self.tally.options.now = Some(now);
    }

    fn end_file(&mut self, out: &mut Output) -> Result<()> {
        self.timestamp = self.file.transcript.timestamp.or(self.timestamp);
        let records = self.records - self.file.records_before;
        self.ledger.end_file(self.file.transcript.chosen, records, self.tally.bytes_in_file, self.report);
        self.tally.end_file(out)
    }

    fn finish(self, out: &mut Output) -> Result<()> {
        if self.records == 0 {
            let advice = if self.is_nul_terminated {
                "did the command that lists the files fail?"
            } else {
                "with -I defer, mmapplypolicy prints none, and writes them to PREFIX.list.NAME: \
                 read that file, or scan with -I yes and an EXEC script (man gpfs-list2dir)"
            };
            return Err(Error::Failed(format!("the input has no records; {advice}")));
        }
        self.ledger.finish(self.report);
        if self.other_shape_records > self.records {
            let (counted, others) = (self.records, self.other_shape_records);
            let warning =
                format_args!("{counted} files were counted, but lines of another shape name {others}");
            self.report.incomplete("list records and chosen lines disagree", warning);
        }
        self.tally.finish(out)
    }
}
