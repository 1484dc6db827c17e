//! A trend as an SVG chart. It has no script, so that it can go into a report as it is.
//!
//! The total and the rows have a panel each, because a capacity far above the rows would flatten them.

mod axes;
mod plot;
mod subtrees;
mod total;

use super::Trend;
use crate::dirs::Column;
use crate::filter::markup::{Xml, fit, legible};
use crate::filter::{Output, Result};
use plot::Area;

/// How many rows a chart has unless the user says: one for each colour.
pub const DEFAULT_ROWS: usize = subtrees::COLOURS.len();

const STYLE: &str = include_str!("chart.css");
/// All lengths are in pixels.
const WIDTH: f64 = 1100.0;
const MARGIN: f64 = 24.0;
const LINE_HEIGHT: f64 = 21.0;
/// The plots leave room on the left for the amounts, and on the right for labels.
const PLOT_LEFT: f64 = 84.0;
const PLOT_RIGHT: f64 = 620.0;
/// From a panel's heading down to its plot, and from a plot down to what follows its dates.
const ABOVE_PLOT: f64 = 32.0;
const BELOW_PLOT: f64 = 72.0;

/// `incomplete` is the text of the mark, if the result has one. It is shown under the title.
pub fn write(trend: &Trend, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    let title = match trend.column {
        Column::Kb => "Disk usage over time",
        Column::Files => "Number of files over time",
        Column::Bytes => "Apparent size over time",
    };
    let mut header = vec![("title", title.to_owned()), ("lead muted", trend.describe_period())];
    header.extend(trend.selection.iter().map(|selection| ("lead muted", format!("Selected by {selection}"))));
    header.extend(trend.describe_forecast().into_iter().map(|sentence| ("lead", sentence)));
    header.extend(incomplete.map(|reason| ("lead alarm", format!("Incomplete: {reason}"))));

    let top = MARGIN + (header.len() + 1) as f64 * LINE_HEIGHT + 10.0 + ABOVE_PLOT;
    // Without a forecast, both panels have the same time axis.
    let right = if total::forecast_end(trend).is_some() { WIDTH - MARGIN - 12.0 } else { PLOT_RIGHT };
    let upper = Area { left: PLOT_LEFT, right, top, bottom: top + 200.0 };
    let lower = (!trend.rows.is_empty()).then(|| {
        let top = upper.bottom + BELOW_PLOT + ABOVE_PLOT;
        let height = (trend.rows.len() as f64 * 1.5 * subtrees::LABEL_HEIGHT).max(270.0);
        Area { left: PLOT_LEFT, right: PLOT_RIGHT, top, bottom: top + height }
    });
    let footer_y = lower.unwrap_or(upper).bottom + BELOW_PLOT - 6.0;
    let height = footer_y + MARGIN;

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img">"#
    )?;
    writeln!(out, "<title>{title}</title>\n<style>\n{STYLE}</style>")?;
    writeln!(out, r##"<rect width="100%" height="100%" fill="#fff"/>"##)?;
    for (line, (class, text)) in header.iter().enumerate() {
        write_line(
            text,
            class,
            MARGIN + (line + 1) as f64 * LINE_HEIGHT - if line == 0 { 4.0 } else { 0.0 },
            out,
        )?;
    }
    let (change, rate) = (trend.total.change() as f64, trend.total.rate_per_day);
    let heading = format!(
        "Total: {} over the period; usually {} a day",
        trend.signed_amount(change),
        trend.signed_amount(rate)
    );
    write_line(&heading, "heading", upper.top - ABOVE_PLOT, out)?;
    total::write(trend, upper, out)?;
    if let Some(lower) = lower {
        let heading = match subtrees::shared_parent(&trend.rows) {
            [] => format!("Largest by {}", trend.keys.as_deref().unwrap_or("size")),
            parent => format!("Largest directories in {}", subtrees::shortened(parent, 40.0)),
        };
        write_line(&heading, "heading", lower.top - ABOVE_PLOT + 14.0, out)?;
        subtrees::write(trend, lower, out)?;
    }
    write_line(&format!("A rate per day is {}.", trend.describe_method()), "muted", footer_y, out)?;
    writeln!(out, "</svg>")
}

/// A line of text from the left margin, cut to the picture's width.
fn write_line(text: &str, class: &str, y: f64, out: &mut Output) -> Result<()> {
    let text = fit(&legible(text.as_bytes()), (WIDTH - 2.0 * MARGIN) / 13.0).unwrap_or_default();
    writeln!(out, r#"<text class="{class}" x="{MARGIN}" y="{y}">{}</text>"#, Xml(&text))
}
