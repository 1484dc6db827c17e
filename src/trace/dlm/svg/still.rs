//! The still picture of the whole trace, for viewers that run no scripts. Lengths are in pixels.

use super::captions::{Captions, HEADING};
use super::lane::{self, Lane, TimeScale};
use super::legend::{self, SAMPLE_WIDTH};
use crate::cli::{Output, Result};
use crate::render::markup::{Xml, fit_both_ends, width_in_ems};
use crate::trace::dlm::timeline::{ClusterNode, Timeline};
use crate::trace::time::seconds_text;

pub const WIDTH: f64 = 1200.0;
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

/// The picture's layout: the remarks, the legend, the axis, the resources, and what was left out.
pub struct Still<'a> {
    timeline: &'a Timeline,
    lanes: &'a [Vec<Lane<'a>>],
    captions: &'a Captions,
    pub scale: TimeScale,
    /// The lines under the heading, each with its CSS class.
    remarks: Vec<(&'static str, String)>,
    legend: Vec<legend::LockLegendEntry>,
}

impl<'a> Still<'a> {
    pub fn new(timeline: &'a Timeline, lanes: &'a [Vec<Lane<'a>>], captions: &'a Captions) -> Self {
        let spans = || timeline.resources.iter().flat_map(|resource| &resource.spans);
        let start = spans().map(|span| span.start).min().unwrap_or_default();
        let end = spans().map(|span| span.end).max().unwrap_or_default();
        let left = MARGIN + NAME_WIDTH + node_column_width(timeline) + MARGIN;
        let scale = TimeScale { start, length: (end - start).max(1), left, width: WIDTH - MARGIN - left };

        let mut remarks = vec![("remark", captions.summary.clone())];
        let nodes = timeline.nodes.iter().zip(&captions.nodes);
        remarks.extend(nodes.map(|(node, caption)| ("remark", format!("{} {caption}", node.name))));
        remarks.extend(captions.warnings.iter().map(|warning| ("warning", warning.clone())));
        let legend = legend::entries(timeline).into_iter().filter(|entry| entry.is_drawn).collect();
        Still { timeline, lanes, captions, scale, remarks, legend }
    }

    fn legend_top(&self) -> f64 {
        HEADING_HEIGHT + TEXT_ROW * (self.remarks.len() as f64 + 0.5)
    }

    fn legend_rows(&self) -> usize {
        self.legend.len().div_ceil(LEGEND_COLUMNS)
    }

    fn plot_top(&self) -> f64 {
        self.legend_top() + TEXT_ROW * self.legend_rows() as f64 + AXIS_HEIGHT
    }

    fn resource_height(&self, index: usize) -> f64 {
        let label = TEXT_ROW + CAPTION_ROW * self.captions.resources[index].len() as f64;
        (self.lanes[index].len() as f64 * lane::HEIGHT).max(label) + 2.0 * RESOURCE_PADDING
    }

    fn plot_bottom(&self) -> f64 {
        self.plot_top() + (0..self.lanes.len()).map(|index| self.resource_height(index)).sum::<f64>()
    }

    pub fn height(&self) -> f64 {
        self.plot_bottom() + TEXT_ROW + MARGIN
    }

    pub fn write(&self, out: &mut Output) -> Result<()> {
        writeln!(out, r#"<g id="still"><rect class="paper" width="100%" height="100%"/>"#)?;
        writeln!(out, r#"<text class="heading" x="{MARGIN}" y="27">{HEADING}</text>"#)?;
        for (row, (class, remark)) in self.remarks.iter().enumerate() {
            let baseline = HEADING_HEIGHT + FONT_SIZE + TEXT_ROW * row as f64;
            write_label(out, class, (MARGIN, baseline), remark, WIDTH)?;
        }
        self.write_legend(out)?;
        self.write_axis(out)?;
        let mut top = self.plot_top();
        for index in 0..self.lanes.len() {
            self.write_resource(out, index, top)?;
            top += self.resource_height(index);
        }
        write_label(out, "left-out", (MARGIN, top + TEXT_ROW), &self.captions.left_out, WIDTH)?;
        writeln!(out, "</g>")
    }

    fn write_legend(&self, out: &mut Output) -> Result<()> {
        let column_width = ((WIDTH - 2.0 * MARGIN) / LEGEND_COLUMNS as f64).floor();
        for (index, legend::LockLegendEntry { class, path, label, meaning, .. }) in
            self.legend.iter().enumerate()
        {
            let x = MARGIN + column_width * (index / self.legend_rows()) as f64;
            let y = self.legend_top() + TEXT_ROW * (index % self.legend_rows()) as f64;
            write!(
                out,
                r#"<g class="entry" transform="translate({x} {y})"><path class="{class}" d="{path}"/>"#
            )?;
            writeln!(out, r#"<text x="{}" y="11">{label}: {meaning}</text></g>"#, SAMPLE_WIDTH + 6.0)?;
        }
        Ok(())
    }

    fn write_axis(&self, out: &mut Output) -> Result<()> {
        let (top, bottom) = (self.plot_top(), self.plot_bottom());
        let baseline = top - 7.0;
        writeln!(out, r#"<text class="node" x="{}" y="{baseline}">seconds</text>"#, self.scale.left - 8.0)?;
        for (x, label) in ticks(self.scale) {
            write!(out, r#"<path class="grid" d="M{x:.1} {}V{bottom}"/>"#, top - TEXT_ROW)?;
            if x + width_in_ems(&label) * FONT_SIZE < WIDTH {
                writeln!(out, r#"<text class="tick" x="{:.1}" y="{baseline}">{label}</text>"#, x + 4.0)?;
            }
        }
        writeln!(out, r#"<line class="edge" x2="100%" y1="{0}" y2="{0}"/>"#, top - 0.5)
    }

    fn write_resource(&self, out: &mut Output, index: usize, top: f64) -> Result<()> {
        let nodes = &self.timeline.nodes;
        writeln!(out, r#"<g class="resource" transform="translate(0 {top})">"#)?;
        // Names are bold, and so about a tenth wider than the estimate.
        write_label(
            out,
            "name",
            (MARGIN, TEXT_ROW),
            &self.timeline.resources[index].title(),
            NAME_WIDTH * 0.9,
        )?;
        for (row, line) in (1..).zip(&self.captions.resources[index]) {
            write_label(out, "total", (MARGIN, TEXT_ROW + CAPTION_ROW * f64::from(row)), line, WIDTH)?;
        }
        for (row, lane) in self.lanes[index].iter().enumerate() {
            let lane_top = RESOURCE_PADDING + row as f64 * lane::HEIGHT;
            writeln!(out, r#"<g class="lane" transform="translate(0 {lane_top})">"#)?;
            let name = &nodes[usize::from(lane.node)].name;
            write_label(out, "node", (self.scale.left - 8.0, 15.0), name, MOST_NODE_WIDTH)?;
            lane.write_shapes(out, self.scale, nodes)?;
            writeln!(out, "</g>")?;
        }
        writeln!(
            out,
            r#"<line class="rule" x2="100%" y1="{0}" y2="{0}"/></g>"#,
            self.resource_height(index) - 0.5
        )
    }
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
