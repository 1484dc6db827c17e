//! Writes a tree of dirs as folded stacks, with small subtrees merged into their parents.
//!
//! A tree has one column, or two for an old and a new scan. Its only leaves are named files.

use super::{folded, merged};
use crate::dirs::path::Trail;
use crate::dirs::{Column, Tree, clamp_to_i64, tags};
use crate::filter::{Error, Output, Report, Result};

/// The size of a tree.
pub struct Extent<const N: usize> {
    /// How many directories have a line in the input.
    pub directories: u64,
    pub totals: [u128; N],
}

/// Measures a tree, and fails if a flame graph cannot show it. `value` is the column that the tree holds.
pub fn measure<const N: usize>(tree: &Tree<N>, value: Column) -> Result<Extent<N>> {
    let mut extent = Extent { directories: 0, totals: [0; N] };
    // Whether the latest directory has been counted. Its leaves follow it at once.
    let mut is_counted = false;
    tree.walk(|node| {
        is_counted &= node.tags().is_some();
        extent.directories += u64::from(node.own.listed && !is_counted);
        is_counted |= node.own.listed;
        for (total, own) in extent.totals.iter_mut().zip(node.own.values) {
            *total += u128::try_from(own).map_err(|_| {
                Error::Failed(format!(
                    "a directory's {} is negative, which a flame graph cannot show; \
                     use dirdiff --grown or --shrunk, or dir2folded --before",
                    value.name()
                ))
            })?;
        }
        Ok(())
    })?;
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

/// A directory and the sums of its subtree, as far as a walk has seen it.
struct Directory<const N: usize> {
    /// Its place among the directories of a walk.
    number: u64,
    total: [i128; N],
    /// The part of `total` that is in small subdirectories.
    merged: [i128; N],
}

/// The directories that keep a frame of their own, in the order of a walk. They are the roots, and those
/// whose subtree reaches `least` in some column.
///
/// [`Tree::prune`] picks the same ones, but adds what it merges to the parent's own sums, and the comments
/// need the two apart. No value may be negative, so the parent of a directory that is kept is kept too.
fn kept_directories<const N: usize>(tree: &Tree<N>, least: [u128; N]) -> Result<Vec<Directory<N>>> {
    let mut kept = Vec::new();
    // `open` holds the latest directory and its ancestors, by depth.
    let mut close_from = |open: &mut Vec<Directory<N>>, depth: usize| {
        while open.len() > depth
            && let Some(directory) = open.pop()
        {
            let is_small =
                directory.total.iter().zip(least).all(|(total, least)| total.unsigned_abs() < least);
            if let Some(parent) = open.last_mut() {
                add(&mut parent.total, directory.total);
                if is_small {
                    add(&mut parent.merged, directory.total);
                    continue;
                }
            }
            kept.push(directory);
        }
    };
    let (mut open, mut number) = (Vec::new(), 0);
    tree.walk(|node| {
        close_from(&mut open, node.depth);
        if node.tags().is_none() {
            open.push(Directory { number, total: [0; N], merged: [0; N] });
            number += 1;
        }
        let directory = open.last_mut().expect("a leaf is in a directory");
        add(&mut directory.total, node.own.values.map(i128::from));
        Ok(())
    })?;
    close_from(&mut open, 0);
    kept.sort_unstable_by_key(|directory| directory.number);
    Ok(kept)
}

fn add<const N: usize>(sums: &mut [i128; N], more: [i128; N]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// Which subtrees are merged into their parents.
#[derive(Clone, Copy)]
pub struct Merging<const N: usize> {
    /// A subtree is merged if it is below this in every column.
    pub least: [u128; N],
    /// Whether a comment says how much was merged into each directory.
    pub is_marked: bool,
}

/// Writes the stacks of a tree that [`measure`] has accepted.
pub fn write<const N: usize>(
    out: &mut Output,
    tree: &Tree<N>,
    merging: Option<Merging<N>>,
    report: &Report,
) -> Result<()> {
    let kept = merging.map(|merging| kept_directories(tree, merging.least)).transpose()?;
    let mut kept = kept.map(|kept| kept.into_iter().peekable());
    let (mut trail, mut number, mut is_kept) = (Trail::default(), 0, true);
    tree.walk(|node| {
        let mut merged = [0; N];
        if let (Some(kept), None) = (&mut kept, node.tags()) {
            let directory = kept.next_if(|directory| directory.number == number);
            number += 1;
            is_kept = directory.is_some();
            merged = directory.map_or(merged, |directory| directory.merged);
        }
        if !is_kept {
            return Ok(());
        }
        let stack = trail.step(node.depth);
        // A file's name keeps the escapes of a tag, so that a space in it cannot be taken for the one before
        // the count. A file whose name is empty has no frame, and counts as a part of its directory.
        let frame = node.tags().map_or(node.frame, |tags| tags::value_of(tags, "file").unwrap_or_default());
        if !frame.is_empty() {
            folded::push_frame(stack, frame);
        }
        let mut counts = node.own.values.map(i128::from);
        add(&mut counts, merged);
        if counts != [0; N] {
            folded::write_line(out, stack, &counts.map(|count| clamp_to_i64(count, report)))?;
        }
        if merged != [0; N] && merging.is_some_and(|merging| merging.is_marked) {
            merged::write_into(out, stack, clamp_to_i64(merged[N - 1], report), N)?;
        }
        Ok(())
    })
}
