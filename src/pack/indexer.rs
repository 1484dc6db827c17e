//! The walk that makes the index.
//!
//! A directory is *large* if a block of text ends inside it. It then gets a listing. What is known of all other
//! directories is kept only until their block ends, and is then summed up in runs.

use std::ops::Range;

use hashbrown::HashMap;

use super::container::{BlockKind, BlockWriter};
use super::head::Head;
use super::listing::PartKind;
use super::outline::OutlineWriter;
use super::parts::{Contents, IndexWriter, PartLocation, Parts};
use super::summaries::KeyedSums;
use super::tag_sets::{NumberedTags, TagSets};
use crate::cli::{Output, Result};
use crate::dirs::{Sums, SumsLine, add_to};
use crate::offer::IdleLimits;
use crate::offer::stepper::{Stepper, Tread};
use crate::visit::digest::{Digest, raise};
use crate::visit::walk::{Directory, Visitor};

/// Reading some lines is reckoned to cost at least 1/n of their block, since the whole block must be unpacked.
const LEAST_SHARE_OF_BLOCK: u64 = 4;

/// A directory that the walk is inside of, or what stands above the roots.
#[derive(Default)]
struct IndexLevel {
    /// Where its name is in [`Indexer::names`], until its first block ends.
    name: Range<usize>,
    first_line: u64,
    first_byte: u64,
    /// The line after its own.
    own_end: u64,
    own: Sums,
    names_files: bool,
    has_regular_file: bool,
    named_files: HashMap<Vec<u8>, Sums>,
    /// The first line that is in none of its parts yet.
    unlisted: u64,
    /// The small children since then, and the name of the first.
    run: Digest,
    run_name: Range<usize>,
    /// Where the steps of those children start on the stack.
    first_step: usize,
    tread: Tread,
    parts: Option<Box<Parts>>,
}

pub struct Indexer<'o> {
    writer: IndexWriter<'o>,
    head: Head,
    /// Whether the file can have an index. A line that some question would call damaged clears this, and so do sums
    /// that could pass 64 bits.
    pub is_possible: bool,
    pub sets: TagSets,
    magnitudes: Sums,
    /// How many bytes the lines of sums so far have.
    bytes: u64,
    levels: Vec<IndexLevel>,
    /// How many of the levels are large. Only the last of those can have lines that are in no part.
    large_levels: usize,
    /// The lines of the block in hand, and the names of the directories that start in it.
    lines: Vec<KeyedSums>,
    names: Vec<u8>,
    stepper: Stepper,
    outliner: OutlineWriter,
}

impl<'o> Indexer<'o> {
    pub fn new(blocks: BlockWriter<'o>) -> Self {
        let (head, sets, magnitudes, bytes, lines, names, stepper, outliner) = Default::default();
        let (writer, levels) = (IndexWriter { blocks, rules: 0 }, vec![IndexLevel::default()]);
        let (is_possible, large_levels) = (true, 1);
        Indexer {
            writer,
            head,
            is_possible,
            sets,
            magnitudes,
            bytes,
            levels,
            large_levels,
            lines,
            names,
            stepper,
            outliner,
        }
    }

    pub fn blocks(&mut self) -> &mut BlockWriter<'o> {
        &mut self.writer.blocks
    }

    /// Takes note that the next block of text starts the lines of sums.
    pub fn begin(&mut self, limits: IdleLimits) {
        self.head.blocks_of_sums.start = self.writer.blocks.count(BlockKind::Text);
        (self.writer.rules, self.stepper.limits) = (limits.fingerprint(), limits);
    }

    /// Whether the innermost open directory has this much text so far.
    pub fn is_in_directory_of(&self, bytes: usize) -> bool {
        let is_large = |level: &IndexLevel| self.bytes - level.first_byte >= bytes as u64;
        !self.is_possible || self.levels.last().is_some_and(is_large)
    }

    /// Adds a line of the innermost open directory, which has `length` bytes.
    #[inline]
    pub fn add_line(&mut self, SumsLine { sums, path, .. }: &SumsLine, line: &NumberedTags, length: usize) {
        for (magnitude, &sum) in self.magnitudes.iter_mut().zip(sums) {
            *magnitude = magnitude.saturating_add_unsigned(sum.unsigned_abs());
            self.is_possible &= *magnitude < i64::MAX;
            self.head.has_negative_sums |= sum < 0;
        }
        let Some(level) = self.levels.last_mut().filter(|_| self.is_possible) else { return };
        self.head.census.count_line(path);
        self.head.census.has_directory_entries |= line.tags.is_directory();
        self.bytes += length as u64;
        self.lines.push(KeyedSums { key: line.key, sums: *sums });
        level.own_end = self.head.census.lines;
        add_to(&mut level.own, sums);
        level.names_files |= line.has_file;
        level.has_regular_file |= line.tags.is_regular_file();
        if let Some(name) = line.tags.file {
            add_to(level.named_files.entry_ref(name).or_default(), sums);
        }
        level.tread.add_line(&line.tags, sums);
    }

    /// Makes parts of a level's lines that are in none, up to the next level.
    fn list_text(&mut self, at: usize) -> Result<()> {
        let (all_lines, block) = (self.head.census.lines, self.writer.blocks.count(BlockKind::Text));
        let (end, last_step) = self
            .levels
            .get(at + 1)
            .map_or((all_lines, self.stepper.stack.len()), |next| (next.first_line, next.first_step));
        let first_in_block = all_lines - self.lines.len() as u64;
        let least_cost = all_lines / (block - self.head.blocks_of_sums.start + 1) / LEAST_SHARE_OF_BLOCK;
        let level = &mut self.levels[at];
        let (parts, run_start) = (level.parts.get_or_insert_default(), level.unlisted.max(level.own_end));
        for (kind, lines) in [(PartKind::Own, level.unlisted..run_start), (PartKind::Run, run_start..end)] {
            if lines.is_empty() {
                continue;
            }
            let skip = lines.start - first_in_block;
            let rows = &self.lines[skip as usize..(lines.end - first_in_block) as usize];
            let (name, digest, steps) = if kind == PartKind::Run {
                let steps = self.stepper.stack[level.first_step..last_step].to_vec();
                (&self.names[level.run_name.clone()], std::mem::take(&mut level.run), steps)
            } else {
                let mut digest = Digest { names_files: level.names_files, ..Digest::default() };
                rows.iter().for_each(|row| add_to(&mut digest.total, &row.sums));
                (&b""[..], digest, Vec::new())
            };
            let location = PartLocation { kind, name: name.into(), block, skip };
            parts.add(location, Contents::of_text(rows, digest, steps, least_cost), &mut self.writer)?;
        }
        self.is_possible &= !parts.is_too_long();
        (level.unlisted, level.run_name) = (end, 0..0);
        Ok(())
    }

    /// Takes note that the next block of text has the lines since the last call.
    pub fn end_block(&mut self) -> Result<()> {
        for at in self.large_levels - 1..if self.is_possible { self.levels.len() } else { 0 } {
            self.list_text(at)?;
            self.levels[at].first_step = 0;
        }
        self.large_levels = self.levels.len();
        self.head.blocks_of_sums.end = self.writer.blocks.count(BlockKind::Text) + 1;
        self.lines.clear();
        self.names.clear();
        self.stepper.stack.clear();
        Ok(())
    }

    /// Ends the file once every directory has been left, and says whether lines of sums are left without an index.
    pub fn finish(mut self) -> Result<(bool, &'o mut Output)> {
        let top = self.levels[0].parts.take().filter(|_| self.is_possible);
        let is_indexed = top.is_some();
        if let Some(parts) = top {
            (self.head.listing, _) = parts.finish(&mut self.writer)?;
            let blocks = &mut self.writer.blocks;
            let outline = self.outliner.encode(&self.magnitudes, self.head.census.lines);
            self.head.outline = outline.map(|outline| blocks.add(BlockKind::Index, outline)).transpose()?;
            self.sets.finish(blocks, &mut self.head)?;
            blocks.add(BlockKind::Index, self.head.to_block())?;
        }
        self.writer.blocks.finish(is_indexed).map(|out| (!self.is_possible, out))
    }
}

impl Visitor for Indexer<'_> {
    /// The end of a block concerns all open directories, so the indexer keeps them itself.
    type State = ();

    #[inline]
    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        let Some(parent) = self.levels.last().filter(|_| self.is_possible) else { return Ok(()) };
        let (first_line, tread) = (self.head.census.lines, Tread::on_entering(directory, &parent.tread));
        self.names.extend_from_slice(directory.name);
        self.levels.push(IndexLevel {
            name: self.names.len() - directory.name.len()..self.names.len(),
            first_line,
            first_byte: self.bytes,
            own_end: first_line,
            unlisted: first_line,
            first_step: self.stepper.stack.len(),
            tread,
            ..IndexLevel::default()
        });
        Ok(())
    }

    fn line(&mut self, _: &mut (), _: &Sums, _: &[u8]) -> Result<()> {
        unreachable!("lines come with their tags numbered, through add_line")
    }

    #[inline]
    fn leave(&mut self, directory: &Directory, _: (), _: Option<&mut ()>) -> Result<()> {
        if self.is_possible && self.large_levels == self.levels.len() {
            self.list_text(self.levels.len() - 1)?;
        }
        let [.., parent, level] = &mut self.levels[..] else { return Ok(()) };
        if !self.is_possible {
            return Ok(());
        }
        if level.has_regular_file {
            self.head.census.count_file_in(directory.path);
        }
        let mut large = level.parts.take().map(|parts| parts.finish(&mut self.writer)).transpose()?;
        let digest = match &mut large {
            Some((_, contents)) => {
                self.stepper.stack = std::mem::take(&mut contents.steps);
                &mut contents.digest
            }
            None => {
                add_to(&mut level.run.total, &level.own);
                &mut level.run
            }
        };
        let files = self.stepper.leave(
            directory,
            &mut level.tread,
            &digest.total,
            level.first_step,
            &mut parent.tread,
        );
        digest.directories += u64::from(level.own_end > level.first_line);
        digest.largest_subtree = digest.total;
        raise(&mut digest.largest_own, &level.own);
        level.named_files.values().for_each(|file| raise(&mut digest.largest_file, file));
        (digest.last_use, digest.is_guarded) = (files.last_use(), files.is_guarded());
        digest.names_files |= level.names_files;
        self.outliner.offer(directory, level.first_line, [level.own, digest.total], &self.magnitudes);
        if let Some((block, mut contents)) = large {
            contents.steps = std::mem::take(&mut self.stepper.stack);
            let location =
                PartLocation { kind: PartKind::Subtree, name: directory.name.into(), block, skip: 0 };
            parent.parts.get_or_insert_default().add(location, contents, &mut self.writer)?;
            parent.unlisted = self.head.census.lines;
            self.large_levels -= 1;
        } else {
            parent.run.absorb(&level.run);
            if parent.run_name.is_empty() {
                parent.run_name = level.name.clone();
            }
        }
        self.levels.truncate(self.levels.len() - 1);
        Ok(())
    }
}
