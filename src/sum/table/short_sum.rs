//! A sum in the few bytes that a node has for it. That is enough for 512 GiB in bytes, which few directories pass.

pub const SUM_BYTES: usize = 5;

/// Whether a node has room for this sum.
#[inline(always)]
pub fn fits(sum: i64) -> bool {
    (-(1 << (8 * SUM_BYTES - 1))..1 << (8 * SUM_BYTES - 1)).contains(&sum)
}

#[inline(always)]
pub fn unpack(bytes: &[u8; SUM_BYTES]) -> i64 {
    let [low @ .., high] = *bytes;
    i64::from(high as i8) << 32 | i64::from(u32::from_le_bytes(low))
}

#[inline(always)]
pub fn pack(sum: i64) -> [u8; SUM_BYTES] {
    *sum.to_le_bytes().first_chunk().expect("a packed sum is shorter than a word")
}
