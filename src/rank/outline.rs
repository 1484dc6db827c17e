//! Each directory's depth and own value, in tree order: all that the search for places needs of a scan.
//!
//! If no value is negative, most of a scan cannot matter. Take `limit + 1` subtrees, none inside another,
//! and call the smallest of them the *bound*. One of them holds no row, and would get one before anything that is
//! smaller than the bound. So a smaller subtree only adds to its parent, and a packed scan need not be read there.

use super::largest::Largest;
use crate::cli::Result;
use crate::dirs::{Column, Sums};
use crate::scan::Scan;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

#[derive(Default)]
pub struct Outline {
    pub ids: Vec<u64>,
    pub depths: Vec<u16>,
    pub own_values: Vec<i64>,
    pub bound: i128,
}

/// A directory that the walk is inside of.
struct OpenOutline {
    position: usize,
    total: i128,
    largest_child: Option<i128>,
}

struct Outliner {
    value: Column,
    limit: usize,
    outline: Outline,
    /// Whether subtrees below the bound are dropped. A negative value ends that, since the bound then does not hold.
    drops_small: bool,
    has_negative_value: bool,
    /// The totals of the largest subtrees of which none is inside another. Of two siblings the smaller is counted here,
    /// and the larger goes on to stand for their parent.
    apart: Largest<i128>,
    top: OpenOutline,
    /// A bound from an earlier walk.
    known_bound: i128,
    /// A guess at the bound, so that the walk can pass over subtrees before the bound is known. If the guess was too
    /// high, the scan is walked again.
    guess: Option<i128>,
    largest_unread: i128,
}

impl Outline {
    /// Leaves out only what cannot change which `limit` directories are places.
    pub fn of(scan: &Scan, value: Column, limit: usize) -> Result<Outline> {
        let (mut drops_small, mut known_bound, mut guess) = (true, 0, None);
        loop {
            let mut walked = scan.walk(Outliner {
                value,
                limit,
                outline: Outline::default(),
                drops_small,
                has_negative_value: false,
                apart: Largest::new(limit.saturating_add(1)),
                top: OpenOutline { position: 0, total: 0, largest_child: None },
                known_bound,
                guess,
                largest_unread: -1,
            })?;
            walked.top.largest_child.map(|largest| walked.apart.offer(largest));
            known_bound = walked.bound();
            if walked.has_negative_value && drops_small {
                drops_small = false;
            } else if walked.largest_unread < known_bound.max(1) {
                return Ok(Outline { bound: known_bound, ..walked.outline });
            } else {
                guess = walked.guess.map(|guess| (guess / 4).min(walked.largest_unread));
            }
        }
    }
}

impl Outliner {
    fn bound(&self) -> i128 {
        self.known_bound.max(self.apart.least_if_full().copied().unwrap_or(0))
    }
}

impl Visitor for Outliner {
    type State = OpenOutline;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let size_of = |sums: &Sums| i128::from(self.value.of(sums));
        let guess =
            *self.guess.get_or_insert_with(|| size_of(&(subtree.bound)()) / 4 / (self.limit as i128 + 1));
        let (least, largest) = (guess.max(self.bound()).max(1), &subtree.digest.largest_subtree);
        if subtree.may_reach(largest, |sums| size_of(sums) >= least) {
            return Plan::Enter;
        }
        self.largest_unread = self.largest_unread.max(size_of(largest).min(size_of(&(subtree.bound)())));
        Plan::Total
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut OpenOutline>) -> Result<OpenOutline> {
        let Outline { ids, depths, own_values, .. } = &mut self.outline;
        ids.push(directory.id);
        depths.push(directory.depth as u16);
        own_values.push(0);
        Ok(OpenOutline { position: ids.len() - 1, total: 0, largest_child: None })
    }

    fn line(&mut self, open: &mut OpenOutline, sums: &Sums, _: &[u8]) -> Result<()> {
        let (value, own) = (self.value.of(sums), &mut self.outline.own_values[open.position]);
        // Saturating here affects only which places are chosen. The rows' sums are added up later, exactly.
        *own = own.saturating_add(value);
        open.total = (*own).into();
        self.has_negative_value |= value < 0;
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        open: OpenOutline,
        parent: Option<&mut OpenOutline>,
    ) -> Result<()> {
        let is_small =
            directory.is_group() || (parent.is_some() && self.drops_small && open.total < self.bound());
        let parent = parent.unwrap_or(&mut self.top);
        parent.total += open.total;
        if !directory.is_group() {
            parent.largest_child.map(|largest| self.apart.offer(largest.min(open.total)));
            parent.largest_child = parent.largest_child.max(Some(open.total));
        }
        let Outline { ids, depths, own_values, .. } = &mut self.outline;
        if is_small && let Ok(sum) = (i128::from(own_values[parent.position]) + open.total).try_into() {
            own_values[parent.position] = sum;
            ids.truncate(open.position);
            depths.truncate(open.position);
            own_values.truncate(open.position);
        }
        Ok(())
    }
}
