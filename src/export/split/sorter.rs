//! Sorts a scan's lines by part, and adds to each part what it must know of the others.
//!
//! A directory is cold only if everyone's files in it are. So where a part's directory also holds others' data, the
//! part gets a *stand-in*: a line with sums of zero, which has the latest month of that data and no more. Where it holds
//! something protected, the part gets a guard. Either holds for the directories above too, so none is repeated there.

use hashbrown::HashMap;

use crate::cli::Result;
use crate::dirs::last_use::LastUse;
use crate::dirs::parsed::LineStore;
use crate::dirs::protected::Protection;
use crate::dirs::{Census, Column, Entry, LineTags, Sums, tags, widened};
use crate::sum::Builder;
use crate::visit::walk::{Directory, Visitor};

/// A path in the builder starts with the number of its part, as a key of this many bytes.
pub const KEY_LENGTH: usize = "0000000000:".len();
/// The value of `left_out` for a guard that is needed only if the scan turns out to be of limited scope.
pub const GUARD_IF_LIMITED: &str = "empty";
/// The part of the stand-ins in the input itself, if that was split before.
const NOBODY: u32 = u32::MAX;
const LINES_PER_BATCH: usize = 1024;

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
    others_use: Option<LastUse>,
    is_guarded: bool,
    may_hold_empty: bool,
}

impl Knowledge {
    fn absorb(&mut self, other: Knowledge) {
        self.others_use = self.others_use.max(other.others_use);
        self.is_guarded |= other.is_guarded;
        self.may_hold_empty |= other.may_hold_empty;
    }
}

/// What is known of an open directory's subtree.
pub struct OpenSubtree {
    /// The parts that have lines in it.
    parts: HashMap<u32, Knowledge>,
    uses: LatestUses,
    protection: Protection,
    has_regular_file: bool,
}

pub struct Sorter<'r> {
    tag: &'r str,
    builder: Builder<'r, 3>,
    /// The values of the tag, with their escapes. Each has the number of its part.
    parts: HashMap<Vec<u8>, u32>,
    batch: LineStore,
    /// The innermost open directory, after room for a key.
    keyed_path: Vec<u8>,
    /// Of the lines so far. Only its top of files is used.
    census: Census,
}

impl<'r> Sorter<'r> {
    pub fn new(tag: &'r str, builder: Builder<'r, 3>) -> Self {
        let (parts, batch, census) = Default::default();
        Sorter { tag, builder, parts, batch, keyed_path: vec![b':'; KEY_LENGTH], census }
    }

    fn add(&mut self, part: u32, sums: Sums, line_tags: &[u8]) -> Result<()> {
        let mut digits = itoa::Buffer::new();
        let (digits, key) = (digits.format(part).as_bytes(), &mut self.keyed_path[..KEY_LENGTH - 1]);
        key.fill(b'0');
        key[KEY_LENGTH - 1 - digits.len()..].copy_from_slice(digits);
        self.batch.push(b"", Entry { sums, path: &self.keyed_path, tags: line_tags });
        if self.batch.lines(b"").iter().len() < LINES_PER_BATCH { Ok(()) } else { self.end_batch() }
    }

    /// The line gets the scan's other tags when it is written.
    fn add_left_out(&mut self, part: u32, why: &str, kind: &str, used: &str) -> Result<()> {
        self.add(
            part,
            Sums::default(),
            [tags::LEFT_OUT, "=", why, " type=", kind, " used=", used].concat().as_bytes(),
        )
    }

    fn end_batch(&mut self) -> Result<()> {
        self.builder.add(self.batch.lines(b"").iter(), &widened).map(|()| self.batch.clear())
    }

    /// Gives all the lines, and each part's value by its number.
    pub fn finish(mut self) -> Result<(Builder<'r, 3>, Vec<Vec<u8>>)> {
        self.end_batch()?;
        let mut values = vec![Vec::new(); self.parts.len()];
        self.parts.iter().for_each(|(value, &part)| values[part as usize] = tags::unescaped(value).into());
        Ok((self.builder, values))
    }
}

impl Visitor for Sorter<'_> {
    type State = OpenSubtree;

    fn enter(&mut self, directory: &Directory, _: Option<&mut OpenSubtree>) -> Result<OpenSubtree> {
        self.keyed_path.extend_from_slice(directory.name);
        let protection = Protection::on_entering(directory.name);
        Ok(OpenSubtree {
            parts: HashMap::new(),
            uses: LatestUses::default(),
            protection,
            has_regular_file: false,
        })
    }

    fn line(&mut self, open: &mut OpenSubtree, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let line = LineTags::parse(line_tags);
        let (mut part, next_part) = (NOBODY, self.parts.len() as u32);
        if !line.is_left_out {
            let value = tags::value_of(line_tags, self.tag).unwrap_or_default();
            part = *self.parts.entry_ref(value).or_insert(next_part);
            open.parts.entry(part).or_default();
            self.add(part, *sums, line_tags)?;
        }
        open.protection.add_line(&line, Column::Files.of(sums));
        if line.is_regular_file() && !std::mem::replace(&mut open.has_regular_file, true) {
            self.census.count_file_in(&self.keyed_path[KEY_LENGTH..]);
        }
        if !line.is_directory() && !line.is_guard {
            open.uses.add((line.last_use(), part));
        }
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        mut open: OpenSubtree,
        parent: Option<&mut OpenSubtree>,
    ) -> Result<()> {
        // Nothing above the directory that holds all files counts as scanned, so a part must know that it reaches so far.
        let is_top_of_files = self.census.top_of_files.as_deref() == Some(directory.path);
        let (is_guarded, may_hold_empty) = (open.protection.is_guarded(), open.protection.may_hold_empty());
        for (&part, known) in &mut open.parts {
            let others_use = open.uses.without(part);
            match others_use.filter(|_| is_top_of_files || others_use > known.others_use) {
                None => {}
                Some(LastUse::NoFiles) => self.add_left_out(part, tags::STAND_IN, "l", "")?,
                Some(LastUse::In(month)) => {
                    self.add_left_out(part, tags::STAND_IN, "f", &month.to_string())?
                }
                Some(LastUse::Unknown) => self.add_left_out(part, tags::STAND_IN, "f", "")?,
            }
            if is_guarded && (is_top_of_files || !known.is_guarded) {
                self.add_left_out(part, tags::GUARD, "f", "")?;
            } else if may_hold_empty && !known.may_hold_empty {
                self.add_left_out(part, GUARD_IF_LIMITED, "f", "")?;
            }
            // Without any entry of type d, a part would look like a selection.
            if parent.is_none() {
                self.add_left_out(part, tags::STAND_IN, "d", "")?;
            }
            *known = Knowledge { others_use, is_guarded, may_hold_empty };
        }
        self.keyed_path.truncate(self.keyed_path.len() - directory.name.len());
        if let Some(parent) = parent {
            parent.protection.add_child(open.protection);
            if open.parts.len() > parent.parts.len() {
                std::mem::swap(&mut open.parts, &mut parent.parts);
            }
            open.parts
                .into_iter()
                .for_each(|(part, known)| parent.parts.entry(part).or_default().absorb(known));
            open.uses.0.into_iter().flatten().for_each(|found| parent.uses.add(found));
        }
        Ok(())
    }
}
