//! Passes output on in the input's order, and holds back a name that may turn out to be only half a name.
//!
//! Where records end in newlines and names are raw, a name with a newline in it splits its record. The first
//! part reads as a whole record, and may name another file. Only the next line shows what happened.

use super::walk_list;
use crate::cli::{Output, Report, Result};
use crate::files::{Fields, FileQuery, Style};

/// What takes the printed entries when they do not go straight to the output.
pub trait ListStore {
    /// Announces a list whose entries have these fields.
    fn begin_list(&mut self, _fields: Fields, _report: &Report) -> Result<()> {
        Ok(())
    }

    /// Takes whole entries.
    fn put(&mut self, entries: &[u8]) -> Result<()>;

    fn put_comments(&mut self, lines: &[u8]);

    /// Writes what is left. `is_framed` says that the comments have begun a list like `dirwalk`'s.
    fn finish(self: Box<Self>, is_framed: bool, report: &Report, out: &mut Output) -> Result<()>;
}

/// All that the main thread writes goes through this.
pub struct Outlet<'o> {
    pub out: &'o mut Output,
    pub store: Option<Box<dyn ListStore + 'o>>,
    pub(super) holds_back: bool,
    /// The output of the line before, if it was a record and is held back.
    held: Vec<u8>,
    style: Option<Style>,
    records: u64,
    /// Whether the records have the head of a list from `dirwalk`, and so need its end, which counts them.
    is_framed: bool,
}

impl<'o> Outlet<'o> {
    pub fn new(out: &'o mut Output, store: Option<Box<dyn ListStore + 'o>>, query: &FileQuery) -> Self {
        let style = query.style();
        Outlet { out, store, holds_back: false, held: Vec::new(), style, records: 0, is_framed: false }
    }

    /// Gives the output the head and the end of a list from `dirwalk`, unless it has them.
    pub fn begin_frame(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_framed, true) {
            return Ok(());
        }
        self.put_comments(walk_list::BEGIN_LINE.as_bytes())
    }

    pub fn is_framed(&self) -> bool {
        self.is_framed
    }

    /// Takes lines that are no entries. Each ends in a newline.
    pub fn put_comments(&mut self, lines: &[u8]) -> Result<()> {
        let Some(store) = &mut self.store else {
            return self.out.put_lines(&ended_by(self.style, lines));
        };
        store.put_comments(lines);
        Ok(())
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        match &mut self.store {
            Some(store) => store.put(text),
            None => {
                if let Some(Style::Records { terminator }) = self.style {
                    self.records += memchr::memchr_iter(terminator, text).count() as u64;
                }
                self.out.put_lines(text)
            }
        }
    }

    /// Ends the output. Call it when `report` knows whether the result is complete.
    pub fn finish(&mut self, report: &Report) -> Result<()> {
        if let Some(store) = self.store.take() {
            return store.finish(self.is_framed, report, self.out);
        }
        let mut end = Vec::new();
        if self.is_framed {
            walk_list::push_end(&mut end, self.records, None);
        }
        self.put_comments(&end)
    }

    /// Takes the output of one or more neighbouring records. That of the last one starts at `last_start`.
    pub fn put(&mut self, text: &[u8], last_start: usize) -> Result<()> {
        if !self.holds_back {
            return self.write(text);
        }
        self.release()?;
        self.held.extend_from_slice(&text[last_start..]);
        self.write(&text[..last_start])
    }

    /// Lets the held record through, since what follows it is another record or the file's end.
    pub fn release(&mut self) -> Result<()> {
        let mut held = std::mem::take(&mut self.held);
        self.write(&held)?;
        held.clear();
        self.held = held;
        Ok(())
    }

    /// Drops the held record, since what follows it is no record. It says whether there was one.
    pub fn withdraw(&mut self) -> bool {
        !std::mem::take(&mut self.held).is_empty()
    }
}

/// Comment lines, ended as the entries of this style are.
pub(super) fn ended_by(style: Option<Style>, lines: &[u8]) -> Vec<u8> {
    let end = if let Some(Style::Records { terminator }) = style { terminator } else { b'\n' };
    lines.iter().map(|&byte| if byte == b'\n' { end } else { byte }).collect()
}
