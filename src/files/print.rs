//! Prints an entry for `gpfs-list2files`.

use super::entry::{Attributes, Entry, PathCheck, Refusal};
use super::field::{Field, Fields, Need};
use super::values::Values;
use crate::dirs::attribute::Attribute;
use crate::dirs::path;
use crate::text::calendar::Date;
use crate::text::digits;
use crate::text::escape::{push_escaped, push_hex};

/// How an entry is printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// KB, BYTES, USED, USER and PATH, with TABs between them.
    Table,
    /// The raw path, and a NUL.
    Print0,
    /// The record as it came, and the byte that ended it.
    Records { terminator: u8 },
}

impl Style {
    /// How the names of the lists of `--split` end.
    pub fn suffix(self) -> &'static str {
        match self {
            Style::Table => ".tsv",
            Style::Print0 => ".nul",
            Style::Records { .. } => ".list",
        }
    }

    /// Without a type, a directory would pass for a file, and `tar` or `rm -r` would take all that is in it.
    pub(super) fn need(self) -> Option<Need> {
        (self == Style::Print0).then(|| Need::new("--print0", Fields::TYPE))
    }

    /// The fields that are read if the list has them.
    pub(super) fn optional_fields(self) -> Fields {
        let columns = Fields::SIZES.with(Fields::USES).with(Fields::OWNER);
        Fields::TYPE.with(if self == Style::Table { columns } else { Fields::NONE })
    }

    /// Appends the entry to `out`. `record` is the line that it was read from.
    #[inline]
    pub(super) fn print(
        self,
        entry: &Entry,
        record: &[u8],
        values: &mut Values,
        check: PathCheck,
        out: &mut Vec<u8>,
    ) -> Result<(), Refusal> {
        let is_simple = path::is_simple_ascii(entry.path);
        if !is_simple && let Some(refusal) = check(entry.path) {
            return Err(refusal);
        }
        match self {
            Style::Table => {
                push_columns(&entry.attributes, values, out);
                if is_simple {
                    out.extend_from_slice(entry.path)
                } else {
                    push_printable(out, entry.path)
                }
                out.push(b'\n');
            }
            Style::Print0 => {
                out.extend_from_slice(entry.path);
                out.push(0);
            }
            Style::Records { terminator } => {
                out.extend_from_slice(record);
                out.push(terminator);
            }
        }
        Ok(())
    }
}

/// Appends the columns before the path, each with its TAB.
#[inline]
fn push_columns(attributes: &Attributes, values: &mut Values, out: &mut Vec<u8>) {
    const MISSING: &[u8] = b"-\t";
    let fields = values.fields;
    for (is_known, number) in
        [(fields.has_any(Fields::ALLOCATED), attributes.kb), (fields.has(Field::Size), attributes.size)]
    {
        if is_known { digits::push(out, &[number], b'\t') } else { out.extend_from_slice(MISSING) }
    }
    match attributes.last_use.known_seconds() {
        Some(seconds) => push_date(Date::of(seconds), out),
        None => out.extend_from_slice(MISSING),
    }
    if fields.has_any(Fields::OWNER) {
        push_printable(out, values.text(Attribute::User, attributes, b""));
        out.push(b'\t');
    } else {
        out.extend_from_slice(MISSING);
    }
}

/// Appends a name with the escapes of dirs. A table is read on a terminal, so the C1 controls are escaped too.
fn push_printable(out: &mut Vec<u8>, mut raw: &[u8]) {
    while let Some(at) = raw.windows(2).position(|pair| matches!(pair, [0xc2, 0x80..=0x9f])) {
        push_escaped(out, &raw[..at], b"\\");
        raw[at..at + 2].iter().for_each(|&byte| push_hex(out, byte));
        raw = &raw[at + 2..];
    }
    push_escaped(out, raw, b"\\");
}

/// Appends `YYYY-MM-DD` and a TAB, without the cost of formatting.
#[inline]
fn push_date(Date { year, month, day }: Date, out: &mut Vec<u8>) {
    let [[y0, y1], [y2, y3], [m0, m1], [d0, d1]] =
        [year / 100, year % 100, month, day].map(|pair| [b'0' + pair as u8 / 10, b'0' + pair as u8 % 10]);
    out.extend_from_slice(&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, b'\t']);
}
