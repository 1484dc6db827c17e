//! Where the user is, what is shown there, and what the browser needs to know next.

use std::collections::{BTreeSet, HashMap};

use super::answers::{Reply, ScanRequest, Scans};
use super::marks::Marks;
use super::question::{Filter, GivenSelection, Question};
use super::table::{PairedRow, RowOrder, SortKey, SortedRows};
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
#[derive(Clone, Default)]
pub struct Viewpoint {
    /// The empty path stands above the roots.
    pub directory: Vec<u8>,
    pub view: View,
    pub filters: Vec<Filter>,
    /// What was last looked for with `f`.
    pub pattern: String,
}

/// What has the keyboard.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Focus {
    #[default]
    Rows,
    /// A name or a path is being typed. `origin` is the row that the cursor was on.
    FindingHere {
        text: String,
        origin: usize,
    },
    /// A name is being typed, to be looked for at any depth.
    FindingBelow {
        text: String,
    },
    Help,
    /// The list of marks. If the user is quitting, it shows those that hold more than they seemed to.
    Marks {
        is_quitting: bool,
    },
}

/// The row that is chosen, and the part of a list that is on the screen.
#[derive(Clone, Copy, Default)]
pub struct ScreenCursor {
    pub row: usize,
    /// The first row on the screen.
    pub top: usize,
}

impl ScreenCursor {
    /// How many rows are above the chosen row on the screen.
    pub fn line(self) -> usize {
        self.row.saturating_sub(self.top)
    }

    /// Scrolls as little as brings the row into view, and leaves no room unused at the end.
    pub fn scroll_into_view(&mut self, length: usize, page: usize) {
        self.row = self.row.min(length.saturating_sub(1));
        let least = (self.row + 1).saturating_sub(page.max(1));
        self.top = self.top.min(length.saturating_sub(page)).clamp(least, self.row);
    }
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

#[derive(Default)]
pub struct Browser {
    pub scan: Summary,
    pub old_scan: Option<Summary>,
    pub scan_name: Vec<u8>,
    /// The name of the list of files, if there is one.
    pub list_name: Option<Vec<u8>>,
    pub selection: GivenSelection,
    /// The messages about the scans as a whole.
    pub messages: BTreeSet<String>,
    /// Why the figures are incomplete, if any question has found them so.
    pub incomplete: BTreeSet<String>,
    pub is_comparing: bool,
    /// Whether the comparison has ended well.
    is_compared: bool,

    pub viewpoint: Viewpoint,
    /// The places that were left by a filter or a jump, the latest last.
    pub(super) history: Vec<Viewpoint>,
    pub(super) sorts: HashMap<View, (SortKey, bool)>,
    /// For each view that groups by a tag, how often the user has switched to the next tag.
    pub(super) key_turns: HashMap<View, usize>,
    /// The column that is shown as the size.
    pub size: Column,
    pub(super) cold_age: u64,
    limit: usize,

    /// The latest answer for this place. It may be to an earlier order or limit.
    answer: Option<(Question, Result<SortedRows, String>)>,
    /// A request that says where to go, and so comes before all others.
    pub(super) errand: Option<ScanRequest>,
    pub cursor: ScreenCursor,
    /// The name of the row that the cursor goes to once the rows are there.
    pub(super) wanted_row: Option<Vec<u8>>,
    /// The last part of a path that was typed, if that is no directory.
    typed_file: Option<Vec<u8>>,
    remembered: HashMap<(Vec<u8>, View), Bookmark>,
    /// How many rows the screen has room for.
    pub page: usize,

    pub focus: Focus,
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
            scan_name: scans.file().name_in_command(),
            list_name: scans.list.as_ref().map(|list| list.held.name_in_command()),
            selection: scans.selection.clone(),
            messages: scans.messages.drain(..).collect(),
            is_comparing: scans.old_summary().is_some(),
            cold_age: YEAR,
            limit: LIMIT_STEP,
            errand: Some(ScanRequest::Start),
            page: 1,
            ..Browser::default()
        };
        scans.incomplete.drain(..).for_each(|reply| browser.take(reply));
        browser
    }

    /// What the current view can be sorted by, the usual key first.
    pub fn sort_keys(&self) -> Vec<SortKey> {
        let view = self.viewpoint.view;
        let is_in_order = matches!(view, View::Ages | View::Found);
        let keys = [
            (SortKey::Name, is_in_order),
            (SortKey::Change, self.old_scan.is_some() && view.shows_change()),
            (SortKey::Size, true),
            (SortKey::Files, !matches!(view, View::Files | View::Found)),
            (SortKey::Used, view.shows_last_use(&self.scan)),
            (SortKey::Name, !is_in_order),
        ];
        keys.into_iter().filter_map(|(key, applies)| applies.then_some(key)).collect()
    }

    pub fn order(&self) -> RowOrder {
        let (key, is_reversed) =
            self.sorts.get(&self.viewpoint.view).copied().unwrap_or((self.sort_keys()[0], false));
        RowOrder { key, is_reversed, size: self.size }
    }

    pub fn question(&self) -> Question {
        let Viewpoint { directory, view, filters, pattern } = self.viewpoint.clone();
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
            pattern: if view == View::Found { pattern } else { String::new() },
            is_compared: self.is_compared && view.shows_change(),
            ranks_change: self.is_compared && view == View::Places && order.key == SortKey::Change,
            directory,
            view,
            filters,
        }
    }

    /// The rows on the screen, or why there can be none. It is `None` until they are known.
    pub fn answer(&self) -> Option<Result<&SortedRows, &str>> {
        self.answer.as_ref().map(|(_, answer)| answer.as_ref().map_err(String::as_str))
    }

    pub fn listing(&self) -> Option<&SortedRows> {
        self.answer()?.ok()
    }

    pub fn row_count(&self) -> usize {
        self.listing().map_or(0, SortedRows::row_count)
    }

    pub fn chosen(&self) -> Option<PairedRow<'_>> {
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

    /// What is new or recalled is not cold, and only the comparison tells what that is.
    pub fn awaits_comparison(&self) -> bool {
        self.is_comparing && self.viewpoint.view.has_age_limit()
    }

    /// The request that should be worked on now, if there is one.
    pub fn request(&self) -> Option<ScanRequest> {
        let measure = self
            .marks
            .unmeasured()
            .map(|(path, mark)| ScanRequest::Measure(path.into(), mark.filters.clone()));
        if self.wants_to_quit {
            return measure;
        }
        let needs_rows = !self.has_final_rows() && !self.awaits_comparison();
        self.errand
            .clone()
            .or(needs_rows.then(|| ScanRequest::List(self.question(), self.order())))
            .or(measure)
    }

    pub fn take(&mut self, reply: Reply) {
        match reply {
            Reply::Start(directory) => (self.errand, self.viewpoint.directory) = (None, directory),
            Reply::Located(_) if !matches!(self.errand, Some(ScanRequest::Locate(_))) => {}
            Reply::Located(Err(why)) => (self.errand, self.notice) = (None, Some(why)),
            Reply::Located(Ok((directory, file))) => {
                self.jump_to(directory, file.clone());
                self.typed_file = file;
            }
            Reply::Listed(question, answer) if question == self.question() => self.show(question, answer),
            Reply::Listed(..) => {}
            Reply::Measured(path, contents) => {
                self.marks.set_contents(&path, contents);
                self.quit_if_ready();
            }
            Reply::Compared(failure) => {
                (self.is_comparing, self.is_compared) = (false, failure.is_none());
                let warning = |why| format!("warning: moves and recalls are not known: {why}");
                self.messages.extend(failure.map(warning));
            }
            Reply::Incomplete(reason, messages) => {
                self.incomplete.extend(reason.split("; ").map(String::from));
                self.messages.extend(messages);
            }
        }
    }

    fn show(&mut self, question: Question, answer: Result<SortedRows, String>) {
        // The cursor follows its row, unless it is at the top, where the user wants to see what comes first.
        let followed = self.chosen().filter(|_| self.cursor.row > 0).map(|entry| entry.name.to_vec());
        let line = self.cursor.line();
        self.answer = Some((question, answer));
        let name = self.wanted_row.take().or(followed);
        let row = name.and_then(|name| self.listing()?.position_of(&name));
        if let Some(name) = self.typed_file.take().filter(|_| row.is_none()) {
            self.notice = Some(match self.list_name {
                Some(_) => format!("There is no file {} here.", quote(&name)),
                None => format!("The scan has no {} here; it names only large files.", quote(&name)),
            });
        }
        let row = row.unwrap_or(0);
        self.cursor = ScreenCursor { row, top: row.saturating_sub(line) };
    }

    /// Asks for more rows of a ranking if the cursor is near its end.
    pub(super) fn extend_ranking(&mut self) {
        let has_more = self.listing().is_some_and(|listing| listing.table.has_more);
        if has_more
            && self.viewpoint.view.is_ranking()
            && self.has_final_rows()
            && self.cursor.row + 5 >= self.row_count()
        {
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
            self.remembered.insert((self.viewpoint.directory.clone(), self.viewpoint.view), bookmark);
        }
        (self.answer, self.wanted_row, self.typed_file) = (None, None, None);
    }

    /// `row` names the row for the cursor. Without one, the cursor goes where it was on the last visit.
    pub(super) fn go_to(&mut self, viewpoint: Viewpoint, row: Option<Vec<u8>>) {
        self.forget_rows();
        let Bookmark { name, line, limit } =
            match self.remembered.get(&(viewpoint.directory.clone(), viewpoint.view)) {
                Some(bookmark) => bookmark.clone(),
                None => Bookmark {
                    name: None,
                    line: self.page / 2,
                    limit: self.page.max(1).next_multiple_of(LIMIT_STEP),
                },
            };
        (self.cursor, self.limit) = (ScreenCursor { row: line, top: 0 }, limit);
        (self.viewpoint, self.wanted_row, self.errand) = (viewpoint, row.or(name), None);
    }

    /// Goes to a directory that may be far away, so that Esc leads back.
    pub(super) fn jump_to(&mut self, directory: Vec<u8>, row: Option<Vec<u8>>) {
        self.history.push(self.viewpoint.clone());
        self.go_to(Viewpoint { directory, view: View::Directories, ..self.viewpoint.clone() }, row);
    }

    /// Ends the run that the user asked to end, unless there is something to see about the marks first.
    pub(super) fn quit_if_ready(&mut self) {
        if self.wants_to_quit && self.marks.unmeasured().is_none() {
            self.wants_to_quit = false;
            self.is_done = self.marks.surprises().next().is_none();
            (self.focus, self.scroll) = (Focus::Marks { is_quitting: true }, 0);
        }
    }
}
