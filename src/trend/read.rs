//! Reads the scans one after another, and decides when each was made and whether it can be used.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::{DefaultHashBuilder, HashMap};

use super::archive::{DatedScan, ScanSeries, is_rereadable, rereading};
use super::history::{History, ReadScan};
use super::retrace::{Retracing, main_gainer};
use super::scan_time::scan_time;
use super::series::Series;
use super::subtrees::Subtrees;
use crate::change::Comparison;
use crate::cli::{Error, Report, Result};
use crate::dirs::{Column, SumsLine, path};
use crate::export::spool::PartSpool;
use crate::rank::depth::Depth;
use crate::scan::{ReadEvent, Reader, Summary};
use crate::select::ages::Ages;
use crate::select::criteria::TagChoice;
use crate::select::{KeptTags, ReadOptions};
use crate::text::calendar::format_time;

/// Past this, the lines that came through a pipe wait in a temporary file.
const MEMORY_FOR_LINES: usize = 8 << 20;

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
        Some(depth) => Some(depth.settle(&options.under)?.map_or(depth, Depth::FromRoot)),
        None => (!options.keys.is_empty()).then_some(Depth::FromRoot(0)),
    };
    let follows_growth = level.is_none();
    let has_stream = files.is_empty() || !files.iter().all(is_rereadable);
    let may_retrace = follows_growth || comparison.finds_moves != Some(false);
    let spool = (has_stream && may_retrace).then(|| PartSpool::new(MEMORY_FOR_LINES, 1));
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
    level: Option<Depth>,
    mut spool: Option<PartSpool>,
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
    // The fingerprint is a hash of a part's lines, whatever their order. It is 0 if there are none.
    let (hasher, mut fingerprint, mut part_number) = (DefaultHashBuilder::default(), 0_u64, 0);
    let needed_depth = Cell::new(if spool.is_some() { usize::MAX } else { part.depth_so_far });
    Reader::new(options, report).scan_by_scan(&needed_depth).read_lines(files, |event| {
        match event {
            ReadEvent::Lines(lines) => {
                for line in lines.iter() {
                    *part.value_of(line.path) += i128::from(column.of(&line.sums));
                    if collector.reads_stdin || spool.is_some() {
                        fingerprint = fingerprint.wrapping_add(hasher.hash_one((line.path, line.sums)));
                    }
                    if let Some(spool) = &mut spool {
                        let keys = path::keys_in(line.path).take(options.keys.len());
                        let path = &line.path[keys.map(|key| key.len() + 1).sum()..];
                        spool.push(part_number, SumsLine { path, ..line })?;
                    }
                }
            }
            ReadEvent::ScanEnded(summary) => {
                if summary.begin_lines > 1 {
                    let name = &summary.file_name;
                    report.note(format_args!("{name} has several blocks, which are added up as one scan"));
                }
                let block = (fingerprint != 0).then_some((fingerprint, part_number));
                (fingerprint, part_number) = (0, part_number + 1);
                collector.add(std::mem::replace(&mut part, Subtrees::new(level)), block, summary)?
            }
        }
        if spool.is_none() {
            needed_depth.set(part.depth_so_far);
        }
        Ok(())
    })?;
    collector.finish(spool.map(Rc::new))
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
    is_piped: bool,
    /// The numbers of its parts, by their fingerprints. They tell a scan that comes twice on stdin from a scan in
    /// several blocks, since both have one time.
    blocks: HashMap<u64, Vec<usize>>,
}

impl ScanCollector<'_> {
    fn add(&mut self, part: Subtrees<i128>, block: Option<(u64, usize)>, summary: &Summary) -> Result<()> {
        let name = &summary.file_name;
        if summary.input_scan_lines.is_diff() {
            return Err(Error::Failed(format!("{name} is a diff; dirtrend reads the scans themselves")));
        }
        let is_on_stdin = self.reads_stdin && name == "stdin";
        let file = if is_on_stdin { "-".into() } else { self.coming_files.pop_front().unwrap_or_default() };
        let is_whole = summary.is_complete && summary.census.lines > 0;
        if summary.input_scan_lines.earliest_time().is_none() && !is_whole {
            self.leave_out_without_time(summary, is_on_stdin);
            return Ok(());
        }
        let time = scan_time(summary, self.report)?;
        let is_same_scan = |other: &PendingScan| is_on_stdin && other.is_on_stdin && other.scan.time == time;
        let index = self.candidates.iter().position(is_same_scan).unwrap_or(self.candidates.len());
        if index == self.candidates.len() {
            let name = if is_on_stdin { format!("the scan of {}", format_time(time)) } else { name.clone() };
            let (is_piped, blocks) = (!is_rereadable(&file), HashMap::new());
            let scan = DatedScan { name, time, summary: summary.clone(), file, spooled: None };
            self.candidates.push(PendingScan { scan, is_on_stdin, is_complete: true, is_piped, blocks });
        }
        let candidate = &mut self.candidates[index];
        candidate.is_complete &= summary.is_complete;
        block.into_iter().for_each(|(hash, number)| candidate.blocks.entry(hash).or_default().push(number));
        // The fullest block speaks for the scan when scans are compared, since a shard may be empty.
        if summary.census.lines > candidate.scan.summary.census.lines {
            candidate.scan.summary = summary.clone();
        }
        self.latest_on_stdin = is_on_stdin.then_some(index);
        for (path, value) in part.values.into_iter().filter(|_| summary.is_complete) {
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

    fn finish(self, spool: Option<Rc<PartSpool>>) -> Result<(History, Vec<DatedScan>)> {
        let (mut scans, mut left_out) = (Vec::new(), self.left_out_without_time);
        for (index, candidate) in self.candidates.into_iter().enumerate() {
            let PendingScan { mut scan, is_complete, is_piped, blocks, .. } = candidate;
            // Some blocks of a scan can be equal by chance, as when they cover files of one size in one directory,
            // so only a repeat of every block counts.
            let copies = blocks.values().map(Vec::len).reduce(greatest_common_divisor).unwrap_or(1);
            let name = &scan.name;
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
            let one_copy = blocks.into_values().flat_map(|numbers| numbers.into_iter().step_by(copies));
            scan.spooled = spool.clone().filter(|_| is_piped).map(|spool| (spool, one_copy.collect()));
            scans.push(ReadScan { dated: scan, index, copies });
        }
        History::new(self.table, scans, left_out, self.report)
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
