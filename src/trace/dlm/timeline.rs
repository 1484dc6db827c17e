//! What a trace comes to: spans of waiting and holding, by resource. Times are microseconds.

use super::clocks::Offset;
use super::mode::Mode;

pub struct Timeline {
    pub nodes: Vec<Node>,
    /// The most waited-for first.
    pub resources: Vec<Resource>,
    /// How many there were before any were left out.
    pub resource_count: usize,
}

pub struct Node {
    /// Free of control characters, as a resource's name is.
    pub name: String,
    pub offset: Offset,
    /// Nothing is known of the node outside these times.
    pub first_event: i64,
    pub last_event: i64,
}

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

#[derive(Clone, Copy)]
pub struct Span {
    pub node: u16,
    pub lock: u32,
    pub state: State,
    pub mode: Mode,
    pub start: i64,
    /// The span began at some time before `start`, where the trace does not reach.
    pub began_earlier: bool,
    pub end: i64,
    pub outcome: Outcome,
    /// For a hold: how much sooner than `end` it may have ended, as a conversion was under way.
    pub leeway: u32,
    /// For a hold: the next grant that it would have excluded, or `i64::MAX`.
    pub gone_by: i64,
}

/// A blocking callback: the node is told that another lock wants this mode.
pub struct Callback {
    pub node: u16,
    pub time: i64,
    pub wanted: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Hold,
    Wait,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Granted,
    Refused,
    Deadlock,
    Cancelled,
    Unlocked,
    Open,
    Converted,
    Demoted,
    /// The hold ended, or may have, with no event to say when.
    Uncertain,
}

impl State {
    pub fn name(self) -> &'static str {
        ["hold", "wait"][self as usize]
    }
}

impl Outcome {
    pub const NAMES: [&str; 9] = [
        "granted",
        "refused",
        "deadlock",
        "cancelled",
        "unlocked",
        "open",
        "converted",
        "demoted",
        "uncertain",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl Span {
    pub fn length(&self) -> u64 {
        self.end.abs_diff(self.start)
    }

    /// The end of the part that no other grant contradicts.
    pub fn sure_end(&self) -> i64 {
        if self.outcome == Outcome::Uncertain { self.end.min(self.gone_by) } else { self.end }
    }
}

impl Resource {
    pub fn waits(&self) -> impl Iterator<Item = &Span> {
        self.spans.iter().filter(|span| span.state == State::Wait)
    }

    pub fn waited(&self) -> u128 {
        self.waits().map(|wait| u128::from(wait.length())).sum()
    }

    /// The name, or what tells a nameless resource from the others.
    pub fn title(&self) -> String {
        self.nameless_lock.map_or_else(|| self.name.clone(), |lock| format!("lock {lock:x} (no name)"))
    }
}
