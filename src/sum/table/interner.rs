//! Stores each distinct text once, and gives it a number.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;

use super::slots::Slots;
use super::summing::BATCH_LINES;
use crate::cli::memory::reserve_gently;
use crate::dirs::path;

/// Texts, such as sets of tags, numbered from 0 in the order of their arrival.
#[derive(Default)]
pub struct Interner {
    /// All the texts, each after a TAB.
    text: Vec<u8>,
    /// Where each text ends in `text`. It starts where the one before it ends.
    ends: Vec<usize>,
    numbers: Slots,
    hasher: DefaultHashBuilder,
}

impl Interner {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The most memory that it holds while one more batch is added.
    pub fn peak_size(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..]) + self.numbers.peak_size(BATCH_LINES)
    }

    #[inline]
    pub fn text(&self, number: u32) -> &[u8] {
        &self.with_tab(number)[1..]
    }

    /// A TAB and the text. For a set of tags, that is the frame of its leaf.
    #[inline]
    pub fn with_tab(&self, number: u32) -> &[u8] {
        let number = number as usize;
        &self.text[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    /// Hashes a text, and starts to fetch what [`Interner::intern`] will look at.
    #[inline]
    pub fn prepare(&self, text: &[u8]) -> u32 {
        let hash = self.hasher.hash_one(text) as u32;
        self.numbers.prefetch(hash);
        hash
    }

    /// The number of a text, which is added if it is new. `hash` is from [`Interner::prepare`].
    #[inline(never)]
    pub fn intern(&mut self, text: &[u8], hash: u32) -> u32 {
        if let Some(number) = self.numbers.find(hash, |number| path::equal(self.text(number), text)) {
            return number;
        }
        reserve_gently(&mut self.text, 1 + text.len());
        self.text.push(b'\t');
        self.text.extend_from_slice(text);
        self.ends.push(self.text.len());
        let number = self.ends.len() as u32 - 1;
        self.numbers.insert(hash, number);
        number
    }

    /// [`Interner::intern`] for a caller that has nothing else to do while the memory is fetched.
    #[inline]
    pub fn number_of(&mut self, text: &[u8]) -> u32 {
        self.intern(text, self.prepare(text))
    }

    /// Forgets all the texts, and keeps the memory.
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.numbers.clear();
    }

    /// Frees the hash table, once no more texts will come.
    pub fn stop_interning(&mut self) {
        self.numbers = Slots::default();
    }
}
