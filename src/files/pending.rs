//! The lines of dirs that are not written yet, because more entries may be added to them.
//!
//! A list in inode order has runs of entries from one directory, broken by entries from elsewhere. Each line
//! that is merged here is one that `dirsum` need not read, which costs it far more.

use crate::dirs::{Sums, format, path};
use crate::filter::MAX_LINE;

/// How many directories are held. A new one takes the place of the oldest.
const DIRECTORIES: usize = 16;
/// How many sets of tags a directory may have before its lines are written.
const MOST_TAG_SETS: usize = 32;
/// The most bytes of path, or of tags, that every place may keep. This bounds the memory.
const LONGEST_KEPT: usize = 16 << 10;
/// The most that the three numbers of a line and its TABs can take.
const LONGEST_NUMBERS: usize = 3 * 20 + 1;

/// The directories that were named last, with their sums.
#[derive(Default)]
pub struct PendingLines {
    /// A digest of each directory, so that a search seldom reads a path. It is 0 where the place is free.
    digests: [u32; DIRECTORIES],
    directories: [Directory; DIRECTORIES],
    /// The place that the next new directory takes.
    oldest: usize,
}

/// One directory with one set of keys.
#[derive(Default)]
pub struct Directory {
    /// The keys, and then the raw path.
    listed: Vec<u8>,
    keys_length: usize,
    /// The keys and the path as dirs spells them. It is empty if that equals `listed`, as it nearly always does.
    respelled: Vec<u8>,
    /// The tags of all its lines, back to back.
    tags: Vec<u8>,
    lines: Vec<PendingLine>,
}

struct PendingLine {
    tags: std::ops::Range<usize>,
    sums: Sums,
}

impl PendingLines {
    /// Finds a directory or makes a place for it, or says why dirs cannot hold it. The lines that it
    /// displaces are appended to `out`. `dir` is raw, and `keys` are spelled.
    #[inline(always)]
    pub fn directory(
        &mut self,
        keys: &[u8],
        dir: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<&mut Directory, &'static str> {
        let digest = digest(keys, dir);
        // Without an early exit, this compiles to a few vector instructions.
        let places = self.digests.iter().enumerate();
        let mut candidates = places.fold(0u32, |all, (at, &other)| all | u32::from(other == digest) << at);
        while candidates != 0 {
            let at = candidates.trailing_zeros() as usize % DIRECTORIES;
            if self.directories[at].is(keys, dir) {
                return Ok(&mut self.directories[at]);
            }
            candidates &= candidates - 1;
        }
        if keys.len() + dir.len() > LONGEST_KEPT {
            std::mem::take(self).write(out);
        }
        let at = self.oldest % DIRECTORIES;
        let directory = &mut self.directories[at];
        directory.write(out);
        (self.digests[at], self.oldest) = (0, at + 1);
        directory.assign(keys, dir)?;
        self.digests[at] = digest;
        Ok(directory)
    }

    fn oldest_first(&mut self) -> impl Iterator<Item = &mut Directory> {
        let (newer, older) = self.directories.split_at_mut(self.oldest);
        older.iter_mut().chain(newer).filter(|directory| !directory.lines.is_empty())
    }

    /// Adds the lines of `other`, and says whether every sum fitted.
    pub fn absorb(&mut self, mut other: PendingLines, out: &mut Vec<u8>) -> bool {
        let mut have_fitted = true;
        for theirs in other.oldest_first() {
            let (keys, dir) = theirs.listed.split_at(theirs.keys_length);
            let ours = self.directory(keys, dir, out).expect("a directory with lines has been accepted once");
            for line in &theirs.lines {
                have_fitted &= ours.add(&theirs.tags[line.tags.clone()], &line.sums, out);
            }
        }
        have_fitted
    }

    /// Appends all the lines to `out`.
    pub fn write(mut self, out: &mut Vec<u8>) {
        self.oldest_first().for_each(|directory| directory.write(out));
    }
}

/// A number that is never 0, and that seldom is the same for two directories. Paths differ mostly at their ends.
#[inline(always)]
fn digest(keys: &[u8], dir: &[u8]) -> u32 {
    let end = |text: &[u8]| text.last_chunk().map_or(0, |end| u64::from_le_bytes(*end));
    let mixed = (end(dir) ^ end(keys).rotate_left(29)).wrapping_add((keys.len() + dir.len()) as u64);
    (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32 | 1
}

impl Directory {
    #[inline]
    fn is(&self, keys: &[u8], dir: &[u8]) -> bool {
        let (own_keys, own_dir) = self.listed.split_at(self.keys_length);
        path::equal(own_dir, dir) && own_keys.len() == keys.len() && (keys.is_empty() || own_keys == keys)
    }

    /// The keys and the path, as dirs spells them.
    #[inline]
    pub fn path(&self) -> &[u8] {
        if self.respelled.is_empty() { &self.listed } else { &self.respelled }
    }

    /// Whether a line with these tags is short enough for the tools that read dirs.
    #[inline]
    pub fn has_room_for(&self, tags: &[u8]) -> bool {
        tags.is_empty() || LONGEST_NUMBERS + self.path().len() + tags.len() <= MAX_LINE
    }

    #[inline]
    fn assign(&mut self, keys: &[u8], dir: &[u8]) -> Result<(), &'static str> {
        self.listed.clear();
        self.respelled.clear();
        if !keys.is_empty() {
            self.listed.extend_from_slice(keys);
        }
        self.listed.extend_from_slice(dir);
        self.keys_length = keys.len();
        if !(matches!(dir, [b'/', ..] | [b'.', b'/', ..]) && path::needs_no_respelling(dir)) {
            self.respelled.extend_from_slice(keys);
            path::push_spelled(&mut self.respelled, dir);
        }
        path::past_limits(self.path()).map_or(Ok(()), Err)
    }

    /// Adds to the line with these tags, and says whether the sums fitted.
    #[inline(always)]
    pub fn add(&mut self, tags: &[u8], sums: &Sums, out: &mut Vec<u8>) -> bool {
        let has_these_tags = |line: &&mut PendingLine| {
            line.tags.len() == tags.len()
                && (tags.is_empty() || path::equal(&self.tags[line.tags.clone()], tags))
        };
        if let Some(line) = self.lines.iter_mut().find(has_these_tags) {
            return add_sums(&mut line.sums, sums);
        }
        if self.lines.len() == MOST_TAG_SETS || self.tags.len() + tags.len() > LONGEST_KEPT {
            self.write(out);
            if tags.len() > LONGEST_KEPT {
                format::push_line(out, sums, self.path(), tags);
                return true;
            }
        }
        self.lines.push(PendingLine { tags: self.tags.len()..self.tags.len() + tags.len(), sums: *sums });
        if !tags.is_empty() {
            self.tags.extend_from_slice(tags);
        }
        true
    }

    #[inline]
    fn write(&mut self, out: &mut Vec<u8>) {
        for line in &self.lines {
            format::push_line(out, &line.sums, self.path(), &self.tags[line.tags.clone()]);
        }
        self.lines.clear();
        self.tags.clear();
    }
}

/// Adds sums that are not negative, and says whether they fitted. One that does not fit stays at the limit.
#[inline(always)]
pub fn add_sums(sums: &mut Sums, more: &Sums) -> bool {
    let mut have_fitted = true;
    for (sum, &more) in sums.iter_mut().zip(more) {
        have_fitted &= sum.checked_add(more).is_some();
        *sum = sum.saturating_add(more);
    }
    have_fitted
}
