//! Deals the lines of a scan out to the pages' extracts, in one walk, and judges coldness on all of them.

use hashbrown::HashMap;

use super::extract::{COLUMNS, ColdVerdict, ExtractLine, ExtractStep, Extracts, OLD};
use super::vocabulary::{self, COLD_AGES, DIRECTORY_KIND, Numbering, SPECIAL_KIND, Vocabulary};
use crate::cli::{Error, Result};
use crate::dirs::last_use::LastUse;
use crate::dirs::{LineTags, path, tags};
use crate::offer::Files;
use crate::rank::cold::Scope;
use crate::text::calendar::Month;
use crate::visit::walk::{Directory, Visitor};

/// The outcome of the walk.
#[derive(Default)]
pub struct Distribution {
    pub extracts: Extracts,
    /// The value of the splitting tag for each extract. Without `--split` there is one extract, with an empty value.
    pub subjects: Numbering,
    pub vocabulary: Vocabulary,
}

/// Which pages get the files and links of a subtree.
#[derive(Clone, Copy, Default, PartialEq)]
enum DirectoryHolders {
    #[default]
    Nobody,
    Only(usize),
    /// No one page has them all, if only because the selection left some out.
    Several,
}

impl DirectoryHolders {
    fn absorb(&mut self, other: DirectoryHolders) {
        if *self == DirectoryHolders::Nobody {
            *self = other;
        } else if other != DirectoryHolders::Nobody && other != *self {
            *self = DirectoryHolders::Several;
        }
    }
}

/// A directory that the walk is inside of. It counts every line of the scan, whichever page that goes to, if any.
pub struct OpenContents {
    files: Files,
    holders: DirectoryHolders,
}

/// A line that waits until all of its directory's own have come.
struct Waiting {
    /// The name of its file, or nothing.
    file: Vec<u8>,
    extract: usize,
    line: ExtractLine,
}

/// The report that records each line in the extract of its page. A line has KB, FILES and BYTES. With an old scan,
/// the other columns of `Totals` follow, and then a count of the new scan's lines, which tells a line with sums of zero from none.
pub struct Distributor<'a> {
    split_tag: Option<&'a str>,
    scope: Scope,
    now: i64,
    /// For the scan and the old one, BYTES that no unnamed file exceeds.
    naming_sizes: [u64; 2],
    /// For each cold age, the first month that is not cold.
    warm_months: [Month; COLD_AGES.len()],
    pub distribution: Distribution,
    waiting: Vec<Waiting>,
    /// For each extract, how many of the open directories it has entered. It enters one only when it gets a line
    /// from within, so it never learns of a directory that holds nothing of its own.
    entered_depths: Vec<usize>,
    /// By depth, the extracts that have entered the open directory.
    entrants: Vec<Vec<usize>>,
}

pub fn diff_error() -> Error {
    Error::Failed(
        "the input is a diff, which has no sizes to draw; give both scans, as in dir2html --before OLD NEW"
            .into(),
    )
}

impl<'a> Distributor<'a> {
    pub fn new(split_tag: Option<&'a str>, scope: Scope, now: i64, naming_sizes: [u64; 2]) -> Self {
        let mut distributor = Distributor {
            warm_months: COLD_AGES.map(|age| age.first_warm(now)),
            split_tag,
            scope,
            now,
            naming_sizes,
            distribution: Distribution::default(),
            waiting: Vec::new(),
            entered_depths: Vec::new(),
            entrants: Vec::new(),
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

    /// Records the waiting lines, which are of the directory at `path`. `levels` is its depth plus 1.
    fn record_waiting(&mut self, path: &[u8], levels: usize) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let extracts = &mut self.distribution.extracts;
        // The unnamed files come first. A named one can have two lines with different tags: one from each scan.
        if self.split_tag.is_some() || self.waiting.iter().any(|waiting| !waiting.file.is_empty()) {
            self.waiting.sort_by(|a, b| (&a.file, a.extract).cmp(&(&b.file, b.extract)));
        }
        if self.waiting.last().is_some_and(|last| !last.file.is_empty()) {
            find_unnamed_bytes(&mut self.waiting, self.naming_sizes);
        }
        for lines in self.waiting.chunk_by(is_same_node) {
            let Waiting { ref file, extract, .. } = lines[0];
            let entered = std::mem::replace(&mut self.entered_depths[extract], levels);
            let mut start = path.len();
            (entered..levels).for_each(|_| start = path::parent(&path[..start]).len());
            for (depth, name) in (entered..).zip(path::frames(&path[start..])) {
                self.entrants[depth].push(extract);
                extracts.record(extract, ExtractStep::Enter { name, siblings: 1 })?;
            }
            if !file.is_empty() {
                extracts.record(extract, ExtractStep::Enter { name: file, siblings: 1 })?;
            }
            lines
                .iter()
                .try_for_each(|waiting| extracts.record(extract, ExtractStep::Line(&waiting.line)))?;
            if !file.is_empty() {
                extracts.record(extract, ExtractStep::Leave(ColdVerdict::default()))?;
            }
        }
        self.waiting.clear();
        Ok(())
    }

    /// What a page may know of everyone's last use in a directory.
    fn told_use(&self, last_use: LastUse) -> LastUse {
        if self.split_tag.is_none() || last_use.month().is_none() {
            return last_use;
        }
        let limit = self.warm_months.iter().rfind(|&&month| last_use.is_cold(month));
        LastUse::In(limit.map_or(Month::of(self.now), |month| Month(month.0 - 1)))
    }
}

fn is_same_node(a: &Waiting, b: &Waiting) -> bool {
    a.extract == b.extract && path::equal(&a.file, &b.file)
}

/// Sets that field for each named file that one of the scans lacks. The lines are sorted.
fn find_unnamed_bytes(lines: &mut [Waiting], naming_sizes: [u64; 2]) {
    let mut unnamed = HashMap::<_, [u64; 2]>::new();
    for node in lines.chunk_by_mut(is_same_node) {
        let lacking = (0..2).find(|side| node.iter().all(|waiting| waiting.line.sums[side * OLD + 1] == 0));
        for Waiting { file, extract, line } in node {
            let bytes = unnamed.entry((*extract, line.kind)).or_default();
            if file.is_empty() {
                *bytes = [0, 1].map(|side| bytes[side].saturating_add(line.sums[side * OLD + 2]));
            } else if let Some(side) = lacking {
                line.unnamed_bytes = bytes[side].min(naming_sizes[side]);
            }
        }
    }
}

impl<const N: usize> Visitor<N> for Distributor<'_> {
    type State = OpenContents;

    fn enter(&mut self, directory: &Directory, _: Option<&mut OpenContents>) -> Result<OpenContents> {
        let Directory { path, name, depth, .. } = *directory;
        self.record_waiting(&path[..path.len() - name.len()], depth)?;
        self.entrants.resize_with(self.entrants.len().max(depth + 1), Vec::new);
        Ok(OpenContents { files: Files::on_entering(directory), holders: DirectoryHolders::Nobody })
    }

    fn line(&mut self, open: &mut OpenContents, sums: &[i64; N], line_tags: &[u8]) -> Result<()> {
        if sums.iter().any(|&sum| sum < 0) {
            return Err(diff_error());
        }
        let columns = std::array::from_fn(|column| sums.get(column).map_or(0, |&sum| sum as u64));
        let tags = LineTags::parse(line_tags);
        let subject = self.split_tag.map(|tag| tags::value_of(line_tags, tag).unwrap_or_default());
        let extract =
            (columns != [0; COLUMNS]).then(|| subject.map_or(0, |subject| self.extract_of(subject)));
        if sums.get(COLUMNS) != Some(&0) {
            open.files.add_line(&tags, sums[1]);
            if !tags.is_directory() {
                let nobody =
                    if tags.is_left_out { DirectoryHolders::Several } else { DirectoryHolders::Nobody };
                open.holders.absorb(extract.map_or(nobody, DirectoryHolders::Only));
            }
        }
        let Some(extract) = extract else { return Ok(()) };
        let Vocabulary { owners, filesets, extensions } = &mut self.distribution.vocabulary;
        let line = ExtractLine {
            sums: columns,
            owner: owners.number(tags.owner()),
            fileset: filesets.number(tags.fileset.unwrap_or_default()),
            kind: match tags.kind {
                None | Some(b"" | b"f") => extensions.number(tags.ext.unwrap_or_default()),
                Some(b"d") => DIRECTORY_KIND,
                Some(_) => SPECIAL_KIND,
            },
            state: vocabulary::state_number(tags.state.unwrap_or_default()),
            used: tags.used.and_then(Month::parse),
            unnamed_bytes: 0,
        };
        let file = tags.file.map(tags::spelled_as_name).unwrap_or_default();
        self.waiting.push(Waiting { file, extract, line });
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        open: OpenContents,
        parent: Option<&mut OpenContents>,
    ) -> Result<()> {
        self.record_waiting(directory.path, directory.depth + 1)?;
        // All of the rule but the month is the same for each age.
        let (last_use, months) = (open.files.last_use(), &self.warm_months);
        let is_cold = self.scope.is_cold(directory.path, open.files, months[0]);
        let cold_ages = months.iter().take_while(|&&month| is_cold && last_use.is_cold(month)).count() as u8;
        let told_use = self.told_use(last_use);
        for extract in self.entrants[directory.depth].drain(..) {
            let shared_use =
                if open.holders == DirectoryHolders::Only(extract) { LastUse::NoFiles } else { told_use };
            self.distribution.extracts.record(
                extract,
                ExtractStep::Leave(ColdVerdict { cold_ages, shared_use, hides_files: false }),
            )?;
            self.entered_depths[extract] = directory.depth;
        }
        if let Some(parent) = parent {
            parent.files.add_child(open.files);
            parent.holders.absorb(open.holders);
        }
        Ok(())
    }
}
