//! A table's nodes, packed in one block of bytes. A node stores its own frame and its parent, not its path.
//!
//! ```text
//! short frame  values: N x i64 | parent: u32 | listed: 1 bit, length: 7 bits | frame
//! long text    values: N x i64 | parent: u32 | listed: 1 bit, LONG | frame length: u32 | text length: u32 | text
//! leaf         values: N x i64 | parent: u32 | listed: 1 bit, LEAF | number of a set of tags: 3 bytes
//! ```
//!
//! A long text is a frame that is too long for the first form, or a whole path, which saves climbing further
//! when a path is checked. A parent always comes before its children.

use std::ops::Range;

use hashbrown::HashMap;

use super::sets::TagSets;
use super::slots::prefetch;
use crate::dirs::sums::ExactSums;

/// A node's offset in the arena, in units of [`ALIGN`] bytes.
pub type Id = u32;
/// The parent of the roots, and of itself. It is a real node with an empty frame, so climbing needs no branch.
pub const TOP: Id = 0;

const ALIGN: usize = 4;
/// What an [`Id`] can reach, less room for one more batch. The table is spilled at this size at the latest.
pub const MAX_BYTES: usize = Id::MAX as usize * ALIGN - (64 << 20);
/// Frames are compared this many bytes at a time. Most are no longer.
pub const WORD: usize = 16;

// The parts of a node's header byte.
const LISTED: u8 = 0x80;
const LENGTH: u8 = 0x7f;
const LONG: u8 = 0x7f;
const LEAF: u8 = 0x7e;

/// Directories and leaves, each with `N` sums.
pub struct Arena<const N: usize> {
    bytes: Vec<u8>,
    count: usize,
    pub sets: TagSets,
    /// What must be added to a node's stored values, for the few whose sums have passed 64 bits.
    excess: HashMap<Id, [i128; N]>,
}

impl<const N: usize> Arena<N> {
    const PARENT: usize = 8 * N;
    const HEADER: usize = Self::PARENT + 4;

    pub fn new() -> Self {
        let mut arena =
            Arena { bytes: Vec::new(), count: 0, sets: TagSets::default(), excess: HashMap::new() };
        arena.push(TOP, b"");
        arena.count = 0;
        arena
    }

    /// How many nodes it holds, not counting [`TOP`].
    pub fn count(&self) -> usize {
        self.count
    }

    /// How much memory it holds.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.sets.peak_size() + self.excess.allocation_size()
    }

    /// Adds a directory.
    #[inline]
    pub fn push(&mut self, parent: Id, frame: &[u8]) -> Id {
        self.push_text(parent, frame, frame.len())
    }

    /// Adds a directory whose frame is the end of `text`. If `text` is longer, it must be the whole path.
    #[inline]
    pub fn push_text(&mut self, parent: Id, text: &[u8], frame_length: usize) -> Id {
        if text.len() == frame_length && frame_length < LEAF.into() {
            return self.push_node(parent, &[frame_length as u8], text);
        }
        let mut header = [LONG; 9];
        header[1..5].copy_from_slice(&(frame_length as u32).to_ne_bytes());
        header[5..].copy_from_slice(&(text.len() as u32).to_ne_bytes());
        self.push_node(parent, &header, text)
    }

    /// Adds the leaf for one of [`Arena::sets`] in a directory.
    #[inline]
    pub fn push_leaf(&mut self, parent: Id, set: u32) -> Id {
        debug_assert!(set < 1 << 24);
        self.push_node(parent, &[LEAF], &set.to_le_bytes()[..3])
    }

    #[inline(always)]
    fn push_node(&mut self, parent: Id, header: &[u8], text: &[u8]) -> Id {
        let start = self.bytes.len();
        super::reserve_gently(&mut self.bytes, Self::HEADER + header.len() + text.len() + ALIGN);
        self.bytes.extend_from_slice([[0; 8]; N].as_flattened());
        self.bytes.extend_from_slice(&parent.to_ne_bytes());
        self.bytes.extend_from_slice(header);
        self.bytes.extend_from_slice(text);
        let end = self.bytes.len().next_multiple_of(ALIGN);
        self.bytes.extend_from_slice(&[0; ALIGN]);
        self.bytes.truncate(end);
        self.count += 1;
        Id::try_from(start / ALIGN).expect("a table is spilled before its arena is full")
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

    #[inline]
    fn header(&self, id: Id) -> u8 {
        self.bytes[id as usize * ALIGN + Self::HEADER]
    }

    #[inline]
    pub fn parent(&self, id: Id) -> Id {
        u32::from_ne_bytes(self.field(id, Self::PARENT))
    }

    /// Overwrites a node's parent, and gives what was there. Sorting borrows the field in this way.
    #[inline]
    pub fn replace_parent(&mut self, id: Id, number: u32) -> u32 {
        let old = self.parent(id);
        self.set_field(id, Self::PARENT, number.to_ne_bytes());
        old
    }

    #[inline]
    pub fn sums(&self, id: Id) -> ExactSums<N> {
        let values = std::array::from_fn(|column| i64::from_ne_bytes(self.field(id, 8 * column)).into());
        let mut sums = ExactSums { values, listed: self.header(id) & LISTED != 0 };
        if let Some(&values) = self.excess.get(&id) {
            sums.absorb(&ExactSums { values, listed: false });
        }
        sums
    }

    #[inline]
    pub fn add(&mut self, id: Id, more: &ExactSums<N>) {
        for (column, more) in more.values.iter().enumerate() {
            let sum = i128::from(i64::from_ne_bytes(self.field(id, 8 * column))) + more;
            let stored = i64::try_from(sum).unwrap_or_else(|_| self.move_to_excess(id, column, sum));
            self.set_field(id, 8 * column, stored.to_ne_bytes());
        }
        self.set_field(id, Self::HEADER, [self.header(id) | if more.listed { LISTED } else { 0 }]);
    }

    /// Gives what is left to store in the node itself.
    #[cold]
    fn move_to_excess(&mut self, id: Id, column: usize, sum: i128) -> i64 {
        self.excess.entry(id).or_insert([0; N])[column] += sum;
        0
    }

    #[inline]
    pub fn set_sums(&mut self, id: Id, sums: &ExactSums<N>) {
        if !self.excess.is_empty() {
            self.excess.remove(&id);
        }
        (0..N).for_each(|column| self.set_field(id, 8 * column, [0; 8]));
        self.set_field(id, Self::HEADER, [self.header(id) & LENGTH]);
        self.add(id, sums);
    }

    /// Where the bytes after a node's header are, and how much of their end is the frame.
    #[inline]
    fn text_range(&self, id: Id) -> (Range<usize>, usize) {
        let start = id as usize * ALIGN + Self::HEADER + 1;
        let length_at = |offset| u32::from_ne_bytes(self.field(id, Self::HEADER + offset)) as usize;
        match self.header(id) & LENGTH {
            LONG => (start + 8..start + 8 + length_at(5), length_at(1)),
            LEAF => (start..start + 3, 3),
            length => (start..start + usize::from(length), length.into()),
        }
    }

    /// A directory's text, and whether that is its whole path rather than its frame.
    #[inline]
    pub fn text(&self, id: Id) -> (&[u8], bool) {
        let (text, frame_length) = self.text_range(id);
        (&self.bytes[text.clone()], text.len() > frame_length)
    }

    /// The length in a directory's header, and the two words that end with its frame. The words mean
    /// something only if that length is below two words.
    #[inline(always)]
    pub fn short_frame(&self, id: Id) -> (usize, Option<&[u8; 2 * WORD]>) {
        let length = usize::from(self.header(id) & LENGTH);
        let last = id as usize * ALIGN + Self::HEADER + length % (2 * WORD);
        (length, self.bytes.get(..=last).and_then(<[u8]>::last_chunk))
    }

    /// The number of a leaf's set of tags, or `None` for a directory.
    #[inline]
    pub fn set_of(&self, id: Id) -> Option<u32> {
        (self.header(id) & LENGTH == LEAF).then(|| u32::from_le_bytes(self.field(id, Self::HEADER)) >> 8)
    }

    /// A directory's name and slash, or a TAB and a leaf's tags.
    #[inline]
    pub fn frame(&self, id: Id) -> &[u8] {
        if let Some(set) = self.set_of(id) {
            return self.sets.frame(set);
        }
        let (text, frame_length) = self.text_range(id);
        &self.bytes[text.end - frame_length..text.end]
    }

    /// The node that was added after this one.
    #[inline]
    pub fn after(&self, id: Id) -> Option<Id> {
        let next = self.text_range(id).0.end.next_multiple_of(ALIGN);
        (next < self.bytes.len()).then_some((next / ALIGN) as Id)
    }

    /// All the nodes but [`TOP`], in the order in which they were added.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        std::iter::successors(self.after(TOP), |&id| self.after(id))
    }

    #[inline]
    fn header_address(&self, id: Id) -> *const u8 {
        self.bytes.as_ptr().wrapping_add(id as usize * ALIGN + Self::HEADER)
    }

    /// Starts to fetch the parent and the frame.
    #[inline]
    pub fn prefetch_frame(&self, id: Id) {
        // A short frame is read as the word that ends with it, which starts before the header.
        prefetch(self.header_address(id).wrapping_sub(WORD - 4));
        prefetch(self.header_address(id).wrapping_add(WORD + 4));
    }

    /// Starts to fetch the rest of a node that may keep a whole path of this length.
    #[inline]
    pub fn prefetch_text(&self, id: Id, length: usize) {
        prefetch(self.header_address(id).wrapping_add(length.min(64)));
        prefetch(self.header_address(id).wrapping_add(length + 8));
    }

    /// Starts to fetch the sums and the frame.
    #[inline]
    pub fn prefetch_node(&self, id: Id) {
        prefetch(self.header_address(id).wrapping_sub(Self::HEADER));
        prefetch(self.header_address(id).wrapping_add(WORD + 4));
    }
}
