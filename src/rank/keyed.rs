//! Ranks the paths of a packed scan with the keys of `--by` before them.
//!
//! Keys change the order of the lines, so these must be summed anew. But where no key has enough for a row, a subtree's
//! summary will do. What is enough is known only afterwards, so it is guessed, and a guess that was too high is lowered.

use super::gather::{Choice, Gatherer};
use super::outline::Outline;
use super::{COUNTED_ROWS, Query, Ranking, Rows};
use crate::cli::{Report, Result};
use crate::dirs::{Sums, SumsLine, path, widened};
use crate::scan::Scan;
use crate::sum::Builder;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// The name of a directory that holds what was passed over, where it must not count as its parent's own.
pub const PASSED_OVER: &[u8] = b"\x7f/";

/// `floor` is what a row would have to reach without keys, or 0.
pub fn rank(scan: &Scan, query: &Query, floor: i64, report: &Report) -> Result<Ranking> {
    let mut guess = (floor > 0).then_some(floor.into());
    loop {
        let (mut builder, mut at_depth) = (Builder::new(report), Gatherer::new(query, Choice::Ids(&[])));
        // Whole subtrees at a depth need no tree, which would take most of the time where there are many keys.
        let take = |line: SumsLine, its_depth: usize| match query.rows {
            Rows::AtDepth { depth, .. } => {
                at_depth.add_unsorted(
                    (its_depth >= depth).then(|| path::at_depth(line.path, depth)),
                    &line.sums,
                    line.tags,
                );
                Ok(())
            }
            _ => builder.add([line].into_iter(), &widened),
        };
        let Coarsener { guess: tried, largest_unread: unread, .. } =
            scan.walk(Coarsener { query, take, path: Vec::new(), guess, largest_unread: -1 })?;
        let tree = Scan::Tree(builder.finish()?);
        let ranking = if matches!(query.rows, Rows::AtDepth { .. }) {
            at_depth.finish()
        } else {
            super::rank(&tree, query)?
        };
        let is_full = ranking.rows.len() == query.limit;
        let least_row = ranking.rows.last().map_or(i128::MAX, |row| query.value.of(&row.sums));
        let (enough, divisor) = match query.rows {
            _ if unread < 0 => return Ok(ranking),
            Rows::Places => (Outline::of(&tree, query.value, query.limit)?.bound.max(1), 3),
            Rows::AtDepth { .. } if ranking.found <= COUNTED_ROWS => (0, 64),
            _ => (if is_full { least_row } else { 0 }, 4),
        };
        if unread < enough {
            return Ok(ranking);
        }
        guess = tried.map(|guess| (guess / divisor).max(enough).min(unread));
    }
}

/// Hands on the lines of all subtrees that may hold a row, and the summaries of the others.
struct Coarsener<'a, Take> {
    query: &'a Query,
    /// It gets each line, and the depth of its path.
    take: Take,
    /// That of the directory that was entered last.
    path: Vec<u8>,
    guess: Option<i128>,
    /// The most that a row could have in what was passed over, or -1 if there could be none.
    largest_unread: i128,
}

impl<Take: FnMut(SumsLine, usize) -> Result<()>> Visitor for Coarsener<'_, Take> {
    /// The depth of its path.
    type State = usize;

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
        let guess = *self.guess.get_or_insert_with(|| size() / (*limit as i128 + 1).min(6));
        if subtree.may_reach(largest, |sums| i128::from(value.of(sums)) >= guess) {
            return Plan::Enter;
        }
        self.largest_unread = self.largest_unread.max(size()).max(0);
        Plan::Summary
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut usize>) -> Result<usize> {
        self.path.truncate(directory.path.len() - directory.name.len());
        self.path.extend_from_slice(directory.name);
        if directory.digest.is_some() && matches!(self.query.rows, Rows::Own) {
            self.path.extend_from_slice(PASSED_OVER);
        }
        Ok(directory.depth - usize::from(directory.is_group()))
    }

    fn line(&mut self, depth: &mut usize, sums: &Sums, tags: &[u8]) -> Result<()> {
        (self.take)(SumsLine { sums: *sums, path: &self.path, tags }, *depth)
    }

    fn leave(&mut self, directory: &Directory, _: usize, _: Option<&mut usize>) -> Result<()> {
        self.path.truncate(directory.path.len() - directory.name.len());
        Ok(())
    }
}
