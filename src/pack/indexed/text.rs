//! The text of a packed scan as selected lines.
//!
//! A ranking passes over most parts, and needs only a few runs of lines. Then just those are parsed. A walk that goes
//! straight on needs every line, and other threads unpack and parse the blocks ahead of it.

use std::collections::VecDeque;
use std::ops::Range;

use super::projection::Needs;
use crate::dirs::format::{self, LineFields};
use crate::dirs::parsed::LineStore;
use crate::dirs::{SumsLine, path};
use crate::io::PADDING;
use crate::io::threads::OrderedMap;
use crate::pack::container::{BlockKind, Blocks};
use crate::pack::listing::Part;
use crate::select::selector::Selector;
use crate::text::Line;

const MOST_BLOCKS_AHEAD_PER_THREAD: u64 = 8;

/// Once a walk has needed this many more blocks than it has passed over, it is taken to need every line.
const LEAST_STREAK: u64 = 6;
const LONGEST_STREAK: u64 = 64;

/// Some lines that follow each other in one block, by their numbers in it.
#[derive(Clone)]
pub struct TextRun {
    pub block: u64,
    pub lines: Range<u64>,
}

const ALL_LINES: Range<u64> = 0..u64::MAX;

impl TextRun {
    pub fn of(part: &Part) -> TextRun {
        TextRun { block: part.block, lines: part.skip..part.skip + part.lines }
    }
}

/// Calls `take` with some lines of a block that has its padding. It gives `None` if one is damaged or missing.
#[inline(always)]
pub fn for_each_line<'t>(
    block: &'t [u8],
    lines: &Range<u64>,
    needs: &Needs,
    mut take: impl FnMut(LineFields<'t>) -> Option<()>,
) -> Option<()> {
    let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', block).map(|end| end + 1));
    let mut rest = &block[starts.nth(lines.start.try_into().ok()?)?..];
    // The tags were checked when they were packed, so they need not be split unless they matter.
    let drops_tags =
        needs.view.is_none() && !needs.options.keeps_tag("file") && needs.options.exclusions.is_empty();
    for _ in lines.clone() {
        if rest.len() <= PADDING {
            return (*lines == ALL_LINES).then_some(());
        }
        let (fields, length) = format::parse_plain_line(rest).or_else(|| {
            let line = Line { raw: &rest[..memchr::memchr(b'\n', rest)?], number: 0, terminated: true };
            Some((format::parse_line(line.text(), true).ok()?, line.raw.len()))
        })?;
        take(LineFields { tags: if drops_tags { b"" } else { fields.tags }, ..fields })?;
        rest = rest.get(length + 1..)?;
    }
    Some(())
}

/// A block of text, and what the options leave of some of its lines. Its memory is used again for other blocks.
#[derive(Default)]
pub struct SelectedLines {
    block: Option<u64>,
    text: Vec<u8>,
    /// The lines that have been parsed.
    parsed: Range<u64>,
    store: LineStore,
    /// For each line in the store, its number in the block.
    numbers: Vec<u32>,
}

impl SelectedLines {
    /// Gives `None` if the block is damaged.
    fn read(&mut self, run: &TextRun, blocks: &Blocks, selector: &mut Selector, needs: &Needs) -> Option<()> {
        let SelectedLines { block, text, parsed, store, numbers } = self;
        *parsed = 0..0;
        store.clear();
        numbers.clear();
        if block.take() != Some(run.block) {
            blocks.read_padded(BlockKind::Text, run.block, text)?;
        }
        let (mut number, mut last_path) = (run.lines.start, None::<std::borrow::Cow<[u8]>>);
        for_each_line(text, &run.lines, needs, |fields| {
            number += 1;
            // Without tags, a directory's lines are one, which leaves the main thread less to do.
            if fields.tags.is_empty()
                && last_path.as_ref().is_some_and(|last| path::equal(last, &fields.path))
            {
                store.add_to_last(&fields.sums);
                return Some(());
            }
            let stored = numbers.len();
            let mut put = |entry: SumsLine| {
                store.push(text, entry);
                numbers.push(number as u32 - 1);
            };
            selector.take(&fields, &mut put).ok()?;
            let may_be_joined =
                needs.view.is_none() && needs.options.exclusions.is_empty() && fields.tags.is_empty();
            last_path = (may_be_joined && numbers.len() > stored).then_some(fields.path);
            Some(())
        })?;
        (*block, *parsed) = (Some(run.block), run.lines.start..number);
        Some(())
    }

    fn has(&self, run: &TextRun) -> bool {
        self.block == Some(run.block)
            && self.parsed.start <= run.lines.start
            && run.lines.end <= self.parsed.end
    }
}

/// Makes the work of one thread that reads ahead.
pub fn block_reader<'a>(
    blocks: &'a Blocks,
    needs: &'a Needs,
) -> impl FnMut((u64, SelectedLines)) -> SelectedLines {
    let mut selector = Selector::new(needs.options, needs.ages.clone());
    move |(block, mut lines)| {
        // A damaged block is left empty, and is tried again if it is needed.
        lines.read(&TextRun { block, lines: ALL_LINES }, blocks, &mut selector, needs);
        lines
    }
}

/// Reads the runs that one walk asks for, in rising order.
pub struct TextReader<'a> {
    pub blocks: &'a Blocks,
    pub needs: &'a Needs<'a>,
    selector: Selector<'a>,
    /// The first block that does not hold sums.
    end: u64,
    current: SelectedLines,
    readers: OrderedMap<'a, (u64, SelectedLines), SelectedLines>,
    /// The blocks that the readers have been given.
    ahead: VecDeque<u64>,
    spare: Vec<SelectedLines>,
    /// The block that was asked for last, and the streak: recent blocks that were needed, less those passed over.
    latest: u64,
    streak: u64,
}

impl<'a> TextReader<'a> {
    pub fn new(
        (blocks, needs): (&'a Blocks, &'a Needs<'a>),
        end: u64,
        readers: OrderedMap<'a, (u64, SelectedLines), SelectedLines>,
    ) -> Self {
        let (selector, (current, ahead, spare)) =
            (Selector::new(needs.options, needs.ages.clone()), Default::default());
        TextReader { blocks, needs, selector, end, current, readers, ahead, spare, latest: 0, streak: 0 }
    }

    /// The selected lines of a run, each with its position in the run, or `None` if its block is damaged.
    pub fn lines(&mut self, run: &TextRun) -> Option<impl Iterator<Item = (u64, SumsLine<'_>)>> {
        if run.block != self.latest {
            self.streak =
                (self.streak + 2).saturating_sub(run.block.abs_diff(self.latest)).min(LONGEST_STREAK);
            self.latest = run.block;
            self.read_ahead(run.block);
        }
        if !self.current.has(run) {
            self.current.read(run, self.blocks, &mut self.selector, self.needs)?;
        }
        let SelectedLines { text, store, numbers, .. } = &self.current;
        let (position, first) =
            (|line| numbers.partition_point(|&number| u64::from(number) < line), run.lines.start);
        let positions = position(first)..position(run.lines.end);
        Some(positions.map(move |at| (u64::from(numbers[at]) - first, store.lines(text).get(at))))
    }

    fn read_ahead(&mut self, block: u64) {
        if self.streak >= LEAST_STREAK {
            // The longer a walk has gone straight on, the further it is likely to.
            let count =
                (self.streak / 2).min(MOST_BLOCKS_AHEAD_PER_THREAD * self.needs.options.threads as u64);
            for next in self.ahead.back().map_or(block, |last| block.max(last + 1))
                ..self.end.min(block.saturating_add(count))
            {
                self.readers.push((next, self.spare.pop().unwrap_or_default()));
                self.ahead.push_back(next);
            }
        }
        while self.ahead.front().is_some_and(|&next| next <= block) {
            self.ahead.pop_front();
            let next = self.readers.pop().expect("each block ahead has a result");
            self.spare.push(std::mem::replace(&mut self.current, next));
        }
    }
}
