//! How any scan is read for quotas: which tags are kept, which input is refused, and whose files it has all of.

use bstr::ByteSlice;

use super::{Kind, Quota, Quotas};
use crate::cli::{Error, Result};
use crate::dirs::scan_line::{BEFORE, NEGATED, SELECT};
use crate::scan::Summary;
use crate::select::{KeptTags, ReadOptions};
use crate::text::escape::printable;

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

/// The ways in which a scan was narrowed, each in words, and with the tag that it went by.
pub(super) struct Coverage(Vec<(String, String)>);

impl Coverage {
    pub fn of(summary: &Summary, quotas: &Quotas) -> Coverage {
        // A report gives the usage, so there the reader's own options only narrow the advice.
        let lines = if quotas.is_kept_table { &summary.scan_lines } else { &summary.input_scan_lines };
        let tag_of = |condition: &[u8]| {
            printable(condition.split(|byte| b"!=".contains(byte)).next().unwrap_or_default())
        };
        let mut limits = Vec::new();
        for line in lines.iter() {
            limits.extend(
                line.get("part").map(|part| (format!("is the part of {}", printable(part)), tag_of(part))),
            );
            let Some(selection) = line.get(SELECT) else { continue };
            let words = format!("holds only a selection ({})", printable(selection));
            // After `--under`, a scan is like one that was made of that directory.
            let options = selection.strip_prefix(b"--").unwrap_or(selection).split_str(" --");
            for option in options.filter(|option| !option.starts_with(b"under ")) {
                limits.push((words.clone(), option.strip_prefix(b"where ").map(tag_of).unwrap_or_default()));
            }
        }
        Coverage(limits)
    }

    /// Why the scan may have only some of a quota's files, as what follows "the scan".
    pub fn lacks_some_of(&self, quota: &Quota) -> Option<&str> {
        self.0.iter().find(|(_, tag)| !quota.is_told_by(tag)).map(|(words, _)| &words[..])
    }
}
