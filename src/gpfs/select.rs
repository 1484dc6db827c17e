//! Which records count: `--older`, `--newer`, `--smaller`, `--larger` and `--where`.

use bstr::ByteSlice;

use super::attributes::{Attributes, Field, Need, TIMES};
use super::names::{Database, Names};
use crate::filter::escape::quote;
use crate::filter::{Error, Result, digits};

/// The bounds are seconds of age and bytes of apparent size.
#[derive(Default)]
pub struct Selection {
    older: Option<u64>,
    newer: Option<u64>,
    larger: Option<u64>,
    smaller: Option<u64>,
    conditions: Vec<Condition>,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    User,
    Uid,
    Group,
    Gid,
    Fileset,
    Pool,
    Type,
    State,
}

const SUBJECTS: [(&str, Subject, &[Field]); 8] = [
    ("user", Subject::User, &[Field::Uid]),
    ("uid", Subject::Uid, &[Field::Uid]),
    ("group", Subject::Group, &[Field::Gid]),
    ("gid", Subject::Gid, &[Field::Gid]),
    ("fileset", Subject::Fileset, &[Field::Fileset]),
    ("pool", Subject::Pool, &[Field::Pool]),
    ("type", Subject::Type, &[Field::Mode]),
    ("state", Subject::State, &[Field::Misc]),
];

/// The subject is one of the values; or, negated, none of them.
struct Condition {
    subject: Subject,
    is_negated: bool,
    values: Vec<Value>,
}

struct Value {
    text: Vec<u8>,
    id: Option<u64>,
}

// A bound that is given twice keeps the stricter value: all conditions must hold.
impl Selection {
    pub fn older_than(&mut self, seconds: u64) {
        self.older = self.older.max(Some(seconds));
    }

    pub fn newer_than(&mut self, seconds: u64) {
        self.newer = Some(seconds.min(self.newer.unwrap_or(u64::MAX)));
    }

    pub fn larger_than(&mut self, bytes: u64) {
        self.larger = self.larger.max(Some(bytes));
    }

    pub fn smaller_than(&mut self, bytes: u64) {
        self.smaller = Some(bytes.min(self.smaller.unwrap_or(u64::MAX)));
    }

    /// Adds `FIELD=VALUE` or `FIELD!=VALUE`.
    pub fn add_condition(&mut self, condition: &[u8]) -> Result<()> {
        let wrong = |wanted: &str| Error::Usage(format!("--where {}: {wanted}", quote(condition)));
        let (name, text) =
            condition.split_once_str("=").ok_or_else(|| wrong("wanted FIELD=VALUE or FIELD!=VALUE"))?;
        let (name, is_negated) = name.strip_suffix(b"!").map_or((name, false), |name| (name, true));
        let Some(&(_, subject, _)) = SUBJECTS.iter().find(|(known, ..)| known.as_bytes() == name) else {
            return Err(wrong(&format!("the fields are {}", SUBJECTS.map(|(name, ..)| name).join(", "))));
        };
        let value = Value { text: text.to_vec(), id: digits::parse(text) };
        match (subject, text) {
            (_, b"") => return Err(wrong("the value is missing")),
            (Subject::Uid | Subject::Gid, _) if value.id.is_none() => {
                return Err(wrong("an id is a whole number"));
            }
            (Subject::Type, b"f" | b"d" | b"l")
            | (Subject::State, b"resident" | b"premigrated" | b"migrated") => {}
            (Subject::Type, _) => return Err(wrong("the types are f, d and l")),
            (Subject::State, _) => return Err(wrong("the states are resident, premigrated and migrated")),
            _ => {}
        }
        match self
            .conditions
            .iter_mut()
            .find(|other| other.subject == subject && other.is_negated == is_negated)
        {
            Some(same) => same.values.push(value),
            None => self.conditions.push(Condition { subject, is_negated, values: vec![value] }),
        }
        Ok(())
    }

    /// Empty if every record counts.
    pub(super) fn needs(&self) -> impl Iterator<Item = Need> {
        let size: &[Field] = &[Field::Size];
        let bounds = [
            (self.older, "--older", TIMES),
            (self.newer, "--newer", TIMES),
            (self.larger, "--larger", size),
            (self.smaller, "--smaller", size),
        ];
        let of_bounds = bounds
            .into_iter()
            .filter_map(|(bound, option, any_of)| bound.map(|_| Need { option: option.into(), any_of }));
        of_bounds.chain(self.conditions.iter().map(|condition| {
            let (name, _, any_of) = SUBJECTS[condition.subject as usize];
            Need { option: format!("--where {name}"), any_of }
        }))
    }

    #[inline]
    pub(super) fn keeps(&self, attributes: &Attributes, now: i64, names: &mut Names) -> bool {
        let is_within = |amount: i128, least: Option<u64>, limit: Option<u64>| {
            least.is_none_or(|least| amount >= least.into())
                && limit.is_none_or(|limit| amount < limit.into())
        };
        is_within(i128::from(now) - i128::from(attributes.last_use), self.older, self.newer)
            && is_within(attributes.size.into(), self.larger, self.smaller)
            && self
                .conditions
                .iter()
                .all(|condition| condition.matches(attributes, names) != condition.is_negated)
    }
}

impl Condition {
    fn matches(&self, attributes: &Attributes, names: &mut Names) -> bool {
        let has_text = |text: &[u8]| self.values.iter().any(|value| value.text == text);
        let has_id = |id: u64| self.values.iter().any(|value| value.id == Some(id));
        match self.subject {
            Subject::User => has_id(attributes.uid) || has_text(names.of(Database::Users, attributes.uid)),
            Subject::Group => has_id(attributes.gid) || has_text(names.of(Database::Groups, attributes.gid)),
            Subject::Uid => has_id(attributes.uid),
            Subject::Gid => has_id(attributes.gid),
            Subject::Fileset => has_text(attributes.fileset),
            Subject::Pool => has_text(attributes.pool),
            Subject::Type => has_text(&[if attributes.kind == b'-' { b'f' } else { attributes.kind }]),
            Subject::State if attributes.misc.contains(&b'V') => has_text(b"migrated"),
            Subject::State if attributes.misc.contains(&b'M') => has_text(b"premigrated"),
            Subject::State => has_text(b"resident"),
        }
    }
}
