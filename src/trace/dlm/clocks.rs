//! Estimates how far apart the nodes' clocks are, from the delays of their messages.
//!
//! No message arrives before it is sent, so the least delay from A to B bounds B's clock minus A's
//! from above, and the least delay back bounds it from below. Delays through other nodes count too.

use std::collections::BTreeMap;

use super::timeline::ClusterNode;
use crate::cli::Report;
use crate::trace::time::{parse_seconds, seconds_text, to_micros};

/// Times are rounded to microseconds, so this much contradiction is no sign of drift.
const ROUNDING: i64 = 2;

/// How far a node's clock is ahead of the timeline's.
#[derive(Clone, Copy)]
pub struct ClockOffset {
    pub micros: i64,
    pub basis: Basis,
}

/// Where an offset comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// The first node's clock is the timeline's.
    First,
    /// The user gave it.
    Given,
    /// It is from messages in both directions, and is right to within `error` microseconds.
    Measured { error: i64 },
    /// It is from messages in one direction, as if the fastest took no time.
    OneWay,
    /// No message links the node to the others, so its clock is taken as it is.
    Unaligned,
}

impl ClockOffset {
    pub fn text(&self) -> String {
        let amount = format!("{}{} s", if self.micros < 0 { "" } else { "+" }, seconds_text(self.micros));
        match self.basis {
            Basis::First => "is the reference".into(),
            Basis::Given => format!("{amount} (given)"),
            Basis::Measured { error } => format!("{amount} +- {} s", seconds_text(error)),
            Basis::OneWay => format!("{amount} (error unknown)"),
            Basis::Unaligned => "not aligned".into(),
        }
    }
}

/// An offset that the user gave, in place of the measured one.
pub struct GivenOffset {
    pub node: String,
    pub micros: i64,
}

impl GivenOffset {
    /// Reads `NODE=SECONDS`, where the seconds may have a sign.
    pub fn parse(text: &str) -> Option<GivenOffset> {
        let (node, seconds) = text.rsplit_once('=')?;
        let size = to_micros(parse_seconds(seconds.strip_prefix(['-', '+']).unwrap_or(seconds).as_bytes())?);
        Some(GivenOffset { node: node.into(), micros: if seconds.starts_with('-') { -size } else { size } })
    }
}

/// Finds each node's offset. `delays` has the least delay for each sending and receiving node, and `given`
/// has an entry for each node. It also gives the slack: how many microseconds had to be added to every delay to
/// make the delays agree. Clocks that drift need some.
pub fn align(delays: &BTreeMap<(usize, usize), i64>, given: &[Option<i64>]) -> (Vec<ClockOffset>, i64) {
    let mut slack = 0;
    let bounds = loop {
        match shortest_paths(delays, given.len(), slack) {
            Some(bounds) => break bounds,
            None => slack += slack / 2 + 1,
        }
    };

    let mut fixed = Vec::from_iter(
        given.iter().map(|given| given.map(|micros| ClockOffset { micros, basis: Basis::Given })),
    );
    fixed[0].get_or_insert(ClockOffset { micros: 0, basis: Basis::First });
    // The nodes that others are measured from, with their offsets.
    let mut anchors = Vec::from_iter((0..given.len()).filter_map(|node| Some((node, fixed[node]?.micros))));
    let mut estimate = |node: usize| {
        let measured = anchors.iter().find_map(|&(anchor, micros)| {
            let (there, back) = bounds[anchor][node].zip(bounds[node][anchor])?;
            let basis = Basis::Measured { error: (there + back + 1) / 2 + slack };
            Some(ClockOffset { micros: micros + (there - back) / 2, basis })
        });
        measured.unwrap_or_else(|| {
            let one_way = anchors.iter().find_map(|&(anchor, micros)| {
                let bound = bounds[anchor][node].or(bounds[node][anchor].map(|back| -back))?;
                Some(ClockOffset { micros: micros + bound, basis: Basis::OneWay })
            });
            let offset = one_way.unwrap_or(ClockOffset { micros: 0, basis: Basis::Unaligned });
            // Nodes that exchange messages with this one can still be aligned to it.
            anchors.push((node, offset.micros));
            offset
        })
    };
    (Vec::from_iter((0..given.len()).map(|node| fixed[node].unwrap_or_else(|| estimate(node)))), slack)
}

/// The least delay between any two nodes, over any route. None if some round trip takes less than no time.
fn shortest_paths(
    delays: &BTreeMap<(usize, usize), i64>,
    nodes: usize,
    slack: i64,
) -> Option<Vec<Vec<Option<i64>>>> {
    let mut paths = vec![vec![None; nodes]; nodes];
    for (&(from, to), delay) in delays {
        paths[from][to] = Some(delay + slack);
    }
    for via in 0..nodes {
        let onward = paths[via].clone();
        for (from, row) in paths.iter_mut().enumerate() {
            let Some(first_leg) = row[via] else { continue };
            for (path, second_leg) in row.iter_mut().zip(&onward) {
                *path = second_leg.map(|leg| first_leg + leg).into_iter().chain(*path).min();
            }
            if row[from].is_some_and(|round_trip| round_trip < 0) {
                return None;
            }
        }
    }
    Some(paths)
}

/// Notes the offset of each node with its error, and warns of those that are in doubt.
pub fn describe(nodes: &[ClusterNode], slack: i64, report: &Report) {
    let remedy = "record dlm_send_message and dlm_recv_message on every node, or give --offset NODE=SECONDS";
    let mut unaligned = Vec::new();
    for ClusterNode { name, offset, .. } in nodes {
        match offset.basis {
            Basis::First => {}
            Basis::Unaligned => unaligned.push(name.as_str()),
            Basis::OneWay => report.warn(format_args!(
                "{name}: clock offset {}, as its messages were traced in one direction only",
                offset.text()
            )),
            Basis::Given | Basis::Measured { .. } => {
                report.note(format_args!("{name}: clock offset {}", offset.text()))
            }
        }
    }
    if !unaligned.is_empty() {
        let (names, first) = (unaligned.join(", "), &nodes[0].name);
        report.warn(format_args!(
            "no messages link {names} to {first}, so the clocks are taken as they are; {remedy}"
        ));
    }
    if slack > ROUNDING && nodes.iter().any(|node| matches!(node.offset.basis, Basis::Measured { .. })) {
        report.warn(format_args!(
            "no fixed offsets fit all messages: some arrive up to {} s before they are sent; \
             the clocks drift, so record with trace-cmd record -C mono under NTP, or for a shorter time",
            seconds_text(slack)
        ));
    }
}
