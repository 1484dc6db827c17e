//! One panel's frame: where a time and an amount lie in the picture, and the axes that show it.

use super::axes::{AmountAxis, date_ticks};
use crate::filter::{Output, Result};

/// The room that a date under the axis needs, in pixels.
const DATE_LABEL_WIDTH: f64 = 84.0;
/// With more scans than this, their dots would hide the line.
const MOST_DOTS: usize = 16;

/// A rectangle in the picture, in pixels.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

/// An area that spans the times from `start` to `end`, and the amounts of an axis.
pub struct Plot {
    pub area: Area,
    pub start: i64,
    pub end: i64,
    pub amounts: AmountAxis,
}

impl Plot {
    pub fn x(&self, time: i64) -> f64 {
        let Area { left, right, .. } = self.area;
        left + (right - left) * (time - self.start) as f64 / (self.end - self.start) as f64
    }

    pub fn y(&self, amount: f64) -> f64 {
        let (Area { top, bottom, .. }, ticks) = (self.area, &self.amounts.ticks);
        let (low, high) = (ticks[0].value, ticks[ticks.len() - 1].value);
        bottom - (bottom - top) * (amount - low) / (high - low)
    }

    /// The `points` of an SVG line through a series.
    pub fn points(&self, times: &[i64], values: &[i128]) -> String {
        let point = |(&time, &value)| format!("{:.1},{:.1}", self.x(time), self.y(value as f64));
        times.iter().zip(values).map(point).collect::<Vec<_>>().join(" ")
    }

    pub fn write_axes(&self, out: &mut Output) -> Result<()> {
        let Area { left, right, top, bottom } = self.area;
        for tick in &self.amounts.ticks {
            let (y, class) = (self.y(tick.value), if tick.value == 0.0 { "axis" } else { "grid" });
            writeln!(out, r#"<path class="{class}" d="M{left} {y:.1}H{right}"/>"#)?;
            writeln!(
                out,
                r#"<text class="muted end" x="{}" y="{:.1}">{}</text>"#,
                left - 8.0,
                y + 4.0,
                tick.label
            )?;
        }
        for tick in date_ticks(self.start, self.end, ((right - left) / DATE_LABEL_WIDTH) as usize + 1) {
            let x = self.x(tick.value as i64);
            writeln!(out, r#"<path class="axis" d="M{x:.1} {bottom}v5"/>"#)?;
            writeln!(
                out,
                r#"<text class="muted middle" x="{x:.1}" y="{}">{}</text>"#,
                bottom + 19.0,
                tick.label
            )?;
        }
        let (x, y, title) = (left - 48.0, top.midpoint(bottom), &self.amounts.title);
        writeln!(
            out,
            r#"<text class="muted middle" transform="translate({x} {y})rotate(-90)">{title}</text>"#
        )?;
        let (x, y) = (left.midpoint(right), bottom + 37.0);
        writeln!(out, r#"<text class="muted middle" x="{x}" y="{y}">Date (UTC)</text>"#)
    }

    /// Draws a series, with a dot for each scan if there are few, and else for the last one.
    pub fn write_series(&self, times: &[i64], values: &[i128], colour: &str, out: &mut Output) -> Result<()> {
        writeln!(out, r#"<polyline stroke="{colour}" points="{}"/>"#, self.points(times, values))?;
        let first_dot = if times.len() <= MOST_DOTS { 0 } else { times.len() - 1 };
        times.iter().zip(values).skip(first_dot).try_for_each(|(&time, &value)| {
            let (x, y) = (self.x(time), self.y(value as f64));
            writeln!(out, r#"<circle fill="{colour}" cx="{x:.1}" cy="{y:.1}" r="3"/>"#)
        })
    }
}

/// Moves labels as little as possible, so that they are `gap` apart and lie from `top` to `bottom`.
/// `wanted` must be sorted, and there must be room for all.
pub fn spread(wanted: &[f64], gap: f64, top: f64, bottom: f64) -> Vec<f64> {
    // Labels that collide form a block, which is centred on what its members want.
    // Each block is the place of its first label, and the number of labels.
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    for &place in wanted {
        let (mut start, mut count) = (place, 1);
        while let Some((above, count_above)) =
            blocks.pop_if(|(above, size)| *above + *size as f64 * gap > start)
        {
            let start_if_joined = start - count_above as f64 * gap;
            start =
                (above * count_above as f64 + start_if_joined * count as f64) / (count_above + count) as f64;
            count += count_above;
        }
        blocks.push((start, count));
    }
    let places =
        blocks.into_iter().flat_map(|(start, count)| (0..count).map(move |at| start + at as f64 * gap));
    let within_bounds = |(at, place): (usize, f64)| {
        place.min(bottom - (wanted.len() - 1 - at) as f64 * gap).max(top + at as f64 * gap)
    };
    places.enumerate().map(within_bounds).collect()
}
