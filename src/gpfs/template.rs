//! The layout of a SHOW text or of a whole line: literal text and `{fields}`.

use bstr::ByteSlice;

use super::field_text;
use crate::files::{Attributes, Field, Fields};
use crate::text::escape::{excerpt, quote};
use crate::text::time;
use crate::text::vector::find_near;

/// A message shows this much of a SHOW text, which is all of any real one.
const SHOWN_CHARS: usize = 2000;
/// The fields that would give the same value twice.
const RIVALS: [[Field; 2]; 3] =
    [[Field::Kb, Field::Blocks], [Field::Atime, Field::Adays], [Field::Mtime, Field::Mdays]];

/// A parsed template.
#[derive(Clone)]
pub struct Template {
    /// The literal before the first field.
    prefix: Vec<u8>,
    steps: Vec<TemplateStep>,
    ending: Ending,
}

/// What may follow a template's last step.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Anything,
    Nothing,
    Path,
}

/// A field, and the literal that ends it.
#[derive(Clone)]
struct TemplateStep {
    field: Field,
    /// Whether its text is parsed. A field that no option uses may hold anything.
    is_used: bool,
    /// Whether a date and time at its start belongs to it, whatever separators are in that time.
    takes_whole_time: bool,
    /// Only the last step's can be empty.
    until: Vec<u8>,
}

/// Where and why a text does not fit a template.
#[derive(Clone, Copy)]
pub struct Mismatch {
    /// How many bytes of the text did fit.
    offset: usize,
    cause: Cause,
}

/// What is wrong at the place of a mismatch.
#[derive(Clone, Copy)]
enum Cause {
    /// The literal before the first field is missing.
    Prefix,
    /// The literal of the step at this position is missing.
    Literal(usize),
    /// The next `length` bytes are no value of this field.
    Value { field: Field, length: usize },
    /// Text is left where none may be.
    Surplus,
}

impl Template {
    /// Reads the template of `--show`, or says what is wrong with it.
    pub fn parse(text: &[u8]) -> Result<Template, String> {
        let template = Template::parse_steps(text.trim_ascii(), Ending::Anything)?;
        if template.steps.is_empty() {
            return Err("it has no {field}".into());
        }
        if template.fields().has(Field::Inode) {
            return Err("{inode} is for --record; here, the number that starts a record is the inode".into());
        }
        Ok(template)
    }

    /// Reads the template of `--record`, or says what is wrong with it. As in `find -printf`, `\t` is a TAB.
    pub fn parse_whole_line(text: &[u8]) -> Result<Template, String> {
        let text = text.trim_ascii().replace(r"\t", "\t");
        let before_path = text.strip_suffix(b"{path}").ok_or("it must end in {path}")?;
        let template = Template::parse_steps(before_path, Ending::Path)?;
        if template.steps.last().is_some_and(|last| last.until.is_empty()) {
            return Err("{path} needs some text between it and the field before".into());
        }
        Ok(template)
    }

    /// A layout that is recognised without being asked for. It has to fit exactly, or we would be guessing.
    pub fn known(text: &str) -> Template {
        let mut template =
            Template::parse_steps(text.as_bytes(), Ending::Nothing).expect("known layouts are valid");
        template.use_fields(Fields::SIZES.with(Fields::TYPE));
        template
    }

    fn parse_steps(text: &[u8], ending: Ending) -> Result<Template, String> {
        let mut parts = text.split_str("{");
        let mut template =
            Template { prefix: literal(parts.next().unwrap_or_default()), steps: Vec::new(), ending };
        for part in parts {
            let (name, until) = part.split_once_str("}").ok_or("a { has no }")?;
            let field = template.check_next_field(name)?;
            let takes_whole_time = field_text::is_time(field);
            template.steps.push(TemplateStep {
                field,
                is_used: false,
                takes_whole_time,
                until: literal(until),
            });
        }
        // Beside a type, the mode may well be one without type bits, as find's %m is.
        let is_typed = template.fields().has(Field::Type) && !template.fields().has(Field::Perm);
        for at in 0..template.steps.len() {
            if is_typed && template.steps[at].field == Field::Mode {
                template.steps[at].field = Field::Perm;
            }
            template.steps[at].takes_whole_time |= is_lone_skip(&template.steps[at..], ending);
        }
        Ok(template)
    }

    /// The field with this name, if it may come next.
    fn check_next_field(&self, name: &[u8]) -> Result<Field, String> {
        let named = &Field::NAMED[..=Field::Skip as usize];
        let Some(&(name, field)) = named.iter().find(|(known, _)| known.as_bytes() == name) else {
            if name == b"path" {
                return Err("{path} belongs at the end of --record, and nowhere else".into());
            }
            let known = Vec::from_iter(named.iter().map(|(name, _)| format!("{{{name}}}"))).join(" ");
            return Err(format!("there is no field {}; the fields are {known}", quote(name)));
        };
        if self.steps.last().is_some_and(|last| last.until.is_empty()) {
            return Err(format!("{{{name}}} needs some text between it and the field before"));
        }
        if field != Field::Skip && self.fields().has(field) {
            return Err(format!("{{{name}}} is there twice"));
        }
        let all = self.fields().with(Fields::of(&[field]));
        match RIVALS.iter().find(|pair| pair.iter().all(|&rival| all.has(rival))) {
            Some(pair) => Err(format!(
                "{{{}}} and {{{}}} say the same; skip one with {{_}}",
                pair[0].name(),
                pair[1].name()
            )),
            None => Ok(field),
        }
    }

    /// Whether it comes from `--record`.
    pub fn is_whole_line(&self) -> bool {
        self.ending == Ending::Path
    }

    /// Whether only an empty text fits it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.ending == Ending::Nothing
    }

    /// The fields that it has.
    pub fn fields(&self) -> Fields {
        self.steps.iter().fold(Fields::NONE, |all, step| all.with(Fields::of(&[step.field])))
    }

    /// Has [`Template::read`] parse these fields too, where it has them.
    pub fn use_fields(&mut self, fields: Fields) {
        self.steps.iter_mut().for_each(|step| step.is_used |= fields.has(step.field));
    }

    /// Stores the used fields of `text` in `into`, and gives what follows the last literal.
    /// `now` is what ages in days count back from.
    #[inline]
    pub fn read<'a>(
        &self,
        text: &'a [u8],
        now: i64,
        into: &mut Attributes<'a>,
    ) -> Result<&'a [u8], Mismatch> {
        self.split(text, |field, is_used, text| {
            !is_used || field_text::read(field, text, now, into).is_some()
        })
    }

    /// Hands each field to `take`, with whether it is used and its text, and gives what follows the last
    /// literal. `take` says whether the text is a value of that field.
    #[inline(always)]
    pub fn split<'a>(
        &self,
        text: &'a [u8],
        mut take: impl FnMut(Field, bool, &'a [u8]) -> bool,
    ) -> Result<&'a [u8], Mismatch> {
        let stop = |rest: &[u8], cause| Mismatch { offset: text.len() - rest.len(), cause };
        let start = if self.steps.is_empty() { text } else { skip_spaces(text) };
        let mut rest = strip_literal(start, &self.prefix).ok_or_else(|| stop(text, Cause::Prefix))?;
        for (at, step) in self.steps.iter().enumerate() {
            let (value, after) = step.split(rest).ok_or_else(|| stop(rest, Cause::Literal(at)))?;
            if !take(step.field, step.is_used, value) {
                return Err(stop(rest, Cause::Value { field: step.field, length: value.len() }));
            }
            rest = after;
        }
        match self.ending {
            Ending::Nothing if !rest.trim_ascii().is_empty() => Err(stop(rest, Cause::Surplus)),
            Ending::Path if !matches!(rest, [b'/', ..] | [b'.', b'/', ..]) => {
                self.relative_path(text, rest).ok_or_else(|| stop(rest, Cause::Surplus))
            }
            _ => Ok(rest),
        }
    }

    /// Says how far `text` fitted, and what was wanted there.
    pub fn explain(&self, text: &[u8], Mismatch { offset, cause }: Mismatch) -> String {
        let (fitted, rest) = text.split_at(offset);
        let what = match cause {
            Cause::Prefix => format!("wanted {}", quote(&self.prefix)),
            Cause::Literal(at) => {
                format!(
                    "wanted {{{}}} and then {}",
                    self.steps[at].field.name(),
                    quote(&self.steps[at].until)
                )
            }
            Cause::Value { field, length } => {
                format!(
                    "{{{}}} is not {}, but {}",
                    field.name(),
                    field_text::wanted(field),
                    quote(&rest[..length])
                )
            }
            Cause::Surplus => "there is more text than the layout has fields for".into(),
        };
        let place =
            if fitted.is_empty() { "at its start".into() } else { format!("after {}", quote_whole(fitted)) };
        let (subject, flag) =
            if self.is_whole_line() { ("line", "--record") } else { ("SHOW text", "--show") };
        format!("the {subject} {} does not fit the layout (see {flag}): {place}, {what}", quote_whole(text))
    }

    /// The path at the end of `line`, where `rest` has no root. It is `None` if `rest` is rather a surplus field
    /// and then an absolute path, as when a group's name has a space in it.
    #[cold]
    fn relative_path<'a>(&self, line: &'a [u8], rest: &'a [u8]) -> Option<&'a [u8]> {
        let separator = self.steps.last().map_or(&self.prefix, |last| &last.until);
        if !separator.is_empty()
            && rest.split_once_str("/").is_some_and(|(first, _)| first.ends_with(separator))
        {
            return None;
        }
        // A name may start with spaces, so only the first of a run is the separator.
        let before = &line[..line.len() - rest.len()];
        let spaces = before.iter().rev().take_while(|&&byte| byte == b' ').count();
        Some(&line[before.len() - spaces.saturating_sub(1)..])
    }
}

/// Whether the first step is a `{_}` that must take a whole date and time if it meets one, because the parts
/// of that time would otherwise land in named fields. `{_} {_}` is left alone: it skips a time in two parts.
fn is_lone_skip(steps: &[TemplateStep], ending: Ending) -> bool {
    let mut rest = &b"2026-01-15 12:00:00"[..];
    for (at, step) in steps.iter().enumerate() {
        if step.field != Field::Skip {
            return at > 0;
        }
        let Some((_, after)) = step.split(rest) else { return false };
        rest = after;
    }
    ending == Ending::Path
}

impl TemplateStep {
    /// The field's text, and what follows its literal.
    #[inline]
    fn split<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let mut end = if self.takes_whole_time { time::stamp_length(text) } else { 0 };
        let Some(&first) = self.until.first() else {
            // The last field runs to a space, but a fileset's name may have spaces in it.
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

/// What follows `literal` at the start of `text`. A space in it matches a run of spaces.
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

/// A SHOW text as a message shows it. The user needs all of it to write a template.
pub fn quote_whole(text: &[u8]) -> String {
    format!("\"{}\"", excerpt(text, SHOWN_CHARS))
}
