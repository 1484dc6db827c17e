//! The answer to a question: its rows, each beside the same row of the old scan, in some order.

use std::collections::HashMap;
use std::sync::Arc;

pub use super::shelf::Figures;
use super::shelf::{Shelf, Slot};
use crate::dirs::Column;
use crate::rank::Totals;
use crate::rank::caveats::Caveats;

/// The slot of a row that one of the two scans lacks.
const NO_SLOT: Slot = Slot::MAX;

/// What the rows are sorted by. Names are in rising order; all else has the largest or newest first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SortKey {
    Size,
    Change,
    Files,
    Used,
    Name,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Order {
    pub key: SortKey,
    pub is_reversed: bool,
    /// The column that is shown as the size.
    pub size: Column,
}

/// What there is to say of a row, besides its figures.
#[derive(Clone, Default)]
pub struct Remark {
    /// A word or two, for the end of the row's line.
    pub label: String,
    /// Whole clauses, which are shown while the cursor is on the row.
    pub clauses: Vec<String>,
    pub is_grave: bool,
}

/// One row, with its figures in both scans.
pub struct Entry<'a> {
    pub name: &'a [u8],
    /// The figures in the new scan, or `None` if only the old scan has the row.
    pub now: Option<Figures<'a>>,
    /// The figures in the old scan, or `None` if that lacks the row or there is no old scan.
    pub before: Option<Figures<'a>>,
}

impl Entry<'_> {
    pub fn sums(&self) -> Totals {
        self.now.unwrap_or_default().sums
    }

    pub fn change(&self) -> Totals {
        let (now, before) = (self.sums(), self.before.unwrap_or_default().sums);
        std::array::from_fn(|column| now[column] - before[column])
    }

    /// The figures of the latest scan that has the row.
    pub fn latest(&self) -> Figures<'_> {
        self.now.or(self.before).unwrap_or_default()
    }
}

/// The rows of an answer, in the order of their names, and what is said about them.
#[derive(Default)]
pub struct Table {
    /// The new scan's rows, and the old one's.
    shelves: [Shelf; 2],
    pairs: Vec<[Slot; 2]>,
    /// The sums of the directory, whether rows hold them or not.
    pub total: Totals,
    /// The directory's sums in the old scan, if that was asked too.
    pub total_before: Option<Totals>,
    /// In each column, the most that one row has, and the most by which one has changed.
    pub largest: Totals,
    pub largest_change: Totals,
    /// The length in bytes of the longest owner, and of the longest name.
    pub longest: [usize; 2],
    /// Keyed by the name of the row.
    pub remarks: HashMap<Vec<u8>, Remark>,
    /// Whether a row that one scan lacks is new or gone. Under a filter it may only have changed its tags.
    pub tells_what_is_new: bool,
    /// Finds the caveats for a file that only one of the two scans names.
    pub file_caveats: Option<Caveats>,
    /// A sentence on what the rows are.
    pub caption: Option<String>,
    /// The warnings and notes that `dirtop` would print.
    pub messages: Vec<String>,
    /// Whether a higher limit would give more rows.
    pub has_more: bool,
    /// Whether the table has only the sums so far, and owners and last use are still to come.
    pub is_draft: bool,
}

impl Table {
    /// Pairs the rows that have the same name.
    pub(super) fn new(mut shelves: [Shelf; 2]) -> Table {
        let [mut now, mut before] =
            shelves.each_mut().map(|shelf| shelf.take_slots_by_name().into_iter().peekable());
        let mut pairs = Vec::with_capacity(now.len().max(before.len()));
        loop {
            let names =
                [(0, now.peek()), (1, before.peek())].map(|(side, slot)| Some(shelves[side].name(*slot?)));
            let Some(first) = names.into_iter().flatten().min() else { break };
            let slots =
                [now.next_if(|_| names[0] == Some(first)), before.next_if(|_| names[1] == Some(first))];
            pairs.push(slots.map(|slot| slot.unwrap_or(NO_SLOT)));
        }
        let mut table = Table { shelves, pairs, ..Table::default() };
        let (mut largest, mut largest_change, mut longest) = ([0; 3], [0; 3], [0; 2]);
        for entry in table.entries() {
            for (most, sums) in [(&mut largest, entry.sums()), (&mut largest_change, entry.change())] {
                most.iter_mut().zip(sums).for_each(|(most, sum)| *most = sum.abs().max(*most));
            }
            longest = [entry.latest().owner.len().max(longest[0]), entry.name.len().max(longest[1])];
        }
        (table.largest, table.largest_change, table.longest) = (largest, largest_change, longest);
        table
    }

    fn entry(&self, number: usize) -> Entry<'_> {
        let figures = |side: usize| {
            Some(self.pairs[number][side])
                .filter(|&slot| slot != NO_SLOT)
                .map(|slot| self.shelves[side].get(slot))
        };
        let (now, before) = (figures(0), figures(1));
        Entry { name: now.or(before).unwrap_or_default().name, now, before }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.pairs.len()).map(|number| self.entry(number))
    }

    fn name_of(&self, pair: [Slot; 2]) -> &[u8] {
        let side = usize::from(pair[0] == NO_SLOT);
        self.shelves[side].name(pair[side])
    }

    /// About how many bytes of memory the table takes.
    pub fn size(&self) -> usize {
        let remarks = self.remarks.len() * 256;
        self.shelves.iter().map(Shelf::size).sum::<usize>() + size_of_val(&self.pairs[..]) + remarks + 1024
    }
}

/// A table in the order in which it is shown.
pub struct Listing {
    pub table: Arc<Table>,
    pub order: Order,
    /// For each position on the screen, the number of its row in the table.
    numbers: Vec<u32>,
}

impl Listing {
    /// Rows that tie are in the order of their names.
    pub fn sorted(table: Arc<Table>, order: Order) -> Listing {
        let weight = |entry: &Entry| match order.key {
            // In a diff, as in dirtop, a large loss ranks with a large gain.
            SortKey::Size => order.size.of(&entry.sums()).abs(),
            SortKey::Files => Column::Files.of(&entry.sums()).abs(),
            // The rows that did not change are between the gains and the losses, the largest first.
            SortKey::Change => match order.size.of(&entry.change()) {
                0 => order.size.of(&entry.sums()),
                gain @ 1.. => gain + order.size.of(&table.largest),
                loss => loss,
            },
            SortKey::Used => entry.latest().last_used.map_or(0, |month| month.0.into()),
            SortKey::Name => 0,
        };
        // A key is three `u32`, in 12 bytes, since a `(u64, u32)` would be padded to 16.
        let mut keys = Vec::from_iter(table.entries().zip(0..).map(|(entry, number)| {
            let rank = (i128::from(i64::MAX) - weight(&entry)).clamp(0, u64::MAX.into()) as u64;
            [(rank >> 32) as u32, rank as u32, number]
        }));
        keys.sort_unstable_by_key(|&[high, low, number]| (u64::from(high) << 32 | u64::from(low), number));
        let mut numbers = Vec::from_iter(keys.into_iter().map(|[.., number]| number));
        numbers.shrink_to_fit();
        if order.is_reversed {
            numbers.reverse();
        }
        Listing { table, order, numbers }
    }

    pub fn row_count(&self) -> usize {
        self.numbers.len()
    }

    pub fn entry(&self, position: usize) -> Option<Entry<'_>> {
        self.numbers.get(position).map(|&number| self.table.entry(number as usize))
    }

    pub fn name(&self, position: usize) -> &[u8] {
        self.table.name_of(self.table.pairs[self.numbers[position] as usize])
    }

    /// The first position from `start` on whose name passes the test. It goes round, and with -1 backward.
    pub fn find(&self, start: isize, direction: isize, passes: impl Fn(&[u8]) -> bool) -> Option<usize> {
        const NEARBY: usize = 4096;
        let count = self.row_count() as isize;
        let mut positions = (0..count).map(|step| (start + step * direction).rem_euclid(count) as usize);
        positions.by_ref().take(NEARBY).find(|&position| passes(self.name(position))).or_else(|| {
            // Millions of names are read many times sooner in the order in which they lie in memory.
            let passed =
                Vec::from_iter(self.table.pairs.iter().map(|&pair| passes(self.table.name_of(pair))));
            positions.find(|&position| passed[self.numbers[position] as usize])
        })
    }

    pub fn position_of(&self, name: &[u8]) -> Option<usize> {
        let number = self.table.pairs.binary_search_by(|&pair| self.table.name_of(pair).cmp(name)).ok()?;
        self.numbers.iter().position(|&other| other as usize == number)
    }
}
