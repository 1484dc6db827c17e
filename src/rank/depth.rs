//! The value of `-d`: a depth from the root, or with `+` from the directory that a report is about.

use crate::cli::{Args, Error, Report, Result};
use crate::dirs::{Sums, path};
use crate::scan::{Scan, Summary};
use crate::select::ReadOptions;
use crate::select::under::Under;
use crate::text::escape::quote;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

#[derive(Clone, Copy)]
pub enum Depth {
    FromRoot(usize),
    /// It counts from the directory of `--under`, or else from where the tree first branches.
    Relative(usize),
}

impl Depth {
    pub fn parse(args: &mut Args) -> Result<Depth> {
        args.parsed("a whole number, or + and a whole number", |text| {
            let depth = if text.starts_with('+') { Depth::Relative } else { Depth::FromRoot };
            text.parse().ok().map(depth)
        })
    }

    /// The depth from the root, or `None` if it counts from where the tree first branches.
    pub fn settle(self, under: &Under) -> Result<Option<usize>> {
        let mut depths = under.paths().map(depth_of);
        match (self, depths.next()) {
            (Depth::FromRoot(depth), _) => Ok(Some(depth)),
            (Depth::Relative(_), Some(first)) if depths.any(|other| other != first) => Err(Error::Usage(
                "--depth with + counts from the directory of --under, and these are at different depths"
                    .into(),
            )),
            (Depth::Relative(levels), first) => Ok(first.map(|first| first.saturating_add(levels))),
        }
    }

    /// The depth from the root, for a scan that was read with `under` and without a depth.
    pub fn settle_in(self, scan: &Scan, under: &Under) -> Result<usize> {
        let (Depth::FromRoot(levels) | Depth::Relative(levels)) = self;
        let from_trunk = || Ok(scan.walk(Trunk::default())?.depth().saturating_add(levels));
        self.settle(under)?.map_or_else(from_trunk, Ok)
    }

    /// A depth above all the data gives one row, which is seldom what was meant. Depth 0 is the usual way to a total.
    pub fn note_if_above(self, options: &ReadOptions, summary: &Summary, report: &Report) {
        let Depth::FromRoot(depth @ 1..) = self else { return };
        let tops = summary.input_scan_lines.tops();
        let directories = match Vec::from_iter(options.under.paths()) {
            under if under.is_empty() => Vec::from_iter(tops.iter()),
            under => under,
        };
        if let [directory] = directories[..]
            && depth < depth_of(directory)
            && options.keys.is_empty()
            && !summary.census.has_keys()
        {
            report.note(format_args!(
                "depth {depth} counts from the root, and lies above {}; -d +{depth} counts from there",
                quote(directory)
            ));
        }
    }
}

fn depth_of(directory: &[u8]) -> usize {
    path::frames(directory).count() - 1
}

/// Finds the chain of directories that leads down to the first one with two subdirectories. Keys do not count.
#[derive(Default)]
struct Trunk {
    names: Vec<Vec<u8>>,
    has_branched: bool,
}

impl Trunk {
    /// A tree that never branches counts as branching into its deepest directory.
    fn depth(&self) -> usize {
        self.names.len().saturating_sub(if self.has_branched { 1 } else { 2 })
    }
}

impl Visitor for Trunk {
    type State = ();

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        if self.has_branched && subtree.depth >= self.names.len() { Plan::Total } else { Plan::Enter }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        let name = if directory.depth == 0 { path::split_keys(directory.name).1 } else { directory.name };
        match self.names.get(directory.depth) {
            Some(known) if known != name => {
                self.names.truncate(directory.depth);
                self.has_branched = true;
            }
            None if !self.has_branched => self.names.push(name.into()),
            _ => {}
        }
        Ok(())
    }

    fn line(&mut self, _: &mut (), _: &Sums, _: &[u8]) -> Result<()> {
        Ok(())
    }
}
