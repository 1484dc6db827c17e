//! What a tool says on stderr: errors, warnings, notes and a line of progress.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::io::{self, Write};

const CLEAR_LINE: &str = "\r\x1b[K";

/// Prints messages, each after the tool's name.
pub struct Messages {
    tool_name: &'static str,
    pub(super) is_quiet: Cell<bool>,
    /// Whether the terminal's last line is one of progress, which the next message must wipe.
    shows_progress: Cell<bool>,
    /// If there is a list, messages go into it and are not printed.
    pub(super) held: Option<RefCell<Vec<String>>>,
    /// The same, for notes alone.
    held_notes: RefCell<Option<Vec<String>>>,
}

impl Messages {
    pub(super) fn new(tool_name: &'static str) -> Self {
        Messages {
            tool_name,
            is_quiet: Cell::new(false),
            shows_progress: Cell::new(false),
            held: None,
            held_notes: RefCell::default(),
        }
    }

    pub(super) fn be_quiet(&self) {
        self.is_quiet.set(true);
    }

    /// The messages that were held back since the last call, without the tool's name.
    pub fn take_held(&self) -> Vec<String> {
        self.held.as_ref().map(RefCell::take).unwrap_or_default()
    }

    pub fn is_quiet(&self) -> bool {
        self.is_quiet.get()
    }

    /// From now on, notes wait for [`Messages::take_notes`].
    pub fn hold_notes(&self) {
        self.held_notes.replace(Some(Vec::new()));
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.held_notes.take().unwrap_or_default()
    }

    pub fn error(&self, message: impl Display) {
        if let Some(held) = &self.held {
            return held.borrow_mut().push(message.to_string());
        }
        self.clear_progress();
        print(&format!("{}: {message}\n", self.tool_name));
    }

    pub fn warn(&self, message: impl Display) {
        self.error(format_args!("warning: {message}"));
    }

    /// `--quiet` hides this, and progress, but never a warning.
    pub fn note(&self, message: impl Display) {
        if let Some(notes) = &mut *self.held_notes.borrow_mut() {
            notes.push(message.to_string());
        } else if !self.is_quiet.get() {
            self.error(format_args!("note: {message}"));
        }
    }

    /// Draws over the last line of progress. The caller has made sure that stderr is a terminal.
    pub fn progress(&self, message: impl Display) {
        if !self.is_quiet.get() && self.held.is_none() {
            print(&format!("{CLEAR_LINE}{}: {message}", self.tool_name));
            self.shows_progress.set(true);
        }
    }

    pub fn clear_progress(&self) {
        if self.shows_progress.take() {
            print(CLEAR_LINE);
        }
    }
}

/// It makes one write, so that the messages of a pipeline's stages do not mix. A broken stderr stops nothing.
fn print(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
