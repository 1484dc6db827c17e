//! Both scans in one walk, for a report that shows old and new amounts of everything.
//!
//! The old scan is the new one less the change. So the change is laid over a walk of the new scan, and a packed one
//! is read only as far as the report needs it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::rc::Rc;

use super::spool::{Spool, SpoolCursor};
use super::tape::{self, TapeChange};
use super::{Change, Comparison, Shaper, for_each_directory, shaping_of};
use crate::cli::{Error, Report, Result};
use crate::dirs::{Sums, path, tags};
use crate::pack::container::Blocks;
use crate::scan::{PairFiles, PairReader, Reader, Scan, Side};
use crate::select::ReadOptions;
use crate::sum::Builder;
use crate::visit::digest::Digest;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor, Walker};

/// Past this, a new scan that is not packed waits in a temporary file.
const MEMORY_FOR_NEW_SCAN: u64 = 192 << 20;
/// A subtree with more changed lines than this is taken to have been large, without adding them up.
const MOST_LINES_AHEAD: usize = 20_000;

/// A change, with the whole of the new scan.
pub struct Pair<'r> {
    pub change: Change<'r>,
    pub new: Scan<'r>,
    pub options: &'r ReadOptions,
    /// The lines of the change, in a form that a walk of the new scan can pull from.
    changed_lines: Spool,
}

/// The lines of one directory that have the same tags, in both scans.
#[derive(Default)]
pub struct PairedSums {
    pub old: Sums,
    pub new: Sums,
    /// Whether the new scan has such a line, if only with sums of zero.
    pub is_in_new: bool,
    pub tape: TapeChange,
}

impl<'r> Pair<'r> {
    /// As [`Comparison::run`].
    pub fn read(
        comparison: Comparison,
        files: PairFiles,
        options: &'r mut ReadOptions,
        report: &'r Report,
    ) -> Result<Pair<'r>> {
        let packed_file = files.1.first().filter(|file| files.1.len() == 1 && is_packed(file)).cloned();
        let (shaping, now) = (shaping_of(options), Cell::new(None));
        let (mut collector, mut shaper) = (comparison.collector(report)?, None);
        let new_shaper = || Shaper::new(&shaping, now.get().unwrap_or_default(), MEMORY_FOR_NEW_SCAN, report);
        let reader = PairReader { report, out: None, now: &now, wants_left_out_lines: packed_file.is_none() };
        let [old, mut summary] = reader.read(files, options, |side, line| {
            if packed_file.is_none() && side != Side::Old {
                match &mut shaper {
                    Some(shaper) => shaper,
                    None => shaper.insert(new_shaper()?),
                }
                .add(line)?;
            }
            collector.take(side, line)
        })?;
        let options = &*options;
        let new = match packed_file {
            None => shaper.map_or_else(new_shaper, Ok)?.finish()?,
            Some(file) => {
                let builder = Builder::with_limit(MEMORY_FOR_NEW_SCAN, None, report)?;
                let (scan, again) =
                    Reader::new(options, report).again(now.get()).open_scan(vec![file], builder)?;
                let [first, second] =
                    [&summary, &again].map(|one| (one.census.lines, one.scan_lines.earliest_time()));
                if summary.is_complete && first != second {
                    return Err(Error::Failed(format!("{} was replaced while it was read", again.file_name)));
                }
                summary.census = again.census;
                scan
            }
        };
        let change = comparison.conclude(collector, [old, summary], options, report)?;
        let mut changed_lines = Spool::default();
        for_each_directory(&change.lines, |path, lines| {
            lines.iter().filter(|line| line.1 != [0; 3]).try_for_each(|(tags, sums)| {
                changed_lines.push(|record| ChangedLine { sums: *sums, path, tags }.push_to(record))
            })
        })?;
        Ok(Pair { change, new, options, changed_lines })
    }

    /// Shows both scans to a report, with what has moved under its new path, and gives the report back. `columns`
    /// picks the numbers of a line.
    ///
    /// The report may plan. A subtree's `bound` and `largest_subtree` then hold for either scan, but the rest
    /// of its digest is the new scan's alone. Ids depend on the plans. The options must not have `needs_only_last_use`.
    pub fn walk<V: Visitor<N>, const N: usize>(
        &self,
        visitor: V,
        columns: impl Fn(&PairedSums) -> [i64; N],
    ) -> Result<V> {
        debug_assert!(!self.options.needs_only_last_use);
        let mut overlay = self.new.walk(Overlay {
            walker: Walker::new(visitor),
            columns,
            changes: self.changed_lines.read(0..self.changed_lines.end())?,
            waiting: BTreeMap::new(),
            plan: Plan::Enter,
            planned_end: Vec::new(),
            next_id: 0,
            failure: None,
        })?;
        overlay.catch_up(None)?;
        overlay.walker.finish()
    }
}

/// Whether a file can be opened again, and walked by its index.
fn is_packed(name: &OsString) -> bool {
    // To open a FIFO and close it again would end its writer.
    let is_regular = name != "-" && fs::metadata(name).is_ok_and(|about| about.is_file());
    is_regular && File::open(name).ok().and_then(Blocks::open).is_some()
}

struct ChangedLine<'a> {
    sums: Sums,
    path: &'a [u8],
    tags: &'a [u8],
}

impl ChangedLine<'_> {
    fn push_to(&self, record: &mut Vec<u8>) {
        let numbers = self.sums.into_iter().chain([self.path.len() as i64]);
        record.extend(numbers.flat_map(i64::to_le_bytes));
        record.extend_from_slice(self.path);
        record.extend_from_slice(self.tags);
    }

    fn at<'c>(cursor: &'c SpoolCursor) -> Option<ChangedLine<'c>> {
        let (numbers, text) = cursor.current()?.split_first_chunk::<32>()?;
        let [kb, files, bytes, length] = [0, 1, 2, 3].map(|at| i64::from_le_bytes(numbers.as_chunks().0[at]));
        let (path, tags) = text.split_at(length as usize);
        Some(ChangedLine { sums: [kb, files, bytes], path, tags })
    }
}

/// The report on the new scan that drives the report on both.
struct Overlay<'p, V: Visitor<N>, Columns, const N: usize> {
    walker: Walker<V, N>,
    columns: Columns,
    changes: SpoolCursor<'p>,
    /// The changed lines of the directory that was entered last, by their tags.
    waiting: BTreeMap<Vec<u8>, PairedSums>,
    /// For the subtree or group that was planned last, and the least path after it.
    plan: Plan,
    planned_end: Vec<u8>,
    next_id: u64,
    /// A plan cannot fail, so its error waits here.
    failure: Option<Error>,
}

fn add(sums: &mut Sums, sign: i64, more: &Sums) {
    *sums = [0, 1, 2].map(|at| sums[at].saturating_add(more[at].saturating_mul(sign)));
}

impl<V: Visitor<N>, Columns: Fn(&PairedSums) -> [i64; N], const N: usize> Overlay<'_, V, Columns, N> {
    /// Shows the lines that wait, and the directories before `next` that only the old scan has.
    fn catch_up(&mut self, next: Option<&[u8]>) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)?;
        loop {
            while let Some((line_tags, sums)) = self.waiting.pop_first() {
                self.walker.line(&(self.columns)(&sums), &line_tags)?;
            }
            let is_before = |line: &ChangedLine| next.is_none_or(|next| line.path < next);
            let Some(gone) = ChangedLine::at(&self.changes).filter(is_before) else { return Ok(()) };
            let path = gone.path.to_vec();
            self.enter_down_to(&path, None)?;
            self.take_changes(&path, Plan::Enter)?;
        }
    }

    fn enter_down_to(&mut self, path: &[u8], directory: Option<&Directory>) -> Result<()> {
        self.walker.leave_for(path)?;
        let open = self.walker.path().len();
        let depth = directory.filter(|directory| open + directory.name.len() == path.len());
        let depth = depth.map_or_else(|| path::frames(&path[..open]).count(), |directory| directory.depth);
        for (level, name) in path::frames(&path[open..]).enumerate() {
            let is_last = self.walker.path().len() + name.len() == path.len();
            let digest = directory.filter(|_| is_last).and_then(|directory| directory.digest).cloned();
            self.walker.enter(depth + level, name, self.next_id, digest.map(Rc::new))?;
            self.next_id += 1;
        }
        Ok(())
    }

    /// Takes the changed lines of a directory, or of what was planned as the plan wants them.
    fn take_changes(&mut self, directory: &[u8], plan: Plan) -> Result<()> {
        while let Some(line) = ChangedLine::at(&self.changes).filter(|line| match plan {
            Plan::Enter => path::equal(line.path, directory),
            _ => line.path < &self.planned_end[..],
        }) {
            let unmarked = tags::without(line.tags, tape::TAG);
            let line_tags = match plan {
                Plan::Enter => unmarked.to_vec(),
                Plan::Summary => tags::without(&unmarked, "file").into(),
                Plan::Total => Vec::new(),
            };
            let sums = self.waiting.entry(line_tags).or_default();
            add(&mut sums.old, -1, &line.sums);
            sums.tape.add_line(&line.sums, line.tags);
            self.changes.advance()?;
        }
        Ok(())
    }
}

/// How much more the old scan had from the cursor up to `end`: in all, and at most in any part of that.
fn losses_before(changes: &SpoolCursor, end: &[u8]) -> Option<[Sums; 2]> {
    let (mut ahead, mut net, mut gross) = (changes.fork().ok()?, [0; 3], [0; 3]);
    for _ in 0..MOST_LINES_AHEAD {
        let Some(line) = ChangedLine::at(&ahead).filter(|line| line.path < end) else {
            return Some([net.map(|sum| sum.max(0)), gross]);
        };
        add(&mut net, -1, &line.sums);
        add(&mut gross, -1, &line.sums.map(|sum| sum.min(0)));
        ahead.advance().ok()?;
    }
    None
}

impl<V: Visitor<N>, Columns: Fn(&PairedSums) -> [i64; N], const N: usize> Visitor
    for Overlay<'_, V, Columns, N>
{
    type State = ();

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let (first, next) = subtree.siblings.unwrap_or_default();
        let caught_up = self.catch_up(Some(&[subtree.path, first].concat()));
        self.failure = caught_up.and_then(|()| self.walker.leave_for(subtree.path)).err();
        // Byte order is tree order, and "0" comes next after "/".
        let after_all = || [&subtree.path[..subtree.path.len().saturating_sub(1)], b"0"].concat();
        self.planned_end = next.map_or_else(after_all, |next| [subtree.path, next].concat());
        let is_changed = ChangedLine::at(&self.changes).is_some_and(|line| line.path < &self.planned_end[..]);
        if subtree.path.is_empty() || (subtree.siblings.is_some() && next.is_none() && is_changed) {
            // Nothing tells whether those changes are in the group, or after it.
            return Plan::Enter;
        }
        let [net, gross] = losses_before(&self.changes, &self.planned_end).unwrap_or([[i64::MAX; 3]; 2]);
        let plus = |mut sums: Sums, more: Sums| {
            add(&mut sums, 1, &more);
            sums
        };
        let largest_subtree = plus(subtree.digest.largest_subtree, gross);
        let digest = Digest { largest_subtree, ..subtree.digest.clone() };
        let both = Subtree { bound: &|| plus((subtree.bound)(), net), digest: &digest, ..subtree.clone() };
        let visitor = &mut self.walker.visitor;
        self.plan = if both.siblings.is_some() { visitor.plan_group(&both) } else { visitor.plan(&both) };
        self.plan
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        self.catch_up(Some(directory.path))?;
        if directory.is_group() {
            self.walker.enter(directory.depth, b"", self.next_id, directory.digest.cloned().map(Rc::new))?;
            self.next_id += 1;
            return self.take_changes(directory.path, self.plan);
        }
        // A change may have led through this directory before the new scan got to it.
        if !self.walker.path().starts_with(directory.path) {
            self.enter_down_to(directory.path, Some(directory))?;
            self.take_changes(
                directory.path,
                if directory.digest.is_some() { self.plan } else { Plan::Enter },
            )?;
        }
        Ok(())
    }

    fn line(&mut self, _: &mut (), sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let Some(waiting) = self.waiting.get_mut(line_tags) else {
            let same = PairedSums { old: *sums, new: *sums, is_in_new: true, tape: TapeChange::default() };
            return self.walker.line(&(self.columns)(&same), line_tags);
        };
        add(&mut waiting.old, 1, sums);
        add(&mut waiting.new, 1, sums);
        waiting.is_in_new = true;
        Ok(())
    }
}
