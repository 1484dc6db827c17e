//! `--split`: a packed scan for each value of a tag. A part names no other owner, file or directory.
//!
//! The input is read once. The [`sorter`] deals its lines out to the [`PartSpool`], and then several threads each pack
//! one part after another.

mod sorter;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

use bstr::ByteSlice;

use super::spool::PartSpool;
use crate::cli::{Error, Output, Report, Result, mark};
use crate::dirs::comment::{BEGIN_LINE, END_LINE};
use crate::dirs::last_use::LastUse;
use crate::dirs::scan_line::{BY, PART, PRUNED, SCOPE};
use crate::dirs::tops::Tops;
use crate::dirs::{Sums, SumsLine, format, tags};
use crate::io::folder::{self, Access, Folder};
use crate::io::threads;
use crate::pack::{Packer, check_order, container};
use crate::scan::{Reader, Summary, only_lines};
use crate::select::{KeptTags, ReadOptions};
use crate::visit::walk::{LinePlace, Walker};
use sorter::{PartSorter, ScanPart, ZeroLine};

/// Past this, the lines wait in a temporary file.
const MEMORY_FOR_LINES: usize = 256 << 20;

/// How the name of a part ends.
const SUFFIX: &str = ".dirs.zst";

pub struct ScanSplit<'a> {
    pub tag: &'a str,
    /// Whom the tag's values name, if each part is to be handed over.
    pub reader: Option<folder::Recipient>,
    pub frame_size: usize,
    pub threads: usize,
}

impl ScanSplit<'_> {
    /// Publishes the parts in the folder at `path`.
    pub fn run(&self, files: Vec<OsString>, path: &Path, report: &Report) -> Result<()> {
        let access = if self.reader.is_some() { Access::HandedOver } else { Access::Private };
        let mut folder = Folder::create(path, &[SUFFIX], access, report)?;
        let mut options = ReadOptions::keeping(KeptTags::AsChosen);
        (options.threads, options.keeps_left_out_lines) = (self.threads, true);
        options.required_tags.push(("--split", self.tag.into()));
        let mut walker =
            Walker::new(PartSorter::new(self.tag, PartSpool::new(MEMORY_FOR_LINES, self.threads)));
        let take = only_lines(|lines| {
            lines.iter().try_for_each(|line| {
                check_order(walker.path(), line.path)?;
                walker.go_to(line.path, &LinePlace::default())?;
                walker.line(&line.sums, line.tags)
            })
        });
        let summary = Reader::new(&options, report).read_lines(files, take)?;
        if summary.census.lines == 0 && summary.begin_lines == 0 {
            return Err(Error::Failed("the input is empty, so there is no scan to split".into()));
        }
        let PartSorter { spool, parts, .. } = walker.finish()?;
        let writer = PartWriter {
            split: self,
            tops: summary.input_scan_lines.tops(),
            summary: &summary,
            spool: &spool,
            threads: (self.threads / parts.len().max(1)).max(1),
            is_incomplete: report.incomplete_reason().is_some(),
        };
        // With the largest first, no thread is left alone with one at the end.
        let mut parts = Vec::from_iter(parts.into_iter().enumerate());
        parts.sort_by_key(|&(number, _)| Reverse(spool.line_count(number)));
        let with_files =
            parts.into_iter().map(|(number, part)| (number, self.create(&part, &mut folder), part));
        let write = |(number, file, part): (usize, Result<File>, ScanPart)| writer.write(number, part, file?);
        threads::map_in_order(self.threads, 4 * self.threads, with_files, || write, |outcome| outcome)?;
        folder.publish_beside_earlier(report)
    }

    fn create(&self, part: &ScanPart, folder: &mut Folder) -> Result<File> {
        let name = folder::file_name(&part.value, SUFFIX);
        let file = folder.new_file(name.clone())?;
        self.reader.map_or(Ok(()), |reader| folder.hand_over(&name, reader, &part.value)).map(|()| file)
    }
}

struct PartWriter<'a> {
    split: &'a ScanSplit<'a>,
    summary: &'a Summary,
    tops: Tops,
    spool: &'a PartSpool,
    /// How many compress one part.
    threads: usize,
    is_incomplete: bool,
}

impl PartWriter<'_> {
    fn write(&self, number: usize, mut part: ScanPart, file: File) -> Result<()> {
        let (mut out, tops) = (Output::to_file(file), self.tops_of(number)?);
        container::write_begin(&mut out)?;
        let mut packer = Packer::new(self.split.frame_size, self.threads, &mut out);
        self.head(&part, &tops).lines().try_for_each(|line| packer.add_other(line, true))?;
        part.insertions.sort_unstable();
        let (mut insertions, mut line_number) = (part.insertions.iter().peekable(), 0);
        let is_scanned = self.tops.is_empty() || !tops.is_empty();
        self.spool.read(number, |text, line| {
            while let Some(insertion) = insertions.next_if(|next| next.before_line == line_number) {
                let (sums, path) = (Sums::default(), &line.path[..insertion.path_length as usize]);
                let Some(tags) = self.tags_for(insertion.remark, path, is_scanned) else { continue };
                let mut text = Vec::new();
                format::push_line(&mut text, &sums, path, &tags);
                packer.add_sums(&text[..text.len() - 1], SumsLine { sums, path, tags: &tags })?;
            }
            line_number += 1;
            if !packer.add_if_familiar(text, line)? {
                packer.add_sums(text, line)?;
            }
            Ok(())
        })?;
        // The reason may name someone's directory.
        if self.is_incomplete {
            packer.add_other(format!("{}: reason withheld", mark::PREFIX).as_bytes(), true)?;
        }
        packer.add_other(END_LINE.as_bytes(), true)?;
        packer.finish().map(drop)
    }

    /// The tops that lead to a part's lines. Its head must name no others.
    fn tops_of(&self, number: usize) -> Result<BTreeSet<&[u8]>> {
        let (mut found, count) = (BTreeSet::new(), self.tops.iter().count());
        let outcome = self.spool.read(number, |_, line| {
            found.extend(self.tops.holding(line.path));
            if found.len() == count { Err(Error::Done) } else { Ok(()) }
        });
        if matches!(outcome, Err(Error::Done)) { Ok(found) } else { outcome.map(|()| found) }
    }

    fn head(&self, part: &ScanPart, tops: &BTreeSet<&[u8]>) -> Vec<u8> {
        let mut lines = self.summary.input_scan_lines.clone();
        lines.keep_tops_of(tops.iter().copied());
        lines.update(|line| {
            // A selection may name other owners and their directories, but these words cannot.
            let kept = [BY, PART, PRUNED, SCOPE].map(|name| (name, line.get(name).map(Vec::from)));
            line.keep_impersonal_words(|_| b"withheld".into());
            kept.iter().for_each(|(name, value)| value.iter().for_each(|value| line.set(name, value)));
            line.record_part(self.split.tag, &part.value);
        });
        let mut head = format!("{BEGIN_LINE}\n").into_bytes();
        lines.iter().for_each(|line| line.push_to(&mut head));
        head
    }

    /// It gives `None` for a line that is not needed, or that would make more directories look scanned than the whole does.
    fn tags_for(&self, remark: ZeroLine, path: &[u8], is_scanned: bool) -> Option<Vec<u8>> {
        let census = &self.summary.census;
        let is_seen = is_scanned && census.top_of_files.as_ref().is_some_and(|top| path.starts_with(top));
        let (is_needed, why, kind, month) = match remark {
            ZeroLine::HasDirectories => (census.has_directory_entries, tags::STAND_IN, b"d", None),
            ZeroLine::Guard => (is_seen, tags::GUARD, b"f", None),
            ZeroLine::MayHoldEmpty => {
                (is_seen && self.summary.input_scan_lines.has(SCOPE), tags::GUARD, b"f", None)
            }
            ZeroLine::OthersUse(LastUse::NoFiles) => (is_seen, tags::STAND_IN, b"l", None),
            ZeroLine::OthersUse(last_use) => (is_seen, tags::STAND_IN, b"f", last_use.month()),
        };
        (is_needed && census.has_tag("used")).then(|| {
            let used = month.map(|month| month.to_string()).unwrap_or_default();
            tags::left_out_line(census.lines_by_tag.keys().map(String::as_bytes), why, kind, used.as_bytes())
        })
    }
}
