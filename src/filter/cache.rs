//! Fetches memory into the CPU's caches before it is needed.
//!
//! Without these hints, `gpfs-list2dir | dirsum` took 31% more CPU time on 10M shuffled records.

use std::collections::VecDeque;
use std::ops::Range;

/// The bytes that a cache fetches at once.
pub const LINE: usize = 64;
/// What a [`Lookahead`] asks for at each step. Memory can deliver about this much while one line is parsed.
const LINES_PER_STEP: usize = 8;

/// Asks for a cache line to be fetched.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and changes no memory, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Stretches of memory that are fetched a little at a time, while the CPU does other work. It keeps only
/// addresses, so a stretch that has been freed meanwhile costs time and does no harm.
#[derive(Default)]
pub struct Lookahead {
    /// What is left of the current stretch.
    current: Range<usize>,
    later: VecDeque<Range<usize>>,
    /// How many stretches have ever been added.
    added: usize,
}

impl Lookahead {
    pub fn add(&mut self, addresses: Range<usize>) {
        self.later.push_back(addresses);
        self.added += 1;
    }

    pub fn add_slice<T>(&mut self, slice: &[T]) {
        self.add(slice.as_ptr().addr()..slice.as_ptr().addr() + size_of_val(slice));
    }

    /// Asks for a little more, if anything is left.
    #[inline(always)]
    pub fn step(&mut self) {
        if self.current.is_empty() {
            let Some(next) = self.later.pop_front() else { return };
            self.current = next;
        }
        for line in 0..LINES_PER_STEP {
            prefetch(std::ptr::without_provenance::<u8>(self.current.start + line * LINE));
        }
        self.current.start += LINES_PER_STEP * LINE;
    }

    /// Stands for all that has been added so far.
    pub fn mark(&self) -> usize {
        self.added
    }

    pub fn has_passed(&self, mark: usize) -> bool {
        self.added - self.later.len() - usize::from(!self.current.is_empty()) >= mark
    }

    /// Gives up on whatever is left before the mark.
    pub fn skip_to(&mut self, mark: usize) {
        while !self.has_passed(mark) {
            self.current = self.later.pop_front().unwrap_or_default();
        }
    }
}
