//! The action of each key, and keys that are typed before the rows that they are meant for.

use std::collections::VecDeque;

use ratatui_crossterm::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::actions::Action;
use super::cursor::Step;
use super::listing::SortKey;
use super::state::{Browser, Mode};

/// Every key, as the help shows it.
pub const HELP: [(&str, &str); 17] = [
    ("Up Down j k", "move; so do PgUp, PgDn, Home and End"),
    ("Enter Right l", "open a directory, or filter everything by an owner, age or kind"),
    ("Left h Backspace", "go to the directory above"),
    ("Esc", "undo the last filter or jump"),
    ("Tab Shift-Tab", "change the view; so do the digits from 1"),
    ("p", "places: where the data is, at any depth"),
    ("t", "group by another tag, such as group, fileset, month or state"),
    ("+ -", "make the age that counts as cold longer or shorter"),
    ("/", "find a name here (Down and Up: other matches), or go to a path"),
    ("s r", "sort by the next column, or in reverse"),
    ("n C M c", "sort by name, files, last use or change"),
    ("a", "show apparent sizes, or the space that is allocated"),
    ("space", "mark or unmark (* is marked, + inside a mark, . holds one)"),
    ("m", "list the marks"),
    ("q", "quit, and print the marked paths"),
    ("Ctrl-C", "quit, and print nothing"),
    ("Ctrl-Z Ctrl-L", "suspend, or draw the screen again"),
];

pub fn action_of(key: KeyEvent, mode: &Mode) -> Option<Action> {
    let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
    let code = match key.code {
        // Some terminals send these for Backspace and Enter.
        KeyCode::Char('h') if is_control => KeyCode::Backspace,
        KeyCode::Char('j') if is_control => KeyCode::Enter,
        KeyCode::Char('u') if is_control && matches!(mode, Mode::Finding { .. }) => {
            return Some(Action::EraseAll);
        }
        KeyCode::Char(_) if is_control => return None,
        code => code,
    };
    if matches!(mode, Mode::Finding { .. }) { action_in_search(code) } else { action_on_rows(code) }
}

fn action_in_search(code: KeyCode) -> Option<Action> {
    Some(match code {
        KeyCode::Char(character) => Action::Type(character),
        KeyCode::Backspace => Action::Erase,
        KeyCode::Down | KeyCode::Tab => Action::NextMatch(1),
        KeyCode::Up | KeyCode::BackTab => Action::NextMatch(-1),
        KeyCode::Enter => Action::Open,
        KeyCode::Esc => Action::Back,
        _ => return None,
    })
}

fn action_on_rows(code: KeyCode) -> Option<Action> {
    use KeyCode::*;
    Some(match code {
        Down | Char('j') => Action::Move(Step::Rows(1)),
        Up | Char('k') => Action::Move(Step::Rows(-1)),
        PageDown => Action::Move(Step::Pages(1)),
        PageUp => Action::Move(Step::Pages(-1)),
        Home => Action::Move(Step::First),
        End => Action::Move(Step::Last),
        Enter | Right | Char('l') => Action::Open,
        Left | Backspace | Char('h' | '<') => Action::Up,
        Esc => Action::Back,
        Tab => Action::Tab(1),
        BackTab => Action::Tab(-1),
        Char(digit @ '1'..='9') => Action::NumberedTab(digit as usize - '1' as usize),
        Char('p') => Action::TogglePlaces,
        Char('t') => Action::NextKey,
        Char('+' | '=') => Action::ChangeAge(1),
        Char('-') => Action::ChangeAge(-1),
        Char('/') => Action::Find,
        Char('s') => Action::NextSort,
        Char('r') => Action::Reverse,
        Char('n') => Action::SortBy(SortKey::Name),
        Char('C') => Action::SortBy(SortKey::Files),
        Char('M') => Action::SortBy(SortKey::Used),
        Char('c') => Action::SortBy(SortKey::Change),
        Char('a') => Action::ToggleApparent,
        Char(' ') => Action::Mark,
        Char('m') => Action::ShowMarks,
        Char('u') => Action::ClearMarks,
        Char('?') | F(1) => Action::Help,
        Char('q') => Action::Quit,
        _ => return None,
    })
}

/// The keys that have not had their effect yet.
#[derive(Default)]
pub struct Keyboard(VecDeque<KeyEvent>);

impl Keyboard {
    pub fn press(&mut self, key: KeyEvent) {
        // Esc and a letter that arrive together, as over a slow line, look like Alt and that letter.
        if key.modifiers.contains(KeyModifiers::ALT) && matches!(key.code, KeyCode::Char(_)) {
            self.0.push_back(KeyCode::Esc.into());
        }
        self.0.push_back(key);
    }

    pub fn has_waiting_keys(&self) -> bool {
        !self.0.is_empty()
    }

    /// Acts on the keys in turn. While `is_patient`, it stops at one that needs rows which are still to come,
    /// so that quick typing does the same as slow typing.
    pub fn apply_to(&mut self, browser: &mut Browser, is_patient: bool) {
        while let Some(&key) = self.0.front().filter(|_| !browser.is_done) {
            let action = action_of(key, &browser.mode);
            let needs_rows =
                matches!(action, Some(Action::Move(_) | Action::Open | Action::Mark | Action::Find));
            let must_wait = (needs_rows && browser.awaits_rows()) || browser.is_between_places();
            if must_wait && is_patient {
                return;
            }
            self.0.pop_front();
            action.into_iter().for_each(|action| browser.act(action));
        }
    }
}
