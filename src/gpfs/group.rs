//! `--by`: the keys that go before a record's path.

use bstr::ByteSlice;

use super::attributes::{Attributes, Field, Need, TIMES};
use super::names::{Database, Names};
use crate::dirs::path::push_key;
use crate::filter::escape::quote;
use crate::filter::units::{DAY, YEAR};
use crate::filter::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Key {
    User,
    Group,
    Uid,
    Gid,
    Fileset,
    Pool,
    Age,
    Size,
}

const KEYS: [(&str, Key, &[Field]); 8] = [
    ("user", Key::User, &[Field::Uid]),
    ("group", Key::Group, &[Field::Gid]),
    ("uid", Key::Uid, &[Field::Uid]),
    ("gid", Key::Gid, &[Field::Gid]),
    ("fileset", Key::Fileset, &[Field::Fileset]),
    ("pool", Key::Pool, &[Field::Pool]),
    ("age", Key::Age, TIMES),
    ("size", Key::Size, &[Field::Size]),
];

/// The limits between the classes, and their names, which are numbered so that they sort in order.
type Classes = ([u64; 4], [&'static str; 5]);
const AGES: Classes = (
    [30 * DAY, 90 * DAY, YEAR, 3 * YEAR],
    ["0-under-30d", "1-under-90d", "2-under-1y", "3-under-3y", "4-older"],
);
const SIZES: Classes = (
    [4 << 10, 64 << 10, 1 << 20, 1 << 30],
    ["0-under-4K", "1-under-64K", "2-under-1M", "3-under-1G", "4-larger"],
);

#[derive(Default)]
pub struct Grouping(Vec<Key>);

impl Grouping {
    /// Adds `KEY[,KEY]`.
    pub fn add(&mut self, list: &[u8]) -> Result<()> {
        for name in list.split_str(",") {
            let Some(&(name, key, _)) = KEYS.iter().find(|(known, ..)| known.as_bytes() == name) else {
                let known = KEYS.map(|(name, ..)| name).join(", ");
                return Err(Error::Usage(format!("--by takes {known}, not {}", quote(name))));
            };
            if self.0.contains(&key) {
                return Err(Error::Usage(format!("--by has {name} twice")));
            }
            self.0.push(key);
        }
        Ok(())
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = Need> {
        self.0
            .iter()
            .map(|&key| KEYS[key as usize])
            .map(|(name, _, any_of)| Need { option: format!("--by {name}"), any_of })
    }

    #[inline]
    pub(super) fn push_keys(&self, out: &mut Vec<u8>, attributes: &Attributes, now: i64, names: &mut Names) {
        let mut number = itoa::Buffer::new();
        for key in &self.0 {
            let raw = match key {
                Key::User => names.of(Database::Users, attributes.uid),
                Key::Group => names.of(Database::Groups, attributes.gid),
                Key::Uid => number.format(attributes.uid).as_bytes(),
                Key::Gid => number.format(attributes.gid).as_bytes(),
                Key::Fileset => attributes.fileset,
                Key::Pool => attributes.pool,
                Key::Age => class_of(now.saturating_sub(attributes.last_use), &AGES),
                Key::Size => class_of(attributes.size, &SIZES),
            };
            push_key(out, raw);
        }
    }
}

fn class_of(amount: i64, (limits, names): &Classes) -> &'static [u8] {
    names[limits.iter().filter(|&&limit| amount >= limit as i64).count()].as_bytes()
}
