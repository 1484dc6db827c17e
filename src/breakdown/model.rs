//! What one page holds: a tree of the directories and files that it carries, and their cells of sums.
//!
//! The largest directories have a breakdown: a cell for each combination of owner, age, kind and state. The
//! rest of a directory's subdirectories share the breakdown of one merged node. Below that node the same entries
//! are counted a second time, in outline: a directory there has its totals, and no breakdown.
//!
//! ```text
//! home/                         cells of its own files
//!   alice/                      the same, for a large directory
//!   (900 smaller directories)   cells of all that is below
//!     bob/                      in outline
//!     (12 smaller directories)  in outline; the page ends here
//!       carol/run/big.h5        a named file from within them
//! ```

use super::extract::{ColdVerdict, OLD, PairTotals};
use super::fate::Fate;
use super::importance::ColdTotal;
use super::vocabulary::{Facet, IDLE_AGES, MIGRATED, Value};
use crate::dirs::add_to;
use crate::dirs::last_use::LastUse;
use crate::text::calendar::Month;
use crate::text::units::with_commas;

/// The node above all roots. It has no name.
pub const TOP: usize = 0;

/// What a node stands for. The numbers are those of the packed data.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum NodeRole {
    #[default]
    Directory = 0,
    File = 1,
    /// The subdirectories that have no node beside it. Its cells include all that its children hold. A named
    /// file among its children has the path from the nearest directory for its name.
    Merged = 2,
}

/// The sums of a node's lines that agree in every facet.
pub struct BreakdownCell {
    /// For each facet, an index into the model's values.
    pub values: [u32; 4],
    /// The latest month among the lines. The old scan's count only if the new one has none here.
    pub used: Option<Month>,
    pub totals: PairTotals,
}

impl BreakdownCell {
    /// Adds a cell with the same values.
    pub fn absorb(&mut self, other: &BreakdownCell) {
        let rank = |cell: &BreakdownCell| (cell.totals[1] > 0, cell.used);
        self.used = rank(self).max(rank(other)).1;
        add_to(&mut self.totals, &other.totals);
    }

    pub fn is_on_tape(&self) -> bool {
        self.values[Facet::State as usize] == u32::from(MIGRATED)
    }

    /// The first `regular_kinds` kinds are those of regular files, which alone tell of use.
    pub fn last_use(&self, regular_kinds: u32) -> LastUse {
        if self.values[Facet::Kind as usize] >= regular_kinds || self.totals[1] == 0 {
            return LastUse::NoFiles;
        }
        self.used.map_or(LastUse::Unknown, LastUse::In)
    }
}

/// A directory, a named file, or the sum of the directories that are not carried.
#[derive(Default)]
pub struct PageNode {
    pub role: NodeRole,
    pub name: String,
    pub parent: usize,
    pub children: Vec<usize>,
    /// How many merged nodes are above it: 0, 1 or 2. Each line is in at most one cell of each layer.
    pub layer: usize,
    /// What no child holds, in the order of their values.
    pub cells: Vec<BreakdownCell>,
    /// Of the subtree.
    pub totals: PairTotals,
    /// The subtree's BYTES that are on tape only.
    pub on_tape: u128,
    pub fate: Fate,
    /// Its path in the old scan, if it has moved.
    pub old_path: Option<Box<str>>,
    /// For a merged node, that on all directories in it.
    pub verdict: ColdVerdict,
    /// For a merged node, how many of its parent's subdirectories it stands for.
    pub merged: u64,
    /// The owner with the most KB, FILES and BYTES in the subtree, found before rare owners were folded.
    pub main_owners: [Option<u32>; 3],
}

impl PageNode {
    /// Whether the scan has anything here, as opposed to the old scan alone.
    pub fn exists(&self) -> bool {
        self.totals[..OLD].iter().any(|&sum| sum > 0)
    }

    pub fn is_outline(&self) -> bool {
        self.layer > 0 && self.role != NodeRole::File
    }

    /// Adds the sums of cells to those of the subtree.
    pub fn count_cells(&mut self) {
        add_to(&mut self.totals, &sum_cells(&self.cells));
        self.on_tape +=
            self.cells.iter().filter(|cell| cell.is_on_tape()).map(|cell| cell.totals[2]).sum::<u128>();
    }
}

/// The figures at the top of a page, which are also its row in the index.
#[derive(Default)]
pub struct PageSummary {
    pub totals: PairTotals,
    pub kb_by_age: [u128; 6],
    pub bytes_on_tape: u128,
    pub cold: ColdTotal,
}

impl PageSummary {
    pub fn add(&mut self, more: &PageSummary) {
        add_to(&mut self.totals, &more.totals);
        add_to(&mut self.kb_by_age, &more.kb_by_age);
        self.bytes_on_tape += more.bytes_on_tape;
        self.cold.add(more.cold);
    }

    /// What has not been used for a year.
    pub fn idle_kb(&self) -> u128 {
        IDLE_AGES.iter().map(|&age| self.kb_by_age[usize::from(age)]).sum()
    }
}

/// All the figures of one page. Every line of its extract is in exactly one cell of layer 0.
pub struct Model {
    /// [`TOP`] comes first, and a parent before its children.
    pub nodes: Vec<PageNode>,
    /// For each facet.
    pub values: [Vec<Value>; 4],
    /// The value that stands for all rare owners.
    pub rare_owners: Option<u32>,
    /// How many of the owners, from the first, have cells in the breakdown. The rest only name a main owner.
    pub broken_down_owners: u32,
    pub summary: PageSummary,
    /// How many of the kinds, from the first, are of regular files.
    pub regular_kinds: u32,
}

impl Model {
    /// A subtree in tree order, with each node's depth below `root`. It leaves out what is below the
    /// nodes for which `descends` is false.
    pub fn walk(
        &self,
        root: usize,
        descends: impl Fn(&PageNode) -> bool,
    ) -> impl Iterator<Item = (usize, usize)> {
        let mut pending = vec![(root, 0)];
        std::iter::from_fn(move || {
            let (id, depth) = pending.pop()?;
            if descends(&self.nodes[id]) {
                pending.extend(self.nodes[id].children.iter().rev().map(|&child| (child, depth + 1)));
            }
            Some((id, depth))
        })
    }

    /// The directory at which the tree first branches. Those above it hold no more than the entry of the next.
    pub fn start(&self) -> usize {
        let mut id = TOP;
        while let PageNode { children, cells, .. } = &self.nodes[id]
            && let [child] = children[..]
            && self.nodes[child].role == NodeRole::Directory
        {
            let (own, below) = (sum_cells(cells), self.nodes[child].totals);
            let is_slight = |side: usize| own[side + 1] <= 1 && own[side] <= below[side] / 100;
            if !is_slight(0) || !is_slight(OLD) {
                break;
            }
            id = child;
        }
        id
    }

    /// Whether a merged node gives way, in a list, to the directories that it has in outline.
    pub fn opens(&self, node: &PageNode) -> bool {
        node.role == NodeRole::Merged
            && node.children.iter().any(|&id| self.nodes[id].role == NodeRole::Directory)
    }

    /// The rows of a directory's list, but for its own files.
    pub fn listed_children(&self, id: usize) -> Vec<usize> {
        let rows = self.nodes[id].children.iter().flat_map(|child| {
            let node = &self.nodes[*child];
            if self.opens(node) { &node.children } else { std::slice::from_ref(child) }
        });
        rows.copied().collect()
    }

    /// The path from below `base`, or the whole path if `base` is not above the node.
    pub fn path(&self, id: usize, base: usize) -> String {
        let upwards = std::iter::successors(Some(id), |&id| Some(self.nodes[id].parent));
        let names =
            Vec::from_iter(upwards.take_while(|&id| id != base && id != TOP).map(|id| &*self.nodes[id].name));
        names.into_iter().rev().collect()
    }

    /// The path from `base`, or what a merged node stands for.
    pub fn label(&self, id: usize, base: usize) -> String {
        match self.nodes[id] {
            PageNode { role: NodeRole::Merged, merged: 1, .. } => "1 smaller directory".into(),
            PageNode { role: NodeRole::Merged, merged, .. } => {
                format!("{} smaller directories", with_commas(merged))
            }
            _ if id == base => self.path(id, TOP),
            _ => self.path(id, base),
        }
    }

    fn cells_below(&self, root: usize) -> impl Iterator<Item = &BreakdownCell> {
        self.walk(root, |node| node.role != NodeRole::Merged).flat_map(|(id, _)| &self.nodes[id].cells)
    }

    /// A subtree's totals for each value of a facet.
    pub fn shares(&self, root: usize, facet: Facet) -> Vec<PairTotals> {
        let mut shares = vec![PairTotals::default(); self.values[facet as usize].len()];
        for cell in self.cells_below(root) {
            add_to(&mut shares[cell.values[facet as usize] as usize], &cell.totals);
        }
        shares
    }

    /// When a regular file of the subtree was last used, by anyone.
    pub fn last_use(&self, root: usize) -> LastUse {
        let own = self.cells_below(root).map(|cell| cell.last_use(self.regular_kinds));
        own.fold(self.nodes[root].verdict.shared_use, LastUse::max)
    }

    /// All nodes but [`TOP`], in tree order.
    pub fn all(&self) -> impl Iterator<Item = &PageNode> {
        self.walk(TOP, |_| true).skip(1).map(|(id, _)| &self.nodes[id])
    }

    pub fn count(&self, role: NodeRole) -> usize {
        self.all().filter(|node| node.role == role).count()
    }

    /// How many directories have a breakdown.
    pub fn count_detailed(&self) -> usize {
        self.all().filter(|node| node.role == NodeRole::Directory && node.layer == 0).count()
    }
}

pub fn sum_cells(cells: &[BreakdownCell]) -> PairTotals {
    let mut totals = PairTotals::default();
    cells.iter().for_each(|cell| add_to(&mut totals, &cell.totals));
    totals
}
