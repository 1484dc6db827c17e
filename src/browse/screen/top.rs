//! The lines above the table: the directory and its total, the tabs, and what limits the figures.

use ratatui_core::style::{Color, Style, Stylize};
use ratatui_core::text::{Line, Span};

use super::rows::number;
use super::text::{TerminalStyle, padded, shortened, spread};
use crate::browse::state::Browser;
use crate::browse::view::View;
use crate::dirs::Column;
use crate::dirs::scan_line::{PART, SELECT};
use crate::rank::formats::Meaning;
use crate::scan::Summary;
use crate::text::calendar::Date;

pub fn lines(browser: &Browser, look: TerminalStyle, width: usize) -> Vec<Line<'static>> {
    let directory = match &browser.viewpoint.directory[..] {
        [] if browser.is_between_places() => String::new(),
        [] => "(all roots)".into(),
        directory => look.safe(directory),
    };
    let title = spread(&directory, &format!("  {}", totals(browser)), width);
    let mut lines = vec![Line::styled(title, Style::new().reversed().bold()), tabs(browser, width)];
    if !browser.incomplete.is_empty() {
        let reasons = look.safe(Vec::from_iter(browser.incomplete.iter().cloned()).join("; "));
        let text = padded(&format!("INCOMPLETE: {reasons}"), width);
        lines.push(Line::styled(text, look.coloured(Color::Red).reversed().bold()));
    }
    let flags =
        browser.selection.flags_with(&browser.viewpoint.filters).into_iter().filter(|flag| flag.0 != "--now");
    let under = browser.selection.under.iter().filter(|dir| !browser.viewpoint.directory.starts_with(dir));
    let flags = flags.chain(under.map(|dir| ("--under".into(), dir.clone())));
    let mut parts = Vec::from_iter(flags.map(|(flag, value)| match flag.as_str() {
        "--where" => look.safe(value),
        _ => format!("{flag} {}", look.safe(value)),
    }));
    for (word, how) in [(PART, "a part of a larger scan"), (SELECT, "in the scan")] {
        let text = browser.scan.input_scan_lines.describe(word);
        parts.extend(text.map(|text| format!("{} ({how})", look.safe(text))));
    }
    if !parts.is_empty() {
        let text = shortened(&format!("Only {}", parts.join(", ")), width);
        lines.push(Line::styled(text, look.coloured(Color::Yellow).bold()));
    }
    lines
}

fn totals(browser: &Browser) -> String {
    let Some(table) = browser.listing().map(|listing| &listing.table) else { return String::new() };
    let meaning = Meaning::of(&browser.scan);
    let change =
        table.total_before.map(|before| std::array::from_fn(|column| table.total[column] - before[column]));
    format!(
        "{}{}{}, {} {}",
        number(&table.total, browser.size, meaning),
        if browser.size == Column::Bytes { " apparent" } else { "" },
        change.map_or(String::new(), |change| format!(
            " ({})",
            number(&change, browser.size, Meaning::Changes)
        )),
        number(&table.total, Column::Files, meaning),
        if Column::Files.of(&table.total).abs() == 1 { "file" } else { "files" },
    )
}

fn tabs(browser: &Browser, width: usize) -> Line<'static> {
    let current = browser.viewpoint.view;
    let tab = |view: View| match view == current.tab() {
        true => format!("[{}]", current.title()).bold(),
        false => Span::raw(format!(" {} ", view.title())),
    };
    let mut line =
        Line::from_iter(View::TABS.into_iter().filter(|view| view.is_possible(&browser.scan)).map(tab));
    if line.width() > width {
        line = tab(current.tab()).into();
    }
    let date = |scan: &Summary| scan.input_scan_lines.earliest_time().map(Date::of);
    let verb = if Meaning::of(&browser.scan) == Meaning::Amounts { "scanned" } else { "change to" };
    let scanned = date(&browser.scan).map(|date| format!("{verb} {date}"));
    let since = browser.old_scan.as_ref().and_then(date).map(|date| format!("since {date}"));
    let both =
        scanned.as_ref().zip(since.as_ref()).map(|(scanned, since)| format!("{scanned}, change {since}"));
    let room = width.saturating_sub(line.width());
    let fitting = [both, since, scanned].into_iter().flatten().find(|text| text.len() < room);
    line.push_span(format!("{:>room$}", fitting.unwrap_or_default()));
    line
}
