//! Reads the input, and the old scan if there is one, into extracts and the facts about them.

use std::ffi::OsString;

use super::distribute::{Distribution, Distributor, Rules, diff_error};
use super::facts::{Facts, OldScan};
use super::floors::Floors;
use super::importance::Wanted;
use super::moved::{self, OldPaths};
use super::vocabulary::Facet;
use crate::dirs::scan_line::{BEFORE, NEGATED, PRUNED, SELECT};
use crate::dirs::{Builder, Census, KeptTags, ReadOptions, Reader, Scan, Summary, Sums, widened};
use crate::filter::markup::legible;
use crate::filter::{Report, Result};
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
pub struct Input {
    pub wanted: Wanted,
    pub distribution: Distribution,
    pub facts: Facts,
    pub old_paths: OldPaths,
    /// The deepest directory that holds every file, if there is one.
    pub top: Option<String>,
}

impl Input {
    pub fn read(
        mut options: Options,
        split_tag: Option<&str>,
        files: Vec<OsString>,
        report: &Report,
    ) -> Result<Input> {
        options.read.required_tags.extend(split_tag.map(|tag| ("--split", tag.into())));
        let reader = Reader::new(&options.read, report);
        let wanted = Wanted::new(options.detail, options.outline);
        let rules = |old: Option<&Summary>, new: &Summary| {
            old.into_iter().chain([new]).try_for_each(refuse_diff)?;
            let (scope, naming_sizes) =
                (cold::Scope::of(new, &options.read), [Some(new), old].map(naming_size));
            Result::Ok(Rules { split_tag, scope, now: new.now, floors: Floors::default(), naming_sizes })
        };
        // Each scan is dropped after its walk, which frees its memory for the pages.
        let (distribution, old_paths, old, new) = match options.before.clone() {
            None => {
                let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
                let (scan, new) = reader.open_scan(files, builder, widened)?;
                let mut rules = rules(None, &new)?;
                // An outline has the top directory of each user, which can be anywhere and of any size.
                if split_tag.is_none() && wanted.directories == wanted.detailed {
                    rules.floors = Floors::of(&scan, wanted.detailed);
                }
                (scan.walk(Distributor::new(rules))?.distribution, OldPaths::default(), None, new)
            }
            Some(old_file) => {
                let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
                let (tree, [old, new]) =
                    reader.read_pair((old_file, files), builder, old_columns, new_columns)?;
                let distributor = Distributor::new(rules(Some(&old), &new)?);
                let builder = || Builder::with_limit(TREE_MEMORY / 2, None, report);
                let (both, old_paths) = moved::follow(Scan::Tree(tree), split_tag, builder)?;
                (both.walk(distributor)?.distribution, old_paths, Some(old), new)
            }
        };
        let top = new.census.top_of_files.as_deref().filter(|top| !top.is_empty()).map(legible);
        Ok(Input {
            wanted,
            distribution,
            old_paths,
            facts: facts(options.title, &new, old.as_ref(), report),
            top,
        })
    }
}

/// An older scan does not say from which size it names files, so any of its files may be unnamed.
fn naming_size(scan: Option<&Summary>) -> u64 {
    scan.map_or(0, |scan| scan.input_scan_lines.naming_sizes().last().copied().unwrap_or(u64::MAX))
}

/// The columns are those that a [`Distributor`] takes.
fn new_columns(sums: &Sums) -> [i128; moved::COLUMNS] {
    let [kb, files, bytes] = widened(sums);
    [kb, files, bytes, 0, 0, 0, 1]
}

fn old_columns(sums: &Sums) -> [i128; moved::COLUMNS] {
    let [kb, files, bytes] = widened(sums);
    [0, 0, 0, kb, files, bytes, 0]
}

fn refuse_diff(scan: &Summary) -> Result<()> {
    if scan.input_scan_lines.has(BEFORE) || scan.input_scan_lines.has(NEGATED) {
        Err(diff_error())
    } else {
        Ok(())
    }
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
        selection_months: new.months.clone(),
        pruning: new.scan_lines.describe(PRUNED),
        incomplete: report.incomplete_reason(),
        unlike_scans: old.map(|old| old.unlikeness(new).join("; ")).filter(|reasons| !reasons.is_empty()),
        cold_refusal: cold::refusal(new)
            .map(|reason| format!("This scan cannot tell what is cold: {reason}.")),
        cold_warnings: cold::warnings(new).iter().map(|reason| format!("Take care: {reason}.")).collect(),
        cold_note: cold::note(new).map(|reason| format!("Note that {reason}.")),
    }
}
