//! The part of reading dirs that runs in worker threads.

use super::selector::Selector;
use crate::dirs::format;
use crate::dirs::parsed::{LineStore, ParsedLines};
use crate::filter::parallel::Worker;
use crate::filter::{LinePosition, Lines, Result};

/// Lets a worker sum its lines itself. It gives `None` if they must go to the main thread after all.
pub type WorkerSink<'a> = &'a (dyn Fn(ParsedLines) -> Option<Result<()>> + Sync);

/// Parses and selects the ordinary lines, and leaves the others to the main thread.
pub struct LineWorker<'a> {
    pub selector: Selector<'a>,
    pub sink: WorkerSink<'a>,
}

/// What a worker made of one piece.
#[derive(Default)]
pub struct Parsed {
    pub lines: LineStore,
    /// It is set if the worker has summed the lines itself.
    pub summed: Option<Result<()>>,
    /// Comments, damaged lines, and lines that deserve a warning.
    pub deferred: Vec<LinePosition>,
}

impl Worker for LineWorker<'_> {
    type Outcome = Parsed;

    fn work(&mut self, lines: &mut Lines, parsed: &mut Parsed) {
        parsed.lines.clear();
        parsed.deferred.clear();
        let piece = lines.bytes();
        while let Some(line) = lines.next() {
            let is_taken = format::parse_line(line.text(), true).is_ok_and(|fields| {
                line.terminated
                    && !fields.is_bare_name
                    && self.selector.take(&fields, piece, &mut parsed.lines).is_ok()
            });
            if !is_taken {
                parsed.deferred.push(lines.position_of(line));
            }
        }
        parsed.summed = (self.sink)(parsed.lines.lines(piece));
    }
}
