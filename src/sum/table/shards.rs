//! Many small tables that sum unsorted lines, and that any number of threads fill at once.
//!
//! A look-up in one large table waits for memory half a dozen times. So a line is first [routed](super::route)
//! to a *shard*, and waits in that shard's queue. When the queue is long enough to pay for it, one thread
//! takes the queue and sums all of it, so that the shard's table is fetched once and then stays in that core's cache.
//!
//! ```text
//!            one thread's outbox           shared by all threads
//! lines ─ router ┬ open parcel ─ when full ─ queue ─ when due ─ table
//!                └ open parcel ─ when full ─ queue ─ when due ─ table
//! ```
//!
//! A thread holds a queue's lock only to add or take parcels. If a table is in use, it leaves the queue to
//! grow, and waits only once that is twice as long as it should be.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::outbox::Outbox;
use super::parcel::{Parcel, Queue};
use super::route::Router;
use super::spill::Spill;
use super::summing::{Adder, Table, for_each_batch};
use crate::cli::Result;
use crate::io::threads;
use crate::io::threads::lock;

/// With 64 or 1,024 instead, `dirsum -j 1` was no faster on 10M shuffled lines.
const MOST_SHARDS: usize = 256;
/// A table that is spilled becomes one run on disk. So under a low limit there are fewer tables, each with about
/// this much memory, or there would be too many runs to merge at once.
const MEMORY_PER_TABLE: usize = 8 << 20;
/// With twice as many tables as threads, at least half of them are free at any moment.
const LEAST_TABLES_PER_THREAD: usize = 2;
/// A queue is due when it has this fraction of its table's size, and its share of the threads' allowance.
const TABLE_TO_QUEUE: usize = 4;
const QUEUE_BYTES_PER_THREAD: usize = 3 << 20;
/// Only this many threads add to the allowance, since longer queues gain little. With 12 MiB for each thread
/// instead of 5, the pipeline took 1% less time on 10M shuffled records.
const MOST_THREADS_WITH_QUEUE_BYTES: usize = 4;
/// A later split sends a directory's new lines to another table than its old ones, which costs memory. So it is
/// made only in a table that has this fraction of all the memory, and at least this size.
const CROWDED_SHARE: usize = 8;
const LEAST_CROWDED_BYTES: usize = 1 << 20;
/// There, a prefix is split if it has more than this fraction of a sample from the queue.
const LATER_SHARE: usize = 4;
const LATER_SAMPLE_LINES: usize = 256;
/// Spare parcels do not count toward the limit on memory, so only this many are kept.
const MOST_SPARE_PARCELS: usize = 256;

/// The tables, their queues, and what routes lines to them.
pub struct Shards<const N: usize> {
    shards: Vec<Shard<N>>,
    router: Arc<Router>,
    /// Empty parcels. Those that were emptied last are used first, since they may still be in a cache.
    spare_parcels: Mutex<Vec<Parcel>>,
    /// The memory of all the tables and queues.
    size: AtomicUsize,
    least_queue_bytes: usize,
}

/// It is aligned so that two shards never share a cache line.
#[derive(Default)]
#[repr(align(128))]
struct Shard<const N: usize> {
    queue: Mutex<Queue>,
    /// The table's [`Table::size`] and [`Table::peak_size`], for threads that do not hold its lock.
    size: AtomicUsize,
    peak_size: AtomicUsize,
    table: Mutex<Table<N>>,
}

impl<const N: usize> Shards<N> {
    /// Shards for paths like those of the sample, that keep within `memory`.
    pub fn new(sample: &[&[u8]], threads: usize, memory: usize) -> Self {
        let count = (memory / MEMORY_PER_TABLE).max(LEAST_TABLES_PER_THREAD * threads).min(MOST_SHARDS);
        let queue_bytes = QUEUE_BYTES_PER_THREAD * threads.min(MOST_THREADS_WITH_QUEUE_BYTES);
        Shards {
            shards: (0..count).map(|_| Shard::default()).collect(),
            router: Arc::new(Router::new(sample, count)),
            spare_parcels: Mutex::default(),
            size: AtomicUsize::new(0),
            least_queue_bytes: queue_bytes.min(memory / 8) / count,
        }
    }

    pub fn new_outbox(&self) -> Outbox {
        Outbox::new(Arc::clone(&self.router))
    }

    /// Takes an outbox's closed parcels, and sums the queues that they make due. Any thread may call it.
    pub fn deliver(&self, outbox: &mut Outbox, add: Adder<N>, spill: &Spill<N>) -> Result<()> {
        let delivered = outbox.closed.len();
        while let Some((number, parcel)) = outbox.closed.pop() {
            let shard = &self.shards[number];
            if let Some(queue) = self.enqueue(shard, parcel) {
                self.sum_queue(shard, queue, add, spill)?;
            }
        }
        // The outbox will probably need as many parcels again.
        let mut spare = lock(&self.spare_parcels);
        let left = spare.len().saturating_sub((2 * delivered).saturating_sub(outbox.spare.len()));
        outbox.spare.extend(spare.drain(left..));
        Ok(())
    }

    /// Puts a parcel in a shard's queue, and takes the queue if this thread should sum it now.
    fn enqueue(&self, shard: &Shard<N>, parcel: Parcel) -> Option<Queue> {
        self.size.fetch_add(parcel.size(), Relaxed);
        let queued = lock(&shard.queue).push(parcel);
        let due = self.least_queue_bytes + shard.size.load(Relaxed) / TABLE_TO_QUEUE;
        let is_due = queued > 2 * due || (queued > due && shard.table.try_lock().is_ok());
        is_due.then(|| std::mem::take(&mut *lock(&shard.queue)))
    }

    /// Adds a shard's waiting lines to its table, and keeps all the tables within the limit.
    fn sum_queue(&self, shard: &Shard<N>, mut queue: Queue, add: Adder<N>, spill: &Spill<N>) -> Result<()> {
        if self.is_crowded(shard) {
            let sample = Vec::from_iter(queue.entries().take(LATER_SAMPLE_LINES).map(|entry| entry.path));
            self.router.split_crowded(&sample, LATER_SHARE);
        }
        let mut held = None;
        for_each_batch(queue.entries(), |batch| {
            if self.size.load(Relaxed) > spill.memory {
                // A thread that held one table while it waited for another could wait for ever.
                held = None;
                self.spill_largest(spill)?;
            }
            let table = held.get_or_insert_with(|| lock(&shard.table));
            spill.spill_if_past(usize::MAX, table)?;
            add(table, batch);
            self.record_size(shard, table);
            Ok(())
        })?;
        drop(held);
        queue.parcels.iter_mut().for_each(Parcel::clear);
        let mut spare = lock(&self.spare_parcels);
        let room = MOST_SPARE_PARCELS - spare.len();
        spare.extend(queue.parcels.drain(..room.min(queue.parcels.len())));
        drop(spare);
        self.size.fetch_sub(queue.size, Relaxed);
        Ok(())
    }

    /// Whether a shard has so much of the tree that threads would queue for it.
    fn is_crowded(&self, shard: &Shard<N>) -> bool {
        shard.size.load(Relaxed) > LEAST_CROWDED_BYTES
            && shard.peak_size.load(Relaxed)
                > self.size.load(Relaxed) / CROWDED_SHARE.min(self.shards.len() / 2)
    }

    #[cold]
    fn spill_largest(&self, spill: &Spill<N>) -> Result<()> {
        let largest = self.shards.iter().max_by_key(|shard| shard.peak_size.load(Relaxed));
        let largest = largest.expect("there are at least two shards");
        let mut table = lock(&largest.table);
        // Another thread may have made room while this one waited.
        if self.size.load(Relaxed) > spill.memory {
            spill.spill_if_past(0, &mut table)?;
            self.record_size(largest, &table);
        }
        Ok(())
    }

    /// The caller holds the table's lock.
    #[inline]
    fn record_size(&self, shard: &Shard<N>, table: &Table<N>) {
        let (before, after) = (shard.peak_size.load(Relaxed), table.peak_size());
        if after != before {
            shard.size.store(table.size(), Relaxed);
            shard.peak_size.store(after, Relaxed);
            self.size.fetch_add(after.wrapping_sub(before), Relaxed);
        }
    }

    /// Sums every queue, due or not.
    pub fn sum_queues(&self, threads: usize, add: Adder<N>, spill: &Spill<N>) -> Result<()> {
        threads::for_each(threads, self.shards.len(), &|number| {
            let queue = std::mem::take(&mut *lock(&self.shards[number].queue));
            self.sum_queue(&self.shards[number], queue, add, spill)
        })
    }

    pub fn into_tables(self) -> impl Iterator<Item = Table<N>> {
        self.shards.into_iter().map(|shard| {
            assert!(lock(&shard.queue).parcels.is_empty(), "the queues are summed when a scan ends");
            std::mem::take(&mut *lock(&shard.table))
        })
    }
}
