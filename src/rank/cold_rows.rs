//! Chooses the wholly cold subtrees of a tree, by the rules in [`cold`].

use super::last_use::LastUse;
use super::{ColdRows, cold};
use crate::dirs::Tree;
use crate::dirs::path::Trail;
use crate::filter::Result;

/// A directory that the walk has entered and not yet left.
struct OpenDirectory {
    /// Its position among the directories, in tree order.
    number: usize,
    path_length: usize,
    own_files: LastUse,
    deeper_files: LastUse,
}

/// The state of the walk.
struct Search<'a> {
    rules: &'a ColdRows,
    /// The current directory and its ancestors. The index is the depth.
    open: Vec<OpenDirectory>,
    /// The path of the current directory, which starts with that of each ancestor.
    trail: Trail,
    /// The numbers of the rows so far, in rising order. None of them is beneath another.
    rows: Vec<usize>,
}

/// The numbers of the directories that are rows, in rising order. Directories are numbered in tree order.
pub fn choose(tree: &Tree<3>, rules: &ColdRows) -> Result<Vec<usize>> {
    let mut search = Search { rules, open: Vec::new(), trail: Trail::default(), rows: Vec::new() };
    let mut number = 0;
    tree.walk(|node| {
        if node.own.values.iter().any(|&sum| sum < 0) {
            return Err(cold::refused(cold::DIFF_REFUSAL));
        }
        if let (Some(tags), Some(directory)) = (node.tags(), search.open.last_mut()) {
            directory.own_files.absorb(LastUse::of_line(tags));
            return Ok(());
        }
        search.leave_down_to(node.depth);
        search.open.push(OpenDirectory {
            number,
            path_length: search.trail.path(node.depth, node.frame).len(),
            own_files: if node.own.listed { LastUse::Unknown } else { LastUse::NoFiles },
            deeper_files: LastUse::NoFiles,
        });
        number += 1;
        Ok(())
    })?;
    search.leave_down_to(0);
    Ok(search.rows)
}

impl Search<'_> {
    /// Judges the open directories at `depth` and deeper, whose subtrees the walk has now seen in full.
    fn leave_down_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(directory) = self.open.pop()
        {
            let last_use = directory.own_files.max(directory.deeper_files);
            let path = &self.trail.text()[..directory.path_length];
            if last_use.is_cold(self.rules.first_newer)
                && self.rules.depth.is_none_or(|wanted| wanted == self.open.len())
                && self.rules.scope.allows(path, directory.deeper_files.has_files())
            {
                // The rows that were found since this directory was entered are all beneath it.
                self.rows.truncate(self.rows.partition_point(|&row| row < directory.number));
                self.rows.push(directory.number);
            }
            if let Some(parent) = self.open.last_mut() {
                parent.deeper_files.absorb(last_use);
            }
        }
    }
}
