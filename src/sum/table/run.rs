//! The nodes of a run, as the temporary file holds them: each as its depth, frame and sums, in tree order.
//! So no path's prefix is stored twice.
//!
//! Runs are merged in two steps, so that threads can share the work: each merges some of them, and relays its
//! nodes to the calling thread, which merges those few streams and does whatever is to be done with the nodes.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use super::merge::{MergeCursor, merge};
use super::order::{SummedNode, sort_key};
use crate::cli::{Error, Result};
use crate::dirs::sums::ExactSums;
use crate::io::threads::{self, lock};
use crate::text::varint;

/// A thread hands on its nodes when they take this much memory, and at most this many lots wait for their turn.
const LOT_BYTES: usize = 128 << 10;
const MOST_WAITING_LOTS: usize = 4;

pub type Visit<'a, const N: usize> = &'a mut dyn FnMut(SummedNode<N, i128>) -> Result<()>;
/// Visits, in order, the nodes of the stream with this number.
pub type Stream<'a, const N: usize> = &'a (dyn Fn(usize, Visit<N>) -> Result<()> + Sync);

/// A node whose frame is still in its block.
#[derive(Clone, Default)]
pub struct Stored<const N: usize> {
    depth: usize,
    sort_key: u64,
    frame: Range<usize>,
    own: ExactSums<N>,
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

struct RunCursor<const N: usize, F> {
    block: Vec<u8>,
    node: Stored<N>,
    step: F,
}

impl<const N: usize, F: FnMut(&mut Vec<u8>) -> Result<Option<Stored<N>>>> MergeCursor for RunCursor<N, F> {
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        Ok((self.step)(&mut self.block)?.map(|node| self.node = node).is_some())
    }

    #[inline]
    fn depth(&self) -> usize {
        self.node.depth
    }

    #[inline]
    fn compare_frames(&self, other: &Self) -> Ordering {
        let by_key = self.node.sort_key.cmp(&other.node.sort_key);
        by_key.then_with(|| self.block[self.node.frame.clone()].cmp(&other.block[other.node.frame.clone()]))
    }
}

/// Merges runs, each of which is a function that gives its next node, and replaces its block when that is used up.
pub fn merge_runs<const N: usize>(
    runs: impl Iterator<Item = impl FnMut(&mut Vec<u8>) -> Result<Option<Stored<N>>>>,
    visit: Visit<N>,
) -> Result<()> {
    let mut cursors =
        Vec::from_iter(runs.map(|step| RunCursor { block: Vec::new(), node: Stored::default(), step }));
    merge(&mut cursors, |cursors, at_node| {
        let RunCursor { block, node, .. } = &cursors[at_node[0]];
        let mut own = node.own;
        at_node[1..].iter().for_each(|&other| own.absorb(&cursors[other].node.own));
        visit(SummedNode { depth: node.depth, frame: &block[node.frame.clone()], own })
    })
}

/// Nodes on their way from one thread to another.
#[derive(Default)]
struct Lot<const N: usize> {
    nodes: Vec<Stored<N>>,
    frames: Vec<u8>,
}

/// Lots that have been read, and whose memory can be used again.
type Spare<const N: usize> = Mutex<Vec<Lot<N>>>;

/// Merges `count` streams, each of which runs in a thread of its own.
pub fn merge_streams<const N: usize>(count: usize, stream: Stream<N>, visit: Visit<N>) -> Result<()> {
    let spare = &Spare::default();
    thread::scope(|scope| {
        let start = |number: usize| {
            let (sender, lots) = sync_channel::<Result<Lot<N>>>(MOST_WAITING_LOTS);
            let work =
                move || send(stream, number, &sender, spare).or_else(|error| sender.send(Err(error))).is_ok();
            threads::spawn_in(scope, work);
            let (mut nodes, mut next) = (Vec::<Stored<N>>::new(), 0);
            move |frames: &mut Vec<u8>| {
                if next == nodes.len() {
                    // A thread that fails sends its error, so a closed channel is the end of a whole stream.
                    let Some(mut lot) = lots.recv().ok().transpose()? else { return Ok(None) };
                    std::mem::swap(&mut lot.nodes, &mut nodes);
                    std::mem::swap(&mut lot.frames, frames);
                    lot.nodes.clear();
                    lot.frames.clear();
                    lock(spare).push(lot);
                    next = 0;
                }
                next += 1;
                Ok(Some(nodes[next - 1].clone()))
            }
        };
        merge_runs((0..count).map(start), visit)
    })
}

fn send<const N: usize>(
    stream: Stream<N>,
    number: usize,
    sender: &SyncSender<Result<Lot<N>>>,
    spare: &Spare<N>,
) -> Result<()> {
    // If the calling thread has given up, it has the reason.
    let pass_on = |lot| sender.send(Ok(lot)).map_err(|_| Error::Done);
    let mut lot = Lot::default();
    stream(number, &mut |node| {
        let frame = lot.frames.len()..lot.frames.len() + node.frame.len();
        lot.frames.extend_from_slice(node.frame);
        lot.nodes.push(Stored { depth: node.depth, sort_key: sort_key(node.frame), frame, own: node.own });
        if lot.frames.len() + size_of_val(&lot.nodes[..]) >= LOT_BYTES {
            let empty = lock(spare).pop().unwrap_or_default();
            pass_on(std::mem::replace(&mut lot, empty))?;
        }
        Ok(())
    })?;
    if lot.nodes.is_empty() { Ok(()) } else { pass_on(lot) }
}
