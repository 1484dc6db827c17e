//! How fast a series of sizes grows, and when it will reach a limit.

use crate::text::units::{DAY, YEAR};

/// A date further off than this would say nothing.
pub const FORECAST_YEARS: u64 = 100;

/// With fewer scans, one clean-up or one odd week decides the rate, and a forecast says that it is rough.
pub const FEWEST_STEADY_SCANS: usize = 4;
/// A mean rate of this many times the median shows growth that comes in steps, which the median passes over.
pub const STEP_FACTOR: f64 = 2.0;
/// A rate that is within this share of the median counts as the usual one.
const USUAL_SPREAD: f64 = 0.5;

/// Scans count alike unless the longest gap between them is more than this many times the shortest. That
/// leaves room for weekends, and for a scan or two that failed.
const MOST_UNEVENNESS: i64 = 4;
/// A total that falls by more than one part in this many has been cleaned up.
const CLEAN_UP_PARTS: i128 = 100;

/// How many scans apart the pairs are that [`rate_per_day`] compares: a quarter of the series.
/// It is None if the scans are spaced so unevenly that they are paired by time instead.
pub fn pair_distance(times: &[i64]) -> Option<usize> {
    let gaps = || times.windows(2).map(|pair| pair[1] - pair[0]);
    (gaps().max()? <= MOST_UNEVENNESS * gaps().min()?).then_some((times.len() / 4).max(1))
}

/// The median of the rates between pairs of scans that lie a quarter of the series apart.
///
/// One clean-up falls within at most a third of these pairs, and one odd scan is in two of them, so with
/// four scans or more neither decides the median. The usual robust slopes do worse. Theil-Sen takes all
/// pairs, and a clean-up near the middle falls within most of them. Neighbouring scans alone would give
/// 0 for daily scans of data that arrives once a week.
///
/// Among uneven scans, a pair spans a quarter of the period, and weighs as much as the time from its first
/// scan to the next. So a burst of scans counts as one, and no rate is taken from a few minutes.
///
/// `times` must rise strictly, and there must be at least two.
pub fn rate_per_day(times: &[i64], values: &[i128]) -> f64 {
    let rates = sorted_rates(times, values);
    let weights_so_far = Vec::from_iter(rates.iter().scan(0, |sum, (_, weight)| {
        *sum += weight;
        Some(*sum)
    }));
    let whole = weights_so_far[rates.len() - 1];
    let lower = weights_so_far.partition_point(|sum| 2 * sum < whole);
    let upper = weights_so_far.partition_point(|sum| 2 * sum <= whole);
    rates[lower].0.midpoint(rates[upper].0)
}

/// The least and the greatest rate, if most of the rates are far from their median, so that no rate is the usual one.
pub fn unsteady_rates(times: &[i64], values: &[i128]) -> Option<[f64; 2]> {
    let (rates, median) = (sorted_rates(times, values), rate_per_day(times, values));
    let is_near = |rate: f64| (rate - median).abs() <= median.abs() * USUAL_SPREAD;
    let lead_of_near = rates.iter().map(|&(rate, weight)| if is_near(rate) { weight } else { -weight });
    (lead_of_near.sum::<i64>() <= 0).then(|| [rates[0].0, rates[rates.len() - 1].0])
}

/// The rate of each pair of scans, with its weight.
fn sorted_rates(times: &[i64], values: &[i128]) -> Vec<(f64, i64)> {
    let (distance, quarter) = (pair_distance(times), (times[times.len() - 1] - times[0]) / 4);
    let weighted_rate = |earlier: usize| {
        let (later, weight) = match distance {
            Some(distance) => (earlier + distance, 1),
            None => (
                times.partition_point(|&time| time < times[earlier] + quarter),
                times[earlier + 1] - times[earlier],
            ),
        };
        (later < times.len()).then(|| (rate_between(times, values, earlier, later), weight))
    };
    let mut rates = Vec::from_iter((0..times.len() - 1).map_while(weighted_rate));
    rates.sort_by(|a, b| a.0.total_cmp(&b.0));
    rates
}

/// The time of the first scan after the latest clean-up, and the rate from then on, if the series has grown
/// steadily since: for a day and three scans at least, and not mainly in one step.
pub fn growth_since_clean_up(times: &[i64], values: &[i128]) -> Option<(i64, f64)> {
    let start = values.windows(2).rposition(|pair| pair[0] - pair[1] > pair[0].abs() / CLEAN_UP_PARTS)? + 1;
    let (times, values) = (&times[start..], &values[start..]);
    if times.len() < 3 || times[times.len() - 1] - times[0] < DAY as i64 {
        return None;
    }
    let rate = rate_per_day(times, values);
    (rate > 0.0 && STEP_FACTOR * rate > mean_rate_per_day(times, values)).then_some((times[0], rate))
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

    pub fn full_at(self) -> Option<i64> {
        if let Outlook::FullAt(time) = self { Some(time) } else { None }
    }
}
