//! The values that a page splits its sums by: owners, ages, kinds of file and storage states.

use bstr::ByteSlice;
use hashbrown::HashMap;
use siphasher::sip::SipHasher;

use crate::dirs::attribute::AGE_CLASSES;
use crate::dirs::path;
use crate::render::markup::legible;
use crate::text::calendar::Month;
use crate::text::escape::excerpt;
use crate::text::units::{DAY, YEAR};

/// A way to split up the sums, and to filter them.
#[derive(Clone, Copy, PartialEq)]
pub enum Facet {
    Owner,
    Age,
    Kind,
    State,
}

impl Facet {
    pub const ALL: [Facet; 4] = [Facet::Owner, Facet::Age, Facet::Kind, Facet::State];

    /// Its name in the script and in URLs.
    pub fn name(self) -> &'static str {
        ["owner", "age", "kind", "state"][self as usize]
    }
}

/// A tag's value is cut to this many characters. A directory's main owner is named however tight the page is.
const LONGEST_VALUE: usize = 256;

/// One value of a facet.
#[derive(Clone)]
pub struct Value {
    /// What stands for it in URLs. A tag's value is its own key. It cannot hold a space, so the keys of
    /// groups such as "rare owners" have one.
    pub key: String,
    pub label: String,
    /// For an owner or an extension, how many others are more important.
    pub rank: usize,
}

impl Value {
    pub fn new(key: &str, label: &str) -> Value {
        let cut = |text: &str| excerpt(text.as_bytes(), LONGEST_VALUE);
        let mut short_key = cut(key);
        if short_key != key {
            short_key += &format!(" {:x}", SipHasher::new().hash(key.as_bytes()));
        }
        Value { key: short_key, label: cut(label), rank: 0 }
    }

    /// `spelled` is the value of the tag, with its escapes.
    pub fn owner(spelled: &[u8]) -> Value {
        match spelled {
            b"" => Value::new("no owner", "(no owner)"),
            _ if spelled.iter().all(u8::is_ascii_digit) => {
                Value::new(&legible(spelled), &format!("uid {}", spelled.as_bstr()))
            }
            _ => Value::new(&legible(spelled), &tag_label(spelled)),
        }
    }

    pub fn extension(spelled: &[u8]) -> Value {
        match spelled {
            b"" => Value::new("no suffix", "(no suffix)"),
            b"core" => Value::new("core", "core dumps"),
            _ => Value::new(&legible(spelled), &format!("*.{}", tag_label(spelled))),
        }
    }
}

/// A tag's value for people: spaces and slashes need no escape here.
pub fn tag_label(spelled: &[u8]) -> String {
    legible(&spelled.replace("\\x20", " ").replace("\\x2f", "/"))
}

/// Gives each distinct text a number, from 0.
#[derive(Default)]
pub struct Numbering {
    numbers: HashMap<Vec<u8>, u32>,
    texts: Vec<Vec<u8>>,
    /// Most lines have the owner and the fileset of the line before.
    last: u32,
}

impl Numbering {
    #[inline]
    pub fn number(&mut self, text: &[u8]) -> u32 {
        if !self.texts.get(self.last as usize).is_some_and(|last| path::equal(last, text)) {
            self.last = *self.numbers.entry_ref(text).or_insert_with(|| {
                self.texts.push(text.to_vec());
                self.texts.len() as u32 - 1
            });
        }
        self.last
    }

    pub fn text(&self, number: u32) -> &[u8] {
        &self.texts[number as usize]
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }
}

/// The owners, filesets and extensions of a whole scan. A page takes from it only those that its lines have.
#[derive(Default)]
pub struct Vocabulary {
    pub owners: Numbering,
    pub filesets: Numbering,
    /// A regular file's kind is the number of its extension.
    pub extensions: Numbering,
}

/// The index on the page of each number of the vocabulary that the page names.
pub struct Indexes {
    pub of_number: HashMap<u32, u32>,
    pub values: Vec<Value>,
    /// The value for all others, if there are any.
    pub rare: Option<u32>,
}

impl Indexes {
    /// Names the first `most` of `ranked`.
    /// The values are in the order of their names, so that ties between them go the same way everywhere.
    pub fn new<'a>(
        ranked: &[u32],
        most: usize,
        name: impl Fn(u32) -> &'a [u8],
        value: fn(&[u8]) -> Value,
        rare: Value,
    ) -> Self {
        let mut named = Vec::from_iter(ranked.iter().copied().take(most).enumerate());
        named.sort_by_key(|&(_, number)| name(number));
        let mut values =
            Vec::from_iter(named.iter().map(|&(rank, number)| Value { rank, ..value(name(number)) }));
        let rare = (ranked.len() > most).then(|| {
            values.push(Value { rank: most, ..rare });
            named.len() as u32
        });
        Indexes { of_number: named.into_iter().map(|(_, number)| number).zip(0..).collect(), values, rare }
    }

    pub fn index(&self, number: u32) -> u32 {
        self.of_number.get(&number).copied().or(self.rare).expect("the ranking has every value")
    }
}

/// The kinds of what is not a regular file.
pub const DIRECTORY_KIND: u32 = u32::MAX;
pub const SPECIAL_KIND: u32 = u32::MAX - 1;

pub const STATES: [(&str, &str); 5] = [
    ("resident", "On disk only"),
    ("premigrated", "On disk and tape"),
    ("migrated", "On tape only"),
    ("uncached", "At another site only"),
    ("no state", "(not known)"),
];
pub const MIGRATED: u8 = 2;

pub fn state_number(value: &[u8]) -> u8 {
    STATES.iter().position(|state| state.0.as_bytes() == value).unwrap_or(STATES.len() - 1) as u8
}

pub fn state_values() -> Vec<Value> {
    STATES.map(|(key, label)| Value::new(key, label)).into()
}

const AGE_LABELS: [&str; 5] =
    ["Under 30 days", "30 to 90 days", "90 days to 1 year", "1 to 3 years", "Over 3 years"];
/// The age classes whose files have not been used for a year.
pub const IDLE_AGES: [u8; 2] = [3, 4];
pub const UNKNOWN_AGE: u8 = 5;

/// The classes of `--by age`, and one more for lines without a month.
pub fn age_values() -> Vec<Value> {
    let known = AGE_CLASSES.names.iter().zip(AGE_LABELS).map(|(key, label)| Value::new(key, label));
    known.chain([Value::new("no age", "(not known)")]).collect()
}

/// The first month of each age class but the oldest.
#[derive(Clone, Copy)]
pub struct AgeStarts(pub [Month; 4]);

impl AgeStarts {
    pub fn at(now: i64) -> AgeStarts {
        AgeStarts(AGE_CLASSES.limits.map(|age| Month::first_newer(age, now)))
    }

    /// The months that an age class holds, in words.
    pub fn months_of(&self, class: usize) -> String {
        let last = class.checked_sub(1).and_then(|newer| self.0.get(newer)).map(|start| Month(start.0 - 1));
        match (self.0.get(class), last) {
            (Some(first), None) => format!("{first} on"),
            (Some(&first), Some(last)) if first >= last => last.to_string(),
            (Some(first), Some(last)) => format!("{first} to {last}"),
            (None, Some(last)) => format!("up to {last}"),
            (None, None) => String::new(),
        }
    }

    pub fn class_of(&self, used: Option<Month>) -> u8 {
        used.map_or(UNKNOWN_AGE, |month| self.0.iter().filter(|&&start| month < start).count() as u8)
    }
}

/// An age that the reader can choose for the list of cold directories.
pub struct ColdAge {
    pub seconds: u64,
    /// As `dirtop --cold` takes it.
    pub key: &'static str,
    pub label: &'static str,
}

impl ColdAge {
    /// The first month that is too recent to be cold.
    pub fn first_warm(&self, now: i64) -> Month {
        Month::first_newer(self.seconds, now)
    }
}

/// In rising order, so that a directory which is cold for one is cold for all before it.
pub const COLD_AGES: [ColdAge; 6] = [
    ColdAge { seconds: 90 * DAY, key: "90d", label: "90 days" },
    ColdAge { seconds: 180 * DAY, key: "180d", label: "180 days" },
    ColdAge { seconds: YEAR, key: "1y", label: "1 year" },
    ColdAge { seconds: 2 * YEAR, key: "2y", label: "2 years" },
    ColdAge { seconds: 3 * YEAR, key: "3y", label: "3 years" },
    ColdAge { seconds: 5 * YEAR, key: "5y", label: "5 years" },
];
/// The index of the one that a page starts with.
pub const USUAL_COLD_AGE: u8 = 2;
