//! `--where NAME=VALUE` and `--where NAME!=VALUE`, on lists and on dirs.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bstr::ByteSlice;

use crate::cli::{Error, Result};
use crate::dirs::anonymise::looks_hidden;
use crate::dirs::attribute::{Attribute, InputKind, Role};
use crate::dirs::extension::extension;
use crate::dirs::tags;
use crate::text::calendar::Month;
use crate::text::digits;
use crate::text::escape::quote;

/// Says that an attribute or tag has one of some values, or none of them. Threads can share it.
pub struct Condition {
    pub name: String,
    /// `None` for a site's own tag, which only dirs can have.
    pub attribute: Option<Attribute>,
    pub is_negated: bool,
    values: Vec<WantedValue>,
}

struct WantedValue {
    /// The value as the user gave it, without escapes.
    text: Vec<u8>,
    /// The same as a number, if it is one, so that `user=1000` matches a uid that has a name.
    id: Option<u64>,
    /// Whether any input had this value. A value that none had is probably misspelt.
    is_seen: AtomicBool,
}

impl Condition {
    /// Reads the value of `--where`, and adds it to `conditions`.
    pub fn add_to(conditions: &mut Vec<Condition>, option: &[u8], input: InputKind) -> Result<()> {
        let wrong = |why: &str| Error::Usage(format!("--where {}: {why}", quote(option)));
        let (name, text) =
            option.split_once_str("=").ok_or_else(|| wrong("wanted FIELD=VALUE or FIELD!=VALUE"))?;
        let (name, is_negated) = name.strip_suffix(b"!").map_or((name, false), |name| (name, true));
        let attribute = Attribute::named(name);
        if input == InputKind::List && !attribute.is_some_and(|known| known.has_role(Role::Condition)) {
            return Err(wrong(&format!("the fields are {}", Attribute::names_with_role(Role::Condition))));
        }
        let name = tags::valid_name(name).ok_or_else(|| wrong(tags::NAME_RULE))?;
        let value =
            WantedValue { text: text.to_vec(), id: digits::parse(text), is_seen: AtomicBool::new(false) };
        let may_be_anonymised = input == InputKind::Dirs && looks_hidden(text);
        let checked = attribute.filter(|known| !may_be_anonymised || known.has_role(Role::Impersonal));
        if let Some(why) = checked.and_then(|attribute| why_impossible(attribute, &value)) {
            return Err(wrong(&why));
        }
        match conditions.iter_mut().find(|other| other.name == name && other.is_negated == is_negated) {
            Some(same) => same.values.push(value),
            None => {
                conditions.push(Condition { name: name.into(), attribute, is_negated, values: vec![value] })
            }
        }
        Ok(())
    }

    /// Whether a file with this value meets the condition. `text` has no escapes.
    /// `id` is the uid or gid behind the text, where there is one.
    #[inline]
    pub fn holds(&self, text: &[u8], id: Option<u64>) -> bool {
        let mut has_match = false;
        for value in self.values.iter().filter(|value| value.text == text || (id.is_some() && value.id == id))
        {
            has_match = true;
            // Reading first keeps the threads from taking the cache line from each other.
            if !value.is_seen.load(Relaxed) {
                value.is_seen.store(true, Relaxed);
            }
        }
        has_match != self.is_negated
    }

    /// The values that [`Condition::holds`] never met, and that could be misspelt. For this to be
    /// right, every condition must see every record, even one that another condition has left out.
    pub fn unseen_values(&self) -> impl Iterator<Item = &[u8]> {
        let is_free_text = self.attribute.is_none_or(|attribute| attribute.fixed_values().is_none());
        let unseen = self.values.iter().filter(move |value| is_free_text && !value.is_seen.load(Relaxed));
        unseen.map(|value| &value.text[..])
    }

    /// The options that made this condition, one for each value.
    pub fn as_options(&self) -> impl Iterator<Item = Vec<u8>> {
        let start = format!("--where {}{}=", self.name, if self.is_negated { "!" } else { "" });
        self.values.iter().map(move |value| [start.as_bytes(), &value.text].concat())
    }
}

/// Why no file can have this value, if none can.
fn why_impossible(attribute: Attribute, value: &WantedValue) -> Option<String> {
    if value.text.is_empty() && !attribute.has_role(Role::MayBeEmpty) {
        return Some("the value is missing".into());
    }
    if matches!(attribute, Attribute::Uid | Attribute::Gid) && value.id.is_none() {
        return Some("an id is a whole number".into());
    }
    if attribute == Attribute::Ext
        && (value.text.starts_with(b".") || value.text.iter().any(u8::is_ascii_uppercase))
    {
        return Some("give the extension in lower case and without its first dot, as in ext=fastq.gz".into());
    }
    if attribute == Attribute::Ext && extension(&[b"name.", &value.text[..]].concat()) != value.text {
        return Some(
            "an ext has up to 8 letters and digits, not only digits, and perhaps .gz, .xz, .bz2 or .zst after them; \
             for any other ending, give gpfs-list2files or gpfs-list2dir --name '*.ENDING' or --exclude '*.ENDING'"
                .into(),
        );
    }
    let is_month = matches!(attribute, Attribute::Used | Attribute::Modified);
    if is_month && !value.text.is_empty() && Month::parse(&value.text).is_none() {
        return Some("a month is written as 2026-01; --older and --newer select a span of time".into());
    }
    if attribute == Attribute::File && value.text.contains(&b'/') {
        return Some("give only the file's name, and its directory with --under".into());
    }
    let possible = attribute.fixed_values()?;
    let is_possible = possible.iter().any(|known| known.as_bytes() == value.text);
    (!is_possible).then(|| format!("the {}s are {}", attribute.name(), possible.join(", ")))
}
