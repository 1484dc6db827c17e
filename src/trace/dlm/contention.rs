//! How one resource's spans bear on each other: who blocked a wait, and which holds cannot have lasted.

use std::collections::BTreeMap;

use super::mode::Mode;
use super::span::{Outcome, Span, SpanKind};
use super::timeline::ClusterNode;

/// Sets `gone_by` on each hold, to the time of the next grant that the hold would have excluded. That grant
/// proves that the hold was over: it shortens a hold within its leeway, and makes an open one uncertain.
/// `spans` must be in the order of their starts. The result counts the holds whose release came more than
/// `tolerance` microseconds after such a grant, which cannot really have happened.
pub fn mark_unseen_releases(spans: &mut [Span], tolerance: i64) -> u64 {
    let mut next_grants = [i64::MAX; Mode::ALL.len()];
    let mut overlaps = 0;
    for hold in spans.iter_mut().rev().filter(|span| span.state == SpanKind::Hold) {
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
    /// The holder's trace ended before the wait began, with the lock still held.
    pub is_presumed: bool,
    /// When it stopped blocking the wait, which is at the latest when the wait ended.
    pub until: i64,
}

/// For each span, the holders that blocked it, one for each node and mode. The list is empty for a hold.
pub fn holders(spans: &[Span]) -> Vec<Vec<Holder>> {
    let can_be_blocked = |&index: &usize| spans[index].state == SpanKind::Wait && !spans[index].weakens;
    let mut waits = Vec::from_iter((0..spans.len()).filter(can_be_blocked));
    waits.sort_unstable_by_key(|&index| spans[index].end);
    let mut holds = spans.iter().filter(|span| span.state == SpanKind::Hold).peekable();

    // For each node and mode, this keeps the two locks that block the longest, of the holds that have begun
    // so far. One would not do, because it may be the very lock that waits to be converted.
    let mut longest = BTreeMap::<(u16, Mode), [Option<&Span>; 2]>::new();
    let mut holders = vec![Vec::new(); spans.len()];
    for index in waits {
        let wait = &spans[index];
        while let Some(hold) = holds.next_if(|hold| hold.start < wait.end) {
            let [first, second] = longest.entry((hold.node, hold.mode)).or_default();
            let outlasts =
                |other: Option<&Span>| other.is_none_or(|other| hold.blocks_until() > other.blocks_until());
            let is_same_lock = first.is_some_and(|first| first.lock == hold.lock);
            if outlasts(*first) {
                *second = if is_same_lock { *second } else { *first };
                *first = Some(hold);
            } else if outlasts(*second) && !is_same_lock {
                *second = Some(hold);
            }
        }
        // A request that was granted in its alternative mode did not wait for what only the first excludes.
        let wanted = wait.alternative.unwrap_or(wait.mode);
        let rivals = longest.iter().filter(|((_, mode), _)| mode.may_conflict_with(wanted));
        let others = rivals.filter_map(|(_, kept)| {
            kept.iter().flatten().find(|hold| (hold.node, hold.lock) != (wait.node, wait.lock))
        });
        holders[index] = others
            .filter(|hold| hold.blocks_until() > wait.start)
            .map(|hold| Holder {
                node: hold.node,
                mode: hold.mode,
                is_presumed: hold.end < wait.start,
                until: hold.blocks_until().min(wait.end),
            })
            .collect();
    }
    holders
}

impl Holder {
    /// Such as `node1 (EX)` or `node3 (PR, when last seen)`.
    pub fn text(&self, nodes: &[ClusterNode]) -> String {
        let doubt = if self.is_presumed { ", when last seen" } else { "" };
        format!("{} ({}{doubt})", nodes[usize::from(self.node)].name, self.mode.name())
    }
}
