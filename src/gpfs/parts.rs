//! Writes the lists of `gpfs-list2files --split`: one file for each value of the key, published together.

use std::collections::BTreeSet;
use std::path::Path;

use hashbrown::HashMap;

use super::walk_list;
use crate::cli::{Report, Result, mark};
use crate::files::{Split, Style, split_off_labelled};
use crate::io::folder;
use crate::io::folder::Folder;
use crate::text::escape::quote;

/// The text of all lists is written out when this much has gathered, so memory does not grow with the input.
const MOST_UNWRITTEN_BYTES: usize = 16 << 20;

/// The lists that are being written.
pub struct Parts<'a> {
    path: &'a Path,
    folder: Folder,
    style: Style,
    by_value: HashMap<Vec<u8>, Part>,
    unwritten_bytes: usize,
    /// The comment lines so far. Every list gets them all.
    pub comments: Vec<u8>,
}

#[derive(Default)]
struct Part {
    unwritten: Vec<u8>,
    /// How many bytes of the comments this list has been given.
    comments_given: usize,
    records: u64,
    has_file: bool,
}

impl Part {
    fn add_new_comments(&mut self, comments: &[u8]) {
        self.unwritten.extend_from_slice(&comments[self.comments_given..]);
        self.comments_given = comments.len();
    }
}

impl<'a> Parts<'a> {
    pub fn open(split: &'a Split, style: Style, report: &Report) -> Result<Self> {
        let (path, folder) = (&split.folder, Folder::open(&split.folder, report)?);
        Ok(Parts { path, folder, style, by_value: HashMap::new(), unwritten_bytes: 0, comments: Vec::new() })
    }

    /// Adds each of the labelled entries to its list.
    pub fn put(&mut self, mut entries: &[u8]) -> Result<()> {
        self.unwritten_bytes += entries.len();
        while let Some((value, text)) = split_off_labelled(&mut entries) {
            let part = self.by_value.entry_ref(value).or_default();
            part.add_new_comments(&self.comments);
            part.unwritten.extend_from_slice(text);
            part.records += 1;
        }
        if self.unwritten_bytes >= MOST_UNWRITTEN_BYTES { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> Result<()> {
        self.unwritten_bytes = 0;
        for (value, part) in self.by_value.iter_mut().filter(|(_, part)| !part.unwritten.is_empty()) {
            let (name, text) =
                (folder::file_name(value, self.style.suffix()), std::mem::take(&mut part.unwritten));
            if part.has_file {
                self.folder.append(&name, &text)?
            } else {
                self.folder.add(name, &text)?
            }
            part.has_file = true;
        }
        Ok(())
    }

    /// Ends each list, as `dirwalk` would if `is_walk_list`, and moves them all into place.
    pub fn publish(mut self, is_walk_list: bool, report: &Report) -> Result<()> {
        let reason = report.incomplete_reason();
        for part in self.by_value.values_mut() {
            part.add_new_comments(&self.comments);
            if is_walk_list {
                walk_list::push_end(&mut part.unwritten, part.records, reason.as_deref());
            } else if let (Style::Records { terminator }, Some(reason)) = (self.style, &reason) {
                part.unwritten.extend(format!("{}: {reason}", mark::PREFIX).bytes().chain([terminator]));
            }
        }
        self.write()?;
        self.warn_of_earlier_lists(report);
        self.folder.publish()
    }

    /// An owner of whom nothing is selected now may still have a list there, and `xargs` would act on that too.
    fn warn_of_earlier_lists(&self, report: &Report) {
        let suffix = self.style.suffix();
        let own = BTreeSet::from_iter(self.by_value.keys().map(|value| folder::file_name(value, suffix)));
        let files = std::fs::read_dir(self.path).into_iter().flatten().flatten();
        let names = files.filter_map(|file| file.file_name().into_string().ok());
        if let Some(name) = names.filter(|name| name.ends_with(suffix) && !own.contains(name)).min() {
            report.warn(format_args!(
                "{} also holds lists that this run did not write, such as {}; remove them, or use a new folder",
                quote(self.path.as_os_str().as_encoded_bytes()),
                quote(name.as_bytes())
            ));
        }
    }
}
