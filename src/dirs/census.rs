//! What the lines of an input were like, apart from their sums.

use std::collections::{BTreeMap, BTreeSet};

use super::path;
use crate::cli::Error;

/// Counts over all valid lines, selected or not. Each thread takes its own, and they are then added up.
#[derive(Clone, Default)]
pub struct Census {
    /// How many lines of sums there were.
    pub lines: u64,
    /// For each tag, how many lines had it.
    pub lines_by_tag: BTreeMap<String, u64>,
    /// The different numbers of keys that paths had, apart from 0.
    pub(crate) key_counts: BTreeSet<usize>,
    pub(crate) lines_with_keys: u64,
    pub(crate) has_absolute_path: bool,
    /// The deepest directory that holds every regular file, in or outside `--under`. It is empty if the files
    /// are under several roots, and `None` if there is no such file. Only a reader that keeps the lines which
    /// are left out looks for it.
    pub top_of_files: Option<Vec<u8>>,
    /// Whether any line has `type=d`. Like `top_of_files`, it is known only if left-out lines are kept.
    pub has_directory_entries: bool,
}

impl Census {
    /// Whether any line had this tag.
    pub fn has_tag(&self, name: &str) -> bool {
        self.lines_by_tag.contains_key(name)
    }

    /// How many lines did not have this tag.
    pub fn lines_without(&self, name: &str) -> u64 {
        self.lines - self.lines_by_tag.get(name).unwrap_or(&0)
    }

    /// Whether any path of the input had keys. Those that the reader's own `--by` adds do not count.
    pub fn has_keys(&self) -> bool {
        self.lines_with_keys > 0
    }

    /// The error for an option that needs a tag which no line had.
    pub fn missing_tag(&self, option: &str, tag: &str) -> Error {
        let present = Vec::from_iter(self.lines_by_tag.keys().map(String::as_str)).join(", ");
        let present = if present.is_empty() {
            "the scan has no tags".into()
        } else {
            format!("the scan has only {present}")
        };
        Error::Failed(format!(
            "{option} needs the tag {tag}, and {present}; tags come from gpfs-list2dir --tag"
        ))
    }

    /// The different numbers of keys that paths had, 0 among them if some had none.
    pub(crate) fn all_key_counts(&self) -> BTreeSet<usize> {
        super::ordered(
            self.key_counts.iter().copied().chain((self.lines_with_keys < self.lines).then_some(0)),
        )
    }

    #[inline(always)]
    pub(crate) fn count_line(&mut self, path: &[u8]) {
        self.lines += 1;
        if path[0] == b'/' {
            self.has_absolute_path = true;
        } else if let keys @ [_, ..] = path::split_keys(path).0 {
            self.lines_with_keys += 1;
            self.key_counts.insert(path::keys_in(keys).count());
        }
    }

    /// Takes note of a directory that holds a regular file.
    pub(crate) fn count_file_in(&mut self, directory: &[u8]) {
        let top = self.top_of_files.get_or_insert_with(|| directory.to_vec());
        if !directory.starts_with(top) {
            let shared = &top[..path::shared_length(top, directory)];
            top.truncate(memchr::memrchr(b'/', shared).map_or(0, |slash| slash + 1));
        }
    }

    pub(crate) fn absorb(&mut self, other: &Census) {
        self.lines += other.lines;
        for (name, count) in &other.lines_by_tag {
            *self.lines_by_tag.entry(name.clone()).or_default() += count;
        }
        self.key_counts.extend(&other.key_counts);
        self.lines_with_keys += other.lines_with_keys;
        self.has_absolute_path |= other.has_absolute_path;
        self.has_directory_entries |= other.has_directory_entries;
        other.top_of_files.iter().for_each(|top| self.count_file_in(top));
    }
}
