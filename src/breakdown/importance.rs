//! Ranks an extract's directories, files, owners and kinds, so that a page can keep the most important.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::extract::{ColdVerdict, Extract, ExtractLine, ExtractStep, OLD, TAPE};
use super::tops::OwnerTops;
use super::vocabulary::{SPECIAL_KIND, USUAL_COLD_AGE, Vocabulary};
use crate::cli::Result;
use crate::dirs::add_to;
use crate::rank::largest::Largest;

/// How many directories a page should carry.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// With their breakdown. It should name as many files.
    pub detailed: usize,
    /// In all, with those that it has in outline.
    pub directories: usize,
}

impl Wanted {
    /// From `--detail` and `--outline`.
    pub fn new(detail: Option<usize>, outline: Option<usize>) -> Wanted {
        let detailed = detail.unwrap_or(outline.unwrap_or(usize::MAX).min(20_000));
        Wanted { detailed, directories: outline.or(detail).unwrap_or(100_000).max(detailed) }
    }
}

/// This part of the outline goes to the shallowest directories, whatever their size. Projects that are
/// neither filesets nor one user's are found so.
const SHALLOW_PART: usize = 8;

/// What an extract has, in order of importance. Each list has the most important first.
pub struct Importance {
    /// The ids of the walk. Every directory comes after its parent.
    pub directories: Vec<u64>,
    pub files: Vec<u64>,
    pub owners: Vec<u32>,
    pub extensions: Vec<u32>,
    pub cold: ColdTotal,
}

/// The topmost directories that are cold for the usual age, whether the page carries them or not.
#[derive(Clone, Copy, Default)]
pub struct ColdTotal {
    pub kb: u128,
    pub directories: usize,
}

impl ColdTotal {
    pub fn add(&mut self, more: ColdTotal) {
        self.kb += more.kb;
        self.directories += more.directories;
    }
}

/// KB, FILES and BYTES in both scans.
type Amounts = [u128; TAPE];

/// Judges totals by their largest share of the whole: in size on disk, files or apparent size, in the
/// scan or in the old one. So a deleted directory counts as what it was, and a parent never ranks below
/// its child.
struct Scale([f64; 3]);

impl Scale {
    fn of(whole: &[u128]) -> Scale {
        Scale([0, 1, 2].map(|column| 1.0 / whole[column].max(whole[OLD + column]).max(1) as f64))
    }

    /// The bits of a float that is not negative are in the same order as its values.
    fn importance(&self, totals: &Amounts) -> u64 {
        let share = |column: usize| totals[column].max(totals[OLD + column]) as f64 * self.0[column];
        share(0).max(share(1)).max(share(2)).to_bits()
    }

    /// Ties go by name, since the numbers depend on what other pages hold.
    fn rank<'a>(&self, totals: HashMap<u32, Amounts>, name: impl Fn(u32) -> &'a [u8]) -> Vec<u32> {
        let mut numbers = Vec::from_iter(totals.keys().copied());
        numbers.sort_by_cached_key(|&number| (Reverse(self.importance(&totals[&number])), name(number)));
        numbers
    }
}

/// The most important nodes so far, each with its id. Of equals, the earlier in the tree wins.
type Leaders = Largest<(u64, Reverse<u64>)>;

fn ids(leaders: Leaders) -> Vec<u64> {
    leaders.into_descending().into_iter().map(|(_, Reverse(id))| id).collect()
}

/// A directory or file that the walk is inside of.
#[derive(Default)]
struct SumsSoFar {
    id: u64,
    is_file: bool,
    totals: Amounts,
    cold: ColdTotal,
}

/// Makes a [`Importance`] of the steps of an extract.
struct Ranker {
    scale: Scale,
    /// The first is above the roots.
    open: Vec<SumsSoFar>,
    next_id: u64,
    largest: Leaders,
    shallowest: Leaders,
    files: Leaders,
    tops: OwnerTops,
    owners: HashMap<u32, Amounts>,
    extensions: HashMap<u32, Amounts>,
}

impl Ranker {
    fn enter(&mut self, name: &[u8]) {
        let (id, is_file) = (self.next_id, !name.ends_with(b"/"));
        self.next_id += 1;
        if !is_file {
            self.tops.enter(id);
        }
        self.open.push(SumsSoFar { id, is_file, ..SumsSoFar::default() });
    }

    #[inline]
    fn add_line(&mut self, line: &ExtractLine) {
        line.add_to(&mut self.open.last_mut().expect("a line is in a directory").totals);
        line.add_to(self.owners.entry(line.owner).or_default());
        if line.kind < SPECIAL_KIND {
            line.add_to(self.extensions.entry(line.kind).or_default());
        }
        self.tops.add_line(line);
    }

    fn leave(&mut self, verdict: ColdVerdict) {
        let SumsSoFar { id, is_file, mut totals, mut cold } = self.open.pop().expect("it was entered");
        if verdict.cold_ages > USUAL_COLD_AGE && totals[..OLD] != [0; OLD] {
            cold = ColdTotal { kb: totals[0], directories: 1 };
        }
        let parent = self.open.last_mut().expect("one is above the roots");
        add_to(&mut parent.totals, &totals);
        parent.cold.add(cold);
        if is_file {
            // Every file is one file, so that share would only make ties.
            (totals[1], totals[OLD + 1]) = (0, 0);
            self.files.offer((self.scale.importance(&totals), Reverse(id)));
        } else {
            self.largest.offer((self.scale.importance(&totals), Reverse(id)));
            self.shallowest.offer((u64::MAX - self.open.len() as u64, Reverse(id)));
            self.tops.leave();
        }
    }
}

/// Ranks all owners and extensions, and as many directories and named files as are wanted.
pub fn rank(extract: Extract, vocabulary: &Vocabulary, wanted: Wanted) -> Result<Importance> {
    let mut ranker = Ranker {
        scale: Scale::of(&extract.totals()),
        open: vec![SumsSoFar::default()],
        next_id: 0,
        largest: Largest::new(wanted.directories),
        shallowest: Largest::new((wanted.directories - wanted.detailed) / SHALLOW_PART),
        files: Largest::new(wanted.detailed),
        tops: OwnerTops::default(),
        owners: HashMap::new(),
        extensions: HashMap::new(),
    };
    extract.walk(|step| {
        match step {
            ExtractStep::Enter { name, .. } => ranker.enter(name),
            ExtractStep::Line(line) => ranker.add_line(line),
            ExtractStep::Leave(verdict) => ranker.leave(verdict),
        }
        Ok(())
    })?;
    let Ranker { scale, open, largest, shallowest, files, tops, owners, extensions, .. } = ranker;
    let mut detailed = ids(largest);
    let smaller = detailed.split_off(wanted.detailed.min(detailed.len()));
    let candidates =
        detailed.into_iter().chain(tops.into_directories()).chain(ids(shallowest)).chain(smaller);
    let mut seen = HashSet::new();
    Ok(Importance {
        directories: candidates.filter(|&id| seen.insert(id)).take(wanted.directories).collect(),
        cold: open[0].cold,
        files: ids(files),
        owners: scale.rank(owners, |number| vocabulary.owners.text(number)),
        extensions: scale.rank(extensions, |number| vocabulary.extensions.text(number)),
    })
}
