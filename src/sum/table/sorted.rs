//! One tree made of several ordered tables in memory, without copying their nodes.

use std::cmp::Ordering;
use std::ops::Range;

use super::merge::{MergeCursor, merge};
use super::order::{OrderedTable, SummedNode};
use crate::cli::{MAX_DEPTH, Result};
use crate::dirs::sums::ExactSums;

/// Tables, and the order in which to go through their nodes.
pub struct SortedTables<const N: usize> {
    tables: Vec<OrderedTable<N>>,
    /// A node that several tables have is in only one stretch, and that copy holds the sums of all.
    stretches: Vec<Stretch>,
}

/// Nodes that follow each other both in one table and in the whole tree.
struct Stretch {
    table: u32,
    positions: Range<u32>,
}

/// Nodes that follow each other in the whole tree, and that can be walked without the others.
pub struct SortedPart {
    /// The table and position of each ancestor of the first node.
    ancestors: Vec<(u32, u32)>,
    stretches: Vec<Stretch>,
}

struct TableCursor<'a, const N: usize> {
    table: &'a OrderedTable<N>,
    /// One past the current node.
    next: usize,
}

impl<const N: usize> MergeCursor for TableCursor<'_, N> {
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        self.next += 1;
        Ok(self.next <= self.table.order.len())
    }

    #[inline]
    fn depth(&self) -> usize {
        self.table.depths[self.next - 1].into()
    }

    #[inline(never)]
    fn compare_frames(&self, other: &Self) -> Ordering {
        let [own, others] =
            [self, other].map(|cursor| cursor.table.arena.frame(cursor.table.order[cursor.next - 1]));
        own.cmp(others)
    }
}

impl<const N: usize> SortedTables<N> {
    pub fn merge(mut tables: Vec<OrderedTable<N>>) -> Result<Self> {
        if let [table] = &tables[..] {
            let stretches = vec![Stretch { table: 0, positions: 0..table.order.len() as u32 }];
            return Ok(SortedTables { tables, stretches });
        }
        let mut stretches: Vec<Stretch> = Vec::new();
        // For each node that is left out as a repeat: its table and position, and those of the copy that stays.
        let mut repeats = Vec::new();
        let mut cursors: Vec<_> = tables.iter().map(|table| TableCursor { table, next: 0 }).collect();
        merge(&mut cursors, |cursors, at_node| {
            let place_of = |table: usize| (table as u32, cursors[table].next as u32 - 1);
            let (table, position) = place_of(at_node[0]);
            repeats.extend(at_node[1..].iter().map(|&other| (place_of(other), (table, position))));
            match stretches.last_mut() {
                Some(last) if last.table == table && last.positions.end == position => {
                    last.positions.end += 1
                }
                _ => stretches.push(Stretch { table, positions: position..position + 1 }),
            }
            Ok(())
        })?;
        for ((from_table, from), (to_table, to)) in repeats {
            let sums = tables[from_table as usize].node(from as usize).own;
            let table = &mut tables[to_table as usize];
            table.arena.add(table.order[to as usize], &sums);
        }
        Ok(SortedTables { tables, stretches })
    }

    /// How much memory it holds.
    pub fn size(&self) -> usize {
        self.tables.iter().map(OrderedTable::size).sum()
    }

    /// How many nodes a walk visits.
    pub fn node_count(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.positions.len()).sum()
    }

    /// Cuts the walk into parts of about this many nodes.
    pub fn parts(&self, size: usize) -> Vec<SortedPart> {
        let (mut parts, mut room) = (Vec::<SortedPart>::new(), 0);
        // The table and position of the latest node at each depth.
        let mut latest = vec![(0, 0); MAX_DEPTH + 2];
        for &Stretch { table, positions: Range { mut start, end } } in &self.stretches {
            let depths = &self.tables[table as usize].depths;
            while start < end {
                if room == 0 {
                    let ancestors = latest[..depths[start as usize].into()].to_vec();
                    parts.push(SortedPart { ancestors, stretches: Vec::new() });
                    room = size as u32;
                }
                let positions = start..start + room.min(end - start);
                positions.clone().for_each(|at| latest[usize::from(depths[at as usize])] = (table, at));
                (start, room) = (positions.end, room - positions.len() as u32);
                parts
                    .last_mut()
                    .expect("a part has been started")
                    .stretches
                    .push(Stretch { table, positions });
            }
        }
        parts
    }

    /// Visits the ancestors of a part's first node, without their sums, and then the part's own nodes.
    #[inline]
    pub fn walk_part(
        &self,
        part: &SortedPart,
        mut visit: impl FnMut(SummedNode<N, i128>) -> Result<()>,
    ) -> Result<()> {
        for &(table, at) in &part.ancestors {
            visit(SummedNode { own: ExactSums::default(), ..self.tables[table as usize].node(at as usize) })?;
        }
        self.walk_stretches(&part.stretches, visit)
    }

    #[inline]
    pub fn walk(&self, visit: impl FnMut(SummedNode<N, i128>) -> Result<()>) -> Result<()> {
        self.walk_stretches(&self.stretches, visit)
    }

    #[inline]
    fn walk_stretches(
        &self,
        stretches: &[Stretch],
        mut visit: impl FnMut(SummedNode<N, i128>) -> Result<()>,
    ) -> Result<()> {
        for Stretch { table, positions } in stretches {
            let table = &self.tables[*table as usize];
            positions.clone().try_for_each(|at| visit(table.node(at as usize)))?;
        }
        Ok(())
    }
}
