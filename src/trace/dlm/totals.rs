//! How many requests there were, how long they waited, and how many failed.

use super::span::{Outcome, Span};

/// Sums over some requests, such as those of one node or of one resource.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub requests: u64,
    /// In microseconds. Requests that wait at the same time all count, so this can exceed the trace's length.
    pub waited: u128,
    pub refusals: u64,
    pub deadlocks: u64,
}

impl Totals {
    pub fn of<'a>(waits: impl IntoIterator<Item = &'a Span>) -> Totals {
        let mut totals = Totals::default();
        waits.into_iter().for_each(|wait| totals.add(wait));
        totals
    }

    pub fn add(&mut self, wait: &Span) {
        self.requests += 1;
        self.waited += u128::from(wait.length());
        self.refusals += u64::from(wait.outcome == Outcome::Refused);
        self.deadlocks += u64::from(wait.outcome == Outcome::Deadlock);
    }

    /// The totals of the remaining requests. `part` must be the totals of some of these.
    pub fn without(self, part: Totals) -> Totals {
        Totals {
            requests: self.requests - part.requests,
            waited: self.waited - part.waited,
            refusals: self.refusals - part.refusals,
            deadlocks: self.deadlocks - part.deadlocks,
        }
    }
}
