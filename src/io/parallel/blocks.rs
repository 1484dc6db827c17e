//! The blocks of a regular file, which several threads can read at once, each at its own offset.
//!
//! A block gives the same lines as it would in a [`Splitter`] that had read everything before it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

use crate::io::source::ByteSource;
use crate::io::splitter::{Sizes, Splitter};

/// The search for the start of a line reads this much first, and four times as much each time after.
const FIRST_LOOK_BACK: usize = 512;

/// The whole blocks that were left of a file when its size was taken.
pub struct FileBlocks {
    file: File,
    sizes: Sizes,
    terminator: u8,
    /// The offset of the first block, and that of the line which it goes on with.
    start: u64,
    line_start: u64,
    pub count: usize,
}

/// Reads from an offset on, and leaves the file's own position alone.
pub struct ReaderAt<'a> {
    file: &'a File,
    /// It is an error if the bytes before the offset could not be read.
    offset: io::Result<u64>,
}

impl FileBlocks {
    /// It gives `None` unless the splitter reads a regular file, and has just ended a block.
    pub fn ahead_of(splitter: &Splitter<ByteSource>) -> Option<FileBlocks> {
        let mut file = splitter.source.regular_file()?.try_clone().ok()?;
        let (start, sizes) = (file.stream_position().ok()?, splitter.sizes);
        let count = (file.metadata().ok()?.len().checked_sub(start)? / sizes.block as u64) as usize;
        let line_start = start.checked_sub(splitter.unfinished_between_blocks()? as u64)?;
        Some(FileBlocks { file, sizes, terminator: splitter.terminator, start, line_start, count })
    }

    /// A splitter for one block. Use it no further than the piece that ends that block.
    pub fn splitter(&self, number: usize) -> Splitter<ReaderAt<'_>> {
        let reader = ReaderAt { file: &self.file, offset: Ok(self.offset_of(number)) };
        let mut splitter = Splitter::new(reader, self.sizes, self.terminator);
        match self.unfinished_before(number) {
            Ok(unfinished) => splitter.go_on_with(unfinished),
            Err(error) => splitter.source.offset = Err(error),
        }
        splitter
    }

    /// Moves the splitter that was given to [`FileBlocks::ahead_of`] past all these blocks.
    pub fn pass(mut self, splitter: &mut Splitter<ByteSource>) -> io::Result<()> {
        splitter.go_on_with(self.unfinished_before(self.count)?);
        // A cloned file shares its position with the original.
        self.file.seek(SeekFrom::Start(self.offset_of(self.count))).map(drop)
    }

    fn offset_of(&self, number: usize) -> u64 {
        self.start + number as u64 * self.sizes.block as u64
    }

    /// The bytes between the last terminator and a block's start. It stops once they are more than a line may have.
    fn unfinished_before(&self, number: usize) -> io::Result<Vec<u8>> {
        let end = self.offset_of(number);
        let most = (end - self.line_start).min(self.sizes.line as u64 + 1) as usize;
        let mut length = FIRST_LOOK_BACK.min(most);
        loop {
            let mut bytes = vec![0; length];
            ReaderAt { file: &self.file, offset: Ok(end - length as u64) }.read_exact(&mut bytes)?;
            match memchr::memrchr(self.terminator, &bytes) {
                Some(terminator) => return Ok(bytes.split_off(terminator + 1)),
                None if length == most => return Ok(bytes),
                None => length = most.min(4 * length),
            }
        }
    }
}

impl Read for ReaderAt<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let offset = match &mut self.offset {
            Ok(offset) => offset,
            Err(error) => return Err(std::mem::replace(error, io::ErrorKind::Other.into())),
        };
        match self.file.read_at(into, *offset)? {
            // Other threads may have taken later lines already, so this must not pass for the file's end.
            0 => Err(io::Error::other("the file shrank while it was being read")),
            count => {
                *offset += count as u64;
                Ok(count)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::io::splitter::{Piece, PieceFault};

    const SIZES: Sizes = Sizes { block: 700, read: 300, line: 1000 };

    /// The lines of the next block, with `!` for one that is too long and `?` for a failed read.
    fn next_block(splitter: &mut Splitter<impl Read>) -> (Vec<u8>, bool) {
        let (mut piece, mut seen) = (Piece::default(), Vec::new());
        while !piece.ends_block {
            splitter.fill(&mut piece);
            seen.extend_from_slice(match piece.fault {
                None => piece.bytes(),
                Some(PieceFault::LineTooLong) => b"!",
                Some(PieceFault::Read(_)) => b"?",
            });
        }
        (seen, piece.is_last)
    }

    /// A file whose first bytes have been read by someone else, as stdin may be, and a splitter of the rest.
    fn open(text: &[u8]) -> (File, Splitter<ByteSource>) {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&[b"skipped", text].concat()).unwrap();
        file.seek(SeekFrom::Start(7)).unwrap();
        (file.try_clone().unwrap(), Splitter::new(ByteSource::open(file, None), SIZES, b'\n'))
    }

    #[test]
    fn each_block_has_the_lines_that_one_reader_would_find_in_it() {
        for padding in 0..SIZES.block {
            let lengths = [900, 999, 0, 1000, padding, 1000, 1001, 3, 2500, 1000, 600, 5];
            let lines = Vec::from_iter(lengths.iter().zip(b'a'..).map(|(&length, byte)| vec![byte; length]));
            let text = lines.join(&b'\n');
            let (mut alone, (_, mut first)) = (Splitter::new(&text[..], SIZES, b'\n'), open(&text));
            // The source reads ahead to tell the format, so the first blocks are not read from the file itself.
            let blocks = loop {
                assert_eq!(next_block(&mut first), next_block(&mut alone));
                if let Some(blocks) = FileBlocks::ahead_of(&first) {
                    break blocks;
                }
            };
            assert!(blocks.count >= 6);
            for number in 0..blocks.count {
                assert_eq!(next_block(&mut blocks.splitter(number)), next_block(&mut alone), "{padding}");
            }
            blocks.pass(&mut first).unwrap();
            let last = next_block(&mut first);
            assert!(last.1 && last == next_block(&mut alone), "{padding}");
        }
    }

    #[test]
    fn a_file_that_shrinks_is_a_failed_read_and_not_an_end() {
        let (file, mut splitter) = open(&b"line\n".repeat(2000));
        (0..3).for_each(|_| _ = next_block(&mut splitter));
        let blocks = FileBlocks::ahead_of(&splitter).unwrap();
        file.set_len(3000).unwrap();
        assert!(!next_block(&mut blocks.splitter(0)).1);
        for number in 1..3 {
            assert!(next_block(&mut blocks.splitter(number)).0.ends_with(b"?"));
        }
    }
}
