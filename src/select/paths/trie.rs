//! A set of paths as a tree of names. A look-up stops at the first name that leads to none of them.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::dirs::path;

/// A node's number. Nodes are numbered in the order in which they were added.
pub type NodeId = usize;

/// The parent of the roots `/` and `./`.
pub const ANCHORED: NodeId = 0;
/// The parent of the first name of a path that may start at any depth.
pub const FLOATING: NodeId = 1;

pub struct Trie {
    /// The nodes' names, back to back.
    names: Vec<u8>,
    pub nodes: Vec<TrieNode>,
    /// Every node but the first two, by its parent and its name.
    children: HashTable<NodeId>,
    hasher: DefaultHashBuilder,
}

#[derive(Default)]
pub struct TrieNode {
    parent: NodeId,
    name: std::ops::Range<usize>,
    /// For each child, the bit of its name's length modulo 32. Most look-ups need no more than this.
    child_lengths: u32,
    /// The number in the sightings of the pattern that is just this path.
    pub plain: Option<usize>,
    /// The positions of the path globs that go on from here.
    pub globs: Vec<usize>,
}

impl Default for Trie {
    fn default() -> Self {
        let nodes = vec![TrieNode::default(), TrieNode::default()];
        Trie { names: Vec::new(), nodes, children: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl Trie {
    /// Adds the path of these names below `node`, unless it is there, and gives its node.
    pub fn add<'a>(&mut self, node: NodeId, names: impl Iterator<Item = &'a [u8]>) -> NodeId {
        names.fold(node, |parent, name| {
            self.child(parent, name).unwrap_or_else(|| self.add_child(parent, name))
        })
    }

    fn add_child(&mut self, parent: NodeId, name: &[u8]) -> NodeId {
        let Trie { names, nodes, children, hasher } = self;
        let (id, start) = (nodes.len(), names.len());
        names.extend_from_slice(name);
        nodes.push(TrieNode { parent, name: start..names.len(), ..TrieNode::default() });
        nodes[parent].child_lengths |= length_bit(name);
        let rehash = |&other: &NodeId| hash(hasher, nodes[other].parent, &names[nodes[other].name.clone()]);
        children.insert_unique(hash(hasher, parent, name), id, rehash);
        id
    }

    #[inline]
    pub fn child(&self, parent: NodeId, name: &[u8]) -> Option<NodeId> {
        if self.nodes[parent].child_lengths & length_bit(name) == 0 {
            return None;
        }
        let is_it = |&id: &NodeId| self.nodes[id].parent == parent && path::equal(self.name(id), name);
        self.children.find(hash(&self.hasher, parent, name), is_it).copied()
    }

    #[inline]
    pub fn has_children(&self, node: NodeId) -> bool {
        self.nodes[node].child_lengths != 0
    }

    #[inline]
    fn name(&self, node: NodeId) -> &[u8] {
        &self.names[self.nodes[node].name.clone()]
    }
}

#[inline]
fn length_bit(name: &[u8]) -> u32 {
    1 << (name.len() % 32)
}

#[inline]
fn hash(hasher: &DefaultHashBuilder, parent: NodeId, name: &[u8]) -> u64 {
    let mut state = hasher.build_hasher();
    state.write_usize(parent);
    state.write(name);
    state.finish()
}
