//! What must never be called cold or offered for deletion, and nor must anything above it.
//!
//! That is a directory of the file system's own, which its name tells, and whatever a scan did not enter. The latter
//! has a *guard*: a line of zeros with `left_out=protected`. Whoever drops a protected name from a path, by pruning or
//! by making a part, leaves a guard in its place.

use super::{LineTags, path, tags};

/// Snapshots, AFM's own directories, and those of the tape software.
const NAMES: [&[u8]; 8] = [
    b".snapshots/",
    b".snapshot/",
    b".zfs/",
    b".afm/",
    b".pconflicts/",
    b".ptrash/",
    b".SpaceMan/",
    b".ltfsee/",
];
const SNAPSHOT_NAMES: usize = 3;
/// How the names of Storage Scale's work directories start, such as `.mmSharedTmpDir/`.
const WORK_PREFIX: &[u8] = b".mm";

/// `name` ends with its slash.
#[inline]
pub fn is_protected(name: &[u8]) -> bool {
    telling_part(name).is_some()
}

/// Whether a directory of this name holds snapshots. `name` ends with its slash.
pub fn holds_snapshots(name: &[u8]) -> bool {
    NAMES[..SNAPSHOT_NAMES].contains(&name)
}

/// As much of a protected name as makes it one.
#[inline]
pub(super) fn telling_part(name: &[u8]) -> Option<&'static [u8]> {
    if name.first() != Some(&b'.') {
        return None;
    }
    NAMES.into_iter().chain([WORK_PREFIX]).find(|start| name.starts_with(start))
}

/// Whether any directory on a path, or on a piece of one, is protected. A last name without a slash does not count.
#[inline]
pub fn is_within(path: &[u8]) -> bool {
    path::frames(path).any(is_protected)
}

/// The tags of a guard, in a scan whose lines have tags of these names. As a regular file without a month, it is warm
/// even to a reader that knows nothing of guards.
pub fn guard_tags<'a>(names: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    tags::left_out_line(names, tags::GUARD, b"f", b"")
}

/// Whether a subtree holds something that must stay. A walk keeps one for each directory that it is inside of.
#[derive(Clone, Copy, Default)]
pub struct Protection {
    is_guarded: bool,
    has_lines: bool,
    /// The entries of type `d`, less the subdirectories that have lines.
    empty_subdirectories: i64,
    /// Whether a directory further down has an empty subdirectory, or there is no telling.
    may_hold_empty: bool,
}

impl Protection {
    #[inline]
    pub fn on_entering(name: &[u8]) -> Protection {
        Protection { is_guarded: is_protected(name), ..Protection::default() }
    }

    /// `entries` is the line's FILES.
    #[inline]
    pub fn add_line(&mut self, line: &LineTags, entries: i64) {
        self.has_lines = true;
        self.is_guarded |= line.is_guard;
        if line.is_directory() {
            self.empty_subdirectories = self.empty_subdirectories.saturating_add(entries);
            // Such a line has lost its count.
            self.may_hold_empty |= line.is_unselected;
        }
    }

    #[inline]
    pub fn add_child(&mut self, child: Protection) {
        // A tree of two scans also has the directories that only the old one had. They tell nothing of today.
        if child.has_lines {
            self.has_lines = true;
            self.is_guarded |= child.is_guarded;
            self.empty_subdirectories = self.empty_subdirectories.saturating_sub(1);
            self.may_hold_empty |= child.may_hold_empty();
        }
    }

    pub fn has_lines(self) -> bool {
        self.has_lines
    }

    /// Whether it is, or holds, a protected directory or a guard.
    pub fn is_guarded(self) -> bool {
        self.is_guarded && self.has_lines
    }

    /// Whether it may hold a directory without entries. In a scan of limited scope, that may be where the scan stopped.
    pub fn may_hold_empty(self) -> bool {
        self.may_hold_empty || self.empty_subdirectories > 0
    }
}
