//! Sums directories in memory. While they arrive in order, that needs no hashing at all.

use super::arena::{self, Arena, Id, TOP};
use super::index::Index;
use super::order::{self, Ordered};
use super::reader::{BATCH_BYTES, BATCH_LINES};
use super::{Entry, NodeSums, Sums, path};
use crate::filter::{MAX_DEPTH, Report};

/// A frame takes two bytes or more, and the batch's last path may run past its limit.
const MOST_NODES_IN_BATCH: usize = BATCH_BYTES / 2 + MAX_DEPTH + BATCH_LINES;
/// What an index takes per node when it has just doubled.
const MOST_INDEX_BYTES: usize = 21;

pub struct Table<const N: usize> {
    arena: Arena<N>,
    last: LastPath,
    /// Made when the first path comes out of order.
    index: Option<Index>,
}

/// The greatest path so far, while there is no index.
#[derive(Default)]
struct LastPath {
    path: Vec<u8>,
    /// Where each of its frames ends, and that frame's node.
    nodes: Vec<(usize, Id)>,
}

impl LastPath {
    /// The path's node, or `None` if the path is out of order.
    #[inline]
    fn append<const N: usize>(&mut self, arena: &mut Arena<N>, path: &[u8]) -> Option<Id> {
        let shared = path::shared_length(&self.path, path);
        if path.get(shared) < self.path.get(shared) {
            return None;
        }
        while self.nodes.pop_if(|(end, _)| *end > shared).is_some() {}
        let (mut end, mut id) = self.nodes.last().copied().unwrap_or((0, TOP));
        self.path.truncate(end);
        self.path.extend_from_slice(&path[end..]);
        for frame in path::frames(&path[end..]) {
            (end, id) = (end + frame.len(), arena.push(id, frame));
            self.nodes.push((end, id));
        }
        Some(id)
    }
}

impl<const N: usize> Table<N> {
    pub fn new() -> Self {
        Table { arena: Arena::new(), last: LastPath::default(), index: None }
    }

    #[inline]
    pub fn add(&mut self, batch: &[Entry], columns: impl Fn(&Sums) -> [i64; N], report: &Report) {
        let mut ids = [TOP; BATCH_LINES];
        self.intern(batch, &mut ids[..batch.len()]);
        for (entry, id) in batch.iter().zip(ids) {
            let mut own = self.arena.own(id);
            own.absorb(&NodeSums { values: columns(&entry.sums), listed: true }, report);
            self.arena.set_own(id, &own);
        }
    }

    fn intern(&mut self, batch: &[Entry], ids: &mut [Id]) {
        let mut appended = 0;
        while self.index.is_none() && appended < batch.len() {
            match self.last.append(&mut self.arena, &batch[appended].path) {
                Some(id) => (ids[appended], appended) = (id, appended + 1),
                None => self.index = Some(Index::of_sorted(&self.arena)),
            }
        }
        if let Some(index) = &mut self.index {
            let mut paths = [&[][..]; BATCH_LINES];
            paths.iter_mut().zip(batch).for_each(|(path, entry)| *path = &entry.path);
            index.intern_batch(&mut self.arena, &paths[appended..batch.len()], &mut ids[appended..]);
        }
    }

    /// Whether another batch, or the sort after it, could take the table past `limit` bytes.
    #[inline]
    pub fn is_full(&self, limit: usize) -> bool {
        let count = self.arena.count();
        let beside_arena = match &self.index {
            Some(index) => index.peak_size(MOST_NODES_IN_BATCH).max(count * order::SCRATCH_BYTES),
            None => count * MOST_INDEX_BYTES,
        };
        count > 0 && (self.arena.size() + beside_arena > limit || self.arena.size() > arena::MAX_BYTES)
    }

    pub fn into_ordered(self) -> Ordered<N> {
        // The index goes first: sorting takes its memory.
        match self.index.map(drop) {
            Some(()) => Ordered::sort(self.arena),
            None => Ordered::of_sorted(self.arena),
        }
    }
}
