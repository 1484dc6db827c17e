//! Tests many bytes at once, with the CPU's vector instructions.
//!
//! A test is written for one byte, in plain Rust, and the compiler turns it into vector instructions on any
//! machine. Only the last step, from one byte for each answer to one bit, differs between machines.

use std::hint::select_unpredictable;

/// The bytes that one AVX2 instruction tests.
pub const WINDOW: usize = 32;

/// Runs `work`, which is compiled twice: once for any CPU, and once for an x86_64 that has AVX2 and BMI2.
/// Only code that is inlined gains, so the closure and what it calls must be `#[inline(always)]`.
/// Without the second version, reading a list takes 5 to 9% longer. Reading dirs gains next to nothing.
#[inline(always)]
pub fn with_best_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;

        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
            // SAFETY: the CPU has just said that it has each of these features.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// Sets a bit for each position below `N` that passes the test, with the lowest bit for position 0.
/// `N` is 16, 32, 48 or 64. The test must have no branch, so it uses `&` and `|` in place of `&&` and `||`.
#[inline(always)]
pub fn mask<const N: usize>(test: impl Fn(usize) -> bool) -> u64 {
    const { assert!(N <= 64 && N.is_multiple_of(16)) };
    // With a loop in place of this list, the compiler sends the answers through memory.
    macro_rules! answers {
        ($start:expr; $($at:literal)*) => { [$(u8::from(test($start + $at)).wrapping_neg()),*] };
    }
    macro_rules! sixteen {
        ($start:expr) => {
            if $start < N { answers!($start; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) } else { [0; 16] }
        };
    }
    let answers = [sixteen!(0), sixteen!(16), sixteen!(32), sixteen!(48)];
    let mut bits = 0;
    for (at, sixteen) in answers[..N / 16].iter().enumerate() {
        bits |= high_bits(sixteen) << (16 * at);
    }
    bits
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn high_bits(bytes: &[u8; 16]) -> u64 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86_64 has SSE2, and the unaligned load reads just the 16 bytes of the array.
    unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u64 }
}

#[cfg(not(target_arch = "x86_64"))]
use portable_high_bits as high_bits;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn portable_high_bits(bytes: &[u8; 16]) -> u64 {
    // If the compiler saw that the answers only go into words, it would work them out one by one.
    let both = u128::from_le_bytes(*std::hint::black_box(bytes));
    // The multiplication gathers a word's eight high bits in its top byte.
    let of_word = |word: u64| (word & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081) >> 56;
    of_word(both as u64) | of_word((both >> 64) as u64) << 8
}

/// The offset of the first byte that passes the test, which also sees the byte after it. This reads two whole
/// windows at a time, so it may give `None` for a byte that is among the last 64.
#[inline(always)]
pub fn find_in_padded(text: &[u8], test: impl Fn(u8, u8) -> bool + Copy) -> Option<usize> {
    let mut start = 0;
    loop {
        let both: &[u8; 2 * WINDOW + 1] = text.get(start..)?.first_chunk()?;
        let first = mask_at::<WINDOW>(both, &both[1..], 0, test);
        let second = mask_at::<WINDOW>(both, &both[1..], WINDOW, test);
        if first | second != 0 {
            let in_second = WINDOW as u32 + second.trailing_zeros();
            return Some(
                start + select_unpredictable(first != 0, first.trailing_zeros(), in_second) as usize,
            );
        }
        start += 2 * WINDOW;
    }
}

/// `memchr` for a byte that is mostly within the first 16, where a call would cost more than the search.
#[inline(always)]
pub fn find_near(text: &[u8], byte: u8) -> Option<usize> {
    match text.first_chunk::<16>().map(|start| mask::<16>(|at| start[at] == byte)) {
        Some(found @ 1..) => Some(found.trailing_zeros() as usize),
        Some(0) => memchr::memchr(byte, text),
        None => text.iter().position(|&other| other == byte),
    }
}

/// `memrchr` for a byte that is mostly within the last 32.
#[inline(always)]
pub fn find_near_end(text: &[u8], byte: u8) -> Option<usize> {
    match text.last_chunk::<32>().map(|end| mask::<32>(|at| end[at] == byte) as u32) {
        Some(found @ 1..) => Some(text.len() - 1 - found.leading_zeros() as usize),
        _ => memchr::memrchr(byte, text),
    }
}

/// Sets a bit for each `byte` in the [`WINDOW`] from `start` on, which must be in the text. The window may run
/// past the text's end.
#[inline(always)]
pub fn positions_from(text: &[u8], start: usize, byte: u8) -> u64 {
    let Some(last) = text.len().checked_sub(WINDOW) else {
        return positions_in_short(&text[start..], byte);
    };
    let window = &text[start.min(last)..][..WINDOW];
    mask::<WINDOW>(|at| window[at] == byte) >> start.saturating_sub(last)
}

#[inline(never)]
fn positions_in_short(text: &[u8], byte: u8) -> u64 {
    text.iter().rev().fold(0, |bits, &other| bits << 1 | u64::from(other == byte))
}

/// Whether any byte of `a` passes the test together with the byte at the same position of `b`, which must be
/// as long. The test must have no branch.
///
/// Most paths fit in four windows. So four are always tested, overlapping if need be, since a loop whose
/// length the CPU cannot predict would cost more.
#[inline(always)]
pub fn any_pair(a: &[u8], b: &[u8], test: impl Fn(u8, u8) -> bool + Copy) -> bool {
    let b = &b[..a.len()];
    let Some(last) = a.len().checked_sub(WINDOW) else {
        let Some(last) = a.len().checked_sub(16) else { return any_pair_in_short(a, b, test) };
        return mask_at::<16>(a, b, 0, test) | mask_at::<16>(a, b, last, test) != 0;
    };
    let mut found = in_two_windows(a, b, [0, last.min(WINDOW)], test)
        | in_two_windows(a, b, [last.min(2 * WINDOW), last], test);
    let mut start = 3 * WINDOW;
    while start < last {
        found |= in_two_windows(a, b, [start, last.min(start + WINDOW)], test);
        start += 2 * WINDOW;
    }
    found != 0
}

#[inline(never)]
fn any_pair_in_short(a: &[u8], b: &[u8], test: impl Fn(u8, u8) -> bool) -> bool {
    a.iter().zip(b).any(|(&a, &b)| test(a, b))
}

/// Gives 0 if no position passes the test in either window.
#[inline(always)]
fn in_two_windows(a: &[u8], b: &[u8], [first, second]: [usize; 2], test: impl Fn(u8, u8) -> bool) -> u64 {
    let (first_a, first_b) = (&a[first..first + WINDOW], &b[first..first + WINDOW]);
    let (second_a, second_b) = (&a[second..second + WINDOW], &b[second..second + WINDOW]);
    mask::<WINDOW>(
        #[inline(always)]
        |at| test(first_a[at], first_b[at]) | test(second_a[at], second_b[at]),
    )
}

/// The mask of a test of the `N` bytes from `start` on, in both texts.
#[inline(always)]
fn mask_at<const N: usize>(a: &[u8], b: &[u8], start: usize, test: impl Fn(u8, u8) -> bool) -> u32 {
    let (a, b) = (&a[start..start + N], &b[start..start + N]);
    mask::<N>(
        #[inline(always)]
        |at| test(a[at], b[at]),
    ) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_to_gather_bits_see_every_byte_in_every_place() {
        for (byte, at) in (0..=255u8).flat_map(|byte| (0..16).map(move |at| (byte, at))) {
            for others in [0x7f, 0xff] {
                let mut bytes = [others; 16];
                bytes[at] = byte;
                let expected = bytes.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from(byte >> 7));
                assert_eq!((high_bits(&bytes), portable_high_bits(&bytes)), (expected, expected));
            }
        }
    }

    #[test]
    fn every_search_sees_every_position_of_every_length() {
        for length in 0..240 {
            let plain = vec![b'a'; length];
            assert!(!any_pair(&plain, &plain, |a, b| a != b));
            assert_eq!((find_near(&plain, b'/'), find_near_end(&plain, b'/')), (None, None));
            for at in 0..length {
                let mut text = plain.clone();
                text[at] = b'/';
                for start in 0..length {
                    let expected =
                        at.checked_sub(start).filter(|&bit| bit < WINDOW).map_or(0, |bit| 1 << bit);
                    assert_eq!(positions_from(&text, start, b'/'), expected);
                }
                let padded = [&text[..], &[b'a'; 64]].concat();
                assert_eq!(find_in_padded(&padded, |byte, next| (byte == b'/') & (next == b'a')), Some(at));
                assert!(any_pair(&plain, &text, |a, b| a != b), "{at} of {length}");
                assert_eq!((find_near(&text, b'/'), find_near_end(&text, b'/')), (Some(at), Some(at)));
            }
        }
    }
}
