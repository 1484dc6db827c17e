//! Goes down the tree of parts, without recursion: a scan may have 4,096 levels.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Indexed;
use crate::cli::{MAX_DEPTH, Result};
use crate::dirs::path;
use crate::pack::container::BlockKind;
use crate::pack::listing::{self, Part, PartKind};

/// The listings that are kept take about this much memory.
const MOST_CACHED_BYTES: usize = 48 << 20;

/// The listings that have been read, by block. A ranking walks more than once, and comes back to the same ones.
#[derive(Default)]
pub struct Listings {
    by_block: HashMap<(u64, u64), Rc<[Part]>>,
    bytes: usize,
}

/// A part, and where it is in the scan.
#[derive(Clone)]
pub struct Branch {
    listing: Rc<[Part]>,
    at: usize,
    /// The top of a subtree. For any other part, the directory whose lines or children it has.
    pub path: Rc<[u8]>,
    /// That of the subtree, or of the children.
    pub depth: usize,
    pub first_line: u64,
}

impl std::ops::Deref for Branch {
    type Target = Part;

    fn deref(&self) -> &Part {
        &self.listing[self.at]
    }
}

impl Branch {
    /// The name of its first child, and that of the child after its last if that is known.
    pub fn names(&self) -> (&[u8], Option<&[u8]>) {
        (&self.name, self.listing.get(self.at + 1).map(|next| &next.name[..]))
    }
}

impl Indexed<'_> {
    /// The parts that a group or a subtree is made of, or with `None` those of the whole scan.
    pub(super) fn branches(&self, of: Option<&Branch>) -> impl Iterator<Item = Branch> + use<> {
        let (listing, above, depth, mut next_line) = match of {
            None => (self.listing(self.head.listing, self.head.census.lines, 0), Rc::default(), 0, 0),
            Some(of) => {
                let depth = of.depth + usize::from(of.kind == PartKind::Subtree);
                (self.listing(of.block, of.lines, depth), of.path.clone(), depth, of.first_line)
            }
        };
        (0..listing.len()).map(move |at| {
            let (part, first_line) = (&listing[at], next_line);
            next_line += part.lines;
            let is_subtree = part.kind == PartKind::Subtree;
            let path = if is_subtree { [&above, &part.name[..]].concat().into() } else { Rc::clone(&above) };
            Branch { listing: listing.clone(), at, path, depth, first_line }
        })
    }

    /// Shows `visit` some parts, and beneath each one for which it gives true, the parts of that one.
    pub(super) fn descend(
        &self,
        from: Option<&Branch>,
        mut visit: impl FnMut(&Branch) -> Result<bool>,
    ) -> Result<()> {
        if let Some(from) = from
            && (!visit(from)? || from.kind.is_text())
        {
            return Ok(());
        }
        let mut open = vec![self.branches(from)];
        while let Some(innermost) = open.last_mut() {
            let Some(branch) = innermost.next() else {
                open.pop();
                continue;
            };
            self.report.check_cancelled()?;
            let is_possible = branch.path.len() <= path::MAX_PATH
                && !(branch.path.is_empty() && branch.kind == PartKind::Own);
            if self.checked(is_possible.then_some(())).is_some() && visit(&branch)? && !branch.kind.is_text()
            {
                open.push(self.branches(Some(&branch)));
            }
        }
        Ok(())
    }

    fn listing(&self, block: u64, lines: u64, depth: usize) -> Rc<[Part]> {
        let cached = &mut *self.listings.borrow_mut();
        if let Some(parts) = cached.by_block.get(&(block, lines)).filter(|_| depth <= MAX_DEPTH + 1) {
            return parts.clone();
        }
        let content =
            self.blocks.read(BlockKind::Index, block).filter(|_| depth <= MAX_DEPTH + 1).unwrap_or_default();
        let parts: Rc<[Part]> =
            self.checked(listing::decode(&content, block, lines)).unwrap_or_default().into();
        if cached.bytes > MOST_CACHED_BYTES {
            *cached = Listings::default();
        }
        cached.bytes +=
            content.len() + parts.len() * (size_of::<Part>() + size_of::<crate::visit::digest::Digest>());
        cached.by_block.insert((block, lines), parts.clone());
        parts
    }
}
