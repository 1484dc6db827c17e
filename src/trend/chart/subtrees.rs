//! The lower panel: a line for each row, which leads to its name and its figures.

use std::cmp::Reverse;

use super::axes::AmountAxis;
use super::plot::{Area, Plot, spread};
use super::{MARGIN, WIDTH};
use crate::dirs::path;
use crate::filter::markup::{Xml, fit, legible};
use crate::filter::{Output, Result};
use crate::trend::Trend;
use crate::trend::rows::Row;

/// The palette of Okabe and Ito, which stays distinct with all common kinds of colour blindness.
/// Its yellow is left out, as it is too faint on white. Lines past these are dashed.
pub const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000"];
pub const LABEL_HEIGHT: f64 = 18.0;
/// The room between the plot and the names, for the strokes that join them.
const LEADER_WIDTH: f64 = 36.0;
const NUMBER_WIDTH: f64 = 84.0;

/// The directory that holds all rows, so that their labels need not repeat it. Keys leave it empty.
pub fn shared_parent(rows: &[Row]) -> &[u8] {
    let mut parent = rows.first().map_or(&[][..], |row| path::parent(&row.path));
    while rows.iter().any(|row| !row.path.starts_with(parent)) {
        parent = path::parent(parent);
    }
    parent
}

pub fn write(trend: &Trend, area: Area, out: &mut Output) -> Result<()> {
    let amounts = trend.rows.iter().flat_map(Row::values).map(|value| value as f64);
    let amounts = AmountAxis::new(amounts, trend.column);
    let plot = Plot { area, start: trend.first_time(), end: trend.last_time(), amounts };
    plot.write_axes(out)?;
    let name_x = area.right + LEADER_WIDTH + 5.0;
    write_figures(["Now", "Change", "Per day"].map(String::from), "muted end", area.top - 18.0, out)?;

    let mut rows: Vec<(usize, &Row)> = trend.rows.iter().enumerate().collect();
    rows.sort_by_key(|(_, row)| Reverse(row.now()));
    let line_ends: Vec<f64> = rows.iter().map(|(_, row)| plot.y(row.now() as f64)).collect();
    let label_ys = spread(&line_ends, LABEL_HEIGHT, area.top, area.bottom - 4.0);
    let parent_length = shared_parent(&trend.rows).len();
    let name_ems = (WIDTH - MARGIN - 3.0 * NUMBER_WIDTH - name_x) / 12.0 + 1.0;
    for (((rank, row), line_end), y) in rows.into_iter().zip(line_ends).zip(label_ys) {
        let colour = COLOURS[rank % COLOURS.len()];
        let class = if rank < COLOURS.len() { "row" } else { "row dashed" };
        writeln!(out, r#"<g class="{class}"><title>{}</title>"#, Xml(&legible(&row.path)))?;
        plot.write_series(&trend.times, &row.values(), colour, out)?;
        let (from, to) = (area.right + 5.0, area.right + LEADER_WIDTH - 12.0);
        writeln!(out, r#"<path stroke="{colour}" d="M{from} {line_end:.1}L{to} {y:.1}"/>"#)?;
        writeln!(out, r#"<polyline stroke="{colour}" points="{to},{y:.1} {},{y:.1}"/>"#, to + 12.0)?;
        let name = shortened(&row.path[parent_length..], name_ems);
        writeln!(out, r#"<text x="{name_x}" y="{:.1}">{}</text>"#, y + 4.0, Xml(&name))?;
        write_figures(figures(trend, row), "end", y + 4.0, out)?;
        writeln!(out, "</g>")?;
    }
    // The rest has no line, since the sum of thousands of small subtrees could flatten all the others.
    let Some(other) = &trend.other else { return Ok(()) };
    let y = area.bottom + 37.0;
    writeln!(out, r#"<text class="muted" x="{name_x}" y="{y}">All else (not drawn)</text>"#)?;
    write_figures(figures(trend, other), "muted end", y, out)
}

fn figures(trend: &Trend, row: &Row) -> [String; 3] {
    [
        trend.amount(row.now() as f64),
        trend.signed_amount(row.change() as f64),
        trend.signed_amount(row.rate_per_day),
    ]
}

fn write_figures(figures: [String; 3], class: &str, y: f64, out: &mut Output) -> Result<()> {
    figures.iter().zip([2.0, 1.0, 0.0]).try_for_each(|(text, columns_after)| {
        let x = WIDTH - MARGIN - columns_after * NUMBER_WIDTH;
        writeln!(out, r#"<text class="{class}" x="{x}" y="{y:.1}">{text}</text>"#)
    })
}

/// A path that fits in `ems`. It loses its middle, since paths tend to differ at one end or the other.
pub fn shortened(path: &[u8], ems: f64) -> String {
    let name = legible(path.strip_suffix(b":/").unwrap_or(path));
    if fit(&name, ems).as_ref() == Some(&name) {
        return name;
    }
    let start = fit(&name, 0.4 * ems).unwrap_or_default();
    let reversed_end = fit(&name.chars().rev().collect::<String>(), 0.6 * ems + 1.0).unwrap_or_default();
    start.chars().chain(reversed_end.chars().rev().skip(1)).collect()
}
