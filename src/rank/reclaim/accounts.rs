//! What a [`Search`](super::Search) asks of its caller, and what it hands back.

use super::{Reason, Share};
use crate::dirs::LineTags;
use crate::dirs::last_use::LastUse;
use crate::text::calendar::Month;
use crate::visit::steps::Offered;
use crate::visit::walk::{Directory, Subtree};

/// Whoever the rows are found for. An account is a number that stands for one owner, such as a fileset.
pub trait Accounts {
    /// Whether an account that shares a row also gets the topmost rows inside it that are its own alone.
    const WANTS_INNER_ROWS: bool = false;

    /// The accounts to which a selected line belongs. Every such line comes here once, or its summary does.
    fn of_line(&mut self, line: &LineTags) -> &[usize];

    /// Whether a share of a directory may be a row. If not, the rows beneath it stay.
    fn accepts(&self, _share: &Share) -> bool {
        true
    }

    fn take_row(&mut self, account: usize, row: Found);

    /// Takes the rows of each reason in a subtree or a group by their sums alone, if that will do, and says whether it
    /// has. `is_row` says that the subtree is itself the only row.
    fn take_unseen(&mut self, _subtree: &Subtree, _rows: &[Offered], _is_row: bool) -> bool {
        false
    }

    /// Whether any account may have a line in a subtree. One that has none is passed over where that is safe.
    fn may_have_lines_in(&self, subtree: &Subtree) -> bool {
        subtree.is_whole || (subtree.bound)() != [0; 3]
    }

    /// Whether an account begins beneath a directory, so that a summary of the directory will not do.
    fn begins_beneath(&self, _path: &[u8]) -> bool {
        false
    }

    fn enter(&mut self, _directory: &Directory) {}

    /// Gives the account that is just this directory's subtree, if there is one. Its rows never reach above it.
    fn leave(&mut self, _directory: &Directory) -> Option<usize> {
        None
    }
}

/// One account's part of a row. Its sums are never all zero.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    /// It is spelled as in dirs. Only a directory's path ends in a slash.
    pub path: &'a [u8],
    pub reason: &'static Reason,
    pub share: Share,
    /// The last use of anyone's files in it.
    pub last_used: Option<Month>,
    /// Whether it also holds files that are not the account's.
    pub is_shared: bool,
    /// Whether it lies inside a shared row, which counts it already.
    pub is_inner: bool,
}

impl Found<'_> {
    pub(super) fn new(reason: &'static Reason, share: Share, last_use: LastUse) -> Self {
        Found { path: b"", reason, share, last_used: last_use.month(), is_shared: false, is_inner: false }
    }
}
