//! A ranking as a table for people.

use super::{Document, Meaning, caption};
use crate::cli::{Output, Result};
use crate::dirs::{Column, Totals};
use crate::rank::{Row, Rows, owner};
use crate::render::table;
use crate::text::escape::printable;
use crate::text::units::human_size;

const BAR_WIDTH: usize = 20;
/// Beside the columns for owner and last use the bar is shorter, to leave room for the path.
const SHORT_BAR_WIDTH: usize = 10;

pub fn write(document: &Document, out: &mut Output) -> Result<()> {
    let Document { query, ranking, .. } = *document;
    let has_minus = || ranking.all_rows().any(|row| row.sums.iter().any(|&sum| sum < 0));
    let meaning = match Meaning::of(document.summary) {
        Meaning::Amounts if has_minus() => Meaning::Changes,
        meaning => meaning,
    };
    let (value, census) = (query.value, &document.summary.census);
    let (has_owner, has_last_used) = (owner::is_known(census), census.has_tag("used"));
    let bar_width = if has_owner || has_last_used { SHORT_BAR_WIDTH } else { BAR_WIDTH };
    let [size, other_size] =
        if value == Column::Bytes { [Column::Bytes, Column::Kb] } else { [Column::Kb, Column::Bytes] };
    let size_heading = |column| if column == Column::Bytes { "APPARENT" } else { "SIZE" };

    // In a diff the total may be 0, so shares are of all the change, whatever its sign.
    let weight = |row: &Row| value.of(&row.sums).abs() as f64;
    let whole = ranking.all_rows().map(weight).sum::<f64>().max(1.0);
    // Where the rows are a small part of the whole, a bar for `(other)` would shrink theirs to nothing.
    let other_has_bar = matches!(query.rows, Rows::Places | Rows::AtDepth { .. });
    let rows_with_bar = ranking.rows.len() + usize::from(other_has_bar);
    let longest = ranking.all_rows().take(rows_with_bar).map(weight).fold(1.0, f64::max);
    // Only places can be parts of one another.
    let places = if matches!(query.rows, Rows::Places) { &ranking.rows[..] } else { &[] };
    let mut sorted_places = Vec::from_iter(places.iter().map(|row| &row.path[..]));
    sorted_places.sort_unstable();

    let bars = ranking.all_rows().enumerate().map(|(at, row)| {
        let stroke = if meaning.sign() * value.of(&row.sums) < 0 { "-" } else { "#" };
        let length = if at < rows_with_bar { weight(row) / longest * bar_width as f64 } else { 0.0 };
        stroke.repeat(length.round() as usize)
    });
    let cells = |text: &dyn Fn(&Row) -> String| Vec::from_iter(ranking.all_rows().map(text));
    let sums = |column| cells(&|row| meaning.show(&row.sums, column));
    let second_size = match query.rows {
        Rows::Files => table::Column::right(size_heading(other_size), sums(other_size)),
        _ => table::Column::right("MEAN", cells(&|row| mean_size(row.sums))),
    };
    let shares = cells(&|row| format!("{:.1}%", 100.0 * weight(row) / whole));
    let mut columns = vec![
        table::Column::right(size_heading(size), sums(size)).with_least_width(11).with_gap(1),
        table::Column::right("SHARE", shares).with_least_width(6).dispensable(3),
        table::Column::left("", bars).with_least_width(bar_width).with_gap(1).dispensable(1),
        table::Column::right("FILES", sums(Column::Files))
            .with_gap(1)
            .dispensable((value != Column::Files).then_some(2)),
        second_size.with_least_width(10).dispensable(0),
    ];
    for (heading, is_recall) in [("RECALLED", true), ("MIGRATED", false)] {
        let tape = |row: &Row| document.signed(row.tape);
        let kb = |row: &Row| if is_recall { tape(row).recalled_kb } else { tape(row).migrated_kb };
        let size = |row: &Row| if kb(row) == 0 { "-".into() } else { human_size(kb(row) as f64 * 1024.0) };
        columns.extend(
            ranking.all_rows().any(|row| kb(row) != 0).then(|| table::Column::right(heading, cells(&size))),
        );
    }
    let last_used =
        if document.summary.input_scan_lines.lacks_access_times() { "CHANGED" } else { "LAST USED" };
    // A directory's owner must not be taken for the only one.
    let owner = if matches!(query.rows, Rows::Files) { "OWNER" } else { "MAIN OWNER" };
    let words = |heading, text: fn(&Row) -> Option<String>| {
        table::Column::left(heading, cells(&|row| text(row).unwrap_or("-".into())))
    };
    columns.extend(has_owner.then(|| words(owner, |row| row.owner.as_deref().map(printable)).dispensable(4)));
    columns.extend(has_last_used.then(|| words(last_used, |row| Some(row.last_used?.to_string()))));
    columns.extend(document.has_reasons().then(|| words("REASON", |row| Some(row.reason?.name.into()))));
    let paths = cells(&|row| {
        let prefix = if has_place_beneath(&row.path, &sorted_places) { "rest of " } else { "" };
        format!("{prefix}{}", printable(&row.path))
    });
    let [total_size, total_files] =
        [size, Column::Files].map(|column| meaning.show(&ranking.total(), column));
    let in_all = format!("in all: {total_size}, {total_files} files");
    table::write(columns, table::Column::left("PATH", paths), Some(&in_all), out)?;
    caption::write_about_rows(document, out)?;
    caption::write_about_scan(document.summary, out)?;
    out.write_mark(document.incomplete)
}

/// In a diff, a mean makes sense only if the files and the bytes went the same way.
fn mean_size([_, files, bytes]: Totals) -> String {
    let has_mean = files != 0 && (bytes == 0 || (files < 0) == (bytes < 0));
    if has_mean { human_size((bytes as f64 / files as f64).abs()) } else { "-".into() }
}

/// In byte order, the paths beneath a directory come right after it.
pub fn has_place_beneath(path: &[u8], sorted_places: &[&[u8]]) -> bool {
    let next = sorted_places.get(sorted_places.partition_point(|place| *place <= path));
    path.ends_with(b"/") && next.is_some_and(|next| next.starts_with(path))
}
