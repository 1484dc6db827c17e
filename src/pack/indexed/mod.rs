//! Goes through a packed scan by its index, and gives the lines that the options select.
//!
//! It passes over what `--under` leaves out. Where the depth, or the report, has no use for the inside of a
//! subtree, it gives the subtree's summary. A subtree without one is summed up from its parts.

mod floor;
mod summed;

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
pub use floor::Largest;
use hashbrown::HashMap;

use super::container::{Blocks, Kind};
use super::head::Head;
use super::listing;
use super::listing::{Content, Part};
use super::summaries::{ByView, COARSE_TAGS, View};
use super::text_cache::{Run, TextCache};
use crate::cli::{MAX_DEPTH, Report, Result};
use crate::dirs::comment::Comment;
use crate::dirs::scan_line::ScanLine;
use crate::dirs::{Entry, Sums, tags};
use crate::select::ReadOptions;
use crate::select::ages::Ages;
use crate::select::selector::Selector;
use crate::select::under::Reach;
use crate::text::Line;
use crate::visit::digest::Digest;
use crate::visit::walk::{Place, Plan, Subtree, directory_id};

/// The listings that are kept have at most this many parts, of up to a few kilobytes each.
const MOST_CACHED_PARTS: usize = 8192;

type ListingsByBlock = HashMap<u64, Rc<[Part]>>;

/// Takes the lines of [`Indexed::walk`], and chooses how much of each large subtree it needs.
pub trait Follower {
    fn plan(&mut self, subtree: &Subtree) -> Result<Plan>;
    fn line(&mut self, line: Entry, place: &Place) -> Result<()>;
}

/// A large directory.
#[derive(Clone)]
struct Node {
    path: Vec<u8>,
    /// The depth plus one, since a node with an empty path stands above the roots.
    level: usize,
    first_line: u64,
    lines: u64,
    listing: u64,
    summaries: ByView<Option<u64>>,
    digest: Rc<Digest>,
}

/// A packed file, and one question to it.
pub struct Indexed<'a> {
    blocks: Blocks,
    pub head: Head,
    options: &'a ReadOptions,
    report: &'a Report,
    file_name: String,
    text: TextCache<'a>,
    selector: RefCell<Selector<'a>>,
    /// The summaries that have the tags which the options read or keep. It is `None` if no tag matters.
    view: Option<View>,
    /// The cached listings, and how many parts they have in all.
    listings: RefCell<(ListingsByBlock, usize)>,
    /// By listing: the sums of a subtree's selected lines, if it has such a line.
    totals: RefCell<HashMap<u64, Option<Sums>>>,
}

/// The blocks and the head of a packed file, if its index can answer for these options.
pub fn open(file: std::fs::File, options: &ReadOptions) -> Option<(Blocks, Head)> {
    let blocks = Blocks::open(file)?;
    let head = Head::parse(&blocks.read(Kind::Index, blocks.count(Kind::Index).checked_sub(1)?)?)?;
    let is_listed = |tag: &str| head.values_by_tag.contains_key(tag) || !head.census.has_tag(tag);
    let reads_file = options.keys.iter().any(|key| key == "file")
        || options.required_tags.iter().any(|(_, tag)| tag == "file");
    let can_answer = options.criteria.conditions.iter().all(|condition| is_listed(&condition.name))
        && options.exclusions.is_empty()
        && !(reads_file && head.census.has_tag("file"))
        && head.blocks_of_sums.end <= blocks.count(Kind::Text);
    can_answer.then_some((blocks, head))
}

/// The earliest time in the scan lines of a packed file.
pub fn scan_time((blocks, head): &(Blocks, Head)) -> Option<i64> {
    let comments = (0..head.blocks_of_sums.start).map_while(|number| blocks.read(Kind::Text, number));
    comments.filter_map(|text| earliest_time_in(&text)).min()
}

impl<'a> Indexed<'a> {
    pub fn new(
        (blocks, head): (Blocks, Head),
        options: &'a ReadOptions,
        ages: Ages,
        report: &'a Report,
    ) -> Self {
        let read = Vec::from_iter(options.needed_tags().into_iter().map(|(_, tag)| tag));
        let present = head.census.lines_by_tag.keys().map(String::as_str).filter(|&tag| tag != "file");
        let needed = Vec::from_iter(present.filter(|tag| read.contains(tag) || options.keeps_tag(tag)));
        let has_months = needed.contains(&"used") && (read.contains(&"used") || !options.needs_only_last_use);
        let is_fine = needed.iter().any(|tag| !COARSE_TAGS.contains(tag));
        let view = (!needed.is_empty()).then(|| View::of(is_fine, has_months));
        let drops_tags = view.is_none() && !options.keeps_tag("file");
        Indexed {
            view,
            text: TextCache::new(options, ages.clone(), drops_tags, head.blocks_of_sums.end),
            selector: Selector::new(options, ages).into(),
            file_name: report.file_name(),
            listings: RefCell::default(),
            totals: RefCell::default(),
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
                for value in self.checked(self.blocks.read(Kind::Index, block)).unwrap_or_default().lines() {
                    condition.holds(&tags::unescaped(value), None);
                }
            }
        }
        self.find_under(&self.top())
    }

    /// Reads only where `--under` has a directory that is too small for the index.
    fn find_under(&self, node: &Node) -> Result<()> {
        if !self.options.under.leads_on_from(&node.path) {
            return Ok(());
        }
        self.each_part(node, true, &mut |_, _| Ok(()), &mut |child| {
            self.options.under.keeps(&child.path);
            self.find_under(child)
        })
    }

    /// The text of blocks that hold comments. A damaged one is left out.
    pub fn comments(&self, is_before_sums: bool) -> impl Iterator<Item = Vec<u8>> {
        let sums = &self.head.blocks_of_sums;
        let numbers = if is_before_sums { 0..sums.start } else { sums.end..self.blocks.count(Kind::Text) };
        numbers.filter_map(|number| self.checked(self.blocks.read(Kind::Text, number)))
    }

    /// Gives the follower every selected line, or what stands for it, in the order of the paths.
    pub fn walk(&self, follower: &mut dyn Follower) -> Result<()> {
        self.enter(&self.top(), &mut Vec::new(), &RefCell::new(follower))
    }

    fn top(&self) -> Node {
        let (lines, listing) = (self.head.census.lines, self.head.listing);
        Node {
            path: Vec::new(),
            level: 0,
            first_line: 0,
            lines,
            listing,
            summaries: ByView::default(),
            digest: Rc::default(),
        }
    }

    fn enter(&self, node: &Node, starts: &mut Vec<u64>, follower: &RefCell<&mut dyn Follower>) -> Result<()> {
        let starts = RefCell::new(starts);
        let mut give = |line, entry: Entry| {
            follower.borrow_mut().line(entry, &Place { line, starts: &starts.borrow(), digest: None })
        };
        self.each_part(node, self.options.under.reach(&node.path) != Reach::All, &mut give, &mut |child| {
            let mut starts = starts.borrow_mut();
            starts.push(child.first_line);
            self.visit(child, &mut starts, follower)?;
            starts.pop();
            Ok(())
        })
    }

    fn visit(&self, node: &Node, starts: &mut Vec<u64>, follower: &RefCell<&mut dyn Follower>) -> Result<()> {
        match self.options.under.reach(&node.path) {
            Reach::Nothing => return Ok(()),
            Reach::Some => return self.enter(node, starts, follower),
            Reach::All => {}
        }
        // The files that are named at the very depth keep their names, which a summary lacks.
        let has_names = self.options.keeps_tag("file") && self.head.census.has_tag("file");
        let is_past_depth =
            self.options.depth.is_some_and(|depth| node.level > depth + usize::from(has_names));
        let total = || self.total(node).unwrap_or_default();
        let plan = if is_past_depth {
            Plan::Summary
        } else {
            follower.borrow_mut().plan(&self.subtree(node, &total))?
        };
        let place =
            Place { line: node.first_line, starts, digest: Some(&node.digest).filter(|_| !is_past_depth) };
        // Finding out that a subtree has no selected line must cost less than going in.
        let has_summary = self.view.is_none_or(|view| node.summaries[view as usize].is_some());
        if self.options.has_filter() && (plan == Plan::Total || (plan == Plan::Enter && has_summary)) {
            self.total(node);
        }
        match plan {
            _ if self.is_known_empty(node) => Ok(()),
            Plan::Summary => {
                self.summarise(node, &node.path, &mut |entry| follower.borrow_mut().line(entry, &place))
            }
            Plan::Enter => self.enter(node, starts, follower),
            Plan::Total => {
                follower.borrow_mut().line(Entry { sums: total(), path: &node.path, tags: b"" }, &place)
            }
        }
    }

    fn subtree<'n>(&self, node: &'n Node, total: &'n dyn Fn() -> Sums) -> Subtree<'n> {
        let depth = node.level - 1;
        let ids = directory_id(node.first_line, depth)..directory_id(node.first_line + node.lines, 0);
        Subtree {
            path: &node.path,
            depth,
            ids,
            digest: &node.digest,
            is_whole: !self.options.has_filter(),
            total,
        }
    }

    /// Goes through a node's parts: the selected lines of its text, each with its number, and its large children.
    /// `follows_under` leaves out the text that cannot lead to a directory of `--under`.
    fn each_part(
        &self,
        node: &Node,
        follows_under: bool,
        on_line: &mut dyn FnMut(u64, Entry) -> Result<()>,
        on_child: &mut dyn FnMut(&Node) -> Result<()>,
    ) -> Result<()> {
        let (parts, mut first_line) = (self.parts(node), node.first_line);
        for (at, part) in parts.iter().enumerate() {
            self.report.check_cancelled()?;
            let last_name = parts.get(at + 1).map(|next| &next.name[..]);
            match part.content {
                Content::Text { .. }
                    if follows_under && !self.options.under.leads_into(&node.path, &part.name, last_name) => {
                }
                Content::Text { skip, .. } => {
                    let Some(run) = run_of(part) else { continue };
                    let later = parts[at + 1..].iter().take_while(|_| !follows_under).filter_map(run_of);
                    let text = self.text.get(&self.blocks, &run, later);
                    let lines = text.as_ref().and_then(|text| text.among(run.lines));
                    for (number, entry) in self.checked(lines).into_iter().flatten() {
                        on_line(first_line + number - skip, entry)?;
                    }
                }
                Content::Subtree { .. } => {
                    node.child(part, first_line).map_or(Ok(()), |child| on_child(&child))?
                }
            }
            first_line += part.lines;
        }
        Ok(())
    }

    fn parts(&self, node: &Node) -> Rc<[Part]> {
        let (cached, count) = &mut *self.listings.borrow_mut();
        if let Some(parts) = cached.get(&node.listing) {
            return parts.clone();
        }
        let block = self.blocks.read(Kind::Index, node.listing).filter(|_| node.level <= MAX_DEPTH + 1);
        let parts = block.and_then(|block| listing::parse(&block, node.listing, node.lines));
        let parts: Rc<[Part]> = self.checked(parts).unwrap_or_default().into();
        if *count > MOST_CACHED_PARTS {
            (*cached, *count) = Default::default();
        }
        *count += parts.len();
        cached.insert(node.listing, parts.clone());
        parts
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

fn run_of(part: &Part) -> Option<Run> {
    let Content::Text { block, skip } = part.content else { return None };
    Some(Run { block, lines: skip..skip + part.lines })
}

impl Node {
    fn child(&self, part: &Part, first_line: u64) -> Option<Node> {
        let Content::Subtree { listing, summaries, digest } = &part.content else { return None };
        let (path, digest) = ([&self.path[..], &part.name].concat(), digest.clone());
        Some(Node {
            path,
            level: self.level + 1,
            first_line,
            lines: part.lines,
            listing: *listing,
            summaries: *summaries,
            digest,
        })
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
