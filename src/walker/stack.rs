//! The tasks that wait for a thread.

use std::sync::{Condvar, Mutex};

use crate::io::threads::lock;

/// A stack and not a queue, since going depth first keeps few tasks waiting and few directories open.
pub struct Stack<T> {
    state: Mutex<StackState<T>>,
    changed: Condvar,
}

struct StackState<T> {
    tasks: Vec<T>,
    /// How many threads are at a task, and so may yet add others.
    busy_threads: usize,
    sleeping_threads: usize,
    is_abandoned: bool,
}

impl<T> Stack<T> {
    pub fn new(tasks: Vec<T>) -> Self {
        let state = StackState { tasks, busy_threads: 0, sleeping_threads: 0, is_abandoned: false };
        Stack { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Runs tasks until none is left and no thread can add one. `run` puts the tasks that follow from its own
    /// into the vector, the most urgent last. If it fails, the other threads stop too.
    pub fn work<E>(&self, mut run: impl FnMut(T, &mut Vec<T>) -> Result<(), E>) -> Result<(), E> {
        let (mut new_tasks, mut was_busy) = (Vec::new(), false);
        while let Some(task) = self.exchange(&mut new_tasks, was_busy) {
            was_busy = true;
            if let Err(error) = run(task, &mut new_tasks) {
                lock(&self.state).is_abandoned = true;
                self.changed.notify_all();
                return Err(error);
            }
        }
        Ok(())
    }

    /// Adds a thread's new tasks, and waits for its next one.
    fn exchange(&self, new_tasks: &mut Vec<T>, was_busy: bool) -> Option<T> {
        let tasks_for_others = new_tasks.len().saturating_sub(1);
        let mut state = lock(&self.state);
        state.tasks.append(new_tasks);
        state.busy_threads -= usize::from(was_busy);
        while !state.is_abandoned {
            if let Some(task) = state.tasks.pop() {
                state.busy_threads += 1;
                let threads_to_wake = tasks_for_others.min(state.sleeping_threads);
                drop(state);
                (0..threads_to_wake).for_each(|_| self.changed.notify_one());
                return Some(task);
            }
            if state.busy_threads == 0 {
                self.changed.notify_all();
                break;
            }
            state.sleeping_threads += 1;
            state = self.changed.wait(state).expect("a panic ends the process");
            state.sleeping_threads -= 1;
        }
        None
    }
}
