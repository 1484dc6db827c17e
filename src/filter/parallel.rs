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

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::input::Stream;
use super::lines::{Line, LinePosition, Lines};
use super::splitter::Piece;
use super::{Input, Result};

/// As in `sort`, more threads than this must be asked for.
const MOST_THREADS_BY_DEFAULT: usize = 8;
pub const MOST_THREADS: usize = 256;
/// A worker needs one piece to work on, and one waiting, so that it is not idle while the main thread works.
const PIECES_PER_WORKER: usize = 2;
/// Nothing in a worker recurses, and `ulimit -v` counts every stack in full.
const STACK_SIZE: usize = 512 << 10;

/// The value of `--threads` when it is not given.
pub fn default_threads() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS_BY_DEFAULT))
}

/// Calls `step` from this many threads at once, this one among them, until it gives `None` in each.
pub fn repeat_in_threads(threads: usize, step: impl Fn() -> Option<()> + Sync) {
    let repeat = || while step().is_some() {};
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system allows no more threads, the others do this one's share.
            let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, repeat);
        }
        repeat();
    });
}

/// The part of a tool that can run in many threads at once.
pub trait Worker: Send {
    /// What the main thread is to do for a piece. It is used again, so that its buffers are.
    type Outcome: Default + Send + 'static;

    /// Goes through all the lines of one piece. The pieces of a block come to the same worker, in order.
    /// `outcome` is as the main thread left it after some earlier piece.
    fn work(&mut self, lines: &mut Lines, outcome: &mut Self::Outcome);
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

    /// See [`Lines::bytes`].
    pub fn bytes(&self) -> &'a [u8] {
        self.piece.bytes()
    }

    /// See [`Lines::ends_block`].
    pub fn ends_block(&self) -> bool {
        self.piece.ends_block
    }
}

/// What goes round between the threads.
#[derive(Default)]
struct Job<O> {
    piece: Piece,
    line_count: u64,
    outcome: O,
}

impl<O> Job<O> {
    fn run(&mut self, worker: &mut impl Worker<Outcome = O>, terminator: u8) {
        self.line_count = 0;
        let mut lines = Lines::new(&self.piece, terminator, &mut self.line_count);
        worker.work(&mut lines, &mut self.outcome);
        debug_assert!(lines.next().is_none(), "the lines are counted as the worker takes them");
    }
}

/// What a channel carries. `None` tells a worker to stop. All the channels carry this one type, because the
/// code for each further type would add to the size of every tool.
type Message<O> = Option<Box<Job<O>>>;
type Queue<O> = Sender<Message<O>>;

impl Input<'_> {
    /// Has `workers` go through the rest of the current file, and hands each outcome to `collect`, in order.
    /// With one worker, or if the system allows no more threads, the first one runs in this thread.
    pub fn work_through<W: Worker>(
        &mut self,
        workers: &mut [W],
        mut collect: impl FnMut(&WorkedPiece, &mut W::Outcome) -> Result<()>,
    ) -> Result<()> {
        if workers.len() > 1
            && matches!(self.stream, Stream::Here(_))
            && let Some(outcome) = self.work_in_threads(workers, &mut collect)
        {
            return outcome;
        }
        let mut job = Job::default();
        while self.stream.fill(&mut job.piece) {
            job.run(&mut workers[0], self.terminator);
            self.collect_job(&mut job, &mut collect)?;
        }
        Ok(())
    }

    fn collect_job<O>(
        &mut self,
        job: &mut Job<O>,
        collect: &mut impl FnMut(&WorkedPiece, &mut O) -> Result<()>,
    ) -> Result<()> {
        self.check_piece(&job.piece)?;
        let lines_before = self.line_count;
        self.line_count += job.line_count;
        collect(&WorkedPiece { piece: &job.piece, lines_before }, &mut job.outcome)
    }

    /// `None` if a thread could not be started. Then nothing has been read.
    fn work_in_threads<W: Worker>(
        &mut self,
        workers: &mut [W],
        collect: &mut impl FnMut(&WorkedPiece, &mut W::Outcome) -> Result<()>,
    ) -> Option<Result<()>> {
        let terminator = self.terminator;
        thread::scope(|scope| {
            let (mut queues, mut results) = (Vec::new(), Vec::new());
            for worker in workers {
                let ((queue, jobs), (done, result)): ((Queue<_>, _), _) = (channel(), channel());
                let work = move || {
                    while let Ok(Some(mut job)) = jobs.recv() {
                        job.run(worker, terminator);
                        // If the main thread has given up, the word to stop is on its way.
                        let _ = done.send(Some(job));
                    }
                };
                thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).ok()?;
                queues.push(queue);
                results.push(result);
            }
            let (recycle, empty_jobs) = channel();
            (0..PIECES_PER_WORKER * queues.len() + 1).for_each(|_| drop(recycle.send(Some(Box::default()))));
            self.stream = Stream::InThread(start_reading(&mut self.stream, empty_jobs, queues.clone())?);
            let outcome = self.collect_in_turn(&results, &recycle, collect);
            queues.iter().for_each(|queue| drop(queue.send(None)));
            Some(outcome)
        })
    }

    fn collect_in_turn<O>(
        &mut self,
        results: &[Receiver<Message<O>>],
        recycle: &Queue<O>,
        collect: &mut impl FnMut(&WorkedPiece, &mut O) -> Result<()>,
    ) -> Result<()> {
        let mut turn = 0;
        loop {
            let mut job =
                results[turn].recv().ok().flatten().expect("a worker runs until it is told to stop");
            self.collect_job(&mut job, collect)?;
            if job.piece.is_last {
                return Ok(());
            }
            turn = (turn + usize::from(job.piece.ends_block)) % results.len();
            // The reading thread is gone once it has read the last piece.
            let _ = recycle.send(Some(job));
        }
    }
}

/// Starts the reading thread, and gives it the stream. If that fails, the stream stays where it is.
/// This thread is not scoped, since a run that fails must not wait for its read of a slow pipe to return.
fn start_reading<O: Send + 'static>(
    stream: &mut Stream,
    empty_jobs: Receiver<Message<O>>,
    queues: Vec<Queue<O>>,
) -> Option<JoinHandle<Stream>> {
    let shared = Arc::new(Mutex::new(std::mem::replace(stream, Stream::Ended)));
    let take = |shared: &Mutex<Stream>| {
        std::mem::replace(&mut *shared.lock().expect("a panic ends the process"), Stream::Ended)
    };
    let for_thread = Arc::clone(&shared);
    let read = move || {
        let mut stream = take(&for_thread);
        if let Stream::Here(splitter) = &mut stream {
            // Another core parses the bytes, so nothing is gained by reading less than a block.
            splitter.sizes.read = splitter.sizes.block;
        }
        let mut turn = 0;
        while let Ok(Some(mut job)) = empty_jobs.recv()
            && stream.fill(&mut job.piece)
        {
            let next_turn = (turn + usize::from(job.piece.ends_block)) % queues.len();
            if queues[turn].send(Some(job)).is_err() {
                break;
            }
            turn = next_turn;
        }
        stream
    };
    thread::Builder::new().stack_size(STACK_SIZE).spawn(read).inspect_err(|_| *stream = take(&shared)).ok()
}
