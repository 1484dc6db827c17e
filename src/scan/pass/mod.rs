//! One pass over some files, in the main thread: comments, damage, cuts, and the start of the workers.

mod packed;
mod verbatim;

use std::cell::Cell;
use std::ffi::OsString;

use super::summary::Summary;
use super::worker::{LineWorker, WorkerSink};
use super::{EMPTY_FILE, ReadEvent, Reader};
use crate::cli::{Error, Output, Report, Result};
use crate::dirs::comment::{self, BEGIN_LINE, Comment, DIRS_FORMAT};
use crate::dirs::format::LineFields;
use crate::dirs::moved::Move;
use crate::dirs::parsed::LineStore;
use crate::dirs::scan_line::ScanLine;
use crate::dirs::{Census, format};
use crate::io::Input;
use crate::pack::container::SEAL;
use crate::pack::indexed::Indexed;
use crate::select::ReadOptions;
use crate::select::ages::Ages;
use crate::select::selector::Selector;
use crate::select::under::Reach;
use crate::text::calendar::{format_iso, format_time};
use crate::text::escape::quote;
use crate::text::{Line, calendar};

/// Ages count from the earliest scan time, and after `cat` or `sort` that line may come late. So this many
/// bytes of lines are held back before ages are settled. After that, a time that would matter is an error.
const MOST_HELD_BYTES: usize = 8 << 20;

/// The state of a pass.
pub struct Pass<'a, 't> {
    options: &'a ReadOptions,
    report: &'a Report,
    take: &'t mut dyn FnMut(ReadEvent) -> Result<()>,
    /// These three are the reader's.
    out: Option<&'t mut Output>,
    summary_depth: Option<&'t Cell<usize>>,
    census: &'t mut Census,
    selector: Selector<'a>,
    /// The lines that the main thread has parsed itself, and not yet handed on.
    store: LineStore,
    /// What ages count from, once that is settled.
    now: Option<i64>,
    /// Whether `now` was settled before the pass, so that no scan line can change it.
    is_now_given: bool,
    /// The valid lines that wait for `now` to be settled.
    held: Vec<u8>,
    /// The scan that is being read.
    scan: Summary,
    last_ended: Summary,
    faults_before_scan: u64,
    has_content: bool,
    /// Whether begin and end lines part the current file into scans.
    splits_blocks: bool,
    /// The current file's begin lines less its end lines. Its sign tells which kind is missing.
    open_blocks: i64,
    /// The place and the text of the first path without a slash.
    bare_name: Option<(String, String)>,
}

impl<'a, 't> Pass<'a, 't> {
    pub fn new(reader: &'t mut Reader<'a, '_>, take: &'t mut dyn FnMut(ReadEvent) -> Result<()>) -> Self {
        let Reader { options, report, now, summary_depth, .. } = *reader;
        Pass {
            options,
            report,
            take,
            out: reader.out.as_deref_mut(),
            summary_depth,
            census: &mut reader.census,
            selector: Selector::new(options, now.map(|now| Ages::at(now, options)).unwrap_or_default()),
            store: LineStore::default(),
            now,
            is_now_given: now.is_some(),
            held: Vec::new(),
            scan: Summary::default(),
            last_ended: Summary::default(),
            faults_before_scan: report.fault_count(),
            has_content: false,
            splits_blocks: false,
            open_blocks: 0,
            bare_name: None,
        }
    }

    /// See [`Reader::pass`].
    pub fn run(
        mut self,
        files: Vec<OsString>,
        sink: Option<WorkerSink>,
    ) -> Result<(Summary, Option<Indexed<'a>>)> {
        let has_many_scans = self.summary_depth.is_some();
        let is_alone = files.len() <= 1 || has_many_scans;
        let (mut input, mut to_walk) = (Input::open(files, self.report)?.checking(&SEAL), None);
        while input.next_file()? {
            (self.scan.file_name, self.scan.file_modified) = (self.report.file_name(), input.modified());
            self.splits_blocks = has_many_scans && input.is_stdin();
            // An empty file is a scan too, but no scan follows the last end line on stdin.
            self.has_content = true;
            if let Some((packed, is_walked)) =
                input.offer_file(|file| self.open_index(file, is_alone, sink.is_some()))
            {
                self.read_packed(&packed, !is_walked)?;
                to_walk = is_walked.then_some(packed);
            } else if self.read_until_settled(&mut input)? {
                self.read_with_workers(&mut input, sink)?;
            } else if input.is_empty_file() {
                // The shell leaves one when a command fails. An empty pipe is valid, since grep may match nothing.
                let warning = format!("{}: the file is empty, so it is no whole scan", self.scan.file_name);
                self.report.incomplete(EMPTY_FILE, warning);
            }
            self.check_blocks();
            if has_many_scans && self.has_content {
                self.end_scan()?;
                self.now = self.options.criteria.now;
            }
        }
        if !has_many_scans {
            self.end_scan()?;
        }
        Ok((self.last_ended, to_walk))
    }

    /// Reads in this thread, and gives true when the rest of the file can be left to workers. That is once
    /// the file is known to be dirs, and no later line can change what is made of another.
    fn read_until_settled(&mut self, input: &mut Input) -> Result<bool> {
        while let Some(mut lines) = input.next_lines()? {
            let ends_block = lines.ends_block();
            lines.try_for_each(|line| self.take_line(line))?;
            self.hand_on_lines()?;
            if ends_block && self.report.file_has_valid_line() && !self.waits_for_now() && !self.splits_blocks
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_with_workers(&mut self, input: &mut Input, sink: Option<WorkerSink>) -> Result<()> {
        let new_worker = |_| LineWorker::new(Selector::new(self.options, self.selector.ages.clone()), sink);
        let mut workers: Vec<LineWorker> = (0..self.options.threads).map(new_worker).collect();
        input.work_through(&mut workers, |piece, parsed| {
            parsed.failure.take().map_or(Ok(()), Err)?;
            (self.take)(ReadEvent::Lines(parsed.lines.lines(piece.bytes())))?;
            parsed.deferred.iter().try_for_each(|&position| self.take_line(piece.line(position)))?;
            self.hand_on_lines()
        })?;
        workers
            .into_iter()
            .try_for_each(|worker| worker.finish().map(|census| self.scan.census.absorb(&census)))
    }

    fn hand_on_lines(&mut self) -> Result<()> {
        if let Some(out) = self.out.as_mut().filter(|_| self.scan.is_format_2) {
            comment::begin_dirs(out)?;
        }
        (self.take)(ReadEvent::Lines(self.store.lines(b"")))?;
        self.store.clear();
        Ok(())
    }

    fn take_line(&mut self, line: Line) -> Result<()> {
        let text = line.text();
        let why = match format::parse_line(text, line.terminated)
            .and_then(|fields| self.take_sums(&fields, line))
        {
            Ok(()) if self.held.len() > MOST_HELD_BYTES => return self.settle_now(),
            Ok(()) => return Ok(()),
            Err(why) => why,
        };
        if let Some(comment) = Comment::parse(text) {
            if comment::has_error_cell(text) {
                return self.report.damaged(line, "a spreadsheet has put an error in place of a number");
            }
            return self.take_comment(comment, line);
        }
        let Some(comment) = Comment::joined(text) else { return self.report.damaged(line, why) };
        // Only dirs have such lines, so this is a cut file and not one of another format.
        self.report.valid_line();
        self.report.damaged(line, "the line was cut short, and another file was joined to it")?;
        self.take_comment(comment, line)
    }

    fn take_sums(&mut self, fields: &LineFields, line: Line) -> std::result::Result<(), &'static str> {
        if !line.terminated && self.open_blocks > 0 {
            return Err("the last line is cut short");
        }
        if self.waits_for_now() {
            // Whatever is held must be fit to be taken later, when its line number is no longer known.
            self.selector.check(fields)?;
            format::push_line(&mut self.held, &fields.sums, &fields.path, fields.tags);
        } else {
            self.selector.take(fields, &mut |entry| self.store.push(b"", entry))?;
        }
        self.report.valid_line();
        self.has_content = true;
        self.scan.is_format_2 |= !fields.tags.is_empty();
        if fields.is_bare_name {
            let name = || line.text().rsplit(|&byte| byte == b'\t').next().unwrap_or_default();
            self.bare_name.get_or_insert_with(|| (self.report.place(line.number), quote(name())));
        }
        self.warn_if_unterminated(line);
        Ok(())
    }

    /// Format 1 has no end line, so a missing LF is the only sign that a file may have been cut.
    fn warn_if_unterminated(&self, line: Line) {
        if !line.terminated && self.open_blocks == 0 && !line.text().trim_ascii().is_empty() {
            let place = self.report.place(line.number);
            self.report.warn(format_args!(
                "{place}: the last line lacks its line end; if the file was cut, data is missing"
            ));
        }
    }

    fn take_comment(&mut self, comment: Comment, line: Line) -> Result<()> {
        match comment {
            Comment::Begin(format) | Comment::End(format) if format > DIRS_FORMAT => {
                let place = self.report.place(line.number);
                return Err(Error::Failed(format!(
                    "{place}: this is dirs of format {format}, written by a later dirflame; upgrade to read it"
                )));
            }
            Comment::Begin(DIRS_FORMAT) => self.begin_block()?,
            // An end line without its LF was cut too, so it does not count.
            Comment::End(DIRS_FORMAT) if line.terminated => self.end_block()?,
            Comment::Scan(words) if line.terminated => match ScanLine::parse(words) {
                Ok(scan_line) => self.take_scan_line(scan_line, line)?,
                // Before any begin line it may be someone's own comment in a file of format 1.
                Err(why) if self.scan.is_format_2 => self.report.damaged(line, why)?,
                Err(_) => {}
            },
            Comment::Mark(reasons) => {
                self.report.pass_on_mark(reasons, line.number);
                self.has_content = true;
            }
            Comment::Remark if !line.terminated && is_start_of_begin_line(line) => {
                let warning =
                    format!("{}: the scan was cut short in its first line", self.report.place(line.number));
                self.report.incomplete("a scan was cut short", warning);
            }
            _ => {
                let is_wanted = |path: &Vec<u8>| self.options.under.reach(path) != Reach::Nothing;
                self.scan.moves.extend(
                    Move::parse(line.text()).filter(|moved| is_wanted(&moved.from) || is_wanted(&moved.to)),
                );
                self.warn_if_unterminated(line)
            }
        }
        Ok(())
    }

    fn begin_block(&mut self) -> Result<()> {
        if self.splits_blocks && (self.open_blocks != 0 || self.has_lines_or_faults()) {
            self.end_block_as_scan()?;
        }
        self.report.valid_line();
        (self.open_blocks, self.scan.is_format_2, self.has_content) = (self.open_blocks + 1, true, true);
        self.scan.begin_lines += 1;
        Ok(())
    }

    fn end_block(&mut self) -> Result<()> {
        self.open_blocks -= 1;
        if self.splits_blocks { self.end_block_as_scan() } else { Ok(()) }
    }

    fn has_lines_or_faults(&mut self) -> bool {
        self.scan.census.absorb(&self.selector.take_census());
        self.scan.census.lines > 0
            || !self.held.is_empty()
            || self.report.fault_count() > self.faults_before_scan
    }

    fn end_block_as_scan(&mut self) -> Result<()> {
        self.check_blocks();
        self.end_scan()?;
        self.now = self.options.criteria.now;
        Ok(())
    }

    /// Makes the result incomplete if the begin and end lines so far differ in number.
    fn check_blocks(&mut self) {
        let missing = match std::mem::take(&mut self.open_blocks) {
            0 => return,
            1.. => "an end line",
            _ => "a begin line",
        };
        let warning = format!("{}: {missing} is missing, so the scan was cut short", self.report.file_name());
        self.report.incomplete("a scan was cut short", warning);
    }

    fn take_scan_line(&mut self, scan_line: ScanLine, line: Line) -> Result<()> {
        self.scan.input_scan_lines.add(scan_line);
        let earliest = self.scan.input_scan_lines.earliest_time();
        match (self.now, earliest) {
            (Some(now), Some(time))
                if !self.is_now_given && time < now && Ages::at(time, self.options) != self.selector.ages =>
            {
                Err(Error::Failed(format!(
                    "{}: ages should count from this scan's time, but many lines came before it; add --now {}",
                    self.report.place(line.number),
                    format_iso(time)
                )))
            }
            _ => Ok(()),
        }
    }

    fn waits_for_now(&self) -> bool {
        self.now.is_none() && self.options.needs_ages()
    }

    /// Decides what ages count from, and takes the lines that waited for that.
    fn settle_now(&mut self) -> Result<()> {
        let scan_time = self.scan.input_scan_lines.earliest_time();
        let now = *self.now.insert(scan_time.unwrap_or_else(calendar::clock));
        self.selector.ages = Ages::at(now, self.options);
        if scan_time.is_none() && !self.held.is_empty() {
            let now = format_time(now);
            self.report.note(format_args!(
                "the scan has no time, so ages count from the clock, {now}; --now sets another"
            ));
        }
        for text in
            std::mem::take(&mut self.held).split(|&byte| byte == b'\n').filter(|text| !text.is_empty())
        {
            let taken = format::parse_line(text, true)
                .and_then(|fields| self.selector.take(&fields, &mut |entry| self.store.push(b"", entry)));
            taken.map_err(|why| Error::Failed(format!("{}: {why}", quote(text))))?;
        }
        Ok(())
    }

    fn end_scan(&mut self) -> Result<()> {
        if self.waits_for_now() {
            self.settle_now()?;
        }
        self.hand_on_lines()?;
        let next = Summary { file_name: self.scan.file_name.clone(), ..Summary::default() };
        let mut scan = std::mem::replace(&mut self.scan, next);
        scan.census.absorb(&self.selector.take_census());
        if let Some((place, name)) = self.bare_name.take().filter(|_| scan.census.has_absolute_path) {
            self.report.warn(format_args!(
                "{place}: {name} counts as a directory; if it is a row of totals, everything counts twice"
            ));
        }
        scan.is_format_2 |= !scan.census.lines_by_tag.is_empty();
        scan.scan_lines = scan.input_scan_lines.clone();
        self.options.record_in(&mut scan.scan_lines);
        scan.now = self.now.or(scan.input_scan_lines.earliest_time()).unwrap_or_else(calendar::clock);
        scan.has_under = self.options.under.paths().next().is_some();
        scan.months = self.selector.ages.explanations().collect();
        scan.is_complete = self.report.fault_count() == self.faults_before_scan;
        (self.take)(ReadEvent::ScanEnded(&scan))?;
        self.census.absorb(&scan.census);
        self.last_ended = scan;
        (self.faults_before_scan, self.has_content) = (self.report.fault_count(), false);
        Ok(())
    }
}

/// Whether a line may be a begin line that was cut. After other lines, a bare `#` is more likely a comment.
fn is_start_of_begin_line(line: Line) -> bool {
    BEGIN_LINE.as_bytes().starts_with(line.text()) && line.text().len() > if line.number == 1 { 0 } else { 2 }
}
