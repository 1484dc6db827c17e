//! JSON, through serde_json: for other programs, and for a page's script.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter};

use crate::text::escape::is_unprintable;

/// Appends a value for another program.
pub fn push(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    push_with(Spelling { is_for_page: false }, out, value);
}

/// Appends a value that can stand unescaped in the text of an XML or HTML element, whatever its strings hold.
/// Pass a name that is raw bytes through [`legible`](super::markup::legible) first.
pub fn push_for_page(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    push_with(Spelling { is_for_page: true }, out, value);
}

fn push_with(spelling: Spelling, out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    value
        .serialize(&mut serde_json::Serializer::with_formatter(out, spelling))
        .expect("every key is a string");
}

/// Escapes more than JSON must: what would act on a terminal, or end a page's element.
struct Spelling {
    is_for_page: bool,
}

/// An integer that JavaScript would round goes to a page as a string. `BigInt()` and `Number()` take both.
macro_rules! write_exactly {
    ($($method:ident $integer:ty),*) => {$(
        fn $method<W: Write + ?Sized>(&mut self, out: &mut W, value: $integer) -> io::Result<()> {
            if self.is_for_page && (value as f64).abs() >= (1u64 << 53) as f64 {
                write!(out, "\"{value}\"")
            } else {
                CompactFormatter.$method(out, value)
            }
        }
    )*};
}

impl Formatter for Spelling {
    write_exactly!(write_i64 i64, write_u64 u64, write_i128 i128, write_u128 u128);

    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        let is_markup = |character| matches!(character, '<' | '>' | '&' | '\u{fffe}' | '\u{ffff}');
        let needs_escape =
            |character| is_unprintable(character) || (self.is_for_page && is_markup(character));
        while let Some((at, character)) = text.char_indices().find(|found| needs_escape(found.1)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(character))?;
            text = &text[at + character.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}
