//! Merges in two steps, so that threads can share the work: each merges some of the runs, and relays its nodes
//! to the calling thread, which merges those few streams and does whatever is to be done with the nodes.

use std::cmp::Ordering;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::merge::{MergeCursor, merge};
use super::order::SummedNode;
use super::run::Stored;
use crate::cli::{Error, Result};
use crate::io::threads;
use crate::io::threads::lock;

/// A thread hands on its nodes when they take this much memory, and at most this many lots wait for their turn.
const LOT_BYTES: usize = 128 << 10;
const MOST_WAITING_LOTS: usize = 4;

pub type Visit<'a, const N: usize> = &'a mut dyn FnMut(SummedNode<N, i128>) -> Result<()>;
/// Visits, in order, the nodes of the stream with this number.
pub type Stream<'a, const N: usize> = &'a (dyn Fn(usize, Visit<N>) -> Result<()> + Sync);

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
            let (sender, lots) = sync_channel(MOST_WAITING_LOTS);
            let work =
                move || send(stream, number, &sender, spare).or_else(|error| sender.send(Err(error))).is_ok();
            threads::spawn_in(scope, work);
            LotCursor { lots, spare, lot: Lot::default(), next: 0 }
        };
        let mut cursors = Vec::from_iter((0..count).map(start));
        merge(&mut cursors, |cursors, at_node| {
            let first = &cursors[at_node[0]];
            let mut node = first.node().in_block(&first.lot.frames);
            at_node[1..].iter().for_each(|&other| node.own.absorb(&cursors[other].node().own));
            visit(node)
        })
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
        lot.nodes.push(Stored::copy_to(&mut lot.frames, &node));
        if lot.frames.len() + size_of_val(&lot.nodes[..]) >= LOT_BYTES {
            let empty = lock(spare).pop().unwrap_or_default();
            pass_on(std::mem::replace(&mut lot, empty))?;
        }
        Ok(())
    })?;
    if lot.nodes.is_empty() { Ok(()) } else { pass_on(lot) }
}

struct LotCursor<'a, const N: usize> {
    lots: Receiver<Result<Lot<N>>>,
    spare: &'a Spare<N>,
    lot: Lot<N>,
    /// One past the current node.
    next: usize,
}

impl<const N: usize> LotCursor<'_, N> {
    #[inline]
    fn node(&self) -> &Stored<N> {
        &self.lot.nodes[self.next - 1]
    }
}

impl<const N: usize> MergeCursor for LotCursor<'_, N> {
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        if self.next == self.lot.nodes.len() {
            // A thread that fails sends its error, so a closed channel is the end of a whole stream.
            let Ok(lot) = self.lots.recv() else { return Ok(false) };
            let mut used = std::mem::replace(&mut self.lot, lot?);
            used.nodes.clear();
            used.frames.clear();
            lock(self.spare).push(used);
            self.next = 0;
        }
        self.next += 1;
        Ok(true)
    }

    #[inline]
    fn depth(&self) -> usize {
        self.node().depth
    }

    #[inline]
    fn compare_frames(&self, other: &Self) -> Ordering {
        self.node().compare_frames(&self.lot.frames, other.node(), &other.lot.frames)
    }
}
