//! What one page holds: a tree of the directories and files that it carries, and their cells of sums.

use super::extract::{OLD, Totals, add_totals};
use super::vocabulary::{Facet, Value};
use crate::dirs::last_use::LastUse;
use crate::filter::calendar::Month;
use crate::filter::units::with_commas;

/// The node above all roots. It has no name.
pub const TOP: usize = 0;

/// What a node stands for. The numbers are those of the packed data.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Directory = 0,
    File = 1,
    /// All subdirectories of its parent that the page does not carry. Named files from within them can
    /// still be carried; they are its children, and their names are paths from its parent.
    Merged = 2,
}

/// The sums of a node's lines that agree in every facet.
pub struct Cell {
    /// For each facet, an index into the model's values.
    pub values: [u32; 4],
    /// The latest month among the lines. The old scan's count only if the new one has none here.
    pub used: Option<Month>,
    pub totals: Totals,
}

/// A directory, a named file, or the sum of the directories that are not carried.
#[derive(Default)]
pub struct Node {
    pub role: Role,
    pub name: String,
    pub parent: usize,
    pub children: Vec<usize>,
    /// What no child holds, in the order of their values.
    pub cells: Vec<Cell>,
    /// Of the subtree.
    pub totals: Totals,
    /// For how many of the cold ages it is wholly cold. For a merged node, the most of any directory in it.
    pub coldness: u8,
    /// For a cold directory, the last use of all its files, selected or not, if the page may know it.
    pub cold_since: Option<Month>,
    /// For a merged node, how many of its parent's subdirectories it stands for.
    pub merged: u64,
    /// Whether its cells include named files that have no node.
    pub hides_files: bool,
    /// The owner with the most KB, FILES and BYTES in the subtree, found before rare owners were folded.
    pub main_owners: [Option<u32>; 3],
}

impl Node {
    /// Whether the scan has anything here, as opposed to the old scan alone.
    pub fn exists(&self) -> bool {
        self.totals[..OLD].iter().any(|&sum| sum > 0)
    }
}

/// All the figures of one page. Every line of its extract is in exactly one cell.
pub struct Model {
    /// [`TOP`] comes first, and a parent before its children.
    pub nodes: Vec<Node>,
    /// For each facet.
    pub values: [Vec<Value>; 4],
    /// The value that stands for all rare owners. Any after it are only named as main owners.
    pub rare_owners: Option<u32>,
    /// How many of the kinds, from the first, are of regular files.
    pub regular_kinds: u32,
}

impl Model {
    /// A subtree in tree order, with each node's depth below `root`. It leaves out what is below the
    /// nodes for which `descends` is false.
    pub fn walk(
        &self,
        root: usize,
        descends: impl Fn(&Node) -> bool,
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
        while let Node { children, cells, .. } = &self.nodes[id]
            && let [child] = children[..]
            && self.nodes[child].role == Role::Directory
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

    /// The path from below `base`, which is the node itself or above it.
    pub fn path(&self, id: usize, base: usize) -> String {
        let upwards = std::iter::successors(Some(id), |&id| Some(self.nodes[id].parent));
        let names = Vec::from_iter(upwards.take_while(|&id| id != base).map(|id| &*self.nodes[id].name));
        names.into_iter().rev().collect()
    }

    /// The path from `base`, or what a merged node stands for.
    pub fn label(&self, id: usize, base: usize) -> String {
        match self.nodes[id] {
            Node { role: Role::Merged, merged: 1, .. } => "1 smaller directory".into(),
            Node { role: Role::Merged, merged, .. } => format!("{} smaller directories", with_commas(merged)),
            _ if id == base => self.path(id, TOP),
            _ => self.path(id, base),
        }
    }

    fn cells_below(&self, root: usize) -> impl Iterator<Item = &Cell> {
        self.walk(root, |_| true).flat_map(|(id, _)| &self.nodes[id].cells)
    }

    /// A subtree's totals for each value of a facet.
    pub fn shares(&self, root: usize, facet: Facet) -> Vec<Totals> {
        let mut shares = vec![[0; 6]; self.values[facet as usize].len()];
        for cell in self.cells_below(root) {
            add_totals(&mut shares[cell.values[facet as usize] as usize], &cell.totals);
        }
        shares
    }

    /// The latest month in which a regular file of the subtree was used.
    pub fn last_use(&self, root: usize) -> Option<Month> {
        let is_use =
            |cell: &&Cell| cell.values[Facet::Kind as usize] < self.regular_kinds && cell.totals[1] > 0;
        let uses =
            self.cells_below(root).filter(is_use).map(|cell| cell.used.map_or(LastUse::Unknown, LastUse::In));
        uses.max()?.month()
    }

    pub fn cell_count(&self) -> usize {
        self.nodes.iter().map(|node| node.cells.len()).sum()
    }

    pub fn count(&self, role: Role) -> usize {
        self.nodes[TOP + 1..].iter().filter(|node| node.role == role).count()
    }
}

pub fn sum_cells(cells: &[Cell]) -> Totals {
    let mut totals = [0; 6];
    cells.iter().for_each(|cell| add_totals(&mut totals, &cell.totals));
    totals
}
