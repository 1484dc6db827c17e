//! Each owner's usage over several scans, and when it will reach the limit at the rate that `dirtrend` gives.

use std::ffi::OsString;

use super::ledger::{self, Ledger};
use super::{Quota, Quotas, scans};
use crate::cli::{Error, Report, Result};
use crate::dirs::{Column, widened};
use crate::scan::{Reader, Summary};
use crate::sum::Builder;
use crate::text::calendar::format_time;
use crate::trend::{Outlook, guess_scan_time, rate_per_day};

/// One whole scan.
struct Point {
    file: OsString,
    time: i64,
    summary: Summary,
    /// The KiB and the files of each wanted quota. An owner that the scan lacks has none.
    usage: Vec<[i128; 2]>,
}

/// At least one scan. Their times rise strictly.
pub struct History(Vec<Point>);

impl History {
    /// Of a packed scan this reads only summaries.
    pub fn read(quotas: &Quotas, files: Vec<OsString>, threads: usize, report: &Report) -> Result<History> {
        if files.iter().any(|file| file == "-") {
            return Err(Error::Usage("of several scans, each must be a file, and none can be stdin".into()));
        }
        let mut options = scans::read_options(quotas, &[], threads);
        options.depth = Some(ledger::deepest_path(quotas).unwrap_or(0));
        let mut points = Vec::new();
        for file in files {
            let reader = Reader::new(&options, report);
            let (scan, summary) = reader.open_scan(vec![file.clone()], Builder::new(report), widened)?;
            scans::refuse_diff(&summary)?;
            if !summary.is_complete || summary.census.lines == 0 {
                let warning = format_args!("{} is incomplete or empty, and is left out", summary.file_name);
                report.incomplete("a scan was left out", warning);
                continue;
            }
            let time = summary
                .input_scan_lines
                .earliest_time()
                .map_or_else(|| guess_scan_time(&summary, report), Ok)?;
            let accounts = scan.walk(Ledger::new(quotas))?.finish().accounts;
            let sums = accounts.into_iter().map(|account| account.sums.unwrap_or_default());
            points.push(Point {
                file,
                time,
                summary,
                usage: sums.map(|[kb, files, _]| [kb, files]).collect(),
            });
        }
        points.sort_by_key(|point| point.time);
        points.windows(2).try_for_each(|pair| compare(&pair[0], &pair[1], report))?;
        // A link such as `latest.dirs.zst` repeats a scan.
        points.dedup_by_key(|point| point.time);
        if points.is_empty() {
            Err(Error::Failed("none of the scans is whole".into()))
        } else {
            Ok(History(points))
        }
    }

    pub fn latest_file(&self) -> OsString {
        self.0[self.0.len() - 1].file.clone()
    }

    /// When the quota will next reach a limit, and in which column. `index` is its position among the wanted quotas.
    /// The rate of growth comes from the scans, and the room that is left from the quota.
    pub fn full_at(&self, index: usize, quota: &Quota) -> Option<(i64, Column)> {
        let times = Vec::from_iter(self.0.iter().map(|point| point.time));
        let &[_, .., last_time] = &times[..] else { return None };
        let dates = quota.allowances().into_iter().filter_map(|(column, allowance)| {
            let room = allowance.load().map(|(amount, limit)| limit as f64 - amount as f64)?;
            let values = Vec::from_iter(self.0.iter().map(|point| point.usage[index][column as usize]));
            match Outlook::new(last_time, room, rate_per_day(&times, &values)) {
                Outlook::FullAt(time) => Some((time, column)),
                _ => None,
            }
        });
        dates.min_by_key(|date| date.0)
    }
}

fn compare(earlier: &Point, later: &Point, report: &Report) -> Result<()> {
    let (one, other) = (&earlier.summary.file_name, &later.summary.file_name);
    if earlier.time == later.time && earlier.usage != later.usage {
        return Err(Error::Failed(format!(
            "{one} and {other} differ, but have the same time, {}; \
             leave one out, or merge them with dirsum if they are parts of one scan",
            format_time(earlier.time)
        )));
    }
    for reason in earlier.summary.unlikeness(&later.summary) {
        report.warn(format_args!("from {one} to {other}: {reason}"));
    }
    Ok(())
}
