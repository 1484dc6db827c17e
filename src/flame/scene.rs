//! Which of a tree's frames go into the picture, and where.

use std::cmp::{Ordering, Reverse};

use super::count::Count;
use super::tree::{Node, ROOT, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Name,
    Size,
    /// As in the input, for a flame chart.
    Time,
}

pub struct Frame {
    pub node: Node,
    /// The root's is 0.
    pub depth: usize,
    /// From the picture's left edge.
    pub start: Count,
    /// From the end of the sibling before it, or else from its parent's start.
    pub gap: Count,
    /// The sum of its children that are not in the scene.
    pub left_out: Count,
}

/// The frames of at least `least_drawn`, and the `detail` largest of the rest, each before its subtree.
/// The order of the input's lines changes nothing, unless `order` asks for it.
pub fn compose(tree: &Tree, least_drawn: Count, detail: usize, order: Order) -> Vec<Frame> {
    let mut cutoff = Cutoff::find(tree, least_drawn, detail);
    let mut by_parent: Vec<Node> = tree.nodes_above_root().collect();
    by_parent.retain(|&node| tree.parent(node) == ROOT || tree.count(tree.parent(node)) >= cutoff.count);
    by_parent.sort_unstable_by_key(|&node| tree.parent(node));
    let compare = |&one: &Node, &other: &Node| {
        let by_name = || tree.name(one).cmp(tree.name(other));
        match order {
            Order::Name => by_name(),
            Order::Size => tree.count(other).cmp(&tree.count(one)).then_with(by_name),
            Order::Time => one.cmp(&other),
        }
    };

    let mut frames = Vec::new();
    let mut pending = vec![Frame { node: ROOT, depth: 0, start: 0, gap: 0, left_out: 0 }];
    while let Some(mut frame) = pending.pop() {
        let later = &by_parent[by_parent.partition_point(|&node| tree.parent(node) < frame.node)..];
        let children = &later[..later.iter().take_while(|&&node| tree.parent(node) == frame.node).count()];
        let mut kept = cutoff.admit(tree, children, compare);
        kept.sort_unstable_by(compare);
        let sum = |nodes: &[Node]| nodes.iter().map(|&node| tree.count(node)).sum::<Count>();
        frame.left_out = sum(children) - sum(&kept);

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

/// Frames above `count` are in the scene, and so are the first `ties` that equal it.
struct Cutoff {
    count: Count,
    ties: usize,
}

impl Cutoff {
    fn find(tree: &Tree, least_drawn: Count, detail: usize) -> Cutoff {
        let is_narrow = |&node: &Node| (1..least_drawn).contains(&tree.count(node));
        let mut narrow: Vec<Node> = tree.nodes_above_root().filter(is_narrow).collect();
        if narrow.len() <= detail {
            return Cutoff { count: 0, ties: 0 };
        }
        let (kept, first_left_out, _) =
            narrow.select_nth_unstable_by_key(detail, |&node| Reverse(tree.count(node)));
        let count = tree.count(*first_left_out);
        Cutoff { count, ties: kept.iter().filter(|&&node| tree.count(node) == count).count() }
    }

    fn admit(
        &mut self,
        tree: &Tree,
        nodes: &[Node],
        compare: impl Fn(&Node, &Node) -> Ordering,
    ) -> Vec<Node> {
        let those = |wanted| {
            let count = self.count;
            nodes.iter().copied().filter(move |&node| tree.count(node).cmp(&count) == wanted)
        };
        let mut admitted: Vec<Node> = those(Ordering::Equal).collect();
        if admitted.len() > self.ties {
            admitted.select_nth_unstable_by(self.ties, compare);
            admitted.truncate(self.ties);
        }
        let ties = admitted.len();
        admitted.extend(those(Ordering::Greater));
        self.ties -= ties;
        admitted
    }
}
