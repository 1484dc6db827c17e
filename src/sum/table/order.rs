//! Puts an arena's nodes in tree order, which is the byte order of their lines.

use std::cmp::Ordering;

use super::arena::{Arena, Id, TOP};
use crate::dirs::sums::NodeSums;

/// The memory that sorting needs beside the arena, for each node.
pub const SCRATCH_BYTES: usize = size_of::<Sibling>() + size_of::<Id>() + size_of::<u16>();
/// Larger families are sorted without keys, so that the scratch space stays within the figure above.
const MOST_KEYED_SIBLINGS: usize = 1 << 16;
/// How many nodes ahead a loop prefetches. Without the hints in this file, `dirsum -r` took 8% more CPU time.
const FETCH_AHEAD: usize = 16;
/// Ends a list of siblings.
const NO_SIBLING: u32 = u32::MAX;

/// A directory or a leaf, as a walk shows it.
pub struct SummedNode<'a, const N: usize, Number = i64> {
    /// A root has depth 0, and a leaf is one deeper than its directory.
    pub depth: usize,
    pub frame: &'a [u8],
    /// For a directory, these are the sums of only those of its own lines that have no tags.
    pub own: NodeSums<N, Number>,
}

impl<'a, const N: usize, Number> SummedNode<'a, N, Number> {
    /// A leaf's tags, or `None` for a directory.
    #[inline]
    pub fn tags(&self) -> Option<&'a [u8]> {
        self.frame.strip_prefix(b"\t")
    }
}

/// A table that takes no more lines, with its nodes in tree order.
pub struct OrderedTable<const N: usize> {
    /// After sorting, its nodes no longer know their parents.
    pub(super) arena: Arena<N>,
    pub(super) order: Vec<Id>,
    /// The depth of each node in `order`.
    pub(super) depths: Vec<u16>,
}

impl<const N: usize> OrderedTable<N> {
    /// For an arena whose directories were added in tree order, each followed by its leaves in any order.
    pub(super) fn of_sorted(arena: Arena<N>) -> Self {
        let (mut order, mut depths) = (Vec::with_capacity(arena.count()), Vec::with_capacity(arena.count()));
        let mut ancestors = Vec::new();
        for id in arena.ids() {
            while ancestors.pop_if(|last| *last != arena.parent(id)).is_some() {}
            order.push(id);
            depths.push(ancestors.len() as u16);
            ancestors.push(id);
        }
        if arena.sets.count() > 0 {
            let are_leaves = |a: &Id, b: &Id| arena.set_of(*a).is_some() && arena.set_of(*b).is_some();
            order.chunk_by_mut(are_leaves).for_each(|leaves| sort_by_frame(&frame_order(&arena), leaves));
        }
        OrderedTable { arena, order, depths }
    }

    /// Goes down the tree depth first, and sorts each node's children when it gets to that node.
    pub(super) fn sort(arena: Arena<N>) -> Self {
        let mut families = Families::of(arena);
        // The front of `order` holds the finished nodes. Its back, from `stack` on, holds those that are
        // still to be visited, the next one first.
        let mut order = vec![TOP; families.arena.count()];
        let mut depths = Vec::with_capacity(order.len());
        let mut stack = order.len();
        // For each depth that has nodes left on the stack, where they end.
        let mut family_ends = Vec::new();
        let (mut id, mut keyed) = (TOP, Vec::new());
        loop {
            let family_end = stack;
            families.for_each_child(id, |child| {
                stack -= 1;
                order[stack] = child;
            });
            sort_family(&families.arena, &mut order[stack..family_end], &mut keyed);
            family_ends.push(family_end);
            while family_ends.pop_if(|end| *end == stack).is_some() {}
            let Some(&next) = order.get(stack) else {
                return OrderedTable { arena: families.arena, order, depths };
            };
            (id, order[depths.len()], stack) = (next, next, stack + 1);
            depths.push(family_ends.len() as u16 - 1);
        }
    }

    /// The node at a position in the order. It starts to fetch the one that is `FETCH_AHEAD` further on.
    #[inline(always)]
    pub(super) fn node(&self, at: usize) -> SummedNode<'_, N, i128> {
        self.arena.prefetch_node(self.order.get(at + FETCH_AHEAD).copied().unwrap_or(TOP));
        let id = self.order[at];
        SummedNode { depth: self.depths[at].into(), frame: self.arena.frame(id), own: self.arena.sums(id) }
    }

    pub fn nodes(&self) -> impl Iterator<Item = SummedNode<'_, N, i128>> {
        (0..self.order.len()).map(|at| self.node(at))
    }

    /// How much memory it holds.
    pub fn size(&self) -> usize {
        self.arena.size() + size_of_val(&self.order[..]) + size_of_val(&self.depths[..])
    }
}

/// A node in its parent's linked list of children.
struct Sibling {
    id: Id,
    /// A position in [`Families::siblings`], or [`NO_SIBLING`].
    next: u32,
}

/// An arena turned round, so that it leads from each node to its children. To save memory, the position of
/// a node's first child is kept in the field that held the node's parent.
struct Families<const N: usize> {
    arena: Arena<N>,
    siblings: Vec<Sibling>,
}

impl<const N: usize> Families<N> {
    fn of(mut arena: Arena<N>) -> Self {
        // In this first pass, each `next` only saves the node's parent.
        let mut siblings = Vec::with_capacity(arena.count());
        let mut id = TOP;
        while let Some(next) = arena.after(id) {
            id = next;
            siblings.push(Sibling { id, next: arena.replace_parent(id, NO_SIBLING) });
        }
        arena.replace_parent(TOP, NO_SIBLING);
        for at in 0..siblings.len() {
            arena.prefetch_frame(siblings.get(at + FETCH_AHEAD).map_or(TOP, |ahead| ahead.next));
            let parent = siblings[at].next;
            siblings[at].next = arena.replace_parent(parent, at as u32);
        }
        Families { arena, siblings }
    }

    #[inline]
    fn for_each_child(&mut self, id: Id, mut visit: impl FnMut(Id)) {
        let mut position = self.arena.replace_parent(id, NO_SIBLING);
        while let Some(child) = self.siblings.get(position as usize) {
            self.arena.prefetch_frame(child.id);
            visit(child.id);
            position = child.next;
        }
    }
}

/// Compares two nodes' frames. A sort that takes this in place of an arena is small, and is compiled only once.
type NameOrder<'a> = &'a dyn Fn(Id, Id) -> Ordering;

fn frame_order<const N: usize>(arena: &Arena<N>) -> impl Fn(Id, Id) -> Ordering {
    |a, b| arena.frame(a).cmp(arena.frame(b))
}

fn sort_by_frame(order: NameOrder, ids: &mut [Id]) {
    ids.sort_unstable_by(|&a, &b| order(a, b));
}

fn sort_by_key_and_frame(order: NameOrder, keyed: &mut [(u64, Id)]) {
    keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| order(a.1, b.1)));
}

/// Sorts by the frames' first bytes, which are copied to `keyed`, so that few comparisons touch the arena.
fn sort_family<const N: usize>(arena: &Arena<N>, family: &mut [Id], keyed: &mut Vec<(u64, Id)>) {
    if family.len() < 2 {
        return;
    }
    if family.len() > MOST_KEYED_SIBLINGS {
        return sort_by_frame(&frame_order(arena), family);
    }
    keyed.clear();
    keyed.extend(family.iter().map(|&id| (sort_key(arena.frame(id)), id)));
    sort_by_key_and_frame(&frame_order(arena), keyed);
    for (id, sorted) in family.iter_mut().zip(keyed) {
        *id = sorted.1;
    }
}

/// A frame's first eight bytes, as a number that sorts as they do.
#[inline]
pub fn sort_key(frame: &[u8]) -> u64 {
    match frame.first_chunk() {
        Some(first) => u64::from_be_bytes(*first),
        None => {
            frame.iter().zip((0..8).rev()).fold(0, |key, (&byte, place)| key | u64::from(byte) << (8 * place))
        }
    }
}
