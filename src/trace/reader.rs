//! Trace text, line by line: events, the remarks around them, and signs that some are missing.

use bstr::ByteSlice;

use super::event::Event;
use super::words::{decimal, first_word, is_digits, is_hex};
use crate::cli::{Error, Report, Result};
use crate::dirs::comment::Comment;
use crate::text::Line;
use crate::text::escape::{excerpt, quote};

/// Only this many gaps get a warning each.
const GAPS_SHOWN: u64 = 10;

/// What one line of a trace turned out to be.
pub enum TraceLine<'a> {
    Event(Event<'a>),
    /// A merged report names one of its recordings.
    Recording(&'a [u8]),
    /// Events were lost here; in a merged report, by the recording that is named.
    Gap(Option<&'a [u8]>),
    /// A header, a blank line, or a damaged line that has already been reported.
    Nothing,
    /// Any other line. It is a stack frame, or else it is damaged.
    Other,
}

/// Sorts the lines of a trace into [`TraceLine`]s, and warns of lost events and of input that was cut short.
pub struct TraceReader<'r> {
    report: &'r Report,
    gap_count: u64,
    has_times: bool,
    /// Kept so that the error for a trace of the wrong kind can name the tool that reads it.
    first_event_name: Option<String>,
}

impl<'r> TraceReader<'r> {
    pub fn new(report: &'r Report) -> Self {
        TraceReader { report, gap_count: 0, has_times: false, first_event_name: None }
    }

    /// Like [`Self::classify`], for a tool that has no use for stacks. It skips frames and reports damage, so
    /// it never gives `Other`.
    pub fn read<'a>(&mut self, line: Line<'a>) -> Result<TraceLine<'a>> {
        match self.classify(line)? {
            TraceLine::Other => {
                let text = line.text();
                let word = first_word(text).0;
                if word != b"=>" && !(text.starts_with(b"\t") && is_hex(word)) {
                    self.report.damaged(line, "this is not a trace event")?;
                }
                Ok(TraceLine::Nothing)
            }
            TraceLine::Event(event) => {
                self.report.valid_line();
                self.first_event_name.get_or_insert_with(|| excerpt(event.name, 60));
                Ok(TraceLine::Event(event))
            }
            item => Ok(item),
        }
    }

    /// Says what kind of line this is.
    pub fn classify<'a>(&mut self, line: Line<'a>) -> Result<TraceLine<'a>> {
        let text = line.text();
        let trimmed = text.trim_ascii();
        // Not every line that starts with `#` is a comment here, since a task's name can start so too.
        let is_mark = matches!(Comment::parse(text), Some(Comment::Mark(_)));
        if (is_mark || trimmed.is_empty()) && self.report.take_comment(text, line.number) {
            return Ok(TraceLine::Nothing);
        }
        if !line.terminated {
            // Without its closing bracket, there is no telling whether the last field is whole.
            if !matches!(trimmed, [.., b')' | b']']) {
                self.report.damaged(line, "the input ends in the middle of a line")?;
                return Ok(TraceLine::Nothing);
            }
            let place = self.report.place(line.number);
            let warning = format_args!("{place}: the last line has no newline, so more may be missing");
            self.report.incomplete("the input was cut short", warning);
        }
        Ok(match Event::parse(text) {
            Some(event) => match [event.name, event.fields].map(|part| part.strip_prefix(b"PERF_RECORD_")) {
                [None, None] => TraceLine::Event(event),
                [Some(kind), _] | [_, Some(kind)] if kind.starts_with(b"LOST") => self.gap(line, None),
                _ => TraceLine::Nothing,
            },
            None if text == b"#" || text.starts_with(b"# ") || text.starts_with(b"##") => {
                if header_shows_overrun(text) {
                    self.gap(line, None)
                } else {
                    TraceLine::Nothing
                }
            }
            None => self.remark(line, trimmed),
        })
    }

    /// Classifies a line that is no event: the tracers print remarks of their own between events.
    fn remark<'a>(&mut self, line: Line, text: &'a [u8]) -> TraceLine<'a> {
        let (recording, remark) = match text.rsplit_once_str(": ") {
            Some((recording, remark)) => (Some(recording), remark.trim_ascii_start()),
            None => (None, text),
        };
        let is_loss = remark.ends_with(b"EVENTS]") || remark.ends_with(b"EVENTS DROPPED]");
        if remark.starts_with(b"CPU:") && is_loss {
            self.gap(line, recording)
        } else if remark.strip_prefix(b"cpus=").is_some_and(is_digits) {
            recording.map_or(TraceLine::Nothing, TraceLine::Recording)
        } else if (remark.starts_with(b"CPU ") && remark.ends_with(b" is empty"))
            || remark.starts_with(b"version = ")
            || remark.starts_with(b"PERF_RECORD_")
        {
            TraceLine::Nothing
        } else {
            TraceLine::Other
        }
    }

    fn gap<'a>(&mut self, line: Line, recording: Option<&'a [u8]>) -> TraceLine<'a> {
        self.gap_count += 1;
        if self.gap_count <= GAPS_SHOWN {
            let (place, sign) = (self.report.place(line.number), quote(line.text().trim_ascii()));
            let remedy = "record with a larger buffer (trace-cmd record -b, perf record -m, buffer_size_kb)";
            self.report
                .incomplete("events were lost", format_args!("{place}: events were lost: {sign}; {remedy}"));
        } else if self.gap_count == GAPS_SHOWN + 1 {
            self.report.warn("more events were lost; further gaps are not listed");
        }
        TraceLine::Gap(recording)
    }

    /// The event's time in nanoseconds, or None if it is damaged. A trace without times is unusable.
    pub fn nanos(&mut self, event: &Event, line: Line) -> Result<Option<i64>> {
        self.has_times |= event.nanos.is_some();
        if !self.has_times {
            return Err(Error::Failed(format!(
                "{}: the trace's clock is a counter, not a time; record with trace-cmd record -C mono, \
                 or write mono to trace_clock",
                self.report.place(line.number)
            )));
        }
        if event.nanos.is_none() {
            self.report.damaged(line, "the event has a counter where the others have a time")?;
        }
        Ok(event.nanos)
    }

    /// The error for a trace that has none of the `wanted` events.
    pub fn missing_events_error(&self, wanted: &str, remedy: &str) -> Error {
        let found = match self.first_event_name.as_deref() {
            None | Some("") => String::new(),
            Some(name) => {
                let reader = match name {
                    _ if name.contains("block_rq_") => ", which iohist reads",
                    _ if name.contains("dlm_") => ", which dlm2timeline reads",
                    _ => ", whose stacks perf2folded reads",
                };
                let is_ours = reader.contains(self.report.tool().name);
                format!(" (its first event is {name}{})", if is_ours { "" } else { reader })
            }
        };
        Error::Failed(format!("the input has no {wanted}{found}; {remedy}"))
    }
}

/// Whether a line is the first of a file, or the first of the header that ftrace, trace-cmd or perf prints.
pub fn may_start_recording(line: Line) -> bool {
    let starts: [&[u8]; 3] = [b"# tracer:", b"cpus=", b"# captured on"];
    line.number == 1 || starts.iter().any(|start| line.text().starts_with(start))
}

/// ftrace's `trace` file tells of lost events only in its header, as `KEPT/WRITTEN`.
fn header_shows_overrun(comment: &[u8]) -> bool {
    let counts = || {
        let (_, rest) =
            comment.split_once_str("entries-written:").or_else(|| comment.split_once_str(" us, #"))?;
        let (kept, written) = first_word(rest).0.split_once_str("/")?;
        Some((decimal::<u64>(kept)?, decimal::<u64>(written.strip_suffix(b",").unwrap_or(written))?))
    };
    counts().is_some_and(|(kept, written)| kept < written)
}
