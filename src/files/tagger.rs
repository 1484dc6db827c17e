//! Spells an entry's tags.
//!
//! Most tags say who owns a file and where it is stored, and a list has few combinations of those. So each
//! combination is spelled once, and only the extension, the name and the months are filled in for each entry.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::entry::Attributes;
use super::values::{self, Values};
use crate::dirs::attribute::{Attribute, SIZE_CLASSES};
use crate::dirs::{path, tags};

/// The spelled combinations are forgotten when they take this many bytes, so that memory stays constant.
const MOST_BYTES: usize = 2 << 20;
const MONTH_TAGS: [Attribute; 2] = [Attribute::Modified, Attribute::Used];
/// It keeps the place of a month in a spelled combination.
const BLANK_MONTH: &[u8; 7] = b"0000-00";

/// Spells tags, and remembers the combinations that it has spelled. Each thread has its own.
pub struct Tagger {
    /// They are in the order of their names, so `ext` and `file` come before all the others.
    tags: Vec<Attribute>,
    has_ext: bool,
    has_size: bool,
    /// The size from which a file gets the tag `file`, if that tag is wanted.
    files_over: Option<u64>,
    hasher: DefaultHashBuilder,
    combinations: HashTable<Combination>,
    /// The bucket of the last entry's combination. The next entry is most likely of the same.
    latest: usize,
    /// The memory that the combinations take.
    held_bytes: usize,
    /// The current entry's tags.
    text: Vec<u8>,
}

/// All that the tags depend on, apart from the entry's name and times. A combination is spelled from these alone,
/// so a new attribute does not compile until [`Traits::value`] says where its value comes from.
struct Traits<'a> {
    uid: u64,
    gid: u64,
    kind: u8,
    state: &'static str,
    size_class: &'static str,
    /// The fileset, the pool, the user and the group, as the list gives them.
    texts: [&'a [u8]; 4],
}

/// The spelled tags of one combination of traits. It has one allocation, so that using it costs few cache misses.
struct Combination {
    hash: u64,
    numbers: [u64; 3],
    text_lengths: [u32; 4],
    /// The texts of the traits, and then the words, each with a space before it.
    bytes: Box<[u8]>,
    words_start: u32,
    /// For each of [`MONTH_TAGS`] that is wanted, where its value is in the words.
    month_offsets: [Option<u32>; 2],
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
            latest: 0,
            held_bytes: 0,
            text: Vec::new(),
        }
    }

    /// The fifth column for the entry with these attributes and this name. A file is named only if its line has
    /// its own directory.
    #[inline(always)]
    pub fn spell(
        &mut self,
        of: &Attributes,
        name: &[u8],
        is_in_own_directory: impl Fn() -> bool,
        values: &mut Values,
    ) -> &[u8] {
        self.text.clear();
        if self.has_ext {
            // An extension has only letters, digits and dots.
            self.text.extend_from_slice(b"ext=");
            self.text.extend_from_slice(values.text(Attribute::Ext, of, name));
        }
        let larger_size = of.size.max(of.kb.saturating_mul(1024)).unsigned_abs();
        if self.files_over.is_some_and(|least| larger_size >= least && of.kind == b'f')
            && is_in_own_directory()
        {
            tags::push_word(&mut self.text, b"file", name);
        }
        let traits = Traits {
            uid: of.uid,
            gid: of.gid,
            kind: of.kind,
            state: values::state(of.misc),
            size_class: if self.has_size { SIZE_CLASSES.name_of(of.size) } else { SIZE_CLASSES.name_of(0) },
            texts: [of.fileset, of.pool, of.user, of.group],
        };
        if !self.combinations.get_bucket(self.latest).is_some_and(|latest| latest.is_for(&traits)) {
            self.latest = self.find_or_spell(&traits, values);
        }
        let combination = self.combinations.get_bucket(self.latest).expect("it has just been found");
        let start = self.text.len();
        self.text.extend_from_slice(&combination.bytes[combination.words_start as usize..]);
        // The last month goes first, since taking out a blank would move what follows it.
        let [modified, used] = combination.month_offsets;
        for (offset, time) in [(used, of.last_use), (modified, of.modified)] {
            let Some(at) = offset.map(|offset| start + offset as usize) else { continue };
            match time.month() {
                Some(month) => self.text[at..at + BLANK_MONTH.len()].copy_from_slice(&month.text()),
                None => drop(self.text.drain(at..at + BLANK_MONTH.len())),
            }
        }
        self.text.strip_prefix(b" ").unwrap_or(&self.text)
    }

    /// The bucket of the combination with these traits.
    #[inline(never)]
    fn find_or_spell(&mut self, traits: &Traits, values: &mut Values) -> usize {
        let hash = traits.hash(&self.hasher);
        if let Some(known) = self.combinations.find_bucket_index(hash, |known| known.is_for(traits)) {
            return known;
        }
        let new = Combination::spell(&self.tags, traits, hash, values);
        self.held_bytes += 2 * size_of::<Combination>() + new.bytes.len();
        if self.held_bytes > MOST_BYTES {
            (self.combinations, self.held_bytes) = (HashTable::new(), 0);
        }
        self.combinations.insert_unique(hash, new, |known| known.hash).bucket_index()
    }
}

impl Traits<'_> {
    /// All but the texts, packed for a quick comparison. The states and the size classes differ in their first letters.
    #[inline(always)]
    fn numbers(&self) -> [u64; 3] {
        let Traits { uid, gid, kind, state, size_class, texts: _ } = *self;
        [uid, gid, u32::from_le_bytes([kind, state.as_bytes()[0], size_class.as_bytes()[0], 0]).into()]
    }

    /// A tag's value in a spelled combination, or `None` if the tag is no part of one.
    fn value(&self, tag: Attribute, values: &mut Values) -> Option<Vec<u8>> {
        let [fileset, pool, user, group] = self.texts;
        let owner = Attributes { uid: self.uid, gid: self.gid, user, group, ..Attributes::UNKNOWN };
        Some(match tag {
            Attribute::Age | Attribute::Ext | Attribute::File => return None,
            Attribute::Modified | Attribute::Used => BLANK_MONTH.into(),
            Attribute::Uid | Attribute::Gid | Attribute::User | Attribute::Group => {
                values.text(tag, &owner, b"").into()
            }
            Attribute::Fileset => fileset.into(),
            Attribute::Pool => pool.into(),
            Attribute::Size => self.size_class.into(),
            Attribute::State => self.state.into(),
            Attribute::Type => vec![self.kind],
        })
    }

    #[inline(always)]
    fn hash(&self, hasher: &DefaultHashBuilder) -> u64 {
        let [uid, gid, letters] = self.numbers();
        let mut state = hasher.build_hasher();
        state.write_u128(u128::from(uid ^ letters << 32) << 64 | u128::from(gid));
        self.texts.iter().filter(|text| !text.is_empty()).for_each(|text| state.write(text));
        state.finish()
    }
}

impl Combination {
    #[inline(always)]
    fn is_for(&self, traits: &Traits) -> bool {
        let ([fileset, pool, user, group], mut rest) = (traits.texts, &self.bytes[..]);
        // Comparing whole arrays would go through memory, and wait there for the narrow stores.
        let numbers = self.numbers.iter().zip(traits.numbers()).map(|(own, other)| own ^ other);
        let lengths =
            self.text_lengths.iter().zip(traits.texts).map(|(&own, text)| u64::from(own) ^ text.len() as u64);
        numbers.chain(lengths).fold(0, |all, difference| all | difference) == 0
            && skip(&mut rest, fileset)
            && skip(&mut rest, pool)
            && skip(&mut rest, user)
            && skip(&mut rest, group)
    }

    #[cold]
    fn spell(tags: &[Attribute], traits: &Traits, hash: u64, values: &mut Values) -> Self {
        let (mut words, mut month_offsets) = (Vec::new(), [None; 2]);
        for &tag in tags {
            let Some(value) = traits.value(tag, values) else { continue };
            tags::push_word(&mut words, tag.name().as_bytes(), &value);
            if let Some(month) = MONTH_TAGS.iter().position(|&other| other == tag) {
                month_offsets[month] = Some((" ".len() + words.len() - BLANK_MONTH.len()) as u32);
            }
        }
        let mut bytes = traits.texts.concat();
        let words_start = bytes.len() as u32;
        if !words.is_empty() {
            bytes.push(b' ');
            bytes.extend(words);
        }
        let (numbers, text_lengths) = (traits.numbers(), traits.texts.map(|text| text.len() as u32));
        Combination { hash, numbers, text_lengths, bytes: bytes.into(), words_start, month_offsets }
    }
}

/// Takes as many bytes from the start of `rest` as `text` has, and says whether they were that text.
#[inline(always)]
fn skip(rest: &mut &[u8], text: &[u8]) -> bool {
    text.is_empty() || rest.split_off(..text.len()).is_some_and(|start| path::equal(start, text))
}
