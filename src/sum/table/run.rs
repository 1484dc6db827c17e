//! The nodes of a run, as the temporary file holds them: each as its depth, frame and sums, in tree order.
//! So no path's prefix is stored twice.

use std::cmp::Ordering;
use std::ops::Range;

use super::order::{SummedNode, sort_key};
use crate::dirs::sums::ExactSums;
use crate::text::varint;

/// A node whose frame is still in its block.
#[derive(Default)]
pub struct Stored<const N: usize> {
    pub depth: usize,
    sort_key: u64,
    frame: Range<usize>,
    pub own: ExactSums<N>,
}

impl<const N: usize> Stored<N> {
    #[inline]
    pub fn in_block<'a>(&self, block: &'a [u8]) -> SummedNode<'a, N, i128> {
        SummedNode { depth: self.depth, frame: &block[self.frame.clone()], own: self.own }
    }

    /// Compares the frames of two nodes, each of which is in its own block.
    #[inline]
    pub fn compare_frames(&self, block: &[u8], other: &Self, other_block: &[u8]) -> Ordering {
        let by_key = self.sort_key.cmp(&other.sort_key);
        by_key.then_with(|| block[self.frame.clone()].cmp(&other_block[other.frame.clone()]))
    }

    /// Appends a node's frame to `block`, and keeps the rest as it is.
    #[inline]
    pub fn copy_to(block: &mut Vec<u8>, node: &SummedNode<N, i128>) -> Self {
        let frame = block.len()..block.len() + node.frame.len();
        block.extend_from_slice(node.frame);
        Stored { depth: node.depth, sort_key: sort_key(node.frame), frame, own: node.own }
    }
}

#[inline(never)]
pub fn encode<const N: usize>(block: &mut Vec<u8>, node: &SummedNode<N, i128>) {
    varint::push(block, (node.depth as u128) << 1 | u128::from(node.own.listed));
    varint::push(block, node.frame.len() as u128);
    block.extend_from_slice(node.frame);
    for value in node.own.values {
        // The sign goes into the lowest bit, so that small negative numbers are short too.
        varint::push(block, (value << 1 ^ value >> 127) as u128);
    }
}

#[inline(never)]
pub fn decode<const N: usize>(block: &[u8], next: &mut usize) -> Stored<N> {
    let depth_and_listed = varint::read(block, next) as usize;
    let length = varint::read(block, next) as usize;
    let frame = *next..*next + length;
    *next = frame.end;
    let values = std::array::from_fn(|_| {
        let folded = varint::read(block, next);
        (folded >> 1) as i128 ^ -((folded & 1) as i128)
    });
    let own = ExactSums { values, listed: depth_and_listed & 1 == 1 };
    Stored { depth: depth_and_listed >> 1, sort_key: sort_key(&block[frame.clone()]), frame, own }
}
