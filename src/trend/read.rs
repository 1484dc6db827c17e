//! Reads the scans one after another, and decides when each was made and whether it can be used.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::OsString;

use super::archive::{DatedScan, Origin, ScanSeries, rereading};
use super::history::{History, ReadScan};
use super::repeats::{Fingerprint, Repeats};
use super::retrace::{Retracing, main_gainer};
use super::scan_time;
use super::series::Series;
use super::spool::{LineSpool, Spooled};
use super::subtrees::{RowLevel, Subtrees};
use crate::change::Comparison;
use crate::cli::{Error, Report, Result};
use crate::dirs::{Column, SumsLine, path};
use crate::rank::depth::Depth;
use crate::scan::{ReadEvent, Reader, Summary};
use crate::select::ages::Ages;
use crate::select::criteria::TagChoice;
use crate::select::{KeptTags, ReadOptions};
use crate::text::calendar::format_time;

/// Sums one column of each scan by subtree. Without a depth, the rows are where the tree first branches, and deeper
/// where one of them has nearly all the growth.
pub fn read(
    files: Vec<OsString>,
    mut options: ReadOptions,
    column: Column,
    depth: Option<Depth>,
    comparison: Comparison,
    report: &Report,
) -> Result<History> {
    let level = match depth {
        Some(depth @ (Depth::FromRoot(levels) | Depth::Relative(levels))) => {
            depth.settle(&options.under)?.map_or(RowLevel::FromBranch(levels), RowLevel::FromRoot)
        }
        None if options.keys.is_empty() => RowLevel::FirstBranches,
        None => RowLevel::FromRoot(0),
    };
    let follows_growth = depth.is_none() && options.keys.is_empty();
    let has_stream = files.is_empty() || !files.iter().all(Origin::is_rereadable);
    let may_retrace = follows_growth || comparison.finds_moves != Some(false);
    let spool = (has_stream && may_retrace).then(LineSpool::default);
    if spool.is_some() {
        keep_every_tag(&mut options);
    }
    let (mut history, scans) = sum_scans(files, &options, column, level, spool, report)?;
    depth.inspect(|depth| depth.note_if_above(&options, &scans[scans.len() - 1].summary, report));

    let can_tell_changes = scans.windows(2).any(|pair| pair[0].can_tell_changes_to(&pair[1], &comparison));
    if can_tell_changes || (follows_growth && main_gainer(history.changes()).is_some()) {
        let ages = scans.iter().map(|scan| Ages::at(scan.summary.now, &options)).collect();
        let keys = std::mem::take(&mut options.keys);
        // Summaries without months are far shorter.
        options.needs_only_last_use = !keys.iter().any(|key| key == "age" || key == "used");
        let retracing = Retracing { column, comparison, follows_growth, keys, ages };
        keep_every_tag(&mut options);
        rereading(report, |report| {
            retracing.run(&mut ScanSeries::new(&scans, &options, report), &mut history)
        })?;
    }
    Ok(history)
}

fn keep_every_tag(options: &mut ReadOptions) {
    options.kept_tags = KeptTags::AsChosen;
    options.tag_choice = Some(TagChoice { has_all: true, names: Vec::new() });
}

/// The first reading. It takes the scans as they come, and of a packed one only the summaries.
fn sum_scans(
    files: Vec<OsString>,
    options: &ReadOptions,
    column: Column,
    level: RowLevel,
    mut spool: Option<LineSpool>,
    report: &Report,
) -> Result<(History, Vec<DatedScan>)> {
    let mut collector = ScanCollector {
        report,
        reads_stdin: files.is_empty() || files.iter().any(|file| file == "-"),
        coming_files: files.iter().filter(|file| *file != "-").cloned().collect(),
        table: Subtrees::new(level),
        candidates: Vec::new(),
        latest_on_stdin: None,
        left_out_without_time: 0,
    };
    // A part is summed by itself first, because only its end tells whether it is whole.
    let mut part = Subtrees::<i128>::new(level);
    let mut fingerprint = Fingerprint::default();
    let needed_depth = Cell::new(if spool.is_some() { usize::MAX } else { part.depth_so_far() });
    Reader::new(options, report).scan_by_scan(&needed_depth).read_lines(files, |event| {
        match event {
            ReadEvent::Lines(lines) => {
                for line in lines.iter() {
                    *part.value_of(line.path) += i128::from(column.of(&line.sums));
                    if collector.reads_stdin || spool.is_some() {
                        fingerprint.add_line(line.path, &line.sums);
                    }
                    if let Some(spool) = &mut spool {
                        let keys = path::keys_in(line.path).take(options.keys.len());
                        spool.push(SumsLine {
                            path: &line.path[keys.map(|key| key.len() + 1).sum()..],
                            ..line
                        })?;
                    }
                }
            }
            ReadEvent::ScanEnded(summary) => {
                if summary.begin_lines > 1 {
                    let name = &summary.file_name;
                    report.note(format_args!("{name} has several blocks, which are added up as one scan"));
                }
                let lines = spool.as_mut().map(LineSpool::take).transpose()?.unwrap_or_default();
                let block = fingerprint.take().map(|fingerprint| (fingerprint, lines));
                collector.add(std::mem::replace(&mut part, Subtrees::new(level)), block, summary)?
            }
        }
        if spool.is_none() {
            needed_depth.set(part.depth_so_far());
        }
        Ok(())
    })?;
    collector.finish()
}

/// Gathers parts into scans. A part is a file, or one block on stdin.
struct ScanCollector<'r> {
    report: &'r Report,
    reads_stdin: bool,
    /// The named files whose parts have not come yet. Each is one part.
    coming_files: VecDeque<OsString>,
    /// The series number their scans as `candidates` does.
    table: Subtrees<Series>,
    candidates: Vec<PendingScan>,
    /// The index of the candidate to which the last block on stdin belongs.
    latest_on_stdin: Option<usize>,
    left_out_without_time: usize,
}

/// A scan that is used unless one of its parts turns out to be incomplete.
struct PendingScan {
    scan: DatedScan,
    is_on_stdin: bool,
    is_complete: bool,
    repeats: Repeats,
}

impl ScanCollector<'_> {
    fn add(&mut self, part: Subtrees<i128>, block: Option<(u64, Spooled)>, summary: &Summary) -> Result<()> {
        let name = &summary.file_name;
        if summary.input_scan_lines.is_diff() {
            return Err(Error::Failed(format!("{name} is a diff; dirtrend reads the scans themselves")));
        }
        let is_on_stdin = self.reads_stdin && name == "stdin";
        let file =
            if is_on_stdin { None } else { self.coming_files.pop_front().filter(Origin::is_rereadable) };
        let time = match summary.input_scan_lines.earliest_time() {
            Some(time) => time,
            None if summary.is_complete && summary.census.lines > 0 => {
                scan_time::guess(summary, self.report)?
            }
            None => {
                self.leave_out_without_time(summary, is_on_stdin);
                return Ok(());
            }
        };
        let is_same_scan = |other: &PendingScan| is_on_stdin && other.is_on_stdin && other.scan.time == time;
        let index = self.candidates.iter().position(is_same_scan).unwrap_or(self.candidates.len());
        if index == self.candidates.len() {
            let name = if is_on_stdin { format!("the scan of {}", format_time(time)) } else { name.clone() };
            let origin = file.map_or(Origin::Stream(Spooled::default()), Origin::File);
            let scan = DatedScan { name, time, summary: summary.clone(), origin };
            self.candidates.push(PendingScan {
                scan,
                is_on_stdin,
                is_complete: true,
                repeats: Repeats::default(),
            });
        }
        let candidate = &mut self.candidates[index];
        candidate.is_complete &= summary.is_complete;
        block.into_iter().for_each(|(fingerprint, lines)| candidate.repeats.add_block(fingerprint, lines));
        // The fullest block speaks for the scan when scans are compared, since a shard may be empty.
        if summary.census.lines > candidate.scan.summary.census.lines {
            candidate.scan.summary = summary.clone();
        }
        self.latest_on_stdin = is_on_stdin.then_some(index);
        for (path, value) in part.into_entries().filter(|_| summary.is_complete) {
            self.table.value_of(&path).add(index, value);
        }
        Ok(())
    }

    /// Deals with a part that has no scan line, and is either incomplete or empty.
    fn leave_out_without_time(&mut self, summary: &Summary, is_on_stdin: bool) {
        let (name, is_bare) = (&summary.file_name, !summary.is_format_2 && summary.census.lines == 0);
        match self.latest_on_stdin.take() {
            // `sort` leaves an empty block before a scan's lines, and nothing is lost with it.
            _ if is_on_stdin && summary.is_complete && summary.is_format_2 => return,
            // A mark after an end line may be a failed scan, or may speak of the block before it.
            Some(index) if is_on_stdin && is_bare => {
                self.candidates[index].is_complete = false;
                return;
            }
            _ if summary.is_complete => self
                .report
                .incomplete("an empty scan was left out", format_args!("{name} is empty, and is left out")),
            _ => self.report.warn(format_args!("a scan in {name} is incomplete, and is left out")),
        }
        self.left_out_without_time += 1;
    }

    fn finish(self) -> Result<(History, Vec<DatedScan>)> {
        let (mut scans, mut left_out) = (Vec::new(), self.left_out_without_time);
        for (index, PendingScan { mut scan, is_complete, repeats, .. }) in
            self.candidates.into_iter().enumerate()
        {
            let (name, copies) = (&scan.name, repeats.copies());
            if !is_complete {
                self.report.warn(format_args!("{name} is incomplete, and is left out"));
                left_out += 1;
                continue;
            } else if copies > 1 {
                self.report.warn(format_args!(
                    "{name} comes {copies} times, and counts once; \
                     if those are equal parts of one scan, merge them with dirsum"
                ));
            }
            if let Origin::Stream(lines) = &mut scan.origin {
                *lines = repeats.into_lines();
            }
            scans.push(ReadScan { dated: scan, index, copies });
        }
        History::new(self.table, scans, left_out, self.report)
    }
}
