//! Joins quotas with scans. The latest scan is walked once, whatever the number of owners.

use std::ffi::OsString;

use super::balance::Balance;
use super::forecast::{UsageHistory, non_growth};
use super::growth::Growth;
use super::savings::Savings;
use super::scans::{Coverage, read_options, refuse_diff, tell_mismatches};
use super::standing::ScanFacts;
use super::{Assessment, Kind, Quota, Quotas};
use crate::change::{Change, Comparison};
use crate::cli::{Error, Report, Result};
use crate::dirs::tags;
use crate::rank::cold;
use crate::rank::reclaim::{self, Rules};
use crate::scan::{Reader, Scan, Summary};
use crate::select::ReadOptions;
use crate::select::condition::Condition;
use crate::select::criteria::InputKind;
use crate::sum::Builder;
use crate::text::units::{DAY, YEAR};
use crate::trend::FEWEST_STEADY_SCANS;
use crate::trend::archive::rereading;

/// The age from which data is cold, unless the user gives another.
pub const DEFAULT_AGE: u64 = YEAR;

/// Every tag that [`assess_opened`] may read.
pub const TAGS: &[&str] = &["file", "fileset", "gid", "group", "state", "type", "uid", "used", "user"];

/// The tags that tell what could be freed.
const RECLAIM_TAGS: &[&str] = &["file", "state", "type", "used"];

/// Past this many bytes, the summed lines of a scan that is not packed go to disk.
const TREE_MEMORY: u64 = 300 << 20;

/// The reader compares each line with every wanted owner, so selecting them pays only while they are few.
const MOST_SELECTED_OWNERS: usize = 32;

/// Advice tells what has grown in about this time. Over a longer one, a job that ran away last week would not stand out.
const GROWTH_PERIOD: u64 = 31 * DAY;

/// What is asked of the scans.
pub struct Inquiry<'a> {
    pub quotas: &'a Quotas,
    /// Data that is unused for this many seconds is cold.
    pub age: u64,
    pub comparison: Comparison,
    pub threads: usize,
}

impl Inquiry<'_> {
    /// Reads the scans, of which there may be none.
    pub fn assess(&self, mut files: Vec<OsString>, report: &Report) -> Result<Assessment> {
        let mut assessment = match files.len() {
            0 if self.quotas.is_kept_table => {
                let name = &self.quotas.file_name;
                return Err(Error::Usage(format!(
                    "{name} has only limits, so name a scan after it for the usage"
                )));
            }
            0 => Assessment::new(&self.quotas.wanted, false),
            1 => self.assess_file(files.remove(0), Vec::new(), report)?,
            _ => {
                self.assess_history(UsageHistory::read(self.quotas, files, self.threads, report)?, report)?
            }
        };
        assessment.sort();
        Ok(assessment)
    }

    fn assess_history(&self, mut history: UsageHistory, report: &Report) -> Result<Assessment> {
        let last = history.scans.len() - 1;
        if last == 0 {
            return self.assess_file(history.scans.remove(0).file, Vec::new(), report);
        }
        let [recent, oldest] =
            [GROWTH_PERIOD.min(self.age), self.age].map(|age| history.earliest_within(age));
        let (mut assessment, last_steps) = rereading(report, |held| {
            // A comparison finds arrivals only for a report that keeps the left-out lines.
            let new_options = || ReadOptions {
                keeps_left_out_lines: true,
                ..read_options(self.quotas, &["file"], self.threads)
            };
            let file = |index: usize| history.scans[index].file.clone();
            let files = |old| (file(old), vec![file(last)]);
            let mut arrivals = Vec::new();
            if oldest < recent {
                arrivals = self.comparison.run(files(oldest), &mut new_options(), held)?.arrivals;
            }
            let change = self.comparison.run(files(recent), &mut new_options(), held)?;
            arrivals.extend(change.arrivals.iter().cloned());
            let mut assessment = self.assess_file(file(last), arrivals, report)?;
            add_growth(&mut assessment, self.quotas, &change)?;
            assessment.before = Some(history.scans[recent].time);
            let last_steps =
                (recent + 1 == last).then(|| non_growth(&change, &assessment.quotas())).transpose()?;
            Ok((assessment, last_steps))
        })?;
        history.keep_only_growth(&assessment.quotas(), last_steps, &self.comparison, self.threads, report)?;
        for (index, standing) in
            assessment.standings.iter_mut().enumerate().filter(|one| one.1.scanned.is_some())
        {
            standing.full_at = history.full_at(index, &standing.quota, recent);
        }
        assessment.is_rough = history.scans.len() < FEWEST_STEADY_SCANS;
        Ok(assessment)
    }

    /// The standings are in the order of the wanted quotas. Nothing among the `arrivals` is cold.
    fn assess_file(&self, file: OsString, arrivals: Vec<Vec<u8>>, report: &Report) -> Result<Assessment> {
        let new_options = || ReadOptions {
            keeps_left_out_lines: true,
            ..read_options(self.quotas, RECLAIM_TAGS, self.threads)
        };
        let options = new_options();
        let (scan, summary) = open(&file, &options, report)?;
        refuse_diff(&summary)?;
        if summary.census.lines == 0 {
            report.incomplete("the scan is empty", format_args!("{} is empty", summary.file_name));
        }
        let mut rules = Rules::new(self.age, &summary, &options);
        rules.scope.keep_warm(arrivals);
        let balance = Balance::of(&scan, self.quotas)?;
        if cold::refusal(&summary).is_none() {
            reclaim::check(&summary, report)?;
        }
        let mut assessment = with_scan(self.quotas, &balance, &summary, &rules, report)?;
        // The index can pass over subtrees in which the wanted owners have no files, but only if the reader selects
        // those owners. So the file is opened again.
        let (can_reopen, mut narrowed) = (matches!(scan, Scan::Packed(_)) && file != "-", new_options());
        match selecting_tag(&balance.quotas, &summary).filter(|_| can_reopen && !balance.found.is_empty()) {
            None => add_savings(&mut assessment, &scan, &rules)?,
            Some(tag) => {
                for (_, value) in &balance.found {
                    let option = [tag.as_bytes(), b"=", &tags::unescaped(value)].concat();
                    Condition::add_to(&mut narrowed.criteria.conditions, &option, InputKind::Dirs)?;
                }
                add_savings(&mut assessment, &open(&file, &narrowed, report)?.0, &rules)?
            }
        }
        Ok(assessment)
    }
}

/// [`Inquiry::assess`], for a scan that the caller has opened with the [`TAGS`] and with the left-out lines kept, and
/// perhaps compared with an earlier one. The caller must show [`cold::warnings`] itself.
pub fn assess_opened(
    quotas: &Quotas,
    (scan, summary): (&Scan, &Summary),
    change: Option<&Change>,
    options: &ReadOptions,
    report: &Report,
) -> Result<Assessment> {
    refuse_diff(summary)?;
    let mut rules = Rules::new(DEFAULT_AGE, summary, options);
    rules.scope.keep_warm(change.iter().flat_map(|change| change.arrivals.clone()));
    let mut assessment = with_scan(quotas, &Balance::of(scan, quotas)?, summary, &rules, report)?;
    add_savings(&mut assessment, scan, &rules)?;
    change.map_or(Ok(()), |change| add_growth(&mut assessment, quotas, change))?;
    assessment.sort();
    Ok(assessment)
}

fn open<'r>(file: &OsString, options: &'r ReadOptions, report: &'r Report) -> Result<(Scan<'r>, Summary)> {
    let builder = Builder::with_limit(TREE_MEMORY, None, report)?;
    Reader::new(options, report).open_scan(vec![file.clone()], builder)
}

/// If the quotas are few and of one kind, the tag by which every line names such an owner.
fn selecting_tag(quotas: &[Quota], summary: &Summary) -> Option<&'static str> {
    let kind = quotas.first().map_or(Kind::Fileset, |quota| quota.kind);
    let tag = kind.tags().iter().find(|tag| summary.census.has_tag(tag))?;
    let are_few = quotas.len() <= MOST_SELECTED_OWNERS && quotas.iter().all(|quota| quota.kind == kind);
    (are_few && summary.census.lines_without(tag) == 0).then_some(tag)
}

fn add_savings(assessment: &mut Assessment, scan: &Scan, rules: &Rules) -> Result<()> {
    if assessment.refusal.is_some() || assessment.standings.iter().all(|standing| standing.scanned.is_none())
    {
        return Ok(());
    }
    let savings = Savings::of_all(scan, rules, &assessment.quotas())?;
    for (standing, savings) in assessment.standings.iter_mut().zip(savings) {
        standing.savings = standing.scanned.and(Some(savings));
    }
    Ok(())
}

fn add_growth(assessment: &mut Assessment, quotas: &Quotas, change: &Change) -> Result<()> {
    let (growths, coverage) =
        (Growth::of_all(change, &assessment.quotas())?, Coverage::of(&change.old, quotas));
    for (standing, growth) in assessment.standings.iter_mut().zip(growths) {
        standing.growth =
            (standing.scanned.is_some() && coverage.has_all_of(&standing.quota)).then_some(growth);
    }
    assessment.before = change.old.input_scan_lines.earliest_time();
    Ok(())
}

fn with_scan(
    quotas: &Quotas,
    balance: &Balance,
    summary: &Summary,
    rules: &Rules,
    report: &Report,
) -> Result<Assessment> {
    let mut assessment = Assessment::new(&balance.quotas, quotas.is_kept_table);
    let (lines, is_doubtful) = (summary.input_scan_lines.clone(), !reclaim::warnings(summary).is_empty());
    assessment.scan = Some(ScanFacts { lines, first_newer: rules.first_newer, is_doubtful });
    assessment.refusal = cold::refusal(summary);
    let coverage = Coverage::of(summary, quotas);
    for (standing, holding) in assessment.standings.iter_mut().zip(&balance.holdings) {
        let Some(holding) = holding.filter(|_| coverage.has_all_of(&standing.quota)) else { continue };
        let [kb, files, _] = holding.sums;
        if kb < 0 || files < 0 {
            return Err(Error::Failed(format!(
                "{} has negative sums, as a diff has; quotas need the scan itself",
                summary.file_name
            )));
        }
        if quotas.is_kept_table {
            [standing.quota.space.used, standing.quota.files.used] =
                [kb, files].map(|sum| Some(sum.try_into().unwrap_or(u64::MAX)));
        }
        (standing.scanned, standing.kb_premigrated) = (Some(holding.sums), holding.kb_premigrated);
    }
    tell_mismatches(quotas, &assessment.standings, &balance.unlisted, summary, report)?;
    Ok(assessment)
}
