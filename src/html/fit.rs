//! Finds the most detailed page that is still small enough to mail.

use super::facts::Facts;
use super::{document, pack};
use crate::breakdown::condense::MOST_EXTENSIONS;
use crate::breakdown::gather::{ModelSource, PageLimits, TooManyCells, gather};
use crate::breakdown::importance::{Importance, Wanted};
use crate::breakdown::model::Model;
use crate::breakdown::vocabulary::Facet;
use crate::cli::Result;

/// Most mail servers take an attachment of this size.
pub const MOST_BYTES: usize = 8_000_000;

/// All but the breakdown may take this much. It has room for 100,000 directories with names of 20 bytes.
const MOST_OUTLINE_BYTES: usize = 6_400_000;
/// However few directories have a breakdown, the page names a file for each so many that it carries.
const DIRECTORIES_PER_FILE: usize = 20;

/// The first try names this many owners.
const MOST_OWNERS: usize = 4000;
/// While the page is too large, these are tried before any directory loses its breakdown.
const FIRST_FOLDS: [Fold; 2] = [(Facet::Kind, 24), (Facet::Owner, 200)];
/// These are tried before the page falls below [`LAST_RESORT_PART`] of the breakdowns that were asked for. Without them,
/// a scan in which 800 owners shared each of 200 areas got a page of 122 directories.
const LAST_FOLDS: [Fold; 3] = [(Facet::Kind, 10), (Facet::Owner, 50), (Facet::Owner, 12)];
const LAST_RESORT_PART: usize = 50;
/// Where each directory has its one owner, folding owners saves nothing, so they are all kept.
/// A fold is worth its loss if it leaves at most this part of the cells. Readers look for their own name, so
/// owners are dearer than extensions.
const WORTHWHILE_FOLD_OF_EXTENSIONS: f64 = 0.9;
const WORTHWHILE_FOLD_OF_OWNERS: f64 = 0.6;

/// Names only so many owners or kinds, and sums the rest as one.
type Fold = (Facet, usize);

/// How many cells of breakdown a model would have after the fold. Counting them is quicker than a walk.
fn cells_per_node_after((facet, named): Fold, model: &Model) -> f64 {
    let (facet, mut nodes, mut cells, mut folded) = (facet as usize, 0, 0, Vec::new());
    for node in model.nodes.iter().filter(|node| node.layer == 0) {
        folded.clear();
        folded.extend(node.cells.iter().map(|cell| cell.values));
        let is_rare = |values: &&mut [u32; 4]| model.values[facet][values[facet] as usize].rank >= named;
        folded.iter_mut().filter(is_rare).for_each(|values| values[facet] = u32::MAX);
        folded.sort_unstable();
        folded.dedup();
        (nodes, cells) = (nodes + 1, cells + folded.len());
    }
    cells as f64 / f64::from(nodes)
}

/// The limits after the fold, unless it would change nothing.
fn limits_after((facet, named): Fold, mut limits: PageLimits, ranking: &Importance) -> Option<PageLimits> {
    let (limit, ranked) = match facet {
        Facet::Owner => (&mut limits.owners, &ranking.owners),
        _ => (&mut limits.extensions, &ranking.extensions),
    };
    (named < std::mem::replace(limit, named).min(ranked.len())).then_some(limits)
}

/// A finished page of at most [`MOST_BYTES`], with the model that it was written from.
pub struct Page {
    pub html: Vec<u8>,
    pub model: Model,
    /// Whether it has fewer directories, breakdowns or files than were asked for.
    pub is_reduced: bool,
}

/// The outcome of a try that was too large.
struct Excess {
    /// The size of the breakdown as a multiple of the room that is left for it, or a guess at it.
    factor: f64,
    cells_per_node: f64,
    /// The size of all else, if the try got that far.
    outline_bytes: usize,
    model: Option<Box<Model>>,
}

/// Builds the page with at most the directories that are wanted.
pub fn page(source: &ModelSource, facts: &Facts, wanted: Wanted) -> Result<Page> {
    let ranking = &source.ranking;
    let most = PageLimits {
        directories: ranking.directories.len(),
        detailed: wanted.detailed.min(ranking.directories.len()),
        files: ranking.files.len(),
        owners: MOST_OWNERS,
        extensions: MOST_EXTENSIONS,
    };
    let try_with = |limits: PageLimits| -> Result<std::result::Result<Page, Excess>> {
        let model = match gather(source, limits)? {
            Ok(model) => model,
            Err(TooManyCells { cells_per_node }) => {
                return Ok(Err(Excess { factor: 3.0, cells_per_node, outline_bytes: 0, model: None }));
            }
        };
        let (data, breakdown_bytes) = pack::report(&model, facts);
        let html = document::page(&model, facts, &data);
        if html.len() <= MOST_BYTES {
            let counts = |limits: PageLimits| [limits.directories, limits.detailed, limits.files];
            return Ok(Ok(Page { html, model, is_reduced: counts(limits) != counts(most) }));
        }
        let outline_bytes = html.len() - breakdown_bytes;
        let factor = breakdown_bytes as f64 / (MOST_BYTES - outline_bytes.min(MOST_OUTLINE_BYTES)) as f64;
        let detailed =
            Vec::from_iter(model.nodes.iter().filter(|node| node.layer == 0).map(|node| node.cells.len()));
        let cells_per_node = detailed.iter().sum::<usize>() as f64 / detailed.len() as f64;
        Ok(Err(Excess { factor, cells_per_node, outline_bytes, model: Some(model.into()) }))
    };
    let (mut first_folds, mut last_folds) = (FIRST_FOLDS.iter(), LAST_FOLDS.iter());
    let mut limits = most;
    let mut outcome = try_with(limits)?;
    loop {
        let mut excess = match outcome {
            Ok(page) => return Ok(page),
            Err(excess) => excess,
        };
        let is_last_resort = fewer_breakdowns(limits, &excess) < most.detailed / LAST_RESORT_PART;
        let last_resorts = last_folds.by_ref().take(if is_last_resort { LAST_FOLDS.len() } else { 0 });
        let mut folds = first_folds.by_ref().chain(last_resorts);
        if excess.factor > 1.0
            && let Some((fold, folded)) =
                folds.find_map(|&fold| Some((fold, limits_after(fold, limits, ranking)?)))
        {
            let part = if fold.0 == Facet::Owner {
                WORTHWHILE_FOLD_OF_OWNERS
            } else {
                WORTHWHILE_FOLD_OF_EXTENSIONS
            };
            let is_worthwhile = |cells_after| cells_after <= part * excess.cells_per_node;
            if excess.model.as_ref().is_some_and(|model| !is_worthwhile(cells_per_node_after(fold, model))) {
                outcome = Err(excess);
                continue;
            }
            excess.model = None;
            match try_with(folded)? {
                Err(after) if !is_worthwhile(after.cells_per_node) => outcome = Err(excess),
                better => (limits, outcome) = (folded, better),
            }
            continue;
        }
        limits = tighter(limits, excess);
        outcome = try_with(limits)?;
    }
}

/// The largest nodes have the most cells, so the size falls more slowly than their number does.
fn fewer_breakdowns(limits: PageLimits, excess: &Excess) -> usize {
    (0.95 * limits.detailed as f64 / excess.factor.max(1.0).powf(1.3)) as usize
}

/// Lowers the limits of whichever is too large: the breakdown, the outline, or both.
fn tighter(mut limits: PageLimits, excess: Excess) -> PageLimits {
    let is_outline_too_large = excess.outline_bytes > MOST_OUTLINE_BYTES;
    if (if is_outline_too_large { limits.directories + limits.files } else { limits.detailed }) == 0 {
        // What is left is a few nodes at most, so with fewer values the page is sure to fit in the end.
        assert!(limits.owners + limits.extensions > 0, "an empty page is too large");
        (limits.owners, limits.extensions) = (limits.owners / 4, limits.extensions / 4);
    }
    if excess.factor > 1.0 {
        limits.detailed = fewer_breakdowns(limits, &excess);
    }
    let files = limits.files.min(limits.detailed.max(limits.directories / DIRECTORIES_PER_FILE));
    // The files that go with the breakdowns may make room enough.
    if is_outline_too_large && files == limits.files {
        let part = 0.97 * MOST_OUTLINE_BYTES as f64 / excess.outline_bytes as f64;
        [limits.directories, limits.files] =
            [limits.directories, files].map(|count| (count as f64 * part) as usize);
        limits.detailed = limits.detailed.min(limits.directories);
    }
    PageLimits { files: files.min(limits.files), ..limits }
}
