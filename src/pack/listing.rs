//! A listing: the parts of one large directory's subtree, in order, one to a line.

use std::io::Write;
use std::rc::Rc;
use std::str::FromStr;

use bstr::ByteSlice;

use super::summaries::ByView;
use crate::dirs::Sums;
use crate::dirs::last_use::LastUse;
use crate::text::calendar::Month;
use crate::visit::digest::{ColdParts, Digest};

/// Lines of sums that follow each other in the text.
pub struct Part {
    /// The child that the first line is in, with its slash. It is empty for a line of the directory itself.
    pub name: Vec<u8>,
    pub lines: u64,
    pub content: Content,
}

pub enum Content {
    /// Lines in one block of text, after `skip` others. They are the directory's own, and its small subtrees'.
    Text { block: u64, skip: u64 },
    /// The whole subtree of a large child. It may have a summary in each [view](super::summaries::View).
    Subtree { listing: u64, summaries: ByView<Option<u64>>, digest: Rc<Digest> },
}

/// Appends a TAB and a block's number, or `-` for none.
pub fn push_block_number(text: &mut Vec<u8>, number: Option<u64>) {
    text.push(b'\t');
    let mut digits = itoa::Buffer::new();
    text.extend(number.map_or("-", |number| digits.format(number)).as_bytes());
}

fn push_numbers(text: &mut Vec<u8>, separator: u8, numbers: impl IntoIterator<Item = impl itoa::Integer>) {
    for number in numbers {
        text.push(separator);
        text.extend(itoa::Buffer::new().format(number).as_bytes());
    }
}

impl Part {
    pub fn push_line(&self, text: &mut Vec<u8>) {
        text.extend(if matches!(self.content, Content::Text { .. }) { &b"text\t"[..] } else { b"tree\t" });
        text.extend(&self.name);
        match &self.content {
            &Content::Text { block, skip } => push_numbers(text, b'\t', [self.lines, block, skip]),
            Content::Subtree { listing, summaries, digest } => {
                push_numbers(text, b'\t', [self.lines, *listing]);
                summaries.iter().for_each(|&summary| push_block_number(text, summary));
                push_digest(text, digest);
            }
        }
        text.push(b'\n');
    }

    fn parse(line: &[u8]) -> Option<Part> {
        let mut fields = Fields::of(line, b'\t');
        let (kind, name, lines) = (fields.next()?, fields.next()?.to_vec(), fields.number()?);
        let content = match kind {
            b"text" => Content::Text { block: fields.number()?, skip: fields.number::<u32>()?.into() },
            b"tree" if name.find_byte(b'/')? + 1 == name.len() => Content::Subtree {
                listing: fields.number()?,
                summaries: [
                    fields.block_number()?,
                    fields.block_number()?,
                    fields.block_number()?,
                    fields.block_number()?,
                ],
                digest: parse_digest(&mut fields)?.into(),
            },
            _ => return None,
        };
        (lines > 0).then_some(Part { name, lines, content })
    }
}

fn push_digest(text: &mut Vec<u8>, digest: &Digest) {
    push_numbers(text, b'\t', [digest.directories]);
    push_numbers(text, b'\t', [digest.total, digest.largest_own, digest.largest_file].concat());
    let _ = match digest.last_use {
        LastUse::NoFiles => write!(text, "\tnone"),
        LastUse::In(month) => write!(text, "\t{month}"),
        LastUse::Unknown => write!(text, "\tunknown"),
    };
    let mut so_far = ColdParts::default();
    for (month, step) in &digest.cold_steps {
        text.push(b'\t');
        text.extend(month.text());
        // A reader needs a maximum only where it passes the earlier ones, and zeros take less room.
        let records =
            (0..3).map(|at| if step.largest[at] > so_far.largest[at] { step.largest[at] } else { 0 });
        push_numbers(text, b' ', [step.count].into_iter().chain(step.total).chain(records));
        so_far.absorb(step);
    }
}

fn parse_digest(fields: &mut Fields) -> Option<Digest> {
    let (directories, total) = (fields.number()?, fields.sums()?);
    let (largest_own, largest_file) = (fields.sums()?, fields.sums()?);
    let last_use = match fields.next()? {
        b"none" => LastUse::NoFiles,
        b"unknown" => LastUse::Unknown,
        month => LastUse::In(Month::parse(month)?),
    };
    let parse_step = |step| {
        let mut words = Fields::of(step, b' ');
        let month = Month::parse(words.next()?)?;
        Some((month, ColdParts { count: words.number()?, total: words.sums()?, largest: words.sums()? }))
    };
    let cold_steps = fields.map(parse_step).collect::<Option<_>>()?;
    Some(Digest { total, directories, largest_own, largest_file, last_use, cold_steps })
}

/// Reads the listing in block `number`, whose parts must have `lines` in all. It gives `None` if it is damaged.
pub fn parse(block: &[u8], number: u64, lines: u64) -> Option<Vec<Part>> {
    let parts: Vec<Part> = block.lines().map(Part::parse).collect::<Option<_>>()?;
    // A listing is written after those beneath it, so no walk can go round in a circle.
    let points_back =
        |part: &Part| !matches!(part.content, Content::Subtree { listing, .. } if listing >= number);
    let sum = parts.iter().try_fold(0u64, |sum, part| sum.checked_add(part.lines));
    (sum == Some(lines) && parts.iter().all(points_back)).then_some(parts)
}

/// The fields of a line of the index.
pub struct Fields<'a> {
    rest: Option<&'a [u8]>,
    separator: u8,
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        let end = rest.iter().position(|&byte| byte == self.separator).unwrap_or(rest.len());
        self.rest = rest.get(end + 1..);
        Some(&rest[..end])
    }
}

impl<'a> Fields<'a> {
    pub fn of(line: &'a [u8], separator: u8) -> Self {
        Fields { rest: Some(line), separator }
    }

    #[inline]
    pub fn number<Number: FromStr>(&mut self) -> Option<Number> {
        str::from_utf8(self.next()?).ok()?.parse().ok()
    }

    /// The inner `None` is for `-`.
    pub fn block_number(&mut self) -> Option<Option<u64>> {
        match self.next()? {
            b"-" => Some(None),
            digits => crate::text::digits::parse(digits).map(Some),
        }
    }

    fn sums(&mut self) -> Option<Sums> {
        Some([self.number()?, self.number()?, self.number()?])
    }
}
