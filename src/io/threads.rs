//! Starts threads, and shares numbered tasks among them.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard};
use std::thread;

use crate::cli::{Error, Output, Result};

/// As in `sort`, more threads than this must be asked for.
const MOST_THREADS_BY_DEFAULT: usize = 8;
/// Nothing in a thread recurses, and `ulimit -v` counts every stack in full.
const STACK_SIZE: usize = 512 << 10;
/// A thread hands on its lines when it has this many bytes of them, and at most this many lots wait for their turn.
const LOT_BYTES: usize = 256 << 10;
const MOST_WAITING_LOTS: usize = 4;

/// The value of `--threads` when it is not given.
pub fn default_threads() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS_BY_DEFAULT))
}

pub fn builder() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_SIZE)
}

/// Locks a mutex. None is ever poisoned, since a panic ends the process.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a panic ends the process")
}

/// Calls `task` with each number below `count`, from at most this many threads, this one among them.
/// If tasks fail, it gives the error of one of them.
pub fn for_each(threads: usize, count: usize, task: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    let (numbers, outcome) = (Mutex::new(0..count), Mutex::new(Ok(())));
    let work = || {
        if let Err(error) = std::iter::from_fn(|| lock(&numbers).next()).try_for_each(task) {
            *lock(&outcome) = Err(error);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(count) {
            // If the system allows no more threads, the others do this one's share.
            let _ = builder().spawn_scoped(scope, work);
        }
        work();
    });
    std::mem::replace(&mut lock(&outcome), Ok(()))
}

/// Where a task of [`write_in_order`] puts its output.
pub struct TaskOutput<'a> {
    /// Whole lines that have not been passed on.
    pub text: Vec<u8>,
    destination: Destination<'a>,
}

enum Destination<'a> {
    /// Each lot says whether it ends its task.
    MainThread(SyncSender<(Vec<u8>, bool)>, &'a Mutex<Vec<Vec<u8>>>),
    Output(&'a mut Output),
}

impl TaskOutput<'_> {
    #[inline]
    pub fn pass_on_if_full(&mut self) -> Result<()> {
        if self.text.len() < LOT_BYTES { Ok(()) } else { self.pass_on(false) }
    }

    fn pass_on(&mut self, ends_task: bool) -> Result<()> {
        match &mut self.destination {
            Destination::MainThread(lots, spare) => {
                let text = std::mem::replace(&mut self.text, lock(spare).pop().unwrap_or_default());
                // If the main thread has given up, it has the reason.
                lots.send((text, ends_task)).map_err(|_| Error::Done)?
            }
            Destination::Output(out) => out.put_lines(&self.text)?,
        }
        self.text.clear();
        Ok(())
    }
}

/// Runs `task` for each number below `count`, in other threads, and writes their outputs in that order.
/// A task may fail only with the error that its [`TaskOutput`] gave it.
pub fn write_in_order(
    threads: usize,
    count: usize,
    out: &mut Output,
    task: &(dyn Fn(usize, &mut TaskOutput) -> Result<()> + Sync),
) -> Result<()> {
    let run =
        |number: usize, output: &mut TaskOutput| task(number, output).and_then(|()| output.pass_on(true));
    let (threads, spare) = (threads.min(count), &Mutex::default());
    thread::scope(|scope| {
        let start = |first: usize| {
            let (sender, lots) = sync_channel(MOST_WAITING_LOTS);
            let work = move || {
                let mut output =
                    TaskOutput { text: Vec::new(), destination: Destination::MainThread(sender, spare) };
                let _ = (first..count).step_by(threads).try_for_each(|number| run(number, &mut output));
            };
            builder().spawn_scoped(scope, work).ok().map(|_| lots)
        };
        let sources = Vec::from_iter((0..threads).map(start));
        for number in 0..count {
            let Some(lots) = &sources[number % threads] else {
                // The system allowed no thread for this task.
                run(number, &mut TaskOutput { text: Vec::new(), destination: Destination::Output(out) })?;
                continue;
            };
            loop {
                let (text, ends_task) = lots.recv().expect("a thread runs until this one gives up");
                out.put_lines(&text)?;
                lock(spare).push(text);
                if ends_task {
                    break;
                }
            }
        }
        Ok(())
    })
}
