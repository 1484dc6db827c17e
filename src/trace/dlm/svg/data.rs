//! The timeline as JSON for the script. `model.js` reads it, and gives the type of every field.

use serde::{Serialize, Serializer};

use super::captions::{Captions, HEADING};
use super::lane::{self, Band, Lane, TimeScale};
use super::{legend, still};
use crate::render::json::Object;
use crate::trace::dlm::mode::Mode;
use crate::trace::dlm::span::{Outcome, SpanKind};
use crate::trace::dlm::timeline::Timeline;

/// `lanes` has those of each resource. Times are written as microseconds from the start of `scale`.
pub fn of(timeline: &Timeline, lanes: &[Vec<Lane>], captions: &Captions, scale: TimeScale) -> Object {
    let nodes = timeline.nodes.iter().zip(&captions.nodes).map(|(node, caption)| {
        Object::new()
            .with("name", &node.name)
            .with("shortName", still::node_label(node))
            .with("caption", caption)
            .with("firstEvent", node.first_event - scale.start)
            .with("lastEvent", node.last_event - scale.start)
    });
    let resources = timeline.resources.iter().zip(lanes).zip(&captions.resources);
    let resources = resources.map(|((resource, lanes), caption)| {
        Object::new()
            .with("title", resource.title())
            .with("lockspace", resource.lockspace)
            .with("caption", caption)
            .with("lanes", Vec::from_iter(lanes.iter().map(|lane| PackedLane { lane, origin: scale.start })))
    });
    let modes = Mode::ALL.map(|mode| {
        Object::new()
            .with("name", mode.name())
            .with("fullName", mode.full_name())
            .with("meaning", legend::mode_meaning(mode))
            .with("style", lane::class_of(mode))
            .with("band", lane::band_of(mode))
    });
    let outcomes = Outcome::ALL.map(|outcome| {
        Object::new()
            .with("name", outcome.name())
            .with("ofWait", outcome.meaning(SpanKind::Wait))
            .with("ofHold", outcome.meaning(SpanKind::Hold))
    });
    let legend = legend::entries(timeline)
        .into_iter()
        .map(|entry| (entry.class, entry.path, entry.label, entry.meaning, entry.is_drawn));
    Object::new()
        .with("heading", HEADING)
        .with("summary", &captions.summary)
        .with("warnings", &captions.warnings)
        .with("leftOut", &captions.left_out)
        .with("origin", scale.start)
        .with("length", scale.length)
        .with("shapes", shapes(timeline))
        .with("legend", Vec::from_iter(legend))
        .with("modes", modes)
        .with("outcomes", outcomes)
        .with("nodes", Vec::from_iter(nodes))
        .with("resources", Vec::from_iter(resources))
}

fn shapes(timeline: &Timeline) -> Object {
    Object::new()
        .with("laneHeight", lane::HEIGHT)
        .with("holdBand", lane::HOLD_BAND)
        .with("waitBand", lane::WAIT_BAND)
        .with("callback", lane::CALLBACK_MARK)
        .with("refusal", lane::REFUSAL_MARK)
        .with("deadlock", lane::DEADLOCK_MARK)
        .with("markSpacing", lane::MARK_SPACING)
        .with("leastLabelled", lane::LEAST_LABELLED)
        .with("tickSpacing", still::TICK_SPACING)
        .with("nodeWidth", still::node_column_width(timeline))
        .with("sampleSize", (legend::SAMPLE_WIDTH, legend::SAMPLE_HEIGHT))
}

impl Serialize for Band {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.top, self.height).serialize(serializer)
    }
}

/// A lane as rows of numbers, since a trace can have a million spans. For the same reason each start is
/// counted from the one before. `readLane` in `model.js` names the columns.
struct PackedLane<'a> {
    lane: &'a Lane<'a>,
    origin: i64,
}

impl Serialize for PackedLane<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut holds, mut waits) = (Vec::new(), Vec::new());
        let (mut last_hold, mut last_wait, mut last_callback) = (self.origin, self.origin, self.origin);
        for (span, holders) in &self.lane.spans {
            let last_start = if span.state == SpanKind::Hold { &mut last_hold } else { &mut last_wait };
            let step = span.start - std::mem::replace(last_start, span.start);
            let (mode, outcome) = (span.mode as i64, span.outcome as i64);
            let mut row =
                vec![step, span.end - span.start, span.lock.into(), mode, outcome, span.began_earlier.into()];
            if span.state == SpanKind::Hold {
                let blocks_until = span.blocks_until().min(self.lane.last_end);
                row.extend([span.end - span.sure_end(), blocks_until - span.sure_end()]);
                holds.push(row);
            } else {
                row.extend([span.alternative.map_or(-1, |mode| mode as i64), span.weakens.into()]);
                row.extend(holders.iter().flat_map(|holder| [holder.node.into(), holder.mode as i64]));
                waits.push(row);
            }
        }
        let callbacks = self.lane.callbacks.iter().map(|callback| {
            (callback.time - std::mem::replace(&mut last_callback, callback.time), callback.wanted as u8)
        });
        (self.lane.node, holds, waits, Vec::from_iter(callbacks)).serialize(serializer)
    }
}
