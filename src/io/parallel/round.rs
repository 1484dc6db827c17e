//! The buffers that go round: from whoever reads, to a worker, to the main thread, and back.

use std::sync::mpsc::{Receiver, Sender};
use std::thread::JoinHandle;

use super::Worker;
use super::blocks::FileBlocks;
use crate::io::input::OpenFile;
use crate::io::splitter::Piece;
use crate::io::{Lines, threads};

/// A piece, and what a worker made of it.
#[derive(Default)]
pub struct PieceJob<O> {
    pub piece: Piece,
    pub line_count: u64,
    pub outcome: O,
}

impl<O> PieceJob<O> {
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
    pub jobs: Vec<PieceJob<O>>,
}

impl<O: Default> Round<O> {
    pub fn job(&mut self, at: usize) -> &mut PieceJob<O> {
        self.jobs.resize_with(self.jobs.len().max(at + 1), PieceJob::default);
        &mut self.jobs[at]
    }

    /// Reads its block and works through it. `buffer` is the worker's own, and stays with it if it can.
    pub fn read_and_run<W: Worker<Outcome = O>>(
        &mut self,
        blocks: &FileBlocks,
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
pub type RoundMessage<O> = Option<Box<Round<O>>>;
pub type RoundSender<O> = Sender<RoundMessage<O>>;

pub fn receive<O>(results: &Receiver<RoundMessage<O>>) -> Box<Round<O>> {
    results.recv().ok().flatten().expect("a worker runs until it is told to stop")
}

/// Starts the thread that reads a pipe and deals its blocks in turn. It gives back what is left of the stream.
/// This thread is not scoped, since a run that fails must not wait for its read of a slow pipe to return.
pub fn start_reading<O: Default + Send + 'static>(
    mut stream: OpenFile,
    empty: Receiver<RoundMessage<O>>,
    queues: Vec<RoundSender<O>>,
) -> JoinHandle<OpenFile> {
    threads::spawn(move || {
        if let OpenFile::Here(splitter) = &mut stream {
            // Another core parses the bytes, so nothing is gained by reading less than a block.
            splitter.sizes.read = splitter.sizes.block;
        }
        let mut turn = 0;
        while let Ok(Some(mut round)) = empty.recv()
            && stream.fill(&mut round.job(0).piece)
        {
            let next_turn = (turn + usize::from(round.job(0).piece.ends_block)) % queues.len();
            if queues[turn].send(Some(round)).is_err() {
                break;
            }
            turn = next_turn;
        }
        stream
    })
}
