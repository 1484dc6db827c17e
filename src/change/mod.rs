//! What changed between two scans. Every tool gets its moves and recalls from here.
//!
//! | step | files |
//! |---|---|
//! | The scans are read side by side, and the lines that differ are kept. | `differences`, `coarse` |
//! | What has moved gets its new path in the old scan too, and the old lines are subtracted. | `moved_subtrees`, `likeness`, `moved_files`, `moves` |
//! | Recalls and migrations are marked. | `tape` |
//! | A report that also shows what stayed gets the change laid over the new scan. | `pair` |
//!
//! The evidence is in the tags and the whole paths. So a tool's keys, depth and choice of tags are applied last.

mod coarse;
mod differences;
mod likeness;
mod lines;
mod moved_files;
mod moved_subtrees;
pub mod moves;
mod pair;
pub mod spool;
pub mod tape;

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use crate::cli::{Output, Report, Result};
use crate::dirs::format::LineFields;
use crate::dirs::scan_line::BEFORE;
use crate::dirs::{LineTags, SumsLine, clamp_to_i64, path, tags, widened};
use crate::scan::{PairFiles, PairReader, Scan, Summary};
use crate::select::ages::Ages;
use crate::select::selector::Selector;
use crate::select::{KeptTags, ReadOptions};
use crate::sum::Builder;
use crate::text::calendar::{Month, format_iso};
use crate::text::escape::quote;
use differences::{Collector, Differences, sides};
pub use lines::for_each_directory;
use moved_files::FileSearch;
pub use moves::Moves;
pub use pair::{Pair, PairedSums};
use tape::{DiffLine, TapeChange};

/// Past this, a tree of changes goes to a temporary file. Two are held at a time.
const MEMORY_FOR_EACH_TREE: u64 = 96 << 20;

/// The lines of `--help` for the flags that [`Comparison::take_flag`] takes, to go in a `concat!`.
#[macro_export]
macro_rules! comparison_help {
    () => {
        "
      --no-moves         subtract plainly: a renamed directory is a loss and a gain
      --moves            find moves even in scans without the tag ext, by shape and size"
    };
}

/// How two scans are compared.
#[derive(Clone, Default)]
pub struct Comparison {
    /// By default, moves are found if both scans have the tag `ext`. `Some(false)` leaves recalls unmarked too.
    pub finds_moves: Option<bool>,
    /// A tag whose values are compared each by itself, so that one owner's moves say nothing of another's files.
    /// The paths of the moves then start with [`moves::key_of`] the value.
    pub apart_by: Option<String>,
}

/// The new scan less the old one.
pub struct Change<'r> {
    /// What has moved is under its new path. What was recalled or migrated has the tag [`tape::TAG`].
    pub lines: Scan<'r>,
    pub old: Summary,
    pub new: Summary,
    /// Their paths have only the keys that the input had.
    pub moves: Moves,
    /// The named files, and the directories of others, that have old dates but are new or recalled. Those are not cold.
    /// They are only looked for with [`ReadOptions::keeps_left_out_lines`], which every report on cold data sets.
    pub arrivals: Vec<Vec<u8>>,
}

impl Comparison {
    /// Takes `flag` if it is one of ours, and says whether it was.
    pub fn take_flag(&mut self, flag: &str) -> bool {
        let is_ours = matches!(flag, "--moves" | "--no-moves");
        if is_ours {
            self.finds_moves = Some(flag == "--moves");
        }
        is_ours
    }

    /// Reads two scans, and warns if they are not alike. The options are given back as they were.
    pub fn run<'r>(
        &self,
        files: PairFiles,
        options: &mut ReadOptions,
        report: &'r Report,
    ) -> Result<Change<'r>> {
        self.run_writing_to(None, files, options, report)
    }

    /// [`Comparison::run`], for a tool that writes dirs: `out` gets the begin line as soon as the input shows format 2.
    pub fn run_writing_to<'r>(
        &self,
        out: Option<&mut Output>,
        files: PairFiles,
        options: &mut ReadOptions,
        report: &'r Report,
    ) -> Result<Change<'r>> {
        let mut collector = self.collector(report)?;
        let reader = PairReader { report, out, now: &Cell::new(None), wants_left_out_lines: false };
        let summaries = reader.read(files, options, |side, line| collector.take(side, line))?;
        self.conclude(collector, summaries, options, report)
    }

    /// Compares two open scans only where a ten-thousandth of their size or more came, went or changed its state, or
    /// `least_kb` if that is less. That is quick on packed scans, and good for large moves and recalls, but the lines
    /// are not the whole change. The scans have every tag, and no keys or depth of the reader's.
    pub fn run_coarsely<'r>(
        &self,
        [old, new]: [(&Scan, &Summary); 2],
        least_kb: Option<i128>,
        report: &'r Report,
    ) -> Result<Change<'r>> {
        let (mut collector, summaries) = (self.collector(report)?, [old.1.clone(), new.1.clone()]);
        let has_tag = |name| summaries.iter().all(|summary| summary.census.has_tag(name));
        if self.finds_moves.unwrap_or(has_tag("ext") || has_tag("state")) {
            coarse::collect([old.0, new.0], least_kb, &mut collector)?;
        }
        let subtracted = self.subtract(&collector.finish()?, &summaries, report)?;
        self.shape(subtracted, summaries, &ReadOptions::keeping(KeptTags::AsChosen), report)
    }

    fn collector<'r>(&self, report: &'r Report) -> Result<Collector<'r>> {
        Collector::new(self.finds_moves != Some(false), self.apart_by.clone(), report)
    }

    fn conclude<'r>(
        &self,
        collector: Collector<'r>,
        summaries: [Summary; 2],
        options: &ReadOptions,
        report: &'r Report,
    ) -> Result<Change<'r>> {
        summaries[0].unlikeness(&summaries[1]).iter().for_each(|reason| report.warn(reason));
        let subtracted = self.subtract(&collector.finish()?, &summaries, report)?;
        self.shape(subtracted, summaries, options, report)
    }

    /// Subtracts the old lines from the new ones, after giving what has moved its new path.
    fn subtract<'r>(
        &self,
        differences: &Differences,
        summaries: &[Summary; 2],
        report: &'r Report,
    ) -> Result<(Scan<'r>, Moves)> {
        let has_evidence = summaries.iter().all(|summary| summary.census.has_tag("ext"));
        let finds_moves = self.finds_moves.unwrap_or(has_evidence);
        let old_month = summaries[0].input_scan_lines.earliest_time().map(Month::of);
        let subtrees =
            Moves::new(if finds_moves { moved_subtrees::find(differences, old_month)? } else { Vec::new() });
        let mut builder = Builder::with_limit(MEMORY_FOR_EACH_TREE, None, report)?;
        let mut files = FileSearch::default();
        for_each_directory(&differences.lines, |directory, lines| {
            let moved = subtrees.new_path(directory).filter(|moved| path::past_limits(moved).is_none());
            let path = moved.as_deref().unwrap_or(directory);
            lines.retain(|(_, sums)| sums[..3] != sums[3..]);
            for (tags, sums) in lines.iter().filter(|_| finds_moves) {
                files.see(directory, path, tags, sums);
            }
            let changes = lines.iter().map(|(tags, sums)| {
                let [old, new] = sides(sums).map(|sums| widened(&sums));
                SumsLine { sums: [0, 1, 2].map(|at| clamp_to_i64(new[at] - old[at], report)), path, tags }
            });
            builder.add(changes, &widened)
        })?;
        let mut moves = Vec::from_iter(subtrees.iter().cloned());
        for (moved, old, directory) in files.finish() {
            let given_back = SumsLine { sums: old.sums, path: &old.directory, tags: &old.tags };
            let taken =
                SumsLine { sums: old.sums.map(i64::saturating_neg), path: &directory, tags: &old.tags };
            builder.add([given_back, taken].into_iter(), &widened)?;
            moves.push(moved);
        }
        Ok((Scan::Tree(builder.finish()?), Moves::new(moves)))
    }

    /// Marks the recalls, and gives the lines the keys, depth and tags that the options ask for.
    fn shape<'r>(
        &self,
        (subtracted, moves): (Scan, Moves),
        [old, new]: [Summary; 2],
        options: &ReadOptions,
        report: &'r Report,
    ) -> Result<Change<'r>> {
        let mut shaping = shaping_of(options);
        if !options.forces_format_1() {
            shaping.required_tags.push(("", tape::TAG.into()));
        }
        let mut shaper = Shaper::new(&shaping, new.now, MEMORY_FOR_EACH_TREE, report)?;
        let (mut arrivals, this_month) = (Vec::new(), Month::of(new.now));
        for_each_directory(&subtracted, |path, lines| {
            let path = if self.apart_by.is_some() { moves::without_key(path) } else { path };
            lines.retain(|line| line.1 != [0; 3]);
            if self.finds_moves != Some(false) {
                tape::mark(lines);
            }
            if options.keeps_left_out_lines {
                arrivals.extend(arrivals_among(lines, this_month).map(|name| [path, &name].concat()));
            }
            lines.iter().try_for_each(|(tags, sums)| shaper.add(SumsLine { sums: *sums, path, tags }))
        })?;
        drop(subtracted);
        Ok(Change { lines: shaper.finish()?, old, new, moves, arrivals })
    }
}

/// The names of the files that a directory has got, and that its scan alone would call old. It is empty for the unnamed.
fn arrivals_among(lines: &[DiffLine], this_month: Month) -> impl Iterator<Item = Vec<u8>> {
    let mut gains = BTreeMap::<_, i128>::new();
    for (line_tags, [_, files, _]) in lines {
        let line = LineTags::parse(line_tags);
        // What a recall took from tape must not cancel what it put on disk.
        let counts = *files > 0 || !line.is_on_tape_only();
        if let Some(month) = line.last_use().month().filter(|&month| counts && month < this_month) {
            *gains.entry((line.file, line.ext, month)).or_default() += i128::from(*files);
        }
    }
    let names = gains.into_iter().filter(|gain| gain.1 > 0).map(|((name, ..), _)| name.unwrap_or_default());
    crate::dirs::ordered::<_, BTreeSet<_>>(names).into_iter().map(tags::spelled_as_name)
}

/// Options that select every line, and make of it what these do.
fn shaping_of(options: &ReadOptions) -> ReadOptions {
    ReadOptions {
        keys: options.keys.clone(),
        tag_choice: options.tag_choice.clone(),
        required_tags: options.required_tags.clone(),
        depth: options.depth,
        keeps_left_out_lines: options.keeps_left_out_lines,
        ..ReadOptions::keeping(options.kept_tags)
    }
}

/// Sums lines as the options of [`shaping_of`] want them.
struct Shaper<'o, 'r> {
    selector: Selector<'o>,
    builder: Builder<'r, 3>,
    report: &'r Report,
}

impl<'o, 'r> Shaper<'o, 'r> {
    fn new(shaping: &'o ReadOptions, now: i64, memory: u64, report: &'r Report) -> Result<Self> {
        let builder = Builder::with_limit(memory, None, report)?;
        Ok(Shaper { selector: Selector::new(shaping, Ages::at(now, shaping)), builder, report })
    }

    fn add(&mut self, SumsLine { sums, path, tags }: SumsLine) -> Result<()> {
        let fields = LineFields { sums, path: Cow::Borrowed(path), tags, is_bare_name: false };
        let mut added: Result<()> = Ok(());
        let taken = self.selector.take(&fields, &mut |line| {
            if added.is_ok() {
                added = self.builder.add([line].into_iter(), &widened);
            }
        });
        if let Err(why) = taken {
            self.report.incomplete_once("damaged lines were skipped", format_args!("{}: {why}", quote(path)));
        }
        added
    }

    fn finish(self) -> Result<Scan<'r>> {
        self.builder.finish().map(Scan::Tree)
    }
}

impl Change<'_> {
    /// What a reader would know of it, had it been written as dirs.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary { moves: self.moves.iter().cloned().collect(), ..self.new.clone() };
        summary.census.absorb(&self.old.census);
        summary.is_complete &= self.old.is_complete;
        summary.is_format_2 |= self.old.is_format_2;
        if summary.is_format_2 {
            let old_time = self.old.scan_lines.earliest_time().map(format_iso).unwrap_or_default();
            for lines in [&mut summary.scan_lines, &mut summary.input_scan_lines] {
                lines.update(|line| line.set(BEFORE, old_time.as_bytes()));
            }
        }
        summary
    }

    /// Gives `take` the directory and the tags of each line that was recalled or migrated.
    pub fn for_each_tape_line(&self, mut take: impl FnMut(&[u8], &[u8], TapeChange)) -> Result<()> {
        for_each_directory(&self.lines, |directory, lines| {
            for (line_tags, sums) in lines {
                let mut change = TapeChange::default();
                change.add_line(sums, line_tags);
                if change != TapeChange::default() {
                    take(directory, line_tags, change);
                }
            }
            Ok(())
        })
    }
}
