//! The remarks on a row, which keep its figures from being misread.

use std::collections::BTreeMap;

use super::state::Browser;
use super::table::{PairedRow, RowRemark, RowTable};
use super::view::View;
use crate::change::Moves;
use crate::change::tape::TapeChange;
use crate::dirs::moved::Move;
use crate::dirs::{Column, path};
use crate::rank::Row;
use crate::rank::formats::Meaning;
use crate::text::escape::printable;
use crate::text::units::{human_size, with_commas};

pub fn about(row: &PairedRow, table: &RowTable, browser: &Browser) -> RowRemark {
    let mut remark = table.remarks.get(row.name).cloned().unwrap_or_default();
    let (view, change) = (browser.viewpoint.view, row.change());
    // Such a row is not all of its directory.
    let is_partial = row.name.is_empty() || (view == View::Places && !remark.label.is_empty());
    let mut say = |label: Option<String>, clause: Option<String>| {
        if let Some(label) = label {
            remark.label += if remark.label.is_empty() { "" } else { ", " };
            remark.label += &label;
        }
        remark.clauses.extend(clause);
    };
    let net = Column::Kb.of(&change).abs() * 1024;
    for (bytes, word, clause) in tape_parts(row.tape, browser) {
        let label = match bytes {
            // A little of it beside much other change is left to the clause.
            _ if bytes * 10 < net => None,
            _ if (bytes - net).abs() * 10 < net => Some(word.into()),
            _ => Some(format!("{} {word}", human_size(bytes as f64))),
        };
        say(label, Some(clause));
    }
    let is_in_one = row.now.is_some() != row.before.is_some() && table.total_before.is_some();
    if is_in_one && table.tells_what_is_new && !view.is_grouping() && !is_partial {
        let (label, clause) = match (row.name.ends_with(b"/"), row.now.is_some()) {
            (true, true) => ("new", Some("the old scan has nothing here".into())),
            (true, false) => ("gone", Some("is no longer here".into())),
            (false, is_new) => {
                let as_row = Row { sums: change, ..Row::default() };
                let caveat = table.file_caveats.iter().flat_map(|caveats| caveats.about(&as_row)).next();
                (if is_new { "new or grown" } else { "gone or shrunk" }, caveat.map(|caveat| caveat.text))
            }
        };
        say(Some(label.into()), clause);
    }
    if row.latest().listed.is_some_and(|listed| listed.is_hard_link) {
        say(Some("hard link".into()), Some("has other names too, and a scan counts it once".into()));
    }
    if let Some(on_tape @ 1..) = row.now.map(|now| now.bytes_on_tape).filter(|_| !view.has_age_limit()) {
        // Its size on disk would pass for that of an empty file.
        let label = (!row.name.ends_with(b"/") && !is_partial).then(|| "on tape".into());
        say(label, Some(format!("has {} on tape", human_size(on_tape as f64))));
    }
    remark
}

/// The size in bytes, the label and the clause of each part of a change that has to do with tape.
pub fn tape_parts(tape: TapeChange, browser: &Browser) -> impl Iterator<Item = (i128, &'static str, String)> {
    let sign = Meaning::of(&browser.scan).sign();
    let parts = [
        (sign * tape.recalled_kb * 1024, "recalled", "came back from tape, and is no new data"),
        (sign * tape.migrated_kb * 1024, "migrated", "went to tape"),
        (tape.gone_bytes, "gone from tape", "that was on tape only is no longer here"),
    ];
    let parts = parts.into_iter().filter(|part| part.0 > 0);
    parts.map(|(bytes, word, clause)| (bytes, word, format!("{} {clause}", human_size(bytes as f64))))
}

/// For each row of a directory, a remark on the moves into, out of or within it.
pub fn on_moves(moves: &Moves, directory: &[u8]) -> BTreeMap<Vec<u8>, RowRemark> {
    let mut by_child: BTreeMap<&[u8], (usize, &Move)> = BTreeMap::new();
    for moved in moves.iter() {
        let [from, to] = [&moved.from, &moved.to].map(|end| {
            let rest = end.strip_prefix(directory).filter(|rest| !rest.is_empty())?;
            path::frames(rest).next().or(Some(rest))
        });
        for child in from.into_iter().chain(to.filter(|_| to != from)) {
            let (count, largest) = by_child.entry(child).or_insert((0, moved));
            (*count, *largest) = (*count + 1, if moved.kb > largest.kb { moved } else { *largest });
        }
    }
    let shown =
        |end: &[u8]| printable(end.strip_prefix(directory).filter(|rest| !rest.is_empty()).unwrap_or(end));
    let remarks = by_child.into_iter().map(|(child, (count, largest))| {
        let (from, to) = (shown(&largest.from), shown(&largest.to));
        let (label, clause) = match count {
            _ if largest.to == [directory, child].concat() => {
                ("moved".into(), format!("probably was {from}; the move is no change"))
            }
            1 => ("1 moved".into(), format!("{from} is probably now {to}")),
            _ => {
                (format!("{} moved", with_commas(count)), format!("the largest: {from} is probably now {to}"))
            }
        };
        (child.into(), RowRemark { label, clauses: vec![clause], is_grave: false })
    });
    remarks.collect()
}

/// A caption for a directory that has moved, or lies in one that has.
pub fn on_moved_directory(moves: &Moves, directory: &[u8]) -> Option<String> {
    moves.old_path(directory).map(|old| format!("This probably was {}", printable(&old)))
}
