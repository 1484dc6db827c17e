//! The comments in which `dir2folded` says what it merged, so that `folded2svg` does not show small
//! subdirectories as their parent's own files:
//!
//! ```text
//! /;gpfs/;home/ 6500
//! # merged 6400 into /gpfs/home/ 0
//! ```
//!
//! Other comments are [`Remark`]s, which hold for the whole picture or for a change in it.
//!
//! flamegraph.pl knows no comments, and warns of any line without a count. These therefore end in a 0 for
//! each count that the other lines have, which makes them frames without width. They hold a path and not a
//! stack, because `flamegraph.pl --reverse` would sort a stack in among the real ones and split a frame.

use bstr::ByteSlice;

use super::count::{self, Count};
use super::folded;
use crate::cli::{MAX_DEPTH, Output, Result};
use crate::text::calendar::format_iso;
use crate::text::{digits, time};

const PREFIX: &str = "# merged ";

/// How a [`Remark::Tape`] says that a place's growth only came back from tape, that its loss only went to tape,
/// and that what was on tape only is no longer here. The last is in apparent size.
pub const TAPE_VERBS: [&str; 3] = ["recalled", "migrated", "lost"];

/// Reads a directory's stack, and how much of its count belongs to subtrees that have no lines of their own.
/// With two counts a line, that is a part of the new one. It gives `None` for any other line.
pub fn parse_into(line: &[u8]) -> Option<(Vec<u8>, Count)> {
    let (count, path) = without_counts(line.strip_prefix(PREFIX.as_bytes())?)?.split_once_str(" into ")?;
    let frames = Vec::from_iter(path.split_inclusive(|&byte| byte == b'/'));
    let is_path = path.ends_with(b"/") && !path.contains(&b';') && frames.len() <= MAX_DEPTH + 1;
    is_path.then_some((frames.join(&b';'), count::parse(count)?))
}

fn without_counts(comment: &[u8]) -> Option<&[u8]> {
    let words = comment.trim_ascii_end().strip_suffix(b" 0")?;
    Some(words.strip_suffix(b" 0").unwrap_or(words))
}

/// What the counts of the stacks do not say. Paths are spelled as in dirs, and may have more escapes.
#[derive(Debug, PartialEq)]
pub enum Remark {
    /// The dirs were already pruned, so any directory's count may include merged subtrees.
    Pruned,
    /// The times of the two scans.
    Compared { old: i64, new: i64 },
    /// The scan is only the part with these tags.
    Part(Vec<u8>),
    /// It has its new path in both counts.
    Moved { kb: u64, from: Vec<u8>, to: Vec<u8> },
    /// The verb is one of [`TAPE_VERBS`]. The place may be `(other)`.
    Tape { verb: &'static str, kb: u64, path: Vec<u8> },
}

impl Remark {
    /// Gives `None` for any other line.
    pub fn parse(line: &[u8]) -> Option<Remark> {
        let words = Vec::from_iter(without_counts(line.strip_prefix(b"# ")?)?.splitn_str(8, " "));
        Some(match words[..] {
            [b"compared", old, b"with", new] => {
                Remark::Compared { old: time::parse(old)?, new: time::parse(new)? }
            }
            [b"merged", b"earlier"] => Remark::Pruned,
            [b"part", tags] => Remark::Part(tags.into()),
            [b"moved", kb, b"KB", b"from", from, b"to", to] => {
                Remark::Moved { kb: digits::parse(kb)?, from: from.into(), to: to.into() }
            }
            [verb, kb, b"KB", b"in", path] => {
                let verb = TAPE_VERBS.into_iter().find(|known| known.as_bytes() == verb)?;
                Remark::Tape { verb, kb: digits::parse(kb)?, path: path.into() }
            }
            _ => return None,
        })
    }

    /// `columns` is the number of counts on a line.
    pub fn write(&self, out: &mut Output, columns: usize) -> Result<()> {
        let word = |text: &[u8]| {
            let mut word = Vec::new();
            folded::push_frame_text(&mut word, text);
            word.to_str_lossy().replace(' ', "\\x20")
        };
        let text = match self {
            Remark::Compared { old, new } => {
                format!("# compared {} with {}", format_iso(*old), format_iso(*new))
            }
            Remark::Pruned => "# merged earlier".into(),
            Remark::Part(tags) => format!("# part {}", word(tags)),
            Remark::Moved { kb, from, to } => format!("# moved {kb} KB from {} to {}", word(from), word(to)),
            Remark::Tape { verb, kb, path } => format!("# {verb} {kb} KB in {}", word(path)),
        };
        folded::write_line(out, text.as_bytes(), &[0; 2][..columns])
    }
}

/// Writes what [`parse_into`] reads, for a directory's escaped stack. `columns` is the number of counts on a line.
pub fn write_into(out: &mut Output, stack: &[u8], count: i64, columns: usize) -> Result<()> {
    debug_assert!(stack.ends_with(b"/"));
    write!(out, "{PREFIX}{count} into ")?;
    folded::write_line(out, &stack.replace(";", ""), &[0; 2][..columns])
}
