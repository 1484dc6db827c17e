//! One node's lock events, replayed into spans on that node's own clock.

use hashbrown::HashMap;

use super::event::{Action, Answer, LockEvent, Request};
use super::mode::Mode;
use super::resources::Resources;
use super::timeline::{Callback, Outcome, Resource, Span, State};

#[derive(Default)]
pub struct Replay {
    /// By lockspace and id. An entry outlives its lock, and so tells a late event from an unseen lock.
    locks: HashMap<(u32, u32), Lock>,
    /// The first and the last event since the start of the trace, or since the last gap in it.
    stretch: Option<(i64, i64)>,
    /// The same, for the whole trace.
    pub extent: Option<(i64, i64)>,
}

impl Replay {
    pub fn last_time(&self) -> Option<i64> {
        self.stretch.map(|(_, last)| last)
    }

    /// Records that the node's trace reaches this time.
    pub fn reach(&mut self, time: i64) {
        for range in [&mut self.stretch, &mut self.extent] {
            let (first, last) = range.unwrap_or((time, time));
            *range = Some((first.min(time), last.max(time)));
        }
    }

    pub fn apply(&mut self, event: &LockEvent, node: u16, time: i64, resources: &mut Resources) {
        let known = self.locks.get(&(event.lockspace, event.lock)).map(|lock| lock.resource);
        let is_new = matches!(event.action, Action::Request(Request { converts: false, .. }));
        let named = known.filter(|_| event.hex_name.is_empty() && !is_new);
        let resource = named.unwrap_or_else(|| resources.index_of(event, node));
        let lock =
            self.locks.entry((event.lockspace, event.lock)).or_insert(Lock::new(node, event.lock, resource));
        let since = self.stretch.map_or(time, |(first, _)| first);
        Step { lock, resources: &mut resources.all, since }.apply(event.action, resource, time);
    }

    /// Ends all spans at the last event, with `hold_outcome` for the holds, and forgets the locks.
    pub fn stop(&mut self, hold_outcome: Outcome, resources: &mut Resources) {
        let Some((since, last)) = self.stretch.take() else { return };
        for (_, mut lock) in self.locks.drain() {
            let mut step = Step { lock: &mut lock, resources: &mut resources.all, since };
            step.accept_call();
            step.end_wait(last, Outcome::Open);
            step.end_hold(last, hold_outcome);
        }
    }
}

struct Lock {
    node: u16,
    id: u32,
    resource: usize,
    /// A call that has not returned. It may yet be rejected, and then it changes nothing.
    call: Option<Call>,
    wait: Option<Wait>,
    /// An index in the resource's spans.
    hold: Option<usize>,
    is_unlocking: bool,
    /// Until these are set, the lock may have been held, or waiting, since before the trace.
    hold_is_known: bool,
    wait_is_known: bool,
    predecessor: Option<Predecessor>,
}

#[derive(Clone, Copy)]
enum Call {
    Request { request: Request, resource: usize, time: i64 },
    Unlock { time: i64 },
}

struct Wait {
    span: usize,
    request: Request,
    /// The mode that a down-conversion gave up, and keeps after all if it fails.
    given_up: Option<Mode>,
}

/// The lock that had this id before, if its last answer is still to be traced: ids are reused at once.
struct Predecessor {
    resource: usize,
    wait: Option<usize>,
    is_unlocking: bool,
}

impl Lock {
    fn new(node: u16, id: u32, resource: usize) -> Lock {
        Lock {
            node,
            id,
            resource,
            call: None,
            wait: None,
            hold: None,
            is_unlocking: false,
            hold_is_known: false,
            wait_is_known: false,
            predecessor: None,
        }
    }
}

/// A lock, with all that an event needs to change it.
struct Step<'a> {
    lock: &'a mut Lock,
    resources: &'a mut [Resource],
    /// Where spans that began before the trace start.
    since: i64,
}

impl Step<'_> {
    fn apply(&mut self, action: Action, resource: usize, time: i64) {
        match (action, self.lock.call) {
            (Action::Request(request), _) => {
                self.accept_call();
                self.lock.call = Some(Call::Request { request, resource, time });
            }
            (Action::Unlock, _) => {
                self.accept_call();
                self.follow(resource, time);
                self.lock.call = Some(Call::Unlock { time });
            }
            (Action::RequestReturned { mode, accepted }, Some(Call::Request { request, .. }))
                if mode == request.mode =>
            {
                self.return_from_call(accepted)
            }
            (Action::UnlockReturned { accepted }, Some(Call::Unlock { .. })) => {
                self.return_from_call(accepted)
            }
            (Action::Answer(answer), _) => self.answer(answer, resource, time),
            (Action::BlockingCallback { wanted }, call) => {
                let is_being_created =
                    matches!(call, Some(Call::Request { request, .. }) if !request.converts);
                if resource == self.lock.resource && !is_being_created {
                    self.presume_hold();
                }
                self.resources[resource].callbacks.push(Callback { node: self.lock.node, time, wanted });
            }
            // The answer came before the call returned, or the call began before the trace.
            (Action::RequestReturned { .. } | Action::UnlockReturned { .. } | Action::Cancel, _) => {}
        }
    }

    fn return_from_call(&mut self, accepted: bool) {
        if accepted { self.accept_call() } else { self.lock.call = None }
    }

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
            self.follow(resource, time);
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
        let span = self.begin_span(State::Wait, request.mode, Some(time));
        (self.lock.wait, self.lock.wait_is_known) = (Some(Wait { span, request, given_up }), true);
    }

    fn answer(&mut self, answer: Answer, resource: usize, time: i64) {
        let is_unlocked = answer.outcome == Outcome::Unlocked;
        // An answer can be traced before the call that it answers returns.
        if match self.lock.call {
            Some(Call::Request { request, .. }) => {
                !request.converts || (self.lock.wait.is_none() && !is_unlocked)
            }
            Some(Call::Unlock { .. }) => is_unlocked,
            None => false,
        } {
            self.accept_call();
        }
        if self.answers_predecessor(answer.outcome, resource, time) {
            return;
        }
        self.follow(resource, time);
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
            let granted = wait.map_or(Mode::Unknown, |Wait { request, .. }| {
                if answer.in_alternate_mode { request.alternate } else { request.mode }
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
        self.lock.hold = Some(self.begin_span(State::Hold, mode, Some(time)));
        self.lock.hold_is_known = true;
        if self.lock.is_unlocking {
            self.end_hold(time, Outcome::Unlocked);
        }
    }

    fn presume_hold(&mut self) {
        if !std::mem::replace(&mut self.lock.hold_is_known, true) {
            self.lock.hold = Some(self.begin_span(State::Hold, Mode::Unknown, None));
        }
    }

    fn presume_wait(&mut self) {
        if !std::mem::replace(&mut self.lock.wait_is_known, true) {
            let request = Request { mode: Mode::Unknown, converts: false, alternate: Mode::Unknown };
            let span = self.begin_span(State::Wait, Mode::Unknown, None);
            self.lock.wait = Some(Wait { span, request, given_up: None });
        }
    }

    /// An event that names another resource shows that the id was reused unseen.
    fn follow(&mut self, resource: usize, time: i64) {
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

    fn begin_span(&mut self, state: State, mode: Mode, start: Option<i64>) -> usize {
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
