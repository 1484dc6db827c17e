//! Sorts a scan's lines by part, and adds to each part what it must know of the others.
//!
//! A directory is cold only if everyone's files in it are. So wherever a part's directory also holds others'
//! data, the part gets a *stand-in*: a line with sums of zero, which has the latest month of that data and no more.
//! Another stand-in keeps a directory that holds a protected one from being offered for deletion.

use hashbrown::{HashMap, HashSet};

use crate::cli::Result;
use crate::dirs::last_use::LastUse;
use crate::dirs::parsed::LineStore;
use crate::dirs::{Entry, Sums, protected, tags, widened};
use crate::sum::Builder;
use crate::visit::walk::{Directory, Visitor};

/// A path in the builder starts with the number of its part, as a key of this many bytes.
pub const KEY_LENGTH: usize = "0000000000:".len();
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

/// What is known of an open directory's subtree.
#[derive(Default)]
pub struct Open {
    parts: HashSet<u32>,
    uses: LatestUses,
    holds_protected: bool,
}

pub struct Sorter<'r> {
    tag: &'r str,
    builder: Builder<'r, 3>,
    /// The values of the tag, with their escapes. Each has the number of its part.
    parts: HashMap<Vec<u8>, u32>,
    batch: LineStore,
    /// The innermost open directory, after room for a key.
    keyed_path: Vec<u8>,
}

impl<'r> Sorter<'r> {
    pub fn new(tag: &'r str, builder: Builder<'r, 3>) -> Self {
        Sorter {
            tag,
            builder,
            parts: HashMap::new(),
            batch: LineStore::default(),
            keyed_path: vec![b':'; KEY_LENGTH],
        }
    }

    fn set_path(&mut self, path: &[u8]) {
        self.keyed_path.truncate(KEY_LENGTH);
        self.keyed_path.extend_from_slice(path);
    }

    fn add(&mut self, part: u32, sums: Sums, line_tags: &[u8]) -> Result<()> {
        let mut digits = itoa::Buffer::new();
        let (digits, key) = (digits.format(part).as_bytes(), &mut self.keyed_path[..KEY_LENGTH - 1]);
        key.fill(b'0');
        key[KEY_LENGTH - 1 - digits.len()..].copy_from_slice(digits);
        self.batch.push(b"", Entry { sums, path: &self.keyed_path, tags: line_tags });
        if self.batch.lines(b"").iter().len() < LINES_PER_BATCH { Ok(()) } else { self.end_batch() }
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
    type State = Open;

    fn enter(&mut self, directory: &Directory, _: Option<&mut Open>) -> Result<Open> {
        self.set_path(directory.path);
        Ok(Open::default())
    }

    fn line(&mut self, open: &mut Open, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let [mut kind, mut used, mut value, mut left_out] = [None; 4];
        for (name, text) in tags::words(line_tags) {
            match name {
                b"type" => kind = Some(text),
                b"used" => used = Some(text),
                _ if name == tags::LEFT_OUT.as_bytes() => left_out = Some(text),
                _ => {}
            }
            value = value.or((name == self.tag.as_bytes()).then_some(text));
        }
        let (mut part, next_part) = (NOBODY, self.parts.len() as u32);
        if left_out.is_none() {
            part = *self.parts.entry_ref(value.unwrap_or_default()).or_insert(next_part);
            open.parts.insert(part);
            self.add(part, *sums, line_tags)?;
        }
        open.holds_protected |= left_out == Some(protected::STAND_IN.as_bytes());
        // A directory's own entry is no data.
        if kind != Some(b"d") {
            open.uses.add((LastUse::of(kind, used), part));
        }
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, mut open: Open, parent: Option<&mut Open>) -> Result<()> {
        self.set_path(directory.path);
        for &part in &open.parts {
            let stand_in = open.uses.without(part).map(|last_use| match last_use {
                LastUse::NoFiles => "type=l used=".into(),
                LastUse::In(month) => format!("type=f used={month}"),
                LastUse::Unknown => "type=f used=".into(),
            });
            // Without any entry of type d, a part would look like a selection.
            for words in stand_in.into_iter().chain(parent.is_none().then(|| "type=d used=".into())) {
                self.add(part, Sums::default(), format!("{}=yes {words}", tags::LEFT_OUT).as_bytes())?;
            }
            if open.holds_protected {
                let words = format!("{}={} type=d used=", tags::LEFT_OUT, protected::STAND_IN);
                self.add(part, Sums::default(), words.as_bytes())?;
            }
        }
        if let Some(parent) = parent {
            parent.holds_protected |= open.holds_protected || protected::is_protected(directory.name);
            if open.parts.len() > parent.parts.len() {
                std::mem::swap(&mut open.parts, &mut parent.parts);
            }
            parent.parts.extend(open.parts);
            open.uses.0.into_iter().flatten().for_each(|found| parent.uses.add(found));
        }
        Ok(())
    }
}
