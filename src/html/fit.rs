//! Finds the most detailed page that is still small enough to mail.

use super::document;
use super::facts::Facts;
use super::gather::{Limits, Source, gather};
use super::importance::Ranking;
use super::model::Model;
use crate::filter::Result;

/// Most mail servers take an attachment of this size.
pub const MOST_BYTES: usize = 8_000_000;

/// The first try names this many owners and extensions.
const OWNERS: usize = 4000;
const EXTENSIONS: usize = 200;
/// While the page is too large, these are tried before any directory goes.
const FIRST_FOLDS: [Fold; 2] = [Fold::Extensions(24), Fold::Owners(200)];
/// These are tried before the page falls below a tenth of the directories that were asked for. Without them,
/// a scan in which 800 owners shared each of 200 areas got a page of 122 directories.
const LAST_FOLDS: [Fold; 3] = [Fold::Extensions(10), Fold::Owners(50), Fold::Owners(12)];
/// Where each directory has its one owner, folding owners saves nothing, so they are all kept.
/// A fold is worth its loss if it leaves at most this part of the cells.
const WORTHWHILE_FOLD: f64 = 0.9;

/// Names only so many values, and sums the rest as one.
#[derive(Clone, Copy)]
enum Fold {
    Extensions(usize),
    Owners(usize),
}

impl Fold {
    /// The limits after the fold, unless it would change nothing.
    fn apply(self, limits: Limits, ranking: &Ranking) -> Option<Limits> {
        match self {
            Fold::Extensions(extensions) => (extensions < limits.extensions.min(ranking.extensions.len()))
                .then_some(Limits { extensions, ..limits }),
            Fold::Owners(owners) => {
                (owners < limits.owners.min(ranking.owners.len())).then_some(Limits { owners, ..limits })
            }
        }
    }
}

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
    let (mut first_folds, mut last_folds) = (FIRST_FOLDS.iter(), LAST_FOLDS.iter());
    let mut outcome = try_with(limits)?;
    loop {
        let excess = match outcome {
            Ok(page) => return Ok(page),
            Err(excess) => excess,
        };
        let is_last_resort = fewer_nodes(limits.nodes, &excess) < wanted / 10;
        let last_resorts = last_folds.by_ref().take(if is_last_resort { LAST_FOLDS.len() } else { 0 });
        if let Some(folded) =
            first_folds.by_ref().chain(last_resorts).find_map(|fold| fold.apply(limits, ranking))
        {
            match try_with(folded)? {
                Err(after) if after.cells_per_node > WORTHWHILE_FOLD * excess.cells_per_node => {
                    outcome = Err(excess)
                }
                better => (limits, outcome) = (folded, better),
            }
            continue;
        }
        if limits.nodes == 0 {
            // Only names of enormous length get this far. With none of them, the page is sure to fit.
            assert!(limits.owners + limits.extensions > 0, "an empty page is too large");
            (limits.owners, limits.extensions) = (limits.owners / 4, limits.extensions / 4);
        }
        limits.nodes = fewer_nodes(limits.nodes, &excess);
        outcome = try_with(limits)?;
    }
}

/// The largest nodes have the most cells, so the size falls more slowly than their number does.
fn fewer_nodes(nodes: usize, excess: &Excess) -> usize {
    (0.95 * nodes as f64 / excess.factor.powf(1.3)) as usize
}
