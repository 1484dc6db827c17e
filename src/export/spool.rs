//! Holds the lines of many parts, each in the order in which they came. What memory cannot hold waits in one
//! temporary file, so the number of parts is not bounded by descriptors.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use crate::cli::{Error, MAX_LINE, Result};
use crate::dirs::{SumsLine, format};
use crate::io::{temporary, threads};

/// A chunk ends with the line that takes it past this size. Each thread that reads holds one.
const CHUNK_SIZE: usize = 1 << 20;
/// It makes the file an eighth of the text, which matters where `/tmp` is held in memory.
const ZSTD_LEVEL: i32 = 1;

#[derive(Default)]
struct SpooledPart {
    /// The offset and the length of each compressed chunk in the file.
    written: Vec<(u64, usize)>,
    /// The chunks after those.
    held: Vec<Vec<u8>>,
    lines: u64,
}

pub struct PartSpool {
    parts: Vec<SpooledPart>,
    held_bytes: usize,
    most_held_bytes: usize,
    threads: usize,
    file: Option<File>,
    file_length: u64,
}

fn failure(error: io::Error) -> Error {
    temporary::failure(&temporary::default_folder(), &error)
}

impl PartSpool {
    pub fn new(most_held_bytes: usize, threads: usize) -> PartSpool {
        PartSpool { parts: Vec::new(), held_bytes: 0, most_held_bytes, threads, file: None, file_length: 0 }
    }

    /// Adds a line to a part, and gives how many the part had before.
    #[inline]
    pub fn push(&mut self, part: usize, line: SumsLine) -> Result<u64> {
        if self.held_bytes > self.most_held_bytes {
            self.write_out()?;
        }
        self.parts.resize_with(self.parts.len().max(part + 1), SpooledPart::default);
        let SpooledPart { held, lines, .. } = &mut self.parts[part];
        if held.last().is_none_or(|chunk| chunk.len() >= CHUNK_SIZE) {
            held.push(Vec::new());
        }
        let chunk = held.last_mut().expect("there is a chunk");
        let room = chunk.capacity();
        format::push_line(chunk, &line.sums, line.path, line.tags);
        self.held_bytes += chunk.capacity() - room;
        *lines += 1;
        Ok(*lines - 1)
    }

    #[cold]
    fn write_out(&mut self) -> Result<()> {
        let mut file =
            self.file.take().map_or_else(|| temporary::file_in(&temporary::default_folder()), Ok)?;
        let held =
            self.parts.iter_mut().enumerate().map(|(number, part)| (number, std::mem::take(&mut part.held)));
        let chunks = Vec::from_iter(
            held.flat_map(|(number, held)| held.into_iter().map(move |chunk| (number, chunk))),
        );
        let new_worker = || {
            let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL).expect("the level is valid");
            move |(number, chunk): (usize, Vec<u8>)| (number, compressor.compress(&chunk))
        };
        threads::map_in_order(self.threads, 4 * self.threads, chunks, new_worker, |(number, frame)| {
            let frame = frame.and_then(|frame| file.write_all(&frame).map(|()| frame)).map_err(failure)?;
            self.parts[number].written.push((self.file_length, frame.len()));
            self.file_length += frame.len() as u64;
            Ok(())
        })?;
        (self.file, self.held_bytes) = (Some(file), 0);
        Ok(())
    }

    pub fn line_count(&self, part: usize) -> u64 {
        self.parts[part].lines
    }

    /// Shows `take` each line of a part, as text without its LF and as an entry.
    pub fn read(&self, part: usize, mut take: impl FnMut(&[u8], SumsLine) -> Result<()>) -> Result<()> {
        let SpooledPart { written, held, .. } = &self.parts[part];
        let unpack = |&(offset, length): &(u64, usize)| {
            let mut frame = vec![0; length];
            self.file.as_ref().expect("a chunk was written").read_exact_at(&mut frame, offset)?;
            zstd::bulk::decompress(&frame, CHUNK_SIZE + 2 * MAX_LINE).map(std::borrow::Cow::Owned)
        };
        for chunk in written.iter().map(unpack).chain(held.iter().map(|chunk| Ok(chunk[..].into()))) {
            let chunk = chunk.map_err(failure)?;
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', &chunk) {
                let fields = match format::parse_plain_line(&chunk[start..]) {
                    Some((fields, _)) => fields,
                    None => format::parse_line(&chunk[start..end], true)
                        .map_err(|why| failure(io::Error::other(why)))?,
                };
                take(
                    &chunk[start..end],
                    SumsLine { sums: fields.sums, path: &fields.path, tags: fields.tags },
                )?;
                start = end + 1;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_comes_back_in_order_whatever_was_written_out() {
        let path = format!("/{}/", "a".repeat(9000));
        for most_held_bytes in [0, 3 * CHUNK_SIZE, usize::MAX] {
            let mut spool = PartSpool::new(most_held_bytes, 2);
            for number in 0..900 {
                let line = SumsLine { sums: [number, 1, -1], path: path.as_bytes(), tags: b"a=b" };
                assert_eq!(spool.push(number as usize % 3, line).unwrap(), number as u64 / 3);
            }
            assert_eq!(spool.file.is_some(), most_held_bytes != usize::MAX);
            for part in 0..3 {
                let mut numbers = Vec::new();
                let take = |_: &[u8], line: SumsLine| {
                    assert_eq!((line.path, line.tags), (path.as_bytes(), &b"a=b"[..]));
                    numbers.push(line.sums[0]);
                    Ok(())
                };
                spool.read(part, take).unwrap();
                assert_eq!(numbers, Vec::from_iter((part as i64..900).step_by(3)));
            }
        }
    }
}
