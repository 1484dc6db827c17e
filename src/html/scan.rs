//! Reads the input, and the old scan if there is one, into extracts and the facts about them.

use std::ffi::OsString;

use super::distribute::{Distribution, Distributor, Rules, diff_error};
use super::facts::{Facts, OldScan};
use super::floors::Floors;
use super::importance::Wanted;
use super::moved::{self, OldPaths};
use super::options::Options;
use super::vocabulary::Facet;
use crate::cli::{Report, Result};
use crate::dirs::scan_line::{BEFORE, NEGATED, PRUNED, SELECT};
use crate::dirs::{Census, Sums, widened};
use crate::quota::{self, Assessment, Quotas};
use crate::rank::{cold, owner};
use crate::render::markup::legible;
use crate::scan::{Reader, Scan, Summary};
use crate::sum::Builder;

/// Past this many bytes, the summed lines go to disk. It leaves room for a page's cells within 2 GB.
const TREE_MEMORY: u64 = 1 << 30;

/// All that is kept of the input once it has been read.
pub struct Input {
    pub wanted: Wanted,
    pub distribution: Distribution,
    pub facts: Facts,
    pub old_paths: OldPaths,
    pub assessment: Option<Assessment>,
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
        let quotas = options.read_quotas(split_tag, &files, report)?;
        let request = Request { options: &options, split_tag, quotas, report };
        let reader = Reader::new(&options.read, report);
        let Some(old_file) = options.before.clone() else {
            let (scan, new) =
                reader.open_scan(files, Builder::with_limit(TREE_MEMORY, None, report)?, widened)?;
            refuse_diff(&new)?;
            return request.walk(scan, |sums| Some(*sums), None, &new);
        };
        let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
        let (tree, [old, new]) = reader.read_pair((old_file, files), builder, old_columns, new_columns)?;
        [&old, &new].into_iter().try_for_each(refuse_diff)?;
        let builder = || Builder::with_limit(TREE_MEMORY / 2, None, report);
        let (both, old_paths) = moved::follow(Scan::Tree(tree), split_tag, builder)?;
        Ok(Input { old_paths, ..request.walk(both, new_sums, Some(&old), &new)? })
    }
}

/// What the command line asks for.
struct Request<'a> {
    options: &'a Options,
    split_tag: Option<&'a str>,
    quotas: Option<Quotas>,
    report: &'a Report,
}

impl Request<'_> {
    /// `new_sums` gives what a line has of the new scan. The scan is dropped, which frees its memory for the pages.
    fn walk<const N: usize>(
        self,
        scan: Scan<N>,
        new_sums: fn(&[i64; N]) -> Option<Sums>,
        old: Option<&Summary>,
        new: &Summary,
    ) -> Result<Input> {
        let Request { options, split_tag, quotas, report } = self;
        let wanted = Wanted::new(options.detail, options.outline);
        // An outline has the top directory of each user, which can be anywhere and of any size.
        let has_only_largest = split_tag.is_none() && wanted.directories == wanted.detailed;
        let rules = Rules {
            split_tag,
            scope: cold::Scope::of(new, &options.read),
            now: new.now,
            floors: if has_only_largest { Floors::of(&scan, wanted.detailed) } else { Floors::default() },
            naming_sizes: [Some(new), old].map(naming_size),
        };
        let distribution = scan.walk(Distributor::new(rules))?.distribution;
        let assess = |quotas| quota::assess_scan(&quotas, (&scan, new), new_sums, &options.read, report);
        Ok(Input {
            wanted,
            distribution,
            assessment: quotas.map(assess).transpose()?,
            // The walks may have found damage, which the facts must tell of.
            facts: facts(options.title.clone(), new, old, report),
            old_paths: OldPaths::default(),
            top: new.census.top_of_files.as_deref().filter(|top| !top.is_empty()).map(legible),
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

fn new_sums(&[kb, files, bytes, .., new_lines]: &[i64; moved::COLUMNS]) -> Option<Sums> {
    (new_lines > 0).then_some([kb, files, bytes])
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
        advice: String::new(),
        cold_note: cold::note(new).map(|reason| format!("Note that {reason}.")),
    }
}
