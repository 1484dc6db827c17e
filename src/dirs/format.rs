//! A line of dirs: `KB <TAB> FILES <TAB> BYTES <TAB> PATH`, and in format 2 perhaps `<TAB> TAGS`.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::comment::Comment;
use super::{Sums, path};
use crate::cli::{Output, Result};
use crate::text::digits::Numbers;
use crate::text::{cache, digits, vector};

/// A line of sums, with its path and tags in their canonical spelling.
#[derive(Clone, Copy, Default)]
pub struct SumsLine<'a> {
    pub sums: Sums,
    pub path: &'a [u8],
    /// It is empty if the line has none.
    pub tags: &'a [u8],
}

/// Writes a line. `path` may go on with a TAB and tags.
#[inline]
pub fn write_line(out: &mut Output, sums: &Sums, path: &[u8]) -> Result<()> {
    push_line(out.buffer(), sums, path, b"");
    out.flush_if_full()
}

/// Appends a line to `text`, with its LF. It has a fifth column unless `tags` is empty.
#[inline(always)]
pub fn push_line(text: &mut Vec<u8>, sums: &Sums, path: &[u8], tags: &[u8]) {
    digits::push(text, sums, b'\t');
    text.extend_from_slice(path);
    if !tags.is_empty() {
        text.push(b'\t');
        text.extend_from_slice(tags);
    }
    text.push(b'\n');
    // The buffer has left the cache since it was last filled. Without these hints, `gpfs-list2dir` took 7% more
    // CPU time on shuffled records.
    for offset in [512, 576, 640] {
        cache::prefetch(text.as_ptr_range().end.wrapping_add(offset));
    }
}

/// A line's columns, as [`parse_line`] found them.
pub struct LineFields<'a> {
    pub sums: Sums,
    /// It is in the canonical spelling.
    pub path: Cow<'a, [u8]>,
    /// The fifth column as it was written, which has not been checked. It is empty if there is none.
    pub tags: &'a [u8],
    /// Whether the path was written without any slash, as the label of a spreadsheet's total row is.
    pub is_bare_name: bool,
}

/// Splits a line into its columns, or says why it is damaged.
#[inline(always)]
pub fn parse_line(text: &[u8], terminated: bool) -> std::result::Result<LineFields<'_>, &'static str> {
    let (sums, rest) =
        split_sums(text).ok_or("wanted three 64-bit whole numbers and a path, separated by TABs")?;
    // Tags never end in a slash, so a line that does needs no search for a fifth column.
    let (path, tags) = if rest.ends_with(b"/") { (rest, &[][..]) } else { split_tags(rest) };
    let fields =
        if path::is_spelled(path) && !matches!(tags, [] | [b' ' | b'\t', ..] if path.len() < rest.len()) {
            LineFields { sums, path: Cow::Borrowed(path), tags, is_bare_name: false }
        } else {
            respell(sums, rest, terminated)?
        };
    path::past_limits(&fields.path).map_or(Ok(fields), Err)
}

/// The fast path of [`parse_line`], for a line as our own tools write it. `text` goes on after the line, and the
/// search for the line's end checks the path on its way. This gives the line's length too, without its LF.
#[inline(always)]
pub fn parse_plain_line(text: &[u8]) -> Option<(LineFields<'_>, usize)> {
    let mut numbers = Numbers::at_start_of::<32>(text)?;
    let sums = [numbers.take(b'\t')?, numbers.take(b'\t')?, numbers.take(b'\t')?];
    let rest = numbers.rest();
    let (path, rest) = rest.split_at(path::find_end_of_canonical(rest)?);
    let (tags, rest) = match rest.split_first()? {
        (b'\n', _) => (&[][..], rest),
        (b'\t', column) => match column.split_at(vector::find_in_padded(column, |byte, _| byte == b'\n')?) {
            ([] | [b' ' | b'\t', ..] | [.., b'/' | b'\r'], _) => return None,
            tags_and_rest => tags_and_rest,
        },
        _ => return None,
    };
    let fields = LineFields { sums, path: Cow::Borrowed(path), tags, is_bare_name: false };
    (path::has_root_and_closing_slash(path) && path::past_limits(path).is_none())
        .then_some((fields, text.len() - rest.len()))
}

#[inline]
fn split_tags(text: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b'\t', text).map_or((text, &[]), |tab| (&text[..tab], &text[tab + 1..]))
}

#[inline(always)]
fn split_sums(text: &[u8]) -> Option<(Sums, &[u8])> {
    let (kb, rest) = split_number(text)?;
    let (files, rest) = split_number(rest)?;
    let (bytes, rest) = split_number(rest)?;
    Some(([kb, files, bytes], rest))
}

#[inline(always)]
fn split_number(text: &[u8]) -> Option<(i64, &[u8])> {
    let (number, rest) = match digits::split_number(text) {
        Some((number, rest)) => (number.try_into().ok()?, rest),
        None => {
            let (magnitude, rest) = digits::split_number(text.strip_prefix(b"-")?)?;
            (0i64.checked_sub_unsigned(magnitude)?, rest)
        }
    };
    Some((number, rest.strip_prefix(b"\t")?))
}

/// The slow path, for what follows the numbers when it is not plainly as our own tools write it.
#[cold]
fn respell(sums: Sums, text: &[u8], terminated: bool) -> std::result::Result<LineFields<'_>, &'static str> {
    // Blanks after the closing slash come from an editor or a spreadsheet, not from a name.
    let text = Some(text.trim_ascii_end()).filter(|trimmed| trimmed.ends_with(b"/")).unwrap_or(text);
    let (written, tags) = split_tags(text);
    let starts_a_line =
        |tab: usize| split_number(&text[tab + 1..]).and_then(|(_, rest)| split_number(rest)).is_some();
    if text.find_iter("\t").any(starts_a_line)
        || (!written.ends_with(b"/") && Comment::joined(written).is_some())
    {
        return Err("two lines have run together");
    } else if written.is_empty() {
        return Err("the path is missing");
    } else if !terminated && !written.ends_with(b"/") {
        return Err("the last line is cut short");
    } else if written.contains(&0) {
        return Err("the path holds a NUL byte");
    } else if tags.contains(&b'/') && !tags.contains(&b'=') {
        return Err("there is a column too many before the path, or a raw TAB in it");
    } else if written.starts_with(b"\"") && written.ends_with(b"\"") {
        return Err("the path is in quotes, as a spreadsheet saves it");
    }
    let mut path = Vec::with_capacity(written.len() + 2);
    path::push_respelled(&mut path, written);
    let is_bare_name = written.find_byteset(b"/:").is_none() && written != b".";
    Ok(LineFields { sums, path: Cow::Owned(path), tags, is_bare_name })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slow_path_reads_the_same_from_every_line_that_the_fast_path_takes() {
        let long = format!("8\t1\t123456789012\t/gpfs/{}/.git/b c/", "a".repeat(60));
        let pieces = [
            "\\xa9", "\\xc3", "\\x00", "\\x2f", "\\x41", "A", "", " ", "\t", "\n", "\r", "\0", "\x7f", "/",
            ".", "./", "\\", ":", "å", "\u{feff}", "-", "9",
        ];
        let escaped = "1\t2\t3\t/år/a\\x5c\\x0a/\\xe9t\\xe9\\xc3-\\xa9/\text=c user=b";
        for line in [&long, escaped, "1\t2\t3\t./a/", "1\t2\t3\troot:/a/\text=c user=b"] {
            let padding = "\n".repeat(70);
            assert_eq!(parse_plain_line(format!("{line}{padding}").as_bytes()).unwrap().1, line.len());
            let spans = line.char_indices().flat_map(|(at, one)| [(at, at), (at, at + one.len_utf8())]);
            for (from, to) in spans.chain([(line.len(), line.len())]) {
                for text in pieces.map(|piece| [&line[..from], piece, &line[to..], &padding].concat()) {
                    let Some((fast, length)) = parse_plain_line(text.as_bytes()) else { continue };
                    assert_eq!(text.find('\n'), Some(length), "{text:?}");
                    let line =
                        crate::text::Line { raw: &text.as_bytes()[..length], number: 1, terminated: true };
                    let slow = parse_line(line.text(), true).expect(&text);
                    assert_eq!(
                        (fast.sums, fast.path, fast.tags),
                        (slow.sums, slow.path, slow.tags),
                        "{text:?}"
                    );
                    assert!(!slow.is_bare_name, "{text:?}");
                }
            }
        }
    }
}
