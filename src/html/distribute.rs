//! Deals the lines of a scan out to the pages' extracts, in one walk, and judges coldness on all of them.

use std::ops::Range;

use hashbrown::HashMap;

use super::extract::{Extracts, Line, OLD, Step, Totals, Verdict};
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

/// Which pages get the regular files of a subtree.
#[derive(Clone, Copy, PartialEq)]
enum Holders {
    Nobody,
    Only(usize),
    /// No one page has them all, if only because the selection left some out.
    Several,
}

impl Holders {
    fn absorb(&mut self, other: Holders) {
        if *self == Holders::Nobody {
            *self = other;
        } else if other != Holders::Nobody && other != *self {
            *self = Holders::Several;
        }
    }
}

/// A directory that the walk is inside of.
struct Open {
    /// Where its name lies in the path.
    name: Range<usize>,
    /// Of every line of the scan in its subtree, whichever page the line goes to, if any.
    last_use: LastUse,
    has_files_deeper: bool,
    holders: Holders,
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
    this_month: Month,
    scope: Scope,
    distribution: Distribution,
    open: Vec<Open>,
    /// The path of the last of the open nodes.
    path: Vec<u8>,
    /// For each extract, how many of the open nodes it has entered. It enters one only when it gets a line
    /// from within, so it never learns of a directory that holds nothing of its own.
    entered_depths: Vec<usize>,
    file_lines: Vec<FileLine>,
    /// The BYTES of the current directory's unnamed files in the scan and in the old one, by extract and kind.
    unnamed: HashMap<(usize, u32), [u128; 2]>,
}

impl<'a> Distributor<'a> {
    pub fn new(split_tag: Option<&'a str>, scope: Scope, now: i64) -> Self {
        let mut distributor = Distributor {
            split_tag,
            warm_months: COLD_AGES.map(|age| age.first_warm(now)),
            distribution: Distribution::default(),
            scope,
            open: Vec::new(),
            path: Vec::new(),
            entered_depths: Vec::new(),
            file_lines: Vec::new(),
            unnamed: HashMap::new(),
            this_month: Month::of(now),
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
        self.open_node(frame);
        Ok(())
    }

    fn open_node(&mut self, frame: &[u8]) {
        let name = self.path.len()..self.path.len() + frame.len();
        self.path.extend_from_slice(frame);
        self.open.push(Open {
            name,
            last_use: LastUse::NoFiles,
            has_files_deeper: false,
            holders: Holders::Nobody,
            entered: Vec::new(),
        });
    }

    /// A line of the directory that was entered last. `is_in_scan` is false if only the old scan has it.
    /// A line that the selection left out has totals of zero.
    pub fn add_line(&mut self, line_tags: &[u8], totals: Totals, is_in_scan: bool) -> Result<()> {
        let last_use = if is_in_scan { LastUse::of_line(line_tags) } else { LastUse::NoFiles };
        let [mut subject, mut extension, mut fileset, mut state, mut used, mut file] = [&b""[..]; 6];
        let mut kind = None;
        for (name, value) in tags::words(line_tags) {
            if self.split_tag.is_some_and(|tag| tag.as_bytes() == name) {
                subject = value;
            }
            match (name, value) {
                (b"ext", _) => extension = value,
                (b"fileset", _) => fileset = value,
                (b"state", _) => state = value,
                (b"used", _) => used = value,
                (b"file", _) => file = value,
                (b"type", b"f" | b"") => {}
                (b"type", b"d") => kind = Some(DIRECTORY_KIND),
                (b"type", _) => kind = Some(SPECIAL_KIND),
                _ => {}
            }
        }
        let is_selected = totals != [0; 2 * OLD];
        let extract =
            is_selected.then(|| if self.split_tag.is_some() { self.extract_of(subject) } else { 0 });
        if last_use.has_files() {
            let directory = self.open.last_mut().expect("a line is in a directory");
            directory.last_use.absorb(last_use);
            directory.holders.absorb(extract.map_or(Holders::Several, Holders::Only));
        }
        let Some(extract) = extract else { return Ok(()) };
        let Vocabulary { owners, filesets, extensions } = &mut self.distribution.vocabulary;
        let line = Line {
            owner: owners.number(owner::of_line(line_tags)),
            fileset: filesets.number(fileset),
            kind: kind.unwrap_or_else(|| extensions.number(extension)),
            state: vocabulary::state_number(state),
            used: Month::parse(used),
            totals,
        };
        if file.is_empty() {
            let [new, old] = self.unnamed.entry((extract, line.kind)).or_default();
            (*new, *old) = (*new + totals[2], *old + totals[OLD + 2]);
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
        file_lines.sort_by(|a, b| (&a.name, a.extract).cmp(&(&b.name, b.extract)));
        for lines in file_lines.chunk_by(|a, b| (&a.name, a.extract) == (&b.name, b.extract)) {
            let FileLine { ref name, extract, line } = lines[0];
            let lacks = |side: usize| lines.iter().all(|file| file.line.totals[side * OLD + 1] == 0);
            let unnamed = self.unnamed.get(&(extract, line.kind)).unwrap_or(&[0; 2]);
            let unnamed_bytes = (0..2).find(|&side| lacks(side)).map_or(0, |side| unnamed[side]);
            let unnamed_bytes = u64::try_from(unnamed_bytes).unwrap_or(u64::MAX);
            self.open_node(name);
            lines.iter().try_for_each(|file| self.record(extract, file.line))?;
            self.close_node(|_| Verdict { unnamed_bytes, ..Verdict::default() })?;
        }
        Ok(())
    }

    fn leave_to(&mut self, depth: usize) -> Result<()> {
        if !self.file_lines.is_empty() {
            self.record_files()?;
        }
        self.unnamed.clear();
        (depth..self.open.len()).try_for_each(|_| self.leave())
    }

    fn leave(&mut self) -> Result<()> {
        let &Open { last_use, has_files_deeper, holders, .. } = self.open.last().expect("a node is open");
        let idle_ages = self.warm_months.iter().filter(|&&month| last_use.is_cold(month)).count();
        let is_cold = idle_ages > 0 && self.scope.allows(&self.path, has_files_deeper);
        let cold_ages = if is_cold { idle_ages as u8 } else { 0 };
        let told_use = match (self.split_tag, last_use, idle_ages) {
            (Some(_), LastUse::In(_), 0) => LastUse::In(self.this_month),
            (Some(_), LastUse::In(_), _) => LastUse::In(Month(self.warm_months[idle_ages - 1].0 - 1)),
            _ => last_use,
        };
        self.close_node(|extract| {
            let shared_use = if holders == Holders::Only(extract) { LastUse::NoFiles } else { told_use };
            Verdict { cold_ages, shared_use, unnamed_bytes: 0 }
        })?;
        if let Some(parent) = self.open.last_mut() {
            parent.last_use.absorb(last_use);
            parent.has_files_deeper |= last_use.has_files();
            parent.holders.absorb(holders);
        }
        Ok(())
    }

    /// Leaves the last of the open nodes in each extract that has entered it.
    fn close_node(&mut self, verdict_for: impl Fn(usize) -> Verdict) -> Result<()> {
        let Open { name, entered, .. } = self.open.pop().expect("a node is open");
        self.path.truncate(name.start);
        for extract in entered {
            self.distribution.extracts.record(extract, Step::Leave(verdict_for(extract)))?;
            self.entered_depths[extract] -= 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Distribution> {
        self.leave_to(0)?;
        Ok(self.distribution)
    }
}
