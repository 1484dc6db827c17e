//! The walk that makes the index: a listing, a digest and summaries for each large directory.

use std::ops::Range;

use hashbrown::HashMap;

use super::container::{BlockWriter, Kind};
use super::head::Head;
use super::listing::{Content, Part};
use super::summaries::{ByView, Span, View};
use super::tag_sets::TagSets;
use crate::cli::Result;
use crate::dirs::{Sums, path, tags};
use crate::text::calendar::Month;
use crate::visit::digest::{ColdParts, Digest};
use crate::visit::walk::{Directory, Visitor};

/// Reading a run of lines is reckoned to cost at least 1/n of its block, since the whole block must be unpacked.
const LEAST_SHARE_OF_BLOCK: u64 = 4;

/// How many lines of sums, and how many bytes of them, have gone before.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub line: u64,
    pub byte: u64,
}

/// A directory that the walk is inside of.
#[derive(Default)]
pub struct Open {
    start: Position,
    digest: Digest,
    own: Sums,
    has_line: bool,
    has_regular_file: bool,
    named_files: HashMap<Vec<u8>, Sums>,
    /// The children that have files. When this directory turns cold, it replaces them as one cold subtree.
    children_with_files: ColdParts,
    first_step: usize,
    /// How many of `cold_steps` were this directory's after they were last merged.
    merged_steps: usize,
    spans: ByView<Span>,
    /// The children that have a listing of their own, each with the number of its first line.
    large_children: Vec<(u64, Part)>,
}

pub struct Indexer<'o> {
    pub blocks: BlockWriter<'o>,
    /// The place in the text, which the packer advances after each line.
    pub position: Position,
    pub head: Head,
    /// Whether the file can have an index. A line that some question would call damaged clears this, and so do sums
    /// that could pass 64 bits.
    pub is_possible: bool,
    /// A subtree with this much text is large.
    large_size: u64,
    /// The parent of the roots.
    top: Open,
    magnitudes: [u64; 3],
    pub sets: TagSets,
    /// The number of the next line's set of tags, if the packer has looked that up already.
    pub next_set: Option<u32>,
    lines_with_file: u64,
    /// The [`Digest::cold_steps`] of all open directories, each one's after its parent's.
    cold_steps: Vec<(Month, ColdParts)>,
    /// The number and the path of the first line in each block of sums.
    block_starts: Vec<(u64, Vec<u8>)>,
}

fn add(sums: &mut Sums, more: &Sums) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

fn raise(largest: &mut Sums, other: &Sums) {
    largest.iter_mut().zip(other).for_each(|(largest, other)| *largest = *other.max(largest));
}

fn as_cold_part(digest: &Digest) -> ColdParts {
    ColdParts { count: (digest.total != [0; 3]).into(), total: digest.total, largest: digest.total }
}

impl<'o> Indexer<'o> {
    pub fn new(blocks: BlockWriter<'o>, large_size: usize) -> Self {
        Indexer {
            blocks,
            position: Position::default(),
            head: Head::default(),
            is_possible: true,
            large_size: large_size as u64,
            top: Open::default(),
            magnitudes: [0; 3],
            sets: TagSets::default(),
            next_set: None,
            lines_with_file: 0,
            cold_steps: Vec::new(),
            block_starts: Vec::new(),
        }
    }

    /// Takes note that the next line, which has this path, starts a block.
    pub fn begin_block(&mut self, path: &[u8]) {
        self.block_starts.push((self.position.line, path.to_vec()));
    }

    /// Leaves one step for each month among those of the innermost open directory.
    fn merge_steps(&mut self, directory: &mut Open) {
        let mut steps = self.cold_steps.split_off(directory.first_step);
        steps.sort_unstable_by_key(|step| step.0);
        for (month, step) in steps {
            match &mut self.cold_steps[directory.first_step..] {
                [.., (last_month, merged)] if *last_month == month => merged.absorb(&step),
                _ => self.cold_steps.push((month, step)),
            }
        }
        directory.merged_steps = self.cold_steps.len() - directory.first_step;
    }

    /// Adds the parts for a run of lines in the directory at `path`, one for each block that they are in.
    fn list_text(&self, parts: &mut Vec<Part>, path: &[u8], mut lines: Range<u64>) {
        let mut block = self.block_starts.partition_point(|start| start.0 <= lines.start) - 1;
        while !lines.is_empty() {
            let (first, first_path) = &self.block_starts[block];
            let end = self.block_starts.get(block + 1).map_or(lines.end, |next| next.0.min(lines.end));
            let name = if *first == lines.start {
                path::frames(&first_path[path.len()..]).next()
            } else {
                parts.last().map(|earlier| &earlier.name[..])
            };
            let content = Content::Text {
                block: self.head.blocks_of_sums.start + block as u64,
                skip: lines.start - first,
            };
            parts.push(Part { name: name.unwrap_or_default().to_vec(), lines: end - lines.start, content });
            (lines.start, block) = (end, block + 1);
        }
    }

    /// Writes the listing of a directory that ends here.
    fn write_listing(&mut self, path: &[u8], directory: &mut Open) -> Result<u64> {
        let (mut parts, mut next) = (Vec::new(), directory.start.line);
        for (first, child) in std::mem::take(&mut directory.large_children) {
            self.list_text(&mut parts, path, next..first);
            next = first + child.lines;
            parts.push(child);
        }
        self.list_text(&mut parts, path, next..self.position.line);
        let least_cost = self.position.line / self.block_starts.len() as u64 / LEAST_SHARE_OF_BLOCK;
        let mut text = Vec::new();
        for part in &parts {
            part.push_line(&mut text);
            if matches!(part.content, Content::Text { .. }) {
                directory
                    .spans
                    .iter_mut()
                    .for_each(|span| span.add_cost(least_cost.saturating_sub(part.lines)));
            }
        }
        self.blocks.add(Kind::Index, text)
    }

    fn index_subtree(&mut self, path: &[u8], directory: &mut Open) -> Result<Content> {
        let listing = self.write_listing(path, directory)?;
        let mut summaries = ByView::default();
        for (at, view) in View::ALL.into_iter().enumerate() {
            if let Some(twin) = view.coarse_twin().filter(|_| !self.sets.has_fine_tags) {
                summaries[at] = summaries[twin as usize];
            } else if let Some(text) = self.sets.views[at].summary(view, &mut directory.spans[at]) {
                summaries[at] = Some(self.blocks.add(Kind::Index, text)?);
            }
        }
        self.merge_steps(directory);
        let cold_steps = self.cold_steps[directory.first_step..].to_vec();
        let digest = Digest { cold_steps, ..directory.digest.clone() }.into();
        Ok(Content::Subtree { listing, summaries, digest })
    }

    /// Adds a directory's own lines to its digest, which has its children's already.
    fn complete_digest(&mut self, directory: &mut Open) {
        let digest = &mut directory.digest;
        add(&mut digest.total, &directory.own);
        raise(&mut digest.largest_own, &directory.own);
        directory.named_files.values().for_each(|file| raise(&mut digest.largest_file, file));
        digest.directories += u64::from(directory.has_line);
        if let Some(month) = digest.last_use.month() {
            let (whole, children) = (as_cold_part(digest), directory.children_with_files);
            let total = std::array::from_fn(|column| whole.total[column] - children.total[column]);
            self.cold_steps.push((month, ColdParts { count: whole.count - children.count, total, ..whole }));
        }
    }

    fn pass_up(&mut self, child: Open, parent: &mut Open) {
        let digest = &child.digest;
        add(&mut parent.digest.total, &digest.total);
        raise(&mut parent.digest.largest_own, &digest.largest_own);
        raise(&mut parent.digest.largest_file, &digest.largest_file);
        parent.digest.directories += digest.directories;
        parent.digest.last_use.absorb(digest.last_use);
        if digest.last_use.has_files() {
            parent.children_with_files.absorb(&as_cold_part(digest));
        }
        for ((view, span), above) in self.sets.views.iter_mut().zip(child.spans).zip(&mut parent.spans) {
            view.close(span, above);
        }
        if self.cold_steps.len() - parent.first_step > 2 * parent.merged_steps + 1024 {
            self.merge_steps(parent);
        }
    }

    /// Writes what is left of the index but its head. Every directory has been left.
    pub fn finish(&mut self) -> Result<()> {
        let mut top = std::mem::take(&mut self.top);
        self.head.listing = self.write_listing(b"", &mut top)?;
        self.head.census.has_directory_entries = self.sets.has_directory_entries;
        let with_file = (self.lines_with_file > 0).then(|| ("file".into(), self.lines_with_file));
        self.head.census.lines_by_tag.extend(self.sets.lines_by_tag().chain(with_file));
        for (name, values) in self.sets.lists_of_values() {
            self.head.values_by_tag.insert(name, self.blocks.add(Kind::Index, values)?);
        }
        Ok(())
    }
}

impl Visitor for Indexer<'_> {
    type State = Open;

    fn enter(&mut self, _: &Directory, _: Option<&mut Open>) -> Result<Open> {
        let spans = self.sets.views.each_ref().map(|view| view.open());
        Ok(Open { start: self.position, first_step: self.cold_steps.len(), spans, ..Open::default() })
    }

    #[inline]
    fn line(&mut self, directory: &mut Open, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        for (magnitude, sum) in self.magnitudes.iter_mut().zip(sums) {
            *magnitude = magnitude.saturating_add(sum.unsigned_abs());
            self.is_possible &= *magnitude <= i64::MAX as u64;
            self.head.has_negative_sums |= *sum < 0;
        }
        if !self.is_possible {
            return Ok(());
        }
        let number = self.next_set.take().unwrap_or_else(|| {
            let Some(name) = tags::value_of(line_tags, "file") else { return self.sets.number_of(line_tags) };
            self.lines_with_file += 1;
            if !name.is_empty() {
                add(directory.named_files.entry_ref(name).or_default(), sums);
            }
            self.sets.number_of(&tags::without(line_tags, "file"))
        });
        let facts = self.sets.add_line(&mut directory.spans, number, sums);
        self.is_possible &= facts.is_well_formed;
        add(&mut directory.own, sums);
        directory.has_line = true;
        directory.has_regular_file |= facts.is_regular_file;
        directory.digest.last_use.absorb(facts.last_use);
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, mut open: Open, parent: Option<&mut Open>) -> Result<()> {
        if !self.is_possible {
            return Ok(());
        }
        if open.has_regular_file {
            self.head.census.count_file_in(directory.path);
        }
        self.complete_digest(&mut open);
        let mut top = None;
        let parent = parent.unwrap_or_else(|| top.insert(std::mem::take(&mut self.top)));
        if self.position.byte - open.start.byte >= self.large_size {
            let (first, content) = (open.start.line, self.index_subtree(directory.path, &mut open)?);
            let part = Part { name: directory.name.to_vec(), lines: self.position.line - first, content };
            parent.large_children.push((first, part));
        }
        self.pass_up(open, parent);
        if let Some(top) = top {
            self.top = top;
        }
        Ok(())
    }
}
