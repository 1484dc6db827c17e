//! Sums an extract into a page's model, within given limits.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::extract::{Coldness, Extract, Line, Step, add_totals};
use super::importance::Ranking;
use super::model::{Cell, Model, Node, Role, TOP, sum_cells};
use super::vocabulary::{self, AgeStarts, DIRECTORY_KIND, Indexes, SPECIAL_KIND, Value, Vocabulary};
use crate::filter::Result;
use crate::filter::markup::legible;
use crate::rank::owner::main_owner;

/// A packed cell takes at least six bytes, so no page could hold many more. This bounds the memory.
const MOST_CELLS: usize = 1_400_000;

/// How many of each thing a page names. It has the rest as sums.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Directories, and as many files.
    pub nodes: usize,
    pub owners: usize,
    pub extensions: usize,
}

/// What a model is made from.
pub struct Source<'a> {
    pub extract: Extract<'a>,
    pub ranking: Ranking,
    pub vocabulary: &'a Vocabulary,
    pub ages: AgeStarts,
}

/// Why there is no model: the walk was given up at [`MOST_CELLS`] cells.
pub struct TooManyCells {
    pub cells_per_node: f64,
}

/// A node's sums while the walk is still adding to them.
#[derive(Default)]
struct Unfinished {
    cells: HashMap<[u32; 4], Cell>,
    /// KB, FILES and BYTES of the subtree, by the owner's number in the vocabulary.
    by_owner: HashMap<u32, [u128; 3]>,
    merged_child: Option<usize>,
}

/// A directory or file that the walk is inside of.
#[derive(Clone, Copy)]
struct Level {
    /// The node that takes its lines: its own if it is carried.
    sink: usize,
    is_carried: bool,
    /// Where its name starts in the path, and where the path of the nearest carried node ends.
    name_start: usize,
    carried_end: usize,
}

/// The state of one walk through an extract.
struct Gatherer<'a> {
    source: &'a Source<'a>,
    owners: Indexes,
    kinds: Indexes,
    /// The carried nodes that are still to come, by their number in the walk, the next one last.
    to_carry: Vec<u64>,
    entered: u64,
    levels: Vec<Level>,
    path: Vec<u8>,
    nodes: Vec<Node>,
    /// In step with `nodes`.
    unfinished: Vec<Unfinished>,
    cell_count: usize,
}

/// The outer error is a failure to read the extract. The inner one asks for tighter limits.
pub fn gather(source: &Source, limits: Limits) -> Result<std::result::Result<Model, TooManyCells>> {
    let Source { ranking, vocabulary, .. } = source;
    let leaders =
        [&ranking.directories, &ranking.files].map(|nodes| nodes.iter().take(limits.nodes).copied());
    let mut to_carry = Vec::from_iter(leaders.into_iter().flatten());
    to_carry.sort_unstable_by_key(|&number| Reverse(number));
    let (owner, extension) =
        (|number| vocabulary.owners.text(number), |number| vocabulary.extensions.text(number));
    let (rare_owners, rare_kinds) =
        (Value::new("rare owners", "(other owners)"), Value::new("rare kinds", "(other kinds)"));
    let mut gatherer = Gatherer {
        source,
        owners: Indexes::new(&ranking.owners, limits.owners, owner, Value::owner, rare_owners),
        kinds: Indexes::new(&ranking.extensions, limits.extensions, extension, Value::extension, rare_kinds),
        to_carry,
        entered: 0,
        levels: vec![Level { sink: TOP, is_carried: true, name_start: 0, carried_end: 0 }],
        path: Vec::new(),
        nodes: vec![Node::default()],
        unfinished: vec![Unfinished::default()],
        cell_count: 0,
    };
    source.extract.replay(|step| match step {
        _ if gatherer.cell_count > MOST_CELLS => {}
        Step::Enter(name) => gatherer.enter(name),
        Step::Line(line) => gatherer.add_line(&line),
        Step::Leave(coldness) => gatherer.leave(coldness),
    })?;
    if gatherer.cell_count > MOST_CELLS {
        return Ok(Err(TooManyCells { cells_per_node: MOST_CELLS as f64 / gatherer.nodes.len() as f64 }));
    }
    Ok(Ok(gatherer.into_model()))
}

impl Gatherer<'_> {
    fn level(&self) -> Level {
        *self.levels.last().expect("the top is never left")
    }

    fn add_node(&mut self, parent: usize, role: Role, name: String) -> usize {
        let id = self.nodes.len();
        self.nodes[parent].children.push(id);
        self.nodes.push(Node { role, name, parent, ..Node::default() });
        self.unfinished.push(Unfinished::default());
        id
    }

    fn enter(&mut self, name: &[u8]) {
        let (parent, name_start) = (self.level(), self.path.len());
        self.path.extend_from_slice(name);
        let is_carried = self.to_carry.pop_if(|next| *next == self.entered).is_some();
        self.entered += 1;
        let role = if name.ends_with(b"/") { Role::Directory } else { Role::File };
        let mut level = Level { is_carried, name_start, ..parent };
        if is_carried {
            debug_assert!(parent.is_carried || role == Role::File);
            level.sink = self.add_node(parent.sink, role, legible(&self.path[parent.carried_end..]));
            level.carried_end = self.path.len();
        } else if role == Role::File {
            self.nodes[parent.sink].hides_files = true;
        } else if parent.is_carried {
            level.sink = match self.unfinished[parent.sink].merged_child {
                Some(merged) => merged,
                None => self.add_node(parent.sink, Role::Merged, String::new()),
            };
            self.unfinished[parent.sink].merged_child = Some(level.sink);
            self.nodes[level.sink].merged += 1;
        }
        self.levels.push(level);
    }

    fn add_line(&mut self, line: &Line) {
        // The kinds that are not of regular files come after all others.
        let kind = match line.kind {
            DIRECTORY_KIND => self.kinds.values.len() as u32,
            SPECIAL_KIND => self.kinds.values.len() as u32 + 1,
            extension => self.kinds.index(extension),
        };
        let values = [
            self.owners.index(line.owner),
            self.source.ages.class_of(line.used).into(),
            kind,
            line.state.into(),
        ];
        let sink = self.level().sink;
        let sums = &mut self.unfinished[sink];
        let cell = sums.cells.entry(values).or_insert_with(|| {
            self.cell_count += 1;
            Cell { values, used: line.used, totals: [0; 6] }
        });
        if line.totals[1] > 0 {
            cell.used = if cell.totals[1] > 0 { cell.used.max(line.used) } else { line.used };
        }
        add_totals(&mut cell.totals, &line.totals);
        let owned = sums.by_owner.entry(line.owner).or_default();
        owned.iter_mut().zip(line.totals).for_each(|(sum, more)| *sum += more);
    }

    fn leave(&mut self, coldness: Coldness) {
        let level = self.levels.pop().expect("the node was entered");
        self.path.truncate(level.name_start);
        let node = &mut self.nodes[level.sink];
        node.coldness = node.coldness.max(coldness.ages);
        if level.is_carried {
            node.cold_since = coldness.last_use;
            self.finish(level.sink);
        }
    }

    /// Puts a node's sums in their final form, and passes them up. Its other children are finished already.
    fn finish(&mut self, id: usize) {
        if let Some(merged) = self.unfinished[id].merged_child {
            self.finish(merged);
        }
        let Unfinished { cells, by_owner, .. } = std::mem::take(&mut self.unfinished[id]);
        let main_owners = [0, 1, 2].map(|column| self.main_owner(&by_owner, column));
        let node = &mut self.nodes[id];
        node.main_owners = main_owners;
        node.cells = cells.into_values().collect();
        node.cells.sort_unstable_by_key(|cell| cell.values);
        add_totals(&mut node.totals, &sum_cells(&node.cells));
        let (parent, totals) = (node.parent, node.totals);
        if id != TOP {
            add_totals(&mut self.nodes[parent].totals, &totals);
            for (owner, sums) in by_owner {
                let owned = self.unfinished[parent].by_owner.entry(owner).or_default();
                owned.iter_mut().zip(sums).for_each(|(sum, more)| *sum += more);
            }
        }
    }

    /// The number, in the vocabulary, of the owner with the most in a column.
    fn main_owner(&self, by_owner: &HashMap<u32, [u128; 3]>, column: usize) -> Option<u32> {
        let name = |owner| self.source.vocabulary.owners.text(owner);
        let shares = by_owner.iter().map(|(&owner, sums)| ((name(owner), owner), sums[column]));
        main_owner(shares).map(|(_, owner)| owner)
    }

    fn into_model(mut self) -> Model {
        self.finish(TOP);
        let Indexes { mut of_number, values: mut owners, rare } = self.owners;
        for owner in self.nodes.iter_mut().flat_map(|node| node.main_owners.iter_mut().flatten()) {
            *owner = *of_number.entry(*owner).or_insert_with(|| {
                owners.push(Value::owner(self.source.vocabulary.owners.text(*owner)));
                owners.len() as u32 - 1
            });
        }
        let mut kinds = self.kinds.values;
        let regular_kinds = kinds.len() as u32;
        kinds.extend([
            Value::new("type d", "(directories)"),
            Value::new("type other", "(links and special files)"),
        ]);
        let values = [owners, vocabulary::age_values(), kinds, vocabulary::state_values()];
        Model { nodes: self.nodes, values, rare_owners: rare, regular_kinds }
    }
}
