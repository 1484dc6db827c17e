//! The ways in which a list spells awkward bytes, and the signs of which way it uses.

use super::record::{Record, Shape};
use super::template::skip_spaces;
use crate::text::escape;
use crate::text::vector::{mask, with_best_instructions};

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
    pub fn push_decoded(self, out: &mut Vec<u8>, text: &[u8]) {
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

/// The bytes that [`decode_percent`] searches at once, and how many it may read or write from their start.
const STEP: usize = 64;
pub(super) const DECODING_REACH: usize = 2 * STEP + "%XX".len();

/// The value of each hexadecimal digit. Any other byte gives a number that no byte can hold.
static HEX_VALUES: [u16; 256] = {
    let (mut values, mut byte) = ([0x100; 256], 0);
    while byte < values.len() {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as u16;
        }
        byte += 1;
    }
    values
};

/// The fast path of [`Escape::Percent`], for a record with dozens of escapes. It decodes the first `length` bytes of
/// `text` to the start of `out`, and gives their new length. It gives `None` if a `%` lacks its digits, and may do so
/// unless both slices go on for [`DECODING_REACH`] bytes more.
#[inline(never)]
pub(super) fn decode_percent(text: &[u8], length: usize, out: &mut [u8]) -> Option<usize> {
    with_best_instructions(
        #[inline(always)]
        || {
            let (mut read, mut written) = (0, 0);
            while read < length {
                let from: &[u8; DECODING_REACH] = text[read..].first_chunk()?;
                let to: &mut [u8; DECODING_REACH] = out[written..].first_chunk_mut()?;
                let count = STEP.min(length - read);
                let mut signs = mask::<STEP>(|at| from[at] == b'%') & u64::MAX >> (STEP - count);
                // Copies of one fixed size need no call. Each escape then writes over what follows it.
                to[..STEP].copy_from_slice(&from[..STEP]);
                let (mut end, mut saved) = (0, 0);
                while signs != 0 {
                    let at = signs.trailing_zeros() as usize;
                    let digit = |offset: usize| HEX_VALUES[usize::from(from[at + offset])];
                    let place = at.wrapping_sub(saved) % STEP;
                    to[place] = (digit(1) << 4 | digit(2)).try_into().ok()?;
                    to[place + 1..][..STEP].copy_from_slice(&from[at + 3..][..STEP]);
                    (end, saved, signs) = (at + 3, saved + 2, signs & (signs - 1));
                }
                (read, written) = (read + end.max(count), written + end.max(count) - saved);
            }
            (read == length).then_some(written)
        },
    )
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_decoder_agrees_with_the_plain_one_or_gives_up() {
        let pieces =
            [("%2f", true), ("%C3%a5%25%00", true), ("", true), ("%", false), ("%4", false), ("%%41", false)];
        for (piece, is_well_formed) in pieces {
            for (before, after) in (0..140).flat_map(|before| [0, 1, 61, 70].map(|after| (before, after))) {
                let text = ["%41", &"x".repeat(before), piece, &"y".repeat(after)].concat();
                let (padded, mut out) = ([&text, "1%41", &"z".repeat(DECODING_REACH)].concat(), [0; 400]);
                let mut expected = Vec::new();
                Escape::Percent.push_decoded(&mut expected, text.as_bytes());
                let decoded =
                    decode_percent(padded.as_bytes(), text.len(), &mut out).map(|length| &out[..length]);
                assert_eq!(decoded, is_well_formed.then_some(&expected[..]), "{text}");
            }
        }
    }
}
