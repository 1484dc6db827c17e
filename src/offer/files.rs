//! The last use of a subtree, which decides whether it is cold.

use crate::dirs::LineTags;
use crate::dirs::last_use::LastUse;
use crate::dirs::protected::Protection;
use crate::text::calendar::Month;
use crate::visit::walk::Directory;

/// When the regular files of a subtree were last used, and whether it holds something that must stay. A report keeps
/// one for each directory that it is inside of.
#[derive(Clone, Copy, Default)]
pub struct Files {
    own: LastUse,
    deeper: LastUse,
    protection: Protection,
    is_summarised: bool,
}

impl Files {
    /// If the walk passes over the directory, the last use comes from its digest, and not from the lines.
    #[inline]
    pub fn on_entering(directory: &Directory) -> Files {
        Files {
            own: directory.digest.map_or(LastUse::NoFiles, |digest| digest.last_use),
            deeper: LastUse::NoFiles,
            protection: Protection::on_entering(directory.name),
            is_summarised: directory.digest.is_some(),
        }
    }

    /// `entries` is the line's FILES.
    #[inline]
    pub fn add_line(&mut self, line: &LineTags, entries: i64) {
        self.protection.add_line(line, entries);
        if !self.is_summarised {
            self.own.absorb(line.last_use());
        }
    }

    #[inline]
    pub fn add_child(&mut self, child: Files) {
        self.deeper.absorb(child.last_use());
        self.protection.add_child(child.protection);
    }

    /// What is protected counts as in use.
    #[inline]
    pub fn last_use(self) -> LastUse {
        if self.protection.is_guarded() { LastUse::Unknown } else { self.own.max(self.deeper) }
    }

    /// Whether a file was, or may have been, used in this month or later.
    pub fn is_warm(self, first_newer: Month) -> bool {
        self.last_use().has_files() && !self.last_use().is_cold(first_newer)
    }

    /// Whether it is, or holds, something that must stay.
    #[inline]
    pub fn is_guarded(self) -> bool {
        self.protection.is_guarded()
    }

    /// See [`Protection::may_hold_empty`].
    pub fn may_hold_empty(self) -> bool {
        self.protection.may_hold_empty()
    }

    /// Whether any of its subdirectories holds a regular file, at any depth.
    pub fn has_files_deeper(self) -> bool {
        self.deeper.has_files()
    }

    /// A tree of two scans also has the directories that only the old one had. They have no lines.
    pub fn has_lines(self) -> bool {
        self.protection.has_lines()
    }
}
