//! How one resource's spans bear on each other: who blocked a wait, and which holds cannot have lasted.

use std::collections::BTreeMap;

use super::mode::Mode;
use super::timeline::{Node, Outcome, Span, State};

/// Sets `gone_by` on the holds. That grant ends a hold within its leeway, and makes an open one uncertain.
/// Gives how many holds were released only after such a grant, by more than `tolerance`.
pub fn mark_unseen_releases(spans: &mut [Span], tolerance: i64) -> u64 {
    let mut next_grants = [i64::MAX; Mode::ALL.len()];
    let mut overlaps = 0;
    for hold in spans.iter_mut().rev().filter(|span| span.state == State::Hold) {
        let rivals = Mode::ALL.into_iter().filter(|&mode| hold.mode.conflicts_with(mode));
        hold.gone_by = rivals.map(|mode| next_grants[mode as usize]).min().unwrap_or(i64::MAX);
        match hold.outcome {
            Outcome::Open if hold.gone_by < hold.end => hold.outcome = Outcome::Uncertain,
            Outcome::Open | Outcome::Uncertain => {}
            _ => {
                hold.end = hold.gone_by.clamp(hold.end - i64::from(hold.leeway), hold.end).max(hold.start);
                overlaps += u64::from(hold.gone_by < hold.end - tolerance);
            }
        }
        next_grants[hold.mode as usize] = hold.start;
    }
    overlaps
}

/// A node that held the resource during a wait, in a mode that excludes the one wanted.
#[derive(Clone, Copy)]
pub struct Holder {
    pub node: u16,
    pub mode: Mode,
    /// Its trace ended, with the lock held, before the wait began.
    pub is_presumed: bool,
}

/// The holders for each span, which are none for a hold.
pub fn holders(spans: &[Span]) -> Vec<Vec<Holder>> {
    // A node that crashes goes on blocking others after its last event.
    let blocks_until =
        |hold: &Span| if hold.outcome == Outcome::Open { hold.gone_by } else { hold.sure_end() };
    let mut waits = Vec::from_iter((0..spans.len()).filter(|&index| spans[index].state == State::Wait));
    waits.sort_unstable_by_key(|&index| spans[index].end);
    let mut holds = spans.iter().filter(|span| span.state == State::Hold).peekable();

    // Of the holds begun so far, the two locks that block the longest: one may be the waiter's own.
    let mut longest = BTreeMap::<(u16, Mode), [Option<&Span>; 2]>::new();
    let mut holders = vec![Vec::new(); spans.len()];
    for index in waits {
        let wait = &spans[index];
        while let Some(hold) = holds.next_if(|hold| hold.start < wait.end) {
            let [first, second] = longest.entry((hold.node, hold.mode)).or_default();
            let outlasts =
                |other: Option<&Span>| other.is_none_or(|other| blocks_until(hold) > blocks_until(other));
            let is_same_lock = first.is_some_and(|first| first.lock == hold.lock);
            if outlasts(*first) {
                *second = if is_same_lock { *second } else { *first };
                *first = Some(hold);
            } else if outlasts(*second) && !is_same_lock {
                *second = Some(hold);
            }
        }
        let rivals = longest.iter().filter(|((_, mode), _)| mode.may_conflict_with(wait.mode));
        let others = rivals.filter_map(|(_, kept)| {
            kept.iter().flatten().find(|hold| (hold.node, hold.lock) != (wait.node, wait.lock))
        });
        holders[index] = others
            .filter(|hold| blocks_until(hold) > wait.start)
            .map(|hold| Holder { node: hold.node, mode: hold.mode, is_presumed: hold.end < wait.start })
            .collect();
    }
    holders
}

/// `node1 (EX), node3 (PR, when last seen)`.
pub fn holders_text(holders: &[Holder], nodes: &[Node]) -> String {
    let text = |holder: &Holder| {
        let doubt = if holder.is_presumed { ", when last seen" } else { "" };
        format!("{} ({}{doubt})", nodes[usize::from(holder.node)].name, holder.mode.name())
    };
    Vec::from_iter(holders.iter().map(text)).join(", ")
}
