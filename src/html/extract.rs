//! The part of a scan that one page is made from, as one more source for the common walk.
//!
//! A page is built from its extract alone, so it cannot hold what belongs to another page. Fitting a page into
//! its size takes several walks, so an extract keeps numbers in place of tags, which spares parsing them again.
//! A named file is entered as if it were a directory; its name has no slash. All extracts share one temporary
//! file, which takes what does not fit in memory.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use crate::cli::{Error, Result};
use crate::dirs::last_use::LastUse;
use crate::io::temporary;
use crate::text::calendar::Month;
use crate::text::varint;
use crate::visit::walk::{Visitor, Walker};

/// How many bytes all extracts may hold in memory.
const MOST_BUFFERED: usize = 64 << 20;

/// KB, FILES and BYTES of the scan, then those of the old scan. No total can overflow.
pub type Totals = [u128; 6];
/// Add this to a column for its place in the old scan.
pub const OLD: usize = 3;

#[inline]
pub fn add_totals(totals: &mut Totals, more: &Totals) {
    totals.iter_mut().zip(more).for_each(|(total, more)| *total += more);
}

/// How many numbers a [`Line`] has when a walk shows it.
pub const WIDTH: usize = 15;

/// One line of dirs, with the tags that a page shows. Owners, filesets and kinds are numbered by a `Vocabulary`.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub totals: Totals,
    pub owner: u32,
    pub fileset: u32,
    pub kind: u32,
    pub state: u8,
    pub used: Option<Month>,
    /// For a file that only one scan names, the most BYTES that it can have among the other's unnamed files.
    pub unnamed_bytes: u64,
    /// The KB that were recalled and migrated, and the BYTES that are gone from tape.
    pub tape: [u64; 3],
}

impl Line {
    /// Takes what was recalled and migrated from the numbers of a line of the scan.
    pub fn with_tape(self, sums: &[i64]) -> Line {
        Line {
            tape: sums
                .get(7..)
                .and_then(<[_]>::first_chunk)
                .map_or([0; 3], |tape| tape.map(|sum| sum as u64)),
            ..self
        }
    }

    fn numbers(&self) -> [u64; WIDTH] {
        let month = self.used.map_or(0, |month| month.0 as u64 + 1);
        let [owner, fileset, kind, state] =
            [self.owner, self.fileset, self.kind, self.state.into()].map(u64::from);
        // One line's sums come from an i64.
        let [a, b, c, d, e, f] = self.totals.map(|sum| sum as u64);
        let [recalled, migrated, gone] = self.tape;
        [a, b, c, d, e, f, owner, fileset, kind, state, month, self.unnamed_bytes, recalled, migrated, gone]
    }

    #[inline]
    pub fn of(numbers: &[i64; WIDTH]) -> Line {
        let [a, b, c, d, e, f, owner, fileset, kind, state, month, unnamed_bytes, tape @ ..] = *numbers;
        Line {
            totals: [a as u128, b as u128, c as u128, d as u128, e as u128, f as u128],
            owner: owner as u32,
            fileset: fileset as u32,
            kind: kind as u32,
            state: state as u8,
            used: (month > 0).then(|| Month(month as i32 - 1)),
            unnamed_bytes: unnamed_bytes as u64,
            tape: tape.map(|sum| sum as u64),
        }
    }
}

/// What a page is told of a directory, beyond its own lines.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// For how many of the cold ages the directory is wholly cold, judged on all of the scan's lines.
    pub cold_ages: u8,
    /// If the directory also holds files that the page lacks, the last use of everyone's. A page of `--split`
    /// gets only the latest month that the directory's coldness allows, since the true one is someone else's.
    pub shared_use: LastUse,
    /// If the extract has only the subtree's summary, the most cold ages of any directory in it.
    pub cold_ages_inside: u8,
    /// Whether that summary includes named files.
    pub hides_files: bool,
}

/// The topmost directories that are cold for the usual age, whether the page carries them or not.
#[derive(Clone, Copy, Default)]
pub struct ColdTotal {
    pub kb: u128,
    pub directories: usize,
}

impl ColdTotal {
    pub fn add(&mut self, more: ColdTotal) {
        self.kb += more.kb;
        self.directories += more.directories;
    }
}

/// A step starts with this number if it is a line. Otherwise it enters a node, and starts with its depth plus 1.
const LINE: u64 = 0;

/// The steps of one page.
#[derive(Default)]
struct Recording {
    /// The offset and length of each earlier part in the temporary file. A part ends with a whole step.
    parts: Vec<(u64, usize)>,
    latest: Vec<u8>,
    totals: Totals,
    /// By the id of the node, which is the count of those that were entered before it.
    verdicts: Vec<Verdict>,
}

/// All extracts, numbered from 0.
#[derive(Default)]
pub struct Extracts {
    recordings: Vec<Recording>,
    buffered: usize,
    file: Option<File>,
    file_length: u64,
}

impl Extracts {
    /// Starts an empty extract, and gives its number.
    pub fn add(&mut self) -> usize {
        self.recordings.push(Recording::default());
        self.recordings.len() - 1
    }

    /// Enters a child of the open node at `depth - 1`, and gives its id.
    pub fn enter(&mut self, extract: usize, depth: usize, name: &[u8]) -> Result<usize> {
        self.record(extract, depth as u64 + 1, &[name.len() as u64], name)?;
        let verdicts = &mut self.recordings[extract].verdicts;
        verdicts.push(Verdict::default());
        Ok(verdicts.len() - 1)
    }

    /// Adds a line to the node that was entered last.
    pub fn add_line(&mut self, extract: usize, line: &Line) -> Result<()> {
        add_totals(&mut self.recordings[extract].totals, &line.totals);
        self.record(extract, LINE, &line.numbers(), b"")
    }

    pub fn judge(&mut self, extract: usize, id: usize, verdict: Verdict) {
        self.recordings[extract].verdicts[id] = verdict;
    }

    fn record(&mut self, extract: usize, start: u64, numbers: &[u64], name: &[u8]) -> Result<()> {
        let bytes = &mut self.recordings[extract].latest;
        let length_before = bytes.len();
        varint::push(bytes, start);
        numbers.iter().for_each(|&number| varint::push(bytes, number));
        bytes.extend_from_slice(name);
        self.buffered += bytes.len() - length_before;
        if self.buffered > MOST_BUFFERED { self.move_to_file() } else { Ok(()) }
    }

    #[cold]
    fn move_to_file(&mut self) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(temporary::file_in(&temporary::default_folder())?),
        };
        for recording in self.recordings.iter_mut().filter(|recording| !recording.latest.is_empty()) {
            let bytes = std::mem::take(&mut recording.latest);
            file.write_all(&bytes).map_err(failure)?;
            recording.parts.push((self.file_length, bytes.len()));
            self.file_length += bytes.len() as u64;
        }
        self.buffered = 0;
        Ok(())
    }

    pub fn get(&self, extract: usize) -> Extract<'_> {
        Extract { recording: &self.recordings[extract], file: self.file.as_ref() }
    }
}

/// One page's extract, for reading.
#[derive(Clone, Copy)]
pub struct Extract<'a> {
    recording: &'a Recording,
    file: Option<&'a File>,
}

impl Extract<'_> {
    pub fn totals(&self) -> Totals {
        self.recording.totals
    }

    pub fn verdict(&self, id: u64) -> Verdict {
        self.recording.verdicts[id as usize]
    }

    /// Shows the extract to a report, and gives the report back.
    pub fn walk<V: Visitor<WIDTH>>(&self, visitor: V) -> Result<V> {
        let (mut walker, mut next_id, mut part) = (Walker::new(visitor), 0, Vec::new());
        for &(offset, length) in &self.recording.parts {
            part.resize(length, 0);
            let file = self.file.expect("a part was written to it");
            file.read_exact_at(&mut part, offset).map_err(failure)?;
            walk_part(&part, &mut walker, &mut next_id)?;
        }
        walk_part(&self.recording.latest, &mut walker, &mut next_id)?;
        walker.finish()
    }
}

fn walk_part<V: Visitor<WIDTH>>(
    mut rest: &[u8],
    walker: &mut Walker<V, WIDTH>,
    next_id: &mut u64,
) -> Result<()> {
    while !rest.is_empty() {
        match take_number(&mut rest) {
            LINE => {
                let mut numbers = [0; WIDTH];
                numbers.iter_mut().for_each(|number| *number = take_number(&mut rest) as i64);
                walker.line(&numbers, b"")?;
            }
            level => {
                let length = take_number(&mut rest) as usize;
                let name = rest.split_off(..length).expect("a part ends with a whole step");
                walker.enter(level as usize - 1, name, *next_id, None)?;
                *next_id += 1;
            }
        }
    }
    Ok(())
}

#[inline]
fn take_number(bytes: &mut &[u8]) -> u64 {
    varint::take(bytes).expect("a part ends with a whole step")
}

fn failure(error: io::Error) -> Error {
    temporary::failure(&temporary::default_folder(), &error)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::visit::walk::Directory;

    /// Writes down each call.
    struct Calls<'a>(Extract<'a>, Vec<String>);

    impl Visitor<WIDTH> for Calls<'_> {
        type State = ();

        fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
            self.1.push(format!("{:?}", directory.path));
            Ok(())
        }

        fn line(&mut self, _: &mut (), numbers: &[i64; WIDTH], _: &[u8]) -> Result<()> {
            let line = Line::of(numbers);
            self.1.push(format!("{} {:?} {:?}", line.owner, line.used, line.totals));
            Ok(())
        }

        fn leave(&mut self, directory: &Directory, _: (), _: Option<&mut ()>) -> Result<()> {
            self.1.push(self.0.verdict(directory.id).cold_ages.to_string());
            Ok(())
        }
    }

    #[test]
    fn steps_come_back_in_order_from_the_file_and_from_memory() {
        let mut extracts = Extracts::default();
        let numbers = [extracts.add(), extracts.add()];
        for round in 0..3_u8 {
            for extract in numbers {
                let totals = [i64::MAX as u128, 0, 127, 128, extract as u128, round.into()];
                let used = Some(Month(0));
                let line =
                    Line { owner: u32::MAX, fileset: 3, kind: 7, state: 2, used, totals, ..Line::default() };
                let id = extracts.enter(extract, 0, b"a/").unwrap();
                extracts.add_line(extract, &line).unwrap();
                extracts.judge(extract, id, Verdict { cold_ages: round, ..Verdict::default() });
            }
            if round < 2 {
                extracts.move_to_file().unwrap();
            }
        }
        let Calls(extract, seen) = extracts.get(1).walk(Calls(extracts.get(1), Vec::new())).unwrap();
        let line =
            |round| format!("4294967295 Some(Month(0)) [9223372036854775807, 0, 127, 128, 1, {round}]");
        let expected = (0..3).flat_map(|round| ["[97, 47]".into(), line(round), format!("{round}")]);
        assert_eq!(seen, Vec::from_iter(expected));
        assert_eq!(extract.totals()[0], 3 * i64::MAX as u128);
    }
}
