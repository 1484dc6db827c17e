//! A table as a spreadsheet saves it: any of three separators, a title above the header, and empty rows.

use bstr::ByteSlice;

use super::Text;
use crate::cli::{Error, Result};
use crate::text::escape::quote;

/// The rows beneath a header.
pub struct Sheet<'t> {
    pub text: &'t Text,
    pub header: SheetRow,
    /// The rows that are not empty.
    pub rows: Vec<SheetRow>,
    pub separator: u8,
    /// The line of a quote that is never closed, and so has swallowed the rest of the file.
    open_quote: Option<u64>,
}

/// The cells of a row, without the blanks around them.
pub struct SheetRow {
    pub line: u64,
    pub cells: Vec<Vec<u8>>,
}

impl SheetRow {
    /// A cell that the row or the whole sheet lacks is empty.
    pub fn cell(&self, column: Option<usize>) -> &[u8] {
        column.and_then(|column| self.cells.get(column)).map_or(b"", Vec::as_slice)
    }

    /// Where the first of these headings is. They are in lower case, and without blanks, `_` or `-`.
    pub fn position(&self, headings: &[&str]) -> Option<usize> {
        self.positions(headings).next()
    }

    fn positions(&self, headings: &[&str]) -> impl Iterator<Item = usize> {
        let is_heading = |cell: &[u8], heading: &str| {
            let letters = cell.iter().filter(|byte| !b" _-#\n".contains(byte));
            letters.map(u8::to_ascii_lowercase).eq(heading.bytes())
        };
        (0..self.cells.len())
            .filter(move |&at| headings.iter().any(|heading| is_heading(&self.cells[at], heading)))
    }

    /// Whether a person has switched the row off with `#`. That sign before a number is an id without a name.
    fn is_comment(&self) -> bool {
        self.cells[0]
            .strip_prefix(b"#")
            .is_some_and(|rest| rest.is_empty() || !rest.iter().all(u8::is_ascii_digit))
    }
}

impl<'t> Sheet<'t> {
    /// Tries each separator, and takes the one with which some row is a header.
    pub fn find(text: &'t Text, is_header: fn(&SheetRow) -> bool) -> Option<Sheet<'t>> {
        let sheets =
            [b',', b';', b'\t'].into_iter().filter_map(|separator| Sheet::split(text, separator, is_header));
        sheets.min_by_key(|sheet| sheet.header.line)
    }

    fn split(text: &'t Text, separator: u8, is_header: fn(&SheetRow) -> bool) -> Option<Sheet<'t>> {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .delimiter(separator)
            .terminator(csv::Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true);
        let (mut rows, mut open_quote) = (Vec::new(), None);
        // Reading from memory, with rows of any length, cannot fail.
        for record in builder.from_reader(&text.bytes[..]).into_byte_records().map_while(|record| record.ok())
        {
            // The reader passes over empty lines, and gives the first of those as the record's position.
            let start = record.position()?;
            let rest = &text.bytes[start.byte() as usize..];
            let line = start.line() + rest.iter().take_while(|&&byte| byte == b'\n').count() as u64;
            let last_cell = record.iter().next_back().unwrap_or_default();
            let is_closed = text.bytes.ends_with(b"\n\"\n");
            open_quote = (last_cell.ends_with(b"\n") && !is_closed).then_some(line);
            if record.iter().any(|cell| !trimmed(cell).is_empty()) {
                rows.push(SheetRow {
                    line,
                    cells: record.iter().map(|cell| trimmed(cell).to_vec()).collect(),
                });
            }
        }
        let mut rows = rows.into_iter().skip_while(|row| !is_header(row));
        Some(Sheet { text, header: rows.next()?, rows: rows.collect(), separator, open_quote })
    }

    /// Where the column of one of these headings is, if there is one.
    pub fn column(&self, headings: &[&str]) -> Result<Option<usize>> {
        let mut positions = self.header.positions(headings);
        let first = positions.next();
        match positions.next() {
            Some(_) => {
                Err(self.fault(&self.header, format!("two columns are called {}; keep one", headings[0])))
            }
            None => Ok(first),
        }
    }

    /// The rows of a table that a person keeps, without comments and repeats of the header.
    pub fn typed_rows(&self) -> Result<Vec<&SheetRow>> {
        if let Some(line) = self.open_quote {
            return Err(self.text.fault(line, "a quote opens a cell here, and is never closed"));
        }
        Ok(self.rows.iter().filter(|row| !row.is_comment() && row.cells != self.header.cells).collect())
    }

    /// Gives the row back, unless it has more cells than the header.
    pub fn fitting<'r>(&self, row: &'r SheetRow) -> std::result::Result<&'r SheetRow, String> {
        let Some(extra) = row.cells.iter().skip(self.header.cells.len()).find(|cell| !cell.is_empty()) else {
            return Ok(row);
        };
        let (extra, separator) = (quote(extra), quote(&[self.separator]));
        Err(format!("{extra} has no heading; put a cell that has {separator} in double quotes"))
    }

    pub fn fault(&self, row: &SheetRow, why: impl std::fmt::Display) -> Error {
        self.text.fault(row.line, why)
    }
}

/// Spreadsheets leave no-break spaces around what was pasted into them.
fn trimmed(cell: &[u8]) -> &[u8] {
    cell.trim_with(char::is_whitespace)
}
