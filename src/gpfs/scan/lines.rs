//! Classifies lines on the main thread: it tells records from the log, from comments and from damage.

use super::ListScan;
use crate::cli::{Error, Result};
use crate::files::Style;
use crate::gpfs::record::{self, Record};
use crate::gpfs::{Escape, stated};
use crate::text::Line;

impl ListScan<'_> {
    #[inline]
    pub(super) fn take_line(&mut self, line: Line) -> Result<()> {
        if self.file.preview.is_some() {
            return self.preview_line(line);
        }
        if let Some(worker) = &mut self.file.worker
            && !self.file.is_crlf
            && line.terminated
        {
            let is_taken = worker.take_ordinary(line.raw, &mut self.file.totals, &mut self.text);
            self.pass_on_text(is_taken)?;
            if is_taken {
                return Ok(());
            }
        }
        self.classify(line)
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
        let Some(preview) = &mut self.file.preview else { return self.classify(line) };
        let is_record = record.is_some_and(|record| {
            let escape = self.file.escape.unwrap_or_else(|| Escape::of_first(&record));
            self.given_layout
                .as_ref()
                .is_none_or(|given| preview.observe_fields(&record, &given.template, escape))
        });
        if !is_record && preview.is_empty() {
            return self.classify(line);
        }
        preview.has_bare_line_end |=
            self.options.is_nul_terminated || (is_record && line.terminated && !line.raw.ends_with(b"\r"));
        preview.hold(line);
        if preview.is_done() { self.end_preview() } else { Ok(()) }
    }

    pub(super) fn end_preview(&mut self) -> Result<()> {
        let Some(preview) = self.file.preview.take() else { return Ok(()) };
        preview.check_times(self.prints_entries(), self.report)?;
        let has_cr = preview.lines().any(|line| line.raw.ends_with(b"\r")) && !self.options.is_nul_terminated;
        self.file.is_crlf = has_cr && !preview.has_bare_line_end;
        let file = self.report.file_name();
        if self.file.is_crlf && self.query.style() == Some(Style::Print0) {
            self.report.warn(format_args!(
                "{file}: the records end in CR, which is taken for a part of CRLF, and not of the names"
            ));
        } else if has_cr && !self.file.is_crlf && self.prints_entries() {
            self.report.note(format_args!(
                "{file}: only some records end in CR, so it is taken for a part of their names"
            ));
        }
        preview.lines().try_for_each(|line| self.take_line(line))
    }

    fn classify(&mut self, line: Line) -> Result<()> {
        let whole = if self.file.is_crlf { line.text() } else { line.without_bom() };
        let raw = record::strip_node(whole);
        // A summary row starts with numbers too, and its rule may hold ` -- `.
        if raw.starts_with(b" ") && self.log.take_summary_row(raw, self.report) {
            return Ok(());
        }
        if let Some(record) = self.split(whole) {
            return self.take_record(&record, line);
        }
        self.doubt_record_before(line);
        let text = record::strip_node(line.text());
        if self.take_frame(line)? || self.report.take_comment(text, line.number) {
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

    /// Takes a line if it belongs to a list's head or end, and says whether it did.
    fn take_frame(&mut self, line: Line) -> Result<bool> {
        let Some(fields) = stated::fields_in(line.text()).filter(|_| self.given_layout.is_none()) else {
            let is_taken = self.file.frames.take(line, self.report)?;
            self.seen.scope = self.file.frames.scope.take().or(self.seen.scope.take());
            return Ok(is_taken);
        };
        if fields.is_none() || (self.file.worker.is_some() && fields != self.file.stated) {
            return Err(Error::Failed(format!(
                "{}: this layout is unknown, or not that of the records before it; give each list as a file of its own",
                self.report.place(line.number)
            )));
        }
        (self.file.stated, self.file.escape) = (fields, Some(Escape::Percent));
        Ok(true)
    }
}
