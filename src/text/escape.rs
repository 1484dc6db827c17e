//! Arbitrary bytes as text: `\xhh` escapes, and quoting for messages.

use bstr::ByteSlice;

/// A message shows no more of the input than this.
const QUOTED_CHARS: usize = 100;

/// Appends `\xhh` for one byte.
pub fn push_hex(out: &mut Vec<u8>, byte: u8) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    out.extend_from_slice(&[b'\\', b'x', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
}

/// Appends `raw`, with `\xhh` for control bytes, invalid UTF-8 and the ASCII bytes in `also`.
#[inline(always)]
pub fn push_escaped(out: &mut Vec<u8>, raw: &[u8], also: &[u8]) {
    if raw.iter().all(|byte| matches!(byte, b' '..=b'~') && also.iter().all(|other| other != byte)) {
        return out.extend_from_slice(raw);
    }
    for chunk in ByteSlice::utf8_chunks(raw) {
        for &byte in chunk.valid().as_bytes() {
            if byte.is_ascii_control() || also.contains(&byte) {
                push_hex(out, byte);
            } else {
                out.push(byte);
            }
        }
        chunk.invalid().iter().for_each(|&byte| push_hex(out, byte));
    }
}

/// Appends `text` with each `\xhh` turned into its byte. Any other backslash stands for itself.
pub fn push_unescaped(out: &mut Vec<u8>, text: &[u8]) {
    push_decoded(out, text, b'\\', hex_escape);
}

/// The byte that is meant, and the length of its text, if what follows a backslash is `xhh`.
pub fn hex_escape(after: &[u8]) -> Option<(u8, usize)> {
    let &[b'x', high, low] = after.first_chunk()? else { return None };
    Some((hex_byte(high, low)?, 3))
}

/// Appends `text`, decoded in one pass. `decode` sees what follows each `lead` byte, and gives the
/// byte that is meant and how many it used; where it gives none, `lead` stands for itself.
pub fn push_decoded(out: &mut Vec<u8>, text: &[u8], lead: u8, decode: impl Fn(&[u8]) -> Option<(u8, usize)>) {
    let mut rest = text;
    while let Some(at) = rest.find_byte(lead) {
        let (byte, used) = decode(&rest[at + 1..]).unwrap_or((lead, 0));
        out.extend_from_slice(&rest[..at]);
        out.push(byte);
        rest = &rest[at + 1 + used..];
    }
    out.extend_from_slice(rest);
}

/// The byte that two hexadecimal digits stand for.
pub fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// Whether a character would act on the text around it instead of showing. Such are the control
/// characters (a terminal takes the C1 ones as commands too), the line and paragraph separators, and the
/// marks of direction, which can reverse a name and the digits after it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `raw` as one line of valid UTF-8 that is safe to show, with `\xhh` for each byte that is not.
/// It is for tables and messages.
pub fn printable(raw: &[u8]) -> String {
    let mut escaped = Vec::with_capacity(raw.len());
    for (start, end, character) in raw.char_indices() {
        let bytes = &raw[start..end];
        if is_unprintable(character) || str::from_utf8(bytes).is_err() {
            bytes.iter().for_each(|&byte| push_hex(&mut escaped, byte));
        } else {
            escaped.extend_from_slice(bytes);
        }
    }
    String::from_utf8(escaped).expect("invalid UTF-8 has been escaped")
}

/// [`printable`], cut short after `most` characters.
pub fn excerpt(raw: &[u8], most: usize) -> String {
    let mut text = printable(&raw[..raw.len().min(4 * (most + 1))]);
    if let Some((cut, _)) = text.char_indices().nth(most) {
        text.replace_range(cut.., "...");
    }
    text
}

/// Input as a message shows it: in quotes, escaped and cut short.
pub fn quote(raw: &[u8]) -> String {
    format!("\"{}\"", excerpt(raw, QUOTED_CHARS))
}
