//! A SHOW layout: literal text and `{fields}`.

use bstr::ByteSlice;

use super::attributes::{Attributes, Field};
use crate::filter::escape::quote;
use crate::filter::time;

#[derive(Clone)]
pub struct Template {
    prefix: Vec<u8>,
    steps: Vec<Step>,
    /// Whether text after the template's end is a mismatch.
    is_whole: bool,
}

#[derive(Clone)]
struct Step {
    field: Field,
    is_used: bool,
    /// The literal that ends the field. Only the last can be empty.
    until: Vec<u8>,
}

pub enum Mismatch {
    Shape,
    Value(Field),
}

impl Template {
    /// Fails with a message for the user.
    pub fn parse(text: &[u8]) -> Result<Template, String> {
        let mut parts = text.trim_ascii().split_str("{");
        let prefix = literal(parts.next().unwrap_or_default());
        let mut steps: Vec<Step> = Vec::new();
        for part in parts {
            let (name, until) = part.split_once_str("}").ok_or("a { has no }")?;
            let Some(&(name, field)) = Field::NAMED.iter().find(|(known, _)| known.as_bytes() == name) else {
                let known = Field::NAMED.map(|(name, _)| format!("{{{name}}}")).join(" ");
                return Err(format!("there is no field {}; the fields are {known}", quote(name)));
            };
            if steps.last().is_some_and(|last| last.until.is_empty()) {
                return Err(format!("{{{name}}} needs some text between it and the field before"));
            }
            if field != Field::Skip && steps.iter().any(|step| step.field == field) {
                return Err(format!("{{{name}}} is there twice"));
            }
            steps.push(Step {
                field,
                is_used: matches!(field, Field::Size | Field::Kb),
                until: literal(until),
            });
        }
        if steps.is_empty() {
            return Err("it has no {field}".into());
        }
        Ok(Template { prefix, steps, is_whole: false })
    }

    /// A layout that we recognise by ourselves. It has to fit exactly, or we would be guessing.
    pub fn known(text: &str) -> Template {
        let mut template = Template::parse(text.as_bytes()).expect("the known layouts are valid");
        template.is_whole = true;
        template.use_field(Field::Mode);
        template
    }

    pub fn has(&self, field: Field) -> bool {
        self.steps.iter().any(|step| step.field == field)
    }

    /// Has [`Template::read`] parse this field too, if it is there.
    pub fn use_field(&mut self, field: Field) {
        self.steps.iter_mut().for_each(|step| step.is_used |= step.field == field);
    }

    #[inline]
    pub fn read<'a>(&self, show: &'a [u8], attributes: &mut Attributes<'a>) -> Result<(), Mismatch> {
        let mut rest = strip_literal(show, &self.prefix).ok_or(Mismatch::Shape)?;
        for step in &self.steps {
            let (text, after) = step.split(rest).ok_or(Mismatch::Shape)?;
            if step.is_used {
                attributes.set(step.field, text).ok_or(Mismatch::Value(step.field))?;
            }
            rest = after;
        }
        if self.is_whole && !rest.trim_ascii().is_empty() { Err(Mismatch::Shape) } else { Ok(()) }
    }
}

impl Step {
    /// The field's text, and what follows its literal.
    #[inline]
    fn split<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let mut end =
            if matches!(self.field, Field::Atime | Field::Mtime) { time::stamp_length(text) } else { 0 };
        let Some(&first) = self.until.first() else {
            let length = if self.field == Field::Fileset { None } else { find_near(&text[end..], b' ') };
            return Some(text.split_at(length.map_or(text.len(), |length| end + length)));
        };
        loop {
            end += find_near(&text[end..], first)?;
            if let Some(after) = strip_literal(&text[end..], &self.until) {
                return Some((&text[..end], after));
            }
            // A run of spaces matches as a whole, so its other spaces would fail too.
            end += if first == b' ' { text.len() - end - skip_spaces(&text[end..]).len() } else { 1 };
        }
    }
}

/// A literal with each run of spaces cut to one.
fn literal(text: &[u8]) -> Vec<u8> {
    let mut literal = text.to_vec();
    literal.dedup_by(|a, b| *a == b' ' && *b == b' ');
    literal
}

#[inline]
fn strip_literal<'a>(mut text: &'a [u8], literal: &[u8]) -> Option<&'a [u8]> {
    for byte in literal {
        text = text.split_first().filter(|(first, _)| *first == byte)?.1;
        if *byte == b' ' {
            text = skip_spaces(text);
        }
    }
    Some(text)
}

#[inline]
pub fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] = text {
        text = rest;
    }
    text
}

/// `memchr` for a byte that is mostly within the first word, where a call would cost more than the search.
#[inline(always)]
pub fn find_near(text: &[u8], byte: u8) -> Option<usize> {
    const EACH_BYTE: u128 = u128::MAX / 255;
    let Some(word) = text.first_chunk() else { return text.iter().position(|&other| other == byte) };
    let difference = u128::from_le_bytes(*word) ^ u128::from_le_bytes([byte; 16]);
    match difference.wrapping_sub(EACH_BYTE) & !difference & (EACH_BYTE * 0x80) {
        0 => text.find_byte(byte),
        zeros => Some(zeros.trailing_zeros() as usize / 8),
    }
}
