//! Finds the top directories of each user and fileset, which a page carries however small they are.
//!
//! A scan does not say which directory is a home. So a directory is taken for a user's top if most of its own
//! entries are that user's, and most of its parent's are not. The same goes for a fileset.

use hashbrown::HashMap;

use super::extract::{ExtractLine, OLD};

/// A user may have a home, a scratch directory and a share in a few projects. The shallowest are kept.
const TOPS_EACH: usize = 4;

/// An owner and a fileset, by their numbers in the vocabulary.
type Keepers = [Option<u32>; 2];

/// Follows a walk through the directories of an extract.
#[derive(Default)]
pub struct OwnerTops {
    /// The numbers of the open directories.
    lineage: Vec<u64>,
    /// In step with `lineage`, but for a last directory whose lines are still coming.
    keepers: Vec<Keepers>,
    /// The owner and the fileset of each of those lines, and its count of entries.
    lines: Vec<([u32; 2], u128)>,
    /// For the owners and for the filesets, the lineage of each top, the shortest first.
    found: [HashMap<u32, Vec<Vec<u64>>>; 2],
}

impl OwnerTops {
    pub fn enter(&mut self, number: u64) {
        self.end_lines();
        self.lineage.push(number);
    }

    pub fn add_line(&mut self, line: &ExtractLine) {
        self.lines.push(([line.owner, line.fileset], (line.sums[1] + line.sums[OLD + 1]).into()));
    }

    pub fn leave(&mut self) {
        self.end_lines();
        self.lineage.pop();
        self.keepers.pop();
    }

    fn end_lines(&mut self) {
        if self.keepers.len() == self.lineage.len() {
            return;
        }
        let keepers = [0, 1].map(|tag| majority(self.lines.iter().map(|line| (line.0[tag], line.1))));
        let above = self.keepers.last().copied().unwrap_or_default();
        for (tag, keeper) in keepers.into_iter().enumerate() {
            let Some(keeper) = keeper.filter(|_| keeper != above[tag]) else { continue };
            let tops = self.found[tag].entry(keeper).or_default();
            let rank = tops.partition_point(|top| top.len() <= self.lineage.len());
            if rank < TOPS_EACH {
                tops.insert(rank, self.lineage.clone());
                tops.truncate(TOPS_EACH);
            }
        }
        self.keepers.push(keepers);
        self.lines.clear();
    }

    /// The numbers of the tops, each after those of the directories above it. Everyone's first top comes
    /// before anyone's second. Numbers repeat.
    pub fn into_directories(self) -> impl Iterator<Item = u64> {
        let each = self.found.into_iter().flat_map(HashMap::into_values);
        let mut ranked = Vec::from_iter(each.flat_map(|tops| tops.into_iter().enumerate()));
        ranked.sort_unstable();
        ranked.into_iter().flat_map(|(_, lineage)| lineage)
    }
}

/// The value that has more than half of the weight, by Boyer and Moore's vote.
pub fn majority(votes: impl Iterator<Item = (u32, u128)> + Clone) -> Option<u32> {
    let (mut leader, mut lead, mut all) = (0, 0, 0);
    for (value, weight) in votes.clone() {
        all += weight;
        if value == leader {
            lead += weight;
        } else {
            (leader, lead) = (if weight > lead { value } else { leader }, lead.abs_diff(weight));
        }
    }
    let support: u128 = votes.filter(|vote| vote.0 == leader).map(|vote| vote.1).sum();
    (2 * support > all).then_some(leader)
}
