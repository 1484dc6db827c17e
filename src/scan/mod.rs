//! Opens a scan: dirs of either format, as text or packed, from files or stdin.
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

use crate::dirs::comment;
use crate::pack::indexed::Indexed;
use crate::select::ReadOptions;
use crate::select::ages::{Ages, warn_of_short_ages};
pub use in_step::{PairFiles, PairReader, Side, reopen};
use pass::{Grouping, IndexUse, Pass};
pub use source::Scan;
pub use summary::Summary;
use worker::WorkerSink;

use crate::cli::{Output, Report, Result};
use crate::dirs::parsed::ParsedLines;
use crate::dirs::{Census, SumsLine, widened};
use crate::select::criteria::InputKind;
use crate::sum::table::{Adder, Columns, Outbox};
use crate::sum::{Builder, Tree};
use crate::text::Line;
use crate::text::escape::quote;
use crate::text::units::with_commas;

/// Why a result is incomplete if a file of no bytes was given as a scan.
pub const EMPTY_FILE: &str = "a scan was empty";

/// What a reader hands to a tool that takes the lines as they come.
pub enum ReadEvent<'a> {
    /// Some lines that were selected. There may be none.
    Lines(ParsedLines<'a>),
    /// The input has shown a begin line or a tag. This may be said many times.
    Format2,
    /// The lines since the last such event were one scan.
    ScanEnded(&'a Summary),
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
    /// The census of all the scans that have been read.
    census: Census,
}

impl<'r, 'o> Reader<'r, 'o> {
    pub fn new(options: &'r ReadOptions, report: &'r Report) -> Self {
        Reader { options, report, out: None, now: options.criteria.now, census: Census::default() }
    }

    /// For a tool that writes dirs: `out` gets the begin line as soon as the input shows format 2. After
    /// `--tag none` it does not, and the summaries say format 1.
    pub fn writing_to(self, out: &'o mut Output) -> Self {
        Reader { out: Some(out).filter(|_| !self.options.forces_format_1()), ..self }
    }

    /// Opens the input for a report. A packed file is left to be read by the walks; anything else is summed
    /// in `builder`.
    pub fn open_scan(
        mut self,
        files: Vec<OsString>,
        mut builder: Builder<'r, 3>,
    ) -> Result<(Scan<'r>, Summary)> {
        let add: Adder<3> = &|table, batch| table.add(batch, &widened);
        let (summary, packed) =
            self.sum_into(&mut builder, files, add, IndexUse::Walk, &mut |_| Ok(false))?;
        self.finish()?;
        let Some(packed) = packed else { return Ok((Scan::Tree(builder.finish()?), summary)) };
        Ok((Scan::Packed(packed.into()), summary))
    }

    /// Shows `keep` every line as it stands in the input. The options must select every line as it is.
    pub fn read_verbatim(
        self,
        files: Vec<OsString>,
        mut keep: impl FnMut(Line, Reading) -> Result<bool>,
    ) -> Result<()> {
        Pass::new(self.options, self.now, self.report, &mut |_| Ok(())).run_verbatim(files, &mut keep)
    }

    /// Sums the files in a tree. `columns` picks what the tree keeps of a line's numbers.
    pub fn read_tree<const N: usize>(
        mut self,
        files: Vec<OsString>,
        mut builder: Builder<'r, N>,
        columns: impl Columns<N>,
    ) -> Result<(Tree<'r, N>, Summary)> {
        let add: Adder<N> = &|table, batch| table.add(batch, &columns);
        let (summary, _) =
            self.sum_into(&mut builder, files, add, IndexUse::Lines(None), &mut |_| Ok(false))?;
        self.finish()?;
        Ok((builder.finish()?, summary))
    }

    /// Hands the selected lines to `take`, in the main thread.
    pub fn read_lines(
        mut self,
        files: Vec<OsString>,
        mut take: impl FnMut(ParsedLines) -> Result<()>,
    ) -> Result<Summary> {
        let (summary, _) = self.read_one_scan(files, &mut take, None, IndexUse::Lines(None))?;
        self.finish().map(|()| summary)
    }

    /// Reads each file as a scan of its own, and on stdin each block from a begin line to its end line.
    /// Without `--now`, each scan's ages count from its own time.
    /// Of a packed file, a subtree at `depth` or deeper may come as its summary. `take` may change that depth.
    pub fn read_scans(
        mut self,
        files: Vec<OsString>,
        depth: &Cell<usize>,
        mut take: impl FnMut(ReadEvent) -> Result<()>,
    ) -> Result<()> {
        let mut count_and_take = |event: ReadEvent| {
            if let ReadEvent::ScanEnded(summary) = event {
                self.census.absorb(&summary.census);
            }
            take(event)
        };
        Pass::new(self.options, self.now, self.report, &mut count_and_take).run(
            files,
            Grouping::ManyScans,
            None,
            IndexUse::Lines(Some(depth)),
        )?;
        self.finish()
    }

    /// `intercept` sees the lines that the main thread gets, and says whether it has taken them.
    fn sum_into<const N: usize>(
        &mut self,
        builder: &mut Builder<'r, N>,
        files: Vec<OsString>,
        add: Adder<N>,
        index_use: IndexUse,
        intercept: &mut dyn FnMut(ParsedLines) -> Result<bool>,
    ) -> Result<(Summary, Option<Indexed<'r>>)> {
        builder.shared.threads = self.options.threads;
        let Builder { first, shared, .. } = builder;
        let mut in_main_thread = |lines: ParsedLines| {
            if intercept(lines)? { Ok(()) } else { shared.add_in_main_thread(first, lines, add) }
        };
        let deliver = |outbox: &mut Outbox| shared.deliver(outbox, add);
        let sink = WorkerSink { new_outbox: &|| shared.new_outbox(), deliver: &deliver };
        let read = self.read_one_scan(files, &mut in_main_thread, Some(sink), index_use)?;
        shared.end_scan(first, add).map(|()| read)
    }

    fn read_one_scan(
        &mut self,
        files: Vec<OsString>,
        take: &mut dyn FnMut(ParsedLines) -> Result<()>,
        sink: Option<WorkerSink>,
        index_use: IndexUse,
    ) -> Result<(Summary, Option<Indexed<'r>>)> {
        let mut summary = Summary::default();
        let mut take_event = |event: ReadEvent| match event {
            ReadEvent::Lines(lines) => take(lines),
            ReadEvent::Format2 => self.out.as_mut().map_or(Ok(()), |out| comment::begin_dirs(out)),
            ReadEvent::ScanEnded(ended) => {
                summary = ended.clone();
                Ok(())
            }
        };
        let packed = Pass::new(self.options, self.now, self.report, &mut take_event).run(
            files,
            Grouping::OneScan,
            sink,
            index_use,
        )?;
        summary.is_format_2 &= !self.options.forces_format_1();
        self.census.absorb(&summary.census);
        summary.overlap().inspect(|warning| self.report.warn(warning));
        // Ages must count from one time on both sides of a comparison.
        if self.options.needs_ages() && summary.census.lines > 0 {
            self.now = Some(summary.now);
        }
        Ok((summary, packed))
    }

    /// Checks the options against what the input turned out to have. A misspelling must not look like no data.
    fn finish(&self) -> Result<()> {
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
