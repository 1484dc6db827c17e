//! A search for a byte that is expected to be close by.

/// `memchr` for a byte that is mostly within the first 16, where a call would cost more than the search.
#[inline(always)]
pub fn find_near(text: &[u8], byte: u8) -> Option<usize> {
    const EACH_BYTE: u128 = u128::MAX / 255;
    let Some(word) = text.first_chunk() else { return text.iter().position(|&other| other == byte) };
    let difference = u128::from_le_bytes(*word) ^ u128::from_le_bytes([byte; 16]);
    // Subtracting 1 sets the high bit of the first byte that is 0, and of none before it.
    match difference.wrapping_sub(EACH_BYTE) & !difference & (EACH_BYTE * 0x80) {
        0 => memchr::memchr(byte, text),
        zeros => Some(zeros.trailing_zeros() as usize / 8),
    }
}
