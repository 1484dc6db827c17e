//! The answer to a question: its rows, each beside the same row of the old scan, in some order.

use std::collections::HashMap;
use std::sync::Arc;

use super::shelf::{Figures, RowOffset, Shelf};
use crate::change::tape::TapeChange;
use crate::dirs::{Column, Totals};
use crate::rank::caveats::Caveats;
use crate::text::calendar::Month;

/// The offset of a row that one of the two scans lacks.
const NO_ROW: RowOffset = RowOffset::MAX;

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
pub struct RowOrder {
    pub key: SortKey,
    pub is_reversed: bool,
    /// The column that is shown as the size.
    pub size: Column,
}

/// What there is to say of a row, besides its figures.
#[derive(Clone, Default)]
pub struct RowRemark {
    /// A word or two, for the end of the row's line.
    pub label: String,
    /// Whole clauses, which are shown while the cursor is on the row.
    pub clauses: Vec<String>,
    pub is_grave: bool,
}

/// One row, with its figures in both scans.
pub struct PairedRow<'a> {
    pub name: &'a [u8],
    /// The figures in the new scan, or `None` if only the old scan has the row.
    pub now: Option<Figures<'a>>,
    /// The figures in the old scan, or `None` if that lacks the row or there is no old scan.
    pub before: Option<Figures<'a>>,
    /// The part of the change that only came from tape or went there.
    pub tape: TapeChange,
}

impl PairedRow<'_> {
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

/// The rows that one scan gives, and what is said about them. [`RowTable::paired_with`] makes an answer of them.
#[derive(Default)]
pub struct RowTable {
    pub(super) shelf: Shelf,
    /// The old scan's rows, or the diff's.
    pub(super) other_shelf: Shelf,
    pub(super) has_diff: bool,
    /// In the order of their names.
    pub(super) pairs: Vec<[RowOffset; 2]>,
    /// The sums of the directory, whether rows hold them or not.
    pub total: Totals,
    /// The directory's sums in the old scan, if that was asked too.
    pub total_before: Option<Totals>,
    pub total_tape: TapeChange,
    /// In each column, the most that one row has, and the most by which one has changed.
    pub largest: Totals,
    pub largest_change: Totals,
    /// The length in bytes of the longest owner, and of the longest name.
    pub longest: [usize; 2],
    /// Whether the list has given any row that is no directory.
    pub has_listed_files: bool,
    /// What the row without a name is called, if not as usual.
    pub rest_name: Option<&'static str>,
    /// Keyed by the name of the row.
    pub remarks: HashMap<Vec<u8>, RowRemark>,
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

impl RowTable {
    /// Pairs the rows that have the same name.
    pub(super) fn paired_with(self, other_shelf: Shelf, has_diff: bool) -> RowTable {
        let mut shelves = [self.shelf, other_shelf];
        let [mut now, mut before] =
            shelves.each_mut().map(|shelf| shelf.take_offsets_by_name().into_iter().peekable());
        let mut pairs = Vec::with_capacity(now.len().max(before.len()));
        loop {
            let names = [(0, now.peek()), (1, before.peek())]
                .map(|(side, offset)| Some(shelves[side].name(*offset?)));
            let Some(first) = names.into_iter().flatten().min() else { break };
            let offsets =
                [now.next_if(|_| names[0] == Some(first)), before.next_if(|_| names[1] == Some(first))];
            pairs.push(offsets.map(|offset| offset.unwrap_or(NO_ROW)));
        }
        let [shelf, other_shelf] = shelves;
        let table = RowTable { shelf, other_shelf, has_diff, pairs, ..self };
        let (mut largest, mut largest_change, mut longest) = ([0; 3], [0; 3], [0; 2]);
        let mut has_listed_files = false;
        for entry in table.entries() {
            has_listed_files |= entry.latest().listed.is_some_and(|listed| listed.kind != b'd');
            for (most, sums) in [(&mut largest, entry.sums()), (&mut largest_change, entry.change())] {
                most.iter_mut().zip(sums).for_each(|(most, sum)| *most = sum.abs().max(*most));
            }
            longest = [entry.latest().owner.len().max(longest[0]), entry.name.len().max(longest[1])];
        }
        RowTable { largest, largest_change, longest, has_listed_files, ..table }
    }

    fn entry(&self, number: usize) -> PairedRow<'_> {
        let figures = |shelf, offset| (offset != NO_ROW).then(|| Shelf::get(shelf, offset));
        let [now, other] = self.pairs[number];
        let (now, other) = (figures(&self.shelf, now), figures(&self.other_shelf, other));
        let before = match (now, other) {
            (Some(now), None) if self.has_diff || now.is_only_listed() => Some(now),
            (_, Some(change)) if self.has_diff => {
                let sums = std::array::from_fn(|at| now.unwrap_or_default().sums[at] - change.sums[at]);
                (sums != [0; 3] || change.sums == [0; 3]).then_some(Figures { sums, ..change })
            }
            _ => other,
        };
        let Figures { name, tape, .. } = other.or(now).unwrap_or_default();
        PairedRow { name, now, before, tape }
    }

    pub fn entries(&self) -> impl Iterator<Item = PairedRow<'_>> {
        (0..self.pairs.len()).map(|number| self.entry(number))
    }

    fn name_of(&self, [now, other]: [RowOffset; 2]) -> &[u8] {
        if now == NO_ROW { self.other_shelf.name(other) } else { self.shelf.name(now) }
    }

    /// About how many bytes of memory the table takes.
    pub fn size(&self) -> usize {
        let remarks = self.remarks.len() * 256;
        self.shelf.size() + self.other_shelf.size() + size_of_val(&self.pairs[..]) + remarks + 1024
    }
}

/// A table in the order in which it is shown.
pub struct SortedRows {
    pub table: Arc<RowTable>,
    pub order: RowOrder,
    /// For each position on the screen, the number of its row in the table.
    numbers: Vec<u32>,
}

impl SortedRows {
    /// Rows that tie are in the order of their names.
    pub fn sorted(table: Arc<RowTable>, order: RowOrder) -> SortedRows {
        let weight = |entry: &PairedRow| match order.key {
            // In a diff, as in dirtop, a large loss ranks with a large gain.
            SortKey::Size => order.size.of(&entry.sums()).abs(),
            SortKey::Files => Column::Files.of(&entry.sums()).abs(),
            // The rows that did not change are between the gains and the losses, the largest first.
            SortKey::Change => match order.size.of(&entry.change()) {
                // A loss of what was on tape only frees no disk, and is a loss all the same.
                0 if entry.tape.gone_bytes > 0 => -1,
                0 => order.size.of(&entry.sums()),
                gain @ 1.. => gain + order.size.of(&table.largest),
                loss => loss,
            },
            SortKey::Used => {
                let Figures { listed, last_used, .. } = entry.latest();
                listed.and_then(|it| it.used).or(last_used.map(Month::start)).unwrap_or(i64::MIN).into()
            }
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
        SortedRows { table, order, numbers }
    }

    pub fn row_count(&self) -> usize {
        self.numbers.len()
    }

    pub fn entry(&self, position: usize) -> Option<PairedRow<'_>> {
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
