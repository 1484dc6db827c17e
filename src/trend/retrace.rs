//! The second reading of a series, from the latest scan back. It counts what has moved under its latest path, sets
//! recalls and migrations apart, and takes the default rows down to where the growth parts.

use std::collections::BTreeMap;
use std::ops::Bound;

use hashbrown::HashMap;

use super::archive::ScanSeries;
use super::history::History;
use super::subtrees::Cut;
use crate::change::{Change, Comparison, Moves};
use crate::cli::Result;
use crate::dirs::{Column, LineTags, Sums, path, tags};
use crate::select::ages::Ages;
use crate::text::calendar::Month;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// A row is opened if it has this many tenths of all the growth, and its subdirectories as many of its own.
const MAIN_TENTHS: i128 = 9;
/// Each level takes a walk of two scans.
const MOST_OPENED_LEVELS: usize = 16;

/// What the second reading is asked for.
pub struct Retracing {
    pub column: Column,
    pub comparison: Comparison,
    /// Whether the rows may go deeper where one of them has nearly all the growth.
    pub follows_growth: bool,
    /// The tags of `--by`, and for each scan what its ages are.
    pub keys: Vec<String>,
    pub ages: Vec<Ages>,
}

/// The row that has nearly all of these changes' gains, with its gain.
pub fn main_gainer<'a>(changes: impl Iterator<Item = (&'a [u8], i128)> + Clone) -> Option<(&'a [u8], i128)> {
    let gains = changes.filter(|change| change.1 > 0);
    let all: i128 = gains.clone().map(|gain| gain.1).sum();
    gains.into_iter().find(|gain| gain.1 * 10 >= all * MAIN_TENTHS)
}

impl Retracing {
    /// Sums the rows of `history` anew.
    pub fn run(&self, archive: &mut ScanSeries, history: &mut History) -> Result<()> {
        let (last, mut last_change) = (archive.scans.len() - 1, None);
        if self.follows_growth {
            let change = archive.compare([0, last], &self.comparison, None)?;
            self.follow_growth(archive, change.as_ref(), &mut history.cut)?;
            last_change = change.filter(|_| last == 1);
        }
        let (cut, mut latest_paths) = (&history.cut, LatestPaths::default());
        history.tracks.clear();
        for index in (0..=last).rev() {
            for (row, size) in self.sum_rows(archive, index, cut, &latest_paths)? {
                history.tracks.entry(row).or_default().sizes.add(index, size);
            }
            let compare = |earlier| match last_change.take() {
                None => archive.compare([earlier, index], &self.comparison, None),
                known => Ok(known),
            };
            let Some(change) = index.checked_sub(1).map(compare).transpose()?.flatten() else { continue };
            if self.column == Column::Kb {
                change.for_each_tape_line(|directory, line_tags, tape| {
                    let row = self.keyed(cut.row_of(&latest_paths.of(directory)), line_tags, index);
                    let track = history.tracks.entry(row).or_default();
                    track.recalled.add(index, tape.recalled_kb);
                    track.migrated.add(index, tape.migrated_kb);
                })?;
            }
            let between_rows =
                change.moves.iter().filter(|moved| !cut.keeps_together(&moved.from, &moved.to));
            history.moves.extend(between_rows.cloned());
            latest_paths = latest_paths.before(&change.moves);
        }
        Ok(())
    }

    /// Opens the row that has nearly all the growth from the first scan to the last, for as long as there is one.
    fn follow_growth(&self, archive: &mut ScanSeries, change: Option<&Change>, cut: &mut Cut) -> Result<()> {
        let last = archive.scans.len() - 1;
        let moved = change.map(|change| LatestPaths::default().before(&change.moves)).unwrap_or_default();
        let mut changes_at = |cut: &Cut| {
            let old = self.sum_rows(archive, 0, cut, &moved)?;
            let mut changes = self.sum_rows(archive, last, cut, &LatestPaths::default())?;
            old.into_iter().for_each(|(row, size)| *changes.entry(row).or_default() -= size);
            changes.retain(|row, _| cut.is_row(row));
            Ok(changes)
        };
        let mut changes = changes_at(cut)?;
        for _ in 0..MOST_OPENED_LEVELS {
            let main = main_gainer(changes.iter().map(|(row, &change)| (&row[..], change)));
            let Some((row, gain)) = main.filter(|(row, _)| row.starts_with(&cut.opened)) else { break };
            let deeper = Cut { depth: cut.depth, opened: row.into() };
            changes = changes_at(&deeper)?;
            let inside = changes.iter().filter(|(row, _)| row.starts_with(&deeper.opened));
            if inside.map(|(_, change)| change).sum::<i128>() * 10 < gain * MAIN_TENTHS {
                break;
            }
            *cut = deeper;
        }
        Ok(())
    }

    fn sum_rows(
        &self,
        archive: &mut ScanSeries,
        scan: usize,
        cut: &Cut,
        latest_paths: &LatestPaths,
    ) -> Result<HashMap<Vec<u8>, i128>> {
        let latest_paths = latest_paths.between_rows(cut);
        let adder =
            RowAdder { retracing: self, scan, cut, latest_paths, rows: Vec::new(), sizes: HashMap::new() };
        Ok(archive.open(scan)?.0.walk(adder)?.sizes)
    }

    /// A row's path after the keys that a line of this scan has.
    fn keyed(&self, row: &[u8], line_tags: &[u8], scan: usize) -> Vec<u8> {
        let mut keyed = Vec::new();
        for key in &self.keys {
            let value = |tag| tags::value_of(line_tags, tag).unwrap_or_default();
            match &key[..] {
                "age" => path::push_key(&mut keyed, self.ages[scan].class_of(Month::parse(value("used")))),
                tag => path::push_key(&mut keyed, &tags::unescaped(value(tag))),
            }
        }
        keyed.extend(row);
        keyed
    }
}

/// For each directory or named file of one scan that moves later, its path in the latest scan.
#[derive(Default)]
struct LatestPaths(BTreeMap<Vec<u8>, Vec<u8>>);

impl LatestPaths {
    /// The innermost move counts.
    fn of(&self, old: &[u8]) -> Vec<u8> {
        let ends = path::frame_ends(old, 0).chain([old.len()]);
        let moves = ends.filter_map(|end| Some((self.0.get(&old[..end])?, &old[end..])));
        moves.last().map_or(old.into(), |(latest, rest)| [latest, rest].concat())
    }

    /// The same for the scan before, given the moves between the two.
    fn before(&self, moves: &Moves) -> LatestPaths {
        let earlier = |path: &Vec<u8>| moves.old_path(path).unwrap_or_else(|| path.clone());
        let later_moves = self.0.iter().map(|(path, latest)| (earlier(path), latest.clone()));
        LatestPaths(
            later_moves.chain(moves.iter().map(|moved| (moved.from.clone(), self.of(&moved.to)))).collect(),
        )
    }

    /// Leaves out the moves within a row, so that a packed scan need not be read there.
    fn between_rows(&self, cut: &Cut) -> LatestPaths {
        let changes_row =
            |(old, latest): &(&Vec<u8>, &Vec<u8>)| !cut.keeps_together(&self.of(path::parent(old)), latest);
        LatestPaths(
            self.0.iter().filter(changes_row).map(|(old, latest)| (old.clone(), latest.clone())).collect(),
        )
    }

    fn has_some_inside(&self, directory: &[u8]) -> bool {
        let mut later = self.0.range::<[u8], _>((Bound::Excluded(directory), Bound::Unbounded));
        later.next().is_some_and(|(path, _)| path.starts_with(directory))
    }
}

/// Sums one scan by the rows that its lines are in today.
struct RowAdder<'a> {
    retracing: &'a Retracing,
    scan: usize,
    cut: &'a Cut,
    latest_paths: LatestPaths,
    /// The open directories, down to the first whose whole subtree is in one row.
    rows: Vec<RowOfDirectory>,
    sizes: HashMap<Vec<u8>, i128>,
}

struct RowOfDirectory {
    directory: Vec<u8>,
    row: Vec<u8>,
    has_whole_subtree: bool,
}

impl RowAdder<'_> {
    fn row_of(&self, directory: &[u8]) -> RowOfDirectory {
        let row = self.cut.row_of(&self.latest_paths.of(directory)).to_vec();
        let has_whole_subtree = self.cut.is_row(&row) && !self.latest_paths.has_some_inside(directory);
        RowOfDirectory { directory: directory.into(), row, has_whole_subtree }
    }
}

impl Visitor for RowAdder<'_> {
    /// Whether the directory has an entry in `rows`.
    type State = bool;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        match self.row_of(subtree.path).has_whole_subtree {
            false => Plan::Enter,
            true if self.retracing.keys.is_empty() => Plan::Total,
            true => Plan::Summary,
        }
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut bool>) -> Result<bool> {
        let is_open = !self.rows.last().is_some_and(|above| above.has_whole_subtree);
        self.rows.extend(is_open.then(|| self.row_of(directory.path)));
        Ok(is_open)
    }

    fn line(&mut self, _: &mut bool, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let RowOfDirectory { directory, row, has_whole_subtree } =
            self.rows.last().expect("the root has a row");
        let size = i128::from(self.retracing.column.of(sums));
        if *has_whole_subtree && self.retracing.keys.is_empty() {
            *self.sizes.entry_ref(&row[..]).or_default() += size;
        } else if size != 0 {
            let name = LineTags::parse(line_tags).file.filter(|name| !name.is_empty() && !has_whole_subtree);
            let moved = name
                .map(|name| self.latest_paths.of(&[directory, &tags::spelled_as_name(name)[..]].concat()));
            let row = moved.as_ref().map_or(&row[..], |file| self.cut.row_of(file));
            *self.sizes.entry(self.retracing.keyed(row, line_tags, self.scan)).or_default() += size;
        }
        Ok(())
    }

    fn leave(&mut self, _: &Directory, has_entry: bool, _: Option<&mut bool>) -> Result<()> {
        self.rows.pop_if(|_| has_entry);
        Ok(())
    }
}
