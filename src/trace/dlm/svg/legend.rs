//! What the colours and the marks mean.

use super::lane::{self, Band, CALLBACK_MARK, DEADLOCK_MARK, HOLD_BAND, REFUSAL_MARK, WAIT_BAND};
use crate::trace::dlm::mode::Mode;
use crate::trace::dlm::span::{Outcome, SpanKind};
use crate::trace::dlm::timeline::Timeline;

/// The size of a sample's box, in pixels.
pub const SAMPLE_WIDTH: f64 = 18.0;
pub const SAMPLE_HEIGHT: f64 = 14.0;

/// One entry of the legend.
pub struct LockLegendEntry {
    /// The CSS class and the SVG path of its sample.
    pub class: String,
    pub path: String,
    pub label: String,
    pub meaning: String,
    /// Whether the picture has it. The others are only in the page's help.
    pub is_drawn: bool,
}

/// The modes from the strongest to the weakest, and then the marks.
pub fn entries(timeline: &Timeline) -> Vec<LockLegendEntry> {
    let spans = || timeline.resources.iter().flat_map(|resource| &resource.spans);
    let has_outcome = |outcome| spans().any(|span| span.outcome == outcome);
    let bar = |(_, height): Band| format!("M0 {}h{SAMPLE_WIDTH}v{height}H0z", (SAMPLE_HEIGHT - height) / 2.0);
    // A mark's path starts at the top of a lane, so it is moved up by the height of its middle there.
    let mark =
        |shape, middle: f64| format!("M{} {}{shape}", SAMPLE_WIDTH / 2.0, SAMPLE_HEIGHT / 2.0 - middle);
    let modes = Mode::ALL.into_iter().rev().map(|mode| LockLegendEntry {
        class: lane::class_of(mode),
        path: bar(lane::band_of(mode)),
        label: format!("{} {}", mode.name(), mode.full_name()),
        meaning: mode_meaning(mode),
        is_drawn: spans().any(|span| span.state == SpanKind::Hold && span.mode == mode),
    });
    let on_waits = WAIT_BAND.0 + WAIT_BAND.1 / 2.0;
    let marks = [
        ("wait", bar(WAIT_BAND), "waiting", "from a request to its answer"),
        ("callback", mark(CALLBACK_MARK, 4.5), "asked to release", "a blocking callback: another lock waits"),
        ("refusal", mark(REFUSAL_MARK, on_waits), "refused", "usually a request that asked not to wait"),
        ("deadlock", mark(DEADLOCK_MARK, on_waits), "deadlock", "two conversions blocked each other"),
        ("doubt", bar(HOLD_BAND), "release not seen", "as when a process exits or a node is lost"),
        ("silent", bar(HOLD_BAND), "not traced", "before the node's first event, or after its last"),
    ];
    let marks = marks.map(|(class, path, label, meaning)| LockLegendEntry {
        class: class.into(),
        path,
        label: label.into(),
        meaning: meaning.into(),
        is_drawn: match class {
            "wait" => spans().any(|span| span.state == SpanKind::Wait),
            "callback" => timeline.resources.iter().any(|resource| !resource.callbacks.is_empty()),
            "refusal" => has_outcome(Outcome::Refused),
            "deadlock" => has_outcome(Outcome::Deadlock),
            "doubt" => has_outcome(Outcome::Uncertain),
            _ => true,
        },
    });
    modes.chain(marks).collect()
}

/// Which requests a hold in this mode makes wait.
pub fn mode_meaning(mode: Mode) -> String {
    let blocked = Mode::ALL.into_iter().filter(|&other| mode.conflicts_with(other));
    match mode {
        Mode::Unknown => "requested before the trace began".into(),
        Mode::Null => "gives no access, and blocks nobody".into(),
        _ => format!("blocks {}", Vec::from_iter(blocked.map(Mode::name)).join(", ")),
    }
}
