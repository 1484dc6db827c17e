//! The distinct sets of tags in a scan. There are far fewer of them than lines, so whatever the index needs to
//! know of a line's tags is worked out once for each set.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::summaries::{COARSE_TAGS, Summariser};
use crate::dirs::last_use::LastUse;
use crate::dirs::tags;
use crate::filter::calendar::Month;

/// A tag's values are listed up to this many bytes, so that a reader can tell that one never occurs.
const MOST_BYTES_OF_VALUES: usize = 8 << 20;

#[derive(Clone, Copy)]
pub struct SetFacts {
    pub coarse_number: u32,
    pub last_use: LastUse,
    pub is_regular_file: bool,
    /// It is false if a question about ages would call the line damaged.
    pub is_well_formed: bool,
}

#[derive(Default)]
pub struct TagSets {
    pub coarse: Summariser,
    pub fine: Summariser,
    /// Whether the two views have differed so far.
    pub has_fine_tags: bool,
    pub has_directory_entries: bool,
    /// In step with the numbers of the fine view.
    facts: Vec<SetFacts>,
    /// Each tag's values, and how many bytes they have.
    values: BTreeMap<Vec<u8>, (HashSet<Vec<u8>>, usize)>,
}

impl TagSets {
    /// The number in the fine view of a set that does not have `file`.
    #[inline]
    pub fn number_of(&mut self, set: &[u8]) -> u32 {
        self.fine.known_number_of(set).unwrap_or_else(|| self.learn(set))
    }

    #[inline]
    pub fn facts(&self, number: u32) -> SetFacts {
        self.facts[number as usize]
    }

    #[cold]
    fn learn(&mut self, set: &[u8]) -> u32 {
        if self.fine.is_full() {
            self.fine.start_again();
            self.facts.clear();
            // This can be done only now, because the facts hold numbers of the coarse view.
            if self.coarse.is_full() {
                self.coarse.start_again();
            }
        }
        let mut coarse_set = Vec::new();
        for (name, value) in tags::words(set) {
            if COARSE_TAGS.iter().any(|coarse| coarse.as_bytes() == name) {
                tags::push_spelled_word(&mut coarse_set, name, value);
            }
            self.note_value(name, value);
        }
        let (kind, used) = (tags::value_of(set, "type"), tags::value_of(set, "used").unwrap_or_default());
        self.has_fine_tags |= coarse_set.len() < set.len();
        self.has_directory_entries |= kind == Some(b"d");
        self.facts.push(SetFacts {
            coarse_number: self.coarse.number_of(&coarse_set),
            last_use: LastUse::of_line(set),
            is_regular_file: kind == Some(b"f"),
            is_well_formed: used.is_empty() || Month::parse(used).is_some(),
        });
        self.fine.number_of(set)
    }

    fn note_value(&mut self, name: &[u8], value: &[u8]) {
        let (values, bytes) = match self.values.get_mut(name) {
            Some(known) => known,
            None => self.values.entry(name.to_vec()).or_default(),
        };
        if *bytes <= MOST_BYTES_OF_VALUES && !values.contains(value) {
            values.insert(value.to_vec());
            *bytes += value.len() + 1;
        }
    }

    /// Each tag whose values are few enough, and those values in order, one to a line.
    pub fn lists_of_values(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.values.iter().filter(|(_, (_, bytes))| *bytes <= MOST_BYTES_OF_VALUES).map(
            |(name, (values, _))| {
                let mut lines = Vec::from_iter(values.iter().map(|value| [value, &b"\n"[..]].concat()));
                lines.sort_unstable();
                (String::from_utf8_lossy(name).into(), lines.concat())
            },
        )
    }
}
