//! What changed between two scans, as a tree.

use std::ffi::OsString;

use super::moves::Moves;
use crate::cli::{Report, Result};
use crate::dirs::scan_line::{BEFORE, NEGATED};
use crate::dirs::{Entry, Sums, path, widened};
use crate::scan::{MEMORY_FOR_CHANGES, Reader, Scan, Summary};
use crate::sum::{Builder, Tree};
use crate::text::calendar::format_iso;

/// How two scans are compared.
#[derive(Clone, Copy, Default)]
pub struct Comparison {
    /// A subtree that has moved is compared as if it had had its new path in the old scan too.
    pub finds_moves: bool,
    /// A loss is a positive number.
    pub is_negated: bool,
}

impl Comparison {
    /// Gives the new scan less the old one, and the summary of that as dirs. Some of its lines may be all zero.
    pub fn run<'r>(
        self,
        reader: Reader<'r, '_>,
        files: (OsString, Vec<OsString>),
        report: &'r Report,
    ) -> Result<(Tree<'r, 3>, Summary)> {
        let sign = if self.is_negated { -1 } else { 1 };
        let times = |factor: i128| move |sums: &Sums| widened(sums).map(|sum| sum * factor);
        let (tree, [old, mut change], moves) = if self.finds_moves {
            let (old, new) = (|&[a, b, c]: &Sums| [a, b, c, 0, 0, 0], |&[a, b, c]: &Sums| [0, 0, 0, a, b, c]);
            let (tree, summaries) = reader.read_changes(
                files,
                |sums| old(sums).map(i128::from),
                |sums| new(sums).map(i128::from),
                true,
            )?;
            let (tree, moves) = without_moves(Scan::Tree(tree), sign, report)?;
            (tree, summaries, moves)
        } else {
            let (tree, summaries) = reader.read_changes(files, times(-sign), times(sign), false)?;
            (tree, summaries, Moves::default())
        };
        change.is_format_2 |= old.is_format_2;
        change.moves = moves.0;
        let old_time = old.scan_lines.earliest_time().map(format_iso).unwrap_or_default();
        change.scan_lines.update(|line| {
            line.set(BEFORE, old_time.as_bytes());
            if self.is_negated {
                line.set(NEGATED, b"yes");
            }
        });
        Ok((tree, change))
    }
}

/// Subtracts the old sums from the new, after giving what has moved its new path.
fn without_moves<'r>(both: Scan<6>, sign: i128, report: &'r Report) -> Result<(Tree<'r, 3>, Moves)> {
    let sides = |&[a, b, c, d, e, f]: &[i64; 6]| [[a, b, c], [d, e, f]];
    let moves = Moves::find(&both, &sides)?;
    let Scan::Tree(both) = both else { unreachable!("two scans are always summed in a tree") };
    let mut builder = Builder::with_limit(MEMORY_FOR_CHANGES, None, report)?;
    let mut trail = path::Trail::default();
    both.walk(|node| {
        if node.tags().is_none() {
            trail.path(node.depth, node.frame);
        }
        let ([old, new], tags) = (sides(&node.own.values), node.tags().unwrap_or_default());
        if old == new {
            return Ok(());
        }
        // Only the old scan has lines in a subtree that has moved away.
        let moved = moves.new_path(trail.text());
        let line = Entry { sums: new, path: moved.as_deref().unwrap_or(trail.text()), tags };
        let change = std::array::from_fn(|column| sign * (i128::from(new[column]) - i128::from(old[column])));
        builder.add([line].into_iter(), &|_: &Sums| change)
    })?;
    drop(both);
    Ok((builder.finish()?, moves))
}
