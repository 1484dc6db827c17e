//! The key `/`: finding a name among the rows, or going to a path.

use bstr::ByteSlice;

use super::actions::Action;
use super::answers::Request;
use super::state::{Browser, Mode};
use crate::dirs::path;

impl Browser {
    /// `text` is what has been typed so far, and `origin` is the row on which the search began.
    pub(super) fn act_on_search(&mut self, action: Action, mut text: String, origin: usize) {
        self.mode = Mode::Rows;
        let (mut start, mut direction, mut may_match) = (origin as isize, 1, true);
        match action {
            Action::Type(character) => {
                // A longer text cannot match where a shorter one did not, and there may be millions of rows.
                (start, may_match) = (
                    self.cursor.row as isize,
                    self.chosen().is_some_and(|entry| has(entry.name, &text.to_lowercase())),
                );
                text.push(character);
            }
            Action::EraseAll => text.clear(),
            Action::Erase if text.pop().is_some() => {}
            Action::NextMatch(step) => (start, direction) = (self.cursor.row as isize + step, step),
            Action::Open => return self.end_search(text),
            _ => return self.cursor.row = origin,
        }
        self.cursor.row =
            may_match.then(|| self.find(&text, start, direction)).flatten().unwrap_or_else(|| {
                self.notice = (!text.contains('/')).then(|| "No name here has that.".into());
                origin
            });
        self.mode = Mode::Finding { text, origin };
    }

    fn end_search(&mut self, text: String) {
        let start = self.cursor.row as isize + isize::from(text.is_empty());
        if !text.is_empty() {
            self.last_search = text;
        }
        let typed = self.last_search.trim();
        match self.find(&self.last_search, start, 1).filter(|_| !typed.starts_with('/')) {
            Some(row) => self.cursor.row = row,
            None if typed.contains('/') => self.errand = Some(Request::Locate(self.meanings_of(typed))),
            None => self.notice = Some("No name here has that.".into()),
        }
    }

    /// The first row from `start` on whose name has the text, in any case of its letters.
    fn find(&self, text: &str, start: isize, direction: isize) -> Option<usize> {
        let wanted = text.to_lowercase();
        self.listing()?.find(start, direction, |name| has(name, &wanted))
    }

    /// The directories that a typed path may mean, the likeliest first, each with the file that it may name.
    fn meanings_of(&self, typed: &str) -> Vec<(Vec<u8>, Option<Vec<u8>>)> {
        let (here, typed) = (&self.place.directory[..], typed.as_bytes());
        let keys = path::split_keys(here).0;
        // The slash that began the search may have been meant as the start of the path too.
        let starts = match typed {
            [b'/', ..] => vec![keys.to_vec()],
            _ if !path::split_keys(typed).0.is_empty() => vec![Vec::new()],
            _ => vec![here.to_vec(), [keys, b"/"].concat()],
        };
        let spelled = Vec::from_iter(starts.iter().map(|start| {
            let mut directory = Vec::new();
            path::push_respelled(&mut directory, &[start, typed].concat());
            directory
        }));
        let as_files = spelled.iter().filter(|_| !typed.ends_with(b"/")).map(|whole| {
            let parent = path::parent(whole);
            (parent.to_vec(), Some(whole[parent.len()..whole.len() - 1].to_vec()))
        });
        spelled.iter().map(|directory| (directory.clone(), None)).chain(as_files).collect()
    }
}

/// `wanted` is in lower case.
fn has(name: &[u8], wanted: &str) -> bool {
    // Most names need no copy.
    if name.is_ascii() && !wanted.is_empty() {
        return name.windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(wanted.as_bytes()));
    }
    name.to_str_lossy().to_lowercase().contains(wanted)
}
