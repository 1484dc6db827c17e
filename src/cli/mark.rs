//! The *mark* is the line which says that data is missing: `# incomplete: REASON; REASON`.
//! Each tool passes it on, so a failure early in a pipeline still shows at its end.

use std::collections::BTreeSet;

use crate::text::escape;

pub const PREFIX: &str = "# incomplete";
const MOST_REASONS: usize = 5;
const REASON_CHARS: usize = 200;

/// The reasons that a line gives, if the whole line is the mark.
pub fn reasons_in(line: &[u8]) -> Option<&[u8]> {
    let rest = line.strip_prefix(PREFIX.as_bytes())?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(b":") }
}

/// The reasons for the mark. They are kept sorted and without repeats, so that the order of lines or files
/// does not change the mark. Of many reasons, only those that sort first are kept.
#[derive(Default)]
pub struct Reasons(BTreeSet<String>);

impl Reasons {
    /// Adds a reason, and says whether that changed the mark.
    pub fn add(&mut self, reason: &[u8]) -> bool {
        let mut reason = escape::excerpt(reason.trim_ascii(), REASON_CHARS);
        if reason.is_empty() {
            reason.push_str("no reason given");
        } else if !reason.ends_with(|last: char| last.is_ascii_alphabetic()) {
            // A reader that knows no comments may take a line that ends in a number for data.
            reason.push_str(" upstream");
        }
        let is_new = self.0.insert(reason.clone());
        if self.0.len() > MOST_REASONS {
            return self.0.pop_last() != Some(reason);
        }
        is_new
    }

    /// The text of the mark, or `None` if there is no reason for one.
    pub fn joined(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| Vec::from_iter(self.0.iter().map(String::as_str)).join("; "))
    }
}
