//! Chooses the largest wholly cold subtrees, by the rules in [`cold`].

use std::cmp::Reverse;

use super::cold;
use super::gather::{Choice, gather};
use super::largest::Largest;
use super::reclaim::Rules;
use super::{Query, Ranking};
use crate::cli::Result;
use crate::dirs::{Column, LineTags, Sums, Totals, add_to, widened};
use crate::offer::Files;
use crate::pack::LargestCandidate;
use crate::scan::Scan;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// A directory that the walk is inside of.
struct OpenSubtree {
    files: Files,
    sums: Totals,
    /// How many of the pending rows come before its subtree.
    earlier_rows: usize,
}

struct ColdSearch<'a> {
    rules: &'a Rules,
    depth: Option<usize>,
    query: &'a Query,
    /// No row that is smaller can be among the largest.
    floor: i64,
    /// The cold subtrees whose parent may still turn out to be cold too.
    pending: Vec<(u64, Totals)>,
    largest: Largest<(i128, Reverse<u64>)>,
    /// How many rows there would be without the limit, and their sums.
    found: usize,
    found_sums: Totals,
}

pub fn rank(scan: &Scan, rules: &Rules, depth: Option<usize>, query: &Query) -> Result<Ranking> {
    let largest_row = |subtree: &Subtree| {
        let (digest, is_group) = (subtree.digest, subtree.siblings.is_some());
        match rules.scope.trusts_digest(subtree.path) {
            false if !is_group && rules.scope.may_be_cold(subtree.path) => LargestCandidate::Itself(0),
            false => LargestCandidate::Unknown,
            _ if !is_group && digest.last_use.is_cold(rules.first_newer) => {
                LargestCandidate::Itself(query.value.of(&digest.total))
            }
            _ => digest.cold(rules.first_newer).map_or(LargestCandidate::Unknown, |cold| {
                LargestCandidate::Within(query.value.of(&cold.largest))
            }),
        }
    };
    let floor = if depth.is_none() { scan.floor(query.limit, largest_row) } else { 0 };
    let (pending, largest) = (Vec::new(), Largest::new(query.limit));
    let mut search =
        scan.walk(ColdSearch { rules, depth, query, floor, pending, largest, found: 0, found_sums: [0; 3] })?;
    search.settle();
    let ColdSearch { largest, found, found_sums, .. } = search;
    let mut ids = Vec::from_iter(largest.into_descending().into_iter().map(|(_, Reverse(id))| id));
    ids.sort_unstable();
    Ok(Ranking { found, found_sums, ..gather(scan, query, Choice::Ids(&ids))? })
}

impl ColdSearch<'_> {
    /// Makes rows of the pending subtrees.
    fn settle(&mut self) {
        for (id, sums) in self.pending.drain(..).filter(|(_, sums)| *sums != [0; 3]) {
            self.found += 1;
            add_to(&mut self.found_sums, &sums);
            self.largest.offer((self.query.value.of(&sums), Reverse(id)));
        }
    }
}

impl Visitor for ColdSearch<'_> {
    type State = OpenSubtree;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let first_newer = self.rules.first_newer;
        if self.rules.scope.is_protected(subtree.path) {
            return Plan::Total;
        } else if self.depth.is_some() || !self.rules.scope.trusts_digest(subtree.path) {
            return Plan::Enter;
        }
        let (last_use, is_group) = (subtree.digest.last_use, subtree.siblings.is_some());
        // The walk would not have gone into the parent of a group if that were cold.
        if (last_use.is_cold(first_newer) && !is_group) || !last_use.has_files() {
            return Plan::Total;
        }
        let parts = subtree.digest.cold(first_newer);
        if parts.is_some_and(|parts| parts.count == 0) || (subtree.bound)() == [0; 3] {
            return Plan::Total;
        }
        let Some(parts) = parts.filter(|_| subtree.is_whole) else { return Plan::Enter };
        let size = self.query.value.of(&parts.largest);
        if size >= self.floor && self.largest.least_if_full().is_none_or(|least| i128::from(size) > least.0) {
            return Plan::Enter;
        }
        // No cold subtree in here is large enough to be shown, but they all count toward the total.
        self.found = self.found.saturating_add(parts.count.try_into().unwrap_or(0));
        add_to(&mut self.found_sums, &widened(&parts.total));
        Plan::Total
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut OpenSubtree>) -> Result<OpenSubtree> {
        Ok(OpenSubtree {
            files: Files::on_entering(directory),
            sums: [0; 3],
            earlier_rows: self.pending.len(),
        })
    }

    fn line(&mut self, open: &mut OpenSubtree, sums: &Sums, tags: &[u8]) -> Result<()> {
        if sums.iter().any(|&sum| sum < 0) {
            return Err(cold::refused(cold::DIFF_REFUSAL));
        }
        open.files.add_line(&LineTags::parse(tags), Column::Files.of(sums));
        add_to(&mut open.sums, &widened(sums));
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        open: OpenSubtree,
        parent: Option<&mut OpenSubtree>,
    ) -> Result<()> {
        let Rules { first_newer, scope, .. } = self.rules;
        if !directory.is_group()
            && scope.is_cold(directory.path, open.files, *first_newer)
            && self.depth.is_none_or(|depth| depth == directory.depth)
        {
            self.pending.truncate(open.earlier_rows);
            self.pending.push((directory.id, open.sums));
        } else if open.files.is_warm(*first_newer) {
            // The ancestors of a warm directory are warm too, so no pending row can become part of a larger one.
            self.settle();
        }
        if let Some(parent) = parent {
            parent.files.add_child(open.files);
            add_to(&mut parent.sums, &open.sums);
        }
        Ok(())
    }
}
