//! Subtrees that were renamed or moved between two scans.
//!
//! A subtree that is gone and one that is new are the same if their entries, apparent size and shape are equal,
//! they hold some data, and no other pair fits. Allocated space does not count, since a move to another
//! fileset or pool can change it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use siphasher::sip::SipHasher13;

use crate::cli::Result;
use crate::dirs::Sums;
pub use crate::dirs::moved::Move;
use crate::scan::Scan;
use crate::visit::walk::{Directory, Visitor};

/// The moves between two scans, in the order of their old paths. None is inside another.
#[derive(Default)]
pub struct Moves(pub Vec<Move>);

impl Moves {
    /// `sides` gives a line's sums in the old scan and in the new. A line that is zero in both counts as there in both.
    pub fn find<const N: usize>(scan: &Scan<N>, sides: &dyn Fn(&[i64; N]) -> [Sums; 2]) -> Result<Moves> {
        let found = scan.walk(Search { sides, root: 0, by_likeness: BTreeMap::new() })?.by_likeness;
        let mut taken: [BTreeSet<&[u8]>; 2] = Default::default();
        let mut moves = Vec::new();
        // The tallest come first, so what moved along with a larger subtree is no move and no rival.
        for candidates in found.values().rev() {
            let [gone, new] = [0, 1].map(|side| {
                let is_free = |(path, _): &&Candidate| {
                    taken[side].range(..=&path[..]).next_back().is_none_or(|outer| !path.starts_with(outer))
                };
                Vec::from_iter(candidates[side].iter().filter(is_free).take(2))
            });
            if let ([(from, _)], [(to, kb)]) = (&gone[..], &new[..]) {
                taken[0].insert(from);
                taken[1].insert(to);
                moves.push(Move { from: from.clone(), to: to.clone(), kb: *kb });
            }
        }
        moves.sort_unstable();
        Ok(Moves(moves))
    }

    /// The new path of the directory that was at `old`, if it has moved.
    pub fn new_path(&self, old: &[u8]) -> Option<Vec<u8>> {
        let nearest = self.0[..self.0.partition_point(|moved| &moved.from[..] <= old)].last()?;
        old.strip_prefix(&nearest.from[..]).map(|rest| [&nearest.to, rest].concat())
    }
}

/// All that two subtrees must have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Likeness {
    height: usize,
    entries: i128,
    bytes: i128,
    /// A digest of the names of the subdirectories, and of their likenesses.
    shape: u64,
}

/// The path and the KB of a subtree.
type Candidate = (Vec<u8>, i128);

/// What one scan has of a subtree.
#[derive(Default)]
struct Side {
    is_there: bool,
    kb: i128,
    likeness: Likeness,
    children: SipHasher13,
}

struct Search<'a, const N: usize> {
    sides: &'a dyn Fn(&[i64; N]) -> [Sums; 2],
    /// The number of the current root. Nothing moves from one key to another.
    root: u64,
    /// The subtrees that only the old scan has, and those that only the new one has.
    by_likeness: BTreeMap<(Likeness, u64), [Vec<Candidate>; 2]>,
}

impl<const N: usize> Visitor<N> for Search<'_, N> {
    type State = [Side; 2];

    fn enter(&mut self, directory: &Directory, _: Option<&mut [Side; 2]>) -> Result<[Side; 2]> {
        self.root += u64::from(directory.depth == 0);
        Ok(Default::default())
    }

    fn line(&mut self, open: &mut [Side; 2], sums: &[i64; N], _: &[u8]) -> Result<()> {
        let both = (self.sides)(sums);
        for (side, [kb, entries, bytes]) in open.iter_mut().zip(both) {
            side.is_there |= [kb, entries, bytes] != [0; 3] || both == [[0; 3]; 2];
            side.kb += i128::from(kb);
            side.likeness.entries += i128::from(entries);
            side.likeness.bytes += i128::from(bytes);
        }
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        open: [Side; 2],
        parent: Option<&mut [Side; 2]>,
    ) -> Result<()> {
        let Some(parent) = parent else { return Ok(()) };
        for (at, side) in open.iter().enumerate().filter(|(_, side)| side.is_there) {
            let (likeness, above) =
                (Likeness { shape: side.children.finish(), ..side.likeness }, &mut parent[at]);
            if !open[1 - at].is_there && likeness.bytes > 0 && side.kb >= 0 {
                self.by_likeness.entry((likeness, self.root)).or_default()[at]
                    .push((directory.path.into(), side.kb));
            }
            (directory.name, likeness).hash(&mut above.children);
            above.is_there = true;
            above.kb += side.kb;
            above.likeness.height = above.likeness.height.max(likeness.height + 1);
            above.likeness.entries += likeness.entries;
            above.likeness.bytes += likeness.bytes;
        }
        Ok(())
    }
}
