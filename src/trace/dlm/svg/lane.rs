//! One node's lane of one resource: its shapes, and how the still picture draws them. Lengths are in pixels.

use std::collections::BTreeMap;

use crate::cli::{Output, Result};
use crate::render::markup::Xml;
use crate::trace::dlm::contention::{Holder, holders};
use crate::trace::dlm::mode::Mode;
use crate::trace::dlm::span::{Outcome, Span, SpanKind};
use crate::trace::dlm::timeline::{Callback, ClusterNode, Resource};
use crate::trace::time::{micros_text, seconds_text};

pub const HEIGHT: f64 = 26.0;
pub const HOLD_BAND: Band = (5.0, 12.0);
pub const WAIT_BAND: Band = (18.0, 6.0);
/// A lock in NL mode blocks nobody, so it is a thin line and not a bar.
const NULL_BAND: Band = (10.0, 2.0);
/// A narrower hold has no room for the name of its mode.
pub const LEAST_LABELLED: f64 = 22.0;
/// Of marks of one kind that are closer than this, only the first is drawn.
pub const MARK_SPACING: f64 = 8.0;
/// A narrower wait cannot be pointed at, so it gets no tooltip in the still picture.
const LEAST_TITLED: f64 = 3.0;

// The marks are SVG paths, which start from a point at the top of the lane.
pub const CALLBACK_MARK: &str = "m-3.5 1h7l-3.5 7z";
pub const REFUSAL_MARK: &str = "m-3 18l6 6m0-6l-6 6";
pub const DEADLOCK_MARK: &str = "m0 14.5l6.5 6.5l-6.5 6.5l-6.5-6.5z";

/// The top and the height of the strip of a lane in which one kind of bar is drawn.
pub type Band = (f64, f64);

pub fn band_of(mode: Mode) -> Band {
    if mode == Mode::Null { NULL_BAND } else { HOLD_BAND }
}

/// The CSS class that colours a hold in this mode.
pub fn class_of(mode: Mode) -> String {
    format!("mode-{}", if mode == Mode::Unknown { "unknown" } else { mode.name() })
}

/// Maps `length` microseconds from the time `start` to `width` pixels from `left`.
#[derive(Clone, Copy)]
pub struct TimeScale {
    pub start: i64,
    pub length: i64,
    pub left: f64,
    pub width: f64,
}

impl TimeScale {
    pub fn x(&self, time: i64) -> f64 {
        self.left + ((time - self.start) as f64 / self.length as f64).clamp(0.0, 1.0) * self.width
    }
}

/// What one node did with one resource.
pub struct Lane<'a> {
    pub node: u16,
    /// In the order of their starts. Each wait comes with the holders that blocked it.
    pub spans: Vec<(&'a Span, Vec<Holder>)>,
    pub callbacks: Vec<&'a Callback>,
    /// When the last span of the resource ends, on any node.
    pub last_end: i64,
}

impl<'a> Lane<'a> {
    /// The lanes of the nodes that used a resource, in the order of the nodes.
    pub fn all_of(resource: &'a Resource) -> Vec<Lane<'a>> {
        let last_end = resource.spans.iter().map(|span| span.end).max().unwrap_or_default();
        let mut lanes = BTreeMap::new();
        for (span, holders) in resource.spans.iter().zip(holders(&resource.spans)) {
            let new_lane = || Lane { node: span.node, spans: Vec::new(), callbacks: Vec::new(), last_end };
            lanes.entry(span.node).or_insert_with(new_lane).spans.push((span, holders));
        }
        for callback in &resource.callbacks {
            lanes.entry(callback.node).and_modify(|lane| lane.callbacks.push(callback));
        }
        lanes.into_values().collect()
    }

    fn spans_in(&self, state: SpanKind) -> impl Iterator<Item = &Span> {
        self.spans.iter().map(|(span, _)| *span).filter(move |span| span.state == state)
    }

    pub fn write_shapes(&self, out: &mut Output, scale: TimeScale, nodes: &[ClusterNode]) -> Result<()> {
        let node = &nodes[usize::from(self.node)];
        let untraced = [(scale.start, node.first_event), (node.last_event, scale.start + scale.length)];
        let untraced = untraced.into_iter().filter(|(start, end)| start < end);
        write_bars(out, "silent", (0.0, HEIGHT), scale, untraced)?;
        self.write_holds(out, scale)?;

        let waits = || self.spans_in(SpanKind::Wait);
        write_bars(out, "wait", WAIT_BAND, scale, waits().map(|wait| (wait.start, wait.end)))?;
        self.write_wait_titles(out, scale, nodes)?;
        let callbacks = self.callbacks.iter().map(|callback| scale.x(callback.time));
        write_marks(out, "callback", CALLBACK_MARK, callbacks)?;
        let ends =
            |outcome| waits().filter(move |wait| wait.outcome == outcome).map(|wait| scale.x(wait.end));
        write_marks(out, "refusal", REFUSAL_MARK, ends(Outcome::Refused))?;
        write_marks(out, "deadlock", DEADLOCK_MARK, ends(Outcome::Deadlock))
    }

    fn write_holds(&self, out: &mut Output, scale: TimeScale) -> Result<()> {
        let uncertain = self.spans_in(SpanKind::Hold).filter(|hold| hold.outcome == Outcome::Uncertain);
        let shortest_doubt = (MARK_SPACING / scale.width * scale.length as f64) as i64;
        let doubts = uncertain.map(|hold| (hold.sure_end(), hold.end.max(hold.sure_end() + shortest_doubt)));
        write_bars(out, "doubt", HOLD_BAND, scale, doubts)?;

        for mode in Mode::ALL {
            let holds = self.spans_in(SpanKind::Hold).filter(|hold| hold.mode == mode);
            let times = Vec::from_iter(holds.map(|hold| (hold.start, hold.sure_end())));
            let class = class_of(mode);
            write_bars(out, &class, band_of(mode), scale, times.iter().copied())?;
            let mut labelled_to = f64::MIN;
            for (left, right) in times.into_iter().map(|(start, end)| (scale.x(start), scale.x(end))) {
                if mode != Mode::Null && right - left >= LEAST_LABELLED && left >= labelled_to {
                    write!(
                        out,
                        r#"<text class="on-{class}" x="{:.1}" y="14.5">{}</text>"#,
                        left + 4.0,
                        mode.name()
                    )?;
                    labelled_to = right;
                }
            }
        }
        Ok(())
    }

    fn write_wait_titles(&self, out: &mut Output, scale: TimeScale, nodes: &[ClusterNode]) -> Result<()> {
        let mut titled_to = f64::MIN;
        for (wait, holders) in self.spans.iter().filter(|(_, holders)| !holders.is_empty()) {
            let (left, right) = (scale.x(wait.start).max(titled_to), scale.x(wait.end));
            if right - left < LEAST_TITLED {
                continue;
            }
            titled_to = right;
            let ((top, height), width) = (WAIT_BAND, right - left);
            write!(
                out,
                r#"<rect class="titled" x="{left:.1}" y="{top}" width="{width:.1}" height="{height}">"#
            )?;
            let held_until =
                |holder: &Holder| format!("{} until {}", holder.text(nodes), seconds_text(holder.until));
            let held_by = Vec::from_iter(holders.iter().map(held_until)).join(", ");
            let (length, mode) = (micros_text(wait.length().into()), wait.mode.name());
            write!(out, "<title>waited {length} for {mode}; held by {}</title></rect>", Xml(&held_by))?;
        }
        Ok(())
    }
}

/// Writes bars as one path. Bars that touch are joined, so that the picture's width bounds the path's size.
fn write_bars(
    out: &mut Output,
    class: &str,
    (top, height): Band,
    scale: TimeScale,
    times: impl Iterator<Item = (i64, i64)>,
) -> Result<()> {
    let mut bars =
        Vec::from_iter(times.map(|(start, end)| (scale.x(start), scale.x(end).max(scale.x(start) + 1.0))));
    bars.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    bars.dedup_by(|next, joined| {
        let touches = next.0 <= joined.1;
        joined.1 = if touches { joined.1.max(next.1) } else { joined.1 };
        touches
    });
    let shape = |(left, right)| format!("M{left:.1} {top}H{right:.1}v{height}H{left:.1}z");
    write_path(out, class, bars.into_iter().map(shape))
}

fn write_marks(out: &mut Output, class: &str, shape: &str, places: impl Iterator<Item = f64>) -> Result<()> {
    let mut places = Vec::from_iter(places);
    places.sort_unstable_by(f64::total_cmp);
    places.dedup_by(|next, kept| *next - *kept < MARK_SPACING);
    write_path(out, class, places.iter().map(|x| format!("M{x:.1} 0{shape}")))
}

fn write_path(out: &mut Output, class: &str, parts: impl Iterator<Item = String>) -> Result<()> {
    let path = String::from_iter(parts);
    if path.is_empty() { Ok(()) } else { write!(out, r#"<path class="{class}" d="{path}"/>"#) }
}
