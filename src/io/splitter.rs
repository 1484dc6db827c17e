//! Cuts a stream of bytes into pieces that hold whole lines.
//!
//! The stream is divided into *blocks* at fixed offsets, and a line belongs to the block in which it ends.
//! So the blocks are the same however the bytes arrive. A *piece* is as much of one block as a read
//! brought: waiting for the rest would hold back the lines of a slow pipe.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

/// This many bytes can be read past the end of a piece, so a parser can always look at whole windows.
pub const PADDING: usize = 128;

/// The limits on what a [`Splitter`] hands out.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub block: usize,
    /// The most that one read asks for.
    pub read: usize,
    /// The longest line, without its terminator.
    pub line: usize,
}

/// Whole lines of one block, in a buffer that can be filled again and sent to another thread.
#[derive(Default)]
pub struct Piece {
    /// It is never filled past the longest line and its terminator, so any line in it is within the limit.
    /// It has [`PADDING`] bytes more.
    buffer: Vec<u8>,
    length: usize,
    pub ends_block: bool,
    /// Whether nothing follows. The last piece ends its block too.
    pub is_last: bool,
    /// If this is set, the piece has no lines.
    pub fault: Option<PieceFault>,
}

/// What a piece reports instead of lines.
pub enum PieceFault {
    /// A line is past the limit. The piece holds its start, and the rest is dropped as it arrives.
    LineTooLong,
    /// The stream cannot be read any further. A line that had not ended is lost.
    Read(io::Error),
}

impl Piece {
    /// Lines, each with its terminator. Only the last line of the stream may lack it.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// The same, and then [`PADDING`] bytes that may be anything.
    pub fn padded_bytes(&self) -> &[u8] {
        &self.buffer[..self.length + PADDING]
    }

    /// Drops its lines, and notes whether `other` ends a block or the stream.
    pub fn copy_ends_of(&mut self, other: &Piece) {
        (self.length, self.ends_block, self.is_last, self.fault) = (0, other.ends_block, other.is_last, None);
    }

    /// Makes the buffer long enough to hold this many bytes.
    fn make_room(&mut self, length: usize) {
        self.buffer.reserve_exact((length + PADDING).saturating_sub(self.buffer.len()));
        self.buffer.resize(self.buffer.len().max(length + PADDING), 0);
    }
}

/// Reads a stream into pieces.
pub struct Splitter<R> {
    pub source: R,
    pub sizes: Sizes,
    pub terminator: u8,
    /// How many bytes of the current block have been read.
    offset_in_block: usize,
    /// The start of a line whose end has not been read. It holds no terminator.
    unfinished: Vec<u8>,
    /// Whether the current line is too long, and has been reported.
    is_dropping: bool,
}

impl<R: Read> Splitter<R> {
    pub fn new(source: R, sizes: Sizes, terminator: u8) -> Self {
        Splitter { source, sizes, terminator, offset_in_block: 0, unfinished: Vec::new(), is_dropping: false }
    }

    /// How much of a line has been read, if a block has just ended and that line is within the limit.
    pub fn unfinished_between_blocks(&self) -> Option<usize> {
        (self.offset_in_block == 0 && !self.is_dropping).then_some(self.unfinished.len())
    }

    /// Sets the start of the line that the next block goes on with. If that is too long already, then whoever
    /// read it has reported it.
    pub fn go_on_with(&mut self, unfinished: Vec<u8>) {
        self.is_dropping = unfinished.len() > self.sizes.line;
        self.unfinished = if self.is_dropping { Vec::new() } else { unfinished };
    }

    /// Reads until a line or the block ends, and no longer. Do not call it after the last piece.
    pub fn fill(&mut self, piece: &mut Piece) {
        let mut filled = self.unfinished.len();
        piece.make_room(filled);
        piece.buffer[..filled].copy_from_slice(&self.unfinished);
        self.unfinished.clear();
        (piece.length, piece.ends_block, piece.is_last, piece.fault) = (0, false, false, None);
        while piece.length == 0 && !piece.ends_block {
            let wanted = self.sizes.read.min(self.sizes.block - self.offset_in_block);
            let end = (filled + wanted).min(self.sizes.line + 1);
            piece.make_room(end);
            let mut count = match read_patiently(&mut self.source, &mut piece.buffer[filled..end]) {
                Ok(count @ 1..) => count,
                outcome => {
                    piece.length = if outcome.is_ok() { filled } else { 0 };
                    (piece.ends_block, piece.is_last, piece.fault) =
                        (true, true, outcome.err().map(PieceFault::Read));
                    return;
                }
            };
            self.offset_in_block = (self.offset_in_block + count) % self.sizes.block;
            piece.ends_block = self.offset_in_block == 0;
            if self.is_dropping {
                debug_assert_eq!(filled, 0);
                let Some(end) = memchr::memchr(self.terminator, &piece.buffer[..count]) else { continue };
                piece.buffer.copy_within(end + 1..count, 0);
                (count, self.is_dropping) = (count - end - 1, false);
            }
            let last_terminator = memchr::memrchr(self.terminator, &piece.buffer[filled..filled + count]);
            piece.length = last_terminator.map_or(0, |at| filled + at + 1);
            filled += count;
            if piece.length == 0 && filled > self.sizes.line {
                (piece.length, piece.fault, self.is_dropping) = (filled, Some(PieceFault::LineTooLong), true);
            }
        }
        self.unfinished.extend_from_slice(&piece.buffer[piece.length..filled]);
    }
}

/// Reads on after a signal, and on a descriptor that another process left non-blocking.
pub fn read_patiently(source: &mut impl Read, into: &mut [u8]) -> io::Result<usize> {
    loop {
        match source.read(into) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::sleep(Duration::from_millis(1))
            }
            outcome => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives at most `step` bytes a call, and fails in a passing way before each.
    struct Trickle<'a> {
        rest: &'a [u8],
        step: usize,
        calls: usize,
    }

    impl Read for Trickle<'_> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            self.calls += 1;
            match self.calls {
                2 => Err(ErrorKind::WouldBlock.into()),
                calls if calls % 2 == 1 => Err(ErrorKind::Interrupted.into()),
                _ => {
                    let most = into.len().min(self.step);
                    self.rest.read(&mut into[..most])
                }
            }
        }
    }

    #[test]
    fn the_blocks_are_the_same_however_the_bytes_arrive() {
        let input = b"a\n\n12345678\n123456789\nb\n0123456789012345678901234\n123456789\nlast";
        for (read, step) in (1..16).flat_map(|read| (1..16).map(move |step| (read, step))) {
            let sizes = Sizes { block: 13, read, line: 8 };
            let mut splitter = Splitter::new(Trickle { rest: input, step, calls: 0 }, sizes, b'\n');
            let (mut piece, mut seen) = (Piece::default(), Vec::new());
            while !piece.is_last {
                splitter.fill(&mut piece);
                seen.extend_from_slice(if piece.fault.is_some() { b"!" } else { piece.bytes() });
                seen.extend(piece.ends_block.then_some(b'|'));
            }
            assert_eq!(seen, b"a\n\n12345678\n|!b\n|!||!last|", "reads of {read}, steps of {step}");
            assert!(piece.buffer.len() <= 9 + PADDING);
        }
    }
}
