//! Joins quotas with scans. The latest scan is walked once, whatever the number of owners.

use std::ffi::OsString;

use super::forecast::History;
use super::ledger::{Balance, Ledger};
use super::scans::{Coverage, read_options, refuse_diff};
use super::shortlist::Shortlists;
use super::standing::ScanFacts;
use super::{Assessment, Kind, Quotas, Standing, mismatches, model};
use crate::cli::{Error, Report, Result};
use crate::dirs::{Sums, tags, widened};
use crate::rank::cold;
use crate::rank::reclaim::{self, Rules, Search};
use crate::scan::{Reader, Scan, Summary};
use crate::select::ReadOptions;
use crate::select::condition::Condition;
use crate::select::criteria::InputKind;
use crate::sum::Builder;
use crate::text::units::YEAR;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// The age from which data is cold, unless the user gives another.
pub const DEFAULT_AGE: u64 = YEAR;

/// Every tag that [`assess_scan`] may read.
pub const TAGS: &[&str] = &["file", "fileset", "gid", "group", "state", "type", "uid", "used", "user"];

/// The tags that tell what could be freed.
const RECLAIM_TAGS: &[&str] = &["file", "state", "type", "used"];

/// Past this many bytes, the summed lines of a scan that is not packed go to disk.
const TREE_MEMORY: u64 = 300 << 20;

/// The reader compares each line with every wanted owner, so selecting them pays only while they are few.
const MOST_SELECTED_OWNERS: usize = 32;

/// Reads the scans, of which there may be none. Data that is unused for `age` seconds is cold.
pub fn assess(
    quotas: &Quotas,
    mut files: Vec<OsString>,
    age: u64,
    threads: usize,
    report: &Report,
) -> Result<Assessment> {
    let history =
        (files.len() > 1).then(|| History::read(quotas, files.split_off(0), threads, report)).transpose()?;
    let mut assessment = match history.as_ref().map(History::latest_file).or(files.pop()) {
        Some(file) => assess_file(quotas, file, age, threads, report)?,
        None if quotas.is_kept_table => {
            return Err(Error::Usage(format!(
                "{} has only limits, so name a scan after it for the usage",
                quotas.file_name
            )));
        }
        None => without_scan(quotas),
    };
    if let Some(history) = history {
        for (index, standing) in
            assessment.standings.iter_mut().enumerate().filter(|one| one.1.scanned.is_some())
        {
            standing.full_at = history.full_at(index, &standing.quota);
        }
    }
    assessment.sort();
    Ok(assessment)
}

/// [`assess`], for a scan that the caller has opened with the [`TAGS`] and with the left-out lines kept. `columns`
/// gives a line's sums, or `None` for a line that is not of this scan. The caller must show [`cold::warnings`] itself.
pub fn assess_scan<const N: usize>(
    quotas: &Quotas,
    (scan, summary): (&Scan<N>, &Summary),
    columns: fn(&[i64; N]) -> Option<Sums>,
    options: &ReadOptions,
    report: &Report,
) -> Result<Assessment> {
    refuse_diff(summary)?;
    let rules = Rules::new(DEFAULT_AGE, summary, options);
    let ledger = match cold::refusal(summary) {
        Some(_) => scan.walk(WithColumns(Ledger::new(quotas), columns))?.0,
        None => scan.walk(WithColumns(Search::new(&rules, Ledger::new(quotas)), columns))?.0.finish(),
    };
    let mut assessment = with_scan(quotas, ledger.finish(), summary, &rules, report)?;
    assessment.sort();
    Ok(assessment)
}

/// The standings are in the order of the wanted quotas.
fn assess_file(
    quotas: &Quotas,
    file: OsString,
    age: u64,
    threads: usize,
    report: &Report,
) -> Result<Assessment> {
    let new_options =
        || ReadOptions { keeps_left_out_lines: true, ..read_options(quotas, RECLAIM_TAGS, threads) };
    let options = new_options();
    let (scan, summary) = open(&file, &options, report)?;
    refuse_diff(&summary)?;
    if summary.census.lines == 0 {
        report.incomplete("the scan is empty", format_args!("{} is empty", summary.file_name));
    }
    let rules = Rules::new(age, &summary, &options);
    let search = |scan: &Scan| {
        scan.walk(Search::new(&rules, Ledger::new(quotas))).map(|search| search.finish().finish())
    };
    if cold::refusal(&summary).is_some() {
        return with_scan(quotas, scan.walk(Ledger::new(quotas))?.finish(), &summary, &rules, report);
    }
    reclaim::check(&summary, report)?;
    // The index can pass over subtrees in which the wanted owners have no files, but only if the reader selects those
    // owners. So a first walk finds their tag values in the summaries, and the file is opened again.
    let can_reopen = matches!(scan, Scan::Packed(..)) && file != "-";
    let balance = match selecting_tag(quotas, &summary).filter(|_| can_reopen) {
        None => search(&scan)?,
        Some((kind, tag)) => {
            let (ledger, mut narrowed) = (scan.walk(Ledger::new(quotas))?, new_options());
            for value in ledger.wanted_values(kind) {
                let option = [tag.as_bytes(), b"=", &tags::unescaped(value)].concat();
                Condition::add_to(&mut narrowed.criteria.conditions, &option, InputKind::Dirs)?;
            }
            let mut balance = ledger.finish();
            if narrowed.has_filter() {
                balance.accounts = search(&open(&file, &narrowed, report)?.0)?.accounts;
            }
            balance
        }
    };
    with_scan(quotas, balance, &summary, &rules, report)
}

fn open<'r>(file: &OsString, options: &'r ReadOptions, report: &'r Report) -> Result<(Scan<'r>, Summary)> {
    let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
    Reader::new(options, report).open_scan(vec![file.clone()], builder, widened)
}

/// If the wanted quotas are few and of one kind, that kind, and the tag by which every line names such an owner.
fn selecting_tag(quotas: &Quotas, summary: &Summary) -> Option<(Kind, &'static str)> {
    let kind = quotas.wanted.first().map_or(Kind::Fileset, |quota| quota.kind);
    let tag = kind.tags().iter().find(|tag| summary.census.has_tag(tag))?;
    let are_few =
        quotas.wanted.len() <= MOST_SELECTED_OWNERS && quotas.wanted.iter().all(|quota| quota.kind == kind);
    // With two tags, an owner may have been found by either.
    let has_one_tag = kind.tags().iter().filter(|tag| summary.census.has_tag(tag)).count() == 1;
    (are_few && has_one_tag && summary.census.lines_without(tag) == 0).then_some((kind, tag))
}

fn without_scan(quotas: &Quotas) -> Assessment {
    let standings = quotas.wanted.iter().map(|quota| Standing {
        quota: quota.clone(),
        scanned: None,
        reclaimable: None,
        full_at: None,
        shortlists: Shortlists::default(),
    });
    Assessment {
        standings: standings.collect(),
        refusal: None,
        is_kept_table: quotas.is_kept_table,
        scan: None,
    }
}

fn with_scan(
    quotas: &Quotas,
    balance: Balance,
    summary: &Summary,
    rules: &Rules,
    report: &Report,
) -> Result<Assessment> {
    let scan = Some(ScanFacts {
        time: summary.input_scan_lines.earliest_time(),
        first_newer: rules.first_newer,
        is_doubtful: !reclaim::warnings(summary).is_empty(),
        lacks_creation_times: cold::note(summary).is_some(),
    });
    let mut assessment = Assessment { scan, refusal: cold::refusal(summary), ..without_scan(quotas) };
    let coverage = Coverage::of(summary, quotas);
    for (standing, account) in assessment.standings.iter_mut().zip(balance.accounts) {
        let is_whole = coverage.lacks_some_of(&standing.quota).is_none();
        let Some(sums @ [kb, files, _]) = account.sums.filter(|_| is_whole) else { continue };
        if kb < 0 || files < 0 {
            return Err(Error::Failed(format!(
                "{} has negative sums, as a diff has; quotas need the scan itself",
                summary.file_name
            )));
        }
        if let Some(value) = account.other_spelling {
            standing.quota.name = model::spelled(&tags::unescaped(&value));
        }
        if quotas.is_kept_table {
            [standing.quota.space.used, standing.quota.files.used] =
                [kb, files].map(|sum| Some(sum.try_into().unwrap_or(u64::MAX)));
        }
        standing.scanned = Some(sums);
        standing.reclaimable = assessment.refusal.is_none().then_some(account.reclaimable);
        standing.shortlists = account.shortlists;
    }
    mismatches::tell(quotas, &assessment.standings, &balance.unlisted, summary, report)?;
    Ok(assessment)
}

/// Lets a visitor of plain sums walk a scan with `N` numbers to a line. The function picks the sums.
struct WithColumns<V, const N: usize>(V, fn(&[i64; N]) -> Option<Sums>);

impl<V: Visitor, const N: usize> Visitor<N> for WithColumns<V, N> {
    type State = V::State;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        self.0.plan(subtree)
    }

    fn enter(&mut self, directory: &Directory, parent: Option<&mut V::State>) -> Result<V::State> {
        self.0.enter(directory, parent)
    }

    fn line(&mut self, state: &mut V::State, numbers: &[i64; N], line_tags: &[u8]) -> Result<()> {
        self.1(numbers).map_or(Ok(()), |sums| self.0.line(state, &sums, line_tags))
    }

    fn leave(&mut self, directory: &Directory, state: V::State, parent: Option<&mut V::State>) -> Result<()> {
        self.0.leave(directory, state, parent)
    }
}
