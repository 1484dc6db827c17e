//! Threads that compress blocks, and give them back in the order in which they came.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};

use zstd::bulk::Compressor;

use crate::io::threads;

/// zstd's own default. Higher levels gain a tenth, for several times the time.
const LEVEL: i32 = 3;
/// A thread needs some blocks in hand, so that it is not idle while the main thread works.
const BLOCKS_PER_THREAD: usize = 4;

/// The channel that takes blocks to a thread, and the one that brings their zstd frames back.
type Channels = (Sender<Vec<u8>>, Receiver<Vec<u8>>);

/// A queue of blocks. Each carries a `Label` that stays in the main thread.
pub struct Compressors<Label> {
    thread_count: usize,
    threads: Vec<Channels>,
    own: Compressor<'static>,
    /// Each block's label, and its thread or else its compressed bytes.
    waiting: VecDeque<(Label, Result<usize, Vec<u8>>)>,
    pushed: usize,
}

fn new_compressor() -> Compressor<'static> {
    let mut compressor = Compressor::new(LEVEL).expect("the level is valid");
    compressor.include_checksum(true).expect("zstd has checksums");
    compressor
}

fn compress(compressor: &mut Compressor, block: &[u8]) -> Vec<u8> {
    compressor.compress(block).expect("zstd makes room for the worst case")
}

impl<Label> Compressors<Label> {
    pub fn new(thread_count: usize) -> Self {
        Compressors {
            thread_count,
            threads: Vec::new(),
            own: new_compressor(),
            waiting: VecDeque::new(),
            pushed: 0,
        }
    }

    pub fn push(&mut self, label: Label, block: Vec<u8>) {
        self.pushed += 1;
        // Most parts of a split scan are so small that they are done before a thread would have started.
        if self.pushed == 2 * BLOCKS_PER_THREAD && self.thread_count > 1 {
            self.threads.extend((0..self.thread_count).map_while(|_| start_thread()));
        }
        let Some(thread) = self.pushed.checked_rem(self.threads.len()) else {
            return self.waiting.push_back((label, Err(compress(&mut self.own, &block))));
        };
        self.threads[thread].0.send(block).expect("a thread runs until its channel is closed");
        self.waiting.push_back((label, Ok(thread)));
    }

    /// The oldest block, if the threads have enough others to work on.
    pub fn pop_if_busy(&mut self) -> Option<(Label, Vec<u8>)> {
        if self.waiting.len() > self.threads.len() * BLOCKS_PER_THREAD { self.pop() } else { None }
    }

    pub fn pop(&mut self) -> Option<(Label, Vec<u8>)> {
        let (label, place) = self.waiting.pop_front()?;
        let receive = |thread: usize| self.threads[thread].1.recv().expect("a thread answers every block");
        Some((label, place.map_or_else(|compressed| compressed, receive)))
    }
}

/// Gives `None` if the system allows no more threads.
fn start_thread() -> Option<Channels> {
    let ((to_thread, blocks), (to_main, compressed)) = (channel::<Vec<u8>>(), channel());
    let work = move || {
        let mut compressor = new_compressor();
        let _ = blocks.iter().try_for_each(|block| to_main.send(compress(&mut compressor, &block)));
    };
    threads::builder().spawn(work).ok().map(|_| (to_thread, compressed))
}
