//! What each owner could free: the sum, the largest rows, and the choice of the few to suggest.

use std::cmp::Reverse;

use super::holders::Holders;
use super::{Allowance, Quota};
use crate::cli::Result;
use crate::dirs::{LineTags, Totals, add_to};
use crate::rank::reclaim::{Accounts, Found, REASONS, Reason, Rules, Search, Share};
use crate::scan::Scan;
use crate::text::calendar::Month;
use crate::visit::walk::{Directory, Subtree};

/// Advice aims at this share of a limit, so that the owner is not back at it next week.
pub const GOAL_PERCENT: u128 = 80;
/// Nobody works through a longer list.
const MOST_SUGGESTIONS: usize = 10;
/// A row that frees less than one part in this many of what is needed is not worth the reader's time.
const LEAST_PARTS: u128 = 100;

/// How much must go to reach the goal. It is `None` if the usage or the limit is unknown.
pub fn excess(allowance: &Allowance) -> Option<u128> {
    allowance.load().map(|(amount, limit)| amount.saturating_sub(limit * GOAL_PERCENT / 100))
}

/// A directory or file that holds nobody else's data.
pub struct Suggestion {
    pub path: Box<[u8]>,
    pub reason: &'static Reason,
    /// KiB or files, as its list ranks.
    pub amount: u128,
    pub share: Share,
    pub last_used: Option<Month>,
}

/// The largest rows by one column.
#[derive(Default)]
pub struct Shortlist {
    /// For each reason, the largest first. It is empty until there is a row.
    by_reason: Vec<Vec<Suggestion>>,
    /// The sum and the number of all rows that were offered.
    pub total: u128,
    pub count: usize,
}

/// What one quota's owner could free.
pub struct Savings {
    /// The sum of all rows, with the owner's part of those that hold others' files too.
    pub total: Totals,
    /// A list for space, and one for files. Each is `None` if that allowance needs no advice.
    pub shortlists: [Option<Shortlist>; 2],
}

impl Savings {
    /// One for each quota, from one search.
    pub fn of_all(scan: &Scan, rules: &Rules, quotas: &[Quota]) -> Result<Vec<Savings>> {
        let list = |(_, allowance)| (excess(allowance) > Some(0)).then(Shortlist::default);
        let savings =
            quotas.iter().map(|quota| Savings { total: [0; 3], shortlists: quota.allowances().map(list) });
        let ledger = Ledger { holders: Holders::new(quotas), savings: savings.collect() };
        Ok(scan.walk(Search::new(rules, ledger))?.finish().savings)
    }
}

struct Ledger<'q> {
    holders: Holders<'q>,
    savings: Vec<Savings>,
}

impl Accounts for Ledger<'_> {
    const WANTS_INNER_ROWS: bool = true;

    #[inline]
    fn of_line(&mut self, line: &LineTags) -> &[usize] {
        self.holders.of_line(line)
    }

    fn accepts(&self, share: &Share) -> bool {
        !share.is_mostly_on_tape()
    }

    fn take_row(&mut self, account: usize, row: Found) {
        let savings = &mut self.savings[account];
        if !row.is_inner {
            add_to(&mut savings.total, &row.share.sums);
        }
        // A shared directory cannot be deleted whole, and its name may be someone else's business.
        for (list, amount) in savings.shortlists.iter_mut().zip(row.share.sums) {
            if let Some(list) = list.as_mut().filter(|_| amount > 0 && !row.is_shared) {
                list.offer(&row, amount.unsigned_abs());
            }
        }
    }

    fn may_have_lines_in(&self, subtree: &Subtree) -> bool {
        let holders = &self.holders;
        holders.of_path(subtree.path).next().is_some()
            || holders.has_path_beneath(subtree.path)
            || (holders.has_owners() && (subtree.is_whole || (subtree.bound)() != [0; 3]))
    }

    fn begins_beneath(&self, directory: &[u8]) -> bool {
        self.holders.has_path_beneath(directory)
    }

    #[inline]
    fn enter(&mut self, directory: &Directory) {
        self.holders.enter(directory);
    }

    #[inline]
    fn leave(&mut self, directory: &Directory) -> Option<usize> {
        self.holders.leave(directory)
    }
}

impl Shortlist {
    fn offer(&mut self, row: &Found, amount: u128) {
        self.total += amount;
        self.count += 1;
        self.by_reason.resize_with(REASONS.len(), Vec::new);
        let kept = &mut self.by_reason[row.reason.rank()];
        let at =
            kept.partition_point(|other| (Reverse(other.amount), &*other.path) < (Reverse(amount), row.path));
        if at < MOST_SUGGESTIONS {
            kept.truncate(MOST_SUGGESTIONS - 1);
            let Found { reason, last_used, share, .. } = *row;
            kept.insert(at, Suggestion { path: row.path.into(), reason, amount, share, last_used });
        }
    }

    /// At most [`MOST_SUGGESTIONS`] rows that free `needed`, with the safest reasons that suffice. If no such rows free
    /// enough, it gives the largest. Either way the safest come first.
    pub fn choose(&self, needed: u128) -> Vec<&Suggestion> {
        let safest_first = Vec::from_iter(self.by_reason.iter().flatten());
        if sum(&largest(&safest_first, MOST_SUGGESTIONS)) < needed {
            return largest(&safest_first, MOST_SUGGESTIONS);
        }
        let mut chosen = Vec::new();
        for (at, &row) in safest_first.iter().enumerate() {
            let (missing, room) = (needed.saturating_sub(sum(&chosen)), MOST_SUGGESTIONS - chosen.len());
            if missing == 0 {
                break;
            }
            let later_rows_free = |count| sum(&largest(&safest_first[at + 1..], count));
            // The largest of the rows from here on always free enough, so `room` is not 0.
            let leaves_enough_room = row.amount + later_rows_free(room - 1) >= missing;
            let is_worth_listing = row.amount >= missing.min(needed / LEAST_PARTS);
            if later_rows_free(room) < missing || (leaves_enough_room && is_worth_listing) {
                chosen.push(row);
            }
        }
        chosen
    }
}

pub fn sum(rows: &[&Suggestion]) -> u128 {
    rows.iter().map(|row| row.amount).sum()
}

/// The largest few, in the order that they had.
fn largest<'a>(rows: &[&'a Suggestion], count: usize) -> Vec<&'a Suggestion> {
    let mut positions = Vec::from_iter(0..rows.len());
    positions.sort_by_key(|&at| Reverse(rows[at].amount));
    positions.truncate(count);
    positions.sort_unstable();
    positions.into_iter().map(|at| rows[at]).collect()
}
