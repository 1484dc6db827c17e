//! One panel's frame: where a time and an amount lie in the picture, and the axes that show it.

use std::ops::Range;

use super::axes::{AmountAxis, date_ticks};
use super::sheet::ChartSheet;

/// The room that a date under the axis needs, in pixels.
const DATE_LABEL_WIDTH: f64 = 84.0;
/// The room for the amounts and their title, on the left.
const AMOUNTS_WIDTH: f64 = 50.0;
/// With more scans than this, their dots would hide the line.
const MOST_DOTS: usize = 16;

/// A place in the picture: x and y, in pixels.
pub type Point = (f64, f64);

/// A rectangle in the picture that spans some times, and the amounts of an axis.
pub struct Plot {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    times: Range<i64>,
    amounts: AmountAxis,
}

impl Plot {
    /// Adds an empty plot, with its axes, at the bottom of a sheet.
    pub fn add(
        sheet: &mut ChartSheet,
        right: f64,
        height: f64,
        times: Range<i64>,
        amounts: AmountAxis,
    ) -> Plot {
        let (left, top) = (sheet.margin + AMOUNTS_WIDTH, sheet.bottom.ceil() + 16.0);
        let plot = Plot { left, right, top, bottom: top + height, times, amounts };
        plot.draw_axes(sheet);
        sheet.bottom = plot.bottom + 42.0;
        plot
    }

    pub fn x(&self, time: i64) -> f64 {
        let Range { start, end } = self.times;
        self.left + (self.right - self.left) * (time - start) as f64 / (end - start) as f64
    }

    pub fn y(&self, amount: f64) -> f64 {
        let ticks = &self.amounts.ticks;
        let (low, high) = (ticks[0].value, ticks[ticks.len() - 1].value);
        self.bottom - (self.bottom - self.top) * (amount - low) / (high - low)
    }

    pub fn point(&self, time: i64, amount: f64) -> Point {
        (self.x(time), self.y(amount))
    }

    fn draw_axes(&self, sheet: &mut ChartSheet) {
        let Plot { left, right, top, bottom, .. } = *self;
        for tick in &self.amounts.ticks {
            let (y, class) = (self.y(tick.value), if tick.value == 0.0 { "axis" } else { "grid" });
            sheet.add(&format!(r#"<path class="{class}" d="M{left} {y:.1}H{right}"/>"#));
            sheet.add_text("muted end", (left - 6.0, y + 4.0), &tick.label);
        }
        let most_dates = ((right - left) / DATE_LABEL_WIDTH) as usize + 1;
        for tick in date_ticks(self.times.start, self.times.end, most_dates) {
            let x = self.x(tick.value as i64);
            sheet.add(&format!(r#"<path class="axis" d="M{x:.1} {bottom}v5"/>"#));
            sheet.add_text("muted middle", (x, bottom + 19.0), &tick.label);
        }
        let (x, y, AmountAxis { subject, unit, .. }) =
            (sheet.margin + 9.0, top.midpoint(bottom), &self.amounts);
        let place = format!("translate({x} {y})rotate(-90)");
        sheet.add(&format!(r#"<text class="muted middle" transform="{place}">{subject} ({unit})</text>"#));
        sheet.add_text("muted middle", (left.midpoint(right), bottom + 37.0), "Date (UTC)");
    }
}

/// The value of an SVG attribute `points`.
pub fn spelled(points: &[Point]) -> String {
    Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ")
}

/// Draws a line through the points, with a dot on each if there are few, and else on the last one.
pub fn draw_series(points: &[Point], colour: &str, sheet: &mut ChartSheet) {
    sheet.add(&format!(r#"<polyline class="series" stroke="{colour}" points="{}"/>"#, spelled(points)));
    let first_dot = if points.len() <= MOST_DOTS { 0 } else { points.len() - 1 };
    for (x, y) in &points[first_dot..] {
        sheet.add(&format!(r#"<circle fill="{colour}" cx="{x:.1}" cy="{y:.1}" r="2.5"/>"#));
    }
}

/// Moves heights as little as possible, so that they are `gap` apart and lie within the plot, which must have
/// room for all. Of two that are equal, the earlier stays above.
pub fn spread(wanted: &[f64], gap: f64, plot: &Plot) -> Vec<f64> {
    let mut from_top = Vec::from_iter(0..wanted.len());
    from_top.sort_by(|&one, &other| wanted[one].total_cmp(&wanted[other]));
    // Heights that collide form a block, which is centred on what its members want.
    // Each block is the place of its first member, and the number of members.
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    for &index in &from_top {
        let (mut start, mut count) = (wanted[index], 1);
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
    let mut heights = vec![0.0; wanted.len()];
    for (rank, (index, place)) in from_top.into_iter().zip(places).enumerate() {
        let (above, below) = (rank as f64, (wanted.len() - 1 - rank) as f64);
        heights[index] = place.min(plot.bottom - below * gap).max(plot.top + above * gap);
    }
    heights
}
