//! One node's lock events, replayed into spans on that node's own clock.

use hashbrown::HashMap;

use super::event::{LockAction, LockEvent, Request};
use super::lock::{Lock, LockUpdate};
use super::resources::Resources;
use super::span::Outcome;

/// The state of one node's locks, as far as its trace has been read.
#[derive(Default)]
pub struct Replay {
    /// The locks by lockspace and id. An entry stays after its lock is released, so that a late event for it
    /// is not taken for a lock from before the trace.
    locks: HashMap<(u32, u32), Lock>,
    /// The times of the first and the last event since the last gap in the trace, or since its start.
    stretch: Option<(i64, i64)>,
    /// The times of the first and the last event of the whole trace.
    pub extent: Option<(i64, i64)>,
}

impl Replay {
    pub fn last_time(&self) -> Option<i64> {
        self.stretch.map(|(_, last)| last)
    }

    /// Records that the node's trace reaches this time.
    pub fn extend_to(&mut self, time: i64) {
        for range in [&mut self.stretch, &mut self.extent] {
            let (first, last) = range.unwrap_or((time, time));
            *range = Some((first.min(time), last.max(time)));
        }
    }

    /// Applies an event. [`Replay::extend_to`] must have been called with its time.
    pub fn apply(&mut self, event: &LockEvent, node: u16, time: i64, resources: &mut Resources) {
        let known = self.locks.get(&(event.lockspace, event.lock)).map(|lock| lock.resource);
        let is_new = matches!(event.action, LockAction::Request(Request { converts: false, .. }));
        let named = known.filter(|_| event.hex_name.is_empty() && !is_new);
        let resource = named.unwrap_or_else(|| resources.index_of(event, node));
        let lock =
            self.locks.entry((event.lockspace, event.lock)).or_insert(Lock::new(node, event.lock, resource));
        let since = self.stretch.map_or(time, |(first, _)| first);
        LockUpdate { lock, resources: &mut resources.all, since }.apply(event.action, resource, time);
    }

    /// Ends all spans at the last event, with `hold_outcome` for the holds, and forgets the locks.
    pub fn stop(&mut self, hold_outcome: Outcome, resources: &mut Resources) {
        let Some((since, last)) = self.stretch.take() else { return };
        // The table is replaced, not drained: draining a large one at each of many gaps would be quadratic.
        for mut lock in std::mem::take(&mut self.locks).into_values() {
            LockUpdate { lock: &mut lock, resources: &mut resources.all, since }.stop(last, hold_outcome);
        }
    }
}
