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
//! Each step is a cache miss that depends on the step before, so one path alone would mostly wait. Here
//! every path of the batch takes its first step, then every path its second, and their misses overlap.

use super::BATCH_LINES;
use super::arena::{Arena, Id, TOP, WORD};
use crate::dirs::path::equal;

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
pub fn verify<const N: usize>(arena: &Arena<N>, paths: &[&[u8]], matches: &mut [Match]) {
    let mut climbers = [Match::NONE; BATCH_LINES];
    climbers[..matches.len()].copy_from_slice(matches);
    // These two are sets of the batch's lines, with a bit for each line.
    let mut differing = 0;
    let mut climbing = ((1u128 << matches.len()) - 1) as u64;
    while climbing != 0 {
        for at in set_bits(std::mem::take(&mut climbing)) {
            let Match { id, length } = climbers[at];
            let (frame_length, stored) = arena.short_frame(id);
            let (Some(wanted), Some(stored)) = (paths[at][..length].last_chunk(), stored) else { continue };
            // A branch on the frame's length would often be mispredicted, so this mask stands in for it.
            // It is all ones for a short frame. At any other node the climber stays, for `has_path`.
            let is_short = u64::from(frame_length.wrapping_sub(1) < 2 * WORD - 1).wrapping_neg();
            let step = frame_length % (2 * WORD);
            differing |= is_short & u64::from(difference_of_ends(wanted, stored, step) != 0) << at;
            climbers[at] = Match {
                id: id ^ ((id ^ arena.parent(id)) & is_short as Id),
                length: length - (step & is_short as usize),
            };
            climbing |= is_short & 1 << at;
        }
        set_bits(climbing).for_each(|at| arena.prefetch_frame(climbers[at].id));
    }
    climbers[..matches.len()].iter().for_each(|climber| arena.prefetch_text(climber.id, climber.length));
    for (at, found) in matches.iter_mut().enumerate() {
        if differing >> at & 1 == 1 || !has_path(arena, climbers[at].id, &paths[at][..climbers[at].length]) {
            *found = Match::NONE;
        }
    }
}

/// Whether this node's frame and its ancestors' spell exactly `path`. This is the plain climb, for what the
/// batch has left: long frames, the last bytes of a path, and nodes that keep their whole path.
#[inline]
fn has_path<const N: usize>(arena: &Arena<N>, mut id: Id, mut path: &[u8]) -> bool {
    while id != TOP {
        let (text, is_whole_path) = arena.text(id);
        if is_whole_path {
            return equal(path, text);
        }
        let Some(above) = path.strip_suffix(text) else { return false };
        (id, path) = (arena.parent(id), above);
    }
    path.is_empty()
}

/// The positions of the bits that are set. A set of lines is a word and not a list, because appending to a
/// list would make each line's loads wait for the line before, on a CPU that does not let loads pass stores.
#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    const { assert!(BATCH_LINES == u64::BITS as usize) };
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// Gives 0 if the last `length` bytes of `a` and `b` are equal. Up to one word, it reads the same word
/// twice, and so touches no more cache lines than the frame does.
#[inline]
fn difference_of_ends(a: &[u8; 2 * WORD], b: &[u8; 2 * WORD], length: usize) -> u128 {
    const MASKS: [[u8; WORD]; 2] = [[0; WORD], [0xff; WORD]];
    let word =
        |bytes: &[u8], at: usize| u128::from_ne_bytes(bytes[at..at + WORD].try_into().expect("a word"));
    let first = 2 * WORD - length.clamp(WORD, 2 * WORD);
    ((word(a, WORD) ^ word(b, WORD)) | (word(a, first) ^ word(b, first)))
        & word(MASKS.as_flattened(), length.min(WORD))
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
