//! The part of a scan that one page is made from, as a compact record of a walk through it.
//!
//! A page is built from its extract alone, so it cannot hold what belongs to another page. An extract can
//! be replayed any number of times. All extracts share one temporary file, which takes what does not fit
//! in memory.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

use crate::dirs::last_use::LastUse;
use crate::filter::calendar::Month;
use crate::filter::{Error, Result, temporary};

/// How many bytes all extracts may hold in memory.
const MOST_BUFFERED: usize = 64 << 20;

/// KB, FILES and BYTES of the scan, then those of the old scan. No total can overflow.
pub type Totals = [u128; 6];
/// Add this to a column for its place in the old scan.
pub const OLD: usize = 3;

pub fn add_totals(totals: &mut Totals, more: &Totals) {
    totals.iter_mut().zip(more).for_each(|(total, more)| *total += more);
}

/// One line of dirs, with the tags that a page shows. Owners, filesets and kinds are numbered by a `Vocabulary`.
#[derive(Clone, Copy)]
pub struct Line {
    pub owner: u32,
    pub fileset: u32,
    pub kind: u32,
    pub state: u8,
    pub used: Option<Month>,
    pub totals: Totals,
}

/// A step of the walk. A node's lines come before the nodes below it.
pub enum Step<'a> {
    /// Into a directory, whose name ends in a slash, or into a named file.
    Enter(&'a [u8]),
    Line(Line),
    /// Out of the node that was entered last.
    Leave(Verdict),
}

/// What a page is told of a node, beyond its own lines.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// For how many of the cold ages the directory is wholly cold, judged on all of the scan's lines.
    pub cold_ages: u8,
    /// If the directory also holds files that the page lacks, the last use of everyone's. A page of `--split`
    /// gets only the latest month that the directory's coldness allows, since the true one is someone else's.
    pub shared_use: LastUse,
    /// For a named file that only one scan names, the most BYTES that it can have in the other, unnamed.
    pub unnamed_bytes: u64,
}

const ENTER: u8 = 0;
const LINE: u8 = 1;
const LEAVE: u8 = 2;

/// The steps of one page.
#[derive(Default)]
struct Recording {
    /// The offset and length of each earlier part in the temporary file. A part ends with a whole step.
    parts: Vec<(u64, usize)>,
    latest: Vec<u8>,
    totals: Totals,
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

    pub fn record(&mut self, extract: usize, step: Step) -> Result<()> {
        let Recording { latest: bytes, totals, .. } = &mut self.recordings[extract];
        let length_before = bytes.len();
        match step {
            Step::Enter(name) => {
                bytes.push(ENTER);
                push_number(bytes, name.len() as u64);
                bytes.extend_from_slice(name);
            }
            Step::Line(line) => {
                add_totals(totals, &line.totals);
                bytes.extend_from_slice(&[LINE, line.state]);
                // One line's sums come from an i64.
                let numbers = [line.owner, line.fileset, line.kind].map(u64::from).into_iter();
                numbers
                    .chain([month_number(line.used)])
                    .chain(line.totals.map(|sum| sum as u64))
                    .for_each(|number| push_number(bytes, number));
            }
            Step::Leave(verdict) => {
                bytes.extend_from_slice(&[LEAVE, verdict.cold_ages, verdict.shared_use.has_files().into()]);
                push_number(bytes, month_number(verdict.shared_use.month()));
                push_number(bytes, verdict.unnamed_bytes);
            }
        }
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

    pub fn replay(&self, mut visit: impl FnMut(Step)) -> Result<()> {
        let mut part = Vec::new();
        for &(offset, length) in &self.recording.parts {
            part.resize(length, 0);
            let file = self.file.expect("a part was written to it");
            file.read_exact_at(&mut part, offset).map_err(failure)?;
            replay_part(&part, &mut visit);
        }
        replay_part(&self.recording.latest, &mut visit);
        Ok(())
    }
}

fn replay_part(mut rest: &[u8], visit: &mut impl FnMut(Step)) {
    while !rest.is_empty() {
        let bytes = &mut rest;
        visit(match take_byte(bytes) {
            ENTER => {
                let length = take_number(bytes) as usize;
                Step::Enter(bytes.split_off(..length).expect("a part ends with a whole step"))
            }
            LINE => Step::Line(Line {
                state: take_byte(bytes),
                owner: take_number(bytes) as u32,
                fileset: take_number(bytes) as u32,
                kind: take_number(bytes) as u32,
                used: take_month(bytes),
                totals: std::array::from_fn(|_| take_number(bytes).into()),
            }),
            _ => Step::Leave(Verdict {
                cold_ages: take_byte(bytes),
                shared_use: match (take_byte(bytes), take_month(bytes)) {
                    (0, _) => LastUse::NoFiles,
                    (_, month) => month.map_or(LastUse::Unknown, LastUse::In),
                },
                unnamed_bytes: take_number(bytes),
            }),
        });
    }
}

/// Seven bits to a byte, the lowest first. The high bit says that more follow.
fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn month_number(month: Option<Month>) -> u64 {
    month.map_or(0, |month| month.0 as u64 + 1)
}

fn take_month(bytes: &mut &[u8]) -> Option<Month> {
    take_number(bytes).checked_sub(1).map(|month| Month(month as i32))
}

fn take_byte(bytes: &mut &[u8]) -> u8 {
    *bytes.split_off_first().expect("a part ends with a whole step")
}

fn take_number(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = take_byte(bytes);
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}

fn failure(error: io::Error) -> Error {
    temporary::failure(&temporary::default_folder(), &error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_come_back_in_order_from_the_file_and_from_memory() {
        let mut extracts = Extracts::default();
        let numbers = [extracts.add(), extracts.add()];
        for round in 0..3_u8 {
            for extract in numbers {
                let totals = [i64::MAX as u128, 0, 127, 128, extract as u128, round.into()];
                let line =
                    Line { owner: u32::MAX, fileset: 3, kind: 7, state: 2, used: Some(Month(0)), totals };
                for step in [
                    Step::Enter(b"a/"),
                    Step::Line(line),
                    Step::Leave(Verdict { cold_ages: round, ..Verdict::default() }),
                ] {
                    extracts.record(extract, step).unwrap();
                }
            }
            if round < 2 {
                extracts.move_to_file().unwrap();
            }
        }
        let mut seen = Vec::new();
        let show = |step: Step| match step {
            Step::Enter(name) => format!("{name:?}"),
            Step::Line(line) => format!("{} {:?} {:?}", line.owner, line.used, line.totals),
            Step::Leave(verdict) => verdict.cold_ages.to_string(),
        };
        extracts.get(1).replay(|step| seen.push(show(step))).unwrap();
        let line =
            |round| format!("4294967295 Some(Month(0)) [9223372036854775807, 0, 127, 128, 1, {round}]");
        let expected = (0..3).flat_map(|round| ["[97, 47]".into(), line(round), format!("{round}")]);
        assert_eq!(seen, Vec::from_iter(expected));
        assert_eq!(extracts.get(1).totals()[0], 3 * i64::MAX as u128);
    }
}
