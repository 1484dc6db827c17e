//! Gathers lines into samples, picks those of one event, and weighs them.

use std::collections::BTreeSet;
use std::ops::Range;

use hashbrown::HashMap;

use super::Options;
use super::frame::{Frame, is_source_line};
use super::header::Header;
use super::stacks::{NameId, Stacks};
use crate::filter::escape::{excerpt, quote};
use crate::filter::{Error, Input, Line, MAX_DEPTH, Report, Result};
use crate::trace::block;
use crate::trace::reader::{Item, Reader};

const OTHER_EVENTS_NAMED: usize = 20;

/// Sums the samples of all input. `visit` gets each stack, joined and escaped, with its weight.
pub fn fold(
    mut input: Input,
    options: &Options,
    report: &Report,
    visit: impl FnMut(&[u8], i64) -> Result<()>,
) -> Result<()> {
    let mut reader = Reader::new(report);
    let mut folder =
        Folder { options, report, sample: Sample::None, seen: Seen::default(), sums: Sums::default() };
    while input.next_file()? {
        while let Some(mut lines) = input.next_lines()? {
            lines.try_for_each(|line| folder.read(line, &mut reader))?;
        }
        folder.end_sample();
        folder.seen.modules = false;
    }
    folder.conclude()?;
    folder.sums.stacks.try_for_each(visit)
}

#[derive(Clone, Copy, PartialEq)]
enum Sample {
    None,
    Skipped,
    Open { weight: u64, has_call_chain: bool },
}

/// What the input has shown so far.
#[derive(Default)]
struct Seen {
    folded_event: Option<Vec<u8>>,
    other_events: BTreeSet<Vec<u8>>,
    modules: bool,
    lone_thread_id: bool,
    frames: bool,
}

#[derive(Default)]
struct Sums {
    stacks: Stacks,
    /// The open sample's command, then its frames.
    stack: Vec<NameId>,
    /// The names of each symbol and module, so that a symbol is tidied only once.
    known_symbols: HashMap<Box<[u8]>, Range<usize>>,
    known_names: Vec<NameId>,
    scratch: Vec<u8>,
}

impl Sums {
    fn push_frame(&mut self, frame: &Frame, options: &Options) {
        frame.write_identity(&mut self.scratch, options);
        let names = self.known_symbols.get(&*self.scratch).cloned().unwrap_or_else(|| {
            let (identity, first) = (Box::from(&*self.scratch), self.known_names.len());
            frame.for_each_name(options, &mut self.scratch, |name| {
                self.known_names.push(self.stacks.id_of(name))
            });
            self.known_symbols.insert(identity, first..self.known_names.len());
            first..self.known_names.len()
        });
        self.stack.extend(names.map(|index| self.known_names[index]));
    }
}

struct Folder<'a> {
    options: &'a Options,
    report: &'a Report,
    sample: Sample,
    seen: Seen,
    sums: Sums,
}

impl Folder<'_> {
    fn read(&mut self, line: Line, reader: &mut Reader) -> Result<()> {
        let text = line.text();
        if text.trim_ascii_end().is_empty() {
            self.end_sample();
            return Ok(());
        }
        if text[0] == b'\t' && line.terminated {
            return self.read_frame(line);
        }
        match reader.classify(line)? {
            Item::Event(event) => match Header::of(event) {
                Some(header) => self.begin_sample(&header, line),
                None => {
                    self.end_sample();
                    self.report.damaged(line, "perf script would print a command and a thread id here")
                }
            },
            // Tabs do not survive every editor and mail program.
            Item::Other => match Header::parse_untimed(text) {
                Some(header) => self.begin_sample(&header, line),
                None if self.sample != Sample::None && is_source_line(text) => Ok(()),
                None => self.read_frame(line),
            },
            Item::Recording(_) | Item::Gap(_) | Item::Nothing => Ok(()),
        }
    }

    fn begin_sample(&mut self, header: &Header, line: Line) -> Result<()> {
        self.report.valid_line();
        self.end_sample();
        self.sample = Sample::Skipped;
        if !self.selects(header) {
            return Ok(());
        }
        let Some(weight) = self.weight(header, line)? else { return Ok(()) };
        self.sample = Sample::Open { weight, has_call_chain: false };
        self.seen.lone_thread_id |= !header.has_pid();

        let sums = &mut self.sums;
        sums.scratch.clear();
        header.push_root(&mut sums.scratch, self.options);
        sums.stack.clear();
        sums.stack.push(sums.stacks.id_of(&sums.scratch));
        // Recorded without -g, the sampled function is on this line.
        if let Some(frame) = Frame::parse(header.event.fields)
            && (frame.module.is_some() || !header.is_tracepoint())
        {
            sums.push_frame(&frame, self.options);
        }
        Ok(())
    }

    fn selects(&mut self, header: &Header) -> bool {
        let name = header.event.name;
        if self.seen.folded_event.as_deref() == Some(name) {
            return true;
        }
        let selected = match &self.options.event {
            Some(wanted) => header.is_event(wanted),
            None => self.seen.folded_event.is_none(),
        };
        if selected {
            self.seen.folded_event = Some(name.to_vec());
        } else if self.seen.other_events.len() <= OTHER_EVENTS_NAMED && !self.seen.other_events.contains(name)
        {
            self.seen.other_events.insert(name.to_vec());
        }
        selected
    }

    fn weight(&self, header: &Header, line: Line) -> Result<Option<u64>> {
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
        let bytes = block::Fields::parse(header.event.fields).map(|fields| fields.bytes());
        if bytes.is_none() {
            self.report.damaged(line, "the block event has no SECTOR + COUNT")?;
        }
        Ok(bytes)
    }

    fn read_frame(&mut self, line: Line) -> Result<()> {
        let text = line.text();
        let Sample::Open { has_call_chain, .. } = &mut self.sample else {
            return match (self.sample, Frame::parse(text)) {
                (Sample::Skipped, Some(_)) => Ok(()),
                (_, Some(_)) => self.report.damaged(line, "this frame is in no sample"),
                (_, None) => self.report.damaged(line, "this is neither a sample nor a frame"),
            };
        };
        let sums = &mut self.sums;
        if !std::mem::replace(has_call_chain, true) {
            sums.stack.truncate(1);
        }
        // perf prints a module on all frames or on none, but for inlined ones under `-F +srcline`.
        let is_whole = |frame: &Frame| frame.module.is_some() || frame.has_offset || !self.seen.modules;
        let Some(frame) = Frame::parse(text).filter(is_whole) else {
            return self.report.damaged(line, "this is neither a sample nor a frame");
        };
        // Not so the JVM's `StubRoutines (1)`.
        self.seen.modules |= matches!(frame.module, Some([b'/' | b'[', ..]));
        sums.push_frame(&frame, self.options);
        if sums.stack.len() > MAX_DEPTH + 1 {
            self.sample = Sample::Skipped;
            return self.report.damaged(line, "the sample is more than 4,096 frames deep, and is left out");
        }
        Ok(())
    }

    fn end_sample(&mut self) {
        if let Sample::Open { weight, .. } = std::mem::replace(&mut self.sample, Sample::None) {
            self.seen.frames |= self.sums.stack.len() > 1;
            self.sums.stacks.add(&self.sums.stack, weight, self.report);
        }
    }

    /// Says what the stacks leave out, and fails if no sample was folded.
    fn conclude(&self) -> Result<()> {
        let mut others = Vec::from_iter(self.seen.other_events.iter().map(|name| event_text(name)));
        if let Some(excess) = others.get_mut(OTHER_EVENTS_NAMED) {
            *excess = "and more".into();
        }
        let others = others.join(", ");
        let Some(folded) = &self.seen.folded_event else {
            return Err(Error::Failed(match &self.options.event {
                Some(wanted) if !others.is_empty() => {
                    format!("no sample is of the event {}; the input has {others}", quote(wanted))
                }
                _ => "the input has no samples; if you recorded block:block_rq_insert, it never fires for \
                      most I/O under the none scheduler, and block:block_rq_issue does"
                    .into(),
            }));
        };
        let report = self.report;
        if self.options.event.is_none() && !others.is_empty() {
            let folded = event_text(folded);
            report.note(format_args!(
                "folded only {folded}; --event-filter chooses among the others: {others}"
            ));
        }
        if (self.options.pid || self.options.tid) && self.seen.lone_thread_id {
            report.note("process ids are shown as ?; perf script -F +pid prints them");
        }
        if self.sums.stacks.is_empty() {
            report.note("every sample has a weight of 0, so there is nothing to draw");
        } else if !self.seen.frames {
            report.note("the samples have no stacks; record with perf record -g");
        }
        Ok(())
    }
}

fn event_text(name: &[u8]) -> String {
    if name.is_empty() { "an unnamed event".into() } else { excerpt(name, 60) }
}
