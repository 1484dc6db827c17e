//! The data from which the script draws any zoom. `frames.js` reads it.
//!
//! A file may carry 100,000 frames, so they are packed. `names` and `fills` hold each name and colour once,
//! in order of first use; `names` is an element of its own. `rows` is a text of [`PackedNumbers`] with a row for each frame, and each frame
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

use hashbrown::HashMap;
use serde_json::{Value, json};

use super::changes::{self, is_lost, loss_heading};
use super::count::ONE;
use super::header::Header;
use super::look::{LABEL_PADDING, Look, MARGIN, MinWidth};
use super::name::{method_start, shown, split_annotation};
use super::palette::{Palette, Rgb};
use super::scene::Frame;
use super::tree::{FrameTree, ROOT};
use crate::cli::{Output, Result};
use crate::render::page::{self, PackedNumbers};

/// The `Settings` of `frames.js`. `rows` is the number of rows in the plain picture.
pub fn settings(tree: &FrameTree, frames: &[Frame], look: &Look, header: &Header, rows: usize) -> Value {
    let legend = Vec::from_iter(header.legend.iter().map(|(colour, meaning)| (colour.to_string(), meaning)));
    let (min_pixels, min_share) = match look.min_width {
        MinWidth::Pixels(pixels) => (pixels, 0.0),
        MinWidth::Percent(_) => (0.0, look.min_share()),
    };
    let lost_in_scene = frames.iter().filter(|frame| is_lost(tree, frame.node)).count();
    let lost_in_tree = tree.nodes_above_root().filter(|&node| is_lost(tree, node)).count();
    json!({
        "title": look.title,
        "subtitle": look.subtitle,
        "scope": header.scope,
        "transfers": header.transfers,
        "banner": header.banner,
        "legend": legend,
        "nameType": look.name_type,
        "unit": look.unit.name,
        "unitBytes": look.unit.bytes,
        "margin": MARGIN,
        "padding": LABEL_PADDING,
        "fixedWidth": look.has_fixed_width.then_some(look.width),
        "rows": rows,
        "rowHeight": look.row_height,
        "hasFixedRowHeight": look.has_fixed_row_height,
        "fontSize": look.font_size,
        "minPixels": min_pixels,
        "minShare": min_share,
        "isInverted": look.is_inverted,
        "isReversed": look.is_reversed,
        "isDifferential": tree.old_count(ROOT).is_some(),
        "wasPruned": tree.was_pruned(),
        "lossHeading": loss_heading(tree),
        "hasEveryLoss": lost_in_scene == lost_in_tree && !tree.lacks_subtrees(),
    })
}

/// Writes the frames of a scene, packed as the top of this file describes.
pub fn write_frames(
    out: &mut Output,
    tree: &FrameTree,
    frames: &[Frame],
    fills: &[Rgb],
    palette: Palette,
) -> Result<()> {
    let counts_of = |frame: &Frame| {
        [tree.count(frame.node), frame.left_out, tree.old_count(frame.node).unwrap_or(0), frame.gap]
    };
    let (mut decimals, mut step) = (0u32, ONE);
    for count in frames.iter().flat_map(counts_of) {
        while count % step != 0 {
            (decimals, step) = (decimals + 1, step / 10);
        }
    }

    let (mut name_numbers, mut fill_numbers) = (HashMap::new(), HashMap::new());
    let (mut names, mut colours, mut rows) = (Vec::new(), Vec::new(), PackedNumbers::default());
    for ((frame, &fill), listing) in frames.iter().zip(fills).zip(changes::listings(tree, frames)) {
        let name = tree.name(frame.node);
        let (bare, method_start) = (split_annotation(name).0, method_start(name, palette));
        let name = reference_to(bare, &mut name_numbers, || names.push(shown(bare)));
        let fill = reference_to(fill, &mut fill_numbers, || colours.push(fill.to_string()));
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
    page::write_data(out, "names", &names)?;
    page::write_data(
        out,
        "frames",
        &json!({"decimals": decimals, "frameCount": frames.len(), "rows": rows.0, "fills": colours}),
    )
}

/// The value's number, from 1, or 0 at its first use.
fn reference_to<T: Eq + Hash>(
    value: T,
    numbers: &mut HashMap<T, usize>,
    at_first_use: impl FnOnce(),
) -> usize {
    let next = numbers.len() + 1;
    let number = *numbers.entry(value).or_insert(next);
    if number < next {
        return number;
    }
    at_first_use();
    0
}
