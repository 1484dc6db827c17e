//! Directories packed in one block of bytes. Each stores its own frame and its parent, not its path.
//!
//! ```text
//! values: N x i64 | link: u32 | listed: 1 bit, length: 7 bits | frame
//! values: N x i64 | link: u32 | listed: 1 bit, LONG           | frame length: u32 | text length: u32 | text
//! ```
//!
//! The text of a long node is its frame; or its whole path, which ends a comparison there and then.

use std::ops::Range;

use super::Own;
use super::path::equal;

/// A node's offset, in units of [`ALIGN`] bytes.
pub type Id = u32;
/// The parent of the roots, and of itself: a real node with an empty frame, so climbing needs no branch.
pub const TOP: Id = 0;

const ALIGN: usize = 4;
/// What an [`Id`] can reach, less room for one more batch. The builder spills here at the latest.
pub const MAX_BYTES: usize = Id::MAX as usize * ALIGN - (64 << 20);
const LISTED: u8 = 0x80;
const LONG: u8 = 0x7f;
/// Frames up to this length are compared without a branch.
const WINDOW: usize = 32;
/// A frame of most directories is no longer than this.
const USUAL_FRAME: usize = 16;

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
    pub fn own(&self, id: Id) -> Own<N> {
        let [tag] = self.field(id, Self::TAG);
        let values = std::array::from_fn(|column| i64::from_ne_bytes(self.field(id, 8 * column)));
        Own { values, listed: tag & LISTED != 0 }
    }

    #[inline]
    pub fn set_own(&mut self, id: Id, own: &Own<N>) {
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
    pub fn has_path(&self, mut id: Id, mut path: &[u8]) -> bool {
        while id != TOP {
            let (text, frame_length) = self.text_range(id);
            if text.len() > frame_length {
                return equal(path, &self.bytes[text]);
            }
            let Some(start) = path.len().checked_sub(frame_length) else { return false };
            let is_equal = match (path.last_chunk(), self.bytes[..text.end].last_chunk()) {
                (Some(a), Some(b)) if frame_length <= WINDOW => ends_are_equal(a, b, frame_length),
                _ => path[start..] == self.bytes[text],
            };
            if !is_equal {
                return false;
            }
            (id, path) = (self.link(id), &path[..start]);
        }
        path.is_empty()
    }

    /// Starts to fetch the link, and the window that ends with the frame.
    #[inline]
    pub fn prefetch_frame(&self, id: Id) {
        let frame_end = self.bytes.as_ptr().wrapping_add(id as usize * ALIGN + Self::TAG + USUAL_FRAME);
        prefetch(frame_end.wrapping_sub(WINDOW + USUAL_FRAME / 2));
        prefetch(frame_end);
    }

    /// The next node that [`Arena::has_path`] reads after this one, whose text it starts to fetch.
    #[inline]
    pub fn next_compared(&self, id: Id) -> Id {
        let is_long = self.field::<1>(id, Self::TAG)[0] & LONG == LONG;
        let (start, step) =
            (self.bytes.as_ptr().wrapping_add(id as usize * ALIGN + Self::TAG), usize::from(is_long) * 64);
        prefetch(start.wrapping_add(step));
        prefetch(start.wrapping_add(2 * step));
        std::hint::select_unpredictable(is_long, TOP, self.link(id))
    }

    /// Starts to fetch the whole node.
    #[inline]
    pub fn prefetch_node(&self, id: Id) {
        let start = self.bytes.as_ptr().wrapping_add(id as usize * ALIGN);
        prefetch(start);
        prefetch(start.wrapping_add(Self::TAG + USUAL_FRAME));
    }
}

#[inline]
fn ends_are_equal(a: &[u8; WINDOW], b: &[u8; WINDOW], length: usize) -> bool {
    const MASKS: [[u8; WINDOW]; 2] = [[0; WINDOW], [0xff; WINDOW]];
    let mask = &MASKS.as_flattened()[length..length + WINDOW];
    let word = |bytes: &[u8], at: usize| u64::from_ne_bytes(bytes.as_chunks().0[at]);
    (0..WINDOW / 8).fold(0, |difference, at| difference | (word(a, at) ^ word(b, at)) & word(mask, at)) == 0
}

/// A hint to the cache. Without it, the independent loads of a batch still overlap, though fewer.
#[inline]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and changes no memory, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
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
        let mut arena = Arena::<1>::new();
        let (mut id, mut path) = (TOP, Vec::new());
        for length in [0, 1, 14, 15, 16, 30, 31, 32, 125, 126, 127, 300, 2] {
            let frame = [vec![b'a'; length], vec![b'/']].concat();
            path.extend(&frame);
            id = arena.push_text(id, if length == 15 { &path } else { &frame }, frame.len());
            assert_eq!(arena.frame(id), frame);
            assert!(arena.has_path(id, &path));
            assert!(!arena.has_path(id, &path[1..]) && !arena.has_path(id, &[b"/", &path[..]].concat()));
            for at in 0..path.len() {
                path[at] ^= 1;
                assert!(!arena.has_path(id, &path), "byte {at} of {}", path.len());
                path[at] ^= 1;
            }
        }
    }
}
