//! Reads *plain* records straight from a piece of the input, and finds where they end as it goes.
//!
//! A record is plain if the [`FastPath`] can read it and its path needs no decoding. Nearly all records are.

use super::fast_path::FastPath;
use super::record;
use crate::files::{Attributes, SizedEntry, split_name};
use crate::io::Lines;
use crate::text::vector::{find_in_padded, with_best_instructions};

/// What must be known of a list to read its plain records.
#[derive(Clone, Copy)]
pub struct PlainReader {
    pub fast_path: FastPath,
    pub terminator: u8,
    pub counts_links_once: bool,
}

impl PlainReader {
    /// Reads the line that `text` starts with, if it is a plain record. It gives the path, which
    /// has not been checked, and the line's length. `text` is from [`Lines::ahead`].
    #[inline(always)]
    pub fn read<'a>(self, text: &'a [u8], attributes: &mut Attributes<'a>) -> Option<(&'a [u8], usize)> {
        // This search needs nothing from the fields, so the CPU can start on the next record while it reads them.
        let early = self.fast_path.offset_before_path();
        let mut end = early + find_in_padded(text.get(early..)?, may_be_special)?;
        let start = text.len() - self.fast_path.read(record::strip_node(text), attributes)?.len();
        if !(early..=end).contains(&start) {
            end = search_again(text, start)?;
        }
        (end > start && text[end] == self.terminator).then(|| (&text[start..end], end))
    }

    /// Fills `batch` from the lines ahead, up to a hard link or a record that is not plain, and gives their number.
    /// This is for a run that wants only sizes. A loop that does nothing else keeps its state in registers.
    #[inline(never)]
    pub fn read_sizes<'a>(self, lines: &Lines<'a>, batch: &mut [SizedEntry<'a>]) -> usize {
        let (text, length) = (lines.ahead(), lines.length_ahead());
        with_best_instructions(
            #[inline(always)]
            || {
                let reader = PlainReader { fast_path: self.fast_path.without_times(), ..self };
                let (mut count, mut end) = (0, 0);
                while count < batch.len() && end < length {
                    let mut attributes = Attributes::UNKNOWN;
                    let Some((path, length)) = reader.read(&text[end..], &mut attributes) else {
                        break;
                    };
                    if attributes.is_hard_link(self.counts_links_once) {
                        break;
                    }
                    end += length + 1;
                    batch[count] = SizedEntry {
                        parent: split_name(path).0,
                        kb: attributes.kb,
                        size: attributes.size,
                        end,
                    };
                    count += 1;
                }
                count
            },
        )
    }
}

/// The search for the path's end, for a record whose fields are short, or hold an unusual byte.
#[cold]
#[inline(never)]
fn search_again(text: &[u8], start: usize) -> Option<usize> {
    Some(start + find_in_padded(&text[start..], may_be_special)?)
}

/// True for both terminators, and for a byte that may be an escape or damage: a backslash, `%`, `#`, or the `[` of
/// a message. It is true for a few harmless bytes too, such as `!`, since that takes fewer instructions.
#[inline(always)]
fn may_be_special(byte: u8, _next: u8) -> bool {
    (byte <= b'\n') | (byte | 6 == b'\'') | (byte.wrapping_sub(b'[') < 2)
}
