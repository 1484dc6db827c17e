//! What mmapplypolicy says around the records, and what that tells about their completeness.

use bstr::ByteSlice;

use crate::filter::escape::{excerpt, quote};
use crate::filter::time;
use crate::filter::{Report, digits};

const MESSAGE_CHARS: usize = 500;

#[derive(Default)]
pub struct Transcript {
    has_begun: bool,
    /// The scan's CURRENT_TIMESTAMP.
    pub timestamp: Option<i64>,
    /// The summary's count of files chosen by LIST rules.
    pub chosen: Option<u64>,
    list_name: Option<Vec<u8>>,
}

impl Transcript {
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Whether `line` is one of mmapplypolicy's own messages. The first makes the input a transcript.
    pub fn take_message(&mut self, line: &[u8], number: u64, report: &Report) -> bool {
        let message = || format!("{}: mmapplypolicy: {}", report.place(number), excerpt(line, MESSAGE_CHARS));
        match line {
            [b'[', b'I', b']', ..] => {}
            [b'[', b'W', b']', ..] => report.warn(message()),
            [b'[', b'E', ..] | [b'[', b'X', b']' | b':', ..] => {
                report.incomplete("mmapplypolicy reported an error", message())
            }
            _ => return false,
        }
        self.has_begun = true;
        self.take_chatter(line, number, report);
        true
    }

    /// Whether `line` is a row of the summary: six numbers, then the rule.
    pub fn take_summary_row(&mut self, line: &[u8], report: &Report) -> bool {
        let (mut numbers, mut rest) = ([0; 6], line);
        for number in &mut numbers {
            let Some(split) = digits::split_number(rest.trim_ascii_start()) else { return false };
            (*number, rest) = split;
        }
        let Some(rule) = rest.trim_ascii_start().strip_prefix(b"RULE") else { return false };
        let [_rule, _hits, _kb_hit, chosen, _kb_chosen, _kb_ill] = numbers;
        // Split at quotes, the parts alternate: keywords, a name, keywords, a name.
        let parts: Vec<&[u8]> = rule.split_str("'").collect();
        if let Some([_, name]) = parts.chunks(2).find(|pair| pair[0].trim_ascii_end().ends_with(b" LIST")) {
            self.chosen = Some(self.chosen.unwrap_or(0).saturating_add(chosen));
            if chosen > 0 {
                self.take_list_name(name, report);
            }
        }
        true
    }

    #[inline]
    pub fn take_list_name(&mut self, name: &[u8], report: &Report) {
        let first = self.list_name.get_or_insert_with(|| name.to_vec());
        if first != name {
            let (first, second) = (quote(first), quote(name));
            let warning = format_args!(
                "the policy has two lists, {first} and {second}, so files may count twice; use one"
            );
            report.incomplete_once("the policy has two lists, so files may count twice", warning);
        }
    }

    pub fn take_chatter(&mut self, line: &[u8], number: u64, report: &Report) {
        // At -L 3 a file's name starts a line, and can say anything.
        if line.starts_with(b"/") {
            return;
        }
        if let Some((_, stamp)) =
            line.strip_prefix(b"Evaluating").and_then(|rest| rest.split_once_str("CURRENT_TIMESTAMP = "))
        {
            self.timestamp = time::parse(&stamp[..time::stamp_length(stamp)]).or(self.timestamp);
        }
        if let Some((before, _)) = line.split_once_str(" 'skipped'")
            && let Some(count @ 1..) =
                before.rsplit(|byte| !byte.is_ascii_digit()).next().and_then(digits::parse)
        {
            let warning =
                format!("{}: mmapplypolicy counts {count} 'skipped' files or errors", report.place(number));
            report.incomplete("mmapplypolicy skipped files", warning);
        }
    }
}
