//! The lines of dirs that are not written yet, because more entries may be added to them.
//!
//! A list in inode order has runs of entries from one directory, broken by entries from elsewhere. Each line
//! that is merged here is one that `dirsum` need not read, which costs it far more.

use super::entry::{PathCheck, Refusal};
use crate::cli::{MAX_DEPTH, MAX_LINE};
use crate::dirs::{Column, Sums, format, path};

/// How many directories are held. A new one takes the place of the oldest. The benchmark's 10M records in
/// runs give 2.41M lines with 2, and 2.30M with 16.
const DIRECTORIES: usize = 16;
/// So many that the directories seldom share one.
const HINTS: usize = 1024;
/// How many sets of tags a directory may have before its lines are written.
const MOST_TAG_SETS: usize = 32;
/// The most bytes of path, or of tags, that every place may keep. This bounds the memory.
const LONGEST_KEPT: usize = 16 << 10;
/// The most that the three numbers of a line and its TABs can take.
const LONGEST_NUMBERS: usize = 3 * 20 + 1;
/// The longest path that leaves room for the numbers and any usual tags.
const LONGEST_PATH: usize = MAX_LINE - 4096;

/// The directories that were named last, with their sums.
pub struct PendingLines {
    /// For each [`hint_index`], the place of the directory that last had it. A search looks only there.
    /// If two directories share an index, the older is not found again, which only costs a line.
    hints: [u8; HINTS],
    directories: [PendingDirectory; DIRECTORIES],
    /// The place that the next new directory takes.
    oldest: usize,
    /// The place of the directory that was asked for last. The next entry is most likely in it too.
    latest: usize,
    /// The first, in byte order, of the directories that stand for deeper ones.
    pub shortened: Option<Vec<u8>>,
}

impl Default for PendingLines {
    fn default() -> Self {
        PendingLines {
            hints: [0; HINTS],
            directories: Default::default(),
            oldest: 0,
            latest: 0,
            shortened: None,
        }
    }
}

/// One directory with one set of keys.
#[derive(Default)]
pub struct PendingDirectory {
    /// It is false for a place that is free, or whose path was refused.
    is_in_use: bool,
    /// Whether its own path is too deep or too long for dirs, so that its lines have that of an ancestor.
    pub is_shortened: bool,
    /// The keys, and then the raw path.
    listed: Vec<u8>,
    keys_length: usize,
    /// The keys and the path as dirs spells them. It is empty if that equals `listed`, as it nearly always does.
    respelled: Vec<u8>,
    /// The sums of its line without tags. They count no files if it has no such line.
    untagged: Sums,
    /// The tags of all its other lines, back to back.
    tags: Vec<u8>,
    lines: Vec<PendingLine>,
}

struct PendingLine {
    tags: std::ops::Range<usize>,
    sums: Sums,
}

impl PendingLines {
    /// Finds a directory or makes a place for it, or says why dirs cannot hold it. The lines that it
    /// displaces are appended to `out`. `keys` are spelled, and `dir` is raw.
    #[inline(always)]
    pub fn directory(
        &mut self,
        keys: &[u8],
        dir: &[u8],
        check: PathCheck,
        out: &mut Vec<u8>,
    ) -> Result<&mut PendingDirectory, Refusal> {
        let latest = self.latest % DIRECTORIES;
        if self.directories[latest].is(keys, dir) {
            return Ok(&mut self.directories[latest]);
        }
        let index = hint_index(keys, dir);
        let hinted = usize::from(self.hints[index]) % DIRECTORIES;
        if self.directories[hinted].is(keys, dir) {
            self.latest = hinted;
            return Ok(&mut self.directories[hinted]);
        }
        if keys.len() + dir.len() > LONGEST_KEPT {
            let shortened = self.shortened.take();
            std::mem::replace(self, PendingLines { shortened, ..PendingLines::default() }).write(out);
        }
        let at = self.oldest % DIRECTORIES;
        let directory = &mut self.directories[at];
        directory.write(out);
        (self.hints[index], self.latest, self.oldest) = (at as u8, at, at + 1);
        directory.assign(keys, dir, check)?;
        if directory.is_shortened {
            keep_least(&mut self.shortened, directory.path().to_vec());
        }
        Ok(directory)
    }

    fn oldest_first(&mut self) -> impl Iterator<Item = &mut PendingDirectory> {
        let (newer, older) = self.directories.split_at_mut(self.oldest);
        older
            .iter_mut()
            .chain(newer)
            .filter(|directory| directory.has_untagged_line() || !directory.lines.is_empty())
    }

    /// Adds the lines of `other`, and says whether every sum fitted. `other` is then as new, but keeps its buffers.
    pub fn absorb(&mut self, other: &mut PendingLines, out: &mut Vec<u8>) -> bool {
        let mut have_fitted = true;
        other.shortened.take().into_iter().for_each(|dir| keep_least(&mut self.shortened, dir));
        for theirs in other.oldest_first() {
            let (keys, dir) = theirs.listed.split_at(theirs.keys_length);
            let ours = self
                .directory(keys, dir, |_| None, out)
                .expect("a directory with lines has been accepted once");
            have_fitted &= ours.add(b"", &theirs.untagged, out);
            for line in &theirs.lines {
                have_fitted &= ours.add(&theirs.tags[line.tags.clone()], &line.sums, out);
            }
        }
        for directory in &mut other.directories {
            (directory.is_in_use, directory.untagged) = (false, Sums::default());
            directory.lines.clear();
            directory.tags.clear();
        }
        (other.hints, other.oldest, other.latest) = ([0; HINTS], 0, 0);
        have_fitted
    }

    /// Appends all the lines to `out`.
    pub fn write(mut self, out: &mut Vec<u8>) {
        self.oldest_first().for_each(|directory| directory.write(out));
    }
}

#[cold]
fn keep_least(least: &mut Option<Vec<u8>>, dir: Vec<u8>) {
    *least = least.take().into_iter().chain([dir]).min();
}

/// A number below [`HINTS`] that is seldom the same for two directories. Paths differ mostly at their ends.
#[inline(always)]
fn hint_index(keys: &[u8], dir: &[u8]) -> usize {
    let end = |text: &[u8]| match text.last_chunk() {
        Some(end) => u64::from_le_bytes(*end),
        None => text.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)),
    };
    let mixed = (end(dir) ^ end(keys).rotate_left(29)).wrapping_add((keys.len() + dir.len()) as u64);
    (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HINTS.ilog2())) as usize
}

impl PendingDirectory {
    #[inline(always)]
    fn is(&self, keys: &[u8], dir: &[u8]) -> bool {
        self.listed.len() == keys.len() + dir.len()
            && self.keys_length == keys.len()
            && path::equal(&self.listed[keys.len()..], dir)
            && (keys.is_empty() || self.listed.starts_with(keys))
            && self.is_in_use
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

    #[inline(always)]
    fn assign(&mut self, keys: &[u8], dir: &[u8], check: PathCheck) -> Result<(), Refusal> {
        self.listed.clear();
        self.respelled.clear();
        if !keys.is_empty() {
            self.listed.extend_from_slice(keys);
        }
        self.listed.extend_from_slice(dir);
        (self.keys_length, self.is_shortened) = (keys.len(), false);
        self.is_in_use =
            dir.first() == Some(&b'/') && path::is_simple_ascii(dir) && self.listed.len() <= MAX_DEPTH;
        if self.is_in_use { Ok(()) } else { self.check_and_respell(keys, dir, check) }
    }

    /// The rest of [`PendingDirectory::assign`], for a path that is relative, long or unusual.
    #[inline(never)]
    fn check_and_respell(&mut self, keys: &[u8], dir: &[u8], check: PathCheck) -> Result<(), Refusal> {
        let (has_root, mut fault) = (matches!(dir, [b'/', ..] | [b'.', b'/', ..]), None);
        if !(has_root && path::is_simple_ascii(dir)) {
            fault = check(dir);
            if !(has_root && path::is_canonical_utf8(dir)) {
                self.respelled.extend_from_slice(keys);
                path::push_spelled(&mut self.respelled, dir);
            }
        }
        let whole = self.path();
        if whole.len() > LONGEST_PATH || path::past_limits(whole).is_some() {
            let ends = path::frame_ends(whole, 0).take(MAX_DEPTH + 1).take_while(|&end| end <= LONGEST_PATH);
            match ends.last() {
                Some(end) => (self.respelled, self.is_shortened) = (whole[..end].to_vec(), true),
                None => fault = Some("the keys are too long for a line of 1 MiB"),
            }
        }
        self.is_in_use = fault.is_none();
        fault.map_or(Ok(()), Err)
    }

    /// Adds to the line with these tags, and says whether the sums fitted.
    #[inline(always)]
    pub fn add(&mut self, tags: &[u8], sums: &Sums, out: &mut Vec<u8>) -> bool {
        if tags.is_empty() { add_sums(&mut self.untagged, sums) } else { self.add_tagged(tags, sums, out) }
    }

    #[inline(always)]
    fn add_tagged(&mut self, tags: &[u8], sums: &Sums, out: &mut Vec<u8>) -> bool {
        for line in &mut self.lines {
            if path::equal(&self.tags[line.tags.clone()], tags) {
                return add_sums(&mut line.sums, sums);
            }
        }
        if self.lines.len() == MOST_TAG_SETS || self.tags.len() + tags.len() > LONGEST_KEPT {
            self.write_tagged(out);
            if tags.len() > LONGEST_KEPT {
                format::push_line(out, sums, self.path(), tags);
                return true;
            }
        }
        self.lines.push(PendingLine { tags: self.tags.len()..self.tags.len() + tags.len(), sums: *sums });
        self.tags.extend_from_slice(tags);
        true
    }

    #[inline(always)]
    fn has_untagged_line(&self) -> bool {
        Column::Files.of(&self.untagged) > 0
    }

    #[inline(always)]
    fn write(&mut self, out: &mut Vec<u8>) {
        if self.has_untagged_line() {
            format::push_line(out, &self.untagged, self.path(), b"");
            self.untagged = Sums::default();
        }
        if !self.lines.is_empty() {
            self.write_tagged(out);
        }
    }

    #[inline(never)]
    fn write_tagged(&mut self, out: &mut Vec<u8>) {
        for line in &self.lines {
            format::push_line(out, &line.sums, self.path(), &self.tags[line.tags.clone()]);
        }
        self.lines.clear();
        self.tags.clear();
    }
}

/// Adds sums that are not negative, and says whether they fitted. One that does not fit stays at the limit.
#[inline(always)]
fn add_sums(sums: &mut Sums, more: &Sums) -> bool {
    debug_assert!(sums.iter().chain(more).all(|&number| number >= 0));
    let wrapped = [0, 1, 2].map(|at| sums[at].wrapping_add(more[at]));
    // A sum of two such numbers is negative just if it has wrapped.
    let have_fitted = wrapped[0] | wrapped[1] | wrapped[2] >= 0;
    *sums = if have_fitted { wrapped } else { wrapped.map(|sum| if sum < 0 { i64::MAX } else { sum }) };
    have_fitted
}
