//! Checks that the nodes which a batch of hashes found really have the batch's paths.
//!
//! A node stores only its own frame, so its path is checked by climbing to the root. For the path
//! `/gpfs/fs0/lab/` and a node that its hash found:
//!
//! ```text
//! still to match    node's frame
//! /gpfs/fs0/lab/    lab/           it ends in the frame: cut that off, and go to the parent
//! /gpfs/fs0/        fs0/           the same
//! /gpfs/            gpfs/          the same
//! /                 /              the same; the parent is TOP and nothing is left, so it is a match
//! ```
//!
//! Each step may be a cache miss that depends on the step before, so one path alone would mostly wait. So the
//! parents of the whole batch are fetched first, then their parents, and those misses overlap.

use super::arena::{Arena, Id, TOP};
use super::summing::BATCH_LINES;
use crate::dirs::path::equal;
use crate::text::vector::{WINDOW, mask};

/// Ancestors above these are shared by so many paths that they are mostly in the cache.
const FETCHED_ANCESTORS: usize = 3;

/// A node, and the length of the prefix of a path that it stands for.
#[derive(Clone, Copy)]
pub struct Match {
    pub id: Id,
    pub length: usize,
}

impl Match {
    /// No part of the path is known to be in the table.
    pub const NONE: Match = Match { id: TOP, length: 0 };
}

/// Resets each match whose node does not spell exactly its prefix of the path.
#[inline(never)]
pub fn verify<const N: usize>(arena: &Arena<N>, paths: &[&[u8]], matches: &mut [Match]) {
    let mut ancestors = [TOP; BATCH_LINES];
    ancestors.iter_mut().zip(&*matches).for_each(|(ancestor, found)| *ancestor = found.id);
    for _ in 0..FETCHED_ANCESTORS {
        for ancestor in &mut ancestors[..matches.len()] {
            *ancestor = arena.parent(*ancestor);
            arena.prefetch_frame(*ancestor);
        }
    }
    for (found, path) in matches.iter_mut().zip(paths) {
        if !has_path(arena, found.id, &path[..found.length]) {
            *found = Match::NONE;
        }
    }
}

/// Whether this node's frame and its ancestors' spell exactly `path`.
#[inline(always)]
fn has_path<const N: usize>(arena: &Arena<N>, mut id: Id, mut path: &[u8]) -> bool {
    loop {
        // Most steps compare one window, in which only the bytes of the frame count.
        while let Some(wanted) = path.last_chunk::<WINDOW>()
            && let Some((length, stored, parent)) = arena.short_frame(id)
        {
            if mask::<WINDOW>(|at| wanted[at] != stored[at]) << length >> WINDOW != 0 {
                return false;
            }
            (id, path) = (parent, &path[..path.len() - length]);
        }
        if id == TOP {
            return path.is_empty();
        }
        let frame = arena.frame(id);
        let Some(above) = path.len().checked_sub(frame.len()) else { return false };
        if !equal(&path[above..], frame) {
            return false;
        }
        (id, path) = (arena.parent(id), &path[..above]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hashes collide too rarely for a test through the binaries to reach this.
    #[test]
    fn a_path_differing_in_any_byte_is_another_path() {
        let has_path = |arena: &Arena<1>, id, path: &[u8]| {
            let mut matches = [Match { id, length: path.len() }];
            verify(arena, &[path], &mut matches);
            matches[0].id == id
        };
        let mut arena = Arena::<1>::new();
        let (mut id, mut path) = (TOP, Vec::new());
        for length in [0, 1, 14, 15, 16, 30, 31, 32, 124, 125, 126, 127, 300, 2, 31, 7, 1] {
            let frame = [vec![b'a'; length], vec![b'/']].concat();
            path.extend(&frame);
            id = arena.push(id, &frame);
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
