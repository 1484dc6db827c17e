//! One tree made of several ordered tables in memory, without copying their nodes.

use std::cmp::Ordering;
use std::ops::Range;

use super::merge::{Cursor, merge};
use super::order::OrderedTable;
use crate::dirs::Node;
use crate::dirs::sums::ExactSums;
use crate::filter::Result;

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

struct TableCursor<'a, const N: usize> {
    table: &'a OrderedTable<N>,
    /// One past the current node.
    next: usize,
}

impl<const N: usize> Cursor for TableCursor<'_, N> {
    #[inline]
    fn advance(&mut self) -> Result<bool> {
        self.next += 1;
        Ok(self.next <= self.table.order.len())
    }

    #[inline]
    fn depth(&self) -> usize {
        self.table.depths[self.next - 1].into()
    }

    fn compare_frames(&self, other: &Self) -> Ordering {
        let [own, others] =
            [self, other].map(|cursor| cursor.table.arena.frame(cursor.table.order[cursor.next - 1]));
        own.cmp(others)
    }
}

impl<const N: usize> SortedTables<N> {
    pub fn merge(mut tables: Vec<OrderedTable<N>>) -> Result<Self> {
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

    #[inline]
    pub fn walk(&self, mut visit: impl FnMut(Node<N, i128>) -> Result<()>) -> Result<()> {
        for Stretch { table, positions } in &self.stretches {
            let table = &self.tables[*table as usize];
            positions.clone().try_for_each(|at| visit(table.node(at as usize)))?;
        }
        Ok(())
    }

    /// Visits the nodes in reverse, and stores the sums that `rewrite` gives for each.
    pub fn rewrite_upward(&mut self, mut rewrite: impl FnMut(Node<N, i128>) -> ExactSums<N>) {
        for Stretch { table, positions } in self.stretches.iter().rev() {
            let table = &mut self.tables[*table as usize];
            for at in positions.clone().rev().map(|at| at as usize) {
                table.prefetch_before(at);
                let sums = rewrite(table.node(at));
                table.arena.set_sums(table.order[at], &sums);
            }
        }
    }
}
