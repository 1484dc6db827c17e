//! What a walk has seen of one directory, and the reason to delete it that follows whatever the age asked for.

use super::Files;
use super::reasons::{self, Reason};
use crate::dirs::scan_line::{PRUNED, ScanLines};
use crate::dirs::{LineTags, protected};
use crate::text::calendar::Month;
use crate::visit::walk::Directory;

/// Raise this when a reason changes. Packed scans then no longer answer from what they recorded by the old rules.
const RULES_VERSION: u64 = 1;

/// What the reasons need to know of a scan.
#[derive(Clone, Copy, Default)]
pub struct IdleLimits {
    /// Software that was used in this month or later is in use. Without access times nothing shows that it is not.
    pub software: Option<Month>,
    /// The same for a core dump.
    pub core: Option<Month>,
    is_pruned: bool,
}

impl IdleLimits {
    pub fn of(scan_lines: &ScanLines, now: i64) -> IdleLimits {
        IdleLimits {
            software: (!scan_lines.lacks_access_times())
                .then(|| Month::first_newer(reasons::SOFTWARE_AGE, now)),
            core: Some(Month::first_newer(reasons::CORE_AGE, now)),
            is_pruned: scan_lines.has(PRUNED),
        }
    }

    /// A number that differs if the rows could.
    pub fn fingerprint(&self) -> u64 {
        let [software, core] =
            [self.software, self.core].map(|limit| limit.map_or(0, |month| (month.0 as u64 + 1) % (1 << 20)));
        ((RULES_VERSION << 20 | software) << 20 | core) << 1 | u64::from(self.is_pruned)
    }
}

/// A walk keeps one for each directory that it is inside of.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub files: Files,
    /// Its reason, if its path alone gives it one.
    named_reason: Option<&'static Reason>,
    /// Whether it or a directory above it has such a reason.
    pub is_in_named_row: bool,
    pub is_in_protected: bool,
    has_conda_meta: bool,
    /// Whether it holds anything that a conda environment would not.
    has_other_work: bool,
    has_stand_ins: bool,
}

impl Evidence {
    #[inline]
    pub fn on_entering(directory: &Directory, parent: &Evidence) -> Evidence {
        let named_reason = reasons::by_name(directory.path);
        Evidence {
            files: Files::on_entering(directory),
            named_reason,
            is_in_named_row: named_reason.is_some() || parent.is_in_named_row,
            is_in_protected: protected::is_protected(directory.name) || parent.is_in_protected,
            ..Evidence::default()
        }
    }

    /// `entries` is the line's FILES.
    #[inline]
    pub fn add_line(&mut self, line: &LineTags, entries: i64) {
        self.files.add_line(line, entries);
        self.has_other_work |= line.file.is_some();
        self.has_stand_ins |= line.is_stand_in();
    }

    #[inline]
    pub fn add_child(&mut self, name: &[u8], child: &Evidence) {
        self.files.add_child(child.files);
        self.has_stand_ins |= child.has_stand_ins;
        if child.files.has_lines() {
            self.has_conda_meta |= name == reasons::CONDA_META;
            self.has_other_work = self.has_other_work || !reasons::is_usual_in_environment(name);
        }
    }

    /// Whether it has been unused for long enough to count as software that nobody runs.
    #[inline]
    pub fn is_idle(&self, limits: &IdleLimits) -> bool {
        !self.is_in_protected && limits.software.is_some_and(|limit| self.files.last_use().is_cold(limit))
    }

    /// The reason that it has however recently it was used.
    #[inline]
    pub fn reason_by_name(&self) -> Option<&'static Reason> {
        self.named_reason.filter(|_| !self.is_in_protected && !self.files.is_guarded())
    }

    /// The reason that it has as idle software, or as what that runs from.
    #[inline]
    pub fn reason_as_software(
        &self,
        path: &[u8],
        parent: &Evidence,
        limits: &IdleLimits,
    ) -> Option<&'static Reason> {
        // Pruning and splitting both hide what would tell a project from an environment.
        let is_environment =
            self.has_conda_meta && !(self.has_other_work || self.has_stand_ins || limits.is_pruned);
        // The walk meets `conda-meta/` before `pkgs/`, since it sorts first.
        let is_cache =
            || (parent.has_conda_meta && path.ends_with(b"/pkgs/")) || reasons::is_live_cache(path);
        match self.is_idle(limits) {
            true if is_cache() => Some(reasons::CACHE),
            true if is_environment => Some(reasons::ENVIRONMENT),
            _ => None,
        }
    }
}
