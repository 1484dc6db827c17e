//! The part of a scan that one page is made from.
//!
//! A page is built from its extract alone, so it cannot hold what belongs to another page. Fitting a page into
//! its size takes several walks, so an extract keeps numbers in place of tags, which spares parsing them again.

use std::ops::Range;

use crate::change::spool::Spool;
use crate::cli::Result;
use crate::dirs::last_use::LastUse;
use crate::text::calendar::Month;
use crate::text::varint;

/// How many bytes one extract, and all of them, may hold back from the spool.
const MOST_HELD_BY_ONE: usize = 60 << 10;
const MOST_HELD: usize = 32 << 20;

/// KB, FILES and BYTES of the scan, then those of the old scan, then the three columns of [`TAPE`]. No total can
/// overflow.
pub type PairTotals = [u128; COLUMNS];
pub const COLUMNS: usize = 9;
/// Add this to a column for its place in the old scan.
pub const OLD: usize = 3;
/// From here on are the KB that were recalled and migrated, and the BYTES that were on tape only and are gone.
pub const TAPE: usize = 6;
pub const GONE_FROM_TAPE: usize = 8;

/// One line of dirs, with the tags that a page shows. Owners, filesets and kinds are numbered by a `Vocabulary`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExtractLine {
    pub sums: [u64; COLUMNS],
    pub owner: u32,
    pub fileset: u32,
    pub kind: u32,
    pub state: u8,
    pub used: Option<Month>,
    /// For a file that only one scan names, the most BYTES that it can have among the other's unnamed files.
    pub unnamed_bytes: u64,
}

impl ExtractLine {
    /// Adds as many columns as `totals` has.
    #[inline]
    pub fn add_to(&self, totals: &mut [u128]) {
        totals.iter_mut().zip(self.sums).for_each(|(total, more)| *total += u128::from(more));
    }
}

/// What a page is told of a directory, beyond its own lines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ColdVerdict {
    /// For how many of the cold ages the directory is wholly cold, judged on all of the scan's lines.
    pub cold_ages: u8,
    /// If the directory also holds files that the page lacks, the last use of everyone's. A page of `--split`
    /// gets only the latest month that the directory's coldness allows, since the true one is someone else's.
    pub shared_use: LastUse,
    /// Whether the lines of a group or a node include named files that have no entry of their own.
    pub hides_files: bool,
}

impl ColdVerdict {
    /// Makes it the verdict on a sum of directories, which is as cold as the coldest in it.
    pub fn absorb(&mut self, other: ColdVerdict) {
        self.cold_ages = self.cold_ages.max(other.cold_ages);
        self.shared_use.absorb(other.shared_use);
        self.hides_files |= other.hides_files;
    }
}

/// An extract is a list of these. A directory's own lines come first, and then its named files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExtractStep<'a> {
    /// A named file is entered as a directory is. Its name does not end in a slash. A group of directories has no
    /// name, and any number of `siblings`; all else has 1.
    Enter {
        name: &'a [u8],
        siblings: u64,
    },
    Line(&'a ExtractLine),
    Leave(ColdVerdict),
}

/// The first byte of a step. Most lines have no old sums, or the same as the new ones.
const ENTER: u8 = 0;
const LEAVE: u8 = 1;
const NEW_LINE: u8 = 2;
const UNCHANGED_LINE: u8 = 3;
const CHANGED_LINE: u8 = 4;

fn month_number(month: Option<Month>) -> u32 {
    month.map_or(0, |month| month.0 as u32 + 1)
}

fn month_of(number: u32) -> Option<Month> {
    number.checked_sub(1).map(|month| Month(month as i32))
}

impl ExtractStep<'_> {
    #[inline(always)]
    fn push_to(self, bytes: &mut Vec<u8>) {
        match self {
            ExtractStep::Enter { name, siblings } => {
                bytes.push(ENTER);
                varint::push(bytes, siblings);
                varint::push(bytes, name.len() as u64);
                bytes.extend_from_slice(name);
            }
            ExtractStep::Leave(ColdVerdict { cold_ages, shared_use, hides_files }) => {
                bytes.extend([LEAVE, cold_ages, hides_files.into(), shared_use.has_files().into()]);
                varint::push(bytes, month_number(shared_use.month()));
            }
            ExtractStep::Line(line) => {
                let [kb, files, size, rest @ ..] = line.sums;
                let form = match line.unnamed_bytes {
                    0 if rest == [0; 6] => NEW_LINE,
                    0 if rest == [kb, files, size, 0, 0, 0] => UNCHANGED_LINE,
                    _ => CHANGED_LINE,
                };
                bytes.extend([form, line.state]);
                let numbers = [line.owner, line.fileset, line.kind, month_number(line.used)];
                bytes.extend_from_slice(numbers.map(u32::to_le_bytes).as_flattened());
                [kb, files, size].into_iter().for_each(|sum| varint::push(bytes, sum));
                if form == CHANGED_LINE {
                    rest.into_iter().chain([line.unnamed_bytes]).for_each(|sum| varint::push(bytes, sum));
                }
            }
        }
    }
}

/// Hands on each of the steps that [`ExtractStep::push_to`] wrote.
#[inline]
fn read_steps(mut rest: &[u8], take: &mut impl FnMut(ExtractStep) -> Result<()>) -> Result<()> {
    const WHOLE: &str = "a record ends with a whole step";
    let number = |rest: &mut &[u8]| varint::take(rest).expect(WHOLE);
    while let Some(&form) = rest.split_off_first() {
        if form == ENTER {
            let [siblings, length] = [(); 2].map(|()| number(&mut rest));
            take(ExtractStep::Enter { name: rest.split_off(..length as usize).expect(WHOLE), siblings })?;
        } else if form == LEAVE {
            let [cold_ages, hides_files, is_shared, month] = [(); 4].map(|()| number(&mut rest) as u32);
            let shared_use = month_of(month).map_or(LastUse::Unknown, LastUse::In);
            let shared_use = if is_shared == 1 { shared_use } else { LastUse::NoFiles };
            take(ExtractStep::Leave(ColdVerdict {
                cold_ages: cold_ages as u8,
                shared_use,
                hides_files: hides_files == 1,
            }))?;
        } else {
            let ([state, numbers @ ..], after) = rest.split_first_chunk::<17>().expect(WHOLE);
            rest = after;
            let [owner, fileset, kind, month] =
                [0, 1, 2, 3].map(|at| u32::from_le_bytes(numbers.as_chunks().0[at]));
            let mut line = ExtractLine {
                owner,
                fileset,
                kind,
                state: *state,
                used: month_of(month),
                ..ExtractLine::default()
            };
            line.sums[..OLD].fill_with(|| number(&mut rest));
            if form == UNCHANGED_LINE {
                line.sums.copy_within(..OLD, OLD);
            } else if form == CHANGED_LINE {
                line.sums[OLD..].fill_with(|| number(&mut rest));
                line.unnamed_bytes = number(&mut rest);
            }
            take(ExtractStep::Line(&line))?;
        }
    }
    Ok(())
}

/// The steps of one page.
#[derive(Default)]
struct Recording {
    /// Where the earlier ones are in the spool.
    spooled: Vec<Range<u64>>,
    latest: Vec<u8>,
    totals: PairTotals,
}

/// All extracts, numbered from 0.
#[derive(Default)]
pub struct Extracts {
    recordings: Vec<Recording>,
    spool: Spool,
    held: usize,
}

impl Extracts {
    /// Starts an empty extract.
    pub fn add(&mut self) {
        self.recordings.push(Recording::default());
    }

    #[inline(always)]
    pub fn record(&mut self, extract: usize, step: ExtractStep) -> Result<()> {
        let Recording { latest, totals, .. } = &mut self.recordings[extract];
        if let ExtractStep::Line(line) = step {
            line.add_to(&mut totals[..TAPE]);
        }
        let length_before = latest.len();
        step.push_to(latest);
        self.held += latest.len() - length_before;
        if self.held > MOST_HELD {
            (0..self.recordings.len()).try_for_each(|extract| self.move_to_spool(extract))
        } else if latest.len() > MOST_HELD_BY_ONE {
            self.move_to_spool(extract)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn move_to_spool(&mut self, extract: usize) -> Result<()> {
        let (recording, start) = (&mut self.recordings[extract], self.spool.end());
        if !recording.latest.is_empty() {
            self.held -= recording.latest.len();
            self.spool.push(|record| record.extend(std::mem::take(&mut recording.latest)))?;
            recording.spooled.push(start..self.spool.end());
        }
        Ok(())
    }

    pub fn get(&self, extract: usize) -> Extract<'_> {
        Extract { recording: &self.recordings[extract], spool: &self.spool }
    }
}

/// One page's extract, for reading.
#[derive(Clone, Copy)]
pub struct Extract<'a> {
    recording: &'a Recording,
    spool: &'a Spool,
}

impl Extract<'_> {
    /// Those of [`TAPE`] are left at zero.
    pub fn totals(&self) -> PairTotals {
        self.recording.totals
    }

    /// Hands on each step. The id of a directory or file is the count of those that were entered before it.
    pub fn walk(&self, mut take: impl FnMut(ExtractStep) -> Result<()>) -> Result<()> {
        for range in &self.recording.spooled {
            read_steps(self.spool.read(range.clone())?.current().unwrap_or_default(), &mut take)?;
        }
        read_steps(&self.recording.latest, &mut take)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_come_back_in_order_from_the_spool_and_from_memory() {
        let line = |sums| ExtractLine {
            owner: u32::MAX,
            fileset: 3,
            kind: 7,
            state: 2,
            sums,
            ..ExtractLine::default()
        };
        let lines = [
            line([i64::MAX as u64, 127, 128, 0, 0, 0, 0, 0, 0]),
            ExtractLine { used: Some(Month(0)), ..line([1, 2, 3, 1, 2, 3, 0, 0, 0]) },
            line([1, 2, 3, 1, 2, 3, 7, 8, 9]),
            ExtractLine { unnamed_bytes: 5, ..line([1, 2, 3, 0, 0, 0, 0, 0, 0]) },
        ];
        let uses = [LastUse::NoFiles, LastUse::In(Month(0)), LastUse::Unknown];
        let mut round = vec![ExtractStep::Enter { name: b"a/", siblings: 300 }];
        round.extend(lines.iter().map(ExtractStep::Line));
        round.extend(uses.map(|shared_use| {
            ExtractStep::Leave(ColdVerdict { cold_ages: 6, shared_use, hides_files: true })
        }));
        let steps = round.repeat(2000);
        let mut extracts = Extracts::default();
        (0..2).for_each(|_| extracts.add());
        for &step in &steps {
            extracts.record(0, ExtractStep::Enter { name: b"another page's/", siblings: 1 }).unwrap();
            extracts.record(1, step).unwrap();
        }
        assert!(extracts.recordings[1].spooled.len() > 1);
        let mut expected = steps.into_iter();
        let check = |step: ExtractStep| {
            assert_eq!(Some(step), expected.next());
            Ok(())
        };
        extracts.get(1).walk(check).unwrap();
        assert_eq!(expected.next(), None);
        assert_eq!(extracts.get(1).totals()[0], 2000 * (i64::MAX as u128 + 3));
    }
}
