//! Sums that climb the tree: subtree totals, and pruning.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::{Builder, Tree};
use crate::cli::Result;
use crate::dirs::path::Trail;
use crate::dirs::sums::{ExactSums, clamp_to_i64};
use crate::dirs::{Column, Sums, SumsLine, protected, tags};
use crate::io::temporary;

/// However little memory is left, a [`RollupLedger`] may have this much.
const LEAST_LEDGER_BYTES: usize = 1 << 20;

impl Tree<'_, 3> {
    /// Gives each directory's path and its subtree's total in one column, in the order of the paths.
    pub fn walk_totals(&self, column: Column, mut visit: impl FnMut(&[u8], i64) -> Result<()>) -> Result<()> {
        let mut next_total =
            self.subtree_sums(column, |own| own, |total| clamp_to_i64(total, self.report))?;
        let mut trail = Trail::default();
        self.walk_exact(|node| match node.tags() {
            None => visit(trail.path(node.depth, node.frame), next_total()?),
            Some(_) => Ok(()),
        })
    }

    /// Credits each subtree that weighs less than `least` in `column` to its parent. Each directory weighs its total
    /// without the sign, so in a diff, one's growth and another's loss do not hide each other.
    ///
    /// A line that moves up keeps its tags, but for `file`, which would then name a wrong path. One that
    /// leaves a protected directory also leaves a guard. Such lines join others, so all are summed anew.
    pub fn prune(&mut self, column: Column, least: i64) -> Result<()> {
        let mut next_weight =
            self.subtree_sums(column, i128::abs, |sum| sum.try_into().unwrap_or(i64::MAX))?;
        let memory = (self.free_memory() / 2).max(self.spill.memory / 4);
        let mut builder = Builder::within(memory, self.spill.folder.clone(), self.report);
        let mut add = |path: &[u8], tags: &[u8], sums: ExactSums<3>| match sums.listed {
            true => builder
                .add([SumsLine { sums: Sums::default(), path, tags }].into_iter(), &|_: &Sums| sums.values),
            false => Ok(()),
        };
        // The nearest directory that stays, its depth, and the lines without tags that it has gathered.
        let (mut target, mut target_depth, mut gathered) = (Trail::default(), 0, ExactSums::default());
        // While the walk is in a protected directory that is pruned, the depth of the outermost one.
        let (mut is_pruned, mut lost_depth) = (false, None);
        self.walk_exact(|node| {
            let Some(tags) = node.tags() else {
                is_pruned = next_weight()? < least && node.depth > 0;
                let is_lost = is_pruned && protected::is_protected(node.frame);
                lost_depth = lost_depth.filter(|&depth| depth < node.depth).or(is_lost.then_some(node.depth));
                if !is_pruned || node.depth <= target_depth {
                    add(target.text(), b"", std::mem::take(&mut gathered))?;
                    target.path(node.depth, if is_pruned { b"" } else { node.frame });
                    target_depth = node.depth - usize::from(is_pruned);
                }
                gathered.absorb(&node.own);
                return Ok(());
            };
            let tags = if is_pruned { tags::without(tags, "file") } else { tags.into() };
            if lost_depth.is_some() && tags::value_of(&tags, "used").is_some() {
                let guard = protected::guard_tags(tags::words(&tags).map(|(name, _)| name));
                add(target.text(), &guard, ExactSums { values: [0; 3], ..node.own })?;
            }
            add(target.text(), &tags, node.own)
        })?;
        add(target.text(), b"", gathered)?;
        drop(next_weight);
        let mut pruned = builder.finish()?;
        pruned.spill.memory = self.spill.memory;
        *self = pruned;
        Ok(())
    }

    /// Adds up `measure` of each directory's own total over every subtree. Each call of the result gives the next
    /// directory's sum, in the order of a walk.
    fn subtree_sums(
        &self,
        column: Column,
        measure: impl Fn(i128) -> i128,
        narrow: impl Fn(i128) -> i64,
    ) -> Result<Box<dyn FnMut() -> Result<i64> + '_>> {
        let room = (self.free_memory() / 4).max(LEAST_LEDGER_BYTES);
        let folder = &self.spill.folder;
        let mut ledger = RollupLedger { folder, room, recent: Vec::new(), file: None, file_length: 0 };
        // For each open directory: its place in the ledger, its own total, and the sum of its subdirectories.
        let mut open: Vec<(u64, i128, i128)> = Vec::new();
        let leave_to = |depth: usize, open: &mut Vec<(u64, i128, i128)>, ledger: &mut RollupLedger| {
            let mut from_child = 0;
            for (place, own, below) in open.drain(depth..).rev() {
                from_child += below + measure(own);
                ledger.fill_in(place, narrow(from_child))?;
            }
            open.last_mut().into_iter().for_each(|parent| parent.2 += from_child);
            Ok(())
        };
        self.walk_exact(|node| {
            if node.tags().is_none() {
                leave_to(node.depth, &mut open, &mut ledger)?;
                open.push((ledger.reserve()?, 0, 0));
            }
            open.last_mut().expect("a leaf is in a directory").1 += column.of(&node.own.values);
            Ok(())
        })?;
        leave_to(0, &mut open, &mut ledger)?;
        let (recent, mut bytes) = (io::Cursor::new(ledger.recent), [0; 8]);
        let mut all: Box<dyn Read> = match ledger.file {
            Some(file) => Box::new(BufReader::new(file).chain(recent)),
            None => Box::new(recent),
        };
        Ok(Box::new(move || {
            all.read_exact(&mut bytes).map_err(|error| temporary::failure(folder, &error))?;
            Ok(i64::from_ne_bytes(bytes))
        }))
    }
}

/// A row of numbers, each filled in some time after its place was reserved. What memory cannot hold is in a file.
struct RollupLedger<'a> {
    folder: &'a Path,
    room: usize,
    /// The numbers after those in the file.
    recent: Vec<u8>,
    file: Option<File>,
    file_length: u64,
}

impl RollupLedger<'_> {
    #[inline]
    fn reserve(&mut self) -> Result<u64> {
        if self.recent.len() >= self.room {
            let file = self.file.take().map_or_else(|| temporary::file_in(self.folder), Ok)?;
            let written = self.file.insert(file).write_all_at(&self.recent, self.file_length);
            written.map_err(|error| temporary::failure(self.folder, &error))?;
            self.file_length += self.recent.drain(..).len() as u64;
        }
        self.recent.extend([0; 8]);
        Ok(self.file_length + self.recent.len() as u64 - 8)
    }

    #[inline]
    fn fill_in(&mut self, place: u64, number: i64) -> Result<()> {
        let Some(at) = place.checked_sub(self.file_length) else {
            let written =
                self.file.as_ref().expect("the place is in it").write_all_at(&number.to_ne_bytes(), place);
            return written.map_err(|error| temporary::failure(self.folder, &error));
        };
        self.recent[at as usize..][..8].copy_from_slice(&number.to_ne_bytes());
        Ok(())
    }
}
