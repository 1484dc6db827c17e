//! One node's lane of one resource: drawn at full extent, and as data for the script to redraw.

use super::contention::{Holder, holders_text};
use super::mode::Mode;
use super::timeline::{Callback, Node, Outcome, Span, State};
use crate::filter::markup::Xml;
use crate::filter::{Output, Result};
use crate::trace::time::micros_text;

/// In pixels. The script is given these too.
pub const HEIGHT: f64 = 26.0;
pub const HOLD_BAND: Band = Band { top: 5.0, height: 12.0 };
pub const WAIT_BAND: Band = Band { top: 18.0, height: 6.0 };
pub const LEAST_LABELLED: f64 = 22.0;
pub const MARK_SPACING: f64 = 8.0;
/// Paths, from a point at the top of the lane.
pub const CALLBACK_MARK: &str = "m-3.5 1h7l-3.5 7z";
pub const REFUSAL_MARK: &str = "m-3 18l6 6m0-6l-6 6";

#[derive(Clone, Copy)]
pub struct Band {
    pub top: f64,
    pub height: f64,
}

/// Where times are across the picture.
#[derive(Clone, Copy)]
pub struct Scale {
    pub start: i64,
    pub length: i64,
    pub left: f64,
    pub width: f64,
}

impl Scale {
    pub fn x(&self, time: i64) -> f64 {
        self.left + ((time - self.start) as f64 / self.length as f64).clamp(0.0, 1.0) * self.width
    }
}

pub struct Lane<'a> {
    pub node: u16,
    pub spans: Vec<(&'a Span, &'a [Holder])>,
    pub callbacks: Vec<&'a Callback>,
}

impl Lane<'_> {
    fn spans_in(&self, state: State) -> impl Iterator<Item = &Span> {
        self.spans.iter().map(|(span, _)| *span).filter(move |span| span.state == state)
    }

    /// What a viewer that runs no scripts shows.
    pub fn write_shapes(&self, out: &mut Output, scale: Scale, nodes: &[Node]) -> Result<()> {
        let node = &nodes[usize::from(self.node)];
        let unknown = [(scale.start, node.first_event), (node.last_event, scale.start + scale.length)];
        let unknown = unknown.into_iter().filter(|(start, end)| start < end);
        write_bars(out, "silent", Band { top: 0.0, height: HEIGHT }, scale, unknown)?;
        let uncertain = || self.spans_in(State::Hold).filter(|hold| hold.outcome == Outcome::Uncertain);
        let least_doubted = (MARK_SPACING / scale.width * scale.length as f64) as i64;
        let doubted = |hold: &Span| (hold.sure_end(), hold.end.max(hold.sure_end() + least_doubted));
        write_bars(out, "doubt", HOLD_BAND, scale, uncertain().map(doubted))?;

        for mode in Mode::ALL {
            let holds = || self.spans_in(State::Hold).filter(|hold| hold.mode == mode);
            let class = format!("mode{}", mode as usize);
            write_bars(out, &class, HOLD_BAND, scale, holds().map(|hold| (hold.start, hold.sure_end())))?;
            let mut labelled_to = f64::MIN;
            for (left, right) in holds().map(|hold| (scale.x(hold.start), scale.x(hold.sure_end()))) {
                if right - left >= LEAST_LABELLED && left >= labelled_to {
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
        write_bars(
            out,
            "wait",
            WAIT_BAND,
            scale,
            self.spans_in(State::Wait).map(|wait| (wait.start, wait.end)),
        )?;
        self.write_wait_titles(out, scale, nodes)?;

        let refusals = self
            .spans_in(State::Wait)
            .filter(|wait| matches!(wait.outcome, Outcome::Refused | Outcome::Deadlock));
        write_marks(out, "refusal", REFUSAL_MARK, refusals.map(|wait| scale.x(wait.end)))?;
        write_marks(
            out,
            "callback",
            CALLBACK_MARK,
            self.callbacks.iter().map(|callback| scale.x(callback.time)),
        )
    }

    fn write_wait_titles(&self, out: &mut Output, scale: Scale, nodes: &[Node]) -> Result<()> {
        let mut titled_to = f64::MIN;
        for (wait, holders) in self.spans.iter().filter(|(_, holders)| !holders.is_empty()) {
            let (left, right) = (scale.x(wait.start).max(titled_to), scale.x(wait.end));
            if right - left >= 3.0 {
                titled_to = right;
                write!(
                    out,
                    r#"<rect class="titled" x="{left:.1}" y="{}" width="{:.1}" height="{}">"#,
                    WAIT_BAND.top,
                    right - left,
                    WAIT_BAND.height
                )?;
                let (length, held_by) = (micros_text(wait.length().into()), holders_text(holders, nodes));
                write!(
                    out,
                    "<title>waited {length} for {}; held by {}</title></rect>",
                    wait.mode.name(),
                    Xml(&held_by)
                )?;
            }
        }
        Ok(())
    }

    /// JSON, as `readLane` in timeline.js reads it. Each time is counted from the one before, to be short.
    pub fn write_data(&self, out: &mut Output, origin: i64) -> Result<()> {
        write!(out, "[{},[", self.node)?;
        let mut previous = origin;
        for (index, (span, holders)) in self.spans.iter().enumerate() {
            let Span { state, mode, outcome, lock, .. } = **span;
            let step = span.start - std::mem::replace(&mut previous, span.start);
            write!(out, "{}[{step},{},{lock},", if index > 0 { "," } else { "" }, span.length())?;
            write!(out, "{},{},{},{}", state as u8, mode as u8, outcome as u8, u8::from(span.began_earlier))?;
            if span.sure_end() < span.end {
                write!(out, ",{}", span.end - span.sure_end())?;
            }
            for holder in *holders {
                write!(out, ",{},{},{}", holder.node, holder.mode as u8, u8::from(holder.is_presumed))?;
            }
            out.put(b"]");
        }
        out.put(b"],[");
        previous = origin;
        for (index, callback) in self.callbacks.iter().enumerate() {
            let step = callback.time - std::mem::replace(&mut previous, callback.time);
            write!(out, "{}[{step},{}]", if index > 0 { "," } else { "" }, callback.wanted as u8)?;
        }
        write!(out, "]]")
    }
}

/// Bars that touch are joined, so the path's size is bounded by the picture's width.
fn write_bars(
    out: &mut Output,
    class: &str,
    band: Band,
    scale: Scale,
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
    let Band { top, height } = band;
    write_path(
        out,
        class,
        bars.iter().map(|(left, right)| format!("M{left:.1} {top}H{right:.1}v{height}H{left:.1}z")),
    )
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
