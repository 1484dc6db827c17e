//! Which subtrees are rows, and values summed by them.

use hashbrown::HashMap;

use crate::dirs::path;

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

/// How deep the subtrees are.
#[derive(Clone, Copy)]
pub enum RowLevel {
    FromRoot(usize),
    /// It counts from the first directory that has two subdirectories. Keys do not count.
    FromBranch(usize),
    /// The subdirectories of that one, or the keys if there are several.
    FirstBranches,
}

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
    levels_from_branch: usize,
    ignores_keys: bool,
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
    pub fn new(level: RowLevel) -> Self {
        let (depth, trunk, levels_from_branch) = match level {
            RowLevel::FromRoot(depth) => (depth, None, 0),
            RowLevel::FromBranch(levels) => (usize::MAX, Some(Vec::new()), levels.min(crate::cli::MAX_DEPTH)),
            RowLevel::FirstBranches => (usize::MAX, Some(Vec::new()), 1),
        };
        let ignores_keys = matches!(level, RowLevel::FromBranch(_));
        Subtrees { values: HashMap::new(), depth, trunk, levels_from_branch, ignores_keys }
    }

    /// The value to which this directory counts.
    #[inline]
    pub fn value_of(&mut self, directory: &[u8]) -> &mut V {
        if let Some(trunk) = &mut self.trunk {
            let directory = if self.ignores_keys { path::split_keys(directory).1 } else { directory };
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
        // The branches are kept even where they are no rows, since they show where the trunk ends.
        self.depth = shared().count() + self.levels_from_branch.saturating_sub(1);
        trunk.truncate(shared().map(|(frame, _)| frame.len()).sum());
        for (directory, value) in std::mem::take(&mut self.values) {
            self.values.entry_ref(path::at_depth(&directory, self.depth)).or_default().absorb(value);
        }
    }

    /// Nothing beneath this depth can matter. Later paths can only make it smaller.
    pub fn depth_so_far(&self) -> usize {
        self.depth
    }

    /// The depth of the subtrees. A tree that never branches counts as branching into its deepest directory.
    pub fn depth(&self) -> usize {
        let Some(trunk) = &self.trunk else { return self.depth };
        let above = if self.depth == usize::MAX { 2 } else { 1 };
        (path::frames(trunk).count() + self.levels_from_branch).saturating_sub(above)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.values.values()
    }

    pub fn into_entries(self) -> impl Iterator<Item = (Vec<u8>, V)> {
        self.values.into_iter()
    }
}
