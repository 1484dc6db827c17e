//! One wait or one hold of a lock, and the ways in which it can end. Times are in microseconds.

use super::mode::Mode;

/// One wait or one hold of one lock. `end` is never before `start`.
#[derive(Clone, Copy)]
pub struct Span {
    pub node: u16,
    /// The node's own id of the lock. Ids are reused.
    pub lock: u32,
    pub state: SpanKind,
    /// The mode that is held, or that was requested.
    pub mode: Mode,
    pub start: i64,
    /// The span began at some time before `start`, where the trace does not reach.
    pub began_earlier: bool,
    pub end: i64,
    pub outcome: Outcome,
    /// For a hold: how much sooner than `end` it may have ended, because a conversion was under way.
    pub leeway: u32,
    /// For a hold: the time of the next grant that it would have excluded, or `i64::MAX` if there is none.
    pub gone_by: i64,
    /// For a wait: the mode that was granted in place of `mode`, if the request allowed another.
    pub alternative: Option<Mode>,
    /// For a wait: whether it converts to a weaker mode. The DLM grants that at once, whoever holds or waits.
    pub weakens: bool,
}

/// Whether a span is a hold or a wait.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SpanKind {
    Hold,
    Wait,
}

/// How a span ended. [`Outcome::meaning`] says it in words.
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

impl SpanKind {
    pub fn name(self) -> &'static str {
        ["hold", "wait"][self as usize]
    }
}

impl Outcome {
    /// In the order of the variants, so that `outcome as usize` is an index into it.
    pub const ALL: [Outcome; 9] = {
        use Outcome::*;
        [Granted, Refused, Deadlock, Cancelled, Unlocked, Open, Converted, Demoted, Uncertain]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Granted => "granted",
            Self::Refused => "refused",
            Self::Deadlock => "deadlock",
            Self::Cancelled => "cancelled",
            Self::Unlocked => "unlocked",
            Self::Open => "open",
            Self::Converted => "converted",
            Self::Demoted => "demoted",
            Self::Uncertain => "uncertain",
        }
    }

    /// A sentence for a reader who does not know the DLM.
    pub fn meaning(self, state: SpanKind) -> &'static str {
        match (self, state) {
            (Self::Granted, _) => "Granted: the node got the lock.",
            (Self::Refused, _) => {
                "Refused, usually because the lock was busy and the request asked not to wait."
            }
            (Self::Deadlock, _) => {
                "Deadlock: this conversion and another waited for each other. This one failed, and kept its old mode."
            }
            (Self::Cancelled, _) => "Cancelled: the request was withdrawn, or it timed out.",
            (Self::Unlocked, SpanKind::Wait) => "Unlocked: the node gave up the lock before it was granted.",
            (Self::Unlocked, SpanKind::Hold) => "Unlocked: the node released the lock.",
            (Self::Open, SpanKind::Wait) => "Open: the trace has no answer to this request.",
            (Self::Open, SpanKind::Hold) => "Open: it was still held when the node's trace ended.",
            (Self::Converted, _) => "Converted: the lock changed to another mode.",
            (Self::Demoted, _) => {
                "Demoted: the lock lost this mode while it waited for another, to avoid a deadlock."
            }
            (Self::Uncertain, _) => {
                "Release not seen, as when a process exits, a node is lost, or events are missing."
            }
        }
    }
}

impl Span {
    pub fn length(&self) -> u64 {
        self.end.abs_diff(self.start)
    }

    /// For a hold: until when it blocks others. A node that crashes goes on blocking them after its last event.
    pub fn blocks_until(&self) -> i64 {
        if self.outcome == Outcome::Open { self.gone_by } else { self.sure_end() }
    }

    /// The end of the part that no other grant contradicts.
    pub fn sure_end(&self) -> i64 {
        if self.outcome == Outcome::Uncertain { self.end.min(self.gone_by) } else { self.end }
    }
}
