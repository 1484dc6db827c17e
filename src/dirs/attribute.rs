//! The one table of what can be said of a file. It serves `--by`, `--where` and `--tag`, on lists and on dirs.
//!
//! Dirs may also carry tags that are not in the table, such as a site's own `cost=`.

use crate::text::units::{DAY, YEAR};

/// A property of a file that can be a key, a condition or a tag.
/// The variants are in the order of their names, which is the order of the tags on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attribute {
    Age,
    Ext,
    File,
    Fileset,
    Gid,
    Group,
    Modified,
    Pool,
    Size,
    State,
    Type,
    Uid,
    Used,
    User,
}

/// A list has only the attributes of the table, while dirs may carry a tag of any name.
#[derive(Clone, Copy, PartialEq)]
pub enum InputKind {
    List,
    Dirs,
}

/// Something that an attribute can be used for, or that is true of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// `--by` takes it on a list.
    Key,
    /// `--where` takes it on a list.
    Condition,
    /// `gpfs-list2dir --tag` takes it.
    Tag,
    /// `--tag all` includes it.
    UsualTag,
    /// Its values name nobody and nothing, so `diranon` leaves them readable.
    Impersonal,
    /// The empty text is one of its values.
    MayBeEmpty,
}

const TABLE: [(Attribute, &str, &[Role]); 14] = {
    use Role::*;
    [
        (Attribute::Age, "age", &[Key]),
        (Attribute::Ext, "ext", &[Key, Condition, Tag, UsualTag, MayBeEmpty]),
        (Attribute::File, "file", &[Tag, UsualTag, MayBeEmpty]),
        (Attribute::Fileset, "fileset", &[Key, Condition, Tag, UsualTag]),
        (Attribute::Gid, "gid", &[Key, Condition, Tag]),
        (Attribute::Group, "group", &[Key, Condition, Tag, UsualTag]),
        (Attribute::Modified, "modified", &[Key, Tag, Impersonal, MayBeEmpty]),
        (Attribute::Pool, "pool", &[Key, Condition, Tag, UsualTag]),
        (Attribute::Size, "size", &[Key, Tag, Impersonal]),
        (Attribute::State, "state", &[Key, Condition, Tag, UsualTag, Impersonal]),
        (Attribute::Type, "type", &[Key, Condition, Tag, UsualTag, Impersonal]),
        (Attribute::Uid, "uid", &[Key, Condition, Tag]),
        (Attribute::Used, "used", &[Key, Tag, UsualTag, Impersonal, MayBeEmpty]),
        (Attribute::User, "user", &[Key, Condition, Tag, UsualTag]),
    ]
};

impl Attribute {
    pub fn named(name: &[u8]) -> Option<Attribute> {
        TABLE.iter().find(|row| row.1.as_bytes() == name).map(|row| row.0)
    }

    pub const fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn has_role(self, role: Role) -> bool {
        TABLE[self as usize].2.contains(&role)
    }

    /// The attributes that have this role, in the order of their names.
    pub fn with_role(role: Role) -> impl Iterator<Item = Attribute> {
        TABLE.iter().map(|row| row.0).filter(move |attribute| attribute.has_role(role))
    }

    /// The names of the attributes that have this role, for a message.
    pub fn names_with_role(role: Role) -> String {
        Vec::from_iter(Self::with_role(role).map(Attribute::name)).join(", ")
    }

    /// Every value that a condition may ask for, if there are only a few.
    pub fn fixed_values(self) -> Option<&'static [&'static str]> {
        match self {
            Attribute::Type => Some(&["f", "d", "l", "b", "c", "p", "s"]),
            Attribute::State => Some(&["resident", "premigrated", "migrated", "uncached"]),
            Attribute::Size => Some(&SIZE_CLASSES.names),
            _ => None,
        }
    }
}

/// Five ranges of an amount. Their names are numbered, so that they sort in the ranges' order.
pub struct Classes {
    /// The least amount of each range but the first.
    pub limits: [u64; 4],
    pub names: [&'static str; 5],
}

/// The values of `age`, by seconds since the last use.
pub const AGE_CLASSES: Classes = Classes {
    limits: [30 * DAY, 90 * DAY, YEAR, 3 * YEAR],
    names: ["0-under-30d", "1-under-90d", "2-under-1y", "3-under-3y", "4-older"],
};

/// The values of `size`, by bytes of apparent size.
pub const SIZE_CLASSES: Classes = Classes {
    limits: [4 << 10, 64 << 10, 1 << 20, 1 << 30],
    names: ["0-under-4K", "1-under-64K", "2-under-1M", "3-under-1G", "4-larger"],
};

impl Classes {
    /// The name of the range that holds `amount`.
    #[inline]
    pub fn name_of(&self, amount: i64) -> &'static str {
        self.names[self.limits.iter().filter(|&&limit| amount >= limit as i64).count()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_variants_and_of_the_names() {
        assert!(TABLE.iter().enumerate().all(|(at, row)| row.0 as usize == at));
        assert!(TABLE.is_sorted_by_key(|row| row.1));
    }
}
