//! Writes a tree as dirs. Threads spell the lines of its parts, and the main thread writes them in order.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Tree;
use super::table::SortedTables;
use super::tree::Store;
use crate::cli::{Output, Result};
use crate::dirs::format;
use crate::dirs::path::Trail;
use crate::dirs::sums::{clamp_or_call, report_overflow};
use crate::io::threads::write_in_order;

/// The nodes that one thread spells at a time. Their lines are about as much as a pipe holds.
const NODES_PER_PART: usize = 4096;

impl Tree<'_, 3> {
    /// Writes a line of dirs for each node that had one.
    pub fn write(&self, threads: usize, out: &mut Output) -> Result<()> {
        match &self.store {
            Store::Memory(tables) if threads > 1 && tables.node_count() > NODES_PER_PART => {
                self.write_in_parts(tables, threads, out)
            }
            _ => {
                self.walk_paths(
                    |path, own| if own.listed { format::write_line(out, &own.values, path) } else { Ok(()) },
                )
            }
        }
    }

    fn write_in_parts(&self, tables: &SortedTables<3>, threads: usize, out: &mut Output) -> Result<()> {
        let (parts, has_overflowed) = (tables.parts(NODES_PER_PART), AtomicBool::new(false));
        write_in_order(threads, parts.len(), out, &|number, lines| {
            let mut trail = Trail::default();
            tables.walk_part(&parts[number], |node| {
                let path = trail.path(node.depth, node.frame);
                if !node.own.listed {
                    return Ok(());
                }
                let sums =
                    node.own.values.map(|sum| clamp_or_call(sum, || has_overflowed.store(true, Relaxed)));
                format::push_line(&mut lines.text, &sums, path, b"");
                lines.pass_on_if_full()
            })
        })?;
        if has_overflowed.into_inner() {
            report_overflow(self.report);
        }
        Ok(())
    }
}
