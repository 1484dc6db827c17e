//! Draws the state: some lines at the top, the table or a page, and some lines at the bottom.
//!
//! All that it draws of its own is ASCII, and nothing is said by colour alone.

mod bottom;
mod pages;
mod rows;
mod text;
mod top;

use ratatui_core::buffer::Buffer;
use ratatui_core::style::{Color, Style, Stylize};
use ratatui_core::text::Line;
use rows::TableLayout;
pub use text::TerminalStyle;
use text::{shortened, wrapped};
use unicode_width::UnicodeWidthStr;

use super::remarks;
use super::state::{Browser, Focus};
use super::view::View;
use crate::text::units::human_size;

/// Draws the whole screen. It also tells the state how many rows fit, and scrolls to the cursor.
pub fn draw(browser: &mut Browser, look: TerminalStyle, buffer: &mut Buffer) {
    let (width, height) = (usize::from(buffer.area.width), usize::from(buffer.area.height));
    let mut lines = top::lines(browser, look, width);
    let page = match browser.focus {
        Focus::Help => Some(pages::help(browser, look, width)),
        Focus::Marks { is_quitting } => Some(pages::marks(browser, is_quitting, look, width)),
        _ => None,
    };
    let mut bottom = Vec::new();
    let mut has_more = false;
    if let Some(page) = page {
        browser.page = height.saturating_sub(lines.len() + 1);
        browser.scroll = browser.scroll.min(page.len().saturating_sub(browser.page));
        has_more = browser.scroll + browser.page < page.len();
        lines.extend(page.into_iter().skip(browser.scroll));
    } else {
        lines.extend(
            captions(browser).flat_map(|caption| wrapped(&look.safe(caption), width)).take(3).map(Line::from),
        );
        bottom = bottom::warning_lines(browser, look, width);
        bottom.truncate(height / 6);
        browser.page = height.saturating_sub(lines.len() + bottom.len() + 3).max(1);
        if browser.listing().is_some() {
            browser.cursor.scroll_into_view(browser.row_count(), browser.page);
        }
        let (table, detail) = table_lines(browser, look, width);
        lines.extend(table);
        bottom.push(browser.notice.as_ref().map_or(detail, |notice| look.safe(notice).bold().into()));
    }
    bottom.push(bottom::last_line(browser, has_more, look, width));
    lines.resize(height.saturating_sub(bottom.len()), Line::default());
    for (y, line) in (0..buffer.area.height).zip(lines.iter().chain(&bottom)) {
        buffer.set_line(0, y, line, buffer.area.width);
    }
}

/// What the rows are, and how much of their whole change has to do with tape.
fn captions(browser: &Browser) -> impl Iterator<Item = String> {
    browser.listing().into_iter().flat_map(|listing| {
        let parts = remarks::tape_parts(listing.table.total_tape, browser);
        let parts =
            Vec::from_iter(parts.map(|(bytes, word, _)| format!("{} {word}", human_size(bytes as f64))));
        let tape = (!parts.is_empty()).then(|| format!("In all, {}", parts.join(", ")));
        listing.table.caption.clone().into_iter().chain(tape)
    })
}

/// The headings and the rows, and the line that says more about the chosen row.
fn table_lines(browser: &Browser, look: TerminalStyle, width: usize) -> (Vec<Line<'static>>, Line<'static>) {
    let only_text = |text: &str| {
        let lines = wrapped(&look.safe(text), width.saturating_sub(2))
            .into_iter()
            .map(|line| format!("  {line}").into());
        ([Line::default()].into_iter().chain(lines).collect(), Line::default())
    };
    let (listing, entry) = match (browser.answer(), browser.chosen()) {
        (Some(Ok(listing)), Some(entry)) => (listing, entry),
        (Some(Ok(_)), None) if browser.viewpoint.view == View::Found => {
            return only_text(
                "Nothing here has such a name. Left looks in the directory above, and Esc goes back.",
            );
        }
        (Some(Ok(_)), None) => return only_text("There is nothing of this kind here."),
        (Some(Err(why)), _) => return only_text(why),
        (None, _) => return only_text(&while_waiting(browser)),
    };
    let layout = TableLayout::new(browser, listing, look, width);
    let rows = (browser.cursor.top..).take(browser.page).map_while(|position| layout.row(position));
    let lines = [layout.headings()].into_iter().chain(rows).collect();

    let remark = remarks::about(&entry, &listing.table, browser);
    let mut clauses = Vec::from_iter(remark.clauses.iter().map(|clause| look.safe(clause)));
    if entry.name.is_empty()
        && browser.viewpoint.view == View::Directories
        && listing.table.rest_name.is_none()
    {
        clauses.push("the entries of this directory that have no row of their own".into());
    }
    let used = clauses.iter().map(|clause| clause.width() + 2).sum::<usize>();
    clauses
        .extend(layout.what_has_no_room(&entry).filter(|cells| used == 0 || used + cells.len() < width / 2));
    let (name, clauses) = (layout.name_of(&entry), clauses.join("; "));
    let is_cut = name.width() + remark.label.len() + 2 > layout.name_width;
    let room = width.saturating_sub(clauses.width() + 2);
    let detail = match (is_cut, clauses.is_empty()) {
        (false, true) => String::new(),
        (true, true) => shortened(&name, width),
        (false, false) if room < name.width() => shortened(&clauses, width),
        (_, false) => {
            let name = shortened(&name, room.max(width / 3));
            format!("{name}: {}", shortened(&clauses, width.saturating_sub(name.width() + 2)))
        }
    };
    (lines, Line::styled(detail, if remark.is_grave { look.coloured(Color::Red) } else { Style::new() }))
}

/// The text in place of rows that are still to come. A quick answer gets none, which would only flicker.
fn while_waiting(browser: &Browser) -> String {
    if browser.awaits_comparison() {
        return "What is new or recalled is not cold, so this view waits until the scans have been compared. \
                You can go elsewhere at any time."
            .into();
    }
    let advice = match browser.viewpoint.view {
        View::Reclaim | View::Kinds | View::Found => {
            "This view can take a reading of all that is here, so it is quicker further down. "
        }
        _ => "",
    };
    match browser.seconds_of_work {
        0 => String::new(),
        seconds => format!("Reading the scan, {seconds} s so far. {advice}You can go elsewhere at any time."),
    }
}
