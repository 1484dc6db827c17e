//! One entry of a file system, as a list describes it.

use super::field::{Field, Fields};
use crate::dirs::Sums;
use crate::text::time::Timestamp;
use crate::text::vector::find_near_end;

/// What tells the names of one hard-linked file from other files: inode, generation and snapshot id.
pub type FileId = [u64; 3];

/// A walk gives an entry whose own path does not fit in a line the path of its deepest ancestor that does, and then
/// this. No real path has it, since no name is empty.
pub const SHORTENED: &[u8] = b"//...";

/// The values of a record's fields. A field that the list lacks, or that no option uses, keeps the value
/// that it has in [`Attributes::UNKNOWN`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attributes<'a> {
    /// The apparent size in bytes. It is never negative.
    pub size: i64,
    /// The allocated space in KiB. It is never negative.
    pub kb: i64,
    /// The type as `find -type` spells it, such as `f` or `d`.
    pub kind: u8,
    /// The twelve bits of chmod(1).
    pub perm: u16,
    pub nlink: u64,
    pub inode: u64,
    /// In a walk's list, this is the device.
    pub generation: u64,
    pub snapshot: u64,
    pub uid: u64,
    pub gid: u64,
    pub user: &'a [u8],
    pub group: &'a [u8],
    /// The latest of the times of access, modification and creation.
    pub last_use: Timestamp,
    pub accessed: Timestamp,
    pub modified: Timestamp,
    pub created: Timestamp,
    pub fileset: &'a [u8],
    pub pool: &'a [u8],
    /// The letters of MISC_ATTRIBUTES.
    pub misc: &'a [u8],
}

impl Attributes<'_> {
    pub const UNKNOWN: Self = Attributes {
        size: 0,
        kb: 0,
        kind: b'f',
        nlink: 1,
        perm: 0,
        inode: 0,
        generation: 0,
        snapshot: 0,
        uid: 0,
        gid: 0,
        user: b"",
        group: b"",
        last_use: Timestamp::EARLIEST,
        accessed: Timestamp::EARLIEST,
        modified: Timestamp::EARLIEST,
        created: Timestamp::EARLIEST,
        fileset: b"",
        pool: b"",
        misc: b"",
    };

    /// The entry's own sums. If the list has only one of the two sizes, the other is derived from it.
    #[inline(always)]
    pub fn sums(&self, fields: Fields) -> Sums {
        match (fields.has(Field::Size), fields.has_any(Fields::ALLOCATED)) {
            (true, false) => [self.size.unsigned_abs().div_ceil(1024) as i64, 1, self.size],
            (false, true) => [self.kb, 1, self.kb.saturating_mul(1024)],
            _ => [self.kb, 1, self.size],
        }
    }

    /// The seconds since the last use. Parquet keeps no fraction of a second, so none counts.
    #[inline]
    pub fn age_at(&self, now: i64) -> i64 {
        self.last_use.known_seconds().map_or(i64::MAX, |used| now.saturating_sub(used))
    }

    /// Whether the entry is one name of a file that has several, in a run that counts such a file once.
    /// A directory's link count means something else.
    #[inline(always)]
    pub fn is_hard_link(&self, counts_links_once: bool) -> bool {
        counts_links_once && self.nlink > 1 && self.kind != b'd'
    }
}

/// A file, a directory or any other object.
pub struct Entry<'a> {
    pub attributes: Attributes<'a>,
    /// The path's own bytes, without escapes. It is not empty, and holds no NUL.
    pub path: &'a [u8],
    /// This is set for a file that has several names and must count only once.
    pub hard_link: Option<FileId>,
}

impl<'a> Entry<'a> {
    /// See [`split_name`].
    #[inline(always)]
    pub fn parent_and_name(&self) -> (&'a [u8], &'a [u8]) {
        split_name(self.path)
    }

    /// Whether the path is [not the entry's own](SHORTENED).
    #[inline]
    pub fn is_shortened(&self) -> bool {
        self.path.ends_with(SHORTENED)
    }
}

/// The path of the parent directory, with its closing slash, and the entry's own name.
/// The parent is empty for a name in the current directory.
#[inline(always)]
pub fn split_name(mut path: &[u8]) -> (&[u8], &[u8]) {
    // A scan may list its root as `/gpfs/fs1/.` or `/gpfs/fs1/`. Both name `/gpfs/fs1`.
    while let [_, .., b'/'] | [.., b'/', b'.'] = path {
        path = &path[..path.len() - 1];
    }
    let Some(slash) = find_near_end(path, b'/') else { return (&[], path) };
    path.split_at(slash + 1)
}

/// As much of an entry as sums without keys, tags or a selection need.
#[derive(Clone, Copy, Default)]
pub struct SizedEntry<'a> {
    pub parent: &'a [u8],
    pub kb: i64,
    pub size: i64,
    /// Where the next record starts, counted from the first one of the batch.
    pub end: usize,
}

/// Says why a path shows that its record is damaged, if it does. A handler calls it before it prints a path
/// that has unusual bytes, before it starts a line for such a directory, and before it leaves out a path that
/// has a space. Most records need no call.
pub type PathCheck = fn(&[u8]) -> Option<Refusal>;

/// Why an entry cannot be taken.
pub type Refusal = &'static str;
