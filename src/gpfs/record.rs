//! The two shapes of a line that names a file, and the escapes in them.

use std::sync::LazyLock;

use bstr::{ByteSlice, Finder};

use super::attributes::is_mode;
use super::template::skip_spaces;
use crate::filter::{digits, escape};

pub const SEPARATOR: &[u8] = b" -- ";
static SEPARATOR_FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(SEPARATOR));

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `INODE GENERATION SNAPSHOT SHOW -- PATH`
    Listed,
    /// `WEIGHT(0) LIST 'NAME' PATH SHOW(SHOW)`, from `-I test -L 2`
    Chosen,
}

pub struct Record<'a> {
    pub shape: Shape,
    /// The inode, generation and snapshot id of a listed record; the list's name in a chosen one.
    pub head: &'a [u8],
    pub show: &'a [u8],
    pub path: &'a [u8],
}

/// The line after any `<3> ` that says which node printed it.
#[inline]
pub fn strip_node(line: &[u8]) -> &[u8] {
    let after_node =
        line.strip_prefix(b"<").and_then(digits::split_number).and_then(|(_, rest)| rest.strip_prefix(b"> "));
    after_node.unwrap_or(line)
}

/// What follows the three numbers that start a listed record.
#[inline]
pub fn after_identity(line: &[u8]) -> Option<&[u8]> {
    let mut rest = line;
    for _ in 0..3 {
        let number = skip_spaces(rest);
        let length = digits::count(number);
        rest = number.get(length..).filter(|rest| length > 0 && rest.starts_with(b" "))?;
    }
    Some(rest)
}

impl<'a> Record<'a> {
    #[inline]
    pub fn listed(line: &'a [u8]) -> Option<Self> {
        let rest = after_identity(line)?;
        let (show, separated_path) = rest.split_at(SEPARATOR_FINDER.find(rest)?);
        let head = &line[..line.len() - rest.len()];
        Some(Record {
            shape: Shape::Listed,
            head,
            show: skip_spaces(show),
            path: &separated_path[SEPARATOR.len()..],
        })
    }

    pub fn chosen(line: &'a [u8]) -> Option<Self> {
        let (_, rest) = line.strip_prefix(b"WEIGHT(")?.split_once_str(")")?;
        let (head, rest) = skip_spaces(rest).strip_prefix(b"LIST '")?.split_once_str("' ")?;
        let with_show =
            rest.trim_ascii_end().strip_suffix(b")").and_then(|rest| rest.rsplit_once_str(" SHOW("));
        let (path, show) = with_show.unwrap_or((rest, b""));
        Some(Record { shape: Shape::Chosen, head, show: skip_spaces(show), path })
    }

    /// Inode, generation and snapshot id.
    pub fn identity(&self) -> Option<[u64; 3]> {
        let mut numbers = self.head.split_str(" ").filter(|word| !word.is_empty()).map(digits::parse);
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    Backslash,
    Percent,
    None,
}

impl Escape {
    /// `None` is `auto`.
    pub const CHOICES: [(&str, Option<Escape>); 4] = [
        ("auto", None),
        ("backslash", Some(Escape::Backslash)),
        ("percent", Some(Escape::Percent)),
        ("none", Some(Escape::None)),
    ];

    pub(super) fn of_first(record: &Record) -> Escape {
        let starts_encoded = record.path.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"%2F"));
        let show_is_encoded =
            record.show.find_iter("%").any(|at| percent_byte(&record.show[at + 1..]).is_some());
        if starts_encoded || show_is_encoded { Escape::Percent } else { Escape::Backslash }
    }

    pub(super) fn push_decoded(self, out: &mut Vec<u8>, text: &[u8]) {
        match self {
            Escape::None => out.extend_from_slice(text),
            Escape::Percent => escape::push_decoded(out, text, b'%', percent_byte),
            Escape::Backslash => escape::push_decoded(out, text, b'\\', |after| match after.first()? {
                b'\\' => Some((b'\\', 1)),
                b'n' => Some((b'\n', 1)),
                _ => None,
            }),
        }
    }
}

fn percent_byte(after: &[u8]) -> Option<(u8, usize)> {
    let [high, low] = *after.first_chunk()?;
    Some((escape::hex_byte(high, low)?, 2))
}

/// Whether a path goes on with the numbers, mode and separator of a record, as when a line has lost its end.
#[inline(never)]
pub fn holds_a_record(path: &[u8]) -> bool {
    let Some(separator) = SEPARATOR_FINDER.find(path) else { return false };
    let words = || path[..separator].split_str(" ");
    words().any(is_mode) && words().filter_map(digits::parse).count() >= 3
}

/// The part of `path` that names the directory holding it. Empty for the current directory.
#[inline]
pub fn holder(mut path: &[u8]) -> &[u8] {
    // `/gpfs/fs1/.` and `/gpfs/fs1/` both name `/gpfs/fs1`.
    while let [_, .., b'/'] | [.., b'/', b'.'] = path {
        path = &path[..path.len() - 1];
    }
    &path[..memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)]
}
