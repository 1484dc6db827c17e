//! Stacks merged frame by frame. A node stores only its own name.

use std::hash::BuildHasher;

use bstr::ByteSlice;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::count::{self, Count};
use crate::dirs::path::shared_length;
use crate::filter::units::Decimal;
use crate::filter::{Error, Result};

/// A frame's number. A parent's is lower than its children's.
pub type Node = u32;
pub const ROOT: Node = 0;

/// One column for each property of a node, so that a graph pays only for those that it has.
pub struct Tree {
    parents: Vec<Node>,
    names: Vec<u8>,
    name_ends: Vec<usize>,
    /// Of the whole subtree, once the tree is finished.
    counts: Vec<Count>,
    /// Only in a differential graph.
    old_counts: Option<Vec<Count>>,
    /// Only in a flame chart: the sum of the lines before the one that began the node.
    starts: Option<Vec<Count>>,
}

impl Tree {
    pub fn nodes_above_root(&self) -> impl DoubleEndedIterator<Item = Node> + use<> {
        ROOT + 1..self.parents.len() as Node
    }

    pub fn parent(&self, node: Node) -> Node {
        self.parents[node as usize]
    }

    /// The node and its ancestors, but for the root.
    fn down_from(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node))).take_while(|&node| node != ROOT)
    }

    pub fn name(&self, node: Node) -> &[u8] {
        match node as usize {
            0 => b"all",
            at => &self.names[self.name_ends[at - 1]..self.name_ends[at]],
        }
    }

    pub fn count(&self, node: Node) -> Count {
        self.counts[node as usize]
    }

    pub fn old_count(&self, node: Node) -> Option<Count> {
        self.old_counts.as_ref().map(|counts| counts[node as usize])
    }

    pub fn start(&self, node: Node) -> Option<Count> {
        self.starts.as_ref().map(|starts| starts[node as usize])
    }

    /// Makes the root `total` wide, which is no less than it is. A differential graph keeps its change.
    pub fn widen_to(&mut self, total: Count) {
        let room = total - self.count(ROOT);
        for counts in [&mut self.counts].into_iter().chain(&mut self.old_counts) {
            counts[0] = counts[0].saturating_add(room);
        }
    }

    pub fn scale(&mut self, factor: Decimal) -> Result<()> {
        let columns = [&mut self.counts].into_iter().chain(&mut self.old_counts).chain(&mut self.starts);
        for value in columns.flatten() {
            *value = count::scaled(*value, factor).ok_or_else(too_large)?;
        }
        Ok(())
    }
}

fn too_large() -> Error {
    Error::Failed("the total is too large to hold; use a larger unit".into())
}

pub struct TreeBuilder {
    tree: Tree,
    /// Every node but the root, by parent and name. It stays empty while the input is in tree order.
    index: HashTable<Node>,
    hasher: DefaultHashBuilder,
    total: Count,
    old_total: Count,
    last_stack: Vec<u8>,
    /// The frames of `last_stack`: where each ends, and its node.
    last_frames: Vec<(usize, Node)>,
}

impl TreeBuilder {
    /// In a flame chart, a stack merges only with the one before it.
    pub fn new(is_differential: bool, is_chart: bool) -> Self {
        TreeBuilder {
            tree: Tree {
                parents: vec![ROOT],
                names: Vec::new(),
                name_ends: vec![0],
                counts: vec![0],
                old_counts: is_differential.then(|| vec![0]),
                starts: is_chart.then(|| vec![0]),
            },
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            total: 0,
            old_total: 0,
            last_stack: Vec::new(),
            last_frames: Vec::new(),
        }
    }

    /// Credits the counts to the stack's last frame, and gives its node.
    pub fn add(&mut self, stack: &[u8], old_count: Count, count: Count) -> Result<Node> {
        let (mut node, mut start) = self.keep_shared_frames(stack);
        while start <= stack.len() && !stack.is_empty() {
            let end = stack[start..].find_byte(b';').map_or(stack.len(), |length| start + length);
            node = self.child(node, &stack[start..end])?;
            self.last_frames.push((end, node));
            start = end + 1;
        }
        // No other sum can be larger than these two.
        self.total = self.total.checked_add(count).ok_or_else(too_large)?;
        self.old_total = self.old_total.checked_add(old_count).ok_or_else(too_large)?;
        self.tree.counts[node as usize] += count;
        if let Some(old_counts) = &mut self.tree.old_counts {
            old_counts[node as usize] += old_count;
        }
        Ok(node)
    }

    /// Neighbouring lines mostly start alike, and those frames need no look-up.
    /// Gives the last frame that `stack` shares with the one before, and where its next frame starts.
    fn keep_shared_frames(&mut self, stack: &[u8]) -> (Node, usize) {
        let shared = shared_length(stack, &self.last_stack);
        let has_frame_end_at = |end| end < stack.len() && stack[end] == b';' || end == stack.len();
        while let Some(&(end, _)) = self.last_frames.last()
            && (stack.is_empty() || end > shared || !has_frame_end_at(end))
        {
            self.last_frames.pop();
        }
        self.last_stack.truncate(shared);
        self.last_stack.extend_from_slice(&stack[shared..]);
        self.last_frames.last().map_or((ROOT, 0), |&(end, node)| (node, end + 1))
    }

    fn child(&mut self, parent: Node, name: &[u8]) -> Result<Node> {
        if self.tree.starts.is_some()
            || (self.index.is_empty() && self.sorts_after_its_siblings(parent, name))
        {
            return self.push(parent, name);
        }
        if self.index.len() == self.index.capacity() {
            self.rebuild_index();
        }
        let hash = self.hasher.hash_one((parent, name));
        let is_it = |&node: &Node| self.tree.parent(node) == parent && self.tree.name(node) == name;
        if let Some(&node) = self.index.find(hash, is_it) {
            return Ok(node);
        }
        let node = self.push(parent, name)?;
        self.add_to_index(node);
        Ok(node)
    }

    /// While the input is in tree order, the newest node is `parent` itself, or is under its last child.
    fn sorts_after_its_siblings(&self, parent: Node, name: &[u8]) -> bool {
        let newest = self.tree.nodes_above_root().next_back().unwrap_or(ROOT);
        let last_child = self.tree.down_from(newest).take_while(|&node| node != parent).last();
        last_child.is_none_or(|node| self.tree.name(node) < name)
    }

    /// Left to grow by itself, the table would read the names at random, and hold two copies of itself.
    fn rebuild_index(&mut self) {
        self.index = HashTable::new();
        self.index = HashTable::with_capacity(self.tree.parents.len() * 3 / 2);
        self.tree.nodes_above_root().for_each(|node| self.add_to_index(node));
    }

    fn add_to_index(&mut self, node: Node) {
        let hash_of = |&node: &Node| self.hasher.hash_one((self.tree.parent(node), self.tree.name(node)));
        self.index.insert_unique(hash_of(&node), node, hash_of);
    }

    fn push(&mut self, parent: Node, name: &[u8]) -> Result<Node> {
        let tree = &mut self.tree;
        let node = tree.parents.len() as Node;
        if node == Node::MAX {
            return Err(Error::Failed("there are over 4 billion frames; prune the input first".into()));
        }
        tree.parents.push(parent);
        tree.names.extend_from_slice(name);
        tree.name_ends.push(tree.names.len());
        tree.counts.push(0);
        if let Some(old_counts) = &mut tree.old_counts {
            old_counts.push(0);
        }
        if let Some(starts) = &mut tree.starts {
            starts.push(self.total);
        }
        Ok(node)
    }

    /// The names from `node` down to the first frame.
    pub fn names_from(&self, node: Node) -> impl Iterator<Item = &[u8]> {
        self.tree.down_from(node).map(|node| self.tree.name(node))
    }

    pub fn finish(self) -> Tree {
        let mut tree = self.tree;
        for counts in [&mut tree.counts].into_iter().chain(&mut tree.old_counts) {
            for node in (1..counts.len()).rev() {
                counts[tree.parents[node] as usize] += counts[node];
            }
        }
        tree
    }
}
