//! Named files that have moved: those that alone have their name and size among the gone and the new.

use std::collections::BTreeMap;

use super::differences::{BothSums, sides};
use crate::dirs::moved::Move;
use crate::dirs::{Sums, path, tags};

/// Past about this many bytes, the smallest files are forgotten. Rivals have one size, so they go together.
const MOST_MEMORY: usize = 64 << 20;

/// The line of a named file that only one scan has.
pub struct FileSighting {
    is_old: bool,
    /// Where it is once the moves of directories are made.
    pub directory: Vec<u8>,
    /// The same, as its scan has it.
    scanned_directory: Vec<u8>,
    pub tags: Vec<u8>,
    pub sums: Sums,
}

impl FileSighting {
    fn memory(&self) -> usize {
        2 * size_of::<Self>() + self.directory.len() + self.scanned_directory.len() + 2 * self.tags.len()
    }
}

#[derive(Default)]
pub struct FileSearch {
    /// By size, and then by root and name. Nothing moves from one key to another.
    sightings: BTreeMap<(i64, Vec<u8>), Vec<FileSighting>>,
    memory: usize,
    largest_forgotten: i64,
}

impl FileSearch {
    pub fn see(&mut self, scanned_directory: &[u8], directory: &[u8], line_tags: &[u8], sums: &BothSums) {
        let (is_old, sums) = match sides(sums) {
            [old @ [_, 1, _], [0, 0, 0]] => (true, old),
            [[0, 0, 0], new @ [_, 1, _]] => (false, new),
            _ => return,
        };
        if sums[2] <= self.largest_forgotten {
            return;
        }
        let Some(name @ [_, ..]) = tags::value_of(line_tags, "file") else { return };
        let key = (sums[2], [path::at_depth(directory, 0), name].concat());
        let (directory, scanned_directory) = (directory.into(), scanned_directory.into());
        let sighting = FileSighting { is_old, directory, scanned_directory, tags: line_tags.into(), sums };
        self.memory += sighting.memory();
        self.sightings.entry(key).or_default().push(sighting);
        while self.memory > MOST_MEMORY
            && let Some(((size, _), forgotten)) = self.sightings.pop_first()
        {
            self.memory -= forgotten.iter().map(FileSighting::memory).sum::<usize>();
            self.largest_forgotten = size;
        }
    }

    /// Each move, with the file's line in the old scan and its directory in the new one.
    pub fn finish(self) -> impl Iterator<Item = (Move, FileSighting, Vec<u8>)> {
        let whole = self.sightings.into_iter().filter(move |((size, _), _)| *size > self.largest_forgotten);
        whole.filter_map(|(_, mut sightings)| {
            // A file that both scans have in one place has only changed its tags, or moved with its directory.
            sightings.sort_by(|a, b| a.directory.cmp(&b.directory));
            let places = sightings.chunk_by(|a, b| a.directory == b.directory);
            let is_lone = places.flat_map(|place| {
                let is_lone = place.iter().all(|sighting| sighting.is_old == place[0].is_old);
                std::iter::repeat_n(is_lone, place.len())
            });
            let mut is_lone = Vec::from_iter(is_lone).into_iter();
            sightings.retain(|_| is_lone.next() == Some(true));
            let [one, other] = <[FileSighting; 2]>::try_from(sightings)
                .ok()
                .filter(|[one, other]| one.is_old != other.is_old)?;
            let (old, new) = if one.is_old { (one, other) } else { (other, one) };
            let name = tags::spelled_as_name(tags::value_of(&old.tags, "file")?);
            let [from, to] = [&old, &new].map(|sighting| [&sighting.scanned_directory[..], &name].concat());
            let old_sums = [old.sums[0].into(), 1];
            Some((Move { from, to, kb: new.sums[0].into(), old_sums }, old, new.directory))
        })
    }
}
