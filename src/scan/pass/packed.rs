//! The part of a pass that takes a packed file by its index, to the same effect as reading its text.

use std::fs::File;

use super::Pass;
use crate::cli::{Error, Result};
use crate::dirs::{Census, Sums, SumsLine};
use crate::pack::indexed::Indexed;
use crate::pack::{container, indexed};
use crate::select::ages::Ages;
use crate::text::Line;
use crate::visit::walk::{self, Directory, Plan, Subtree, Visitor};

impl<'a> Pass<'a, '_> {
    /// Gives a packed file whose index helps and gives what the text would, and whether it can be walked.
    pub(super) fn open_index(
        &self,
        file: File,
        is_alone: bool,
        may_walk: bool,
    ) -> Option<(Indexed<'a>, bool)> {
        let options = self.options;
        if container::has_earlier_index(&file) {
            let name = self.report.file_name();
            self.report.note(format_args!(
                "{name} has an earlier release's index, so all of it is read; dirpack makes it quick again"
            ));
        }
        let packed = indexed::open(file, options)?;
        // Keys change the order of the lines, and the lines of a diff may cancel when they are added up.
        let is_walked = may_walk
            && is_alone
            && (options.keys.is_empty() || options.takes_keys_unsorted)
            && !packed.1.has_negative_sums;
        let passes_over_some = options.depth.is_some()
            || options.under.paths().next().is_some()
            || options.has_filter()
            || self.summary_depth.is_some();
        let ages = match self.now {
            _ if !is_walked && !passes_over_some => return None,
            _ if !options.needs_ages() => Ages::default(),
            Some(now) if self.is_now_given => Ages::at(now, options),
            // With other files, what ages count from depends on how many lines each has.
            _ => Ages::at(indexed::scan_time(&packed).filter(|_| is_alone && !self.splits_blocks)?, options),
        };
        Some((Indexed::new(packed, options, ages, self.report), is_walked))
    }

    /// Takes a packed file's comments as if they came in the text, and between them its lines, if they are wanted.
    pub(super) fn read_packed(&mut self, packed: &Indexed, wants_lines: bool) -> Result<()> {
        let before = self.take_comments(packed.comments(true), 0)?;
        packed.show_options()?;
        self.take_census(&packed.head.census)?;
        if wants_lines {
            let feeder = Feeder { pass: self, path: Vec::new(), waiting: 0, failure: None };
            walk::run(feeder, |sums| *sums, |walk| packed.drive(walk))?.failure.map_or(Ok(()), Err)?;
            self.hand_on_lines()?;
        }
        self.take_comments(packed.comments(false), before + packed.head.census.lines).map(drop)
    }

    /// Takes blocks of lines that have no sums. It is given the number of the line before, and gives that of the last.
    fn take_comments(&mut self, blocks: impl Iterator<Item = Vec<u8>>, mut number: u64) -> Result<u64> {
        for block in blocks {
            for text in block.split_inclusive(|&byte| byte == b'\n') {
                number += 1;
                let raw = text.strip_suffix(b"\n").unwrap_or(text);
                self.take_line(Line { raw, number, terminated: raw.len() < text.len() })?;
            }
        }
        self.hand_on_lines().map(|()| number)
    }

    /// Does what valid lines would have done, for lines that were read elsewhere.
    fn take_census(&mut self, census: &Census) -> Result<()> {
        if census.lines > 0 {
            self.report.valid_line();
            self.has_content = true;
        }
        self.scan.census.absorb(census);
        self.scan.is_format_2 |= !census.lines_by_tag.is_empty();
        self.hand_on_lines()
    }
}

/// Hands on the lines of a packed file as the pass does with those of a text.
struct Feeder<'p, 'a, 't> {
    pass: &'p mut Pass<'a, 't>,
    /// That of the innermost open directory.
    path: Vec<u8>,
    waiting: usize,
    /// A plan cannot fail, so its error waits here.
    failure: Option<Error>,
}

impl Visitor for Feeder<'_, '_, '_> {
    type State = ();

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let Some(depth) = self.pass.summary_depth else { return Plan::Enter };
        // The lines so far may change the depth.
        self.failure = self.failure.take().or_else(|| self.pass.hand_on_lines().err());
        let top_depth = subtree.depth - usize::from(subtree.siblings.is_some());
        if top_depth >= depth.get() { Plan::Summary } else { Plan::Enter }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        self.path.extend_from_slice(directory.name);
        self.failure.take().map_or(Ok(()), Err)
    }

    fn line(&mut self, _: &mut (), sums: &Sums, tags: &[u8]) -> Result<()> {
        self.pass.store.push(b"", SumsLine { sums: *sums, path: &self.path, tags });
        self.waiting += 1;
        if self.waiting.is_multiple_of(1024) { self.pass.hand_on_lines() } else { Ok(()) }
    }

    fn leave(&mut self, directory: &Directory, _: (), _: Option<&mut ()>) -> Result<()> {
        self.path.truncate(directory.path.len() - directory.name.len());
        Ok(())
    }
}
