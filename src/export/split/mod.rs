//! `--split`: a packed scan for each value of a tag. A part names no other owner, file or directory.
//!
//! The input is read once. The [`sorter`] brings each part's lines together, on disk if need be, and then the
//! parts are packed one after another, so their number is bounded by neither memory nor descriptors.

mod hand_over;
mod sorter;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

use bstr::ByteSlice;

use crate::cli::{Output, Report, Result, mark};
use crate::dirs::comment::{BEGIN_LINE, END_LINE};
use crate::dirs::scan_line::{BY, PRUNED};
use crate::dirs::{Entry, format, tags};
use crate::io::folder;
use crate::io::folder::{Folder, failure};
use crate::pack::{Packer, check_order, container};
use crate::scan::{Reader, Summary};
use crate::select::{KeptTags, ReadOptions};
use crate::sum::{Builder, Tree};
use crate::text::digits;
use crate::text::escape::quote;
use crate::text::units::with_commas;
use crate::visit::walk::{Place, Walker};
pub use hand_over::Owners;
use sorter::{KEY_LENGTH, Sorter};

/// Past this, the sorted lines wait in a temporary file.
const MEMORY_FOR_SORTING: u64 = 512 << 20;

pub struct Split<'a> {
    pub tag: &'a str,
    pub folder: &'a Path,
    /// It is set for `--chown`.
    pub owners: Option<Owners>,
    pub frame_size: usize,
    pub threads: usize,
}

impl Split<'_> {
    pub fn run(&self, files: Vec<OsString>, report: &Report) -> Result<()> {
        let mut folder = Folder::open(self.folder, report)?;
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
        let (builder, values) = walker.finish()?.finish()?;
        let mut parts = Parts {
            split: self,
            summary: &summary,
            values,
            folder: &mut folder,
            unknown: Vec::new(),
            report,
        };
        parts.write(&builder.finish()?)?;
        if let [first, ..] = &parts.unknown[..] {
            let count = with_commas(parts.unknown.len());
            report.warn(format_args!(
                "parts whose owner this host does not know stay yours: {count}, such as {first}"
            ));
        }
        if self.owners.is_some() {
            hand_over::make_searchable(self.folder)
                .map_err(|error| failure("open up", self.folder, &error))?;
        }
        folder.publish()
    }
}

/// Writes the parts.
struct Parts<'a> {
    split: &'a Split<'a>,
    summary: &'a Summary,
    values: Vec<Vec<u8>>,
    folder: &'a mut Folder,
    /// The values that `--chown` found no owner for.
    unknown: Vec<String>,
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
        let mut packer = Some(self.begin(&mut out, &tops[0])?);
        for_each_line(tree, |part, line| {
            if let Some(ended) = packer.take_if(|_| part != current) {
                let out = self.end(ended)?;
                (*out, current) = (self.create(part)?, part);
                packer = Some(self.begin(out, &tops[part])?);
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

    /// A stand-in gets all of the scan's tags, so that no tool finds one missing. It gives `None` for one that
    /// would make more directories look scanned than the whole does.
    fn final_tags<'l>(&self, line: Entry<'l>, is_scanned: bool) -> Option<Cow<'l, [u8]>> {
        if !line.tags.strip_prefix(tags::LEFT_OUT.as_bytes()).is_some_and(|rest| rest.starts_with(b"=")) {
            return Some(line.tags.into());
        }
        let census = &self.summary.census;
        let is_needed = match tags::value_of(line.tags, "type") {
            Some(b"d") => census.has_directory_entries || !line.tags.starts_with(tags::EXCLUDED),
            _ => is_scanned && census.top_of_files.as_ref().is_some_and(|top| line.path.starts_with(top)),
        };
        let names = census.lines_by_tag.keys().map(String::as_str).filter(|&name| name != "file");
        let mut all = Vec::new();
        for name in BTreeSet::from_iter(names.chain([tags::LEFT_OUT])) {
            tags::push_spelled_word(
                &mut all,
                name.as_bytes(),
                tags::value_of(line.tags, name).unwrap_or_default(),
            );
        }
        (is_needed && census.has_tag("used")).then_some(all.into())
    }

    fn create(&mut self, part: usize) -> Result<Output> {
        let (value, name) = (&self.values[part], folder::file_name(&self.values[part], ".dirs.zst"));
        let (path, shown) = (self.folder.waiting_path(&name), self.split.folder.join(&name));
        self.folder.add(name, b"")?;
        let file =
            File::options().write(true).open(path).map_err(|error| failure("write", &shown, &error))?;
        if let Some(owners) = self.split.owners
            && !owners.hand_over(&file, value).map_err(|error| failure("hand over", &shown, &error))?
        {
            self.unknown.push(quote(value));
        }
        Ok(Output::to_file(file))
    }

    fn begin<'o>(&self, out: &'o mut Output, tops: &BTreeSet<&[u8]>) -> Result<Packer<'o>> {
        let mut lines = self.summary.input_scan_lines.clone();
        lines.keep_tops_of(tops.iter().copied());
        lines.update(|line| {
            // A selection may name other owners and their directories, but keys and pruning cannot.
            let kept = [BY, PRUNED].map(|name| (name, line.get(name).map(Vec::from)));
            line.keep_impersonal_words(|_| b"withheld".into());
            kept.iter().for_each(|(name, value)| value.iter().for_each(|value| line.set(name, value)));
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
