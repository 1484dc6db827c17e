//! Takes the lines of sorted dirs, and writes them as a packed scan.

use super::container::{BlockKind, BlockWriter};
use super::indexer::Indexer;
use super::tag_sets::NumberedTags;
use crate::cli::{Error, MAX_LINE, Output, Result};
use crate::dirs::SumsLine;
use crate::dirs::comment::Comment;
use crate::dirs::scan_line::{ScanLine, ScanLines};
use crate::offer::IdleLimits;
use crate::text::escape::quote;
use crate::visit::walk::{LinePlace, Walker};

/// About how much text a frame holds. A smaller size makes questions quicker, and the file larger.
pub const DEFAULT_FRAME_SIZE: usize = 256 << 10;
/// A longer line could pass [`MAX_LINE`] once `--by` has put keys before its path. Only some questions would then call
/// it damaged, which an index cannot tell.
const LONGEST_INDEXED_LINE: usize = MAX_LINE / 8;

/// Comments can stand before and after the lines of sums. An index cannot tell of any among them.
#[derive(PartialEq)]
enum TextSection {
    Before,
    Sums,
    After,
}

pub struct Packer<'o> {
    walker: Walker<Indexer<'o>>,
    frame_size: usize,
    /// The lines of the next frame.
    text: Vec<u8>,
    section: TextSection,
    scan_lines: ScanLines,
    /// That of the last line before a comment, since a comment makes the walk leave every directory.
    last_path: Vec<u8>,
}

impl<'o> Packer<'o> {
    /// The caller must have called [`write_begin`](super::container::write_begin) for `out`.
    pub fn new(frame_size: usize, threads: usize, out: &'o mut Output) -> Self {
        let walker = Walker::new(Indexer::new(BlockWriter::new(threads, out)));
        let (text, scan_lines, last_path) = Default::default();
        Packer { walker, frame_size, text, section: TextSection::Before, scan_lines, last_path }
    }

    /// [`Packer::add_sums`], for a line whose tags nobody has checked. It adds the line only if earlier ones had
    /// its tags, and says whether it did.
    #[inline]
    pub fn add_if_familiar(&mut self, text: &[u8], line: SumsLine) -> Result<bool> {
        let sets = &mut self.walker.visitor.sets;
        match (text.len() <= LONGEST_INDEXED_LINE).then(|| sets.count_if_familiar(line.tags)).flatten() {
            Some(tags) => self.add_numbered(text, line, Some(tags)).map(|()| true),
            None => Ok(false),
        }
    }

    /// Adds a line of sums: its text without the LF, and what the reader made of it.
    #[inline]
    pub fn add_sums(&mut self, text: &[u8], line: SumsLine) -> Result<()> {
        let sets = &mut self.walker.visitor.sets;
        let tags = sets.count_if_familiar(line.tags).or_else(|| sets.count(line.tags));
        self.add_numbered(text, line, tags.filter(|_| text.len() <= LONGEST_INDEXED_LINE))
    }

    /// Without `tags`, the line cannot be indexed.
    #[inline]
    fn add_numbered(&mut self, text: &[u8], line: SumsLine, tags: Option<NumberedTags>) -> Result<()> {
        if self.section == TextSection::Before {
            self.end_frame()?;
            self.walker
                .visitor
                .begin(IdleLimits::of(&self.scan_lines, self.scan_lines.earliest_time().unwrap_or(0)));
            self.section = TextSection::Sums;
        }
        self.walker.visitor.is_possible &= self.section == TextSection::Sums && tags.is_some();
        let is_new_path = line.path != self.walker.path();
        if is_new_path {
            check_order(self.walker.path().max(&self.last_path), line.path)?;
        }
        // A frame does not end inside a small subtree, so that the lines of one are always in one frame.
        if self.text.len() >= self.frame_size {
            self.walker.leave_for(line.path)?;
            if self.walker.visitor.is_in_directory_of(self.frame_size / 2) {
                self.walker.visitor.end_block()?;
                self.end_frame()?;
            }
        }
        if is_new_path {
            self.walker.go_to(line.path, &LinePlace::default())?;
        }
        tags.inspect(|tags| self.walker.visitor.add_line(&line, tags, text.len() + 1));
        self.text.extend_from_slice(text);
        self.text.push(b'\n');
        Ok(())
    }

    /// Adds a comment or a damaged line.
    pub fn add_other(&mut self, text: &[u8], is_terminated: bool) -> Result<()> {
        self.end_sums()?;
        // A scan line or a begin line changes how the lines before it are read, so a late one rules out an index.
        let comment = Comment::parse(text).or(Comment::joined(text));
        let is_head = matches!(comment, Some(Comment::Scan(_) | Comment::Begin(_)));
        self.walker.visitor.is_possible &= !is_head || self.section == TextSection::Before;
        if let Some(Comment::Scan(words)) = comment {
            self.scan_lines.add(ScanLine::parse(words).unwrap_or_default());
        }
        self.add_text(text, is_terminated)
    }

    /// Adds a line of sums that gets a message whenever it is read. The file then has no index.
    pub fn add_doubtful(&mut self, text: &[u8], is_terminated: bool) -> Result<()> {
        self.walker.visitor.is_possible = false;
        self.add_text(text, is_terminated)
    }

    fn add_text(&mut self, text: &[u8], is_terminated: bool) -> Result<()> {
        self.text.extend_from_slice(text);
        self.text.extend(is_terminated.then_some(b'\n'));
        if self.text.len() >= self.frame_size && is_terminated { self.end_frame() } else { Ok(()) }
    }

    fn end_frame(&mut self) -> Result<()> {
        if !self.text.is_empty() {
            let next = Vec::with_capacity(self.text.len() + 1024);
            self.walker.visitor.blocks().add(BlockKind::Text, std::mem::replace(&mut self.text, next))?;
        }
        Ok(())
    }

    fn end_sums(&mut self) -> Result<()> {
        if self.section == TextSection::Sums {
            self.last_path = self.walker.path().into();
            self.walker.leave_for(b"")?;
            self.walker.visitor.end_block()?;
            self.end_frame()?;
            self.section = TextSection::After;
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
        self.walker.finish()?.finish()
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
