//! Answers one question from a packed scan's index, and from the text that it points to.
//!
//! | file | job |
//! |---|---|
//! | `descent` | goes down the tree of parts |
//! | `walk` | lets a report choose for each part whether to go in |
//! | `summed`, `projection` | give the sums of a part that is passed over |
//! | `text` | gives the lines of one that is not |
//! | `floor` | tells a ranking beforehand what is too small to matter |

mod descent;
mod floor;
mod projection;
mod summed;
mod text;
mod walk;

use std::cell::RefCell;
use std::sync::Mutex;

use bstr::ByteSlice;
use descent::{Branch, Listings};
pub use floor::LargestCandidate;
use projection::Needs;
use summed::{PartSummer, SummedParts};
use text::{TextRun, for_each_line};

use super::container::{BlockKind, Blocks};
use super::head::Head;
use super::listing::PartKind;
use crate::cli::{Report, Result};
use crate::dirs::comment::Comment;
use crate::dirs::scan_line::ScanLine;
use crate::dirs::{path, tags};
use crate::select::ReadOptions;
use crate::select::ages::Ages;
use crate::select::paths::LastVerdict;
use crate::select::selector::Selector;
use crate::select::under::Reach;
use crate::text::Line;

/// A packed file, and one question to it.
pub struct Indexed<'a> {
    blocks: Blocks,
    pub head: Head,
    pub options: &'a ReadOptions,
    pub report: &'a Report,
    file_name: String,
    needs: Needs<'a>,
    /// Whether a pattern of `--exclude` is not tied to a path from the root, so that only the text can tell.
    may_exclude_anywhere: bool,
    summers: Mutex<Vec<PartSummer<'a>>>,
    cursor: RefCell<LastVerdict>,
    listings: RefCell<Listings>,
    summed: RefCell<SummedParts>,
}

/// The blocks and the head of a packed file, if its index can answer for these options.
pub fn open(file: std::fs::File, options: &ReadOptions) -> Option<(Blocks, Head)> {
    let blocks = Blocks::open(file)?;
    let head = Head::parse(&blocks.read(BlockKind::Index, blocks.count(BlockKind::Index).checked_sub(1)?)?)?;
    let is_listed = |tag: &str| head.values_by_tag.contains_key(tag) || !head.census.has_tag(tag);
    let reads_file = options.keys.iter().any(|key| key == "file")
        || options.required_tags.iter().any(|(_, tag)| tag == "file");
    let can_answer = options.criteria.conditions.iter().all(|condition| is_listed(&condition.name))
        && !(reads_file && head.census.has_tag("file"))
        && head.blocks_of_sums.end <= blocks.count(BlockKind::Text);
    can_answer.then_some((blocks, head))
}

/// The earliest time in the scan lines of a packed file.
pub fn scan_time((blocks, head): &(Blocks, Head)) -> Option<i64> {
    let comments = (0..head.blocks_of_sums.start).map_while(|number| blocks.read(BlockKind::Text, number));
    comments.filter_map(|text| earliest_time_in(&text)).min()
}

impl<'a> Indexed<'a> {
    pub fn new(
        (blocks, head): (Blocks, Head),
        options: &'a ReadOptions,
        ages: Ages,
        report: &'a Report,
    ) -> Self {
        Indexed {
            needs: Needs::of(options, ages, head.census.lines_by_tag.keys()),
            may_exclude_anywhere: options.exclusions.may_match_anywhere(),
            summers: Mutex::default(),
            cursor: RefCell::default(),
            listings: RefCell::default(),
            summed: RefCell::default(),
            file_name: report.file_name(),
            blocks,
            head,
            options,
            report,
        }
    }

    /// Shows the options the tag values and directories of the index, so that an option which matches nothing is
    /// reported as it would be on the text.
    pub fn show_options(&self) -> Result<()> {
        for condition in &self.options.criteria.conditions {
            if self.head.census.lines_without(&condition.name) > 0 && condition.name != "age" {
                condition.holds(b"", None);
            }
            if let Some(&block) = self.head.values_by_tag.get(&condition.name) {
                for value in
                    self.checked(self.blocks.read(BlockKind::Index, block)).unwrap_or_default().lines()
                {
                    condition.holds(&tags::unescaped(value), None);
                }
            }
        }
        let (ReadOptions { under, exclusions, .. }, mut text) = (self.options, Vec::new());
        let mut selector = Selector::new(self.options, self.needs.ages.clone());
        self.descend(None, |branch| {
            if branch.kind == PartKind::Subtree {
                under.keeps(&branch.path);
            }
            let may_hold_under = under.leads_on_from(&branch.path) && self.leads_to_under(branch);
            // Judging the part may itself be the match that was missing.
            let may_match = self.exclusion(branch).1 && !exclusions.have_all_matched();
            if (may_hold_under || may_match) && branch.kind.is_text() {
                self.checked(self.blocks.read_padded(BlockKind::Text, branch.block, &mut text).and_then(
                    |()| {
                        for_each_line(&text, &TextRun::of(branch).lines, &self.needs, |line| {
                            selector.take(&line, &mut |_| {}).ok()
                        })
                    },
                ));
            }
            Ok(may_hold_under || may_match)
        })
    }

    /// The text of blocks that hold comments. A damaged one is left out.
    pub fn comments(&self, is_before_sums: bool) -> impl Iterator<Item = Vec<u8>> {
        let sums = &self.head.blocks_of_sums;
        let numbers =
            if is_before_sums { 0..sums.start } else { sums.end..self.blocks.count(BlockKind::Text) };
        numbers.filter_map(|number| self.checked(self.blocks.read(BlockKind::Text, number)))
    }

    /// How much of a part `--under` keeps. The roots, which may have any keys, count as some.
    fn reach(&self, branch: &Branch) -> Reach {
        match self.options.under.reach(&branch.path) {
            _ if branch.path.is_empty() => Reach::Some,
            Reach::Some if !self.leads_to_under(branch) => Reach::Nothing,
            reach => reach,
        }
    }

    /// For a part of a directory above one of `--under`: whether the way down may go through it.
    fn leads_to_under(&self, branch: &Branch) -> bool {
        match (branch.kind, branch.names()) {
            (PartKind::Own, _) => false,
            (PartKind::Subtree, _) => true,
            (_, (first, last)) => self.options.under.leads_into(&branch.path, first, last),
        }
    }

    /// Whether `--exclude` matches all of a part, and whether it may match something inside it.
    fn exclusion(&self, branch: &Branch) -> (bool, bool) {
        let (exclusions, cursor) = (&self.options.exclusions, &mut *self.cursor.borrow_mut());
        if exclusions.is_empty() || branch.path.is_empty() {
            return (false, !exclusions.is_empty());
        }
        let has_names = branch.kind != PartKind::Own || branch.digest.names_files;
        (
            exclusions.excludes_directory(&branch.path, cursor),
            has_names && exclusions.may_match_inside(&branch.path, cursor),
        )
    }

    /// Whether every line of a part is selected.
    fn is_whole(&self, branch: &Branch) -> bool {
        !self.options.has_filter() && self.exclusion(branch) == (false, false)
    }

    fn shortened<'p>(&self, path: &'p [u8]) -> &'p [u8] {
        self.options.depth.map_or(path, |depth| path::at_depth(path, depth))
    }

    fn checked<T>(&self, read: Option<T>) -> Option<T> {
        if read.is_none() {
            let name = &self.file_name;
            let warning = format_args!(
                "{name}: a part of the packed scan is damaged, and is left out; try zstd -dc {name}"
            );
            self.report.incomplete_once("a packed scan is damaged", warning);
        }
        read
    }
}

/// The earliest time in the scan lines among some whole lines.
fn earliest_time_in(text: &[u8]) -> Option<i64> {
    let time_of = |raw| match Comment::parse(Line { raw, number: 0, terminated: true }.text())? {
        Comment::Scan(words) => ScanLine::parse(words).ok()?.time,
        _ => None,
    };
    text.split(|&byte| byte == b'\n').filter_map(time_of).min()
}
