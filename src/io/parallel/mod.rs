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

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use blocks::FileBlocks;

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
        let (bytes, end) = (self.bytes(), position.start + position.length);
        let number = self.lines_before + position.number;
        Line { raw: &bytes[position.start..end], number, terminated: end < bytes.len() }
    }

    /// See [`Lines::bytes`]. It may be empty unless the outcome [needs it](Worker::needs_text).
    pub fn bytes(&self) -> &'a [u8] {
        self.piece.bytes()
    }
}

/// A piece, and what a worker made of it.
#[derive(Default)]
struct PieceJob<O> {
    piece: Piece,
    line_count: u64,
    outcome: O,
}

impl<O> PieceJob<O> {
    fn run(&mut self, worker: &mut impl Worker<Outcome = O>, terminator: u8) {
        self.line_count = 0;
        let mut lines = Lines::new(&self.piece, terminator, &mut self.line_count);
        worker.work(&mut lines, &mut self.outcome);
        debug_assert!(lines.next().is_none(), "the lines are counted as the worker takes them");
    }
}

/// The buffers that go round: from whoever reads, to a worker, to the main thread, and back. They hold one piece from
/// the reading thread, or all the pieces of a file's block. Any after the one that ends the block are left over.
///
/// `None` tells a worker to stop. All the channels carry this one type, because the code for each further type would
/// add to the size of every tool.
type Round<O> = Option<Vec<PieceJob<O>>>;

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
        let (terminator, count) = (self.terminator, workers.len());
        let end = blocks.map_or(usize::MAX, |blocks| blocks.count);
        thread::scope(|scope| {
            let (mut queues, mut results) = (Vec::new(), Vec::new());
            for (first, worker) in workers.iter_mut().enumerate() {
                let ((queue, rounds), (done, result)) = (channel::<Round<W::Outcome>>(), channel());
                let work = move || {
                    let (mut buffer, mut own_blocks) = (Piece::default(), (first..end).step_by(count));
                    while let Some(block) = own_blocks.next()
                        && let Ok(Some(mut jobs)) = rounds.recv()
                    {
                        match blocks {
                            Some(blocks) => read_and_run(blocks, block, worker, &mut buffer, &mut jobs),
                            None => jobs[0].run(worker, terminator),
                        }
                        // If the main thread has given up, the word to stop is on its way.
                        let _ = done.send(Some(jobs));
                    }
                };
                threads::spawn_in(scope, work);
                queues.push(queue);
                results.push(result);
            }
            // Whoever reads gets the empty buffers. They are gone once they have read their last piece.
            let (to_reader, empty) = channel();
            let recycle = |turn: usize, jobs| {
                let _ = (if blocks.is_some() { &queues[turn % count] } else { &to_reader }).send(Some(jobs));
            };
            let rounds = ROUNDS_PER_WORKER * count + usize::from(blocks.is_none());
            (0..rounds).for_each(|turn| recycle(turn, vec![PieceJob::default()]));
            if blocks.is_none() {
                let (stream, queues) = (std::mem::replace(&mut self.stream, OpenFile::Ended), queues.clone());
                // This thread is not scoped, since a run that fails must not wait for its read of a slow pipe to return.
                self.stream = OpenFile::InThread(threads::spawn(move || deal_blocks(stream, empty, queues)));
            }
            let outcome = self.collect_in_turn(&results, end, &recycle, collect);
            queues.iter().for_each(|queue| drop(queue.send(None)));
            outcome
        })
    }

    /// Collects the outcomes of the blocks before `end`, or of those that the stream has.
    fn collect_in_turn<O>(
        &mut self,
        results: &[Receiver<Round<O>>],
        end: usize,
        recycle: &dyn Fn(usize, Vec<PieceJob<O>>),
        collect: &mut impl FnMut(&WorkedPiece, &mut O) -> Result<()>,
    ) -> Result<()> {
        let mut block = 0;
        while block < end {
            let turn = block % results.len();
            let mut jobs = results[turn].recv().ok().flatten().expect("a worker does all its blocks");
            for job in &mut jobs {
                self.collect_job(job, collect)?;
                if job.piece.is_last {
                    self.stream = OpenFile::Ended;
                    return Ok(());
                } else if job.piece.ends_block {
                    block += 1;
                    break;
                }
            }
            recycle(turn, jobs);
        }
        Ok(())
    }
}

/// Reads a file's block and works through it. `buffer` is the worker's own, and stays with it if it can.
fn read_and_run<W: Worker>(
    blocks: &FileBlocks,
    number: usize,
    worker: &mut W,
    buffer: &mut Piece,
    jobs: &mut Vec<PieceJob<W::Outcome>>,
) {
    let mut splitter = blocks.splitter(number);
    for at in 0.. {
        jobs.resize_with(jobs.len().max(at + 1), PieceJob::default);
        let job = &mut jobs[at];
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

/// Reads a pipe and deals its blocks in turn. It gives back what is left of the stream.
fn deal_blocks<O>(
    mut stream: OpenFile,
    empty: Receiver<Round<O>>,
    queues: Vec<Sender<Round<O>>>,
) -> OpenFile {
    if let OpenFile::Here(splitter) = &mut stream {
        // Another core parses the bytes, so nothing is gained by reading less than a block.
        splitter.sizes.read = splitter.sizes.block;
    }
    let mut turn = 0;
    while let Ok(Some(mut jobs)) = empty.recv()
        && stream.fill(&mut jobs[0].piece)
    {
        let next_turn = (turn + usize::from(jobs[0].piece.ends_block)) % queues.len();
        if queues[turn].send(Some(jobs)).is_err() {
            break;
        }
        turn = next_turn;
    }
    stream
}
