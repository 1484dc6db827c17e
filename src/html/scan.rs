//! Reads the input, and the old scan if there is one, into extracts and the facts about them.

use std::ffi::OsString;

use super::facts::{Facts, OldScan};
use super::options::Options;
use super::wording::UseWords;
use crate::breakdown::distribute::{Distribution, DistributionRules, Distributor, diff_error};
use crate::breakdown::importance::Wanted;
use crate::breakdown::vocabulary::Facet;
use crate::change::{Comparison, Moves, Pair, PairedSums};
use crate::cli::{Report, Result};
use crate::dirs::Census;
use crate::dirs::scan_line::{PART, PRUNED, SELECT};
use crate::quota::{self, Assessment};
use crate::rank::{cold, owner};
use crate::render::markup::legible;
use crate::scan::{Reader, Summary};
use crate::sum::Builder;

/// Past this many bytes, the summed lines go to disk. It leaves room for a page's cells within 2 GB.
const TREE_MEMORY: u64 = 1 << 30;

/// All that is kept of the input once it has been read.
pub struct PageInput {
    pub wanted: Wanted,
    pub distribution: Distribution,
    pub facts: Facts,
    pub moves: Moves,
    /// How many keys `--by` has put before the paths. Those of the moves lack them.
    pub key_count: usize,
    pub assessment: Option<Assessment>,
    /// The deepest directory that holds every file, if there is one.
    pub top: Option<String>,
}

impl PageInput {
    pub fn read(
        mut options: Options,
        split_tag: Option<&str>,
        files: Vec<OsString>,
        report: &Report,
    ) -> Result<PageInput> {
        options.read.required_tags.extend(split_tag.map(|tag| ("--split", tag.into())));
        let quotas = options.read_quotas(split_tag, &files, report)?;
        let Options { mut read, title, before, comparison, detail, outline, .. } = options;
        let (alone, pair);
        let (scan, new, pair, read) = match before {
            None => {
                let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
                alone = Reader::new(&read, report).open_scan(files, builder)?;
                (&alone.0, &alone.1, None, &read)
            }
            Some(old) => {
                // A page of `--split` must not depend on anyone else's files.
                let comparison = Comparison { apart_by: split_tag.map(String::from), ..comparison };
                pair = Pair::read(comparison, (old, files), &mut read, report)?;
                (&pair.new, &pair.change.new, Some(&pair), pair.options)
            }
        };
        let change = pair.map(|pair| &pair.change);
        let old = change.map(|change| &change.old);
        if old.into_iter().chain([new]).any(|scan| scan.input_scan_lines.is_diff()) {
            return Err(diff_error());
        }
        let mut rules = DistributionRules {
            split_tag,
            scope: cold::Scope::of(new, read),
            now: new.now,
            naming_sizes: [Some(new), old].map(naming_size),
        };
        rules.scope.keep_warm(change.iter().flat_map(|change| change.arrivals.iter().cloned()));
        let distributor = match pair {
            Some(pair) => pair.walk(Distributor::new(rules), columns)?,
            None => scan.walk(Distributor::new(rules))?,
        };
        let assess = |quotas| quota::assess_opened(&quotas, (scan, new), change, read, report);
        Ok(PageInput {
            wanted: Wanted::new(detail, outline),
            distribution: distributor.distribution,
            assessment: quotas.map(assess).transpose()?,
            // The walks may have found damage, which the facts must tell of.
            facts: facts(title, new, old, report),
            moves: change.map(|change| change.moves.clone()).unwrap_or_default(),
            key_count: read.keys.len(),
            top: new.census.top_of_files.as_deref().filter(|top| !top.is_empty()).map(legible),
        })
    }
}

/// An older scan does not say from which size it names files, so any of its files may be unnamed.
fn naming_size(scan: Option<&Summary>) -> u64 {
    scan.map_or(0, |scan| scan.input_scan_lines.naming_sizes().last().copied().unwrap_or(u64::MAX))
}

/// The numbers that a [`Distributor`] takes.
fn columns(&PairedSums { old, new, is_in_new, tape }: &PairedSums) -> [i64; 10] {
    // The stubs that stay on disk make the other side of a recall slightly negative.
    let [recalled, migrated, gone] =
        [tape.recalled_kb, tape.migrated_kb, tape.gone_bytes].map(|sum| sum.clamp(0, i64::MAX.into()) as i64);
    [new[0], new[1], new[2], old[0], old[1], old[2], recalled, migrated, gone, is_in_new.into()]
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
        words: UseWords::of(new.input_scan_lines.lacks_access_times()),
        part: new.scan_lines.describe(PART),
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
