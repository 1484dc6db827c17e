//! The part of reading dirs that runs in worker threads.

use crate::cli::{Error, Result};
use crate::dirs::format::LineFields;
use crate::dirs::parsed::LineStore;
use crate::dirs::{Census, SumsLine, format};
use crate::io::parallel::Worker;
use crate::io::{LinePosition, Lines};
use crate::select::selector::Selector;
use crate::sum::table::Outbox;

/// Lets a worker sum its lines itself, without knowing what kind of tree they go into.
#[derive(Clone, Copy)]
pub struct WorkerSink<'a> {
    /// It gives `None` as long as the lines must go to the main thread.
    pub new_outbox: &'a (dyn Fn() -> Option<Outbox> + Sync),
    pub deliver: &'a (dyn Fn(&mut Outbox) -> Result<()> + Sync),
}

/// Parses and selects the ordinary lines, and leaves the others to the main thread.
/// It is aligned so that two workers never write to one cache line.
#[repr(align(128))]
pub struct LineWorker<'a> {
    selector: Selector<'a>,
    sink: Option<WorkerSink<'a>>,
    outbox: Option<Outbox>,
}

/// What a worker made of one piece.
#[derive(Default)]
pub struct Parsed {
    /// The selected lines, unless the worker has an outbox for them.
    pub lines: LineStore,
    /// It is set if the worker could not sum its lines.
    pub failure: Option<Error>,
    /// Comments, damaged lines, and lines that deserve a warning.
    pub deferred: Vec<LinePosition>,
}

impl Worker for LineWorker<'_> {
    type Outcome = Parsed;

    fn needs_text(parsed: &Parsed) -> bool {
        !parsed.lines.is_empty() || !parsed.deferred.is_empty()
    }

    fn work(&mut self, lines: &mut Lines, parsed: &mut Parsed) {
        parsed.lines.clear();
        parsed.deferred.clear();
        self.outbox = self.outbox.take().or_else(|| (self.sink?.new_outbox)());
        self.parse(lines, parsed);
        parsed.failure = self.deliver().err();
    }
}

impl<'a> LineWorker<'a> {
    pub fn new(selector: Selector<'a>, sink: Option<WorkerSink<'a>>) -> Self {
        LineWorker { selector, sink, outbox: None }
    }

    fn parse(&mut self, lines: &mut Lines, parsed: &mut Parsed) {
        let piece = lines.bytes();
        while !lines.are_done() {
            let Some((fields, length)) = format::parse_plain_line(lines.ahead()) else {
                self.parse_slowly(lines, parsed);
                continue;
            };
            let from_tags = &lines.ahead()[length - fields.tags.len()..];
            let line = lines.next_ending_at(length);
            let Some(tags) = self.selector.plain_tags(&fields, from_tags) else {
                if !self.take(fields, piece, &mut parsed.lines) {
                    parsed.deferred.push(lines.position_of(line));
                }
                continue;
            };
            if let Some(entry) = self.selector.take_plain(&fields, tags) {
                match &mut self.outbox {
                    Some(outbox) => outbox.push_inlined(entry),
                    None => parsed.lines.push(piece, entry),
                }
            }
        }
    }

    /// Takes the next line, whatever it is like.
    #[inline(never)]
    fn parse_slowly(&mut self, lines: &mut Lines, parsed: &mut Parsed) {
        let Some(line) = lines.next() else { return };
        let is_taken = format::parse_line(line.text(), true).is_ok_and(|fields| {
            line.terminated && !fields.is_bare_name && self.take(fields, lines.bytes(), &mut parsed.lines)
        });
        if !is_taken {
            parsed.deferred.push(lines.position_of(line));
        }
    }

    /// Puts a line in the outbox or the store if it is selected. It gives false if the line is damaged.
    #[inline(never)]
    fn take(&mut self, line: LineFields, piece: &[u8], store: &mut LineStore) -> bool {
        let mut put = |entry: SumsLine| match &mut self.outbox {
            Some(outbox) => outbox.push(entry),
            None => store.push(piece, entry),
        };
        self.selector.take(&line, &mut put).is_ok()
    }

    fn deliver(&mut self) -> Result<()> {
        self.sink.zip(self.outbox.as_mut()).map_or(Ok(()), |(sink, outbox)| (sink.deliver)(outbox))
    }

    /// Hands on the lines that it still holds, and gives the census of all that it took.
    pub fn finish(mut self) -> Result<Census> {
        self.outbox.iter_mut().for_each(Outbox::close_all);
        self.deliver().map(|()| self.selector.take_census())
    }
}
