//! Deals the lines of a scan out to the pages' extracts, in one walk, and judges coldness on all of them.

use std::ops::Range;

use super::extract::{Coldness, Extracts, Line, OLD, Step, Totals};
use super::vocabulary::{self, COLD_AGES, DIRECTORY_KIND, Numbering, SPECIAL_KIND, Vocabulary};
use crate::dirs::last_use::LastUse;
use crate::dirs::tags;
use crate::filter::Result;
use crate::filter::calendar::Month;
use crate::filter::escape::push_escaped;
use crate::rank::cold::Scope;
use crate::rank::owner;

/// The outcome of the walk.
#[derive(Default)]
pub struct Distribution {
    pub extracts: Extracts,
    /// The value of the splitting tag for each extract. Without `--split` there is one extract, with an empty value.
    pub subjects: Numbering,
    pub vocabulary: Vocabulary,
}

/// A directory or named file that the walk is inside of.
struct Open {
    /// Where its name lies in the path.
    name: Range<usize>,
    /// Of every line of the scan in its subtree, whichever page the line goes to, if any.
    last_use: LastUse,
    has_files_deeper: bool,
    /// The extracts that have entered it.
    entered: Vec<usize>,
}

/// A line with a `file` tag, which waits for the other lines of its directory.
struct FileLine {
    name: Vec<u8>,
    extract: usize,
    line: Line,
}

/// Takes a scan's directories and lines in tree order, and records each line in the extract of its page.
pub struct Distributor<'a> {
    split_tag: Option<&'a str>,
    /// For each cold age, the first month that is not cold.
    warm_months: [Month; COLD_AGES.len()],
    scope: Scope,
    distribution: Distribution,
    open: Vec<Open>,
    /// The path of the last of the open nodes.
    path: Vec<u8>,
    /// For each extract, how many of the open nodes it has entered. It enters one only when it gets a line
    /// from within, so it never learns of a directory that holds nothing of its own.
    entered_depths: Vec<usize>,
    file_lines: Vec<FileLine>,
}

impl<'a> Distributor<'a> {
    pub fn new(split_tag: Option<&'a str>, scope: Scope, now: i64) -> Self {
        let mut distributor = Distributor {
            split_tag,
            warm_months: COLD_AGES.map(|age| Month::first_newer(age.seconds, now)),
            distribution: Distribution::default(),
            scope,
            open: Vec::new(),
            path: Vec::new(),
            entered_depths: Vec::new(),
            file_lines: Vec::new(),
        };
        if split_tag.is_none() {
            // Even an empty scan gets its page.
            distributor.extract_of(b"");
        }
        distributor
    }

    fn extract_of(&mut self, subject: &[u8]) -> usize {
        let extract = self.distribution.subjects.number(subject) as usize;
        if extract == self.entered_depths.len() {
            self.distribution.extracts.add();
            self.entered_depths.push(0);
        }
        extract
    }

    /// The next directory in tree order.
    pub fn enter(&mut self, depth: usize, frame: &[u8]) -> Result<()> {
        self.leave_to(depth)?;
        let name = self.path.len()..self.path.len() + frame.len();
        self.path.extend_from_slice(frame);
        self.open.push(Open {
            name,
            last_use: LastUse::NoFiles,
            has_files_deeper: false,
            entered: Vec::new(),
        });
        Ok(())
    }

    /// A line of the directory that was entered last. `is_in_scan` is false if only the old scan has it.
    /// A line that the selection left out has totals of zero.
    pub fn add_line(&mut self, line_tags: &[u8], totals: Totals, is_in_scan: bool) -> Result<()> {
        if is_in_scan {
            self.open
                .last_mut()
                .expect("a line is in a directory")
                .last_use
                .absorb(LastUse::of_line(line_tags));
        }
        if totals == [0; 2 * OLD] {
            return Ok(());
        }
        let [mut subject, mut extension, mut state, mut used, mut file] = [&b""[..]; 5];
        let mut kind = None;
        for (name, value) in tags::words(line_tags) {
            if self.split_tag.is_some_and(|tag| tag.as_bytes() == name) {
                subject = value;
            }
            match (name, value) {
                (b"ext", _) => extension = value,
                (b"state", _) => state = value,
                (b"used", _) => used = value,
                (b"file", _) => file = value,
                (b"type", b"f" | b"") => {}
                (b"type", b"d") => kind = Some(DIRECTORY_KIND),
                (b"type", _) => kind = Some(SPECIAL_KIND),
                _ => {}
            }
        }
        let Vocabulary { owners, extensions } = &mut self.distribution.vocabulary;
        let line = Line {
            owner: owners.number(owner::of_line(line_tags)),
            kind: kind.unwrap_or_else(|| extensions.number(extension)),
            state: vocabulary::state_number(state),
            used: Month::parse(used),
            totals,
        };
        let extract = if self.split_tag.is_some() { self.extract_of(subject) } else { 0 };
        if file.is_empty() {
            return self.record(extract, line);
        }
        let mut name = Vec::new();
        push_escaped(&mut name, &tags::unescaped(file), b"\\/");
        self.file_lines.push(FileLine { name, extract, line });
        Ok(())
    }

    fn record(&mut self, extract: usize, line: Line) -> Result<()> {
        let extracts = &mut self.distribution.extracts;
        for node in &mut self.open[self.entered_depths[extract]..] {
            node.entered.push(extract);
            extracts.record(extract, Step::Enter(&self.path[node.name.clone()]))?;
        }
        self.entered_depths[extract] = self.open.len();
        extracts.record(extract, Step::Line(line))
    }

    /// One file can have two lines with different tags: one from each scan.
    fn record_files(&mut self) -> Result<()> {
        let mut file_lines = std::mem::take(&mut self.file_lines);
        file_lines.sort_by(|a, b| a.name.cmp(&b.name));
        for lines in file_lines.chunk_by(|a, b| a.name == b.name) {
            self.enter(self.open.len(), &lines[0].name)?;
            lines.iter().try_for_each(|file| self.record(file.extract, file.line))?;
            self.leave()?;
        }
        Ok(())
    }

    fn leave_to(&mut self, depth: usize) -> Result<()> {
        if !self.file_lines.is_empty() {
            self.record_files()?;
        }
        (depth..self.open.len()).try_for_each(|_| self.leave())
    }

    fn leave(&mut self) -> Result<()> {
        let Open { name, last_use, has_files_deeper, entered } = self.open.pop().expect("a node is open");
        let cold_ages = self.warm_months.iter().filter(|&&month| last_use.is_cold(month)).count() as u8;
        let coldness = if cold_ages > 0 && self.scope.allows(&self.path, has_files_deeper) {
            Coldness { ages: cold_ages, last_use: last_use.month().filter(|_| self.split_tag.is_none()) }
        } else {
            Coldness::default()
        };
        self.path.truncate(name.start);
        for extract in entered {
            self.distribution.extracts.record(extract, Step::Leave(coldness))?;
            self.entered_depths[extract] -= 1;
        }
        if let Some(parent) = self.open.last_mut() {
            parent.last_use.absorb(last_use);
            parent.has_files_deeper |= last_use.has_files();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Distribution> {
        self.leave_to(0)?;
        Ok(self.distribution)
    }
}
