//! The lines of sums in one piece of input, in a form that can go from one thread to another.

use super::{Sums, SumsLine};

/// Where some text is. Offsets past the end of the piece go on in [`LineStore::rewritten`].
#[derive(Clone, Copy)]
struct TextRange {
    start: u32,
    length: u32,
}

#[derive(Clone)]
struct StoredLine {
    sums: Sums,
    path: TextRange,
    tags: TextRange,
}

/// Parsed lines that point into their piece of input, without borrowing it.
#[derive(Default)]
pub struct LineStore {
    lines: Vec<StoredLine>,
    /// The paths and tags that do not stand in the piece as they are needed.
    rewritten: Vec<u8>,
}

impl LineStore {
    pub fn clear(&mut self) {
        self.lines.clear();
        self.rewritten.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.lines.capacity() * size_of::<StoredLine>() + self.rewritten.capacity()
    }

    /// Adds a line. What is a part of `piece` is not copied.
    #[inline(always)]
    pub fn push(&mut self, piece: &[u8], entry: SumsLine) {
        let (path, tags) = (self.span_of(piece, entry.path), self.span_of(piece, entry.tags));
        self.lines.push(StoredLine { sums: entry.sums, path, tags });
    }

    /// Adds to the sums of the line that was pushed last. They must not pass 64 bits.
    #[inline]
    pub fn add_to_last(&mut self, more: &Sums) {
        if let Some(line) = self.lines.last_mut() {
            line.sums = std::array::from_fn(|column| line.sums[column].wrapping_add(more[column]));
        }
    }

    #[inline(always)]
    fn span_of(&mut self, piece: &[u8], text: &[u8]) -> TextRange {
        let length = text.len() as u32;
        if text.is_empty() {
            return TextRange { start: 0, length };
        }
        if piece.as_ptr_range().contains(&text.as_ptr()) {
            return TextRange { start: (text.as_ptr().addr() - piece.as_ptr().addr()) as u32, length };
        }
        let start = (piece.len() + self.rewritten.len()) as u32;
        self.rewritten.extend_from_slice(text);
        TextRange { start, length }
    }

    /// `piece` must be the one that the lines were pushed with.
    pub fn lines<'a>(&'a self, piece: &'a [u8]) -> ParsedLines<'a> {
        ParsedLines { store: self, piece }
    }
}

/// Parsed lines, together with the piece that they point into.
#[derive(Clone, Copy)]
pub struct ParsedLines<'a> {
    store: &'a LineStore,
    piece: &'a [u8],
}

impl<'a> ParsedLines<'a> {
    #[inline(always)]
    pub fn get(self, position: usize) -> SumsLine<'a> {
        let text = |TextRange { start, length }| match (start as usize).checked_sub(self.piece.len()) {
            None => &self.piece[start as usize..][..length as usize],
            Some(start) => &self.store.rewritten[start..][..length as usize],
        };
        let line = &self.store.lines[position];
        SumsLine { sums: line.sums, path: text(line.path), tags: text(line.tags) }
    }

    /// A copy that needs no piece.
    pub fn to_store(self) -> LineStore {
        LineStore { lines: self.store.lines.clone(), rewritten: [self.piece, &self.store.rewritten].concat() }
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = SumsLine<'a>> + Clone {
        (0..self.store.lines.len()).map(move |position| self.get(position))
    }
}
