//! Packs a model as the data that `script/data.js` unpacks.
//!
//! Nodes and cells are each one text of [`PackedNumbers`].
//!
//! | text | numbers of each item |
//! |---|---|
//! | nodes, in tree order | depth; role and three flags; length of the name; number of cells; for a merged node its count; if flagged, three main owners; if flagged, coldness, sharing and fate as bits, and any shared use |
//! | cells, by layer and node | owner; kind, state and a flag; month; KB; FILES; BYTES; with an old scan, its three sums; if flagged, the three of tape |

use serde_json::json;

use super::facts::Facts;
use super::{figures, wording};
use crate::breakdown::extract::{OLD, TAPE};
use crate::breakdown::fate;
use crate::breakdown::model::{BreakdownCell, Model, NodeRole, PageNode, TOP};
use crate::breakdown::vocabulary::{AgeStarts, COLD_AGES, Facet, STATES, UNKNOWN_AGE, USUAL_COLD_AGE};
use crate::dirs::last_use::LastUse;
use crate::render::page::PackedNumbers;
use crate::text::calendar::Date;
use crate::text::escape::excerpt;

/// Most nodes have their parent's main owners and nothing to remark, so both are left out unless flagged.
fn push_node(out: &mut PackedNumbers, node: &PageNode, depth: usize, owners_above: [Option<u32>; 3]) {
    let has_owners = node.main_owners != owners_above;
    let is_shared = u32::from(node.verdict.shared_use.has_files());
    let remarks = u32::from(node.verdict.cold_ages) | is_shared << 3 | (node.fate as u32) << 4;
    out.push(depth as u64);
    out.push(
        node.role as u8
            | u8::from(node.verdict.hides_files) << 2
            | u8::from(has_owners) << 3
            | u8::from(remarks > 0) << 4,
    );
    out.push(node.name.encode_utf16().count() as u64);
    out.push(node.cells.len() as u64);
    if node.role == NodeRole::Merged {
        out.push(node.merged);
    }
    if has_owners {
        node.main_owners.iter().for_each(|owner| out.push(owner.map_or(0, |index| index + 1)));
    }
    if remarks > 0 {
        out.push(remarks);
    }
    match node.verdict.shared_use {
        LastUse::NoFiles => {}
        LastUse::In(month) => out.push(month.0 as u32),
        LastUse::Unknown => out.push(0_u8),
    }
}

fn push_cell(
    out: &mut PackedNumbers,
    cell: &BreakdownCell,
    last_owner: u32,
    newest_month: i32,
    has_old: bool,
) {
    let [owner, _age, kind, state] = cell.values;
    out.push_difference(owner.into(), last_owner.into());
    let has_tape = cell.totals[TAPE..] != [0; 3];
    out.push(2 * (kind * STATES.len() as u32 + state) + u32::from(has_tape));
    out.push(cell.used.map_or(0, |month| (newest_month + 1 - month.0) as u32));
    out.push(cell.totals[0]);
    out.push(cell.totals[1]);
    let sums = cell.totals.map(u128::cast_signed);
    out.push_difference(sums[2], sums[0] * 1024);
    if has_old {
        (0..OLD).for_each(|column| out.push_difference(sums[OLD + column], sums[column]));
    }
    if has_tape {
        cell.totals[TAPE..].iter().for_each(|&sum| out.push(sum));
    }
}

fn by_facet(value_for: impl Fn(Facet) -> serde_json::Value) -> serde_json::Value {
    Facet::ALL.into_iter().map(|facet| (facet.name(), value_for(facet))).collect()
}

/// The `ReportData` that `script/data.js` describes, and how many of its bytes are the cells of layer 0.
pub fn report(model: &Model, facts: &Facts) -> (serde_json::Value, usize) {
    let in_order = Vec::from_iter(model.walk(TOP, |_| true));
    let (mut names, mut nodes) = (String::new(), PackedNumbers::default());
    for &(id, depth) in &in_order {
        let node = &model.nodes[id];
        names += &node.name;
        push_node(
            &mut nodes,
            node,
            depth,
            if id == TOP { [None; 3] } else { model.nodes[node.parent].main_owners },
        );
    }
    let cells_of = |layer: usize| {
        let all = in_order.iter().map(|&(id, _)| &model.nodes[id]);
        all.filter(move |node| node.layer == layer).flat_map(|node| &node.cells)
    };
    let newest_month =
        (0..3).flat_map(cells_of).filter_map(|cell| cell.used).max().map_or(0, |month| month.0);
    let (mut cells, mut last_owner) = (PackedNumbers::default(), 0);
    let layer_ends = [0, 1, 2].map(|layer| {
        for cell in cells_of(layer) {
            push_cell(&mut cells, cell, last_owner, newest_month, facts.old.is_some());
            last_owner = cell.values[Facet::Owner as usize];
        }
        cells.0.len()
    });
    let start = model.start();
    let facet_names = |facets: &[Facet]| Vec::from_iter(facets.iter().map(|facet| facet.name()));
    // Without months the time may be the clock's, which would make each run's page differ.
    let now = if facts.has(Facet::Age) { facts.now } else { 0 };
    let ages = AgeStarts::at(now);
    let old_paths = in_order.iter().enumerate();
    let old_paths =
        old_paths.filter_map(|(index, node)| Some((index, model.nodes[node.0].old_path.as_deref()?)));
    let values_of = |facet| model.values[facet as usize].iter().map(|value| json!([value.key, value.label]));
    let words = facts.words;
    let data = json!({
        "names": names,
        "nodeCount": in_order.len(),
        "nodes": nodes.0,
        "cells": cells.0,
        "cellCounts": ([0, 1, 2].map(|layer| cells_of(layer).count())),
        "start": in_order.iter().position(|node| node.0 == start),
        "values": by_facet(|facet| values_of(facet).collect()),
        "facets": facet_names(&facts.facets),
        "rareOwners": model.rare_owners.map_or(-1, i64::from),
        "brokenDownOwners": model.broken_down_owners,
        "regularKinds": model.regular_kinds,
        "now": now,
        "newestMonth": newest_month,
        "ageStarts": ages.0.map(|month| month.0),
        "ageMonths": Vec::from_iter((0..=UNKNOWN_AGE).map(|age| ages.months_of(age.into()))),
        "coldAges": COLD_AGES.map(|age| (age.key, age.label, age.first_warm(now).0)),
        "usualColdAge": USUAL_COLD_AGE,
        "coldRefusal": facts.cold_refusal,
        "coldWarnings": facts.cold_warnings,
        "coldNote": facts.cold_note,
        "coldCaution": wording::COLD_CAUTION,
        "coldExplanation": wording::cold_explanation(model, facts),
        "coldBeyondPage": wording::cold_beyond_page(model),
        "useWords": [words.last_use, words.used, words.unused, words.read_or_written, words.in_use],
        "sharedWords": wording::shared(facts),
        "facetLeads": by_facet(|facet| wording::facet_lead(facet, model).into()),
        "isSplit": facts.subject.is_some(),
        "label": facts.label().map(|label| excerpt(label.as_bytes(), 100)),
        "scanDate": facts.scan_time.map(|time| Date::of(time).to_string()),
        "oldDate": facts.old.as_ref().and_then(|old| old.time).map(|time| Date::of(time).to_string()),
        "namesFiles": facts.names_files,
        "hasOld": facts.old.is_some(),
        "oldFacets": facet_names(facts.old.as_ref().map_or(&[], |old| &old.facets)),
        "oldPaths": Vec::from_iter(old_paths),
        "tapeParts": figures::TAPE_PARTS,
        "fateWords": fate::WORDS,
    });
    (data, layer_ends[0])
}
