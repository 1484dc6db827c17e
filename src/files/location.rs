//! Selects entries by where they are: `--under`, `--under-from` and `--exclude`.

use bstr::ByteSlice;

use super::glob::Glob;
use super::subtrees::{Subtrees, push_normalised};
use crate::dirs::path;

/// The parts of the tree that count.
#[derive(Default)]
pub struct Location {
    pub subtrees: Subtrees,
    /// The excluding patterns without a slash. Each is tried on every name in a path.
    excluded_names: Vec<Glob>,
    /// The others, widened so that each can be tried once, on a whole normalised path.
    excluded_paths: Vec<Glob>,
}

/// One thread's verdict on the directory that it saw last. Lists tend to keep a directory's files together.
#[derive(Default)]
pub struct LastDirectory {
    /// The directory as the list has it. It is `None` before the first entry.
    listed: Option<Vec<u8>>,
    /// The directory in normalised form. An entry's name is appended while that entry is judged.
    normalised: Vec<u8>,
    is_inside: bool,
    is_excluded: bool,
}

impl Location {
    /// Adds a pattern of `--exclude`, or says what is wrong with it.
    pub fn exclude(&mut self, pattern: &[u8]) -> Result<(), &'static str> {
        let glob = Glob::parse(pattern)?;
        if !pattern.contains(&b'/') {
            self.excluded_names.push(glob);
            return Ok(());
        }
        // As in du, the pattern may start after any slash. The star at the end takes in all that is below.
        let is_anchored = matches!(pattern, [b'/' | b'*', ..] | [b'.', b'/', ..]);
        let start: &[u8] = if is_anchored { b"" } else { b"*/" };
        let middle = pattern.trim_end_with(|last| last == '/');
        self.excluded_paths.push(Glob::parse(&[start, middle, b"/*"].concat())?);
        Ok(())
    }

    /// Whether every place counts.
    pub fn is_everywhere(&self) -> bool {
        !self.subtrees.is_given() && self.excluded_names.is_empty() && self.excluded_paths.is_empty()
    }

    /// Whether the entry `name` in the directory `parent` counts.
    ///
    /// A subtree's own top directory does not: it is an entry of its parent, which is outside.
    pub fn keeps(&self, parent: &[u8], name: &[u8], is_directory: bool, last: &mut LastDirectory) -> bool {
        if !last.listed.as_ref().is_some_and(|listed| path::equal(listed, parent)) {
            self.judge_directory(parent, last);
        }
        let may_be_named = !last.is_inside && !is_directory && self.subtrees.may_name_files();
        if last.is_excluded || !(last.is_inside || may_be_named) || self.excludes_name(name) {
            return false;
        }
        if last.is_inside && self.excluded_paths.is_empty() {
            return true;
        }
        let (parent_length, whole) = (last.normalised.len(), &mut last.normalised);
        whole.extend_from_slice(name);
        whole.push(b'/');
        let is_kept = (last.is_inside || self.subtrees.name_file(whole))
            && !self.excluded_paths.iter().any(|glob| glob.matches(whole));
        whole.truncate(parent_length);
        is_kept
    }

    fn judge_directory(&self, dir: &[u8], last: &mut LastDirectory) {
        dir.clone_into(last.listed.get_or_insert_default());
        last.normalised.clear();
        push_normalised(&mut last.normalised, dir);
        last.is_inside = !self.subtrees.is_given() || self.subtrees.contain(&last.normalised);
        let mut names = path::frames(&last.normalised).skip(1).map(|frame| &frame[..frame.len() - 1]);
        last.is_excluded = !self.excluded_names.is_empty() && names.any(|name| self.excludes_name(name));
    }

    fn excludes_name(&self, name: &[u8]) -> bool {
        self.excluded_names.iter().any(|glob| glob.matches(name))
    }
}
