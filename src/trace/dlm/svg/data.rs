//! The timeline as JSON for the script. `model.js` reads it, and gives the type of every field.

use serde_json::json;

use super::captions::HEADING;
use super::lane::{self, Lane};
use super::{LockPicture, legend, still};
use crate::cli::{Output, Result};
use crate::render::page::{self, PackedNumbers};
use crate::trace::dlm::mode::Mode;
use crate::trace::dlm::span::{Outcome, SpanKind};

/// Times are written as microseconds from the start of the picture's scale.
pub fn write(out: &mut Output, picture: &LockPicture) -> Result<()> {
    let LockPicture { timeline, lanes, captions, legend, scale } = picture;
    let nodes = timeline.nodes.iter().zip(&captions.nodes).map(|(node, caption)| {
        json!({
            "name": node.name,
            "shortName": still::node_label(node),
            "caption": caption,
            "firstEvent": node.first_event - scale.start,
            "lastEvent": node.last_event - scale.start,
        })
    });
    let modes = Mode::ALL.map(|mode| {
        json!({
            "name": mode.name(),
            "fullName": mode.full_name(),
            "meaning": legend::mode_meaning(mode),
            "style": lane::class_of(mode),
            "band": lane::band_of(mode),
        })
    });
    let outcomes = Outcome::ALL.map(|outcome| {
        let [of_wait, of_hold] = [SpanKind::Wait, SpanKind::Hold].map(|state| outcome.meaning(state));
        json!({"name": outcome.name(), "ofWait": of_wait, "ofHold": of_hold})
    });
    let legend =
        legend.iter().map(|entry| (&entry.class, &entry.path, &entry.label, &entry.meaning, entry.is_drawn));
    let data = json!({
        "heading": HEADING,
        "summary": captions.summary,
        "warnings": captions.warnings,
        "leftOut": captions.left_out,
        "origin": scale.start,
        "length": scale.length,
        "shapes": {
            "laneHeight": lane::HEIGHT,
            "holdBand": lane::HOLD_BAND,
            "waitBand": lane::WAIT_BAND,
            "callback": lane::CALLBACK_MARK,
            "refusal": lane::REFUSAL_MARK,
            "deadlock": lane::DEADLOCK_MARK,
            "markSpacing": lane::MARK_SPACING,
            "leastLabelled": lane::LEAST_LABELLED,
            "tickSpacing": still::TICK_SPACING,
            "nodeWidth": still::node_column_width(timeline),
            "sampleSize": [legend::SAMPLE_WIDTH, legend::SAMPLE_HEIGHT],
        },
        "legend": Vec::from_iter(legend),
        "modes": modes,
        "outcomes": outcomes,
        "nodes": Vec::from_iter(nodes),
    });
    page::write_data(out, "timeline", &data)?;
    let resources = timeline.resources.iter().zip(lanes).zip(&captions.resources);
    let resources = resources.map(|((resource, lanes), caption)| {
        let lanes = Vec::from_iter(lanes.iter().map(|lane| pack(lane, scale.start)));
        (resource.title(), resource.lockspace, caption, lanes)
    });
    page::write_data(out, "resources", &Vec::from_iter(resources))
}

/// A lane as packed numbers, since a trace can have a million spans. For the same reason each time is
/// counted from the one before. `readLane` in `model.js` names the numbers.
fn pack(lane: &Lane, origin: i64) -> String {
    let (mut packed, mut last) = (PackedNumbers::default(), origin);
    // A callback can come before the first span, so the numbers have signs.
    let mut push =
        |numbers: &[i64]| numbers.iter().for_each(|&number| packed.push_difference(number.into(), 0));
    let mut step_to = |time| time - std::mem::replace(&mut last, time);
    push(&[lane.node.into(), lane.spans.len() as i64, lane.callbacks.len() as i64]);
    for (span, holders) in &lane.spans {
        push(&[step_to(span.start), span.end - span.start, span.end - span.sure_end(), span.lock.into()]);
        push(&[span.mode as i64, span.outcome as i64, span.began_earlier.into(), span.state as i64]);
        if span.state == SpanKind::Hold {
            push(&[span.blocks_until().min(lane.last_end) - span.sure_end()]);
        } else {
            push(&[
                span.alternative.map_or(-1, |mode| mode as i64),
                span.weakens.into(),
                holders.len() as i64,
            ]);
            holders.iter().for_each(|holder| push(&[holder.node.into(), holder.mode as i64]));
        }
    }
    lane.callbacks.iter().for_each(|callback| push(&[step_to(callback.time), callback.wanted as i64]));
    packed.0
}
