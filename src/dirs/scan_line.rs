//! The `# scan:` lines of format 2: when a scan was taken, and what has been done to it since.

use std::collections::BTreeMap;

use super::{insert_in_order, tags};
use crate::filter::calendar::format_iso;
use crate::filter::comment::SCAN_PREFIX;
use crate::filter::escape::printable;
use crate::filter::{Output, Result, time};

/// The keys before the paths, outermost first, with commas between them.
pub const BY: &str = "by";
/// The options that left lines out.
pub const SELECT: &str = "select";
/// The options that moved lines up the tree.
pub const PRUNED: &str = "pruned";
/// On a diff, the time of the old scan. It is empty if that scan had none.
pub const BEFORE: &str = "before";
/// On the output of `dirdiff --shrunk`, in which a positive number is a loss.
pub const NEGATED: &str = "negated";
const TIME: &str = "time";

/// One scan line. Words that we do not know are carried along.
#[derive(Clone, Default, PartialEq)]
pub struct ScanLine {
    /// What the scan's ages count from.
    pub time: Option<i64>,
    /// The other words by name, without escapes.
    words: Words,
}

type Words = BTreeMap<String, Vec<u8>>;

impl ScanLine {
    pub fn at(time: Option<i64>) -> ScanLine {
        ScanLine { time, words: Words::new() }
    }

    /// Reads the text after `# scan:`, or says why the line is damaged.
    pub fn parse(text: &[u8]) -> std::result::Result<ScanLine, &'static str> {
        let (mut line, text) = (ScanLine::default(), text.trim_ascii());
        if text.is_empty() {
            return Ok(line);
        }
        let canonical = tags::respell(text).map_err(|_| "a scan line must be name=value words")?;
        for (name, value) in tags::words(&canonical) {
            if name == TIME.as_bytes() {
                // A bare number would pass as seconds, but here it is a date that was cut.
                let time = time::parse(value).filter(|_| value.contains(&b'-'));
                line.time = Some(time.ok_or("the scan's time must be like 2026-01-15T12:00:00Z")?);
            } else {
                line.set(&printable(name), &tags::unescaped(value));
            }
        }
        Ok(line)
    }

    /// The value of a word such as [`SELECT`], without escapes.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.words.get(name).map(Vec::as_slice)
    }

    pub fn set(&mut self, name: &str, raw_value: &[u8]) {
        self.words.insert(name.into(), raw_value.to_vec());
    }

    /// Adds options such as `--older 1y` to [`SELECT`] or [`PRUNED`]. They are sorted, so that the order in
    /// which they were typed does not make two scans look unlike.
    pub fn record_options(&mut self, name: &str, options: &[Vec<u8>]) {
        let mut sorted = Vec::new();
        options.iter().for_each(|option| insert_in_order(&mut sorted, option));
        for option in sorted {
            let recorded = self.words.entry(name.into()).or_default();
            if !recorded.is_empty() {
                recorded.push(b' ');
            }
            recorded.extend(option);
        }
    }

    /// Records that these keys were put before the paths, and so before any earlier keys.
    pub fn record_keys(&mut self, keys: &[impl AsRef<str>]) {
        if !keys.is_empty() {
            let all: Vec<&[u8]> =
                keys.iter().map(|key| key.as_ref().as_bytes()).chain(self.get(BY)).collect();
            self.set(BY, &all.join(&b','));
        }
    }

    /// Drops every word that could name someone or something. What gives the sums their sign stays.
    pub fn keep_only_times(&mut self) {
        let is_negated = self.words.contains_key(NEGATED);
        self.words.retain(|name, value| name == BEFORE && (value.is_empty() || time::parse(value).is_some()));
        if is_negated {
            self.set(NEGATED, b"yes");
        }
    }

    /// Writes the line, unless it would say nothing.
    pub fn write(&self, out: &mut Output) -> Result<()> {
        let mut words = self.words.clone();
        words.extend(self.time.map(|time| (TIME.into(), format_iso(time).into_bytes())));
        if words.is_empty() {
            return Ok(());
        }
        let mut text = Vec::new();
        words.iter().for_each(|(name, value)| tags::push_word(&mut text, name.as_bytes(), value));
        write!(out, "{SCAN_PREFIX} ")?;
        out.put(&text);
        out.end_line()
    }
}

/// The distinct scan lines of an input. Lines that differ only in time, as shards' do, are one line with
/// the earliest time.
#[derive(Clone, Default)]
pub struct ScanLines(BTreeMap<Words, Option<i64>>);

impl ScanLines {
    pub fn add(&mut self, line: ScanLine) {
        let time = self.0.entry(line.words).or_default();
        *time = time.iter().copied().chain(line.time).min();
    }

    pub fn iter(&self) -> impl Iterator<Item = ScanLine> {
        self.0.iter().map(|(words, &time)| ScanLine { time, words: words.clone() })
    }

    pub fn earliest_time(&self) -> Option<i64> {
        self.0.values().flatten().copied().min()
    }

    /// Whether any line has this word.
    pub fn has(&self, name: &str) -> bool {
        self.0.keys().any(|words| words.contains_key(name))
    }

    /// The distinct values of a word, as one line of text for people.
    pub fn describe(&self, name: &str) -> Option<String> {
        let mut values = Vec::new();
        self.0
            .keys()
            .filter_map(|words| words.get(name))
            .for_each(|value| insert_in_order(&mut values, printable(value)));
        (!values.is_empty()).then(|| values.join("; "))
    }

    /// Changes every line. If there is none, the change is made to a new one, which has no time.
    pub fn update(&mut self, change: impl Fn(&mut ScanLine)) {
        let mut lines: Vec<ScanLine> = std::mem::take(self).iter().collect();
        if lines.is_empty() {
            lines.push(ScanLine::default());
        }
        for mut line in lines {
            change(&mut line);
            self.add(line);
        }
    }

    pub fn write(&self, out: &mut Output) -> Result<()> {
        self.iter().try_for_each(|line| line.write(out))
    }
}
