//! Splits the fifth column quickly, by expecting the same names as on the lines before.
//!
//! A scan has very few *shapes*, or lists of names: usually one with `file` and one without. Whatever depends
//! only on the names, such as their order and which of them an option reads, is worked out once for a shape.

use std::borrow::Cow;
use std::ops::Range;

use super::options::{ReadOptions, source_tag};
use crate::dirs::Census;
use crate::dirs::{path, tags};
use crate::filter::vector::{any_pair, find_near};

/// With more shapes than this, trying them in turn would cost more than splitting the column afresh.
const MOST_SHAPES: usize = 8;

/// The names on a line, and where among them the tags are that the options read.
/// A position is `None` if the line lacks that tag.
pub struct Shape {
    names: Vec<String>,
    /// What comes before each value: a space (but for the first), the name and `=`.
    labels: Vec<Vec<u8>>,
    /// How many lines have had this shape.
    lines: u64,
    /// The positions of the tags that stay on the line.
    pub kept: Vec<usize>,
    /// For each of the options' conditions and keys, the position of its tag.
    pub conditions: Vec<Option<usize>>,
    pub keys: Vec<Option<usize>>,
    pub used: Option<usize>,
    pub kind: Option<usize>,
    pub file: Option<usize>,
    pub left_out: Option<usize>,
}

impl Shape {
    fn of(tags: &[u8], options: &ReadOptions) -> Shape {
        let names: Vec<String> =
            tags::words(tags).map(|(name, _)| String::from_utf8_lossy(name).into()).collect();
        let position = |name: &str| names.iter().position(|other| other == source_tag(name));
        let label = |(at, name)| format!("{}{name}=", if at == 0 { "" } else { " " }).into_bytes();
        Shape {
            labels: names.iter().enumerate().map(label).collect(),
            lines: 0,
            kept: (0..names.len()).filter(|&at| options.keeps_tag(&names[at])).collect(),
            conditions: options
                .criteria
                .conditions
                .iter()
                .map(|condition| position(&condition.name))
                .collect(),
            keys: options.keys.iter().map(|key| position(key)).collect(),
            used: position("used"),
            kind: position("type"),
            file: position("file"),
            left_out: position(tags::LEFT_OUT),
            names,
        }
    }

    pub fn name(&self, position: usize) -> &str {
        &self.names[position]
    }

    pub fn keeps_all(&self) -> bool {
        self.kept.len() == self.names.len()
    }

    /// Whether `tags` has exactly these names. If so, `values` says where their values are.
    #[inline(never)]
    fn split(&self, tags: &[u8], values: &mut Vec<Range<usize>>) -> bool {
        values.clear();
        let mut end = 0;
        for label in &self.labels {
            if !tags.get(end..end + label.len()).is_some_and(|text| path::equal(text, label)) {
                return false;
            }
            let start = end + label.len();
            end = find_near(&tags[start..], b' ').map_or(tags.len(), |length| start + length);
            values.push(start..end);
        }
        end == tags.len()
    }

    fn count_in(&self, census: &mut Census) {
        for name in self.names.iter().filter(|_| self.lines > 0) {
            *census.lines_by_tag.entry(name.clone()).or_default() += self.lines;
        }
    }
}

/// A line's tags in their canonical spelling, split into values.
pub struct SplitTags<'a> {
    pub text: Cow<'a, [u8]>,
    pub shape: &'a Shape,
    values: &'a [Range<usize>],
}

impl SplitTags<'_> {
    /// The value at one of the shape's positions, with its escapes. A tag that the line lacks counts as empty.
    #[inline]
    pub fn value(&self, position: Option<usize>) -> &[u8] {
        position.map_or(&[], |position| &self.text[self.values[position].clone()])
    }
}

/// The shapes that were seen lately.
#[derive(Default)]
pub struct Shapes {
    known: Vec<Shape>,
    values: Vec<Range<usize>>,
    /// The position in `known` of the last line's shape.
    latest: usize,
    /// The counts of the shapes that had to make room.
    forgotten: Census,
}

impl Shapes {
    /// Splits a fifth column, which may be empty, or says why the line is damaged.
    #[inline]
    pub fn split<'a>(
        &'a mut self,
        column: &'a [u8],
        options: &ReadOptions,
    ) -> Result<SplitTags<'a>, &'static str> {
        let mut text = Cow::Borrowed(column);
        if !(needs_no_escapes(column) && self.find(column)) {
            text = if column.is_empty() { text } else { Cow::Owned(tags::respell(column)?) };
            if !self.find(&text) {
                self.learn(&text, options);
            }
        }
        Ok(SplitTags { text, shape: &self.known[self.latest], values: &self.values })
    }

    /// Counts the line that was split last, once it is known not to be damaged.
    #[inline]
    pub fn count_line(&mut self) {
        self.known[self.latest].lines += 1;
    }

    #[inline]
    fn find(&mut self, tags: &[u8]) -> bool {
        let mut candidates = (self.latest..self.known.len()).chain(0..self.latest);
        candidates
            .find(|&at| self.known[at].split(tags, &mut self.values))
            .map(|at| self.latest = at)
            .is_some()
    }

    #[cold]
    fn learn(&mut self, tags: &[u8], options: &ReadOptions) {
        if self.known.len() == MOST_SHAPES {
            self.known.remove(0).count_in(&mut self.forgotten);
        }
        self.latest = self.known.len();
        self.known.push(Shape::of(tags, options));
        let fits = self.known[self.latest].split(tags, &mut self.values);
        debug_assert!(fits);
    }

    /// Adds to `census` how many lines had each tag, and starts again from none.
    pub fn move_counts_to(&mut self, census: &mut Census) {
        census.absorb(&std::mem::take(&mut self.forgotten));
        for shape in &mut self.known {
            shape.count_in(census);
            shape.lines = 0;
        }
    }
}

/// Whether every byte stands for itself.
#[inline]
fn needs_no_escapes(column: &[u8]) -> bool {
    let needs_care = |byte: u8| (byte.wrapping_add(1) as i8 <= 0x20) | (byte == b'\\') | (byte == b'/');
    !any_pair(column, column, |byte, _| needs_care(byte))
}
