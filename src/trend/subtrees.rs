//! Which subtrees are rows, and values summed by them.

use std::ops::AddAssign;

use hashbrown::HashMap;

use crate::cli::MAX_DEPTH;
use crate::dirs::path;
use crate::rank::depth::Depth;

/// Parts a tree into rows: the subtrees at one depth, except that one of those may give way to its subdirectories,
/// and one of these in turn.
pub struct Cut {
    pub depth: usize,
    /// The deepest directory that has given way. It is empty if none has.
    pub opened: Vec<u8>,
}

impl Cut {
    /// The row that a directory or a named file is in. If that is above all rows, it is its own directory.
    pub fn row_of<'p>(&self, path: &'p [u8]) -> &'p [u8] {
        let directory = if path.is_empty() || path.ends_with(b"/") { path } else { path::parent(path) };
        let shared = path::frames(directory).zip(path::frames(&self.opened)).take_while(|(a, b)| a == b);
        path::at_depth(directory, self.depth.max(shared.count()))
    }

    /// Whether something that [`Cut::row_of`] gave is a row, and not a directory above the rows.
    pub fn is_row(&self, directory: &[u8]) -> bool {
        path::frames(directory).count() > self.depth && !self.opened.starts_with(directory)
    }

    /// Whether two paths are in one row.
    pub fn keeps_together(&self, one: &[u8], other: &[u8]) -> bool {
        self.row_of(one) == self.row_of(other) && self.is_row(self.row_of(one))
    }
}

/// A value for each subtree at one depth, and for each directory above them that has a value of its own.
///
/// The depth at which a tree first branches is known only at the end of the input, which cannot be read
/// twice. But more paths can only make that depth smaller, so the subtrees are merged whenever it shrinks.
pub struct Subtrees<V> {
    /// No path among the keys is deeper than `depth_so_far`.
    pub values: HashMap<Vec<u8>, V>,
    /// `usize::MAX` while no depth was given and the tree has not branched. Later paths can only make it smaller.
    pub depth_so_far: usize,
    /// Unless the depth was given: the deepest directory of the chain that leads down to the first branch.
    trunk: Option<Vec<u8>>,
    levels_from_branch: usize,
    ignores_keys: bool,
}

impl<V: Default + AddAssign> Subtrees<V> {
    /// A relative depth counts from the first directory that has two subdirectories, and keys do not count. Without
    /// a depth, the subtrees are the subdirectories of that one, or the keys if there are several.
    pub fn new(level: Option<Depth>) -> Self {
        let (depth_so_far, trunk, levels_from_branch) = match level {
            Some(Depth::FromRoot(depth)) => (depth, None, 0),
            Some(Depth::Relative(levels)) => (usize::MAX, Some(Vec::new()), levels.min(MAX_DEPTH)),
            None => (usize::MAX, Some(Vec::new()), 1),
        };
        let ignores_keys = matches!(level, Some(Depth::Relative(_)));
        Subtrees { values: HashMap::new(), depth_so_far, trunk, levels_from_branch, ignores_keys }
    }

    /// The value to which this directory counts.
    #[inline]
    pub fn value_of(&mut self, directory: &[u8]) -> &mut V {
        if let Some(trunk) = &mut self.trunk {
            let directory = if self.ignores_keys { path::split_keys(directory).1 } else { directory };
            if !directory.starts_with(trunk) && !trunk.starts_with(directory) {
                self.branch_at(directory);
            } else if self.depth_so_far == usize::MAX && directory.len() > trunk.len() {
                directory.clone_into(trunk);
            }
        }
        self.values.entry_ref(path::at_depth(directory, self.depth_so_far)).or_default()
    }

    /// Moves the depth up to where `directory` leaves the trunk.
    #[cold]
    fn branch_at(&mut self, directory: &[u8]) {
        let trunk = self.trunk.get_or_insert_default();
        let shared = || path::frames(directory).zip(path::frames(trunk)).take_while(|(a, b)| a == b);
        // The branches are kept even where they are no rows, since they show where the trunk ends.
        self.depth_so_far = shared().count() + self.levels_from_branch.saturating_sub(1);
        trunk.truncate(shared().map(|(frame, _)| frame.len()).sum());
        for (directory, value) in std::mem::take(&mut self.values) {
            *self.values.entry_ref(path::at_depth(&directory, self.depth_so_far)).or_default() += value;
        }
    }

    /// The depth of the subtrees. A tree that never branches counts as branching into its deepest directory.
    pub fn depth(&self) -> usize {
        let Some(trunk) = &self.trunk else { return self.depth_so_far };
        let above = if self.depth_so_far == usize::MAX { 2 } else { 1 };
        (path::frames(trunk).count() + self.levels_from_branch).saturating_sub(above)
    }
}
