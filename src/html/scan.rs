//! Reads the input, and the old scan if there is one, into extracts and the facts about them.

use std::ffi::OsString;

use super::facts::{Facts, OldScan};
use super::wording::UseWords;
use crate::breakdown::distribute::{Distribution, Distributor, diff_error};
use crate::breakdown::importance::Wanted;
use crate::breakdown::vocabulary::Facet;
use crate::change::{Comparison, Moves, Pair, PairedSums};
use crate::cli::{Error, Report, Result};
use crate::dirs::Census;
use crate::dirs::scan_line::{PART, PRUNED, SELECT};
use crate::quota::{self, Assessment, Kind, Quotas};
use crate::rank::{cold, owner};
use crate::render::markup::legible;
use crate::scan::{Reader, Summary};
use crate::select::{KeptTags, ReadOptions};
use crate::sum::Builder;

/// Past this many bytes, the summed lines go to disk. It leaves room for a page's cells within 2 GB.
const TREE_MEMORY: u64 = 1 << 30;

pub const SHOWN_TAGS: &[&str] = &["ext", "file", "fileset", "state", "type", "uid", "used", "user"];

/// The options that hold for one page and for `--split` alike, beside the [`ReadOptions`].
#[derive(Default)]
pub struct Options {
    pub files: Vec<OsString>,
    pub title: Option<String>,
    pub before: Option<OsString>,
    pub comparison: Comparison,
    /// `--detail` and `--outline`.
    pub detail: Option<usize>,
    pub outline: Option<usize>,
    /// `--quota` and `--device`.
    pub quotas: Option<OsString>,
    pub device: Option<Vec<u8>>,
}

impl Options {
    /// Reads the file of `--quota`. With `--split`, only the kind of quota that the tag names counts.
    fn read_quotas(&self, split_tag: Option<&str>, report: &Report) -> Result<Option<Quotas>> {
        let Some(file) = &self.quotas else {
            let misuse = Error::Usage("--device goes with --quota".into());
            return if self.device.is_some() { Err(misuse) } else { Ok(None) };
        };
        let files = &self.files;
        if file == "-" && (files.is_empty() || files.iter().chain(&self.before).any(|scan| scan == "-")) {
            return Err(Error::Usage("the quotas and a scan cannot both be stdin".into()));
        }
        let no_kind = || Error::Usage("with --quota, --split takes fileset, user, uid, group or gid".into());
        let kind = split_tag.map(|tag| Kind::of_tag(tag).ok_or_else(no_kind)).transpose()?;
        let mut quotas = quota::read(file, self.device.as_deref(), report)?;
        kind.inspect(|&kind| quotas.keep_kind(kind));
        if quotas.wanted.is_empty() {
            let sort = kind.map_or(String::new(), |kind| format!(" on a {}", kind.name()));
            return Err(Error::Failed(format!(
                "{} has no limit{sort}; give another file, or leave out --quota",
                quotas.file_name
            )));
        }
        Ok(Some(quotas))
    }
}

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
        options: Options,
        mut read: ReadOptions,
        split_tag: Option<&str>,
        report: &Report,
    ) -> Result<Self> {
        read.keeps_left_out_lines = true;
        read.required_tags.extend(split_tag.map(|tag| ("--split", tag.into())));
        let quotas = options.read_quotas(split_tag, report)?;
        if quotas.is_some() {
            read.kept_tags = KeptTags::Only([SHOWN_TAGS, quota::TAGS].concat().leak());
        }
        let Options { files, title, before, comparison, detail, outline, .. } = options;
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
        let mut scope = cold::Scope::of(new, read);
        scope.keep_warm(change.iter().flat_map(|change| change.arrivals.iter().cloned()));
        let distributor = Distributor::new(split_tag, scope, new.now, [Some(new), old].map(naming_size));
        let distributor = match pair {
            Some(pair) => pair.walk(distributor, columns)?,
            None => scan.walk(distributor)?,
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
