//! A directory's numbers, and what happens to a sum that 64 bits cannot hold.

use std::ops::AddAssign;

use crate::cli::Report;

/// KB, FILES and BYTES, in the order of [`Column`].
pub type Sums = [i64; 3];

/// KB, FILES and BYTES, wide enough for any total.
pub type Totals = [i128; 3];

/// One of the three columns of numbers, as `--value` names it.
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

/// What a tree holds for one node: the `N` columns that its tool needs.
#[derive(Clone, Copy)]
pub struct NodeSums<const N: usize, Number = i64> {
    pub values: [Number; N],
    /// Whether the input had a line for exactly this node. It is false for a directory that is in the tree
    /// only as an ancestor, or whose lines all have tags.
    pub listed: bool,
}

/// Sums on their way through a tree. They are cut to 64 bits only when a tool sees them, since cutting
/// them earlier would make the result depend on the order of the additions.
pub type ExactSums<const N: usize> = NodeSums<N, i128>;

impl<const N: usize, Number: Copy + Default> Default for NodeSums<N, Number> {
    fn default() -> Self {
        NodeSums { values: [Number::default(); N], listed: false }
    }
}

impl<const N: usize> ExactSums<N> {
    #[inline]
    pub fn absorb(&mut self, other: &Self) {
        add_to(&mut self.values, &other.values);
        self.listed |= other.listed;
    }

    #[inline]
    pub fn clamped(&self, report: &Report) -> NodeSums<N> {
        NodeSums { values: self.values.map(|sum| clamp_to_i64(sum, report)), listed: self.listed }
    }
}

/// All three columns, as a tree that keeps them all takes them.
#[inline]
pub fn widened(sums: &Sums) -> Totals {
    sums.map(i128::from)
}

/// Adds `more` to `sums`, column by column. It is for sums that cannot overflow, such as [`Totals`].
#[inline]
pub fn add_to<Number: AddAssign + Copy, const N: usize>(sums: &mut [Number; N], more: &[Number; N]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += *more);
}

/// [`add_to`] for a line's own columns. A sum that would pass 64 bits stays at the limit, and the result is incomplete.
#[inline]
pub fn add<const N: usize>(sums: &mut [i64; N], more: &[i64; N], report: &Report) {
    for (sum, &more) in sums.iter_mut().zip(more) {
        *sum = clamp_to_i64(i128::from(*sum) + i128::from(more), report);
    }
}

/// `number`, if a column can hold it. If not, it gives the nearest limit, and the result is incomplete.
#[inline]
pub fn clamp_to_i64(number: i128, report: &Report) -> i64 {
    clamp_or_call(number, || report_overflow(report))
}

/// [`clamp_to_i64`] for a thread that has no report. It calls `on_overflow` if it gives a limit.
#[inline(always)]
pub fn clamp_or_call(number: i128, on_overflow: impl FnOnce()) -> i64 {
    number.try_into().unwrap_or_else(|_| {
        on_overflow();
        if number < 0 { i64::MIN } else { i64::MAX }
    })
}

/// Warns that a sum was held at its limit, and makes the result incomplete.
#[cold]
pub fn report_overflow(report: &Report) {
    report.incomplete_once("a sum was held at its limit", "a sum is past 64 bits, and is held at the limit");
}
