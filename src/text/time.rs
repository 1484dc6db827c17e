//! Times as text: `2026-01-15 12:00:00.000000` in UTC, or seconds since 1970.

use std::ops::Range;
use std::sync::LazyLock;

use super::calendar::{Date, Month};
use super::digits;

const DATE_LENGTH: usize = "2026-01-15".len();
const CLOCK_LENGTH: usize = " 12:00:00".len();
pub const TABLE_YEARS: Range<i64> = 1970..2100;
/// The first second of each month of those years. Working out the dates took 11% of the time to read a record.
pub static MONTH_STARTS: LazyLock<Vec<i64>> = LazyLock::new(|| {
    (TABLE_YEARS.start * 12..=TABLE_YEARS.end * 12).map(|month| Month(month as i32).start()).collect()
});

/// A time. Of a fraction of a second it keeps only whether there was one, which is enough to
/// give both the exact date and the exact answer to "is it at least this old".
/// The number inside is twice the whole seconds since 1970, plus 1 for a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(i64);

impl Timestamp {
    /// It stands for an unknown time, and is before every real one.
    pub const EARLIEST: Timestamp = Timestamp(i64::MIN);

    #[inline]
    pub fn new(seconds: i64, has_fraction: bool) -> Timestamp {
        Timestamp(seconds.clamp(i64::MIN / 2 + 1, i64::MAX / 2) * 2 + i64::from(has_fraction))
    }

    /// The whole seconds since 1970, unless the time is unknown.
    #[inline]
    pub fn known_seconds(self) -> Option<i64> {
        (self != Timestamp::EARLIEST).then_some(self.0 >> 1)
    }

    /// The month that the time falls in, unless the time is unknown.
    #[inline(always)]
    pub fn month(self) -> Option<Month> {
        const MEAN_MONTH: u64 = 2_629_746;
        let seconds = self.known_seconds()?;
        // A month starts within a few days of where months of equal length would. So half a month earlier,
        // such a month gives either the right one or the one before.
        let guess = ((seconds as u64).saturating_sub(MEAN_MONTH / 2) / MEAN_MONTH) as usize;
        Some(match MONTH_STARTS.get(guess + 1) {
            Some(&next) => Month((TABLE_YEARS.start * 12) as i32 + guess as i32 + i32::from(seconds >= next)),
            None => Month::of(seconds),
        })
    }

    #[inline]
    fn rounded_up(self) -> i64 {
        (self.0 >> 1) + (self.0 & 1)
    }

    /// The whole seconds that have passed at the time `now`.
    #[inline]
    pub fn age_at(self, now: i64) -> i64 {
        now.saturating_sub(self.rounded_up())
    }
}

/// The length of the date and time that `text` starts with, or 0. The spaces and colons inside a time must not
/// end its field.
#[inline]
pub fn stamp_length(text: &[u8]) -> usize {
    let Some([_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T' | b'@', _, _, b':', _, _, b':', _, _]) =
        text.first_chunk()
    else {
        return 0;
    };
    let mut length = DATE_LENGTH + CLOCK_LENGTH;
    if let [b'.', fraction @ ..] = &text[length..] {
        length += 1 + digits::count(fraction);
    }
    length + zone(&text[length..]).map_or(0, |(_, length)| length)
}

/// A time zone's seconds east of UTC, and the length of its text.
#[inline]
fn zone(text: &[u8]) -> Option<(i64, usize)> {
    let space = usize::from(text.first() == Some(&b' '));
    let (sign, hours, minutes, length) = match text[space..] {
        [b'Z', ..] if space == 0 => return Some((0, 1)),
        [b'U', b'T', b'C', ..] => return Some((0, space + 3)),
        [sign @ (b'+' | b'-'), a, b, b':', c, d, ..] => (sign, [a, b], [c, d], 6),
        [sign @ (b'+' | b'-'), a, b, c, d, ..] => (sign, [a, b], [c, d], 5),
        _ => return None,
    };
    let east = two_digits(hours, 14)? * 3600 + two_digits(minutes, 59)? * 60;
    Some((if sign == b'-' { -east } else { east }, space + length))
}

#[inline]
fn two_digits([tens, ones]: [u8; 2], most: i64) -> Option<i64> {
    let number = i64::from(tens.wrapping_sub(b'0')) * 10 + i64::from(ones.wrapping_sub(b'0'));
    (ones.is_ascii_digit() && number <= most).then_some(number)
}

/// A time as seconds since 1970. A fraction of a second rounds up.
pub fn parse(text: &[u8]) -> Option<i64> {
    parse_timestamp(text).map(Timestamp::rounded_up)
}

/// Reads a date, perhaps with a time of day and a zone, or else a number of seconds since 1970.
#[inline]
pub fn parse_timestamp(text: &[u8]) -> Option<Timestamp> {
    let Some((&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1], rest)) = text.split_first_chunk() else {
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        let (seconds, rest) = digits::split_number(unsigned)?;
        let (seconds, (has_fraction, [])) = (i64::try_from(seconds).ok()?, split_fraction(rest)) else {
            return None;
        };
        let is_negative = unsigned.len() < text.len();
        let whole_seconds = if is_negative { -seconds - i64::from(has_fraction) } else { seconds };
        return Some(Timestamp::new(whole_seconds, has_fraction));
    };
    let year = two_digits([y0, y1], 99)? * 100 + two_digits([y2, y3], 99)?;
    let midnight = midnight(year, two_digits([m0, m1], 12)?, two_digits([d0, d1], 31)?)?;
    let (clock, rest) = match *rest {
        [] => return Some(Timestamp::new(midnight, false)),
        [b' ' | b'T' | b'@', h0, h1, b':', m0, m1, ref rest @ ..] => {
            (two_digits([h0, h1], 23)? * 3600 + two_digits([m0, m1], 59)? * 60, rest)
        }
        _ => return None,
    };
    let (seconds, rest) = match *rest {
        [b':', s0, s1, ref rest @ ..] => (two_digits([s0, s1], 60)?, rest),
        _ => (0, rest),
    };
    let (has_fraction, rest) = split_fraction(rest);
    let east = if rest.is_empty() { 0 } else { zone(rest).filter(|(_, length)| *length == rest.len())?.0 };
    Some(Timestamp::new(midnight + clock + seconds - east, has_fraction))
}

/// Whether `text` starts with a fraction above zero, and what follows any fraction.
#[inline]
fn split_fraction(text: &[u8]) -> (bool, &[u8]) {
    let Some(after_point) = text.strip_prefix(b".") else { return (false, text) };
    let (fraction, rest) = after_point.split_at(digits::count(after_point));
    (fraction.iter().any(|&digit| digit != b'0'), rest)
}

/// The first second of a day, if the calendar has that day.
#[inline(always)]
fn midnight(year: i64, month: i64, day: i64) -> Option<i64> {
    let midnight = Date { year, month, day }.midnight();
    let is_in_every_month = (1..=12).contains(&month) && (1..=28).contains(&day);
    (is_in_every_month || Date::of(midnight) == Date { year, month, day }).then_some(midnight)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::units::DAY;

    #[test]
    fn known_instants() {
        let noon = 1_768_478_400;
        for (text, seconds) in [
            ("2026-01-15 12:00:00", noon),
            ("2026-01-15 12:00:00.000000", noon),
            ("2026-01-15 11:59:59.000001", noon),
            ("2026-01-15@12:00:00 UTC", noon),
            ("2026-01-15T13:30:00+01:30", noon),
            ("2026-01-15 07:00:00.0 -0500", noon),
            ("2026-01-15T12:00Z", noon),
            ("1768478399.5", noon),
            ("2000-02-29", 951_782_400),
            ("2100-03-01", 4_107_542_400),
            ("1969-12-31 23:59:59", -1),
            ("-1", -1),
            ("-1.5", -1),
        ] {
            assert_eq!(parse(text.as_bytes()), Some(seconds), "{text}");
        }
        for text in [
            "",
            "2100-02-29",
            "2026-13-01",
            "2026-00-10",
            "2026-04-31",
            "15.01.2026",
            "01/02/2026",
            "2026-01-15 24:00:00",
            "2026-01-15 12:00:00 CET",
        ] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn the_table_of_months_agrees_with_the_calendar() {
        for midnight in (-400..48_000).map(|day| day * DAY as i64) {
            for seconds in [midnight - 1, midnight] {
                assert_eq!(Timestamp::new(seconds, true).month(), Some(Month::of(seconds)));
            }
        }
    }

    #[test]
    fn a_fraction_stays_in_its_own_second_but_is_not_yet_a_second_old() {
        let time = parse_timestamp(b"1970-01-01 00:00:59.9").unwrap();
        assert_eq!((time.known_seconds(), time.age_at(60), time.age_at(61)), (Some(59), 0, 1));
        assert_eq!(parse_timestamp(b"-0.5").unwrap().known_seconds(), Some(-1));
    }
}
