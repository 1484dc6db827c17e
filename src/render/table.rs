//! Aligned columns for people. The last column holds a name, which may be long.
//!
//! On a terminal the table fits the width: the least needed columns go, and then long names lose their middle.
//! Anywhere else nothing is cut.

use unicode_width::UnicodeWidthStr;

use crate::cli::{Output, Result};
use crate::text::width::shortened;

/// A narrower terminal counts as this wide.
const LEAST_TERMINAL_WIDTH: usize = 80;
/// No column has to go for a name that is longer than this.
const MOST_ROOM_FOR_NAMES: usize = 42;

/// One column before the names.
pub struct Column {
    /// The heading, and then a cell for each row.
    cells: Vec<String>,
    is_right_aligned: bool,
    /// The blanks after it.
    gap: usize,
    /// It keeps the columns of two tables in line.
    least_width: usize,
    /// If it can go, how soon: the lowest goes first.
    dispensable: Option<u8>,
}

impl Column {
    pub fn left(heading: &str, cells: impl IntoIterator<Item = String>) -> Column {
        let cells = [heading.into()].into_iter().chain(cells).collect();
        Column { cells, is_right_aligned: false, gap: 2, least_width: 0, dispensable: None }
    }

    pub fn right(heading: &str, cells: impl IntoIterator<Item = String>) -> Column {
        Column { is_right_aligned: true, ..Column::left(heading, cells) }
    }

    pub fn with_gap(self, gap: usize) -> Column {
        Column { gap, ..self }
    }

    pub fn with_least_width(self, least_width: usize) -> Column {
        Column { least_width, ..self }
    }

    pub fn dispensable(self, order: impl Into<Option<u8>>) -> Column {
        Column { dispensable: order.into(), ..self }
    }
}

/// Writes the columns, and after them the names under their heading. `summary` follows that heading in
/// parentheses, or stands under the table if there is no room.
pub fn write(mut columns: Vec<Column>, names: Column, summary: Option<&str>, out: &mut Output) -> Result<()> {
    let terminal = out.terminal_width().map(|width| width.max(LEAST_TERMINAL_WIDTH));
    let width_of =
        |column: &Column| column.cells.iter().map(|cell| cell.width()).fold(column.least_width, usize::max);
    let room = |columns: &[Column]| {
        let taken = columns.iter().map(|column| width_of(column) + column.gap).sum();
        terminal.map_or(usize::MAX, |width| width.saturating_sub(taken))
    };
    while room(&columns) < width_of(&names).min(MOST_ROOM_FOR_NAMES)
        && let Some((_, at)) = (0..columns.len()).filter_map(|at| Some((columns[at].dispensable?, at))).min()
    {
        columns.remove(at);
    }
    let (widths, room) =
        (Vec::from_iter(columns.iter().map(width_of)), room(&columns).max(MOST_ROOM_FOR_NAMES / 2));
    let long_heading = summary.map(|summary| format!("{} ({summary})", names.cells[0]));
    let long_heading = long_heading.filter(|heading| heading.width() <= room);
    for (row, name) in names.cells.iter().enumerate() {
        for (Column { cells, is_right_aligned, gap, .. }, width) in columns.iter().zip(&widths) {
            let padding = width - cells[row].width();
            let (before, after) = if *is_right_aligned { (padding, *gap) } else { (0, padding + gap) };
            write!(out, "{}{}{}", " ".repeat(before), cells[row], " ".repeat(after))?;
        }
        writeln!(out, "{}", shortened(long_heading.as_ref().filter(|_| row == 0).unwrap_or(name), room))?;
    }
    summary.filter(|_| long_heading.is_none()).map_or(Ok(()), |summary| writeln!(out, "# ({summary})"))
}
