//! Numbers in as few bytes as they need: seven bits to a byte, the lowest first. The high bit says that more follow.

#[inline(always)]
pub fn push(bytes: &mut Vec<u8>, number: impl Into<u128>) {
    let mut number = number.into();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Reads the number at `next`, which [`push`] must have written, and moves `next` past it.
#[inline(always)]
pub fn read(bytes: &[u8], next: &mut usize) -> u128 {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = bytes[*next];
        *next += 1;
        number |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}
