//! The line that says that data is incomplete: `# incomplete: REASON; REASON`.

use std::collections::BTreeSet;

use super::{Output, Result, escape};

pub const PREFIX: &str = "# incomplete";
const MOST_REASONS: usize = 5;
const REASON_CHARS: usize = 200;

/// Sorted and without repeats, so that the order of lines or files does not change the mark.
#[derive(Default)]
pub struct Reasons(BTreeSet<String>);

impl Reasons {
    /// Whether the reason is new.
    pub fn add(&mut self, reason: &[u8]) -> bool {
        let mut reason = escape::excerpt(reason.trim_ascii(), REASON_CHARS);
        if reason.is_empty() {
            reason.push_str("no reason given");
        } else if !reason.ends_with(|last: char| last.is_ascii_alphabetic()) {
            // flamegraph.pl would draw a line that ends in a number.
            reason.push_str(" upstream");
        }
        let is_new = self.0.insert(reason.clone());
        if self.0.len() > MOST_REASONS {
            return self.0.pop_last() != Some(reason);
        }
        is_new
    }

    pub fn joined(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| Vec::from_iter(self.0.iter().map(String::as_str)).join("; "))
    }
}

pub fn write(out: &mut Output, reason: &str) -> Result<()> {
    writeln!(out, "{PREFIX}: {reason}")
}
