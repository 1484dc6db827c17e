//! Records that are written once and then read in order. What does not fit in memory goes to a temporary file.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::cli::{Error, Result};
use crate::io::temporary;

const MOST_IN_MEMORY: usize = 8 << 20;
/// Many cursors read only a few records, so a cursor's reads start small and grow.
const LEAST_READ: usize = 2 << 10;
const MOST_READ: usize = 64 << 10;
const LENGTH_SIZE: usize = size_of::<u32>();

#[derive(Default)]
pub struct Spool {
    file: Option<File>,
    file_length: u64,
    /// The records after those in the file. Each follows its length.
    latest: Vec<u8>,
}

impl Spool {
    /// Where the next record will be.
    pub fn end(&self) -> u64 {
        self.file_length + self.latest.len() as u64
    }

    /// Adds the record that `write` appends.
    #[inline]
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let start = self.latest.len();
        self.latest.extend([0; LENGTH_SIZE]);
        write(&mut self.latest);
        let length = (self.latest.len() - start - LENGTH_SIZE) as u32;
        self.latest[start..][..LENGTH_SIZE].copy_from_slice(&length.to_le_bytes());
        if self.latest.len() > MOST_IN_MEMORY { self.move_to_file() } else { Ok(()) }
    }

    #[cold]
    fn move_to_file(&mut self) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(temporary::file_in(&temporary::default_folder())?),
        };
        file.write_all(&self.latest).map_err(failure)?;
        self.file_length += self.latest.len() as u64;
        self.latest.clear();
        Ok(())
    }

    /// A cursor at the first record of a range whose ends came from [`Spool::end`].
    pub fn read(&self, range: Range<u64>) -> Result<SpoolCursor<'_>> {
        let mut cursor = SpoolCursor { spool: self, rest: range, window: Vec::new(), window_start: 0 };
        cursor.load().map(|()| cursor)
    }
}

pub struct SpoolCursor<'s> {
    spool: &'s Spool,
    /// It starts with the current record.
    rest: Range<u64>,
    /// A part of the file. If the current record is in the file, it is here too.
    window: Vec<u8>,
    window_start: u64,
}

impl SpoolCursor<'_> {
    /// The record that the cursor is at, or `None` at the end.
    #[inline]
    pub fn current(&self) -> Option<&[u8]> {
        let (length, rest) = self.ahead().filter(|_| !self.rest.is_empty())?.split_first_chunk()?;
        rest.get(..u32::from_le_bytes(*length) as usize)
    }

    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        self.rest.start += self.current().map_or(0, |record| LENGTH_SIZE + record.len()) as u64;
        self.load()
    }

    /// A second cursor at the same record.
    pub fn fork(&self) -> Result<Self> {
        self.spool.read(self.rest.clone())
    }

    #[inline]
    fn ahead(&self) -> Option<&[u8]> {
        match self.rest.start.checked_sub(self.spool.file_length) {
            Some(start) => self.spool.latest.get(start as usize..),
            None => self.window.get((self.rest.start - self.window_start) as usize..),
        }
    }

    #[inline]
    fn load(&mut self) -> Result<()> {
        while !self.rest.is_empty() && self.current().is_none() {
            let file = self.spool.file.as_ref().expect("a record that is not in memory is in the file");
            let left = self.rest.end.min(self.spool.file_length) - self.rest.start;
            let length =
                self.ahead().and_then(<[u8]>::first_chunk).map_or(0, |&length| u32::from_le_bytes(length));
            let size =
                (2 * self.window.len()).clamp(LEAST_READ, MOST_READ).max(LENGTH_SIZE + length as usize);
            self.window.resize(left.min(size as u64) as usize, 0);
            file.read_exact_at(&mut self.window, self.rest.start).map_err(failure)?;
            self.window_start = self.rest.start;
        }
        Ok(())
    }
}

fn failure(error: io::Error) -> Error {
    temporary::failure(&temporary::default_folder(), &error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_from_the_file_and_from_memory() {
        let record = |number: usize| vec![number as u8; number * 7919 % 200_000];
        let (mut spool, mut starts) = (Spool::default(), Vec::new());
        for number in 0..200 {
            starts.push(spool.end());
            spool.push(|bytes| bytes.extend(record(number))).unwrap();
        }
        assert!(spool.file_length > 0 && !spool.latest.is_empty());
        let mut cursor = spool.read(starts[3]..starts[199]).unwrap();
        for number in 3..199 {
            assert_eq!(cursor.current(), Some(&record(number)[..]));
            assert_eq!(cursor.fork().unwrap().current(), cursor.current());
            cursor.advance().unwrap();
        }
        assert_eq!(cursor.current(), None);
    }
}
