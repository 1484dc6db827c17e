//! The keys `/` and `f`: finding a name among the rows or anywhere below, or going to a path.

use ratatui_crossterm::crossterm::event::KeyCode::{self, *};

use super::answers::ScanRequest;
use super::keys::CONTROL_U;
use super::state::{Browser, Focus, Viewpoint};
use super::view::View;
use crate::dirs::{path, tags};
use crate::select::paths::Glob;

const NO_MATCH: &str = "No name here has that.";

impl Browser {
    /// `text` is what has been typed so far, and `origin` is the row on which the search began.
    pub(super) fn act_on_search(&mut self, key: KeyCode, mut text: String, origin: usize) {
        self.focus = Focus::Rows;
        let (mut start, mut direction, mut may_match) = (origin as isize, 1, true);
        match key {
            CONTROL_U => text.clear(),
            Char(character) => {
                // A longer plain text cannot match where a shorter one did not, and there may be millions of rows.
                let is_match = self.chosen().is_some_and(|row| name_test(&text)(row.name));
                text.push(character);
                if text.is_ascii() && !text.contains(['*', '?', '\\']) {
                    (start, may_match) = (self.cursor.row as isize, is_match);
                }
            }
            Backspace if text.pop().is_some() => {}
            Down | Tab => start = self.cursor.row as isize + 1,
            Up | BackTab => (start, direction) = (self.cursor.row as isize - 1, -1),
            Enter => return self.end_search(text),
            Esc | Backspace => return self.cursor.row = origin,
            _ => return self.focus = Focus::FindingHere { text, origin },
        }
        self.cursor.row =
            may_match.then(|| self.find(&text, start, direction)).flatten().unwrap_or_else(|| {
                self.notice = (!text.contains('/')).then(|| self.no_match());
                origin
            });
        self.focus = Focus::FindingHere { text, origin };
    }

    fn no_match(&self) -> String {
        let looks_further = self.list_name.is_some() && self.viewpoint.view != View::Found;
        format!("{NO_MATCH}{}", if looks_further { " The key f finds names further down." } else { "" })
    }

    fn end_search(&mut self, text: String) {
        let start = self.cursor.row as isize + isize::from(text.is_empty());
        if !text.is_empty() {
            self.last_search = text;
        }
        let typed = self.last_search.trim();
        match self.find(&self.last_search, start, 1).filter(|_| !typed.starts_with('/')) {
            Some(row) => self.cursor.row = row,
            None if typed.contains('/') => self.errand = Some(ScanRequest::Locate(self.meanings_of(typed))),
            None => self.notice = Some(self.no_match()),
        }
    }

    /// The first row from `start` on whose name matches.
    fn find(&self, text: &str, start: isize, direction: isize) -> Option<usize> {
        self.listing()?.find(start, direction, name_test(text))
    }

    /// `text` is what has been typed since `f`.
    pub(super) fn act_on_deep_search(&mut self, key: KeyCode, mut text: String) {
        self.focus = Focus::Rows;
        match key {
            CONTROL_U => text.clear(),
            Char(character) => text.push(character),
            Backspace if text.pop().is_some() => {}
            Enter if text.trim_end_matches('/').contains('/') => {
                self.notice = Some("A name has no slash. Esc and then / goes to a path.".into())
            }
            Enter if !text.is_empty() => {
                if self.viewpoint.view != View::Found {
                    self.history.push(self.viewpoint.clone());
                }
                let pattern = pattern_for(text.trim_end_matches('/'));
                self.go_to(Viewpoint { view: View::Found, pattern, ..self.viewpoint.clone() }, None);
                return self.wanted_row = None;
            }
            Enter | Esc | Backspace => return,
            _ => {}
        }
        self.focus = Focus::FindingBelow { text };
    }

    /// The directories that a typed path may mean, the likeliest first, each with the file that it may name.
    fn meanings_of(&self, typed: &str) -> Vec<(Vec<u8>, Option<Vec<u8>>)> {
        let (here, typed) = (&self.viewpoint.directory[..], typed.as_bytes());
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

/// The pattern of `--iname` for what was typed. A text without `*` or `?` may be any part of a name.
fn pattern_for(text: &str) -> String {
    if text.contains(['*', '?']) { text.into() } else { format!("*{}*", text.replace('[', r"\[")) }
}

/// Tests the name of a row, which is spelled as in dirs and may be a path.
fn name_test(text: &str) -> impl Fn(&[u8]) -> bool + use<> {
    let (glob, has_slash) =
        (Glob::parse_ignoring_case(pattern_for(text).as_bytes()).ok(), text.contains('/'));
    move |name| {
        let name = if has_slash { name } else { name.strip_suffix(b"/").unwrap_or(name) };
        glob.as_ref().is_some_and(|glob| glob.matches(&tags::unescaped(name)))
    }
}
