//! Keeps `--records` from writing lists of different forms into one.
//!
//! The next tool settles the form of its input once, at the start. It would read the later records by the
//! rules of the first, and so give files the wrong names.

use super::escapes::Escape;
use crate::cli::{Error, Report, Result};
use crate::files::Fields;

/// What a reader settles for a whole file.
#[derive(Clone, Copy)]
pub struct Form {
    pub escape: Escape,
    /// No two known layouts have the same fields.
    pub fields: Fields,
    pub is_crlf: bool,
}

impl Form {
    /// Refuses the current file, which has this form, unless its records can follow those of `earlier`.
    pub fn check_follows(self, earlier: Form, report: &Report) -> Result<()> {
        let difference = match () {
            _ if self.escape != earlier.escape => "other escapes",
            _ if self.fields != earlier.fields => "another layout",
            _ if self.is_crlf != earlier.is_crlf => "other line ends",
            _ => return Ok(()),
        };
        Err(Error::Failed(format!(
            "{}: this list has {difference} than the one before, so --records cannot join them; \
             run the command once for each list",
            report.file_name()
        )))
    }
}
