//! Text as a cell of CSV that is safe to open in a spreadsheet.

use bstr::ByteSlice;

use crate::text::escape::push_hex;

/// Appends one cell. `text` is spelled as in dirs, so it has no line breaks.
pub fn push_cell(out: &mut Vec<u8>, text: &[u8]) {
    // In many locales, a spreadsheet splits at `;`.
    let quote: &[u8] = if text.find_byteset(b",;\"").is_some() { b"\"" } else { b"" };
    out.extend_from_slice(quote);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            // A spreadsheet would run such a cell as a formula. Our readers and `printf %b` undo the escape.
            b'=' | b'+' | b'-' | b'@' | b' ' if at == 0 => push_hex(out, byte),
            b'"' => out.extend_from_slice(b"\"\""),
            _ => out.push(byte),
        }
    }
    out.extend_from_slice(quote);
}
