//! The upper panel: the total, with the capacity and the forecast.

use super::axes::AmountAxis;
use super::plot::{Area, Plot};
use crate::filter::calendar::Date;
use crate::filter::markup::width_in_ems;
use crate::filter::units::DAY;
use crate::filter::{Output, Result};
use crate::trend::Trend;
use crate::trend::growth::Outlook;

const COLOUR: &str = "#0072b2";
/// The forecast is drawn for at most this many times the period of the scans, lest they shrink to a sliver.
const MOST_PERIODS_AHEAD: i64 = 4;

pub fn write(trend: &Trend, area: Area, out: &mut Output) -> Result<()> {
    let (first, last, total) = (trend.first_time(), trend.last_time(), &trend.total);
    let forecast_end = forecast_end(trend);
    let capacity = trend.forecast.as_ref().map(|forecast| forecast.capacity);
    let amounts = total.values().into_iter().map(|value| value as f64).chain(capacity);
    // The margin keeps the point at which it is full off the edge.
    let end = forecast_end.map_or(last, |end| end + (end - first) / 25);
    let plot = Plot { area, start: first, end, amounts: AmountAxis::new(amounts, trend.column) };
    plot.write_axes(out)?;

    let (x, y, zero) = (plot.x(last), plot.y(total.now() as f64), plot.y(0.0));
    let points = plot.points(&trend.times, &total.values());
    writeln!(
        out,
        r#"<polygon class="under-total" points="{},{zero:.1} {points} {x:.1},{zero:.1}"/>"#,
        area.left
    )?;
    plot.write_series(&trend.times, &total.values(), COLOUR, out)?;
    let mut label = format!("{} on {}", trend.amount_in_words(total.now() as f64), Date::of(last));
    if let Some(capacity) = capacity {
        label += &format!(", {:.0}% full", (100.0 * total.now() as f64 / capacity).floor());
        write_capacity(trend, &plot, capacity, out)?;
    }
    let Some(forecast_end) = forecast_end else {
        return writeln!(
            out,
            r#"<text class="strong" x="{:.1}" y="{:.1}">{label}</text>"#,
            x + 12.0,
            y + 4.0
        );
    };
    write_forecast(trend, &plot, forecast_end, out)?;
    // The forecast rises to the right, so the room is beneath it, unless the axis is there.
    let has_room_on_right = x + 8.0 + 12.0 * width_in_ems(&label) < area.right + 24.0;
    let (x, class) = if has_room_on_right { (x + 8.0, "") } else { (x - 4.0, " end") };
    let y = if y + 24.0 < area.bottom { y + 19.0 } else { y - 24.0 };
    writeln!(out, r#"<text class="strong halo{class}" x="{x:.1}" y="{y:.1}">{label}</text>"#)
}

fn write_capacity(trend: &Trend, plot: &Plot, capacity: f64, out: &mut Output) -> Result<()> {
    let (Area { left, right, .. }, y) = (plot.area, plot.y(capacity));
    writeln!(out, r#"<path class="capacity" d="M{left} {y:.1}H{right}"/>"#)?;
    // Above the line, the label would hide a total that has passed the capacity.
    let is_passed = trend.total.values().iter().any(|&value| value as f64 > capacity);
    let y = if is_passed && y + 22.0 < plot.area.bottom { y + 17.0 } else { y - 8.0 };
    let (x, text) = (left + 6.0, trend.amount_in_words(capacity));
    writeln!(out, r#"<text class="alarm halo" x="{x}" y="{y:.1}">Capacity: {text}</text>"#)
}

/// The time up to which a forecast is drawn, if there is one to draw.
pub fn forecast_end(trend: &Trend) -> Option<i64> {
    let (last, period) = (trend.last_time(), trend.last_time() - trend.first_time());
    match trend.forecast.as_ref()?.outlook {
        Outlook::FullAt(time) if time <= last + MOST_PERIODS_AHEAD * period => Some(time),
        Outlook::FullAt(_) | Outlook::Distant => Some(last + period),
        Outlook::AlreadyFull | Outlook::NotGrowing => None,
    }
}

fn write_forecast(trend: &Trend, plot: &Plot, end: i64, out: &mut Output) -> Result<()> {
    let (last, now) = (trend.last_time(), trend.total.now() as f64);
    let Some(forecast) = &trend.forecast else { return Ok(()) };
    let amount_at_end = now + trend.total.rate_per_day * (end - last) as f64 / DAY as f64;
    let (x, y) = (plot.x(end), plot.y(amount_at_end));
    writeln!(out, r#"<path class="forecast" d="M{:.1} {:.1}L{x:.1} {y:.1}"/>"#, plot.x(last), plot.y(now))?;
    let Outlook::FullAt(time) = forecast.outlook else { return Ok(()) };
    if time == end {
        writeln!(out, r#"<circle class="full" cx="{x:.1}" cy="{y:.1}" r="5"/>"#)?;
    }
    let (date, beyond) = (Date::of(time), if time == end { "" } else { " →" });
    let (x, y) = (plot.area.right, plot.y(forecast.capacity) - 10.0);
    writeln!(
        out,
        r#"<text class="alarm halo end" x="{x}" y="{y:.1}">Forecast: full on {date}{beyond}</text>"#
    )
}
