//! The timeline as Trace Event JSON: a process for each resource, and threads for each node.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt::Display;

use super::contention::holders;
use super::span::SpanKind;
use super::timeline::{ClusterNode, Resource, Timeline};
use crate::cli::{Output, Result};

/// How many microseconds [`write`] adds to every time. Perfetto drops events before time 0, and aligning
/// the clocks can move a node's events there.
pub fn time_shift(timeline: &Timeline) -> i64 {
    let first_times = timeline.resources.iter().flat_map(|resource| {
        let first_callback = resource.callbacks.first().map(|callback| callback.time);
        resource.spans.first().map(|span| span.start).into_iter().chain(first_callback)
    });
    -first_times.fold(0, i64::min)
}

/// Writes the JSON. If events are missing, `incomplete` says why, and goes into `otherData`.
pub fn write(out: &mut Output, timeline: &Timeline, incomplete: Option<&str>) -> Result<()> {
    let shift = time_shift(timeline);
    let mut writer = PerfettoWriter { out, nodes: &timeline.nodes, shift, last_id: 0, separator: "" };
    write!(writer.out, "{{\"traceEvents\":[")?;
    for (rank, resource) in timeline.resources.iter().enumerate() {
        writer.write_resource(resource, rank)?;
    }
    let remarks = [
        incomplete.map(|reason| format!("\"incomplete\":{}", json_string(reason))),
        (shift > 0).then(|| format!("\"microseconds_added\":{shift}")),
    ];
    let remarks = Vec::from_iter(remarks.into_iter().flatten()).join(",");
    writeln!(out, "\n],\"displayTimeUnit\":\"ms\",\"otherData\":{{{remarks}}}}}")
}

fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Writes the elements of `traceEvents`.
struct PerfettoWriter<'a> {
    out: &'a mut Output,
    nodes: &'a [ClusterNode],
    /// The result of [`time_shift`].
    shift: i64,
    /// Processes and threads are numbered in one series, because viewers assume that, as Linux does it.
    last_id: u64,
    separator: &'static str,
}

impl PerfettoWriter<'_> {
    fn write_resource(&mut self, resource: &Resource, rank: usize) -> Result<()> {
        self.last_id += 1;
        let pid = self.last_id;
        let name = json_string(&format!("{} in {}", resource.title(), resource.lockspace));
        self.event((pid, pid), "M", "process_name", format_args!(r#""args":{{"name":{name}}}"#))?;
        self.event((pid, pid), "M", "process_sort_index", format_args!(r#""args":{{"sort_index":{rank}}}"#))?;

        // A thread's slices may not overlap in part, so locks that do get threads of their own.
        let mut free_from = BTreeMap::<(u16, SpanKind), BinaryHeap<Reverse<(i64, u64)>>>::new();
        for (span, holders) in resource.spans.iter().zip(holders(&resource.spans)) {
            let threads = free_from.entry((span.node, span.state)).or_default();
            let is_free = threads.peek().is_some_and(|Reverse((end, _))| *end <= span.start);
            let (state, mode, outcome) = (span.state.name(), span.mode.name(), span.outcome.name());
            let tid = match is_free.then(|| threads.pop()).flatten() {
                Some(Reverse((_, tid))) => tid,
                None => self.new_thread(pid, span.node, &format!("{state}s"))?,
            };
            threads.push(Reverse((span.end, tid)));
            let held_by = match Vec::from_iter(holders.iter().map(|holder| holder.text(self.nodes))) {
                names if names.is_empty() => String::new(),
                names => format!(",\"held_by\":{}", json_string(&names.join(", "))),
            };
            let (start, length, lock) = (span.start + self.shift, span.length(), span.lock);
            let args = format!(r#"{{"lock":"{lock:x}","outcome":"{outcome}"{held_by}}}"#);
            let details = format!(r#""cat":"{state}","ts":{start},"dur":{length},"args":{args}"#);
            self.event((pid, tid), "X", &format!("{state} {mode}"), details)?;
        }

        let mut callback_threads = BTreeMap::new();
        for callback in &resource.callbacks {
            let tid = match callback_threads.get(&callback.node) {
                Some(&tid) => tid,
                None => self.new_thread(pid, callback.node, "callbacks")?,
            };
            callback_threads.insert(callback.node, tid);
            let name = format!("{} wanted", callback.wanted.name());
            self.event(
                (pid, tid),
                "i",
                &name,
                format_args!(r#""cat":"bast","ts":{},"s":"t""#, callback.time + self.shift),
            )?;
        }
        Ok(())
    }

    fn new_thread(&mut self, pid: u64, node: u16, role: &str) -> Result<u64> {
        self.last_id += 1;
        let name = json_string(&format!("{} {role}", self.nodes[usize::from(node)].name));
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
