//! Reads the scans one after another, and decides when each was made and whether it can be used.

use std::cell::Cell;
use std::ffi::OsString;

use super::history::{History, Scan};
use super::repeats::{Fingerprint, Repeats};
use super::scan_time;
use super::series::Series;
use super::subtrees::Subtrees;
use crate::cli::{Error, Report, Result};
use crate::dirs::Column;
use crate::dirs::scan_line::BEFORE;
use crate::scan::{Event, Reader, Summary};
use crate::select::ReadOptions;
use crate::text::calendar::format_time;

/// Sums one column of each scan by subtree: at `depth`, or else where the tree first branches.
pub fn read(
    files: Vec<OsString>,
    options: &ReadOptions,
    column: Column,
    depth: Option<usize>,
    report: &Report,
) -> Result<History> {
    let mut collector = Collector {
        report,
        reads_stdin: files.is_empty() || files.iter().any(|file| file == "-"),
        table: Subtrees::new(depth),
        candidates: Vec::new(),
        latest_on_stdin: None,
        left_out_without_time: 0,
    };
    // A part is summed by itself first, because only its end tells whether it is whole.
    let mut part = Subtrees::<i128>::new(depth);
    let mut fingerprint = Fingerprint::default();
    let needed_depth = Cell::new(part.depth_so_far());
    Reader::new(options, report).read_scans(files, &needed_depth, |event| {
        match event {
            Event::Lines(lines) => {
                for line in lines.iter() {
                    *part.value_of(line.path) += i128::from(column.of(&line.sums));
                    if collector.reads_stdin {
                        fingerprint.add_line(line.path, &line.sums);
                    }
                }
            }
            Event::Format2 => {}
            Event::ScanEnded(summary) => {
                if summary.begin_lines > 1 {
                    let name = &summary.file_name;
                    report.note(format_args!("{name} has several blocks, which are added up as one scan"));
                }
                collector.add(
                    std::mem::replace(&mut part, Subtrees::new(depth)),
                    fingerprint.take(),
                    summary,
                )?
            }
        }
        needed_depth.set(part.depth_so_far());
        Ok(())
    })?;
    collector.finish()
}

/// Gathers parts into scans. A part is a file, or one block on stdin.
struct Collector<'r> {
    report: &'r Report,
    reads_stdin: bool,
    /// The series number their scans as `candidates` does.
    table: Subtrees<Series>,
    candidates: Vec<Candidate>,
    /// The index of the candidate to which the last block on stdin belongs.
    latest_on_stdin: Option<usize>,
    left_out_without_time: usize,
}

/// A scan that is used unless one of its parts turns out to be incomplete.
struct Candidate {
    scan: Scan,
    is_on_stdin: bool,
    is_complete: bool,
    repeats: Repeats,
}

impl Collector<'_> {
    fn add(&mut self, part: Subtrees<i128>, fingerprint: Option<u64>, summary: &Summary) -> Result<()> {
        let name = &summary.file_name;
        if summary.input_scan_lines.has(BEFORE) {
            return Err(Error::Failed(format!("{name} is a diff; dirtrend reads the scans themselves")));
        }
        let is_on_stdin = self.reads_stdin && name == "stdin";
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
        let is_same_scan = |other: &Candidate| is_on_stdin && other.is_on_stdin && other.scan.time == time;
        let index = self.candidates.iter().position(is_same_scan).unwrap_or(self.candidates.len());
        if index == self.candidates.len() {
            let name = if is_on_stdin { format!("the scan of {}", format_time(time)) } else { name.clone() };
            let scan = Scan { name, time, index, copies: 1, summary: summary.clone() };
            self.candidates.push(Candidate {
                scan,
                is_on_stdin,
                is_complete: true,
                repeats: Repeats::default(),
            });
        }
        let candidate = &mut self.candidates[index];
        candidate.is_complete &= summary.is_complete;
        fingerprint.into_iter().for_each(|block| candidate.repeats.add_block(block));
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

    fn finish(self) -> Result<History> {
        let (whole, incomplete): (Vec<_>, Vec<_>) =
            self.candidates.into_iter().partition(|candidate| candidate.is_complete);
        for Candidate { scan, .. } in &incomplete {
            self.report.warn(format_args!("{} is incomplete, and is left out", scan.name));
        }
        let scans =
            Vec::from_iter(whole.into_iter().map(|one| Scan { copies: one.repeats.copies(), ..one.scan }));
        for Scan { name, copies, .. } in scans.iter().filter(|scan| scan.copies > 1) {
            self.report.warn(format_args!(
                "{name} comes {copies} times, and counts once; \
                 if those are equal parts of one scan, merge them with dirsum"
            ));
        }
        History::new(self.table, scans, incomplete.len() + self.left_out_without_time, self.report)
    }
}
