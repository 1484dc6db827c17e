//! When a scan was taken. Ages count from this time, and a tagged scan records it.

use std::time::SystemTime;

use crate::cli::Report;
use crate::files::FileQuery;
use crate::text::calendar;
use crate::text::calendar::format_time;
use crate::text::time::Timestamp;
use crate::text::units::DAY;

/// A file system in use has newer files than this, so a list without any was made earlier.
const MOST_IDLE: i64 = 7 * DAY as i64;

/// The time of the scan.
#[derive(Clone, Copy, Default)]
pub struct ScanTime {
    pub seconds: i64,
    /// Whether the result depends on this time, and nothing better than the clock gave it.
    is_guess: bool,
}

impl ScanTime {
    /// The time by `--now`, else by the list's own head, else by the log, else by the list's mtime, else by the
    /// clock. If the result depends on one of the last three, a note says which it was.
    pub fn settle(
        query: &FileQuery,
        stated: Option<i64>,
        logged: Option<i64>,
        modified: Option<SystemTime>,
        report: &Report,
    ) -> ScanTime {
        let (seconds, source) = match (query.given_now().or(stated), logged, modified) {
            (Some(seconds), ..) => return ScanTime { seconds, is_guess: false },
            (None, Some(logged), _) => (logged, "the scan's CURRENT_TIMESTAMP"),
            (None, None, Some(modified)) => (calendar::seconds_of(modified), "the list file's mtime"),
            (None, None, None) => (calendar::clock(), "the clock"),
        };
        let matters = query.needs_time();
        if matters {
            report.note(format_args!(
                "ages count from {source}, {}; --now sets another time",
                format_time(seconds)
            ));
        }
        ScanTime { seconds, is_guess: matters && logged.is_none() && modified.is_none() }
    }

    /// Warns if the clock was taken for the time of a list that seems to be older.
    pub fn check_against(self, latest_use: Timestamp, report: &Report) {
        if let Some(latest) = latest_use.known_seconds()
            && self.is_guess
            && latest_use.age_at(self.seconds) > MOST_IDLE
        {
            report.warn(format_args!(
                "ages count from the clock, but the list's newest time is {}; if the scan is that old, \
                 its files seem colder than they were, so give its time with --now",
                format_time(latest)
            ));
        }
    }
}
