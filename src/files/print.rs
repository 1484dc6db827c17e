//! Prints an entry for `gpfs-list2files`.

use bstr::ByteSlice;

use super::column::{FileColumn, UNKNOWN_TIME};
use super::entry::Entry;
use super::field::Fields;
use super::row;
use super::values::Values;
use crate::dirs::attribute::Attribute;
use crate::dirs::path;
use crate::render::rows::{Cell, push_csv_row, push_json_row};
use crate::text::calendar::Date;
use crate::text::digits;
use crate::text::escape::{is_unprintable, push_escaped, push_hex};
use crate::text::units::DAY;

/// How an entry is printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Tsv,
    Csv,
    Json,
    /// The raw path, and a NUL.
    Print0,
    /// The record as it came, and the byte that ended it.
    Records {
        terminator: u8,
    },
    /// A [`row::Row`] whose key is the value of `--split`, a NUL and the directory.
    Rows,
}

impl Style {
    /// How the names of the lists of `--split` end.
    pub fn suffix(self) -> &'static str {
        match self {
            Style::Tsv => ".tsv",
            Style::Csv => ".csv",
            Style::Json => ".json",
            Style::Print0 => ".nul",
            Style::Records { .. } => ".list",
            Style::Rows => ".parquet",
        }
    }

    /// Whether the output is a list again, for a tool of ours. People and their commands act on the others.
    pub fn makes_list(self) -> bool {
        matches!(self, Style::Records { .. } | Style::Rows)
    }
}

/// What `--before` says of an entry. Both are empty without that option.
#[derive(Clone, Copy, Default)]
pub struct Difference<'a> {
    pub change: &'a str,
    pub old_path: &'a [u8],
}

/// Prints the columns of one list's entries. Each thread has its own.
pub struct FileTable {
    /// Each column, and whether the list gives it.
    columns: Vec<(FileColumn, bool)>,
    /// The cells of a row of CSV or JSON, back to back, and where each ends.
    text: Vec<u8>,
    ends: Vec<Option<usize>>,
}

impl FileTable {
    pub fn new(columns: &[FileColumn], fields: Fields) -> FileTable {
        let columns = columns.iter().map(|&column| (column, column.is_given_by(fields))).collect();
        FileTable { columns, text: Vec::new(), ends: Vec::new() }
    }

    #[inline]
    pub fn push_tsv(&self, entry: &Entry, difference: Difference, values: &mut Values, out: &mut Vec<u8>) {
        for &(column, is_given) in &self.columns {
            if !(is_given && push_cell(column, entry, difference, values, out)) {
                out.push(b'-');
            }
            out.push(b'\t');
        }
        out.pop();
        out.push(b'\n');
    }

    pub fn push_csv_or_json(
        &mut self,
        style: Style,
        entry: &Entry,
        difference: Difference,
        values: &mut Values,
        out: &mut Vec<u8>,
    ) {
        let FileTable { columns, text, ends } = self;
        text.clear();
        ends.clear();
        for &(column, is_given) in &*columns {
            ends.push((is_given && push_cell(column, entry, difference, values, text)).then_some(text.len()));
        }
        let mut start = 0;
        let cells = columns.iter().zip(&*ends).map(|(&(column, _), &end)| {
            let cell = end.map(|end| &text[std::mem::replace(&mut start, end)..end]);
            let number =
                cell.filter(|_| column.holds_numbers() && column != FileColumn::Perm).and_then(digits::parse);
            (column.name(), number.map_or(cell.into(), Cell::from))
        });
        if style == Style::Csv {
            return push_csv_row(out, cells.map(|(_, cell)| cell));
        }
        push_json_row(out, cells);
        out.push(b'\n');
    }
}

/// Appends the entry's value, and says whether it has one.
#[inline(always)]
fn push_cell(
    column: FileColumn,
    entry: &Entry,
    difference: Difference,
    values: &mut Values,
    out: &mut Vec<u8>,
) -> bool {
    match (column, column.number(&entry.attributes)) {
        (
            FileColumn::Used | FileColumn::Atime | FileColumn::Mtime | FileColumn::Btime,
            Some(UNKNOWN_TIME),
        ) => return false,
        (FileColumn::Used, Some(seconds)) => push_date(Date::of(seconds), out),
        (FileColumn::Atime | FileColumn::Mtime | FileColumn::Btime, Some(seconds)) => push_time(seconds, out),
        (FileColumn::Scanned, _) => push_time(values.now, out),
        (FileColumn::Perm, Some(perm)) => {
            let shifts = if perm > 0o777 { &[9, 6, 3, 0][..] } else { &[6, 3, 0] };
            out.extend(shifts.iter().map(|shift| b'0' + (perm >> shift & 7) as u8));
        }
        (_, Some(number)) => out.extend_from_slice(itoa::Buffer::new().format(number as u64).as_bytes()),
        (FileColumn::Path, _) => push_printable(out, entry.path),
        (FileColumn::Name, _) => push_printable(out, entry.parent_and_name().1),
        (FileColumn::Dir, _) => {
            let mut dir = Vec::new();
            crate::select::paths::push_normalised(&mut dir, entry.parent_and_name().0);
            push_printable(out, &dir);
        }
        (FileColumn::Change, _) => out.extend_from_slice(difference.change.as_bytes()),
        (FileColumn::OldPath, _) if difference.old_path.is_empty() => return false,
        (FileColumn::OldPath, _) => push_printable(out, difference.old_path),
        _ => column
            .attribute()
            .iter()
            .for_each(|&of| push_printable(out, values.text(of, &entry.attributes, b""))),
    }
    true
}

/// Appends the [`Style::Rows`] of an entry. `key` is that of `--split`.
#[inline]
pub(super) fn push_row(entry: &Entry, key: Option<Attribute>, values: &mut Values, out: &mut Vec<u8>) {
    let (parent, name) = entry.parent_and_name();
    row::push_written(out, |out| {
        key.iter().for_each(|&key| push_escaped(out, values.text(key, &entry.attributes, name), b"\\"));
        out.push(0);
        row::push_dir(out, parent);
    });
    row::push_written(out, |out| row::push_name(out, entry, name));
    row::push_attributes(out, &entry.attributes, values);
}

/// Appends a name with the escapes of dirs. A table is read on a terminal, so whatever would act on that, or on the
/// text around it, is escaped too.
#[inline]
fn push_printable(out: &mut Vec<u8>, raw: &[u8]) {
    if path::is_simple_ascii(raw) {
        return out.extend_from_slice(raw);
    }
    let mut done = 0;
    if !raw.is_ascii() {
        for (start, end, _) in raw.char_indices().filter(|&(.., character)| is_unprintable(character)) {
            push_escaped(out, &raw[done..start], b"\\");
            raw[start..end].iter().for_each(|&byte| push_hex(out, byte));
            done = end;
        }
    }
    push_escaped(out, &raw[done..], b"\\");
}

/// Appends `YYYY-MM-DD`, without the cost of formatting.
#[inline]
fn push_date(date @ Date { year, month, day }: Date, out: &mut Vec<u8>) {
    if !(0..10_000).contains(&year) {
        return out.extend(date.to_string().bytes());
    }
    let [[y0, y1], [y2, y3], [m0, m1], [d0, d1]] = [year / 100, year % 100, month, day].map(two_digits);
    out.extend_from_slice(&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1]);
}

fn push_time(seconds: i64, out: &mut Vec<u8>) {
    push_date(Date::of(seconds), out);
    let of_day = seconds.rem_euclid(DAY as i64);
    let [[h0, h1], [m0, m1], [s0, s1]] = [of_day / 3600, of_day / 60 % 60, of_day % 60].map(two_digits);
    out.extend_from_slice(&[b'T', h0, h1, b':', m0, m1, b':', s0, s1, b'Z']);
}

#[inline]
fn two_digits(number: i64) -> [u8; 2] {
    [b'0' + number as u8 / 10, b'0' + number as u8 % 10]
}
