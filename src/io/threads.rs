//! Starts threads, and shares work among them.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, JoinHandle, Scope, ScopedJoinHandle};

use crate::cli::{self, Result};

/// As in `sort`, more threads than this must be asked for.
const MOST_THREADS_BY_DEFAULT: usize = 8;
/// Nothing in a thread recurses, and `ulimit -v` counts every stack in full.
const STACK_SIZE: usize = 512 << 10;

/// The value of `--threads` when it is not given.
pub fn default_threads() -> usize {
    cli::usable_threads(
        thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS_BY_DEFAULT)),
    )
}

/// Starts a thread. Call it only where `--threads` is above 1, which it never is on a system that allows none.
pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    thread::Builder::new().stack_size(STACK_SIZE).spawn(work).unwrap_or_else(|_| cli::out_of_threads())
}

/// [`spawn`], for work that borrows.
pub fn spawn_in<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> ScopedJoinHandle<'s, T> {
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn_scoped(scope, work)
        .unwrap_or_else(|_| cli::out_of_threads())
}

/// Locks a mutex. None is ever poisoned, since a panic ends the process.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a panic ends the process")
}

/// Calls `task` with each number below `count`, from at most this many threads, and gives the first error.
pub fn for_each(threads: usize, count: usize, task: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    map_in_order(threads, count, 0..count, || task, |outcome| outcome)
}

/// Hands `take` the result for each input, in their order and in this thread. Each thread makes one worker, which
/// can keep its buffers. At most `ahead` results are in the making or wait for their turn.
pub fn map_in_order<I: Send, O: Send, W: FnMut(I) -> O>(
    threads: usize,
    ahead: usize,
    inputs: impl IntoIterator<Item = I>,
    new_worker: impl Fn() -> W + Sync,
    mut take: impl FnMut(O) -> Result<()>,
) -> Result<()> {
    thread::scope(|scope| {
        let mut map = OrderedMap::in_scope(scope, threads, &new_worker);
        for input in inputs {
            map.push(input);
            if map.pending() >= ahead {
                map.pop().map_or(Ok(()), &mut take)?;
            }
        }
        std::iter::from_fn(|| map.pop()).try_for_each(take)
    })
}

/// A queue whose inputs are worked on by several threads, and whose results come out in the order of the inputs.
/// The thread that waits for a result is one of them, and the others start only once there is work for them.
pub struct OrderedMap<'w, I, O> {
    shared: Arc<Shared<I, O>>,
    own_worker: Box<dyn FnMut(I) -> O + 'w>,
    start_thread: Box<dyn Fn() + 'w>,
    unstarted: usize,
}

struct Shared<I, O> {
    queue: Mutex<MapQueue<I, O>>,
    has_changed: Condvar,
}

struct MapQueue<I, O> {
    /// The inputs that no thread has taken. They belong to the last of the `results`.
    inputs: VecDeque<I>,
    results: VecDeque<Option<O>>,
    popped: usize,
    is_closed: bool,
}

impl<I, O> Shared<I, O> {
    /// Does the oldest input that nobody has taken, or else waits for a change.
    fn work_or_wait<'q>(
        &'q self,
        mut queue: MutexGuard<'q, MapQueue<I, O>>,
        worker: &mut dyn FnMut(I) -> O,
    ) -> MutexGuard<'q, MapQueue<I, O>> {
        let number = queue.popped + queue.results.len() - queue.inputs.len();
        let Some(input) = queue.inputs.pop_front() else {
            return self.has_changed.wait(queue).expect("a panic ends the process");
        };
        drop(queue);
        let result = worker(input);
        let mut queue = lock(&self.queue);
        let at = number - queue.popped;
        queue.results[at] = Some(result);
        self.has_changed.notify_all();
        queue
    }

    fn serve(&self, mut worker: impl FnMut(I) -> O) {
        let mut queue = lock(&self.queue);
        while !queue.is_closed {
            queue = self.work_or_wait(queue, &mut worker);
        }
    }
}

impl<'w, I: Send + 'w, O: Send + 'w> OrderedMap<'w, I, O> {
    pub fn new<W: FnMut(I) -> O + 'static>(threads: usize, new_worker: fn() -> W) -> Self
    where
        I: 'static,
        O: 'static,
    {
        Self::starting(threads, new_worker(), move |shared| drop(spawn(move || shared.serve(new_worker()))))
    }

    /// For workers that borrow.
    pub fn in_scope<W: FnMut(I) -> O + 'w>(
        scope: &'w Scope<'w, '_>,
        threads: usize,
        new_worker: &'w (impl Fn() -> W + Sync),
    ) -> Self {
        Self::starting(threads, new_worker(), move |shared| {
            drop(spawn_in(scope, move || shared.serve(new_worker())))
        })
    }

    fn starting(
        threads: usize,
        own_worker: impl FnMut(I) -> O + 'w,
        start: impl Fn(Arc<Shared<I, O>>) + 'w,
    ) -> Self {
        let queue =
            MapQueue { inputs: VecDeque::new(), results: VecDeque::new(), popped: 0, is_closed: false };
        let shared = Arc::new(Shared { queue: Mutex::new(queue), has_changed: Condvar::new() });
        let for_threads = shared.clone();
        let start_thread = Box::new(move || start(for_threads.clone()));
        OrderedMap { shared, own_worker: Box::new(own_worker), start_thread, unstarted: threads - 1 }
    }

    pub fn push(&mut self, input: I) {
        let mut queue = lock(&self.shared.queue);
        queue.inputs.push_back(input);
        queue.results.push_back(None);
        self.shared.has_changed.notify_one();
        if queue.inputs.len() > 1 && self.unstarted > 0 {
            self.unstarted -= 1;
            (self.start_thread)();
        }
    }

    /// How many results have not been popped.
    pub fn pending(&self) -> usize {
        lock(&self.shared.queue).results.len()
    }

    /// The result of the oldest input, unless there is none.
    pub fn pop(&mut self) -> Option<O> {
        let mut queue = lock(&self.shared.queue);
        while queue.results.front()?.is_none() {
            queue = self.shared.work_or_wait(queue, &mut self.own_worker);
        }
        queue.popped += 1;
        queue.results.pop_front()?
    }
}

impl<I, O> Drop for OrderedMap<'_, I, O> {
    fn drop(&mut self) {
        lock(&self.shared.queue).is_closed = true;
        self.shared.has_changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::Error;

    #[test]
    fn results_come_in_order_whatever_the_threads_and_a_failure_ends_the_work() {
        for (threads, ahead) in [(1, 1), (1, 9), (4, 1), (4, 9), (4, 5000)] {
            let mut seen = Vec::new();
            let take = |square| (square <= 1_000_000).then(|| seen.push(square)).ok_or(Error::Done);
            assert!(map_in_order(threads, ahead, 0.., || |number: u64| number * number, take).is_err());
            assert_eq!(seen, Vec::from_iter((0..=1000).map(|number| number * number)));
        }
    }
}
