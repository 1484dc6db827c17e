//! Round places for the ticks of the two kinds of axis: amounts and dates.

use crate::dirs::Column;
use crate::text::calendar::{Date, Month, format_time};
use crate::text::units::DAY;
use crate::trend::rows::unit_of;

const MOST_AMOUNT_STEPS: f64 = 6.0;

/// A labelled place on an axis.
pub struct Tick {
    pub value: f64,
    pub label: String,
}

/// An axis of sizes or counts. It always includes 0, so that heights can be compared.
pub struct AmountAxis {
    /// What is measured.
    pub subject: &'static str,
    pub unit: &'static str,
    /// At least two, rising. The first and the last are the ends of the axis.
    pub ticks: Vec<Tick>,
}

impl AmountAxis {
    /// An axis that holds all of `values`, which are in the unit of `column`.
    pub fn new(values: impl Iterator<Item = f64>, column: Column) -> AmountAxis {
        let (low, high) = values.fold((0.0, 1.0), |(low, high), value| (value.min(low), value.max(high)));
        let sizes = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
        let (subject, base, units): (_, f64, &[&str]) = match column {
            Column::Kb => ("Space allocated", 1024.0, &sizes[1..]),
            Column::Bytes => ("Apparent size", 1024.0, &sizes),
            Column::Files => ("Files", 1000.0, &["count", "thousands", "millions", "billions"]),
        };
        let power = ((high - low).log(base) as usize).min(units.len() - 1);
        let unit = base.powi(power as i32);
        let least_step = (high - low) / unit / MOST_AMOUNT_STEPS;
        let magnitude = 10_f64.powf(least_step.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|digit| digit * magnitude).into_iter().find(|&step| step >= least_step);
        // There is no half of a file or of a byte.
        let step = step.unwrap_or(10.0 * magnitude).max(1.0 / unit / unit_of(column));
        let decimals = usize::from(step < 1.0);
        let steps = (low / unit / step).floor() as i64..=(high / unit / step).ceil() as i64;
        let ticks = steps.map(|count| count as f64 * step);
        AmountAxis {
            subject,
            unit: units[power],
            ticks: ticks.map(|at| Tick { value: at * unit, label: format!("{at:.decimals$}") }).collect(),
        }
    }
}

/// From two to `most` ticks from `start` to `end`. One would give no scale, so then the two ends have them.
pub fn date_ticks(start: i64, end: i64, most: usize) -> Vec<Tick> {
    let shown = if end - start < DAY as i64 { 11..19 } else { 0..10 };
    let at_end = |time: i64| Tick { value: time as f64, label: format_time(time)[shown.clone()].into() };
    let ticks = round_date_ticks(start, end, most);
    if ticks.len() < 2 { [start, end].map(at_end).into() } else { ticks }
}

/// On whole hours, days, Mondays, months or years.
fn round_date_ticks(start: i64, end: i64, most: usize) -> Vec<Tick> {
    const HOUR: i64 = 3600;
    const A_MONDAY: i64 = 4 * DAY as i64;
    let day = DAY as i64;
    let tick = |time: i64, label: String| Tick { value: time as f64, label };
    let fits = |step: i64| (end - start) / step < most as i64;
    let steps =
        [1, 10, 60, 600, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, day, 2 * day, 4 * day, 7 * day, 14 * day];
    if let Some(step) = steps.into_iter().find(|&step| fits(step)) {
        let first = start + (A_MONDAY - start).rem_euclid(step);
        let label = |time: i64| match format_time(time) {
            _ if time % day == 0 => Date::of(time).to_string(),
            text if step < 60 => text[11..19].into(),
            text => text[11..16].into(),
        };
        return (first..=end).step_by(step as usize).map(|time| tick(time, label(time))).collect();
    }
    let steps = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200];
    let months = steps.into_iter().find(|&months| fits(i64::from(months) * 30 * day)).unwrap_or(24_000);
    let label = |month: Month| if months < 12 { month.to_string() } else { (month.0 / 12).to_string() };
    (Month::of(start).0..=Month::of(end).0)
        .map(Month)
        .filter(|month| month.0 % months == 0 && month.start() >= start)
        .map(|month| tick(month.start(), label(month)))
        .collect()
}
