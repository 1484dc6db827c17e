//! Spells an entry's tags.
//!
//! Most tags say who owns a file and where it is stored, and a list has few combinations of those. So each
//! combination is spelled once, and only the extension, the name and the months are filled in for each entry.
//! Spelling every tag for every entry took 800 instructions a record, a quarter of a tagged scan's work.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::entry::Attributes;
use super::values::Values;
use crate::dirs::attribute::Attribute;
use crate::dirs::tags;

/// The spelled combinations are forgotten when they take this many bytes, so that memory stays constant.
const MOST_BYTES: usize = 2 << 20;
/// It keeps the place of a month in a spelled combination.
const BLANK_MONTH: &[u8; 7] = b"0000-00";

/// One thread's means of spelling tags.
pub struct Tagger {
    /// They are in the order of their names, so `ext` and `file` come before all the others.
    tags: Vec<Attribute>,
    has_ext: bool,
    has_size: bool,
    /// The size from which a file gets the tag `file`, if that tag is wanted.
    files_over: Option<u64>,
    hasher: DefaultHashBuilder,
    combinations: HashTable<Combination>,
    /// The memory that the combinations take.
    held_bytes: usize,
    /// The current entry's tags.
    text: Vec<u8>,
}

/// All that the tags depend on, apart from the entry's name and times. `T` is a borrowed or an owned text.
#[derive(Hash)]
struct Traits<T> {
    /// The uid, the gid, and the first letters of the type, the state and the size's class.
    numbers: [u64; 3],
    texts: [T; 4],
}

/// The spelled tags of one combination of traits.
struct Combination {
    traits: Traits<Box<[u8]>>,
    hash: u64,
    /// Each word has a space before it.
    words: Box<[u8]>,
    /// The tags whose value is a month, and where that value is in `words`.
    months: Vec<(Attribute, usize)>,
}

impl Tagger {
    pub fn new(tags: Vec<Attribute>, files_over: u64) -> Tagger {
        Tagger {
            has_ext: tags.contains(&Attribute::Ext),
            has_size: tags.contains(&Attribute::Size),
            files_over: tags.contains(&Attribute::File).then_some(files_over),
            tags,
            hasher: DefaultHashBuilder::default(),
            combinations: HashTable::new(),
            held_bytes: 0,
            text: Vec::new(),
        }
    }

    /// The fifth column for the entry with these attributes and this name.
    #[inline(never)]
    pub fn spell(&mut self, of: &Attributes, name: &[u8], values: &mut Values) -> &[u8] {
        self.text.clear();
        if self.has_ext {
            // An extension has only letters, digits and dots.
            tags::push_spelled_word(&mut self.text, b"ext", values.text(Attribute::Ext, of, name));
        }
        let larger_size = of.size.max(of.kb.saturating_mul(1024)).unsigned_abs();
        if self.files_over.is_some_and(|least| larger_size >= least && of.kind == b'f') {
            tags::push_word(&mut self.text, b"file", name);
        }
        let state = values.text(Attribute::State, of, name)[0];
        let size_class = if self.has_size { values.text(Attribute::Size, of, name)[0] } else { 0 };
        let letters = u32::from_le_bytes([of.kind, state, size_class, 0]).into();
        let traits =
            Traits { numbers: [of.uid, of.gid, letters], texts: [of.fileset, of.pool, of.user, of.group] };
        let hash = self.hasher.hash_one(&traits);
        let combination = match self.combinations.find(hash, |known| known.traits.equals(&traits)) {
            Some(known) => known,
            None => {
                let new = Combination::spell(&self.tags, &traits, hash, of, values);
                self.held_bytes +=
                    2 * (size_of::<Combination>() + new.words.len()) + traits.texts.concat().len();
                if self.held_bytes > MOST_BYTES {
                    (self.combinations, self.held_bytes) = (HashTable::new(), 0);
                }
                self.combinations.insert_unique(hash, new, |known| known.hash).into_mut()
            }
        };
        let start = self.text.len();
        self.text.extend_from_slice(&combination.words);
        // The last month goes first, since taking out a blank would move those after it.
        for &(tag, offset) in combination.months.iter().rev() {
            let place = start + offset..start + offset + BLANK_MONTH.len();
            match values.text(tag, of, name) {
                [] => drop(self.text.drain(place)),
                month => self.text[place].copy_from_slice(month),
            }
        }
        self.text.strip_prefix(b" ").unwrap_or(&self.text)
    }
}

impl Traits<Box<[u8]>> {
    #[inline]
    fn equals(&self, other: &Traits<&[u8]>) -> bool {
        let is_same =
            |(own, other): (&[u8], &[u8])| own.len() == other.len() && (own.is_empty() || own == other);
        self.numbers == other.numbers && self.texts.iter().map(|own| &own[..]).zip(other.texts).all(is_same)
    }
}

impl Combination {
    #[cold]
    fn spell(
        tags: &[Attribute],
        traits: &Traits<&[u8]>,
        hash: u64,
        of: &Attributes,
        values: &mut Values,
    ) -> Self {
        let (mut words, mut months) = (Vec::new(), Vec::new());
        for &tag in tags.iter().filter(|tag| !matches!(tag, Attribute::Ext | Attribute::File)) {
            let is_month = matches!(tag, Attribute::Modified | Attribute::Used);
            let value = if is_month { BLANK_MONTH } else { values.text(tag, of, b"") };
            let mut word = Vec::new();
            tags::push_word(&mut word, tag.name().as_bytes(), value);
            words.push(b' ');
            words.extend(word);
            months.extend(is_month.then(|| (tag, words.len() - BLANK_MONTH.len())));
        }
        let traits = Traits { numbers: traits.numbers, texts: traits.texts.map(Box::from) };
        Combination { traits, hash, words: words.into(), months }
    }
}
