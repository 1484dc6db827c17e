//! The comment lines that end a table: what its rows are, and which scan they are from.

use std::cmp::Reverse;

use super::table::has_place_beneath;
use super::{Document, Meaning, size_in_words};
use crate::cli::{Output, Result};
use crate::dirs::moved::Move;
use crate::dirs::scan_line::{BEFORE, BY, PART, PRUNED, SELECT};
use crate::dirs::{Column, Totals};
use crate::rank::reclaim::ReasonTotal;
use crate::rank::{Ranking, Row, Rows};
use crate::scan::Summary;
use crate::text::calendar::format_time;
use crate::text::escape::printable;
use crate::text::time;
use crate::text::units::{human_size, with_commas};

/// Says what the rows are, where that is not a subtree less the rows beneath it.
pub fn write_about_rows(document: &Document, out: &mut Output) -> Result<()> {
    for row in &document.ranking.rows {
        let clauses = Vec::from_iter(document.caveats.about(row).into_iter().map(|caveat| caveat.text));
        if !clauses.is_empty() {
            writeln!(out, "# {} {}.", printable(&row.path), clauses.join(", and "))?;
        }
    }
    write_moves(document, out)?;
    let mut places = Vec::from_iter(document.gone_from_tape.iter().map(|row| &row.path[..]));
    places.sort_unstable();
    for Row { path, sums, .. } in document.gone_from_tape {
        let size = human_size(-Column::Bytes.of(sums) as f64);
        let place = match printable(path) {
            _ if !path.ends_with(b"/") => "other places".into(),
            place if has_place_beneath(path, &places) => format!("the rest of {place}"),
            place => place,
        };
        writeln!(out, "# No longer here: {size} that was on tape only, in {place}")?;
    }
    let used = use_word(document.summary);
    let Ranking { found, found_sums, ref found_by_reason, .. } = *document.ranking;
    let size = |sums| size_in_words(&sums, document.query.value);
    match &document.query.rows {
        Rows::Own => writeln!(out, "# Each row is one directory, without its subdirectories."),
        Rows::Cold(rules, _) => {
            let (size, count) = (size(found_sums), counted(found as i128, "subtree"));
            writeln!(out, "# Wholly cold: {size} in {count}, last {used} before {}.", rules.first_newer)
        }
        Rows::Reclaim(rules) => {
            let amounts = |sums: Totals, rows: usize| {
                let files = counted(Column::Files.of(&sums), "file");
                format!("{} and {files} in {}", size(sums), counted(rows as i128, "row"))
            };
            let (all, first_newer) = (amounts(found_sums, found), rules.first_newer);
            writeln!(out, "# To reclaim: {all}. Cold is last {used} before {first_newer}.")?;
            found_by_reason.iter().try_for_each(|ReasonTotal { reason, rows, sums }| {
                let doubt = if reason.is_often_linked {
                    "; a file with a hard link elsewhere frees nothing"
                } else {
                    ""
                };
                writeln!(out, "#   {}: {}{doubt}.", reason.name, amounts(*sums, *rows))
            })
        }
        _ => Ok(()),
    }
}

/// What the month of a file stands for. A file system may not record reads.
pub fn use_word(summary: &Summary) -> &'static str {
    if summary.input_scan_lines.lacks_access_times() { "changed" } else { "used" }
}

/// The moves of a diff, the largest first.
pub fn largest_moves(summary: &Summary) -> Vec<&Move> {
    let mut moves = Vec::from_iter(&summary.moves);
    moves.sort_by_key(|moved| (Reverse(moved.kb), &moved.from));
    moves
}

/// How many moves, and places of loss on tape, go with so many rows. More would push the rows off the screen.
pub fn most_remarks(limit: usize) -> usize {
    limit.div_ceil(4)
}

/// Lists the largest moves that a diff does not count as change.
pub fn write_moves(document: &Document, out: &mut Output) -> Result<()> {
    let moves = largest_moves(document.summary);
    for Move { from, to, kb, .. } in moves.iter().take(most_remarks(document.query.limit)) {
        let (size, from, to) = (human_size(*kb as f64 * 1024.0), printable(from), printable(to));
        writeln!(out, "# Probably moved: {size} from {from} to {to}")?;
    }
    match moves.len().saturating_sub(most_remarks(document.query.limit)) {
        0 => Ok(()),
        more => writeln!(out, "# Probably moved: {} more, which -n all lists.", with_commas(more)),
    }
}

/// A count with its noun, such as `1 row` or `1,200 rows`.
pub fn counted(count: i128, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

/// Gives the scan's time and what has been done to it. Format 1 does not record these, so it gets no lines.
pub fn write_about_scan(summary: &Summary, out: &mut Output) -> Result<()> {
    if !summary.is_format_2 {
        return Ok(());
    }
    let scan_time = summary.scan_lines.earliest_time();
    let [old, new] =
        [old_scan_time(summary), scan_time].map(|time| time.map_or("an unknown time".into(), format_time));
    match Meaning::of(summary) {
        Meaning::Amounts if scan_time.is_none() => {}
        Meaning::Amounts => writeln!(out, "# Scan of {new}.")?,
        Meaning::Losses => writeln!(out, "# Losses from {old} to {new}.")?,
        Meaning::Changes | Meaning::Mixed => writeln!(out, "# Change from {old} to {new}.")?,
    }
    for (heading, text) in ["Part", "Keys", "Selection", "Pruned"].into_iter().zip(treatments(summary)) {
        if let (_, Some(text)) = text {
            writeln!(out, "# {heading}: {text}")?;
        }
    }
    summary.months.iter().try_for_each(|sentence| writeln!(out, "# {sentence}."))
}

/// The part, the keys, the selection and the pruning, each by its name in a scan line. The report's own `--depth` is no
/// pruning to its reader, since every row is still a whole subtree.
pub fn treatments(summary: &Summary) -> [(&'static str, Option<String>); 4] {
    let Summary { scan_lines, input_scan_lines, .. } = summary;
    [(PART, scan_lines), (BY, scan_lines), (SELECT, scan_lines), (PRUNED, input_scan_lines)]
        .map(|(name, lines)| (name, lines.describe(name)))
}

/// In a diff, when the old scan was taken.
pub fn old_scan_time(summary: &Summary) -> Option<i64> {
    summary.input_scan_lines.iter().filter_map(|line| time::parse(line.get(BEFORE)?)).min()
}
