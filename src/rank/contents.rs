//! All that one directory holds, as rows: each subdirectory, each named file, and the rest.
//!
//! The rows are those of [`Rows::AtDepth`] and [`Rows::Files`]. But a directory can have millions, so they
//! are handed on in small batches, and are not ranked.

use super::gather::{Choice, Gatherer, Gathering};
use super::{Query, Row, Rows};
use crate::cli::Result;
use crate::dirs::{Column, Sums, path};
use crate::scan::Scan;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

const LARGEST_BATCH: usize = 1024;

/// Hands `take` the rows of the directory at `path`, or of the roots if that is empty. The last row may have
/// the path of the directory itself, and stands for its entries that have no name in the scan.
/// `value` decides the main owners, and `skips_unchanged` is as in [`Rows::AtDepth`].
pub fn list(
    scan: &Scan,
    path: &[u8],
    value: Column,
    skips_unchanged: bool,
    take: &mut dyn FnMut(Row) -> Result<()>,
) -> Result<()> {
    let depth = path::frames(path).count();
    let [of_children, of_files] = [Rows::AtDepth { depth, skips_unchanged }, Rows::Files].map(|rows| Query {
        rows,
        value,
        limit: usize::MAX,
    });
    let mut lister = scan.walk(Lister {
        path,
        depth,
        of_children: &of_children,
        children: Gatherer::new(&of_children, Choice::AtDepth(depth)),
        batch_size: 0,
        next_batch_size: 1,
        files: Gatherer::new(&of_files, Choice::Files { floor: 0 }),
        take,
    })?;
    lister.end_batch()?;
    let files = lister.files.finish();
    let rest = files.other.map(|rest| Row { path: path.into(), ..rest });
    files.rows.into_iter().chain(rest).try_for_each(lister.take)
}

struct Lister<'a> {
    path: &'a [u8],
    /// The depth of the subdirectories.
    depth: usize,
    of_children: &'a Query,
    children: Gatherer<'a>,
    batch_size: usize,
    /// The first batches are small, for a caller that wants only to know whether there are several rows.
    next_batch_size: usize,
    files: Gatherer<'a>,
    take: &'a mut dyn FnMut(Row) -> Result<()>,
}

/// Where an open directory is, seen from the one that is listed.
enum Whereabouts<'a> {
    Itself(Gathering<'a>),
    Beneath(Gathering<'a>),
    Outside,
}

impl Lister<'_> {
    fn end_batch(&mut self) -> Result<()> {
        let next = Gatherer::new(self.of_children, Choice::AtDepth(self.depth));
        let mut rows = std::mem::replace(&mut self.children, next).finish().rows;
        (self.batch_size, self.next_batch_size) = (0, (2 * self.next_batch_size).min(LARGEST_BATCH));
        // Whoever sorts all the rows by name then has little left to do.
        rows.sort_by(|one, other| one.path.cmp(&other.path));
        rows.into_iter().try_for_each(&mut self.take)
    }
}

impl<'a> Visitor for Lister<'a> {
    type State = Whereabouts<'a>;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        self.children.plan(subtree)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut Self::State>) -> Result<Self::State> {
        Ok(match directory.path.strip_prefix(self.path) {
            None => Whereabouts::Outside,
            Some([]) => Whereabouts::Itself(self.files.enter(directory, None)?),
            Some(_) => Whereabouts::Beneath(self.children.enter(directory, None)?),
        })
    }

    fn line(&mut self, position: &mut Self::State, sums: &Sums, tags: &[u8]) -> Result<()> {
        match position {
            Whereabouts::Itself(open) => self.files.line(open, sums, tags),
            Whereabouts::Beneath(open) => self.children.line(open, sums, tags),
            Whereabouts::Outside => Ok(()),
        }
    }

    fn leave(
        &mut self,
        directory: &Directory,
        position: Self::State,
        parent: Option<&mut Self::State>,
    ) -> Result<()> {
        match (position, parent) {
            (Whereabouts::Outside, _) => Ok(()),
            (Whereabouts::Itself(open), _) => self.files.leave(directory, open, None),
            (Whereabouts::Beneath(open), Some(Whereabouts::Beneath(parent))) => {
                self.children.leave(directory, open, Some(parent))
            }
            (Whereabouts::Beneath(open), _) => {
                self.children.leave(directory, open, None)?;
                self.batch_size += 1;
                if self.batch_size == self.next_batch_size { self.end_batch() } else { Ok(()) }
            }
        }
    }
}
