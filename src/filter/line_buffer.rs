//! One buffer that hands out whole lines, and grows only for a long one.

use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::time::Duration;

/// Ranges are positions in [`LineBuffer::bytes`], good until the next call of `fill`.
#[derive(Debug, PartialEq)]
pub enum Chunk {
    /// Whole lines, each with its terminator; only the input's last line may lack it.
    Lines(Range<usize>),
    /// The start of a line that is past the limit. The rest of it is dropped as it arrives.
    TooLong(Range<usize>),
    End,
}

pub struct LineBuffer {
    /// Never longer than the longest line and its terminator, so a line that fits is within the limit.
    bytes: Vec<u8>,
    /// What has been read and not handed out. Between calls, it holds no terminator.
    pending: Range<usize>,
    max_line: usize,
    terminator: u8,
    dropping: bool,
    ended: bool,
}

impl LineBuffer {
    pub fn new(capacity: usize, max_line: usize, terminator: u8) -> Self {
        let bytes = vec![0; capacity.clamp(1, max_line + 1)];
        LineBuffer { bytes, pending: 0..0, max_line, terminator, dropping: false, ended: false }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Gets ready for another source.
    pub fn reset(&mut self) {
        (self.pending, self.dropping, self.ended) = (0..0, false, false);
    }

    /// Reads until there is something to hand out, and no longer, so that a live pipe is followed.
    pub fn fill(&mut self, source: &mut impl Read) -> io::Result<Chunk> {
        self.bytes.copy_within(self.pending.clone(), 0);
        let mut filled = self.pending.len();
        self.pending = 0..0;
        while !self.ended {
            if filled > self.max_line {
                self.dropping = true;
                return Ok(Chunk::TooLong(0..filled));
            }
            if filled == self.bytes.len() {
                self.bytes.resize((2 * filled).min(self.max_line + 1), 0);
            }
            let mut count = read_patiently(source, &mut self.bytes[filled..])?;
            self.ended = count == 0;
            if self.dropping {
                let Some(end) = memchr::memchr(self.terminator, &self.bytes[..count]) else { continue };
                self.bytes.copy_within(end + 1..count, 0);
                (count, self.dropping) = (count - end - 1, false);
            }
            let fresh = filled..filled + count;
            filled = fresh.end;
            if let Some(last) = memchr::memrchr(self.terminator, &self.bytes[fresh.clone()]) {
                self.pending = fresh.start + last + 1..filled;
                return Ok(Chunk::Lines(0..self.pending.start));
            }
        }
        Ok(if filled == 0 { Chunk::End } else { Chunk::Lines(0..filled) })
    }
}

/// Reads on after a signal, and on a descriptor that another process left non-blocking.
fn read_patiently(source: &mut impl Read, into: &mut [u8]) -> io::Result<usize> {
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
    fn boundaries_and_interruptions_fall_anywhere() {
        let input = b"a\n\n12345678\n123456789\nb\n0123456789012345678901234\n123456789\nlast";
        for capacity in 1..12 {
            for step in 1..12 {
                let mut source = Trickle { rest: input, step, calls: 0 };
                let mut buffer = LineBuffer::new(capacity, 8, b'\n');
                let mut seen = Vec::new();
                loop {
                    match buffer.fill(&mut source).unwrap() {
                        Chunk::Lines(range) => seen.extend_from_slice(&buffer.bytes()[range]),
                        Chunk::TooLong(_) => seen.push(b'!'),
                        Chunk::End => break,
                    }
                }
                assert_eq!(seen, b"a\n\n12345678\n!b\n!!last", "capacity {capacity}, step {step}");
                assert!(buffer.bytes().len() <= 9);
            }
        }
    }
}
