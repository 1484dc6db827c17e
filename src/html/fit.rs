//! Finds the most detailed page that is still small enough to mail.

use super::document;
use super::facts::Facts;
use super::gather::{Limits, Source, gather};
use super::model::Model;
use crate::filter::Result;

/// Most mail servers take an attachment of this size.
pub const MOST_BYTES: usize = 8_000_000;

/// The first try names this many owners and extensions.
const OWNERS: usize = 4000;
const EXTENSIONS: usize = 200;
/// While the page is too large, these go before any directory does.
const FEWER_EXTENSIONS: usize = 24;
const FEWER_OWNERS: usize = 200;
/// Where each directory has its one owner, folding owners saves nothing, so they are all kept.
/// Folding is worth its loss if it leaves at most this part of the cells.
const WORTHWHILE_FOLDING: f64 = 0.9;

/// A finished page of at most [`MOST_BYTES`], with the model that it was written from.
pub struct Page {
    pub html: Vec<u8>,
    pub model: Model,
    /// Whether it carries fewer directories or files than were asked for.
    pub is_reduced: bool,
}

/// The outcome of a try that was too large.
struct Excess {
    /// The size as a multiple of the limit, or a guess at it.
    factor: f64,
    cells_per_node: f64,
}

/// Builds the page with at most `detail` directories.
pub fn page(source: &Source, facts: &Facts, detail: usize) -> Result<Page> {
    let ranking = &source.ranking;
    let wanted = detail.min(ranking.directories.len().max(ranking.files.len()));
    let try_with = |limits: Limits| -> Result<std::result::Result<Page, Excess>> {
        let model = match gather(source, limits)? {
            Ok(model) => model,
            Err(too_many) => return Ok(Err(Excess { factor: 3.0, cells_per_node: too_many.cells_per_node })),
        };
        let html = document::page(&model, facts);
        let factor = html.len() as f64 / MOST_BYTES as f64;
        let cells_per_node = model.cell_count() as f64 / model.nodes.len() as f64;
        let page = Page { html, model, is_reduced: limits.nodes < wanted };
        Ok(if factor <= 1.0 { Ok(page) } else { Err(Excess { factor, cells_per_node }) })
    };
    let mut limits = Limits { nodes: wanted, owners: OWNERS, extensions: EXTENSIONS };
    let mut may_fold_owners = ranking.owners.len() > FEWER_OWNERS;
    loop {
        let excess = match try_with(limits)? {
            Ok(page) => return Ok(page),
            Err(excess) => excess,
        };
        if limits.extensions.min(ranking.extensions.len()) > FEWER_EXTENSIONS {
            limits.extensions = FEWER_EXTENSIONS;
            continue;
        }
        if std::mem::take(&mut may_fold_owners) {
            let folded = Limits { owners: FEWER_OWNERS, ..limits };
            match try_with(folded)? {
                Ok(page) => return Ok(page),
                Err(after) if after.cells_per_node <= WORTHWHILE_FOLDING * excess.cells_per_node => {
                    limits = Limits { nodes: fewer_nodes(limits.nodes, &after), ..folded };
                    continue;
                }
                Err(_) => {}
            }
        }
        if limits.nodes == 0 {
            // Only names of enormous length get this far. With none of them, the page is sure to fit.
            assert!(limits.owners + limits.extensions > 0, "an empty page is too large");
            (limits.owners, limits.extensions) = (limits.owners / 4, limits.extensions / 4);
        }
        limits.nodes = fewer_nodes(limits.nodes, &excess);
    }
}

/// The largest nodes have the most cells, so the size falls more slowly than their number does.
fn fewer_nodes(nodes: usize, excess: &Excess) -> usize {
    (0.95 * nodes as f64 / excess.factor.powf(1.3)) as usize
}
