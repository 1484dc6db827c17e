//! Where the change between the scans is, for the plain lists. `script/changes.js` does the same for any view,
//! and a test holds the two together.

use crate::breakdown::extract::{GONE_FROM_TAPE, OLD, PairTotals};
use crate::breakdown::model::{Model, NodeRole, sum_cells};
use crate::dirs::add_to;

/// A directory is split into its children if one of them has this part of all the change within it.
const DOMINANT_PART: f64 = 0.25;
/// Nor is it split if it has less than this part of all the change in view.
const LEAST_PART_TO_SPLIT: f64 = 0.01;

/// A subtree or a directory's own files.
pub struct PlaceRow {
    pub node: usize,
    pub is_own_files: bool,
    pub totals: PairTotals,
}

impl PlaceRow {
    /// In KB.
    pub fn gain(&self) -> f64 {
        self.totals[0].saturating_sub(self.totals[OLD]) as f64
    }

    /// In KB, on disk and on tape.
    pub fn loss(&self) -> f64 {
        self.totals[OLD].saturating_sub(self.totals[0]) as f64 + self.totals[GONE_FROM_TAPE] as f64 / 1024.0
    }
}

pub fn subtree(model: &Model, node: usize) -> PlaceRow {
    PlaceRow { node, is_own_files: false, totals: model.nodes[node].totals }
}

pub fn own_files(model: &Model, node: usize) -> PlaceRow {
    PlaceRow { node, is_own_files: true, totals: sum_cells(&model.nodes[node].cells) }
}

/// The parts of a directory, whose changes add up to its own.
fn parts(model: &Model, id: usize) -> Vec<PlaceRow> {
    let mut parts = vec![own_files(model, id)];
    for node in model.listed_children(id) {
        if model.nodes[node].fate.hides_change() {
            add_to(&mut parts[0].totals, &model.nodes[node].totals);
        } else {
            parts.push(subtree(model, node));
        }
    }
    parts
}

/// The places below `start` that say best where the change is. No two overlap.
pub fn changed_places(model: &Model, start: usize) -> Vec<PlaceRow> {
    let is_directory =
        |part: &PlaceRow| !part.is_own_files && model.nodes[part.node].role == NodeRole::Directory;
    // For each directory, its gains and its losses added together, so that they do not cancel.
    let mut gross = vec![0.0; model.nodes.len()];
    let gross_of = |part: &PlaceRow, gross: &[f64]| {
        if is_directory(part) { gross[part.node] } else { part.gain() + part.loss() }
    };
    for id in (0..model.nodes.len()).rev().filter(|&id| model.nodes[id].role == NodeRole::Directory) {
        gross[id] = parts(model, id).iter().map(|part| gross_of(part, &gross)).sum();
    }
    let is_split = |place: &PlaceRow| {
        let (id, node) = (place.node, &model.nodes[place.node]);
        let is_whole = node.fate.is_whole() || node.children.is_empty();
        let has_both_signs = (place.gain() - place.loss()).abs() < gross[id] * (1.0 - LEAST_PART_TO_SPLIT);
        let is_dominant = |part: &PlaceRow| gross_of(part, &gross) >= DOMINANT_PART * gross[id];
        let is_worth_it = || {
            gross[id] >= LEAST_PART_TO_SPLIT * gross[start]
                && (has_both_signs || parts(model, id).iter().any(is_dominant))
        };
        gross[id] > 0.0 && !is_whole && (id == start || is_worth_it())
    };
    let (mut pending, mut places) = (vec![subtree(model, start)], Vec::new());
    while let Some(part) = pending.pop() {
        if is_directory(&part) && is_split(&part) {
            pending.extend(parts(model, part.node).into_iter().rev());
        } else {
            places.push(part);
        }
    }
    places
}
