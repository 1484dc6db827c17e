//! The lines in a piece of the input.

use super::splitter::Piece;

/// One line of the input.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Every byte before the terminator.
    pub raw: &'a [u8],
    /// It counts from 1 in each file. A worker thread cannot know that, and counts from 1 in each piece.
    pub number: u64,
    /// It is false for a last line that lacks its terminator.
    pub terminated: bool,
}

impl<'a> Line<'a> {
    /// The line without a byte order mark, which `cat` can leave before any line.
    #[inline]
    pub fn without_bom(&self) -> &'a [u8] {
        self.raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(self.raw)
    }

    /// The line without a byte order mark or the CR of a CRLF.
    #[inline]
    pub fn text(&self) -> &'a [u8] {
        let text = self.without_bom();
        text.strip_suffix(b"\r").unwrap_or(text)
    }
}

/// Where a line is in its piece. A worker thread hands this back for a line that it leaves to the main thread.
#[derive(Clone, Copy)]
pub struct LinePosition {
    start: usize,
    length: usize,
    /// It counts from 1 in the piece.
    pub number: u64,
}

impl LinePosition {
    /// The line itself. `lines_before` is how many lines of the file come before the piece.
    pub(super) fn line_in(self, piece: &Piece, lines_before: u64) -> Line<'_> {
        let end = self.start + self.length;
        let terminated = end < piece.bytes().len();
        Line { raw: &piece.bytes()[self.start..end], number: lines_before + self.number, terminated }
    }
}

/// The lines of one piece. They all stay borrowed together, so they can be handled in batches.
pub struct Lines<'a> {
    piece: &'a Piece,
    rest: &'a [u8],
    terminator: u8,
    /// The number of the line that was handed out last.
    line_count: &'a mut u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(piece: &'a Piece, terminator: u8, line_count: &'a mut u64) -> Self {
        let rest = if piece.fault.is_some() { &[] } else { piece.bytes() };
        Lines { piece, rest, terminator, line_count }
    }

    /// Whether these are the last lines of their block. Blocks start at fixed offsets in the input, so work
    /// that is flushed here, and only here, gives the same output however a pipe delivers the bytes.
    pub fn ends_block(&self) -> bool {
        self.piece.ends_block
    }

    /// All the bytes of the piece.
    pub fn bytes(&self) -> &'a [u8] {
        self.piece.bytes()
    }

    /// Where a line that came from here is.
    #[inline]
    pub fn position_of(&self, line: Line) -> LinePosition {
        let start = line.raw.as_ptr().addr() - self.bytes().as_ptr().addr();
        LinePosition { start, length: line.raw.len(), number: line.number }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        let (raw, rest, terminated) = match memchr::memchr(self.terminator, self.rest) {
            Some(end) => (&self.rest[..end], &self.rest[end + 1..], true),
            None if self.rest.is_empty() => return None,
            None => (self.rest, &[][..], false),
        };
        self.rest = rest;
        *self.line_count += 1;
        Some(Line { raw, number: *self.line_count, terminated })
    }
}
