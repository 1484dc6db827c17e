//! A directory's numbers, and the one way to add them.

use crate::filter::Report;

/// KB, FILES and BYTES, indexed by [`Column`].
pub type Sums = [i64; 3];

/// A column, as `--value` names it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Column {
    #[default]
    Kb,
    Files,
    Bytes,
}

impl Column {
    pub const CHOICES: [(&str, Column); 3] =
        [("kb", Column::Kb), ("files", Column::Files), ("bytes", Column::Bytes)];

    pub fn name(self) -> &'static str {
        Self::CHOICES[self as usize].0
    }

    #[inline]
    pub fn of<T: Copy>(self, sums: &[T; 3]) -> T {
        sums[self as usize]
    }
}

/// What a tree holds for a directory: the `N` columns that its tool needs.
#[derive(Clone, Copy)]
pub struct NodeSums<const N: usize> {
    pub values: [i64; N],
    /// False for a directory that is in the tree only as an ancestor.
    pub listed: bool,
}

impl<const N: usize> Default for NodeSums<N> {
    fn default() -> Self {
        NodeSums { values: [0; N], listed: false }
    }
}

impl<const N: usize> NodeSums<N> {
    #[inline]
    pub fn absorb(&mut self, other: &NodeSums<N>, report: &Report) {
        add(&mut self.values, &other.values, report);
        self.listed |= other.listed;
    }
}

/// A sum that would pass 64 bits stays at the limit, and the result is incomplete.
#[inline]
pub fn add<const N: usize>(sums: &mut [i64; N], more: &[i64; N], report: &Report) {
    for (sum, &more) in sums.iter_mut().zip(more) {
        *sum = sum
            .checked_add(more)
            .unwrap_or_else(|| held_at_limit(i128::from(*sum) + i128::from(more), report));
    }
}

/// `number`, or the nearest that a column can hold; then the result is incomplete.
#[inline]
pub fn clamp_to_i64(number: i128, report: &Report) -> i64 {
    number.try_into().unwrap_or_else(|_| held_at_limit(number, report))
}

#[cold]
fn held_at_limit(number: i128, report: &Report) -> i64 {
    report.incomplete_once("a sum was held at its limit", "a sum is past 64 bits, and is held at the limit");
    if number < 0 { i64::MIN } else { i64::MAX }
}
