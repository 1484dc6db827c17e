//! The text of a packed scan as selected lines, with a cache, and threads that read ahead.
//!
//! A ranking passes over most subtrees, and needs only short runs of lines between them. Then just those runs
//! are parsed, and the threads take the next ones of the same listing. A walk that goes straight on needs
//! every line, and the threads take the next whole blocks.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Mutex, OnceLock};

use hashbrown::HashMap;

use super::container::{Blocks, Kind};
use crate::dirs::format::Fields;
use crate::dirs::parsed::LineStore;
use crate::dirs::{Entry, format};
use crate::io::threads::lock;
use crate::io::{PADDING, threads};
use crate::select::ReadOptions;
use crate::select::ages::Ages;
use crate::select::selector::Selector;
use crate::text::vector::with_best_instructions;

/// Parsed lines are cached, since a ranking walks more than once and comes back to the same lines.
const CACHE_BYTES: usize = 64 << 20;
/// How many runs a thread reads ahead. Starting the threads costs about a fifth of one block, so they take many.
const MOST_AHEAD_PER_THREAD: usize = 16;
/// Once a walk has needed this many more blocks than it has passed over, it is taken to need every line.
const LEAST_STREAK: u64 = 6;
const LONGEST_STREAK: u64 = 64;

/// Some lines that follow each other in one block, by their numbers in it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Run {
    pub block: u64,
    pub lines: Range<u64>,
}

impl Run {
    fn whole(block: u64) -> Run {
        Run { block, lines: 0..u64::MAX }
    }
}

/// What the options leave of a run.
#[derive(Default)]
pub struct SelectedLines {
    store: LineStore,
    /// For each line in the store, its number in the block.
    numbers: Vec<u32>,
    /// The number after that of the run's last line.
    end: u32,
    /// About how many bytes of memory these lines take.
    size: usize,
}

/// Calls `take` with each line of a block. It gives `None` if one is damaged.
#[inline(always)]
pub fn parse_block<'t>(padded: &'t [u8], mut take: impl FnMut(Fields<'t>) -> Option<()>) -> Option<()> {
    let mut rest = padded;
    while rest.len() > PADDING {
        let (fields, length) = format::parse_plain_line(rest).or_else(|| {
            let length = memchr::memchr(b'\n', rest)?;
            let line = crate::text::Line { raw: &rest[..length], number: 0, terminated: true };
            Some((format::parse_line(line.text(), true).ok()?, length))
        })?;
        take(fields)?;
        rest = rest.get(length + 1..)?;
    }
    Some(())
}

impl SelectedLines {
    /// `text` is the run's block, with padding.
    fn read(
        text: &[u8],
        lines: &Range<u64>,
        mut selector: Selector,
        drops_tags: bool,
    ) -> Option<SelectedLines> {
        let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
        let start = starts.nth(lines.start.try_into().ok()?)?;
        let count = (lines.end - lines.start).try_into().ok().filter(|_| lines.end != u64::MAX);
        let end = count.map_or(Some(text.len() - PADDING), |count: usize| starts.nth(count - 1))?;
        let mut selected = SelectedLines { end: lines.start as u32, size: 256, ..Default::default() };
        let SelectedLines { store, numbers, end: number, size } = &mut selected;
        let mut stored_path = None;
        with_best_instructions(
            #[inline(always)]
            || {
                parse_block(&text[start..end + PADDING], |mut fields| {
                    *number += 1;
                    // Without tags, a directory's lines are one, which leaves the main thread less to do.
                    if stored_path.as_ref() == Some(&fields.path) {
                        store.add_to_last(&fields.sums);
                        return Some(());
                    }
                    fields.tags = if drops_tags { b"" } else { fields.tags };
                    let stored = numbers.len();
                    let mut put = |entry: Entry| {
                        store.push(b"", entry);
                        numbers.push(*number - 1);
                        // Half is added for the spare capacity of the vectors.
                        *size += (entry.path.len() + entry.tags.len() + 44) * 3 / 2;
                    };
                    selector.take(&fields, &mut put).ok()?;
                    stored_path = (drops_tags && numbers.len() > stored).then_some(fields.path);
                    Some(())
                })
            },
        )?;
        Some(selected)
    }

    /// The selected lines among `lines`, each with its number in the block.
    /// It gives `None` if the block does not have those lines.
    pub fn among(&self, lines: Range<u64>) -> Option<impl Iterator<Item = (u64, Entry<'_>)>> {
        let position = |line| self.numbers.partition_point(|&number| u64::from(number) < line);
        let (positions, parsed) = (position(lines.start)..position(lines.end), self.store.lines(b""));
        (lines.end <= self.end.into())
            .then(|| positions.map(move |at| (self.numbers[at].into(), parsed.get(at))))
    }
}

/// Reads the lines that a walk asks for.
pub struct TextCache<'a> {
    options: &'a ReadOptions,
    ages: Ages,
    /// If no tag matters, the lines' tags need not be split. They were checked when they were packed.
    drops_tags: bool,
    /// The first block that does not hold sums.
    end: u64,
    cached: RefCell<HashMap<Run, Rc<SelectedLines>>>,
    oldest_first: RefCell<VecDeque<Run>>,
    bytes: Cell<usize>,
    /// The block that was asked for last, and the streak: recent blocks that were needed, less those passed over.
    streak: Cell<(u64, u64)>,
    /// Fresh memory for each block would cost as much as unpacking it.
    spare_buffers: Mutex<Vec<Vec<u8>>>,
}

impl<'a> TextCache<'a> {
    pub fn new(options: &'a ReadOptions, ages: Ages, drops_tags: bool, end: u64) -> Self {
        TextCache {
            options,
            ages,
            drops_tags,
            end,
            cached: RefCell::default(),
            oldest_first: RefCell::default(),
            bytes: Cell::new(0),
            streak: Cell::default(),
            spare_buffers: Mutex::default(),
        }
    }

    /// Gives lines that include the run, or `None` if its block is damaged. `later` are runs that will be needed.
    pub fn get(
        &self,
        blocks: &Blocks,
        run: &Run,
        later: impl Iterator<Item = Run>,
    ) -> Option<Rc<SelectedLines>> {
        let streak = self.extend_streak(run.block);
        self.find(run).or_else(|| {
            let ahead =
                if self.options.threads > 1 { MOST_AHEAD_PER_THREAD * self.options.threads } else { 0 };
            let runs = if streak < LEAST_STREAK {
                let missing = later.take(ahead).filter(|run| self.find(run).is_none());
                Vec::from_iter([run.clone()].into_iter().chain(missing))
            } else {
                // The longer a walk has gone straight on, the further it is likely to.
                (run.block..self.end).take((streak as usize / 2).min(ahead).max(1)).map(Run::whole).collect()
            };
            self.read(blocks, runs);
            self.find(run)
        })
    }

    fn find(&self, run: &Run) -> Option<Rc<SelectedLines>> {
        let cached = self.cached.borrow();
        cached.get(&Run::whole(run.block)).or_else(|| cached.get(run)).cloned()
    }

    fn extend_streak(&self, block: u64) -> u64 {
        let (latest, streak) = self.streak.get();
        let streak = match block.checked_sub(latest) {
            Some(0) => streak,
            Some(step) => (streak + 2).saturating_sub(step).min(LONGEST_STREAK),
            None => 0,
        };
        self.streak.set((block, streak));
        streak
    }

    fn read(&self, blocks: &Blocks, runs: Vec<Run>) {
        let slots = Vec::from_iter(runs.iter().map(|_| OnceLock::new()));
        let (options, ages, spare_buffers) = (self.options, &self.ages, &self.spare_buffers);
        let drops_tags = self.drops_tags;
        // No task fails: a damaged block only leaves its slot empty.
        let _ = threads::for_each(options.threads, runs.len(), &|at| {
            let mut text = lock(spare_buffers).pop().unwrap_or_default();
            let selector = Selector::new(options, ages.clone());
            let read = blocks.read_padded(Kind::Text, runs[at].block, &mut text);
            slots[at].get_or_init(|| {
                read.and_then(|()| SelectedLines::read(&text, &runs[at].lines, selector, drops_tags))
            });
            lock(spare_buffers).push(text);
            Ok(())
        });
        let (mut cached, mut oldest_first) = (self.cached.borrow_mut(), self.oldest_first.borrow_mut());
        while self.bytes.get() > CACHE_BYTES
            && let Some(oldest) = oldest_first.pop_front()
        {
            self.bytes.update(|bytes| bytes - cached.remove(&oldest).map_or(0, |lines| lines.size));
        }
        for (run, lines) in
            runs.into_iter().zip(slots).filter_map(|(run, slot)| Some((run, slot.into_inner()??)))
        {
            cached.entry(run.clone()).or_insert_with(|| {
                self.bytes.update(|bytes| bytes + lines.size);
                oldest_first.push_back(run);
                lines.into()
            });
        }
    }
}
