//! A ranking for other programs: CSV, JSON, or bare paths.

use super::{Document, Meaning, caption, split_off_keys};
use crate::cli::{Output, Result, mark};
use crate::dirs::Totals;
use crate::dirs::moved::Move;
use crate::rank::{Row, Rows};
use crate::render::rows::{self, Cell, Members};
use crate::text::calendar::format_iso;
use crate::text::escape::printable;

/// The names that a row has in CSV or JSON, which no key can take for a column of its own.
pub const COLUMNS: &[&str] = &[
    "path",
    "kb",
    "files",
    "bytes",
    "subtree_kb",
    "owner",
    "last_used",
    "recalled_kb",
    "migrated_kb",
    "gone_from_tape_bytes",
];

/// The mark is a comment here, which `--under-from` passes on.
pub fn write_paths(document: &Document, out: &mut Output) -> Result<()> {
    for row in &document.ranking.rows {
        // People read these on a terminal, and our readers undo the escapes.
        out.put(printable(&row.path).as_bytes());
        out.end_line()?;
    }
    out.write_mark(document.incomplete)
}

/// CSV has no comments, so the mark is a row of zeros.
pub fn write_csv(document: &Document, out: &mut Output) -> Result<()> {
    let mark_row = |reason| Row { path: format!("{}: {reason}", mark::PREFIX).into(), ..Row::default() };
    let mark = document.incomplete.map(mark_row);
    let headings =
        Vec::from_iter(members(document, &Row::default(), 0).iter().map(|member| member.0.to_owned()));
    let keys = document.key_columns.len();
    let rows = document.ranking.all_rows().map(|row| members(document, row, keys));
    rows::write_csv(out, &headings, rows.chain(mark.iter().map(|row| members(document, row, 0))), None)
}

pub fn write_json(document: &Document, out: &mut Output) -> Result<()> {
    let (summary, mut head) = (document.summary, vec![("value", document.query.value.name().into())]);
    if summary.is_format_2 {
        head.push(("time", summary.scan_lines.earliest_time().map(format_iso).into()));
        head.push(("before", caption::old_scan_time(summary).map(format_iso).into()));
        head.extend(caption::treatments(summary).map(|(name, text)| (name, text.into())));
    }
    if let Rows::Cold(rules, _) | Rows::Reclaim(rules) = &document.query.rows {
        head.push(("cold_before", rules.first_newer.to_string().into()));
    }
    head.push(("negated", (Meaning::of(summary) == Meaning::Losses).then_some(true).into()));
    head.push(("total", sums(document.ranking.total()).into()));
    head.push(("atime", summary.input_scan_lines.lacks_access_times().then_some(false).into()));
    head.push(("moves", list_of_moves(caption::largest_moves(summary))));
    let gone = document.gone_from_tape.iter();
    let gone = gone.map(|row| vec![("path", row.path[..].into()), ("bytes", Cell::from(-row.sums[2]))]);
    head.extend((!document.gone_from_tape.is_empty()).then(|| ("gone_from_tape", gone.collect())));
    let rows = document.ranking.all_rows().enumerate().map(|(at, row)| {
        let mut members = members(document, row, document.key_columns.len());
        if at < document.ranking.rows.len() {
            members.extend(document.caveats.about(row).into_iter().map(|caveat| (caveat.name, caveat.value)));
        }
        members
    });
    rows::write_json(out, head, rows, document.incomplete)
}

/// It is unknown if there are none, so that JSON leaves it out.
pub fn list_of_moves<'a>(moves: impl IntoIterator<Item = &'a Move>) -> Cell<'a> {
    let members = |Move { from, to, kb, .. }: &'a Move| {
        vec![("from", from[..].into()), ("to", to[..].into()), ("kb", Cell::from(*kb))]
    };
    let mut moves = moves.into_iter().map(members).peekable();
    if moves.peek().is_some() { moves.collect() } else { Cell::Unknown }
}

fn sums([kb, files, bytes]: Totals) -> Members<'static> {
    vec![("kb", kb.into()), ("files", files.into()), ("bytes", bytes.into())]
}

/// A row's columns. Its path starts with `key_count` keys that have columns of their own.
fn members<'a>(document: &'a Document, row: &'a Row, key_count: usize) -> Members<'a> {
    let (keys, path) = split_off_keys(&row.path, key_count);
    let key = |(at, name): (usize, &'a String)| (name.as_str(), Cell::from(keys.get(at).copied()));
    let mut members = Vec::from_iter(document.key_columns.iter().enumerate().map(key));
    members.push(("path", path.into()));
    members.extend(sums(row.sums));
    members.push(("subtree_kb", row.subtree_kb.into()));
    if document.is_tagged() {
        members.push(("owner", row.owner.as_deref().into()));
        members.push(("last_used", row.last_used.map(|month| month.to_string()).into()));
    }
    if document.shows_tape() {
        let tape = document.signed(row.tape);
        members.push(("recalled_kb", tape.recalled_kb.into()));
        members.push(("migrated_kb", tape.migrated_kb.into()));
        members.push(("gone_from_tape_bytes", tape.gone_bytes.into()));
    }
    if document.has_reasons() {
        members.push(("reason", row.reason.map(|reason| reason.name).into()));
    }
    members
}
