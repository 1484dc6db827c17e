//! The open scans, and the reading of one with the options that a question needs.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::file_list::FileList;
use super::{Reply, text_of};
use crate::browse::question::{Filter, GivenSelection};
use crate::browse::scan_file::{HeldFile, MEMORY_FOR_SUMS};
use crate::change::{Comparison, Moves};
use crate::cli::{Error, Report, Result, Tool};
use crate::dirs::tags;
use crate::rank::formats::Meaning;
use crate::scan::{Reader, Scan, Summary};
use crate::select::condition::Condition;
use crate::select::criteria::InputKind;
use crate::select::{KeptTags, ReadOptions};
use crate::sum::Builder;

/// Which scan a question is put to.
#[derive(Clone, Copy, PartialEq)]
pub enum ScanRole {
    New,
    Old,
    /// The new scan less the old one, once they have been compared.
    Diff,
}

/// How a question reads a scan.
#[derive(Clone, Copy, Default)]
pub struct ReadScope<'a> {
    /// The directories of `--under`. With none, all is read.
    pub under: &'a [Vec<u8>],
    pub filters: &'a [Filter],
    pub key: Option<&'a str>,
    pub depth: Option<usize>,
    pub tags: &'static [&'static str],
    pub keeps_left_out_lines: bool,
    /// Whether the selection of the command line is left aside.
    pub is_unselected: bool,
}

/// A scan that is ready to be walked.
#[derive(Clone, Copy)]
pub struct OpenScan<'a, 'r> {
    pub scan: &'a Scan<'r>,
    pub summary: &'a Summary,
    pub options: &'a ReadOptions,
    pub report: &'a Report,
    /// The list of the scan's files, if there is one.
    pub list: Option<&'a FileList>,
}

/// The outcome of comparing the scans. Each screen asks of the packed diff what it asks of the new scan. Until that is
/// made, the old scan is asked instead, which is quick, but knows no moves or recalls.
pub struct Compared {
    pub diff: HeldFile,
    pub moves: Moves,
    /// See [`Change::arrivals`](crate::change::Change::arrivals).
    pub arrivals: Vec<Vec<u8>>,
}

pub struct Scans {
    /// The new scan, and the old one if there is one, each with what a first reading learned of it.
    given: Vec<(Arc<HeldFile>, Summary)>,
    pub list: Option<FileList>,
    pub selection: GivenSelection,
    /// The options of the command line. Each question changes them in place and does not parse them anew, since the
    /// file of `--exclude-from` may be a pipe, which can be read only once.
    options: ReadOptions,
    tool: &'static Tool,
    /// Another thread sets this flag to end the reading early.
    pub cancel: Arc<AtomicBool>,
    /// It is set by another thread, unless the comparison fails.
    pub compared: Arc<OnceLock<Compared>>,
    /// The warnings and notes from reading the new scan, since this list was last emptied.
    pub messages: Vec<String>,
    /// The reasons for which readings have been incomplete, and the replies about them that are still to be sent.
    reasons: BTreeSet<String>,
    pub incomplete: Vec<Reply>,
}

impl Scans {
    /// Fails where `dirtop` would with these options, and `report` gets the same messages.
    pub fn open(
        files: Vec<HeldFile>,
        selection: GivenSelection,
        options: ReadOptions,
        report: &Report,
    ) -> Result<Scans> {
        let mut scans = Scans {
            given: Vec::new(),
            list: None,
            selection,
            options,
            tool: report.tool(),
            cancel: Arc::default(),
            compared: Arc::default(),
            messages: Vec::new(),
            reasons: BTreeSet::new(),
            incomplete: Vec::new(),
        };
        let under = scans.selection.under.clone();
        for (file, role) in files.into_iter().zip([ScanRole::New, ScanRole::Old]) {
            scans.given.push((file.into(), Summary::default()));
            // The directory of `--under` may be missing from the old scan, which is no error.
            let under = if role == ScanRole::New { &under[..] } else { &[] };
            let scope = ReadScope { under, depth: Some(0), ..ReadScope::default() };
            let summary = scans.try_read(role, scope, |opened| Ok(opened.summary.clone()))??;
            // Ages must count from one time in both scans, and on every screen.
            scans.options.criteria.now.get_or_insert(summary.now);
            scans.given[role as usize].1 = summary;
        }
        if let [(_, new), (_, old)] = &scans.given[..] {
            if [new, old].iter().any(|summary| Meaning::of(summary) != Meaning::Amounts) {
                return Err(Error::Usage("--before compares two scans, and one of these is a diff".into()));
            }
            scans.messages.extend(old.unlikeness(new).iter().map(|reason| format!("warning: {reason}")));
        }
        Ok(scans)
    }

    pub fn file(&self) -> &HeldFile {
        &self.given[0].0
    }

    pub fn summary(&self) -> &Summary {
        &self.given[0].1
    }

    pub fn old_summary(&self) -> Option<&Summary> {
        self.given.get(1).map(|old| &old.1)
    }

    /// The slow work of comparing the scans, for a thread of its own. It is `None` without an old scan.
    pub fn comparing(&self, comparison: Comparison) -> Option<impl FnOnce() -> Vec<Reply> + Send + use<>> {
        let (new, old) = (self.given[0].0.clone(), self.given.get(1)?.0.clone());
        let (under, threads, tool, compared) =
            (self.selection.under.clone(), self.options.threads, self.tool, self.compared.clone());
        Some(move || {
            let report = Report::in_background(tool, Arc::default());
            let outcome = compare(&comparison, [&new, &old], &under, threads, &report);
            let named = |text: &str| old.renamed_in(&new.renamed_in(text));
            let failure = outcome.map(|it| drop(compared.set(it))).err().map(|error| named(&text_of(error)));
            let incomplete = report.incomplete_reason().map(|reason| Reply::Incomplete(reason, Vec::new()));
            incomplete.into_iter().chain([Reply::Compared(failure)]).collect()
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
        role: ScanRole,
        scope: ReadScope,
        ask: impl FnOnce(OpenScan) -> Result<T>,
    ) -> Result<Option<T>> {
        self.try_read(role, scope, ask).map(Result::ok)
    }

    /// The inner error says that the scan has none of the directories.
    fn try_read<T>(
        &mut self,
        role: ScanRole,
        scope: ReadScope,
        ask: impl FnOnce(OpenScan) -> Result<T>,
    ) -> Result<Result<T>> {
        let mut unselected =
            ReadOptions { threads: self.options.threads, ..ReadOptions::keeping(KeptTags::AsChosen) };
        unselected.criteria.now = self.options.criteria.now;
        let (options, selection) = match scope.is_unselected {
            true => (&mut unselected, &GivenSelection::default()),
            false => (&mut self.options, &self.selection),
        };
        set_options(options, selection, scope)?;
        let file = match role {
            ScanRole::Diff => {
                check_old_tags(options, &self.given[1].1)?;
                &self.compared.get().expect("only a finished comparison is asked").diff
            }
            _ => &self.given[role as usize].0,
        };
        let report = &Report::in_background(self.tool, self.cancel.clone());
        let outcome = file.check(report).and_then(|()| {
            let builder = Builder::with_limit(MEMORY_FOR_SUMS, None, report)?;
            let (scan, summary) = &Reader::new(options, report).open_scan(vec![file.path()], builder)?;
            let list = self.list.as_ref().filter(|_| role == ScanRole::New);
            ask(OpenScan { scan, summary, options, report, list })
        });
        let is_unchanged = file.check(report);
        // A walk that was cut short may have ended without an error, but its sums are wrong.
        report.check_cancelled()?;
        let held = report.take_held().into_iter().filter(|message| !file.is_about_copy(message));
        let messages = Vec::from_iter(held.map(|message| file.renamed_in(&message)));
        if let Some(reason) = report.incomplete_reason().filter(|reason| self.reasons.insert(reason.clone()))
        {
            self.incomplete.push(Reply::Incomplete(reason, messages.clone()));
        }
        self.messages.extend(messages.into_iter().filter(|_| role == ScanRole::New));
        is_unchanged?;
        match outcome {
            Err(Error::Failed(text)) if options.under.has_missed_all() => {
                Ok(Err(Error::Failed(file.renamed_in(&text))))
            }
            Err(Error::Failed(text)) => Err(Error::Failed(file.renamed_in(&text))),
            outcome => outcome.map(Ok),
        }
    }
}

/// This is slow: it reads every line of both scans that is within `under`.
fn compare(
    comparison: &Comparison,
    [new, old]: [&HeldFile; 2],
    under: &[Vec<u8>],
    threads: usize,
    report: &Report,
) -> Result<Compared> {
    let mut options =
        ReadOptions { threads, keeps_left_out_lines: true, ..ReadOptions::keeping(KeptTags::AsChosen) };
    under.iter().try_for_each(|directory| options.under.add(directory))?;
    let change = comparison.run((old.path(), vec![new.path()]), &mut options, report);
    [new, old].iter().try_for_each(|scan| scan.check(report))?;
    let change = change?;
    // With the moves in the file, each screen would read them all again.
    let summary = Summary { moves: Vec::new(), ..change.summary() };
    let Scan::Tree(lines) = &change.lines else { unreachable!("a change is summed in a tree") };
    let diff = HeldFile::of_tree(lines, &summary, "the change".into(), threads, report)?;
    Ok(Compared { diff, moves: change.moves, arrivals: change.arrivals })
}

fn set_options(options: &mut ReadOptions, selection: &GivenSelection, scope: ReadScope) -> Result<()> {
    options.under = Default::default();
    options.criteria.conditions.clear();
    for (_, value) in selection.flags_with(scope.filters).iter().filter(|flag| flag.0 == "--where") {
        Condition::add_to(&mut options.criteria.conditions, value, InputKind::Dirs)?;
    }
    options.keys = Vec::from_iter(scope.key.map(String::from));
    (options.depth, options.keeps_left_out_lines) = (scope.depth, scope.keeps_left_out_lines);
    (options.kept_tags, options.needs_only_last_use) = (KeptTags::Only(scope.tags), true);
    scope.under.iter().try_for_each(|directory| options.under.add(directory))
}

/// By a tag that the old scan lacks, a diff would show everything as new.
fn check_old_tags(options: &ReadOptions, old: &Summary) -> Result<()> {
    let is_missing = |tag: &str| tag != "file" && old.census.lines > 0 && !old.census.has_tag(tag);
    let missing = options.needed_tags().into_iter().find(|(_, tag)| is_missing(tag));
    missing.map_or(Ok(()), |(option, tag)| Err(old.census.missing_tag(&option, tag)))
}
