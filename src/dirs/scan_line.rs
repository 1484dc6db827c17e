//! The `# scan:` lines of format 2: when a scan was taken, of which tree, and what has been done to it since.

use std::collections::{BTreeMap, BTreeSet};

use super::comment::SCAN_PREFIX;
use super::tops::{Period, Tops};
use super::{path, tags};
use crate::cli::{Output, Result};
use crate::text::calendar::format_iso;
use crate::text::escape::{printable, push_unescaped};
use crate::text::units::DAY;
use crate::text::{digits, time};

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
/// `yes` or `no`: whether the list had creation times. Every scan that records its top has this word.
pub const BTIME: &str = "btime";
/// The size in bytes from which a file has the tag `file`.
pub const FILES_OVER: &str = "files_over";
/// `no` if the file system does not record reads.
pub const ATIME: &str = "atime";
/// The flag that kept mmapplypolicy out of some directories, without saying which.
pub const SCOPE: &str = "scope";
/// On a part of a split scan, the tag and the value that it is for. A part of a part has several, as a line has tags.
pub const PART: &str = "part";
const TIME: &str = "time";
const TOP: &str = "top";

/// One scan line. Words that we do not know are carried along.
#[derive(Clone, Default, PartialEq)]
pub struct ScanLine {
    /// What the scan's ages count from.
    pub time: Option<i64>,
    /// The directory that was scanned, in the canonical spelling. A scan of several has a line for each.
    pub top: Option<Vec<u8>>,
    /// The other words by name, without escapes.
    words: Words,
}

type Words = BTreeMap<String, Vec<u8>>;

impl ScanLine {
    pub fn at(time: Option<i64>) -> ScanLine {
        ScanLine { time, top: None, words: Words::new() }
    }

    pub fn with_top(&self, top: Vec<u8>) -> ScanLine {
        ScanLine { top: Some(top), ..self.clone() }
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
            } else if name == TOP.as_bytes() {
                path::push_spelled(line.top.insert(Vec::new()), &tags::unescaped(value));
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
        for option in super::ordered::<_, BTreeSet<_>>(options) {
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

    /// Records that only the lines with this value of a tag are left.
    pub fn record_part(&mut self, tag: &str, raw_value: &[u8]) {
        tags::push_word(self.words.entry(PART.into()).or_default(), tag.as_bytes(), raw_value);
    }

    /// Drops every word that could name someone or something. That lines were left out or moved stays known,
    /// but the options give way to what `hide` makes of them.
    pub fn keep_impersonal_words(&mut self, hide: impl Fn(&[u8]) -> Vec<u8>) {
        self.words.retain(|name, value| {
            match name.as_str() {
                BEFORE => return value.is_empty() || time::parse(value).is_some(),
                ATIME | BTIME => return matches!(&value[..], b"yes" | b"no"),
                FILES_OVER => return digits::parse(value).is_some(),
                NEGATED => *value = b"yes".into(),
                SELECT | PRUNED | SCOPE => *value = hide(value),
                PART => {
                    for (tag, old) in tags::words(&std::mem::take(value)) {
                        tags::push_spelled_word(value, tag, &hide(old));
                    }
                }
                _ => return false,
            }
            true
        });
    }

    /// Appends the line and its newline, unless it would say nothing.
    pub fn push_to(&self, out: &mut Vec<u8>) {
        let mut words = self.words.clone();
        words.extend(self.time.map(|time| (TIME.into(), format_iso(time).into_bytes())));
        if let Some(top) = &self.top {
            push_unescaped(words.entry(TOP.into()).or_default(), top);
        }
        let mut text = Vec::new();
        words.iter().for_each(|(name, value)| tags::push_word(&mut text, name.as_bytes(), value));
        if !text.is_empty() {
            out.extend([SCAN_PREFIX.as_bytes(), b" ", &text, b"\n"].concat());
        }
    }

    pub fn write(&self, out: &mut Output) -> Result<()> {
        let mut text = Vec::new();
        self.push_to(&mut text);
        out.put_lines(&text)
    }
}

/// The distinct scan lines of an input. Lines that differ only in time, as shards' do, are one line with
/// the earliest time. So are lines that also differ in their tops, if one top lies in the other.
#[derive(Clone, Default)]
pub struct ScanLines {
    by_words: BTreeMap<Words, AlikeScans>,
    /// The earliest and latest time of all lines. It is stored since a reader asks for it after each line.
    period: Period,
}

/// The scans whose lines differ only in time and top.
#[derive(Clone, Default)]
struct AlikeScans {
    period: Period,
    tops: Tops,
}

/// Scans of one tree that were taken more than a day apart, and added up.
pub struct Overlap {
    /// The outer one of their tops. It is `None` for scans that record no top, which may be of different trees.
    pub top: Option<Vec<u8>>,
    pub earliest: i64,
    pub latest: i64,
}

impl ScanLines {
    pub fn add(&mut self, line: ScanLine) {
        let (alike, period) = (self.by_words.entry(line.words).or_default(), Period::at(line.time));
        alike.period.include(period);
        line.top.iter().for_each(|top| alike.tops.add(top, period));
        self.period.include(period);
    }

    pub fn iter(&self) -> impl Iterator<Item = ScanLine> {
        self.by_words.iter().flat_map(|(words, AlikeScans { period, tops })| {
            let line = |top, period: Period| ScanLine { time: period.start(), top, words: words.clone() };
            // The earliest time must stay known, even if no top goes with it.
            let has_top = tops.with_periods().any(|(_, own)| own.start() == period.start());
            let with_tops = tops.with_periods().map(move |(top, own)| line(Some(top.to_vec()), own));
            (!has_top).then(|| line(None, *period)).into_iter().chain(with_tops)
        })
    }

    pub fn earliest_time(&self) -> Option<i64> {
        self.period.start()
    }

    /// Whether any line has this word.
    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        self.by_words.keys().filter_map(move |words| Some(&words.get(name)?[..]))
    }

    /// The distinct values of a word, as one line of text for people.
    pub fn describe(&self, name: &str) -> Option<String> {
        let values = Vec::from_iter(super::ordered::<_, BTreeSet<_>>(self.values(name).map(printable)));
        (!values.is_empty()).then(|| values.join("; "))
    }

    /// The tops of all the scans that record theirs.
    pub fn tops(&self) -> Tops {
        let mut all = Tops::default();
        self.by_words.values().for_each(|alike| all.absorb(&alike.tops));
        all
    }

    /// Whether some scan is of the older kind, which records no top, or there is no scan line at all.
    pub fn has_unknown_top(&self) -> bool {
        self.by_words.is_empty() || self.by_words.iter().any(|(words, alike)| is_older(words, alike))
    }

    /// Whether some scan says that its list had no creation times. An older scan does not say.
    pub fn lacks_creation_times(&self) -> bool {
        self.values(BTIME).any(|value| value == b"no")
    }

    /// Whether the input is, or includes, a diff.
    pub fn is_diff(&self) -> bool {
        self.has(BEFORE) || self.has(NEGATED)
    }

    /// Whether some scan is of a file system that does not record reads.
    pub fn lacks_access_times(&self) -> bool {
        self.values(ATIME).any(|value| value == b"no")
    }

    /// What can truly be said of an old file: "unused", or only "unchanged" if reads are not recorded.
    pub fn idle_word(&self) -> &'static str {
        if self.lacks_access_times() { "unchanged" } else { "unused" }
    }

    /// The tags and values that the input was split by, with the escapes of tags. A whole scan has none.
    pub fn parts(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.values(PART).flat_map(tags::words)
    }

    /// The distinct sizes from which the scans name files, in bytes. An older scan does not say.
    pub fn naming_sizes(&self) -> BTreeSet<u64> {
        super::ordered(self.values(FILES_OVER).filter_map(digits::parse))
    }

    /// The first sign that a tree counts twice. Scans with different selections may well complement each other,
    /// and so do the diffs of successive weeks.
    pub fn overlap(&self) -> Option<Overlap> {
        let mut by_selection: BTreeMap<Option<&Vec<u8>>, AlikeScans> = BTreeMap::new();
        for (words, alike) in self.by_words.iter().filter(|(words, _)| !words.contains_key(BEFORE)) {
            let same = by_selection.entry(words.get(SELECT)).or_default();
            same.tops.absorb(&alike.tops);
            if is_older(words, alike) {
                same.period.include(alike.period);
            }
        }
        let with_tops = by_selection.values().flat_map(|same| same.tops.with_periods());
        let without = by_selection.values().map(|same| (None, same.period));
        with_tops.map(|(top, period)| (Some(top), period)).chain(without).find_map(|(top, period)| {
            let (earliest, latest) = period.0.filter(|&(start, end)| end.abs_diff(start) > DAY)?;
            Some(Overlap { top: top.map(Vec::from), earliest, latest })
        })
    }

    /// Keeps only the tops that lead to one of `dirs`, so that the lines name no directory beside those.
    /// The directories may have keys.
    pub fn keep_tops_of<'a>(&mut self, dirs: impl IntoIterator<Item = &'a [u8]>) {
        let tops = self.tops();
        let wanted = BTreeSet::from_iter(dirs.into_iter().filter_map(|dir| tops.holding(dir)));
        self.replace_tops(|top| tops.holding(top).filter(|outer| wanted.contains(outer)).map(Vec::from));
    }

    /// Puts what `replace` gives in place of each top, and drops the top if it gives nothing.
    pub fn replace_tops(&mut self, mut replace: impl FnMut(&[u8]) -> Option<Vec<u8>>) {
        for alike in self.by_words.values_mut() {
            for (top, period) in std::mem::take(&mut alike.tops).with_periods() {
                replace(top).iter().for_each(|top| alike.tops.add(top, period));
            }
        }
    }

    /// Changes the words of every line. If there is none, the change is made to a new one, which has no time.
    pub fn update(&mut self, change: impl Fn(&mut ScanLine)) {
        if self.by_words.is_empty() {
            self.add(ScanLine::default());
        }
        for (words, AlikeScans { mut period, tops }) in std::mem::take(self).by_words {
            let mut line = ScanLine { time: period.start(), top: None, words };
            change(&mut line);
            if line.time != period.start() {
                period = Period::at(line.time);
            }
            let alike = self.by_words.entry(line.words).or_default();
            alike.period.include(period);
            alike.tops.absorb(&tops);
            self.period.include(period);
        }
    }

    pub fn write(&self, out: &mut Output) -> Result<()> {
        self.iter().try_for_each(|line| line.write(out))
    }
}

fn is_older(words: &Words, alike: &AlikeScans) -> bool {
    alike.tops.is_empty() && !words.contains_key(BTIME)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is a day of January, a top, and perhaps other words.
    fn lines(texts: &[&str]) -> ScanLines {
        let mut lines = ScanLines::default();
        for text in texts {
            lines.add(
                ScanLine::parse(format!("time=2026-01-{}", text.replace('/', r"\x2f")).as_bytes()).unwrap(),
            );
        }
        lines
    }

    #[test]
    fn only_scans_of_one_tree_that_are_days_apart_overlap() {
        let top = |texts: &[&str]| lines(texts).overlap().map(|overlap| overlap.top);
        assert_eq!(top(&["01 top=/g/a/ btime=no", "08 top=/g/"]), Some(Some(b"/g/".into())));
        assert_eq!(top(&["01", "08"]), Some(None));
        assert_eq!(top(&["01 top=/g/a/", "02 top=/g/"]), None);
        assert_eq!(top(&["01 btime=no", "01 btime=no top=/g/a/", "08 btime=no top=/g/ab/"]), None);
        assert_eq!(top(&["01 top=/g/ select=a", "08 top=/g/ select=b"]), None);
        assert_eq!(top(&["01 top=/g/ before=", "08 top=/g/ before="]), None);
    }

    #[test]
    fn a_part_keeps_only_the_tops_that_lead_to_it_and_the_earliest_time() {
        let mut part = lines(&["01 btime=no top=/g/a/", "02 btime=no top=/g/b/"]);
        part.keep_tops_of([&b"u1:/g/b/c/"[..], b"/g/"]);
        assert_eq!(Vec::from_iter(part.tops().iter()), [b"/g/b/"]);
        assert_eq!(part.iter().filter_map(|line| line.time).min(), lines(&["01"]).earliest_time());
        assert!(!part.has_unknown_top() && lines(&["01 btime=no top=/g/", "01"]).has_unknown_top());
    }
}
