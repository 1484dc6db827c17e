//! Where the change between the scans is, for the plain lists. `script/changes.js` does the same for any view,
//! and a test holds the two together.

use super::extract::OLD;
use super::model::{Model, Node, Role, sum_cells};

/// A directory is split into its children if one of them has this part of all the change within it.
const DOMINANT_PART: f64 = 0.25;
/// Nor is it split if it has less than this part of all the change in view.
const LEAST_PART_TO_SPLIT: f64 = 0.01;

/// A subtree or a directory's own files, and its change in KB.
pub struct Change {
    pub node: usize,
    pub is_own_files: bool,
    pub kb: i128,
}

fn change_of(node: &Node) -> i128 {
    node.totals[0] as i128 - node.totals[OLD] as i128
}

/// The parts of a directory, whose changes add up to its own.
fn parts(model: &Model, id: usize) -> Vec<Change> {
    let own = sum_cells(&model.nodes[id].cells);
    let mut parts = vec![Change { node: id, is_own_files: true, kb: own[0] as i128 - own[OLD] as i128 }];
    for node in model.listed_children(id) {
        let kb = change_of(&model.nodes[node]);
        if model.nodes[node].fate.hides_change() {
            parts[0].kb += kb;
        } else {
            parts.push(Change { node, is_own_files: false, kb });
        }
    }
    parts
}

/// The places below `start` that say best where the change is. No two overlap.
pub fn changed_places(model: &Model, start: usize) -> Vec<Change> {
    let is_directory = |part: &Change| !part.is_own_files && model.nodes[part.node].role == Role::Directory;
    // For each directory, its gains and its losses added together, so that they do not cancel.
    let mut gross = vec![0.0; model.nodes.len()];
    let gross_of = |part: &Change, gross: &[f64]| {
        if is_directory(part) { gross[part.node] } else { part.kb.abs() as f64 }
    };
    for id in (0..model.nodes.len()).rev().filter(|&id| model.nodes[id].role == Role::Directory) {
        gross[id] = parts(model, id).iter().map(|part| gross_of(part, &gross)).sum();
    }
    let is_split = |id: usize| {
        let node = &model.nodes[id];
        let is_whole = node.fate.is_whole() || node.children.is_empty();
        let has_both_signs = (change_of(node).abs() as f64) < gross[id] * (1.0 - LEAST_PART_TO_SPLIT);
        let is_dominant = |part: &Change| gross_of(part, &gross) >= DOMINANT_PART * gross[id];
        let is_worth_it = || {
            gross[id] >= LEAST_PART_TO_SPLIT * gross[start]
                && (has_both_signs || parts(model, id).iter().any(is_dominant))
        };
        gross[id] > 0.0 && !is_whole && (id == start || is_worth_it())
    };
    let mut pending = vec![Change { node: start, is_own_files: false, kb: change_of(&model.nodes[start]) }];
    let mut places = Vec::new();
    while let Some(part) = pending.pop() {
        if is_directory(&part) && is_split(part.node) {
            pending.extend(parts(model, part.node).into_iter().rev());
        } else if part.kb != 0 {
            places.push(part);
        }
    }
    places
}
