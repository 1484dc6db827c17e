//! Follows each request from its insert, through issues and requeues, to its completion.

use std::collections::BTreeMap;

use super::fields::{Device, Fields, Operation};

/// Far more than devices keep in flight. Past it, completions must be missing from the trace.
pub const MOST_PENDING: usize = 1 << 18;
/// Requests without data, such as flushes, are issued at sector 0 and complete at this one.
const NO_SECTOR: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub struct Request {
    pub device: Device,
    pub operation: Operation,
    pub bytes: u64,
    pub selected: bool,
    pub inserted: Option<i64>,
    pub first_issued: i64,
    /// The latest issue: the one that the device accepted.
    pub issued: i64,
    pub failed: bool,
    sectors_left: u32,
}

/// Where a request is going. Requests to one place are paired first in, first out.
#[derive(Clone, Copy)]
pub struct Place {
    queue: Queue,
    sector: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Queue {
    machine: u64,
    device: Device,
    operation: Operation,
}

impl Place {
    /// `machine` tells apart the recordings of a merged report.
    pub fn of(fields: &Fields, machine: u64) -> Place {
        let queue = Queue { machine, device: fields.device, operation: fields.operation() };
        Place { queue, sector: if fields.sector_count == 0 { NO_SECTOR } else { fields.sector } }
    }
}

/// Ordered by queue, sector and arrival.
struct Pending<T> {
    entries: BTreeMap<(Queue, u64, u64), T>,
    arrivals: u64,
}

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Pending { entries: BTreeMap::new(), arrivals: 0 }
    }
}

impl<T> Pending<T> {
    /// Gives back the older half, if there are now too many.
    fn push(&mut self, place: Place, entry: T) -> Vec<T> {
        self.arrivals += 1;
        self.entries.insert((place.queue, place.sector, self.arrivals), entry);
        if self.entries.len() <= MOST_PENDING {
            return Vec::new();
        }
        let oldest_kept = self.arrivals - MOST_PENDING as u64 / 2;
        let (kept, dropped): (BTreeMap<_, _>, _) =
            std::mem::take(&mut self.entries).into_iter().partition(|(key, _)| key.2 >= oldest_kept);
        self.entries = kept;
        dropped.into_values().collect()
    }

    /// Removes the oldest entry at `place` that fits. Only the first few are tried, to bound the time.
    fn take(&mut self, place: Place, fits: impl Fn(&T) -> bool) -> Option<T> {
        let Place { queue, sector } = place;
        let candidates = self.entries.range((queue, sector, 0)..=(queue, sector, u64::MAX));
        let key = *candidates.take(64).find(|(_, entry)| fits(entry))?.0;
        self.entries.remove(&key)
    }

    /// The first sector from `place` on, and before `end`, that has an entry.
    fn next_place(&self, place: Place, end: u64) -> Option<Place> {
        let (&(queue, sector, _), _) = self.entries.range((place.queue, place.sector, 0)..).next()?;
        (queue == place.queue && sector < end).then_some(Place { queue, sector })
    }
}

pub enum Completion {
    Whole(Request),
    /// A part of a request, or the empty second completion of one that also flushed.
    Partial,
    /// The request was issued before the trace began.
    Unpaired,
}

#[derive(Default)]
pub struct Pairing {
    /// The time and the sector count.
    inserted: Pending<(i64, u32)>,
    in_flight: Pending<Request>,
    requeued: Pending<Request>,
    /// Requests that were issued and will not be seen to complete. The caller empties it.
    pub abandoned: Vec<Request>,
}

impl Pairing {
    pub fn insert(&mut self, place: Place, fields: &Fields, nanos: i64) {
        // A requeued request may be inserted again, and keeps its first time.
        if fields.sector_count > 0
            && self.requeued.next_place(place, place.sector.saturating_add(1)).is_none()
        {
            self.inserted.push(place, (nanos, fields.sector_count));
        }
    }

    pub fn issue(&mut self, place: Place, fields: &Fields, nanos: i64, selected: bool) {
        let again = self.requeued.take(place, |request| request.sectors_left == fields.sector_count);
        let request = again.unwrap_or_else(|| Request {
            device: fields.device,
            operation: fields.effect(),
            bytes: fields.bytes(),
            selected,
            inserted: self.take_inserts(place, fields.sector_count).filter(|&inserted| inserted <= nanos),
            first_issued: nanos,
            issued: nanos,
            failed: false,
            sectors_left: fields.sector_count,
        });
        self.abandoned.extend(self.in_flight.push(place, Request { issued: nanos, ..request }));
    }

    /// The earliest insert within the request: the scheduler merges neighbours while they wait.
    fn take_inserts(&mut self, mut from: Place, sector_count: u32) -> Option<i64> {
        let end = from.sector.saturating_add(sector_count.into());
        let mut earliest = None;
        while let Some(place) = self.inserted.next_place(from, end) {
            let part = self.inserted.take(place, |&(_, count)| u64::from(count) <= end - place.sector);
            earliest = earliest.into_iter().chain(part.map(|(nanos, _)| nanos)).min();
            from.sector = place.sector + part.map_or(1, |(_, count)| count.into());
        }
        earliest
    }

    pub fn requeue(&mut self, place: Place, fields: &Fields) {
        if let Some(request) =
            self.in_flight.take(place, |request| request.sectors_left == fields.sector_count)
        {
            self.abandoned.extend(self.requeued.push(place, request));
        }
    }

    pub fn complete(&mut self, place: Place, fields: &Fields, nanos: i64, failed: bool) -> Completion {
        let done = fields.sector_count;
        let is_whole = |request: &Request| request.issued <= nanos && request.sectors_left <= done;
        let found = (self.in_flight.take(place, is_whole))
            .or_else(|| self.in_flight.take(place, |request| request.issued <= nanos))
            .or_else(|| self.requeued.take(place, is_whole));
        let Some(mut request) = found else {
            let is_echo = done == 0 && fields.operation() == Operation::Write;
            return if is_echo { Completion::Partial } else { Completion::Unpaired };
        };
        request.failed |= failed;
        if request.sectors_left <= done {
            return Completion::Whole(request);
        }
        request.sectors_left -= done;
        let rest = Place { sector: place.sector.saturating_add(done.into()), ..place };
        self.abandoned.extend(self.in_flight.push(rest, request));
        Completion::Partial
    }

    /// At a gap or at the end: a request kept across a gap could pair with a later one's completion.
    pub fn abandon_all(&mut self) {
        self.inserted.entries.clear();
        for pending in [&mut self.in_flight, &mut self.requeued] {
            self.abandoned.extend(std::mem::take(&mut pending.entries).into_values());
        }
    }
}
