//! Which records count: `--older`, `--newer`, `--smaller`, `--larger` and `--where`.

use bstr::ByteSlice;

use super::attributes::{Attributes, Field, Need, TIMES};
use super::names::{Database, Names};
use crate::filter::escape::quote;
use crate::filter::{Error, Report, Result, digits};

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
    is_seen: bool,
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
        let value = Value { text: text.to_vec(), id: digits::parse(text), is_seen: false };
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
    pub(super) fn keeps(&mut self, attributes: &Attributes, now: i64, names: &mut Names) -> bool {
        let is_within = |amount: i128, least: Option<u64>, limit: Option<u64>| {
            least.is_none_or(|least| amount >= least.into())
                && limit.is_none_or(|limit| amount < limit.into())
        };
        let mut is_kept =
            is_within(i128::from(now) - i128::from(attributes.last_use), self.older, self.newer)
                && is_within(attributes.size.into(), self.larger, self.smaller);
        // Every condition sees every record, so that it can tell which values never occur.
        for condition in &mut self.conditions {
            is_kept &= condition.matches(attributes, names) != condition.is_negated;
        }
        is_kept
    }

    /// After `!=`, or beside a right value, a misspelt one would pass unnoticed.
    pub(super) fn note_unseen_values(&self, report: &Report) {
        let is_free_text =
            |condition: &&Condition| !matches!(condition.subject, Subject::Type | Subject::State);
        for Condition { subject, values, .. } in self.conditions.iter().filter(is_free_text) {
            for Value { text, .. } in values.iter().filter(|value| !value.is_seen) {
                report.note(format_args!(
                    "no record has the {} {}",
                    SUBJECTS[*subject as usize].0,
                    quote(text)
                ));
            }
        }
    }
}

impl Condition {
    fn matches(&mut self, attributes: &Attributes, names: &mut Names) -> bool {
        let kind = [if attributes.kind == b'-' { b'f' } else { attributes.kind }];
        let (id, text): (Option<u64>, &[u8]) = match self.subject {
            Subject::User => (Some(attributes.uid), names.of(Database::Users, attributes.uid)),
            Subject::Group => (Some(attributes.gid), names.of(Database::Groups, attributes.gid)),
            Subject::Uid => (Some(attributes.uid), b""),
            Subject::Gid => (Some(attributes.gid), b""),
            Subject::Fileset => (None, attributes.fileset),
            Subject::Pool => (None, attributes.pool),
            Subject::Type => (None, &kind),
            Subject::State if attributes.misc.contains(&b'V') => (None, b"migrated"),
            Subject::State if attributes.misc.contains(&b'M') => (None, b"premigrated"),
            Subject::State => (None, b"resident"),
        };
        let mut has_match = false;
        for value in
            self.values.iter_mut().filter(|value| value.text == text || (id.is_some() && value.id == id))
        {
            (value.is_seen, has_match) = (true, true);
        }
        has_match
    }
}
