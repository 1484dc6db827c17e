//! The fields that a list can have, and which of them an option needs.

use crate::dirs::attribute::Attribute;

/// One column of a list, as a template names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Size,
    Kb,
    Blocks,
    Mode,
    Type,
    Perm,
    Nlink,
    Inode,
    Uid,
    Gid,
    User,
    Group,
    Atime,
    Mtime,
    Btime,
    Ctime,
    Adays,
    Mdays,
    Fileset,
    Pool,
    Misc,
    Skip,
    Generation,
    Device,
    Snapshot,
}

impl Field {
    /// Every field and its name, in the order of the variants. A template can name those up to `_`.
    pub const NAMED: [(&str, Field); 25] = [
        ("size", Field::Size),
        ("kb", Field::Kb),
        ("blocks", Field::Blocks),
        ("mode", Field::Mode),
        ("type", Field::Type),
        ("perm", Field::Perm),
        ("nlink", Field::Nlink),
        ("inode", Field::Inode),
        ("uid", Field::Uid),
        ("gid", Field::Gid),
        ("user", Field::User),
        ("group", Field::Group),
        ("atime", Field::Atime),
        ("mtime", Field::Mtime),
        ("btime", Field::Btime),
        ("ctime", Field::Ctime),
        ("adays", Field::Adays),
        ("mdays", Field::Mdays),
        ("fileset", Field::Fileset),
        ("pool", Field::Pool),
        ("misc", Field::Misc),
        ("_", Field::Skip),
        ("generation", Field::Generation),
        ("device", Field::Device),
        ("snapshot", Field::Snapshot),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

/// A set of fields.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Fields(u32);

impl Fields {
    pub const NONE: Fields = Fields(0);
    pub const ALLOCATED: Fields = Fields::of(&[Field::Kb, Field::Blocks]);
    pub const SIZES: Fields = Fields::of(&[Field::Size]).with(Fields::ALLOCATED);
    pub const TYPE: Fields = Fields::of(&[Field::Mode, Field::Type]);
    pub const PERMISSIONS: Fields = Fields::of(&[Field::Mode, Field::Perm]);
    /// What the three numbers that start a record can be.
    pub const IDENTITY: Fields =
        Fields::of(&[Field::Inode, Field::Generation, Field::Device, Field::Snapshot]);
    pub const OWNER: Fields = Fields::of(&[Field::Uid, Field::User]);
    pub const ACCESSED: Fields = Fields::of(&[Field::Atime, Field::Adays]);
    pub const MODIFIED: Fields = Fields::of(&[Field::Mtime, Field::Mdays]);
    /// The times that count as a use. A change of ctime is none: `chown` or a migration causes it.
    pub const USES: Fields = Fields::ACCESSED.with(Fields::MODIFIED).with(Fields::of(&[Field::Btime]));

    pub const fn of(fields: &[Field]) -> Fields {
        match fields {
            [] => Fields::NONE,
            [first, rest @ ..] => Fields(1 << *first as u32).with(Fields::of(rest)),
        }
    }

    /// The fields from which an attribute can be worked out. Any one of them is enough.
    /// The set is empty for an attribute that comes from the path.
    #[inline]
    pub fn giving(attribute: Attribute) -> Fields {
        match attribute {
            Attribute::Age | Attribute::Used => Fields::USES,
            Attribute::Ext => Fields::NONE,
            Attribute::File => Fields::SIZES,
            Attribute::Fileset => Fields::of(&[Field::Fileset]),
            Attribute::Gid => Fields::of(&[Field::Gid]),
            Attribute::Group => Fields::of(&[Field::Gid, Field::Group]),
            Attribute::Modified => Fields::MODIFIED,
            Attribute::Pool => Fields::of(&[Field::Pool]),
            Attribute::Size => Fields::of(&[Field::Size]),
            Attribute::State => Fields::of(&[Field::Misc]),
            Attribute::Type => Fields::TYPE,
            Attribute::Uid => Fields::of(&[Field::Uid]),
            Attribute::User => Fields::OWNER,
        }
    }

    /// The fields that must be read for an attribute, if the list has them.
    pub fn read_for(attribute: Attribute) -> Fields {
        let is_of_regular_files = matches!(attribute, Attribute::Ext | Attribute::File);
        Fields::giving(attribute).with(if is_of_regular_files { Fields::TYPE } else { Fields::NONE })
    }

    pub const fn with(self, others: Fields) -> Fields {
        Fields(self.0 | others.0)
    }

    pub fn within(self, others: Fields) -> Fields {
        Fields(self.0 & others.0)
    }

    pub fn without(self, others: Fields) -> Fields {
        Fields(self.0 & !others.0)
    }

    #[inline]
    pub fn has(self, field: Field) -> bool {
        self.0 & 1 << field as u32 != 0
    }

    #[inline]
    pub fn has_any(self, others: Fields) -> bool {
        self.0 & others.0 != 0
    }

    /// Whether a list with these fields gives the attribute.
    #[inline]
    pub fn give(self, attribute: Attribute) -> bool {
        let sources = Fields::giving(attribute);
        sources == Fields::NONE || self.has_any(sources)
    }

    pub fn iter(self) -> impl Iterator<Item = Field> {
        Field::NAMED.into_iter().map(|(_, field)| field).filter(move |&field| self.has(field))
    }
}

/// An option that cannot work without one of some fields.
pub struct Need {
    /// The option, as a message shows it.
    pub option: String,
    /// This set is never empty.
    pub any_of: Fields,
}

impl Need {
    pub fn new(option: &str, any_of: Fields) -> Need {
        Need { option: option.into(), any_of }
    }

    /// What `flag` needs in order to use an attribute, if it needs anything.
    pub fn for_attribute(flag: &str, attribute: Attribute) -> Option<Need> {
        let any_of = Fields::giving(attribute);
        (any_of != Fields::NONE).then(|| Need { option: format!("{flag} {}", attribute.name()), any_of })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_are_in_the_order_of_the_variants() {
        assert!(Field::NAMED.iter().enumerate().all(|(at, &(_, field))| field as usize == at));
    }
}
