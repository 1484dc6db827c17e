//! The table: its columns, its headings and its rows.

use ratatui_core::style::{Color, Style, Stylize};
use ratatui_core::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::text::{TerminalStyle, padded, shortened};
use crate::browse::remarks;
use crate::browse::shelf::Listed;
use crate::browse::state::Browser;
use crate::browse::table::{PairedRow, RowRemark, RowTable, SortKey, SortedRows};
use crate::browse::view::{self, View};
use crate::dirs::{Column, Totals};
use crate::rank::formats::Meaning;
use crate::text::calendar::Date;
use crate::text::units::with_commas;

/// The columns before the name.
#[derive(Clone, Copy, PartialEq)]
enum TableColumn {
    Size,
    Change,
    Share,
    Bar,
    Files,
    /// Of the allocated and the apparent size, the one that `Size` is not.
    OtherSize,
    Mode,
    Owner,
    Used,
}

/// The widest size is `1023.9 GiB`.
const SIZE_WIDTH: usize = 10;
/// The labels of this many rows decide the layout, which must not change as the rows scroll.
const ROWS_FOR_LAYOUT: usize = 50;
/// A label does not cut a name to less than this.
const LEAST_NAME_WIDTH: usize = 16;

/// One column of some sums, as dirtop shows it, but with a bare 0 for no change.
pub fn number(sums: &Totals, column: Column, meaning: Meaning) -> String {
    if column.of(sums) == 0 && meaning != Meaning::Amounts { "0".into() } else { meaning.show(sums, column) }
}

/// The name of a row, as the user reads it.
fn name_of(entry: &PairedRow, table: &RowTable, browser: &Browser, look: TerminalStyle) -> String {
    let (value, root) = view::split_group(entry.name);
    match browser.viewpoint.view {
        view if view.is_grouping() => {
            let value = if value.is_empty() { "(none)".into() } else { look.safe(value) };
            // The number before a class is there to sort it.
            let is_class = matches!(browser.question().key.as_deref(), Some("age" | "size"));
            let value = match value.split_once('-').filter(|_| is_class) {
                Some((_, class)) => class.replace('-', " "),
                None => value,
            };
            if matches!(root, b"/" | b"./") { value } else { format!("{value}  in {}", look.safe(root)) }
        }
        _ if !entry.name.is_empty() => look.safe(entry.name),
        View::Directories => {
            let names_files = browser.scan.census.has_tag("file") || table.has_listed_files;
            table.rest_name.unwrap_or(if names_files { "(all else here)" } else { "(files here)" }).into()
        }
        _ => "(this directory)".into(),
    }
}

/// The type and the permissions, as `ls -l` has them.
fn mode_text(Listed { kind, perm, .. }: Listed) -> Option<String> {
    let (perm, mut text) = (perm?, String::from(if kind == b'f' { '-' } else { char::from(kind) }));
    for (shift, special, letters) in [(6, 0o4000, "-xSs"), (3, 0o2000, "-xSs"), (0, 0o1000, "-xTt")] {
        let last = usize::from(perm >> shift & 1) + 2 * usize::from(perm & special != 0);
        text.push(if perm >> shift & 4 != 0 { 'r' } else { '-' });
        text.push(if perm >> shift & 2 != 0 { 'w' } else { '-' });
        text += &letters[last..=last];
    }
    Some(text)
}

/// How the rows of one listing are laid out at one width.
pub struct TableLayout<'a> {
    browser: &'a Browser,
    listing: &'a SortedRows,
    look: TerminalStyle,
    meaning: Meaning,
    fields: Vec<(TableColumn, usize)>,
    pub name_width: usize,
}

impl<'a> TableLayout<'a> {
    pub fn new(browser: &'a Browser, listing: &'a SortedRows, look: TerminalStyle, width: usize) -> Self {
        let (view, table, meaning) = (browser.viewpoint.view, &listing.table, Meaning::of(&browser.scan));
        let is_signed = usize::from(meaning != Meaning::Amounts);
        let files_width = with_commas(Column::Files.of(&table.largest)).len() + is_signed;
        let (is_wide, has_change, [owner_width, longest_name]) =
            (width >= 120, table.total_before.is_some(), table.longest);
        // An owner's column that keeps its width does not jump when the owners arrive.
        let owner_width = owner_width.clamp(if has_change { 5 } else { 8 }, 10);
        // Among names that were found, a directory is no more than one of them.
        let is_listed = table.has_listed_files || view == View::Found;
        let has_one_file_each = view == View::Files || (is_listed && Column::Files.of(&table.largest) <= 1);
        let used_width = if table.has_listed_files { 10 } else { use_title(browser).len().max(5) + 2 };
        let fields = [
            (TableColumn::Size, SIZE_WIDTH + is_signed, true),
            (TableColumn::Change, SIZE_WIDTH + 1, has_change),
            (
                TableColumn::Share,
                6,
                meaning == Meaning::Amounts && !has_change && (is_wide || view.is_grouping()),
            ),
            (
                TableColumn::Bar,
                if is_wide {
                    20
                } else if has_change {
                    5
                } else {
                    10
                },
                view != View::Found,
            ),
            (TableColumn::Files, files_width.max(6), !has_one_file_each),
            (TableColumn::OtherSize, SIZE_WIDTH + is_signed, is_wide),
            (TableColumn::Mode, 10, is_listed),
            (
                TableColumn::Owner,
                if is_wide { table.longest[0].clamp(10, 24) } else { owner_width },
                view.shows_owner(&browser.scan) || table.has_listed_files,
            ),
            (TableColumn::Used, used_width, view.shows_last_use(&browser.scan) || table.has_listed_files),
        ];
        let mut fields =
            Vec::from_iter(fields.into_iter().filter(|field| field.2).map(|field| (field.0, field.1)));
        let name_width = |fields: &[(TableColumn, usize)]| {
            width.saturating_sub(fields.iter().map(|field| field.1 + 2).sum::<usize>() + 2)
        };
        let with_label = |entry: PairedRow| {
            let label = remarks::about(&entry, table, browser).label;
            if label.is_empty() { 0 } else { name_of(&entry, table, browser, look).width() + 2 + label.len() }
        };
        let labelled = (0..ROWS_FOR_LAYOUT)
            .map_while(|position| listing.entry(position))
            .map(with_label)
            .max()
            .unwrap_or(0);
        // These columns give way in turn, until the names have this much room or all that they need.
        let [roomy, enough, least] = if view.has_deep_rows() { [100, 70, 36] } else { [40, 22, 18] };
        for (field, room) in [
            (TableColumn::OtherSize, roomy),
            (TableColumn::Share, enough),
            (TableColumn::Bar, enough),
            (TableColumn::Files, least),
            (TableColumn::Mode, least),
            (TableColumn::Used, least * 3 / 4),
            (TableColumn::Owner, least * 3 / 4),
        ] {
            let is_sorted = sort_key_of(field) == Some(listing.order.key);
            let needed = room.min(longest_name.max(LEAST_NAME_WIDTH)).max(labelled.min(room + 8));
            if name_width(&fields) < needed && !is_sorted {
                fields.retain(|other| other.0 != field);
            }
        }
        TableLayout { browser, listing, look, meaning, name_width: name_width(&fields), fields }
    }

    pub fn name_of(&self, entry: &PairedRow) -> String {
        name_of(entry, &self.listing.table, self.browser, self.look)
    }

    /// What the list says of a row, in the columns that a narrow screen leaves out.
    pub fn what_has_no_room(&self, entry: &PairedRow) -> Option<String> {
        entry.latest().listed?;
        let hidden = [TableColumn::Mode, TableColumn::Owner, TableColumn::Used].into_iter();
        let hidden = hidden.filter(|&column| self.fields.iter().all(|shown| shown.0 != column));
        let cells =
            Vec::from_iter(hidden.map(|column| self.cell(entry, column, 0).0).filter(|it| it.len() > 1));
        (!cells.is_empty() && self.listing.table.has_listed_files).then(|| cells.join(" "))
    }

    fn other_size(&self) -> Column {
        if self.listing.order.size == Column::Kb { Column::Bytes } else { Column::Kb }
    }

    /// The column that the rows are sorted by has an arrow.
    pub fn headings(&self) -> Line<'static> {
        let order = self.listing.order;
        let with_arrow = |title: &str, key| match order.key == SortKey::Name {
            _ if key != Some(order.key) => title.to_owned(),
            is_rising if is_rising != order.is_reversed => format!("{title} ^"),
            _ => format!("{title} v"),
        };
        let size_title = |column| if column == Column::Kb { "SIZE" } else { "APPARENT" };
        let has_sums = self.browser.viewpoint.view != View::Files && !self.listing.table.has_listed_files;
        let cells = self.fields.iter().map(|&(field, width)| {
            let title = match field {
                TableColumn::Size => size_title(order.size),
                TableColumn::Change => "CHANGE",
                TableColumn::Share => "SHARE",
                TableColumn::Bar => "",
                TableColumn::Files => "FILES",
                TableColumn::OtherSize => size_title(self.other_size()),
                TableColumn::Mode => "MODE",
                TableColumn::Owner if width >= 10 && has_sums => "MAIN OWNER",
                TableColumn::Owner => "OWNER",
                TableColumn::Used => use_title(self.browser),
            };
            aligned(field, &with_arrow(title, sort_key_of(field)), width)
        });
        let name = self.browser.question().key.map_or("NAME".into(), |key| match &key[..] {
            "used" => use_title(self.browser).into(),
            _ => key.to_uppercase(),
        });
        Line::from(format!("  {}{}", String::from_iter(cells), with_arrow(&name, Some(SortKey::Name)))).bold()
    }

    pub fn row(&self, position: usize) -> Option<Line<'static>> {
        let (entry, browser) = (self.listing.entry(position)?, self.browser);
        let is_chosen = position == browser.cursor.row;
        let mut spans = vec![Span::raw(if is_chosen { ">" } else { " " }), self.mark(&entry)];
        spans.extend(self.fields.iter().map(|&(field, width)| {
            let (text, style) = self.cell(&entry, field, width);
            Span::styled(aligned(field, &text, width), style)
        }));
        let RowRemark { label, is_grave, .. } = remarks::about(&entry, &self.listing.table, browser);
        let label = if label.is_empty() { label } else { format!("  {label}") };
        let room = self.name_width.saturating_sub(label.len()).max(LEAST_NAME_WIDTH).min(self.name_width);
        let name = shortened(&self.name_of(&entry), room);
        let rest = self.name_width.saturating_sub(name.width());
        let is_directory = entry.name.ends_with(b"/") && !browser.viewpoint.view.is_grouping();
        spans.push(Span::styled(name, if is_directory { Style::new().bold() } else { Style::new() }));
        spans.push(Span::styled(
            format!("{label:rest$}"),
            self.look.coloured(if is_grave { Color::Red } else { Color::Magenta }),
        ));
        if is_chosen {
            // Colours in reverse would break the bar into patches.
            spans.iter_mut().for_each(|span| span.style = Style::new().reversed());
        }
        Some(Line::from(spans))
    }

    fn mark(&self, entry: &PairedRow) -> Span<'static> {
        let (marks, viewpoint) = (&self.browser.marks, &self.browser.viewpoint);
        let whole = [&viewpoint.directory[..], entry.name].concat();
        let is_rest = viewpoint.view == View::Directories && entry.name.is_empty();
        let sign = match viewpoint.view {
            view if view.is_grouping() => " ",
            _ if is_rest && marks.has(&whole) => "+",
            _ if marks.has(&whole) => "*",
            _ if marks.has_one_above(&whole) => "+",
            _ if !is_rest && marks.has_one_inside(&whole) => ".",
            _ => " ",
        };
        Span::styled(sign, self.look.coloured(Color::Yellow).bold())
    }

    fn cell(&self, entry: &PairedRow, field: TableColumn, width: usize) -> (String, Style) {
        let (table, order, sums) = (&self.listing.table, self.listing.order, entry.sums());
        let weighed = if order.key == SortKey::Files { Column::Files } else { order.size };
        let unknown = || String::from(if table.is_draft { "" } else { "-" });
        let change = order.size.of(&entry.change());
        let change_style = match change {
            0 => Style::new(),
            gain => self.look.coloured(if gain > 0 { Color::Red } else { Color::Green }),
        };
        let latest = entry.latest();
        let text = match field {
            TableColumn::Size | TableColumn::OtherSize | TableColumn::Share
                if latest.is_only_listed() && sums == [0; 3] =>
            {
                String::new()
            }
            TableColumn::Change if latest.is_only_listed() => "-".into(),
            TableColumn::Mode => latest.listed.and_then(mode_text).unwrap_or_default(),
            TableColumn::Size => number(&sums, order.size, self.meaning),
            TableColumn::Change => {
                return (number(&entry.change(), order.size, Meaning::Changes), change_style);
            }
            TableColumn::Share => {
                format!("{:.1}%", 100.0 * weighed.of(&sums) as f64 / weighed.of(&table.total).max(1) as f64)
            }
            TableColumn::Bar if order.key == SortKey::Change && table.total_before.is_some() => {
                return (bar(change, order.size.of(&table.largest_change), width), change_style);
            }
            TableColumn::Bar => {
                let bar = bar(self.meaning.sign() * weighed.of(&sums), weighed.of(&table.largest), width);
                return (bar, self.look.coloured(Color::Cyan));
            }
            TableColumn::Files => number(&sums, Column::Files, self.meaning),
            TableColumn::OtherSize => number(&sums, self.other_size(), self.meaning),
            TableColumn::Owner if latest.owner.is_empty() => unknown(),
            TableColumn::Owner => self.look.safe(latest.owner),
            TableColumn::Used => match latest.listed.and_then(|listed| listed.used) {
                Some(time) => Date::of(time).to_string(),
                None => latest.last_used.map_or_else(unknown, |month| month.to_string()),
            },
        };
        (text, Style::new())
    }
}

/// Where reads are not recorded, a file's last use is only its last change.
fn use_title(browser: &Browser) -> &'static str {
    if browser.scan.input_scan_lines.lacks_access_times() { "MODIFIED" } else { "USED" }
}

fn sort_key_of(field: TableColumn) -> Option<SortKey> {
    match field {
        TableColumn::Size => Some(SortKey::Size),
        TableColumn::Change => Some(SortKey::Change),
        TableColumn::Files => Some(SortKey::Files),
        TableColumn::Used => Some(SortKey::Used),
        _ => None,
    }
}

/// A cell with the gap after it. A number is never cut, even if it does not fit.
fn aligned(field: TableColumn, text: &str, width: usize) -> String {
    match field {
        TableColumn::Bar | TableColumn::Mode | TableColumn::Owner | TableColumn::Used => {
            padded(text, width) + "  "
        }
        _ => format!("{:<1$}", format!("{text:>width$}"), width + 2),
    }
}

fn bar(amount: i128, largest: i128, width: usize) -> String {
    let length = (amount.abs() as f64 / largest.max(1) as f64 * width as f64).round() as usize;
    (if amount < 0 { "-" } else { "#" }).repeat(length)
}
