//! Finds from the digests alone how large a directory or file must be to have a chance in a ranking.

use std::collections::BinaryHeap;

use super::Indexed;
use crate::pack::container::BlockKind;
use crate::pack::listing::PartKind;
use crate::select::under::Reach;
use crate::visit::walk::Subtree;

/// What one subtree, or one group of them, holds of the candidates for a ranking, for [`Indexed::floor`].
pub enum LargestCandidate {
    /// The subtree is itself a candidate, of this size, and holds no other.
    Itself(i64),
    /// The largest candidate in the subtree has this size.
    Within(i64),
    /// Only the subtree's parts can tell.
    Unknown,
}

impl Indexed<'_> {
    /// A size that at least `count` candidates reach, found from the digests alone. It is 0 if they cannot tell.
    /// For a mere guess, the lines that are not selected count too.
    pub fn floor(&self, count: usize, is_guess: bool, largest: &dyn Fn(&Subtree) -> LargestCandidate) -> i64 {
        if (self.options.has_filter() && !is_guess) || count as u64 > self.blocks.count(BlockKind::Index) {
            return 0;
        }
        // The size of each part's largest candidate, if that is known, and the part's position in `branches`.
        let (mut queue, mut branches) = (BinaryHeap::new(), Vec::new());
        let (mut missing, mut floor, mut parts) = (count, i64::MAX, Some(self.branches(None)));
        while missing > 0 {
            for part in parts.into_iter().flatten().filter(|part| part.kind != PartKind::Own) {
                let found = match self.reach(&part) {
                    Reach::Nothing => continue,
                    Reach::All if is_guess || self.is_whole(&part) => {
                        largest(&self.subtree(&part, &|| part.digest.total))
                    }
                    // A directory in which nothing turns out to be excluded may be a row that hides those beneath it.
                    Reach::All if self.may_exclude_anywhere || self.options.keeps_left_out_lines => return 0,
                    _ => LargestCandidate::Unknown,
                };
                let size = match found {
                    LargestCandidate::Unknown => i64::MAX,
                    LargestCandidate::Itself(size) | LargestCandidate::Within(size) => size,
                };
                queue.push((size, branches.len()));
                branches
                    .push(Some(part).filter(|part| {
                        !matches!(found, LargestCandidate::Itself(_)) && !part.kind.is_text()
                    }));
            }
            let Some((size @ 1.., at)) = queue.pop() else { return 0 };
            // One candidate turns up in each part that holds it, so only a new size is sure to be another.
            if size < floor {
                (floor, missing) = (size, missing - 1);
            }
            parts = branches[at].take().map(|branch| self.branches(Some(&branch)));
        }
        floor
    }
}
