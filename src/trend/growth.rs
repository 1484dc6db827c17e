//! How fast a series of sizes grows, and when it will reach a limit.

use crate::filter::units::{DAY, YEAR};

/// A date further off than this would say nothing.
pub const FORECAST_YEARS: u64 = 100;

/// How many scans apart the pairs are that [`rate_per_day`] compares: a quarter of the series.
pub fn pair_distance(scan_count: usize) -> usize {
    (scan_count / 4).max(1)
}

/// The median of the rates between all pairs of scans that lie [`pair_distance`] apart.
///
/// One clean-up falls within at most a third of these pairs, and one odd scan is in two of them, so with
/// four scans or more neither decides the median. The usual robust slopes do worse. Theil-Sen takes all
/// pairs, and a clean-up near the middle falls within most of them. Neighbouring scans alone would give
/// 0 for daily scans of data that arrives once a week.
///
/// `times` must rise strictly, and there must be at least two.
pub fn rate_per_day(times: &[i64], values: &[i128]) -> f64 {
    let distance = pair_distance(times.len());
    let mut rates: Vec<f64> =
        (distance..times.len()).map(|later| rate_between(times, values, later - distance, later)).collect();
    rates.sort_by(f64::total_cmp);
    rates[(rates.len() - 1) / 2].midpoint(rates[rates.len() / 2])
}

/// The change from the first scan to the last, for each day.
pub fn mean_rate_per_day(times: &[i64], values: &[i128]) -> f64 {
    rate_between(times, values, 0, times.len() - 1)
}

fn rate_between(times: &[i64], values: &[i128], earlier: usize, later: usize) -> f64 {
    debug_assert!(times[earlier] < times[later]);
    (values[later] - values[earlier]) as f64 * DAY as f64 / (times[later] - times[earlier]) as f64
}

/// When a total will reach its capacity.
#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    AlreadyFull,
    /// At this time.
    FullAt(i64),
    /// It grows, but will not be full within [`FORECAST_YEARS`].
    Distant,
    NotGrowing,
}

impl Outlook {
    /// Carries `rate_per_day` on from the time of the last scan, at which `room` was left.
    pub fn new(last_time: i64, room: f64, rate_per_day: f64) -> Outlook {
        let seconds = room / rate_per_day * DAY as f64;
        if room <= 0.0 {
            Outlook::AlreadyFull
        } else if rate_per_day <= 0.0 {
            Outlook::NotGrowing
        } else if seconds > (FORECAST_YEARS * YEAR) as f64 {
            Outlook::Distant
        } else {
            Outlook::FullAt(last_time + seconds.round() as i64)
        }
    }
}
