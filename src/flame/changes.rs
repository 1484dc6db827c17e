//! The largest gains and losses of a differential graph, in words. A box is as wide as its new count, so a
//! directory that lost most of its data is small however much it lost, and a gain deep inside a large one
//! hardly changes its colour. A frame that is gone has no box at all.

use std::cmp::Reverse;
use std::ops::Range;

use super::count::Count;
use super::look::Look;
use super::name::{shown, split_annotation};
use super::scene::Frame;
use super::tree::{FrameId, FrameTree};

/// In which zooms a frame's change is listed. A zoom is given by the depth of the frame that it is on.
#[derive(Default)]
pub struct ListedZooms {
    pub whole: Range<usize>,
    /// The first zoom that lists the part of the change that none of its children has. The last is its own.
    pub own_from: Option<usize>,
    change: i128,
    own_change: i128,
}

/// Whether `part` has the sign of `whole`, and nine tenths of its size or more.
fn is_most_of(part: i128, whole: i128) -> bool {
    part.signum() == whole.signum() && part.unsigned_abs() >= whole.unsigned_abs() / 10 * 9
}

/// The listing of each frame. Three rules keep a short list telling:
///
/// - A frame gives way to a child, or to its own files, if that has most of its change.
/// - A frame whose change only repeats the zoom's total gives way to its parts, unless it is new or gone.
/// - A frame that more than doubled, or lost over half, is one event. It stands for its parts, which would
///   push all others off the list.
pub fn listings(tree: &FrameTree, frames: &[Frame]) -> Vec<ListedZooms> {
    let counts = |frame: &Frame| {
        let new = tree.count(frame.node);
        [tree.old_count(frame.node).unwrap_or(new), new].map(|count| count.min(i128::MAX as u128) as i128)
    };
    let mut listings = Vec::<ListedZooms>::with_capacity(frames.len());
    // For each frame, the largest gain and the largest loss among its children, if it has any.
    let mut extremes = vec![None; frames.len()];
    let mut ancestors = Vec::<usize>::new();
    for (index, frame) in frames.iter().enumerate() {
        let [old, new] = counts(frame);
        let change = new - old;
        listings.push(ListedZooms { change, own_change: change, ..ListedZooms::default() });
        ancestors.truncate(frame.depth);
        if let Some(&parent) = ancestors.last() {
            listings[parent].own_change = listings[parent].own_change.saturating_sub(change);
            let [gain, loss] = extremes[parent].unwrap_or([0; 2]);
            extremes[parent] = Some([change.max(gain), change.min(loss)]);
        }
        ancestors.push(index);
    }

    let mut levels = Vec::<Inherited>::new();
    for ((frame, listing), extremes) in frames.iter().zip(&mut listings).zip(extremes) {
        levels.truncate(frame.depth);
        let (change, own_change, [old, new]) = (listing.change, listing.own_change, counts(frame));
        let mut level = levels.last().copied().unwrap_or_default();
        if !is_most_of(change, level.change) || !is_most_of(level.change, change) {
            level.repeats_from = frame.depth;
        }
        level.change = change;
        let side = |change| usize::from(change < 0);
        let is_one_piece = extremes.is_none() || old == 0 || new == 0;
        let mut parts = extremes.iter().flatten().chain((!is_one_piece).then_some(&own_change));
        if change != 0 && !parts.any(|&part| is_most_of(part, change)) {
            let end = if is_one_piece { frame.depth } else { level.repeats_from };
            listing.whole = level.first_zooms[side(change)]..end;
            if change.abs() > old.min(new) {
                level.first_zooms[side(change)] = end.max(listing.whole.start);
            }
        }
        let own_from = if extremes.is_none() { frame.depth } else { level.first_zooms[side(own_change)] };
        listing.own_from = (own_change != 0).then_some(own_from);
        levels.push(level);
    }
    listings
}

/// What a frame passes on to its children.
#[derive(Clone, Copy, Default)]
struct Inherited {
    change: i128,
    /// The first zoom whose total is about the same as this change.
    repeats_from: usize,
    /// For a gain and for a loss, the first zoom in which no event above stands for it.
    first_zooms: [usize; 2],
}

/// Describes the whole graph's gains (`sign` 1) or losses (-1), the largest first: `/gpfs/new/ (+5.0 GiB)`.
pub fn describe_largest(
    tree: &FrameTree,
    frames: &[Frame],
    look: &Look,
    sign: i128,
) -> impl Iterator<Item = String> {
    let mut listed = Vec::new();
    for (frame, listing) in frames.iter().zip(listings(tree, frames)) {
        listed.extend(listing.whole.contains(&0).then_some((listing.change, frame, false)));
        listed.extend((listing.own_from == Some(0)).then_some((listing.own_change, frame, true)));
    }
    listed.retain(|(change, ..)| change.signum() == sign);
    listed.sort_by_key(|(change, ..)| Reverse(change.unsigned_abs()));
    listed.into_iter().map(move |(change, frame, is_own)| {
        let path = path_of(tree, frame.node, look);
        let part = match (is_own, path.ends_with('/') && !look.is_reversed) {
            (false, _) => "",
            (true, true) => "own files, or pruned: ",
            (true, false) => "own: ",
        };
        format!(
            "{path} ({part}{}{})",
            if sign > 0 { '+' } else { '-' },
            look.unit.brief(change.unsigned_abs())
        )
    })
}

/// A frame is nearly gone if it has shrunk by more than this factor. An emptied directory is seldom at 0,
/// since it takes some space itself.
const NEARLY_GONE: Count = 100;

/// Whether the node is the top of a subtree that is gone, or of one that is nearly gone.
pub fn is_lost(tree: &FrameTree, node: FrameId) -> bool {
    let is_nearly_gone =
        |node| tree.count(node).saturating_mul(NEARLY_GONE) < tree.old_count(node).unwrap_or(0);
    let parent = tree.parent(node);
    is_nearly_gone(node)
        && if tree.count(node) == 0 { tree.count(parent) > 0 } else { !is_nearly_gone(parent) }
}

/// What to call the lost frames. If a scan was pruned, a frame may be missing from it and still exist.
pub fn loss_heading(tree: &FrameTree) -> &'static str {
    if tree.was_pruned() { "Gone, nearly gone or pruned" } else { "Gone or nearly gone" }
}

/// Describes the lost frames of a scene, the largest loss first: `/gpfs/old/ (-5.0 GiB)`.
pub fn describe_losses(tree: &FrameTree, frames: &[Frame], look: &Look) -> impl Iterator<Item = String> {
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
fn path_of(tree: &FrameTree, node: FrameId, look: &Look) -> String {
    let ancestors = tree.towards_root(tree.parent(node)).map(|node| tree.name(node));
    let mut names = Vec::from_iter(ancestors.take_while(|name| !look.is_reversed && name.ends_with(b"/")));
    names.reverse();
    names.push(split_annotation(tree.name(node)).0);
    shown(&names.concat())
}
