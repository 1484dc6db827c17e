//! The open scans, and the reading of one with the options that a question needs.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::{Reply, text_of};
use crate::browse::question::{Filter, Selection};
use crate::browse::source::Source;
use crate::change::Comparison;
use crate::cli::{Error, Report, Result, Tool};
use crate::dirs::moved::Move;
use crate::dirs::{tags, widened};
use crate::rank::formats::Meaning;
use crate::scan::{Reader, Scan, Summary};
use crate::select::condition::Condition;
use crate::select::criteria::InputKind;
use crate::select::{KeptTags, ReadOptions};
use crate::sum::Builder;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    New,
    Old,
}

/// How a question reads a scan.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// The directories of `--under`. With none, all is read.
    pub under: &'a [Vec<u8>],
    pub filters: &'a [Filter],
    pub key: Option<&'a str>,
    pub depth: Option<usize>,
    pub tags: &'static [&'static str],
    pub keeps_left_out_lines: bool,
    /// Whether even the selection of the command line is left aside.
    pub is_unselected: bool,
}

/// A scan that is ready to be walked.
pub struct Opened<'a, 'r> {
    pub scan: &'a Scan<'r>,
    pub summary: &'a Summary,
    pub options: &'a ReadOptions,
    pub report: &'a Report,
}

pub struct Scans {
    /// The new scan, and the old one if there is one, each with what a first reading learned of it.
    sides: Vec<(Source, Summary)>,
    pub selection: Selection,
    /// The options of the command line. Each question changes them in place and does not parse them anew, since the
    /// file of `--exclude-from` may be a pipe, which can be read only once.
    options: ReadOptions,
    tool: &'static Tool,
    /// Another thread sets this flag to end the reading early.
    pub cancel: Arc<AtomicBool>,
    /// The moves since the old scan, once another thread has found them.
    pub moves: Arc<OnceLock<Vec<Move>>>,
    /// The warnings and notes from reading the new scan, since this list was last emptied.
    pub messages: Vec<String>,
    /// The reasons for which readings have been incomplete, and the replies about them that are still to be sent.
    reasons: BTreeSet<String>,
    pub incomplete: Vec<Reply>,
}

impl Scans {
    /// Fails where `dirtop` would with these options, and `report` gets the same messages.
    pub fn open(
        sources: Vec<Source>,
        selection: Selection,
        options: ReadOptions,
        report: &Report,
    ) -> Result<Scans> {
        let (tool, cancel, moves) = (report.tool(), Arc::default(), Arc::default());
        let mut scans = Scans {
            sides: Vec::new(),
            selection,
            options,
            tool,
            cancel,
            moves,
            messages: Vec::new(),
            reasons: BTreeSet::new(),
            incomplete: Vec::new(),
        };
        let under = scans.selection.under.clone();
        for (source, side) in sources.into_iter().zip([Side::New, Side::Old]) {
            scans.sides.push((source, Summary::default()));
            // The directory of `--under` may be missing from the old scan, which is no error.
            let under = if side == Side::New { &under[..] } else { &[] };
            let reading = Reading { under, depth: Some(0), ..Reading::default() };
            let summary = scans.read_or_fail(side, reading, |opened| Ok(opened.summary.clone()))?;
            // Ages must count from one time in both scans, and on every screen.
            scans.options.criteria.now.get_or_insert(summary.now);
            scans.sides[side as usize].1 = summary;
        }
        if let [(_, new), (_, old)] = &scans.sides[..] {
            if [new, old].iter().any(|summary| Meaning::of(summary) != Meaning::Amounts) {
                return Err(Error::Usage("--before compares two scans, and one of these is a diff".into()));
            }
            scans.messages.extend(old.unlikeness(new).iter().map(|reason| format!("warning: {reason}")));
        }
        Ok(scans)
    }

    pub fn source(&self) -> &Source {
        &self.sides[0].0
    }

    pub fn summary(&self) -> &Summary {
        &self.sides[0].1
    }

    pub fn old_summary(&self) -> Option<&Summary> {
        self.sides.get(1).map(|side| &side.1)
    }

    /// The slow work of finding the moves, for a thread of its own. It is `None` without an old scan.
    pub fn search_for_moves(&self) -> Option<impl FnOnce() -> Reply + Send + use<>> {
        let paths = [self.source().path(), self.sides.get(1)?.0.path()];
        let (under, tool, moves) = (self.selection.under.clone(), self.tool, self.moves.clone());
        Some(move || {
            let report = Report::in_background(tool, Arc::default());
            let found = find_moves(paths, &under, &report).map(|found| drop(moves.set(found)));
            let doubt =
                report.incomplete_reason().map(|reason| format!("some may be missed, since {reason}"));
            Reply::MovesFound(found.err().map(text_of).or(doubt))
        })
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }

    /// Whether some lines are left out by their tags or names, here or when the scan was split.
    pub fn leaves_lines_out(&self, filters: &[Filter]) -> bool {
        let selects = self.selection.flags_with(filters).iter().any(|(flag, _)| flag != "--now");
        selects || self.summary().census.has_tag(tags::LEFT_OUT)
    }

    /// Whether sums alone take much less reading than sums with their tags.
    pub fn has_quick_sums(&self, filters: &[Filter]) -> bool {
        let summary = self.summary();
        !self.leaves_lines_out(filters) && summary.is_format_2 && Meaning::of(summary) == Meaning::Amounts
    }

    /// Gives `None` if the scan has none of the directories.
    pub fn read<T>(
        &mut self,
        side: Side,
        reading: Reading,
        ask: impl FnOnce(Opened) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.read_or_fail(side, reading, ask) {
            Err(Error::Failed(_)) if self.options.under.has_missed_all() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn read_or_fail<T>(
        &mut self,
        side: Side,
        reading: Reading,
        ask: impl FnOnce(Opened) -> Result<T>,
    ) -> Result<T> {
        let selecting = reading.is_unselected.then(|| {
            let plain =
                ReadOptions { threads: self.options.threads, ..ReadOptions::keeping(KeptTags::AsChosen) };
            std::mem::replace(&mut self.options, plain)
        });
        let report = Report::in_background(self.tool, self.cancel.clone());
        let outcome = self.set_options(reading).and_then(|()| {
            let (options, files) = (&self.options, vec![self.sides[side as usize].0.path()]);
            let (scan, summary) =
                Reader::new(options, &report).open_scan(files, Builder::new(&report), widened)?;
            ask(Opened { scan: &scan, summary: &summary, options, report: &report })
        });
        if let Some(selecting) = selecting {
            self.options = ReadOptions { under: std::mem::take(&mut self.options.under), ..selecting };
        }
        // A walk that was cut short may have ended without an error, but its sums are wrong.
        report.check_cancelled()?;
        let source = &self.sides[side as usize].0;
        let held = report.take_held().into_iter().filter(|message| !source.is_about_copy(message));
        let messages = Vec::from_iter(held.map(|message| source.renamed_in(&message)));
        if let Some(reason) = report.incomplete_reason().filter(|reason| self.reasons.insert(reason.clone()))
        {
            self.incomplete.push(Reply::Incomplete(reason, messages.clone()));
        }
        self.messages.extend(messages.into_iter().filter(|_| side == Side::New));
        outcome.map_err(|error| match error {
            Error::Failed(text) => Error::Failed(source.renamed_in(&text)),
            other => other,
        })
    }

    fn set_options(&mut self, reading: Reading) -> Result<()> {
        let options = &mut self.options;
        options.under = Default::default();
        options.criteria.conditions.clear();
        for (flag, value) in self.selection.flags_with(reading.filters) {
            if flag == "--where" && !reading.is_unselected {
                Condition::add_to(&mut options.criteria.conditions, &value, InputKind::Dirs)?;
            }
        }
        options.keys = Vec::from_iter(reading.key.map(String::from));
        (options.depth, options.keeps_left_out_lines) = (reading.depth, reading.keeps_left_out_lines);
        (options.kept_tags, options.needs_only_last_use) = (KeptTags::Only(reading.tags), true);
        reading.under.iter().try_for_each(|directory| options.under.add(directory))
    }
}

/// This is slow: it reads every line of both scans that is within `under`.
fn find_moves([new, old]: [OsString; 2], under: &[Vec<u8>], report: &Report) -> Result<Vec<Move>> {
    let mut options = ReadOptions { threads: 1, ..ReadOptions::keeping(KeptTags::Only(&[])) };
    under.iter().try_for_each(|directory| options.under.add(directory))?;
    let comparison = Comparison { finds_moves: Some(true), ..Comparison::default() };
    let moves = comparison.run((old, vec![new]), &mut options, report)?.moves;
    Ok(moves.iter().filter(|moved| moved.from.ends_with(b"/")).cloned().collect())
}
