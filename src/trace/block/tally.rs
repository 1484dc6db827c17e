//! Reads block events, and counts each request in the histogram of its group and interval.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Options;
use super::fields::BlockFields;
use super::histogram::Histogram;
use super::pairing::{BlockRequest, Completion, Pairing, RequestEnd};
use super::pending::{Destination, MOST_PENDING};
use super::table::{HistogramKey, HistogramWriter};
use crate::cli::{Error, Output, Report, Result};
use crate::io::Input;
use crate::text::Line;
use crate::text::units::with_commas;
use crate::trace::event::Event;
use crate::trace::reader::{TraceLine, TraceReader, may_start_recording};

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
        table: HistogramWriter::new(options, out),
        seen: EventsSeen::default(),
    };
    input.for_each_line(|line| tally.read(line))?;
    tally.finish()
}

/// The events in the life of a request.
#[derive(Clone, Copy)]
enum BlockEvent {
    Insert,
    Issue,
    Requeue,
    Complete,
}

/// What the input has shown so far, for the messages at the end.
#[derive(Default)]
struct EventsSeen {
    issue: bool,
    completion: bool,
    overflow: bool,
    /// This count and those below are of selected requests only.
    without_insert: u64,
    without_issue: u64,
    without_completion: u64,
    lost_completions: u64,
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
    histograms: BTreeMap<HistogramKey, Histogram>,
    table: HistogramWriter<'a>,
    seen: EventsSeen,
}

impl RequestCounter<'_> {
    fn read(&mut self, line: Line) -> Result<()> {
        self.is_at_seam |= may_start_recording(line);
        match self.reader.read(line)? {
            TraceLine::Event(event) => self.read_event(&event, line)?,
            TraceLine::Gap(_) => {
                self.pairing.abandon_all();
                self.count_ends();
            }
            _ => {}
        }
        Ok(())
    }

    fn read_event(&mut self, event: &Event, line: Line) -> Result<()> {
        // block_rq_error only repeats a completion that failed.
        let step = match event.tracepoint() {
            b"block_rq_insert" => BlockEvent::Insert,
            b"block_rq_issue" => BlockEvent::Issue,
            b"block_rq_requeue" => BlockEvent::Requeue,
            b"block_rq_complete" => BlockEvent::Complete,
            _ => return Ok(()),
        };
        let is_whole =
            |fields: &BlockFields| !matches!(step, BlockEvent::Complete) || fields.error().is_some();
        let Some(fields) = BlockFields::parse(event.fields).filter(is_whole) else {
            return self.report.damaged(line, "the block event's fields are damaged");
        };
        let Some(nanos) = self.reader.nanos(event, line)? else { return Ok(()) };
        self.check_seam(nanos);
        self.advance_to(nanos / 1000)?;
        self.seen.issue |= matches!(step, BlockEvent::Issue);
        self.seen.completion |= matches!(step, BlockEvent::Complete);
        if !self.options.selection.has_device(fields.device) {
            return Ok(());
        }

        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let place = Destination::of(&fields, event.recording().map_or(0, |name| hasher.hash_one(name)));
        let selected = self.options.selection.has_type(&fields);
        match step {
            BlockEvent::Insert if self.options.from_insert => self.pairing.insert(place, &fields, nanos),
            BlockEvent::Insert => {}
            BlockEvent::Issue => self.pairing.issue(place, &fields, nanos, selected),
            BlockEvent::Requeue => self.pairing.requeue(place, &fields),
            BlockEvent::Complete => {
                let completion = Completion { nanos, failed: fields.error() != Some(0), selected };
                self.pairing.complete(place, &fields, completion);
            }
        }
        self.count_ends();
        Ok(())
    }

    /// Where another recording starts, its completions must not be taken for those of earlier requests.
    fn check_seam(&mut self, nanos: i64) {
        let pause = nanos - std::mem::replace(&mut self.latest_nanos, nanos);
        if std::mem::take(&mut self.is_at_seam) && !(0..=LONGEST_SEAM).contains(&pause) {
            self.pairing.abandon_all();
            self.count_ends();
        }
    }

    fn count(&mut self, request: &BlockRequest, latency_nanos: Option<u64>) {
        let group = HistogramKey {
            device: self.options.by_device.then_some(request.device),
            operation: self.options.by_type.then_some(request.operation),
        };
        self.histograms.entry(group).or_default().add(request, latency_nanos);
    }

    /// Counts the requests that the last event has finished, in one way or another.
    fn count_ends(&mut self) {
        while let Some(end) = self.pairing.ends.pop() {
            self.seen.overflow |= matches!(end, RequestEnd::Overflowed(_));
            match end {
                RequestEnd::Completed(request, nanos) if request.selected => {
                    self.seen.without_insert += u64::from(request.inserted.is_none());
                    let queued = request.inserted.unwrap_or(request.first_issued);
                    let start = if self.options.from_insert { queued } else { request.issued };
                    self.count(&request, Some(nanos.abs_diff(start)));
                }
                RequestEnd::Unfinished(request) | RequestEnd::Overflowed(request) if request.selected => {
                    if self.seen.completion || self.options.interval_micros.is_some() {
                        self.seen.without_completion += 1;
                    } else {
                        // A trace of issues alone has no latencies, but it still has sizes.
                        self.count(&request, None);
                    }
                }
                RequestEnd::CompletionLost(request) => {
                    self.seen.lost_completions += u64::from(request.selected)
                }
                RequestEnd::NoIssue(completion) => self.seen.without_issue += u64::from(completion.selected),
                RequestEnd::Completed(..) | RequestEnd::Unfinished(_) | RequestEnd::Overflowed(_) => {}
            }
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
            self.table.flush()?;
            self.interval_start = Some(micros - micros % length);
        }
        Ok(())
    }

    fn write_histograms(&mut self) -> Result<()> {
        let mut histograms = std::mem::take(&mut self.histograms).into_iter();
        histograms.try_for_each(|(group, histogram)| self.table.write(self.interval_start, group, &histogram))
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
        self.pairing.abandon_all();
        self.count_ends();
        self.write_histograms()?;
        self.report_omissions();
        self.table.finish(self.report.incomplete_reason())
    }

    fn report_omissions(&self) {
        let (report, seen) = (self.report, &self.seen);
        if !seen.completion {
            report.warn(format_args!("with no completions there are sizes but no latencies; {RECORD_THESE}"));
        } else if seen.overflow {
            let most = with_commas(MOST_PENDING);
            let warning =
                format_args!("over {most} requests were in flight at once; the oldest were dropped");
            report.incomplete("too many requests were in flight", warning);
        }
        if seen.lost_completions > 0 {
            report.warn(format_args!(
                "requests whose completion seems to be missing from the trace are left out: {}",
                with_commas(seen.lost_completions)
            ));
        }
        if seen.without_issue + seen.without_completion > 0 {
            report.note(format_args!(
                "requests in flight are left out: {} at the start (no issue), {} at the end (no completion)",
                with_commas(seen.without_issue),
                with_commas(seen.without_completion)
            ));
        } else if self.table.is_empty {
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
