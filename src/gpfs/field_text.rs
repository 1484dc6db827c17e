//! Reads the text of one field of a record.

use crate::files::{Attributes, Field};
use crate::text::time::Timestamp;
use crate::text::units::DAY;
use crate::text::{digits, time};

/// No file is this many days old. SQL's `DAYS(time)`, which counts from the year 1, is above it.
const IMPOSSIBLE_DAYS: f64 = 500_000.0;

/// What a field's text must be, for a message.
pub fn wanted(field: Field) -> &'static str {
    match field {
        Field::Mode => {
            "a mode such as -rw-r--r-- or 0100644 (for a mode without type bits, use {perm} and {type})"
        }
        Field::Perm => "permissions such as 644",
        Field::Type => "one of the letters f, d, l, b, c, p and s",
        Field::Atime | Field::Mtime | Field::Btime => {
            "a time such as 2026-01-15 12:00:00, or seconds since 1970"
        }
        Field::Adays | Field::Mdays => "an age in days",
        _ => "a whole number",
    }
}

/// Whether the field's text may be a date and time, which has spaces and colons of its own.
#[inline]
pub fn is_time(field: Field) -> bool {
    matches!(field, Field::Atime | Field::Mtime | Field::Btime | Field::Ctime)
}

/// Stores a field's value in `into`, or gives `None` if the text is not what the field must hold.
/// `now` is what an age in days counts back from.
#[inline]
pub fn read<'a>(field: Field, text: &'a [u8], now: i64, into: &mut Attributes<'a>) -> Option<()> {
    let number = || digits::parse(text).or_else(|| digits::parse(text.trim_ascii()));
    match field {
        Field::Size => into.size = number()?.try_into().ok()?,
        Field::Kb => into.kb = number()?.try_into().ok()?,
        Field::Blocks => into.kb = number()?.div_ceil(2).try_into().ok()?,
        Field::Mode => {
            let (kind, perm) = read_mode(text)?;
            (into.kind, into.perm) = (kind?, perm);
        }
        Field::Perm => into.perm = read_mode(text)?.1,
        Field::Type => into.kind = kind_in_letter(text.trim_ascii())?,
        Field::Nlink => into.nlink = number()?,
        Field::Inode => into.inode = number()?,
        Field::Uid => into.uid = number()?,
        Field::Gid => into.gid = number()?,
        Field::User => into.user = text.trim_ascii(),
        Field::Group => into.group = text.trim_ascii(),
        Field::Btime if is_unknown_time(text) => {}
        Field::Atime | Field::Mtime if text == b"?" => {}
        Field::Atime | Field::Mtime | Field::Btime => {
            add_use(field, time::parse_timestamp(text.trim_ascii())?, into)
        }
        Field::Adays | Field::Mdays => add_use(field, days_before(now, text.trim_ascii())?, into),
        Field::Fileset => into.fileset = text.trim_ascii_end(),
        Field::Pool => into.pool = text,
        Field::Misc => into.misc = text,
        Field::Ctime | Field::Skip | Field::Generation | Field::Device | Field::Snapshot => {}
    }
    Some(())
}

#[inline]
fn add_use(field: Field, time: Timestamp, into: &mut Attributes) {
    into.last_use = into.last_use.max(time);
    match field {
        Field::Mtime | Field::Mdays => into.modified = time,
        Field::Btime => into.created = time,
        _ => into.accessed = time,
    }
}

/// Not every file system keeps a creation time. `find`, `stat` and `lfs find` each have their own way to say so.
pub fn is_unknown_time(text: &[u8]) -> bool {
    matches!(text.trim_ascii(), [] | [b'-', ..] | [b'?' | b'_'])
}

fn days_before(now: i64, text: &[u8]) -> Option<Timestamp> {
    let days = str::from_utf8(text).ok()?.parse().ok().filter(|days: &f64| days.abs() < IMPOSSIBLE_DAYS)?;
    Some(Timestamp::new(now.saturating_sub((days * DAY as f64) as i64), false))
}

/// The type letter, as `find -type` has it, for the first letter of a mode such as `-rw-r--r--`.
#[inline]
pub fn kind_in_first_letter(letter: u8) -> u8 {
    if letter == b'-' { b'f' } else { letter }
}

/// The twelve bits for which the nine letters such as `rwsr-x--T` stand.
pub fn permissions_in(letters: &[u8]) -> u16 {
    letters.iter().zip(0..9).fold(0, |all, (letter, at)| {
        let (own, special) = (0o400 >> at, 0o4000 >> (at / 3));
        all | match letter {
            b'-' => 0,
            b's' | b't' => own | special,
            b'S' | b'T' | b'l' | b'L' => special,
            _ => own,
        }
    })
}

/// The type, if the mode has one, and the permissions.
#[inline]
fn read_mode(text: &[u8]) -> Option<(Option<u8>, u16)> {
    // `ls` adds a `+` for an ACL, and a `.` for an SELinux label.
    if matches!(text, [mode @ .., b'+' | b'.'] | mode if is_mode(mode)) {
        return Some((Some(kind_in_first_letter(text[0])), permissions_in(&text[1..])));
    }
    const KINDS: [(u32, u8); 7] =
        [(0o01, b'p'), (0o02, b'c'), (0o04, b'd'), (0o06, b'b'), (0o10, b'f'), (0o12, b'l'), (0o14, b's')];
    let mode = u32::from_str_radix(str::from_utf8(text.trim_ascii()).ok()?, 8).ok()?;
    Some((KINDS.iter().find(|&&(bits, _)| bits == mode >> 12).map(|&(_, kind)| kind), mode as u16 & 0o7777))
}

/// `find` also has `D` for a door and `U` for an unknown type, and `lfs find` has `?` for that.
fn kind_in_letter(text: &[u8]) -> Option<u8> {
    let &[letter] = text else { return None };
    b"-fdlbcpsDU?".contains(&letter).then(|| kind_in_first_letter(letter))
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
