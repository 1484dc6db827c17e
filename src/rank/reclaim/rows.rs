//! Chooses the largest rows of `dirtop --reclaim`. All that is selected is one account.

use std::cmp::Reverse;

use super::{Accounts, Found, REASONS, Reason, Rules, Search};
use crate::cli::Result;
use crate::dirs::{Column, LineTags, Totals, add_to, protected, widened};
use crate::offer::reasons;
use crate::pack;
use crate::rank::gather::{Choice, gather};
use crate::rank::largest::Largest;
use crate::rank::{Query, Ranking};
use crate::scan::Scan;
use crate::visit::digest::Digest;
use crate::visit::steps::Offered;
use crate::visit::walk::Subtree;

/// All the rows that have one reason.
pub struct ReasonTotal {
    pub reason: &'static Reason,
    pub rows: usize,
    pub sums: Totals,
}

struct LargestRows {
    value: Column,
    /// No row that is smaller can be among the largest.
    floor: i64,
    /// Each row's value, its path, and the rank of its reason.
    largest: Largest<(i128, Reverse<Vec<u8>>, usize)>,
    totals: Vec<ReasonTotal>,
}

pub fn rank(scan: &Scan, rules: &Rules, query: &Query) -> Result<Ranking> {
    let Query { value, limit, .. } = *query;
    let totals = REASONS.iter().map(|reason| ReasonTotal { reason, rows: 0, sums: [0; 3] }).collect();
    let floor = scan.floor(limit, |subtree| largest_row(subtree, rules, value));
    let selection = LargestRows { value, floor, largest: Largest::new(limit), totals };
    let LargestRows { largest, mut totals, .. } = scan.walk(Search::new(rules, selection))?.finish();
    totals.retain(|total| total.rows > 0);
    let mut rows = largest.into_descending();
    rows.sort_unstable_by(|one, other| one.1.0.cmp(&other.1.0));
    let (paths, ranks): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|(_, Reverse(path), rank)| (path, rank)).unzip();
    let mut ranking = gather(scan, query, Choice::Paths(&paths))?;
    for row in &mut ranking.rows {
        row.reason = paths.binary_search(&row.path).ok().map(|at| &REASONS[ranks[at]]);
    }
    let found = totals.iter().map(|total| total.rows).sum();
    let found_sums = std::array::from_fn(|column| totals.iter().map(|total| total.sums[column]).sum());
    Ok(Ranking { found, found_sums, found_by_reason: totals, ..ranking })
}

/// What a subtree or a group holds, where no directory above it is a row.
fn largest_row(subtree: &Subtree, rules: &Rules, value: Column) -> pack::LargestCandidate {
    let Rules { scope, limits, first_newer, latest_limit } = rules;
    let Digest { steps, last_use, .. } = subtree.digest;
    let is_in_use = last_use.has_files() && !last_use.is_cold(*latest_limit);
    let may_be_row = subtree.siblings.is_none() && (!is_in_use || reasons::by_name(subtree.path).is_some());
    let rows = steps.as_ref().and_then(|steps| steps.reclaimable(limits.fingerprint(), *first_newer));
    let rows = rows.filter(|_| scope.trusts_digest(subtree.path) && !protected::is_within(subtree.path));
    match (rows.and_then(|rows| rows.iter().map(|rows| value.of(&rows.largest)).max()), may_be_row) {
        (size, true) => pack::LargestCandidate::Itself(size.unwrap_or(0)),
        (Some(size), false) => pack::LargestCandidate::Within(size),
        (None, false) => pack::LargestCandidate::Unknown,
    }
}

impl Accounts for LargestRows {
    fn take_unseen(&mut self, subtree: &Subtree, rows: &[Offered], is_row: bool) -> bool {
        let size = rows.iter().map(|rows| self.value.of(&rows.largest)).max().unwrap_or(0);
        let could_rank = size >= self.floor
            && self.largest.least_if_full().is_none_or(|least| i128::from(size) >= least.0);
        match rows.iter().position(|rows| rows.count > 0).filter(|_| could_rank) {
            Some(_) if !is_row => return false,
            Some(rank) => drop(self.largest.offer((size.into(), Reverse(subtree.path.into()), rank))),
            None => {}
        }
        for (total, rows) in self.totals.iter_mut().zip(rows) {
            total.rows = total.rows.saturating_add(rows.count.try_into().unwrap_or(0));
            add_to(&mut total.sums, &widened(&rows.total));
        }
        true
    }

    fn of_line(&mut self, _: &LineTags) -> &[usize] {
        &[0]
    }

    fn take_row(&mut self, _: usize, row: Found) {
        let (value, rank) = (self.value.of(&row.share.sums), row.reason.rank());
        self.totals[rank].rows += 1;
        add_to(&mut self.totals[rank].sums, &row.share.sums);
        if self.largest.least_if_full().is_none_or(|least| value >= least.0) {
            self.largest.offer((value, Reverse(row.path.to_vec()), rank));
        }
    }
}
