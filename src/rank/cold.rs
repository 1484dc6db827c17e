//! The rules of coldness. People archive or delete what is listed as cold, so every rule errs toward warm.
//!
//! A report on cold directories goes like this:
//!
//! 1. It reads with [`ReadOptions::keeps_left_out_lines`], and keeps the tags `type` and `used`.
//! 2. It stops if there is a [`refusal`], and shows the [`warning`] if there is one.
//! 3. It finds each subtree's [`Files`] from all lines. That includes the lines whose sums are zero
//!    because the selection left them out.
//! 4. It lists the topmost directories of which [`Scope::is_cold`] says so.

use crate::dirs::last_use::LastUse;
use crate::dirs::scan_line::{BEFORE, BY, NEGATED, PRUNED, SELECT};
use crate::dirs::walk::Directory;
use crate::dirs::{ReadOptions, Summary};
use crate::filter::Error;
use crate::filter::calendar::Month;

/// The [`refusal`] for a diff. A tool that meets a negative sum gives it too, as the scan line may be lost.
pub const DIFF_REFUSAL: &str =
    "the input is a diff, which lacks the files that did not change; use the scan itself";

/// Why nothing in this input can be called cold, and what to do instead.
/// The text is a clause in lower case. It names no path and no owner, so anyone may be shown it.
pub fn refusal(summary: &Summary) -> Option<&'static str> {
    let Summary { input_scan_lines: input, census, .. } = summary;
    Some(if input.has(BEFORE) || input.has(NEGATED) {
        DIFF_REFUSAL
    } else if input.has(SELECT) {
        "the scan holds only a selection, and the files that it left out may be newer; use the whole scan"
    } else if census.has_keys() || summary.scan_lines.has(BY) {
        "the paths have keys, which part a directory's old files from its new ones; use a scan without --by"
    } else if census.lines_without("type") > 0 || census.lines_without("used") > 0 {
        "it takes the tags type and used on every line; scan with gpfs-list2dir --tag all"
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

/// Why a directory that looks cold in this input may not be. The text is like that of a [`refusal`].
pub fn warning(summary: &Summary) -> Option<&'static str> {
    let prunings =
        Vec::from_iter(summary.input_scan_lines.iter().map(|line| line.get(PRUNED).map(Vec::from)));
    if !summary.is_complete {
        Some("the scan is incomplete, so a directory that looks cold may hold newer files")
    } else if summary.census.lines > 0 && summary.input_scan_lines.earliest_time().is_none() {
        Some(
            "the input has no scan line with a time, as after grep; \
             if lines were left out, a directory that looks cold may hold newer files",
        )
    } else if prunings.windows(2).any(|pair| pair[0] != pair[1]) {
        Some(
            "parts of the input were pruned in different ways; \
             if they share directories, one that looks cold may hold newer files",
        )
    } else {
        None
    }
}

/// When the regular files of a subtree were last used. A report keeps one for each directory that it is inside of.
#[derive(Clone, Copy, Default)]
pub struct Files {
    own: LastUse,
    deeper: LastUse,
}

impl Files {
    /// If the walk passes over the directory, this knows all of it already, and needs none of its lines.
    pub fn on_entering(directory: &Directory) -> Files {
        Files {
            own: directory.digest.map_or(LastUse::NoFiles, |digest| digest.last_use),
            deeper: LastUse::NoFiles,
        }
    }

    pub fn add_line(&mut self, line_tags: &[u8]) {
        self.own.absorb(LastUse::of_line(line_tags));
    }

    pub fn add_child(&mut self, child: Files) {
        self.deeper.absorb(child.last_use());
    }

    pub fn last_use(self) -> LastUse {
        self.own.max(self.deeper)
    }

    /// Whether a file was, or may have been, used in this month or later.
    pub fn is_warm(self, first_newer: Month) -> bool {
        self.last_use().has_files() && !self.last_use().is_cold(first_newer)
    }
}

/// The directories whose whole subtree the report has seen. Only these can be called cold: a scan of
/// `/fs/lab/` says nothing of what else is in `/fs/`.
pub struct Scope {
    /// The deepest directory that holds every regular file, if there is such a file.
    top_of_files: Option<Vec<u8>>,
    /// The directories that `--under` named.
    under: Vec<Vec<u8>>,
    is_pruned: bool,
}

impl Scope {
    pub fn of(summary: &Summary, options: &ReadOptions) -> Scope {
        Scope {
            top_of_files: summary.census.top_of_files.clone(),
            under: options.under.paths().map(<[u8]>::to_vec).collect(),
            is_pruned: summary.input_scan_lines.has(PRUNED),
        }
    }

    /// The rule: whether a directory that the walk leaves may be called wholly cold.
    pub fn is_cold(&self, path: &[u8], files: Files, first_newer: Month) -> bool {
        files.last_use().is_cold(first_newer) && self.allows(path, files.deeper.has_files())
    }

    /// Whether the directory at `path` may be listed, if it is cold.
    ///
    /// `has_files_deeper` says whether any of its subdirectories holds a regular file, at any depth. If a
    /// pruned scan has all of its files in one directory, they may have been moved there from the scan's
    /// real top, further down. That directory is then not allowed.
    pub fn allows(&self, path: &[u8], has_files_deeper: bool) -> bool {
        let Some(top) = &self.top_of_files else { return false };
        let may_be_above_scan = self.is_pruned && path == top && !has_files_deeper;
        let is_under = self.under.is_empty() || self.under.iter().any(|dir| path.starts_with(dir));
        path.starts_with(top) && is_under && !may_be_above_scan
    }
}
