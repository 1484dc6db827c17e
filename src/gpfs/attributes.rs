//! The fields that a SHOW can hold, and their values in one record.

use crate::filter::digits;
use crate::filter::time;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Size,
    Kb,
    Mode,
    Nlink,
    Uid,
    Gid,
    Atime,
    Mtime,
    Fileset,
    Pool,
    Misc,
    Skip,
}

impl Field {
    pub const NAMED: [(&str, Field); 12] = [
        ("size", Field::Size),
        ("kb", Field::Kb),
        ("mode", Field::Mode),
        ("nlink", Field::Nlink),
        ("uid", Field::Uid),
        ("gid", Field::Gid),
        ("atime", Field::Atime),
        ("mtime", Field::Mtime),
        ("fileset", Field::Fileset),
        ("pool", Field::Pool),
        ("misc", Field::Misc),
        ("_", Field::Skip),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// What its text must be, for a message.
    pub fn wanted(self) -> &'static str {
        match self {
            Field::Mode => "a mode such as -rw-r--r--",
            Field::Atime | Field::Mtime => "a time such as 2026-01-15 12:00:00, or seconds since 1970",
            _ => "a whole number",
        }
    }
}

/// An option, and the fields of which it needs at least one.
pub struct Need {
    pub option: String,
    pub any_of: &'static [Field],
}

pub const TIMES: &[Field] = &[Field::Atime, Field::Mtime];

pub fn needs_times(needs: &[Need]) -> bool {
    needs.iter().any(|need| need.any_of == TIMES)
}

/// Fields that the run does not use keep their defaults.
#[derive(PartialEq)]
pub struct Attributes<'a> {
    pub size: i64,
    pub kb: i64,
    /// The mode's first letter.
    pub kind: u8,
    pub nlink: u64,
    pub uid: u64,
    pub gid: u64,
    /// The later of atime and mtime.
    pub last_use: i64,
    pub fileset: &'a [u8],
    pub pool: &'a [u8],
    pub misc: &'a [u8],
}

impl<'a> Attributes<'a> {
    pub const NONE: Self = Attributes {
        size: 0,
        kb: 0,
        kind: b'-',
        nlink: 1,
        uid: 0,
        gid: 0,
        last_use: i64::MIN,
        fileset: b"",
        pool: b"",
        misc: b"",
    };

    /// `None` if the text is not what the field must hold.
    #[inline]
    pub fn set(&mut self, field: Field, text: &'a [u8]) -> Option<()> {
        let number = || digits::parse(text).or_else(|| digits::parse(text.trim_ascii()));
        match field {
            Field::Size => self.size = number()?.try_into().ok()?,
            Field::Kb => self.kb = number()?.try_into().ok()?,
            Field::Mode => {
                self.kind =
                    matches!(text, [mode @ .., b'+' | b'.'] | mode if is_mode(mode)).then(|| text[0])?
            }
            Field::Nlink => self.nlink = number()?,
            Field::Uid => self.uid = number()?,
            Field::Gid => self.gid = number()?,
            Field::Atime | Field::Mtime => self.last_use = self.last_use.max(time::parse(text.trim_ascii())?),
            Field::Fileset => self.fileset = text.trim_ascii_end(),
            Field::Pool => self.pool = text,
            Field::Misc => self.misc = text,
            Field::Skip => {}
        }
        Some(())
    }
}

/// Whether `text` reads like `drwxr-xr-x`.
#[inline]
pub fn is_mode(text: &[u8]) -> bool {
    const IS_PERMISSION: [bool; 256] = {
        let (mut table, letters, mut at) = ([false; 256], b"-rwxsStTlL", 0);
        while at < letters.len() {
            (table[letters[at] as usize], at) = (true, at + 1);
        }
        table
    };
    let Ok([kind, permissions @ ..]) = <&[u8; 10]>::try_from(text) else { return false };
    let is_kind = (*kind == b'-') | (*kind == b'?') | kind.is_ascii_alphabetic();
    permissions.iter().fold(is_kind, |all, &letter| all & IS_PERMISSION[usize::from(letter)])
}
