//! The columns of a table of files: those that Parquet stores, and those that `--columns` can also print.

use super::entry::Attributes;
use super::field::{Field, Fields};
use crate::dirs::attribute::Attribute;
use crate::text::time::Timestamp;

/// The stored columns come first, in the order that they have in a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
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
const TABLE: [(Column, &str, &[Field]); 26] = [
    (Column::Dir, "dir", &[]),
    (Column::Name, "name", &[]),
    (Column::Type, "type", &[Field::Type, Field::Mode]),
    (Column::Perm, "perm", &[Field::Perm, Field::Mode]),
    (Column::Bytes, "bytes", &[Field::Size]),
    (Column::Kb, "kb", &[Field::Kb, Field::Blocks]),
    (Column::Uid, "uid", &[Field::Uid]),
    (Column::Gid, "gid", &[Field::Gid]),
    (Column::Nlink, "nlink", &[Field::Nlink]),
    (Column::Inode, "inode", &[Field::Inode]),
    (Column::Generation, "generation", &[Field::Generation]),
    (Column::Device, "device", &[Field::Device]),
    (Column::Snapshot, "snapshot", &[Field::Snapshot]),
    (Column::User, "user", &[Field::User, Field::Uid]),
    (Column::Group, "group", &[Field::Group, Field::Gid]),
    (Column::Atime, "atime", &[Field::Atime, Field::Adays]),
    (Column::Mtime, "mtime", &[Field::Mtime, Field::Mdays]),
    (Column::Btime, "btime", &[Field::Btime]),
    (Column::State, "state", &[Field::Misc]),
    (Column::Pool, "pool", &[Field::Pool]),
    (Column::Fileset, "fileset", &[Field::Fileset]),
    (Column::Path, "path", &[]),
    (Column::Used, "used", &[Field::Atime, Field::Adays, Field::Mtime, Field::Mdays, Field::Btime]),
    (Column::Scanned, "scanned", &[]),
    (Column::Change, "change", &[]),
    (Column::OldPath, "old_path", &[]),
];

impl Column {
    /// What is printed without `--columns`.
    pub const USUAL: [Column; 5] = [Column::Kb, Column::Bytes, Column::Used, Column::User, Column::Path];
    pub const TIMES: [Column; 3] = [Column::Atime, Column::Mtime, Column::Btime];

    pub fn all() -> impl Iterator<Item = Column> {
        TABLE.iter().map(|row| row.0)
    }

    pub fn stored() -> impl Iterator<Item = Column> {
        Column::all().take_while(|&column| column != Column::Path)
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
            Column::Type => Attribute::Type,
            Column::User => Attribute::User,
            Column::Group => Attribute::Group,
            Column::State => Attribute::State,
            Column::Pool => Attribute::Pool,
            Column::Fileset => Attribute::Fileset,
            _ => return None,
        })
    }

    /// The value of a column of numbers. A time is in seconds, and an id keeps its 64 bits.
    #[inline]
    pub fn number(self, of: &Attributes) -> Option<i64> {
        let seconds = |time: Timestamp| time.known_seconds().unwrap_or(UNKNOWN_TIME);
        Some(match self {
            Column::Perm => of.perm.into(),
            Column::Bytes => of.size,
            Column::Kb => of.kb,
            Column::Uid => of.uid as i64,
            Column::Gid => of.gid as i64,
            Column::Nlink => of.nlink as i64,
            Column::Inode => of.inode as i64,
            Column::Generation | Column::Device => of.generation as i64,
            Column::Snapshot => of.snapshot as i64,
            Column::Atime => seconds(of.accessed),
            Column::Mtime => seconds(of.modified),
            Column::Btime => seconds(of.created),
            Column::Used => seconds(of.last_use),
            _ => return None,
        })
    }

    /// The inverse of [`Column::number`].
    #[inline]
    pub fn set_number(self, number: i64, into: &mut Attributes) {
        let mut time = || {
            let time =
                if number == UNKNOWN_TIME { Timestamp::EARLIEST } else { Timestamp::new(number, false) };
            into.last_use = into.last_use.max(time);
            time
        };
        match self {
            Column::Atime => into.accessed = time(),
            Column::Mtime => into.modified = time(),
            Column::Btime => into.created = time(),
            Column::Perm => into.perm = number as u16 & 0o7777,
            Column::Bytes => into.size = number,
            Column::Kb => into.kb = number,
            Column::Uid => into.uid = number as u64,
            Column::Gid => into.gid = number as u64,
            Column::Nlink => into.nlink = number as u64,
            Column::Inode => into.inode = number as u64,
            Column::Generation | Column::Device => into.generation = number as u64,
            Column::Snapshot => into.snapshot = number as u64,
            _ => {}
        }
    }

    /// Stores the text of a column that has an [`attribute`](Column::attribute).
    #[inline]
    pub fn set_text<'a>(self, text: &'a [u8], into: &mut Attributes<'a>) {
        match self {
            Column::Type => into.kind = text.first().copied().unwrap_or(b'?'),
            Column::User => into.user = text,
            Column::Group => into.group = text,
            Column::State => into.misc = super::values::letters_of_state(text),
            Column::Pool => into.pool = text,
            Column::Fileset => into.fileset = text,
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
        assert!(Column::all().enumerate().all(|(at, column)| column as usize == at));
    }
}
