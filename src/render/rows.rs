//! Rows for other programs. This is the one writer of CSV and of JSON rows.

use std::borrow::Cow;

use bstr::ByteSlice;
use serde::{Serialize, Serializer};

use super::json;
use crate::cli::{Output, Result, mark};
use crate::text::escape::push_hex;

/// The value of a column or a member.
#[derive(Clone)]
pub enum Cell<'a> {
    /// It is empty in CSV, and `null` in JSON.
    Unknown,
    /// It is spelled as in dirs, so it is UTF-8 and has no line breaks.
    Text(Cow<'a, [u8]>),
    Integer(i128),
    Decimal(f64),
    Truth(bool),
    /// In CSV, each item is a cell.
    List(Vec<Cell<'a>>),
    /// In CSV, each value is a cell.
    Object(Members<'a>),
}

/// Cells with their names, in order.
pub type Members<'a> = Vec<(&'a str, Cell<'a>)>;

macro_rules! cells_from {
    ($($kind:ty => $cell:expr;)*) => {$(
        impl<'a> From<$kind> for Cell<'a> {
            fn from(value: $kind) -> Self {
                $cell(value)
            }
        }
    )*};
}

cells_from! {
    &'a [u8] => |text| Cell::Text(Cow::Borrowed(text));
    &'a str => |text: &'a str| text.as_bytes().into();
    Vec<u8> => |text| Cell::Text(Cow::Owned(text));
    String => |text: String| text.into_bytes().into();
    i128 => Cell::Integer;
    i64 => |number: i64| Cell::Integer(number.into());
    u64 => |number: u64| Cell::Integer(number.into());
    usize => |number| Cell::Integer(number as i128);
    f64 => Cell::Decimal;
    bool => Cell::Truth;
    Members<'a> => Cell::Object;
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Cell::Unknown, T::into)
    }
}

impl<'a, T: Into<Cell<'a>>> FromIterator<T> for Cell<'a> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Cell::List(items.into_iter().map(T::into).collect())
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Cell::Unknown => serializer.serialize_none(),
            Cell::Text(text) => serializer.serialize_str(&text.to_str_lossy()),
            Cell::Integer(number) => serializer.serialize_i128(*number),
            // A whole number has no fraction, for readers that take it as an integer.
            Cell::Decimal(number) if number.fract() == 0.0 => serializer.serialize_i128(*number as i128),
            Cell::Decimal(number) => serializer.serialize_f64(*number),
            Cell::Truth(truth) => serializer.serialize_bool(*truth),
            Cell::List(items) => serializer.collect_seq(items),
            Cell::Object(members) => serializer.collect_map(members.iter().map(|(name, cell)| (name, cell))),
        }
    }
}

/// Appends a row of CSV, with its line end.
pub fn push_csv_row<'a>(out: &mut Vec<u8>, cells: impl IntoIterator<Item = impl Into<Cell<'a>>>) {
    cells.into_iter().for_each(|cell| push_csv_cells(out, &cell.into()));
    out.pop_if(|last| *last == b',');
    out.push(b'\n');
}

fn push_csv_cells(out: &mut Vec<u8>, cell: &Cell) {
    match cell {
        Cell::Unknown => {}
        Cell::Text(text) => push_csv_text(out, text),
        Cell::List(items) => return items.iter().for_each(|item| push_csv_cells(out, item)),
        Cell::Object(members) => return members.iter().for_each(|member| push_csv_cells(out, &member.1)),
        _ => json::push(out, cell),
    }
    out.push(b',');
}

fn push_csv_text(out: &mut Vec<u8>, mut text: &[u8]) {
    // In many locales, a spreadsheet splits at `;`.
    let quote: &[u8] = if text.find_byteset(b",;\"").is_some() { b"\"" } else { b"" };
    out.extend_from_slice(quote);
    // A spreadsheet would run such a cell as a formula. Our readers and `printf %b` undo the escape.
    if let [first @ (b'=' | b'+' | b'-' | b'@' | b' '), rest @ ..] = text {
        push_hex(out, *first);
        text = rest;
    }
    text.replace_into(b"\"", b"\"\"", out);
    out.extend_from_slice(quote);
}

/// Appends an object, without a line end.
pub fn push_json_row<'a>(out: &mut Vec<u8>, members: impl IntoIterator<Item = (&'a str, Cell<'a>)>) {
    json::push(out, &Cell::Object(members.into_iter().collect()));
}

/// Writes a header and rows. CSV has no comments, so the mark is a row with nothing else in it.
pub fn write_csv<'a>(
    out: &mut Output,
    headings: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Members<'a>>,
    incomplete: Option<&str>,
) -> Result<()> {
    push_csv_row(out.buffer(), headings.iter().map(AsRef::as_ref));
    for row in rows {
        push_csv_row(out.buffer(), [row]);
        out.flush_if_full()?;
    }
    if let Some(reason) = incomplete {
        let mut cells = vec![None; headings.len()];
        cells[0] = Some(format!("{}: {reason}", mark::PREFIX));
        push_csv_row(out.buffer(), cells);
    }
    Ok(())
}

/// Writes one object: whether it is complete, the known members of `head`, and `rows`, each on a line of its own.
pub fn write_json<'a>(
    out: &mut Output,
    head: Members,
    rows: impl IntoIterator<Item = Members<'a>>,
    incomplete: Option<&str>,
) -> Result<()> {
    let mut members: Members =
        vec![("complete", incomplete.is_none().into()), ("incomplete", incomplete.into())];
    members.extend(head);
    members.retain(|member| !matches!(member.1, Cell::Unknown));
    push_json_row(out.buffer(), members);
    out.buffer().pop();
    out.put(br#","rows":["#);
    for (at, row) in rows.into_iter().enumerate() {
        out.put(if at == 0 { b"\n" } else { b",\n" });
        push_json_row(out.buffer(), row);
        out.flush_if_full()?;
    }
    writeln!(out, "\n]}}")
}
