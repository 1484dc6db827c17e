//! The one handle through which a run tells the user what is wrong with its input.
//!
//! It joins three parts that each have a file of their own: [`Messages`] prints, [`DamagedLines`] judges whether a
//! file is of the right format, and [`Reasons`] holds why the result is incomplete. It belongs to the main
//! thread, so that messages come in the order of the input.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bstr::ByteSlice;

use super::damage::{DAMAGED_LINES_SHOWN, DamagedLines};
use super::mark::Reasons;
use super::messages::Messages;
use super::{Error, Result, Tool, mark};
use crate::text::Line;
use crate::text::escape::{excerpt, quote};

/// Reports faults by their place in the input, and keeps track of whether the result is whole.
/// The methods of [`Messages`], such as `warn` and `note`, can be called on it too.
pub struct Report {
    tool: &'static Tool,
    messages: Messages,
    /// The file that is being read, as messages name it.
    file_name: RefCell<String>,
    damage: RefCell<DamagedLines>,
    reasons: RefCell<Reasons>,
    fault_count: Cell<u64>,
    is_cancelled: Arc<AtomicBool>,
}

impl Deref for Report {
    type Target = Messages;

    fn deref(&self) -> &Messages {
        &self.messages
    }
}

impl Report {
    pub fn new(tool: &'static Tool) -> Self {
        Report {
            tool,
            messages: Messages::new(tool.name),
            file_name: RefCell::default(),
            damage: RefCell::default(),
            reasons: RefCell::default(),
            fault_count: Cell::default(),
            is_cancelled: Arc::default(),
        }
    }

    /// For work in the background of a tool that owns the screen. The messages wait for
    /// [`Messages::take_held`], and another thread can end the reading early by setting the flag.
    pub fn in_background(tool: &'static Tool, is_cancelled: Arc<AtomicBool>) -> Self {
        let mut report = Report { is_cancelled, ..Report::new(tool) };
        report.messages.held = Some(RefCell::default());
        report
    }

    /// For reading a second input at the same time as the first. [`Report::absorb`] then has its messages
    /// come as if it had been read afterwards.
    pub fn for_other_thread(&self) -> Self {
        let other = Report::in_background(self.tool, self.is_cancelled.clone());
        other.is_quiet.set(self.is_quiet.get());
        other.damage.borrow_mut().input_has_valid_line = self.has_valid_line();
        other
    }

    pub fn absorb(&self, other: Report) {
        other.take_held().iter().for_each(|message| self.error(message));
        self.damage.borrow_mut().count += other.damage.borrow().count;
        self.fault_count.update(|count| count + other.fault_count());
        for reason in other.incomplete_reason().iter().flat_map(|reasons| reasons.split("; ")) {
            self.reasons.borrow_mut().add(reason.as_bytes());
        }
    }

    /// It gives [`Error::Done`] once nobody wants the result any more.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled.load(Relaxed) { Err(Error::Done) } else { Ok(()) }
    }

    pub fn tool(&self) -> &'static Tool {
        self.tool
    }

    /// The file that is being read, as messages name it.
    pub fn file_name(&self) -> String {
        self.file_name.borrow().clone()
    }

    /// `FILE:LINE`, in the file that is being read.
    pub fn place(&self, line_number: u64) -> String {
        format!("{}:{line_number}", self.file_name.borrow())
    }

    /// Makes the result incomplete, and says whether the reason is a new one.
    fn add_reason(&self, reason: &[u8]) -> bool {
        self.fault_count.set(self.fault_count.get() + 1);
        self.reasons.borrow_mut().add(reason)
    }

    /// Warns, and makes the result incomplete. `reason` goes into the mark: it is a few words, with no names.
    pub fn incomplete(&self, reason: &str, warning: impl Display) {
        self.warn(warning);
        self.add_reason(reason.as_bytes());
    }

    /// [`Report::incomplete`], for a fault that may recur on every line. Only the first is warned of.
    #[cold]
    pub fn incomplete_once(&self, reason: &str, warning: impl Display) {
        if self.add_reason(reason.as_bytes()) {
            self.warn(warning);
        }
    }

    /// The text for the mark, or `None` if nothing so far has made the result incomplete.
    pub fn incomplete_reason(&self) -> Option<String> {
        self.reasons.borrow().joined()
    }

    /// It rises with everything that makes the result incomplete, even a reason that is known already.
    /// So it tells which of several inputs was at fault.
    pub fn fault_count(&self) -> u64 {
        self.fault_count.get()
    }

    /// Keeps the mark, but not the words that came with it.
    pub fn withhold_reasons(&self) {
        if self.reasons.take().joined().is_some() {
            self.add_reason(b"reason withheld");
        }
    }

    /// Whether `text` is blank or a comment. If it is the mark, that is warned of and passed on.
    pub fn take_comment(&self, text: &[u8], line_number: u64) -> bool {
        let text = text.trim_ascii();
        if !matches!(text, [] | [b'#', ..]) {
            return false;
        }
        // `cat` joins a mark to the stump of a comment that was cut.
        let joined = || mark::reasons_in(&text[text.rfind(mark::PREFIX)?..]);
        mark::reasons_in(text).or_else(joined).inspect(|reasons| self.pass_on_mark(reasons, line_number));
        true
    }

    /// Makes the result incomplete for the reasons that a mark in the input gave.
    pub fn pass_on_mark(&self, reasons: &[u8], line_number: u64) {
        if reasons.split_str("; ").filter(|reason| self.add_reason(reason)).count() > 0 {
            let (place, reasons) = (self.place(line_number), excerpt(reasons, 300));
            self.warn(format_args!("{place}: the input is marked incomplete:{reasons}"));
        }
    }

    /// Records that the current file has a line of the right format.
    #[inline]
    pub fn valid_line(&self) {
        if !self.file_has_valid_line() {
            let mut damage = self.damage.borrow_mut();
            (damage.file_has_valid_line, damage.input_has_valid_line) = (true, true);
            self.print_damage(&mut damage);
        }
    }

    #[inline]
    pub fn file_has_valid_line(&self) -> bool {
        self.damage.borrow().file_has_valid_line
    }

    /// Whether this file or an earlier one has had a line of the right format.
    pub fn has_valid_line(&self) -> bool {
        self.damage.borrow().input_has_valid_line
    }

    /// Reports a line that is skipped. It fails only when the whole file proves to be of another format.
    #[cold]
    pub fn damaged(&self, line: Line, why: impl Display) -> Result<()> {
        self.add_reason(b"damaged lines were skipped");
        let (mut damage, place) = (self.damage.borrow_mut(), || self.place(line.number));
        damage.add(line.text(), self.tool.reads, place, || {
            format!("{}: {why}: {}", place(), quote(line.text()))
        });
        if damage.file_has_valid_line {
            self.print_damage(&mut damage);
        }
        if damage.is_hopeless() { Err(Error::Failed(damage.refusal(self.tool.reads.name))) } else { Ok(()) }
    }

    fn print_damage(&self, damage: &mut DamagedLines) {
        damage.release().iter().for_each(|message| self.error(format_args!("{message}; line skipped")));
    }

    pub(crate) fn begin_file(&self, name: String) {
        self.damage.borrow_mut().file_has_valid_line = false;
        self.file_name.replace(name);
    }

    pub(crate) fn end_file(&self, is_last: bool) -> Result<()> {
        let mut damage = self.damage.borrow_mut();
        if damage.ends_as_wrong_format(is_last) {
            return Err(Error::Failed(damage.refusal(self.tool.reads.name)));
        }
        self.print_damage(&mut damage);
        Ok(())
    }

    /// Prints what is left to say when a run has ended well.
    pub(crate) fn summarise(&self) {
        self.clear_progress();
        let count = self.damage.borrow().count;
        if count > DAMAGED_LINES_SHOWN {
            self.warn(format_args!("{count} damaged lines were skipped in all"));
        }
    }
}
