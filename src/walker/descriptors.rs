//! Keeps the walk within `ulimit -n`, however deep the tree is.
//!
//! The descriptors that the process may open are shared out in three parts: a few for each thread, those of
//! directories that are partly read, and a cache. A directory that drops out of the cache is opened again
//! when it is needed.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::io::threads::lock;

/// A thread holds the directory of its task, and while it opens another one, that one and its parent.
const DESCRIPTORS_PER_THREAD: usize = 3;
/// More than this are of no use, even to the most threads.
const MOST_DESCRIPTORS: usize = 2000;

pub struct Descriptors {
    /// Open descriptors, by the serial number of their directory. The walk goes depth first, so the directory with the
    /// lowest number is the last to be needed again.
    cache: Mutex<BTreeMap<u64, Arc<OwnedFd>>>,
    cache_capacity: usize,
    next_serial: AtomicU64,
    free_reservations: AtomicUsize,
}

/// The right to keep one descriptor open outside the cache.
pub struct Reservation<'a>(&'a AtomicUsize);

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

impl Descriptors {
    /// Shares out what the process may open, and says how many of the wanted threads that allows.
    pub fn share_out(wanted_threads: usize) -> (Descriptors, usize) {
        let available = count_available();
        let threads = wanted_threads.min(available / 2 / DESCRIPTORS_PER_THREAD).max(1);
        (Descriptors::with_capacity(available.saturating_sub(threads * DESCRIPTORS_PER_THREAD)), threads)
    }

    pub fn with_capacity(capacity: usize) -> Descriptors {
        Descriptors {
            cache: Mutex::default(),
            cache_capacity: capacity - capacity / 2,
            next_serial: AtomicU64::new(0),
            free_reservations: AtomicUsize::new(capacity / 2),
        }
    }

    pub fn new_serial(&self) -> u64 {
        self.next_serial.fetch_add(1, Relaxed)
    }

    pub fn cached(&self, serial: u64) -> Option<Arc<OwnedFd>> {
        lock(&self.cache).get(&serial).cloned()
    }

    pub fn keep(&self, serial: u64, descriptor: OwnedFd) -> Arc<OwnedFd> {
        let descriptor = Arc::new(descriptor);
        let mut cache = lock(&self.cache);
        cache.insert(serial, Arc::clone(&descriptor));
        if cache.len() > self.cache_capacity {
            cache.pop_first();
        }
        descriptor
    }

    pub fn close(&self, serial: u64) {
        // The lock is released first, so that no thread waits for another's system call.
        let descriptor = lock(&self.cache).remove(&serial);
        drop(descriptor);
    }

    pub fn reserve(&self) -> Option<Reservation<'_>> {
        let taken = self.free_reservations.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(1));
        taken.ok().map(|_| Reservation(&self.free_reservations))
    }
}

/// Counts the free descriptors by opening them, since the limit does not tell how many were inherited. That also grows
/// the kernel's table of descriptors now; once there are threads, each growth would stall them all.
fn count_available() -> usize {
    let limit = getrlimit(Resource::Nofile);
    // If this fails, the walk makes do with the soft limit.
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    let copies = std::iter::from_fn(|| rustix::io::dup(rustix::stdio::stderr()).ok());
    Vec::from_iter(copies.take(MOST_DESCRIPTORS)).len()
}
