//! Tells which subtrees of a packed scan are too small for a page to name anything in them.

use crate::dirs::Sums;
use crate::pack::Largest;
use crate::scan::Scan;
use crate::visit::digest::Digest;

/// In each column, a sum that enough directories reach to fill a page, and the same for named files.
///
/// A page ranks by the greatest share in any column. So what is below the floor in every column is not on it.
#[derive(Default)]
pub struct Floors {
    directories: Sums,
    files: Sums,
}

impl Floors {
    /// For a page that has only the `count` largest directories and files.
    pub fn of<const N: usize>(scan: &Scan<N>, count: usize) -> Floors {
        let floor = |sums: fn(&Digest) -> Sums| {
            [0, 1, 2].map(|column| scan.floor(count, |subtree| Largest::Within(sums(subtree.digest)[column])))
        };
        Floors { directories: floor(|digest| digest.total), files: floor(ranked_file_sums) }
    }

    pub fn rule_out(&self, digest: &Digest) -> bool {
        let is_below = |sums: Sums, floor: Sums| {
            floor != [0; 3] && sums.into_iter().zip(floor).all(|(sum, floor)| sum == 0 || sum < floor)
        };
        is_below(digest.total, self.directories)
            && (digest.largest_file == [0; 3] || is_below(ranked_file_sums(digest), self.files))
    }
}

/// Named files are not ranked by their count of files.
fn ranked_file_sums(digest: &Digest) -> Sums {
    let [kb, _, bytes] = digest.largest_file;
    [kb, 0, bytes]
}
