//! Starts threads, and shares numbered tasks among them.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard};
use std::thread;

use super::{Error, Output, Result};

/// As in `sort`, more threads than this must be asked for.
const MOST_THREADS_BY_DEFAULT: usize = 8;
pub const MOST_THREADS: usize = 256;
/// Nothing in a thread recurses, and `ulimit -v` counts every stack in full.
const STACK_SIZE: usize = 512 << 10;
/// A thread hands on its lines when it has this many bytes of them, and at most this many lots wait for their turn.
const LOT_BYTES: usize = 256 << 10;
const MOST_WAITING_LOTS: usize = 4;

/// The value of `--threads` when it is not given.
pub fn default_threads() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS_BY_DEFAULT))
}

pub(super) fn builder() -> thread::Builder {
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
