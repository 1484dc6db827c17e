//! Ranks an extract's directories, files, owners and kinds, so that a page can keep the most important.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use super::extract::{Extract, OLD, Step, Totals, add_totals};
use super::vocabulary::{SPECIAL_KIND, Vocabulary};
use crate::filter::Result;

/// What an extract has, in order of importance. Each list has the most important first.
pub struct Ranking {
    /// A node is known by how many were entered before it. Every directory comes after its parent.
    pub directories: Vec<u64>,
    pub files: Vec<u64>,
    pub owners: Vec<u32>,
    pub extensions: Vec<u32>,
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
}

/// Ranks all owners and extensions, and `most` each of the directories and the named files.
pub fn rank(extract: Extract, vocabulary: &Vocabulary, most: usize) -> Result<Ranking> {
    let scale = Scale::of(extract.totals());
    let [mut directories, mut files] = [(); 2].map(|()| Leaders { least_first: BinaryHeap::new(), most });
    let (mut owners, mut extensions) = (HashMap::new(), HashMap::new());
    let (mut open, mut entered) = (Vec::new(), 0);
    extract.replay(|step| match step {
        Step::Enter(name) => {
            open.push(Open { number: entered, is_directory: name.ends_with(b"/"), totals: [0; 6] });
            entered += 1;
        }
        Step::Line(line) => {
            add_totals(&mut open.last_mut().expect("a line is in a node").totals, &line.totals);
            add_totals(owners.entry(line.owner).or_default(), &line.totals);
            if line.kind < SPECIAL_KIND {
                add_totals(extensions.entry(line.kind).or_default(), &line.totals);
            }
        }
        Step::Leave(_) => {
            let Open { number, is_directory, mut totals } = open.pop().expect("the node was entered");
            if let Some(parent) = open.last_mut() {
                add_totals(&mut parent.totals, &totals);
            }
            if is_directory {
                directories.offer(scale.importance(&totals), number);
            } else {
                // Every file is one file, so that share would only make ties.
                (totals[1], totals[OLD + 1]) = (0, 0);
                files.offer(scale.importance(&totals), number);
            }
        }
    })?;
    Ok(Ranking {
        directories: directories.into_nodes(),
        files: files.into_nodes(),
        owners: scale.rank(owners, |number| vocabulary.owners.text(number)),
        extensions: scale.rank(extensions, |number| vocabulary.extensions.text(number)),
    })
}
