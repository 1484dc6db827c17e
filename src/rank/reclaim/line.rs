//! The tags of one line, read once for the search and for whoever tells its owner.

use crate::dirs::{protected, tags};

/// The values keep their escapes. A tag that the line lacks is `None`.
#[derive(Default)]
pub struct LineTags<'a> {
    pub fileset: Option<&'a [u8]>,
    pub user: Option<&'a [u8]>,
    pub uid: Option<&'a [u8]>,
    pub group: Option<&'a [u8]>,
    pub gid: Option<&'a [u8]>,
    /// The line stands for files that a selection left out, and its sums are zero.
    pub is_left_out: bool,
    /// It stands for a protected directory that a part of a split scan may not name.
    pub(super) is_protected: bool,
    pub(super) kind: Option<&'a [u8]>,
    pub(super) used: Option<&'a [u8]>,
    pub(super) file: Option<&'a [u8]>,
    pub(super) is_on_tape_only: bool,
}

impl<'a> LineTags<'a> {
    #[inline]
    pub fn parse(text: &'a [u8]) -> Self {
        let mut line = LineTags::default();
        for (name, value) in tags::words(text) {
            match name {
                b"fileset" => line.fileset = Some(value),
                b"user" => line.user = Some(value),
                b"uid" => line.uid = Some(value),
                b"group" => line.group = Some(value),
                b"gid" => line.gid = Some(value),
                b"type" => line.kind = Some(value),
                b"used" => line.used = Some(value),
                b"file" => line.file = Some(value),
                b"state" => line.is_on_tape_only = value == b"migrated",
                _ if name == tags::LEFT_OUT.as_bytes() => {
                    (line.is_left_out, line.is_protected) = (true, value == protected::STAND_IN.as_bytes())
                }
                _ => {}
            }
        }
        line
    }
}
