//! The shapes of a line that names a file.

use std::sync::LazyLock;

use bstr::{ByteSlice, Finder};

use super::template::skip_spaces;
use crate::files::FileId;
use crate::text::digits;

/// What stands between SHOW and the path.
pub const SEPARATOR: &[u8] = b" -- ";
pub static SEPARATOR_FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(SEPARATOR));

/// The kinds of line that name a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `INODE GENERATION SNAPSHOT SHOW -- PATH`
    Listed,
    /// `WEIGHT(0) LIST 'NAME' PATH SHOW(SHOW)`, from `-I test -L 2`
    Chosen,
    /// Whatever `--record` describes.
    WholeLine,
}

/// A line that names a file, split into parts that still have their escapes.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub shape: Shape,
    /// In a listed record, this is the inode, generation and snapshot id. In a chosen one, it is the list's name.
    pub head: &'a [u8],
    /// The text that a template reads. In a whole line it includes the path, and `path` is empty.
    pub show: &'a [u8],
    pub path: &'a [u8],
}

/// The line without the prefix, such as `<3> `, that says which node printed it.
#[inline(always)]
pub fn strip_node(line: &[u8]) -> &[u8] {
    if line.first() == Some(&b'<') { after_node(line).unwrap_or(line) } else { line }
}

#[inline(never)]
fn after_node(line: &[u8]) -> Option<&[u8]> {
    digits::split_number(line.strip_prefix(b"<")?)?.1.strip_prefix(b"> ")
}

/// What follows the three numbers that start a listed record.
#[inline]
pub fn after_file_id(line: &[u8]) -> Option<&[u8]> {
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
        let rest = after_file_id(line)?;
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

    /// Any line is taken for a record of `--record`, unless it is blank or a comment.
    #[inline]
    pub fn whole_line(line: &'a [u8]) -> Option<Self> {
        let is_comment = matches!(line.trim_ascii(), [] | [b'#'] | [b'#', b' ', ..]);
        (!is_comment).then_some(Record { shape: Shape::WholeLine, head: b"", show: line, path: b"" })
    }
}

/// The three numbers that a listed record starts with, unless one is past 64 bits.
pub fn file_id(line: &[u8]) -> Option<FileId> {
    let (inode, rest) = digits::split_number(skip_spaces(line))?;
    let (generation, rest) = digits::split_number(skip_spaces(rest))?;
    Some([inode, generation, digits::split_number(skip_spaces(rest))?.0])
}
