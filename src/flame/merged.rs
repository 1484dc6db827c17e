//! The comments in which `dir2folded` says what it merged, so that `folded2svg` does not show small
//! subdirectories as their parent's own files:
//!
//! ```text
//! /;gpfs/;home/ 6500
//! # merged 6400 into /gpfs/home/ 0
//! ```
//!
//! flamegraph.pl knows no comments, and warns of any line without a count. These therefore end in a 0 for
//! each count that the other lines have, which makes them frames without width. They hold a path and not a
//! stack, because `flamegraph.pl --reverse` would sort a stack in among the real ones and split a frame.

use bstr::ByteSlice;

use super::count::{self, Count};
use super::folded;
use crate::cli::{MAX_DEPTH, Output, Result};

const PREFIX: &str = "# merged ";
const EARLIER: &str = "earlier";

/// What such a comment says.
#[derive(Debug, PartialEq)]
pub enum Merged {
    /// This much of the directory's count belongs to subtrees that have no lines of their own.
    /// With two counts a line, it is a part of the new one.
    Into { stack: Vec<u8>, count: Count },
    /// The dirs were already pruned, so any directory's count may include such subtrees.
    Earlier,
}

impl Merged {
    /// Gives `None` for any other line.
    pub fn parse(line: &[u8]) -> Option<Merged> {
        let mut words = line.strip_prefix(PREFIX.as_bytes())?.trim_ascii_end().strip_suffix(b" 0")?;
        words = words.strip_suffix(b" 0").unwrap_or(words);
        if words == EARLIER.as_bytes() {
            return Some(Merged::Earlier);
        }
        let (count, path) = words.split_once_str(" into ")?;
        let frames = Vec::from_iter(path.split_inclusive(|&byte| byte == b'/'));
        let is_path = path.ends_with(b"/") && !path.contains(&b';') && frames.len() <= MAX_DEPTH + 1;
        is_path.then_some(Merged::Into { stack: frames.join(&b';'), count: count::parse(count)? })
    }
}

/// Writes [`Merged::Into`] for a directory's escaped stack. `columns` is the number of counts on a line.
pub fn write_into(out: &mut Output, stack: &[u8], count: i64, columns: usize) -> Result<()> {
    debug_assert!(stack.ends_with(b"/"));
    write!(out, "{PREFIX}{count} into ")?;
    folded::write_line(out, &stack.replace(";", ""), &[0; 2][..columns])
}

/// Writes [`Merged::Earlier`]. `columns` is the number of counts on a line.
pub fn write_earlier(out: &mut Output, columns: usize) -> Result<()> {
    folded::write_line(out, [PREFIX, EARLIER].concat().as_bytes(), &[0; 2][..columns])
}
