//! Counts a hard-linked file once, under its name that sorts first.

use std::hash::BuildHasher;

use bstr::ByteSlice;
use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::entry::FileId;
use crate::dirs::{add, format, path};
use crate::filter::{Output, Report, Result};

/// One name of a hard-linked file.
pub struct Link<'a> {
    pub id: FileId,
    /// The line of dirs that it would be added to, after the numbers: the path, and a TAB and tags if it has any.
    pub line: &'a [u8],
    pub kb: i64,
    pub bytes: i64,
    /// The name within its directory. It may be left empty where it cannot change the line.
    pub name: &'a [u8],
}

impl Link<'_> {
    /// Of a file's names, the one with the least rank counts. The directory and the sizes come before the
    /// name, so that keys and tags never change where a file is counted, or with which size.
    fn rank(&self) -> impl Ord {
        let path = self.line.split_once_str("\t").map_or(self.line, |(path, _)| path);
        (path::split_keys(path).1, self.kb, self.bytes, self.name, self.line)
    }
}

/// The best name so far of one file.
struct File {
    id: FileId,
    /// A position in [`Links::lines`].
    line: usize,
    kb: i64,
    bytes: i64,
}

/// Holds every hard-linked file until the input ends, since any later record may name it in a directory that
/// sorts earlier. The hash tables hold only positions, so that their empty slots cost little.
#[derive(Default)]
pub struct Links {
    hasher: DefaultHashBuilder,
    files: Vec<File>,
    file_positions: HashTable<usize>,
    /// The name of the file at the same position. It ends after the last name that is not empty.
    names: Vec<Box<[u8]>>,
    lines: Vec<Box<[u8]>>,
    line_positions: HashTable<usize>,
    /// The least inode whose names differ in size.
    inconsistent_inode: Option<u64>,
}

impl Links {
    pub fn add(&mut self, link: &Link) {
        let Links { hasher, files, file_positions, names, lines, line_positions, inconsistent_inode } = self;
        let is_same_file = |&at: &usize| files[at].id == link.id;
        let entry =
            file_positions.entry(hasher.hash_one(link.id), is_same_file, |&at| hasher.hash_one(files[at].id));
        if let Entry::Occupied(position) = &entry {
            let known = link_at(*position.get(), files, lines, names);
            if known.bytes != link.bytes {
                *inconsistent_inode = inconsistent_inode.iter().copied().chain([link.id[0]]).min();
            }
            if known.rank() <= link.rank() {
                return;
            }
        }
        let is_same_line = |&at: &usize| *lines[at] == *link.line;
        let line_entry = line_positions
            .entry(hasher.hash_one(link.line), is_same_line, |&at| hasher.hash_one(&*lines[at]));
        let line = *line_entry.or_insert(lines.len()).get();
        if line == lines.len() {
            lines.push(link.line.into());
        }
        let (position, file) =
            (*entry.or_insert(files.len()).get(), File { id: link.id, line, kb: link.kb, bytes: link.bytes });
        match files.get_mut(position) {
            Some(known) => *known = file,
            None => files.push(file),
        }
        if !link.name.is_empty() {
            names.resize(names.len().max(position + 1), Box::default());
        }
        if let Some(name) = names.get_mut(position) {
            *name = link.name.into();
        }
    }

    /// Adds the files that another thread has met.
    pub fn absorb(&mut self, other: &Links) {
        (0..other.files.len())
            .for_each(|at| self.add(&link_at(at, &other.files, &other.lines, &other.names)));
        self.inconsistent_inode = self.inconsistent_inode.into_iter().chain(other.inconsistent_inode).min();
    }

    /// Writes the sums of the files.
    pub fn write(self, report: &Report, out: &mut Output) -> Result<()> {
        if let Some(inode) = self.inconsistent_inode {
            report.warn(format_args!(
                "the names of inode {inode} differ in size, and only one counts; if they are in two file \
                 systems, run gpfs-list2dir on each alone, and merge with dirsum"
            ));
        }
        drop((self.file_positions, self.line_positions, self.names));
        let mut sums = vec![[0; 3]; self.lines.len()];
        for file in self.files {
            add(&mut sums[file.line], &[file.kb, 1, file.bytes], report);
        }
        // A line has no files if all of them were later found under better names.
        let mut lines = sums.iter().zip(self.lines).filter(|([_, files, _], _)| *files > 0);
        lines.try_for_each(|(sums, line)| format::write_line(out, sums, &line))
    }
}

fn link_at<'a>(position: usize, files: &[File], lines: &'a [Box<[u8]>], names: &'a [Box<[u8]>]) -> Link<'a> {
    let File { id, line, kb, bytes } = files[position];
    Link { id, line: &lines[line], kb, bytes, name: names.get(position).map_or(b"", |name| name) }
}
