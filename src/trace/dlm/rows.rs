//! The timeline as rows: TSV for each span, or a stack for each wait.

use super::timeline::Timeline;
use crate::cli::{Output, Result};
use crate::trace::time::seconds_text;

/// Writes a row for each span, in the order of their starts.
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

/// Each wait's lockspace, resource and node, with its length in microseconds.
pub fn waits(timeline: &Timeline) -> impl Iterator<Item = ([String; 3], u64)> {
    timeline.resources.iter().flat_map(|resource| {
        resource.waits().map(|wait| {
            let node = &timeline.nodes[usize::from(wait.node)].name;
            ([resource.lockspace.to_string(), resource.name.clone(), node.clone()], wait.length())
        })
    })
}
