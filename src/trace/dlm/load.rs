//! Reads every node's trace, and puts the spans on one clock.

use std::cmp::Reverse;

use super::clocks::{self, Basis, GivenOffset};
use super::contention::mark_unseen_releases;
use super::event::{FieldFault, LockEvent};
use super::messages::{Message, MessageLog};
use super::nodes::{Nodes, TraceFile};
use super::replay::Resources;
use super::span::Outcome;
use super::timeline::{ClusterNode, Resource, Timeline, WaitTotals};
use crate::cli::{Error, Report, Result};
use crate::io::Input;
use crate::text::Line;
use crate::text::escape::quote;
use crate::text::units::with_commas;
use crate::trace::event::Event;
use crate::trace::reader::{TraceLine, TraceReader};
use crate::trace::time::to_micros;

/// A step back in time of more than this many microseconds means that two traces were joined. Tracers sort
/// their events far more exactly than that.
const MOST_DISORDER: i64 = 100_000;

/// Reads the traces into a timeline. The clock offsets that are not given are measured.
pub fn load(sources: &[TraceFile], given_offsets: &[GivenOffset], report: &Report) -> Result<Timeline> {
    let mut input = Input::open(sources.iter().map(|source| source.path.clone()).collect(), report)?;
    let mut loader = Loader {
        report,
        reader: TraceReader::new(report),
        nodes: Nodes::new(sources),
        resources: Resources::default(),
        messages: MessageLog::default(),
        node_after_gap: None,
        file_has_lock_event: false,
    };
    let (mut index, mut eventless_files) = (0, Vec::new());
    while input.next_file()? {
        loader.nodes.begin_source(index);
        (index, loader.file_has_lock_event) = (index + 1, false);
        while let Some(mut lines) = input.next_lines()? {
            lines.try_for_each(|line| loader.read(line))?;
        }
        if loader.nodes.of_source().next().is_none() {
            eventless_files.push(report.file_name());
        }
    }
    if loader.resources.all.is_empty() {
        let remedy = "record them with trace-cmd record -e dlm, on Linux 5.17 or later";
        return Err(loader.reader.missing_events_error("DLM lock events", remedy));
    }
    for file in eventless_files {
        report.warn(format_args!("{file}: there is no DLM event in it, so that node is left out"));
    }
    loader.finish(given_offsets)
}

/// The state of reading, from one line to the next.
struct Loader<'a> {
    report: &'a Report,
    reader: TraceReader<'a>,
    nodes: Nodes<'a>,
    resources: Resources,
    messages: MessageLog,
    /// A merged report puts the recording's name on the line about lost events, not on the next event's.
    node_after_gap: Option<u16>,
    file_has_lock_event: bool,
}

impl Loader<'_> {
    fn read(&mut self, line: Line) -> Result<()> {
        match self.reader.read(line)? {
            TraceLine::Event(event) => self.read_event(&event, line)?,
            TraceLine::Recording(name) => _ = self.nodes.find_or_add(Some(name))?,
            TraceLine::Gap(Some(recording)) => {
                let node = self.nodes.find_or_add(Some(recording))?;
                self.nodes.tracked[usize::from(node)].replay.stop(Outcome::Uncertain, &mut self.resources);
                self.node_after_gap = Some(node);
            }
            TraceLine::Gap(None) => {
                self.nodes
                    .of_source()
                    .for_each(|node| node.replay.stop(Outcome::Uncertain, &mut self.resources));
            }
            TraceLine::Nothing | TraceLine::Other => {}
        }
        Ok(())
    }

    fn read_event(&mut self, event: &Event, line: Line) -> Result<()> {
        let (tracepoint, recording) = (event.tracepoint(), event.recording());
        let lock_event = LockEvent::parse(tracepoint, event.fields);
        if matches!(lock_event, Err(FieldFault::Raw)) && !self.file_has_lock_event {
            let place = self.report.place(line.number);
            return Err(Error::Failed(format!(
                "{place}: the fields are raw; run trace-cmd report without -R"
            )));
        }
        let (Ok(lock_event), Ok(message)) = (lock_event, Message::parse(tracepoint, event.fields)) else {
            return self.report.damaged(line, "the DLM event's fields are damaged");
        };
        let known = self.node_after_gap.take().filter(|_| recording.is_none());
        let node = match known.or_else(|| self.nodes.find(recording)) {
            Some(node) => node,
            None if !tracepoint.starts_with(b"dlm_") => return Ok(()),
            None if recording.is_none() && self.nodes.of_source().count() > 1 => {
                return self.report.damaged(line, "the event does not name its recording, as the others do");
            }
            None => self.nodes.find_or_add(recording)?,
        };
        let Some(time) = self.reader.nanos(event, line)?.map(to_micros) else { return Ok(()) };

        let tracked = &mut self.nodes.tracked[usize::from(node)];
        let sender = message.as_ref().filter(|message| message.is_send).map(|message| message.sender);
        let is_other_sender =
            sender.is_some_and(|id| tracked.dlm_id.replace(id).is_some_and(|own| own != id));
        let goes_back = tracked.replay.last_time().is_some_and(|last| time < last - MOST_DISORDER);
        if goes_back || is_other_sender {
            let place = self.report.place(line.number);
            let sign = if goes_back { "the time goes back" } else { "another node sent this message" };
            let warning =
                format_args!("{place}: {sign}; give each node's trace as a file of its own, in order");
            self.report.incomplete_once("traces were mixed", warning);
            tracked.replay.stop(Outcome::Uncertain, &mut self.resources);
        }
        tracked.replay.extend_to(time);
        if let Some(lock_event) = lock_event {
            self.file_has_lock_event = true;
            tracked.replay.apply(&lock_event, node, time, &mut self.resources);
        } else if let Some(message) = message {
            self.messages.add(&message, node, time);
        }
        Ok(())
    }

    fn finish(mut self, given_offsets: &[GivenOffset]) -> Result<Timeline> {
        let (report, names) = (self.report, self.nodes.names());
        let mut given = vec![None; names.len()];
        for GivenOffset { node: name, micros } in given_offsets {
            let Some(node) = names.iter().position(|known| known == name) else {
                let (name, names) = (quote(name.as_bytes()), names.join(", "));
                return Err(Error::Usage(format!("--offset names {name}, but the nodes are {names}")));
            };
            given[node] = Some(*micros);
        }
        self.warn_of_duplicate_nodes(&names);

        let (offsets, slack) = clocks::align(&self.messages.least_delays(), &given);
        let mut nodes = Vec::new();
        for ((name, offset), tracked) in names.into_iter().zip(offsets).zip(&mut self.nodes.tracked) {
            tracked.replay.stop(Outcome::Open, &mut self.resources);
            let (first, last) = tracked.replay.extent.unwrap_or_default();
            nodes.push(ClusterNode {
                name,
                offset,
                first_event: first - offset.micros,
                last_event: last - offset.micros,
                totals: WaitTotals::default(),
            });
        }
        clocks::describe(&nodes, slack, report);

        let mut resources = self.resources.all;
        resources.retain(|resource| !resource.spans.is_empty());
        put_on_one_clock(&mut resources, &nodes, report);
        if resources.iter().any(|resource| resource.nameless_lock.is_some()) {
            report
                .warn("some locks have no res_name, as before Linux 6.0, so who blocks them cannot be told");
        }
        resources.sort_by_cached_key(|resource| {
            (Reverse(resource.waited()), resource.lockspace, resource.title())
        });
        let waits = || resources.iter().flat_map(Resource::waits);
        waits().for_each(|wait| nodes[usize::from(wait.node)].totals.add(wait));
        Ok(Timeline { nodes, totals: WaitTotals::of(waits()), resource_count: resources.len(), resources })
    }

    fn warn_of_duplicate_nodes(&self, names: &[String]) {
        let tracked = &self.nodes.tracked;
        for (index, node) in tracked.iter().enumerate() {
            if let Some(id) = node.dlm_id
                && let Some(twin) = tracked[..index].iter().position(|earlier| earlier.dlm_id == Some(id))
            {
                let (one, other) = (&names[twin], &names[index]);
                let warning =
                    format_args!("{one} and {other} are both DLM node {id}; give one trace of each node");
                self.report.incomplete("a node was counted twice", warning);
            }
        }
    }
}

/// Subtracts each node's offset from its times, sorts the spans, and checks the holds against each other.
fn put_on_one_clock(resources: &mut [Resource], nodes: &[ClusterNode], report: &Report) {
    let offset_of = |node: u16| nodes[usize::from(node)].offset.micros;
    let error_of =
        |node: &ClusterNode| if let Basis::Measured { error } = node.offset.basis { error } else { 0 };
    let tolerance = 2 * nodes.iter().map(error_of).max().unwrap_or_default();
    let mut overlaps = 0;
    for resource in resources {
        for span in &mut resource.spans {
            (span.start, span.end) = (span.start - offset_of(span.node), span.end - offset_of(span.node));
        }
        resource.callbacks.iter_mut().for_each(|callback| callback.time -= offset_of(callback.node));
        resource.spans.sort_by_key(|span| (span.start, span.end, span.node, span.lock));
        resource.callbacks.sort_unstable_by_key(|callback| callback.time);
        overlaps += mark_unseen_releases(&mut resource.spans, tolerance);
    }
    if overlaps > 0 {
        report.warn(format_args!(
            "holds that overlap an incompatible one: {}; a clock offset is wrong, or events are missing",
            with_commas(overlaps)
        ));
    }
}
