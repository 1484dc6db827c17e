//! Where in a change the recalls, the migrations and the losses on tape are.

use super::gather::{Choice, gather};
use super::{Query, Row, Rows, places};
use crate::change::{for_each_directory, tape};
use crate::cli::{Report, Result};
use crate::dirs::{Column, SumsLine, tags, widened};
use crate::scan::Scan;
use crate::sum::Builder;

/// The places of the lines that have this value of [`tape::TAG`], and then perhaps a row for the rest.
pub fn places(change: &Scan, word: &[u8], limit: usize, report: &Report) -> Result<Vec<Row>> {
    let mut builder = Builder::new(report);
    for_each_directory(change, |path, lines| {
        let marked = lines.iter().filter(|line| tags::value_of(&line.0, tape::TAG) == Some(word));
        builder.add(marked.map(|line| SumsLine { sums: line.1, path, tags: b"" }), &widened)
    })?;
    let value = if word == tape::GONE { Column::Bytes } else { Column::Kb };
    let (marked, query) = (Scan::Tree(builder.finish()?), Query { rows: Rows::Places, value, limit });
    // Through `rank`, dir2folded would link every other kind of ranking.
    let ranking = gather(&marked, &query, Choice::Ids(&places::choose(&marked, value, limit)?))?;
    Ok(ranking.rows.into_iter().chain(ranking.other).collect())
}
