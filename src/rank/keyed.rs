//! Ranks the paths of a packed scan with the keys of `--by` before them.
//!
//! Keys change the order of the lines, so these must be summed anew. But where no key has enough for a row, a subtree's
//! summary will do. What is enough is known only afterwards, so it is guessed, and a guess that was too high is lowered.

use super::outline::Outline;
use super::{COUNTED_ROWS, Query, Ranking, Rows};
use crate::cli::{Report, Result};
use crate::dirs::{Entry, Sums, widened};
use crate::scan::Scan;
use crate::sum::Builder;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// The name of a directory that holds what was passed over, where it must not count as its parent's own.
pub const PASSED_OVER: &[u8] = b"\x7f/";

/// `floor` is what a row would have to reach without keys, or 0.
pub fn rank(scan: &Scan, query: &Query, floor: i64, report: &Report) -> Result<Ranking> {
    let mut guess = (floor > 0).then_some(floor.into());
    loop {
        let walked = scan.walk(Coarsener {
            query,
            builder: Builder::new(report),
            path: Vec::new(),
            guess,
            largest_unread: -1,
        })?;
        let (tree, unread) = (Scan::Tree(walked.builder.finish()?), walked.largest_unread);
        let ranking = super::rank(&tree, query)?;
        let is_full = ranking.rows.len() == query.limit;
        let least_row = ranking.rows.last().map_or(i128::MAX, |row| query.value.of(&row.sums));
        let (enough, divisor) = match query.rows {
            _ if unread < 0 => return Ok(ranking),
            Rows::Places => (Outline::of(&tree, query.value, query.limit)?.bound.max(1), 4),
            Rows::AtDepth { .. } if ranking.found <= COUNTED_ROWS => (0, 64),
            _ => (if is_full { least_row } else { 0 }, 4),
        };
        if unread < enough {
            return Ok(ranking);
        }
        guess = walked.guess.map(|guess| (guess / divisor).max(enough).min(unread));
    }
}

/// Sums the lines of all subtrees that may hold a row, and the summaries of the others.
struct Coarsener<'a, 'r> {
    query: &'a Query,
    builder: Builder<'r, 3>,
    /// That of the directory that was entered last.
    path: Vec<u8>,
    guess: Option<i128>,
    /// The most that a row could have in what was passed over, or -1 if there could be none.
    largest_unread: i128,
}

impl Visitor for Coarsener<'_, '_> {
    type State = ();

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let Query { rows, value, limit } = self.query;
        let largest = match *rows {
            Rows::AtDepth { depth, .. }
                if subtree.depth >= depth + usize::from(subtree.siblings.is_some()) =>
            {
                return Plan::Summary;
            }
            Rows::Files if !subtree.digest.names_files => return Plan::Summary,
            Rows::Files => &subtree.digest.largest_file,
            Rows::Own => &subtree.digest.largest_own,
            _ => &subtree.digest.largest_subtree,
        };
        let size = || i128::from(value.of(largest).min(value.of(&(subtree.bound)())));
        let guess = *self.guess.get_or_insert_with(|| size() / 4 / (*limit as i128 + 1).min(8));
        if subtree.may_reach(largest, |sums| i128::from(value.of(sums)) >= guess) {
            return Plan::Enter;
        }
        self.largest_unread = self.largest_unread.max(size()).max(0);
        Plan::Summary
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        self.path.truncate(directory.path.len() - directory.name.len());
        self.path.extend_from_slice(directory.name);
        if directory.digest.is_some() && matches!(self.query.rows, Rows::Own) {
            self.path.extend_from_slice(PASSED_OVER);
        }
        Ok(())
    }

    fn line(&mut self, _: &mut (), sums: &Sums, tags: &[u8]) -> Result<()> {
        self.builder.add([Entry { sums: *sums, path: &self.path, tags }].into_iter(), &widened)
    }

    fn leave(&mut self, directory: &Directory, _: (), _: Option<&mut ()>) -> Result<()> {
        self.path.truncate(directory.path.len() - directory.name.len());
        Ok(())
    }
}
