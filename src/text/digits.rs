//! Decimal numbers, read and written eight digits at a time.
//!
//! The lengths of file sizes vary so much that a CPU cannot predict where a loop over their digits ends.
//! So these functions treat eight bytes as one 64-bit word, and have no such loop for the usual numbers.

use super::vector;

const EACH_BYTE: u64 = u64::MAX / 255;
const EIGHT_DIGITS: u64 = 100_000_000;

/// Gives a word in which each digit's byte holds its value, and how many digits the word starts with.
#[inline]
fn leading_digits(word: &[u8; 8]) -> (u64, usize) {
    let values = u64::from_le_bytes(*word) ^ (EACH_BYTE * u64::from(b'0'));
    // Adding 0x76 sets the high bit of a byte that is above 9. It can carry into the next byte, but only
    // from a byte that is no digit, and the bytes after that one do not matter.
    let above_nine = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
    (values, above_nine.trailing_zeros() as usize / 8)
}

/// The number whose eight digits are the low halves of this word's bytes, the first in the lowest byte.
#[inline(always)]
fn join(digits: u64) -> u64 {
    // Each step joins neighbours: eight digits become four numbers, then two, then one.
    let pairs = (digits & (EACH_BYTE * 0x0f)).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00ff_00ff_00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16;
    (fours & 0x0000_ffff_0000_ffff).wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The numbers at the start of a line, with a mask that shows at once where all of them end.
pub struct Numbers<'a> {
    text: &'a [u8],
    /// It is longer than the mask, so that a word can be read from any position in that.
    window: &'a [u8; 72],
    /// A bit for each byte that has not been passed, and that is no digit or has not been looked at.
    ends: u64,
    /// Where the next number starts.
    start: usize,
}

impl<'a> Numbers<'a> {
    /// Looks at the first `N` bytes of the text, at most 48. It gives `None` if the text is too short.
    /// At most 15 numbers may then be asked for.
    #[inline(always)]
    pub fn at_start_of<const N: usize>(text: &'a [u8]) -> Option<Self> {
        let window: &[u8; 72] = text.first_chunk()?;
        let ends = vector::mask::<N>(|at| !window[at].is_ascii_digit()) | u64::MAX << N;
        Some(Numbers { text, window, ends, start: 0 })
    }

    /// Passes `byte`, which is no digit, if that comes next.
    #[inline(always)]
    pub fn skip_byte(&mut self, byte: u8) {
        if self.window[self.start] == byte {
            (self.start, self.ends) = (self.start + 1, self.ends & self.ends.wrapping_sub(1));
        }
    }

    /// Passes a number and the `separator` after it, and gives the number's length.
    #[inline(always)]
    pub fn skip_number(&mut self, separator: u8) -> Option<usize> {
        let (start, end) = (self.start, self.ends.trailing_zeros() as usize);
        (self.start, self.ends) = (end + 1, self.ends & self.ends.wrapping_sub(1));
        (end > start && self.window[end] == separator).then_some(end.wrapping_sub(start))
    }

    /// The same, but it gives the number's value, unless that has more than 16 digits.
    #[inline(always)]
    pub fn take(&mut self, separator: u8) -> Option<i64> {
        let (window, start) = (self.window, self.start);
        let word_at = |at: usize| u64::from_le_bytes(*window[at % 64..].first_chunk().expect("a word"));
        match self.skip_number(separator)? {
            length @ ..=8 => Some(join(word_at(start) << (64 - 8 * length)) as i64),
            length @ ..=16 => {
                let high = join(word_at(start) << (128 - 8 * length));
                Some((high * EIGHT_DIGITS + join(word_at(start + length - 8))) as i64)
            }
            _ => None,
        }
    }

    /// The text that has not been passed.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.start..]
    }
}

/// The number that `text` starts with, and what follows it. It gives `None` if there is no digit,
/// or if the number is past 64 bits.
#[inline(always)]
pub fn split_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut number, mut length) = (0, 0);
    if let Some((values, count @ 1..)) = text.first_chunk().map(leading_digits) {
        (number, length) = (join(values << (64 - 8 * count)), count);
        if count < 8 {
            return Some((number, &text[count..]));
        }
    }
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        number = number.checked_mul(10)?.checked_add(u64::from(digit - b'0'))?;
        length += 1;
    }
    (length > 0).then(|| (number, &text[length..]))
}

/// `text` as a number, if that is all it is.
#[inline]
pub fn parse(text: &[u8]) -> Option<u64> {
    split_number(text).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number)
}

/// How many digits `text` starts with.
#[inline]
pub fn count(text: &[u8]) -> usize {
    let mut length = 0;
    while let Some((_, count)) = text[length..].first_chunk().map(leading_digits) {
        if count < 8 {
            return length + count;
        }
        length += 8;
    }
    length + text[length..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Appends the numbers, each followed by `separator`.
/// With itoa for every number, one thread took 0.97 s instead of 0.82 s to turn 5M records into lines.
#[inline(always)]
pub fn push<const N: usize>(out: &mut Vec<u8>, numbers: &[i64; N], separator: u8) {
    if numbers.iter().any(|&number| number as u64 >= EIGHT_DIGITS) {
        return push_large(out, numbers, separator);
    }
    let start = out.len();
    out.extend_from_slice([[0; 9]; N].as_flattened());
    let (room, mut end) = (&mut out[start..start + 9 * N], 0);
    for &number in numbers {
        let (text, length) = spell_eight(number as u64);
        room[end..end + 8].copy_from_slice(&text);
        room[end + length] = separator;
        end += length + 1;
    }
    out.truncate(start + end);
}

#[inline(never)]
fn push_large(out: &mut Vec<u8>, numbers: &[i64], separator: u8) {
    for &number in numbers {
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        out.push(separator);
    }
}

/// Spells a number below [`EIGHT_DIGITS`], and says how many of the eight bytes it takes.
#[inline(always)]
fn spell_eight(small: u64) -> ([u8; 8], usize) {
    // Each step splits every part of the word in two: 8 digits, then 4 + 4, then 2 + 2 + 2 + 2. Multiplying
    // and shifting divides all the parts by 100, or by 10, at once.
    let fours = (small / 10_000) | ((small % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    let values = tens | ((pairs - tens * 10) << 8);
    let leading_zeros = (values | 1 << 56).trailing_zeros() as usize / 8;
    (((values | (EACH_BYTE * u64::from(b'0'))) >> (8 * leading_zeros)).to_le_bytes(), 8 - leading_zeros)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let near_powers = (0..19).flat_map(|power| [-1, 0, 1].map(|step| 10i64.pow(power) + step));
        for number in (0..10_000).map(|four| four * 10_001).chain(near_powers).chain([-7, i64::MIN]) {
            let mut out = b"x".to_vec();
            push(&mut out, &[number], b';');
            assert_eq!(out, format!("x{number};").as_bytes());
        }
    }

    #[test]
    fn numbers_of_every_length_are_taken_at_every_offset() {
        for (offset, length) in (1..48).flat_map(|offset| (0..20).map(move |length| (offset, length))) {
            let digits = &"9876543210123456789"[..length];
            let text = format!("{:1<offset$},{digits};{:7<72}", "", "");
            let mut numbers = Numbers::at_start_of::<48>(text.as_bytes()).unwrap();
            assert_eq!(numbers.skip_number(b','), Some(offset));
            let expected = digits.parse().ok().filter(|_| length <= 16 && offset + 1 + length <= 48);
            assert_eq!(numbers.take(b';'), expected, "{text}");
        }
    }

    #[test]
    fn every_length_before_every_byte() {
        for digits in ["18446744073709551615", "9999999999999999999", "00000000000000000000000012"] {
            for length in 0..=digits.len() {
                for after in (0..=255u8).filter(|byte| !byte.is_ascii_digit()) {
                    for padding in [&b""[..], b"99999999"] {
                        let text = [&digits.as_bytes()[..length], &[after], padding].concat();
                        let expected = digits[..length].parse().ok().map(|number| (number, &text[length..]));
                        assert_eq!(split_number(&text), expected);
                        assert_eq!(count(&text), length);
                    }
                }
            }
        }
        assert_eq!(parse(b"18446744073709551616"), None);
    }
}
