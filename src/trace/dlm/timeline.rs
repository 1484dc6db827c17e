//! The result of reading the traces: spans of waiting and holding, by resource. Times are in microseconds.

use super::clocks::ClockOffset;
use super::mode::Mode;
use super::span::{Outcome, Span, SpanKind};

/// All nodes' waits and holds, on one clock.
pub struct Timeline {
    pub nodes: Vec<ClusterNode>,
    /// The most waited-for resource comes first. Each has at least one span.
    pub resources: Vec<Resource>,
    /// How many resources there were before any were left out.
    pub resource_count: usize,
    /// The totals of the whole trace, including the resources that were left out.
    pub totals: WaitTotals,
}

/// A machine of the cluster. A span names it by its index in [`Timeline::nodes`].
pub struct ClusterNode {
    /// Free of control characters, as a resource's name is.
    pub name: String,
    pub offset: ClockOffset,
    /// Nothing is known of the node outside these times.
    pub first_event: i64,
    pub last_event: i64,
    /// The totals of the node's requests, including those for resources that were left out.
    pub totals: WaitTotals,
}

/// A thing that can be locked, such as a gfs2 inode, with all that happened to it.
pub struct Resource {
    pub lockspace: u32,
    /// `?` on kernels that trace no names.
    pub name: String,
    /// On those kernels, each lock id of each node stands in for a resource.
    pub nameless_lock: Option<u32>,
    /// In the order of their starts.
    pub spans: Vec<Span>,
    pub callbacks: Vec<Callback>,
}

/// A blocking callback: the node is told that another lock wants this mode.
pub struct Callback {
    pub node: u16,
    pub time: i64,
    pub wanted: Mode,
}

impl Resource {
    pub fn waits(&self) -> impl Iterator<Item = &Span> {
        self.spans.iter().filter(|span| span.state == SpanKind::Wait)
    }

    /// The sum of all waits for the resource.
    pub fn waited(&self) -> u128 {
        self.waits().map(|wait| u128::from(wait.length())).sum()
    }

    /// The name, or what tells a nameless resource from the others.
    pub fn title(&self) -> String {
        self.nameless_lock.map_or_else(|| self.name.clone(), |lock| format!("lock {lock:x} (no name)"))
    }
}

/// Sums over some requests, such as those of one node or of one resource.
#[derive(Clone, Copy, Default)]
pub struct WaitTotals {
    pub requests: u64,
    /// In microseconds. Requests that wait at the same time all count, so this can exceed the trace's length.
    pub waited: u128,
    pub refusals: u64,
    pub deadlocks: u64,
}

impl WaitTotals {
    pub fn of<'a>(waits: impl IntoIterator<Item = &'a Span>) -> WaitTotals {
        let mut totals = WaitTotals::default();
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
    pub fn without(self, part: WaitTotals) -> WaitTotals {
        WaitTotals {
            requests: self.requests - part.requests,
            waited: self.waited - part.waited,
            refusals: self.refusals - part.refusals,
            deadlocks: self.deadlocks - part.deadlocks,
        }
    }
}
