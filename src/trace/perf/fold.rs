//! Gathers lines into samples, picks those of one event, and weighs them.

use super::Options;
use super::event_name::{EventChoice, is_tracepoint};
use super::frame::{PerfFrame, parse_source_line};
use super::header::SampleHeader;
use super::sample::SampleStack;
use crate::cli::{Error, MAX_DEPTH, Output, Report, Result};
use crate::io::Input;
use crate::text::Line;
use crate::text::escape::quote;
use crate::trace::block;
use crate::trace::reader::{TraceLine, TraceReader};

/// Sums the samples of all input, and writes them as folded stacks.
pub fn fold(mut input: Input, options: &Options, report: &Report, out: &mut Output) -> Result<()> {
    let mut reader = TraceReader::new(report);
    let mut folder = StackFolder {
        options,
        report,
        events: EventChoice::default(),
        position: Position::BetweenSamples,
        stack: SampleStack::default(),
        seen: SamplesSeen::default(),
    };
    while input.next_file()? {
        while let Some(mut lines) = input.next_lines()? {
            lines.try_for_each(|line| folder.read(line, &mut reader))?;
        }
        folder.end_sample();
        folder.seen.modules = false;
    }
    folder.conclude()?;
    folder.stack.write(out)
}

/// Where the input is in relation to its samples.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    BetweenSamples,
    /// In a sample of another event, or in a damaged one.
    InSkippedSample,
    /// In a sample that will be counted. `has_call_chain` is set by its first frame line.
    InSample {
        weight: u64,
        has_call_chain: bool,
    },
}

/// What the input has shown so far.
#[derive(Default)]
struct SamplesSeen {
    /// The current file's frames name their modules, so a frame without one has been cut.
    modules: bool,
    thread_id_without_pid: bool,
    frames: bool,
    source_lines: bool,
}

/// The state of one run.
struct StackFolder<'a> {
    options: &'a Options,
    report: &'a Report,
    events: EventChoice,
    position: Position,
    stack: SampleStack,
    seen: SamplesSeen,
}

impl StackFolder<'_> {
    fn read(&mut self, line: Line, reader: &mut TraceReader) -> Result<()> {
        let text = line.text();
        if text.trim_ascii_end().is_empty() {
            self.end_sample();
            return Ok(());
        }
        if text[0] == b'\t' && line.terminated {
            return self.read_frame(line);
        }
        match reader.classify(line)? {
            TraceLine::Event(event) => match SampleHeader::of(event) {
                Some(header) => self.begin_sample(&header, line),
                None => {
                    self.end_sample();
                    self.report.damaged(line, "perf script would print a command and a thread id here")
                }
            },
            TraceLine::Other => match (SampleHeader::parse_untimed(text), parse_source_line(text)) {
                (Some(header), _) => self.begin_sample(&header, line),
                (None, Some(place)) if self.position != Position::BetweenSamples => {
                    self.seen.source_lines = true;
                    if self.options.source_lines
                        && self.position != Position::InSkippedSample
                        && !place.is_empty()
                    {
                        self.stack.add_source_line(place);
                    }
                    Ok(())
                }
                // A frame can be indented with spaces, since tabs do not survive every editor.
                (None, _) => self.read_frame(line),
            },
            TraceLine::Recording(_) | TraceLine::Gap(_) | TraceLine::Nothing => Ok(()),
        }
    }

    fn begin_sample(&mut self, header: &SampleHeader, line: Line) -> Result<()> {
        self.report.valid_line();
        self.end_sample();
        self.position = Position::InSkippedSample;
        if !self.events.selects(self.options.event.as_deref(), header.event.name) {
            return Ok(());
        }
        let Some(weight) = self.weight(header, line)? else { return Ok(()) };
        self.position = Position::InSample { weight, has_call_chain: false };
        self.seen.thread_id_without_pid |= !header.has_pid();
        self.stack.begin(header, self.options);
        // If the recording was made without -g, the sampled function is on this line.
        if let Some(frame) = PerfFrame::parse(header.event.fields)
            && (frame.module.is_some() || !is_tracepoint(header.event.name))
        {
            self.stack.push_frame(&frame, self.options);
        }
        Ok(())
    }

    fn weight(&self, header: &SampleHeader, line: Line) -> Result<Option<u64>> {
        if !self.options.weigh_by_bytes {
            return Ok(Some(header.event.period.unwrap_or(1)));
        }
        if !header.event.tracepoint().starts_with(b"block_") {
            return Err(Error::Failed(format!(
                "{}: --bytes needs a block event, not {}; record block:block_rq_issue, \
                 or choose it with --event-filter",
                self.report.place(line.number),
                quote(header.event.name)
            )));
        }
        let bytes = block::BlockFields::parse(header.event.fields).map(|fields| fields.bytes());
        if bytes.is_none() {
            self.report.damaged(line, "the block event has no SECTOR + COUNT")?;
        }
        Ok(bytes)
    }

    fn read_frame(&mut self, line: Line) -> Result<()> {
        let text = line.text();
        let Position::InSample { has_call_chain, .. } = &mut self.position else {
            return match (self.position, PerfFrame::parse(text)) {
                (Position::InSkippedSample, Some(_)) => Ok(()),
                (_, Some(_)) => self.report.damaged(line, "this frame is in no sample"),
                (_, None) => self.report.damaged(line, "this is neither a sample nor a frame"),
            };
        };
        if !std::mem::replace(has_call_chain, true) {
            // The call chain replaces a frame on the first line, which may be the address of data.
            self.stack.clear_frames();
        }
        // perf prints a module on all frames or on none. The exception is an inlined frame under
        // `-F +srcline`, which still has its offset.
        let is_whole = |frame: &PerfFrame| frame.module.is_some() || frame.has_offset || !self.seen.modules;
        let Some(frame) = PerfFrame::parse(text).filter(is_whole) else {
            return self.report.damaged(line, "this is neither a sample nor a frame");
        };
        // Only a path or a name in brackets proves that modules are printed, since the JVM has symbols
        // such as `StubRoutines (1)`.
        self.seen.modules |= matches!(frame.module, Some([b'/' | b'[', ..]));
        self.stack.push_frame(&frame, self.options);
        if self.stack.depth() > MAX_DEPTH {
            self.position = Position::InSkippedSample;
            return self.report.damaged(line, "the sample is more than 4,096 frames deep, and is left out");
        }
        Ok(())
    }

    fn end_sample(&mut self) {
        if let Position::InSample { weight, .. } =
            std::mem::replace(&mut self.position, Position::BetweenSamples)
        {
            self.seen.frames |= self.stack.depth() > 0;
            self.stack.end(weight, self.report);
        }
    }

    /// Says what the stacks leave out, and fails if no sample was folded.
    fn conclude(&self) -> Result<()> {
        let report = self.report;
        self.events.conclude(self.options.event.as_deref(), report)?;
        if (self.options.pid || self.options.tid) && self.seen.thread_id_without_pid {
            report.note("process ids are shown as ?; perf script -F +pid prints them");
        }
        if self.options.source_lines && !self.seen.source_lines {
            report.note("the input has no source lines; perf script -F +srcline prints them");
        }
        if self.stack.weights.is_empty() {
            report.note("every sample has a weight of 0, so there is nothing to draw");
        } else if !self.seen.frames {
            report.note("the samples have no stacks; record with perf record -g");
        }
        Ok(())
    }
}
