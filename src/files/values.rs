//! Works out the value of an attribute for an entry. Keys, conditions and tags all get their values here.

use super::entry::Attributes;
use super::field::{Field, Fields};
use super::names::{Database, NameCache};
use crate::dirs::attribute::{AGE_CLASSES, Attribute, SIZE_CLASSES};
use crate::dirs::extension::extension;
use crate::text::time::Timestamp;

/// What one thread needs in order to give values.
pub struct Values {
    /// The fields that the current list has.
    pub fields: Fields,
    /// What ages count from.
    pub now: i64,
    names: NameCache,
    number: itoa::Buffer,
    month: [u8; 7],
    /// Holds an extension in lower case.
    text: Vec<u8>,
}

impl Values {
    pub fn new(fields: Fields, now: i64) -> Values {
        Values {
            fields,
            now,
            names: NameCache::default(),
            number: itoa::Buffer::new(),
            month: [0; 7],
            text: Vec::new(),
        }
    }

    /// The attribute's value, without escapes, for the entry with these attributes and this name.
    #[inline(always)]
    pub fn text<'a>(&'a mut self, attribute: Attribute, of: &'a Attributes, name: &'a [u8]) -> &'a [u8] {
        match attribute {
            Attribute::Age => AGE_CLASSES.name_of(of.age_at(self.now)).as_bytes(),
            Attribute::Ext if of.kind == b'f' => self.lower_case(extension(name)),
            Attribute::Ext => b"",
            Attribute::File => name,
            Attribute::Fileset => of.fileset,
            Attribute::Gid => self.number.format(of.gid).as_bytes(),
            Attribute::Group if self.fields.has(Field::Group) => of.group,
            Attribute::Group => &self.names.get(Database::Groups, of.gid).text,
            Attribute::Modified => self.month(of.modified),
            Attribute::Pool => of.pool,
            Attribute::Size => SIZE_CLASSES.name_of(of.size).as_bytes(),
            Attribute::State => state(of.misc).as_bytes(),
            Attribute::Type => std::slice::from_ref(&of.kind),
            Attribute::Uid => self.number.format(of.uid).as_bytes(),
            Attribute::Used => self.month(of.last_use),
            Attribute::User if self.fields.has(Field::User) => of.user,
            Attribute::User => &self.names.get(Database::Users, of.uid).text,
        }
    }

    /// The uid or gid behind an attribute, if it has one and the list gives it.
    #[inline]
    pub fn id(&self, attribute: Attribute, of: &Attributes) -> Option<u64> {
        match attribute {
            Attribute::Uid | Attribute::User => self.fields.has(Field::Uid).then_some(of.uid),
            Attribute::Gid | Attribute::Group => self.fields.has(Field::Gid).then_some(of.gid),
            _ => None,
        }
    }

    /// Whether the entry's owner is known to have no name.
    pub fn has_no_user(&mut self, of: &Attributes) -> bool {
        if self.fields.has(Field::User) {
            // Whatever listed the files wrote the uid where it found no name.
            return !of.user.is_empty() && of.user.iter().all(u8::is_ascii_digit);
        }
        self.names.get(Database::Users, of.uid).is_unassigned
    }

    #[inline]
    fn lower_case<'a>(&'a mut self, text: &'a [u8]) -> &'a [u8] {
        if !text.iter().any(u8::is_ascii_uppercase) {
            return text;
        }
        self.text.clear();
        self.text.extend(text.iter().map(u8::to_ascii_lowercase));
        &self.text
    }

    /// The month as `YYYY-MM`, or nothing if the time is unknown.
    #[inline]
    fn month(&mut self, time: Timestamp) -> &[u8] {
        let Some(month) = time.month() else { return b"" };
        self.month = month.text();
        &self.month
    }
}

/// Where a file's data is, by the letters of MISC_ATTRIBUTES. `P` means that AFM manages the file, and `u`
/// that all of it is in the cache.
#[inline(always)]
pub fn state(misc: &[u8]) -> &'static str {
    if misc.iter().any(|letter| matches!(letter, b'V' | b'P' | b'M')) {
        state_by_letters(misc)
    } else {
        "resident"
    }
}

/// Letters that give this [`state`].
#[inline]
pub fn letters_of_state(state: &[u8]) -> &'static [u8] {
    match state {
        b"migrated" => b"MV",
        b"premigrated" => b"M",
        b"uncached" => b"P",
        _ => b"_",
    }
}

#[inline(never)]
fn state_by_letters(misc: &[u8]) -> &'static str {
    match [b'V', b'P', b'u', b'M'].map(|letter| misc.contains(&letter)) {
        [true, ..] => "migrated",
        [_, true, false, _] => "uncached",
        [.., true] => "premigrated",
        _ => "resident",
    }
}
