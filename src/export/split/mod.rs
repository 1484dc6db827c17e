//! `--split`: a packed scan for each value of a tag. A part names no other owner, file or directory.
//!
//! The input is read once. The [`sorter`] brings each part's lines together, on disk if need be, and then the
//! parts are packed one after another, so their number is bounded by neither memory nor descriptors.

mod sorter;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use bstr::ByteSlice;

use crate::cli::{Error, Output, Report, Result, mark};
use crate::dirs::comment::{BEGIN_LINE, END_LINE};
use crate::dirs::scan_line::{BY, PART, PRUNED, SCOPE};
use crate::dirs::{Entry, LineTags, format, tags};
use crate::io::folder::{self, Access, Folder};
use crate::pack::{Packer, check_order, container};
use crate::scan::{Reader, Summary};
use crate::select::{KeptTags, ReadOptions};
use crate::sum::{Builder, Tree};
use crate::text::digits;
use crate::visit::walk::{Place, Walker};
use sorter::{GUARD_IF_LIMITED, KEY_LENGTH, Sorter};

/// Past this, the sorted lines wait in a temporary file.
const MEMORY_FOR_SORTING: u64 = 512 << 20;

/// How the name of a part ends.
pub const SUFFIX: &str = ".dirs.zst";

pub struct Split<'a> {
    pub tag: &'a str,
    /// Whom the tag's values name, if each part is to be handed over.
    pub reader: Option<folder::Reader>,
    pub frame_size: usize,
    pub threads: usize,
}

impl Split<'_> {
    /// Publishes the parts in the folder at `path`.
    pub fn run(&self, files: Vec<OsString>, path: &Path, report: &Report) -> Result<()> {
        let access = if self.reader.is_some() { Access::HandedOver } else { Access::Private };
        let mut folder = Folder::create(path, &[SUFFIX], access, report)?;
        self.add_parts(files, &mut folder, report)?;
        folder.publish_beside_earlier(report)
    }

    /// Adds the parts to a folder without publishing it, and gives the values that have one, without escapes.
    pub fn add_parts(
        &self,
        files: Vec<OsString>,
        folder: &mut Folder,
        report: &Report,
    ) -> Result<Vec<Vec<u8>>> {
        let mut options = ReadOptions::keeping(KeptTags::AsChosen);
        (options.threads, options.keeps_left_out_lines) = (self.threads, true);
        options.required_tags.push(("--split", self.tag.into()));
        let mut walker =
            Walker::new(Sorter::new(self.tag, Builder::with_limit(MEMORY_FOR_SORTING, None, report)?));
        let summary = Reader::new(&options, report).read_lines(files, |lines| {
            lines.iter().try_for_each(|line| {
                check_order(walker.path(), line.path)?;
                walker.go_to(line.path, &Place::default())?;
                walker.line(&line.sums, line.tags)
            })
        })?;
        if summary.census.lines == 0 && summary.begin_lines == 0 {
            return Err(Error::Failed("the input is empty, so there is no scan to split".into()));
        }
        let (builder, values) = walker.finish()?.finish()?;
        Parts { split: self, summary: &summary, values: &values, folder, report }
            .write(&builder.finish()?)?;
        Ok(values)
    }
}

/// Writes the parts.
struct Parts<'a> {
    split: &'a Split<'a>,
    summary: &'a Summary,
    values: &'a [Vec<u8>],
    folder: &'a mut Folder,
    report: &'a Report,
}

/// Calls `take` with each line of the sorted parts, and the number of its part.
fn for_each_line(tree: &Tree<3>, mut take: impl FnMut(usize, Entry) -> Result<()>) -> Result<()> {
    tree.walk_paths(|text, own| {
        let (key, rest) = text.split_at(KEY_LENGTH);
        let (path, tags) =
            memchr::memchr(b'\t', rest).map_or((rest, &b""[..]), |tab| (&rest[..tab], &rest[tab + 1..]));
        let part = digits::parse(&key[..KEY_LENGTH - 1]).expect("the sorter made the key");
        if own.listed { take(part as usize, Entry { sums: own.values, path, tags }) } else { Ok(()) }
    })
}

impl Parts<'_> {
    fn write(&mut self, tree: &Tree<3>) -> Result<()> {
        if self.values.is_empty() {
            return Ok(());
        }
        // A part's head comes before its lines, and must name only the tops that lead to those.
        let (all_tops, mut tops) =
            (self.summary.input_scan_lines.tops(), vec![BTreeSet::new(); self.values.len()]);
        for_each_line(tree, |part, line| {
            tops[part].extend(all_tops.holding(line.path));
            Ok(())
        })?;
        let (mut out, mut current, mut text) = (self.create(0)?, 0, Vec::new());
        let mut packer = Some(self.begin(&mut out, 0, &tops[0])?);
        for_each_line(tree, |part, line| {
            if let Some(ended) = packer.take_if(|_| part != current) {
                let out = self.end(ended)?;
                (*out, current) = (self.create(part)?, part);
                packer = Some(self.begin(out, part, &tops[part])?);
            }
            let is_scanned = all_tops.is_empty() || !tops[part].is_empty();
            let Some(tags) = self.final_tags(line, is_scanned) else { return Ok(()) };
            text.clear();
            format::push_line(&mut text, &line.sums, line.path, &tags);
            packer
                .as_mut()
                .expect("a part is open")
                .add_sums(&text[..text.len() - 1], Entry { tags: &tags, ..line })
        })?;
        packer.into_iter().try_for_each(|last| self.end(last).map(drop))
    }

    /// A stand-in or a guard gets all of the scan's tags. It gives `None` for one that is not needed, or that would
    /// make more directories look scanned than the whole does.
    fn final_tags<'l>(&self, line: Entry<'l>, is_scanned: bool) -> Option<Cow<'l, [u8]>> {
        let Some((_, why)) = tags::words(line.tags).next().filter(|word| word.0 == tags::LEFT_OUT.as_bytes())
        else {
            return Some(line.tags.into());
        };
        let (census, given) = (&self.summary.census, LineTags::parse(line.tags));
        let is_needed = if given.is_directory() {
            census.has_directory_entries
        } else {
            let applies = why != GUARD_IF_LIMITED.as_bytes() || self.summary.input_scan_lines.has(SCOPE);
            applies
                && is_scanned
                && census.top_of_files.as_ref().is_some_and(|top| line.path.starts_with(top))
        };
        let why = if why == tags::STAND_IN.as_bytes() { tags::STAND_IN } else { tags::GUARD };
        let (names, kind, used) =
            (census.lines_by_tag.keys().map(String::as_bytes), given.kind?, given.used?);
        (is_needed && census.has_tag("used")).then(|| tags::left_out_line(names, why, kind, used).into())
    }

    fn create(&mut self, part: usize) -> Result<Output> {
        let (value, name) = (&self.values[part], folder::file_name(&self.values[part], SUFFIX));
        let file = self.folder.new_file(name.clone())?;
        self.split.reader.map_or(Ok(()), |reader| self.folder.hand_over(&name, reader, value))?;
        Ok(Output::to_file(file))
    }

    fn begin<'o>(&self, out: &'o mut Output, part: usize, tops: &BTreeSet<&[u8]>) -> Result<Packer<'o>> {
        let mut lines = self.summary.input_scan_lines.clone();
        lines.keep_tops_of(tops.iter().copied());
        lines.update(|line| {
            // A selection may name other owners and their directories, but these words cannot.
            let kept = [BY, PART, PRUNED, SCOPE].map(|name| (name, line.get(name).map(Vec::from)));
            line.keep_impersonal_words(|_| b"withheld".into());
            kept.iter().for_each(|(name, value)| value.iter().for_each(|value| line.set(name, value)));
            line.record_part(self.split.tag, &self.values[part]);
        });
        let mut head = format!("{BEGIN_LINE}\n").into_bytes();
        lines.iter().for_each(|line| line.push_to(&mut head));
        container::write_begin(out)?;
        let mut packer = Packer::new(self.split.frame_size, self.split.threads, out);
        head.lines().try_for_each(|line| packer.add_other(line, true))?;
        Ok(packer)
    }

    fn end<'o>(&self, mut packer: Packer<'o>) -> Result<&'o mut Output> {
        // The reason may name someone's directory.
        if self.report.incomplete_reason().is_some() {
            packer.add_other(format!("{}: reason withheld", mark::PREFIX).as_bytes(), true)?;
        }
        packer.add_other(END_LINE.as_bytes(), true)?;
        packer.finish_and_return().map(|(_, out)| out)
    }
}
