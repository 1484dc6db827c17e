//! Adds each entry to a line of dirs: that of its parent directory, with its keys and its tags.

use super::entry::{Attributes, Entry, PathCheck, Refusal, SizedEntry};
use super::field::{Field, Fields, Need};
use super::links::{Link, LinkBatch, Links};
use super::pending::PendingLines;
use super::tagger::Tagger;
use super::values::Values;
use crate::cli::{Args, Error, Output, Report, Result};
use crate::dirs::attribute::{Attribute, Role};
use crate::dirs::{Sums, format, path, protected, report_overflow};
use crate::select::criteria;
use crate::select::criteria::{InputKind, TagChoice};
use crate::text::escape::quote;
use crate::text::vector::with_best_instructions;

const DEFAULT_FILES_OVER: u64 = 1 << 30;

/// What `--by`, `--tag` and `--files-over` ask for.
#[derive(Default)]
pub struct SumOptions {
    /// The names of the keys, outermost first.
    pub keys: Vec<String>,
    pub tags: Option<TagChoice>,
    /// The size from which a file gets the tag `file`.
    pub files_over: Option<u64>,
}

impl SumOptions {
    /// Takes `flag` and its value if it is one of these options, and says whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "--by" => criteria::add_keys(&mut self.keys, &args.bytes()?, InputKind::List)?,
            "--tag" => TagChoice::add_to(&mut self.tags, &args.bytes()?, InputKind::List)?,
            "--files-over" => self.files_over = Some(args.size()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Refuses options that do not go together. Call it after the last flag.
    pub fn check(&self) -> Result<()> {
        if self.files_over.is_some() && !self.wanted_tags().any(|tag| tag == Attribute::File) {
            return Err(Error::Usage("--files-over needs --tag file or --tag all".into()));
        }
        Ok(())
    }

    /// Whether the output is dirs of format 2.
    pub fn has_tags(&self) -> bool {
        self.tags.as_ref().is_some_and(|choice| !choice.is_none())
    }

    /// The size from which a file is named, if files are named.
    pub(super) fn naming_size(&self) -> Option<u64> {
        let names_files = self.wanted_tags().any(|tag| tag == Attribute::File);
        names_files.then(|| self.files_over.unwrap_or(DEFAULT_FILES_OVER))
    }

    fn key_attributes(&self) -> impl Iterator<Item = Attribute> {
        self.keys.iter().filter_map(|name| Attribute::named(name.as_bytes()))
    }

    fn names_tag(&self, tag: Attribute) -> bool {
        self.tags.iter().flat_map(|choice| &choice.names).any(|name| name == tag.name())
    }

    /// The tags that are written if the list can give them, in the order of their names.
    pub(super) fn wanted_tags(&self) -> impl Iterator<Item = Attribute> {
        let has_all = self.tags.as_ref().is_some_and(|choice| choice.has_all);
        Attribute::with_role(Role::Tag)
            .filter(move |&tag| self.names_tag(tag) || (has_all && tag.has_role(Role::UsualTag)))
    }

    /// Appends the line for a directory that the scan did not enter, which keeps it and all above it from being cold.
    /// Sums with keys or without tags give no advice, and need none.
    pub fn push_left_out(&self, out: &mut Vec<u8>, dir: &[u8], fields: Fields) {
        if self.keys.is_empty() && self.has_tags() {
            let given = self.wanted_tags().filter(|&tag| fields.give(tag) && tag != Attribute::File);
            let all = protected::guard_tags(given.map(|tag| tag.name().as_bytes()));
            format::push_line(out, &Sums::default(), path::at_depth(dir, crate::cli::MAX_DEPTH), &all);
        }
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = Need> {
        let named_tags = self.wanted_tags().filter(|&tag| self.names_tag(tag));
        let of_keys = self.key_attributes().filter_map(|key| Need::for_attribute("--by", key));
        of_keys.chain(named_tags.filter_map(|tag| Need::for_attribute("--tag", tag)))
    }

    /// The fields that are read if the list has them.
    pub(super) fn optional_fields(&self) -> Fields {
        let attributes = self.key_attributes().chain(self.wanted_tags());
        attributes.fold(Fields::SIZES, |all, attribute| all.with(Fields::read_for(attribute)))
    }
}

/// Sums that have not been written. A worker thread hands them to the main thread at the end of each block.
#[derive(Default)]
pub struct Unwritten {
    lines: PendingLines,
    /// The hard links that this thread has read, and those that have been handed to it.
    new_links: LinkBatch,
    links: Links,
    /// Whether a sum did not fit in 64 bits.
    has_overflowed: bool,
}

impl Unwritten {
    /// Moves the sums of `other` to these. The lines that are displaced are appended to `out`.
    pub fn absorb(&mut self, other: &mut Unwritten, out: &mut Vec<u8>) {
        self.has_overflowed |=
            !self.lines.absorb(&mut other.lines, out) | std::mem::take(&mut other.has_overflowed);
        self.links.absorb(&mut other.new_links);
    }

    /// Adds entries, up to the first that dirs cannot hold, and gives how many it has added.
    #[inline(never)]
    pub fn add_sizes(&mut self, entries: &[SizedEntry], check: PathCheck, out: &mut Vec<u8>) -> usize {
        with_best_instructions(
            #[inline(always)]
            || {
                for (count, entry) in entries.iter().enumerate() {
                    let Ok(directory) = self.lines.directory(b"", entry.parent, check, out) else {
                        return count;
                    };
                    self.has_overflowed |= !directory.add(b"", &[entry.kb, 1, entry.size], out);
                }
                entries.len()
            },
        )
    }

    /// Writes everything, once the input has ended.
    pub fn write(self, report: &Report, out: &mut Output) -> Result<()> {
        if self.has_overflowed {
            report_overflow(report);
        }
        if let Some(dir) = &self.lines.shortened {
            report.warn(format_args!(
                "what lies more than 4,096 levels deep, or has a path of 1 MiB, counts in its deepest ancestor \
                 that fits, as in {}",
                quote(dir)
            ));
        }
        self.lines.write(out.buffer());
        self.links.write(report, out)
    }
}

/// Adds up the entries of one list. Each thread has its own.
pub struct Summer {
    keys: Vec<Attribute>,
    /// It is `None` if there are no tags that this list can give.
    tagger: Option<Tagger>,
    /// Whether two names of one file can differ in their keys or tags.
    depends_on_name: bool,
    /// The current entry's keys, as dirs spells them.
    key_text: Vec<u8>,
    pub unwritten: Unwritten,
}

impl Summer {
    pub fn new(options: &SumOptions, fields: Fields) -> Summer {
        let keys: Vec<Attribute> = options.key_attributes().collect();
        let tags: Vec<Attribute> = options.wanted_tags().filter(|&tag| fields.give(tag)).collect();
        Summer {
            depends_on_name: keys
                .iter()
                .chain(&tags)
                .any(|of| matches!(of, Attribute::Ext | Attribute::File)),
            keys,
            tagger: (!tags.is_empty())
                .then(|| Tagger::new(tags, options.files_over.unwrap_or(DEFAULT_FILES_OVER))),
            key_text: Vec::new(),
            unwritten: Unwritten::default(),
        }
    }

    /// Whether there are neither keys nor tags.
    pub fn needs_only_sizes(&self) -> bool {
        self.keys.is_empty() && self.tagger.is_none()
    }

    /// Adds an entry, or says why dirs cannot hold it. Any lines that are done are appended to `out`.
    #[inline(always)]
    pub fn add(
        &mut self,
        entry: &Entry,
        values: &mut Values,
        check: PathCheck,
        out: &mut Vec<u8>,
    ) -> std::result::Result<(), Refusal> {
        let (parent, name) = entry.parent_and_name();
        if !self.keys.is_empty() {
            self.spell_keys(&entry.attributes, name, values);
        }
        let sums @ [kb, _, bytes] = entry.attributes.sums(values.fields);
        self.unwritten.has_overflowed |= bytes == i64::MAX && !values.fields.has(Field::Size);
        let directory = self.unwritten.lines.directory(&self.key_text, parent, check, out)?;
        let is_in_own_directory = || !directory.is_shortened && !entry.is_shortened();
        let tags = match &mut self.tagger {
            Some(tagger) => tagger.spell(&entry.attributes, name, is_in_own_directory, values),
            None => &[],
        };
        if !directory.has_room_for(tags) {
            return Err("the path and its tags are too long for a line of 1 MiB");
        }
        let Some(id) = entry.hard_link else {
            self.unwritten.has_overflowed |= !directory.add(tags, &sums, out);
            return Ok(());
        };
        let name = if self.depends_on_name { name } else { b"" };
        self.unwritten.new_links.push(&Link { id, kb, bytes, name }, directory.path(), tags);
        Ok(())
    }

    #[inline(never)]
    fn spell_keys(&mut self, attributes: &Attributes, name: &[u8], values: &mut Values) {
        self.key_text.clear();
        for &key in &self.keys {
            path::push_key(&mut self.key_text, values.text(key, attributes, name));
        }
    }
}
