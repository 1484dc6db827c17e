//! The lines in which two scans differ, and the directories that have a line in common.

use super::spool::{Spool, SpoolCursor};
use super::{MEMORY_FOR_EACH_TREE, moves};
use crate::cli::{Report, Result};
use crate::dirs::{Sums, SumsLine, path, tags};
use crate::scan::Side;
use crate::sum::{Builder, Tree};
use crate::text::varint;

/// A line's sums in the old scan, and then in the new one. All are zero for a directory that is known to be in both.
pub type BothSums = [i64; 6];

pub fn sides(&[a, b, c, d, e, f]: &BothSums) -> [Sums; 2] {
    [[a, b, c], [d, e, f]]
}

/// Takes the lines of two scans, in any order.
pub struct Collector<'r> {
    builder: Builder<'r, 6>,
    /// The directories with an unchanged line, which cannot have moved. They are most of a scan, so they are
    /// only listed: in rising order, each as the length that it shares with the one before, and the rest.
    stayed: Option<Spool>,
    last_stayed: Vec<u8>,
    /// The tag whose value goes before each path.
    apart_by: Option<String>,
}

pub struct Differences<'r> {
    pub lines: Tree<'r, 6>,
    stayed: Spool,
}

impl<'r> Collector<'r> {
    pub fn new(may_find_moves: bool, apart_by: Option<String>, report: &'r Report) -> Result<Self> {
        let builder = Builder::with_limit(MEMORY_FOR_EACH_TREE, None, report)?;
        Ok(Collector {
            builder,
            stayed: may_find_moves.then(Spool::default),
            last_stayed: Vec::new(),
            apart_by,
        })
    }

    #[inline]
    pub fn take(&mut self, side: Side, line: SumsLine) -> Result<()> {
        // A line of zeros stands for what a scan or a selection left out. It is no change, and no evidence.
        if line.sums == [0; 3] || (side == Side::Both && self.stayed.is_none()) {
            return Ok(());
        }
        let Some(tag) = &self.apart_by else { return self.add(side, line) };
        let key = moves::key_of(tags::value_of(line.tags, tag).unwrap_or_default());
        self.add(side, SumsLine { path: &[&key, line.path].concat(), ..line })
    }

    #[inline]
    fn add(&mut self, side: Side, line: SumsLine) -> Result<()> {
        if side == Side::Both {
            return self.add_stayed(line.path);
        }
        self.builder.add([line].into_iter(), &|&[a, b, c]: &Sums| {
            (if side == Side::Old { [a, b, c, 0, 0, 0] } else { [0, 0, 0, a, b, c] }).map(i128::from)
        })
    }

    /// Takes note of a directory that both scans have.
    #[inline]
    pub fn add_stayed(&mut self, directory: &[u8]) -> Result<()> {
        let Some(stayed) = &mut self.stayed else { return Ok(()) };
        let shared = path::shared_length(&self.last_stayed, directory);
        let Some(next) = directory.get(shared) else { return Ok(()) };
        if self.last_stayed.get(shared).is_some_and(|last| last > next) {
            let mark = SumsLine { path: directory, tags: tags::EXCLUDED, ..SumsLine::default() };
            return self.builder.add([mark].into_iter(), &|_: &Sums| [0; 6]);
        }
        self.last_stayed.truncate(shared);
        self.last_stayed.extend_from_slice(&directory[shared..]);
        stayed.push(|record| {
            varint::push(record, shared as u64);
            record.extend_from_slice(&directory[shared..]);
        })
    }

    pub fn finish(self) -> Result<Differences<'r>> {
        Ok(Differences { lines: self.builder.finish()?, stayed: self.stayed.unwrap_or_default() })
    }
}

impl Differences<'_> {
    pub fn stayed(&self) -> Result<Stayed<'_>> {
        Ok(Stayed { cursor: self.stayed.read(0..self.stayed.end())?, path: Vec::new() })
    }
}

/// Goes through the list of the directories that stayed.
pub struct Stayed<'d> {
    cursor: SpoolCursor<'d>,
    path: Vec<u8>,
}

impl Stayed<'_> {
    /// Whether one of them is `directory` or lies in it. The directories must be asked for in rising order.
    pub fn has_any_in(&mut self, directory: &[u8]) -> Result<bool> {
        while &self.path[..] < directory
            && let Some(record) = self.cursor.current()
        {
            let mut rest = 0;
            self.path.truncate(varint::read(record, &mut rest) as usize);
            self.path.extend_from_slice(&record[rest..]);
            self.cursor.advance()?;
        }
        Ok(self.path.starts_with(directory))
    }
}
