//! A line of dirs: `KB <TAB> FILES <TAB> BYTES <TAB> PATH`.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::{Sums, path};
use crate::filter::{Output, Result, digits};

#[inline]
pub fn write_line(out: &mut Output, sums: &Sums, path: &[u8]) -> Result<()> {
    digits::push(out.buffer(), sums, b'\t');
    out.put(path);
    out.end_line()
}

/// Appends a line to `text`, with its LF. It has a fifth column unless `tags` is empty.
#[inline]
pub fn push_line(text: &mut Vec<u8>, sums: &Sums, path: &[u8], tags: &[u8]) {
    digits::push(text, sums, b'\t');
    text.extend_from_slice(path);
    if !tags.is_empty() {
        text.push(b'\t');
        text.extend_from_slice(tags);
    }
    text.push(b'\n');
}

/// The sums and the path, brought to the one spelling; or why the line is damaged.
#[inline(always)]
pub fn parse_line(text: &[u8], terminated: bool) -> std::result::Result<(Sums, Cow<'_, [u8]>), &'static str> {
    let (sums, path) =
        split_sums(text).ok_or("wanted three 64-bit whole numbers and a path, separated by TABs")?;
    let path =
        if path::is_spelled(path) { Cow::Borrowed(path) } else { Cow::Owned(respell(path, terminated)?) };
    path::past_limits(&path).map_or(Ok((sums, path)), Err)
}

#[inline]
fn split_sums(text: &[u8]) -> Option<(Sums, &[u8])> {
    let (kb, rest) = split_column(text)?;
    let (files, rest) = split_column(rest)?;
    let (bytes, rest) = split_column(rest)?;
    Some(([kb, files, bytes], rest))
}

#[inline(always)]
fn split_column(text: &[u8]) -> Option<(i64, &[u8])> {
    let (number, rest) = match digits::split_number(text) {
        Some((number, rest)) => (number.try_into().ok()?, rest),
        None => {
            let (magnitude, rest) = digits::split_number(text.strip_prefix(b"-")?)?;
            (0i64.checked_sub_unsigned(magnitude)?, rest)
        }
    };
    Some((number, rest.strip_prefix(b"\t")?))
}

#[cold]
fn respell(text: &[u8], terminated: bool) -> std::result::Result<Vec<u8>, &'static str> {
    // Blanks after the closing slash come from an editor or a spreadsheet, not from a name.
    let text = Some(text.trim_ascii_end()).filter(|trimmed| trimmed.ends_with(b"/")).unwrap_or(text);
    let runs_into_line =
        |tab: usize| split_column(&text[tab + 1..]).and_then(|(_, rest)| split_column(rest)).is_some();
    if text.is_empty() {
        return Err("the path is missing");
    } else if !terminated && !text.ends_with(b"/") {
        return Err("the last line is cut short");
    } else if text.contains(&0) {
        return Err("the path holds a NUL byte");
    } else if text.find_iter("\t").any(runs_into_line) {
        return Err("two lines have run together");
    } else if text.starts_with(b"\t") || (text.contains_str("/\t") && !text.ends_with(b"/")) {
        return Err("there are more than four columns");
    } else if text.starts_with(b"\"") && text.ends_with(b"\"") {
        return Err("the path is in quotes, as a spreadsheet saves it");
    }
    let mut path = Vec::with_capacity(text.len() + 2);
    path::push_respelled(&mut path, text);
    Ok(path)
}
