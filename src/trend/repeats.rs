//! Tells a scan that comes twice on stdin from a scan in several blocks, since both have one time.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap};

use super::spool::Spooled;
use crate::dirs::Sums;

/// A hash of the lines of one block, whatever their order.
#[derive(Default)]
pub struct Fingerprint {
    hasher: DefaultHashBuilder,
    sum: u64,
}

impl Fingerprint {
    pub fn add_line(&mut self, path: &[u8], sums: &Sums) {
        self.sum = self.sum.wrapping_add(self.hasher.hash_one((path, sums)));
    }

    /// Ends the block, and gives its hash unless it had no line.
    pub fn take(&mut self) -> Option<u64> {
        Some(std::mem::take(&mut self.sum)).filter(|&sum| sum != 0)
    }
}

/// The blocks of one time, by their fingerprints.
#[derive(Default)]
pub struct Repeats(HashMap<u64, Vec<Spooled>>);

impl Repeats {
    pub fn add_block(&mut self, fingerprint: u64, lines: Spooled) {
        self.0.entry(fingerprint).or_default().push(lines);
    }

    /// The lines of one copy of the scan.
    pub fn into_lines(self) -> Spooled {
        let (copies, mut all) = (self.copies(), Spooled::default());
        self.0
            .into_values()
            .flat_map(|blocks| blocks.into_iter().step_by(copies))
            .for_each(|block| all.append(block));
        all
    }

    /// How many times the whole scan was given. Some blocks of a scan can be equal by chance, as when they
    /// cover files of one size in one directory, so only a repeat of every block counts.
    pub fn copies(&self) -> usize {
        self.0.values().map(Vec::len).reduce(greatest_common_divisor).unwrap_or(1)
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
