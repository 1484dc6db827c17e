//! The greatest few of many items, without keeping them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Keeps the `limit` greatest items that it is offered.
pub struct Largest<T> {
    least_first: BinaryHeap<Reverse<T>>,
    limit: usize,
}

impl<T: Ord> Largest<T> {
    pub fn new(limit: usize) -> Self {
        Largest { least_first: BinaryHeap::new(), limit }
    }

    /// If there is no room for one more, it gives back the least item, which may be `item` itself.
    #[inline]
    pub fn offer(&mut self, item: T) -> Option<T> {
        if self.least_first.len() < self.limit {
            self.least_first.push(Reverse(item));
            return None;
        }
        match self.least_first.peek_mut() {
            Some(mut least) if least.0 < item => Some(std::mem::replace(&mut least.0, item)),
            _ => Some(item),
        }
    }

    /// What an item must beat to be kept, once there is no more room.
    pub fn least_if_full(&self) -> Option<&T> {
        self.least_first.peek().filter(|_| self.least_first.len() == self.limit).map(|least| &least.0)
    }

    pub fn into_descending(self) -> Vec<T> {
        self.least_first.into_sorted_vec().into_iter().map(|Reverse(item)| item).collect()
    }
}
