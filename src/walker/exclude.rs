//! `--exclude` as `du` has it, which differs from the other tools in two ways. A pattern may be written for the
//! operand as it was typed, such as `./build`. And what lies above an operand does not count, so that
//! `--exclude tmp` leaves something of `/tmp/data`.

use super::tops::Top;
use crate::files::split_name;
use crate::select::paths::{Exclusions, Verdict, push_normalised};

/// Judges the names in one directory at a time.
pub struct Excluder<'a> {
    exclusions: &'a Exclusions,
    /// The directory's normalised path in each of its spellings, and what the patterns say of that.
    spellings: Vec<(Vec<u8>, Verdict)>,
}

impl<'a> Excluder<'a> {
    pub fn new(exclusions: &'a Exclusions) -> Self {
        Excluder { exclusions, spellings: Vec::new() }
    }

    pub fn excludes_top(&mut self, top: &Top) -> bool {
        let (typed_parent, name) = split_name(&top.spelling);
        let (parent, real_name) = split_name(top.path.as_bytes());
        self.spellings.clear();
        self.add_spelling(typed_parent);
        if name == real_name {
            self.add_spelling(parent);
        }
        !matches!(name, b"" | b"." | b"..") && self.excludes(name)
    }

    /// `path` is the directory's absolute path.
    pub fn move_to(&mut self, top: &Top, path: &[u8]) {
        if self.exclusions.is_empty() {
            return;
        }
        self.spellings.clear();
        self.add_spelling(path);
        if top.spelling != top.path.as_bytes() {
            self.add_spelling(&[&top.spelling[..], b"/", &path[top.path.count_bytes()..]].concat());
        }
    }

    fn add_spelling(&mut self, path: &[u8]) {
        let (mut normalised, mut verdict) = (Vec::new(), Verdict::default());
        push_normalised(&mut normalised, path);
        self.exclusions.judge_directory(&normalised, &mut verdict);
        // The walk enters no directory that is excluded, so any match is of a name above the operand.
        verdict.is_excluded = false;
        self.spellings.push((normalised, verdict));
    }

    /// Goes by the name alone, so that an excluded entry is never touched, even if it is a mount that hangs.
    pub fn excludes(&mut self, name: &[u8]) -> bool {
        // Each spelling is tried even after a match, so that no pattern is wrongly said to match nothing.
        self.spellings.iter_mut().fold(false, |is_excluded, (directory, verdict)| {
            is_excluded | self.exclusions.excludes_entry(directory, name, false, verdict)
        })
    }
}
