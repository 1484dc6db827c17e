//! Times and durations, held exactly as whole numbers.

use super::words::decimal;

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// The latest time that is accepted. It is past any wall clock of this century, yet two times in nanoseconds
/// can be added without overflow.
const MOST_SECONDS: i64 = 4_500_000_000;

/// Nanoseconds, from seconds with at most nine decimals: `29.619825`, `2`, `.5`.
pub fn parse_seconds(text: &[u8]) -> Option<i64> {
    let (whole, fraction) = match text.iter().position(|&byte| byte == b'.') {
        Some(0) => (&b"0"[..], &text[1..]),
        Some(point) => (&text[..point], &text[point + 1..]),
        None => (text, &b"0"[..]),
    };
    let scale = 10_i64.pow(9_usize.checked_sub(fraction.len())? as u32);
    let seconds = decimal::<i64>(whole).filter(|&seconds| seconds <= MOST_SECONDS)?;
    Some(seconds * NANOS_PER_SECOND + decimal::<i64>(fraction)? * scale)
}

/// Rounds nanoseconds to the nearest microsecond, as tracers do when they print six decimals.
pub fn to_micros(nanos: i64) -> i64 {
    (nanos + 500) / 1000
}

/// Microseconds as seconds with six decimals, as traces print them.
pub fn seconds_text(micros: i64) -> String {
    let (sign, size) = (if micros < 0 { "-" } else { "" }, micros.unsigned_abs());
    format!("{sign}{}.{:06}", size / 1_000_000, size % 1_000_000)
}

/// The nearest number with three significant digits.
pub fn to_three_digits(number: u64) -> u64 {
    let unit = 10_u64.pow(number.max(100).ilog10() - 2);
    (number + unit / 2) / unit * unit
}

/// A duration with at most three significant digits, such as `85 us`, `1.46 ms` or `12 s`.
pub fn duration_text(nanos: u64) -> String {
    let nanos = to_three_digits(nanos);
    let (unit, name) = match nanos {
        ..1_000_000 => (1e3, "us"),
        1_000_000..1_000_000_000 => (1e6, "ms"),
        _ => (1e9, "s"),
    };
    format!("{} {name}", nanos as f64 / unit)
}

/// Like [`duration_text`], for a sum of microseconds.
pub fn micros_text(micros: u128) -> String {
    duration_text((micros * 1000).min(i64::MAX as u128) as u64)
}
