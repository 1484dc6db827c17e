//! Takes the rows that could be freed, for all wanted quotas in one search.

use super::Quota;
use super::holders::{AccountFinder, Holders};
use super::shortlist::Shortlists;
use crate::dirs::{LineTags, Sums, Totals, add_to};
use crate::rank::reclaim::{Accounts, Found, Share};
use crate::visit::walk::{Directory, Subtree};

/// What one quota's owner could free.
#[derive(Default)]
pub struct Savings {
    /// The sum of all rows, with the owner's part of those that hold others' files too.
    pub total: Totals,
    pub shortlists: Shortlists,
}

pub struct Ledger<'h> {
    finder: AccountFinder<'h>,
    /// One for each account.
    pub savings: Vec<Savings>,
}

impl<'h> Ledger<'h> {
    pub fn new(quotas: &[Quota], holders: &'h Holders<'h>) -> Self {
        let savings =
            quotas.iter().map(|quota| Savings { total: [0; 3], shortlists: Shortlists::for_quota(quota) });
        Ledger { finder: AccountFinder::new(holders), savings: savings.collect() }
    }
}

impl Accounts for Ledger<'_> {
    const WANTS_INNER_ROWS: bool = true;

    #[inline]
    fn of_line(&mut self, line: &LineTags, _: &Sums, accounts: &mut Vec<usize>) {
        self.finder.of_line(line, accounts);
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
        if !row.is_shared {
            savings.shortlists.offer(&row);
        }
    }

    fn may_have_lines_in(&self, subtree: &Subtree) -> bool {
        let holders = self.finder.holders;
        holders.of_path(subtree.path).next().is_some()
            || holders.has_path_beneath(subtree.path)
            || (holders.has_owners() && (subtree.is_whole || (subtree.bound)() != [0; 3]))
    }

    fn begins_beneath(&self, directory: &[u8]) -> bool {
        self.finder.holders.has_path_beneath(directory)
    }

    #[inline]
    fn enter(&mut self, directory: &Directory) {
        self.finder.enter(directory);
    }

    #[inline]
    fn leave(&mut self, directory: &Directory) -> Option<usize> {
        self.finder.leave(directory)
    }
}
