//! Recognises the lines of a log that matter: tagged messages, summary rows and a few facts.

use bstr::ByteSlice;

use crate::text::{digits, time};

/// How serious a message is, by the letter in its tag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    /// `[E]`, `[X]` or `[A]` (alert).
    Error,
    /// `[W]`.
    Warning,
    /// Any other letter, such as `[I]`, `[N]` or `[D]`.
    Information,
}

/// The first severity tag in `text`, and the text before it.
///
/// IBM defines a tag as `[X]` or `[X:nnn]`, for any letter, anywhere in a message. Only the first one
/// counts, since a later one may be part of a file's name.
pub fn first_tag(text: &[u8]) -> Option<(&[u8], Severity)> {
    // At the start of a line, even a garbled tag such as `[E:` means that something failed.
    if text.starts_with(b"[E") || text.starts_with(b"[X:") {
        return Some((b"", Severity::Error));
    }
    text.find_iter("[").find_map(|at| {
        let (letter, rest) = text[at + 1..].split_first()?;
        let after_number = match rest.strip_prefix(b":") {
            Some(number) => digits::split_number(number)?.1,
            None => rest,
        };
        let severity = match letter {
            b'E' | b'X' | b'A' => Severity::Error,
            b'W' => Severity::Warning,
            _ => Severity::Information,
        };
        (letter.is_ascii_uppercase() && after_number.starts_with(b"]")).then_some((&text[..at], severity))
    })
}

/// The severity of `text`, if it is beyond doubt one of mmapplypolicy's messages.
///
/// Only labels, as in `GPFS: 6027-886 [E]`, may come before the tag. Without this limit, a torn record
/// with `[I]` in its path would pass as a message, and be lost without a word.
pub fn message_severity(text: &[u8]) -> Option<Severity> {
    let (labels, severity) = first_tag(text)?;
    let is_message_number = |word: &[u8]| {
        word.split_once_str("-")
            .is_some_and(|(left, right)| digits::parse(left).and(digits::parse(right)).is_some())
    };
    let is_label = |word: &[u8]| word.is_empty() || word.ends_with(b":") || is_message_number(word);
    // At -L 3, a line names each candidate file and then its rule.
    let names_a_candidate = text.starts_with(b"/") && text.contains_str("RULE ");
    (labels.split_str(" ").all(is_label) && !names_a_candidate).then_some(severity)
}

/// A row of the table "Summary of Rule Applicability and File Choices".
pub struct SummaryRow<'a> {
    /// How many files the rule chose.
    pub chosen: u64,
    /// The list that the rule fills. Other rules, such as MIGRATE, have none.
    pub list_name: Option<&'a [u8]>,
}

impl<'a> SummaryRow<'a> {
    /// A row is six numbers and then the rule.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (mut numbers, mut rest) = ([0; 6], line);
        for number in &mut numbers {
            (*number, rest) = digits::split_number(rest.trim_ascii_start())?;
        }
        let [_rule, _hits, _kb_hit, chosen, _kb_chosen, _kb_ill] = numbers;
        let rule = rest.trim_ascii_start().strip_prefix(b"RULE")?;
        // Splitting at the quotes gives keywords and names in turn, so a name cannot pass as a keyword.
        let parts: Vec<&[u8]> = rule.split_str("'").collect();
        let list = parts.chunks_exact(2).find(|pair| pair[0].trim_ascii_end().ends_with(b" LIST"));
        Some(SummaryRow { chosen, list_name: list.map(|pair| pair[1]) })
    }
}

/// The time in "Evaluating policy rules with CURRENT_TIMESTAMP = ...".
pub fn current_timestamp(line: &[u8]) -> Option<i64> {
    let (_, stamp) = line.strip_prefix(b"Evaluating")?.split_once_str("CURRENT_TIMESTAMP = ")?;
    time::parse(&stamp[..time::stamp_length(stamp)])
}

/// The number in "12 'skipped' files and/or errors".
pub fn skipped_count(line: &[u8]) -> Option<u64> {
    let (before, _) = line.split_once_str(" 'skipped'")?;
    let number = before.rsplit(|byte| !byte.is_ascii_digit()).next().filter(|number| !number.is_empty())?;
    Some(digits::parse(number).unwrap_or(u64::MAX))
}

/// Whether this line of the policy, which the log repeats, names an EXEC script.
pub fn names_exec_script(line: &[u8]) -> bool {
    line.split_once_str("EXEC '").is_some_and(|(_, path)| !path.starts_with(b"'"))
}
