//! Reads the input, and the old scan if there is one, into extracts and the facts about them.

use std::ffi::OsString;

use super::distribute::{Distribution, Distributor};
use super::facts::{Facts, OldScan};
use super::vocabulary::Facet;
use crate::dirs::scan_line::{BEFORE, NEGATED, PRUNED, SELECT};
use crate::dirs::{Builder, Census, KeptTags, ReadOptions, Reader, Summary, Sums, Tree, widened};
use crate::filter::markup::legible;
use crate::filter::{Error, Report, Result};
use crate::rank::{cold, owner};

/// Past this many bytes, the summed lines go to disk. It leaves room for a page's cells within 2 GB.
const TREE_MEMORY: u64 = 1 << 30;

const SHOWN_TAGS: &[&str] = &["ext", "file", "fileset", "state", "type", "uid", "used", "user"];

/// The options that hold for one page and for `--split` alike.
pub struct Options {
    pub read: ReadOptions,
    pub title: Option<String>,
    pub before: Option<OsString>,
    /// `--detail` and `--outline`.
    pub detail: Option<usize>,
    pub outline: Option<usize>,
}

impl Default for Options {
    fn default() -> Options {
        let mut read = ReadOptions::keeping(KeptTags::Only(SHOWN_TAGS));
        read.keeps_left_out_lines = true;
        Options { read, title: None, before: None, detail: None, outline: None }
    }
}

/// All that is kept of the input once it has been read.
pub struct Scan {
    pub distribution: Distribution,
    pub facts: Facts,
    /// The deepest directory that holds every file, if there is one.
    pub top: Option<String>,
}

impl Scan {
    pub fn read(
        mut options: Options,
        split_tag: Option<&str>,
        files: Vec<OsString>,
        report: &Report,
    ) -> Result<Scan> {
        options.read.required_tags.extend(split_tag.map(|tag| ("--split", tag.into())));
        let reader = Reader::new(&options.read, report);
        let distributor =
            |new: &Summary| Distributor::new(split_tag, cold::Scope::of(new, &options.read), new.now);
        let (distribution, old, new) = match options.before.clone() {
            None => {
                let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
                let (tree, new) = reader.read_tree(files, builder, widened)?;
                refuse_diff(&new)?;
                (deal_out(tree, distributor(&new))?, None, new)
            }
            Some(old_file) => {
                let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
                let (tree, [old, new]) =
                    reader.read_pair((old_file, files), builder, old_columns, new_columns)?;
                [&old, &new].into_iter().try_for_each(refuse_diff)?;
                (deal_out(tree, distributor(&new))?, Some(old), new)
            }
        };
        let top = new.census.top_of_files.as_deref().filter(|top| !top.is_empty()).map(legible);
        Ok(Scan { distribution, facts: facts(options.title, &new, old.as_ref(), report), top })
    }
}

/// With an old scan, a seventh column counts the new scan's lines. A line that the selection left out has
/// sums of zero, and would otherwise look like one that only the old scan has.
fn new_columns(sums: &Sums) -> [i128; 7] {
    let [kb, files, bytes] = widened(sums);
    [kb, files, bytes, 0, 0, 0, 1]
}

fn old_columns(sums: &Sums) -> [i128; 7] {
    let [kb, files, bytes] = widened(sums);
    [0, 0, 0, kb, files, bytes, 0]
}

/// `N` is 3 or 7. The tree is dropped afterwards, which frees its memory for the pages.
fn deal_out<const N: usize>(tree: Tree<N>, mut distributor: Distributor) -> Result<Distribution> {
    tree.walk(|node| {
        let (tags, values) = (node.tags(), node.own.values);
        if tags.is_none() {
            distributor.enter(node.depth, node.frame)?;
        }
        if !node.own.listed {
            return Ok(());
        }
        if values.iter().any(|&value| value < 0) {
            return Err(diff_error());
        }
        let totals = std::array::from_fn(|column| values.get(column).map_or(0, |&value| value as u128));
        distributor.add_line(tags.unwrap_or_default(), totals, values.get(6) != Some(&0))
    })?;
    distributor.finish()
}

fn refuse_diff(scan: &Summary) -> Result<()> {
    if scan.input_scan_lines.has(BEFORE) || scan.input_scan_lines.has(NEGATED) {
        Err(diff_error())
    } else {
        Ok(())
    }
}

fn diff_error() -> Error {
    Error::Failed(
        "the input is a diff, which has no sizes to draw; give both scans, as in dir2html --before OLD NEW"
            .into(),
    )
}

fn facets_of(census: &Census) -> Vec<Facet> {
    let has = |facet: &Facet| match facet {
        Facet::Owner => owner::is_known(census),
        Facet::Age => census.has_tag("used"),
        Facet::Kind => census.has_tag("ext"),
        Facet::State => census.has_tag("state"),
    };
    Facet::ALL.into_iter().filter(has).collect()
}

fn facts(title: Option<String>, new: &Summary, old: Option<&Summary>, report: &Report) -> Facts {
    let facets = facets_of(&new.census);
    Facts {
        title,
        subject: None,
        scan_time: new.scan_lines.earliest_time(),
        now: new.now,
        // A scan without large files has no tag `file`, and the page must not tell whether others have some.
        names_files: !facets.is_empty() || new.census.has_tag("file"),
        facets,
        old: old.map(|old| OldScan { time: old.scan_lines.earliest_time(), facets: facets_of(&old.census) }),
        selection: new.scan_lines.describe(SELECT),
        pruning: new.scan_lines.describe(PRUNED),
        incomplete: report.incomplete_reason(),
        unlike_scans: old.map(|old| old.unlikeness(new).join("; ")).filter(|reasons| !reasons.is_empty()),
        cold_refusal: cold::refusal(new)
            .map(|reason| format!("This scan cannot tell what is cold: {reason}.")),
        cold_warnings: cold::warnings(new).iter().map(|reason| format!("Take care: {reason}.")).collect(),
    }
}
