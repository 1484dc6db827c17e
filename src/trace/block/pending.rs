//! Requests that wait for their next event, looked up by where on the disk they are going.

use std::collections::BTreeMap;

use super::fields::{BlockFields, Device, Operation};
use super::overlap::looks_stale;

/// Far more than devices keep in flight. Past it, completions must be missing from the trace.
pub const MOST_PENDING: usize = 1 << 18;
/// A search gives up after this many entries, so that unmatched events cannot make a run quadratic.
const MOST_TRIED: usize = 64;
/// Requests without data, such as flushes, are issued at sector 0 and complete at this one.
const NO_SECTOR: u64 = u64::MAX;

/// Where a request is going. Block events carry no request id, so this is all that links them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    /// Tells apart the recordings of a merged report.
    machine: u64,
    device: Device,
    operation: Operation,
    sector: u64,
}

impl Destination {
    pub fn of(fields: &BlockFields, machine: u64) -> Destination {
        let sector = if fields.sector_count == 0 { NO_SECTOR } else { fields.sector };
        Destination { machine, device: fields.device, operation: fields.operation(), sector }
    }

    /// The place that is `sectors` further along the same device.
    pub fn after(self, sectors: u32) -> Destination {
        Destination { sector: self.sector.saturating_add(sectors.into()), ..self }
    }
}

/// Identifies one entry of a [`ByDestination`]. Keys sort by place, and then by age, the oldest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PendingKey {
    place: Destination,
    arrival: u64,
}

/// A table of at most [`MOST_PENDING`] entries, of which several may share a place.
pub struct ByDestination<T> {
    entries: BTreeMap<PendingKey, T>,
    arrivals: u64,
}

impl<T> Default for ByDestination<T> {
    fn default() -> Self {
        ByDestination { entries: BTreeMap::new(), arrivals: 0 }
    }
}

impl<T> ByDestination<T> {
    pub fn is_full(&self) -> bool {
        self.entries.len() == MOST_PENDING
    }

    /// Adds an entry. If the table was full, at least its older half is removed and returned.
    pub fn push(&mut self, place: Destination, entry: T) -> Vec<T> {
        self.arrivals += 1;
        self.entries.insert(PendingKey { place, arrival: self.arrivals }, entry);
        if self.entries.len() <= MOST_PENDING {
            return Vec::new();
        }
        let oldest_kept = self.arrivals - MOST_PENDING as u64 / 2;
        let (older, newer): (BTreeMap<_, _>, _) =
            std::mem::take(&mut self.entries).into_iter().partition(|(key, _)| key.arrival < oldest_kept);
        self.entries = newer;
        older.into_values().collect()
    }

    /// The oldest [`MOST_TRIED`] entries at `place`, the oldest first.
    pub fn at(&self, place: Destination) -> impl Iterator<Item = (PendingKey, &T)> {
        self.starting_at(place).take_while(move |(key, _)| key.place == place).take(MOST_TRIED)
    }

    /// The entries at `place` and at all later places, in the order of their keys.
    fn starting_at(&self, place: Destination) -> impl Iterator<Item = (PendingKey, &T)> {
        self.entries.range(PendingKey { place, arrival: 0 }..).map(|(key, entry)| (*key, entry))
    }

    pub fn remove(&mut self, key: PendingKey) -> Option<T> {
        self.entries.remove(&key)
    }

    /// Removes the oldest entry at `place` that `fits`.
    pub fn take(&mut self, place: Destination, fits: impl Fn(&T) -> bool) -> Option<T> {
        let (key, _) = self.at(place).find(|(_, entry)| fits(entry))?;
        self.remove(key)
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::take(&mut self.entries).into_values()
    }
}

/// A request's entry into the I/O scheduler's queue, for `iohist -Q`.
#[derive(Clone, Copy)]
pub struct Insert {
    pub nanos: i64,
    pub sector_count: u32,
}

impl ByDestination<Insert> {
    /// Removes the inserts that make up a request issued at the time `now`, and gives the earliest.
    /// There can be several, because the scheduler merges neighbours while they wait.
    ///
    /// `is_place_busy` says that another request to the same place is in flight. Without one, a stale
    /// insert is taken to have lost its issue, and a newer one at its place is preferred.
    pub fn take_parts(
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
            let mut within = self.starting_at(from).take_while(|(key, _)| key.place < end);
            let found = within.find(|&(key, insert)| {
                misfits += usize::from(!fits(key, insert));
                fits(key, insert) || misfits > MOST_TRIED
            });
            drop(within);
            let Some((mut key, &(mut insert))) = found.filter(|_| misfits <= MOST_TRIED) else { break };
            if !is_place_busy {
                let mut previous = insert.nanos;
                for (newer_key, newer) in self.at(key.place).filter(|&(key, other)| fits(key, other)) {
                    if newer.nanos <= now && looks_stale(previous, newer.nanos, now) {
                        (key, insert) = (newer_key, *newer);
                    }
                    previous = newer.nanos;
                }
            }
            self.remove(key);
            earliest = Some(earliest.map_or(insert.nanos, |earliest| insert.nanos.min(earliest)));
            from = key.place.after(insert.sector_count);
        }
        earliest.filter(|&inserted| inserted <= now)
    }
}
