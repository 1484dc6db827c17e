//! The timeline as Trace Event JSON: a process for each resource, and threads for each node.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt::Display;

use serde_json::json;

use super::contention::holders;
use super::timeline::{ClusterNode, Resource, Timeline};
use crate::cli::{Output, Report, Result};
use crate::trace::time::seconds_text;

/// Writes the JSON. If events are missing, `otherData` says why.
pub fn write(out: &mut Output, timeline: &Timeline, report: &Report) -> Result<()> {
    let first_times = timeline.resources.iter().flat_map(|resource| {
        let first_callback = resource.callbacks.first().map(|callback| callback.time);
        resource.spans.first().map(|span| span.start).into_iter().chain(first_callback)
    });
    let shift = -first_times.fold(0, i64::min);
    let mut remarks = report.incomplete_reason().map_or(json!({}), |reason| json!({"incomplete": reason}));
    if shift > 0 {
        remarks["microseconds_added"] = shift.into();
        report.note(format_args!(
            "added {} s to all times, since Perfetto drops negative ones",
            seconds_text(shift)
        ));
    }
    let nodes = &timeline.nodes;
    let mut writer =
        PerfettoWriter { out, nodes, shift, last_id: 0, free_from: BTreeMap::new(), separator: "" };
    write!(writer.out, "{{\"traceEvents\":[")?;
    for (rank, resource) in timeline.resources.iter().enumerate() {
        writer.write_resource(resource, rank)?;
    }
    writeln!(out, "\n],\"displayTimeUnit\":\"ms\",\"otherData\":{remarks}}}")
}

/// Threads by the time from which they are free, and then by their ids.
type FreeThreads = BinaryHeap<Reverse<(i64, u64)>>;

/// Writes the elements of `traceEvents`.
struct PerfettoWriter<'a> {
    out: &'a mut Output,
    nodes: &'a [ClusterNode],
    /// Microseconds that are added to every time, since aligning the clocks can move events before time 0.
    shift: i64,
    /// Processes and threads are numbered in one series, because viewers assume that, as Linux does it.
    last_id: u64,
    /// The threads of the current resource, by node and role.
    free_from: BTreeMap<(u16, &'static str), FreeThreads>,
    separator: &'static str,
}

impl PerfettoWriter<'_> {
    fn write_resource(&mut self, resource: &Resource, rank: usize) -> Result<()> {
        self.last_id += 1;
        let pid = self.last_id;
        let name = json!(format!("{} in {}", resource.title(), resource.lockspace));
        self.event((pid, pid), "M", "process_name", format_args!(r#""args":{{"name":{name}}}"#))?;
        self.event((pid, pid), "M", "process_sort_index", format_args!(r#""args":{{"sort_index":{rank}}}"#))?;

        self.free_from.clear();
        for (span, holders) in resource.spans.iter().zip(holders(&resource.spans)) {
            let (state, mode, outcome) = (span.state.name(), span.mode.name(), span.outcome.name());
            let tid = self.thread(pid, (span.node, state), span.start, span.end)?;
            let held_by = match Vec::from_iter(holders.iter().map(|holder| holder.text(self.nodes))) {
                names if names.is_empty() => String::new(),
                names => format!(",\"held_by\":{}", json!(names.join(", "))),
            };
            let (start, length, lock) = (span.start + self.shift, span.length(), span.lock);
            let args = format!(r#"{{"lock":"{lock:x}","outcome":"{outcome}"{held_by}}}"#);
            let details = format!(r#""cat":"{state}","ts":{start},"dur":{length},"args":{args}"#);
            self.event((pid, tid), "X", &format!("{state} {mode}"), details)?;
        }

        for callback in &resource.callbacks {
            let tid = self.thread(pid, (callback.node, "callback"), callback.time, callback.time)?;
            let details = format!(r#""cat":"bast","ts":{},"s":"t""#, callback.time + self.shift);
            self.event((pid, tid), "i", &format!("{} wanted", callback.wanted.name()), details)?;
        }
        Ok(())
    }

    /// Takes a thread from `start` to `end`. Its slices may not overlap in part, so locks that do get threads of
    /// their own.
    fn thread(&mut self, pid: u64, (node, role): (u16, &'static str), start: i64, end: i64) -> Result<u64> {
        let threads = self.free_from.entry((node, role)).or_default();
        if let Some(mut first_free) = threads.peek_mut()
            && let Reverse((free_from, tid)) = *first_free
            && free_from <= start
        {
            *first_free = Reverse((end, tid));
            return Ok(tid);
        }
        self.last_id += 1;
        threads.push(Reverse((end, self.last_id)));
        let name = json!(format!("{} {role}s", self.nodes[usize::from(node)].name));
        self.event((pid, self.last_id), "M", "thread_name", format_args!(r#""args":{{"name":{name}}}"#))?;
        Ok(self.last_id)
    }

    fn event(
        &mut self,
        (pid, tid): (u64, u64),
        phase: &str,
        name: &str,
        details: impl Display,
    ) -> Result<()> {
        let separator = std::mem::replace(&mut self.separator, ",");
        write!(
            self.out,
            "{separator}\n{{\"ph\":\"{phase}\",\"name\":\"{name}\",\"pid\":{pid},\"tid\":{tid},{details}}}"
        )
    }
}
