//! A ranking as text. Each format shows that a scan is incomplete in a way that keeps it valid.

mod caption;
mod data;
mod prometheus;
mod table;

pub use caption::{counted, most_remarks, old_scan_time, use_word};
pub use data::{COLUMNS, list_of_moves};
pub use prometheus::{Labels, introduce as introduce_gauge};

use super::caveats::Caveats;
use super::{Query, Ranking, Row, Rows};
use crate::change::tape::TapeChange;
use crate::cli::{Output, Result};
use crate::dirs::scan_line::{BEFORE, NEGATED, PART};
use crate::dirs::{Column, Totals, path};
use crate::scan::{EMPTY_FILE, Summary};
use crate::text::units::{human_size, with_commas};

/// What `--format` chooses.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
    Prometheus,
    Paths,
}

impl Format {
    pub const CHOICES: [(&str, Format); 5] = [
        ("table", Format::Table),
        ("csv", Format::Csv),
        ("json", Format::Json),
        ("prometheus", Format::Prometheus),
        ("paths", Format::Paths),
    ];

    /// Whether it has room for what must be said of single rows.
    pub fn shows_caveats(self) -> bool {
        matches!(self, Format::Table | Format::Json)
    }

    /// Whether it has columns for a row's owner and last use.
    pub fn shows_owners(self) -> bool {
        matches!(self, Format::Table | Format::Csv | Format::Json)
    }
}

/// What the numbers of an input stand for, as far as its scan lines tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// A scan, or a diff in format 1, which has no scan line to say so.
    Amounts,
    /// A diff: a positive number is a gain.
    Changes,
    /// The output of `dirdiff --shrunk`: a positive number is a loss.
    Losses,
    /// Such losses, joined with input in which a positive number is not a loss.
    Mixed,
}

impl Meaning {
    pub fn of(summary: &Summary) -> Meaning {
        let lines = &summary.input_scan_lines;
        match (lines.has(NEGATED), lines.iter().all(|line| line.get(NEGATED).is_some())) {
            (true, true) => Meaning::Losses,
            (true, false) => Meaning::Mixed,
            (false, _) if lines.has(BEFORE) => Meaning::Changes,
            (false, _) => Meaning::Amounts,
        }
    }

    /// The factor that makes a loss negative.
    pub fn sign(self) -> i128 {
        if self == Meaning::Losses { -1 } else { 1 }
    }

    /// One column of some sums for people. A gain has a plus sign.
    pub fn show(self, sums: &Totals, column: Column) -> String {
        let number = self.sign() * column.of(sums);
        let plus = if number > 0 && matches!(self, Meaning::Changes | Meaning::Losses) { "+" } else { "" };
        match column {
            Column::Kb => format!("{plus}{}", human_size((number * 1024) as f64)),
            Column::Files => format!("{plus}{}", with_commas(number)),
            Column::Bytes => format!("{plus}{}", human_size(number as f64)),
        }
    }
}

/// The size in a sentence about rows that are ranked by `value`.
pub fn size_in_words(&[kb, _, bytes]: &Totals, value: Column) -> String {
    match value {
        Column::Bytes => format!("{} apparent", human_size(bytes as f64)),
        _ => human_size(kb as f64 * 1024.0),
    }
}

/// A ranking, with all that a format says about it.
pub struct Document<'a> {
    pub query: &'a Query,
    pub ranking: &'a Ranking,
    pub summary: &'a Summary,
    /// The text of the mark, if the result is incomplete.
    pub incomplete: Option<&'a str>,
    pub labels: &'a Labels,
    pub caveats: &'a Caveats,
    /// The keys of `--by` that CSV and JSON give apart from the path.
    pub key_columns: &'a [String],
    /// In a diff, the places that have lost data which was on tape only. No row by KB shows that.
    pub gone_from_tape: &'a [Row],
}

impl Document<'_> {
    pub fn write(&self, format: Format, out: &mut Output) -> Result<()> {
        // With no rows there is nothing to say, except to a program that watches a scan's time and completeness.
        // A person who named an empty file has been told so.
        let describes_scan = self.summary.is_format_2 && matches!(format, Format::Json | Format::Prometheus);
        let lists_moves = !matches!(format, Format::Csv | Format::Paths) && !self.summary.moves.is_empty();
        if self.ranking.all_rows().next().is_none()
            && self.incomplete.is_none_or(|reason| reason == EMPTY_FILE && format == Format::Table)
            && !describes_scan
            && !lists_moves
        {
            return Ok(());
        }
        match format {
            Format::Table => table::write(self, out),
            Format::Csv => data::write_csv(self, out),
            Format::Json => data::write_json(self, out),
            Format::Prometheus => prometheus::write(self, out),
            Format::Paths => data::write_paths(self, out),
        }
    }

    /// What a format that has only rows cannot say of a change or a part, in clauses.
    pub fn unshown(&self, format: Format) -> Vec<String> {
        let Self { summary, ranking, .. } = self;
        let (tape, mut clauses) = (self.signed(ranking.tape()), Vec::new());
        if matches!(format, Format::Csv | Format::Paths) && !summary.moves.is_empty() {
            clauses.push(format!("leave out {}", counted(summary.moves.len() as i128, "probable move")));
        }
        if matches!(format, Format::Csv | Format::Paths) {
            clauses
                .extend(summary.scan_lines.describe(PART).map(|part| format!("are only of the part {part}")));
        }
        if format == Format::Paths && tape != TapeChange::default() {
            clauses.push("do not show what was recalled, migrated or lost on tape".into());
        }
        clauses.iter().map(|clause| format!("these rows {clause}; see --format table or json")).collect()
    }

    /// Whether the rows say what part of their change is a recall or a migration.
    fn shows_tape(&self) -> bool {
        self.is_tagged() && Meaning::of(self.summary) != Meaning::Amounts
    }

    /// Undoes the signs of `dirdiff --shrunk`.
    fn signed(&self, tape: TapeChange) -> TapeChange {
        let sign = Meaning::of(self.summary).sign();
        TapeChange { recalled_kb: sign * tape.recalled_kb, migrated_kb: sign * tape.migrated_kb, ..tape }
    }

    fn is_tagged(&self) -> bool {
        !self.summary.census.lines_by_tag.is_empty()
    }

    fn has_reasons(&self) -> bool {
        matches!(self.query.rows, Rows::Reclaim(_))
    }
}

/// The first `count` keys of a row's path, and the rest of the path. `(other)` has no keys, and those that the
/// input had already stay in the path.
fn split_off_keys(row_path: &[u8], count: usize) -> (Vec<&[u8]>, &[u8]) {
    let keys = Vec::from_iter(path::keys_in(path::split_keys(row_path).0).take(count));
    let length: usize = keys.iter().map(|key| key.len() + ":".len()).sum();
    (keys, &row_path[length..])
}
