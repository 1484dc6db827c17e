//! The one walk that reports are written against. A report is a [`Visitor`], and gets these calls:
//!
//! ```text
//! enter  /                      a directory, before anything in it
//!   enter  /home/
//!     line   8 2 5000 user=ann  each of its own lines, before its subdirectories
//!     plan   /home/ann/         only from a packed scan, and only for a large subtree
//!     enter  /home/ann/
//!       line   ...              after Plan::Summary, these stand for the whole subtree
//!     leave  /home/ann/
//!   leave  /home/               with the state that `enter` made, and that of its parent
//! leave  /
//! ```
//!
//! A directory can have millions of small children. So a report may also plan for a *group* of siblings at once.
//! If it does not go in, the group comes as one child without a name.
//!
//! Directories come in byte order of their paths, and only if a line of their subtree is selected. Lines with
//! the same tags may or may not have been added up. [`Scan`](crate::scan::Scan) runs a walk over either source: the
//! tree that is built from any input, or a packed file. A report that never plans gives the same result from
//! both, and one that plans must see to it that it still does.

use std::ops::Range;
use std::rc::Rc;

use super::digest::Digest;
use crate::cli::Result;
use crate::dirs::{Sums, path};

/// A report on a scan whose lines have `N` numbers.
pub trait Visitor<const N: usize = 3> {
    /// What the report keeps for each directory that the walk is inside of.
    type State;

    /// Chooses how much of a subtree the report needs. If it is not whole, the walk may still go in.
    fn plan(&mut self, _subtree: &Subtree) -> Plan {
        Plan::Enter
    }

    /// The same for a group of siblings.
    fn plan_group(&mut self, _group: &Subtree) -> Plan {
        Plan::Enter
    }

    fn enter(&mut self, directory: &Directory, parent: Option<&mut Self::State>) -> Result<Self::State>;

    /// One line of the directory that owns `state`. `tags` has only the kept tags, in the canonical spelling.
    fn line(&mut self, state: &mut Self::State, sums: &[i64; N], tags: &[u8]) -> Result<()>;

    fn leave(
        &mut self,
        _directory: &Directory,
        _state: Self::State,
        _parent: Option<&mut Self::State>,
    ) -> Result<()> {
        Ok(())
    }
}

/// How a walk deals with a subtree.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    /// The walk goes through the subtree's directories and lines.
    Enter,
    /// The walk gives all the subtree's lines as if they were the top directory's own, without the tag `file`.
    Summary,
    /// The walk gives one line, without tags, that has the subtree's sums.
    Total,
}

/// A directory that is entered or left.
pub struct Directory<'a> {
    pub path: &'a [u8],
    /// The last frame of the path, with its slash.
    pub name: &'a [u8],
    pub depth: usize,
    /// Ids rise in the order of the walk, and are the same in every walk over one scan.
    pub id: u64,
    /// The digest of the subtree, if the report's plan was not to go in.
    pub digest: Option<&'a Digest>,
}

impl Directory<'_> {
    /// Whether it stands for a group of siblings that the report did not go into. Its path is then their parent's.
    #[inline]
    pub fn is_group(&self) -> bool {
        self.name.is_empty()
    }
}

/// A subtree, or those of a group of siblings, that a walk can pass over. Its sums are never negative.
#[derive(Clone)]
pub struct Subtree<'a> {
    /// That of the top, or of the siblings' parent.
    pub path: &'a [u8],
    /// For a group, the name of its first sibling, and that of the one after its last if that is known.
    pub siblings: Option<(&'a [u8], Option<&'a [u8]>)>,
    /// That of the top, or of the siblings.
    pub depth: usize,
    /// The ids of the subtree's directories. The first is that of its top.
    pub ids: Range<u64>,
    pub digest: &'a Digest,
    /// Whether every line is selected. If not, the digest's sums are only upper limits.
    pub is_whole: bool,
    /// Gives sums that those of the selected lines do not pass, and with keys those of any one key. They are exact
    /// where the index can tell. Unless the subtree is whole, that reads its summary once.
    pub bound: &'a dyn Fn() -> Sums,
}

impl Subtree<'_> {
    /// For a group: whether one of its siblings may have this name.
    pub fn may_have_sibling(&self, name: &[u8]) -> bool {
        self.siblings.is_some_and(|(first, next)| first <= name && next.is_none_or(|next| name < next))
    }

    /// Whether the selected lines may reach a size, in the directory or file that one of the digest's maxima is of.
    pub fn may_reach(&self, largest: &Sums, reaches: impl Fn(&Sums) -> bool) -> bool {
        reaches(largest) && reaches(&(self.bound)())
    }
}

/// Where a line of a packed scan is.
#[derive(Default)]
pub struct LinePlace<'a> {
    /// How many lines of sums come before this line.
    pub line: u64,
    /// For each indexed directory that the line is in, by depth, how many lines of sums come before the directory.
    pub starts: &'a [u64],
    /// The digest of the directory's subtree, if by the report's plan the line stands for that subtree.
    pub digest: Option<&'a Rc<Digest>>,
}

/// The id of the directory at `depth` whose subtree starts at a line. A group that starts there has the id before it.
pub fn directory_id(first_line: u64, depth: usize) -> u64 {
    const { assert!(2 * crate::cli::MAX_DEPTH + 1 < 1 << 14) };
    first_line << 14 | (2 * depth + 1) as u64
}

struct OpenDirectory<State> {
    name_start: usize,
    id: u64,
    digest: Option<Rc<Digest>>,
    state: State,
}

/// Keeps the directories that a walk is inside of, and makes the calls of a [`Visitor`]. A source drives it.
pub struct Walker<V: Visitor<N>, const N: usize = 3> {
    pub visitor: V,
    path: Vec<u8>,
    open: Vec<OpenDirectory<V::State>>,
}

impl<V: Visitor<N>, const N: usize> Walker<V, N> {
    pub fn new(visitor: V) -> Self {
        Walker { visitor, path: Vec::new(), open: Vec::new() }
    }

    /// The path of the directory that was entered last and has not been left.
    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// Enters a child of the open directory at `depth - 1`.
    #[inline]
    pub fn enter(&mut self, depth: usize, name: &[u8], id: u64, digest: Option<Rc<Digest>>) -> Result<()> {
        while self.open.len() > depth {
            self.leave()?;
        }
        let name_start = self.path.len();
        self.path.extend_from_slice(name);
        let directory = Directory { path: &self.path, name, depth, id, digest: digest.as_deref() };
        let state = self.visitor.enter(&directory, self.open.last_mut().map(|parent| &mut parent.state))?;
        self.open.push(OpenDirectory { name_start, id, digest, state });
        Ok(())
    }

    /// Leaves the open directories that are neither `path` nor above it.
    #[inline]
    pub fn leave_for(&mut self, path: &[u8]) -> Result<()> {
        let shared = path::shared_length(&self.path, path);
        while self.path.len() > shared || self.group_id().is_some() {
            self.leave()?;
        }
        Ok(())
    }

    /// Leaves and enters whatever lies between the last directory and `path`, for a source of sorted lines.
    #[inline]
    pub fn go_to(&mut self, path: &[u8], place: &LinePlace) -> Result<()> {
        self.leave_for(path)?;
        for name in path::frames(&path[self.path.len()..]) {
            let depth = self.open.len();
            let id = directory_id(place.starts.get(depth).copied().unwrap_or(place.line), depth);
            let is_last = self.path.len() + name.len() == path.len();
            self.enter(depth, name, id, place.digest.filter(|_| is_last).cloned())?;
        }
        Ok(())
    }

    #[inline]
    fn group_id(&self) -> Option<u64> {
        self.open.last().filter(|last| last.name_start == self.path.len()).map(|group| group.id)
    }

    /// A line of the directory that was entered last.
    #[inline]
    pub fn line(&mut self, sums: &[i64; N], tags: &[u8]) -> Result<()> {
        self.visitor.line(&mut self.open.last_mut().expect("a line is in a directory").state, sums, tags)
    }

    fn leave(&mut self) -> Result<()> {
        let OpenDirectory { name_start, id, digest, state } = self.open.pop().expect("a directory is open");
        let (path, depth) = (&self.path[..], self.open.len());
        let directory = Directory { path, name: &path[name_start..], depth, id, digest: digest.as_deref() };
        self.visitor.leave(&directory, state, self.open.last_mut().map(|parent| &mut parent.state))?;
        self.path.truncate(name_start);
        Ok(())
    }

    /// Leaves every directory, and gives the visitor back.
    pub fn finish(mut self) -> Result<V> {
        self.leave_for(b"").map(|()| self.visitor)
    }
}

/// A [`Walker`] as a source sees it, whatever the report. So each source is compiled once, and not for every report.
pub trait Walk<const N: usize> {
    fn enter(&mut self, depth: usize, name: &[u8], id: u64) -> Result<()>;

    fn line(&mut self, sums: &[i64; N], tags: &[u8]) -> Result<()>;

    /// A line of the directory at `path`, or of the group of its children that has this id.
    fn line_at(
        &mut self,
        path: &[u8],
        group: Option<u64>,
        place: &LinePlace,
        sums: &[i64; N],
        tags: &[u8],
    ) -> Result<()>;

    fn plan(&mut self, subtree: &Subtree) -> Result<Plan>;
}

/// A scan in a form that can be walked.
pub trait Walkable<const N: usize> {
    fn drive(&self, walk: &mut dyn Walk<N>) -> Result<()>;
}

/// Shows a report the lines that `drive` gives, and gives the report back. `columns` picks what it gets of their numbers.
pub fn run<V: Visitor<N>, const N: usize, const M: usize>(
    visitor: V,
    columns: impl Fn(&[i64; M]) -> [i64; N],
    drive: impl FnOnce(&mut dyn Walk<M>) -> Result<()>,
) -> Result<V> {
    let mut walk = (Walker::new(visitor), columns);
    drive(&mut walk)?;
    walk.0.finish()
}

impl<V: Visitor<N>, Columns: Fn(&[i64; M]) -> [i64; N], const N: usize, const M: usize> Walk<M>
    for (Walker<V, N>, Columns)
{
    fn enter(&mut self, depth: usize, name: &[u8], id: u64) -> Result<()> {
        self.0.enter(depth, name, id, None)
    }

    fn line(&mut self, sums: &[i64; M], tags: &[u8]) -> Result<()> {
        self.0.line(&self.1(sums), tags)
    }

    fn line_at(
        &mut self,
        path: &[u8],
        group: Option<u64>,
        place: &LinePlace,
        sums: &[i64; M],
        tags: &[u8],
    ) -> Result<()> {
        let walker = &mut self.0;
        if group.is_none() || walker.group_id() != group || walker.path != path {
            walker.go_to(path, &LinePlace { digest: place.digest.filter(|_| group.is_none()), ..*place })?;
            group.map_or(Ok(()), |id| walker.enter(walker.open.len(), b"", id, place.digest.cloned()))?;
        }
        Walk::line(self, sums, tags)
    }

    fn plan(&mut self, subtree: &Subtree) -> Result<Plan> {
        // What the report has learned from the subtrees before this one may change its plan.
        self.0.leave_for(subtree.path)?;
        Ok(if subtree.siblings.is_some() {
            self.0.visitor.plan_group(subtree)
        } else {
            self.0.visitor.plan(subtree)
        })
    }
}
