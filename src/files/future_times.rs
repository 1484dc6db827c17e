//! Notices times that lie after the scan. Such a file counts as just used, so it would never be found cold.

use crate::cli::Report;
use crate::text::calendar::format_time;
use crate::text::escape::quote;
use crate::text::time::Timestamp;
use crate::text::units::{DAY, with_commas};

/// How many entries were last used more than a day after the scan.
#[derive(Default)]
pub struct FutureTimes {
    pub(super) count: u64,
    /// The latest time and its path, which do not depend on the order in which threads meet the entries.
    pub(super) example: (i64, Vec<u8>),
}

impl FutureTimes {
    /// The latest time that is plausible. Files are in use during a scan, which can take hours.
    pub fn limit(scan_time: i64) -> Timestamp {
        Timestamp::new(scan_time.saturating_add(DAY as i64), true)
    }

    #[cold]
    pub fn add(&mut self, count: u64, time: i64, path: &[u8]) {
        if self.count == 0 || (time, path) > (self.example.0, &self.example.1) {
            self.example = (time, path.into());
        }
        self.count = self.count.saturating_add(count);
    }

    /// Adds what another thread has seen.
    pub fn absorb(&mut self, other: &FutureTimes) {
        if other.count > 0 {
            self.add(other.count, other.example.0, &other.example.1);
        }
    }

    pub(super) fn warn(&self, report: &Report) {
        let (time, path) = &self.example;
        if self.count > 0 {
            report.warn(format_args!(
                "entries with a time more than a day after the scan: {}, such as {} ({}); they count as just used, \
                 so correct their times with touch, or give the scan's real time with --now",
                with_commas(self.count),
                quote(path),
                format_time(*time)
            ));
        }
    }
}
