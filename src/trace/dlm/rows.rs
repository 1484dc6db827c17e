//! The timeline as lines of text: a TSV row for each span, or wait time as folded stacks.

use std::collections::BTreeMap;

use super::timeline::Timeline;
use crate::filter::{Output, Result};
use crate::flame::folded;
use crate::trace::time::seconds_text;

/// In the order of the spans' starts.
pub fn write_tsv(out: &mut Output, timeline: &Timeline) -> Result<()> {
    let spans = timeline
        .resources
        .iter()
        .flat_map(|resource| resource.spans.iter().map(move |span| (resource, span)));
    let mut rows = Vec::from_iter(spans);
    rows.sort_by_key(|(_, span)| span.start);
    writeln!(out, "node\tlockspace\tresource\tlock\tstate\tmode\tstart\tend\toutcome")?;
    rows.into_iter().try_for_each(|(resource, span)| {
        writeln!(
            out,
            "{}\t{}\t{}\t{:x}\t{}\t{}\t{}\t{}\t{}",
            timeline.nodes[usize::from(span.node)].name,
            resource.lockspace,
            resource.name,
            span.lock,
            span.state.name(),
            span.mode.name(),
            seconds_text(span.start),
            seconds_text(span.end),
            span.outcome.name()
        )
    })
}

/// Microseconds of waiting, by lockspace, resource and node.
pub fn write_folded(out: &mut Output, timeline: &Timeline) -> Result<()> {
    let mut waited = BTreeMap::<Vec<u8>, u128>::new();
    for resource in &timeline.resources {
        let lockspace = resource.lockspace.to_string();
        for wait in resource.waits().filter(|wait| wait.length() > 0) {
            let mut stack = Vec::new();
            for frame in [&lockspace, &resource.name, &timeline.nodes[usize::from(wait.node)].name] {
                folded::push_dir_frame(&mut stack, frame.as_bytes());
            }
            *waited.entry(stack).or_default() += u128::from(wait.length());
        }
    }
    waited.iter().try_for_each(|(stack, &micros)| folded::write_line(out, stack, &[micros]))
}
