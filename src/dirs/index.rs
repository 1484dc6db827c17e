//! Finds a path's node by the hash of the whole path. A match is always checked against the arena.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::arena::{Arena, Id, TOP, prefetch};
use super::path::{self, Trail};
use super::reader::BATCH_LINES;

/// How many missing ancestors, and then how many existing ones, a batch fetches ahead of need.
/// Nodes further up are shared by so many paths that they are in the cache anyway.
const MISSING_LEVELS_FETCHED: usize = 3;
const EXISTING_LEVELS_FETCHED: usize = 5;
/// The first directories to be needed as ancestors are mostly those with large subtrees. Keeping this
/// many bytes of their whole paths cuts the average comparison from a dozen nodes to a few.
const WHOLE_PATH_BYTES: usize = 2 << 20;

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
    /// One look-up is a chain of cache misses: control byte, slot, node, each ancestor. So the batch
    /// first takes each step for all of its paths, which lets the misses overlap, and only then compares.
    pub fn intern_batch<const N: usize>(&mut self, arena: &mut Arena<N>, paths: &[&[u8]], ids: &mut [Id]) {
        let mut hashes = [0; BATCH_LINES];
        let mut missing = [&[][..]; BATCH_LINES];
        let mut nearest = [TOP; BATCH_LINES];
        let (mut missing_count, mut nearest_count) = (0, 0);
        self.guess(arena, paths, &mut hashes, ids);
        let (mut guesses, mut asked) = ([TOP; BATCH_LINES], paths.len());
        guesses[..asked].copy_from_slice(ids);
        missing[..asked].copy_from_slice(paths);
        for level in 0..=MISSING_LEVELS_FETCHED {
            for at in 0..asked {
                if guesses[at] != TOP {
                    nearest[nearest_count] = guesses[at];
                    nearest_count += 1;
                } else if let parent @ [_, ..] = path::parent(missing[at]) {
                    missing[missing_count] = parent;
                    missing_count += 1;
                }
            }
            asked = std::mem::take(&mut missing_count);
            if level < MISSING_LEVELS_FETCHED {
                self.guess(arena, &missing[..asked], &mut [0; BATCH_LINES], &mut guesses);
            }
        }
        for _ in 0..EXISTING_LEVELS_FETCHED {
            for id in &mut nearest[..nearest_count] {
                *id = arena.next_compared(*id);
                arena.prefetch_frame(*id);
            }
        }
        for ((id, path), hash) in ids.iter_mut().zip(paths).zip(hashes) {
            if !arena.has_path(*id, path) {
                *id = self.intern(arena, path, hash);
            }
        }
    }

    /// For each path, its hash and a node with that hash, or [`TOP`].
    #[inline]
    fn guess<const N: usize>(
        &self,
        arena: &Arena<N>,
        paths: &[&[u8]],
        hashes: &mut [u32],
        guesses: &mut [Id],
    ) {
        let hashes = &mut hashes[..paths.len()];
        let (controls, mask) = (self.controls_address(), self.slots.num_buckets() - 1);
        for (hash, path) in hashes.iter_mut().zip(paths) {
            *hash = self.hash(path);
            let bucket = widen(*hash) as usize & mask;
            prefetch(controls.wrapping_add(bucket));
            prefetch(controls.cast::<Slot>().wrapping_sub(bucket + 1));
        }
        for (guess, &hash) in guesses.iter_mut().zip(hashes.iter()) {
            *guess = self.slots.find(widen(hash), |slot| slot.hash == hash).map_or(TOP, |slot| slot.id);
            arena.prefetch_node(*guess);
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

    /// Climbs to the nearest ancestor that exists, then adds the rest of the path.
    fn intern<const N: usize>(&mut self, arena: &mut Arena<N>, path: &[u8], hash: u32) -> Id {
        let (mut known, mut known_hash) = (path, hash);
        let mut id = loop {
            let is_match = |slot: &Slot| slot.hash == known_hash && arena.has_path(slot.id, known);
            if let Some(slot) = self.slots.find(widen(known_hash), is_match) {
                break slot.id;
            }
            known = path::parent(known);
            if known.is_empty() {
                break TOP;
            }
            known_hash = self.hash(known);
        };
        let mut end = known.len();
        for frame in path::frames(&path[end..]) {
            end += frame.len();
            let keeps_whole_path = end < path.len() && self.whole_path_bytes + end <= WHOLE_PATH_BYTES;
            self.whole_path_bytes += if keeps_whole_path { end } else { 0 };
            id = arena.push_text(id, if keeps_whole_path { &path[..end] } else { frame }, frame.len());
            self.insert(if end == path.len() { hash } else { self.hash(&path[..end]) }, id);
        }
        id
    }
}
