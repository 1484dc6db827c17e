//! The outline: every directory that has a visible share of the scan in some column.
//!
//! These are few, but they lie all over the text, so a picture of the whole scan would otherwise read most of it.

use super::listing::{push_bytes, take_bytes};
use crate::cli::MAX_DEPTH;
use crate::dirs::Sums;
use crate::text::varint;
use crate::visit::steps::{push_sums, take_sums};
use crate::visit::walk::Directory;

/// A directory is in the outline if its subtree has 1/n of a column's total.
const LEAST_SHARE: u64 = 100_000;

/// The outline is kept only if the text has this many lines for each of its directories.
const LEAST_GAIN: u64 = 16;

/// Bounds the memory. A scan with more such directories has no outline.
const MOST_DIRECTORIES: usize = 1 << 20;

pub struct Outlined<Name> {
    pub depth: usize,
    pub name: Name,
    pub own: Sums,
    pub total: Sums,
}

#[derive(Default)]
pub struct OutlineWriter {
    /// The directories that were large enough when they ended, each with its first line.
    kept: Vec<(u64, Outlined<Box<[u8]>>)>,
    /// How many were left when the small ones were last dropped.
    last_count: usize,
}

fn least_sums(whole: &Sums) -> Sums {
    whole.map(|sum| sum.unsigned_abs().div_ceil(LEAST_SHARE).max(1) as i64)
}

fn belongs(depth: usize, total: &Sums, least: &Sums) -> bool {
    depth == 0 || total.iter().zip(least).any(|(sum, least)| sum >= least)
}

impl OutlineWriter {
    /// Takes a directory's own sums and its subtree's. `whole` is the total of the scan so far, which only rises.
    #[inline]
    pub fn offer(&mut self, directory: &Directory, first_line: u64, [own, total]: [Sums; 2], whole: &Sums) {
        let depth = directory.depth;
        if belongs(depth, &total, &least_sums(whole)) && self.last_count <= MOST_DIRECTORIES {
            self.kept.push((first_line, Outlined { depth, name: directory.name.into(), own, total }));
            if self.kept.len() > 2 * self.last_count + 65_536 {
                self.drop_small(whole);
            }
        }
    }

    fn drop_small(&mut self, whole: &Sums) {
        let least = least_sums(whole);
        self.kept.retain(|(_, directory)| belongs(directory.depth, &directory.total, &least));
        self.last_count = self.kept.len();
    }

    /// The block, if it is worth its room in a scan of so many lines.
    pub fn encode(mut self, whole: &Sums, lines: u64) -> Option<Vec<u8>> {
        (self.last_count <= MOST_DIRECTORIES).then(|| self.drop_small(whole))?;
        (self.kept.len() as u64 * LEAST_GAIN <= lines).then_some(())?;
        self.kept.sort_unstable_by_key(|(first_line, directory)| (*first_line, directory.depth));
        let mut block = Vec::new();
        push_sums(&mut block, &least_sums(whole));
        for (_, Outlined { depth, name, own, total }) in &self.kept {
            varint::push(&mut block, *depth as u64);
            push_bytes(&mut block, name);
            push_sums(&mut block, own);
            push_sums(&mut block, &[0, 1, 2].map(|column| total[column].wrapping_sub(own[column])));
        }
        Some(block)
    }
}

/// The sums from which a subtree is in the outline, and its directories, each before its children.
pub fn decode(mut block: &[u8]) -> Option<(Sums, Vec<Outlined<&[u8]>>)> {
    let (least, mut directories) = (take_sums(&mut block)?, Vec::<Outlined<&[u8]>>::new());
    while !block.is_empty() {
        let deepest = directories.last().map_or(0, |last| MAX_DEPTH.min(last.depth + 1));
        let depth = varint::take(&mut block).filter(|&depth| depth <= deepest as u64)? as usize;
        let name = take_bytes(&mut block)
            .filter(|name| name.ends_with(b"/") && directories.len() < 4 * MOST_DIRECTORIES)?;
        let (own, deeper) = (take_sums(&mut block)?, take_sums(&mut block)?);
        directories.push(Outlined {
            depth,
            name,
            own,
            total: [0, 1, 2].map(|at| own[at].wrapping_add(deeper[at])),
        });
    }
    Some((least, directories))
}
