//! Requests that wait for their next event, looked up by where on the disk they are going.

use std::collections::BTreeMap;

use super::fields::{BlockFields, Device, Operation};

/// Far more than devices keep in flight. Past it, completions must be missing from the trace.
pub const MOST_PENDING: usize = 1 << 18;
/// A search gives up after this many entries, so that unmatched events cannot make a run quadratic.
pub const MOST_TRIED: usize = 64;
/// Requests without data, such as flushes, are issued at sector 0 and complete at this one.
const NO_SECTOR: u64 = u64::MAX;

/// Where a request is going. Block events carry no request id, so this is all that links them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    /// Tells apart the recordings of a merged report.
    machine: u64,
    device: Device,
    operation: Operation,
    pub sector: u64,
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
    pub place: Destination,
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
    pub fn starting_at(&self, place: Destination) -> impl Iterator<Item = (PendingKey, &T)> {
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
