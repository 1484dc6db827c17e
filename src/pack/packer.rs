//! Takes the lines of sorted dirs, and writes them as a packed scan.

use super::container::{BlockWriter, Kind};
use super::indexer::Indexer;
use crate::cli::{Error, MAX_LINE, Output, Result};
use crate::dirs::Entry;
use crate::dirs::comment::Comment;
use crate::text::escape::quote;
use crate::visit::walk::{Place, Walker};

/// How much text a frame holds, and from which size a subtree is indexed. A smaller size makes questions
/// quicker, and the file larger.
pub const DEFAULT_FRAME_SIZE: usize = 256 << 10;
/// A longer line could pass [`MAX_LINE`] once `--by` has put keys before its path. Only some questions would then call
/// it damaged, which an index cannot tell.
const LONGEST_INDEXED_LINE: usize = MAX_LINE / 8;

/// Comments can stand before and after the lines of sums. An index cannot tell of any among them.
#[derive(PartialEq)]
enum Section {
    Before,
    Sums,
    After,
}

pub struct Packer<'o> {
    walker: Walker<Indexer<'o>>,
    frame_size: usize,
    /// The lines of the next frame.
    text: Vec<u8>,
    section: Section,
}

impl<'o> Packer<'o> {
    /// The caller must have called [`write_begin`](super::container::write_begin) for `out`.
    pub fn new(frame_size: usize, threads: usize, out: &'o mut Output) -> Self {
        let indexer = Indexer::new(BlockWriter::new(threads, out), frame_size);
        Packer { walker: Walker::new(indexer), frame_size, text: Vec::new(), section: Section::Before }
    }

    /// [`Packer::add_sums`], for a line whose tags nobody has checked. It adds the line only if an earlier one had
    /// the same tags, and says whether it did.
    #[inline]
    pub fn add_if_familiar(&mut self, text: &[u8], line: Entry) -> Result<bool> {
        let indexer = &mut self.walker.visitor;
        indexer.next_set =
            indexer.sets.known_number_of(line.tags).filter(|_| text.len() <= LONGEST_INDEXED_LINE);
        if indexer.next_set.is_none() { Ok(false) } else { self.add_sums(text, line).map(|()| true) }
    }

    /// Adds a line of sums: its text without the LF, and what the reader made of it.
    #[inline]
    pub fn add_sums(&mut self, text: &[u8], line: Entry) -> Result<()> {
        if line.path != self.walker.path() {
            check_order(self.walker.path(), line.path)?;
            self.walker.go_to(line.path, &Place::default())?;
        }
        if self.section == Section::Before {
            self.end_frame()?;
            self.walker.visitor.head.blocks_of_sums.start = self.walker.visitor.blocks.count(Kind::Text);
            self.section = Section::Sums;
        }
        self.walker.visitor.is_possible &=
            self.section == Section::Sums && text.len() <= LONGEST_INDEXED_LINE;
        self.walker.line(&line.sums, line.tags)?;
        let indexer = &mut self.walker.visitor;
        if self.text.is_empty() {
            indexer.begin_block(line.path);
        }
        indexer.head.census.count_line(line.path);
        indexer.position.line += 1;
        indexer.position.byte += text.len() as u64 + 1;
        self.add_text(text, true)
    }

    /// Adds a comment or a damaged line.
    pub fn add_other(&mut self, text: &[u8], is_terminated: bool) -> Result<()> {
        self.end_sums()?;
        // A scan line or a begin line changes how the lines before it are read, so a late one rules out an index.
        let is_head = matches!(
            Comment::parse(text).or(Comment::joined(text)),
            Some(Comment::Scan(_) | Comment::Begin(_))
        );
        self.walker.visitor.is_possible &= !is_head || self.section == Section::Before;
        self.add_text(text, is_terminated)
    }

    /// Adds a line of sums that gets a message whenever it is read. The file then has no index.
    pub fn add_doubtful(&mut self, text: &[u8], is_terminated: bool) -> Result<()> {
        self.walker.visitor.is_possible = false;
        self.add_text(text, is_terminated)
    }

    #[inline]
    fn add_text(&mut self, text: &[u8], is_terminated: bool) -> Result<()> {
        self.text.extend_from_slice(text);
        self.text.extend(is_terminated.then_some(b'\n'));
        if self.text.len() >= self.frame_size && is_terminated { self.end_frame() } else { Ok(()) }
    }

    fn end_frame(&mut self) -> Result<()> {
        if !self.text.is_empty() {
            let next = Vec::with_capacity(self.text.len() + 1024);
            self.walker.visitor.blocks.add(Kind::Text, std::mem::replace(&mut self.text, next))?;
        }
        Ok(())
    }

    fn end_sums(&mut self) -> Result<()> {
        if self.section == Section::Sums {
            self.end_frame()?;
            self.walker.visitor.head.blocks_of_sums.end = self.walker.visitor.blocks.count(Kind::Text);
            self.section = Section::After;
        }
        Ok(())
    }

    /// Ends the file, and says whether lines of sums are left without an index.
    pub fn finish(self) -> Result<bool> {
        self.finish_and_return().map(|(lacks_index, _)| lacks_index)
    }

    pub(crate) fn finish_and_return(mut self) -> Result<(bool, &'o mut Output)> {
        self.end_sums()?;
        self.end_frame()?;
        let mut indexer = self.walker.finish()?;
        let is_indexed = indexer.is_possible && indexer.position.line > 0;
        if is_indexed {
            indexer.finish()?;
            indexer.blocks.add(Kind::Index, indexer.head.to_block())?;
        }
        indexer.blocks.finish(is_indexed).map(|out| (!indexer.is_possible, out))
    }
}

pub fn check_order(earlier: &[u8], path: &[u8]) -> Result<()> {
    if path >= earlier {
        return Ok(());
    }
    let (path, earlier) = (quote(path), quote(earlier));
    Err(Error::Failed(format!(
        "the input is not sorted ({path} comes after {earlier}); pass it through dirsum"
    )))
}
