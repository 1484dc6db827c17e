//! The time of a scan, even if it has no scan line.

use crate::cli::{Error, Report, Result};
use crate::scan::Summary;
use crate::text::calendar::{Date, format_time, seconds_of};
use crate::text::digits;

/// What the scan records, or else the date and time in the file's name, or else its mtime.
pub fn scan_time(summary: &Summary, report: &Report) -> Result<i64> {
    let name = &summary.file_name;
    if let Some(time) = summary.input_scan_lines.earliest_time().or_else(|| date_in_name(name)) {
        return Ok(time);
    }
    let Some(time) = summary.file_modified.map(seconds_of) else {
        return Err(Error::Failed(format!(
            "{name}: nothing tells when this scan was made; scans without tags must be named as files, \
             best with a date in the name, as in 2026-01-15.dirs"
        )));
    };
    report.note(format_args!(
        "{name} has no scan line and no date in its name, so its mtime serves, {}",
        format_time(time)
    ));
    Ok(time)
}

/// The last date that is written as `2026-01-15` or `20260115` in a file's own name, at the time of day
/// that follows it, or else at midnight.
/// Its folders do not count, since many scans can lie in one that is named after a date.
pub fn date_in_name(path: &str) -> Option<i64> {
    let name = path.rsplit('/').next()?.as_bytes();
    let starts_number = |at: &usize| *at == 0 || !name[at - 1].is_ascii_digit();
    (0..name.len()).rev().filter(starts_number).find_map(|at| date_at_start(&name[at..]))
}

fn date_at_start(text: &[u8]) -> Option<i64> {
    let (figures, rest) = match *text {
        [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..]
        | [y0, y1, y2, y3, m0, m1, d0, d1, ref rest @ ..] => ([y0, y1, y2, y3, m0, m1, d0, d1], rest),
        _ => return None,
    };
    let seconds = time_of_day(rest).or((!starts_with_digit(rest)).then_some(0))?;
    let number = digits::parse(&figures)? as i64;
    let date = Date { year: number / 10_000, month: number / 100 % 100, day: number % 100 };
    // A job's number or a process id is unlikely to pass as a real day of these years.
    let is_real = (1990..2100).contains(&date.year) && Date::of(date.midnight()) == date;
    is_real.then(|| date.midnight() + seconds)
}

/// The seconds since midnight in what follows a date: `T14:30:00`, `-143000`, `_14-30`, `1430`, `T14` or `_14h`.
fn time_of_day(text: &[u8]) -> Option<i64> {
    let (mut rest, mut numbers) = (text, Vec::new());
    while numbers.len() < 3 {
        let figures = match rest {
            [b'T' | b't' | b'h' | b'm' | b':' | b'-' | b'_' | b'.' | b' ', figures @ ..] => figures,
            figures => figures,
        };
        let Some(number) = figures.get(..2).and_then(digits::parse) else { break };
        numbers.push(number as i64);
        rest = &figures[2..];
    }
    let (hour, minute, second) = match numbers[..] {
        _ if starts_with_digit(rest) => return None,
        // Two figures alone are as likely to number the parts of a scan.
        [hour] if text[0].eq_ignore_ascii_case(&b't') || rest.starts_with(b"h") => (hour, 0, 0),
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    (hour < 24 && minute < 60 && second < 60).then_some(hour * 3600 + minute * 60 + second)
}

fn starts_with_digit(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_date_in_the_files_own_name_counts() {
        let date = |name| date_in_name(name).map(|time| Date::of(time).to_string());
        for name in ["2026-01-15.dirs", "old/2020-02-02/fs0-20260115.dirs.zst", "2025-12-01_2026-01-15T02"] {
            assert_eq!(date(name).as_deref(), Some("2026-01-15"), "{name}");
        }
        for name in ["2026-01-15/scan", "2026-02-30", "2026-13-01", "120260115", "202601150", "12340115", ""]
        {
            assert_eq!(date(name), None, "{name}");
        }
    }

    #[test]
    fn a_time_of_day_may_follow_the_date() {
        for (names, clock) in [
            (
                &["s_20260115-143005.dirs", "2026-01-15T14:30:05Z", "20260115143005", "2026-01-15_14-30-05"]
                    [..],
                "14:30:05",
            ),
            (
                &["2026-01-15 14.30.dirs", "202601151430", "2026-01-15_14h30", "2026-01-15_1430.gz"],
                "14:30:00",
            ),
            (&["2026-01-15T14.dirs", "2026-01-15_14h.dirs"], "14:00:00"),
            (&["2026-01-15_14.dirs", "2026-01-15.14302", "2026-01-15-2500", "2026-01-15.dirs"], "00:00:00"),
        ] {
            for name in names {
                assert_eq!(
                    date_in_name(name).map(|time| format_time(time)[..19].to_owned()),
                    Some(format!("2026-01-15 {clock}")),
                    "{name}"
                );
            }
        }
    }
}
