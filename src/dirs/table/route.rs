//! Decides which of several tables a line goes to.
//!
//! A subtree should go whole to one table, or its ancestors would be stored in many. But no subtree may be
//! so large that the threads queue for its table. So a line is routed by the hash of its shortest prefix
//! that has not been *split*, and a prefix is split when it gets too large a share of one piece of input:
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

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::dirs::{Entry, path};
use crate::filter::vector::find_near;

/// Lines are sorted into this many buckets, and each table takes a range of the buckets.
pub const BUCKETS: usize = 256;
/// The set of split prefixes has a bit for each hash value of this many bits.
const SPLIT_HASH_BITS: u32 = 20;
/// Past this many splits, too many prefixes would seem to be split only because they share a bit.
const MOST_SPLITS: usize = 1 << (SPLIT_HASH_BITS - 4);
/// A split sends a directory's later lines to another table than its earlier ones. That costs nothing at
/// the start, so for this many lines a bucket may have only 1 line in 32. After that it may have 1 in 4.
const LINES_TO_SPLIT_EAGERLY: usize = 50_000;
/// Fewer lines than this say too little about which prefixes are large.
const LEAST_LINES_TO_SPLIT: usize = 64;
/// Each round can split one more level. This bounds the work for one piece of very deep paths.
const MOST_ROUNDS: usize = 16;

/// The prefixes that have been split. All threads read it, and any may add to it.
pub struct Router {
    split: Vec<AtomicU64>,
    split_count: AtomicUsize,
    routed_lines: AtomicUsize,
}

/// The positions of a piece's lines, sorted by bucket.
pub struct Routes {
    positions: Vec<u32>,
    /// Where each bucket starts in `positions`, and where the last one ends.
    starts: [u32; BUCKETS + 1],
}

impl Routes {
    /// The positions of the lines in a range of buckets.
    pub fn lines_in(&self, buckets: std::ops::Range<usize>) -> &[u32] {
        &self.positions[self.starts[buckets.start] as usize..self.starts[buckets.end] as usize]
    }
}

/// The first frames of a path, and their hash.
#[derive(Clone, Copy, Default)]
struct Prefix<'a> {
    text: &'a [u8],
    hash: u64,
}

impl Prefix<'_> {
    /// This prefix of `path` and the frame after it, if there is one.
    #[inline(always)]
    fn extended(self, path: &[u8]) -> Option<Prefix<'_>> {
        let text = &path[..self.text.len() + find_near(&path[self.text.len()..], b'/')? + 1];
        // Names that end alike share a hash. If together they are too large, they are split together.
        let tail = match text.last_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        Some(Prefix { text, hash: (self.hash.rotate_left(29) ^ tail).wrapping_mul(0x9e37_79b9_7f4a_7c15) })
    }
}

#[inline]
fn bucket_of(hash: u64) -> usize {
    (hash >> 56) as usize
}

impl Router {
    pub fn new() -> Router {
        let split = (0..1 << (SPLIT_HASH_BITS - 6)).map(|_| AtomicU64::new(0)).collect();
        Router { split, split_count: AtomicUsize::new(0), routed_lines: AtomicUsize::new(0) }
    }

    pub fn route<'a>(&self, lines: impl ExactSizeIterator<Item = Entry<'a>> + Clone) -> Routes {
        let is_early = self.routed_lines.fetch_add(lines.len(), Relaxed) < LINES_TO_SPLIT_EAGERLY;
        let most_in_bucket = (lines.len() / if is_early { 32 } else { 4 }).max(LEAST_LINES_TO_SPLIT);
        let (mut hashes, mut counts) = (Vec::with_capacity(lines.len()), [0; BUCKETS]);
        for round in 1..=MOST_ROUNDS {
            hashes.clear();
            let top = self.shared_top(lines.clone());
            hashes.extend(lines.clone().map(|entry| self.hash(entry.path, top)));
            counts = [0; BUCKETS];
            hashes.iter().for_each(|&hash| counts[bucket_of(hash)] += 1);
            let crowded = (0..BUCKETS).filter(|&bucket| counts[bucket] as usize > most_in_bucket);
            if round == MOST_ROUNDS
                || crowded.filter(|&bucket| self.split_commonest(&hashes, bucket)).count() == 0
            {
                break;
            }
        }
        let mut routes = Routes { positions: vec![0; hashes.len()], starts: [0; BUCKETS + 1] };
        (0..BUCKETS).for_each(|bucket| routes.starts[bucket + 1] = routes.starts[bucket] + counts[bucket]);
        let mut next = routes.starts;
        for (position, &hash) in hashes.iter().enumerate() {
            routes.positions[next[bucket_of(hash)] as usize] = position as u32;
            next[bucket_of(hash)] += 1;
        }
        routes
    }

    /// A prefix that has been split, and that most lines start with, such as `/gpfs/fs0/`. It is guessed from a
    /// few of the lines, and saves going through its frames for each of them.
    fn shared_top<'a>(&self, lines: impl ExactSizeIterator<Item = Entry<'a>> + Clone) -> Prefix<'a> {
        let sample = lines.clone().step_by(lines.len() / 8 + 1).map(|entry| entry.path);
        let shared = sample.reduce(|a, b| &a[..path::shared_length(a, b)]).unwrap_or_default();
        let mut top = Prefix::default();
        while let Some(longer) = top.extended(shared).filter(|longer| self.is_split(longer.hash)) {
            top = longer;
        }
        top
    }

    /// The hash of the path's shortest prefix that is not split, or of the whole path if all are.
    #[inline]
    fn hash(&self, path: &[u8], top: Prefix) -> u64 {
        let mut prefix = if path.starts_with(top.text) { top } else { Prefix::default() };
        while let Some(longer) = prefix.extended(path) {
            prefix = longer;
            if !self.is_split(prefix.hash) {
                break;
            }
        }
        prefix.hash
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

    /// Splits the prefix that has most of a bucket's lines, if one has, and says whether that is news.
    fn split_commonest(&self, hashes: &[u64], bucket: usize) -> bool {
        // In Boyer and Moore's vote, different values cancel out in pairs, and a majority is what is left.
        let (mut commonest, mut lead) = (0, 0);
        for &hash in hashes.iter().filter(|&&hash| bucket_of(hash) == bucket) {
            commonest = if lead == 0 { hash } else { commonest };
            lead = if hash == commonest { lead + 1 } else { lead - 1 };
        }
        let (word, bit) = self.split_bit(commonest);
        let is_news = self.split_count.load(Relaxed) < MOST_SPLITS && word.fetch_or(bit, Relaxed) & bit == 0;
        self.split_count.fetch_add(is_news.into(), Relaxed);
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_with_nine_tenths_of_the_lines_is_spread_and_the_others_stay_whole() {
        let user =
            |line: usize| if line.is_multiple_of(10) { format!("u{}", line % 170) } else { "big".into() };
        let paths: Vec<String> =
            (0..5000).map(|line| format!("/gpfs/home/{}/a/b{}/c/", user(line), line % 499)).collect();
        let routes =
            Router::new().route(paths.iter().map(|path| Entry { path: path.as_bytes(), ..Entry::default() }));
        let mut buckets_by_user =
            std::collections::BTreeMap::<String, std::collections::BTreeSet<usize>>::new();
        for bucket in 0..BUCKETS {
            let lines = routes.lines_in(bucket..bucket + 1);
            assert!(lines.len() <= paths.len() / 32);
            lines
                .iter()
                .for_each(|&line| _ = buckets_by_user.entry(user(line as usize)).or_default().insert(bucket));
        }
        assert_eq!(routes.lines_in(0..BUCKETS).len(), paths.len());
        assert!(buckets_by_user.iter().all(|(user, buckets)| user == "big" || buckets.len() == 1));
    }
}
