//! What is cold in a subtree, and what could be deleted there, for every age at once.

use crate::dirs::Sums;
use crate::text::calendar::Month;
use crate::text::varint;

/// The series of the wholly cold subtrees. Each reason to delete something has one after it.
pub const COLD_SERIES: usize = 0;
pub const SERIES: usize = 6;

/// Some rows of a report, none of which is inside another. Those whose sums are all zero do not count.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Offered {
    pub count: i64,
    pub total: Sums,
    /// In each column, the most that one of the rows has.
    pub largest: Sums,
}

impl Offered {
    pub fn one(total: Sums) -> Offered {
        Offered { count: (total != [0; 3]).into(), total, largest: total }
    }

    /// The change that takes these rows away. Whatever replaces them is at least as large.
    pub fn withdrawn(&self) -> Offered {
        Offered {
            count: self.count.wrapping_neg(),
            total: self.total.map(i64::wrapping_neg),
            largest: [0; 3],
        }
    }

    /// Changes can be added in any order, so a sum may wrap on its way to one that fits.
    #[inline]
    pub fn absorb(&mut self, change: &Offered) {
        self.count = self.count.wrapping_add(change.count);
        for column in 0..3 {
            self.total[column] = self.total[column].wrapping_add(change.total[column]);
            self.largest[column] = self.largest[column].max(change.largest[column]);
        }
    }
}

/// How one series changes once a month counts as old. A step without a month always counts.
#[derive(Clone, Copy)]
pub struct Step {
    pub series: u8,
    pub month: Option<Month>,
    pub change: Offered,
}

/// Leaves one step for each series and month that has a change, in that order.
pub fn merge(steps: &mut Vec<Step>) {
    let key = |step: &Step| (step.series, step.month);
    steps.sort_unstable_by_key(key);
    steps.dedup_by(|next, kept| (key(next) == key(kept)).then(|| kept.change.absorb(&next.change)).is_some());
    steps.retain(|step| step.change != Offered::default());
}

/// Steps as a packed scan holds them. Few are ever looked at, so they are decoded only then.
#[derive(Clone)]
pub struct Steps(pub Box<[u8]>);

impl Steps {
    /// `rules` stands for all that the series of the reasons depend on. The steps must have been merged.
    pub fn encode(rules: u64, steps: &[Step]) -> Steps {
        let mut bytes = Vec::new();
        varint::push(&mut bytes, rules);
        for series in 0..SERIES as u8 {
            let of_series = || steps.iter().filter(|step| step.series == series);
            varint::push(&mut bytes, of_series().count() as u64);
            let (mut last_month, mut so_far) = (0, Offered::default());
            for Step { month, change, .. } in of_series() {
                let month = month.map_or(0, |month| month.0 as u64 + 1);
                varint::push(&mut bytes, month - std::mem::replace(&mut last_month, month));
                varint::push_signed(&mut bytes, change.count);
                push_sums(&mut bytes, &change.total);
                let before = so_far.largest;
                so_far.absorb(change);
                push_sums(&mut bytes, &[0, 1, 2].map(|column| so_far.largest[column] - before[column]));
            }
        }
        Steps(bytes.into())
    }

    /// The topmost directories whose files were all last used before `first_newer`.
    pub fn cold(&self, first_newer: Month) -> Option<Offered> {
        let bytes = &mut &self.0[..];
        varint::take(bytes).and_then(|_| take_series(bytes, first_newer))
    }

    /// The rows of each reason, if the steps were made by these rules.
    pub fn reclaimable(&self, rules: u64, first_newer: Month) -> Option<Vec<Offered>> {
        let bytes = &mut &self.0[..];
        varint::take(bytes).filter(|&made_by| made_by == rules)?;
        take_series(bytes, first_newer)?;
        (COLD_SERIES + 1..SERIES).map(|_| take_series(bytes, first_newer)).collect()
    }
}

fn take_series(bytes: &mut &[u8], first_newer: Month) -> Option<Offered> {
    let (mut month, mut offered) = (0u64, Offered::default());
    for _ in 0..varint::take(bytes)? {
        month = month.checked_add(varint::take(bytes)?)?;
        let (count, total, rise) = (varint::take_signed(bytes)?, take_sums(bytes)?, take_sums(bytes)?);
        if month <= first_newer.0.max(0) as u64 {
            let largest = [0, 1, 2].map(|column| offered.largest[column].wrapping_add(rise[column]));
            offered.absorb(&Offered { count, total, largest });
        }
    }
    Some(offered)
}

/// BYTES are mostly near what the KB say, so only the difference is kept.
#[inline]
pub fn push_sums(bytes: &mut Vec<u8>, &[kb, files, size]: &Sums) {
    [kb, files, size.wrapping_sub(kb << 10)]
        .into_iter()
        .for_each(|number| varint::push_signed(bytes, number));
}

#[inline(always)]
pub fn take_sums(bytes: &mut &[u8]) -> Option<Sums> {
    let (kb, files) = (varint::take_signed(bytes)?, varint::take_signed(bytes)?);
    Some([kb, files, varint::take_signed(bytes)?.wrapping_add(kb << 10)])
}
