//! The largest gains and losses of a differential graph, in words. A box is as wide as its new count, so a
//! directory that lost most of its data is small however much it lost, and a gain deep inside a large one
//! hardly changes its colour.

use std::cmp::{Ordering, Reverse};

use super::count::Count;
use super::look::Look;
use super::losses::path_of;
use super::scene::Frame;
use super::tree::{Node, ROOT, Tree};

/// A frame is not listed if one child has this many tenths of its change, since that child tells more.
const DECISIVE_TENTHS: Count = 9;

/// Whether the node grew (`Greater`) or shrank (`Less`), and by how much.
fn change_of(tree: &Tree, node: Node) -> (Ordering, Count) {
    let (new, old) = (tree.count(node), tree.old_count(node).unwrap_or(tree.count(node)));
    (new.cmp(&old), new.abs_diff(old))
}

/// For each frame, the depth to which the reader must have zoomed for it to be listed, or `None` if it never
/// is. That depth is 0 unless the frame lies in a listed one that more than doubled or lost over half. Such a
/// change is one event, and its parts would push all others off a short list.
pub fn listed_from(tree: &Tree, frames: &[Frame]) -> Vec<Option<usize>> {
    let mut depths = Vec::with_capacity(frames.len());
    // The ancestors of the current frame that are such events, each with its depth and direction.
    let mut events: Vec<(usize, Ordering)> = Vec::new();
    for (frame, is_telling) in frames.iter().zip(telling_frames(tree, frames)) {
        events.truncate(events.partition_point(|&(depth, _)| depth < frame.depth));
        let (direction, amount) = change_of(tree, frame.node);
        let enclosing = events.iter().rfind(|event| event.1 == direction);
        depths.push(is_telling.then(|| enclosing.map_or(0, |event| event.0)));
        if is_telling && amount > tree.count(frame.node).min(tree.old_count(frame.node).unwrap_or(0)) {
            events.push((frame.depth, direction));
        }
    }
    depths
}

/// For each frame, whether it changed, and tells more about that than its children or the total do.
fn telling_frames(tree: &Tree, frames: &[Frame]) -> Vec<bool> {
    // The trunk is the chain of only children from the root, such as /gpfs/fs0/. Its change is the total's.
    let trunk_length = (frames.iter().enumerate())
        .find_map(|(index, frame)| (frame.depth < index).then_some(index))
        .map_or(frames.len(), |fork| frames[fork..].iter().map(|frame| frame.depth).min().unwrap_or(0));
    let mut is_telling = Vec::from_iter(frames.iter().map(|frame| change_of(tree, frame.node).1 > 0));
    let mut ancestors = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        ancestors.truncate(frame.depth);
        if let Some(&parent) = ancestors.last() {
            let (direction, amount) = change_of(tree, frame.node);
            let (parents_direction, parents_amount) = change_of(tree, tree.parent(frame.node));
            let is_decisive = parent < trunk_length || amount >= parents_amount / 10 * DECISIVE_TENTHS;
            is_telling[parent] &= !(direction == parents_direction && is_decisive);
        }
        ancestors.push(index);
    }
    is_telling
}

/// Describes the whole graph's changes in one direction, the largest first: `/gpfs/new/ (+5.0 GiB)`.
pub fn describe(
    tree: &Tree,
    frames: &[Frame],
    look: &Look,
    direction: Ordering,
) -> impl Iterator<Item = String> {
    let listed = frames.iter().zip(listed_from(tree, frames)).filter(|(_, depth)| *depth == Some(0));
    let mut nodes = Vec::from_iter(listed.map(|(frame, _)| frame.node));
    nodes.retain(|&node| node != ROOT && change_of(tree, node).0 == direction);
    nodes.sort_by_key(|&node| Reverse(change_of(tree, node).1));
    nodes.into_iter().map(move |node| {
        let change = look.unit.change(tree.old_count(node).unwrap_or(0), tree.count(node));
        format!("{} ({change})", path_of(tree, node, look))
    })
}
