//! The largest gains and losses of a differential graph, in words. A box is as wide as its new count, so a
//! directory that lost most of its data is small however much it lost, and a gain deep inside a large one
//! hardly changes its colour.

use std::cmp::Reverse;
use std::ops::Range;

use super::look::Look;
use super::losses::path_of;
use super::scene::Frame;
use super::tree::Tree;

/// In which zooms a frame's change is listed. A zoom is given by the depth of the frame that it is on.
#[derive(Default)]
pub struct Listing {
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
pub fn listings(tree: &Tree, frames: &[Frame]) -> Vec<Listing> {
    let counts = |frame: &Frame| {
        let new = tree.count(frame.node);
        [tree.old_count(frame.node).unwrap_or(new), new].map(|count| count.min(i128::MAX as u128) as i128)
    };
    let mut listings = Vec::<Listing>::with_capacity(frames.len());
    // For each frame, the largest gain and the largest loss among its children, if it has any.
    let mut extremes = vec![None; frames.len()];
    let mut ancestors = Vec::<usize>::new();
    for (index, frame) in frames.iter().enumerate() {
        let [old, new] = counts(frame);
        let change = new - old;
        listings.push(Listing { change, own_change: change, ..Listing::default() });
        ancestors.truncate(frame.depth);
        if let Some(&parent) = ancestors.last() {
            listings[parent].own_change = listings[parent].own_change.saturating_sub(change);
            let [gain, loss] = extremes[parent].unwrap_or([0; 2]);
            extremes[parent] = Some([change.max(gain), change.min(loss)]);
        }
        ancestors.push(index);
    }

    let mut levels = Vec::<Level>::new();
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
struct Level {
    change: i128,
    /// The first zoom whose total is about the same as this change.
    repeats_from: usize,
    /// For a gain and for a loss, the first zoom in which no event above stands for it.
    first_zooms: [usize; 2],
}

/// Describes the whole graph's gains (`sign` 1) or losses (-1), the largest first: `/gpfs/new/ (+5.0 GiB)`.
pub fn describe(tree: &Tree, frames: &[Frame], look: &Look, sign: i128) -> impl Iterator<Item = String> {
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
