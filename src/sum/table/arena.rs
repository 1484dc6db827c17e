//! A table's nodes, packed in one block of bytes. A node stores its own frame and its parent, not its path.
//!
//! ```text
//! short frame  values: N x 5 bytes | parent: u32 | listed: 1 bit, length: 7 bits | frame
//! long frame   values: N x 5 bytes | parent: u32 | listed: 1 bit, LONG | length: u32 | frame
//! leaf         values: N x 5 bytes | parent: u32 | listed: 1 bit, LEAF | number of a set of tags: 3 bytes
//! ```
//!
//! A parent always comes before its children.

use std::ops::Range;

use hashbrown::HashMap;

use super::interner::Interner;
use super::summing::BATCH_LINES;
use crate::cli::memory::reserve_gently;
use crate::dirs::sums::ExactSums;
use crate::text::cache::prefetch;
use crate::text::vector::WINDOW;

/// A node's offset in the arena, in units of [`ALIGN`] bytes.
pub type Id = u32;
/// The parent of the roots, and of itself. It is a real node with an empty frame, so climbing needs no branch.
pub const TOP: Id = 0;

/// A node has this much room for each sum. That is enough for 512 GiB in bytes, which few directories pass.
const SUM_BYTES: usize = 5;
const ALIGN: usize = 4;
/// What an [`Id`] can reach, less room for one more batch. The table is spilled at this size at the latest.
pub const MAX_BYTES: usize = Id::MAX as usize * ALIGN - (64 << 20);

/// A leaf keeps a set's number in three bytes. The table is spilled before it has more sets than this.
pub const MOST_SETS: usize = (1 << 24) - BATCH_LINES;

/// Zeros before the first node and after the last, so that a window around any node is within the block.
const MARGIN: usize = WINDOW;

/// Few frames are longer than this, so a prefetch reaches no further.
const USUAL_FRAME: usize = 20;

// The parts of a node's header byte.
const LISTED: u8 = 0x80;
const LENGTH: u8 = 0x7f;
const LONG: u8 = 0x7f;
const LEAF: u8 = 0x7e;

/// Directories and leaves, each with `N` sums.
pub struct Arena<const N: usize> {
    bytes: Vec<u8>,
    count: usize,
    /// The distinct sets of tags. Each is stored once, and a leaf holds only its number.
    pub sets: Interner,
    /// What must be added to a node's stored values, for the few whose sums have passed 40 bits.
    excess: HashMap<Id, [i128; N]>,
}

impl<const N: usize> Arena<N> {
    const PARENT: usize = SUM_BYTES * N;
    const HEADER: usize = Self::PARENT + 4;

    pub fn new() -> Self {
        // Zeros are a node with no frame, whose parent is itself.
        let bytes = vec![0; MARGIN + (Self::HEADER + 1).next_multiple_of(ALIGN) + MARGIN];
        Arena { bytes, count: 0, sets: Interner::default(), excess: HashMap::new() }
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
        if frame.len() < LEAF.into() {
            return self.push_node(parent, &[frame.len() as u8], frame);
        }
        let mut header = [LONG; 5];
        header[1..].copy_from_slice(&(frame.len() as u32).to_ne_bytes());
        self.push_node(parent, &header, frame)
    }

    /// Adds the leaf for one of [`Arena::sets`] in a directory.
    #[inline]
    pub fn push_leaf(&mut self, parent: Id, set: u32) -> Id {
        debug_assert!(set < 1 << 24);
        self.push_node(parent, &[LEAF], &set.to_le_bytes()[..3])
    }

    #[inline(always)]
    fn push_node(&mut self, parent: Id, header: &[u8], text: &[u8]) -> Id {
        let start = self.bytes.len() - MARGIN;
        let text_start = start + Self::HEADER + header.len();
        let end = (text_start + text.len()).next_multiple_of(ALIGN);
        reserve_gently(&mut self.bytes, end - start + 2 * MARGIN);
        // A block of a fixed size is written without a call, and most nodes need only one.
        while self.bytes.len() < end + MARGIN {
            self.bytes.extend_from_slice(&[0; 2 * MARGIN]);
        }
        self.bytes.truncate(end + MARGIN);
        self.bytes[start + Self::PARENT..][..4].copy_from_slice(&parent.to_ne_bytes());
        self.bytes[start + Self::HEADER..][..header.len()].copy_from_slice(header);
        self.bytes[text_start..][..text.len()].copy_from_slice(text);
        self.count += 1;
        Id::try_from((start - MARGIN) / ALIGN).expect("a table is spilled before its arena is full")
    }

    #[inline]
    fn field<const SIZE: usize>(&self, id: Id, offset: usize) -> [u8; SIZE] {
        let start = start_of(id) + offset;
        self.bytes[start..start + SIZE].try_into().expect("the range is SIZE long")
    }

    #[inline]
    fn set_field<const SIZE: usize>(&mut self, id: Id, offset: usize, value: [u8; SIZE]) {
        let start = start_of(id) + offset;
        self.bytes[start..start + SIZE].copy_from_slice(&value);
    }

    #[inline]
    fn header(&self, id: Id) -> u8 {
        self.bytes[start_of(id) + Self::HEADER]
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

    #[inline(always)]
    pub fn sums(&self, id: Id) -> ExactSums<N> {
        let values = std::array::from_fn(|column| unpack(&self.field(id, SUM_BYTES * column)).into());
        let mut sums = ExactSums { values, listed: self.header(id) & LISTED != 0 };
        if !self.excess.is_empty()
            && let Some(values) = self.excess_of(id)
        {
            sums.absorb(&ExactSums { values, listed: false });
        }
        sums
    }

    #[inline(never)]
    fn excess_of(&self, id: Id) -> Option<[i128; N]> {
        self.excess.get(&id).copied()
    }

    #[inline(always)]
    pub fn add(&mut self, id: Id, more: &ExactSums<N>) {
        let node = &mut self.bytes[start_of(id)..][..=Self::HEADER];
        node[Self::HEADER] |= if more.listed { LISTED } else { 0 };
        let stored = &mut node.as_chunks_mut::<SUM_BYTES>().0[..N];
        let (mut sums, mut all_fit) = ([0; N], true);
        for column in 0..N {
            // If this addition wraps, its result is far too large to fit.
            sums[column] = unpack(&stored[column]).wrapping_add(more.values[column] as i64);
            all_fit &= fits(sums[column]) & i64::try_from(more.values[column]).is_ok();
        }
        if all_fit {
            stored.iter_mut().zip(sums).for_each(|(stored, sum)| *stored = pack(sum));
        } else {
            self.move_to_excess(id, more.values);
        }
    }

    /// Moves a node's stored values to its excess, and adds `more` there.
    #[cold]
    fn move_to_excess(&mut self, id: Id, more: [i128; N]) {
        let stored = self.bytes[start_of(id)..][..Self::PARENT].as_chunks_mut().0;
        for ((excess, stored), more) in
            self.excess.entry(id).or_insert([0; N]).iter_mut().zip(stored).zip(more)
        {
            *excess += i128::from(unpack(&std::mem::take(stored))) + more;
        }
    }

    /// Where the bytes after a node's header are.
    #[inline]
    fn text_range(&self, id: Id) -> Range<usize> {
        let start = start_of(id) + Self::HEADER + 1;
        match self.header(id) & LENGTH {
            LONG => start + 4..start + 4 + u32::from_ne_bytes(self.field(id, Self::HEADER + 1)) as usize,
            LEAF => start..start + 3,
            length => start..start + usize::from(length),
        }
    }

    /// If a directory's frame is shorter than a window: its length, the window that ends with it, and the parent.
    #[inline(always)]
    pub fn short_frame(&self, id: Id) -> Option<(usize, &[u8; WINDOW], Id)> {
        let frame_start = start_of(id) + Self::HEADER + 1;
        let around = &self.bytes[frame_start - WINDOW..frame_start + WINDOW];
        let [.., a, b, c, d, header] = around[..WINDOW] else { unreachable!("a window has more bytes") };
        let length @ 1..WINDOW = usize::from(header & LENGTH) else { return None };
        Some((length, around[length..].first_chunk()?, Id::from_ne_bytes([a, b, c, d])))
    }

    /// The number of a leaf's set of tags, or `None` for a directory.
    #[inline]
    pub fn set_of(&self, id: Id) -> Option<u32> {
        (self.header(id) & LENGTH == LEAF).then(|| u32::from_le_bytes(self.field(id, Self::HEADER)) >> 8)
    }

    /// A directory's name and slash, or a TAB and a leaf's tags.
    #[inline(always)]
    pub fn frame(&self, id: Id) -> &[u8] {
        if let Some(set) = self.set_of(id) {
            return self.sets.with_tab(set);
        }
        &self.bytes[self.text_range(id)]
    }

    /// The node that was added after this one.
    #[inline]
    pub fn after(&self, id: Id) -> Option<Id> {
        let next = self.text_range(id).end.next_multiple_of(ALIGN);
        (next + MARGIN < self.bytes.len()).then_some(((next - MARGIN) / ALIGN) as Id)
    }

    /// All the nodes but [`TOP`], in the order in which they were added.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        std::iter::successors(self.after(TOP), |&id| self.after(id))
    }

    #[inline]
    fn header_address(&self, id: Id) -> *const u8 {
        self.bytes.as_ptr().wrapping_add(start_of(id) + Self::HEADER)
    }

    /// Starts to fetch the parent and the frame.
    #[inline]
    pub fn prefetch_frame(&self, id: Id) {
        // A short frame is read as the window that ends with it, which starts before the header.
        prefetch(self.header_address(id).wrapping_sub(WINDOW - USUAL_FRAME));
        prefetch(self.header_address(id).wrapping_add(USUAL_FRAME));
    }

    /// Starts to fetch the sums and the frame.
    #[inline]
    pub fn prefetch_node(&self, id: Id) {
        prefetch(self.header_address(id).wrapping_sub(Self::HEADER));
        prefetch(self.header_address(id).wrapping_add(USUAL_FRAME));
    }
}

/// Where a node is in its arena's block.
#[inline(always)]
fn start_of(id: Id) -> usize {
    MARGIN + id as usize * ALIGN
}

/// Whether a node has room for this sum.
#[inline(always)]
fn fits(sum: i64) -> bool {
    (-(1 << (8 * SUM_BYTES - 1))..1 << (8 * SUM_BYTES - 1)).contains(&sum)
}

#[inline(always)]
fn unpack(bytes: &[u8; SUM_BYTES]) -> i64 {
    let [low @ .., high] = *bytes;
    i64::from(high as i8) << 32 | i64::from(u32::from_le_bytes(low))
}

#[inline(always)]
fn pack(sum: i64) -> [u8; SUM_BYTES] {
    *sum.to_le_bytes().first_chunk().expect("a packed sum is shorter than a word")
}
