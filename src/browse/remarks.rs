//! The remarks on a row, which keep its change from being misread.

use super::listing::{Entry, Remark, Table};
use super::state::Browser;
use super::view::View;
use crate::dirs::Column;
use crate::rank::formats::Meaning;
use crate::rank::{Row, tape};
use crate::text::units::human_size;

pub fn about(entry: &Entry, table: &Table, browser: &Browser) -> Remark {
    let mut remark = table.remarks.get(entry.name).cloned().unwrap_or_default();
    let (view, change) = (browser.place.view, entry.change());
    let knows_states =
        browser.old_scan.iter().chain([&browser.scan]).all(|scan| scan.census.has_tag("state"));
    let is_change = table.total_before.is_some() || Meaning::of(&browser.scan) == Meaning::Changes;
    let [on_tape, was_on_tape] = [entry.now, entry.before].map(|side| side.unwrap_or_default().bytes_on_tape);
    let mut say = |label: &str, clause: Option<String>| {
        remark.label =
            if remark.label.is_empty() { label.into() } else { format!("{label}, {}", remark.label) };
        remark.clauses.extend(clause);
    };
    match tape::change_of_state(Column::Bytes.of(&change), on_tape - was_on_tape)
        .filter(|_| is_change && knows_states)
    {
        Some(word) if view != View::Ages && browser.question().key.as_deref() != Some("state") => {
            let size = human_size((on_tape - was_on_tape).abs() as f64);
            let way = if on_tape < was_on_tape {
                "came back from tape, and is no new data"
            } else {
                "went to tape"
            };
            say(word, Some(format!("{size} {way}")));
        }
        _ if table.total_before.is_none() || view.is_grouping() || entry.name.is_empty() => {}
        _ if entry.now.is_some() == entry.before.is_some() || !table.tells_what_is_new => {}
        _ if entry.name.ends_with(b"/") => say(if entry.now.is_some() { "new" } else { "gone" }, None),
        _ => {
            let caveats = table
                .file_caveats
                .iter()
                .flat_map(|caveats| caveats.about(&Row { sums: change, ..Row::default() }));
            let clause = caveats.map(|caveat| caveat.text).next();
            say(if entry.now.is_some() { "new or grown" } else { "gone or shrunk" }, clause);
        }
    }
    remark
}
