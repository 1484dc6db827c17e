//! Times in a list: `2026-01-15 12:00:00.000000` in UTC, or seconds since 1970.

use crate::filter::digits;
use crate::filter::units::DAY;

const DATE_LENGTH: usize = "2026-01-15".len();
const CLOCK_LENGTH: usize = " 12:00:00".len();
const USUAL_SHAPE: &[u8; 26] = b"0000-00-00 00:00:00.000000";
const DAYS_BEFORE_MONTH: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];

/// The length of the date and time that `text` starts with, or 0. The spaces and colons in it do not
/// end a field.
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

/// Seconds since 1970. A fraction rounds up, so that "at least this old" stays exact.
#[inline]
pub fn parse(text: &[u8]) -> Option<i64> {
    let Some((&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1], rest)) = text.split_first_chunk() else {
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        let (seconds, rest) = digits::split_number(unsigned)?;
        let (seconds, (has_fraction, [])) = (i64::try_from(seconds).ok()?, split_fraction(rest)) else {
            return None;
        };
        return if unsigned.len() < text.len() {
            Some(-seconds)
        } else {
            seconds.checked_add(has_fraction.into())
        };
    };
    let year = two_digits([y0, y1], 99)? * 100 + two_digits([y2, y3], 99)?;
    let midnight = days_since_1970(year, two_digits([m0, m1], 12)?, two_digits([d0, d1], 31)?)? * DAY as i64;
    let (clock, rest) = match *rest {
        [] => return Some(midnight),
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
    Some(midnight + clock + seconds + i64::from(has_fraction) - east)
}

/// A time in just the shape that mmapplypolicy writes, which needs no search for its parts.
#[derive(Clone, Copy)]
pub struct UsualStamp<'a>(&'a [u8; USUAL_SHAPE.len()]);

impl<'a> UsualStamp<'a> {
    /// The stamp that `text` starts with, and what follows it.
    #[inline(always)]
    pub fn split(text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (stamp, rest) = text.split_first_chunk()?;
        // Without an early exit, this compiles to a few vector instructions.
        let excess = stamp.iter().zip(USUAL_SHAPE).fold(0, |excess, (byte, &wanted)| {
            excess | (byte ^ wanted).saturating_sub(if wanted == b'0' { 9 } else { 0 })
        });
        (excess == 0).then_some((UsualStamp(stamp), rest))
    }

    /// What [`parse`] gives.
    #[inline(always)]
    pub fn seconds(self) -> Option<i64> {
        let pair = |at: usize| i64::from((self.0[at] & 0xf) * 10 + (self.0[at + 1] & 0xf));
        let midnight = days_since_1970(pair(0) * 100 + pair(2), pair(5), pair(8))? * DAY as i64;
        let (hours, minutes, seconds) = (pair(11), pair(14), pair(17));
        let has_fraction = !self.0.ends_with(b"000000");
        (hours <= 23 && minutes <= 59 && seconds <= 60)
            .then(|| midnight + hours * 3600 + minutes * 60 + seconds + i64::from(has_fraction))
    }
}

/// Whether `text` starts with a fraction above zero, and what follows any fraction.
#[inline]
fn split_fraction(text: &[u8]) -> (bool, &[u8]) {
    let Some(after_point) = text.strip_prefix(b".") else { return (false, text) };
    let (fraction, rest) = after_point.split_at(digits::count(after_point));
    (fraction.iter().any(|&digit| digit != b'0'), rest)
}

/// `year` has four digits.
#[inline(always)]
fn days_since_1970(year: i64, month: i64, day: i64) -> Option<i64> {
    let leap_years_before = |year: i64| {
        let last = year as u32 + 399;
        i64::from(last / 4 - last / 100 + last / 400)
    };
    let leap_day = leap_years_before(year + 1) - leap_years_before(year);
    let month_start = |month: i64| {
        Some(DAYS_BEFORE_MONTH.get(usize::try_from(month - 1).ok()?)? + leap_day * i64::from(month > 2))
    };
    let day_of_year = month_start(month)? + day - 1;
    (day >= 1 && day_of_year < month_start(month + 1)?)
        .then(|| (year - 1970) * 365 + leap_years_before(year) - leap_years_before(1970) + day_of_year)
}

/// `2026-01-15 12:00:00 UTC`, for a message. A clock outside the years 1 to 9999 gives its number.
pub fn format(seconds: i64) -> String {
    let (days, clock) = (seconds.div_euclid(DAY as i64), seconds.rem_euclid(DAY as i64));
    let months = (1..=9999).flat_map(|year| (1..=12).map(move |month| (year, month)));
    let starts =
        months.filter_map(|(year, month)| Some((year, month, days - days_since_1970(year, month, 1)?)));
    match starts.take_while(|(.., day)| *day >= 0).last() {
        Some((year, month, day @ ..31)) => {
            format!(
                "{year:04}-{month:02}-{:02} {:02}:{:02}:{:02} UTC",
                day + 1,
                clock / 3600,
                clock / 60 % 60,
                clock % 60
            )
        }
        _ => seconds.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert_eq!(format(noon + 61), "2026-01-15 12:01:01 UTC");
        assert_eq!(format(951_782_400), "2000-02-29 00:00:00 UTC");
    }
}
