//! Writes a tree as dirs. Threads spell the lines of its parts, and the main thread writes them in order.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Tree;
use super::table::SortedTables;
use crate::cli::{Error, Output, Result};
use crate::dirs::NodeSums;
use crate::dirs::format;
use crate::dirs::path::Trail;
use crate::dirs::sums::{clamp_or_call, report_overflow};
use crate::io::threads::{lock, map_in_order};

/// The nodes that one thread spells at a time. Their lines are about as much as a pipe holds.
const NODES_PER_PART: usize = 4096;
/// A part whose paths are so long that it passes this is written as it is spelled, by the main thread.
const MOST_BYTES_PER_PART: usize = 2 << 20;

impl Tree<'_, 3> {
    /// Writes a line of dirs for each node that had one.
    pub fn write(&self, threads: usize, out: &mut Output) -> Result<()> {
        let mut trail = Trail::default();
        match &self.in_memory {
            Some(tables) if threads > 1 && tables.node_count() > NODES_PER_PART => {
                self.write_in_parts(tables, threads, out)
            }
            _ => self.walk(|node| write_node(out, trail.path(node.depth, node.frame), node.own)),
        }
    }

    fn write_in_parts(&self, tables: &SortedTables<3>, threads: usize, out: &mut Output) -> Result<()> {
        let (parts, has_overflowed) = (tables.parts(NODES_PER_PART), AtomicBool::new(false));
        // Fresh memory for each part would cost as much as spelling it.
        let spare = Mutex::new(Vec::new());
        let spell = |part| {
            let (mut trail, mut text) = (Trail::default(), lock(&spare).pop().unwrap_or_default());
            let walked = tables.walk_part(part, |node| {
                let path = trail.path(node.depth, node.frame);
                if node.own.listed {
                    let sums =
                        node.own.values.map(|sum| clamp_or_call(sum, || has_overflowed.store(true, Relaxed)));
                    format::push_line(&mut text, &sums, path, b"");
                }
                if text.len() > MOST_BYTES_PER_PART { Err(Error::Done) } else { Ok(()) }
            });
            walked.map(|()| text).map_err(|_| part)
        };
        map_in_order(
            threads,
            3 * threads,
            &parts,
            || spell,
            |spelled| match spelled {
                Ok(mut text) => {
                    out.put_lines(&text)?;
                    text.clear();
                    lock(&spare).push(text);
                    Ok(())
                }
                Err(part) => {
                    let mut trail = Trail::default();
                    tables.walk_part(part, |node| {
                        write_node(out, trail.path(node.depth, node.frame), node.own.clamped(self.report))
                    })
                }
            },
        )?;
        if has_overflowed.into_inner() {
            report_overflow(self.report);
        }
        Ok(())
    }
}

fn write_node(out: &mut Output, path: &[u8], own: NodeSums<3>) -> Result<()> {
    if own.listed { format::write_line(out, &own.values, path) } else { Ok(()) }
}
