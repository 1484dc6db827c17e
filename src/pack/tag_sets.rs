//! The distinct sets of tags in a scan. There are far fewer of them than lines, so whatever the index needs to
//! know of a line's tags is worked out once for each set.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::summaries::{ByView, COARSE_TAGS, Row, Span, Summariser, View};
use crate::dirs::last_use::LastUse;
use crate::dirs::{Sums, tags};

/// A tag's values are listed up to this many bytes, so that a reader can tell that one never occurs.
const MOST_BYTES_OF_VALUES: usize = 8 << 20;

/// What follows from a set's coarse tags.
#[derive(Clone, Copy)]
pub struct SetFacts {
    brief_number: u32,
    /// The month of `used`, whatever the type.
    used: LastUse,
    pub last_use: LastUse,
    pub is_regular_file: bool,
    /// False if a question about ages would call the line damaged.
    pub is_well_formed: bool,
}

struct FineSet {
    coarse_number: u32,
    brief_number: u32,
    /// How many lines have had this set.
    lines: u64,
}

#[derive(Default)]
pub struct TagSets {
    pub views: ByView<Summariser>,
    /// Whether the coarse view and the fine one have differed so far.
    pub has_fine_tags: bool,
    pub has_directory_entries: bool,
    /// Indexed by a set's number in the fine view.
    fine_sets: Vec<FineSet>,
    /// Indexed by a set's number in the coarse view.
    facts: Vec<SetFacts>,
    /// How many lines of the sets that were forgotten had each tag.
    lines_by_tag: BTreeMap<Vec<u8>, u64>,
    /// Each tag's values, and how many bytes they have.
    values: BTreeMap<Vec<u8>, (HashSet<Vec<u8>>, usize)>,
}

fn is_coarse(name: &[u8]) -> bool {
    COARSE_TAGS.iter().any(|coarse| coarse.as_bytes() == name)
}

fn without_month(set: &[u8]) -> Vec<u8> {
    let mut brief = Vec::with_capacity(set.len());
    for (name, value) in tags::words(set) {
        tags::push_spelled_word(&mut brief, name, if name == b"used" { b"" } else { value });
    }
    brief
}

impl TagSets {
    /// The number in the fine view of a set that has been met before.
    #[inline]
    pub fn known_number_of(&self, set: &[u8]) -> Option<u32> {
        self.views[View::Fine as usize].known_number_of(set)
    }

    /// The number in the fine view of a set that does not have `file`.
    pub fn number_of(&mut self, set: &[u8]) -> u32 {
        self.known_number_of(set).unwrap_or_else(|| self.learn(set))
    }

    /// Adds a line to each view of the innermost open directory.
    #[inline]
    pub fn add_line(&mut self, spans: &mut ByView<Span>, fine_number: u32, sums: &Sums) -> SetFacts {
        let FineSet { coarse_number, brief_number, lines } = &mut self.fine_sets[fine_number as usize];
        *lines += 1;
        let facts = self.facts[*coarse_number as usize];
        let undated = LastUse::NoFiles;
        let rows = [
            (facts.brief_number, facts.used),
            (*coarse_number, undated),
            (*brief_number, facts.used),
            (fine_number, undated),
        ];
        for ((view, span), (set, latest)) in self.views.iter_mut().zip(spans).zip(rows) {
            view.add(span, Row { set, latest, sums: *sums });
        }
        facts
    }

    fn learn(&mut self, set: &[u8]) -> u32 {
        if self.views[View::Fine as usize].is_full() {
            self.forget();
        }
        let mut coarse_set = Vec::with_capacity(set.len());
        for (name, value) in tags::words(set) {
            if is_coarse(name) {
                tags::push_spelled_word(&mut coarse_set, name, value);
            } else {
                self.note_value(name, value);
            }
        }
        self.has_fine_tags |= coarse_set.len() < set.len();
        let coarse_number = self.views[View::Coarse as usize].number_of(&coarse_set);
        if coarse_number as usize == self.facts.len() {
            self.learn_coarse(&coarse_set);
        }
        let brief_number = self.views[View::BriefFine as usize].number_of(&without_month(set));
        self.fine_sets.push(FineSet { coarse_number, brief_number, lines: 0 });
        self.views[View::Fine as usize].number_of(set)
    }

    fn learn_coarse(&mut self, set: &[u8]) {
        tags::words(set).for_each(|(name, value)| self.note_value(name, value));
        let (kind, used) = (tags::value_of(set, "type"), tags::value_of(set, "used"));
        let month = LastUse::of(None, used);
        self.has_directory_entries |= kind == Some(b"d");
        self.facts.push(SetFacts {
            brief_number: self.views[View::BriefCoarse as usize].number_of(&without_month(set)),
            used: month,
            last_use: LastUse::of(kind, used),
            is_regular_file: kind == Some(b"f"),
            is_well_formed: month != LastUse::Unknown || used.is_none_or(<[u8]>::is_empty),
        });
    }

    /// Bounds the memory. A view can start again only together with the finer ones, which hold its numbers.
    #[cold]
    fn forget(&mut self) {
        self.count_lines();
        self.fine_sets.clear();
        let [brief, coarse, brief_fine, fine] = &mut self.views;
        fine.start_again();
        if brief_fine.is_half_full() {
            brief_fine.start_again();
        }
        if coarse.is_half_full() {
            coarse.start_again();
            self.facts.clear();
            if brief.is_half_full() {
                brief.start_again();
            }
        }
    }

    fn count_lines(&mut self) {
        for (set, FineSet { lines, .. }) in
            self.views[View::Fine as usize].sets().iter().zip(&mut self.fine_sets)
        {
            for (name, _) in tags::words(set) {
                match self.lines_by_tag.get_mut(name) {
                    Some(count) => *count += *lines,
                    None => drop(self.lines_by_tag.insert(name.into(), *lines)),
                }
            }
            *lines = 0;
        }
    }

    /// Each tag but `file`, and how many lines have it.
    pub fn lines_by_tag(&mut self) -> impl Iterator<Item = (String, u64)> {
        self.count_lines();
        self.lines_by_tag.iter().map(|(name, &lines)| (String::from_utf8_lossy(name).into(), lines))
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
