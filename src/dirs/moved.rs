//! The `# moved:` lines, in which a diff records a subtree or a named file that probably has another path now.

use bstr::ByteSlice;

use super::path;
use crate::cli::{Output, Result};
use crate::text::digits;

const PREFIX: &str = "# moved:\t";

/// An old path and a new one. Only those of a directory end in a slash.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub from: Vec<u8>,
    pub to: Vec<u8>,
    /// Its allocated space in the new scan.
    pub kb: i128,
    /// Its KB and FILES in the old scan. The line does not record them, so they are 0 in a move that was read.
    pub old_sums: [i128; 2],
}

impl Move {
    pub fn write(&self, out: &mut Output) -> Result<()> {
        write!(out, "{PREFIX}{}\t", self.kb)?;
        out.put(&[&self.from[..], &self.to].join(&b'\t'));
        out.end_line()
    }

    /// The move that a comment records, if it records one.
    pub fn parse(comment: &[u8]) -> Option<Move> {
        let fields = Vec::from_iter(comment.strip_prefix(PREFIX.as_bytes())?.split_str("\t"));
        let [kb, from @ [_, ..], to @ [_, ..]] = fields[..] else { return None };
        let [from, to] = [from, to].map(|text| {
            let mut spelled = Vec::new();
            path::push_respelled(&mut spelled, text);
            spelled.pop_if(|_| !text.ends_with(b"/"));
            spelled
        });
        Some(Move { from, to, kb: digits::parse(kb)?.into(), old_sums: [0; 2] })
    }
}
