//! The Gregorian calendar in UTC: dates, months, and how they are printed.
//!
//! A time is a number of seconds since 1970 everywhere in the project.

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use super::units::DAY;

/// The calendar repeats after 400 years, which have this many days.
const DAYS_IN_ERA: i64 = 146_097;
/// From 0000-03-01 to 1970-01-01. Counting from March puts the leap day at the end of a year.
const DAYS_BEFORE_1970: i64 = 719_468;
/// The first second of the year 0 and the last of the year 9999. Only these years can be printed.
const PRINTABLE_TIMES: (i64, i64) = (-62_167_219_200, 253_402_300_799);

/// A day in the calendar. It prints as `2026-01-15`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: i64,
    /// From 1 to 12.
    pub month: i64,
    /// From 1 to 31.
    pub day: i64,
}

impl Date {
    /// The day on which `time` falls. A time outside the years 0 to 9999 gives the nearest day in them.
    #[inline]
    pub fn of(time: i64) -> Date {
        let days = time.clamp(PRINTABLE_TIMES.0, PRINTABLE_TIMES.1).div_euclid(DAY as i64) + DAYS_BEFORE_1970;
        let (era, day_of_era) = (days.div_euclid(DAYS_IN_ERA), days.rem_euclid(DAYS_IN_ERA));
        // Without the leap days that have passed, every year of the era has 365 days.
        let leap_days = day_of_era / 1460 - day_of_era / 36_524 + day_of_era / (DAYS_IN_ERA - 1);
        let year_of_era = (day_of_era - leap_days) / 365;
        let day_of_year = day_of_era - days_before_year(year_of_era);
        let months_since_march = (5 * day_of_year + 2) / 153;
        let month = (months_since_march + 2) % 12 + 1;
        Date {
            year: era * 400 + year_of_era + i64::from(month <= 2),
            month,
            day: day_of_year - days_before_month(months_since_march) + 1,
        }
    }

    /// The day's first second. A day past the month's end runs on into the next month.
    #[inline]
    pub fn midnight(self) -> i64 {
        let year = self.year - i64::from(self.month <= 2);
        let day_of_era =
            days_before_year(year.rem_euclid(400)) + days_before_month((self.month + 9) % 12) + self.day - 1;
        (year.div_euclid(400) * DAYS_IN_ERA + day_of_era - DAYS_BEFORE_1970) * DAY as i64
    }
}

#[inline]
fn days_before_year(year_of_era: i64) -> i64 {
    year_of_era * 365 + year_of_era / 4 - year_of_era / 100
}

/// From March on, the months' lengths repeat every five months, which have 153 days.
#[inline]
fn days_before_month(months_since_march: i64) -> i64 {
    (153 * months_since_march + 2) / 5
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// A month. It prints as `2026-01`.
/// The number inside counts the months since January of the year 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Month(pub i32);

impl Month {
    /// The month in which `time` falls.
    #[inline]
    pub fn of(time: i64) -> Month {
        let Date { year, month, .. } = Date::of(time);
        Month((year * 12 + month - 1) as i32)
    }

    /// Reads `YYYY-MM`, and nothing else.
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Month> {
        let &[y0, y1, y2, y3, b'-', m0, m1] = text else { return None };
        let number = |digits: &[u8]| {
            let append =
                |number, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + i32::from(digit - b'0'));
            digits.iter().try_fold(0, append)
        };
        let (year, month) = (number(&[y0, y1, y2, y3])?, number(&[m0, m1])?);
        (1..=12).contains(&month).then_some(Month(year * 12 + month - 1))
    }

    /// The month as `YYYY-MM`, without the cost of formatting.
    #[inline]
    pub fn text(self) -> [u8; 7] {
        let (year, month) = (self.0 as u32 / 12, self.0 as u32 % 12 + 1);
        let digit = |number: u32| b'0' + (number % 10) as u8;
        [
            digit(year / 1000),
            digit(year / 100),
            digit(year / 10),
            digit(year),
            b'-',
            digit(month / 10),
            digit(month),
        ]
    }

    /// The month's first second.
    pub fn start(self) -> i64 {
        Date { year: (self.0 / 12).into(), month: (self.0 % 12 + 1).into(), day: 1 }.midnight()
    }

    /// The first second after the month. A month's age counts from here, so that it errs toward new.
    pub fn end(self) -> i64 {
        Month(self.0 + 1).start()
    }

    /// The earliest month that is not wholly `age` seconds old at the time `now`.
    /// The months before it are the older ones; it and the rest are the newer ones.
    pub fn first_newer(age: u64, now: i64) -> Month {
        Month::of(now.saturating_sub_unsigned(age))
    }
}

impl fmt::Display for Month {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&self.text()))
    }
}

/// `2026-01-15 12:00:00 UTC`, for people.
pub fn format_time(time: i64) -> String {
    format!("{} {} UTC", Date::of(time), time_of_day(time))
}

/// `2026-01-15T12:00:00Z`, for programs.
pub fn format_iso(time: i64) -> String {
    format!("{}T{}Z", Date::of(time), time_of_day(time))
}

fn time_of_day(time: i64) -> String {
    let seconds = time.rem_euclid(DAY as i64);
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// A time from the clock or from a file's metadata, in seconds since 1970.
pub fn seconds_of(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}

/// The clock's time.
pub fn clock() -> i64 {
    seconds_of(SystemTime::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_follows_the_one_before() {
        let (mut expected, mut time) = (Date { year: 0, month: 1, day: 1 }, PRINTABLE_TIMES.0);
        while expected.year < 2500 {
            assert_eq!((Date::of(time + 86_399), expected.midnight()), (expected, time));
            let Date { year, month, day } = expected;
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let lengths = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
            expected = match (day == lengths[month as usize - 1], month) {
                (false, _) => Date { day: day + 1, ..expected },
                (true, 12) => Date { year: year + 1, month: 1, day: 1 },
                (true, _) => Date { year, month: month + 1, day: 1 },
            };
            time += DAY as i64;
        }
        assert_eq!(format_time(1_768_478_461), "2026-01-15 12:01:01 UTC");
        assert_eq!(format_iso(-1), "1969-12-31T23:59:59Z");
        assert_eq!([i64::MIN, i64::MAX].map(|time| Month::of(time).to_string()), ["0000-01", "9999-12"]);
    }

    #[test]
    fn a_month_is_older_only_when_all_of_it_is() {
        let november = Month::parse(b"2025-11").unwrap();
        assert!(november < Month::first_newer(DAY, november.end() + DAY as i64));
        assert_eq!(november, Month::first_newer(DAY, november.end() + DAY as i64 - 1));
        for text in ["", "2025-13", "2025-00", "2025-1", "2025-11-01", "20x5-11"] {
            assert_eq!(Month::parse(text.as_bytes()), None, "{text}");
        }
    }
}
