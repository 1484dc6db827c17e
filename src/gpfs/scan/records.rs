//! Settles how each list is read, and takes the records that need a message.

use super::{ListFile, ListScan};
use crate::cli::{Error, Result};
use crate::dirs::scan_line::{SCOPE, ScanLine};
use crate::files::{Attributes, Field, Fields, Handler, Style};
use crate::gpfs::decoder::{Decoder, Doubt};
use crate::gpfs::escapes::PercentSigns;
use crate::gpfs::joined::{JOINED_IN_PATH, JOINED_IN_SHOW};
use crate::gpfs::record::{Record, Shape};
use crate::gpfs::worker::ListWorker;
use crate::gpfs::{Escape, LinkCounting, ScanTime, layout, stated};
use crate::text::Line;

/// After this many records without a SHOW, an option that needs one stops waiting for it.
const MOST_RECORDS_BEFORE_SHOW: u64 = 10_000;

impl ListScan<'_> {
    /// Whether entries are printed one by one. People act on those, so a doubtful one is left out.
    pub(super) fn prints_entries(&self) -> bool {
        !self.demands.makes_sums
    }

    /// Takes any record, with whatever messages it needs.
    pub(super) fn take_record(&mut self, record: &Record, line: Line) -> Result<()> {
        if record.shape == Shape::Chosen {
            self.log.take_list_name(record.head, self.report);
        }
        if self.seen.shape.is_none() {
            let (stated, logged) =
                (self.file.frames.scan_lines.first().and_then(|line| line.time), self.log.timestamp);
            self.seen.time = ScanTime::settle(self.query, stated, logged, self.file.modified, self.report);
        }
        if *self.seen.shape.get_or_insert(record.shape) != record.shape {
            self.seen.other_shape_records += 1;
            return Ok(());
        }
        // A list with LF has been joined to one with CRLF.
        self.file.is_crlf &= line.raw.ends_with(b"\r");
        if !line.terminated {
            let place = self.report.place(line.number);
            let warning =
                format_args!("{place}: the last record lacks its line end, so the list was cut short");
            self.report.incomplete("the list was cut short", warning);
        }
        let escape = self.file.escape.unwrap_or_else(|| Escape::of_first(record));
        if layout::is_joined_in_show(record, escape, self.given_layout.as_ref()) {
            // Such a line must not settle the layout, but it does show that the input is a list.
            self.file.totals.add_record(&Attributes::UNKNOWN, false);
            self.report.valid_line();
            self.doubt_record_before(line);
            return self.report.damaged(line, JOINED_IN_SHOW);
        }
        if self.file.worker.as_ref().is_none_or(|worker| worker.decoder.layout.is_without_show()) {
            self.settle_layout(record, escape, line)?;
        }
        // Any user can make a name that looks like damage. Parquet keeps it, and its reader does not print it.
        let prints_entries = self.prints_entries();
        let omits_doubtful = prints_entries && self.query.style() != Some(Style::Rows);
        let Some(ListWorker { decoder, handler, .. }) = &mut self.file.worker else {
            self.file.totals.add_record(&Attributes::UNKNOWN, true);
            self.report.valid_line();
            return Ok(());
        };
        let is_without_show = decoder.layout.is_without_show();
        let weigh = |doubt| match doubt {
            Some(Doubt::EndsLikeMessage) => self.log.has_begun().then_some(Doubt::Joined),
            other => other,
        };
        let (attributes, outcome) = match decoder.decode(record).map(|(entry, doubt)| (entry, weigh(doubt))) {
            Ok((_, Some(Doubt::Joined))) if omits_doubtful => {
                self.report.valid_line();
                (Attributes::UNKNOWN, Err(format!("{JOINED_IN_PATH}, so it is not printed")))
            }
            Ok((entry, _)) if prints_entries && !line.terminated => (entry.attributes, Ok(None)),
            Ok((entry, doubt)) => {
                let taken = handler.take(&entry, line.without_bom(), |_| None, &mut self.text);
                (entry.attributes, taken.map(|()| doubt).map_err(String::from))
            }
            Err(damage) => (Attributes::UNKNOWN, Err(decoder.explain(record, damage))),
        };
        self.file.totals.add_record(&attributes, is_without_show);
        self.pass_on_text(outcome.is_ok())?;
        match outcome {
            Ok(doubt) => doubt.map_or(Ok(()), |doubt| self.warn_of(doubt, line)),
            Err(why) => {
                self.doubt_record_before(line);
                self.report.damaged(line, why)
            }
        }
    }

    /// Makes the main thread's worker for the layout that `record` has. While records have no SHOW, and the
    /// options need one, there is no worker.
    fn settle_layout(&mut self, record: &Record, escape: Escape, line: Line) -> Result<()> {
        self.file.escape = Some(escape);
        let layout = match &self.given_layout {
            Some(layout) => layout.clone(),
            None if self.file.stated.is_some() && self.file.worker.is_none() => {
                self.demands.fit_stated(self.file.stated.unwrap_or_default(), self.report)?
            }
            None if !record.show.is_empty() => {
                self.demands.recognise(record, escape, &self.report.place(line.number))?
            }
            None if self.file.worker.is_some() => return Ok(()),
            None => match self.demands.fit_no_show() {
                Ok(layout) => layout,
                Err(unmet) if self.file.totals.without_show + 1 >= MOST_RECORDS_BEFORE_SHOW => {
                    return Err(unmet);
                }
                Err(_) => return Ok(()),
            },
        };
        let (fields, now) = (layout.fields(record.shape), self.seen.time.seconds);
        if let Some(Style::Records { .. }) = self.query.style() {
            self.check_form(escape, fields)?;
            // With directories among them, only a scan line shows that the records are not the whole tree.
            let hides_selection =
                self.query.prints_all && (self.query.is_selective || self.query.split.is_some());
            if layout.is_of_walk()
                || self.file.frames.has_begun()
                || self.seen.scope.is_some()
                || hides_selection
            {
                self.outlet.begin_frame()?;
            }
            if let Some(stated) = layout.stated {
                self.outlet.put_comments(stated::layout_line(stated).as_bytes())?;
            }
        }
        if let Some(store) = &mut self.outlet.store {
            store.begin_list(fields, self.report)?;
        }
        if self.query.describes_scan() || self.outlet.is_framed() {
            let (ListFile { provenance, frames, .. }, mut known) = (&mut self.file, ScanLine::at(Some(now)));
            self.seen.scope.iter().for_each(|scope| known.set(SCOPE, scope));
            self.outlet.put_comments(&provenance.begin(self.query, fields, known, &frames.scan_lines))?;
        }
        // Only Storage Scale has the tags that a walk lacks, so nobody misses them.
        let (missing_tags, is_of_walk) = (self.query.missing_tags(fields), fields.has(Field::Device));
        if !is_of_walk && !missing_tags.is_empty() && missing_tags != self.seen.missing_tags {
            self.report.note(format_args!("the layout cannot give these tags: {}", missing_tags.join(", ")));
            self.seen.missing_tags = missing_tags;
        }
        let mut decoder = Decoder::new(layout, escape, now, !self.options.is_nul_terminated);
        if escape == Escape::Backslash && self.options.escape.is_none() && !is_of_walk {
            decoder.percent_signs = Some(PercentSigns::default());
        }
        self.collect_own_sums()?;
        let list_name = if record.shape == Shape::Chosen { record.head.to_vec() } else { Vec::new() };
        let handler = Handler::new(self.query, fields, now);
        let worker = ListWorker { shape: record.shape, list_name, decoder, handler };
        self.file.worker.replace(worker).into_iter().for_each(|earlier| self.retire(earlier));
        Ok(())
    }

    /// Withdraws the record before `line`, which is no record, if `line` may be the rest of that record's name.
    pub(super) fn doubt_record_before(&mut self, line: Line) {
        if self.outlet.withdraw() {
            let place = self.report.place(line.number - 1);
            let warning = format_args!(
                "{place}: the next line may be the rest of this name, so no such name is printed"
            );
            self.report.incomplete_once("a name may hold a newline", warning);
        }
    }

    /// Refuses the current file, unless `--records` can print its records after those of the file before.
    /// The next tool settles the form of its input once, at the start. It would read the later records by the
    /// rules of the first, and so give files the wrong names.
    fn check_form(&mut self, escape: Escape, fields: Fields) -> Result<()> {
        let earlier = self.seen.printed_form.replace((escape, fields, self.file.is_crlf));
        let difference = match earlier.filter(|_| self.file.worker.is_none()) {
            Some((other, ..)) if other != escape => "other escapes",
            // No two known layouts have the same fields.
            Some((_, others, _)) if others != fields => "another layout",
            Some((.., is_crlf)) if is_crlf != self.file.is_crlf => "other line ends",
            _ => return Ok(()),
        };
        Err(Error::Failed(format!(
            "{}: this list has {difference} than the one before, so --records cannot join them; \
             run the command once for each list",
            self.report.file_name()
        )))
    }

    /// Tells the user of a doubt, the first time that it arises.
    fn warn_of(&mut self, doubt: Doubt, line: Line) -> Result<()> {
        const NO_INODE: &str = "the lines of -I test have no inode numbers";
        if self.seen.doubts.contains(&doubt) {
            return Ok(());
        }
        self.seen.doubts.push(doubt);
        match doubt {
            Doubt::NoInode if self.options.links == Some(LinkCounting::Once) => {
                return Err(Error::Failed(format!("--links once is impossible: {NO_INODE}; scan with -I defer")));
            }
            Doubt::NoInode => self.report.warn(format_args!("{NO_INODE}, so a hard-linked file counts once for each name")),
            // It is only a warning, since any user can give a directory such a name, and must not spoil the scan.
            Doubt::Joined | Doubt::EndsLikeMessage => self.report.warn(format_args!(
                "{}: the path looks as if it holds another record; if two lines have run together, a file is missing",
                self.report.place(line.number)
            )),
        }
        Ok(())
    }
}
