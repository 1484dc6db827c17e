//! Whole scans in order of time, which can be opened again to compare each with the next.

use std::ffi::OsString;
use std::rc::Rc;

use crate::change::{Change, Comparison};
use crate::cli::{Error, Report, Result};
use crate::export::spool::PartSpool;
use crate::scan::{Reader, Scan, Summary};
use crate::select::ReadOptions;
use crate::sum::{Batcher, Builder};
use crate::text::calendar::format_time;

/// Past this many bytes, the summed lines of a scan that is not packed go to disk. Two such scans are open at a time.
const TREE_MEMORY: u64 = 100 << 20;

/// One scan of a series.
pub struct DatedScan {
    /// What messages call it.
    pub name: String,
    pub time: i64,
    pub summary: Summary,
    pub file: OsString,
    /// If the file cannot be read again, the parts of a spool that have its lines.
    pub spooled: Option<(Rc<PartSpool>, Vec<usize>)>,
}

pub fn is_rereadable(file: &OsString) -> bool {
    file != "-" && std::fs::metadata(file).is_ok_and(|about| about.is_file())
}

impl DatedScan {
    pub fn refuse_other_tree(&self, next: &DatedScan) -> Result<()> {
        let Some(reason) = self.summary.shares_no_top_with(&next.summary) else { return Ok(()) };
        Err(Error::Failed(format!("from {} to {}: {reason}; give scans of one tree", self.name, next.name)))
    }

    /// If two scans of one time differ, nothing tells which is right, or whether they are parts of one scan.
    pub fn clash_with(&self, twin: &DatedScan) -> Error {
        let (one, other, time) = (&self.name, &twin.name, format_time(self.time));
        Error::Failed(format!(
            "{one} and {other} differ, but have the same time, {time}; \
             leave one out, or merge them with dirsum if they are parts of one scan"
        ))
    }

    /// Refuses a later scan of another tree, and warns of one that was made in another way.
    pub fn check_next(&self, next: &DatedScan, report: &Report) -> Result<()> {
        self.refuse_other_tree(next)?;
        let (one, other) = (&self.name, &next.name);
        for reason in self.summary.unlikeness(&next.summary) {
            report.warn(format_args!("from {one} to {other}: {reason}"));
        }
        Ok(())
    }

    /// Whether a comparison with a later scan could find a move or a recall.
    pub fn can_tell_changes_to(&self, later: &DatedScan, comparison: &Comparison) -> bool {
        let both_have = |tag| [self, later].iter().all(|scan| scan.summary.census.has_tag(tag));
        comparison.finds_moves.unwrap_or_else(|| both_have("ext") || both_have("state"))
    }
}

/// Opens the scans of a series again, and keeps the two that were last asked for.
pub struct ScanSeries<'r> {
    pub scans: &'r [DatedScan],
    options: &'r ReadOptions,
    report: &'r Report,
    open: Vec<(usize, Rc<(Scan<'r>, Summary)>)>,
}

/// Runs work that reads input again. The first reading has said all there is to say, unless this one finds a fault.
pub fn rereading<T>(report: &Report, work: impl FnOnce(&Report) -> Result<T>) -> Result<T> {
    let held = report.for_other_thread();
    let outcome = work(&held);
    if held.fault_count() > 0 {
        report.absorb(held);
    }
    outcome
}

impl<'r> ScanSeries<'r> {
    /// The options must keep every tag, and have no keys and no depth.
    pub fn new(scans: &'r [DatedScan], options: &'r ReadOptions, report: &'r Report) -> Self {
        ScanSeries { scans, options, report, open: Vec::new() }
    }

    pub fn open(&mut self, index: usize) -> Result<Rc<(Scan<'r>, Summary)>> {
        let opened = match self.open.iter().position(|open| open.0 == index) {
            Some(at) => self.open.remove(at).1,
            None => {
                self.open.drain(..self.open.len().saturating_sub(1));
                Rc::new(self.read(&self.scans[index])?)
            }
        };
        self.open.push((index, opened.clone()));
        Ok(opened)
    }

    fn read(&self, scan: &DatedScan) -> Result<(Scan<'r>, Summary)> {
        let builder = Builder::with_limit(TREE_MEMORY, None, self.report)?;
        if let Some((spool, parts)) = &scan.spooled {
            let mut lines = Batcher::new(builder);
            parts.iter().try_for_each(|&part| spool.read(part, |_, line| lines.push(line)))?;
            return Ok((Scan::Tree(lines.finish()?), scan.summary.clone()));
        }
        let opened = Reader::new(self.options, self.report).open_scan(vec![scan.file.clone()], builder)?;
        // A link such as `latest.dirs.zst` may have moved on.
        if opened.1.input_scan_lines.earliest_time() != scan.summary.input_scan_lines.earliest_time() {
            return Err(Error::Failed(format!("{} was replaced while it was read; try again", scan.name)));
        }
        Ok(opened)
    }

    /// The larger moves and recalls between two scans, if their tags can tell. Those of `least_kb` count as large.
    pub fn compare(
        &mut self,
        [old, new]: [usize; 2],
        comparison: &Comparison,
        least_kb: Option<i128>,
    ) -> Result<Option<Change<'r>>> {
        if !self.scans[old].can_tell_changes_to(&self.scans[new], comparison) {
            return Ok(None);
        }
        // A series is compared from its end, so the old scan is the one that is needed next.
        let (new, old) = (self.open(new)?, self.open(old)?);
        comparison.run_coarsely([(&old.0, &old.1), (&new.0, &new.1)], least_kb, self.report).map(Some)
    }
}
