//! How any scan is read for quotas: which tags are kept, and which input is refused.

use super::{Kind, Quotas};
use crate::cli::{Error, Result};
use crate::dirs::scan_line::{BEFORE, NEGATED};
use crate::scan::Summary;
use crate::select::{KeptTags, ReadOptions};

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
    if summary.input_scan_lines.has(BEFORE) || summary.input_scan_lines.has(NEGATED) {
        return Err(Error::Failed(format!("{} is a diff; quotas need the scan itself", summary.file_name)));
    }
    Ok(())
}
