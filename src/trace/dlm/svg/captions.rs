//! The sentences around the lanes: the totals, the warnings, and what was left out.

use crate::render::markup::legible;
use crate::text::units::with_commas;
use crate::trace::dlm::clocks::Basis;
use crate::trace::dlm::timeline::{ClusterNode, Resource, Timeline, WaitTotals};
use crate::trace::time::micros_text;

pub const HEADING: &str = "Who holds and who waits for DLM locks";
/// The tab's title names the nodes if there are no more than this.
const MOST_NODES_IN_TITLE: usize = 4;

/// The text that the still picture and the script's page both show.
pub struct Captions {
    pub title: String,
    /// The totals of the whole trace, including the resources that are not drawn.
    pub summary: String,
    /// For each node, what follows its name: its total wait, and its clock.
    pub nodes: Vec<String>,
    pub warnings: Vec<String>,
    /// For each resource that is drawn, the lines under its name.
    pub resources: Vec<Vec<String>>,
    /// Ends the page. It is empty if every resource is drawn.
    pub left_out: String,
}

impl Captions {
    pub fn new(timeline: &Timeline, incomplete: Option<&str>) -> Captions {
        let (nodes, resources) = (&timeline.nodes, &timeline.resources);
        let names = match nodes.len() {
            ..=MOST_NODES_IN_TITLE => Vec::from_iter(nodes.iter().map(|node| node.name.as_str())).join(", "),
            count => counted(count as u64, "node"),
        };
        let mut warnings =
            Vec::from_iter(incomplete.map(|reason| format!("Incomplete: {}", legible(reason.as_bytes()))));
        if nodes.iter().any(|node| matches!(node.offset.basis, Basis::Unaligned | Basis::OneWay)) {
            warnings.push("Not all clocks could be aligned, so a wait may name the wrong holder.".into());
        }
        let shows_lockspace = resources.iter().any(|other| other.lockspace != resources[0].lockspace);
        Captions {
            title: format!("DLM locks on {names}"),
            summary: summary(timeline),
            nodes: nodes.iter().map(|node| node_caption(node, nodes.len() > 1)).collect(),
            warnings,
            resources: resources.iter().map(|resource| resource_caption(resource, shows_lockspace)).collect(),
            left_out: left_out(timeline),
        }
    }
}

fn summary(timeline: &Timeline) -> String {
    let WaitTotals { requests, waited, refusals, deadlocks } = timeline.totals;
    let drawn = match timeline.resources.len() {
        all if all == timeline.resource_count => "The most waited-for resource comes first.".into(),
        some => format!("Resources drawn: {}, the most waited-for first.", with_commas(some)),
    };
    format!(
        "{} for {} waited {} in all, with {} and {}. {drawn}",
        counted(requests, "request"),
        counted(timeline.resource_count as u64, "resource"),
        micros_text(waited),
        counted(refusals, "refusal"),
        counted(deadlocks, "deadlock"),
    )
}

fn node_caption(node: &ClusterNode, shows_clock: bool) -> String {
    let waits =
        format!("waited {} in {}", micros_text(node.totals.waited), counted(node.totals.requests, "request"));
    // A line that wraps should not part a number from its unit.
    let clock = node.offset.text().replace("+- ", "±").replace(" s", "\u{a0}s");
    if shows_clock { format!("{waits}; clock {clock}") } else { waits }
}

fn resource_caption(resource: &Resource, shows_lockspace: bool) -> Vec<String> {
    let totals = WaitTotals::of(resource.waits());
    let mut lines = vec![format!("waited {}", micros_text(totals.waited))];
    if totals.deadlocks > 0 {
        lines[0] += &format!(", {}", counted(totals.deadlocks, "deadlock"));
    }
    lines.extend(shows_lockspace.then(|| format!("in lockspace {}", resource.lockspace)));
    lines
}

fn left_out(timeline: &Timeline) -> String {
    let count = timeline.resource_count - timeline.resources.len();
    if count == 0 {
        return String::new();
    }
    let rest = timeline.totals.without(WaitTotals::of(timeline.resources.iter().flat_map(Resource::waits)));
    format!(
        "Not drawn: {}, with {} that waited {}, and {}. The options -n and --resource of dlm2timeline choose what is drawn.",
        counted(count as u64, "resource"),
        counted(rest.requests, "request"),
        micros_text(rest.waited),
        counted(rest.deadlocks, "deadlock"),
    )
}

fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}
