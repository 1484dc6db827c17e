//! Chooses the largest rows of `dirtop --reclaim`. All that is selected is one account.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Accounts, Found, REASONS, Reason, Rules, Search};
use crate::cli::Result;
use crate::dirs::{Column, LineTags, Sums, Totals, add_to};
use crate::rank::largest::Largest;
use crate::scan::Scan;

/// All the rows that have one reason.
pub struct ReasonTotal {
    pub reason: &'static Reason,
    pub rows: usize,
    pub sums: Totals,
}

/// The outcome of the search.
pub struct ChosenRows {
    /// The rows within the limit by path, each with the id of its directory and its reason.
    pub rows: BTreeMap<Vec<u8>, (u64, &'static Reason)>,
    /// All rows, whatever the limit, for each reason that has any.
    pub totals: Vec<ReasonTotal>,
}

/// A row's value, its path, the id of its directory, and the rank of its reason.
type Ranked = (i128, Reverse<Vec<u8>>, u64, usize);

struct LargestRows {
    value: Column,
    largest: Largest<Ranked>,
    totals: Vec<ReasonTotal>,
}

pub fn choose(scan: &Scan, rules: &Rules, value: Column, limit: usize) -> Result<ChosenRows> {
    let totals = REASONS.iter().map(|reason| ReasonTotal { reason, rows: 0, sums: [0; 3] }).collect();
    let selection = LargestRows { value, largest: Largest::new(limit), totals };
    let LargestRows { largest, mut totals, .. } = scan.walk(Search::new(rules, selection))?.finish();
    totals.retain(|total| total.rows > 0);
    let rows = largest.into_descending().into_iter();
    Ok(ChosenRows {
        rows: rows.map(|(_, Reverse(path), id, rank)| (path, (id, &REASONS[rank]))).collect(),
        totals,
    })
}

impl Accounts for LargestRows {
    fn of_line(&mut self, _: &LineTags, _: &Sums, accounts: &mut Vec<usize>) {
        accounts.push(0);
    }

    fn take_row(&mut self, _: usize, row: Found) {
        let (value, rank) = (self.value.of(&row.share.sums), row.reason.rank());
        self.totals[rank].rows += 1;
        add_to(&mut self.totals[rank].sums, &row.share.sums);
        if self.largest.least_if_full().is_none_or(|least| value >= least.0) {
            self.largest.offer((value, Reverse(row.path.to_vec()), row.directory_id, rank));
        }
    }
}
