//! How any scan is read for quotas: which tags are kept, which input is refused, and whose files it has all of.

use bstr::ByteSlice;

use super::{Kind, Quota, Quotas};
use crate::cli::{Error, Result};
use crate::dirs::scan_line::SELECT;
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
    pub untagged: Vec<Kind>,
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
    pub fn lacks_some_of(&self, quota: &Quota) -> Option<&str> {
        self.limits.iter().find(|(_, tag)| !quota.is_told_by(tag)).map(|(words, _)| &words[..])
    }
}
