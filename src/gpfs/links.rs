//! Counts a hard-linked file once, in the directory that sorts first.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::attributes::{Field, Need};
use crate::dirs::{Sums, add, format};
use crate::filter::{Output, Report, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum LinkCounting {
    Once,
    Each,
}

impl LinkCounting {
    pub const CHOICES: [(&str, LinkCounting); 2] =
        [("once", LinkCounting::Once), ("each", LinkCounting::Each)];
    /// A directory's link count is above 1 too, so the mode is needed to tell.
    pub(super) const FIELDS: &[Field] = &[Field::Nlink, Field::Mode];

    pub(super) fn needs(self) -> impl Iterator<Item = Need> {
        let fields = if self == LinkCounting::Once { Self::FIELDS } else { &[] };
        fields.chunks(1).map(|any_of| Need { option: "--links once".into(), any_of })
    }
}

struct File {
    identity: [u64; 3],
    dir: usize,
    kb: i64,
    bytes: i64,
}

/// Holds every such file until the input ends, since any later record may name a directory that sorts
/// earlier. The tables hold only positions, so that their empty slots cost little.
#[derive(Default)]
pub struct Links {
    hasher: DefaultHashBuilder,
    files: Vec<File>,
    file_positions: HashTable<usize>,
    dirs: Vec<Box<[u8]>>,
    dir_positions: HashTable<usize>,
    /// The first inode whose records differ in size.
    clash: Option<u64>,
}

impl Links {
    pub fn add(&mut self, identity: [u64; 3], dir: &[u8], [kb, _, bytes]: Sums) {
        let Links { hasher, files, file_positions, dirs, dir_positions, clash } = self;
        let is_same = |&at: &usize| files[at].identity == identity;
        let entry = file_positions
            .entry(hasher.hash_one(identity), is_same, |&at| hasher.hash_one(files[at].identity));
        if let Entry::Occupied(known) = &entry {
            let known = &files[*known.get()];
            if known.bytes != bytes {
                clash.get_or_insert(identity[0]);
            }
            // The sizes break a tie, for a file that changed between two of its records.
            if (&*dirs[known.dir], known.kb, known.bytes) <= (dir, kb, bytes) {
                return;
            }
        }
        let dir_entry = dir_positions.entry(
            hasher.hash_one(dir),
            |&at| *dirs[at] == *dir,
            |&at| hasher.hash_one(&*dirs[at]),
        );
        let dir = *dir_entry
            .or_insert_with(|| {
                dirs.push(dir.into());
                dirs.len() - 1
            })
            .get();
        let file = File { identity, dir, kb, bytes };
        match entry {
            Entry::Occupied(known) => files[*known.get()] = file,
            Entry::Vacant(vacant) => {
                vacant.insert(files.len());
                files.push(file);
            }
        }
    }

    pub fn write(self, report: &Report, out: &mut Output) -> Result<()> {
        if let Some(inode) = self.clash {
            report.warn(format_args!(
                "the names of inode {inode} differ in size, and only one counts; if they are in two file \
                 systems, run gpfs-list2dir on each alone, and merge with dirsum"
            ));
        }
        drop((self.file_positions, self.dir_positions));
        let mut sums = vec![[0; 3]; self.dirs.len()];
        for file in self.files {
            add(&mut sums[file.dir], &[file.kb, 1, file.bytes], report);
        }
        let mut credited = sums.iter().zip(self.dirs).filter(|([_, files, _], _)| *files > 0);
        credited.try_for_each(|(sums, dir)| format::write_line(out, sums, &dir))
    }
}
