//! Ranks an extract's directories, files, owners and kinds, so that a page can keep the most important.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::extract::{ColdTotal, Extract, Line, OLD, Totals, WIDTH, add_totals};
use super::tops::Tops;
use super::vocabulary::{SPECIAL_KIND, USUAL_COLD_AGE, Vocabulary};
use crate::cli::Result;
use crate::rank::largest::Largest;
use crate::visit::walk::{Directory, Visitor};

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
pub struct Ranking {
    /// The ids of the walk. Every directory comes after its parent.
    pub directories: Vec<u64>,
    pub files: Vec<u64>,
    pub owners: Vec<u32>,
    pub extensions: Vec<u32>,
    pub cold: ColdTotal,
}

/// Judges totals by their largest share of the whole: in size on disk, files or apparent size, in the
/// scan or in the old one. So a deleted directory counts as what it was, and a parent never ranks below
/// its child.
struct Scale([f64; 3]);

impl Scale {
    fn of(whole: Totals) -> Scale {
        Scale([0, 1, 2].map(|column| 1.0 / whole[column].max(whole[OLD + column]).max(1) as f64))
    }

    /// The bits of a float that is not negative are in the same order as its values.
    fn importance(&self, totals: &Totals) -> u64 {
        let share = |column: usize| totals[column].max(totals[OLD + column]) as f64 * self.0[column];
        share(0).max(share(1)).max(share(2)).to_bits()
    }

    /// Ties go by name, since the numbers depend on what other pages hold.
    fn rank<'a>(&self, totals: HashMap<u32, Totals>, name: impl Fn(u32) -> &'a [u8]) -> Vec<u32> {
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

/// A node that the walk is inside of.
#[derive(Default)]
struct SumsSoFar {
    totals: Totals,
    cold: ColdTotal,
}

/// The report that makes a [`Ranking`].
struct Ranker<'a> {
    extract: Extract<'a>,
    scale: Scale,
    largest: Leaders,
    shallowest: Leaders,
    files: Leaders,
    tops: Tops,
    owners: HashMap<u32, Totals>,
    extensions: HashMap<u32, Totals>,
    cold: ColdTotal,
}

impl Visitor<WIDTH> for Ranker<'_> {
    type State = SumsSoFar;

    fn enter(&mut self, node: &Directory, _: Option<&mut SumsSoFar>) -> Result<SumsSoFar> {
        if node.name.ends_with(b"/") {
            self.tops.enter(node.id);
        }
        Ok(SumsSoFar::default())
    }

    fn line(&mut self, open: &mut SumsSoFar, numbers: &[i64; WIDTH], _: &[u8]) -> Result<()> {
        let line = Line::of(numbers);
        add_totals(&mut open.totals, &line.totals);
        add_totals(self.owners.entry(line.owner).or_default(), &line.totals);
        if line.kind < SPECIAL_KIND {
            add_totals(self.extensions.entry(line.kind).or_default(), &line.totals);
        }
        self.tops.add_line(&line);
        Ok(())
    }

    fn leave(&mut self, node: &Directory, open: SumsSoFar, parent: Option<&mut SumsSoFar>) -> Result<()> {
        let SumsSoFar { mut totals, mut cold } = open;
        if self.extract.verdict(node.id).cold_ages > USUAL_COLD_AGE && totals[..OLD] != [0; OLD] {
            cold = ColdTotal { kb: totals[0], directories: 1 };
        }
        if let Some(parent) = parent {
            add_totals(&mut parent.totals, &totals);
            parent.cold.add(cold);
        } else {
            self.cold.add(cold);
        }
        if node.name.ends_with(b"/") {
            self.largest.offer((self.scale.importance(&totals), Reverse(node.id)));
            self.shallowest.offer((u64::MAX - node.depth as u64, Reverse(node.id)));
            self.tops.leave();
        } else {
            // Every file is one file, so that share would only make ties.
            (totals[1], totals[OLD + 1]) = (0, 0);
            self.files.offer((self.scale.importance(&totals), Reverse(node.id)));
        }
        Ok(())
    }
}

/// Ranks all owners and extensions, and as many directories and named files as are wanted.
pub fn rank(extract: Extract, vocabulary: &Vocabulary, wanted: Wanted) -> Result<Ranking> {
    let ranker = Ranker {
        extract,
        scale: Scale::of(extract.totals()),
        largest: Largest::new(wanted.directories),
        shallowest: Largest::new((wanted.directories - wanted.detailed) / SHALLOW_PART),
        files: Largest::new(wanted.detailed),
        tops: Tops::default(),
        owners: HashMap::new(),
        extensions: HashMap::new(),
        cold: ColdTotal::default(),
    };
    let Ranker { scale, largest, shallowest, files, tops, owners, extensions, cold, .. } =
        extract.walk(ranker)?;
    let mut detailed = ids(largest);
    let smaller = detailed.split_off(wanted.detailed.min(detailed.len()));
    let candidates =
        detailed.into_iter().chain(tops.into_directories()).chain(ids(shallowest)).chain(smaller);
    let mut seen = HashSet::new();
    Ok(Ranking {
        directories: candidates.filter(|&id| seen.insert(id)).take(wanted.directories).collect(),
        cold,
        files: ids(files),
        owners: scale.rank(owners, |number| vocabulary.owners.text(number)),
        extensions: scale.rank(extensions, |number| vocabulary.extensions.text(number)),
    })
}
