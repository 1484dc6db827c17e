//! Values summed by subtree, at a given depth or where the tree first branches.

use hashbrown::HashMap;

use crate::dirs::path;

/// A value for each subtree at one depth, and for each directory above them that has a value of its own.
///
/// The depth at which a tree first branches is known only at the end of the input, which cannot be read
/// twice. But more paths can only make that depth smaller, so the subtrees are merged whenever it shrinks.
pub struct Subtrees<V> {
    /// No path among the keys is deeper than `depth`.
    values: HashMap<Vec<u8>, V>,
    /// `usize::MAX` while no depth was given and the tree has not branched.
    depth: usize,
    /// Unless the depth was given: the deepest directory of the chain that leads down to the first branch.
    trunk: Option<Vec<u8>>,
}

/// What [`Subtrees`] can hold.
pub trait Summable: Default {
    fn absorb(&mut self, other: Self);
}

impl Summable for i128 {
    fn absorb(&mut self, other: i128) {
        *self += other;
    }
}

impl<V: Summable> Subtrees<V> {
    /// Without a depth, it is the least one that has two directories.
    pub fn new(depth: Option<usize>) -> Self {
        Subtrees {
            values: HashMap::new(),
            depth: depth.unwrap_or(usize::MAX),
            trunk: depth.is_none().then(Vec::new),
        }
    }

    /// The value to which this directory counts.
    #[inline]
    pub fn value_of(&mut self, directory: &[u8]) -> &mut V {
        if let Some(trunk) = &mut self.trunk {
            if !directory.starts_with(trunk) && !trunk.starts_with(directory) {
                self.branch_at(directory);
            } else if self.depth == usize::MAX && directory.len() > trunk.len() {
                directory.clone_into(trunk);
            }
        }
        self.values.entry_ref(path::at_depth(directory, self.depth)).or_default()
    }

    /// Moves the depth up to where `directory` leaves the trunk.
    #[cold]
    fn branch_at(&mut self, directory: &[u8]) {
        let trunk = self.trunk.get_or_insert_default();
        let shared = || path::frames(directory).zip(path::frames(trunk)).take_while(|(a, b)| a == b);
        self.depth = shared().count();
        trunk.truncate(shared().map(|(frame, _)| frame.len()).sum());
        for (directory, value) in std::mem::take(&mut self.values) {
            self.values.entry_ref(path::at_depth(&directory, self.depth)).or_default().absorb(value);
        }
    }

    /// Nothing beneath this depth can matter. Later paths can only make it smaller.
    pub fn depth_so_far(&self) -> usize {
        self.depth
    }

    /// The depth of the subtrees. A tree that never branches has one: its deepest directory.
    pub fn depth(&self) -> usize {
        match &self.trunk {
            Some(trunk) if self.depth == usize::MAX => path::frames(trunk).count().saturating_sub(1),
            _ => self.depth,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.values.values()
    }

    pub fn into_entries(self) -> impl Iterator<Item = (Vec<u8>, V)> {
        self.values.into_iter()
    }
}
