//! The moves between two scans, and where they take a path.

pub use crate::dirs::moved::Move;

/// Directories and named files that have probably moved. One may lie in another, and then the inner one counts.
#[derive(Clone, Default)]
pub struct Moves {
    /// In the order of their old paths.
    all: Vec<Move>,
    by_old_path: PathIndex,
    by_new_path: PathIndex,
}

/// One end of a move.
type End = fn(&Move) -> &[u8];
const FROM: End = |moved| &moved.from;
const TO: End = |moved| &moved.to;

impl Moves {
    pub fn new(mut all: Vec<Move>) -> Moves {
        all.sort_unstable();
        Moves { by_old_path: PathIndex::new(&all, FROM), by_new_path: PathIndex::new(&all, TO), all }
    }

    /// In the order of their old paths.
    pub fn iter(&self) -> std::slice::Iter<'_, Move> {
        self.all.iter()
    }

    /// The innermost move that takes along the directory or named file that was at `old`.
    pub fn taking(&self, old: &[u8]) -> Option<&Move> {
        self.by_old_path.holding(&self.all, FROM, old)
    }

    /// The new path of the directory or named file that was at `old`, if it or a directory above it has moved.
    pub fn new_path(&self, old: &[u8]) -> Option<Vec<u8>> {
        let moved = self.taking(old)?;
        Some([&moved.to, &old[moved.from.len()..]].concat())
    }

    /// The reverse of [`Moves::new_path`].
    pub fn old_path(&self, new: &[u8]) -> Option<Vec<u8>> {
        let moved = self.by_new_path.holding(&self.all, TO, new)?;
        Some([&moved.from, &new[moved.to.len()..]].concat())
    }

    /// The move of just the directory or named file that is now at `new`.
    pub fn to(&self, new: &[u8]) -> Option<&Move> {
        self.by_new_path.holding(&self.all, TO, new).filter(|moved| moved.to == new)
    }
}

/// The moves in the order of one of their ends: each one's number, and the position here of the one that holds it.
#[derive(Clone, Default)]
struct PathIndex(Vec<(usize, Option<usize>)>);

impl PathIndex {
    fn new(all: &[Move], end: End) -> PathIndex {
        let mut numbers = Vec::from_iter(0..all.len());
        numbers.sort_by_key(|&number| end(&all[number]));
        let mut index = PathIndex::default();
        for number in numbers {
            let outer = index.holder_before(index.0.len(), all, end, end(&all[number]));
            index.0.push((number, outer));
        }
        index
    }

    fn holding<'m>(&self, all: &'m [Move], end: End, path: &[u8]) -> Option<&'m Move> {
        let after = self.0.partition_point(|&(number, _)| end(&all[number]) <= path);
        self.holder_before(after, all, end, path).map(|at| &all[self.0[at].0])
    }

    /// Byte order is tree order, so whatever holds a path is the entry before it, or holds that entry too.
    fn holder_before(&self, position: usize, all: &[Move], end: End, path: &[u8]) -> Option<usize> {
        std::iter::successors(position.checked_sub(1), |&at| self.0[at].1).find(|&at| {
            let holder = end(&all[self.0[at].0]);
            if holder.ends_with(b"/") { path.starts_with(holder) } else { path == holder }
        })
    }
}

/// What stands before the paths of the lines with one value of [`Comparison::apart_by`](super::Comparison::apart_by).
/// A tag's value has no slash and no space, so this is a part of the root's name.
pub fn key_of(value: &[u8]) -> Vec<u8> {
    [value, b" :"].concat()
}

pub(super) fn without_key(path: &[u8]) -> &[u8] {
    &path[memchr::memchr(b' ', path).map_or(0, |space| space + b" :".len())..]
}
