//! The rules of coldness. People archive or delete what is listed as cold, so every rule errs toward warm.
//!
//! A report on cold directories goes like this:
//!
//! 1. It reads with [`ReadOptions::keeps_left_out_lines`], and keeps the tags `type` and `used`.
//! 2. It stops if there is a [`refusal`], and shows the [`warnings`] and the [`note`]. [`check`] does all three.
//! 3. It finds each subtree's [`Files`] from all lines. That includes the lines whose sums are zero
//!    because the selection left them out.
//! 4. It lists the topmost directories of which [`Scope::is_cold`] says so.

use std::collections::BTreeSet;
use std::ops::Bound;

use bstr::ByteSlice;

use crate::cli::{Error, Report, Result};
use crate::dirs::protected;
use crate::dirs::scan_line::{BY, PRUNED, SCOPE, SELECT};
use crate::dirs::tops::{Period, Tops};
use crate::offer::Files;
use crate::scan::Summary;
use crate::select::ReadOptions;
use crate::text::calendar::Month;

/// The [`refusal`] for a diff. A tool that meets a negative sum gives it too, as the scan line may be lost.
pub const DIFF_REFUSAL: &str =
    "the input is a diff, which lacks the files that did not change; use the scan itself";

/// Why nothing in this input can be called cold, and what to do instead.
/// The text is a clause in lower case. It names no path and no owner, so anyone may be shown it.
pub fn refusal(summary: &Summary) -> Option<&'static str> {
    let Summary { input_scan_lines: input, census, .. } = summary;
    Some(if input.is_diff() {
        DIFF_REFUSAL
    } else if input.has(SELECT) {
        "the scan holds only a selection, and the files that it left out may be newer; use the whole scan"
    } else if census.has_keys() || summary.scan_lines.has(BY) {
        "the paths have keys, which part a directory's old files from its new ones; use a scan without --by"
    } else if census.lines_without("type") > 0 || census.lines_without("used") > 0 {
        "the scan does not say when its files were last used; scan with gpfs-list2dir --tag all"
    } else if census.top_of_files.as_ref().is_some_and(Vec::is_empty) {
        "the scan has both absolute and relative paths, so one directory may have two names; \
         use one kind at a time"
    } else {
        return None;
    })
}

/// The error with which `--cold` stops for a [`refusal`].
pub fn refused(reason: &str) -> Error {
    Error::Failed(format!("--cold cannot judge this input: {reason}"))
}

/// Why a directory that looks cold in this input may not be. The texts are like that of a [`refusal`].
pub fn warnings(summary: &Summary) -> Vec<&'static str> {
    let Summary { input_scan_lines: input, census, .. } = summary;
    let prunings = Vec::from_iter(input.iter().map(|line| line.get(PRUNED).map(Vec::from)));
    let (has_files, has_time) = (census.top_of_files.is_some(), input.earliest_time().is_some());
    // Either of the first two could be the cause of the others, which would then mislead.
    if !summary.is_complete {
        return vec!["the scan is incomplete, so a directory that looks cold may hold newer files"];
    } else if census.lines > 0 && !has_time {
        return vec![
            "the input has no scan line with a time, as after grep; \
             if lines were left out, a directory that looks cold may hold newer files",
        ];
    }
    let doubts = [
        (
            prunings.windows(2).any(|pair| pair[0] != pair[1]),
            "parts of the input were pruned in different ways; \
             if they share directories, one that looks cold may hold newer files",
        ),
        (
            has_files && !census.has_directory_entries,
            "the scan has no entry of type d, as after gpfs-list2files --records or a policy's own WHERE clause; \
             if files were left out, a directory that looks cold may hold newer ones, so use a scan of everything",
        ),
        (
            has_files && input.has_unknown_top() && !summary.has_under,
            "the scan is an older one that does not record its top; if scans were added up in it, a directory \
             that looks cold may hold what nobody scanned, so scan again, or name what was scanned with --under",
        ),
    ];
    doubts.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
}

/// A lesser doubt than those of [`warnings`], which many healthy scans have.
pub fn note(summary: &Summary) -> Option<&'static str> {
    summary.input_scan_lines.lacks_creation_times().then_some(
        "the scan has no creation times, so data that was just copied in with its old times looks cold; \
         gpfs-list2dir --print-policy and dirwalk both record them",
    )
}

/// Fails if nothing in this input can be called cold, and else tells the user of any doubts.
pub fn check(summary: &Summary, report: &Report) -> Result<()> {
    refusal(summary).map_or(Ok(()), |reason| Err(refused(reason)))?;
    warnings(summary).iter().for_each(|warning| report.warn(warning));
    note(summary).inspect(|note| report.note(note));
    Ok(())
}

/// The directories whose whole subtree the report has seen. Only these can be called cold: a scan of
/// `/fs/lab/` says nothing of what else is in `/fs/`.
pub struct Scope {
    /// The deepest directory that holds every regular file, if there is such a file.
    top_of_files: Option<Vec<u8>>,
    /// The tops of the scans, if they are known.
    tops: Option<Tops>,
    /// The tops that lie in a snapshot. Whoever scanned one asks about the live files that it is a copy of.
    snapshots: Tops,
    /// The directories that `--under` named.
    under: Vec<Vec<u8>>,
    /// See [`Scope::keep_warm`].
    renewed: BTreeSet<Vec<u8>>,
    is_pruned: bool,
    /// Whether the scan stopped at some directories without saying which. They look empty.
    is_limited: bool,
}

impl Scope {
    pub fn of(summary: &Summary, options: &ReadOptions) -> Scope {
        let (input, top_of_files) = (&summary.input_scan_lines, &summary.census.top_of_files);
        let mut lines = input.clone();
        // The paths in a scan of a snapshot may have been rewritten to those of the live files.
        lines.replace_tops(|top| Some(without_snapshot(top).unwrap_or(top.into())));
        let mut tops = lines.tops();
        tops.absorb(&input.tops());
        // After any other rewriting, one scan's top is beside its files, and says nothing about them.
        let is_beside = |files: &Vec<u8>| tops.holding(files).or(tops.first_inside(files)).is_none();
        let is_rewritten = lines.tops().iter().count() <= 1 && top_of_files.as_ref().is_some_and(is_beside);
        let mut snapshots = Tops::default();
        for top in input.tops().iter().chain(top_of_files.as_deref().filter(|_| input.has_unknown_top())) {
            if without_snapshot(top).is_some() {
                snapshots.add(top, Period::default());
            }
        }
        Scope {
            tops: (!is_rewritten && !lines.has_unknown_top()).then_some(tops),
            top_of_files: top_of_files.clone(),
            snapshots,
            under: options.under.paths().map(<[u8]>::to_vec).collect(),
            renewed: BTreeSet::new(),
            is_pruned: input.has(PRUNED),
            is_limited: input.has(SCOPE),
        }
    }

    /// Takes the directories whose own files, and the named files, that are new or recalled since an earlier scan.
    /// Such data may have old times, and yet neither it nor a directory above it is cold.
    pub fn keep_warm(&mut self, paths: impl IntoIterator<Item = Vec<u8>>) {
        self.renewed.extend(paths);
    }

    /// Whether [`Scope::keep_warm`] was given just this path.
    pub(super) fn is_renewed(&self, path: &[u8]) -> bool {
        self.renewed.contains(path)
    }

    fn holds_renewed(&self, path: &[u8]) -> bool {
        let mut from_here = self.renewed.range::<[u8], _>((Bound::Included(path), Bound::Unbounded));
        from_here.next().is_some_and(|next| next.starts_with(path))
    }

    /// The rule: whether a directory that the walk leaves may be called wholly cold.
    #[inline]
    pub fn is_cold(&self, path: &[u8], files: Files, first_newer: Month) -> bool {
        files.last_use().is_cold(first_newer) && self.may_offer(path, files) && !self.holds_renewed(path)
    }

    /// Whether all of a directory that the walk leaves has been seen, and none of it must stay.
    pub(super) fn may_offer(&self, path: &[u8], files: Files) -> bool {
        let must_stay = files.is_guarded() || (self.is_limited && files.may_hold_empty());
        !must_stay && self.has_seen(path, files.has_files_deeper()) && !self.is_protected(path)
    }

    /// Whether a directory is protected, or lies in one that is.
    pub(super) fn is_protected(&self, path: &[u8]) -> bool {
        protected::is_within(&path[self.snapshots.holding(path).map_or(0, <[u8]>::len)..])
            && !self.snapshots.lie_below(path)
    }

    /// Whether a subtree's digest alone tells what is cold in it.
    pub fn trusts_digest(&self, path: &[u8]) -> bool {
        !self.is_limited
            && self.has_seen(path, false)
            && !self.holds_renewed(path)
            && !self.is_protected(path)
    }

    /// `has_files_deeper` says whether any of the directory's subdirectories holds a regular file, at any depth. If a
    /// pruned scan has all of its files in one directory, they may have been moved there from the scan's
    /// real top, further down. That directory has then not been seen.
    fn has_seen(&self, path: &[u8], has_files_deeper: bool) -> bool {
        let Some(top) = &self.top_of_files else { return false };
        let may_be_above_scan = self.is_pruned && path == top && !has_files_deeper;
        let is_under = self.under.is_empty() || self.under.iter().any(|dir| path.starts_with(dir));
        let is_scanned = self.tops.as_ref().is_none_or(|tops| tops.holding(path).is_some());
        path.starts_with(top) && is_scanned && is_under && !may_be_above_scan
    }

    /// Whether a directory may be cold although its digest is not trusted, so that it would hide all rows beneath it.
    pub(super) fn may_be_cold(&self, path: &[u8]) -> bool {
        self.is_limited || (self.has_seen(path, true) && !self.holds_renewed(path))
    }
}

/// The live directory that `/DIR/.snapshots/NAME/REST/` is a copy of.
fn without_snapshot(path: &[u8]) -> Option<Vec<u8>> {
    let (above, snapshot) = path.split_once_str("/.snapshots/")?;
    Some([above, &snapshot[snapshot.find_byte(b'/')?..]].concat())
}
