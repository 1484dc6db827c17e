//! When the regular files of a subtree were last used.

use super::LineTags;
use crate::text::calendar::Month;

/// The last use of some regular files. Other entries do not count, since any walk renews a directory's times.
///
/// The variants are in order from cold to warm, so the last use of two sets together is the greater one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LastUse {
    #[default]
    NoFiles,
    In(Month),
    /// Some file has no month, so it may have been used today.
    Unknown,
}

impl LastUse {
    /// The last use of the files on one line, from its tags `type` and `used`. A line without a type may
    /// hold regular files, so it counts.
    pub fn of_line(line_tags: &[u8]) -> LastUse {
        LineTags::parse(line_tags).last_use()
    }

    /// [`LastUse::of_line`], from the values of the tags `type` and `used`.
    pub fn of(kind: Option<&[u8]>, used: Option<&[u8]>) -> LastUse {
        match kind {
            None | Some(b"" | b"f") => used.and_then(Month::parse).map_or(LastUse::Unknown, LastUse::In),
            Some(_) => LastUse::NoFiles,
        }
    }

    /// Adds the files of another line or subtree.
    pub fn absorb(&mut self, other: LastUse) {
        *self = other.max(*self);
    }

    /// The month, if there are files and all of their months are known.
    pub fn month(self) -> Option<Month> {
        if let LastUse::In(month) = self { Some(month) } else { None }
    }

    pub fn has_files(self) -> bool {
        self != LastUse::NoFiles
    }

    /// Whether there are files, and all were last used before `first_newer`, which is from [`Month::first_newer`].
    pub fn is_cold(self, first_newer: Month) -> bool {
        self.month().is_some_and(|month| month < first_newer)
    }
}
