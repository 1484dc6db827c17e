//! The lines in a piece of the input.

use super::splitter::Piece;

use crate::text::Line;

/// Where a line is in its piece. A worker thread hands this back for a line that it leaves to the main thread.
#[derive(Clone, Copy)]
pub struct LinePosition {
    pub(super) start: usize,
    pub(super) length: usize,
    /// It counts from 1 in the piece.
    pub(super) number: u64,
}

/// The lines of one piece. They all stay borrowed together, so they can be handled in batches.
pub struct Lines<'a> {
    piece: &'a Piece,
    padded: &'a [u8],
    /// Where the next line starts, where the last one ends, and where the last one with a terminator does.
    start: usize,
    end: usize,
    end_of_terminated: usize,
    terminator: u8,
    /// The number of the line that was handed out last.
    line_count: &'a mut u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(piece: &'a Piece, terminator: u8, line_count: &'a mut u64) -> Self {
        let text = if piece.fault.is_some() { &[] } else { piece.bytes() };
        let (end, end_of_terminated) = (text.len(), memchr::memrchr(terminator, text).map_or(0, |at| at + 1));
        Lines {
            piece,
            padded: piece.padded_bytes(),
            start: 0,
            end,
            end_of_terminated,
            terminator,
            line_count,
        }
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

    /// Whether every line has been handed out.
    #[inline(always)]
    pub fn are_done(&self) -> bool {
        self.start >= self.end
    }

    /// The text from the next line on, for a parser that finds the line's end as it goes. Bytes that may be
    /// anything follow the last terminator, so that the parser can read whole windows. It is empty when no
    /// line with a terminator is left.
    #[inline(always)]
    pub fn ahead(&self) -> &'a [u8] {
        if self.start < self.end_of_terminated { &self.padded[self.start..] } else { &[] }
    }

    /// How many bytes of [`Lines::ahead`] are lines with their terminators.
    #[inline(always)]
    pub fn length_ahead(&self) -> usize {
        self.end_of_terminated.saturating_sub(self.start)
    }

    /// Passes lines that the caller has read from [`Lines::ahead`]. `length` includes their terminators.
    #[inline]
    pub fn pass(&mut self, count: usize, length: usize) {
        debug_assert_eq!(memchr::memchr_iter(self.terminator, &self.ahead()[..length]).count(), count);
        self.start += length;
        *self.line_count += count as u64;
    }

    /// The next line, for a caller that has found its terminator at this offset of [`Lines::ahead`].
    #[inline(always)]
    pub fn next_ending_at(&mut self, length: usize) -> Line<'a> {
        debug_assert_eq!(memchr::memchr(self.terminator, self.ahead()), Some(length));
        self.next_of_length(length)
    }

    #[inline(always)]
    fn next_of_length(&mut self, length: usize) -> Line<'a> {
        let raw = &self.padded[self.start..self.start + length];
        self.start += length + 1;
        *self.line_count += 1;
        Line { raw, number: *self.line_count, terminated: self.start <= self.end }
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
        let rest = self.padded.get(self.start..self.end).filter(|rest| !rest.is_empty())?;
        Some(self.next_of_length(memchr::memchr(self.terminator, rest).unwrap_or(rest.len())))
    }
}
