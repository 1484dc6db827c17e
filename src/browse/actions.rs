//! What the user can do, and how each action changes the state.

use bstr::ByteSlice;

use super::answers::ScanRequest;
use super::cursor::Movement;
use super::marks::{MarkedContents, MarkedPath, Marks};
use super::question::Filter;
use super::state::{Browser, Focus, Viewpoint};
use super::table::{SortKey, SortedRows};
use super::view::{self, View};
use crate::dirs::{Column, path};
use crate::text::escape::push_unescaped;
use crate::text::units::{DAY, YEAR};

const NEEDS_LIST: &str = "That takes the list of files: NAME.parquet beside NAME.dirs.zst, or --list.";
const COLD_AGES: [u64; 7] = [30 * DAY, 90 * DAY, 180 * DAY, YEAR, 2 * YEAR, 3 * YEAR, 5 * YEAR];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyAction {
    Move(Movement),
    Open,
    Up,
    /// Undoes the latest filter or jump, or closes what covers the rows.
    Back,
    /// Goes this many tabs to the right.
    Tab(isize),
    NumberedTab(usize),
    TogglePlaces,
    NextKey,
    NextSort,
    SortBy(SortKey),
    Reverse,
    ToggleApparent,
    /// Goes this many steps toward an older limit.
    ChangeAge(isize),
    Mark,
    ShowMarks,
    ClearMarks,
    Help,
    FindHere,
    FindBelow,
    Type(char),
    Erase,
    EraseAll,
    /// Goes to the next match, or with -1 to the one before.
    NextMatch(isize),
    Quit,
}

impl Browser {
    pub fn act(&mut self, action: KeyAction) {
        (self.notice, self.wants_to_quit) = (None, false);
        match (self.focus.clone(), action) {
            (Focus::Rows, _) => self.act_on_rows(action),
            (Focus::FindingHere { text, origin }, _) => self.act_on_search(action, text, origin),
            (Focus::FindingBelow { text }, _) => self.act_on_deep_search(action, text),
            // Only the screen knows how many lines there are, so it limits the scroll position when it draws.
            (_, KeyAction::Move(step)) => self.scroll = step.from(self.scroll, usize::MAX, self.page),
            (Focus::Marks { is_quitting: true }, KeyAction::Quit) => self.is_done = true,
            (Focus::Marks { .. }, KeyAction::ClearMarks) => {
                (self.marks, self.focus) = (Marks::default(), Focus::Rows)
            }
            _ => self.focus = Focus::Rows,
        }
    }

    fn act_on_rows(&mut self, action: KeyAction) {
        let (view, order) = (self.viewpoint.view, self.order());
        let tabs = Vec::from_iter(View::TABS.into_iter().filter(|view| view.is_possible(&self.scan)));
        match action {
            KeyAction::Move(step) => self.move_cursor(step),
            KeyAction::Open => self.open(),
            KeyAction::Up => self.go_up(),
            KeyAction::Back => self.go_back(),
            KeyAction::Tab(count) => self.change_view(turned(&tabs, &view.tab(), count)),
            KeyAction::NumberedTab(number) => {
                tabs.get(number).into_iter().for_each(|&view| self.change_view(view))
            }
            KeyAction::TogglePlaces => {
                self.change_view(if view == View::Places { View::Directories } else { View::Places })
            }
            KeyAction::NextKey if view.is_grouping() => {
                self.forget_rows();
                *self.key_turns.entry(view).or_default() += 1;
            }
            KeyAction::NextSort => self.sort_by(turned(&self.sort_keys(), &order.key, 1), false),
            KeyAction::SortBy(key) if self.sort_keys().contains(&key) => {
                self.sort_by(key, key == order.key && !order.is_reversed)
            }
            KeyAction::Reverse => self.sort_by(order.key, !order.is_reversed),
            KeyAction::ToggleApparent => {
                let row = self.chosen().filter(|_| self.cursor.row > 0).map(|entry| entry.name.to_vec());
                self.forget_rows();
                (self.size, self.wanted_row) =
                    (if self.size == Column::Kb { Column::Bytes } else { Column::Kb }, row);
            }
            KeyAction::ChangeAge(steps) if view.has_age_limit() => {
                let at = COLD_AGES.partition_point(|&age| age < self.cold_age);
                self.forget_rows();
                self.cold_age = COLD_AGES[Movement::Rows(steps).from(at, COLD_AGES.len() - 1, 0)];
            }
            KeyAction::Mark => self.mark(),
            KeyAction::ShowMarks => (self.focus, self.scroll) = (Focus::Marks { is_quitting: false }, 0),
            KeyAction::Help => (self.focus, self.scroll) = (Focus::Help, 0),
            KeyAction::FindHere => {
                self.focus = Focus::FindingHere { text: String::new(), origin: self.cursor.row }
            }
            KeyAction::FindBelow if self.list_name.is_some() => {
                self.focus = Focus::FindingBelow { text: String::new() }
            }
            KeyAction::FindBelow => self.notice = Some(NEEDS_LIST.into()),
            KeyAction::Quit => {
                self.wants_to_quit = true;
                self.quit_if_ready();
            }
            _ => {}
        }
    }

    fn sort_by(&mut self, key: SortKey, is_reversed: bool) {
        self.sorts.insert(self.viewpoint.view, (key, is_reversed));
    }

    fn move_cursor(&mut self, step: Movement) {
        self.cursor.take(step, self.row_count(), self.page);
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
            return self.move_cursor(Movement::Rows(1));
        };
        self.notice = Some(refusal.into());
    }
}

/// The choice that comes `count` places after `current`, going round.
fn turned<T: Copy + PartialEq>(choices: &[T], current: &T, count: isize) -> T {
    let at = choices.iter().position(|choice| choice == current).unwrap_or(0);
    choices[(at as isize + count).rem_euclid(choices.len() as isize) as usize]
}
