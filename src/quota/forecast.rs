//! Each owner's usage over several scans, and when it will reach the limit at the rate that `dirtrend` gives.

use std::ffi::OsString;

use super::balance::{Balance, Holding};
use super::holders::Holders;
use super::scans::{self, Coverage};
use super::{Kind, Quota, Quotas};
use crate::change::{Change, Comparison};
use crate::cli::{Error, Report, Result};
use crate::dirs::{Column, LineTags, add_to};
use crate::scan::Reader;
use crate::select::{KeptTags, ReadOptions};
use crate::sum::Builder;
use crate::trend::archive::{DatedScan, ScanSeries, is_rereadable, rereading};
use crate::trend::{Outlook, STEP_FACTOR, mean_rate_per_day, rate_per_day, scan_time};

/// A recall or a move of less than one part in this many of a limit may count as growth.
const LEAST_PARTS: u64 = 200;

/// At least one scan. Their times rise strictly.
pub struct UsageHistory {
    pub scans: Vec<DatedScan>,
    /// For each scan and each wanted quota. It is `None` if the scan may have only some of the quota's files.
    usage: Vec<Vec<Option<Holding>>>,
}

impl UsageHistory {
    /// Of a packed scan this reads only summaries.
    pub fn read(
        quotas: &Quotas,
        files: Vec<OsString>,
        threads: usize,
        report: &Report,
    ) -> Result<UsageHistory> {
        if files.iter().any(|file| file == "-") {
            return Err(Error::Usage("of several scans, each must be a file, and none can be stdin".into()));
        }
        let mut options = scans::read_options(quotas, &["state"], threads);
        options.depth = Some(Holders::new(&quotas.wanted).deepest_path.unwrap_or(0));
        let mut read = Vec::new();
        for file in files {
            let reader = Reader::new(&options, report);
            let (scan, summary) = reader.open_scan(vec![file.clone()], Builder::new(report))?;
            let name = summary.file_name.clone();
            scans::refuse_diff(&summary)?;
            if !summary.is_complete || summary.census.lines == 0 {
                report.incomplete(
                    "a scan was left out",
                    format_args!("{name} is incomplete or empty, and is left out"),
                );
                continue;
            } else if !is_rereadable(&file) {
                return Err(Error::Usage(format!(
                    "of several scans, each must be a file, and {name} is a pipe"
                )));
            }
            let time = scan_time(&summary, report)?;
            let (holdings, coverage) = (Balance::of(&scan, quotas)?.holdings, Coverage::of(&summary, quotas));
            let known = |(holding, quota): (Option<_>, _)| {
                coverage.has_all_of(quota).then(|| holding.unwrap_or_default())
            };
            let usage = Vec::from_iter(holdings.into_iter().zip(&quotas.wanted).map(known));
            read.push((DatedScan { name, time, summary, file, spooled: None }, usage));
        }
        read.sort_by_key(|(scan, _)| scan.time);
        for ((one, usage), (other, other_usage)) in read.iter().zip(read.iter().skip(1)) {
            one.check_next(other, report)?;
            if one.time == other.time && usage != other_usage {
                return Err(one.clash_with(other));
            }
        }
        // A link such as `latest.dirs.zst` repeats a scan.
        read.dedup_by_key(|(scan, _)| scan.time);
        if read.is_empty() {
            return Err(Error::Failed("none of the scans is whole".into()));
        }
        let (scans, usage) = read.into_iter().unzip();
        Ok(UsageHistory { scans, usage })
    }

    /// The earliest scan that is at most this many seconds older than the latest, or else the one before the latest.
    /// There must be two scans.
    pub fn earliest_within(&self, seconds: u64) -> usize {
        let last = self.scans.len() - 1;
        self.scans.partition_point(|scan| self.scans[last].time.abs_diff(scan.time) > seconds).min(last - 1)
    }

    /// Takes out of the usage what was only recalled or migrated, or moved into or out of a quota's directory.
    /// `last_steps` has those KiB and files for the last two scans, if they have been compared already.
    pub fn keep_only_growth(
        &mut self,
        quotas: &[Quota],
        mut last_steps: Option<Vec<[i128; 2]>>,
        comparison: &Comparison,
        threads: usize,
        report: &Report,
    ) -> Result<()> {
        let options =
            ReadOptions { threads, needs_only_last_use: true, ..ReadOptions::keeping(KeptTags::AsChosen) };
        rereading(report, |report| {
            let mut archive = ScanSeries::new(&self.scans, &options, report);
            for new in (1..self.scans.len()).rev() {
                let mut steps = last_steps.take();
                if steps.is_none()
                    && let Some(least_kb) = least_step(quotas, &self.usage[new - 1..=new])
                    && let Some(change) = archive.compare([new - 1, new], comparison, Some(least_kb))?
                {
                    steps = Some(non_growth(&change, quotas)?);
                }
                for (index, [kb, files]) in steps.into_iter().flatten().enumerate() {
                    for usage in self.usage[..new].iter_mut().filter_map(|all| all[index].as_mut()) {
                        add_to(&mut usage.sums, &[kb, files, 0]);
                    }
                }
            }
            Ok(())
        })
    }

    /// When the quota will next reach a limit, and in which column. `index` is its position among the wanted quotas.
    /// The rate of growth comes from the scans, and the room that is left from the quota.
    /// The usual rate passes over a job that has just run away, so the mean since the scan `recent` counts if it is far higher.
    pub fn full_at(&self, index: usize, quota: &Quota, recent: usize) -> Option<(i64, Column)> {
        let times = Vec::from_iter(self.scans.iter().map(|scan| scan.time));
        let usage = self.usage.iter().map(|all| all[index]).collect::<Option<Vec<_>>>()?;
        let dates = quota.allowances().into_iter().filter_map(|(column, allowance)| {
            let room = allowance.load().map(|(amount, limit)| limit as f64 - amount as f64)?;
            let values = Vec::from_iter(usage.iter().map(|usage| column.of(&usage.sums)));
            let (usual, lately) =
                (rate_per_day(&times, &values), mean_rate_per_day(&times[recent..], &values[recent..]));
            let rate = if lately >= STEP_FACTOR * usual.max(0.0) { lately } else { usual };
            Some((Outlook::new(*times.last()?, room, rate).full_at()?, column))
        });
        dates.min_by_key(|date| date.0)
    }
}

/// The KiB of the smallest recall or move between these scans that matters. It is `None` if no quota can have one.
fn least_step(quotas: &[Quota], usage: &[Vec<Option<Holding>>]) -> Option<i128> {
    let has_tape =
        |index: usize| usage.iter().any(|all| all[index].is_some_and(|one| one.has_data_on_tape_only));
    let concerned =
        quotas.iter().enumerate().filter(|(index, quota)| quota.kind == Kind::Path || has_tape(*index));
    // A move counts against a limit on files too, and a recall does not.
    let limit = |quota: &Quota| quota.space.limit().or((quota.kind == Kind::Path).then_some(u64::MAX));
    concerned.filter_map(|(_, quota)| limit(quota)).min().map(|limit| (limit / LEAST_PARTS).into())
}

/// The KiB and the files that each quota has gained without growing.
pub fn non_growth(change: &Change, quotas: &[Quota]) -> Result<Vec<[i128; 2]>> {
    let mut holders = Holders::new(quotas);
    let mut steps = holders.moved(&change.moves, quotas.len());
    change.for_each_tape_line(|directory, line_tags, tape| {
        holders.of_path(directory).for_each(|account| steps[account][0] += tape.net_kb());
        holders
            .of_line(&LineTags::parse(line_tags))
            .iter()
            .for_each(|&account| steps[account][0] += tape.net_kb());
    })?;
    Ok(steps)
}
