//! What is known of one lock, and how each event changes that and begins or ends its spans.

use super::event::{Answer, LockAction, Request};
use super::mode::Mode;
use super::span::{Outcome, Span, SpanKind};
use super::timeline::{Callback, Resource};

/// One lock id of one node.
#[derive(Default)]
pub struct Lock {
    node: u16,
    id: u32,
    /// The index of the lock's resource.
    pub resource: usize,
    /// A call that has not returned. It may yet be rejected, and then it changes nothing.
    call: Option<Call>,
    wait: Option<Wait>,
    /// The index of the current hold in the resource's spans.
    hold: Option<usize>,
    /// An unlock has been accepted, and its answer has not come yet.
    is_unlocking: bool,
    /// Until this is set, the lock may have been held since before the trace.
    hold_is_known: bool,
    /// Until this is set, the lock may have been waiting since before the trace.
    wait_is_known: bool,
    predecessor: Option<Predecessor>,
}

/// A call into the DLM, and the time at which it started.
#[derive(Clone, Copy)]
enum Call {
    Request { request: Request, resource: usize, time: i64 },
    Unlock { time: i64 },
}

/// A request that has been accepted, and not yet answered.
struct Wait {
    /// The index of its span in the resource's spans.
    span: usize,
    request: Request,
    /// The mode that a down-conversion gave up, and keeps after all if it fails.
    given_up: Option<Mode>,
}

/// The lock that had this id before. The kernel reuses an id at once, so that lock's last answer can be
/// traced after the next lock's request.
struct Predecessor {
    resource: usize,
    wait: Option<usize>,
    is_unlocking: bool,
}

impl Lock {
    pub fn new(node: u16, id: u32, resource: usize) -> Lock {
        Lock { node, id, resource, ..Lock::default() }
    }
}

/// A lock, together with the resources whose spans its events change.
pub struct LockUpdate<'a> {
    pub lock: &'a mut Lock,
    pub resources: &'a mut [Resource],
    /// The start that is given to spans that began before the trace.
    pub since: i64,
}

impl LockUpdate<'_> {
    /// Applies an event. `resource` is the index of the resource that it names.
    pub fn apply(&mut self, action: LockAction, resource: usize, time: i64) {
        match (action, self.lock.call) {
            (LockAction::Request(request), _) => {
                self.accept_call();
                self.lock.call = Some(Call::Request { request, resource, time });
            }
            (LockAction::Unlock, _) => {
                self.accept_call();
                self.move_to_resource(resource, time);
                self.lock.call = Some(Call::Unlock { time });
            }
            (LockAction::RequestReturned { mode, accepted }, Some(Call::Request { request, .. }))
                if mode == request.mode =>
            {
                self.return_from_call(accepted)
            }
            (LockAction::UnlockReturned { accepted }, Some(Call::Unlock { .. })) => {
                self.return_from_call(accepted)
            }
            (LockAction::Answer(answer), _) => self.answer(answer, resource, time),
            (LockAction::BlockingCallback { wanted }, call) => {
                let is_being_created =
                    matches!(call, Some(Call::Request { request, .. }) if !request.converts);
                if resource == self.lock.resource && !is_being_created {
                    self.presume_hold();
                }
                self.resources[resource].callbacks.push(Callback { node: self.lock.node, time, wanted });
            }
            // The answer came before the call returned, or the call began before the trace.
            (
                LockAction::RequestReturned { .. } | LockAction::UnlockReturned { .. } | LockAction::Cancel,
                _,
            ) => {}
        }
    }

    /// Ends the lock's spans at `time`, where the trace stops.
    pub fn stop(&mut self, time: i64, hold_outcome: Outcome) {
        self.accept_call();
        self.end_wait(time, Outcome::Open);
        self.end_hold(time, hold_outcome);
    }

    fn return_from_call(&mut self, accepted: bool) {
        if accepted { self.accept_call() } else { self.lock.call = None }
    }

    /// Lets the pending call take effect, from the time at which it started.
    fn accept_call(&mut self) {
        match self.lock.call.take() {
            Some(Call::Request { request, resource, time }) => self.begin_wait(request, resource, time),
            Some(Call::Unlock { time }) => {
                self.presume_hold();
                self.end_hold(time, Outcome::Unlocked);
                (self.lock.is_unlocking, self.lock.wait_is_known) = (true, true);
            }
            None => {}
        }
    }

    fn begin_wait(&mut self, request: Request, resource: usize, time: i64) {
        if request.converts {
            self.move_to_resource(resource, time);
            self.presume_hold();
            self.end_wait(time, Outcome::Open);
        } else {
            self.reuse_id(resource, time);
        }
        let held = self.lock.hold.map(|hold| self.span(hold).mode);
        let given_up = held.filter(|held| held.converts_down_to(request.mode));
        if given_up.is_some() {
            // Others can be granted as soon as the master hears of it, which may be before our answer.
            self.end_hold(time, Outcome::Converted);
        }
        let span = self.begin_span(SpanKind::Wait, request.mode, Some(time));
        self.span(span).weakens = given_up.is_some();
        (self.lock.wait, self.lock.wait_is_known) = (Some(Wait { span, request, given_up }), true);
    }

    fn answer(&mut self, answer: Answer, resource: usize, time: i64) {
        let is_unlocked = answer.outcome == Outcome::Unlocked;
        // An answer can be traced before the call that it answers returns.
        let answers_call = match self.lock.call {
            Some(Call::Request { request, .. }) => {
                !request.converts || (self.lock.wait.is_none() && !is_unlocked)
            }
            Some(Call::Unlock { .. }) => is_unlocked,
            None => false,
        };
        if answers_call {
            self.accept_call();
        }
        if self.answers_predecessor(answer.outcome, resource, time) {
            return;
        }
        self.move_to_resource(resource, time);
        if is_unlocked {
            self.end_hold(time, Outcome::Unlocked);
            self.end_wait(time, Outcome::Unlocked);
            (self.lock.is_unlocking, self.lock.hold_is_known, self.lock.wait_is_known) = (false, true, true);
            return;
        }

        self.presume_wait();
        let wait = self.end_wait(time, answer.outcome);
        let requested = wait.as_ref().map_or(time, |wait| self.span(wait.span).start);
        if answer.demoted {
            // It lost its mode at some time while it waited, so the hold is sure only up to the request.
            self.end_hold(requested, Outcome::Demoted);
        }
        if answer.outcome == Outcome::Granted {
            let granted = wait.map_or(Mode::Unknown, |Wait { request, span, .. }| {
                let alternative = answer.in_alternative_mode.then_some(request.alternative);
                self.span(span).alternative = alternative;
                alternative.unwrap_or(request.mode)
            });
            // The master may grant others what the old mode excluded before our own answer is traced.
            if let Some(hold) = self.lock.hold.map(|hold| self.span(hold))
                && hold.mode.converts_sideways_to(granted)
            {
                hold.leeway = time.abs_diff(requested).try_into().unwrap_or(u32::MAX);
            }
            self.begin_hold(granted, time);
        } else if let Some(kept) = wait.and_then(|wait| wait.given_up) {
            self.begin_hold(kept, time);
        }
    }

    /// Whether the answer is for the id's previous lock. If so, that lock's wait is ended.
    fn answers_predecessor(&mut self, outcome: Outcome, resource: usize, time: i64) -> bool {
        let (is_ours, is_unlocking) = (resource == self.lock.resource, self.lock.is_unlocking);
        let is_awaited = |earlier: &mut Predecessor| {
            let is_its_unlock = outcome == Outcome::Unlocked && earlier.is_unlocking && !is_unlocking;
            resource == earlier.resource && (!is_ours || is_its_unlock)
        };
        let Some(earlier) = self.lock.predecessor.take_if(is_awaited) else { return false };
        if let Some(wait) = earlier.wait {
            let span = &mut self.resources[resource].spans[wait];
            (span.end, span.outcome) = (time.max(span.start), outcome);
        }
        true
    }

    fn begin_hold(&mut self, mode: Mode, time: i64) {
        self.end_hold(time, Outcome::Converted);
        self.lock.hold = Some(self.begin_span(SpanKind::Hold, mode, Some(time)));
        self.lock.hold_is_known = true;
        if self.lock.is_unlocking {
            self.end_hold(time, Outcome::Unlocked);
        }
    }

    /// An event shows that the lock is held. If nothing was known of it, it has been held since before the
    /// trace.
    fn presume_hold(&mut self) {
        if !std::mem::replace(&mut self.lock.hold_is_known, true) {
            self.lock.hold = Some(self.begin_span(SpanKind::Hold, Mode::Unknown, None));
        }
    }

    /// An answer shows that the lock was waiting. If nothing was known of it, the request was made before the
    /// trace.
    fn presume_wait(&mut self) {
        if !std::mem::replace(&mut self.lock.wait_is_known, true) {
            let request = Request { mode: Mode::Unknown, converts: false, alternative: Mode::Unknown };
            let span = self.begin_span(SpanKind::Wait, Mode::Unknown, None);
            self.lock.wait = Some(Wait { span, request, given_up: None });
        }
    }

    /// If an event names another resource, the id has been reused without an event to show it.
    fn move_to_resource(&mut self, resource: usize, time: i64) {
        if resource != self.lock.resource {
            self.reuse_id(resource, time);
        }
    }

    /// The id's earlier lock is gone. If it still seems held, it went with no event, as at a process's exit.
    fn reuse_id(&mut self, resource: usize, time: i64) {
        let is_unlocking = std::mem::take(&mut self.lock.is_unlocking);
        self.end_hold(time, Outcome::Uncertain);
        let wait = self.end_wait(time, Outcome::Open).map(|wait| wait.span);
        let earlier = Predecessor { resource: self.lock.resource, wait, is_unlocking };
        self.lock.predecessor = (wait.is_some() || is_unlocking).then_some(earlier);
        (self.lock.resource, self.lock.hold_is_known, self.lock.wait_is_known) = (resource, true, true);
    }

    /// Adds a span and gives its index. Without a `start`, it began before the trace.
    fn begin_span(&mut self, state: SpanKind, mode: Mode, start: Option<i64>) -> usize {
        let spans = &mut self.resources[self.lock.resource].spans;
        let (began_earlier, start) = (start.is_none(), start.unwrap_or(self.since));
        let (node, lock, outcome) = (self.lock.node, self.lock.id, Outcome::Open);
        spans.push(Span {
            node,
            lock,
            state,
            mode,
            start,
            began_earlier,
            end: start,
            outcome,
            leeway: 0,
            gone_by: i64::MAX,
            alternative: None,
            weakens: false,
        });
        spans.len() - 1
    }

    fn end_hold(&mut self, time: i64, outcome: Outcome) {
        if let Some(hold) = self.lock.hold.take() {
            self.end_span(hold, time, outcome);
        }
    }

    fn end_wait(&mut self, time: i64, outcome: Outcome) -> Option<Wait> {
        self.lock.wait.take().inspect(|wait| self.end_span(wait.span, time, outcome))
    }

    fn end_span(&mut self, index: usize, time: i64, outcome: Outcome) {
        let span = self.span(index);
        (span.end, span.outcome) = (time.max(span.start), outcome);
    }

    fn span(&mut self, index: usize) -> &mut Span {
        &mut self.resources[self.lock.resource].spans[index]
    }
}
