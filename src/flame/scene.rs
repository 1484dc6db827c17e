//! Which of a tree's frames go into the picture, and where.

use std::cmp::{Ordering, Reverse};

use super::count::Count;
use super::tree::{FrameId, FrameTree, ROOT};

/// The order of a frame's children, from the left.
#[derive(Clone, Copy, PartialEq)]
pub enum FrameOrder {
    Name,
    /// The largest first.
    Size,
    /// As in the input, for a flame chart.
    Time,
}

/// A node of the tree, with its place in the picture. Distances are counts, not pixels.
pub struct Frame {
    pub node: FrameId,
    /// The number of its ancestors, so 0 for the root.
    pub depth: usize,
    /// The distance from the picture's left edge.
    pub start: Count,
    /// The distance from the end of the sibling before it, or else from its parent's start.
    /// It is 0 except in a flame chart.
    pub gap: Count,
    /// The sum of its children that are not in the scene, with those that were merged into it upstream.
    pub left_out: Count,
}

/// Picks the frames whose count is at least `least_drawn`, and the `detail` largest of the rest. Each frame
/// comes before its subtree. The order of the input's lines changes nothing, unless `order` asks for it.
pub fn compose(tree: &FrameTree, least_drawn: Count, detail: usize, order: FrameOrder) -> Vec<Frame> {
    let mut cutoff = Cutoff::find(tree, least_drawn, detail);
    let mut by_parent: Vec<FrameId> = tree.nodes_above_root().collect();
    by_parent.retain(|&node| tree.parent(node) == ROOT || cutoff.rank(tree, tree.parent(node)).is_ge());
    by_parent.sort_unstable_by_key(|&node| tree.parent(node));
    let compare = |&one: &FrameId, &other: &FrameId| {
        let by_name = || tree.name(one).cmp(tree.name(other));
        match order {
            FrameOrder::Name => by_name(),
            FrameOrder::Size => tree.count(other).cmp(&tree.count(one)).then_with(by_name),
            FrameOrder::Time => one.cmp(&other),
        }
    };

    let mut frames = Vec::new();
    let mut pending = vec![Frame { node: ROOT, depth: 0, start: 0, gap: 0, left_out: 0 }];
    while let Some(mut frame) = pending.pop() {
        let later = &by_parent[by_parent.partition_point(|&node| tree.parent(node) < frame.node)..];
        let children = &later[..later.iter().take_while(|&&node| tree.parent(node) == frame.node).count()];
        let mut kept = cutoff.admit(tree, children, compare);
        kept.sort_unstable_by(compare);
        let sum = |nodes: &[FrameId]| nodes.iter().map(|&node| tree.count(node)).sum::<Count>();
        frame.left_out = sum(children) - sum(&kept) + tree.merged(frame.node);

        let (first, mut end) = (pending.len(), frame.start);
        for node in kept {
            let start = tree.start(node).unwrap_or(end);
            pending.push(Frame { node, depth: frame.depth + 1, start, gap: start - end, left_out: 0 });
            end = start + tree.count(node);
        }
        pending[first..].reverse();
        frames.push(frame);
    }
    frames
}

/// How much a frame deserves a place in the file. In a differential graph, a frame that was large matters
/// even if nothing is left of it. A child never weighs more than its parent.
fn weight(tree: &FrameTree, node: FrameId) -> Count {
    tree.count(node).max(tree.old_count(node).unwrap_or(0))
}

/// The line between the frames that are in the scene and those that are not.
struct Cutoff {
    /// A frame with at least this count is in.
    least_drawn: Count,
    /// A frame whose [`weight`] is above this is in too.
    weight: Count,
    /// How many more of the frames of exactly that weight may be let in.
    ties: usize,
}

impl Cutoff {
    fn find(tree: &FrameTree, least_drawn: Count, detail: usize) -> Cutoff {
        let least_drawn = least_drawn.max(1);
        let is_narrow = |&node: &FrameId| tree.count(node) < least_drawn && weight(tree, node) > 0;
        let mut narrow: Vec<FrameId> = tree.nodes_above_root().filter(is_narrow).collect();
        if narrow.len() <= detail {
            return Cutoff { least_drawn, weight: 0, ties: 0 };
        }
        let (kept, first_left_out, _) =
            narrow.select_nth_unstable_by_key(detail, |&node| Reverse(weight(tree, node)));
        let limit = weight(tree, *first_left_out);
        let ties = kept.iter().filter(|&&node| weight(tree, node) == limit).count();
        Cutoff { least_drawn, weight: limit, ties }
    }

    /// Whether the node is above the line, on it or below it.
    fn rank(&self, tree: &FrameTree, node: FrameId) -> Ordering {
        if tree.count(node) >= self.least_drawn {
            Ordering::Greater
        } else {
            weight(tree, node).cmp(&self.weight)
        }
    }

    /// The nodes among these siblings that are in the scene. Ties are settled by `compare`, and not by the input's order.
    fn admit(
        &mut self,
        tree: &FrameTree,
        nodes: &[FrameId],
        compare: impl Fn(&FrameId, &FrameId) -> Ordering,
    ) -> Vec<FrameId> {
        let cutoff = &*self;
        let ranked = |wanted| nodes.iter().copied().filter(move |&node| cutoff.rank(tree, node) == wanted);
        let mut admitted: Vec<FrameId> = ranked(Ordering::Equal).collect();
        if admitted.len() > self.ties {
            admitted.select_nth_unstable_by(self.ties, compare);
            admitted.truncate(self.ties);
        }
        let ties = admitted.len();
        admitted.extend(ranked(Ordering::Greater));
        self.ties -= ties;
        admitted
    }
}
