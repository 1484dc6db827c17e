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
use rows::Layout;
pub use text::Look;
use text::{shortened, wrapped};
use unicode_width::UnicodeWidthStr;

use super::remarks;
use super::state::{Browser, Mode};
use super::view::View;
use crate::text::units::human_size;

/// Draws the whole screen. It also tells the state how many rows fit, and scrolls to the cursor.
pub fn draw(browser: &mut Browser, look: Look, buffer: &mut Buffer) {
    let (width, height) = (usize::from(buffer.area.width), usize::from(buffer.area.height));
    let mut lines = top::lines(browser, look, width);
    let page = match browser.mode {
        Mode::Help => Some(pages::help(browser, look, width)),
        Mode::Marks { is_quitting } => Some(pages::marks(browser, is_quitting, look, width)),
        Mode::Rows | Mode::Finding { .. } => None,
    };
    let mut bottom = Vec::new();
    let mut has_more = false;
    if let Some(page) = page {
        browser.page = height.saturating_sub(lines.len() + 1);
        browser.scroll = browser.scroll.min(page.len().saturating_sub(browser.page));
        has_more = browser.scroll + browser.page < page.len();
        lines.extend(page.into_iter().skip(browser.scroll));
    } else {
        let caption = browser.listing().and_then(|listing| listing.table.caption.clone());
        lines.extend(
            caption.iter().flat_map(|caption| wrapped(&look.safe(caption), width)).take(2).map(Line::from),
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

/// The headings and the rows, and the line that says more about the chosen row.
fn table_lines(browser: &Browser, look: Look, width: usize) -> (Vec<Line<'static>>, Line<'static>) {
    let only_text = |text: &str| {
        let lines = wrapped(&look.safe(text), width.saturating_sub(2))
            .into_iter()
            .map(|line| format!("  {line}").into());
        ([Line::default()].into_iter().chain(lines).collect(), Line::default())
    };
    let (listing, entry) = match (browser.answer(), browser.chosen()) {
        (Some(Ok(listing)), Some(entry)) => (listing, entry),
        (Some(Ok(_)), None) => return only_text("There is nothing of this kind here."),
        (Some(Err(why)), _) => return only_text(why),
        (None, _) => return only_text(&while_waiting(browser)),
    };
    let layout = Layout::new(browser, listing, look, width);
    let rows = (browser.cursor.top..).take(browser.page).map_while(|position| layout.row(position));
    let lines = [layout.headings()].into_iter().chain(rows).collect();

    let remark = remarks::about(&entry, &listing.table, browser);
    let mut clauses = Vec::from_iter(remark.clauses.iter().map(|clause| look.safe(clause)));
    if entry.name.is_empty() && browser.place.view == View::Directories {
        clauses.push("the entries of this directory that the scan does not name".into());
    }
    let on_tape = entry.now.map_or(0, |now| now.bytes_on_tape);
    if on_tape > 0 && !browser.place.view.has_age_limit() {
        clauses.push(format!("has {} on tape", human_size(on_tape as f64)));
    }
    let (name, clauses) = (rows::name_of(&entry, browser, look), clauses.join("; "));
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
    let advice = match browser.place.view {
        View::Reclaim | View::Kinds => {
            "This view can take a reading of all that is here, so it is quicker further down. "
        }
        _ => "",
    };
    match browser.seconds_of_work {
        0 => String::new(),
        seconds => format!("Reading the scan, {seconds} s so far. {advice}You can go elsewhere at any time."),
    }
}
