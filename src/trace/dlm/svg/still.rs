//! The still picture of the whole trace, for viewers that run no scripts. Lengths are in pixels.

use super::LockPicture;
use super::captions::HEADING;
use super::lane::{self, TimeScale};
use super::legend::{LockLegendEntry, SAMPLE_WIDTH};
use crate::cli::{Output, Result};
use crate::render::markup::{Xml, fit_both_ends, width_in_ems};
use crate::render::page;
use crate::trace::dlm::timeline::{ClusterNode, Timeline};
use crate::trace::time::seconds_text;

const STYLE: &str = concat!(include_str!("still.css"), include_str!("page.css"));
const WIDTH: f64 = 1200.0;
/// The least distance between two ticks of the time axis.
pub const TICK_SPACING: f64 = 110.0;
const MARGIN: f64 = 14.0;
const FONT_SIZE: f64 = 12.0;
const HEADING_HEIGHT: f64 = 34.0;
const TEXT_ROW: f64 = 18.0;
const LEGEND_COLUMNS: usize = 3;
const AXIS_HEIGHT: f64 = 28.0;
const NAME_WIDTH: f64 = 190.0;
const MOST_NODE_WIDTH: f64 = 130.0;
const RESOURCE_PADDING: f64 = 4.0;
const CAPTION_ROW: f64 = 14.0;

pub fn time_scale(timeline: &Timeline) -> TimeScale {
    let spans = || timeline.resources.iter().flat_map(|resource| &resource.spans);
    let start = spans().map(|span| span.start).min().unwrap_or_default();
    let end = spans().map(|span| span.end).max().unwrap_or_default();
    let left = MARGIN + NAME_WIDTH + node_column_width(timeline) + MARGIN;
    TimeScale { start, length: (end - start).max(1), left, width: WIDTH - MARGIN - left }
}

/// Writes the start of the file, then the remarks, the legend, the axis, the resources, and what was left out.
pub fn write(out: &mut Output, picture: &LockPicture) -> Result<()> {
    let LockPicture { timeline, lanes, captions, .. } = picture;
    let mut remarks = vec![("remark", captions.summary.clone())];
    let nodes = timeline.nodes.iter().zip(&captions.nodes);
    remarks.extend(nodes.map(|(node, caption)| ("remark", format!("{} {caption}", node.name))));
    remarks.extend(captions.warnings.iter().map(|warning| ("warning", warning.clone())));
    let legend = Vec::from_iter(picture.legend.iter().filter(|entry| entry.is_drawn));
    let legend_top = HEADING_HEIGHT + TEXT_ROW * (remarks.len() as f64 + 0.5);
    let legend_rows = legend.len().div_ceil(LEGEND_COLUMNS);
    let mut top = legend_top + TEXT_ROW * legend_rows as f64 + AXIS_HEIGHT;
    let bottom = top + (0..lanes.len()).map(|index| resource_height(picture, index)).sum::<f64>();

    let (height, title, shared_style) = (bottom + TEXT_ROW + MARGIN, Xml(&captions.title), page::STYLE);
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">
<title>{title}</title>
<style><![CDATA[
{shared_style}{STYLE}]]></style>
<g id="still"><rect class="paper" width="100%" height="100%"/>
<text class="heading" x="{MARGIN}" y="27">{HEADING}</text>"#
    )?;
    for (row, (class, remark)) in remarks.iter().enumerate() {
        write_label(out, class, (MARGIN, HEADING_HEIGHT + FONT_SIZE + TEXT_ROW * row as f64), remark, WIDTH)?;
    }
    let column_width = ((WIDTH - 2.0 * MARGIN) / LEGEND_COLUMNS as f64).floor();
    for (index, LockLegendEntry { class, path, label, meaning, .. }) in legend.into_iter().enumerate() {
        let x = MARGIN + column_width * (index / legend_rows) as f64;
        let y = legend_top + TEXT_ROW * (index % legend_rows) as f64;
        write!(out, r#"<g class="entry" transform="translate({x} {y})"><path class="{class}" d="{path}"/>"#)?;
        writeln!(out, r#"<text x="{}" y="11">{label}: {meaning}</text></g>"#, SAMPLE_WIDTH + 6.0)?;
    }
    write_axis(out, picture.scale, top, bottom)?;
    for index in 0..lanes.len() {
        write_resource(out, picture, index, top)?;
        top += resource_height(picture, index);
    }
    write_label(out, "left-out", (MARGIN, bottom + TEXT_ROW), &captions.left_out, WIDTH)?;
    writeln!(out, "</g>")
}

fn resource_height(picture: &LockPicture, index: usize) -> f64 {
    let label = TEXT_ROW + CAPTION_ROW * picture.captions.resources[index].len() as f64;
    (picture.lanes[index].len() as f64 * lane::HEIGHT).max(label) + 2.0 * RESOURCE_PADDING
}

fn write_axis(out: &mut Output, scale: TimeScale, top: f64, bottom: f64) -> Result<()> {
    let baseline = top - 7.0;
    writeln!(out, r#"<text class="node" x="{}" y="{baseline}">seconds</text>"#, scale.left - 8.0)?;
    for (x, label) in ticks(scale) {
        write!(out, r#"<path class="grid" d="M{x:.1} {}V{bottom}"/>"#, top - TEXT_ROW)?;
        if x + width_in_ems(&label) * FONT_SIZE < WIDTH {
            writeln!(out, r#"<text class="tick" x="{:.1}" y="{baseline}">{label}</text>"#, x + 4.0)?;
        }
    }
    writeln!(out, r#"<line class="edge" x2="100%" y1="{0}" y2="{0}"/>"#, top - 0.5)
}

fn write_resource(out: &mut Output, picture: &LockPicture, index: usize, top: f64) -> Result<()> {
    let Timeline { nodes, resources, .. } = picture.timeline;
    writeln!(out, r#"<g class="resource" transform="translate(0 {top})">"#)?;
    // Names are bold, and so about a tenth wider than the estimate.
    write_label(out, "name", (MARGIN, TEXT_ROW), &resources[index].title(), NAME_WIDTH * 0.9)?;
    for (row, line) in (1..).zip(&picture.captions.resources[index]) {
        write_label(out, "total", (MARGIN, TEXT_ROW + CAPTION_ROW * f64::from(row)), line, WIDTH)?;
    }
    for (row, lane) in picture.lanes[index].iter().enumerate() {
        let lane_top = RESOURCE_PADDING + row as f64 * lane::HEIGHT;
        writeln!(out, r#"<g class="lane" transform="translate(0 {lane_top})">"#)?;
        let name = &nodes[usize::from(lane.node)].name;
        write_label(out, "node", (picture.scale.left - 8.0, 15.0), name, MOST_NODE_WIDTH)?;
        lane.write_shapes(out, picture.scale, nodes)?;
        writeln!(out, "</g>")?;
    }
    writeln!(
        out,
        r#"<line class="rule" x2="100%" y1="{0}" y2="{0}"/></g>"#,
        resource_height(picture, index) - 0.5
    )
}

/// A node's name as it stands beside a lane.
pub fn node_label(node: &ClusterNode) -> String {
    fit_both_ends(&node.name, MOST_NODE_WIDTH / FONT_SIZE)
}

pub fn node_column_width(timeline: &Timeline) -> f64 {
    let widths = timeline.nodes.iter().map(|node| width_in_ems(&node_label(node)));
    (widths.fold(width_in_ems("seconds"), f64::max) * FONT_SIZE).ceil()
}

/// Writes a line of text. If it has to be shortened to `width`, the whole of it becomes a tooltip.
fn write_label(out: &mut Output, class: &str, (x, y): (f64, f64), text: &str, width: f64) -> Result<()> {
    let shown = fit_both_ends(text, width / FONT_SIZE);
    write!(out, r#"<text class="{class}" x="{x}" y="{y}">{}"#, Xml(&shown))?;
    if shown != text {
        write!(out, "<title>{}</title>", Xml(text))?;
    }
    writeln!(out, "</text>")
}

/// The position and the label of each tick. They are at round times: 1, 2 or 5 times a power of ten.
fn ticks(scale: TimeScale) -> Vec<(f64, String)> {
    let least = (scale.length as f64 * TICK_SPACING / scale.width).ceil() as i64;
    let power = 10_i64.pow(least.ilog10());
    let step =
        [1, 2, 5].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10 * power);
    let spare_zeros = step.ilog10().min(6) as usize;
    let times = ((scale.start - 1).div_euclid(step) + 1..).map(|index| index * step);
    let tick = |time| {
        let text = seconds_text(time);
        (scale.x(time), text[..text.len() - spare_zeros].trim_end_matches('.').to_owned())
    };
    times.take_while(|&time| time <= scale.start + scale.length).map(tick).collect()
}
