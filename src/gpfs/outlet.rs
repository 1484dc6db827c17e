//! Passes output on in the input's order, and holds back a name that may turn out to be only half a name.
//!
//! Where records end in newlines and names are raw, a name with a newline in it splits its record. The first
//! part reads as a whole record, and may name another file. Only the next line shows what happened.

use super::parts::Parts;
use super::walk_list;
use crate::cli::{Output, Report, Result};

/// All that the main thread writes goes through this.
pub struct Outlet<'o> {
    pub out: &'o mut Output,
    /// With `--split`, these lists take the place of `out`.
    parts: Option<Parts<'o>>,
    holds_back: bool,
    /// The output of the line before, if it was a record and is held back.
    held: Vec<u8>,
    /// How many records have been printed, if the output is a list like `dirwalk`'s, whose end counts them.
    walk_records: Option<u64>,
}

impl<'o> Outlet<'o> {
    pub fn new(out: &'o mut Output, parts: Option<Parts<'o>>, holds_back: bool) -> Self {
        Outlet { out, parts, holds_back, held: Vec::new(), walk_records: None }
    }

    /// Gives the output the head and the end of a list from `dirwalk`, unless it has them.
    pub fn begin_walk_list(&mut self) -> Result<()> {
        if self.is_walk_list() {
            return Ok(());
        }
        self.walk_records = Some(0);
        self.put_comments(walk_list::BEGIN_LINE.as_bytes())
    }

    pub fn is_walk_list(&self) -> bool {
        self.walk_records.is_some()
    }

    pub fn put_comments(&mut self, lines: &[u8]) -> Result<()> {
        let Some(parts) = &mut self.parts else { return self.out.put_lines(lines) };
        parts.comments.extend_from_slice(lines);
        Ok(())
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        match &mut self.parts {
            Some(parts) => parts.put(text),
            None => self.out.put_lines(text),
        }
    }

    /// Ends the output. Call it when `report` knows whether the result is complete.
    pub fn finish(&mut self, report: &Report) -> Result<()> {
        if let Some(parts) = self.parts.take() {
            return parts.publish(self.is_walk_list(), report);
        }
        self.walk_records.iter().for_each(|&records| walk_list::push_end(self.out.buffer(), records, None));
        Ok(())
    }

    /// Takes the output of one or more neighbouring records. That of the last one starts at `last_start`.
    pub fn put(&mut self, text: &[u8], last_start: usize) -> Result<()> {
        if let Some(records) = &mut self.walk_records {
            *records += memchr::memchr_iter(b'\n', text).count() as u64;
        }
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
