//! Where in a change the recalls, the migrations and the losses on tape are.

use super::{Query, Row, Rows, rank};
use crate::change::{for_each_directory, tape};
use crate::cli::{Report, Result};
use crate::dirs::{Column, Entry, tags, widened};
use crate::scan::Scan;
use crate::sum::Builder;

/// The places of the lines that have this value of [`tape::TAG`], and then perhaps a row for the rest.
pub fn places(change: &Scan, word: &[u8], limit: usize, report: &Report) -> Result<Vec<Row>> {
    let mut builder = Builder::new(report);
    for_each_directory(change, |path, lines| {
        let marked = lines.iter().filter(|line| tags::value_of(&line.0, tape::TAG) == Some(word));
        builder.add(marked.map(|line| Entry { sums: line.1, path, tags: b"" }), &widened)
    })?;
    let value = if word == tape::GONE { Column::Bytes } else { Column::Kb };
    let ranking = rank(&Scan::Tree(builder.finish()?), &Query { rows: Rows::Places, value, limit })?;
    Ok(ranking.rows.into_iter().chain(ranking.other).collect())
}

/// The word for a change in which the apparent size stayed and the state changed. The arguments are the
/// change in apparent size of all the files, and of those whose state is `migrated`.
pub fn change_of_state(bytes: i128, bytes_on_tape: i128) -> Option<&'static str> {
    // A few new logs beside the recalled files do not make the recall growth.
    let has_stayed = bytes.abs() * 10 < bytes_on_tape.abs();
    has_stayed.then_some(if bytes_on_tape < 0 { "recalled" } else { "migrated" })
}
