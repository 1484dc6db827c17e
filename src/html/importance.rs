//! Ranks an extract's directories, files, owners and kinds, so that a page can keep the most important.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::extract::{Extract, OLD, Step, Totals, add_totals};
use super::model::ColdTotal;
use super::tops::Tops;
use super::vocabulary::{SPECIAL_KIND, USUAL_COLD_AGE, Vocabulary};
use crate::filter::Result;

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
    /// A node is known by how many were entered before it. Every directory comes after its parent.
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

/// The most important nodes so far. Of equals, the earlier in the tree wins.
struct Leaders {
    least_first: BinaryHeap<(Reverse<u64>, u64)>,
    most: usize,
}

impl Leaders {
    fn new(most: usize) -> Leaders {
        Leaders { least_first: BinaryHeap::new(), most }
    }

    fn offer(&mut self, importance: u64, node: u64) {
        let entry = (Reverse(importance), node);
        if self.least_first.len() < self.most {
            self.least_first.push(entry);
        } else if let Some(mut least) = self.least_first.peek_mut().filter(|least| entry < **least) {
            *least = entry;
        }
    }

    fn into_nodes(self) -> Vec<u64> {
        self.least_first.into_sorted_vec().into_iter().map(|entry| entry.1).collect()
    }
}

/// A node that the walk is inside of.
struct Open {
    number: u64,
    is_directory: bool,
    totals: Totals,
    cold: ColdTotal,
}

/// Ranks all owners and extensions, and as many directories and named files as are wanted.
pub fn rank(extract: Extract, vocabulary: &Vocabulary, wanted: Wanted) -> Result<Ranking> {
    let scale = Scale::of(extract.totals());
    let [mut largest, mut shallowest, mut files] =
        [wanted.directories, (wanted.directories - wanted.detailed) / SHALLOW_PART, wanted.detailed]
            .map(Leaders::new);
    let (mut owners, mut extensions, mut tops) = (HashMap::new(), HashMap::new(), Tops::default());
    let (mut open, mut entered, mut all_cold) = (Vec::new(), 0, ColdTotal::default());
    extract.replay(|step| match step {
        Step::Enter(name) => {
            let is_directory = name.ends_with(b"/");
            open.push(Open { number: entered, is_directory, totals: [0; 6], cold: ColdTotal::default() });
            if is_directory {
                tops.enter(entered);
            }
            entered += 1;
        }
        Step::Line(line) => {
            add_totals(&mut open.last_mut().expect("a line is in a node").totals, &line.totals);
            add_totals(owners.entry(line.owner).or_default(), &line.totals);
            if line.kind < SPECIAL_KIND {
                add_totals(extensions.entry(line.kind).or_default(), &line.totals);
            }
            tops.add_line(&line);
        }
        Step::Leave(verdict) => {
            let Open { number, is_directory, mut totals, mut cold } =
                open.pop().expect("the node was entered");
            if verdict.cold_ages > USUAL_COLD_AGE && totals[..OLD] != [0; OLD] {
                cold = ColdTotal { kb: totals[0], directories: 1 };
            }
            open.last_mut().map_or(&mut all_cold, |parent| &mut parent.cold).add(cold);
            if let Some(parent) = open.last_mut() {
                add_totals(&mut parent.totals, &totals);
            }
            if is_directory {
                largest.offer(scale.importance(&totals), number);
                shallowest.offer(u64::MAX - open.len() as u64, number);
                tops.leave();
            } else {
                // Every file is one file, so that share would only make ties.
                (totals[1], totals[OLD + 1]) = (0, 0);
                files.offer(scale.importance(&totals), number);
            }
        }
    })?;
    let mut detailed = largest.into_nodes();
    let smaller = detailed.split_off(wanted.detailed.min(detailed.len()));
    let candidates =
        detailed.into_iter().chain(tops.into_directories()).chain(shallowest.into_nodes()).chain(smaller);
    let mut seen = HashSet::new();
    Ok(Ranking {
        directories: candidates.filter(|&number| seen.insert(number)).take(wanted.directories).collect(),
        cold: all_cold,
        files: files.into_nodes(),
        owners: scale.rank(owners, |number| vocabulary.owners.text(number)),
        extensions: scale.rank(extensions, |number| vocabulary.extensions.text(number)),
    })
}
