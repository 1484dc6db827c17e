//! Sorts a scan's lines by part, and adds to each part what it must know of the others.
//!
//! A directory is cold only if everyone's files in it are. So where a part's directory also holds others' data, the
//! part gets a *stand-in*: a line with sums of zero, which has the latest month of that data and no more. Where it holds
//! something protected, the part gets a guard. Either holds for the directories above too, so none is repeated there.

use hashbrown::HashMap;

use crate::cli::Result;
use crate::dirs::last_use::LastUse;
use crate::dirs::protected::Protection;
use crate::dirs::{Census, Column, LineTags, Sums, SumsLine, tags};
use crate::export::spool::PartSpool;
use crate::visit::walk::{Directory, Visitor};

/// The part of the stand-ins in the input itself, if that was split before.
const NOBODY: u32 = u32::MAX;

/// What a line of zeros tells a part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ZeroLine {
    /// Without any entry of type `d`, a part would look like a selection.
    HasDirectories,
    Guard,
    /// A guard that is needed only if the scan turns out to be of limited scope.
    MayHoldEmpty,
    OthersUse(LastUse),
}

/// A line of zeros. The walk knows of it only when it leaves the directory, whose first lines are long gone by then.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Insertion {
    /// The number of the part's first line in the directory's subtree.
    pub before_line: u64,
    /// The directory's path is this much of that line's.
    pub path_length: u32,
    pub remark: ZeroLine,
}

/// One value of the tag.
pub struct ScanPart {
    /// It has no escapes.
    pub value: Vec<u8>,
    pub insertions: Vec<Insertion>,
}

/// The latest use by any part, and the latest by any other than that one. Each is `None` if there is no data.
#[derive(Clone, Copy, Default)]
struct LatestUses([Option<(LastUse, u32)>; 2]);

impl LatestUses {
    fn add(&mut self, (last_use, part): (LastUse, u32)) {
        let [first, second] = &mut self.0;
        match first {
            Some((latest, same)) if *same == part => latest.absorb(last_use),
            _ if first.is_none_or(|(latest, _)| latest < last_use) => {
                *second = first.replace((last_use, part))
            }
            _ => *second = (*second).max(Some((last_use, part))),
        }
    }

    fn without(self, part: u32) -> Option<LastUse> {
        self.0.into_iter().flatten().find(|found| found.1 != part).map(|found| found.0)
    }
}

/// What a part knows of a subtree, besides its own lines.
#[derive(Clone, Copy, Default)]
struct Knowledge {
    first_line: u64,
    others_use: Option<LastUse>,
    is_guarded: bool,
    may_hold_empty: bool,
}

impl Knowledge {
    fn absorb(&mut self, other: Knowledge) {
        self.first_line = self.first_line.min(other.first_line);
        self.others_use = self.others_use.max(other.others_use);
        self.is_guarded |= other.is_guarded;
        self.may_hold_empty |= other.may_hold_empty;
    }
}

/// What is known of an open directory's subtree.
pub struct PartsInSubtree {
    /// The parts that have lines in it.
    parts: HashMap<u32, Knowledge>,
    uses: LatestUses,
    protection: Protection,
    has_regular_file: bool,
}

pub struct PartSorter<'a> {
    tag: &'a str,
    pub spool: PartSpool,
    pub parts: Vec<ScanPart>,
    /// The number of each part, by its value with escapes.
    numbers: HashMap<Vec<u8>, u32>,
    /// The innermost open directory.
    path: Vec<u8>,
    /// Of the lines so far. Only its top of files is used.
    census: Census,
}

impl<'a> PartSorter<'a> {
    pub fn new(tag: &'a str, spool: PartSpool) -> Self {
        let (parts, numbers, path, census) = Default::default();
        PartSorter { tag, spool, parts, numbers, path, census }
    }

    fn part_of(&mut self, value: &[u8]) -> u32 {
        *self.numbers.entry_ref(value).or_insert_with(|| {
            self.parts.push(ScanPart { value: tags::unescaped(value).into(), insertions: Vec::new() });
            self.parts.len() as u32 - 1
        })
    }
}

impl Visitor for PartSorter<'_> {
    type State = PartsInSubtree;

    fn enter(&mut self, directory: &Directory, _: Option<&mut PartsInSubtree>) -> Result<PartsInSubtree> {
        self.path.extend_from_slice(directory.name);
        let protection = Protection::on_entering(directory.name);
        Ok(PartsInSubtree {
            parts: HashMap::new(),
            uses: LatestUses::default(),
            protection,
            has_regular_file: false,
        })
    }

    fn line(&mut self, open: &mut PartsInSubtree, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let line = LineTags::parse(line_tags);
        let mut part = NOBODY;
        if !line.is_left_out {
            part = self.part_of(tags::value_of(line_tags, self.tag).unwrap_or_default());
            let first_line = self
                .spool
                .push(part as usize, SumsLine { sums: *sums, path: &self.path, tags: line_tags })?;
            open.parts.entry(part).or_insert(Knowledge { first_line, ..Knowledge::default() });
        }
        open.protection.add_line(&line, Column::Files.of(sums));
        if line.is_regular_file() && !std::mem::replace(&mut open.has_regular_file, true) {
            self.census.count_file_in(&self.path);
        }
        if !line.is_directory() && !line.is_guard {
            open.uses.add((line.last_use(), part));
        }
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        mut open: PartsInSubtree,
        parent: Option<&mut PartsInSubtree>,
    ) -> Result<()> {
        // Nothing above the directory that holds all files counts as scanned, so a part must know that it reaches so far.
        let is_top_of_files = self.census.top_of_files.as_deref() == Some(directory.path);
        let (is_guarded, may_hold_empty) = (open.protection.is_guarded(), open.protection.may_hold_empty());
        for (&part, known) in &mut open.parts {
            let others_use = open.uses.without(part);
            let remarks = [
                others_use
                    .filter(|_| is_top_of_files || others_use > known.others_use)
                    .map(ZeroLine::OthersUse),
                (is_guarded && (is_top_of_files || !known.is_guarded)).then_some(ZeroLine::Guard),
                (may_hold_empty && !known.may_hold_empty && !is_guarded).then_some(ZeroLine::MayHoldEmpty),
                parent.is_none().then_some(ZeroLine::HasDirectories),
            ];
            let (before_line, path_length) = (known.first_line, directory.path.len() as u32);
            let insertions =
                remarks.into_iter().flatten().map(|remark| Insertion { before_line, path_length, remark });
            self.parts[part as usize].insertions.extend(insertions);
            *known = Knowledge { others_use, is_guarded, may_hold_empty, ..*known };
        }
        self.path.truncate(self.path.len() - directory.name.len());
        if let Some(parent) = parent {
            parent.protection.add_child(open.protection);
            if open.parts.len() > parent.parts.len() {
                std::mem::swap(&mut open.parts, &mut parent.parts);
            }
            open.parts
                .into_iter()
                .for_each(|(part, known)| parent.parts.entry(part).or_insert(known).absorb(known));
            open.uses.0.into_iter().flatten().for_each(|found| parent.uses.add(found));
        }
        Ok(())
    }
}
