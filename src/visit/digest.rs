//! What a packed scan knows of a subtree without reading it. It lets a ranking pass over every subtree that cannot
//! hold a row.

use super::steps::{Offered, Steps};
use crate::dirs::last_use::LastUse;
use crate::dirs::{Sums, add_to};
use crate::text::calendar::Month;

/// Figures of one subtree, or of some siblings' subtrees, over all of their lines. Only the total means anything if
/// sums can be negative.
#[derive(Clone, Default)]
pub struct Digest {
    pub total: Sums,
    /// How many of the directories have a line.
    pub directories: u64,
    /// In each column, the most that one directory holds with its subdirectories.
    pub largest_subtree: Sums,
    /// In each column, the most that one directory holds without them.
    pub largest_own: Sums,
    /// In each column, the most that one named file has.
    pub largest_file: Sums,
    /// It is unknown if there is a guard.
    pub last_use: LastUse,
    /// Whether there is a protected directory, or a guard that stands for one.
    pub is_guarded: bool,
    /// Whether any line has the tag `file`.
    pub names_files: bool,
    /// They are left out where reading the lines costs little more.
    pub steps: Option<Steps>,
}

/// Raises each of `largest` to what `other` has.
#[inline]
pub fn raise(largest: &mut Sums, other: &Sums) {
    largest.iter_mut().zip(other).for_each(|(largest, other)| *largest = *other.max(largest));
}

impl Digest {
    /// Adds the figures of a sibling, but for its steps.
    #[inline]
    pub fn absorb(&mut self, other: &Digest) {
        add_to(&mut self.total, &other.total);
        self.directories += other.directories;
        raise(&mut self.largest_subtree, &other.largest_subtree);
        raise(&mut self.largest_own, &other.largest_own);
        raise(&mut self.largest_file, &other.largest_file);
        self.last_use.absorb(other.last_use);
        self.is_guarded |= other.is_guarded;
        self.names_files |= other.names_files;
    }

    /// The topmost directories whose files were all last used before `first_newer`, if the digest can tell.
    pub fn cold(&self, first_newer: Month) -> Option<Offered> {
        self.steps.as_ref()?.cold(first_newer)
    }
}
