//! The distinct sets of tags in a table. Each is stored once, and a leaf holds only its number.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

use super::slots::Slots;
use crate::dirs::path;
use crate::filter::cache::Lookahead;

/// A leaf keeps a set's number in three bytes. The table is spilled before it has more sets than this.
pub const MOST_SETS: usize = (1 << 24) - super::BATCH_LINES;

/// Sets of tags, numbered from 0 in the order of their arrival.
#[derive(Default)]
pub struct TagSets {
    /// Each set as the frame of a leaf: a TAB, then the tags.
    text: Vec<u8>,
    /// Where each set ends in `text`. It starts where the one before it ends.
    ends: Vec<usize>,
    numbers: Slots,
    hasher: DefaultHashBuilder,
}

impl TagSets {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The most memory that it holds while one more batch is added.
    pub fn peak_size(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..]) + self.numbers.peak_size(super::BATCH_LINES)
    }

    #[inline]
    pub fn frame(&self, number: u32) -> &[u8] {
        let number = number as usize;
        &self.text[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    /// Hashes a set, and starts to fetch what [`TagSets::intern`] will look at.
    #[inline]
    pub fn prepare(&self, tags: &[u8]) -> u32 {
        let hash = self.hasher.hash_one(tags) as u32;
        self.numbers.prefetch(hash);
        hash
    }

    /// The number of a set, which is added if it is new. `hash` is from [`TagSets::prepare`].
    #[inline(never)]
    pub fn intern(&mut self, tags: &[u8], hash: u32) -> u32 {
        if let Some(number) = self.numbers.find(hash, |number| path::equal(&self.frame(number)[1..], tags)) {
            return number;
        }
        super::reserve_gently(&mut self.text, 1 + tags.len());
        self.text.push(b'\t');
        self.text.extend_from_slice(tags);
        self.ends.push(self.text.len());
        let number = self.ends.len() as u32 - 1;
        self.numbers.insert(hash, number);
        number
    }

    /// Has all of it fetched.
    pub fn add_to(&self, lookahead: &mut Lookahead) {
        lookahead.add_slice(&self.text);
        lookahead.add_slice(&self.ends);
        self.numbers.add_to(lookahead);
    }

    /// Frees the hash table, once no more sets will come.
    pub fn stop_interning(&mut self) {
        self.numbers = Slots::default();
    }
}
