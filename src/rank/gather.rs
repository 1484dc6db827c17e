//! Sums the lines of each row, and keeps the largest rows. All else goes into `(other)`.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::largest::Largest;
use super::last_use::LastUse;
use super::{Query, Ranking, Row, Rows, Totals, owner};
use crate::dirs::path::Trail;
use crate::dirs::{Column, Node, Tree, tags, widened};
use crate::filter::Result;
use crate::filter::escape::push_escaped;

/// What is known of some lines together.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Tally {
    sums: Totals,
    last_use: LastUse,
    /// Each owner's number and sums, sorted by number.
    by_owner: Vec<(usize, Totals)>,
}

impl Tally {
    fn credit(&mut self, owner: usize, sums: &Totals) {
        // Most rows have one owner, and with `-n all` a vector's usual room for four would add up.
        if self.by_owner.is_empty() {
            self.by_owner.reserve_exact(1);
        }
        let at = self.by_owner.binary_search_by_key(&owner, |entry| entry.0).unwrap_or_else(|at| {
            self.by_owner.insert(at, (owner, [0; 3]));
            at
        });
        add(&mut self.by_owner[at].1, sums);
        add(&mut self.sums, sums);
    }

    fn absorb(&mut self, other: &Tally) {
        other.by_owner.iter().for_each(|(owner, sums)| self.credit(*owner, sums));
        self.last_use.absorb(other.last_use);
    }
}

fn add(sums: &mut Totals, more: &Totals) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// A row whose lines are still being summed.
#[derive(Default)]
struct OpenRow {
    depth: usize,
    path: Vec<u8>,
    tally: Tally,
    /// The KB of the rows beneath it that are done.
    kb_beneath: i128,
}

/// A row that is summed. The order of the fields is the order of rank. No two rows have the same path, so
/// the fields after it never decide.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    magnitude: u128,
    is_gain: bool,
    path: Reverse<Vec<u8>>,
    subtree_kb: i128,
    tally: Tally,
}

/// Builds a [`Ranking`] in one walk.
pub struct Gatherer<'q> {
    query: &'q Query,
    /// The rows that the walk is inside of, outermost first. A line belongs to the last.
    open: Vec<OpenRow>,
    largest: Largest<Candidate>,
    other: Tally,
    /// Owners are numbered from 0 as they are met. The empty name stands for lines that have no owner.
    owner_numbers: HashMap<Vec<u8>, usize>,
    found: usize,
    found_sums: Totals,
    has_allocation: bool,
}

impl<'q> Gatherer<'q> {
    pub fn new(query: &'q Query) -> Self {
        Gatherer {
            query,
            open: Vec::new(),
            largest: Largest::new(query.limit),
            other: Tally::default(),
            owner_numbers: HashMap::new(),
            found: 0,
            found_sums: [0; 3],
            has_allocation: false,
        }
    }

    /// Credits each line to the nearest row at or above it. `is_row` gets each directory's number in tree
    /// order, and its depth.
    pub fn directories(mut self, tree: &Tree<3>, is_row: impl Fn(usize, usize) -> bool) -> Result<Ranking> {
        let (mut number, mut trail) = (0, Trail::default());
        tree.walk(|node| {
            if node.tags().is_none() {
                self.close_rows_from(node.depth);
                let path = trail.path(node.depth, node.frame);
                if is_row(number, node.depth) {
                    self.open.push(OpenRow { depth: node.depth, path: path.to_vec(), ..OpenRow::default() });
                }
                number += 1;
            }
            self.add_line(&node);
            Ok(())
        })?;
        Ok(self.finish())
    }

    /// Makes a row of each named file. In a diff one file can have several lines, as when its owner or its
    /// month has changed. They are next to each other as long as `file` is the first tag that the tree keeps.
    pub fn named_files(mut self, tree: &Tree<3>) -> Result<Ranking> {
        let mut trail = Trail::default();
        tree.walk(|node| {
            if node.tags().is_none() {
                trail.path(node.depth, node.frame);
            }
            if let Some(name @ [_, ..]) = node.tags().and_then(|line| tags::value_of(line, "file")) {
                let path = [trail.text(), &spelled_as_name(name)].concat();
                if self.open.last().is_none_or(|row| row.path != path) {
                    self.close_rows_from(0);
                    self.open.push(OpenRow { path, ..OpenRow::default() });
                }
            } else {
                self.close_rows_from(0);
            }
            self.add_line(&node);
            Ok(())
        })?;
        Ok(self.finish())
    }

    fn add_line(&mut self, node: &Node<3>) {
        if !node.own.listed {
            return;
        }
        let line_tags = node.tags().unwrap_or_default();
        let next_number = self.owner_numbers.len();
        let owner = *self.owner_numbers.entry_ref(owner::of_line(line_tags)).or_insert(next_number);
        let tally = self.open.last_mut().map_or(&mut self.other, |row| &mut row.tally);
        tally.credit(owner, &widened(&node.own.values));
        tally.last_use.absorb(LastUse::of_line(line_tags));
        self.has_allocation |= Column::Kb.of(&node.own.values) != 0;
    }

    /// Ranks the open rows at `depth` and deeper, which the walk has now left.
    fn close_rows_from(&mut self, depth: usize) {
        // A table by depth has a row even for a subtree that holds nothing, so that its series are steady.
        let keeps_empty_rows = matches!(self.query.rows, Rows::AtDepth { skips_unchanged: false, .. });
        while let Some(OpenRow { path, tally, kb_beneath, .. }) = self.open.pop_if(|row| row.depth >= depth) {
            let subtree_kb = Column::Kb.of(&tally.sums) + kb_beneath;
            if let Some(above) = self.open.last_mut() {
                above.kb_beneath += subtree_kb;
            }
            if tally.sums == [0; 3] && !keeps_empty_rows {
                self.other.absorb(&tally);
                continue;
            }
            self.found += 1;
            add(&mut self.found_sums, &tally.sums);
            let value = self.query.value.of(&tally.sums);
            let (magnitude, is_gain) = (value.unsigned_abs(), value > 0);
            let candidate = Candidate { magnitude, is_gain, path: Reverse(path), subtree_kb, tally };
            if let Some(too_small) = self.largest.offer(candidate) {
                self.other.absorb(&too_small.tally);
            }
        }
    }

    fn finish(mut self) -> Ranking {
        self.close_rows_from(0);
        let mut owners = vec![&b""[..]; self.owner_numbers.len()];
        self.owner_numbers.iter().for_each(|(name, &number)| owners[number] = name);
        let row = |path, tally: &Tally, subtree_kb| Row {
            path,
            sums: tally.sums,
            subtree_kb,
            owner: main_owner(tally, self.query.value, &owners).map(spelled_as_name),
            last_used: tally.last_use.month(),
        };
        let (kept, other) = (self.largest.into_descending().into_iter(), &self.other);
        Ranking {
            rows: kept.map(|kept| row(kept.path.0, &kept.tally, kept.subtree_kb)).collect(),
            other: (other.sums != [0; 3])
                .then(|| row(b"(other)".to_vec(), other, Column::Kb.of(&other.sums))),
            found: self.found,
            found_sums: self.found_sums,
            has_allocation: self.has_allocation,
        }
    }
}

/// Who has most of the row's value: in a diff, who did most to move it the way that it went. If the value is
/// zero, as the KB of migrated files are, BYTES decide, and then FILES.
fn main_owner<'a>(tally: &Tally, value: Column, owners: &[&'a [u8]]) -> Option<&'a [u8]> {
    let by_column = |column: Column| {
        let direction = column.of(&tally.sums).signum();
        owner::main_owner(
            tally.by_owner.iter().map(|(number, sums)| (owners[*number], direction * column.of(sums))),
        )
    };
    [value, Column::Bytes, Column::Files].into_iter().find_map(by_column).filter(|name| !name.is_empty())
}

/// A tag's value in the spelling of a name in a path, where a space needs no escape.
fn spelled_as_name(value: &[u8]) -> Vec<u8> {
    let mut spelled = Vec::with_capacity(value.len());
    push_escaped(&mut spelled, &tags::unescaped(value), b"\\/");
    spelled
}
