//! Tells the user where the file of quotas and the scan do not fit together, so that no gap passes for a zero.

use std::collections::BTreeSet;

use super::scans::Coverage;
use super::{Kind, Quotas, Standing};
use crate::cli::{Report, Result};
use crate::dirs::scan_line::SELECT;
use crate::dirs::{Column, tags};
use crate::scan::Summary;
use crate::text::escape::printable;
use crate::text::units::with_commas;

const MOST_NAMES: usize = 10;

/// The first few names, and how many more there are. It is `None` if there is no name.
pub fn some_names(mut names: impl Iterator<Item = String>) -> Option<String> {
    let shown = Vec::from_iter(names.by_ref().take(MOST_NAMES)).join(", ");
    match names.count() {
        0 => Some(shown).filter(|shown| !shown.is_empty()),
        more => Some(format!("{shown} and {} more", with_commas(more))),
    }
}

pub fn tell(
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
