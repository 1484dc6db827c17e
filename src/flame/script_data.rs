//! The data from which the script draws any zoom. `frames.js` reads it.
//!
//! A file may carry 100,000 frames, so they are packed. `names` and `fills` hold each name and colour once,
//! in order of first use. `rows` is a string with one row for each frame, joined by commas, and each frame
//! comes before its subtree. A row has these numbers, joined by spaces:
//!
//! | column | meaning |
//! |---|---|
//! | depth | 0 for the root |
//! | fill, name | an index into `fills` or `names`, from 1; 0 means the first entry not yet used |
//! | count, left out, old count, gap | as in [`Frame`], in multiples of ten to the minus `decimals` |
//! | method start | see [`method_start`] |
//! | listed from, listed until, own from | as in [`changes::Listing`]; the last is 1 more, or 0 for none |
//! | is lost | 1 or 0; see [`is_lost`] |
//!
//! Numbers are in base 64 with the digits `?` to `~`. A zero is written as nothing, and the columns that are
//! mostly zero come last, so that their spaces can be dropped too.

use std::hash::Hash;

use hashbrown::hash_map::{Entry, HashMap};

use super::changes;
use super::code_kind::split_annotation;
use super::count::ONE;
use super::header::Header;
use super::look::{LABEL_PADDING, Look, MARGIN, MinWidth};
use super::losses::{self, is_lost};
use super::name::{method_start, shown};
use super::palette::{Palette, Rgb};
use super::scene::Frame;
use super::tree::{ROOT, Tree};
use crate::render::json::Object;

/// The `Settings` of `frames.js`. `rows` is the number of rows in the plain picture.
pub fn settings(tree: &Tree, frames: &[Frame], look: &Look, header: &Header, rows: usize) -> Object {
    let legend = Vec::from_iter(header.legend.iter().map(|(colour, meaning)| (colour.to_string(), meaning)));
    let (min_pixels, min_share) = match look.min_width {
        MinWidth::Pixels(pixels) => (pixels, 0.0),
        MinWidth::Percent(_) => (0.0, look.min_share()),
    };
    let lost_in_scene = frames.iter().filter(|frame| is_lost(tree, frame.node)).count();
    let lost_in_tree = tree.nodes_above_root().filter(|&node| is_lost(tree, node)).count();
    Object::new()
        .with("title", &look.title)
        .with("subtitle", &look.subtitle)
        .with("banner", &header.banner)
        .with("legend", legend)
        .with("nameType", &look.name_type)
        .with("unit", &look.unit.name)
        .with("unitBytes", look.unit.bytes)
        .with("margin", MARGIN)
        .with("padding", LABEL_PADDING)
        .with("fixedWidth", look.has_fixed_width.then_some(look.width))
        .with("rows", rows)
        .with("rowHeight", look.row_height)
        .with("hasFixedRowHeight", look.has_fixed_row_height)
        .with("fontSize", look.font_size)
        .with("minPixels", min_pixels)
        .with("minShare", min_share)
        .with("isInverted", look.is_inverted)
        .with("isReversed", look.is_reversed)
        .with("isDifferential", tree.old_count(ROOT).is_some())
        .with("wasPruned", tree.was_pruned)
        .with("lossHeading", losses::heading(tree))
        .with("hasEveryLoss", lost_in_scene == lost_in_tree && !tree.lacks_subtrees())
}

/// The frames of a scene, packed as the top of this file describes.
pub fn frames(tree: &Tree, frames: &[Frame], fills: &[Rgb], palette: Palette) -> Object {
    let counts_of = |frame: &Frame| {
        [tree.count(frame.node), frame.left_out, tree.old_count(frame.node).unwrap_or(0), frame.gap]
    };
    let (mut decimals, mut step) = (0u32, ONE);
    for count in frames.iter().flat_map(counts_of) {
        while count % step != 0 {
            (decimals, step) = (decimals + 1, step / 10);
        }
    }

    let (mut name_table, mut fill_table) = (Table::new(), Table::new());
    let mut rows = Vec::new();
    for ((frame, &fill), listing) in frames.iter().zip(fills).zip(changes::listings(tree, frames)) {
        let name = tree.name(frame.node);
        let (fill, method_start) = (fill_table.reference_to(fill), method_start(name, palette));
        let name = name_table.reference_to(split_annotation(name).0);
        let [depth, fill, name, method_start] =
            [frame.depth, fill, name, method_start].map(|number| number as u128);
        let [count, left_out, old_count, gap] = counts_of(frame).map(|count| count / step);
        let listed = [listing.whole.start, listing.whole.end, listing.own_from.map_or(0, |depth| depth + 1)];
        let usual = [depth, fill, count, left_out, name, old_count, gap, method_start];
        let is_lost = is_lost(tree, frame.node).into();
        for number in usual.into_iter().chain(listed.map(|number| number as u128)).chain([is_lost]) {
            push_base_64(&mut rows, number);
            rows.push(b' ');
        }
        while rows.pop_if(|last| *last == b' ').is_some() {}
        rows.push(b',');
    }
    rows.pop();
    Object::new()
        .with("decimals", decimals)
        .with("rows", String::from_utf8(rows).expect("the digits are ASCII"))
        .with("names", Vec::from_iter(name_table.rows.into_iter().map(shown)))
        .with("fills", Vec::from_iter(fill_table.rows.iter().map(Rgb::to_string)))
}

fn push_base_64(out: &mut Vec<u8>, mut number: u128) {
    let start = out.len();
    while number > 0 {
        out.push(b'?' + (number % 64) as u8);
        number /= 64;
    }
    out[start..].reverse();
}

/// Distinct values, in order of first use.
struct Table<T> {
    rows: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Copy + Eq + Hash> Table<T> {
    fn new() -> Self {
        Table { rows: Vec::new(), numbers: HashMap::new() }
    }

    /// The value's number, from 1, or 0 if this is its first use.
    fn reference_to(&mut self, value: T) -> usize {
        match self.numbers.entry(value) {
            Entry::Occupied(number) => *number.get(),
            Entry::Vacant(number) => {
                self.rows.push(value);
                number.insert(self.rows.len());
                0
            }
        }
    }
}
