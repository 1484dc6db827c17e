//! Several tables that many threads fill at once.
//!
//! Each table has a lock. A thread sorts its lines by table, and then adds them to whichever table is free,
//! so it waits only when every table that it still has lines for is in use.

use std::sync::Mutex;

use super::route::{BUCKETS, Router};
use super::{Table, for_each_batch};
use crate::dirs::Entry;
use crate::dirs::parsed::ParsedLines;
use crate::filter::Result;

/// With twice as many tables as threads, at least half of them are free at any moment. With one
/// table for each thread, `gpfs-list2dir | dirsum` took 13% longer on 10M records and 2 cores.
const TABLES_PER_THREAD: usize = 2;

/// The tables, and what routes lines to them.
pub struct Shards<const N: usize> {
    tables: Vec<Mutex<Table<N>>>,
    router: Router,
}

impl<const N: usize> Shards<N> {
    pub fn for_threads(threads: usize) -> Self {
        let count = (TABLES_PER_THREAD * threads).min(BUCKETS);
        Shards { tables: (0..count).map(|_| Mutex::default()).collect(), router: Router::new() }
    }

    pub fn count(&self) -> usize {
        self.tables.len()
    }

    /// Calls `add` with each batch of the lines and the table that it is for.
    pub fn distribute(
        &self,
        lines: ParsedLines,
        mut add: impl FnMut(&mut Table<N>, &[Entry]) -> Result<()>,
    ) -> Result<()> {
        let routes = self.router.route(lines.iter());
        let lines_for = |table: usize| {
            routes.lines_in(table * BUCKETS / self.count()..(table + 1) * BUCKETS / self.count())
        };
        let mut waiting: Vec<usize> =
            (0..self.count()).filter(|&table| !lines_for(table).is_empty()).collect();
        while !waiting.is_empty() {
            let free = waiting
                .iter()
                .enumerate()
                .find_map(|(at, &table)| Some((at, self.tables[table].try_lock().ok()?)));
            let (at, mut table) = free
                .unwrap_or_else(|| (0, self.tables[waiting[0]].lock().expect("a panic ends the process")));
            let entries =
                lines_for(waiting.swap_remove(at)).iter().map(|&position| lines.get(position as usize));
            for_each_batch(entries, |batch| add(&mut table, batch))?;
        }
        Ok(())
    }

    pub fn into_tables(self) -> impl Iterator<Item = Table<N>> {
        self.tables.into_iter().map(|table| table.into_inner().expect("a panic ends the process"))
    }
}
