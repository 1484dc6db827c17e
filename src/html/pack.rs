//! Packs a model as the data that `script/data.js` unpacks.
//!
//! Nodes and cells are each one text of numbers. A number is written in base 32, lowest digit first, with
//! the letters of Base64; the upper 32 letters say that more digits follow. Where a number is usually
//! close to another, only the difference is written.
//!
//! | text | numbers of each item |
//! |---|---|
//! | nodes, in tree order | depth; role, hidden files and coldness as bits; for a merged node its count, or for a cold one its last use; three main owners; the number of cells |
//! | cells, by node | owner; kind and state; month; KB; FILES; BYTES; with an old scan, its three sums |

use super::extract::OLD;
use super::facts::Facts;
use super::model::{Cell, Model, Node, Role, TOP};
use super::vocabulary::{AgeStarts, COLD_AGES, Facet, USUAL_COLD_AGE, Value};
use crate::page::json::{Object, ToJson};

/// A text of packed numbers.
#[derive(Default)]
struct Numbers(String);

impl Numbers {
    fn push(&mut self, number: impl Into<u128>) {
        const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let mut rest = number.into();
        while rest >= 32 {
            self.0.push(LETTERS[32 + (rest % 32) as usize].into());
            rest /= 32;
        }
        self.0.push(LETTERS[rest as usize].into());
    }

    /// The differences 0, -1, 1, -2 and so on are written as 0, 1, 2, 3.
    fn push_difference(&mut self, number: u128, base: u128) {
        self.push(if number >= base { 2 * (number - base) } else { 2 * (base - number) - 1 });
    }

    fn push_node(&mut self, node: &Node, depth: usize) {
        self.push(depth as u64);
        self.push(node.role as u8 | u8::from(node.hides_files) << 2 | node.coldness << 3);
        if node.role == Role::Merged {
            self.push(node.merged);
        } else if node.coldness > 0 {
            self.push(node.cold_since.map_or(0, |month| month.0 as u32));
        }
        node.main_owners.iter().for_each(|owner| self.push(owner.map_or(0, |index| index + 1)));
        self.push(node.cells.len() as u64);
    }

    fn push_cell(&mut self, cell: &Cell, last_owner: u32, newest_month: i32, has_old: bool) {
        let [owner, _age, kind, state] = cell.values;
        self.push_difference(owner.into(), last_owner.into());
        self.push(kind << 2 | state);
        self.push(cell.used.map_or(0, |month| (newest_month + 1 - month.0) as u32));
        let [kb, files, bytes, ..] = cell.totals;
        self.push(kb);
        self.push(files);
        self.push_difference(bytes, kb * 1024);
        if has_old {
            (0..OLD).for_each(|column| self.push_difference(cell.totals[OLD + column], cell.totals[column]));
        }
    }
}

impl ToJson for Value {
    fn push_json(&self, out: &mut Vec<u8>) {
        (&self.key, &self.label).push_json(out);
    }
}

/// The `ReportData` that `script/data.js` describes.
pub fn report(model: &Model, facts: &Facts) -> Object {
    let months = model.nodes.iter().flat_map(|node| &node.cells).filter_map(|cell| cell.used);
    let newest_month = months.max().map_or(0, |month| month.0);
    let (mut names, mut nodes, mut cells) = (Vec::new(), Numbers::default(), Numbers::default());
    let (start, mut start_index, mut last_owner) = (model.start(), 0, 0);
    for (id, depth) in model.walk(TOP, |_| true) {
        let node = &model.nodes[id];
        if id == start {
            start_index = names.len();
        }
        names.push(&node.name);
        nodes.push_node(node, depth);
        for cell in &node.cells {
            cells.push_cell(cell, last_owner, newest_month, facts.old.is_some());
            last_owner = cell.values[Facet::Owner as usize];
        }
    }
    let values = (Facet::ALL.iter().zip(&model.values))
        .fold(Object::new(), |object, (facet, values)| object.with(facet.name(), values));
    let facet_names = |facets: &[Facet]| Vec::from_iter(facets.iter().map(|facet| facet.name()));
    // Without months the time may be the clock's, which would make each run's page differ.
    let now = if facts.has(Facet::Age) { facts.now } else { 0 };
    Object::new()
        .with("names", names)
        .with("nodes", nodes.0)
        .with("cells", cells.0)
        .with("cellCount", model.cell_count())
        .with("start", start_index)
        .with("values", values)
        .with("facets", facet_names(&facts.facets))
        .with("rareOwners", model.rare_owners.map_or(-1, i64::from))
        .with("regularKinds", model.regular_kinds)
        .with("now", now)
        .with("newestMonth", newest_month)
        .with("ageStarts", AgeStarts::at(now).0.map(|month| month.0))
        .with("coldAges", COLD_AGES.map(|age| (age.key, age.label)))
        .with("usualColdAge", USUAL_COLD_AGE)
        .with("coldRefusal", &facts.cold_refusal)
        .with("coldWarning", &facts.cold_warning)
        .with("namesFiles", facts.names_files)
        .with("hasOld", facts.old.is_some())
        .with("oldFacets", facet_names(facts.old.as_ref().map_or(&[], |old| &old.facets)))
        .with("goneWord", facts.gone_word())
}
