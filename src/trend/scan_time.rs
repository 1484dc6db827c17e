//! The time of a scan that has no scan line.

use crate::dirs::Summary;
use crate::filter::calendar::{Date, format_time, seconds_of};
use crate::filter::{Error, Report, Result, digits};

/// The date in the file's name, or else its mtime.
pub fn guess(summary: &Summary, report: &Report) -> Result<i64> {
    let name = &summary.file_name;
    if let Some(time) = date_in_name(name) {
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

/// Midnight of the last date that is written as `2026-01-15` or `20260115` in a file's own name.
/// Its folders do not count, since many scans can lie in one that is named after a date.
fn date_in_name(path: &str) -> Option<i64> {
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
    if rest.first().is_some_and(u8::is_ascii_digit) {
        return None;
    }
    let number = digits::parse(&figures)? as i64;
    let date = Date { year: number / 10_000, month: number / 100 % 100, day: number % 100 };
    // A job's number or a process id is unlikely to pass as a real day of these years.
    let is_real = (1990..2100).contains(&date.year) && Date::of(date.midnight()) == date;
    is_real.then(|| date.midnight())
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
}
