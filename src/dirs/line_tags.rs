//! The tags of one line as a typed value. Every report reads them through this, so that all agree on what they mean.

use super::last_use::LastUse;
use super::tags::{self, GUARD, LEFT_OUT, UNSELECTED};

/// The values keep their escapes. A tag that the line lacks is `None`.
#[derive(Clone, Copy, Default)]
pub struct LineTags<'a> {
    /// In a diff, whether the line is a recall or a migration.
    pub change: Option<&'a [u8]>,
    pub ext: Option<&'a [u8]>,
    /// It is `None` for an empty name too.
    pub file: Option<&'a [u8]>,
    pub fileset: Option<&'a [u8]>,
    pub gid: Option<&'a [u8]>,
    pub group: Option<&'a [u8]>,
    /// The tag `type`.
    pub kind: Option<&'a [u8]>,
    pub state: Option<&'a [u8]>,
    pub uid: Option<&'a [u8]>,
    pub used: Option<&'a [u8]>,
    pub user: Option<&'a [u8]>,
    /// The line's sums are zero, and it stands for something that is not counted.
    pub is_left_out: bool,
    /// It stands for something that must stay; see [`protected`](super::protected).
    pub is_guard: bool,
    /// It is a real line that the reader's own options did not select.
    pub is_unselected: bool,
}

impl<'a> LineTags<'a> {
    /// `text` is in the canonical spelling.
    #[inline]
    pub fn parse(text: &'a [u8]) -> Self {
        let mut line = LineTags::default();
        for (name, value) in tags::words(text) {
            match name {
                b"change" => line.change = Some(value),
                b"ext" => line.ext = Some(value),
                b"file" => line.file = Some(value).filter(|name| !name.is_empty()),
                b"fileset" => line.fileset = Some(value),
                b"gid" => line.gid = Some(value),
                b"group" => line.group = Some(value),
                b"state" => line.state = Some(value),
                b"type" => line.kind = Some(value),
                b"uid" => line.uid = Some(value),
                b"used" => line.used = Some(value),
                b"user" => line.user = Some(value),
                _ if name == LEFT_OUT.as_bytes() => {
                    line.is_left_out = true;
                    line.is_guard = value == GUARD.as_bytes();
                    line.is_unselected = value == UNSELECTED.as_bytes();
                }
                _ => {}
            }
        }
        line
    }

    /// Whether the line counts directories' own entries, which are no data.
    pub fn is_directory(&self) -> bool {
        self.kind == Some(b"d")
    }

    pub fn is_regular_file(&self) -> bool {
        self.kind == Some(b"f")
    }

    /// Whether it stands for others' entries in a part, of which nothing is known but their last use.
    pub fn is_stand_in(&self) -> bool {
        self.is_left_out && !self.is_guard && !self.is_unselected
    }

    pub fn is_on_tape_only(&self) -> bool {
        self.state == Some(b"migrated")
    }

    /// Whether the files are both on disk and on tape.
    pub fn is_premigrated(&self) -> bool {
        self.state == Some(b"premigrated")
    }

    /// The user's name, or else number. It is empty if the line does not say.
    pub fn owner(&self) -> &'a [u8] {
        self.user.or(self.uid).unwrap_or_default()
    }

    #[inline]
    pub fn last_use(&self) -> LastUse {
        if self.is_guard { LastUse::Unknown } else { LastUse::of(self.kind, self.used) }
    }
}
