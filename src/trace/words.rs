//! Words and numbers in text whose columns are padded with spaces.

use crate::text::digits;

/// The first word, and what follows it.
pub fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    text.split_at(text.iter().position(|&byte| byte == b' ').unwrap_or(text.len()))
}

/// What precedes the last word, and that word.
pub fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    text.split_at(text.iter().rposition(|&byte| byte == b' ').map_or(0, |space| space + 1))
}

/// The `key=value` words of an event. Kernels add and move fields, so they are found by key.
pub fn pairs(fields: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    fields.split(|&byte| byte == b' ').filter_map(|word| {
        let equals = word.iter().position(|&byte| byte == b'=')?;
        Some((&word[..equals], &word[equals + 1..]))
    })
}

pub fn is_digits(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

pub fn is_hex(word: &[u8]) -> bool {
    // With no early exit there is no branch to mispredict, and this runs on every frame's address.
    word.iter().fold(!word.is_empty(), |all, byte| all & byte.is_ascii_hexdigit())
}

/// The word as a decimal number, if it is one and fits the type.
pub fn decimal<T: TryFrom<u64>>(word: &[u8]) -> Option<T> {
    digits::parse(word)?.try_into().ok()
}

/// The word as a hexadecimal number without `0x`, if it is one and fits the type.
pub fn hexadecimal<T: TryFrom<u64>>(word: &[u8]) -> Option<T> {
    u64::from_str_radix(str::from_utf8(word).ok().filter(|_| is_hex(word))?, 16).ok()?.try_into().ok()
}

/// Reads a C `int`. Some tools print a negative one as unsigned, so that -5 is 4294967291.
pub fn c_int(word: &[u8]) -> Option<i32> {
    match word.strip_prefix(b"-") {
        Some(digits) => decimal::<i32>(digits).map(|number| -number),
        None => decimal::<u32>(word).map(u32::cast_signed),
    }
}
