//! Splits the fifth column quickly, by expecting the same names as on the lines before.
//!
//! A scan has very few *shapes*, or lists of names: usually one with `file` and one without. Whatever depends
//! only on the names, such as their order and which of them an option reads, is worked out once for a shape.

use std::borrow::Cow;
use std::ops::Range;

use super::options::{ReadOptions, source_tag};
use crate::dirs::{Census, path, tags};
use crate::text::vector::{any_pair, find_near, mask};

/// With more shapes than this, trying them in turn would cost more than splitting the column afresh.
const MOST_SHAPES: usize = 8;

/// The names on a line, and where among them the tags are that the options read.
/// A position is `None` if the line lacks that tag.
pub struct TagShape {
    names: Vec<String>,
    /// What comes before each value: a space (but for the first), the name and `=`.
    labels: Vec<Vec<u8>>,
    /// The names with their `=`, for [`TagShape::fits`]. It is empty if one of them is too long.
    short_labels: Vec<ShortLabel>,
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

/// A name and its `=`, in a form that is compared with a line in one step.
struct ShortLabel {
    bytes: u128,
    /// It has all bits set in the bytes that the label takes.
    mask: u128,
}

impl ShortLabel {
    fn of(name: &str) -> Option<ShortLabel> {
        let (label, mut bytes) = (format!("{name}="), [0; 16]);
        bytes.get_mut(..label.len())?.copy_from_slice(label.as_bytes());
        Some(ShortLabel { bytes: u128::from_le_bytes(bytes), mask: u128::MAX >> (8 * (16 - label.len())) })
    }

    #[inline(always)]
    fn starts(&self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|start| u128::from_le_bytes(*start) & self.mask == self.bytes)
    }
}

impl TagShape {
    fn of(tags: &[u8], options: &ReadOptions) -> TagShape {
        let names: Vec<String> =
            tags::words(tags).map(|(name, _)| String::from_utf8_lossy(name).into()).collect();
        let position = |name: &str| names.iter().position(|other| other == source_tag(name));
        let label = |(at, name)| format!("{}{name}=", if at == 0 { "" } else { " " }).into_bytes();
        TagShape {
            labels: names.iter().enumerate().map(label).collect(),
            short_labels: Option::from_iter(names.iter().map(|name| ShortLabel::of(name)))
                .unwrap_or_default(),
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

    /// The fast path of [`TagShape::split`] and [`needs_no_escapes`], for a caller that wants no values. The tags are the
    /// first `length` bytes of `text`, and an LF follows them. Near the end of the text it may give false wrongly.
    #[inline(always)]
    fn fits(&self, text: &[u8], length: usize) -> bool {
        let mut labels = self.short_labels.iter();
        if !labels.next().is_some_and(|label| label.starts(text)) {
            return false;
        }
        // Most sets of tags take one step, so the CPU can foresee how many spaces the inner loop will meet.
        for start in (0..length).step_by(128) {
            let Some(window) = text[start..].first_chunk::<128>() else { return false };
            let inside = u128::MAX >> (128 - (length - start).min(128));
            if positions_in(window, needs_escape) & inside != 0 {
                return false;
            }
            let mut spaces = positions_in(window, |byte| byte == b' ') & inside;
            while spaces != 0 {
                let word = &text[start + spaces.trailing_zeros() as usize + 1..];
                if !labels.next().is_some_and(|label| label.starts(word)) {
                    return false;
                }
                spaces &= spaces - 1;
            }
        }
        labels.next().is_none()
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
    pub shape: &'a TagShape,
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
pub struct TagShapes {
    known: Vec<TagShape>,
    values: Vec<Range<usize>>,
    /// The position in `known` of the last line's shape.
    latest: usize,
    /// The counts of the shapes that had to make room.
    forgotten: Census,
}

impl TagShapes {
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

    /// The shape of the line before, if these tags are canonical and plainly have it too. See [`TagShape::fits`].
    #[inline(always)]
    pub fn repeated(&self, text: &[u8], length: usize) -> Option<&TagShape> {
        let shape = self.known.get(self.latest)?;
        shape.fits(text, length).then_some(shape)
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
        self.known.push(TagShape::of(tags, options));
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
    !any_pair(column, column, |byte, _| needs_escape(byte))
}

#[inline(always)]
fn needs_escape(byte: u8) -> bool {
    (byte.wrapping_add(1) as i8 <= 0x20) | (byte == b'\\') | (byte == b'/')
}

/// Sets a bit for each byte that passes the test.
#[inline(always)]
fn positions_in(window: &[u8; 128], test: impl Fn(u8) -> bool) -> u128 {
    let low = mask::<64>(
        #[inline(always)]
        |at| test(window[at]),
    );
    let high = mask::<64>(
        #[inline(always)]
        |at| test(window[64 + at]),
    );
    u128::from(low) | u128::from(high) << 64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::select::KeptTags;

    #[test]
    fn the_quick_check_of_a_shape_agrees_with_splitting() {
        let options = ReadOptions::keeping(KeptTags::AsChosen);
        for usual in
            ["ext= fileset=a modified=2026-01 user=b".into(), format!("a={} b=c d=", "x".repeat(123))]
        {
            let shape = TagShape::of(usual.as_bytes(), &options);
            for (from, to) in (0..usual.len()).flat_map(|at| [(at, at), (at, at + 1), (at, usual.len())]) {
                for piece in ["", " ", "=", "x", " x=", "\t", "/", "\\", "å"] {
                    let tags = [&usual[..from], piece, &usual[to..]].concat().into_bytes();
                    let text = [&tags[..], &b"\n user=b".repeat(20)].concat();
                    let is_plain = needs_no_escapes(&tags) && shape.split(&tags, &mut Vec::new());
                    assert_eq!(shape.fits(&text, tags.len()), is_plain, "{:?}", str::from_utf8(&tags));
                }
            }
        }
    }
}
