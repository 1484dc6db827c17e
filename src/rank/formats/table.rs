//! A ranking as a table for people.

use super::{Document, Meaning, caption};
use crate::dirs::Column;
use crate::filter::escape::printable;
use crate::filter::units::{human_size, with_commas};
use crate::filter::{Output, Result};
use crate::rank::{Row, Rows, Totals, owner};

const BAR_WIDTH: usize = 20;
/// Beside the columns for owner and last use the bar is shorter, to leave room for the path.
const SHORT_BAR_WIDTH: usize = 10;

/// The text of one line.
struct Cells {
    size: String,
    share: String,
    bar: String,
    files: String,
    /// The mean size of a file, or for named files, the size that `size` is not.
    second_size: String,
    owner: String,
    last_used: String,
    reason: &'static str,
    path: String,
}

/// The widths of the columns that vary.
struct Layout {
    bar: usize,
    files: usize,
    /// It is `None` if there is no such column.
    owner: Option<usize>,
    has_last_used: bool,
    /// It is `None` if there is no such column.
    reason: Option<usize>,
}

impl Layout {
    fn write(&self, cells: &Cells, out: &mut Output) -> Result<()> {
        let Cells { size, share, bar, files, second_size, owner, last_used, reason, path } = cells;
        write!(
            out,
            "{size:>11} {share:>6}  {bar:<0$} {files:>1$} {second_size:>10}  ",
            self.bar, self.files
        )?;
        if let Some(width) = self.owner {
            write!(out, "{owner:<width$}  ")?;
        }
        if self.has_last_used {
            write!(out, "{last_used:<9}  ")?;
        }
        if let Some(width) = self.reason {
            write!(out, "{reason:<width$}  ")?;
        }
        writeln!(out, "{path}")
    }
}

/// How sums are shown.
struct Numbers {
    /// -1 where the input holds losses as positive numbers, and else 1.
    direction: i128,
    shows_plus: bool,
}

impl Numbers {
    fn of(document: &Document) -> Numbers {
        let meaning = Meaning::of(document.summary);
        let has_minus = || document.ranking.all_rows().any(|row| row.sums.iter().any(|&sum| sum < 0));
        Numbers {
            direction: if meaning == Meaning::Losses { -1 } else { 1 },
            shows_plus: if meaning == Meaning::Amounts { has_minus() } else { meaning != Meaning::Mixed },
        }
    }

    fn show(&self, sums: &Totals, column: Column) -> String {
        let number = self.direction * column.of(sums);
        let digits = match column {
            Column::Kb => human_size((number * 1024) as f64),
            Column::Files => with_commas(number),
            Column::Bytes => human_size(number as f64),
        };
        if self.shows_plus && number > 0 { format!("+{digits}") } else { digits }
    }
}

pub fn write(document: &Document, out: &mut Output) -> Result<()> {
    let Document { query, ranking, .. } = *document;
    let (numbers, value) = (Numbers::of(document), query.value);
    let layout = layout(document, &numbers);
    let [size, other_size] =
        if value == Column::Bytes { [Column::Bytes, Column::Kb] } else { [Column::Kb, Column::Bytes] };
    let lists_files = matches!(query.rows, Rows::Files);
    let size_heading = |column| if column == Column::Bytes { "APPARENT" } else { "SIZE" };
    let [total_size, total_files] =
        [size, Column::Files].map(|column| numbers.show(&ranking.total(), column));
    let headings = Cells {
        size: size_heading(size).into(),
        share: "SHARE".into(),
        bar: String::new(),
        files: "FILES".into(),
        second_size: if lists_files { size_heading(other_size) } else { "MEAN" }.into(),
        owner: owner_heading(document).into(),
        last_used: "LAST USED".into(),
        reason: "REASON",
        path: format!("PATH (in all: {total_size}, {total_files} files)"),
    };
    layout.write(&headings, out)?;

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

    for (at, row) in ranking.all_rows().enumerate() {
        let stroke = if numbers.direction * value.of(&row.sums) < 0 { "-" } else { "#" };
        let length = if at < rows_with_bar { weight(row) / longest * layout.bar as f64 } else { 0.0 };
        let prefix = if has_place_beneath(&row.path, &sorted_places) { "rest of " } else { "" };
        let cells = Cells {
            size: numbers.show(&row.sums, size),
            share: format!("{:.1}%", 100.0 * weight(row) / whole),
            bar: stroke.repeat(length.round() as usize),
            files: numbers.show(&row.sums, Column::Files),
            second_size: if lists_files { numbers.show(&row.sums, other_size) } else { mean_size(row.sums) },
            owner: owner_text(row),
            last_used: row.last_used.map_or("-".into(), |month| month.to_string()),
            reason: reason_text(row),
            path: format!("{prefix}{}", printable(&row.path)),
        };
        layout.write(&cells, out)?;
    }
    caption::write_about_rows(document, out)?;
    caption::write_about_scan(document.summary, out)?;
    document.write_mark(out)
}

fn layout(document: &Document, numbers: &Numbers) -> Layout {
    let census = &document.summary.census;
    let width = |heading: &str, text: &dyn Fn(&Row) -> String| {
        document.ranking.all_rows().map(|row| text(row).chars().count()).fold(heading.len(), usize::max)
    };
    let (has_owner, has_last_used) = (owner::is_known(census), census.has_tag("used"));
    Layout {
        bar: if has_owner || has_last_used { SHORT_BAR_WIDTH } else { BAR_WIDTH },
        files: width("FILES", &|row| numbers.show(&row.sums, Column::Files)),
        owner: has_owner.then(|| width(owner_heading(document), &owner_text)),
        has_last_used,
        reason: document.has_reasons().then(|| width("REASON", &|row| reason_text(row).into())),
    }
}

/// A directory's owner must not be taken for the only one.
fn owner_heading(document: &Document) -> &'static str {
    if matches!(document.query.rows, Rows::Files) { "OWNER" } else { "MAIN OWNER" }
}

fn owner_text(row: &Row) -> String {
    row.owner.as_deref().map_or("-".into(), printable)
}

fn reason_text(row: &Row) -> &'static str {
    row.reason.map_or("-", |reason| reason.name)
}

/// In a diff, a mean makes sense only if the files and the bytes went the same way.
fn mean_size([_, files, bytes]: Totals) -> String {
    let has_mean = files != 0 && (bytes == 0 || (files < 0) == (bytes < 0));
    if has_mean { human_size((bytes as f64 / files as f64).abs()) } else { "-".into() }
}

/// In byte order, the paths beneath a directory come right after it.
fn has_place_beneath(path: &[u8], sorted_places: &[&[u8]]) -> bool {
    let next = sorted_places.get(sorted_places.partition_point(|place| *place <= path));
    path.ends_with(b"/") && next.is_some_and(|next| next.starts_with(path))
}
