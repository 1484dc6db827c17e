//! Writes a scan as folded stacks, with small subtrees merged into their parents.
//!
//! The scan has one column, or two for an old and a new scan. Its only tag is `file`.

use std::collections::BTreeMap;

use super::{folded, merged};
use crate::change::Pair;
use crate::cli::{Error, Output, Report, Result};
use crate::dirs::path::Trail;
use crate::dirs::{Column, Sums, add_to, clamp_to_i64, tags};
use crate::scan::Scan;
use crate::visit::walk::{self, Directory, Plan, Subtree, Visitor};

/// What is folded: one column of a scan or of a pair.
pub trait FoldSource<const N: usize> {
    /// The walk may give the subtrees that are below `least` only as their total.
    fn walk<V: Visitor<N>>(&self, visitor: V, least: [u128; N]) -> Result<V>;
}

impl FoldSource<1> for (&Scan<'_>, Column) {
    fn walk<V: Visitor<1>>(&self, visitor: V, least: [u128; 1]) -> Result<V> {
        let is_small = |sums: &Sums| is_below([self.1.of(sums).into()], least);
        walk::run(visitor, |sums| [self.1.of(sums)], |walk| self.0.drive_large(walk, &is_small))
    }
}

impl FoldSource<2> for (&Pair<'_>, Column) {
    fn walk<V: Visitor<2>>(&self, visitor: V, _: [u128; 2]) -> Result<V> {
        self.0.walk(visitor, |sums| [self.1.of(&sums.old), self.1.of(&sums.new)])
    }
}

/// Up to this many directories, nothing is merged unless the user asks for it.
pub const MOST_DIRECTORIES_UNPRUNED: u64 = 100_000;

/// The size of a scan.
pub struct ScanExtent<const N: usize> {
    /// How many directories have a selected line. Past [`MOST_DIRECTORIES_UNPRUNED`], the number may be too high.
    pub directories: u64,
    pub totals: [u128; N],
    value: Column,
}

/// Measures a scan, and fails if a flame graph cannot show it. `value` is the column that the scan holds.
pub fn measure<const N: usize>(scan: &impl FoldSource<N>, value: Column) -> Result<ScanExtent<N>> {
    let extent = scan.walk(ScanExtent { directories: 0, totals: [0; N], value }, [0; N])?;
    if extent.directories > 0 && extent.totals == [0; N] {
        let remedy = match value {
            Column::Kb => "try --value bytes or --value files, or scan with a SHOW that has sizes",
            Column::Bytes => "try --value files, or scan with a SHOW that has sizes",
            Column::Files => "try --value kb",
        };
        return Err(Error::Failed(format!(
            "{} is 0 in every directory, so there is nothing to draw; {remedy}",
            value.name()
        )));
    }
    Ok(extent)
}

impl<const N: usize> Visitor<N> for ScanExtent<N> {
    /// How many directories the first line will add to the count.
    type State = u64;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        if subtree.is_whole || self.directories > MOST_DIRECTORIES_UNPRUNED {
            Plan::Total
        } else {
            Plan::Enter
        }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        Visitor::<N>::plan(self, group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut u64>) -> Result<u64> {
        Ok(directory.digest.map_or(1, |digest| digest.directories))
    }

    fn line(&mut self, uncounted: &mut u64, sums: &[i64; N], _: &[u8]) -> Result<()> {
        self.directories = self.directories.saturating_add(std::mem::take(uncounted));
        for (total, &sum) in self.totals.iter_mut().zip(sums) {
            *total += u128::try_from(sum).map_err(|_| {
                Error::Failed(format!(
                    "a directory's {} is negative, which a flame graph cannot show; \
                     use dirdiff --grown or --shrunk, or dir2folded --before",
                    self.value.name()
                ))
            })?;
        }
        Ok(())
    }
}

fn is_below<const N: usize>(total: [i128; N], least: [u128; N]) -> bool {
    (0..N).all(|at| total[at].unsigned_abs() < least[at])
}

/// Writes the stacks of a scan that [`measure`] has accepted. A subtree is merged into its parent if it is below
/// `least` in every column, so zeros merge nothing.
pub fn write<const N: usize>(
    out: &mut Output,
    (scan, value): (&impl FoldSource<N>, Column),
    least: [u128; N],
    report: &Report,
) -> Result<()> {
    let writer = StackWriter { out, report, value, least, waiting: Vec::new(), trail: Trail::default() };
    scan.walk(writer, least)?.write_waiting()
}

/// A directory whose stack is not written yet.
struct WaitingFrame<const N: usize> {
    depth: usize,
    name: Box<[u8]>,
    own: [i128; N],
    /// What its small subdirectories hold.
    merged: [i128; N],
    /// The sums of its named files, by their tags.
    files: BTreeMap<Vec<u8>, [i128; N]>,
}

/// A directory that the walk is inside of.
struct OpenFrame<const N: usize> {
    /// Where its frame is among those that wait.
    position: usize,
    total: [i128; N],
}

struct StackWriter<'a, const N: usize> {
    out: &'a mut Output,
    report: &'a Report,
    value: Column,
    least: [u128; N],
    /// A stack comes before those beneath it, but what is merged into it is known only after them.
    waiting: Vec<WaitingFrame<N>>,
    trail: Trail,
}

impl<const N: usize> StackWriter<'_, N> {
    fn write_waiting(&mut self) -> Result<()> {
        let clamped = |count| clamp_to_i64(count, self.report);
        for WaitingFrame { depth, name, mut own, merged, files } in self.waiting.drain(..) {
            let stack = self.trail.step(depth);
            folded::push_frame(stack, &name);
            add_to(&mut own, &merged);
            if own != [0; N] {
                folded::write_line(self.out, stack, &own.map(clamped))?;
            }
            if merged != [0; N] {
                merged::write_into(self.out, stack, clamped(merged[N - 1]), N)?;
            }
            for (file_tag, counts) in files.into_iter().filter(|file| file.1 != [0; N]) {
                let stack = self.trail.step(depth + 1);
                // A file's name keeps the escapes of a tag, so that a space in it cannot be taken for the one
                // before the count. A file whose name is empty has no frame, and counts as its directory.
                if let Some(name @ [_, ..]) = tags::value_of(&file_tag, "file") {
                    folded::push_frame(stack, name);
                }
                folded::write_line(self.out, stack, &counts.map(clamped))?;
            }
        }
        Ok(())
    }
}

impl<const N: usize> Visitor<N> for StackWriter<'_, N> {
    type State = OpenFrame<N>;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let is_large = |sums: &Sums| !is_below([self.value.of(sums).into(); N], self.least);
        let may_be_large =
            self.least == [0; N] || subtree.may_reach(&subtree.digest.largest_subtree, is_large);
        if subtree.depth == 0 || may_be_large { Plan::Enter } else { Plan::Total }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut OpenFrame<N>>) -> Result<OpenFrame<N>> {
        if self.least == [0; N] {
            self.write_waiting()?;
        }
        let (depth, name) = (directory.depth, directory.name.into());
        self.waiting.push(WaitingFrame { depth, name, own: [0; N], merged: [0; N], files: BTreeMap::new() });
        Ok(OpenFrame { position: self.waiting.len() - 1, total: [0; N] })
    }

    fn line(&mut self, open: &mut OpenFrame<N>, sums: &[i64; N], line_tags: &[u8]) -> Result<()> {
        let (frame, sums) = (&mut self.waiting[open.position], sums.map(i128::from));
        add_to(&mut open.total, &sums);
        add_to(
            if line_tags.is_empty() {
                &mut frame.own
            } else {
                frame.files.entry(line_tags.into()).or_insert([0; N])
            },
            &sums,
        );
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        open: OpenFrame<N>,
        parent: Option<&mut OpenFrame<N>>,
    ) -> Result<()> {
        let Some(parent) = parent else { return Ok(()) };
        add_to(&mut parent.total, &open.total);
        if directory.is_group() || is_below(open.total, self.least) {
            self.waiting.truncate(open.position);
            add_to(&mut self.waiting[parent.position].merged, &open.total);
        }
        Ok(())
    }
}
