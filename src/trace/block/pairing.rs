//! Follows each request from its insert, through issues and requeues, to its completion.

use std::collections::BTreeMap;

use super::fields::{BlockFields, Device, Operation};
use super::overlap::{self, MOST_HELD};
use super::pending::{ByDestination, Destination, Insert, PendingKey};

/// A request that has been issued. Times are in nanoseconds.
#[derive(Clone, Copy)]
pub struct BlockRequest {
    pub device: Device,
    pub operation: Operation,
    pub bytes: u64,
    /// Whether the options ask for it. The others are followed too, so that they take their own completions.
    pub selected: bool,
    pub inserted: Option<i64>,
    pub first_issued: i64,
    /// The latest issue, which is the one that the device accepted.
    pub issued: i64,
    pub failed: bool,
    /// A request can complete in parts; this much of it has not completed yet.
    sectors_left: u32,
}

/// A block_rq_complete event.
#[derive(Clone, Copy)]
pub struct Completion {
    pub nanos: i64,
    pub failed: bool,
    /// Whether the options would ask for its request, should the trace not have the issue.
    pub selected: bool,
}

/// The requests that are under way.
#[derive(Default)]
pub struct Pairing {
    inserts: ByDestination<Insert>,
    in_flight: ByDestination<BlockRequest>,
    requeued: ByDestination<BlockRequest>,
    /// Completions that [`overlap`] has yet to judge, by place and sector count. No list is empty,
    /// and their requests stay in `in_flight` until then.
    held: BTreeMap<(Destination, u32), Vec<Completion>>,
    /// The requests that are no longer followed, each with the time of its completion if that came. The caller
    /// empties it after each event.
    pub ends: Vec<(BlockRequest, Option<i64>)>,
    /// Whether some of those were dropped because too many were in flight.
    pub has_overflowed: bool,
    /// Counts the selected requests that were issued before the trace began.
    pub without_issue: u64,
    /// Counts those whose completion is missing from the trace, since later ones to their place completed.
    pub lost_completions: u64,
}

impl Pairing {
    pub fn insert(&mut self, place: Destination, fields: &BlockFields, nanos: i64) {
        // A requeued request may be inserted again, and keeps its first time.
        if fields.sector_count > 0 && self.requeued.at(place).next().is_none() {
            // Inserts that overflow the table are forgotten, and their requests are timed from the issue.
            self.inserts.push(place, Insert { nanos, sector_count: fields.sector_count });
        }
    }

    pub fn issue(&mut self, place: Destination, fields: &BlockFields, nanos: i64, selected: bool) {
        let requeued = self.requeued.take(place, |request| request.sectors_left == fields.sector_count);
        let is_place_busy = self.in_flight.at(place).next().is_some();
        let request = requeued.unwrap_or_else(|| BlockRequest {
            device: fields.device,
            operation: fields.effect(),
            bytes: fields.bytes(),
            selected,
            inserted: self.inserts.take_parts(place, fields.sector_count, nanos, is_place_busy),
            first_issued: nanos,
            issued: nanos,
            failed: false,
            sectors_left: fields.sector_count,
        });
        self.put_in_flight(place, BlockRequest { issued: nanos, ..request });
    }

    fn put_in_flight(&mut self, place: Destination, request: BlockRequest) {
        if self.in_flight.is_full() {
            self.settle_all();
        }
        let dropped = self.in_flight.push(place, request);
        self.overflow(dropped);
    }

    fn overflow(&mut self, dropped: Vec<BlockRequest>) {
        self.has_overflowed |= !dropped.is_empty();
        self.ends.extend(dropped.into_iter().map(|request| (request, None)));
    }

    pub fn requeue(&mut self, place: Destination, fields: &BlockFields) {
        self.settle(place, fields.sector_count);
        let is_same_size = |request: &BlockRequest| request.sectors_left == fields.sector_count;
        if let Some(request) = self.in_flight.take(place, is_same_size) {
            let dropped = self.requeued.push(place, request);
            self.overflow(dropped);
        }
    }

    pub fn complete(&mut self, place: Destination, fields: &BlockFields, completion: Completion) {
        let sector_count = fields.sector_count;
        let (keys, issues) = self.candidates(place, sector_count, completion.nanos);
        if self.held.contains_key(&(place, sector_count)) || overlap::is_doubtful(&issues, completion.nanos) {
            let held = self.held.entry((place, sector_count)).or_default();
            held.push(completion);
            let has_drained = held.len() >= issues.len();
            if has_drained || held.len() == MOST_HELD {
                self.settle(place, sector_count);
            }
        } else if let Some(request) = keys.first().and_then(|&key| self.in_flight.remove(key)) {
            self.finish(request, completion);
        } else {
            self.complete_other_size(place, fields, completion);
        }
    }

    /// The requests of this size that were in flight to `place` at the time `now`, and their issue times.
    fn candidates(&self, place: Destination, sector_count: u32, now: i64) -> (Vec<PendingKey>, Vec<i64>) {
        let requests = self.in_flight.at(place);
        let alike =
            requests.filter(|(_, request)| request.sectors_left == sector_count && request.issued <= now);
        alike.map(|(key, request)| (key, request.issued)).unzip()
    }

    /// Handles a completion whose size is that of no request in flight. Usually it is a part of one.
    fn complete_other_size(&mut self, place: Destination, fields: &BlockFields, completion: Completion) {
        let done = fields.sector_count;
        let is_issued = |request: &BlockRequest| request.issued <= completion.nanos;
        let is_whole = |request: &BlockRequest| is_issued(request) && request.sectors_left <= done;
        let found = (self.in_flight.take(place, is_whole))
            .or_else(|| self.in_flight.take(place, is_issued))
            .or_else(|| self.requeued.take(place, is_whole));
        match found {
            Some(request) if request.sectors_left <= done => self.finish(request, completion),
            Some(mut request) => {
                request.failed |= completion.failed;
                request.sectors_left -= done;
                self.put_in_flight(place.after(done), request);
            }
            // A write that also flushed completes a second time, with no sectors.
            None if done == 0 && fields.operation() == Operation::Write => {}
            None => self.without_issue += u64::from(completion.selected),
        }
    }

    fn finish(&mut self, request: BlockRequest, completion: Completion) {
        let failed = request.failed || completion.failed;
        self.ends.push((BlockRequest { failed, ..request }, Some(completion.nanos)));
    }

    /// The requests that the held completions may belong to, and the result of [`overlap::count_lost`].
    fn judge(
        &self,
        place: Destination,
        sector_count: u32,
        held: &[Completion],
    ) -> (Vec<PendingKey>, Vec<usize>) {
        let (keys, issues) = self.candidates(place, sector_count, i64::MAX);
        let times = Vec::from_iter(held.iter().map(|completion| completion.nanos));
        (keys, overlap::count_lost(&issues, &times))
    }

    /// Pairs the completions that are held back at one place, if there are any.
    fn settle(&mut self, place: Destination, sector_count: u32) {
        let Some(held) = self.held.remove(&(place, sector_count)) else { return };
        let (keys, lost_counts) = self.judge(place, sector_count, &held);
        let (mut keys, mut skipped) = (keys.into_iter(), 0);
        for (completion, lost) in held.into_iter().zip(lost_counts) {
            for key in keys.by_ref().take(lost - skipped) {
                self.lost_completions +=
                    u64::from(self.in_flight.remove(key).is_some_and(|lost| lost.selected));
            }
            skipped = lost;
            match keys.next().and_then(|key| self.in_flight.remove(key)) {
                Some(request) => self.finish(request, completion),
                None => self.without_issue += u64::from(completion.selected),
            }
        }
    }

    fn settle_all(&mut self) {
        while let Some(&(place, sector_count)) = self.held.keys().next() {
            self.settle(place, sector_count);
        }
    }

    /// Pairs held completions so that they count in the interval that began at `start`, and now ends.
    /// Those that suggest a loss wait for more evidence, but only until the next interval ends.
    pub fn end_interval(&mut self, start: i64) {
        let is_due = |&(&(place, sector_count), held): &(&(Destination, u32), &Vec<Completion>)| {
            held[0].nanos < start || self.judge(place, sector_count, held).1[0] == 0
        };
        for (place, sector_count) in Vec::from_iter(self.held.iter().filter(is_due).map(|(&key, _)| key)) {
            self.settle(place, sector_count);
        }
    }

    /// Gives up on all that is under way, at a gap in the trace or at its end. A request that was kept
    /// across a gap could be paired with a later one's completion.
    pub fn abandon_all(&mut self) {
        self.settle_all();
        self.inserts = ByDestination::default();
        self.ends
            .extend(self.in_flight.take_all().chain(self.requeued.take_all()).map(|request| (request, None)));
    }
}
