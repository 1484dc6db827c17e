//! Picks out the parts of two scans in which something large has happened, so that a packed scan need not be read whole.
//!
//! A directory is *large* if it has a certain share of a scan. Its *remainder* is its subtree less those in it that
//! are large in both scans. A part is picked if it is large in only one scan, or is a remainder that has changed by
//! that share.

use std::collections::BTreeMap;

use super::differences::Collector;
use crate::cli::Result;
use crate::dirs::path::{self, Trail};
use crate::dirs::{LineTags, Sums, SumsLine};
use crate::scan::{Scan, Side};
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// One part in this many is large.
const PARTS: i128 = 10_000;
/// A longer path is never large, or a deep chain would take memory that is quadratic in its depth.
const LONGEST_PATH: usize = 4096;

/// In bytes: the allocated space, the apparent size, and that of the files that are on tape only.
type ByteSizes = [i128; 3];

fn sizes_of(&[kb, _, bytes]: &Sums, line_tags: &[u8]) -> ByteSizes {
    let is_on_tape = LineTags::parse(line_tags).is_on_tape_only();
    [i128::from(kb) * 1024, bytes.into(), if is_on_tape { bytes.into() } else { 0 }]
}

fn largest(sizes: ByteSizes) -> i128 {
    sizes.map(i128::abs).into_iter().fold(0, i128::max)
}

fn plus(one: ByteSizes, sign: i128, other: ByteSizes) -> ByteSizes {
    [0, 1, 2].map(|at| one[at] + sign * other[at])
}

pub fn collect(scans: [&Scan; 2], least_kb: Option<i128>, collector: &mut Collector) -> Result<()> {
    let measure = |scan: &Scan, least| scan.walk(Measurer { least, total: [0; 3], large: BTreeMap::new() });
    let [old, new] = scans.map(|scan| measure(scan, i128::MAX).map(|measured| largest(measured.total)));
    let least = (old?.max(new?) / PARTS).min(least_kb.map_or(i128::MAX, |kb| kb * 1024)).max(1);
    let [old, new] = scans.map(|scan| measure(scan, least).map(|measured| measured.large));
    let (old, new) = (old?, new?);

    let mut remainders = BTreeMap::<&[u8], ByteSizes>::new();
    for (directory, change) in
        new.iter().filter_map(|(at, sizes)| Some((at, plus(*sizes, -1, *old.get(at)?))))
    {
        remainders.insert(directory, change);
        remainders.entry(path::parent(directory)).and_modify(|parent| *parent = plus(*parent, -1, change));
    }
    let is_picked =
        |directory: &[u8]| remainders.get(directory).is_none_or(|&change| largest(change) >= least);
    let large = BTreeMap::from_iter(old.keys().chain(new.keys()).map(|path| (&path[..], is_picked(path))));
    remainders.keys().try_for_each(|directory| collector.add_stayed(directory))?;
    for (scan, side) in scans.into_iter().zip([Side::Old, Side::New]) {
        let ahead = large.iter().rev().map(|(path, is_picked)| (*path, *is_picked)).collect();
        scan.walk(Picker { ahead, above: Vec::new(), trail: Trail::default(), side, collector })?;
    }
    Ok(())
}

/// Finds the directories that reach a size.
struct Measurer {
    least: i128,
    total: ByteSizes,
    large: BTreeMap<Vec<u8>, ByteSizes>,
}

impl Visitor for Measurer {
    type State = ByteSizes;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        // What is on tape is a part of the apparent size, so the largest of the totals needs no tags.
        if self.least == i128::MAX {
            return Plan::Total;
        }
        let is_large = |sums: &Sums| largest(sizes_of(sums, b"")) >= self.least;
        if subtree.may_reach(&subtree.digest.largest_subtree, is_large) { Plan::Enter } else { Plan::Summary }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, _: &Directory, _: Option<&mut ByteSizes>) -> Result<ByteSizes> {
        Ok([0; 3])
    }

    fn line(&mut self, sizes: &mut ByteSizes, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        *sizes = plus(*sizes, 1, sizes_of(sums, line_tags));
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        sizes: ByteSizes,
        parent: Option<&mut ByteSizes>,
    ) -> Result<()> {
        let above = parent.unwrap_or(&mut self.total);
        *above = plus(*above, 1, sizes);
        if largest(sizes) >= self.least && !directory.is_group() && directory.path.len() <= LONGEST_PATH {
            self.large.insert(directory.path.into(), sizes);
        }
        Ok(())
    }
}

/// Hands the lines of the picked parts to the collector.
struct Picker<'a, 'r> {
    /// The large directories that the walk has not reached, the next one last, each with whether it is picked.
    ahead: Vec<(&'a [u8], bool)>,
    /// Those that it is inside of.
    above: Vec<(&'a [u8], bool)>,
    trail: Trail,
    side: Side,
    collector: &'a mut Collector<'r>,
}

impl Picker<'_, '_> {
    /// Whether a directory is large, and whether its lines are picked.
    fn go_to(&mut self, directory: &[u8]) -> (bool, bool) {
        self.above.extend(std::iter::from_fn(|| self.ahead.pop_if(|next| next.0 <= directory)));
        while self.above.pop_if(|last| !directory.starts_with(last.0)).is_some() {}
        self.above.last().map_or((false, false), |&(large, is_picked)| (large == directory, is_picked))
    }
}

impl Visitor for Picker<'_, '_> {
    type State = bool;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        if self.go_to(subtree.path) == (false, false) { Plan::Total } else { Plan::Enter }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        let (first, next) = group.siblings.unwrap_or_default();
        let is_first_wanted = self.go_to(&[group.path, first].concat()) != (false, false);
        let large_name = self.ahead.last().and_then(|large| large.0.strip_prefix(group.path));
        let holds_large = large_name.is_some_and(|name| next.is_none_or(|next| name < next));
        if is_first_wanted || holds_large { Plan::Enter } else { Plan::Total }
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut bool>) -> Result<bool> {
        self.trail.path(directory.depth, directory.name);
        // A packed scan plans a subtree before it enters the directories above it.
        let is_behind = self.above.last().is_some_and(|last| last.0 > directory.path);
        if is_behind {
            let holder = self.above.iter().rfind(|above| directory.path.starts_with(above.0));
            return Ok(holder.is_some_and(|holder| holder.1));
        }
        Ok(self.go_to(directory.path).1)
    }

    fn line(&mut self, is_picked: &mut bool, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let line = SumsLine { sums: *sums, path: self.trail.text(), tags: line_tags };
        if *is_picked { self.collector.take(self.side, line) } else { Ok(()) }
    }
}
