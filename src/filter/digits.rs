//! Decimal numbers, read eight digits at a time: their lengths vary too much for a loop to be predicted.

const EACH_BYTE: u64 = u64::MAX / 255;

/// The digits' values in the bytes of a word, and how many digits lead it.
#[inline]
fn leading_digits(word: &[u8; 8]) -> (u64, usize) {
    let values = u64::from_le_bytes(*word) ^ (EACH_BYTE * u64::from(b'0'));
    // A carry starts only in a byte that is no digit, and spoils only the bytes after it.
    let above_nine = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
    (values, above_nine.trailing_zeros() as usize / 8)
}

/// The number that `text` starts with, and what follows it. `None` without a digit, or past 64 bits.
#[inline]
pub fn split_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut number, mut length) = (0, 0);
    if let Some((values, count @ 1..)) = text.first_chunk().map(leading_digits) {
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

#[cfg(test)]
mod tests {
    use super::*;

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
