//! The work that any thread can do: the ordinary records of a list whose layout is settled.
//!
//! A record is ordinary if it is whole and needs no message. Any other line is deferred to the main thread.

use bstr::ByteSlice;

use super::decoder::Decoder;
use super::joined;
use super::plain::PlainReader;
use super::record::{self, Record, Shape};
use crate::files::{Attributes, Entry, Handler, SizedEntry, Unwritten};
use crate::io::parallel::Worker;
use crate::io::{LinePosition, Lines};
use crate::text::Line;
use crate::text::time::Timestamp;
use crate::text::vector::with_best_instructions;

/// Enough records to pay for two calls, and few enough that their text stays in the L1 cache.
const BATCH_RECORDS: usize = 64;
/// After a batch that stayed empty, this many lines are taken singly. Where every file is hard-linked, or every path
/// has an escape, each record would otherwise be parsed once more for nothing.
const LINES_AFTER_EMPTY_BATCH: usize = 32;

/// What is counted of a list's records, whether they are selected or not.
#[derive(Clone, Copy)]
pub struct ListTotals {
    pub records: u64,
    /// How many of them had no SHOW.
    pub without_show: u64,
    /// The sum of the sizes. It may wrap, since it only serves to tell two lists apart.
    pub bytes: i64,
    pub latest_use: Timestamp,
}

impl Default for ListTotals {
    fn default() -> Self {
        ListTotals { records: 0, without_show: 0, bytes: 0, latest_use: Timestamp::EARLIEST }
    }
}

impl ListTotals {
    #[inline]
    pub fn add_record(&mut self, attributes: &Attributes, is_without_show: bool) {
        let (without_show, bytes) = (is_without_show.into(), attributes.size);
        self.absorb(ListTotals { records: 1, without_show, bytes, latest_use: attributes.last_use });
    }

    #[inline]
    pub fn absorb(&mut self, other: ListTotals) {
        self.records += other.records;
        self.without_show += other.without_show;
        self.bytes = self.bytes.wrapping_add(other.bytes);
        self.latest_use = self.latest_use.max(other.latest_use);
    }
}

/// One thread's state for one list. It is aligned so that two workers never write to one cache line.
#[repr(align(128))]
pub struct ListWorker<'q> {
    /// The shape of the records that count.
    pub shape: Shape,
    /// The name of the list that chosen lines are for. A line for another list needs a message.
    pub list_name: Vec<u8>,
    pub decoder: Decoder,
    pub handler: Handler<'q>,
}

/// What a worker made of a piece of the input.
#[derive(Default)]
pub struct PieceOutcome {
    /// The output of the ordinary records.
    pub text: Vec<u8>,
    /// All the lines of the piece, in order.
    pub runs: Vec<RecordRun>,
    pub totals: ListTotals,
    /// The sums that were still open, if the piece ended a block. The main thread leaves them empty.
    pub unwritten: Option<Unwritten>,
}

/// Neighbouring lines that were treated alike.
pub enum RecordRun {
    /// Ordinary records. Their output ends at `end` in the text, and that of the last one starts at `last_start`.
    Taken { last_start: usize, end: usize },
    /// Lines for the main thread.
    Deferred { first: LinePosition, count: usize },
}

impl ListWorker<'_> {
    #[inline(always)]
    fn take_all(&mut self, lines: &mut Lines, outcome: &mut PieceOutcome) {
        let PieceOutcome { text, runs, .. } = outcome;
        text.clear();
        runs.clear();
        let mut totals = ListTotals::default();
        let reader = self.decoder.plain_reader().filter(|_| self.shape == Shape::Listed);
        let size_reader = reader.filter(|_| self.handler.sums_of_sizes().is_some());
        // Where the output of the line before starts, if that line was taken.
        let mut last_start = None;
        let mut lines_before_batch = 0;
        loop {
            // Sums are never held back, so it does not matter where the output of the last of these starts.
            let mut start = text.len();
            if lines_before_batch > 0 {
                lines_before_batch -= 1;
            } else if size_reader.is_some_and(|reader| self.take_sizes(reader, lines, &mut totals, text)) {
                (start, last_start) = (text.len(), Some(text.len()));
            } else {
                lines_before_batch = LINES_AFTER_EMPTY_BATCH;
            }
            let Some((line, is_taken)) = self.take_next(reader, lines, &mut totals, text) else { break };
            if is_taken {
                last_start = Some(start);
                continue;
            }
            runs.extend(last_start.take().map(|last_start| RecordRun::Taken { last_start, end: start }));
            if text.len() > start {
                // A record that is refused can still displace the sums of others.
                runs.push(RecordRun::Taken { last_start: text.len(), end: text.len() });
            }
            match runs.last_mut() {
                Some(RecordRun::Deferred { count, .. }) => *count += 1,
                _ => runs.push(RecordRun::Deferred { first: lines.position_of(line), count: 1 }),
            }
        }
        runs.extend(last_start.map(|last_start| RecordRun::Taken { last_start, end: text.len() }));
        outcome.totals = totals;
    }

    /// Takes the plain records that come next, if only their sizes count, and says whether there were any.
    fn take_sizes(
        &mut self,
        reader: PlainReader,
        lines: &mut Lines,
        totals: &mut ListTotals,
        out: &mut Vec<u8>,
    ) -> bool {
        let Some(unwritten) = self.handler.sums_of_sizes() else { return false };
        let (mut batch, records_before) = ([SizedEntry::default(); BATCH_RECORDS], totals.records);
        loop {
            let count = reader.read_sizes(lines, &mut batch);
            let taken = &batch[..unwritten.add_sizes(&batch[..count], joined::check_path, out)];
            lines.pass(taken.len(), taken.last().map_or(0, |last| last.end));
            let bytes = taken.iter().fold(0, |sum, entry| entry.size.wrapping_add(sum));
            totals.absorb(ListTotals { records: taken.len() as u64, bytes, ..ListTotals::default() });
            if taken.len() < BATCH_RECORDS {
                return totals.records > records_before;
            }
        }
    }

    /// Goes on to the next line, and says whether it was an ordinary record, which has then been taken.
    #[inline(always)]
    fn take_next<'a>(
        &mut self,
        reader: Option<PlainReader>,
        lines: &mut Lines<'a>,
        totals: &mut ListTotals,
        out: &mut Vec<u8>,
    ) -> Option<(Line<'a>, bool)> {
        let (mut entry, ahead) =
            (Entry { attributes: Attributes::UNKNOWN, path: b"", hard_link: None }, lines.ahead());
        let line = if let Some(reader) = reader
            && let Some((path, length)) = reader.read(ahead, &mut entry.attributes)
            && let Some(()) = self.decoder.identify_link(record::strip_node(ahead), &mut entry)
        {
            entry.path = path;
            lines.next_ending_at(length)
        } else {
            let line = lines.next()?;
            let length = record::strip_node(line.raw).len();
            let may_be_encoded = line.terminated && self.shape == Shape::Listed && reader.is_none();
            if !may_be_encoded
                || self.decoder.decode_encoded(record::strip_node(ahead), length, &mut entry).is_none()
            {
                return Some((line, line.terminated && self.take_ordinary(line.raw, totals, out)));
            }
            line
        };
        let taken = self.handler.take(&entry, line.raw, joined::check_path, out);
        Some((line, taken.map(|()| totals.add_record(&entry.attributes, false)).is_ok()))
    }

    /// Takes a line that has its terminator, if it is an ordinary record, and says whether it was.
    #[inline(never)]
    pub fn take_ordinary(&mut self, line: &[u8], totals: &mut ListTotals, out: &mut Vec<u8>) -> bool {
        let record = record::strip_node(line);
        let mut entry = Entry { attributes: Attributes::UNKNOWN, path: b"", hard_link: None };
        if self.shape != Shape::Listed || self.decoder.decode_quickly(record, &mut entry).is_none() {
            return self.take_by_template(line, totals, out).is_some();
        }
        self.handler
            .take(&entry, line, joined::check_path, out)
            .map(|()| totals.add_record(&entry.attributes, false))
            .is_ok()
    }

    #[inline(never)]
    fn take_by_template(&mut self, line: &[u8], totals: &mut ListTotals, out: &mut Vec<u8>) -> Option<()> {
        let (text, is_without_show) = (record::strip_node(line), self.decoder.layout.is_without_show());
        let record = match self.shape {
            // A row of a log's summary starts with numbers too, and its rule may hold ` -- `.
            Shape::Listed if text.starts_with(b" ") && text.contains_str("RULE") => None,
            Shape::Listed => Record::listed(text),
            Shape::Chosen => Record::chosen(text).filter(|record| record.head == self.list_name),
            Shape::WholeLine if line.starts_with(b"\xef\xbb\xbf") => None,
            Shape::WholeLine => Record::whole_line(line),
        }?;
        let (entry, None) = self.decoder.decode(&record).ok()? else { return None };
        self.handler.take(&entry, line, |_| None, out).ok()?;
        totals.add_record(&entry.attributes, is_without_show);
        Some(())
    }
}

impl Worker for ListWorker<'_> {
    type Outcome = PieceOutcome;

    fn needs_text(outcome: &PieceOutcome) -> bool {
        outcome.runs.iter().any(|run| matches!(run, RecordRun::Deferred { .. }))
    }

    fn work(&mut self, lines: &mut Lines, outcome: &mut PieceOutcome) {
        with_best_instructions(
            #[inline(always)]
            || self.take_all(lines, outcome),
        );
        if let Some(unwritten) = self.handler.unwritten().filter(|_| lines.ends_block()) {
            std::mem::swap(unwritten, outcome.unwritten.get_or_insert_default());
        }
    }
}
