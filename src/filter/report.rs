//! Messages on stderr, and what they add up to: damaged lines, a wrong format, an incomplete result.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::io::{self, Write};

use bstr::ByteSlice;

use super::comment::Comment;
use super::escape::{excerpt, quote};
use super::mark::Reasons;
use super::{Error, Line, Result, Tool, sniff};

const DAMAGED_LINES_SHOWN: u64 = 10;
const LINES_TO_JUDGE_FORMAT: u64 = 10_000;
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Report {
    tool: &'static Tool,
    quiet: Cell<bool>,
    progress_shown: Cell<bool>,
    file_name: RefCell<String>,
    file_has_valid_line: Cell<bool>,
    earlier_file_had_valid_line: Cell<bool>,
    damaged_count: Cell<u64>,
    suspicion: RefCell<Suspicion>,
    reasons: RefCell<Reasons>,
}

/// Damage before a file's first valid line. It is held back: a wrong format needs one message, not ten.
#[derive(Default)]
struct Suspicion {
    count: u64,
    messages: Vec<String>,
    looks_like: Option<(u64, String)>,
}

impl Report {
    pub fn new(tool: &'static Tool) -> Self {
        Report {
            tool,
            quiet: Cell::default(),
            progress_shown: Cell::default(),
            file_name: RefCell::default(),
            file_has_valid_line: Cell::default(),
            earlier_file_had_valid_line: Cell::default(),
            damaged_count: Cell::default(),
            suspicion: RefCell::default(),
            reasons: RefCell::default(),
        }
    }

    pub fn tool(&self) -> &'static Tool {
        self.tool
    }

    pub(super) fn be_quiet(&self) {
        self.quiet.set(true);
    }

    pub fn error(&self, message: impl Display) {
        self.clear_progress();
        print(&format!("{}: {message}\n", self.tool.name));
    }

    pub fn warn(&self, message: impl Display) {
        self.error(format_args!("warning: {message}"));
    }

    pub fn note(&self, message: impl Display) {
        if !self.quiet.get() {
            self.error(format_args!("note: {message}"));
        }
    }

    /// Draws over the last progress line. The caller knows that stderr is a terminal.
    pub fn progress(&self, message: impl Display) {
        if !self.quiet.get() {
            print(&format!("{CLEAR_LINE}{}: {message}", self.tool.name));
            self.progress_shown.set(true);
        }
    }

    pub fn clear_progress(&self) {
        if self.progress_shown.take() {
            print(CLEAR_LINE);
        }
    }

    /// The file being read, as messages name it.
    pub fn file_name(&self) -> String {
        self.file_name.borrow().clone()
    }

    /// `FILE:LINE`, in the file being read.
    pub fn place(&self, line_number: u64) -> String {
        format!("{}:{line_number}", self.file_name.borrow())
    }

    /// Warns, and makes the result incomplete. `reason` goes into the mark: a few words, and no names.
    pub fn incomplete(&self, reason: &str, warning: impl Display) {
        self.warn(warning);
        self.reasons.borrow_mut().add(reason.as_bytes());
    }

    /// [`Report::incomplete`], for a fault that may recur on every line: only the first is warned of.
    #[cold]
    pub fn incomplete_once(&self, reason: &str, warning: impl Display) {
        if self.reasons.borrow_mut().add(reason.as_bytes()) {
            self.warn(warning);
        }
    }

    /// Why the result is incomplete, if it is. Whole once the input has been read.
    pub fn incomplete_reason(&self) -> Option<String> {
        self.reasons.borrow().joined()
    }

    /// Keeps the mark, but not the words that came with it.
    pub fn withhold_reasons(&self) {
        if self.reasons.take().joined().is_some() {
            self.reasons.borrow_mut().add(b"reason withheld");
        }
    }

    /// Whether `text` is blank or a comment. If it is the mark, that is warned of and passed on.
    pub fn take_comment(&self, text: &[u8], line_number: u64) -> bool {
        let comment = Comment::parse(text);
        if let Some(Comment::Mark(reasons)) = comment {
            self.pass_on_mark(reasons, line_number);
        }
        comment.is_some()
    }

    /// Makes the result incomplete for the reasons that a mark in the input gave.
    pub fn pass_on_mark(&self, reasons: &[u8], line_number: u64) {
        if reasons.split_str("; ").filter(|reason| self.reasons.borrow_mut().add(reason)).count() > 0 {
            let (place, reasons) = (self.place(line_number), excerpt(reasons, 300));
            self.warn(format_args!("{place}: the input is marked incomplete:{reasons}"));
        }
    }

    /// Whether `text` is the mark. If so, it is warned of and passed on.
    pub fn take_mark(&self, text: &[u8], line_number: u64) -> bool {
        matches!(Comment::parse(text), Some(Comment::Mark(_))) && self.take_comment(text, line_number)
    }

    /// Records that the current file has a line of the right format.
    #[inline]
    pub fn valid_line(&self) {
        if !self.file_has_valid_line.replace(true) {
            self.release_suspicion();
        }
    }

    pub fn has_valid_line(&self) -> bool {
        self.file_has_valid_line.get() || self.earlier_file_had_valid_line.get()
    }

    /// Reports a line that is skipped. It fails only when the whole file proves to be of another format.
    #[cold]
    pub fn damaged(&self, line: Line, why: impl Display) -> Result<()> {
        let count = self.damaged_count.get() + 1;
        self.damaged_count.set(count);
        let mut suspicion = self.suspicion.borrow_mut();
        let message = || format!("{}: {why}: {}", self.place(line.number), quote(line.text()));
        if count <= DAMAGED_LINES_SHOWN {
            self.reasons.borrow_mut().add(b"damaged lines were skipped");
            suspicion.messages.push(message());
        }
        if self.file_has_valid_line.get() {
            drop(suspicion);
            self.release_suspicion();
            return Ok(());
        }
        if suspicion.messages.is_empty() {
            suspicion.messages.push(message());
        }
        suspicion.count += 1;
        if suspicion.looks_like.is_none() {
            suspicion.looks_like =
                sniff::other_format(line.text(), self.tool.reads).map(|advice| (line.number, advice));
        }
        if suspicion.count < LINES_TO_JUDGE_FORMAT { Ok(()) } else { Err(self.wrong_format(&suspicion)) }
    }

    fn release_suspicion(&self) {
        for message in self.suspicion.take().messages {
            self.error(format_args!("{message}; line skipped"));
        }
    }

    fn wrong_format(&self, suspicion: &Suspicion) -> Error {
        let wanted = self.tool.reads;
        Error::Failed(match &suspicion.looks_like {
            Some((line, advice)) => {
                format!("{}: this is not {wanted}: it looks like {advice}", self.place(*line))
            }
            None => format!("{}; no line is valid as {wanted}", suspicion.messages[0]),
        })
    }

    pub(super) fn begin_file(&self, name: String) {
        self.earlier_file_had_valid_line.set(self.has_valid_line());
        self.file_has_valid_line.set(false);
        self.file_name.replace(name);
    }

    /// A file of a few damaged lines, such as a shard that was cut short, does not cost the other files.
    pub(super) fn end_file(&self, is_last: bool) -> Result<()> {
        let suspicion = self.suspicion.borrow();
        if suspicion.count > 0 && (suspicion.looks_like.is_some() || (is_last && !self.has_valid_line())) {
            return Err(self.wrong_format(&suspicion));
        }
        drop(suspicion);
        self.release_suspicion();
        Ok(())
    }

    pub(super) fn summarise(&self) {
        self.clear_progress();
        if self.damaged_count.get() > DAMAGED_LINES_SHOWN {
            self.warn(format_args!("{} damaged lines were skipped in all", self.damaged_count.get()));
        }
    }
}

/// One write, so that the messages of a pipeline's stages do not mix. A broken stderr stops nothing.
fn print(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
