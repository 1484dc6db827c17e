//! Sums an extract into a page's model, within given limits.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::extract::{ColdVerdict, Extract, ExtractLine, ExtractStep, PairTotals, TAPE};
use super::fate::Fate;
use super::importance::Importance;
use super::model::{BreakdownCell, Model, NodeRole, PageNode, PageSummary, TOP, sum_cells};
use super::tops::majority;
use super::vocabulary::{
    self, AgeStarts, DIRECTORY_KIND, Facet, Indexes, MIGRATED, SPECIAL_KIND, Value, Vocabulary,
};
use crate::change::Moves;
use crate::cli::{Error, Result};
use crate::dirs::{add_to, path};
use crate::rank::owner::main_owner;
use crate::render::markup::legible;

/// A packed cell takes at least six bytes, so no page could hold many more. This bounds the memory.
const MOST_CELLS: usize = 1_400_000;

/// How many of each thing a page names. It has the rest as sums.
#[derive(Clone, Copy)]
pub struct PageLimits {
    pub directories: usize,
    /// Those of the directories that have a breakdown.
    pub detailed: usize,
    pub files: usize,
    pub owners: usize,
    pub extensions: usize,
}

/// What a model is made from.
pub struct ModelSource<'a> {
    pub extract: Extract<'a>,
    pub ranking: Importance,
    pub vocabulary: &'a Vocabulary,
    pub ages: AgeStarts,
    /// Whether there is an old scan.
    pub has_old: bool,
    pub moves: &'a Moves,
    /// What stands before the paths of this page's moves.
    pub key: Vec<u8>,
    /// How many keys stand before the paths of the extract, and not before those of the moves.
    pub key_count: usize,
}

impl ModelSource<'_> {
    /// The path in the old scan of a directory or file that has itself moved.
    fn old_path(&self, keyed: &[u8]) -> Option<&[u8]> {
        let keys = path::keys_in(path::split_keys(keyed).0).take(self.key_count);
        let new_path = &keyed[keys.map(|key| key.len() + ":".len()).sum()..];
        Some(&self.moves.to(&[&self.key, new_path].concat())?.from[self.key.len()..])
    }
}

/// Why there is no model: the walk was given up at [`MOST_CELLS`] cells of breakdown.
pub struct TooManyCells {
    pub cells_per_node: f64,
}

/// A node's sums while the walk is still adding to them.
#[derive(Default)]
struct Unfinished {
    cells: HashMap<[u32; 4], BreakdownCell>,
    /// KB, FILES and BYTES of the subtree, by the owner's number in the vocabulary.
    by_owner: HashMap<u32, [u128; 3]>,
    merged_child: Option<usize>,
    /// The nearest merged node above, which takes a copy of the cells.
    merged_above: Option<usize>,
    unnamed_bytes: u64,
}

/// A directory or file that the walk is inside of.
#[derive(Clone, Copy)]
struct GatherLevel {
    /// The node that takes its lines: its own if it is carried.
    sink: usize,
    is_carried: bool,
    /// Where the path of the nearest carried node ends.
    carried_end: usize,
    name_start: usize,
}

const ABOVE_ROOTS: GatherLevel = GatherLevel { sink: TOP, is_carried: true, carried_end: 0, name_start: 0 };

/// Makes a [`Model`] of the steps of an extract.
struct ModelGatherer<'a> {
    source: &'a ModelSource<'a>,
    /// The last stands for several owners, in an outline.
    owners: Indexes,
    kinds: Indexes,
    /// The carried nodes that are still to come, the next one last: each one's id in the walk, and whether
    /// it has a breakdown.
    to_carry: Vec<(u64, bool)>,
    next_id: u64,
    /// The first is above the roots.
    levels: Vec<GatherLevel>,
    path: Vec<u8>,
    nodes: Vec<PageNode>,
    /// In step with `nodes`.
    unfinished: Vec<Unfinished>,
    /// The cells and the nodes of layer 0.
    cell_count: usize,
    detailed_count: usize,
    kb_by_age: [u128; 6],
}

/// The outer error is a failure to read the extract. The inner one asks for tighter limits.
pub fn gather(source: &ModelSource, limits: PageLimits) -> Result<std::result::Result<Model, TooManyCells>> {
    let ModelSource { ranking, vocabulary, .. } = source;
    let directories = ranking.directories.iter().take(limits.directories).enumerate();
    let directories = directories.map(|(rank, &number)| (number, rank < limits.detailed));
    let files = ranking.files.iter().take(limits.files).map(|&number| (number, true));
    let mut to_carry = Vec::from_iter(directories.chain(files));
    to_carry.sort_unstable_by_key(|&node| Reverse(node));
    let (owner, extension) =
        (|number| vocabulary.owners.text(number), |number| vocabulary.extensions.text(number));
    let (rare_owners, rare_kinds) =
        (Value::new("rare owners", "(other owners)"), Value::new("rare kinds", "(other kinds)"));
    let mut owners = Indexes::new(&ranking.owners, limits.owners, owner, Value::owner, rare_owners);
    let kinds = Indexes::new(&ranking.extensions, limits.extensions, extension, Value::extension, rare_kinds);
    owners.values.push(Value::new("several owners", "(several)"));
    let mut gatherer = ModelGatherer {
        source,
        owners,
        kinds,
        to_carry,
        next_id: 0,
        levels: vec![ABOVE_ROOTS],
        path: Vec::new(),
        nodes: vec![PageNode::default()],
        unfinished: vec![Unfinished::default()],
        cell_count: 0,
        detailed_count: 1,
        kb_by_age: [0; 6],
    };
    let walked = source.extract.walk(|step| {
        match step {
            ExtractStep::Enter { name, siblings } => gatherer.enter(name, siblings),
            ExtractStep::Line(line) => gatherer.add_line(line),
            ExtractStep::Leave(verdict) => gatherer.leave(verdict),
        }
        if gatherer.cell_count > MOST_CELLS { Err(Error::Done) } else { Ok(()) }
    });
    match walked {
        Ok(()) => Ok(Ok(gatherer.into_model())),
        Err(Error::Done) => {
            Ok(Err(TooManyCells { cells_per_node: MOST_CELLS as f64 / gatherer.detailed_count as f64 }))
        }
        Err(error) => Err(error),
    }
}

impl ModelGatherer<'_> {
    fn enter(&mut self, name: &[u8], siblings: u64) {
        let parent = self.levels[self.levels.len() - 1];
        let carried = self.to_carry.pop_if(|next| next.0 == self.next_id);
        let role = if name.is_empty() || name.ends_with(b"/") { NodeRole::Directory } else { NodeRole::File };
        let mut level = GatherLevel { is_carried: carried.is_some(), name_start: self.path.len(), ..parent };
        self.next_id += 1;
        self.path.extend_from_slice(name);
        let is_smaller =
            role == NodeRole::Directory && parent.is_carried && carried.is_none_or(|node| !node.1);
        if is_smaller && self.nodes[level.sink].layer == 0 {
            level.sink = self.merge_into(level.sink, siblings);
        }
        if level.is_carried {
            debug_assert!(parent.is_carried || role == NodeRole::File);
            level.sink = self.add_node(level.sink, role, legible(&self.path[parent.carried_end..]));
            level.carried_end = self.path.len();
        } else if is_smaller {
            level.sink = self.merge_into(level.sink, siblings);
        } else if role == NodeRole::File {
            self.nodes[level.sink].verdict.hides_files = true;
        }
        self.levels.push(level);
    }

    #[inline]
    fn add_line(&mut self, line: &ExtractLine) {
        let level = self.levels[self.levels.len() - 1];
        // The kinds that are not of regular files come after all others.
        let kind = match line.kind {
            DIRECTORY_KIND => self.kinds.values.len() as u32,
            SPECIAL_KIND => self.kinds.values.len() as u32 + 1,
            extension => self.kinds.index(extension),
        };
        let age = self.source.ages.class_of(line.used);
        self.kb_by_age[usize::from(age)] += u128::from(line.sums[0]);
        let values = [self.owners.index(line.owner), age.into(), kind, line.state.into()];
        self.add_cell(
            level.sink,
            &BreakdownCell { values, used: line.used, totals: line.sums.map(u128::from) },
        );
        let sink = &mut self.unfinished[level.sink];
        line.add_to(sink.by_owner.entry(line.owner).or_default());
        if level.is_carried {
            sink.unnamed_bytes = sink.unnamed_bytes.max(line.unnamed_bytes);
        }
    }

    fn leave(&mut self, verdict: ColdVerdict) {
        let level = self.levels.pop().expect("it was entered");
        let sink = &mut self.nodes[level.sink];
        sink.verdict.absorb(verdict);
        if level.is_carried {
            sink.old_path = self.source.old_path(&self.path).map(|path| legible(path).into());
            self.finish(level.sink);
        }
        self.path.truncate(level.name_start);
    }

    fn add_node(&mut self, parent: usize, role: NodeRole, name: String) -> usize {
        let id = self.nodes.len();
        self.nodes[parent].children.push(id);
        let is_below_merged = self.nodes[parent].role == NodeRole::Merged;
        let layer = self.nodes[parent].layer + usize::from(is_below_merged);
        let merged_above = if is_below_merged { Some(parent) } else { self.unfinished[parent].merged_above };
        self.detailed_count += usize::from(layer == 0);
        self.nodes.push(PageNode { role, name, parent, layer, ..PageNode::default() });
        self.unfinished.push(Unfinished { merged_above, ..Unfinished::default() });
        id
    }

    /// Counts more subdirectories in the merged child of a node, and gives that child.
    fn merge_into(&mut self, parent: usize, count: u64) -> usize {
        let merged = match self.unfinished[parent].merged_child {
            Some(merged) => merged,
            None => self.add_node(parent, NodeRole::Merged, String::new()),
        };
        self.unfinished[parent].merged_child = Some(merged);
        self.nodes[merged].merged += count;
        merged
    }

    fn add_cell(&mut self, id: usize, more: &BreakdownCell) {
        let cell = self.unfinished[id].cells.entry(more.values).or_insert_with(|| {
            self.cell_count += usize::from(self.nodes[id].layer == 0);
            BreakdownCell { totals: PairTotals::default(), ..*more }
        });
        cell.absorb(more);
    }

    /// Puts a node's sums in their final form, and passes them up. Its other children are finished already.
    fn finish(&mut self, id: usize) {
        if let Some(merged) = self.unfinished[id].merged_child {
            self.finish(merged);
            // With no directory in outline, a merged child would only repeat its merged parent.
            if self.nodes[id].role == NodeRole::Merged && self.nodes[id].children == [merged] {
                self.nodes[id].children = std::mem::take(&mut self.nodes[merged].children);
                for file in self.nodes[id].children.clone() {
                    (self.nodes[file].parent, self.nodes[file].layer) = (id, 1);
                }
            }
        }
        let Unfinished { cells, by_owner, merged_above, unnamed_bytes, .. } =
            std::mem::take(&mut self.unfinished[id]);
        let mut cells = Vec::from_iter(cells.into_values());
        if let Some(merged) = merged_above {
            cells.iter().for_each(|cell| self.add_cell(merged, cell));
            let verdict = self.nodes[id].verdict;
            self.nodes[merged].verdict.absorb(verdict);
        }
        let main_owners = [0, 1, 2].map(|column| self.main_owner(&by_owner, column));
        cells.sort_unstable_by_key(|cell| cell.values);
        if self.nodes[id].is_outline() {
            let (on_tape, others): (Vec<_>, Vec<_>) = cells.into_iter().partition(BreakdownCell::is_on_tape);
            cells = self.outline(&others, 0).into_iter().chain(self.outline(&on_tape, MIGRATED)).collect();
        }
        let node = &mut self.nodes[id];
        (node.main_owners, node.cells) = (main_owners, cells);
        node.count_cells();
        if self.source.has_old {
            node.fate = match Fate::of(&node.totals, unnamed_bytes) {
                Fate::New if node.role == NodeRole::Merged => Fate::Unremarkable,
                Fate::Unremarkable if node.old_path.is_some() => Fate::Moved,
                fate => fate,
            };
        }
        if id == TOP {
            return;
        }
        let PageNode { parent, totals, on_tape, .. } = *node;
        for (owner, sums) in by_owner {
            add_to(self.unfinished[parent].by_owner.entry(owner).or_default(), &sums);
        }
        let parent = &mut self.nodes[parent];
        if parent.role != NodeRole::Merged {
            add_to(&mut parent.totals, &totals);
            parent.on_tape += on_tape;
        }
    }

    /// The little that an outline needs of these cells: one cell with the same totals and last use. It has an
    /// owner only if that has the most by every measure.
    fn outline(&self, cells: &[BreakdownCell], state: u8) -> Option<BreakdownCell> {
        let (regular_kinds, several_owners) =
            (self.kinds.values.len() as u32, self.owners.values.len() as u32 - 1);
        let last_use = cells.iter().map(|cell| cell.last_use(regular_kinds)).max()?;
        // Of the kind, only whether there are regular files is kept. The first kind stands for them all.
        let kinds = cells.iter().map(|cell| cell.values[Facet::Kind as usize]);
        let kind = if last_use.has_files() { 0 } else { kinds.max()?.max(regular_kinds) };
        let totals = sum_cells(cells);
        let mut leaders = (0..TAPE).filter(|&column| totals[column] > 0).map(|column| {
            majority(cells.iter().map(|cell| (cell.values[Facet::Owner as usize], cell.totals[column])))
        });
        let leader = leaders.next().flatten().filter(|&first| leaders.all(|leader| leader == Some(first)));
        let values = [leader.unwrap_or(several_owners), 0, kind, state.into()];
        Some(BreakdownCell { values, used: last_use.month(), totals })
    }

    /// The number, in the vocabulary, of the owner with the most in a column.
    fn main_owner(&self, by_owner: &HashMap<u32, [u128; 3]>, column: usize) -> Option<u32> {
        let name = |owner| self.source.vocabulary.owners.text(owner);
        let shares = by_owner.iter().map(|(&owner, sums)| ((name(owner), owner), sums[column]));
        main_owner(shares).map(|(_, owner)| owner)
    }

    fn into_model(mut self) -> Model {
        self.finish(TOP);
        let Indexes { mut of_number, values: mut owners, rare: rare_owners } = self.owners;
        let (broken_down_owners, regular_kinds) = (owners.len() as u32 - 1, self.kinds.values.len() as u32);
        for owner in self.nodes.iter_mut().flat_map(|node| node.main_owners.iter_mut().flatten()) {
            *owner = *of_number.entry(*owner).or_insert_with(|| {
                owners.push(Value::owner(self.source.vocabulary.owners.text(*owner)));
                owners.len() as u32 - 1
            });
        }
        let mut kinds = self.kinds.values;
        kinds.extend([
            Value::new("type d", "(directories)"),
            Value::new("type other", "(links and special files)"),
        ]);
        let values = [owners, vocabulary::age_values(), kinds, vocabulary::state_values()];
        let PageNode { totals, on_tape: bytes_on_tape, .. } = self.nodes[TOP];
        let summary =
            PageSummary { totals, kb_by_age: self.kb_by_age, bytes_on_tape, cold: self.source.ranking.cold };
        Model { nodes: self.nodes, values, rare_owners, broken_down_owners, summary, regular_kinds }
    }
}
