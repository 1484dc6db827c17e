//! Credits records to their directories, and merges neighbours into one line of dirs.

use super::record::{self, Escape};
use crate::dirs::{Sums, add, format, path};
use crate::filter::{Output, Report, Result};

/// The two directories named last. In inode order, a run of one directory's files is mostly broken by
/// a single record from elsewhere, so the second one saves a third of the lines.
#[derive(Default)]
pub struct Credits {
    recent: [Directory; 2],
    latest: usize,
}

#[derive(Default)]
struct Directory {
    /// The group keys, then the path as the list has it.
    listed: Vec<u8>,
    keys_length: usize,
    /// The path in dirs. Empty if that is `listed`, as it nearly always is.
    respelled: Vec<u8>,
    is_valid: bool,
    sums: Sums,
}

pub enum Turn {
    Made,
    /// Made, to a new directory whose path [holds a record](record::holds_a_record).
    Suspect,
    /// Why the directory cannot be in dirs.
    Refused(&'static str),
}

impl Credits {
    /// Makes this directory the current one.
    #[inline]
    pub fn turn_to(&mut self, keys: &[u8], dir: &[u8], escape: Escape, out: &mut Output) -> Result<Turn> {
        if self.recent[self.latest].is(keys, dir) {
            return Ok(Turn::Made);
        }
        self.latest ^= 1;
        let other = &mut self.recent[self.latest];
        if other.is(keys, dir) {
            return Ok(Turn::Made);
        }
        other.write(out)?;
        let turn = other.assign(keys, dir, escape);
        other.is_valid = !matches!(turn, Turn::Refused(_));
        Ok(turn)
    }

    /// The current directory, as dirs spells it.
    pub fn path(&self) -> &[u8] {
        self.recent[self.latest].path()
    }

    #[inline]
    pub fn add(&mut self, sums: &Sums, report: &Report) {
        add(&mut self.recent[self.latest].sums, sums, report);
    }

    /// Writes and forgets both directories: the next file may have other escapes.
    pub fn flush(&mut self, out: &mut Output) -> Result<()> {
        let Credits { mut recent, latest } = std::mem::take(self);
        recent[latest ^ 1].write(out)?;
        recent[latest].write(out)
    }
}

impl Directory {
    #[inline]
    fn is(&self, keys: &[u8], dir: &[u8]) -> bool {
        self.listed.len() == keys.len() + dir.len()
            && self.keys_length == keys.len()
            && path::equal(&self.listed[keys.len()..], dir)
            && (keys.is_empty() || self.listed.starts_with(keys))
            && self.is_valid
    }

    #[inline]
    fn path(&self) -> &[u8] {
        if self.respelled.is_empty() { &self.listed } else { &self.respelled }
    }

    #[inline]
    fn assign(&mut self, keys: &[u8], dir: &[u8], escape: Escape) -> Turn {
        self.listed.clear();
        self.respelled.clear();
        if !keys.is_empty() {
            self.listed.extend_from_slice(keys);
        }
        self.listed.extend_from_slice(dir);
        self.keys_length = keys.len();
        let has_root = matches!(dir, [b'/', ..] | [b'.', b'/', ..]);
        let mut turn = Turn::Made;
        if !(has_root && path::is_simple_ascii(dir)) {
            if dir.contains(&0) {
                return Turn::Refused("the path holds a NUL byte");
            }
            if record::holds_a_record(dir) {
                turn = Turn::Suspect;
            }
            if !(has_root && path::is_canonical_utf8(dir)) {
                let mut raw = Vec::with_capacity(dir.len());
                escape.push_decoded(&mut raw, dir);
                self.respelled.extend_from_slice(keys);
                path::push_spelled(&mut self.respelled, &raw);
            }
        }
        path::past_limits(self.path()).map_or(turn, Turn::Refused)
    }

    #[inline]
    fn write(&mut self, out: &mut Output) -> Result<()> {
        let sums @ [_, files, _] = std::mem::take(&mut self.sums);
        if files > 0 { format::write_line(out, &sums, self.path()) } else { Ok(()) }
    }
}
