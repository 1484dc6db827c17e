//! The columns of a table of files: those that Parquet stores, and those that `--columns` can also print.

use super::entry::Attributes;
use super::field::{Field, Fields};
use crate::dirs::attribute::Attribute;
use crate::text::time::Timestamp;

/// The stored columns come first, in the order that they have in a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileColumn {
    Dir,
    Name,
    Type,
    Perm,
    Bytes,
    Kb,
    Uid,
    Gid,
    Nlink,
    Inode,
    Generation,
    Device,
    Snapshot,
    User,
    Group,
    Atime,
    Mtime,
    Btime,
    State,
    Pool,
    Fileset,
    Path,
    Used,
    Scanned,
    Change,
    OldPath,
}

/// The number that stands for a time which the list does not give.
pub const UNKNOWN_TIME: i64 = i64::MIN;

/// Each column, its name, and the fields of which it needs one. A list is read into the first of those.
const TABLE: [(FileColumn, &str, &[Field]); 26] = [
    (FileColumn::Dir, "dir", &[]),
    (FileColumn::Name, "name", &[]),
    (FileColumn::Type, "type", &[Field::Type, Field::Mode]),
    (FileColumn::Perm, "perm", &[Field::Perm, Field::Mode]),
    (FileColumn::Bytes, "bytes", &[Field::Size]),
    (FileColumn::Kb, "kb", &[Field::Kb, Field::Blocks]),
    (FileColumn::Uid, "uid", &[Field::Uid]),
    (FileColumn::Gid, "gid", &[Field::Gid]),
    (FileColumn::Nlink, "nlink", &[Field::Nlink]),
    (FileColumn::Inode, "inode", &[Field::Inode]),
    (FileColumn::Generation, "generation", &[Field::Generation]),
    (FileColumn::Device, "device", &[Field::Device]),
    (FileColumn::Snapshot, "snapshot", &[Field::Snapshot]),
    (FileColumn::User, "user", &[Field::User, Field::Uid]),
    (FileColumn::Group, "group", &[Field::Group, Field::Gid]),
    (FileColumn::Atime, "atime", &[Field::Atime, Field::Adays]),
    (FileColumn::Mtime, "mtime", &[Field::Mtime, Field::Mdays]),
    (FileColumn::Btime, "btime", &[Field::Btime]),
    (FileColumn::State, "state", &[Field::Misc]),
    (FileColumn::Pool, "pool", &[Field::Pool]),
    (FileColumn::Fileset, "fileset", &[Field::Fileset]),
    (FileColumn::Path, "path", &[]),
    (FileColumn::Used, "used", &[Field::Atime, Field::Adays, Field::Mtime, Field::Mdays, Field::Btime]),
    (FileColumn::Scanned, "scanned", &[]),
    (FileColumn::Change, "change", &[]),
    (FileColumn::OldPath, "old_path", &[]),
];

impl FileColumn {
    /// What is printed without `--columns`.
    pub const USUAL: [FileColumn; 5] =
        [FileColumn::Kb, FileColumn::Bytes, FileColumn::Used, FileColumn::User, FileColumn::Path];
    pub const TIMES: [FileColumn; 3] = [FileColumn::Atime, FileColumn::Mtime, FileColumn::Btime];

    pub fn all() -> impl Iterator<Item = FileColumn> {
        TABLE.iter().map(|row| row.0)
    }

    pub fn stored() -> impl Iterator<Item = FileColumn> {
        FileColumn::all().take_while(|&column| column != FileColumn::Path)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// The fields of which the column needs one. There are none for a column that every list gives.
    pub fn sources(self) -> Fields {
        Fields::of(TABLE[self as usize].2)
    }

    /// The field that a stored column is read into.
    pub fn field(self) -> Option<Field> {
        TABLE[self as usize].2.first().copied()
    }

    pub fn is_given_by(self, fields: Fields) -> bool {
        self.sources() == Fields::NONE || fields.has_any(self.sources())
    }

    /// The attribute whose value is this column's text.
    #[inline]
    pub fn attribute(self) -> Option<Attribute> {
        Some(match self {
            FileColumn::Type => Attribute::Type,
            FileColumn::User => Attribute::User,
            FileColumn::Group => Attribute::Group,
            FileColumn::State => Attribute::State,
            FileColumn::Pool => Attribute::Pool,
            FileColumn::Fileset => Attribute::Fileset,
            _ => return None,
        })
    }

    /// The value of a column of numbers. A time is in seconds, and an id keeps its 64 bits.
    #[inline]
    pub fn number(self, of: &Attributes) -> Option<i64> {
        let seconds = |time: Timestamp| time.known_seconds().unwrap_or(UNKNOWN_TIME);
        Some(match self {
            FileColumn::Perm => of.perm.into(),
            FileColumn::Bytes => of.size,
            FileColumn::Kb => of.kb,
            FileColumn::Uid => of.uid as i64,
            FileColumn::Gid => of.gid as i64,
            FileColumn::Nlink => of.nlink as i64,
            FileColumn::Inode => of.inode as i64,
            FileColumn::Generation | FileColumn::Device => of.generation as i64,
            FileColumn::Snapshot => of.snapshot as i64,
            FileColumn::Atime => seconds(of.accessed),
            FileColumn::Mtime => seconds(of.modified),
            FileColumn::Btime => seconds(of.created),
            FileColumn::Used => seconds(of.last_use),
            _ => return None,
        })
    }

    /// The inverse of [`FileColumn::number`].
    #[inline]
    pub fn set_number(self, number: i64, into: &mut Attributes) {
        let mut time = || {
            let time =
                if number == UNKNOWN_TIME { Timestamp::EARLIEST } else { Timestamp::new(number, false) };
            into.last_use = into.last_use.max(time);
            time
        };
        match self {
            FileColumn::Atime => into.accessed = time(),
            FileColumn::Mtime => into.modified = time(),
            FileColumn::Btime => into.created = time(),
            FileColumn::Perm => into.perm = number as u16 & 0o7777,
            FileColumn::Bytes => into.size = number,
            FileColumn::Kb => into.kb = number,
            FileColumn::Uid => into.uid = number as u64,
            FileColumn::Gid => into.gid = number as u64,
            FileColumn::Nlink => into.nlink = number as u64,
            FileColumn::Inode => into.inode = number as u64,
            FileColumn::Generation | FileColumn::Device => into.generation = number as u64,
            FileColumn::Snapshot => into.snapshot = number as u64,
            _ => {}
        }
    }

    /// Stores the text of a column that has an [`attribute`](Column::attribute).
    #[inline]
    pub fn set_text<'a>(self, text: &'a [u8], into: &mut Attributes<'a>) {
        match self {
            FileColumn::Type => into.kind = text.first().copied().unwrap_or(b'?'),
            FileColumn::User => into.user = text,
            FileColumn::Group => into.group = text,
            FileColumn::State => into.misc = super::values::letters_of_state(text),
            FileColumn::Pool => into.pool = text,
            FileColumn::Fileset => into.fileset = text,
            _ => {}
        }
    }

    pub fn holds_numbers(self) -> bool {
        self.number(&Attributes::UNKNOWN).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_variants() {
        assert!(FileColumn::all().enumerate().all(|(at, column)| column as usize == at));
    }
}
