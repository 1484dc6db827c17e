//! What the user can do, and how each action changes the state.

use bstr::ByteSlice;

use super::answers::Request;
use super::cursor::Step;
use super::listing::{Listing, SortKey};
use super::marks::{Extent, Mark, Marks};
use super::question::Filter;
use super::state::{Browser, Mode, Place};
use super::view::{self, View};
use crate::dirs::{Column, path};
use crate::text::escape::push_unescaped;
use crate::text::units::{DAY, YEAR};

const COLD_AGES: [u64; 7] = [30 * DAY, 90 * DAY, 180 * DAY, YEAR, 2 * YEAR, 3 * YEAR, 5 * YEAR];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Move(Step),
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
    Find,
    Type(char),
    Erase,
    EraseAll,
    /// Goes to the next match, or with -1 to the one before.
    NextMatch(isize),
    Quit,
}

impl Browser {
    pub fn act(&mut self, action: Action) {
        (self.notice, self.wants_to_quit) = (None, false);
        match (self.mode.clone(), action) {
            (Mode::Rows, _) => self.act_on_rows(action),
            (Mode::Finding { text, origin }, _) => self.act_on_search(action, text, origin),
            // Only the screen knows how many lines there are, so it limits the scroll position when it draws.
            (_, Action::Move(step)) => self.scroll = step.from(self.scroll, usize::MAX, self.page),
            (Mode::Marks { is_quitting: true }, Action::Quit) => self.is_done = true,
            (Mode::Marks { .. }, Action::ClearMarks) => {
                (self.marks, self.mode) = (Marks::default(), Mode::Rows)
            }
            _ => self.mode = Mode::Rows,
        }
    }

    fn act_on_rows(&mut self, action: Action) {
        let (view, order) = (self.place.view, self.order());
        let tabs = Vec::from_iter(View::TABS.into_iter().filter(|view| view.is_possible(&self.scan)));
        match action {
            Action::Move(step) => self.move_cursor(step),
            Action::Open => self.open(),
            Action::Up => self.go_up(),
            Action::Back => self.go_back(),
            Action::Tab(count) => self.change_view(turned(&tabs, &view.tab(), count)),
            Action::NumberedTab(number) => {
                tabs.get(number).into_iter().for_each(|&view| self.change_view(view))
            }
            Action::TogglePlaces => {
                self.change_view(if view == View::Places { View::Directories } else { View::Places })
            }
            Action::NextKey if view.is_grouping() => {
                self.forget_rows();
                *self.key_turns.entry(view).or_default() += 1;
            }
            Action::NextSort => self.sort_by(turned(&self.sort_keys(), &order.key, 1), false),
            Action::SortBy(key) if self.sort_keys().contains(&key) => {
                self.sort_by(key, key == order.key && !order.is_reversed)
            }
            Action::Reverse => self.sort_by(order.key, !order.is_reversed),
            Action::ToggleApparent => {
                let row = self.chosen().filter(|_| self.cursor.row > 0).map(|entry| entry.name.to_vec());
                self.forget_rows();
                (self.size, self.wanted_row) =
                    (if self.size == Column::Kb { Column::Bytes } else { Column::Kb }, row);
            }
            Action::ChangeAge(steps) if view.has_age_limit() => {
                let at = COLD_AGES.partition_point(|&age| age < self.cold_age);
                self.forget_rows();
                self.cold_age = COLD_AGES[Step::Rows(steps).from(at, COLD_AGES.len() - 1, 0)];
            }
            Action::Mark => self.mark(),
            Action::ShowMarks => (self.mode, self.scroll) = (Mode::Marks { is_quitting: false }, 0),
            Action::Help => (self.mode, self.scroll) = (Mode::Help, 0),
            Action::Find => self.mode = Mode::Finding { text: String::new(), origin: self.cursor.row },
            Action::Quit => {
                self.wants_to_quit = true;
                self.quit_if_ready();
            }
            _ => {}
        }
    }

    fn sort_by(&mut self, key: SortKey, is_reversed: bool) {
        self.sorts.insert(self.place.view, (key, is_reversed));
    }

    fn move_cursor(&mut self, step: Step) {
        self.cursor.take(step, self.row_count(), self.page);
        self.extend_ranking();
    }

    fn change_view(&mut self, view: View) {
        // A key that is pressed before the first screen must not leave the user above the roots.
        let start = self.errand.take().filter(|errand| *errand == Request::Start);
        self.go_to(Place { view, ..self.place.clone() }, None);
        self.errand = start;
    }

    fn open(&mut self) {
        let Some(name) = self.chosen().map(|entry| entry.name.to_vec()) else { return };
        let whole = [&self.place.directory[..], &name].concat();
        if let Some(tag) = self.question().key {
            let mut filter = Filter { tag, value: Vec::new() };
            push_unescaped(&mut filter.value, view::split_group(&name).0);
            let mut filters = self.place.filters.clone();
            if !filters.contains(&filter) {
                filters.push(filter);
                self.history.push(self.place.clone());
            }
            self.go_to(Place { view: View::Directories, filters, ..self.place.clone() }, None);
            self.wanted_row = None;
        } else if self.place.view.is_ranking() {
            let (directory, file) = whole.split_at(whole.rfind_byte(b'/').map_or(0, |slash| slash + 1));
            self.jump_to(directory.into(), (!file.is_empty()).then(|| file.into()));
        } else if name.ends_with(b"/") {
            self.go_to(Place { directory: whole, ..self.place.clone() }, None);
        } else if name.is_empty() {
            self.notice =
                Some("A scan does not name these; gpfs-list2files --under finds them in the list.".into());
        }
    }

    fn go_up(&mut self) {
        let Place { directory, view, .. } = &self.place;
        // Above the only root there would be nothing but that root.
        let has_one_root = !self.scan.census.has_keys() && directory == b"/";
        if !directory.is_empty() && !has_one_root {
            let parent = path::parent(directory);
            let row = (*view == View::Directories).then(|| directory[parent.len()..].into());
            self.go_to(Place { directory: parent.into(), ..self.place.clone() }, row);
        }
    }

    fn go_back(&mut self) {
        if self.errand.take_if(|errand| matches!(errand, Request::Locate(_))).is_some() {
            return;
        }
        let Some(mut earlier) = self.history.pop() else { return };
        // Whoever has found a directory by a filter wants to see what else is in it.
        if earlier.filters != self.place.filters && earlier.directory != self.place.directory {
            earlier = Place { filters: earlier.filters, ..self.place.clone() };
        }
        self.go_to(earlier, None);
    }

    fn mark(&mut self) {
        let Some(entry) = self.chosen() else { return };
        let whole = [&self.place.directory[..], entry.name].concat();
        let holds_other_row = |listing: &Listing| {
            listing
                .table
                .entries()
                .any(|other| other.name != entry.name && other.name.starts_with(entry.name))
        };
        let refusal = if self.place.view.is_grouping() {
            "Only directories and files can be marked. Enter shows where these are."
        } else if entry.name.is_empty() && self.place.view == View::Directories {
            "These have no names in the scan, so they cannot be marked."
        } else if self.place.view == View::Places && self.listing().is_some_and(holds_other_row) {
            "This row is only a part of its directory. Enter shows all of that."
        } else if entry.now.is_none() {
            "Only the old scan has this, so it cannot be marked."
        } else if self.marks.has_one_above(&whole) && !self.marks.has(&whole) {
            "A directory above this one is marked already, with all that is in it."
        } else {
            let extent = (!whole.ends_with(b"/")).then(|| Extent { sums: entry.sums(), surprise: None });
            self.marks.toggle(whole, Mark { filters: self.place.filters.clone(), extent });
            return self.move_cursor(Step::Rows(1));
        };
        self.notice = Some(refusal.into());
    }
}

/// The choice that comes `count` places after `current`, going round.
fn turned<T: Copy + PartialEq>(choices: &[T], current: &T, count: isize) -> T {
    let at = choices.iter().position(|choice| choice == current).unwrap_or(0);
    choices[(at as isize + count).rem_euclid(choices.len() as isize) as usize]
}
