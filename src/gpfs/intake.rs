//! Handles records on the main thread: it settles how each list is read, takes the records that need a
//! message, and gathers what the workers have made of the others.

use std::time::SystemTime;

use super::decoder::{Decoder, Doubt};
use super::doubts::Doubts;
use super::escapes::{Escape, PercentSigns};
use super::form::Form;
use super::joined::{JOINED_IN_PATH, JOINED_IN_SHOW};
use super::layout::{self, Demands, Layout};
use super::options::ListOptions;
use super::outlet::Outlet;
use super::preview::Preview;
use super::provenance::Provenance;
use super::record::{Record, Shape};
use super::scan_time::ScanTime;
use super::stated;
use super::walk_list::Frames;
use super::worker::{ListTotals, ListWorker};
use crate::cli::{Error, Report, Result};
use crate::dirs::comment;
use crate::dirs::scan_line::{SCOPE, ScanLine};
use crate::files::{Action, Attributes, Field, Fields, FileQuery, FutureTimes, Handler, Style, Unwritten};
use crate::text::Line;
use crate::text::escape::quote;

/// After this many records without a SHOW, an option that needs one stops waiting for it.
const MOST_RECORDS_BEFORE_SHOW: u64 = 10_000;

/// What the lines around a record have shown.
#[derive(Clone, Copy)]
pub struct Surroundings {
    pub is_in_log: bool,
    pub is_crlf: bool,
}

/// Takes the records of all the input files.
pub struct Intake<'a> {
    options: &'a ListOptions,
    query: &'a FileQuery,
    report: &'a Report,
    pub outlet: Outlet<'a>,
    demands: Demands,
    /// The layout that the user gave.
    given_layout: Option<Layout>,
    time: ScanTime,
    /// The flag that narrowed the scan. It may come in a file of its own, before the list.
    scope: Option<Vec<u8>>,
    future_times: FutureTimes,
    file: ListFile<'a>,
    /// The totals of the files that have ended.
    earlier_totals: ListTotals,
    unwritten: Unwritten,
    /// The output of one record, on its way to the outlet.
    text: Vec<u8>,
    noted_missing_tags: Vec<&'static str>,
    doubts: Doubts,
    /// The form of the records that `--records` has printed.
    printed_form: Option<Form>,
}

/// What belongs to one input file, since each may have its own layout and escapes.
#[derive(Default)]
struct ListFile<'a> {
    modified: Option<SystemTime>,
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

impl<'a> Intake<'a> {
    pub fn new(
        options: &'a ListOptions,
        query: &'a FileQuery,
        report: &'a Report,
        mut outlet: Outlet<'a>,
    ) -> Result<Self> {
        let demands = Demands::new(query, options.links);
        let given_layout =
            options.template.clone().map(|given| demands.fit_given(given, report)).transpose()?;
        if query.has_tags() {
            comment::begin_dirs(outlet.out)?;
        }
        let names_can_split = options.known_escape() == Some(Escape::None) && !options.is_nul_terminated;
        outlet.holds_back = names_can_split && !demands.makes_sums;
        Ok(Intake {
            options,
            query,
            report,
            outlet,
            demands,
            given_layout,
            time: ScanTime::default(),
            scope: None,
            future_times: FutureTimes::default(),
            file: ListFile::default(),
            earlier_totals: ListTotals::default(),
            unwritten: Unwritten::default(),
            text: Vec::new(),
            noted_missing_tags: Vec::new(),
            doubts: Doubts::default(),
            printed_form: None,
        })
    }

    /// Whether entries are printed one by one. People act on those, so a doubtful one is left out.
    pub fn prints_entries(&self) -> bool {
        !self.demands.makes_sums
    }

    pub fn prints_raw_paths(&self) -> bool {
        matches!(self.query.action, Action::Print(Style::Print0))
    }

    /// How many records there have been.
    pub fn records(&self) -> u64 {
        self.earlier_totals.records + self.file.totals.records
    }

    pub fn begin_file(&mut self, modified: Option<SystemTime>) {
        self.file = ListFile { modified, escape: self.options.known_escape(), ..ListFile::default() };
    }

    fn escape_of(&self, record: &Record) -> Escape {
        self.file.escape.unwrap_or_else(|| Escape::of_first(record))
    }

    /// Lets the preview see a record's fields, and says whether the record fits the layout that the user gave.
    pub fn show_fields_to(&self, preview: &mut Preview, record: &Record) -> bool {
        let escape = self.escape_of(record);
        self.given_layout
            .as_ref()
            .is_none_or(|layout| preview.observe_fields(record, &layout.template, escape))
    }

    /// Settles the time of the scan. Call it before the first record, with the time that a log has given.
    pub fn settle_time(&mut self, logged: Option<i64>) {
        let stated = self.file.frames.scan_lines.first().and_then(|line| line.time);
        self.time = ScanTime::settle(self.query, stated, logged, self.file.modified, self.report);
    }

    /// Takes a line if it belongs to a list's head or end, and says whether it did.
    pub fn take_frame(&mut self, line: Line) -> Result<bool> {
        let Some(fields) = stated::fields_in(line.text()).filter(|_| self.given_layout.is_none()) else {
            let is_taken = self.file.frames.take(line, self.report)?;
            self.scope = self.file.frames.scope.take().or(self.scope.take());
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

    /// Another worker like the main thread's own, if there is one yet.
    pub fn new_worker(&self) -> Option<ListWorker<'a>> {
        let ListWorker { shape, list_name, decoder, handler } = self.file.worker.as_ref()?;
        let handler = Handler::new(self.query, handler.values.fields, self.time.seconds);
        Some(ListWorker { shape: *shape, list_name: list_name.clone(), decoder: decoder.clone(), handler })
    }

    /// Takes a line if it is an ordinary record, and says whether it was.
    #[inline]
    pub fn take_ordinary(&mut self, line: Line) -> Result<bool> {
        let Some(worker) = &mut self.file.worker else { return Ok(false) };
        let is_taken = worker.take_ordinary(line.raw, &mut self.file.totals, &mut self.text);
        self.pass_on_text(is_taken)?;
        Ok(is_taken)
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

    /// Takes any record, with whatever messages it needs.
    pub fn take_record(&mut self, record: &Record, line: Line, around: Surroundings) -> Result<()> {
        if !line.terminated {
            let place = self.report.place(line.number);
            let warning =
                format_args!("{place}: the last record lacks its line end, so the list was cut short");
            self.report.incomplete("the list was cut short", warning);
        }
        if layout::is_joined_in_show(record, self.escape_of(record), self.given_layout.as_ref()) {
            // Such a line must not settle the layout, but it does show that the input is a list.
            self.file.totals.add_record(&Attributes::UNKNOWN, false);
            self.report.valid_line();
            self.doubt_record_before(line);
            return self.report.damaged(line, JOINED_IN_SHOW);
        }
        if self.file.worker.as_ref().is_none_or(|worker| worker.decoder.layout.is_without_show()) {
            self.settle_layout(record, line, around.is_crlf)?;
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
            Some(Doubt::EndsLikeMessage) => around.is_in_log.then_some(Doubt::Joined),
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
            Ok(doubt) => doubt
                .map_or(Ok(()), |doubt| self.doubts.warn_of(doubt, line, self.options.links, self.report)),
            Err(why) => {
                self.doubt_record_before(line);
                self.report.damaged(line, why)
            }
        }
    }

    /// Makes the main thread's worker for the layout that `record` has. While records have no SHOW, and the
    /// options need one, there is no worker.
    fn settle_layout(&mut self, record: &Record, line: Line, is_crlf: bool) -> Result<()> {
        let escape = *self.file.escape.get_or_insert_with(|| Escape::of_first(record));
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
        let (fields, now) = (layout.fields(record.shape), self.time.seconds);
        if matches!(self.query.action, Action::Print(Style::Records { .. })) {
            let form = Form { escape, fields, is_crlf };
            if let Some(earlier) = self.printed_form.replace(form).filter(|_| self.file.worker.is_none()) {
                form.check_follows(earlier, self.report)?;
            }
            // With directories among them, only a scan line shows that the records are not the whole tree.
            let hides_selection =
                self.query.prints_all && (self.query.is_selective || self.query.split.is_some());
            if layout.is_of_walk() || self.file.frames.has_begun() || self.scope.is_some() || hides_selection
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
            self.scope.iter().for_each(|scope| known.set(SCOPE, scope));
            self.outlet.put_comments(&provenance.begin(self.query, fields, known, &frames.scan_lines))?;
        }
        // Only Storage Scale has the tags that a walk lacks, so nobody misses them.
        let (missing_tags, is_of_walk) = (self.query.missing_tags(fields), fields.has(Field::Device));
        if !is_of_walk && !missing_tags.is_empty() && missing_tags != self.noted_missing_tags {
            self.report.note(format_args!("the layout cannot give these tags: {}", missing_tags.join(", ")));
            self.noted_missing_tags = missing_tags;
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
    pub fn doubt_record_before(&mut self, line: Line) {
        if self.outlet.withdraw() {
            let place = self.report.place(line.number - 1);
            let warning = format_args!(
                "{place}: the next line may be the rest of this name, so no such name is printed"
            );
            self.report.incomplete_once("a name may hold a newline", warning);
        }
    }

    /// Adds what a worker has counted in one piece, and any sums that it has handed over.
    pub fn absorb(&mut self, totals: ListTotals, sums: Option<&mut Unwritten>) -> Result<()> {
        self.file.totals.absorb(totals);
        sums.into_iter().for_each(|sums| self.unwritten.absorb(sums, &mut self.text));
        self.pass_on_text(false)
    }

    /// Takes over the sums of the main thread's own worker.
    pub fn collect_own_sums(&mut self) -> Result<()> {
        if let Some(sums) = self.file.worker.as_mut().and_then(|worker| worker.handler.unwritten()) {
            self.unwritten.absorb(sums, &mut self.text);
        }
        self.pass_on_text(false)
    }

    /// Keeps what a worker has learnt of the file's escapes, top and times.
    pub fn retire(&mut self, worker: ListWorker) {
        self.future_times.absorb(&worker.handler.future_times);
        worker.decoder.percent_signs.iter().for_each(|signs| self.file.percent_signs.absorb(signs));
        worker.handler.extent.iter().for_each(|extent| self.file.provenance.extent.absorb(extent));
    }

    /// Ends the current file, and gives its totals.
    pub fn end_file(&mut self) -> Result<ListTotals> {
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
        self.earlier_totals.absorb(totals);
        Ok(totals)
    }

    /// Gives the last messages about the records, and writes what is left.
    pub fn finish(mut self) -> Result<()> {
        let ListTotals { records, without_show, latest_use, .. } = self.earlier_totals;
        self.demands.judge_records_without_show(without_show, records, self.report)?;
        self.time.check_against(latest_use, self.report);
        self.query.report_findings(&self.future_times, self.report)?;
        self.outlet.finish(self.report)?;
        self.unwritten.write(self.report, self.outlet.out)
    }
}
