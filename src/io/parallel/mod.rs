//! Works through an input file with several threads, and gives the same result as one thread would.
//!
//! ```text
//!                   ┌ worker ┐
//! reading thread ───┼ worker ┼─── main thread
//!        ↑          └ worker ┘         │
//!        └──────── empty buffers ──────┘
//! ```
//!
//! Blocks are dealt to the workers in turn, and the main thread collects the outcomes in the same turn, so
//! it sees them in the input's order. Only the main thread prints. A worker that meets a line which needs
//! a message, or which depends on earlier lines, hands back its [`LinePosition`] for the main thread.
//! Every thread sleeps on a channel when it has nothing to do.
//!
//! A regular file needs no reading thread. Each worker reads its own [`FileBlocks`], a piece at a time, into one
//! buffer that stays in its core's cache.

mod blocks;
mod round;

use std::sync::mpsc::{Receiver, channel};
use std::thread;

use blocks::FileBlocks;
use round::{PieceJob, Round, RoundMessage, RoundSender, receive};

use super::input::OpenFile;
use super::lines::{LinePosition, Lines};
use super::splitter::Piece;
use super::{Input, threads};
use crate::cli::{Error, Result};
use crate::text::Line;

/// A worker needs one round to work on, and some waiting, so that it is not idle while the main thread works.
/// With 4 instead of 2, the pipeline took 2 to 3% less time on 10M records, and more memory.
const ROUNDS_PER_WORKER: usize = 3;

/// The part of a tool that can run in many threads at once.
pub trait Worker: Send {
    /// What the main thread is to do for a piece. It is used again, so that its buffers are.
    type Outcome: Default + Send + 'static;

    /// Goes through all the lines of one piece. The pieces of a block come to the same worker, in order.
    /// `outcome` is as the main thread left it after some earlier piece.
    fn work(&mut self, lines: &mut Lines, outcome: &mut Self::Outcome);

    /// Whether the main thread needs the piece's bytes as well as this outcome.
    fn needs_text(outcome: &Self::Outcome) -> bool;
}

/// A piece that a worker has been through, as the main thread sees it.
pub struct WorkedPiece<'a> {
    piece: &'a Piece,
    lines_before: u64,
}

impl<'a> WorkedPiece<'a> {
    /// A line that the worker handed back, with its number in the file.
    pub fn line(&self, position: LinePosition) -> Line<'a> {
        position.line_in(self.piece, self.lines_before)
    }

    /// See [`Lines::bytes`]. It may be empty unless the outcome [needs it](Worker::needs_text).
    pub fn bytes(&self) -> &'a [u8] {
        self.piece.bytes()
    }
}

impl Input<'_> {
    /// Has `workers` go through the rest of the current file, and hands each outcome to `collect`, in order.
    /// A single worker runs in this thread.
    pub fn work_through<W: Worker>(
        &mut self,
        workers: &mut [W],
        mut collect: impl FnMut(&WorkedPiece, &mut W::Outcome) -> Result<()>,
    ) -> Result<()> {
        if workers.len() > 1
            && let OpenFile::Here(splitter) = &self.stream
        {
            let blocks = FileBlocks::ahead_of(splitter);
            self.work_in_threads(workers, blocks.as_ref(), &mut collect)?;
            // What follows a file's last whole block is left to this thread.
            if let (Some(blocks), OpenFile::Here(splitter)) = (blocks, &mut self.stream) {
                blocks.pass(splitter).map_err(|error| Error::Failed(self.cannot_read(&error)))?;
            }
        }
        let mut job = PieceJob::default();
        while self.stream.fill(&mut job.piece) {
            job.run(&mut workers[0], self.terminator);
            self.collect_job(&mut job, &mut collect)?;
        }
        Ok(())
    }

    fn collect_job<O>(
        &mut self,
        job: &mut PieceJob<O>,
        collect: &mut impl FnMut(&WorkedPiece, &mut O) -> Result<()>,
    ) -> Result<()> {
        self.check_piece(&job.piece)?;
        let lines_before = self.line_count;
        self.line_count += job.line_count;
        collect(&WorkedPiece { piece: &job.piece, lines_before }, &mut job.outcome)
    }

    /// Works through `blocks`, or without them to the stream's end.
    fn work_in_threads<W: Worker>(
        &mut self,
        workers: &mut [W],
        blocks: Option<&FileBlocks>,
        collect: &mut impl FnMut(&WorkedPiece, &mut W::Outcome) -> Result<()>,
    ) -> Result<()> {
        let terminator = self.terminator;
        thread::scope(|scope| {
            let (mut queues, mut results) = (Vec::new(), Vec::new());
            for worker in workers {
                let ((queue, rounds), (done, result)): ((RoundSender<_>, _), _) = (channel(), channel());
                let work = move || {
                    let mut buffer = Piece::default();
                    while let Ok(Some(mut round)) = rounds.recv() {
                        match blocks {
                            Some(blocks) => round.read_and_run(blocks, worker, &mut buffer),
                            None => round.job(0).run(worker, terminator),
                        }
                        // If the main thread has given up, the word to stop is on its way.
                        let _ = done.send(Some(round));
                    }
                };
                threads::spawn_in(scope, work);
                queues.push(queue);
                results.push(result);
            }
            let outcome = match blocks {
                Some(blocks) => self.deal_blocks(blocks.count, &queues, &results, collect),
                None => {
                    let (recycle, empty) = channel();
                    (0..=ROUNDS_PER_WORKER * queues.len())
                        .for_each(|_| drop(recycle.send(Some(Box::default()))));
                    let stream = std::mem::replace(&mut self.stream, OpenFile::Ended);
                    self.stream = OpenFile::InThread(round::start_reading(stream, empty, queues.clone()));
                    self.collect_in_turn(&results, &recycle, collect)
                }
            };
            queues.iter().for_each(|queue| drop(queue.send(None)));
            outcome
        })
    }

    /// Has the workers read a file's blocks, in turn, and collects the outcomes.
    fn deal_blocks<O: Default>(
        &mut self,
        count: u64,
        queues: &[RoundSender<O>],
        results: &[Receiver<RoundMessage<O>>],
        collect: &mut impl FnMut(&WorkedPiece, &mut O) -> Result<()>,
    ) -> Result<()> {
        let turn_of = |block: u64| (block % queues.len() as u64) as usize;
        let mut undealt = 0..count;
        let mut deal = |mut round: Box<Round<O>>| {
            if let Some(block) = undealt.next() {
                round.block = block;
                let _ = queues[turn_of(block)].send(Some(round));
            }
        };
        (0..ROUNDS_PER_WORKER * queues.len()).for_each(|_| deal(Box::default()));
        for block in 0..count {
            let mut round = receive(&results[turn_of(block)]);
            for job in &mut round.jobs {
                self.collect_job(job, collect)?;
                if job.piece.is_last {
                    self.stream = OpenFile::Ended;
                    return Ok(());
                } else if job.piece.ends_block {
                    break;
                }
            }
            deal(round);
        }
        Ok(())
    }

    /// Collects the outcomes of what the reading thread has dealt.
    fn collect_in_turn<O: Default>(
        &mut self,
        results: &[Receiver<RoundMessage<O>>],
        recycle: &RoundSender<O>,
        collect: &mut impl FnMut(&WorkedPiece, &mut O) -> Result<()>,
    ) -> Result<()> {
        let mut turn = 0;
        loop {
            let mut round = receive(&results[turn]);
            let job = round.job(0);
            self.collect_job(job, collect)?;
            if job.piece.is_last {
                return Ok(());
            }
            turn = (turn + usize::from(job.piece.ends_block)) % results.len();
            // The reading thread is gone once it has read the last piece.
            let _ = recycle.send(Some(round));
        }
    }
}
