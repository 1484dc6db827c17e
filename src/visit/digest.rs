//! What a packed scan knows of a large subtree without reading it. It lets a ranking pass over every
//! subtree that cannot hold a row.

use crate::dirs::Sums;
use crate::dirs::last_use::LastUse;
use crate::text::calendar::Month;

/// Figures of one subtree, over all of its lines. Only its total means anything if sums can be negative.
#[derive(Clone, Default)]
pub struct Digest {
    pub total: Sums,
    /// How many directories of the subtree have a line, its top included.
    pub directories: u64,
    /// In each column, the most that one directory holds without its subdirectories.
    pub largest_own: Sums,
    /// In each column, the most that one named file has.
    pub largest_file: Sums,
    pub last_use: LastUse,
    /// For each month, earliest first, how the cold subtrees change once that month counts as old.
    pub cold_steps: Vec<(Month, ColdParts)>,
}

/// Some wholly cold subtrees, none of which is inside another. Those whose sums are all zero do not count.
#[derive(Clone, Copy, Default)]
pub struct ColdParts {
    pub count: i64,
    pub total: Sums,
    /// In each column, the most that one of the subtrees has.
    pub largest: Sums,
}

impl ColdParts {
    /// Adds a step. Its count may be negative, where a directory takes the place of its cold children.
    pub fn absorb(&mut self, step: &ColdParts) {
        self.count = self.count.saturating_add(step.count);
        for column in 0..3 {
            self.total[column] = self.total[column].saturating_add(step.total[column]);
            self.largest[column] = self.largest[column].max(step.largest[column]);
        }
    }
}

impl Digest {
    /// The topmost directories in the subtree whose files were all last used before `first_newer`.
    pub fn cold_parts(&self, first_newer: Month) -> ColdParts {
        let mut parts = ColdParts::default();
        self.cold_steps
            .iter()
            .take_while(|(month, _)| *month < first_newer)
            .for_each(|step| parts.absorb(&step.1));
        parts
    }
}
