//! How each key changes the state, and keys that are typed before the rows that they are meant for.

use std::collections::VecDeque;

use bstr::ByteSlice;
use ratatui_crossterm::crossterm::event::KeyCode::{self, *};
use ratatui_crossterm::crossterm::event::{KeyEvent, KeyModifiers};

use super::answers::ScanRequest;
use super::marks::{MarkedContents, MarkedPath, Marks};
use super::question::Filter;
use super::state::{Browser, Focus, Viewpoint};
use super::table::{SortKey, SortedRows};
use super::view::{self, View};
use crate::dirs::{Column, path};
use crate::text::escape::push_unescaped;
use crate::text::units::{DAY, YEAR};

pub(super) const CONTROL_U: KeyCode = Char('\x15');
const NEEDS_LIST: &str = "That takes the list of files: NAME.parquet beside NAME.dirs.zst, or --list.";
const COLD_AGES: [u64; 7] = [30 * DAY, 90 * DAY, 180 * DAY, YEAR, 2 * YEAR, 3 * YEAR, 5 * YEAR];

/// Every key, as the help shows it.
pub const HELP: [(&str, &str); 18] = [
    ("Up Down j k", "move; so do PgUp, PgDn, Home and End"),
    ("Enter Right l", "open a directory, or filter everything by an owner, age or kind"),
    ("Left h Backspace", "go to the directory above"),
    ("Esc", "undo the last filter or jump"),
    ("Tab Shift-Tab", "change the view; so do the digits from 1"),
    ("p", "places: where the data is, at any depth"),
    ("t", "group by another tag, such as group, fileset, month or state"),
    ("+ -", "make the age that counts as cold longer or shorter"),
    ("/", "find a name here (Down and Up: other matches), or go to a path"),
    ("f", "find names anywhere below: a part of one, or a pattern as *.pdf"),
    ("s r", "sort by the next column, or in reverse"),
    ("n C M c", "sort by name, files, date or change"),
    ("a", "show apparent sizes, or the space that is allocated"),
    ("space", "mark or unmark (* is marked, + inside a mark, . holds one)"),
    ("m", "list the marks"),
    ("q", "quit, and print the marked paths"),
    ("Ctrl-C", "quit, and print nothing"),
    ("Ctrl-Z Ctrl-L", "suspend, or draw the screen again"),
];

/// How many rows a key goes down, if it is one that moves.
fn distance_of(key: KeyCode, page: usize) -> Option<isize> {
    Some(match key {
        Down | Char('j') => 1,
        Up | Char('k') => -1,
        PageDown => page as isize,
        PageUp => -(page as isize),
        End => isize::MAX,
        Home => isize::MIN,
        _ => return None,
    })
}

/// Where a step ends, if it starts at `start` and cannot pass `last`.
fn stepped(start: usize, distance: isize, last: usize) -> usize {
    start.min(last).saturating_add_signed(distance).min(last)
}

/// The keys that have not had their effect yet.
#[derive(Default)]
pub struct Keyboard(VecDeque<KeyCode>);

impl Keyboard {
    pub fn press(&mut self, key: KeyEvent) {
        // Esc and a letter that arrive together, as over a slow line, look like Alt and that letter.
        if key.modifiers.contains(KeyModifiers::ALT) && matches!(key.code, Char(_)) {
            self.0.push_back(Esc);
        }
        self.0.push_back(match key.code {
            code if !key.modifiers.contains(KeyModifiers::CONTROL) => code,
            // Some terminals send these for Backspace and Enter.
            Char('h') => Backspace,
            Char('j') => Enter,
            Char('u') => CONTROL_U,
            Char(_) => return,
            code => code,
        });
    }

    pub fn has_waiting_keys(&self) -> bool {
        !self.0.is_empty()
    }

    /// Acts on the keys in turn. While `is_patient`, it stops at one that needs rows which are still to come,
    /// so that quick typing does the same as slow typing.
    pub fn apply_to(&mut self, browser: &mut Browser, is_patient: bool) {
        while let Some(&key) = self.0.front().filter(|_| !browser.is_done) {
            let needs_rows = match browser.focus {
                Focus::FindingHere { .. } | Focus::FindingBelow { .. } => key == Enter,
                _ => matches!(key, Enter | Right | Char('l' | ' ' | '/')) || distance_of(key, 0).is_some(),
            };
            let must_wait = (needs_rows && browser.awaits_rows()) || browser.is_between_places();
            if must_wait && is_patient {
                return;
            }
            self.0.pop_front();
            browser.act(key);
        }
    }
}

impl Browser {
    fn act(&mut self, key: KeyCode) {
        (self.notice, self.wants_to_quit) = (None, false);
        match (self.focus.clone(), key, distance_of(key, self.page)) {
            (Focus::FindingHere { text, origin }, ..) => self.act_on_search(key, text, origin),
            (Focus::FindingBelow { text }, ..) => self.act_on_deep_search(key, text),
            (Focus::Rows, _, Some(distance)) => self.move_cursor(distance, matches!(key, PageUp | PageDown)),
            (Focus::Rows, ..) => self.act_on_rows(key),
            // Only the screen knows how many lines there are, so it limits the scroll position when it draws.
            (.., Some(distance)) => self.scroll = self.scroll.saturating_add_signed(distance),
            (Focus::Marks { is_quitting: true }, Char('q'), _) => self.is_done = true,
            (Focus::Marks { .. }, Char('u'), _) => (self.marks, self.focus) = (Marks::default(), Focus::Rows),
            _ => self.focus = Focus::Rows,
        }
    }

    fn act_on_rows(&mut self, key: KeyCode) {
        let (view, order) = (self.viewpoint.view, self.order());
        let tabs = Vec::from_iter(View::TABS.into_iter().filter(|view| view.is_possible(&self.scan)));
        match key {
            Enter | Right | Char('l') => self.open(),
            Left | Backspace | Char('h' | '<') => self.go_up(),
            Esc => self.go_back(),
            Tab => self.change_view(turned(&tabs, &view.tab(), 1)),
            BackTab => self.change_view(turned(&tabs, &view.tab(), -1)),
            Char(digit @ '1'..='9') => {
                tabs.get(digit as usize - '1' as usize).into_iter().for_each(|&view| self.change_view(view))
            }
            Char('p') if view == View::Places => self.change_view(View::Directories),
            Char('p') => self.change_view(View::Places),
            Char('t') if view.is_grouping() => {
                self.forget_rows();
                *self.key_turns.entry(view).or_default() += 1;
            }
            Char('s') => self.sort_by(turned(&self.sort_keys(), &order.key, 1)),
            Char('r') => self.sort_by(order.key),
            Char('n') => self.sort_by(SortKey::Name),
            Char('C') => self.sort_by(SortKey::Files),
            Char('M') => self.sort_by(SortKey::Used),
            Char('c') => self.sort_by(SortKey::Change),
            Char('a') => {
                let row = self.chosen().filter(|_| self.cursor.row > 0).map(|entry| entry.name.to_vec());
                self.forget_rows();
                (self.size, self.wanted_row) =
                    (if self.size == Column::Kb { Column::Bytes } else { Column::Kb }, row);
            }
            Char(sign @ ('+' | '=' | '-')) if view.has_age_limit() => {
                let at = COLD_AGES.partition_point(|&age| age < self.cold_age);
                self.forget_rows();
                self.cold_age = COLD_AGES[stepped(at, if sign == '-' { -1 } else { 1 }, COLD_AGES.len() - 1)];
            }
            Char(' ') => self.mark(),
            Char('m') => (self.focus, self.scroll) = (Focus::Marks { is_quitting: false }, 0),
            Char('?') | F(1) => (self.focus, self.scroll) = (Focus::Help, 0),
            Char('/') => self.focus = Focus::FindingHere { text: String::new(), origin: self.cursor.row },
            Char('f') if self.list_name.is_some() => self.focus = Focus::FindingBelow { text: String::new() },
            Char('f') => self.notice = Some(NEEDS_LIST.into()),
            Char('q') => {
                self.wants_to_quit = true;
                self.quit_if_ready();
            }
            _ => {}
        }
    }

    /// Sorts by a key, if the view has it. If the rows are sorted by that already, their order is reversed.
    fn sort_by(&mut self, key: SortKey) {
        let order = self.order();
        if self.sort_keys().contains(&key) {
            self.sorts.insert(self.viewpoint.view, (key, key == order.key && !order.is_reversed));
        }
    }

    fn move_cursor(&mut self, distance: isize, scrolls: bool) {
        let last = self.row_count().saturating_sub(1);
        self.cursor.row = stepped(self.cursor.row, distance, last);
        if scrolls {
            self.cursor.top = stepped(self.cursor.top, distance, last);
        }
        self.extend_ranking();
    }

    fn change_view(&mut self, view: View) {
        // A key that is pressed before the first screen must not leave the user above the roots.
        let start = self.errand.take().filter(|errand| *errand == ScanRequest::Start);
        self.go_to(Viewpoint { view, ..self.viewpoint.clone() }, None);
        self.errand = start;
    }

    fn open(&mut self) {
        let Some(name) = self.chosen().map(|entry| entry.name.to_vec()) else { return };
        let whole = [&self.viewpoint.directory[..], &name].concat();
        if let Some(tag) = self.question().key {
            let mut filter = Filter { tag, value: Vec::new() };
            push_unescaped(&mut filter.value, view::split_group(&name).0);
            let mut filters = self.viewpoint.filters.clone();
            if !filters.contains(&filter) {
                filters.push(filter);
                self.history.push(self.viewpoint.clone());
            }
            self.go_to(Viewpoint { view: View::Directories, filters, ..self.viewpoint.clone() }, None);
            self.wanted_row = None;
        } else if self.viewpoint.view.has_deep_rows() {
            let (directory, file) = whole.split_at(whole.rfind_byte(b'/').map_or(0, |slash| slash + 1));
            self.jump_to(directory.into(), (!file.is_empty()).then(|| file.into()));
        } else if name.ends_with(b"/") {
            self.go_to(Viewpoint { directory: whole, ..self.viewpoint.clone() }, None);
        } else if name.is_empty() && self.list_name.is_none() {
            self.notice = Some(NEEDS_LIST.into());
        }
    }

    fn go_up(&mut self) {
        let Viewpoint { directory, view, .. } = &self.viewpoint;
        // Above the only root there would be nothing but that root.
        let has_one_root = !self.scan.census.has_keys() && directory == b"/";
        if !directory.is_empty() && !has_one_root {
            let parent = path::parent(directory);
            let row = (*view == View::Directories).then(|| directory[parent.len()..].into());
            self.go_to(Viewpoint { directory: parent.into(), ..self.viewpoint.clone() }, row);
        }
    }

    fn go_back(&mut self) {
        if self.errand.take_if(|errand| matches!(errand, ScanRequest::Locate(_))).is_some() {
            return;
        }
        let Some(mut earlier) = self.history.pop() else { return };
        // Whoever has found a directory by a filter wants to see what else is in it.
        if earlier.filters != self.viewpoint.filters && earlier.directory != self.viewpoint.directory {
            earlier = Viewpoint { filters: earlier.filters, ..self.viewpoint.clone() };
        }
        self.go_to(earlier, None);
    }

    fn mark(&mut self) {
        let Some(entry) = self.chosen() else { return };
        let whole = [&self.viewpoint.directory[..], entry.name].concat();
        let holds_other_row = |listing: &SortedRows| {
            listing
                .table
                .entries()
                .any(|other| other.name != entry.name && other.name.starts_with(entry.name))
        };
        let refusal = if self.viewpoint.view.is_grouping() {
            "Only directories and files can be marked. Enter shows where these are."
        } else if entry.name.is_empty() && self.viewpoint.view == View::Directories {
            "This row has no path, so it cannot be marked."
        } else if self.viewpoint.view == View::Places && self.listing().is_some_and(holds_other_row) {
            "This row is only a part of its directory. Enter shows all of that."
        } else if entry.now.is_none() {
            "Only the old scan has this, so it cannot be marked."
        } else if self.marks.has_one_above(&whole) && !self.marks.has(&whole) {
            "A directory above this one is marked already, with all that is in it."
        } else {
            let contents =
                (!whole.ends_with(b"/")).then(|| MarkedContents { sums: entry.sums(), surprise: None });
            self.marks.toggle(whole, MarkedPath { filters: self.viewpoint.filters.clone(), contents });
            return self.move_cursor(1, false);
        };
        self.notice = Some(refusal.into());
    }
}

/// The choice that comes `count` places after `current`, going round.
fn turned<T: Copy + PartialEq>(choices: &[T], current: &T, count: isize) -> T {
    let at = choices.iter().position(|choice| choice == current).unwrap_or(0);
    choices[(at as isize + count).rem_euclid(choices.len() as isize) as usize]
}
