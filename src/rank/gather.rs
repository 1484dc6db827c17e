//! Sums the lines of each row, and keeps the largest rows. All else goes into `(other)`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::largest::Largest;
use super::tally::{Owners, Tally};
use super::{COUNTED_ROWS, Query, Ranking, Row, Rows, keyed};
use crate::cli::Result;
use crate::dirs::tags::spelled_as_name;
use crate::dirs::{Column, Sums, Totals, add_to, tags};
use crate::scan::Scan;
use crate::visit::digest::Digest;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// Which directories or files are rows.
#[derive(Clone, Copy)]
pub enum Choice<'q> {
    /// The directories with these ids, which are in rising order.
    Ids(&'q [u64]),
    /// The directories and named files with these paths, which are in rising order.
    Paths(&'q [Vec<u8>]),
    AtDepth(usize),
    /// Every directory. None that is smaller than `floor` can be among the largest.
    Own {
        floor: i64,
    },
    /// Every named file. None that is smaller than `floor` can be among the largest.
    Files {
        floor: i64,
    },
}

/// Sums the chosen rows in one walk.
pub fn gather(scan: &Scan, query: &Query, choice: Choice) -> Result<Ranking> {
    scan.walk(Gatherer::new(query, choice)).map(Gatherer::finish)
}

/// Those of some sorted paths that are `start`, or come after it.
fn paths_from<'p>(paths: &'p [Vec<u8>], start: &[u8]) -> &'p [Vec<u8>] {
    &paths[paths.partition_point(|path| path[..] < *start)..]
}

/// A row that is summed. No two have the same path.
struct SummedRow {
    rank: (u128, bool, Reverse<Vec<u8>>),
    subtree_kb: i128,
    tally: Tally,
}

/// What is kept for an open directory.
#[derive(Default)]
pub struct Gathering<'q> {
    /// Those of [`Choice::Paths`] that are in its subtree, and the length of its own path.
    paths: &'q [Vec<u8>],
    path_length: usize,
    /// Whether any of those paths is a file.
    has_files: bool,
    is_row: bool,
    /// The KB of its subtree so far.
    kb: i128,
    /// In a diff one file can have several lines, as when its owner or its month has changed.
    named_files: BTreeMap<Vec<u8>, Tally>,
    /// Whether its lines belong to no row, even if there is one above it.
    is_passed_over: bool,
}

/// Builds a [`Ranking`] in one walk.
pub struct Gatherer<'q> {
    query: &'q Query,
    choice: Choice<'q>,
    /// The rows that the walk is inside of, outermost first. A line belongs to the last.
    open_rows: Vec<Tally>,
    /// The rows of [`Gatherer::add_unsorted`], by path.
    unsorted_rows: HashMap<Vec<u8>, Tally>,
    largest: Largest<SummedRow>,
    other: Tally,
    owners: Owners,
    found: usize,
    found_sums: Totals,
    has_allocation: bool,
}

impl<'q> Gatherer<'q> {
    pub fn new(query: &'q Query, choice: Choice<'q>) -> Self {
        Gatherer {
            query,
            choice,
            open_rows: Vec::new(),
            unsorted_rows: HashMap::new(),
            largest: Largest::new(query.limit),
            other: Tally::default(),
            owners: Owners::default(),
            found: 0,
            found_sums: [0; 3],
            has_allocation: false,
        }
    }

    /// The name of the file on a line, if that file may be a row.
    fn named_file(&self, open: &Gathering, line_tags: &[u8]) -> Option<Vec<u8>> {
        let name = || tags::value_of(line_tags, "file").filter(|name| !name.is_empty()).map(spelled_as_name);
        let is_chosen = |name: &Vec<u8>| {
            let may_be_row = !matches!(self.query.rows, Rows::Reclaim(_))
                || tags::value_of(line_tags, "type") == Some(b"f");
            may_be_row && open.paths.binary_search_by(|path| path[open.path_length..].cmp(name)).is_ok()
        };
        match self.choice {
            Choice::Files { .. } => name(),
            _ if !open.has_files => None,
            _ => name().filter(is_chosen),
        }
    }

    fn offer(&mut self, path: Vec<u8>, tally: Tally, subtree_kb: i128) {
        // A table by depth has a row even for a subtree that holds nothing, so that its series are steady.
        let keeps_empty_rows =
            matches!(self.query.rows, Rows::AtDepth { skips_unchanged: false, .. } | Rows::AtPaths(_));
        if tally.sums == [0; 3] && !keeps_empty_rows {
            return self.other.absorb(&tally);
        }
        self.found += 1;
        add_to(&mut self.found_sums, &tally.sums);
        let value = self.query.value.of(&tally.sums);
        let rank = (value.unsigned_abs(), value > 0, Reverse(path));
        if let Some(too_small) = self.largest.offer(SummedRow { rank, subtree_kb, tally }) {
            self.other.absorb(&too_small.tally);
        }
    }

    /// Whether a subtree's largest directory or file could be a row. A tie goes to the earlier rows, whose paths come
    /// first.
    fn could_rank(&self, subtree: &Subtree, largest: &Sums, floor: i64) -> bool {
        let least_kept = self.largest.least_if_full().map(|least| least.rank.0);
        let reaches = |sums: &Sums| {
            let size = self.query.value.of(sums);
            size >= floor && least_kept.is_none_or(|least| u128::from(size.unsigned_abs()) > least)
        };
        subtree.may_reach(largest, reaches)
    }

    /// Takes a line in place of a walk. `row` is the subtree that it counts in, if any.
    pub fn add_unsorted(&mut self, row: Option<&[u8]>, sums: &Sums, line_tags: &[u8]) {
        let tally = row.map_or(&mut self.other, |row| self.unsorted_rows.entry_ref(row).or_default());
        tally.add_line(sums, line_tags, &mut self.owners);
        self.has_allocation |= Column::Kb.of(sums) != 0;
    }

    pub fn finish(mut self) -> Ranking {
        for (path, tally) in std::mem::take(&mut self.unsorted_rows) {
            let kb = Column::Kb.of(&tally.sums);
            self.offer(path, tally, kb);
        }
        let names = self.owners.names();
        let row = |path, tally: &Tally, subtree_kb| Row {
            path,
            sums: tally.sums,
            subtree_kb,
            owner: tally.main_owner(self.query.value, &names).map(spelled_as_name),
            last_used: tally.last_use.month(),
            bytes_on_tape: tally.bytes_on_tape,
            tape: tally.tape,
            has_left_out_data: tally.has_left_out_data,
            reason: None,
        };
        let (kept, other) = (self.largest.into_descending().into_iter(), &self.other);
        Ranking {
            rows: kept.map(|kept| row(kept.rank.2.0, &kept.tally, kept.subtree_kb)).collect(),
            other: (other.sums != [0; 3])
                .then(|| row(b"(other)".to_vec(), other, Column::Kb.of(&other.sums))),
            found: self.found,
            found_sums: self.found_sums,
            found_by_reason: Vec::new(),
            has_allocation: self.has_allocation,
        }
    }
}

impl<'q> Visitor for Gatherer<'q> {
    type State = Gathering<'q>;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let Digest { largest_subtree, largest_own, largest_file, .. } = subtree.digest;
        let has_row_inside = match self.choice {
            Choice::Ids(ids) => ids
                .get(ids.partition_point(|&id| id <= subtree.ids.start))
                .is_some_and(|id| subtree.ids.contains(id)),
            Choice::Paths(paths) => {
                let later =
                    paths_from(paths, &[subtree.path, subtree.siblings.unwrap_or_default().0].concat());
                let mut inside = later.iter().map_while(|path| path.strip_prefix(subtree.path));
                match subtree.siblings {
                    None => inside.any(|rest| !rest.is_empty()),
                    Some(_) => inside
                        .find_map(|rest| Some(&rest[..=rest.find_byte(b'/')?]))
                        .is_some_and(|child| subtree.may_have_sibling(child)),
                }
            }
            Choice::AtDepth(depth) => {
                subtree.depth < depth + usize::from(subtree.siblings.is_some())
                    && (self.found <= COUNTED_ROWS.max(self.query.limit)
                        || self.could_rank(subtree, largest_subtree, 0))
            }
            Choice::Own { floor } => *largest_own != [0; 3] && self.could_rank(subtree, largest_own, floor),
            Choice::Files { floor } => {
                *largest_file != [0; 3] && self.could_rank(subtree, largest_file, floor)
            }
        };
        if has_row_inside { Plan::Enter } else { Plan::Summary }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, parent: Option<&mut Self::State>) -> Result<Self::State> {
        let mut paths: &[Vec<u8>] = &[];
        let is_row = match self.choice {
            Choice::Ids(ids) => ids.binary_search(&directory.id).is_ok(),
            Choice::Paths(_) if directory.is_group() => false,
            Choice::Paths(all) => {
                let later = paths_from(parent.map_or(all, |parent| parent.paths), directory.path);
                if later.first().is_some_and(|next| next.starts_with(directory.path)) {
                    paths = &later[..later.partition_point(|path| path.starts_with(directory.path))];
                }
                paths.first().is_some_and(|first| first == directory.path)
            }
            Choice::AtDepth(depth) => directory.depth == depth && !directory.is_group(),
            Choice::Own { .. } => directory.digest.is_none() && directory.name != keyed::PASSED_OVER,
            Choice::Files { .. } => false,
        };
        self.open_rows.extend(is_row.then(Tally::default));
        Ok(Gathering {
            paths,
            has_files: paths.iter().any(|path| !path.ends_with(b"/")),
            path_length: directory.path.len(),
            is_row,
            is_passed_over: !is_row && matches!(self.choice, Choice::Own { .. }),
            ..Gathering::default()
        })
    }

    fn line(&mut self, open: &mut Self::State, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let tally = match self.named_file(open, line_tags) {
            Some(name) => open.named_files.entry(name).or_default(),
            _ => self.open_rows.last_mut().filter(|_| !open.is_passed_over).unwrap_or(&mut self.other),
        };
        tally.add_line(sums, line_tags, &mut self.owners);
        open.kb += i128::from(Column::Kb.of(sums));
        self.has_allocation |= Column::Kb.of(sums) != 0;
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        open: Self::State,
        parent: Option<&mut Self::State>,
    ) -> Result<()> {
        parent.into_iter().for_each(|parent| parent.kb += open.kb);
        for (name, tally) in open.named_files {
            let kb = Column::Kb.of(&tally.sums);
            self.offer([directory.path, &name].concat(), tally, kb);
        }
        if let Some(tally) = self.open_rows.pop_if(|_| open.is_row) {
            self.offer(directory.path.to_vec(), tally, open.kb);
        }
        Ok(())
    }
}

impl Ord for SummedRow {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.rank.cmp(&other.rank)
    }
}

impl PartialOrd for SummedRow {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for SummedRow {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl Eq for SummedRow {}
