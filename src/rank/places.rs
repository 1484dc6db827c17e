//! Chooses the few places that hold the data. A place is a subtree less the places beneath it, so nothing
//! counts twice, and one large directory does not bring its ten ancestors into the list.
//!
//! Going from the leaves up, a directory's *remainder* is its own value plus the remainders of those
//! children that are not places. It is a place if its remainder reaches a *threshold*. The search finds the
//! lowest threshold that gives no more places than were asked for.
//!
//! For example, with two rows asked for:
//!
//! ```text
//!               own    remainder at threshold 30    at threshold 31
//! /               1      1                            1
//! /home/          2      2                           62  place
//! /home/a/       30     30  place                    30
//! /home/b/       30     30  place                    30
//! /run/           0      0                            0
//! /run/out/      90     90  place                    90  place
//! ```
//!
//! Up to 30 there are at least three places, so the threshold is 31. The rows are `/run/out/` with 90 and
//! `/home/` with 62, and `(other)` has the 1 that is left.
//!
//! If `/home/` had three such children and three rows were asked for, the count would jump from four places
//! to two. The spare row then goes to the largest remainder that is not a place: `/home/a/`, as the first of
//! equals. That leaves 62 for the rest of `/home/`.

use std::cmp::Reverse;

use super::largest::Largest;
use super::outline::Outline;
use crate::cli::Result;
use crate::dirs::Column;
use crate::scan::Scan;
use crate::sum::Levels;

/// How many directories the search may visit while it tries thresholds one by one. It bounds the time that
/// a large diff takes, and is not tuned: a higher number only makes the search exact on larger diffs.
const STEPWISE_BUDGET: usize = 50_000_000;

/// The ids of the places, in rising order. There are at most `limit`.
pub fn choose(scan: &Scan, value: Column, limit: usize) -> Result<Vec<u64>> {
    let outline = Outline::of(scan, value, limit)?;
    let threshold = outline.lowest_threshold(limit);
    let mut is_place = vec![false; outline.depths.len()];
    outline.climb(|number, remainder| {
        is_place[number] = remainder.reaches(threshold);
        is_place[number]
    });
    while outline.fill_spare_rows(&mut is_place, limit) {}
    Ok(outline.ids.into_iter().zip(is_place).filter_map(|(id, is_place)| is_place.then_some(id)).collect())
}

/// What a subtree holds outside the places in it.
#[derive(Clone, Copy, Default)]
struct Remainder {
    sum: i128,
    /// The largest part of the sum that any one child passed up.
    largest_part: i128,
}

impl Remainder {
    /// In a diff, a loss counts as much as a gain.
    fn reaches(self, threshold: u128) -> bool {
        self.sum.unsigned_abs() >= threshold
    }
}

impl Outline {
    /// Visits each directory after its children. `is_place` gets its number and its remainder. If the
    /// answer is no, the remainder passes on to the parent.
    #[inline]
    fn climb(&self, mut is_place: impl FnMut(usize, Remainder) -> bool) {
        let mut levels = Levels::<Remainder>::default();
        for (number, (&depth, &own)) in self.depths.iter().zip(&self.own_values).enumerate().rev() {
            let (mut remainder, parent) = levels.visit(depth.into());
            remainder.sum += i128::from(own);
            if !is_place(number, remainder) {
                parent.sum += remainder.sum;
                parent.largest_part =
                    std::cmp::max_by_key(parent.largest_part, remainder.sum, |part| part.abs());
            }
        }
    }

    /// How many places a threshold gives, and the size of the smallest. Every threshold from this one up to
    /// that size gives the same places, so the search can skip them.
    fn places_at(&self, threshold: u128) -> (usize, u128) {
        let (mut count, mut smallest) = (0, u128::MAX);
        self.climb(|_, remainder| {
            let is_place = remainder.reaches(threshold);
            if is_place {
                (count, smallest) = (count + 1, smallest.min(remainder.sum.unsigned_abs()));
            }
            is_place
        });
        (count, smallest)
    }

    /// If all values have one sign, a higher threshold never gives more places, so bisection finds the
    /// lowest. In a diff it can give more, because a gain and a loss no longer cancel in their parent. There
    /// the thresholds are tried in rising order, until the budget is spent and bisection takes over.
    fn lowest_threshold(&self, limit: usize) -> u128 {
        let values = &self.own_values;
        let has_both_signs = values.iter().any(|&own| own < 0) && values.iter().any(|&own| own > 0);
        let mut steps_left = if has_both_signs { STEPWISE_BUDGET / values.len() } else { 0 };
        // `high` always gives few enough places. At the start it gives none.
        let mut low = self.too_low_threshold(limit) + 1;
        let mut high = values.iter().map(|own| u128::from(own.unsigned_abs())).sum::<u128>() + 1;
        while low < high {
            let threshold = if steps_left > 0 { low } else { low.midpoint(high) };
            steps_left = steps_left.saturating_sub(1);
            match self.places_at(threshold) {
                (count, _) if count <= limit => high = threshold,
                (_, smallest) => low = smallest + 1,
            }
        }
        high
    }

    /// Where the search can start. At this threshold and below, the directories without children are too
    /// many places already. It is 0 if there are not that many of them.
    fn too_low_threshold(&self, limit: usize) -> u128 {
        if limit >= self.depths.len() {
            return 0;
        }
        let mut largest = Largest::new(limit + 1);
        for (number, (depth, own)) in self.depths.iter().zip(&self.own_values).enumerate() {
            let has_children = self.depths.get(number + 1).is_some_and(|next| next > depth);
            if !has_children {
                largest.offer(own.unsigned_abs());
            }
        }
        largest.into_descending().get(limit).map_or(0, |&value| value.into())
    }

    /// Gives the rows that the threshold left unused to the largest remainders, and says whether it gave any.
    ///
    /// A place that the new ones beneath it have emptied is dropped by the next call, which frees its row.
    /// Only a place further down can empty one, so repeated calls come to an end.
    fn fill_spare_rows(&self, is_place: &mut [bool], limit: usize) -> bool {
        let (mut count, mut candidates) = (0, Largest::new(limit));
        self.climb(|number, Remainder { sum, largest_part }| {
            is_place[number] &= sum != 0;
            count += usize::from(is_place[number]);
            // A directory that only passes on one child's data is not where that data is.
            if !is_place[number] && sum != 0 && sum != largest_part {
                candidates.offer((sum.unsigned_abs(), sum > 0, Reverse(number)));
            }
            is_place[number]
        });
        let mut candidates = candidates.into_descending();
        candidates.truncate(limit - count);
        candidates.iter().for_each(|&(.., Reverse(number))| is_place[number] = true);
        !candidates.is_empty()
    }
}
