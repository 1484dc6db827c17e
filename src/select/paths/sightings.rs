//! Remembers which of the user's paths and patterns have matched.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A flag for each path or pattern, by its number. The same options always give the same numbers, so the flags
/// of one process can be carried to another. Threads can share it.
#[derive(Default)]
pub struct Sightings(Vec<AtomicBool>);

impl Sightings {
    pub fn of(count: usize) -> Self {
        Sightings((0..count).map(|_| AtomicBool::new(false)).collect())
    }

    /// Adds a flag, and gives its number.
    pub(super) fn add(&mut self) -> usize {
        self.0.push(AtomicBool::new(false));
        self.0.len() - 1
    }

    #[inline]
    pub fn mark(&self, number: usize) {
        // Reading first keeps the threads from taking the cache line from each other.
        if let Some(flag) = self.0.get(number).filter(|flag| !flag.load(Relaxed)) {
            flag.store(true, Relaxed);
        }
    }

    #[inline]
    pub fn is_marked(&self, number: usize) -> bool {
        self.0[number].load(Relaxed)
    }

    pub fn marked(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&number| self.is_marked(number))
    }
}
