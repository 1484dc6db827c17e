//! Decides which of several tables a line goes to.
//!
//! A subtree should go whole to one table, or its ancestors would be stored in many. But no subtree may be
//! so large that the threads queue for its table. So a line is routed by the hash of its shortest prefix
//! that has not been *split*, and a prefix is split when it has too large a share of a sample of lines:
//!
//! ```text
//! split:  /   /gpfs/   /gpfs/home/   /gpfs/home/big/
//!
//! /gpfs/home/small/a/b/   goes by   /gpfs/home/small/
//! /gpfs/home/big/a/b/     goes by   /gpfs/home/big/a/
//! ```
//!
//! This is only a heuristic. The tables are merged in the end, so a directory that went to two of them
//! costs memory, and is still summed right.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crate::dirs::path;

/// The router is made from a sample of about this many lines.
pub const FIRST_SAMPLE_LINES: usize = 4096;
/// A split costs nothing before any line has been routed. So no prefix keeps more than this fraction of that sample.
/// With 256 the tables were smaller, but routing took so much longer that `dirsum` lost 6% on shuffled lines.
const FIRST_SHARE: usize = 32;
/// Fewer lines than this say too little about a prefix.
const LEAST_LINES_TO_SPLIT: usize = 8;
/// The set of split prefixes has a bit for each hash value of this many bits. It must stay in the L1 cache.
const SPLIT_HASH_BITS: u32 = 15;
/// Past this many splits, too many prefixes would seem to be split only because they share a bit.
const MOST_SPLITS: usize = 1 << (SPLIT_HASH_BITS - 4);
/// Each round can split one more level. This bounds the work for a sample of very deep paths.
const MOST_ROUNDS: usize = 32;

/// The prefixes that have been split. All threads read it, and any may add to it.
pub struct Router {
    shard_count: usize,
    split: [AtomicU64; 1 << (SPLIT_HASH_BITS - 6)],
    split_count: AtomicUsize,
    /// A prefix that has been split, and that most lines start with, such as `/gpfs/fs0/`. It saves going
    /// through its frames for each of them.
    top: Vec<u8>,
    top_hash: u64,
}

/// The hash of a prefix, from the hash of its parent. Names that end alike share a hash, and if together they are
/// too large, they are split together.
#[inline(always)]
fn hash_of(prefix: &[u8], parent_hash: u64) -> u64 {
    let tail = match prefix.last_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => prefix.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    (parent_hash.rotate_left(29) ^ tail).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Router {
    /// A router for paths like those of the sample.
    pub fn new(sample: &[&[u8]], shard_count: usize) -> Router {
        let split = std::array::from_fn(|_| AtomicU64::new(0));
        let mut router = Router { shard_count, split, split_count: 0.into(), top: Vec::new(), top_hash: 0 };
        router.split_crowded(sample, FIRST_SHARE);
        for frame in path::frames(sample.get(sample.len() / 2).copied().unwrap_or_default()) {
            let longer = [&router.top, frame].concat();
            let (hash, others) =
                (hash_of(&longer, router.top_hash), sample.iter().filter(|path| !path.starts_with(&longer)));
            if !router.is_split(hash) || others.count() > sample.len() / 16 {
                break;
            }
            (router.top, router.top_hash) = (longer, hash);
        }
        router
    }

    /// Splits prefixes until none has more than one in `share` of the paths.
    pub fn split_crowded(&self, paths: &[&[u8]], share: usize) {
        let most = LEAST_LINES_TO_SPLIT.max(paths.len() / share);
        for _ in 0..MOST_ROUNDS {
            // Prefixes are counted by their hashes. Two that share a counter are at worst split too soon.
            let (mut counts, mut has_split) = (vec![0; 4 * paths.len().next_power_of_two()], false);
            for hash in Vec::from_iter(paths.iter().map(|path| self.hash(path))) {
                let counter = (hash >> 32) as usize % counts.len();
                counts[counter] += 1;
                if counts[counter] > most {
                    counts[counter] = 0;
                    has_split |= self.split(hash);
                }
            }
            if !has_split {
                return;
            }
        }
    }

    pub fn shard_count(&self) -> usize {
        self.shard_count
    }

    #[inline(always)]
    pub fn shard_of(&self, path: &[u8]) -> usize {
        (((self.hash(path) >> 32) * self.shard_count as u64) >> 32) as usize
    }

    /// The hash of the path's shortest prefix that is not split, or of the whole path if all are.
    #[inline(always)]
    fn hash(&self, path: &[u8]) -> u64 {
        let has_top = path.get(..self.top.len()).is_some_and(|start| path::equal(start, &self.top));
        let (start, mut hash) = if has_top { (self.top.len(), self.top_hash) } else { (0, 0) };
        for end in path::frame_ends(path, start) {
            hash = hash_of(&path[..end], hash);
            if !self.is_split(hash) {
                break;
            }
        }
        hash
    }

    #[inline]
    fn is_split(&self, hash: u64) -> bool {
        let (word, bit) = self.split_bit(hash);
        word.load(Relaxed) & bit != 0
    }

    #[inline]
    fn split_bit(&self, hash: u64) -> (&AtomicU64, u64) {
        let number = (hash >> (64 - SPLIT_HASH_BITS)) as usize;
        (&self.split[number / 64], 1 << (number % 64))
    }

    /// Splits a prefix, and says whether that is news.
    fn split(&self, hash: u64) -> bool {
        let (word, bit) = self.split_bit(hash);
        let is_news = self.split_count.load(Relaxed) < MOST_SPLITS && word.fetch_or(bit, Relaxed) & bit == 0;
        self.split_count.fetch_add(is_news.into(), Relaxed);
        is_news
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn a_user_with_nine_tenths_of_the_lines_is_spread_and_the_others_stay_whole() {
        let user =
            |line: usize| if line.is_multiple_of(10) { format!("u{}", line % 170) } else { "big".into() };
        let paths: Vec<String> =
            (0..5000).map(|line| format!("/gpfs/home/{}/a/b{}/c/", user(line), line % 499)).collect();
        let router = Router::new(&Vec::from_iter(paths.iter().map(String::as_bytes)), 256);
        let (mut counts, mut shards_by_user) = ([0; 256], BTreeMap::<String, BTreeSet<usize>>::new());
        for (line, path) in paths.iter().enumerate() {
            let shard = router.shard_of(path.as_bytes());
            counts[shard] += 1;
            shards_by_user.entry(user(line)).or_default().insert(shard);
        }
        assert!(counts.iter().all(|&count| count <= paths.len() / 32));
        assert!(shards_by_user.iter().all(|(user, shards)| user == "big" || shards.len() == 1));
    }
}
