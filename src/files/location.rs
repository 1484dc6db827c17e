//! Selects entries by where they are: `--under`, `--exclude`, and the files of both.

use bstr::ByteSlice;

use super::entry::Entry;
use crate::cli::{Report, Result};
use crate::dirs::path;
use crate::dirs::protected;
use crate::select::criteria::InputKind;
use crate::select::paths::{Exclusions, Verdict, push_normalised};
use crate::select::under::{Standpoint, Under};

/// The parts of the tree that count.
#[derive(Default)]
pub struct Location {
    pub subtrees: Under,
    pub exclusions: Exclusions,
}

/// What one thread knows of the directory that it saw last. Lists tend to keep a directory's files together.
#[derive(Default)]
pub struct LastDirectory {
    /// The directory as the list has it. It is `None` before the first entry.
    listed: Option<Vec<u8>>,
    normalised: Vec<u8>,
    place: Standpoint,
    verdict: Verdict,
}

impl Location {
    /// Whether every place counts.
    #[inline]
    pub fn is_everywhere(&self) -> bool {
        !self.subtrees.is_given() && self.exclusions.is_empty()
    }

    /// Whether the entry `name` in the directory `parent` counts. `kind` is its type letter.
    ///
    /// A subtree's own top directory does not: it is an entry of its parent, which is outside.
    #[inline]
    pub fn keeps(&self, parent: &[u8], name: &[u8], kind: u8, last: &mut LastDirectory) -> bool {
        if !last.listed.as_ref().is_some_and(|listed| path::equal(listed, parent)) {
            self.judge_directory(parent, last);
        }
        // Both options see every entry, so that each can tell which of its paths never match.
        let is_named = self.subtrees.name_file(last.place, name, kind == b'd');
        let is_excluded =
            self.exclusions.excludes_entry(&mut last.normalised, name, kind == b'l', &last.verdict);
        (last.place.is_inside || is_named) && !is_excluded
    }

    /// Whether a directory, spelled as in dirs, lies in the subtrees.
    pub fn holds_directory(&self, dir: &[u8]) -> bool {
        self.subtrees.keeps(dir)
    }

    /// Whether an entry is a protected directory or lies in one, other than one that `--under` leads into.
    #[inline]
    pub fn is_protected(&self, entry: &Entry) -> bool {
        if !entry.path.starts_with(b".") && !entry.path.contains_str("/.") {
            return false;
        }
        let mut dir = Vec::new();
        path::push_spelled(&mut dir, entry.path);
        let asked_for = self.subtrees.typed_length(&dir);
        let end = if entry.attributes.kind == b'd' { dir.len() } else { path::parent(&dir).len() };
        dir.get(asked_for..end).is_some_and(protected::is_within)
    }

    /// Names the paths and patterns that have matched nothing. Call it when the whole scan has been seen.
    pub fn report_unmatched(&self, report: &Report) -> Result<()> {
        self.exclusions.report_unmatched(InputKind::List, report);
        self.subtrees.report_unmatched(InputKind::List, report)
    }

    #[inline(never)]
    fn judge_directory(&self, dir: &[u8], last: &mut LastDirectory) {
        dir.clone_into(last.listed.get_or_insert_default());
        last.normalised.clear();
        push_normalised(&mut last.normalised, dir);
        last.place = self.subtrees.place_of(&last.normalised);
        if !self.exclusions.is_empty() {
            self.exclusions.judge_directory(&last.normalised, &mut last.verdict);
        }
    }
}
