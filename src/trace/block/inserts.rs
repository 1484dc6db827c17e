//! Finds when an issued request entered the I/O scheduler's queue, for `iohist -Q`.

use super::overlap::looks_stale;
use super::pending::{ByDestination, Destination, MOST_TRIED, PendingKey};

#[derive(Clone, Copy)]
struct Insert {
    nanos: i64,
    sector_count: u32,
}

/// The inserts whose requests have not been issued yet.
#[derive(Default)]
pub struct Inserts {
    waiting: ByDestination<Insert>,
}

impl Inserts {
    pub fn add(&mut self, place: Destination, sector_count: u32, nanos: i64) {
        // Inserts that overflow the table are forgotten, and their requests are timed from the issue.
        self.waiting.push(place, Insert { nanos, sector_count });
    }

    /// Removes the inserts that make up a request issued at the time `now`, and gives the earliest.
    /// There can be several, because the scheduler merges neighbours while they wait.
    ///
    /// `is_place_busy` says that another request to the same place is in flight. Without one, a stale
    /// insert is taken to have lost its issue, and a newer one at its place is preferred.
    pub fn take(
        &mut self,
        start: Destination,
        sector_count: u32,
        now: i64,
        is_place_busy: bool,
    ) -> Option<i64> {
        let end = start.after(sector_count);
        let fits = |key: PendingKey, insert: &Insert| key.place.after(insert.sector_count) <= end;
        let (mut from, mut misfits, mut earliest) = (start, 0, None);
        loop {
            let mut within = self.waiting.starting_at(from).take_while(|(key, _)| key.place < end);
            let found = within.find(|&(key, insert)| {
                misfits += usize::from(!fits(key, insert));
                fits(key, insert) || misfits > MOST_TRIED
            });
            drop(within);
            let Some((mut key, &(mut insert))) = found.filter(|_| misfits <= MOST_TRIED) else { break };
            if !is_place_busy {
                let mut previous = insert.nanos;
                for (newer_key, newer) in self.waiting.at(key.place).filter(|&(key, other)| fits(key, other))
                {
                    if newer.nanos <= now && looks_stale(previous, newer.nanos, now) {
                        (key, insert) = (newer_key, *newer);
                    }
                    previous = newer.nanos;
                }
            }
            self.waiting.remove(key);
            earliest = Some(earliest.map_or(insert.nanos, |earliest| insert.nanos.min(earliest)));
            from = key.place.after(insert.sector_count);
        }
        earliest.filter(|&inserted| inserted <= now)
    }
}
