//! Finds a directory's node by the hash of its whole path, and a leaf by its directory and set of tags.
//! What a hash finds is always compared in full.

use std::hash::{BuildHasher, Hasher};

use hashbrown::DefaultHashBuilder;

use super::arena::{Arena, Id, TOP};
use super::slots::Slots;
use super::summing::{BATCH_LINES, MOST_DIRECTORIES_IN_BATCH};
use super::verify::{Match, verify};
use crate::dirs::path;
use crate::dirs::path::Trail;

/// A longer path is hashed in segments of this size, so that its prefixes can share the work.
const SEGMENT: usize = 256;

/// The hash tables of a table whose lines have come out of order.
pub struct Index {
    directories: Slots,
    leaves: Slots,
    hasher: DefaultHashBuilder,
}

/// Hashes the prefixes of one path, shortest first. It keeps the hash of the whole segments that it has
/// passed, so a path of thousands of levels costs time in proportion to its length.
#[derive(Clone, Copy, Default)]
struct PrefixHasher {
    hashed_length: usize,
    state: u64,
}

impl PrefixHasher {
    #[inline(never)]
    fn hash(&mut self, hasher: &DefaultHashBuilder, prefix: &[u8]) -> u32 {
        let hash_bytes = |bytes: &[u8]| {
            let mut hasher = hasher.build_hasher();
            hasher.write(bytes);
            hasher.finish()
        };
        while prefix.len() - self.hashed_length > SEGMENT {
            self.state = hasher.hash_one((self.state, hash_bytes(&prefix[self.hashed_length..][..SEGMENT])));
            self.hashed_length += SEGMENT;
        }
        (self.state ^ hash_bytes(&prefix[self.hashed_length..])) as u32
    }
}

impl Index {
    /// Indexes an arena whose directories were added in tree order.
    pub fn of_sorted<const N: usize>(arena: &Arena<N>) -> Index {
        let leaf_count = arena.ids().filter_map(|id| arena.set_of(id)).count();
        let mut index = Index {
            directories: Slots::with_capacity(arena.count() - leaf_count),
            leaves: Slots::with_capacity(leaf_count),
            hasher: DefaultHashBuilder::default(),
        };
        let (mut trail, mut ancestors) = (Trail::default(), Vec::<(Id, PrefixHasher)>::new());
        for id in arena.ids() {
            if let Some(set) = arena.set_of(id) {
                index.leaves.insert(index.hash_leaf(arena.parent(id), set), id);
                continue;
            }
            while ancestors.pop_if(|last| last.0 != arena.parent(id)).is_some() {}
            let mut prefixes = ancestors.last().map(|last| last.1).unwrap_or_default();
            let hash = prefixes.hash(&index.hasher, trail.path(ancestors.len(), arena.frame(id)));
            index.directories.insert(hash, id);
            ancestors.push((id, prefixes));
        }
        index
    }

    pub fn size(&self) -> usize {
        self.directories.size() + self.leaves.size()
    }

    /// The most memory that it holds while one more batch is added.
    pub fn peak_size(&self) -> usize {
        self.directories.peak_size(MOST_DIRECTORIES_IN_BATCH) + self.leaves.peak_size(BATCH_LINES)
    }

    /// Finds or adds each path's node.
    ///
    /// One look-up may be a chain of cache misses: control byte, slot, node, each ancestor. So each step is
    /// taken for the whole batch before the next, which lets the misses overlap. Without the hints for nodes and
    /// ancestors, `dirsum` took 68% more CPU time on shuffled lines.
    pub fn intern_paths<const N: usize>(&mut self, arena: &mut Arena<N>, paths: &[&[u8]], ids: &mut [Id]) {
        let mut matches = [Match::NONE; BATCH_LINES];
        let matches = &mut matches[..paths.len()];
        self.guess(arena, paths, matches);
        verify(arena, paths, matches);
        for ((id, path), found) in ids.iter_mut().zip(paths).zip(matches) {
            *id = if found.length == path.len() { found.id } else { self.descend(arena, path, *found) };
        }
    }

    /// For each path, finds the longest prefix whose hash some node has.
    #[inline]
    fn guess<const N: usize>(&self, arena: &Arena<N>, paths: &[&[u8]], matches: &mut [Match]) {
        let mut hashes = [0; BATCH_LINES];
        // The first `count` of these are the lines for which nothing has been found yet.
        let mut missing: [usize; BATCH_LINES] = std::array::from_fn(|at| at);
        let mut count = paths.len();
        matches.iter_mut().zip(paths).for_each(|(found, path)| found.length = path.len());
        while count > 0 {
            for (hash, &at) in hashes.iter_mut().zip(&missing[..count]) {
                *hash = PrefixHasher::default().hash(&self.hasher, &paths[at][..matches[at].length]);
                self.directories.prefetch(*hash);
            }
            for turn in 0..std::mem::take(&mut count) {
                let at = missing[turn];
                if let Some(id) = self.directories.find(hashes[turn], |_| true) {
                    matches[at].id = id;
                    arena.prefetch_node(id);
                    continue;
                }
                // Trying each ancestor of a long path would hash its start again and again.
                let prefix = &paths[at][..matches[at].length];
                matches[at].length = if prefix.len() > SEGMENT { 0 } else { path::parent(prefix).len() };
                missing[count] = at;
                count += usize::from(matches[at].length > 0);
            }
        }
    }

    /// Goes down from a known ancestor, and adds the frames that no earlier path has added.
    fn descend<const N: usize>(&mut self, arena: &mut Arena<N>, path: &[u8], ancestor: Match) -> Id {
        let Match { mut id, length: mut end } = ancestor;
        let mut prefixes = PrefixHasher::default();
        for frame_end in path::frame_ends(path, end) {
            let frame = &path[std::mem::replace(&mut end, frame_end)..frame_end];
            let hash = prefixes.hash(&self.hasher, &path[..end]);
            let is_child = |other| arena.parent(other) == id && arena.frame(other) == frame;
            if let Some(child) = self.directories.find(hash, is_child) {
                id = child;
                continue;
            }
            id = arena.push(id, frame);
            self.directories.insert(hash, id);
        }
        debug_assert_ne!(id, TOP);
        id
    }

    #[inline]
    fn hash_leaf(&self, directory: Id, set: u32) -> u32 {
        self.hasher.hash_one(u64::from(directory) << 32 | u64::from(set)) as u32
    }

    /// Replaces each directory in `ids` that has a set of tags by its leaf for that set, found or added.
    pub fn intern_leaves<const N: usize>(
        &mut self,
        arena: &mut Arena<N>,
        sets: &[Option<u32>],
        ids: &mut [Id],
    ) {
        let mut hashes = [0; BATCH_LINES];
        for ((hash, set), &directory) in hashes.iter_mut().zip(sets).zip(&*ids) {
            *hash = set.map_or(0, |set| self.hash_leaf(directory, set));
            self.leaves.prefetch(*hash);
        }
        for ((id, set), hash) in ids.iter_mut().zip(sets).zip(hashes) {
            let (Some(set), directory) = (*set, *id) else { continue };
            let is_it = |leaf| arena.parent(leaf) == directory && arena.set_of(leaf) == Some(set);
            *id = self.leaves.find(hash, is_it).unwrap_or_else(|| {
                let leaf = arena.push_leaf(directory, set);
                self.leaves.insert(hash, leaf);
                leaf
            });
        }
    }
}
