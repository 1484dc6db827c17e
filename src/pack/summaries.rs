//! Summaries: the sums of a subtree for each set of tags, which can stand in for its lines.

use crate::dirs::{Sums, add_to};
use crate::text::calendar::Month;
use crate::text::varint;
use crate::visit::steps::{push_sums, take_sums};

/// A reader holds a whole summary.
const MOST_ROWS: usize = 250_000;

/// Whether a tag has few values in any one subtree. All others but `file` are *fine*.
#[inline(always)]
pub fn is_coarse(tag: &[u8]) -> bool {
    matches!(
        tag,
        b"fileset"
            | b"gid"
            | b"group"
            | b"left_out"
            | b"pool"
            | b"state"
            | b"type"
            | b"uid"
            | b"used"
            | b"user"
    )
}

/// Which tags a summary has. In a brief view, lines that differ only in `used` are one row with the latest
/// month, which is all that most questions need.
#[derive(Clone, Copy, PartialEq)]
pub enum SummaryView {
    BriefCoarse,
    Coarse,
    BriefFine,
    Fine,
}

/// A value for each [`SummaryView`].
pub type ByView<T> = [T; 4];

impl SummaryView {
    pub const ALL: ByView<SummaryView> =
        [SummaryView::BriefCoarse, SummaryView::Coarse, SummaryView::BriefFine, SummaryView::Fine];

    pub fn of(is_fine: bool, has_months: bool) -> SummaryView {
        SummaryView::ALL[2 * usize::from(is_fine) + usize::from(has_months)]
    }

    pub fn is_fine(self) -> bool {
        self as usize & 2 != 0
    }

    /// Whether a summary in this view can serve a reader who needs the other.
    pub fn covers(self, other: SummaryView) -> bool {
        self as usize & other as usize == other as usize
    }

    /// A summary is kept only if it has this many times fewer rows than `cost`, the lines and rows that a reader would
    /// need without it. So all summaries together are a small part of the scan, and yet a subtree without one is quick
    /// to sum from its parts. A smaller gain will do where `cost` is so high that a person would notice the wait.
    pub fn least_gain(self, cost: u64) -> u64 {
        match (self, cost) {
            (SummaryView::BriefCoarse, _) => 4,
            (SummaryView::Fine, _) => 16,
            (_, ..100_000) => 10,
            _ => 3,
        }
    }
}

/// The value of `used` as a number. Later months are greater, and an empty value is the greatest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Used(pub u32);

impl Used {
    pub const EMPTY: Used = Used((1 << MONTH_BITS) - 1);

    pub fn of(month: Month) -> Used {
        Used(month.0 as u32)
    }

    pub fn month(self) -> Option<Month> {
        (self != Used::EMPTY).then_some(Month(self.0 as i32))
    }
}

const MONTH_BITS: u32 = 18;
const SET_BITS: u32 = 23;

/// The numbers of a coarse set of tags and of a fine one, and a month. It sorts in that order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SummaryKey(u64);

impl SummaryKey {
    /// The number of a set for which the dictionary had no room.
    pub const NO_SET: u32 = (1 << SET_BITS) - 1;

    #[inline]
    pub fn new(coarse: u32, fine: u32, used: Used) -> SummaryKey {
        SummaryKey((u64::from(coarse) << SET_BITS | u64::from(fine)) << MONTH_BITS | u64::from(used.0))
    }

    pub fn coarse(self) -> u32 {
        (self.0 >> (SET_BITS + MONTH_BITS)) as u32
    }

    pub fn fine(self) -> u32 {
        (self.0 >> MONTH_BITS) as u32 & SummaryKey::NO_SET
    }

    pub fn used(self) -> Used {
        Used(self.0 as u32 & Used::EMPTY.0)
    }
}

#[derive(Clone, Copy)]
pub struct KeyedSums {
    pub key: SummaryKey,
    pub sums: Sums,
}

/// One view's summary in the making.
pub struct SummaryDraft {
    /// It is `None` if there can be no summary: it would be too long, or has a set without a number.
    rows: Option<Vec<KeyedSums>>,
    /// The summary cannot have fewer rows than this.
    least_rows: usize,
}

impl Default for SummaryDraft {
    fn default() -> Self {
        SummaryDraft { rows: Some(Vec::new()), least_rows: 0 }
    }
}

impl SummaryDraft {
    /// The drafts for some lines. Each is made from the shortest that has its tags.
    pub fn of_lines(lines: &[KeyedSums]) -> ByView<SummaryDraft> {
        let merged = |view: SummaryView, mut rows: Vec<KeyedSums>| {
            merge(view, &mut rows);
            rows
        };
        let fine = merged(SummaryView::Fine, lines.to_vec());
        let without_fine =
            |row: &KeyedSums| KeyedSums { key: SummaryKey::new(row.key.coarse(), 0, row.key.used()), ..*row };
        let coarse = merged(SummaryView::Coarse, fine.iter().map(without_fine).collect());
        let (brief_coarse, brief_fine) =
            (merged(SummaryView::BriefCoarse, coarse.clone()), merged(SummaryView::BriefFine, fine.clone()));
        [brief_coarse, coarse, brief_fine, fine].map(|rows| {
            let is_numbered = rows
                .iter()
                .all(|row| row.key.coarse() != SummaryKey::NO_SET && row.key.fine() != SummaryKey::NO_SET);
            SummaryDraft { least_rows: rows.len(), rows: is_numbered.then_some(rows) }
        })
    }

    pub fn absorb(&mut self, view: SummaryView, other: SummaryDraft) {
        self.least_rows = self.least_rows.max(other.least_rows);
        self.rows = self.rows.take().zip(other.rows).map(|(mut longer, mut shorter)| {
            if longer.len() < shorter.len() {
                std::mem::swap(&mut longer, &mut shorter);
            }
            longer.append(&mut shorter);
            longer
        });
        if self.rows.as_ref().is_some_and(|rows| rows.len() > 2 * self.least_rows + MOST_ROWS / 2) {
            self.merge(view);
        }
    }

    fn merge(&mut self, view: SummaryView) {
        let Some(rows) = self.rows.as_mut().filter(|rows| rows.len() > self.least_rows) else { return };
        merge(view, rows);
        self.least_rows = rows.len();
        self.rows.take_if(|rows| rows.len() > MOST_ROWS);
    }

    /// The block and the number of its rows, if those are at most `most_rows`.
    pub fn encode(&mut self, view: SummaryView, most_rows: u64) -> Option<(Vec<u8>, u64)> {
        let fits = |draft: &SummaryDraft| draft.least_rows as u64 <= most_rows;
        fits(self).then(|| self.merge(view))?;
        let (rows, mut block, mut last) =
            (self.rows.as_ref().filter(|_| fits(self))?, Vec::new(), SummaryKey(0));
        for &KeyedSums { key, ref sums } in rows {
            let step = |number: fn(SummaryKey) -> u32| i64::from(number(key)) - i64::from(number(last));
            for step in [step(SummaryKey::coarse), step(SummaryKey::fine), step(|key| key.used().0)] {
                varint::push_signed(&mut block, step);
            }
            push_sums(&mut block, sums);
            last = key;
        }
        Some((block, rows.len() as u64))
    }
}

/// Leaves one row for each key of the view. The rows are mostly sorted runs, which the stable sort makes use of.
fn merge(view: SummaryView, rows: &mut Vec<KeyedSums>) {
    let ignored_bits = if view.covers(SummaryView::Coarse) { 0 } else { MONTH_BITS };
    rows.sort_by_key(|row| row.key);
    rows.dedup_by(|next, kept| {
        let is_same = next.key.0 >> ignored_bits == kept.key.0 >> ignored_bits;
        if is_same {
            add_to(&mut kept.sums, &next.sums);
            kept.key = next.key;
        }
        is_same
    });
}

/// Calls `take` with each row of a block. It gives `None` if the block is damaged.
#[inline]
pub fn decode(mut block: &[u8], mut take: impl FnMut(KeyedSums) -> Option<()>) -> Option<()> {
    let mut numbers = [0i64; 3];
    for _ in 0..=MOST_ROWS {
        if block.is_empty() {
            return Some(());
        }
        for (number, bits) in numbers.iter_mut().zip([SET_BITS, SET_BITS, MONTH_BITS]) {
            *number = number.checked_add(varint::take_signed(&mut block)?).filter(|sum| sum >> bits == 0)?;
        }
        let key = SummaryKey::new(numbers[0] as u32, numbers[1] as u32, Used(numbers[2] as u32));
        take(KeyedSums { key, sums: take_sums(&mut block)? })?;
    }
    None
}
