//! Writes the lists of `gpfs-list2files --split`: one file for each value of the key, published together.

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::outlet::{ListStore, ended_by};
use super::walk_list;
use crate::cli::{Output, Report, Result, mark};
use crate::dirs::comment::Comment;
use crate::dirs::scan_line::{PART, SCOPE, SELECT, ScanLine};
use crate::files::{Split, Style, split_off_labelled};
use crate::io::folder;
use crate::io::folder::Folder;

/// The text of all lists is written out when this much has gathered, so memory does not grow with the input.
const MOST_UNWRITTEN_BYTES: usize = 16 << 20;

/// The lists that are being written.
pub struct ListParts<'a> {
    split: &'a Split,
    folder: Folder,
    style: Style,
    by_value: HashMap<Vec<u8>, ListPart>,
    unwritten_bytes: usize,
    /// The comment lines so far.
    comments: Vec<u8>,
}

#[derive(Default)]
struct ListPart {
    unwritten: Vec<u8>,
    /// How many bytes of the comments this list has been given.
    comments_given: usize,
    records: u64,
    has_file: bool,
}

/// The comments of a whole list, as the part for `value` may have them. Tops, a selection and what a walk left out can
/// name others and their directories. A part always counts as a selection, so no advice rests on what is withheld.
pub fn comments_of_part(comments: &[u8], split: &Split, value: &[u8]) -> Vec<u8> {
    let (mut kept, key) = (Vec::new(), split.key.name());
    for text in comments.lines_with_terminator().filter(|text| !text.starts_with(b"# left out:")) {
        let Some(Comment::Scan(words)) = Comment::parse(text) else {
            kept.extend_from_slice(text);
            continue;
        };
        let mut line = ScanLine::parse(words).unwrap_or_default();
        line.top = None;
        let harmless = [PART, SCOPE].map(|name| Some((name, line.get(name)?.to_vec())));
        line.keep_impersonal_words(|_| b"withheld".into());
        harmless.iter().flatten().for_each(|(name, value)| line.set(name, value));
        line.record_options(SELECT, &[format!("--split {key}").into_bytes()]);
        line.record_part(key, value);
        line.push_to(&mut kept);
    }
    kept
}

impl ListPart {
    fn add_new_comments(&mut self, all: &[u8], split: &Split, value: &[u8], style: Style) {
        if self.comments_given < all.len() {
            self.unwritten
                .extend(ended_by(Some(style), &comments_of_part(&all[self.comments_given..], split, value)));
            self.comments_given = all.len();
        }
    }
}

impl ListStore for ListParts<'_> {
    /// Adds each of the labelled entries to its list.
    fn put(&mut self, mut entries: &[u8]) -> Result<()> {
        self.unwritten_bytes += entries.len();
        while let Some((value, text)) = split_off_labelled(&mut entries) {
            let part = self.by_value.entry_ref(value).or_default();
            part.add_new_comments(&self.comments, self.split, value, self.style);
            part.unwritten.extend_from_slice(text);
            part.records += 1;
        }
        if self.unwritten_bytes >= MOST_UNWRITTEN_BYTES { self.write() } else { Ok(()) }
    }

    fn put_comments(&mut self, lines: &[u8]) {
        self.comments.extend_from_slice(lines);
    }

    /// Ends each list, and moves them all into place.
    fn finish(mut self: Box<Self>, is_framed: bool, report: &Report, _: &mut Output) -> Result<()> {
        // The reason may name someone's directory.
        let reason = report.incomplete_reason().map(|_| "reason withheld");
        for (value, part) in &mut self.by_value {
            part.add_new_comments(&self.comments, self.split, value, self.style);
            let mut end = Vec::new();
            if is_framed {
                walk_list::push_end(&mut end, part.records, reason);
            } else if let Some(reason) = reason.filter(|_| self.style.makes_list()) {
                end.extend(format!("{}: {reason}\n", mark::PREFIX).bytes());
            }
            part.unwritten.extend(ended_by(Some(self.style), &end));
        }
        self.write()?;
        let ListParts { split, mut folder, style, by_value, .. } = *self;
        by_value.keys().try_for_each(|value| split.hand_over(&mut folder, value, style.suffix()))?;
        folder.publish_beside_earlier(report)
    }
}

impl<'a> ListParts<'a> {
    pub fn open(split: &'a Split, style: Style, report: &Report) -> Result<Self> {
        let folder = split.create_folder(style.suffix(), report)?;
        Ok(ListParts {
            split,
            folder,
            style,
            by_value: HashMap::new(),
            unwritten_bytes: 0,
            comments: Vec::new(),
        })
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
}
