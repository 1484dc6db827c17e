//! Opens a scan: dirs of either format, as text or packed, from files or stdin.
//!
//! | a tool that needs | calls |
//! |---|---|
//! | a scan to walk | [`Reader::open_scan`] |
//! | two scans, side by side | [`PairReader::read`], through `change` |
//! | the lines as they come | [`Reader::read_lines`], or [`Reader::read_verbatim`] for their very bytes |
//!
//! A `pass` goes through the files, and leaves the ordinary lines to `worker`s, which select among them. The lines
//! that remain are summed in a tree, or go to the tool itself. Of a packed file, only the blocks that can change
//! the answer are read.

mod in_step;
mod pass;
mod source;
mod summary;
mod worker;

use std::cell::Cell;
use std::ffi::OsString;

pub use in_step::{PairFiles, PairReader, Side};
use pass::Pass;
pub use source::Scan;
pub use summary::Summary;
use worker::WorkerSink;

use crate::cli::{Output, Report, Result};
use crate::dirs::parsed::ParsedLines;
use crate::dirs::{Census, SumsLine, widened};
use crate::pack::indexed::Indexed;
use crate::select::ReadOptions;
use crate::select::ages::{Ages, warn_of_short_ages};
use crate::select::criteria::InputKind;
use crate::sum::Builder;
use crate::sum::table::{Adder, Outbox};
use crate::text::Line;
use crate::text::escape::quote;
use crate::text::units::with_commas;

/// Why a result is incomplete if a file of no bytes was given as a scan.
pub const EMPTY_FILE: &str = "a scan was empty";

/// What a reader hands to a tool that takes the lines as they come.
pub enum ReadEvent<'a> {
    /// Some lines that were selected. There may be none.
    Lines(ParsedLines<'a>),
    /// The lines since the last such event were one scan.
    ScanEnded(&'a Summary),
}

/// The taker of events for a tool that reads one scan.
pub fn only_lines(mut take: impl FnMut(ParsedLines) -> Result<()>) -> impl FnMut(ReadEvent) -> Result<()> {
    move |event| if let ReadEvent::Lines(lines) = event { take(lines) } else { Ok(()) }
}

/// What the reader made of a line, for a tool that keeps the text as it is.
pub enum Reading<'a> {
    Sums(SumsLine<'a>),
    /// The line has sums, and its tags are not checked yet. The tool says whether it knows those tags and has taken the
    /// line. If not, the line is checked and comes again.
    Unchecked(SumsLine<'a>),
    /// The line has sums, but it or a line before it gets a warning.
    DoubtfulSums,
    /// The line is a comment, or is damaged.
    NoSums,
}

/// Reads a tool's whole input, once.
pub struct Reader<'r, 'o> {
    options: &'r ReadOptions,
    report: &'r Report,
    /// Where the begin line goes, for a tool that writes dirs.
    out: Option<&'o mut Output>,
    /// What ages count from, once a scan has settled that.
    now: Option<i64>,
    /// See [`Reader::scan_by_scan`].
    summary_depth: Option<&'o Cell<usize>>,
    /// Whether an earlier reading has checked the options against the input.
    is_checked: bool,
    /// The census of all the scans that have been read.
    census: Census,
}

impl<'r, 'o> Reader<'r, 'o> {
    pub fn new(options: &'r ReadOptions, report: &'r Report) -> Self {
        let (now, census) = (options.criteria.now, Census::default());
        Reader { options, report, out: None, now, summary_depth: None, is_checked: false, census }
    }

    /// For a tool that writes dirs: `out` gets the begin line as soon as the input shows format 2. After
    /// `--tag none` it does not, and the summaries say format 1.
    pub fn writing_to(self, out: &'o mut Output) -> Self {
        Reader { out: Some(out).filter(|_| !self.options.forces_format_1()), ..self }
    }

    /// Each file is a scan of its own, and on stdin so is each block from a begin line to its end line.
    /// Without `--now`, each scan's ages count from its own time.
    /// Of a packed file, a subtree at `depth` or deeper may come as its summary. The tool may change that as it reads.
    pub fn scan_by_scan(self, depth: &'o Cell<usize>) -> Self {
        Reader { summary_depth: Some(depth), ..self }
    }

    /// For a scan that a [`PairReader`] has read, with ages that count from `now`.
    pub fn again(self, now: Option<i64>) -> Self {
        Reader { now, is_checked: true, ..self }
    }

    /// Opens the input for a report. A packed file is left to be read by the walks; anything else is summed
    /// in `builder`.
    pub fn open_scan(
        mut self,
        files: Vec<OsString>,
        mut builder: Builder<'r, 3>,
    ) -> Result<(Scan<'r>, Summary)> {
        builder.shared.threads = self.options.threads;
        let Builder { first, shared, .. } = &mut builder;
        let add: Adder<3> = &|table, batch| table.add(batch, &widened);
        let deliver = |outbox: &mut Outbox| shared.deliver(outbox, add);
        let sink = WorkerSink { new_outbox: &|| shared.new_outbox(), deliver: &deliver };
        let mut in_main_thread = only_lines(|lines| shared.add_in_main_thread(first, lines, add));
        let (summary, packed) = self.pass(files, &mut in_main_thread, Some(sink))?;
        drop(in_main_thread);
        shared.end_scan(first, add)?;
        self.finish()?;
        let Some(packed) = packed else { return Ok((Scan::Tree(builder.finish()?), summary)) };
        Ok((Scan::Packed(packed.into()), summary))
    }

    /// Hands the selected lines to `take`, in the main thread, and gives the summary of the last scan.
    pub fn read_lines(
        mut self,
        files: Vec<OsString>,
        mut take: impl FnMut(ReadEvent) -> Result<()>,
    ) -> Result<Summary> {
        let (summary, _) = self.pass(files, &mut take, None)?;
        self.finish().map(|()| summary)
    }

    /// Shows `keep` every line as it stands in the input. The options must select every line as it is.
    pub fn read_verbatim(
        mut self,
        files: Vec<OsString>,
        mut keep: impl FnMut(Line, Reading) -> Result<bool>,
    ) -> Result<()> {
        Pass::new(&mut self, &mut |_| Ok(())).run_verbatim(files, &mut keep)
    }

    /// With a `sink`, it gives back a packed file that is the whole input and can be walked, in place of its lines.
    fn pass(
        &mut self,
        files: Vec<OsString>,
        take: &mut dyn FnMut(ReadEvent) -> Result<()>,
        sink: Option<WorkerSink>,
    ) -> Result<(Summary, Option<Indexed<'r>>)> {
        let (mut summary, packed) = Pass::new(self, take).run(files, sink)?;
        if self.summary_depth.is_none() {
            summary.is_format_2 &= !self.options.forces_format_1();
            summary.overlap().inspect(|warning| self.report.warn(warning));
            // Ages must count from one time on both sides of a comparison.
            if self.options.needs_ages() && summary.census.lines > 0 {
                self.now = Some(summary.now);
            }
        }
        Ok((summary, packed))
    }

    /// Checks the options against what the input turned out to have. A misspelling must not look like no data.
    fn finish(&self) -> Result<()> {
        if self.is_checked {
            return Ok(());
        }
        // A scan has the tag `file` only where it has large files, so its absence means nothing.
        let mut checked = vec!["file"];
        for (option, tag) in &self.options.needed_tags() {
            if checked.contains(tag) {
                continue;
            }
            checked.push(tag);
            match self.census.lines_without(tag) {
                0 => {}
                lacking if self.census.has_tag(tag) => self.report.warn(format_args!(
                    "{option}: {} of {} lines have no tag {tag}; for them it counts as empty",
                    with_commas(lacking),
                    with_commas(self.census.lines)
                )),
                _ => return Err(self.census.missing_tag(option, tag)),
            }
        }
        self.options.under.report_unmatched(InputKind::Dirs, self.report)?;
        self.options.exclusions.report_unmatched(InputKind::Dirs, self.report);
        for condition in self.options.criteria.conditions.iter().filter(|_| self.census.lines > 0) {
            for value in condition.unseen_values() {
                self.report.note(format_args!("no line has the {} {}", condition.name, quote(value)));
            }
        }
        self.now.inspect(|&now| Ages::at(now, self.options).note_months(self.report));
        warn_of_short_ages(self.options, self.report);
        Ok(())
    }
}
