//! Decimal numbers, read and written eight digits at a time.
//!
//! The lengths of file sizes vary so much that a CPU cannot predict where a loop over their digits ends.
//! So these functions treat eight bytes as one 64-bit word, and have no such loop for the usual numbers.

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

/// The number that `text` starts with, and what follows it. It gives `None` if there is no digit,
/// or if the number is past 64 bits.
#[inline(always)]
pub fn split_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut number, mut length) = (0, 0);
    if let Some((values, count @ 1..)) = text.first_chunk().map(leading_digits) {
        // Each step joins neighbours: eight digits become four numbers, then two, then one.
        let digits = values << (64 - 8 * count);
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        (number, length) = ((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff, count);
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
/// With itoa for every number, `gpfs-list2dir -j 1` took 0.97 s instead of 0.82 s on 5M shuffled records.
#[inline(always)]
pub fn push<const N: usize>(out: &mut Vec<u8>, numbers: &[i64; N], separator: u8) {
    // All are spelled before any is stored, so that the work on them overlaps.
    let spelled = numbers.map(|number| spell_eight(number as u64 % EIGHT_DIGITS));
    for (&number, (text, length)) in numbers.iter().zip(spelled) {
        if (number as u64) < EIGHT_DIGITS {
            let end = out.len() + length;
            out.extend_from_slice(&text);
            out.truncate(end);
        } else {
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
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

/// Sets a bit for each byte of `window` that is not a digit. The lowest bit stands for the first byte.
/// With the portable version on x86_64, `gpfs-list2dir -j 1` took 1.07 s instead of 0.82 s on 5M records.
#[inline]
pub fn non_digits(window: &[u8; 64]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    let of_sixteen = |bytes: &[u8; 16]| {
        use std::arch::x86_64::*;
        // SAFETY: every x86_64 has SSE2, and the unaligned load reads just the 16 bytes of the array.
        unsafe {
            let values = _mm_xor_si128(_mm_loadu_si128(bytes.as_ptr().cast()), _mm_set1_epi8(b'0' as i8));
            _mm_movemask_epi8(_mm_adds_epu8(values, _mm_set1_epi8(0x76))) as u64
        }
    };
    #[cfg(not(target_arch = "x86_64"))]
    let of_sixteen = portable_non_digits;
    window.as_chunks().0.iter().enumerate().fold(0, |all, (at, bytes)| all | of_sixteen(bytes) << (16 * at))
}

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline]
fn portable_non_digits(bytes: &[u8; 16]) -> u64 {
    bytes.as_chunks().0.iter().enumerate().fold(0, |all, (at, word)| {
        let values = u64::from_le_bytes(*word) ^ (EACH_BYTE * u64::from(b'0'));
        let above_nine = (((values & (EACH_BYTE * 0x7f)) + EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
        // The multiplication gathers the eight high bits in the top byte.
        all | (above_nine.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * at)
    })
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
    fn both_digit_masks_see_every_byte_in_every_place() {
        for (byte, at) in (0..=255u8).flat_map(|byte| (0..64).map(move |at| (byte, at))) {
            let mut window = [b'9'; 64];
            window[at] = byte;
            let bit = u64::from(!byte.is_ascii_digit());
            assert_eq!(non_digits(&window), bit << at);
            assert_eq!(portable_non_digits(&window.as_chunks().0[at / 16]), bit << (at % 16));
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
