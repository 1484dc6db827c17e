//! One table, which finds or adds the node of each line, and adds the line's sums there.
//!
//! Lines go in a few dozen at a time, so that their cache misses overlap.

use super::arena::{Arena, Id, MOST_SETS, TOP};
use super::index::Index;
use super::order::OrderedTable;
use super::{arena, order};
use crate::cli::MAX_DEPTH;
use crate::dirs::format::SumsLine;
use crate::dirs::path;
use crate::dirs::sums::{ExactSums, Sums};

/// Enough look-ups at once to keep the memory system busy, and few enough to stay in the L1 cache.
pub const BATCH_LINES: usize = 64;
/// A batch closes early at this many bytes of text, which bounds what one batch can add to a table.
pub const BATCH_BYTES: usize = 16 << 10;
/// A frame takes two bytes or more, and a batch's last path may run past the batch's limit.
pub const MOST_DIRECTORIES_IN_BATCH: usize = BATCH_BYTES / 2 + MAX_DEPTH + BATCH_LINES;

/// What an index takes for each node when it has just doubled.
const MOST_INDEX_BYTES: usize = 21;

/// Picks what a tree keeps of a line's three numbers.
pub trait Columns<const N: usize>: Fn(&Sums) -> [i128; N] + Sync {}
impl<const N: usize, F: Fn(&Sums) -> [i128; N] + Sync> Columns<N> for F {}

/// [`Table::add`] with its columns. Code that takes this is compiled once, whatever the columns are.
pub type Adder<'a, const N: usize> = &'a (dyn Fn(&mut Table<N>, &[SumsLine]) + Sync);

/// Hands `entries` to `take` in batches that a table can add.
#[inline]
pub fn for_each_batch<'a, E>(
    entries: impl Iterator<Item = SumsLine<'a>>,
    mut take: impl FnMut(&[SumsLine<'a>]) -> Result<(), E>,
) -> Result<(), E> {
    let mut batch = [SumsLine::default(); BATCH_LINES];
    let (mut count, mut bytes) = (0, 0);
    for entry in entries {
        (batch[count], count) = (entry, count + 1);
        bytes += entry.path.len() + entry.tags.len();
        if count == BATCH_LINES || bytes >= BATCH_BYTES {
            take(&batch[..count])?;
            (count, bytes) = (0, 0);
        }
    }
    if count > 0 { take(&batch[..count]) } else { Ok(()) }
}

/// Directories and their leaves, with the sums of the lines added so far.
pub struct Table<const N: usize> {
    arena: Arena<N>,
    lookup: Lookup,
}

/// How a line's node is found.
enum Lookup {
    InOrder(LastPath),
    Indexed(Index),
}

/// The greatest path so far, while all have come in order.
#[derive(Default)]
struct LastPath {
    path: Vec<u8>,
    /// Where each of its frames ends, and that frame's node.
    nodes: Vec<(usize, Id)>,
    /// For each set of tags, the last leaf that was added for it. If that comes after the last path's node,
    /// it is in that directory. So one directory's lines may come in any order.
    latest_leaves: Vec<Id>,
}

impl LastPath {
    /// The line's node, or `None` if its path is out of order.
    #[inline]
    fn append<const N: usize>(&mut self, arena: &mut Arena<N>, path: &[u8], set: Option<u32>) -> Option<Id> {
        let shared = path::shared_length(&self.path, path);
        if path.get(shared) < self.path.get(shared) {
            return None;
        }
        while self.nodes.pop_if(|(end, _)| *end > shared).is_some() {}
        let (mut end, mut id) = self.nodes.last().copied().unwrap_or((0, TOP));
        self.path.truncate(end);
        self.path.extend_from_slice(&path[end..]);
        for frame_end in path::frame_ends(path, end) {
            (end, id) = (frame_end, arena.push(id, &path[end..frame_end]));
            self.nodes.push((end, id));
        }
        let Some(set) = set else { return Some(id) };
        self.latest_leaves.resize(arena.sets.count(), TOP);
        let leaf = &mut self.latest_leaves[set as usize];
        if *leaf < id {
            *leaf = arena.push_leaf(id, set);
        }
        Some(*leaf)
    }
}

impl<const N: usize> Default for Table<N> {
    fn default() -> Self {
        Table { arena: Arena::new(), lookup: Lookup::InOrder(LastPath::default()) }
    }
}

impl<const N: usize> Table<N> {
    /// Adds up to [`BATCH_LINES`] lines.
    #[inline]
    pub fn add(&mut self, batch: &[SumsLine], columns: &impl Columns<N>) {
        let mut ids = [TOP; BATCH_LINES];
        self.intern(batch, &mut ids[..batch.len()]);
        for (entry, id) in batch.iter().zip(ids) {
            self.arena.add(id, &ExactSums { values: columns(&entry.sums), listed: true });
        }
    }

    /// Finds or adds each line's node.
    #[inline(never)]
    fn intern(&mut self, batch: &[SumsLine], ids: &mut [Id]) {
        let mut sets = [None; BATCH_LINES];
        let has_tags = batch.iter().any(|entry| !entry.tags.is_empty());
        if has_tags {
            self.intern_sets(batch, &mut sets);
        }
        let mut appended = 0;
        while let Lookup::InOrder(last) = &mut self.lookup
            && let Some(entry) = batch.get(appended)
        {
            match last.append(&mut self.arena, entry.path, sets[appended]) {
                Some(id) => (ids[appended], appended) = (id, appended + 1),
                None => self.lookup = Lookup::Indexed(Index::of_sorted(&self.arena)),
            }
        }
        if let Lookup::Indexed(index) = &mut self.lookup {
            let (batch, sets, ids) = (&batch[appended..], &sets[appended..], &mut ids[appended..]);
            if has_tags {
                intern_shared_paths(index, &mut self.arena, batch, ids);
                index.intern_leaves(&mut self.arena, sets, ids);
            } else {
                let mut paths = [&[][..]; BATCH_LINES];
                paths.iter_mut().zip(batch).for_each(|(path, entry)| *path = entry.path);
                index.intern_paths(&mut self.arena, &paths[..batch.len()], ids);
            }
        }
    }

    fn intern_sets(&mut self, batch: &[SumsLine], sets: &mut [Option<u32>]) {
        let mut hashes = [0; BATCH_LINES];
        hashes.iter_mut().zip(batch).for_each(|(hash, entry)| *hash = self.arena.sets.prepare(entry.tags));
        for ((set, entry), hash) in sets.iter_mut().zip(batch).zip(hashes) {
            *set = (!entry.tags.is_empty()).then(|| self.arena.sets.intern(entry.tags, hash));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.arena.count() == 0
    }

    /// Whether a line has come out of order.
    pub fn is_indexed(&self) -> bool {
        matches!(self.lookup, Lookup::Indexed(_))
    }

    /// How much memory it holds.
    #[inline]
    pub fn size(&self) -> usize {
        self.arena.size()
            + match &self.lookup {
                Lookup::Indexed(index) => index.size(),
                Lookup::InOrder(_) => 0,
            }
    }

    /// The most memory that it holds while one more batch is added and the nodes are then sorted.
    #[inline]
    pub fn peak_size(&self) -> usize {
        let count = self.arena.count();
        self.arena.size()
            + match &self.lookup {
                Lookup::Indexed(index) => index.peak_size().max(count * order::SCRATCH_BYTES),
                Lookup::InOrder(last) => count * MOST_INDEX_BYTES + size_of_val(&last.latest_leaves[..]),
            }
    }

    /// Whether it must be spilled before another batch is added.
    #[inline]
    pub fn is_full(&self, memory_limit: usize) -> bool {
        let is_at_its_own_limit = self.arena.size() > arena::MAX_BYTES || self.arena.sets.count() > MOST_SETS;
        !self.is_empty() && (self.peak_size() > memory_limit || is_at_its_own_limit)
    }

    pub fn into_ordered(mut self) -> OrderedTable<N> {
        // The hash tables go first, since sorting takes their memory.
        let is_indexed = self.is_indexed();
        drop(self.lookup);
        self.arena.sets.stop_interning();
        if is_indexed { OrderedTable::sort(self.arena) } else { OrderedTable::of_sorted(self.arena) }
    }
}

/// Finds or adds each line's directory. Neighbours that share one copy of their path need only one look-up.
fn intern_shared_paths<const N: usize>(
    index: &mut Index,
    arena: &mut Arena<N>,
    batch: &[SumsLine],
    ids: &mut [Id],
) {
    let (mut paths, mut places, mut count) = ([&[][..]; BATCH_LINES], [0; BATCH_LINES], 0);
    for (entry, place) in batch.iter().zip(&mut places) {
        let is_new = count == 0 || !std::ptr::eq(entry.path, paths[count - 1]);
        (paths[count], count) = (entry.path, count + usize::from(is_new));
        *place = count - 1;
    }
    let mut directories = [TOP; BATCH_LINES];
    index.intern_paths(arena, &paths[..count], &mut directories[..count]);
    ids.iter_mut().zip(places).for_each(|(id, place)| *id = directories[place]);
}
