//! Classifies lines on the main thread: it tells records from the log, from comments and from damage.

use std::time::SystemTime;

use super::intake::{Intake, Surroundings};
use super::options::ListOptions;
use super::outlet::Outlet;
use super::preview::Preview;
use super::record::{self, Record, Shape};
use super::transcript::LogCheck;
use super::worker::ListWorker;
use crate::cli::{Error, Report, Result};
use crate::files::FileQuery;
use crate::text::Line;

/// Takes lines in the order of the input, and prints the messages about them.
pub struct SlowPath<'a> {
    options: &'a ListOptions,
    report: &'a Report,
    pub intake: Intake<'a>,
    log: LogCheck,
    /// It is set while the start of a file is being looked at.
    preview: Option<Preview>,
    /// Whether a CR before the LF is a part of the line end, and not of a name.
    is_crlf: bool,
    /// The shape that came first. Lines of the other shape name the same files.
    shape: Option<Shape>,
    other_shape_records: u64,
}

impl<'a> SlowPath<'a> {
    pub fn new(
        options: &'a ListOptions,
        query: &'a FileQuery,
        report: &'a Report,
        outlet: Outlet<'a>,
    ) -> Result<Self> {
        Ok(SlowPath {
            options,
            report,
            intake: Intake::new(options, query, report, outlet)?,
            log: LogCheck::new(options.log),
            preview: None,
            is_crlf: false,
            shape: None,
            other_shape_records: 0,
        })
    }

    /// Whether the current file is a log of mmapplypolicy.
    pub fn is_in_log(&self) -> bool {
        self.log.has_begun()
    }

    /// `modified` is the file's mtime, if it is a regular file.
    pub fn begin_file(&mut self, modified: Option<SystemTime>) {
        (self.preview, self.is_crlf) = (Some(Preview::default()), false);
        self.intake.begin_file(modified);
    }

    /// A worker for the rest of the file, if nothing that it relies on can change any more.
    /// A list with CRLF gets none, since any record with a bare LF would change how the next ones end.
    pub fn new_worker(&self) -> Option<ListWorker<'a>> {
        if self.preview.is_some() || self.is_crlf { None } else { self.intake.new_worker() }
    }

    #[inline]
    pub fn take_line(&mut self, line: Line) -> Result<()> {
        if self.preview.is_some() {
            return self.preview_line(line);
        }
        if !self.is_crlf && line.terminated && self.intake.take_ordinary(line)? {
            return Ok(());
        }
        self.classify(line)
    }

    /// Takes note that some of the input could not be read. It may have held the rest of the last name.
    pub fn take_gap(&mut self) -> Result<()> {
        if self.preview.as_ref().is_some_and(|preview| !preview.is_empty()) {
            self.end_preview()?;
        }
        if self.intake.outlet.withdraw() {
            self.report.warn(format_args!(
                "{}: the name before the unread text may be only half a name, so it is not printed",
                self.report.file_name()
            ));
        }
        Ok(())
    }

    /// The record in a line, if it has the looks of one.
    fn split<'l>(&self, line: &'l [u8]) -> Option<Record<'l>> {
        if self.options.has_whole_line_template() {
            return Record::whole_line(line);
        }
        let line = record::strip_node(line);
        Record::listed(line).or_else(|| Record::chosen(line.strip_suffix(b"\r").unwrap_or(line)))
    }

    fn preview_line(&mut self, line: Line) -> Result<()> {
        let record = self.split(line.without_bom());
        let Some(preview) = &mut self.preview else { return self.classify(line) };
        let is_record = record.is_some_and(|record| self.intake.show_fields_to(preview, &record));
        if !is_record && preview.is_empty() {
            return self.classify(line);
        }
        preview.has_bare_line_end |=
            self.options.is_nul_terminated || (is_record && line.terminated && !line.raw.ends_with(b"\r"));
        preview.hold(line);
        if preview.is_done() { self.end_preview() } else { Ok(()) }
    }

    fn end_preview(&mut self) -> Result<()> {
        let Some(preview) = self.preview.take() else { return Ok(()) };
        preview.check_times(self.intake.prints_entries(), self.report)?;
        let has_cr = preview.lines().any(|line| line.raw.ends_with(b"\r")) && !self.options.is_nul_terminated;
        self.is_crlf = has_cr && !preview.has_bare_line_end;
        let file = self.report.file_name();
        if self.is_crlf && self.intake.prints_raw_paths() {
            self.report.warn(format_args!(
                "{file}: the records end in CR, which is taken for a part of CRLF, and not of the names"
            ));
        } else if has_cr && !self.is_crlf && self.intake.prints_entries() {
            self.report.note(format_args!(
                "{file}: only some records end in CR, so it is taken for a part of their names"
            ));
        }
        preview.lines().try_for_each(|line| self.take_line(line))
    }

    fn classify(&mut self, line: Line) -> Result<()> {
        let whole = if self.is_crlf { line.text() } else { line.without_bom() };
        let raw = record::strip_node(whole);
        // A summary row starts with numbers too, and its rule may hold ` -- `.
        if raw.starts_with(b" ") && self.log.take_summary_row(raw, self.report) {
            return Ok(());
        }
        if let Some(record) = self.split(whole) {
            return self.take_record(&record, line);
        }
        self.intake.doubt_record_before(line);
        let text = record::strip_node(line.text());
        if self.intake.take_frame(line)? || self.report.take_comment(text, line.number) {
            return Ok(());
        }
        if let Some(rest) = self.log.take_message(text, line.number, self.report) {
            // A progress message ends in CR alone, and the next line is drawn over it.
            let start = rest.as_ptr().addr().wrapping_sub(line.raw.as_ptr().addr());
            return if rest.is_empty() {
                Ok(())
            } else {
                self.take_line(Line { raw: &line.raw[start..], ..line })
            };
        }
        if !self.log.has_begun() {
            return self.report.damaged(line, "wanted INODE GENERATION SNAPSHOT SHOW -- PATH");
        }
        if self.log.take_summary_row(text, self.report) {
            return Ok(());
        }
        if text[0].is_ascii_digit() && (record::after_file_id(text).is_some() || !line.terminated) {
            return self.report.damaged(line, "the record is cut short");
        }
        self.log.take_chatter(text, line.number, self.report);
        Ok(())
    }

    fn take_record(&mut self, record: &Record, line: Line) -> Result<()> {
        if record.shape == Shape::Chosen {
            self.log.take_list_name(record.head, self.report);
        }
        if self.shape.is_none() {
            self.intake.settle_time(self.log.timestamp());
        }
        if *self.shape.get_or_insert(record.shape) != record.shape {
            self.other_shape_records += 1;
            return Ok(());
        }
        // A list with LF has been joined to one with CRLF.
        self.is_crlf &= line.raw.ends_with(b"\r");
        self.intake.take_record(
            record,
            line,
            Surroundings { is_in_log: self.is_in_log(), is_crlf: self.is_crlf },
        )
    }

    pub fn end_file(&mut self) -> Result<()> {
        self.end_preview()?;
        let totals = self.intake.end_file()?;
        self.log.end_file(totals.records, totals.bytes, self.report);
        Ok(())
    }

    /// Gives the verdict on the whole input, and writes what is left.
    pub fn finish(self) -> Result<()> {
        let (counted, others) = (self.intake.records(), self.other_shape_records);
        if counted == 0 {
            let advice = match self.options.is_nul_terminated || self.options.has_whole_line_template() {
                true => "did the command that lists the files fail?",
                false if self.report.fault_count() > 0 && !self.log.has_seen_log() => {
                    "see the messages above"
                }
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
        self.intake.finish()
    }
}
