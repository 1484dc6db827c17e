//! Where the user is, what is shown there, and what the browser needs to know next.

use std::collections::{BTreeSet, HashMap};

use super::answers::{Reply, Request, Scans};
use super::cursor::Cursor;
use super::listing::{Entry, Listing, Order, SortKey};
use super::marks::Marks;
use super::question::{self, Filter, Question, Selection};
use super::view::View;
use crate::dirs::Column;
use crate::scan::Summary;
use crate::text::escape::quote;
use crate::text::units::YEAR;

/// Each row of a ranking costs some reading, so only enough to fill the screen are asked for, in steps of this many.
/// More follow when the cursor comes near their end.
const LIMIT_STEP: usize = 25;
const MOST_LIMIT: usize = 20_000;
/// How many rows of a ranking are sorted by something else than it ranks by.
const LIMIT_FOR_SORTING: usize = 500;
const MOST_REMEMBERED_CURSORS: usize = 10_000;

/// What Esc can go back to.
#[derive(Clone)]
pub struct Place {
    /// The empty path stands above the roots.
    pub directory: Vec<u8>,
    pub view: View,
    pub filters: Vec<Filter>,
}

/// What has the keyboard.
#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    Rows,
    /// A name or a path is being typed. `origin` is the row that the cursor was on.
    Finding {
        text: String,
        origin: usize,
    },
    Help,
    /// The list of marks. If the user is quitting, it shows those that hold more than they seemed to.
    Marks {
        is_quitting: bool,
    },
}

/// Where the cursor was when a screen was left.
#[derive(Clone)]
struct Bookmark {
    name: Option<Vec<u8>>,
    /// How many rows were above the cursor on the screen.
    line: usize,
    /// How many rows of a ranking had been asked for.
    limit: usize,
}

pub struct Browser {
    pub scan: Summary,
    pub old_scan: Option<Summary>,
    pub scan_name: Vec<u8>,
    pub selection: Selection,
    /// The messages about the scans as a whole.
    pub messages: BTreeSet<String>,
    /// Why the figures are incomplete, if any question has found them so.
    pub incomplete: BTreeSet<String>,
    pub is_seeking_moves: bool,

    pub place: Place,
    /// The places that were left by a filter or a jump, the latest last.
    pub(super) history: Vec<Place>,
    pub(super) sorts: HashMap<View, (SortKey, bool)>,
    /// For each view that groups by a tag, how often the user has switched to the next tag.
    pub(super) key_turns: HashMap<View, usize>,
    /// The column that is shown as the size.
    pub size: Column,
    pub(super) cold_age: u64,
    limit: usize,

    /// The latest answer for this place. It may be to an earlier order or limit.
    answer: Option<(Question, Result<Listing, String>)>,
    /// A request that says where to go, and so comes before all others.
    pub(super) errand: Option<Request>,
    pub cursor: Cursor,
    /// The name of the row that the cursor goes to once the rows are there.
    pub(super) wanted_row: Option<Vec<u8>>,
    /// The last part of a path that was typed, if that is no directory.
    typed_file: Option<Vec<u8>>,
    remembered: HashMap<(Vec<u8>, View), Bookmark>,
    /// How many rows the screen has room for.
    pub page: usize,

    pub mode: Mode,
    /// The first line on the screen, in the help or the list of marks.
    pub scroll: usize,
    pub(super) last_search: String,
    /// A message in answer to the latest key press.
    pub notice: Option<String>,
    /// For how many whole seconds the current request has been worked on.
    pub seconds_of_work: u64,
    pub marks: Marks,
    /// Whether the user has asked to quit, and has seen all that should be seen first.
    pub is_done: bool,
    /// Whether the user has asked to quit, and marks are still being measured.
    pub(super) wants_to_quit: bool,
}

impl Browser {
    pub fn new(scans: &mut Scans) -> Browser {
        let mut browser = Browser {
            scan: scans.summary().clone(),
            old_scan: scans.old_summary().cloned(),
            scan_name: question::name_in_command(scans.source()),
            selection: scans.selection.clone(),
            messages: scans.messages.drain(..).collect(),
            incomplete: BTreeSet::new(),
            is_seeking_moves: scans.old_summary().is_some(),
            place: Place { directory: Vec::new(), view: View::Directories, filters: Vec::new() },
            history: Vec::new(),
            sorts: HashMap::new(),
            key_turns: HashMap::new(),
            size: Column::Kb,
            cold_age: YEAR,
            limit: LIMIT_STEP,
            answer: None,
            errand: Some(Request::Start),
            cursor: Cursor::default(),
            wanted_row: None,
            typed_file: None,
            remembered: HashMap::new(),
            page: 1,
            mode: Mode::Rows,
            scroll: 0,
            last_search: String::new(),
            notice: None,
            seconds_of_work: 0,
            marks: Marks::default(),
            is_done: false,
            wants_to_quit: false,
        };
        scans.incomplete.drain(..).for_each(|reply| browser.take(reply));
        browser
    }

    /// What the current view can be sorted by, the usual key first.
    pub fn sort_keys(&self) -> Vec<SortKey> {
        let view = self.place.view;
        let keys = [
            (SortKey::Name, view == View::Ages),
            (SortKey::Change, self.old_scan.is_some() && view.shows_change()),
            (SortKey::Size, true),
            (SortKey::Files, view != View::Files),
            (SortKey::Used, view.shows_last_use(&self.scan)),
            (SortKey::Name, view != View::Ages),
        ];
        keys.into_iter().filter_map(|(key, applies)| applies.then_some(key)).collect()
    }

    pub fn order(&self) -> Order {
        let (key, is_reversed) =
            self.sorts.get(&self.place.view).copied().unwrap_or((self.sort_keys()[0], false));
        Order { key, is_reversed, size: self.size }
    }

    pub fn question(&self) -> Question {
        let Place { directory, view, filters } = self.place.clone();
        let (keys, order) = (view.keys(&self.scan), self.order());
        let is_as_ranked = matches!(order.key, SortKey::Size | SortKey::Files) && !order.is_reversed;
        Question {
            key: keys.iter().cycle().nth(self.key_turns.get(&view).copied().unwrap_or(0)).cloned(),
            age: view.has_age_limit().then_some(self.cold_age),
            value: if view.is_ranking() && order.key == SortKey::Files { Column::Files } else { self.size },
            limit: match view {
                View::Places => self.limit,
                _ if !view.is_ranking() => usize::MAX,
                _ if is_as_ranked => self.limit,
                _ => self.limit.max(LIMIT_FOR_SORTING),
            },
            knows_moves: !self.is_seeking_moves,
            directory,
            view,
            filters,
        }
    }

    /// The rows on the screen, or why there can be none. It is `None` until they are known.
    pub fn answer(&self) -> Option<Result<&Listing, &str>> {
        self.answer.as_ref().map(|(_, answer)| answer.as_ref().map_err(String::as_str))
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.answer()?.ok()
    }

    pub fn row_count(&self) -> usize {
        self.listing().map_or(0, Listing::row_count)
    }

    pub fn chosen(&self) -> Option<Entry<'_>> {
        self.listing()?.entry(self.cursor.row)
    }

    /// Whether the rows, or their order, are about to change. A key that acts on a row should wait for that.
    pub fn awaits_rows(&self) -> bool {
        let is_being_sorted = self.listing().is_some_and(|listing| listing.order != self.order());
        self.errand.is_some() || self.answer.is_none() || is_being_sorted
    }

    /// Whether nothing about the rows is still to come.
    fn has_final_rows(&self) -> bool {
        !self.awaits_rows()
            && self.answer.as_ref().is_some_and(|(question, _)| *question == self.question())
            && self.listing().is_none_or(|listing| !listing.table.is_draft)
    }

    /// Whether the browser is finding out where to go, or whether it may quit.
    pub fn is_between_places(&self) -> bool {
        self.errand.is_some() || self.wants_to_quit
    }

    /// The request that should be worked on now, if there is one.
    pub fn request(&self) -> Option<Request> {
        let measure =
            self.marks.unmeasured().map(|(path, mark)| Request::Measure(path.into(), mark.filters.clone()));
        if self.wants_to_quit {
            return measure;
        }
        let needs_rows = !self.has_final_rows();
        self.errand.clone().or(needs_rows.then(|| Request::List(self.question(), self.order()))).or(measure)
    }

    pub fn take(&mut self, reply: Reply) {
        match reply {
            Reply::Start(directory) => (self.errand, self.place.directory) = (None, directory),
            Reply::Located(_) if !matches!(self.errand, Some(Request::Locate(_))) => {}
            Reply::Located(None) => {
                (self.errand, self.notice) = (None, Some("The scan has no such path.".into()))
            }
            Reply::Located(Some((directory, file))) => {
                self.jump_to(directory, file.clone());
                self.typed_file = file;
            }
            Reply::Listed(question, answer) if question == self.question() => self.show(question, answer),
            Reply::Listed(..) => {}
            Reply::Measured(path, extent) => {
                self.marks.set_extent(&path, extent);
                self.quit_if_ready();
            }
            Reply::MovesFound(trouble) => {
                self.is_seeking_moves = false;
                self.messages.extend(trouble.map(|why| format!("warning: in the search for moves: {why}")));
            }
            Reply::Incomplete(reason, messages) => {
                self.incomplete.extend(reason.split("; ").map(String::from));
                self.messages.extend(messages);
            }
        }
    }

    fn show(&mut self, question: Question, answer: Result<Listing, String>) {
        // The cursor follows its row, unless it is at the top, where the user wants to see what comes first.
        let followed = self.chosen().filter(|_| self.cursor.row > 0).map(|entry| entry.name.to_vec());
        let line = self.cursor.line();
        self.answer = Some((question, answer));
        let name = self.wanted_row.take().or(followed);
        let row = name.and_then(|name| self.listing()?.position_of(&name));
        if let Some(name) = self.typed_file.take().filter(|_| row.is_none()) {
            self.notice = Some(format!("The scan has no {} here; it names only large files.", quote(&name)));
        }
        let row = row.unwrap_or(0);
        self.cursor = Cursor { row, top: row.saturating_sub(line) };
    }

    /// Asks for more rows of a ranking if the cursor is near its end.
    pub(super) fn extend_ranking(&mut self) {
        let has_more = self.listing().is_some_and(|listing| listing.table.has_more);
        if has_more && self.has_final_rows() && self.cursor.row + 5 >= self.row_count() {
            self.limit = (self.row_count() * 4).min(MOST_LIMIT);
        }
    }

    /// Takes the rows off the screen, for a change that makes them wrong, and remembers where the cursor was.
    pub(super) fn forget_rows(&mut self) {
        if self.remembered.len() >= MOST_REMEMBERED_CURSORS {
            self.remembered.clear();
        }
        if let name @ Some(_) = self.chosen().map(|entry| entry.name.to_vec()) {
            let bookmark = Bookmark { name, line: self.cursor.line(), limit: self.limit };
            self.remembered.insert((self.place.directory.clone(), self.place.view), bookmark);
        }
        (self.answer, self.wanted_row, self.typed_file) = (None, None, None);
    }

    /// `row` names the row for the cursor. Without one, the cursor goes where it was on the last visit.
    pub(super) fn go_to(&mut self, place: Place, row: Option<Vec<u8>>) {
        self.forget_rows();
        let Bookmark { name, line, limit } = match self.remembered.get(&(place.directory.clone(), place.view))
        {
            Some(bookmark) => bookmark.clone(),
            None => Bookmark {
                name: None,
                line: self.page / 2,
                limit: self.page.max(1).next_multiple_of(LIMIT_STEP),
            },
        };
        (self.cursor, self.limit) = (Cursor { row: line, top: 0 }, limit);
        (self.place, self.wanted_row, self.errand) = (place, row.or(name), None);
    }

    /// Goes to a directory that may be far away, so that Esc leads back.
    pub(super) fn jump_to(&mut self, directory: Vec<u8>, row: Option<Vec<u8>>) {
        self.history.push(self.place.clone());
        self.go_to(Place { directory, view: View::Directories, filters: self.place.filters.clone() }, row);
    }

    pub fn can_go_back(&self) -> bool {
        !self.history.is_empty()
    }

    /// Ends the run that the user asked to end, unless there is something to see about the marks first.
    pub(super) fn quit_if_ready(&mut self) {
        if self.wants_to_quit && self.marks.unmeasured().is_none() {
            self.wants_to_quit = false;
            self.is_done = self.marks.surprises().next().is_none();
            (self.mode, self.scroll) = (Mode::Marks { is_quitting: true }, 0);
        }
    }
}
