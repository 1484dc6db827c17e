//! The ways in which a list spells awkward bytes, and the signs of which way it uses.

use super::record::{Record, Shape};
use super::template::skip_spaces;
use crate::filter::escape;

/// How a list spells awkward bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    /// A path has `\\` and `\n`. This is what a policy without ESCAPE gives.
    Backslash,
    /// SHOW and the path have `%XX`.
    Percent,
    None,
}

impl Escape {
    /// The values of `--escape`.
    pub const CHOICES: [(&str, Option<Escape>); 4] = [
        ("auto", None),
        ("backslash", Some(Escape::Backslash)),
        ("percent", Some(Escape::Percent)),
        ("none", Some(Escape::None)),
    ];

    /// The escapes of a list that starts with this record.
    pub(super) fn of_first(record: &Record) -> Escape {
        let starts_encoded = record.path.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"%2F"));
        let show_is_encoded = after_percent_signs(record.show).any(|after| percent_byte(after).is_some());
        if starts_encoded || show_is_encoded { Escape::Percent } else { Escape::Backslash }
    }

    /// The text that a template reads in a record. If it has escapes, it is decoded into `buffer`.
    #[inline]
    pub(super) fn decode_show<'a>(self, record: &Record<'a>, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        if self != Escape::Percent || record.shape == Shape::WholeLine {
            return record.show;
        }
        buffer.clear();
        self.push_decoded(buffer, record.show);
        skip_spaces(buffer)
    }

    /// Appends the bytes that `text` stands for.
    pub(super) fn push_decoded(self, out: &mut Vec<u8>, text: &[u8]) {
        match self {
            Escape::None => out.extend_from_slice(text),
            Escape::Percent => escape::push_decoded(out, text, b'%', percent_byte),
            Escape::Backslash => escape::push_decoded(out, text, b'\\', |after| match after.first()? {
                b'\\' => Some((b'\\', 1)),
                b'n' => Some((b'\n', 1)),
                _ => None,
            }),
        }
    }
}

fn after_percent_signs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memchr_iter(b'%', text).map(|at| &text[at + 1..])
}

/// The byte that the text after a `%` stands for, and the length of that text.
fn percent_byte(after: &[u8]) -> Option<(u8, usize)> {
    let [high, low] = *after.first_chunk()?;
    Some((escape::hex_byte(high, low)?, 2))
}

/// Signs that a list which was taken to have backslash escapes was made with ESCAPE after all.
///
/// An ESCAPE that exempts the slash and SHOW's separators shows only in the few paths that have a `%XX`.
/// But real names have `%XX` too, so this also looks for what no ESCAPE would have written.
#[derive(Clone, Default)]
pub struct PercentSigns {
    /// The least of the paths that have a `%XX`. Which one that is does not depend on the threads.
    example: Option<Vec<u8>>,
    is_ruled_out: bool,
}

impl PercentSigns {
    /// Looks at a path as the list has it. `show` is the SHOW text of its record.
    pub fn observe(&mut self, path: &[u8], show: &[u8]) {
        if self.is_ruled_out {
            return;
        }
        self.is_ruled_out = !path.is_ascii() || path.contains(&b'\\');
        for after in after_percent_signs(path) {
            // ESCAPE encodes every `%`. It never encodes a byte that it leaves as it is elsewhere.
            let is_exempt =
                |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.~".contains(&byte) || show.contains(&byte);
            self.is_ruled_out |= percent_byte(after).is_none_or(|(byte, _)| is_exempt(byte));
            if self.example.as_deref().is_none_or(|example| path < example) {
                self.example = Some(path.to_vec());
            }
        }
    }

    pub fn absorb(&mut self, other: &PercentSigns) {
        self.is_ruled_out |= other.is_ruled_out;
        self.example = self.example.iter().chain(&other.example).min().cloned();
    }

    /// A path that looks percent-encoded, unless something shows that the list is not.
    pub fn suspect_path(&self) -> Option<&[u8]> {
        self.example.as_deref().filter(|_| !self.is_ruled_out)
    }
}
