//! Puts an arena's nodes in tree order, which is byte order of their paths.

use super::arena::{Arena, Id, TOP};
use super::{Node, NodeSums};
use crate::filter::Result;

/// The memory that sorting needs beside the arena, per node.
pub const SCRATCH_BYTES: usize = size_of::<Sibling>() + size_of::<Id>();
/// Larger families are sorted without keys, so that the scratch space stays within the figure above.
const MOST_KEYED_SIBLINGS: usize = 1 << 16;
const FETCH_AHEAD: usize = 16;
const NO_SIBLING: u32 = u32::MAX;

/// A node in its parent's linked list of children.
struct Sibling {
    id: Id,
    next: u32,
}

/// An arena whose links hold depths, and its nodes in tree order.
pub struct Ordered<const N: usize> {
    arena: Arena<N>,
    order: Vec<Id>,
}

impl<const N: usize> Ordered<N> {
    /// For nodes that were added in tree order.
    pub fn of_sorted(mut arena: Arena<N>) -> Self {
        let mut order = Vec::with_capacity(arena.count());
        let mut id = TOP;
        while let Some(next) = arena.after(id) {
            id = next;
            let parent = arena.link(id);
            arena.set_link(id, if parent == TOP { 0 } else { arena.link(parent) + 1 });
            order.push(id);
        }
        Ordered { arena, order }
    }

    pub fn sort(mut arena: Arena<N>) -> Self {
        let siblings = link_children(&mut arena);
        // The front holds finished nodes. The back is the stack of those still to visit, next one first.
        let mut order = vec![TOP; arena.count()];
        let (mut finished, mut stack) = (0, order.len());
        // For each depth that has nodes left on the stack, where they end.
        let mut family_ends = Vec::new();
        let mut keyed = Vec::new();
        let mut sibling = arena.link(TOP);
        loop {
            let family_end = stack;
            while let Some(child) = siblings.get(sibling as usize) {
                stack -= 1;
                order[stack] = child.id;
                arena.prefetch_frame(child.id);
                sibling = child.next;
            }
            sort_family(&arena, &mut order[stack..family_end], &mut keyed);
            family_ends.push(family_end);
            while family_ends.pop_if(|end| *end == stack).is_some() {}
            let Some(&id) = order.get(stack) else { return Ordered { arena, order } };
            order[finished] = id;
            (finished, stack) = (finished + 1, stack + 1);
            sibling = arena.link(id);
            arena.set_link(id, family_ends.len() as u32 - 1);
        }
    }

    pub fn walk(&self, mut visit: impl FnMut(Node<N>) -> Result<()>) -> Result<()> {
        for (at, &id) in self.order.iter().enumerate() {
            self.arena.prefetch_node(self.order.get(at + FETCH_AHEAD).copied().unwrap_or(TOP));
            visit(Node {
                depth: self.arena.link(id) as usize,
                frame: self.arena.frame(id),
                own: self.arena.own(id),
            })?;
        }
        Ok(())
    }

    pub fn rewrite_upwards(&mut self, mut rewrite: impl FnMut(usize, &mut NodeSums<N>)) {
        for (at, &id) in self.order.iter().enumerate().rev() {
            self.arena.prefetch_node(self.order[at.saturating_sub(FETCH_AHEAD)]);
            let mut own = self.arena.own(id);
            rewrite(self.arena.link(id) as usize, &mut own);
            self.arena.set_own(id, &own);
        }
    }
}

/// Turns each node's link from its parent into the start of its list of children.
fn link_children<const N: usize>(arena: &mut Arena<N>) -> Vec<Sibling> {
    let mut siblings = Vec::with_capacity(arena.count());
    let mut id = TOP;
    while let Some(next) = arena.after(id) {
        id = next;
        siblings.push(Sibling { id, next: arena.link(id) });
        arena.set_link(id, NO_SIBLING);
    }
    arena.set_link(TOP, NO_SIBLING);
    for at in 0..siblings.len() {
        arena.prefetch_frame(siblings.get(at + FETCH_AHEAD).map_or(TOP, |ahead| ahead.next));
        let parent = siblings[at].next;
        siblings[at].next = arena.link(parent);
        arena.set_link(parent, at as u32);
    }
    siblings
}

fn sort_family<const N: usize>(arena: &Arena<N>, family: &mut [Id], keyed: &mut Vec<(u64, Id)>) {
    if family.len() < 2 {
        return;
    }
    if family.len() > MOST_KEYED_SIBLINGS {
        return family.sort_unstable_by_key(|&id| arena.frame(id));
    }
    keyed.clear();
    keyed.extend(family.iter().map(|&id| (sort_key(arena.frame(id)), id)));
    keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| arena.frame(a.1).cmp(arena.frame(b.1))));
    for (id, sorted) in family.iter_mut().zip(keyed) {
        *id = sorted.1;
    }
}

/// The first eight bytes, as a number that sorts as they do.
#[inline]
pub fn sort_key(frame: &[u8]) -> u64 {
    match frame.first_chunk() {
        Some(first) => u64::from_be_bytes(*first),
        None => {
            frame.iter().zip((0..8).rev()).fold(0, |key, (&byte, place)| key | u64::from(byte) << (8 * place))
        }
    }
}
