//! How any scan is read for quotas: which tags are kept, which input is refused, and whose files it has all of.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::{Kind, Quota, Quotas, Standing};
use crate::cli::{Error, Report, Result};
use crate::dirs::scan_line::SELECT;
use crate::dirs::{Column, tags};
use crate::scan::Summary;
use crate::select::{KeptTags, ReadOptions};
use crate::text::escape::printable;
use crate::text::units::with_commas;

const MOST_NAMES: usize = 10;

/// Each tag that is kept makes more lines, so only the tags for the kinds of quota in `quotas` are kept.
pub(super) fn read_options(
    quotas: &Quotas,
    more_tags: &'static [&'static str],
    threads: usize,
) -> ReadOptions {
    let all = || quotas.wanted.iter().chain(&quotas.unwanted);
    let is_needed =
        |kind| all().any(|quota| quota.kind == kind || (kind == Kind::Fileset && !quota.fileset.is_empty()));
    let kinds = Kind::CHOICES.into_iter().map(|choice| choice.1).filter(|&kind| is_needed(kind));
    let kept = Vec::from_iter(kinds.flat_map(Kind::tags).chain(more_tags).copied());
    ReadOptions { threads, needs_only_last_use: true, ..ReadOptions::keeping(KeptTags::Only(kept.leak())) }
}

pub(super) fn refuse_diff(summary: &Summary) -> Result<()> {
    if summary.input_scan_lines.is_diff() {
        return Err(Error::Failed(format!("{} is a diff; quotas need the scan itself", summary.file_name)));
    }
    Ok(())
}

/// Whose files a scan has all of.
pub(super) struct Coverage {
    /// The ways in which it was narrowed, each in words, and with the tag that it went by.
    limits: Vec<(String, String)>,
    /// The kinds of owner that it has no tag for.
    untagged: Vec<Kind>,
}

impl Coverage {
    pub fn of(summary: &Summary, quotas: &Quotas) -> Coverage {
        // A report gives the usage, so there the reader's own options only narrow the advice.
        let lines = if quotas.is_kept_table { &summary.scan_lines } else { &summary.input_scan_lines };
        let tag_of = |condition: &[u8]| {
            printable(condition.split(|byte| b"!=".contains(byte)).next().unwrap_or_default())
        };
        let part = |(tag, value)| {
            (format!("is the part of {}={}", printable(tag), printable(value)), printable(tag))
        };
        let mut limits = Vec::from_iter(lines.parts().map(part));
        for line in lines.iter() {
            let Some(selection) = line.get(SELECT) else { continue };
            let words = format!("holds only a selection ({})", printable(selection));
            // After `--under`, a scan is like one that was made of that directory.
            let options = selection.strip_prefix(b"--").unwrap_or(selection).split_str(" --");
            for option in options.filter(|option| !option.starts_with(b"under ")) {
                limits.push((words.clone(), option.strip_prefix(b"where ").map(tag_of).unwrap_or_default()));
            }
        }
        let is_untagged =
            |kind: &Kind| *kind != Kind::Path && !kind.tags().iter().any(|tag| summary.census.has_tag(tag));
        Coverage {
            limits,
            untagged: Kind::CHOICES.into_iter().map(|choice| choice.1).filter(is_untagged).collect(),
        }
    }

    pub fn has_all_of(&self, quota: &Quota) -> bool {
        let lacks_filesets = !quota.fileset.is_empty() && self.untagged.contains(&Kind::Fileset);
        self.lacks_some_of(quota).is_none() && !self.untagged.contains(&quota.kind) && !lacks_filesets
    }

    /// Why the scan may have only some of a quota's files, as what follows "the scan".
    fn lacks_some_of(&self, quota: &Quota) -> Option<&str> {
        self.limits.iter().find(|(_, tag)| !quota.is_told_by(tag)).map(|(words, _)| &words[..])
    }
}

/// The first few names, and how many more there are. It is `None` if there is no name.
pub fn some_names(mut names: impl Iterator<Item = String>) -> Option<String> {
    let shown = Vec::from_iter(names.by_ref().take(MOST_NAMES)).join(", ");
    match names.count() {
        0 => Some(shown).filter(|shown| !shown.is_empty()),
        more => Some(format!("{shown} and {} more", with_commas(more))),
    }
}

/// Tells the user where the file of quotas and the scan do not fit together, so that no gap passes for a zero.
pub(super) fn tell_mismatches(
    quotas: &Quotas,
    standings: &[Standing],
    unlisted: &BTreeSet<(Kind, Vec<u8>)>,
    summary: &Summary,
    report: &Report,
) -> Result<()> {
    let (file, census) = (&quotas.file_name, &summary.census);
    let coverage = Coverage::of(summary, quotas);
    for kind in coverage.untagged.iter().filter(|&&kind| standings.iter().any(|one| one.quota.kind == kind)) {
        let name = kind.name();
        if quotas.is_kept_table {
            return Err(census.missing_tag(&format!("a limit on a {name}"), name));
        }
        report.warn(format_args!(
            "the scan has no tag {name}, so it tells nothing of those quotas; scan with --tag all"
        ));
    }
    let labels = |test: &dyn Fn(&Standing) -> bool| {
        some_names(standings.iter().filter(|one| test(one)).map(|one| one.quota.label()))
    };
    let unknown = if quotas.is_kept_table { "their usage" } else { "what they could free" };
    let is_cut = |one: &Standing| coverage.lacks_some_of(&one.quota).is_some();
    if let Some((how, names)) =
        standings.iter().find_map(|one| coverage.lacks_some_of(&one.quota)).zip(labels(&is_cut))
    {
        report.warn(format_args!("the scan {how}, so for {names}, {unknown} is unknown; use the whole scan"));
    }
    // An owner who has no files is rightly missing from a scan.
    let is_missing = |one: &Standing| {
        let is_unused = [one.quota.space.used, one.quota.files.used] == [Some(0); 2];
        one.scanned.is_none() && !is_unused && !is_cut(one) && !coverage.untagged.contains(&one.quota.kind)
    };
    if let Some(names) = labels(&is_missing) {
        report.warn(format_args!(
            "the scan has nothing of {names}, so {unknown} is unknown; check the names in {file}, and that the scan covers them"
        ));
    }
    let label =
        |(kind, value): &(Kind, Vec<u8>)| format!("{} {}", kind.name(), printable(&tags::unescaped(value)));
    if let Some(names) = some_names(unlisted.iter().map(label)) {
        report.note(format_args!("{file} has no row for these owners in the scan: {names}"));
    }
    let tops = summary.input_scan_lines.tops();
    let is_above_scan = |one: &Standing| {
        let path = &one.quota.name;
        one.quota.kind == Kind::Path && tops.lie_below(path)
    };
    if let Some(names) = labels(&is_above_scan) {
        report.note(format_args!(
            "the scan starts beneath {names}, so whatever lies beside its top is not counted"
        ));
    }
    let is_under = |selection: &String| quotas.is_kept_table && selection.contains("--under ");
    if let Some(selection) = summary.scan_lines.describe(SELECT).filter(is_under) {
        report
            .warn(format_args!("the scan holds only a selection ({selection}), so usage is what lies there"));
    }
    let differs = |one: &Standing| {
        let both = one.scanned.zip(one.quota.space.used);
        both.is_some_and(|(sums, used)| Column::Kb.of(&sums).abs_diff(used.into()) * 10 > used.into())
    };
    if let Some(names) = labels(&differs) {
        report.note(format_args!(
            "the scan and the report differ by over a tenth for {names}; the usual causes are replicas, changes since \
             the scan, a scan of only a part, and counts that need mmcheckquota"
        ));
    }
    Ok(())
}
