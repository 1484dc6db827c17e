//! The blocks of a packed scan as selected lines, with a cache, and threads that read ahead.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::sync::OnceLock;

use super::ages::Ages;
use super::options::ReadOptions;
use super::selector::Selector;
use crate::dirs::Entry;
use crate::dirs::format::{self, Fields};
use crate::dirs::packed::container::{Blocks, Kind};
use crate::dirs::parsed::LineStore;
use crate::filter::vector::with_best_instructions;
use crate::filter::{PADDING, Result, threads};

/// A ranking walks more than once, and comes back to the same blocks.
const CACHE_BYTES: usize = 48 << 20;
/// Starting the threads costs about as much as a fifth of one block.
const MOST_AHEAD_PER_THREAD: u64 = 8;

/// A block of text, and what the options leave of its lines.
#[derive(Default)]
pub struct SelectedLines {
    text: Vec<u8>,
    store: LineStore,
    /// For each line in the store, how many lines of the block come before it.
    numbers: Vec<u32>,
    line_count: u32,
}

/// Calls `take` with each line of a block. It gives `None` if one is damaged.
#[inline(always)]
pub fn parse_block(padded: &[u8], mut take: impl FnMut(Fields) -> Option<()>) -> Option<()> {
    let mut rest = padded;
    while rest.len() > PADDING {
        let (fields, length) = format::parse_plain_line(rest).or_else(|| {
            let length = memchr::memchr(b'\n', rest)?;
            let line = crate::filter::Line { raw: &rest[..length], number: 0, terminated: true };
            Some((format::parse_line(line.text(), true).ok()?, length))
        })?;
        take(fields)?;
        rest = rest.get(length + 1..)?;
    }
    Some(())
}

/// A block, and after it the zeros that let a parser look at whole windows.
pub fn read_padded(blocks: &Blocks, kind: Kind, number: u64) -> Option<Vec<u8>> {
    let mut text = blocks.read(kind, number)?;
    text.extend([0; PADDING]);
    Some(text)
}

impl SelectedLines {
    fn read(blocks: &Blocks, number: u64, mut selector: Selector) -> Option<SelectedLines> {
        let mut lines =
            SelectedLines { text: read_padded(blocks, Kind::Text, number)?, ..Default::default() };
        let SelectedLines { text, store, numbers, line_count } = &mut lines;
        with_best_instructions(
            #[inline(always)]
            || {
                parse_block(text, |fields| {
                    let mut put = |entry: Entry| {
                        store.push(text, entry);
                        numbers.push(*line_count);
                    };
                    selector.take(&fields, &mut put).ok().map(|()| *line_count += 1)
                })
            },
        )?;
        Some(lines)
    }

    /// The selected ones among some of the block's lines, each with its number in the block.
    /// It gives `None` if the block does not have those lines.
    pub fn among(&self, lines: Range<u64>) -> Option<impl Iterator<Item = (u64, Entry<'_>)>> {
        let position = |line| self.numbers.partition_point(|&number| u64::from(number) < line);
        let (positions, parsed) = (position(lines.start)..position(lines.end), self.store.lines(&self.text));
        (lines.end <= self.line_count.into())
            .then(|| positions.map(move |at| (self.numbers[at].into(), parsed.get(at))))
    }
}

/// Reads the blocks of text that a walk asks for.
pub struct TextCache<'a> {
    options: &'a ReadOptions,
    ages: Ages,
    /// The oldest comes first.
    cached: RefCell<VecDeque<(u64, Rc<SelectedLines>)>>,
    bytes: Cell<usize>,
    /// The blocks that were read one after another, up to the latest.
    streak: RefCell<Range<u64>>,
}

impl<'a> TextCache<'a> {
    pub fn new(options: &'a ReadOptions, ages: Ages) -> Self {
        TextCache {
            options,
            ages,
            cached: RefCell::default(),
            bytes: Cell::new(0),
            streak: RefCell::default(),
        }
    }

    /// It gives `None` if the block is damaged. `end` is the first block that does not hold sums.
    pub fn get(&self, blocks: &Blocks, number: u64, end: u64) -> Option<Rc<SelectedLines>> {
        let find =
            || self.cached.borrow().iter().rfind(|entry| entry.0 == number).map(|entry| entry.1.clone());
        find().or_else(|| {
            self.read(blocks, self.worth_reading(number, end)).ok()?;
            find()
        })
    }

    /// The longer a walk has gone straight on, the further it is likely to.
    fn worth_reading(&self, number: u64, end: u64) -> Range<u64> {
        let mut streak = self.streak.borrow_mut();
        if streak.end != number {
            streak.start = number;
        }
        let most =
            if self.options.threads > 1 { MOST_AHEAD_PER_THREAD * self.options.threads as u64 } else { 1 };
        streak.end = number.saturating_add((number - streak.start).clamp(1, most)).min(end);
        number..streak.end
    }

    fn read(&self, blocks: &Blocks, numbers: Range<u64>) -> Result<()> {
        let slots = Vec::from_iter(numbers.clone().map(|_| OnceLock::new()));
        let (options, ages) = (self.options, &self.ages);
        threads::for_each(options.threads, slots.len(), &|at| {
            let selector = Selector::new(options, ages.clone());
            slots[at].get_or_init(|| SelectedLines::read(blocks, numbers.start + at as u64, selector));
            Ok(())
        })?;
        let size = |lines: &SelectedLines| lines.text.len() * 2 + lines.numbers.len() * 48;
        let mut cached = self.cached.borrow_mut();
        while self.bytes.get() > CACHE_BYTES
            && let Some((_, oldest)) = cached.pop_front()
        {
            self.bytes.update(|bytes| bytes - size(&oldest));
        }
        for (number, lines) in
            numbers.zip(slots).filter_map(|(number, slot)| Some((number, slot.into_inner()??)))
        {
            self.bytes.update(|bytes| bytes + size(&lines));
            cached.push_back((number, lines.into()));
        }
        Ok(())
    }
}
