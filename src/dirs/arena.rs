//! Directories packed in one block of bytes. Each stores its own frame and its parent, not its path.
//!
//! ```text
//! values: N x i64 | link: u32 | listed: 1 bit, length: 7 bits | frame
//! values: N x i64 | link: u32 | listed: 1 bit, LONG           | frame length: u32 | text length: u32 | text
//! ```
//!
//! The text of a long node is its frame; or its whole path, which ends a comparison there and then.

use std::ops::Range;

use super::NodeSums;
use super::path::equal;
use super::reader::BATCH_LINES;

/// A node's offset, in units of [`ALIGN`] bytes.
pub type Id = u32;
/// The parent of the roots, and of itself: a real node with an empty frame, so climbing needs no branch.
pub const TOP: Id = 0;

const ALIGN: usize = 4;
/// What an [`Id`] can reach, less room for one more batch. The builder spills here at the latest.
pub const MAX_BYTES: usize = Id::MAX as usize * ALIGN - (64 << 20);
const LISTED: u8 = 0x80;
const LONG: u8 = 0x7f;
/// Most frames are no longer than this. Below twice the length, they are compared without a branch.
const WORD: usize = 16;

/// A node, and the length of the prefix of a path that it stands for.
#[derive(Clone, Copy)]
pub struct Match {
    pub id: Id,
    pub length: usize,
}

impl Match {
    pub const NONE: Match = Match { id: TOP, length: 0 };
}

pub struct Arena<const N: usize> {
    bytes: Vec<u8>,
    count: usize,
}

impl<const N: usize> Arena<N> {
    const LINK: usize = 8 * N;
    const TAG: usize = Self::LINK + 4;

    pub fn new() -> Self {
        let mut arena = Arena { bytes: Vec::new(), count: 0 };
        arena.push(TOP, b"");
        arena.count = 0;
        arena
    }

    /// How many directories it holds.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn push(&mut self, parent: Id, frame: &[u8]) -> Id {
        self.push_text(parent, frame, frame.len())
    }

    /// Adds a node whose frame is the end of `text`. If there is more, it must be the whole path.
    #[inline]
    pub fn push_text(&mut self, parent: Id, text: &[u8], frame_length: usize) -> Id {
        let start = self.bytes.len();
        let most = Self::TAG + 9 + text.len() + ALIGN;
        if self.bytes.capacity() - start < most {
            // Doubling would ask for address space that `ulimit -v` counts, and growing costs no copy.
            self.bytes.reserve_exact(most + start / 8 + 4096);
        }
        self.bytes.extend_from_slice([[0; 8]; N].as_flattened());
        self.bytes.extend_from_slice(&parent.to_ne_bytes());
        if text.len() == frame_length && frame_length < LONG.into() {
            self.bytes.push(frame_length as u8);
        } else {
            self.bytes.push(LONG);
            self.bytes.extend_from_slice(&(frame_length as u32).to_ne_bytes());
            self.bytes.extend_from_slice(&(text.len() as u32).to_ne_bytes());
        }
        self.bytes.extend_from_slice(text);
        let end = self.bytes.len().next_multiple_of(ALIGN);
        self.bytes.extend_from_slice(&[0; ALIGN]);
        self.bytes.truncate(end);
        self.count += 1;
        Id::try_from(start / ALIGN).expect("the builder spills before the arena is full")
    }

    #[inline]
    fn field<const SIZE: usize>(&self, id: Id, offset: usize) -> [u8; SIZE] {
        let start = id as usize * ALIGN + offset;
        self.bytes[start..start + SIZE].try_into().expect("the range is SIZE long")
    }

    #[inline]
    fn set_field<const SIZE: usize>(&mut self, id: Id, offset: usize, value: [u8; SIZE]) {
        let start = id as usize * ALIGN + offset;
        self.bytes[start..start + SIZE].copy_from_slice(&value);
    }

    /// The parent while the table is filled. Putting the nodes in order turns it into the depth.
    #[inline]
    pub fn link(&self, id: Id) -> u32 {
        u32::from_ne_bytes(self.field(id, Self::LINK))
    }

    #[inline]
    pub fn set_link(&mut self, id: Id, link: u32) {
        self.set_field(id, Self::LINK, link.to_ne_bytes());
    }

    #[inline]
    pub fn own(&self, id: Id) -> NodeSums<N> {
        let [tag] = self.field(id, Self::TAG);
        let values = std::array::from_fn(|column| i64::from_ne_bytes(self.field(id, 8 * column)));
        NodeSums { values, listed: tag & LISTED != 0 }
    }

    #[inline]
    pub fn set_own(&mut self, id: Id, own: &NodeSums<N>) {
        for (column, value) in own.values.iter().enumerate() {
            self.set_field(id, 8 * column, value.to_ne_bytes());
        }
        let [tag] = self.field(id, Self::TAG);
        self.set_field(id, Self::TAG, [tag & LONG | if own.listed { LISTED } else { 0 }]);
    }

    /// Where a node's text is, and how much of its end is the frame.
    #[inline]
    fn text_range(&self, id: Id) -> (Range<usize>, usize) {
        let start = id as usize * ALIGN + Self::TAG + 1;
        let length_at = |offset| u32::from_ne_bytes(self.field(id, Self::TAG + offset)) as usize;
        match self.bytes[start - 1] & LONG {
            LONG => (start + 8..start + 8 + length_at(5), length_at(1)),
            length => (start..start + usize::from(length), length.into()),
        }
    }

    #[inline]
    fn frame_range(&self, id: Id) -> Range<usize> {
        let (text, frame_length) = self.text_range(id);
        text.end - frame_length..text.end
    }

    #[inline]
    pub fn frame(&self, id: Id) -> &[u8] {
        &self.bytes[self.frame_range(id)]
    }

    /// The node that was added after this one. Parents come before their children.
    #[inline]
    pub fn after(&self, id: Id) -> Option<Id> {
        let next = self.frame_range(id).end.next_multiple_of(ALIGN);
        (next < self.bytes.len()).then_some((next / ALIGN) as Id)
    }

    /// Whether this node's frame and its ancestors' spell exactly `path`.
    #[inline]
    fn has_path(&self, mut id: Id, mut path: &[u8]) -> bool {
        while id != TOP {
            let (text, frame_length) = self.text_range(id);
            if text.len() > frame_length {
                return equal(path, &self.bytes[text]);
            }
            let Some(above) = path.strip_suffix(&self.bytes[text]) else { return false };
            (id, path) = (self.link(id), above);
        }
        path.is_empty()
    }

    /// Resets each match whose node does not spell exactly its prefix of the path.
    ///
    /// Each step up a tree is a cache miss that depends on the step before. So all the matches climb
    /// together, a level at a time and without a branch on any one of them, and their misses overlap.
    pub fn verify(&self, paths: &[&[u8]], matches: &mut [Match]) {
        let mut climbers = [Match::NONE; BATCH_LINES];
        climbers[..matches.len()].copy_from_slice(matches);
        let mut differences = 0;
        let mut climbing = ((1u128 << matches.len()) - 1) as u64;
        while climbing != 0 {
            for at in set_bits(std::mem::take(&mut climbing)) {
                let Match { id, length } = climbers[at];
                let tag_at = id as usize * ALIGN + Self::TAG;
                let frame_length = usize::from(self.bytes[tag_at] & LONG);
                let step = frame_length % (2 * WORD);
                let stored = self.bytes.get(..=tag_at + step).and_then(<[u8]>::last_chunk);
                let (Some(wanted), Some(stored)) = (paths[at][..length].last_chunk(), stored) else {
                    continue;
                };
                // All ones for a short frame. Any other stays as it is, for `has_path`.
                let short = u64::from(frame_length.wrapping_sub(1) < 2 * WORD - 1).wrapping_neg();
                differences |= short & u64::from(difference_of_ends(wanted, stored, step) != 0) << at;
                climbers[at] = Match {
                    id: id ^ ((id ^ self.link(id)) & short as Id),
                    length: length - (step & short as usize),
                };
                climbing |= short & 1 << at;
            }
            set_bits(climbing).for_each(|at| self.prefetch_frame(climbers[at].id));
        }
        for climber in &climbers[..matches.len()] {
            // The rest of a whole path.
            let start = self.bytes.as_ptr().wrapping_add(climber.id as usize * ALIGN + Self::TAG);
            prefetch(start.wrapping_add(climber.length.min(64)));
            prefetch(start.wrapping_add(climber.length + 8));
        }
        for (at, found) in matches.iter_mut().enumerate() {
            if differences >> at & 1 == 1
                || !self.has_path(climbers[at].id, &paths[at][..climbers[at].length])
            {
                *found = Match::NONE;
            }
        }
    }

    /// Starts to fetch the link and the frame.
    #[inline]
    pub fn prefetch_frame(&self, id: Id) {
        let frame = self.bytes.as_ptr().wrapping_add(id as usize * ALIGN + Self::TAG);
        // A short frame is read as the word that ends with it.
        prefetch(frame.wrapping_sub(WORD - 4));
        prefetch(frame.wrapping_add(WORD + 4));
    }

    /// Starts to fetch the whole node.
    #[inline]
    pub fn prefetch_node(&self, id: Id) {
        let start = self.bytes.as_ptr().wrapping_add(id as usize * ALIGN);
        prefetch(start);
        prefetch(start.wrapping_add(Self::TAG + WORD + 4));
    }
}

/// A set of a batch's lines is a word, not a list: appending to a list would make each line's loads
/// wait for the line before, on a CPU that does not let loads pass stores.
#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    const { assert!(BATCH_LINES == u64::BITS as usize) };
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// 0 if the last `length` bytes are equal. For a short frame it reads one word, twice, and so
/// touches no more cache lines than the frame does.
#[inline]
fn difference_of_ends(a: &[u8; 2 * WORD], b: &[u8; 2 * WORD], length: usize) -> u128 {
    const MASKS: [[u8; WORD]; 2] = [[0; WORD], [0xff; WORD]];
    let word =
        |bytes: &[u8], at: usize| u128::from_ne_bytes(bytes[at..at + WORD].try_into().expect("a word"));
    let first = 2 * WORD - length.clamp(WORD, 2 * WORD);
    ((word(a, WORD) ^ word(b, WORD)) | (word(a, first) ^ word(b, first)))
        & word(MASKS.as_flattened(), length.min(WORD))
}

/// A hint to the L2 cache, which can have more misses under way than L1, and so drops fewer hints.
/// Hints pay best in loops of their own: in a virtual machine each waits for a long page walk, and only
/// those that are close together overlap. Without them, a batch's loads still overlap, though fewer.
#[inline]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and changes no memory, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hashes collide too rarely for a test through the binaries to reach this.
    #[test]
    fn a_path_differing_in_any_byte_is_another_path() {
        let has_path = |arena: &Arena<1>, id, path: &[u8]| {
            let mut matches = [Match { id, length: path.len() }];
            arena.verify(&[path], &mut matches);
            matches[0].id == id
        };
        let mut arena = Arena::<1>::new();
        let (mut id, mut path) = (TOP, Vec::new());
        for length in [0, 1, 14, 15, 16, 30, 31, 32, 125, 126, 127, 300, 2, 31, 7, 1] {
            let frame = [vec![b'a'; length], vec![b'/']].concat();
            path.extend(&frame);
            id = arena.push_text(id, if length == 15 { &path } else { &frame }, frame.len());
            assert_eq!(arena.frame(id), frame);
            assert!(has_path(&arena, id, &path));
            assert!(!has_path(&arena, id, &path[1..]) && !has_path(&arena, id, &[b"/", &path[..]].concat()));
            for at in 0..path.len() {
                path[at] ^= 1;
                assert!(!has_path(&arena, id, &path), "byte {at} of {}", path.len());
                path[at] ^= 1;
            }
        }
    }
}
