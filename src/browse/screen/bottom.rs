//! The lines under the table: warnings, keys, and the marked total.

use ratatui_core::style::{Color, Stylize};
use ratatui_core::text::Line;
use unicode_width::UnicodeWidthStr;

use super::rows::number;
use super::text::{TerminalStyle, spread, wrapped};
use crate::browse::state::{Browser, Focus};
use crate::browse::view::{self, View};
use crate::rank::formats::{Meaning, counted};
use crate::text::units::with_commas;

/// Warnings get at most this many lines under the table. The help has them in full.
const MOST_WARNING_LINES: usize = 3;

/// The messages about this screen and about the scans, each once, with the warnings before the notes.
pub fn messages(browser: &Browser) -> Vec<&String> {
    let own = browser.listing().into_iter().flat_map(|listing| &listing.table.messages);
    let mut seen = std::collections::HashSet::new();
    let mut messages = Vec::from_iter(own.chain(&browser.messages).filter(|message| seen.insert(*message)));
    messages.sort_by_key(|message| message.starts_with("note: "));
    messages
}

pub fn warning_lines(browser: &Browser, look: TerminalStyle, width: usize) -> Vec<Line<'static>> {
    let messages = messages(browser);
    let mut texts = Vec::from_iter(messages.iter().flat_map(|message| wrapped(&look.safe(message), width)));
    if texts.len() > MOST_WARNING_LINES {
        texts.truncate(MOST_WARNING_LINES);
        let last = &mut texts[MOST_WARNING_LINES - 1];
        *last = wrapped(last, width.saturating_sub(18)).remove(0) + "... (? shows all)";
    }
    let warnings = texts.into_iter().map(|text| Line::styled(text, look.coloured(Color::Yellow)));
    let comparing = browser
        .is_comparing
        .then(|| "Still comparing the scans; until then, a move or a recall shows as growth.".into());
    comparing
        .into_iter()
        .chain(warnings)
        .chain(view::advice_on_missing(&browser.scan).map(Line::from))
        .collect()
}

/// The keys that matter most just now, and on the right, the marks or where the cursor is.
pub fn last_line(browser: &Browser, has_more: bool, look: TerminalStyle, width: usize) -> Line<'static> {
    let (view, more) = (browser.viewpoint.view, has_more.then_some("Down more"));
    let hints = match &browser.focus {
        Focus::FindingHere { text, .. } | Focus::FindingBelow { text } => {
            let (prompt, hint) = match (&browser.focus, text.is_empty()) {
                (Focus::FindingBelow { .. }, true) => {
                    ("Find below", "a part of a name, or a pattern as *.pdf")
                }
                (Focus::FindingBelow { .. }, false) => ("Find below", "Enter find  Esc cancel"),
                (_, true) => ("Find", "a name here, or a path"),
                (_, false) => ("Find", "Enter done  Down next  Esc cancel"),
            };
            let typed = format!("{prompt}: {}_", look.safe(text));
            return spread(&typed, if typed.width() + hint.len() < width { hint } else { "" }, width)
                .reversed()
                .into();
        }
        Focus::Help => vec![Some("Esc back"), more],
        Focus::Marks { is_quitting: true } => {
            vec![Some("q print them all and quit"), Some("Esc back"), Some("Ctrl-C print nothing"), more]
        }
        Focus::Marks { .. } => vec![Some("Esc back"), Some("u unmark all"), more],
        Focus::Rows => vec![
            Some("? help"),
            Some("q quit"),
            Some("Tab view"),
            (!browser.history.is_empty()).then_some("Esc undo"),
            view.is_grouping().then_some("Enter filter"),
            (view == View::Found && browser.row_count() > 0).then_some("Enter go there"),
            (view.keys(&browser.scan).len() > 1).then_some("t other tag"),
            view.has_age_limit().then_some("+/- age"),
            (!view.is_grouping()).then_some("space mark"),
            browser.list_name.is_some().then_some("f find"),
            (view == View::Directories).then_some("p places"),
            (view == View::Places).then_some("p directories"),
            Some(if browser.list_name.is_some() { "/ find here" } else { "/ find" }),
            Some("s sort"),
            (!browser.marks.is_empty()).then_some("m marks"),
            Some("a apparent"),
        ],
    };
    let status = status(browser);
    let mut keys = String::new();
    for hint in hints.into_iter().flatten() {
        if keys.len() + hint.len() + 2 + status.len() <= width {
            keys += &format!("{hint}  ");
        }
    }
    spread(&keys, &status, width).reversed().into()
}

fn status(browser: &Browser) -> String {
    let marks = &browser.marks;
    if browser.request().is_some() || browser.awaits_comparison() {
        "working...".into()
    } else if !marks.is_empty() {
        let total = number(&marks.total(), browser.size, Meaning::of(&browser.scan));
        let care = if marks.surprises().next().is_some() { " (!)" } else { "" };
        format!("{}: {total}{care}", counted(marks.outermost().count() as i128, "mark"))
    } else if browser.focus == Focus::Rows && browser.row_count() > browser.page {
        let more = if browser.listing().is_some_and(|listing| listing.table.has_more) { "+" } else { "" };
        format!("{}/{}{more}", with_commas(browser.cursor.row + 1), with_commas(browser.row_count()))
    } else {
        String::new()
    }
}
