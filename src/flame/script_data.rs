//! The data from which the script draws any zoom. `frames.js` reads it.
//!
//! A file may carry 100,000 frames, so they are packed. `names` and `fills` hold each name and colour once,
//! in order of first use. `rows` is a text of [`PackedNumbers`] with a row for each frame, and each frame
//! comes before its subtree. A row has these numbers:
//!
//! | column | meaning |
//! |---|---|
//! | depth | 0 for the root |
//! | fill, name | an index into `fills` or `names`, from 1; 0 means the first entry not yet used |
//! | count, left out, old count, gap | as in [`Frame`], in multiples of ten to the minus `decimals` |
//! | method start | see [`method_start`] |
//! | listed from, listed until, own from | as in [`changes::ListedZooms`]; the last is 1 more, or 0 for none |
//! | is lost | 1 or 0; see [`is_lost`] |
//!
//! The columns that are mostly zero come last. Zeros at the end are left out, so a row starts with its length.

use std::hash::Hash;

use hashbrown::hash_map::{Entry, HashMap};

use super::changes::{self, is_lost, loss_heading};
use super::count::ONE;
use super::header::Header;
use super::look::{LABEL_PADDING, Look, MARGIN, MinWidth};
use super::name::{method_start, shown, split_annotation};
use super::palette::{Palette, Rgb};
use super::scene::Frame;
use super::tree::{FrameTree, ROOT};
use crate::render::json::Object;
use crate::render::page::PackedNumbers;

/// The `Settings` of `frames.js`. `rows` is the number of rows in the plain picture.
pub fn settings(tree: &FrameTree, frames: &[Frame], look: &Look, header: &Header, rows: usize) -> Object {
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
        .with("scope", &header.scope)
        .with("transfers", &header.transfers)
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
        .with("lossHeading", loss_heading(tree))
        .with("hasEveryLoss", lost_in_scene == lost_in_tree && !tree.lacks_subtrees())
}

/// The frames of a scene, packed as the top of this file describes.
pub fn frames(tree: &FrameTree, frames: &[Frame], fills: &[Rgb], palette: Palette) -> Object {
    let counts_of = |frame: &Frame| {
        [tree.count(frame.node), frame.left_out, tree.old_count(frame.node).unwrap_or(0), frame.gap]
    };
    let (mut decimals, mut step) = (0u32, ONE);
    for count in frames.iter().flat_map(counts_of) {
        while count % step != 0 {
            (decimals, step) = (decimals + 1, step / 10);
        }
    }

    let (mut name_table, mut fill_table) = (Distinct::new(), Distinct::new());
    let mut rows = PackedNumbers::default();
    for ((frame, &fill), listing) in frames.iter().zip(fills).zip(changes::listings(tree, frames)) {
        let name = tree.name(frame.node);
        let (fill, method_start) = (fill_table.reference_to(fill), method_start(name, palette));
        let name = name_table.reference_to(split_annotation(name).0);
        let [depth, fill, name, method_start] =
            [frame.depth, fill, name, method_start].map(|number| number as u128);
        let [count, left_out, old_count, gap] = counts_of(frame).map(|count| count / step);
        let listed = [listing.whole.start, listing.whole.end, listing.own_from.map_or(0, |depth| depth + 1)];
        let [listed_from, listed_until, own_from] = listed.map(|number| number as u128);
        let is_lost = is_lost(tree, frame.node).into();
        let row = [
            depth,
            fill,
            count,
            left_out,
            name,
            old_count,
            listed_from,
            listed_until,
            own_from,
            is_lost,
            gap,
            method_start,
        ];
        let length = row.iter().rposition(|&number| number > 0).map_or(0, |last| last + 1);
        rows.push(length as u64);
        row[..length].iter().for_each(|&number| rows.push(number));
    }
    Object::new()
        .with("decimals", decimals)
        .with("frameCount", frames.len())
        .with("rows", rows.0)
        .with("names", Vec::from_iter(name_table.rows.into_iter().map(shown)))
        .with("fills", Vec::from_iter(fill_table.rows.iter().map(Rgb::to_string)))
}

/// Distinct values, in order of first use.
struct Distinct<T> {
    rows: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Copy + Eq + Hash> Distinct<T> {
    fn new() -> Self {
        Distinct { rows: Vec::new(), numbers: HashMap::new() }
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
