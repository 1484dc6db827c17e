//! Finds a path's node by the hash of the whole path. A match is always checked against the arena.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::arena::{Arena, Id, Match, TOP, prefetch};
use super::path::{self, Trail};
use super::reader::BATCH_LINES;

/// The first directories to be needed as ancestors are mostly those with large subtrees. Keeping this
/// many bytes of their whole paths cuts the average comparison from a dozen nodes to a few.
const WHOLE_PATH_BYTES: usize = 1 << 20;

/// With the hash here, neither a failed probe nor growing the table touches the arena.
struct Slot {
    hash: u32,
    id: Id,
}

pub struct Index {
    slots: HashTable<Slot>,
    hasher: DefaultHashBuilder,
    whole_path_bytes: usize,
}

/// hashbrown takes the bucket from the low bits, and its tag from the high ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Index {
    /// Indexes an arena whose nodes were added in tree order.
    pub fn of_sorted<const N: usize>(arena: &Arena<N>) -> Index {
        let slots = HashTable::with_capacity(arena.count());
        let mut index = Index { slots, hasher: DefaultHashBuilder::default(), whole_path_bytes: 0 };
        let (mut trail, mut ancestors) = (Trail::default(), Vec::new());
        for id in std::iter::successors(arena.after(TOP), |&id| arena.after(id)) {
            while ancestors.pop_if(|last| *last != arena.link(id)).is_some() {}
            index.insert(index.hash(trail.path(ancestors.len(), arena.frame(id))), id);
            ancestors.push(id);
        }
        index
    }

    /// The most memory that it holds while `more` nodes are added: growing needs the old table and the new.
    pub fn peak_size(&self, more: usize) -> usize {
        self.slots.allocation_size() * if self.slots.len() + more > self.slots.capacity() { 3 } else { 1 }
    }

    #[inline]
    fn hash(&self, path: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(path);
        hasher.finish() as u32
    }

    #[inline]
    fn insert(&mut self, hash: u32, id: Id) {
        self.slots.insert_unique(widen(hash), Slot { hash, id }, |slot| widen(slot.hash));
    }

    /// Finds or adds each path's node.
    ///
    /// One look-up is a chain of cache misses: control byte, slot, node, each ancestor. So each step is
    /// taken for the whole batch before the next, which lets the misses overlap.
    pub fn intern_batch<const N: usize>(&mut self, arena: &mut Arena<N>, paths: &[&[u8]], ids: &mut [Id]) {
        let mut matches = [Match::NONE; BATCH_LINES];
        let matches = &mut matches[..paths.len()];
        self.guess(paths, matches);
        matches.iter().for_each(|found| arena.prefetch_node(found.id));
        arena.verify(paths, matches);
        for ((id, path), found) in ids.iter_mut().zip(paths).zip(matches) {
            *id = if found.length == path.len() { found.id } else { self.descend(arena, path, *found) };
        }
    }

    /// For each path, the longest prefix whose hash some node has.
    #[inline]
    fn guess(&self, paths: &[&[u8]], matches: &mut [Match]) {
        let (controls, mask) = (self.controls_address(), self.slots.num_buckets() - 1);
        let mut hashes = [0; BATCH_LINES];
        let mut missing: [usize; BATCH_LINES] = std::array::from_fn(|at| at);
        let mut count = paths.len();
        matches.iter_mut().zip(paths).for_each(|(found, path)| found.length = path.len());
        while count > 0 {
            for (hash, &at) in hashes.iter_mut().zip(&missing[..count]) {
                *hash = self.hash(&paths[at][..matches[at].length]);
            }
            for &hash in &hashes[..count] {
                let bucket = widen(hash) as usize & mask;
                // A probe reads 16 control bytes, and most entries are within a slot or two of their own.
                prefetch(controls.wrapping_add(bucket));
                prefetch(controls.wrapping_add(bucket + 15));
                prefetch(controls.cast::<Slot>().wrapping_sub(bucket + 1));
                prefetch(controls.cast::<Slot>().wrapping_sub(bucket + 4));
            }
            for turn in 0..std::mem::take(&mut count) {
                let (at, hash) = (missing[turn], hashes[turn]);
                if let Some(slot) = self.slots.find(widen(hash), |slot| slot.hash == hash) {
                    matches[at].id = slot.id;
                } else {
                    matches[at].length = path::parent(&paths[at][..matches[at].length]).len();
                    missing[count] = at;
                    count += usize::from(matches[at].length > 0);
                }
            }
        }
    }

    /// hashbrown has no prefetch. Its control bytes start here, and its slots run downwards from here.
    /// The address is only ever a hint: were the layout to change, look-ups would be slower, not wrong.
    #[inline]
    fn controls_address(&self) -> *const u8 {
        let first = self
            .slots
            .iter_buckets()
            .next()
            .and_then(|bucket| Some((bucket, self.slots.get_bucket(bucket)?)));
        first.map_or(std::ptr::null(), |(bucket, slot)| {
            std::ptr::from_ref(slot).wrapping_add(bucket + 1).cast()
        })
    }

    /// Goes down from a known ancestor, adding the frames that an earlier path has not added.
    fn descend<const N: usize>(&mut self, arena: &mut Arena<N>, path: &[u8], ancestor: Match) -> Id {
        let Match { mut id, length: mut end } = ancestor;
        for frame in path::frames(&path[end..]) {
            end += frame.len();
            let hash = self.hash(&path[..end]);
            let is_child =
                |slot: &Slot| slot.hash == hash && arena.link(slot.id) == id && arena.frame(slot.id) == frame;
            if let Some(slot) = self.slots.find(widen(hash), is_child) {
                id = slot.id;
                continue;
            }
            let keeps_whole_path = end < path.len() && self.whole_path_bytes + end <= WHOLE_PATH_BYTES;
            self.whole_path_bytes += if keeps_whole_path { end } else { 0 };
            id = arena.push_text(id, if keeps_whole_path { &path[..end] } else { frame }, frame.len());
            self.insert(hash, id);
        }
        id
    }
}
