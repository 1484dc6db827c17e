//! Reads block events, and counts each request in the histogram of its group and interval.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Options;
use super::fields::{BlockFields, Device, Operation};
use super::histogram::Histogram;
use super::pairing::{Completion, Pairing};
use super::pending::{Destination, MOST_PENDING};
use crate::cli::{Error, Output, Report, Result};
use crate::io::Input;
use crate::text::Line;
use crate::text::units::with_commas;
use crate::trace::event::Event;
use crate::trace::reader::{TraceLine, TraceReader, may_start_recording};
use crate::trace::time::seconds_text;

const RECORD_THESE: &str = "record block_rq_issue, block_rq_requeue and block_rq_complete";
/// A file goes on with the recording before it if it starts at most this many nanoseconds after that ends.
const LONGEST_SEAM: i64 = 1_000_000_000;

/// Reads all of the input, and writes its histograms to `out`.
pub fn tally(input: Input, options: &Options, report: &Report, out: &mut Output) -> Result<()> {
    let mut tally = RequestCounter {
        options,
        report,
        reader: TraceReader::new(report),
        pairing: Pairing::default(),
        latest_nanos: 0,
        is_at_seam: false,
        interval_start: None,
        histograms: BTreeMap::new(),
        out,
        seen: EventsSeen::default(),
    };
    input.for_each_line(|line| tally.read(line))?;
    tally.finish()
}

/// What the input has shown so far, for the messages at the end.
#[derive(Default)]
struct EventsSeen {
    issue: bool,
    completion: bool,
    /// Whether any histogram has been written.
    histogram: bool,
    /// These counts are of selected requests only.
    without_insert: u64,
    without_completion: u64,
}

/// The state of one run.
struct RequestCounter<'a> {
    options: &'a Options,
    report: &'a Report,
    reader: TraceReader<'a>,
    pairing: Pairing,
    /// The time of the latest block event, and whether a new file or header has come since.
    latest_nanos: i64,
    is_at_seam: bool,
    /// When the current interval began, in microseconds. It is None without `--interval`.
    interval_start: Option<i64>,
    /// A part of the key is None when the options do not split by it.
    histograms: BTreeMap<(Option<Device>, Option<Operation>), Histogram>,
    out: &'a mut Output,
    seen: EventsSeen,
}

impl RequestCounter<'_> {
    fn read(&mut self, line: Line) -> Result<()> {
        self.is_at_seam |= may_start_recording(line);
        match self.reader.read(line)? {
            TraceLine::Event(event) => self.read_event(&event, line)?,
            TraceLine::Gap(_) => self.abandon_all(),
            _ => {}
        }
        Ok(())
    }

    fn read_event(&mut self, event: &Event, line: Line) -> Result<()> {
        // block_rq_error only repeats a completion that failed.
        let Some(step @ (b"insert" | b"issue" | b"requeue" | b"complete")) =
            event.tracepoint().strip_prefix(b"block_rq_")
        else {
            return Ok(());
        };
        let is_whole = |fields: &BlockFields| step != b"complete" || fields.error().is_some();
        let Some(fields) = BlockFields::parse(event.fields).filter(is_whole) else {
            return self.report.damaged(line, "the block event's fields are damaged");
        };
        let Some(nanos) = self.reader.nanos(event, line)? else { return Ok(()) };
        self.check_seam(nanos);
        self.advance_to(nanos / 1000)?;
        self.seen.issue |= step == b"issue";
        self.seen.completion |= step == b"complete";
        let Options { devices, types, from_insert, .. } = self.options;
        if !devices.is_empty() && !devices.contains(&fields.device) {
            return Ok(());
        }

        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let place = Destination::of(&fields, event.recording().map_or(0, |name| hasher.hash_one(name)));
        let selected = types.is_empty() || types.iter().any(|filter| filter.matches(&fields));
        match step {
            b"insert" if *from_insert => self.pairing.insert(place, &fields, nanos),
            b"issue" => self.pairing.issue(place, &fields, nanos, selected),
            b"requeue" => self.pairing.requeue(place, &fields),
            b"complete" => {
                let completion = Completion { nanos, failed: fields.error() != Some(0), selected };
                self.pairing.complete(place, &fields, completion);
            }
            _ => {}
        }
        self.count_ends();
        Ok(())
    }

    /// Where another recording starts, its completions must not be taken for those of earlier requests.
    fn check_seam(&mut self, nanos: i64) {
        let pause = nanos - std::mem::replace(&mut self.latest_nanos, nanos);
        if std::mem::take(&mut self.is_at_seam) && !(0..=LONGEST_SEAM).contains(&pause) {
            self.abandon_all();
        }
    }

    fn abandon_all(&mut self) {
        self.pairing.abandon_all();
        self.count_ends();
    }

    /// Counts the requests that the last event has finished, in one way or another.
    fn count_ends(&mut self) {
        let Options { from_insert, by_device, by_type, interval_micros, .. } = *self.options;
        for (request, completed) in self.pairing.ends.drain(..).filter(|(request, _)| request.selected) {
            // A trace of issues alone has no latencies, but it still has sizes.
            if completed.is_none() && (self.seen.completion || interval_micros.is_some()) {
                self.seen.without_completion += 1;
                continue;
            }
            self.seen.without_insert += u64::from(completed.is_some() && request.inserted.is_none());
            let start =
                if from_insert { request.inserted.unwrap_or(request.first_issued) } else { request.issued };
            let key = (by_device.then_some(request.device), by_type.then_some(request.operation));
            self.histograms
                .entry(key)
                .or_default()
                .add(&request, completed.map(|nanos| nanos.abs_diff(start)));
        }
    }

    /// Prints the interval that has ended, if one has.
    fn advance_to(&mut self, micros: i64) -> Result<()> {
        let Some(length) = self.options.interval_micros else { return Ok(()) };
        // An event that is a little late stays in this interval; a long step back is another trace.
        if self.interval_start.is_none_or(|start| !(start - length..start + length).contains(&micros)) {
            if let Some(start) = self.interval_start {
                self.pairing.end_interval(start * 1000);
                self.count_ends();
            }
            self.write_histograms()?;
            self.out.flush()?;
            self.interval_start = Some(micros - micros % length);
        }
        Ok(())
    }

    fn write_histograms(&mut self) -> Result<()> {
        for ((device, operation), histogram) in std::mem::take(&mut self.histograms) {
            let keys = [
                ("time", self.interval_start.map(seconds_text)),
                ("device", device.map(|device| device.to_string())),
                ("type", operation.map(|operation| operation.name().to_owned())),
            ];
            let keys = keys.into_iter().filter_map(|(name, value)| Some((name, value?)));
            self.begin_histogram()?;
            if self.options.tsv {
                histogram.write_rows(self.out, &String::from_iter(keys.map(|(_, value)| value + "\t")))?;
            } else {
                let title = Vec::from_iter(keys.map(|(name, value)| format!("{name} {value}")));
                if !title.is_empty() {
                    writeln!(self.out, "== {} ==", title.join(", "))?;
                }
                histogram.write_text(self.out, if self.options.from_insert { "insert" } else { "issue" })?;
            }
        }
        Ok(())
    }

    /// TSV has a header before the first histogram, and text a blank line before each of the others.
    fn begin_histogram(&mut self) -> Result<()> {
        match (self.options.tsv, std::mem::replace(&mut self.seen.histogram, true)) {
            (true, false) => writeln!(self.out, "kind\tlower\tupper\t{}count", self.key_headings()),
            (false, true) => self.out.end_line(),
            _ => Ok(()),
        }
    }

    /// Those of the columns that the options split by, each with its tab.
    fn key_headings(&self) -> String {
        let Options { interval_micros, by_device, by_type, .. } = *self.options;
        let keys = [(interval_micros.is_some(), "time\t"), (by_device, "device\t"), (by_type, "type\t")];
        keys.into_iter().filter_map(|(splits, heading)| splits.then_some(heading)).collect()
    }

    fn finish(mut self) -> Result<()> {
        if !self.seen.issue {
            return Err(self.reader.missing_events_error("block_rq_issue events", RECORD_THESE));
        }
        if !self.seen.completion && self.options.interval_micros.is_some() {
            return Err(Error::Failed(format!(
                "--interval needs completions, and there are none; {RECORD_THESE}"
            )));
        }
        self.abandon_all();
        self.write_histograms()?;
        self.report_omissions();
        if !self.seen.histogram && self.key_headings().is_empty() {
            self.histograms.insert((None, None), Histogram::default());
            self.write_histograms()?;
        } else if !self.seen.histogram {
            self.begin_histogram()?;
        }
        let Some(reason) = self.report.incomplete_reason().filter(|_| !self.options.tsv) else {
            return Ok(());
        };
        self.out.end_line()?;
        self.out.write_mark(Some(&reason))
    }

    fn report_omissions(&self) {
        let (report, seen, pairing) = (self.report, &self.seen, &self.pairing);
        if !seen.completion {
            report.warn(format_args!("with no completions there are sizes but no latencies; {RECORD_THESE}"));
        } else if pairing.has_overflowed {
            let most = with_commas(MOST_PENDING);
            let warning =
                format_args!("over {most} requests were in flight at once; the oldest were dropped");
            report.incomplete("too many requests were in flight", warning);
        }
        if pairing.lost_completions > 0 {
            report.warn(format_args!(
                "requests whose completion seems to be missing from the trace are left out: {}",
                with_commas(pairing.lost_completions)
            ));
        }
        if pairing.without_issue + seen.without_completion > 0 {
            report.note(format_args!(
                "requests in flight are left out: {} at the start (no issue), {} at the end (no completion)",
                with_commas(pairing.without_issue),
                with_commas(seen.without_completion)
            ));
        } else if !seen.histogram {
            report.note("no request matches the selection");
        }
        if self.options.from_insert && seen.without_insert > 0 {
            report.note(format_args!(
                "requests timed from their issue, for want of a block_rq_insert: {}; \
                 flushes have none, nor has most I/O under the none scheduler",
                with_commas(seen.without_insert)
            ));
        }
    }
}
