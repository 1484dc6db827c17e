//! Stacks merged frame by frame. A node stores only its own name.

use std::hash::BuildHasher;

use bstr::ByteSlice;
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::count::{self, Count};
use super::merged::Remark;
use crate::cli::{Error, Result};
use crate::dirs::path::shared_length;
use crate::text::units::Decimal;

/// A frame's number. A parent's is lower than its children's.
pub type FrameId = u32;
pub const ROOT: FrameId = 0;

/// The frames of a graph with their counts. Each property is a vector indexed by [`FrameId`], so that a graph
/// spends no memory on the properties that it lacks.
pub struct FrameTree {
    parents: Vec<FrameId>,
    /// All names, end to end. A node's name runs from the previous node's `name_ends` to its own.
    names: Vec<u8>,
    name_ends: Vec<usize>,
    /// A node's own count while the tree is being built, and that of its whole subtree afterwards.
    counts: Vec<Count>,
    /// Like `counts`, for the older of two counts. Only a differential graph has them.
    old_counts: Option<Vec<Count>>,
    /// The sum of the lines before the one that began the node. Only a flame chart has these.
    starts: Option<Vec<Count>>,
    /// How much of a node's own count belongs to small subtrees that were merged into it upstream.
    merged: HashMap<FrameId, Count>,
    pub remarks: Vec<Remark>,
}

impl FrameTree {
    pub fn nodes_above_root(&self) -> impl DoubleEndedIterator<Item = FrameId> + use<> {
        ROOT + 1..self.parents.len() as FrameId
    }

    pub fn parent(&self, node: FrameId) -> FrameId {
        self.parents[node as usize]
    }

    /// The node, then its parent, and so on. The root is left out.
    pub fn towards_root(&self, node: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node))).take_while(|&node| node != ROOT)
    }

    pub fn name(&self, node: FrameId) -> &[u8] {
        match node as usize {
            0 => b"all",
            at => &self.names[self.name_ends[at - 1]..self.name_ends[at]],
        }
    }

    pub fn count(&self, node: FrameId) -> Count {
        self.counts[node as usize]
    }

    pub fn old_count(&self, node: FrameId) -> Option<Count> {
        self.old_counts.as_ref().map(|counts| counts[node as usize])
    }

    pub fn start(&self, node: FrameId) -> Option<Count> {
        self.starts.as_ref().map(|starts| starts[node as usize])
    }

    /// The part of the node's own count that came from subtrees too small to be listed in the input.
    pub fn merged(&self, node: FrameId) -> Count {
        self.merged.get(&node).copied().unwrap_or(0)
    }

    /// Whether the input says that it lacks some subtrees, without saying where.
    pub fn was_pruned(&self) -> bool {
        self.remarks.contains(&Remark::Pruned)
    }

    /// Whether any subtree is missing from the input, even one that only had an old count.
    pub fn lacks_subtrees(&self) -> bool {
        self.was_pruned() || !self.merged.is_empty()
    }

    /// Whether every frame is a directory or a file in one, as in the output of `dir2folded`.
    pub fn holds_directories(&self) -> bool {
        let is_directory = |node| self.name(node).ends_with(b"/");
        self.parents.len() > 1
            && self.nodes_above_root().all(|node| is_directory(node) || is_directory(self.parent(node)))
    }

    /// Raises the root's count to `total`. Its old count rises as much, so that the change stays the same.
    pub fn widen_to(&mut self, total: Count) {
        debug_assert!(total >= self.count(ROOT));
        let room = total - self.count(ROOT);
        for counts in [&mut self.counts].into_iter().chain(&mut self.old_counts) {
            counts[0] = counts[0].saturating_add(room);
        }
    }

    /// Multiplies every count by `factor`.
    pub fn scale(&mut self, factor: Decimal) -> Result<()> {
        let columns = [&mut self.counts].into_iter().chain(&mut self.old_counts).chain(&mut self.starts);
        for value in columns.flatten().chain(self.merged.values_mut()) {
            *value = count::scaled(*value, factor).ok_or_else(too_large)?;
        }
        Ok(())
    }
}

fn too_large() -> Error {
    Error::Failed("the total is too large to hold; use a larger unit".into())
}

/// Builds a [`FrameTree`] from stacks in any order. Input in tree order takes a fast path that needs no hashing.
pub struct TreeBuilder {
    tree: FrameTree,
    /// Every node but the root, by parent and name. It stays empty while the input is in tree order.
    index: HashTable<FrameId>,
    hasher: DefaultHashBuilder,
    total: Count,
    old_total: Count,
    last_stack: Vec<u8>,
    /// The frames of `last_stack`: where each ends, and its node.
    last_frames: Vec<(usize, FrameId)>,
}

impl TreeBuilder {
    /// In a flame chart, a stack merges only with the one before it.
    pub fn new(is_differential: bool, is_chart: bool) -> Self {
        TreeBuilder {
            tree: FrameTree {
                parents: vec![ROOT],
                names: Vec::new(),
                name_ends: vec![0],
                counts: vec![0],
                old_counts: is_differential.then(|| vec![0]),
                starts: is_chart.then(|| vec![0]),
                merged: HashMap::new(),
                remarks: Vec::new(),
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
    pub fn add(&mut self, stack: &[u8], old_count: Count, count: Count) -> Result<FrameId> {
        let (mut node, mut start) = self.keep_shared_frames(stack);
        while start <= stack.len() && !stack.is_empty() {
            let end = stack[start..].find_byte(b';').map_or(stack.len(), |length| start + length);
            node = self.child(node, &stack[start..end])?;
            self.last_frames.push((end, node));
            start = end + 1;
        }
        // No other sum can be larger than these two, so only they need a check for overflow.
        self.total = self.total.checked_add(count).ok_or_else(too_large)?;
        self.old_total = self.old_total.checked_add(old_count).ok_or_else(too_large)?;
        self.tree.counts[node as usize] += count;
        if let Some(old_counts) = &mut self.tree.old_counts {
            old_counts[node as usize] += old_count;
        }
        Ok(node)
    }

    /// Records that `count` of the stack's own count came from merged subtrees. It adds nothing to any total.
    pub fn note_merged(&mut self, stack: &[u8], count: Count) -> Result<()> {
        let node = self.add(stack, 0, 0)?;
        let merged = self.tree.merged.entry(node).or_default();
        *merged = merged.saturating_add(count);
        Ok(())
    }

    /// What [`TreeBuilder::note_merged`] has recorded, in the order in which the nodes were made.
    pub fn merged(&self) -> Vec<(FrameId, Count)> {
        let mut merged = Vec::from_iter(self.tree.merged.iter().map(|(&node, &count)| (node, count)));
        merged.sort_unstable();
        merged
    }

    /// Neighbouring lines mostly start alike, and those frames need no look-up.
    /// Gives the last frame that `stack` shares with the one before, and where its next frame starts.
    fn keep_shared_frames(&mut self, stack: &[u8]) -> (FrameId, usize) {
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

    fn child(&mut self, parent: FrameId, name: &[u8]) -> Result<FrameId> {
        if self.tree.starts.is_some()
            || (self.index.is_empty() && self.sorts_after_its_siblings(parent, name))
        {
            return self.push(parent, name);
        }
        if self.index.len() == self.index.capacity() {
            self.rebuild_index();
        }
        let hash = self.hasher.hash_one((parent, name));
        let is_it = |&node: &FrameId| self.tree.parent(node) == parent && self.tree.name(node) == name;
        if let Some(&node) = self.index.find(hash, is_it) {
            return Ok(node);
        }
        let node = self.push(parent, name)?;
        self.add_to_index(node);
        Ok(node)
    }

    /// Whether `name` sorts after every child of `parent`, and so must be a new one. This relies on the input
    /// having been in tree order so far: the newest node is `parent` itself, or is under its last child.
    fn sorts_after_its_siblings(&self, parent: FrameId, name: &[u8]) -> bool {
        let newest = self.tree.nodes_above_root().next_back().unwrap_or(ROOT);
        let last_child = self.tree.towards_root(newest).take_while(|&node| node != parent).last();
        last_child.is_none_or(|node| self.tree.name(node) < name)
    }

    /// Makes a larger index. If the table grew by itself, it would read the names in random order, which
    /// misses the cache, and would hold its old and new memory at once.
    fn rebuild_index(&mut self) {
        self.index = HashTable::new();
        self.index = HashTable::with_capacity(self.tree.parents.len() * 3 / 2);
        self.tree.nodes_above_root().for_each(|node| self.add_to_index(node));
    }

    fn add_to_index(&mut self, node: FrameId) {
        let hash_of = |&node: &FrameId| self.hasher.hash_one((self.tree.parent(node), self.tree.name(node)));
        self.index.insert_unique(hash_of(&node), node, hash_of);
    }

    fn push(&mut self, parent: FrameId, name: &[u8]) -> Result<FrameId> {
        let tree = &mut self.tree;
        let node = tree.parents.len() as FrameId;
        if node == FrameId::MAX {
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

    /// The stack that `node` was added as.
    pub fn stack_of(&self, node: FrameId) -> Vec<u8> {
        let mut names = Vec::from_iter(self.tree.towards_root(node).map(|node| self.tree.name(node)));
        names.reverse();
        names.join(&b';')
    }

    /// Turns each node's own counts into those of its subtree.
    pub fn finish(self, remarks: Vec<Remark>) -> FrameTree {
        let mut tree = FrameTree { remarks, ..self.tree };
        // A filter may have dropped a line and kept the comment about it.
        for (&node, merged) in &mut tree.merged {
            *merged = tree.counts[node as usize].min(*merged);
        }
        for counts in [&mut tree.counts].into_iter().chain(&mut tree.old_counts) {
            for node in (1..counts.len()).rev() {
                counts[tree.parents[node] as usize] += counts[node];
            }
        }
        tree
    }
}
