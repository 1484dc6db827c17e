//! The losses that a differential graph cannot draw. Widths are the new counts, so a frame that is gone has
//! no box, and one that was emptied has only a sliver. They are named in words instead.

use std::cmp::Reverse;

use super::count::Count;
use super::look::Look;
use super::name::{shown, split_annotation};
use super::scene::Frame;
use super::tree::{FrameId, Tree};

/// A frame is nearly gone if it has shrunk by more than this factor. An emptied directory is seldom at 0,
/// since it takes some space itself.
const NEARLY_GONE: Count = 100;

/// Whether the node is the top of a subtree that is gone, or of one that is nearly gone.
pub fn is_lost(tree: &Tree, node: FrameId) -> bool {
    let is_nearly_gone =
        |node| tree.count(node).saturating_mul(NEARLY_GONE) < tree.old_count(node).unwrap_or(0);
    let parent = tree.parent(node);
    is_nearly_gone(node)
        && if tree.count(node) == 0 { tree.count(parent) > 0 } else { !is_nearly_gone(parent) }
}

/// What to call the lost frames. If a scan was pruned, a frame may be missing from it and still exist.
pub fn heading(tree: &Tree) -> &'static str {
    if tree.was_pruned { "Gone, nearly gone or pruned" } else { "Gone or nearly gone" }
}

/// Describes the lost frames of a scene, the largest loss first: `/gpfs/old/ (-5.0 GiB)`.
pub fn describe(tree: &Tree, frames: &[Frame], look: &Look) -> impl Iterator<Item = String> {
    let loss = |node| tree.old_count(node).unwrap_or(0) - tree.count(node);
    let mut lost = Vec::from_iter(frames.iter().map(|frame| frame.node).filter(|&node| is_lost(tree, node)));
    lost.sort_by_key(|&node| Reverse(loss(node)));
    lost.into_iter().map(move |node| {
        let (path, loss) = (path_of(tree, node, look), look.unit.brief(loss(node)));
        match tree.count(node) {
            0 => format!("{path} (-{loss})"),
            left => format!("{path} (-{loss}, {} left)", look.unit.brief(left)),
        }
    })
}

/// The frame's name, after those of the directories that it is in.
pub fn path_of(tree: &Tree, node: FrameId, look: &Look) -> String {
    let ancestors = tree.towards_root(tree.parent(node)).map(|node| tree.name(node));
    let mut names = Vec::from_iter(ancestors.take_while(|name| !look.is_reversed && name.ends_with(b"/")));
    names.reverse();
    names.push(split_annotation(tree.name(node)).0);
    shown(&names.concat())
}
