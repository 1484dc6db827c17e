//! Finds the few places that hold the data. A place is a subtree less the places beneath it, so
//! nothing counts twice, and one culprit does not bring its ten ancestors into the list.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::dirs::path::Trail;
use crate::dirs::{Column, Levels, Tree};
use crate::filter::Result;

/// How many nodes the search may visit in trying thresholds one by one.
const STEPWISE_BUDGET: usize = 50_000_000;

/// KB, FILES and BYTES, wide enough for any total.
pub type Totals = [i128; 3];

pub struct Place {
    pub path: Vec<u8>,
    pub sums: Totals,
    pub subtree_kb: i128,
}

pub struct Ranking {
    /// Largest first, by absolute value; on a tie, plus before minus, then by path.
    pub places: Vec<Place>,
    /// What no place holds.
    pub other: Totals,
}

/// At most `most` places, chosen by `value`.
pub fn largest_places(tree: &Tree<3>, value: Column, most: usize) -> Result<Ranking> {
    let outline = Outline::of(tree, value)?;
    let threshold = outline.lowest_threshold(most);
    let mut chosen = vec![false; outline.depths.len()];
    outline.climb(|at, remainder, _| {
        chosen[at] = remainder.unsigned_abs() >= threshold;
        chosen[at]
    });
    while outline.fill_up(&mut chosen, most) {}
    gather(tree, value, most, |at, _| chosen[at])
}

/// The `most` largest subtrees at `depth`.
pub fn largest_at_depth(tree: &Tree<3>, value: Column, most: usize, depth: usize) -> Result<Ranking> {
    gather(tree, value, most, |_, node_depth| node_depth == depth)
}

/// The tree's shape and one column, in tree order: small enough to go through many times.
struct Outline {
    depths: Vec<u16>,
    values: Vec<i64>,
}

#[derive(Clone, Default)]
struct Unlisted {
    sum: i128,
    /// The part of the sum that came from the child with the largest part.
    largest_part: i128,
}

impl Outline {
    fn of(tree: &Tree<3>, value: Column) -> Result<Outline> {
        let mut outline = Outline { depths: Vec::new(), values: Vec::new() };
        tree.walk(|node| {
            outline.depths.push(node.depth as u16);
            outline.values.push(value.of(&node.own.values));
            Ok(())
        })?;
        Ok(outline)
    }

    /// Goes bottom-up. `is_listed` sees a node's position, its remainder and the largest part that a
    /// child has in it; what is not listed goes on to the parent.
    #[inline]
    fn climb(&self, mut is_listed: impl FnMut(usize, i128, i128) -> bool) {
        let mut levels = Levels::<Unlisted>::default();
        for (at, (&depth, &own)) in self.depths.iter().zip(&self.values).enumerate().rev() {
            let (children, siblings) = levels.visit(depth.into());
            let remainder = children.sum + i128::from(own);
            if !is_listed(at, remainder, children.largest_part) {
                siblings.sum += remainder;
                siblings.largest_part =
                    std::cmp::max_by_key(siblings.largest_part, remainder, |part| part.abs());
            }
        }
    }

    /// How many rows a threshold gives, and the smallest of them: no threshold up to that gives others.
    fn rows_at(&self, threshold: u128) -> (usize, u128) {
        let (mut count, mut smallest) = (0, u128::MAX);
        self.climb(|_, remainder, _| {
            let is_listed = remainder.unsigned_abs() >= threshold;
            if is_listed {
                (count, smallest) = (count + 1, smallest.min(remainder.unsigned_abs()));
            }
            is_listed
        });
        (count, smallest)
    }

    /// With one sign, a higher threshold never gives more rows, so bisection finds the lowest. With both,
    /// it can, as parts cancel: then each threshold is tried in turn, for as long as that is quick.
    fn lowest_threshold(&self, most: usize) -> u128 {
        let has_both_signs = self.values.iter().any(|&own| own < 0) && self.values.iter().any(|&own| own > 0);
        let mut steps_left = if has_both_signs { STEPWISE_BUDGET / self.values.len() } else { 0 };
        let mut low = self.leaf_bound(most) + 1;
        let mut high = self.values.iter().map(|own| u128::from(own.unsigned_abs())).sum::<u128>() + 1;
        while low < high {
            let threshold = if steps_left > 0 { low } else { low.midpoint(high) };
            steps_left = steps_left.saturating_sub(1);
            match self.rows_at(threshold) {
                (count, _) if count <= most => high = threshold,
                (_, smallest) => low = smallest + 1,
            }
        }
        high
    }

    /// At this threshold and below, the leaves alone make too many rows.
    fn leaf_bound(&self, most: usize) -> u128 {
        let is_leaf = |at: usize| self.depths.get(at + 1).is_none_or(|&next| next <= self.depths[at]);
        let mut largest = Largest::new(most.saturating_add(1));
        (0..self.values.len())
            .filter(|&at| is_leaf(at))
            .for_each(|at| largest.offer(self.values[at].unsigned_abs()));
        largest.into_descending().get(most).map_or(0, |&value| value.into())
    }

    /// Where ties have left too few rows, chooses the largest remainders. False if it chose none.
    ///
    /// A place that is emptied by those chosen beneath it is dropped, which frees a row for the next call.
    /// Only a new place further down can empty one, so the calls come to an end.
    fn fill_up(&self, chosen: &mut [bool], most: usize) -> bool {
        let (mut rows, mut candidates) = (0, Largest::new(most));
        self.climb(|at, remainder, largest_part| {
            chosen[at] &= remainder != 0;
            rows += usize::from(chosen[at]);
            // A directory that only passes on one child's data is not where that data is.
            if !chosen[at] && remainder != 0 && remainder != largest_part {
                candidates.offer((remainder.unsigned_abs(), remainder > 0, Reverse(at)));
            }
            chosen[at]
        });
        let mut candidates = candidates.into_descending();
        candidates.truncate(most - rows);
        candidates.iter().for_each(|&(.., Reverse(at))| chosen[at] = true);
        !candidates.is_empty()
    }
}

/// Keeps the greatest items that it is offered.
struct Largest<T> {
    least_first: BinaryHeap<Reverse<T>>,
    most: usize,
}

impl<T: Ord> Largest<T> {
    fn new(most: usize) -> Self {
        Largest { least_first: BinaryHeap::new(), most }
    }

    #[inline]
    fn offer(&mut self, item: T) {
        if self.least_first.len() < self.most {
            self.least_first.push(Reverse(item));
        } else if let Some(mut least) = self.least_first.peek_mut().filter(|least| least.0 < item) {
            least.0 = item;
        }
    }

    fn into_descending(self) -> Vec<T> {
        self.least_first.into_sorted_vec().into_iter().map(|Reverse(item)| item).collect()
    }
}

/// Credits every directory to the nearest chosen one at or above it, and keeps the `most` largest.
fn gather(
    tree: &Tree<3>,
    value: Column,
    most: usize,
    is_chosen: impl Fn(usize, usize) -> bool,
) -> Result<Ranking> {
    let mut largest = Largest::new(most);
    let mut other = [0; 3];
    // The chosen ancestors of the current node, with their depths.
    let mut open: Vec<(usize, Place)> = Vec::new();
    let mut close_from = |depth: usize, open: &mut Vec<(usize, Place)>| {
        while let Some((_, Place { path, sums, subtree_kb })) =
            open.pop_if(|(open_depth, _)| *open_depth >= depth)
        {
            if let Some((_, above)) = open.last_mut() {
                above.subtree_kb += subtree_kb;
            }
            largest.offer((
                value.of(&sums).unsigned_abs(),
                value.of(&sums) > 0,
                Reverse(path),
                sums,
                subtree_kb,
            ));
        }
    };
    let (mut at, mut trail) = (0, Trail::default());
    tree.walk(|node| {
        close_from(node.depth, &mut open);
        let path = trail.path(node.depth, node.frame);
        if is_chosen(at, node.depth) {
            open.push((node.depth, Place { path: path.to_vec(), sums: [0; 3], subtree_kb: 0 }));
        }
        let own = node.own.values.map(i128::from);
        other = std::array::from_fn(|column| other[column] + own[column]);
        if let Some((_, place)) = open.last_mut() {
            place.sums = std::array::from_fn(|column| place.sums[column] + own[column]);
            place.subtree_kb += Column::Kb.of(&own);
        }
        at += 1;
        Ok(())
    })?;
    close_from(0, &mut open);
    let mut places = Vec::new();
    for (.., Reverse(path), sums, subtree_kb) in largest.into_descending() {
        other = std::array::from_fn(|column| other[column] - sums[column]);
        places.push(Place { path, sums, subtree_kb });
    }
    Ok(Ranking { places, other })
}
