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

/// Takes a number off the front of bytes that anyone may have written. It gives `None` if they are cut or too many.
#[inline(always)]
pub fn take(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// [`push`], with 0, -1, 1, -2 and so on as 0, 1, 2, 3.
#[inline(always)]
pub fn push_signed(bytes: &mut Vec<u8>, number: i64) {
    push(bytes, (number << 1 ^ number >> 63) as u64);
}

#[inline(always)]
pub fn take_signed(bytes: &mut &[u8]) -> Option<i64> {
    take(bytes).map(|folded| (folded >> 1) as i64 ^ -((folded & 1) as i64))
}
