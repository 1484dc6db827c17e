//! Sums the lines of each row, and keeps the largest rows. All else goes into `(other)`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::largest::Largest;
use super::tally::{Owners, Tally, add, spelled_as_name};
use super::{COUNTED_ROWS, Query, Ranking, Row, Rows, Totals, keyed};
use crate::cli::Result;
use crate::dirs::{Column, Sums, tags};
use crate::visit::digest::Digest;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// Which directories or files are rows.
pub enum Choice {
    /// The directories with these ids, which are in rising order.
    Ids(Vec<u64>),
    /// The directories with these ids, and some named files, each as the id of its directory and its name.
    IdsAndFiles(Vec<u64>, BTreeSet<(u64, Vec<u8>)>),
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

impl Choice {
    /// Takes directories and named files, each with the id of its directory.
    pub fn of_paths<'a>(rows: impl Iterator<Item = (&'a Vec<u8>, u64)>) -> Choice {
        let (mut ids, mut files) = (Vec::new(), BTreeSet::new());
        for (path, id) in rows {
            match path.rsplit(|&byte| byte == b'/').next() {
                Some(name @ [_, ..]) => drop(files.insert((id, name.to_vec()))),
                _ => ids.push(id),
            }
        }
        ids.sort_unstable();
        Choice::IdsAndFiles(ids, files)
    }

    /// The name of the file on a line, if that file may be a row.
    fn named_file(&self, directory_id: u64, line_tags: &[u8]) -> Option<Vec<u8>> {
        let name = || tags::value_of(line_tags, "file").filter(|name| !name.is_empty()).map(spelled_as_name);
        match self {
            Choice::Files { .. } => name(),
            Choice::IdsAndFiles(_, files)
                if !files.is_empty() && tags::value_of(line_tags, "type") == Some(b"f") =>
            {
                files.get(&(directory_id, name()?)).map(|file| file.1.clone())
            }
            _ => None,
        }
    }
}

/// A row that is summed. No two have the same path.
struct SummedRow {
    rank: (u128, bool, Reverse<Vec<u8>>),
    subtree_kb: i128,
    tally: Tally,
}

/// What is kept for an open directory.
#[derive(Default)]
pub struct Gathering {
    id: u64,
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
    choice: Choice,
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
    pub fn new(query: &'q Query, choice: Choice) -> Self {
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

    fn offer(&mut self, path: Vec<u8>, tally: Tally, subtree_kb: i128) {
        // A table by depth has a row even for a subtree that holds nothing, so that its series are steady.
        let keeps_empty_rows = matches!(self.query.rows, Rows::AtDepth { skips_unchanged: false, .. });
        if tally.sums == [0; 3] && !keeps_empty_rows {
            return self.other.absorb(&tally);
        }
        self.found += 1;
        add(&mut self.found_sums, &tally.sums);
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

impl Visitor for Gatherer<'_> {
    type State = Gathering;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let has_id_inside = |ids: &[u64]| {
            ids.get(ids.partition_point(|&id| id <= subtree.ids.start))
                .is_some_and(|id| subtree.ids.contains(id))
        };
        let Digest { largest_subtree, largest_own, largest_file, .. } = subtree.digest;
        let has_row_inside = match &self.choice {
            Choice::Ids(ids) => has_id_inside(ids),
            Choice::IdsAndFiles(ids, files) => {
                let next_file = files.range((subtree.ids.start, Vec::new())..).next();
                has_id_inside(ids) || next_file.is_some_and(|file| subtree.ids.contains(&file.0))
            }
            Choice::AtDepth(depth) => {
                subtree.depth < depth + usize::from(subtree.siblings.is_some())
                    && (self.found <= COUNTED_ROWS.max(self.query.limit)
                        || self.could_rank(subtree, largest_subtree, 0))
            }
            Choice::Own { floor } => *largest_own != [0; 3] && self.could_rank(subtree, largest_own, *floor),
            Choice::Files { floor } => {
                *largest_file != [0; 3] && self.could_rank(subtree, largest_file, *floor)
            }
        };
        if has_row_inside { Plan::Enter } else { Plan::Summary }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut Gathering>) -> Result<Gathering> {
        let is_row = match &self.choice {
            Choice::Ids(ids) | Choice::IdsAndFiles(ids, _) => ids.binary_search(&directory.id).is_ok(),
            Choice::AtDepth(depth) => directory.depth == *depth && !directory.is_group(),
            Choice::Own { .. } => directory.digest.is_none() && directory.name != keyed::PASSED_OVER,
            Choice::Files { .. } => false,
        };
        self.open_rows.extend(is_row.then(Tally::default));
        Ok(Gathering {
            id: directory.id,
            is_row,
            is_passed_over: !is_row && matches!(self.choice, Choice::Own { .. }),
            ..Gathering::default()
        })
    }

    fn line(&mut self, open: &mut Gathering, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let tally = match self.choice.named_file(open.id, line_tags) {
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
        open: Gathering,
        parent: Option<&mut Gathering>,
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
