//! A ranking for other programs: CSV, JSON, or bare paths.

use super::{Document, Meaning, caption, split_off_keys};
use crate::cli::{Output, Result, mark};
use crate::rank::reclaim::Rules;
use crate::rank::{ColdRows, Row, Rows, Totals};
use crate::render::csv;
use crate::text::calendar::format_iso;
use crate::text::escape::push_json_string;

/// The names that a row has in CSV or JSON, which no key can take for a column of its own.
pub const COLUMNS: [&str; 7] = ["path", "kb", "files", "bytes", "subtree_kb", "owner", "last_used"];

/// The mark is a comment here, which `--under-from` passes on.
pub fn write_paths(document: &Document, out: &mut Output) -> Result<()> {
    for row in &document.ranking.rows {
        out.put(&row.path);
        out.end_line()?;
    }
    document.write_mark(out)
}

/// CSV has no comments, so the mark is a row of zeros.
pub fn write_csv(document: &Document, out: &mut Output) -> Result<()> {
    let mark_row = |reason| Row { path: format!("{}: {reason}", mark::PREFIX).into(), ..Row::default() };
    let mark = document.incomplete.map(mark_row);
    let mut headings = Vec::from_iter(document.key_columns.iter().map(String::as_str));
    headings.extend(&COLUMNS[..if document.is_tagged() { 7 } else { 5 }]);
    headings.extend(document.has_reasons().then_some("reason"));
    writeln!(out, "{}", headings.join(","))?;
    let rows =
        document.ranking.all_rows().map(|row| (row, split_off_keys(&row.path, document.key_columns.len())));
    for (row, (keys, path)) in rows.chain(mark.iter().map(|row| (row, (Vec::new(), &row.path[..])))) {
        let Row { sums: [kb, files, bytes], subtree_kb, owner, last_used, reason, .. } = row;
        for at in 0..document.key_columns.len() {
            csv::push_cell(out.buffer(), keys.get(at).copied().unwrap_or_default());
            out.put(b",");
        }
        csv::push_cell(out.buffer(), path);
        write!(out, ",{kb},{files},{bytes},{subtree_kb}")?;
        if document.is_tagged() {
            out.put(b",");
            csv::push_cell(out.buffer(), owner.as_deref().unwrap_or_default());
            out.put(b",");
            last_used.iter().for_each(|month| out.put(&month.text()));
        }
        if document.has_reasons() {
            write!(out, ",{}", reason.map_or("", |reason| reason.name))?;
        }
        out.end_line()?;
    }
    Ok(())
}

/// One object, with each row on a line of its own.
pub fn write_json(document: &Document, out: &mut Output) -> Result<()> {
    let members = |[kb, files, bytes]: Totals| format!(r#""kb":{kb},"files":{files},"bytes":{bytes}"#);
    write!(
        out,
        r#"{{"value":"{}","complete":{}"#,
        document.query.value.name(),
        document.incomplete.is_none()
    )?;
    for (name, text) in descriptions(document) {
        if let Some(text) = text {
            write_text_member(name, Some(text.as_bytes()), out)?;
        }
    }
    if Meaning::of(document.summary) == Meaning::Losses {
        out.put(br#","negated":true"#);
    }
    write!(out, r#","total":{{{}}},"rows":["#, members(document.ranking.total()))?;
    for (at, row) in document.ranking.all_rows().enumerate() {
        out.put(if at == 0 { b"\n{" } else { b",\n{" });
        let (keys, path) = split_off_keys(&row.path, document.key_columns.len());
        for (at, name) in document.key_columns.iter().enumerate() {
            write!(out, r#""{name}":"#)?;
            push_text_or_null(keys.get(at).copied(), out);
            out.put(b",");
        }
        out.put(br#""path":"#);
        push_json_string(out.buffer(), path);
        write!(out, r#",{},"subtree_kb":{}"#, members(row.sums), row.subtree_kb)?;
        if document.is_tagged() {
            write_text_member("owner", row.owner.as_deref(), out)?;
            write_text_member(
                "last_used",
                row.last_used.map(|month| month.text()).as_ref().map(|text| &text[..]),
                out,
            )?;
        }
        if document.has_reasons() {
            write_text_member("reason", row.reason.map(|reason| reason.name.as_bytes()), out)?;
        }
        if at < document.ranking.rows.len() {
            document
                .caveats
                .about(row)
                .iter()
                .try_for_each(|caveat| write!(out, r#","{}":{}"#, caveat.name, caveat.value))?;
        }
        out.put(b"}");
    }
    writeln!(out, "\n]}}")
}

/// The members that are there only where they apply.
fn descriptions(document: &Document) -> Vec<(&'static str, Option<String>)> {
    let summary = document.summary;
    let mut members = vec![("incomplete", document.incomplete.map(String::from))];
    if summary.is_format_2 {
        members.push(("time", summary.scan_lines.earliest_time().map(format_iso)));
        members.push(("before", caption::old_scan_time(summary).map(format_iso)));
        members.extend(caption::treatments(summary));
    }
    if let Rows::Cold(ColdRows { first_newer, .. }) | Rows::Reclaim(Rules { first_newer, .. }) =
        &document.query.rows
    {
        members.push(("cold_before", Some(first_newer.to_string())));
    }
    members
}

/// Writes a comma and a member whose value is a string or null.
fn write_text_member(name: &str, text: Option<&[u8]>, out: &mut Output) -> Result<()> {
    write!(out, r#","{name}":"#)?;
    push_text_or_null(text, out);
    Ok(())
}

fn push_text_or_null(text: Option<&[u8]>, out: &mut Output) {
    match text {
        Some(text) => push_json_string(out.buffer(), text),
        None => out.put(b"null"),
    }
}
