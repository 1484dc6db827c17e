//! The first panel: the total, with the capacity and the forecast.

use super::axes::AmountAxis;
use super::plot::{Plot, draw_series, spelled};
use super::sheet::{ChartSheet, ChartStyle, FONT_SIZE};
use crate::render::markup::width_in_ems;
use crate::text::calendar::Date;
use crate::text::units::DAY;
use crate::trend::growth::Outlook;
use crate::trend::rows::Trend;

const COLOUR: &str = "#0072b2";
const PLOT_HEIGHT: f64 = 200.0;
/// The forecast is drawn for at most this many times the period of the scans, lest they shrink to a sliver.
const MOST_PERIODS_AHEAD: i64 = 4;

pub fn draw(trend: &Trend, sheet: &mut ChartSheet) {
    let (first, last, total) = (trend.first_time(), trend.last_time(), &trend.total);
    let (change, rate) = (trend.signed_amount(total.change() as f64), trend.describe_rate());
    let tape = trend.describe_tape(total).map_or(";".into(), |tape| format!(", with {tape}; otherwise"));
    sheet.bottom += 20.0;
    sheet.add_paragraph(ChartStyle::HEADING, &format!("Total: {change} over the period{tape} {rate}"));
    let forecast_end = forecast_end(trend);
    draw_legend(&legend(trend, forecast_end), sheet);

    let capacity = trend.forecast.as_ref().map(|forecast| forecast.capacity);
    let values = Vec::from_iter(total.values().into_iter().map(|value| value as f64));
    let amounts = AmountAxis::new(values.iter().copied().chain(capacity), trend.column);
    // The margin keeps the point at which it is full off the edge.
    let end = forecast_end.map_or(last, |end| end + (end - first) / 25);
    let plot = Plot::add(sheet, sheet.right() - 28.0, PLOT_HEIGHT, first..end, amounts);

    let points = Vec::from_iter(trend.times.iter().zip(values).map(|(&time, value)| plot.point(time, value)));
    let under = [&[plot.point(first, 0.0)], &points[..], &[plot.point(last, 0.0)]].concat();
    sheet.add(&format!(r#"<polygon class="under-total" points="{}"/>"#, spelled(&under)));
    draw_series(&points, COLOUR, sheet);
    if let Some(capacity) = capacity {
        let (left, right, y) = (plot.left, plot.right, plot.y(capacity));
        sheet.add(&format!(r#"<path class="capacity" d="M{left} {y:.1}H{right}"/>"#));
    }
    if let Some(end) = forecast_end {
        draw_forecast(trend, &plot, end, sheet);
    }
}

/// An entry of the legend: the CSS classes of its sample and of its text, and the text.
type ChartLegendEntry = (&'static str, &'static str, String);

fn legend(trend: &Trend, forecast_end: Option<i64>) -> Vec<ChartLegendEntry> {
    let now = trend.total.now() as f64;
    let latest = format!("{} on {}", trend.amount_in_words(now), Date::of(trend.last_time()));
    let Some(forecast) = &trend.forecast else { return vec![("total-sample", "strong", latest)] };
    let mut entries = vec![
        (
            "total-sample",
            "strong",
            format!("{latest}, {:.0}% full", (100.0 * now / forecast.capacity).floor()),
        ),
        ("capacity-sample", "alarm", format!("Capacity: {}", trend.amount_in_words(forecast.capacity))),
    ];
    entries.extend(forecast_end.map(|end| match forecast.outlook {
        Outlook::FullAt(time) => {
            let beyond = if time == end { "" } else { ", beyond the chart" };
            ("forecast-sample", "alarm", format!("Forecast: full on {}{beyond}", Date::of(time)))
        }
        _ => ("forecast-sample", "strong", "Forecast".into()),
    }));
    entries
}

/// The legend stands above the plot, since any place within it can have a line.
fn draw_legend(entries: &[ChartLegendEntry], sheet: &mut ChartSheet) {
    const SAMPLE_WIDTH: f64 = 28.0;
    let mut x = f64::INFINITY;
    for (sample, class, text) in entries {
        let width = SAMPLE_WIDTH + FONT_SIZE * width_in_ems(text);
        if x + width > sheet.right() {
            x = sheet.margin;
            sheet.bottom += 19.0;
        }
        let y = sheet.bottom - 8.0;
        sheet.add(&format!(r#"<path class="{sample}" d="M{x:.1} {y:.1}h{}"/>"#, SAMPLE_WIDTH - 6.0));
        sheet.add_text(class, (x + SAMPLE_WIDTH, y + 4.0), text);
        x += width + 16.0;
    }
}

/// The time up to which a forecast is drawn, if there is one to draw.
fn forecast_end(trend: &Trend) -> Option<i64> {
    let (last, period) = (trend.last_time(), trend.last_time() - trend.first_time());
    match trend.forecast.as_ref()?.outlook {
        Outlook::FullAt(time) if time <= last + MOST_PERIODS_AHEAD * period => Some(time),
        Outlook::FullAt(_) | Outlook::Distant => Some(last + period),
        Outlook::AlreadyFull | Outlook::NotGrowing => None,
    }
}

fn draw_forecast(trend: &Trend, plot: &Plot, end: i64, sheet: &mut ChartSheet) {
    let (last, now) = (trend.last_time(), trend.total.now() as f64);
    let (from_x, from_y) = plot.point(last, now);
    let (x, y) = plot.point(end, now + trend.total.rate_per_day * (end - last) as f64 / DAY as f64);
    sheet.add(&format!(r#"<path class="forecast" d="M{from_x:.1} {from_y:.1}L{x:.1} {y:.1}"/>"#));
    if trend.forecast.as_ref().is_some_and(|forecast| forecast.outlook == Outlook::FullAt(end)) {
        sheet.add(&format!(r#"<circle class="full" cx="{x:.1}" cy="{y:.1}" r="5"/>"#));
    }
}
