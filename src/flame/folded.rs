//! The folded format: frames joined by `;`, then one count, or an old and a new one.

use super::count::{self, Count};
use crate::cli::{MAX_DEPTH, Output, Result};
use crate::text::escape;

/// A line of data, read as having one count. [`FoldedLine::old`] gives the reading with two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FoldedLine<'a> {
    /// The start of the line, up to the blanks before the count.
    text: &'a [u8],
    pub count: Count,
}

impl<'a> FoldedLine<'a> {
    /// The frames joined by `;`, without any empty ones at the end. It is always a prefix of the line.
    #[inline]
    pub fn stack(&self) -> &'a [u8] {
        &self.text[..self.text.iter().rposition(|&byte| byte != b';').map_or(0, |last| last + 1)]
    }

    /// The stack and its old count, if the line can be read as having two counts.
    /// A single line cannot show that this reading is right: `Run 2 16` may also be 16 in a frame `Run 2`.
    #[inline]
    pub fn old(&self) -> Option<FoldedLine<'a>> {
        // Most stacks do not end in a digit, and need no search.
        self.text.last().filter(|last| matches!(last, b'0'..=b'9' | b'.'))?;
        let (text, word) = split_last_word(self.text)?;
        Some(FoldedLine { text, count: count::parse(word)? })
    }
}

/// Reads a line without its newline. It gives `None` for a blank line or a comment, and for a damaged
/// line an error that says what is wrong.
#[inline]
pub fn parse_line(line: &[u8]) -> std::result::Result<Option<FoldedLine<'_>>, &'static str> {
    let line = line.trim_ascii_end();
    if matches!(line, [] | [b'#'] | [b'#', b' ', ..]) {
        return Ok(None);
    }
    let (text, word) = split_last_word(line).ok_or(NO_COUNT)?;
    let sample = FoldedLine { text, count: count::parse(word).ok_or_else(|| why_not_a_count(word))? };
    if text.len() > MAX_DEPTH && memchr::memchr_iter(b';', sample.stack()).count() > MAX_DEPTH {
        return Err("the stack is more than 4,096 levels deep");
    }
    Ok(Some(sample))
}

const NO_COUNT: &str = "the line does not end in a space and a count";

#[inline]
fn split_last_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let blank = text.iter().rposition(|byte| matches!(byte, b' ' | b'\t'))?;
    Some((text[..blank].trim_ascii_end(), &text[blank + 1..]))
}

#[cold]
fn why_not_a_count(word: &[u8]) -> &'static str {
    let has_only = |others: &[u8]| word.iter().all(|byte| byte.is_ascii_digit() || others.contains(byte));
    match word {
        [b'-', digits @ ..] if count::parse(digits).is_some() => "the count is negative",
        _ if has_only(b"") => "the count does not fit in 64 bits",
        [b'0'..=b'9', ..] if has_only(b".,'_eE+-") => {
            "the count must be plain digits, such as 1234 or 1234.5"
        }
        _ => NO_COUNT,
    }
}

/// Appends a frame of any bytes to a stack, after a `;` unless the stack is empty.
pub fn push_frame(stack: &mut Vec<u8>, frame: &[u8]) {
    let mut rest = frame;
    if !stack.is_empty() {
        stack.push(b';');
    } else if let Some(after) = frame.strip_prefix(b"# ") {
        // The line would be read as a comment.
        stack.extend_from_slice(b"\\x23 ");
        rest = after;
    }
    push_frame_text(stack, rest);
}

/// Appends any bytes as all or part of a frame's name. It writes `\xhh` for `;`, which would split the
/// frame, and for what would break a renderer's XML: control bytes, invalid UTF-8, U+FFFE and U+FFFF.
/// A backslash stays as it is, so text that is already escaped passes unchanged.
pub fn push_frame_text(name: &mut Vec<u8>, text: &[u8]) {
    let mut done = 0;
    for at in memchr::memchr_iter(0xef, text) {
        if let Some(forbidden @ [_, 0xbf, 0xbe | 0xbf]) = text.get(at..at + 3) {
            escape::push_escaped(name, &text[done..at], b";");
            forbidden.iter().for_each(|&byte| escape::push_hex(name, byte));
            done = at + 3;
        }
    }
    escape::push_escaped(name, &text[done..], b";");
}

/// Writes a stack, whose frames are already escaped and joined, with its counts.
pub fn write_line<T: itoa::Integer>(out: &mut Output, stack: &[u8], counts: &[T]) -> Result<()> {
    out.put(stack);
    for &count in counts {
        out.put(b" ");
        out.number(count);
    }
    out.end_line()
}

#[cfg(test)]
mod tests {
    use super::push_frame;

    #[test]
    fn a_frame_of_any_bytes_stays_one_frame_of_valid_xml() {
        let mut stack = Vec::new();
        for frame in [&b"# a;b"[..], b"# \n\xff\\x3b", "\u{ffff}\u{fffe}\u{fffd}å".as_bytes(), b"\xef\xbf"] {
            push_frame(&mut stack, frame);
        }
        let expected = r"\x23 a\x3bb;# \x0a\xff\x3b;\xef\xbf\xbf\xef\xbf\xbe�å;\xef\xbf";
        assert_eq!(String::from_utf8(stack).unwrap(), expected);
    }
}
