//! The distinct sets of tags in a scan. A line's tags are a coarse set, a fine one, a month and perhaps a file's name.
//! There are far fewer sets than lines, so whatever the index needs to know of them is worked out once.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::container::{BlockKind, BlockWriter};
use super::head::Head;
use super::summaries::{SummaryKey, Used, is_coarse};
use crate::cli::Result;
use crate::dirs::{LineTags, tags};
use crate::text::calendar::Month;

/// A tag's values are listed up to this many bytes, so that a reader can tell that one never occurs.
const MOST_BYTES_OF_VALUES: usize = 8 << 20;

/// Bounds the memory of a dictionary. A subtree with a later set has no summary in the views that need it.
const MOST_BYTES_OF_SETS: usize = 150 << 20;
const BYTES_BESIDE_A_SET: usize = 64;

/// Sets are numbered as they are met, so a question about one subtree needs few of the blocks.
pub const SETS_PER_BLOCK: usize = 512;

/// The sets of one kind, coarse or fine.
#[derive(Default)]
struct SetDictionary {
    numbers: HashMap<Box<[u8]>, u32>,
    /// How many lines have had each set.
    lines: Vec<u64>,
    bytes: usize,
    /// The set of the line in hand.
    text: Vec<u8>,
}

/// What a coarse set says to the rules of coldness.
#[derive(Clone, Copy)]
struct SetTraits {
    kind: Option<&'static [u8]>,
    is_left_out: bool,
    is_guard: bool,
    is_unselected: bool,
}

impl SetTraits {
    fn of(set: &[u8]) -> SetTraits {
        let LineTags { kind, is_left_out, is_guard, is_unselected, .. } = LineTags::parse(set);
        let known =
            |kind| [&b""[..], b"d", b"f"].into_iter().find(|&known| known == kind).unwrap_or(b"other");
        SetTraits { kind: kind.map(known), is_left_out, is_guard, is_unselected }
    }
}

/// A line's tags, as the index needs them.
pub struct NumberedTags<'t> {
    pub key: SummaryKey,
    /// Only those that the rules of coldness read.
    pub tags: LineTags<'t>,
    pub has_file: bool,
}

#[derive(Default)]
pub struct TagSets {
    /// The coarse sets, in which `used` is empty, and the fine ones.
    dictionaries: [SetDictionary; 2],
    traits: Vec<SetTraits>,
    has_month: HashSet<u32>,
    /// How many lines had each tag, of those that the dictionaries do not count.
    lines_by_tag: BTreeMap<String, u64>,
    /// Each tag's values, and how many bytes they have.
    values: BTreeMap<Vec<u8>, (HashSet<Vec<u8>>, usize)>,
}

impl TagSets {
    /// Parts the words between the two dictionaries, and gives the values of `used` and `file`.
    #[inline(always)]
    fn split<'t>(&mut self, line_tags: &'t [u8]) -> Option<[Option<&'t [u8]>; 2]> {
        let [coarse, fine] = self.dictionaries.each_mut().map(|dictionary| &mut dictionary.text);
        let (mut used, mut file, mut end) = (None, None, 0);
        coarse.clear();
        fine.clear();
        for (name, value) in tags::words(line_tags) {
            let mut word = &line_tags[end..][..name.len() + 1 + value.len()];
            end += word.len() + 1;
            let set = match name {
                b"file" => {
                    file = Some(value);
                    continue;
                }
                b"used" => {
                    (used, word) = (Some(value), b"used=");
                    &mut *coarse
                }
                _ if is_coarse(name) => &mut *coarse,
                _ => &mut *fine,
            };
            set.extend((!set.is_empty()).then_some(b' '));
            set.extend_from_slice(word);
        }
        (end.saturating_sub(1) == line_tags.len()).then_some([used, file])
    }

    /// Counts a line whose tags nobody has checked, if it names no file and earlier lines have had its sets.
    #[inline]
    pub fn count_if_familiar<'t>(&mut self, line_tags: &'t [u8]) -> Option<NumberedTags<'t>> {
        let [used, None] = self.split(line_tags)? else { return None };
        let [coarse, fine] = &self.dictionaries;
        let numbers = [*coarse.numbers.get(&coarse.text[..])?, *fine.numbers.get(&fine.text[..])?];
        self.numbered(numbers, self.traits[numbers[0] as usize], used, None)
    }

    /// Counts a line with canonical tags. It gives `None` if a question about ages would call the line damaged.
    pub fn count<'t>(&mut self, line_tags: &'t [u8]) -> Option<NumberedTags<'t>> {
        let [used, file] = self.split(line_tags)?;
        let (numbers, traits) =
            ([0, 1].map(|kind| self.learn(kind)), SetTraits::of(&self.dictionaries[0].text));
        self.traits.resize(self.dictionaries[0].lines.len(), traits);
        if file.is_some() {
            count_tags(&mut self.lines_by_tag, b"file=", 1);
        }
        self.numbered(numbers, traits, used, file)
    }

    #[inline(always)]
    fn numbered<'t>(
        &mut self,
        numbers: [u32; 2],
        SetTraits { kind, is_left_out, is_guard, is_unselected }: SetTraits,
        used: Option<&'t [u8]>,
        file: Option<&'t [u8]>,
    ) -> Option<NumberedTags<'t>> {
        let month = match used {
            None | Some(b"") => Used::EMPTY,
            Some(month) => Used::of(Month::parse(month)?),
        };
        if let Some(used) = used.filter(|_| self.has_month.insert(month.0)) {
            note_value(&mut self.values, b"used", used);
        }
        for (dictionary, number) in self.dictionaries.iter_mut().zip(numbers) {
            match dictionary.lines.get_mut(number as usize) {
                Some(lines) => *lines += 1,
                None => count_tags(&mut self.lines_by_tag, &dictionary.text, 1),
            }
        }
        let name = file.filter(|name| !name.is_empty());
        let tags =
            LineTags { kind, used, file: name, is_left_out, is_guard, is_unselected, ..LineTags::default() };
        Some(NumberedTags {
            key: SummaryKey::new(numbers[0], numbers[1], month),
            tags,
            has_file: file.is_some(),
        })
    }

    /// The number of the set in hand.
    fn learn(&mut self, kind: usize) -> u32 {
        let SetDictionary { numbers, lines, bytes, text } = &mut self.dictionaries[kind];
        if let Some(&known) = numbers.get(&text[..]) {
            return known;
        }
        for (name, value) in tags::words(text).filter(|word| word.0 != b"used") {
            note_value(&mut self.values, name, value);
        }
        if *bytes > MOST_BYTES_OF_SETS {
            return SummaryKey::NO_SET;
        }
        *bytes += text.len() + BYTES_BESIDE_A_SET;
        numbers.insert(text[..].into(), lines.len() as u32);
        lines.push(0);
        lines.len() as u32 - 1
    }

    /// Writes the dictionaries and the lists of values, and tells the head of them.
    pub fn finish(mut self, blocks: &mut BlockWriter, head: &mut Head) -> Result<()> {
        for (dictionary, first_block) in self.dictionaries.iter().zip(&mut head.first_blocks_of_sets) {
            let mut sets = Vec::from_iter(&dictionary.numbers);
            sets.sort_unstable_by_key(|set| set.1);
            for (set, &lines) in sets.iter().zip(&dictionary.lines) {
                count_tags(&mut self.lines_by_tag, set.0, lines);
            }
            *first_block = blocks.count(BlockKind::Index);
            for sets in sets.chunks(SETS_PER_BLOCK) {
                blocks.add(BlockKind::Index, as_lines(sets.iter().map(|set| &set.0[..])))?;
            }
        }
        head.census.lines_by_tag = self.lines_by_tag;
        for (name, (values, _)) in self.values.iter().filter(|(_, (_, bytes))| *bytes <= MOST_BYTES_OF_VALUES)
        {
            let mut values = Vec::from_iter(values.iter().map(Vec::as_slice));
            values.sort_unstable();
            head.values_by_tag.insert(
                String::from_utf8_lossy(name).into(),
                blocks.add(BlockKind::Index, as_lines(values))?,
            );
        }
        Ok(())
    }
}

fn as_lines<'t>(texts: impl IntoIterator<Item = &'t [u8]>) -> Vec<u8> {
    texts.into_iter().flat_map(|text| [text, b"\n"]).flatten().copied().collect()
}

fn count_tags(lines_by_tag: &mut BTreeMap<String, u64>, set: &[u8], lines: u64) {
    for (name, _) in tags::words(set) {
        *lines_by_tag.entry(String::from_utf8_lossy(name).into()).or_default() += lines;
    }
}

fn note_value(all: &mut BTreeMap<Vec<u8>, (HashSet<Vec<u8>>, usize)>, name: &[u8], value: &[u8]) {
    let (values, bytes) = all.entry(name.to_vec()).or_default();
    if *bytes <= MOST_BYTES_OF_VALUES && values.insert(value.to_vec()) {
        *bytes += value.len() + 1;
    }
}
