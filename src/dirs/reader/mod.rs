//! Reads dirs of either format from files or stdin.
//!
//! A [`pass`] goes through the files. It leaves the ordinary lines to [`worker`]s, in which a [`selector`]
//! applies the [`options`]. The lines that remain go to a [`Builder`], or to the tool itself.

mod ages;
mod census;
mod options;
mod pass;
mod selector;
mod shape;
mod summary;
mod under;
mod worker;

use std::ffi::OsString;

use ages::Ages;
pub use census::Census;
pub use options::{KeptTags, ReadOptions};
use pass::{Grouping, Pass};
pub use summary::Summary;
use worker::WorkerSink;

use super::parsed::ParsedLines;
use super::table::{Adder, Columns, Outbox};
use super::{Builder, Tree};
use crate::filter::escape::quote;
use crate::filter::units::with_commas;
use crate::filter::{Error, Output, Report, Result};

/// What a reader hands to a tool that takes the lines as they come.
pub enum Event<'a> {
    /// Some lines that were selected. There may be none.
    Lines(ParsedLines<'a>),
    /// The input has shown a begin line or a tag. This may be said many times.
    Format2,
    /// The lines since the last such event were one scan.
    ScanEnded(&'a Summary),
}

/// Reads a tool's whole input, once.
pub struct Reader<'r, 'o> {
    options: &'o ReadOptions,
    report: &'r Report,
    /// Where the begin line goes, for a tool that writes dirs.
    out: Option<&'o mut Output>,
    /// What ages count from, once a scan has settled that.
    now: Option<i64>,
    /// It covers every scan that has been read.
    census: Census,
}

impl<'r, 'o> Reader<'r, 'o> {
    pub fn new(options: &'o ReadOptions, report: &'r Report) -> Self {
        Reader { options, report, out: None, now: options.criteria.now, census: Census::default() }
    }

    /// For a tool that writes dirs: `out` gets the begin line as soon as the input shows format 2. After
    /// `--tag none` it does not, and the summaries say format 1.
    pub fn writing_to(self, out: &'o mut Output) -> Self {
        Reader { out: Some(out).filter(|_| !self.options.forces_format_1()), ..self }
    }

    /// Sums the files in a tree. `columns` picks what the tree keeps of a line's numbers.
    pub fn read_tree<const N: usize>(
        mut self,
        files: Vec<OsString>,
        mut builder: Builder<'r, N>,
        columns: impl Columns<N>,
    ) -> Result<(Tree<'r, N>, Summary)> {
        let summary = self.sum_into(&mut builder, files, &|table, batch| table.add(batch, &columns))?;
        self.finish()?;
        Ok((builder.finish()?, summary))
    }

    /// Sums an old scan and a new one in one tree, and warns if they are not alike. The summaries are in that order.
    pub fn read_pair<const N: usize>(
        mut self,
        (old, new): (OsString, Vec<OsString>),
        mut builder: Builder<'r, N>,
        old_columns: impl Columns<N>,
        new_columns: impl Columns<N>,
    ) -> Result<(Tree<'r, N>, [Summary; 2])> {
        if old == "-" && (new.is_empty() || new.contains(&old)) {
            return Err(Error::Usage("the old scan and the new one cannot both be stdin".into()));
        }
        let old = self.sum_into(&mut builder, vec![old], &|table, batch| table.add(batch, &old_columns))?;
        let new = self.sum_into(&mut builder, new, &|table, batch| table.add(batch, &new_columns))?;
        self.finish()?;
        old.unlikeness(&new).iter().for_each(|reason| self.report.warn(reason));
        Ok((builder.finish()?, [old, new]))
    }

    /// Hands the selected lines to `take`, in the main thread.
    pub fn read_lines(
        mut self,
        files: Vec<OsString>,
        mut take: impl FnMut(ParsedLines) -> Result<()>,
    ) -> Result<Summary> {
        let summary = self.read_one_scan(files, &mut take, None)?;
        self.finish().map(|()| summary)
    }

    /// Reads each file as a scan of its own, and on stdin each block from a begin line to its end line.
    /// Without `--now`, each scan's ages count from its own time.
    pub fn read_scans(
        mut self,
        files: Vec<OsString>,
        mut take: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let mut count_and_take = |event: Event| {
            if let Event::ScanEnded(summary) = event {
                self.census.absorb(&summary.census);
            }
            take(event)
        };
        Pass::new(self.options, self.now, self.report, &mut count_and_take).run(
            files,
            Grouping::ManyScans,
            None,
        )?;
        self.finish()
    }

    fn sum_into<const N: usize>(
        &mut self,
        builder: &mut Builder<'r, N>,
        files: Vec<OsString>,
        add: Adder<N>,
    ) -> Result<Summary> {
        builder.shared.threads = self.options.threads;
        let Builder { first, shared, .. } = builder;
        let mut in_main_thread = |lines: ParsedLines| shared.add_in_main_thread(first, lines, add);
        let deliver = |outbox: &mut Outbox| shared.deliver(outbox, add);
        let sink = WorkerSink { new_outbox: &|| shared.new_outbox(), deliver: &deliver };
        let summary = self.read_one_scan(files, &mut in_main_thread, Some(sink))?;
        shared.end_scan(first, add).map(|()| summary)
    }

    fn read_one_scan(
        &mut self,
        files: Vec<OsString>,
        take: &mut dyn FnMut(ParsedLines) -> Result<()>,
        sink: Option<WorkerSink>,
    ) -> Result<Summary> {
        let mut summary = Summary::default();
        let mut take_event = |event: Event| match event {
            Event::Lines(lines) => take(lines),
            Event::Format2 => self.out.as_mut().map_or(Ok(()), |out| out.begin_dirs()),
            Event::ScanEnded(ended) => {
                summary = ended.clone();
                Ok(())
            }
        };
        Pass::new(self.options, self.now, self.report, &mut take_event).run(
            files,
            Grouping::OneScan,
            sink,
        )?;
        summary.is_format_2 &= !self.options.forces_format_1();
        self.census.absorb(&summary.census);
        // Both sides of a comparison must be parted at the same month.
        if self.options.needs_ages() && summary.census.lines > 0 {
            self.now = Some(summary.now);
        }
        Ok(summary)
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
        self.options.under.check_matched(self.report)?;
        for condition in self.options.criteria.conditions.iter().filter(|_| self.census.lines > 0) {
            for value in condition.unseen_values() {
                self.report.note(format_args!("no line has the {} {}", condition.name, quote(value)));
            }
        }
        self.now.inspect(|&now| Ages::at(now, self.options).note_months(self.report));
        Ok(())
    }
}
