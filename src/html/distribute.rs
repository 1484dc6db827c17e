//! Deals the lines of a scan out to the pages' extracts, in one walk, and judges coldness on all of them.

use hashbrown::HashMap;

use super::extract::{ColdTotal, Extracts, Line, OLD, Verdict};
use super::floors::Floors;
use super::vocabulary::{
    self, COLD_AGES, DIRECTORY_KIND, Numbering, SPECIAL_KIND, USUAL_COLD_AGE, Vocabulary,
};
use crate::cli::{Error, Result};
use crate::dirs::last_use::LastUse;
use crate::dirs::{LineTags, path, tags};
use crate::rank::cold::{Files, Scope};
use crate::text::calendar::Month;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// The outcome of the walk.
#[derive(Default)]
pub struct Distribution {
    pub extracts: Extracts,
    /// The value of the splitting tag for each extract. Without `--split` there is one extract, with an empty value.
    pub subjects: Numbering,
    pub vocabulary: Vocabulary,
    /// The cold directories inside the subtrees of which only a summary was read. `--split` reads everything.
    pub cold_in_summaries: ColdTotal,
}

/// What the walk must know of the scan and the options.
pub struct Rules<'a> {
    pub split_tag: Option<&'a str>,
    pub scope: Scope,
    pub now: i64,
    pub floors: Floors,
    /// For the scan and the old one, BYTES that no unnamed file exceeds.
    pub naming_sizes: [u64; 2],
}

/// Which pages get the files and links of a subtree.
#[derive(Clone, Copy, Default, PartialEq)]
enum Holders {
    #[default]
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

/// A directory that the walk is inside of. It counts every line of the scan, whichever page that goes to, if any.
pub struct Open {
    files: Files,
    holders: Holders,
}

/// A line that waits until all of its directory's own have come.
struct Waiting {
    /// The name of its file, or nothing.
    file: Vec<u8>,
    extract: usize,
    line: Line,
}

/// The report that records each line in the extract of its page. A line has KB, FILES and BYTES. With an old scan,
/// that one's follow, and then a count of the new scan's lines, which tells a line with sums of zero from none.
pub struct Distributor<'a> {
    rules: Rules<'a>,
    /// For each cold age, the first month that is not cold.
    warm_months: [Month; COLD_AGES.len()],
    pub distribution: Distribution,
    waiting: Vec<Waiting>,
    /// For each extract, how many of the open directories it has entered. It enters one only when it gets a line
    /// from within, so it never learns of a directory that holds nothing of its own.
    entered_depths: Vec<usize>,
    /// By depth, the extracts that have entered the open directory, each with the id that it has there.
    entrants: Vec<Vec<(usize, usize)>>,
}

pub fn diff_error() -> Error {
    Error::Failed(
        "the input is a diff, which has no sizes to draw; give both scans, as in dir2html --before OLD NEW"
            .into(),
    )
}

impl<'a> Distributor<'a> {
    pub fn new(rules: Rules<'a>) -> Self {
        let mut distributor = Distributor {
            warm_months: COLD_AGES.map(|age| age.first_warm(rules.now)),
            rules,
            distribution: Distribution::default(),
            waiting: Vec::new(),
            entered_depths: Vec::new(),
            entrants: Vec::new(),
        };
        if distributor.rules.split_tag.is_none() {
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

    /// Records the waiting lines, which are of the directory at `path`. `levels` is its depth plus 1.
    fn record_waiting(&mut self, path: &[u8], levels: usize) -> Result<()> {
        let extracts = &mut self.distribution.extracts;
        // The unnamed files come first. A named one can have two lines with different tags: one from each scan.
        self.waiting.sort_by(|a, b| (&a.file, a.extract).cmp(&(&b.file, b.extract)));
        if self.waiting.last().is_some_and(|last| !last.file.is_empty()) {
            find_unnamed_bytes(&mut self.waiting, self.rules.naming_sizes);
        }
        for lines in self.waiting.chunk_by(is_same_node) {
            let Waiting { ref file, extract, .. } = lines[0];
            let entered = std::mem::replace(&mut self.entered_depths[extract], levels);
            for (depth, name) in path::frames(path).enumerate().skip(entered) {
                self.entrants[depth].push((extract, extracts.enter(extract, depth, name)?));
            }
            if !file.is_empty() {
                extracts.enter(extract, levels, file)?;
            }
            lines.iter().try_for_each(|waiting| extracts.add_line(extract, &waiting.line))?;
        }
        self.waiting.clear();
        Ok(())
    }

    /// What a page may know of everyone's last use in a directory.
    fn told_use(&self, last_use: LastUse) -> LastUse {
        if self.rules.split_tag.is_none() || last_use.month().is_none() {
            return last_use;
        }
        let limit = self.warm_months.iter().rfind(|&&month| last_use.is_cold(month));
        LastUse::In(limit.map_or(Month::of(self.rules.now), |month| Month(month.0 - 1)))
    }
}

fn is_same_node(a: &Waiting, b: &Waiting) -> bool {
    (&a.file, a.extract) == (&b.file, b.extract)
}

/// Sets that field for each named file that one of the scans lacks. The lines are sorted.
fn find_unnamed_bytes(lines: &mut [Waiting], naming_sizes: [u64; 2]) {
    let mut unnamed = HashMap::<_, [u128; 2]>::new();
    for node in lines.chunk_by_mut(is_same_node) {
        let lacking = (0..2).find(|side| node.iter().all(|waiting| waiting.line.totals[side * OLD + 1] == 0));
        for Waiting { file, extract, line } in node {
            let bytes = unnamed.entry((*extract, line.kind)).or_default();
            if file.is_empty() {
                *bytes = [bytes[0] + line.totals[2], bytes[1] + line.totals[OLD + 2]];
            } else if let Some(side) = lacking {
                line.unnamed_bytes = bytes[side].min(naming_sizes[side].into()) as u64;
            }
        }
    }
}

impl<const N: usize> Visitor<N> for Distributor<'_> {
    type State = Open;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        let Rules { floors, scope, .. } = &self.rules;
        if floors.rule_out(subtree.digest) && scope.trusts_digest(subtree.path) {
            Plan::Summary
        } else {
            Plan::Enter
        }
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut Open>) -> Result<Open> {
        let Directory { path, name, depth, .. } = *directory;
        self.record_waiting(&path[..path.len() - name.len()], depth)?;
        self.entrants.resize_with(self.entrants.len().max(depth + 1), Vec::new);
        Ok(Open { files: Files::on_entering(directory), holders: Holders::Nobody })
    }

    fn line(&mut self, open: &mut Open, sums: &[i64; N], line_tags: &[u8]) -> Result<()> {
        if sums.iter().any(|&sum| sum < 0) {
            return Err(diff_error());
        }
        let totals = std::array::from_fn(|column| sums.get(column).map_or(0, |&sum| sum as u128));
        let tags = LineTags::parse(line_tags);
        let subject = self.rules.split_tag.map(|tag| tags::value_of(line_tags, tag).unwrap_or_default());
        let extract = (totals != [0; 2 * OLD]).then(|| subject.map_or(0, |subject| self.extract_of(subject)));
        if sums.get(2 * OLD) != Some(&0) {
            open.files.add_line(&tags, sums[1]);
            if !tags.is_directory() {
                let nobody = if tags.is_left_out { Holders::Several } else { Holders::Nobody };
                open.holders.absorb(extract.map_or(nobody, Holders::Only));
            }
        }
        let Some(extract) = extract else { return Ok(()) };
        let Vocabulary { owners, filesets, extensions } = &mut self.distribution.vocabulary;
        let line = Line {
            totals,
            owner: owners.number(tags.owner()),
            fileset: filesets.number(tags.fileset.unwrap_or_default()),
            kind: match tags.kind {
                None | Some(b"" | b"f") => extensions.number(tags.ext.unwrap_or_default()),
                Some(b"d") => DIRECTORY_KIND,
                Some(_) => SPECIAL_KIND,
            },
            state: vocabulary::state_number(tags.state.unwrap_or_default()),
            used: tags.used.and_then(Month::parse),
            ..Line::default()
        }
        .with_tape(sums);
        let file = tags.file.map(tags::spelled_as_name).unwrap_or_default();
        self.waiting.push(Waiting { file, extract, line });
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, open: Open, parent: Option<&mut Open>) -> Result<()> {
        self.record_waiting(directory.path, directory.depth + 1)?;
        let is_cold = |month: &&Month| self.rules.scope.is_cold(directory.path, open.files, **month);
        let cold_ages = self.warm_months.iter().take_while(is_cold).count() as u8;
        let mut verdict = Verdict { cold_ages, ..Verdict::default() };
        if let Some(digest) = directory.digest {
            let parts = self.warm_months.map(|month| digest.cold_parts(month));
            verdict.cold_ages_inside = parts.iter().filter(|parts| parts.count > 0).count() as u8;
            verdict.hides_files = digest.largest_file != [0; 3];
            if cold_ages <= USUAL_COLD_AGE {
                let usual = parts[usize::from(USUAL_COLD_AGE)];
                let (kb, directories) = (usual.total[0].max(0) as u128, usual.count.max(0) as usize);
                self.distribution.cold_in_summaries.add(ColdTotal { kb, directories });
            }
        }
        let told_use = self.told_use(open.files.last_use());
        for (extract, id) in self.entrants[directory.depth].drain(..) {
            let shared_use = if open.holders == Holders::Only(extract) { LastUse::NoFiles } else { told_use };
            self.distribution.extracts.judge(extract, id, Verdict { shared_use, ..verdict });
            self.entered_depths[extract] = directory.depth;
        }
        if let Some(parent) = parent {
            parent.files.add_child(open.files);
            parent.holders.absorb(open.holders);
        }
        Ok(())
    }
}
