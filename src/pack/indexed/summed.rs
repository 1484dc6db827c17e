//! Sums up a large subtree without going in: from its summary if it has one, and else from its parts.

use std::cell::RefCell;

use super::{Indexed, Node};
use crate::cli::{Error, Result};
use crate::dirs::format::Fields;
use crate::dirs::{Entry, Sums, path, tags};
use crate::pack::container::Kind;
use crate::pack::text_cache::parse_block;

impl Indexed<'_> {
    pub(super) fn is_known_empty(&self, node: &Node) -> bool {
        self.totals.borrow().get(&node.listing) == Some(&None)
    }

    /// The sums of a subtree's selected lines, if it has such a line.
    pub(super) fn total(&self, node: &Node) -> Option<Sums> {
        if !self.options.has_filter() {
            return Some(node.digest.total);
        }
        if let Some(&known) = self.totals.borrow().get(&node.listing) {
            return known;
        }
        let total = std::cell::Cell::new(None);
        let add = |sums: Sums| {
            let so_far: Sums = total.get().unwrap_or_default();
            total.set(Some(std::array::from_fn(|column| so_far[column].saturating_add(sums[column]))));
            Ok(())
        };
        // Nothing here fails: damage only makes the result incomplete.
        let _ = self.read_summary(node, &node.path, &mut |entry| add(entry.sums)).unwrap_or_else(|| {
            self.each_part(node, false, &mut |_, entry| add(entry.sums), &mut |child| {
                self.total(child).map_or(Ok(()), add)
            })
        });
        self.totals.borrow_mut().insert(node.listing, total.get());
        total.get()
    }

    /// Gives lines that add up to a subtree, as if they were all in the directory at `path`.
    pub(super) fn summarise(
        &self,
        node: &Node,
        path: &[u8],
        put: &mut dyn FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        if let Some(outcome) = self.read_summary(node, path, put) {
            return outcome;
        }
        let (put, mut moved_path) = (RefCell::new(put), Vec::new());
        let shortened = self.options.depth.map_or(path, |depth| path::at_depth(path, depth));
        let mut move_up = |_, entry: Entry| {
            // The selector has put the keys of `--by` before the line's own path.
            let added =
                path::keys_in(entry.path).take(self.options.keys.len()).map(|key| key.len() + 1).sum();
            moved_path.clear();
            moved_path.extend_from_slice(&entry.path[..added]);
            moved_path.extend_from_slice(shortened);
            let kept = if self.options.keeps_tag("file") {
                tags::without(entry.tags, "file")
            } else {
                entry.tags.into()
            };
            put.borrow_mut()(Entry { sums: entry.sums, path: &moved_path, tags: &kept })
        };
        self.each_part(node, false, &mut move_up, &mut |child| {
            if self.is_known_empty(child) { Ok(()) } else { self.summarise(child, path, *put.borrow_mut()) }
        })
    }

    /// Gives `None` if the node has no summary with the needed tags, or that summary is damaged.
    fn read_summary(
        &self,
        node: &Node,
        path: &[u8],
        put: &mut dyn FnMut(Entry) -> Result<()>,
    ) -> Option<Result<()>> {
        let mut outcome: Result<()> = Ok(());
        let mut take = |sums, tags: &[u8]| {
            let fields = Fields { sums, path: path.into(), tags, is_bare_name: false };
            let mut give = |entry: Entry| {
                outcome = std::mem::replace(&mut outcome, Err(Error::Done)).and_then(|()| put(entry))
            };
            self.selector.borrow_mut().take(&fields, &mut give).ok()
        };
        let taken = match self.view {
            None => take(node.digest.total, b""),
            Some(view) => {
                let mut text = Vec::new();
                self.blocks.read_padded(Kind::Index, node.summaries[view as usize]?, &mut text)?;
                parse_block(&text, |fields| take(fields.sums, fields.tags))
            }
        };
        self.checked(taken);
        Some(outcome)
    }
}
