//! Times and durations, held exactly as whole numbers.

use crate::text::units::Decimal;

pub const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// The latest time that is accepted. It is past any wall clock of this century, yet two times in nanoseconds
/// can be added without overflow.
const MOST_SECONDS: i64 = 4_500_000_000;

/// Reads seconds with at most nine decimals, such as `29.619825`, `2` or `.5`, and gives nanoseconds.
pub fn parse_seconds(text: &[u8]) -> Option<i64> {
    // No tracer ends a time with the point, so text that does is a part of a task's name.
    let Decimal { units, scale } = Decimal::parse(text).filter(|_| !text.ends_with(b"."))?;
    let nanos_per_unit = Some(NANOS_PER_SECOND / i64::try_from(scale).ok()?).filter(|&nanos| nanos > 0)?;
    let nanos = i64::try_from(units).ok()?.checked_mul(nanos_per_unit)?;
    (nanos / NANOS_PER_SECOND <= MOST_SECONDS).then_some(nanos)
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
