//! The timeline as rows: TSV for each span, or a stack for each wait.

use std::collections::BTreeMap;

use super::timeline::Timeline;
use crate::cli::{Output, Result};
use crate::flame::folded;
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

/// Writes the microseconds of waiting by lockspace, resource and node, in byte order.
pub fn write_folded(out: &mut Output, timeline: &Timeline) -> Result<()> {
    let mut sums = BTreeMap::<Vec<u8>, u128>::new();
    for resource in &timeline.resources {
        for wait in resource.waits().filter(|wait| wait.length() > 0) {
            let mut stack = resource.lockspace.to_string().into_bytes();
            folded::push_frame(&mut stack, resource.name.as_bytes());
            folded::push_frame(&mut stack, timeline.nodes[usize::from(wait.node)].name.as_bytes());
            *sums.entry(stack).or_default() += u128::from(wait.length());
        }
    }
    sums.iter().try_for_each(|(stack, &sum)| folded::write_line(out, stack, &[sum]))
}
