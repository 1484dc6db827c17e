//! The buffers that the main thread hands to a worker, and gets back with the outcome.

use std::sync::mpsc::{Receiver, Sender};

use super::Worker;
use super::blocks::Blocks;
use crate::io::Lines;
use crate::io::splitter::Piece;

/// A piece, and what a worker made of it.
#[derive(Default)]
pub struct Job<O> {
    pub piece: Piece,
    pub line_count: u64,
    pub outcome: O,
}

impl<O> Job<O> {
    pub fn run(&mut self, worker: &mut impl Worker<Outcome = O>, terminator: u8) {
        self.line_count = 0;
        let mut lines = Lines::new(&self.piece, terminator, &mut self.line_count);
        worker.work(&mut lines, &mut self.outcome);
        debug_assert!(lines.next().is_none(), "the lines are counted as the worker takes them");
    }
}

/// One piece from the reading thread, or all the pieces of a file's block.
#[derive(Default)]
pub struct Round<O> {
    /// The number of the block, if the worker is to read it.
    pub block: u64,
    /// Any jobs after the one that ends the block are left over from an earlier round.
    pub jobs: Vec<Job<O>>,
}

impl<O: Default> Round<O> {
    pub fn job(&mut self, at: usize) -> &mut Job<O> {
        self.jobs.resize_with(self.jobs.len().max(at + 1), Job::default);
        &mut self.jobs[at]
    }

    /// Reads its block and works through it. `buffer` is the worker's own, and stays with it if it can.
    pub fn read_and_run<W: Worker<Outcome = O>>(
        &mut self,
        blocks: &Blocks,
        worker: &mut W,
        buffer: &mut Piece,
    ) {
        let mut splitter = blocks.splitter(self.block);
        for at in 0.. {
            let job = self.job(at);
            std::mem::swap(&mut job.piece, buffer);
            splitter.fill(&mut job.piece);
            job.run(worker, splitter.terminator);
            if job.piece.fault.is_none() && !W::needs_text(&job.outcome) {
                std::mem::swap(&mut job.piece, buffer);
                job.piece.copy_ends_of(buffer);
            }
            if job.piece.ends_block {
                return;
            }
        }
    }
}

/// What a channel carries. `None` tells a worker to stop. All the channels carry this one type, because the
/// code for each further type would add to the size of every tool.
pub type Message<O> = Option<Box<Round<O>>>;
pub type Queue<O> = Sender<Message<O>>;

pub fn receive<O>(results: &Receiver<Message<O>>) -> Box<Round<O>> {
    results.recv().ok().flatten().expect("a worker runs until it is told to stop")
}
