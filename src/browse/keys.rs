//! The action of each key, and keys that are typed before the rows that they are meant for.

use std::collections::VecDeque;

use ratatui_crossterm::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::actions::KeyAction;
use super::cursor::Movement;
use super::state::{Browser, Focus};
use super::table::SortKey;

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

pub fn action_of(key: KeyEvent, focus: &Focus) -> Option<KeyAction> {
    let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
    let is_typing = matches!(focus, Focus::FindingHere { .. } | Focus::FindingBelow { .. });
    let code = match key.code {
        // Some terminals send these for Backspace and Enter.
        KeyCode::Char('h') if is_control => KeyCode::Backspace,
        KeyCode::Char('j') if is_control => KeyCode::Enter,
        KeyCode::Char('u') if is_control && is_typing => {
            return Some(KeyAction::EraseAll);
        }
        KeyCode::Char(_) if is_control => return None,
        code => code,
    };
    if is_typing { action_in_search(code) } else { action_on_rows(code) }
}

fn action_in_search(code: KeyCode) -> Option<KeyAction> {
    Some(match code {
        KeyCode::Char(character) => KeyAction::Type(character),
        KeyCode::Backspace => KeyAction::Erase,
        KeyCode::Down | KeyCode::Tab => KeyAction::NextMatch(1),
        KeyCode::Up | KeyCode::BackTab => KeyAction::NextMatch(-1),
        KeyCode::Enter => KeyAction::Open,
        KeyCode::Esc => KeyAction::Back,
        _ => return None,
    })
}

fn action_on_rows(code: KeyCode) -> Option<KeyAction> {
    use KeyCode::*;
    Some(match code {
        Down | Char('j') => KeyAction::Move(Movement::Rows(1)),
        Up | Char('k') => KeyAction::Move(Movement::Rows(-1)),
        PageDown => KeyAction::Move(Movement::Pages(1)),
        PageUp => KeyAction::Move(Movement::Pages(-1)),
        Home => KeyAction::Move(Movement::First),
        End => KeyAction::Move(Movement::Last),
        Enter | Right | Char('l') => KeyAction::Open,
        Left | Backspace | Char('h' | '<') => KeyAction::Up,
        Esc => KeyAction::Back,
        Tab => KeyAction::Tab(1),
        BackTab => KeyAction::Tab(-1),
        Char(digit @ '1'..='9') => KeyAction::NumberedTab(digit as usize - '1' as usize),
        Char('p') => KeyAction::TogglePlaces,
        Char('t') => KeyAction::NextKey,
        Char('+' | '=') => KeyAction::ChangeAge(1),
        Char('-') => KeyAction::ChangeAge(-1),
        Char('/') => KeyAction::FindHere,
        Char('f') => KeyAction::FindBelow,
        Char('s') => KeyAction::NextSort,
        Char('r') => KeyAction::Reverse,
        Char('n') => KeyAction::SortBy(SortKey::Name),
        Char('C') => KeyAction::SortBy(SortKey::Files),
        Char('M') => KeyAction::SortBy(SortKey::Used),
        Char('c') => KeyAction::SortBy(SortKey::Change),
        Char('a') => KeyAction::ToggleApparent,
        Char(' ') => KeyAction::Mark,
        Char('m') => KeyAction::ShowMarks,
        Char('u') => KeyAction::ClearMarks,
        Char('?') | F(1) => KeyAction::Help,
        Char('q') => KeyAction::Quit,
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
            let action = action_of(key, &browser.focus);
            let needs_rows = matches!(
                action,
                Some(KeyAction::Move(_) | KeyAction::Open | KeyAction::Mark | KeyAction::FindHere)
            );
            let must_wait = (needs_rows && browser.awaits_rows()) || browser.is_between_places();
            if must_wait && is_patient {
                return;
            }
            self.0.pop_front();
            action.into_iter().for_each(|action| browser.act(action));
        }
    }
}
