//! The output of Linux's `repquota -O csv`, with or without `-s` and `-p`.

use std::collections::BTreeMap;

use super::sheet::{Sheet, SheetRow};
use super::{ReportRows, Text, kept};
use crate::cli::{Error, Report, Result};
use crate::quota::{Allowance, Grace, Kind, Quota};
use crate::text::escape::quote;
use crate::text::{calendar, digits, units};

const IN_ENGLISH: &str = "run repquota with LC_ALL=C";
/// No grace period that ended before this time, in 2001, is still reported.
const EARLIEST_DEADLINE: u64 = 1_000_000_000;

/// A project of XFS or ext4 is what GPFS calls a fileset.
fn kind_of(header: &SheetRow) -> Option<Kind> {
    let kinds = [("user", Kind::User), ("group", Kind::Group), ("project", Kind::Fileset)];
    kinds.into_iter().find(|(heading, _)| header.position(&[heading]) == Some(0)).map(|(_, kind)| kind)
}

pub fn is_header(row: &SheetRow) -> bool {
    kind_of(row).is_some() && row.position(&["blockused", "spaceused"]).is_some()
}

/// The words for the status are the same in every language.
fn has_status(row: &SheetRow) -> bool {
    row.cells.len() >= 10 && row.cells[1..3].iter().all(|cell| matches!(&cell[..], b"ok" | b"soft" | b"hard"))
}

/// The error for a text that has repquota's rows, but no header that we can read.
pub fn without_header(text: &Text) -> Option<Error> {
    let why = format!("this is a row from repquota, but no header in English comes before it; {IN_ENGLISH}");
    Sheet::find(text, has_status).map(|sheet| sheet.fault(&sheet.header, why))
}

pub fn rows(sheet: &Sheet, report: &Report) -> Result<ReportRows> {
    let (mut header, mut rows) = (&sheet.header, ReportRows::new());
    let mut kinds = Vec::from_iter(kind_of(header));
    for (at, row) in sheet.rows.iter().enumerate() {
        if let Some(kind) = kind_of(row).filter(|_| is_header(row)) {
            if kinds.contains(&kind) {
                let why = "the header comes again, as with repquota -a, which does not name its file systems; \
                           run repquota for one";
                return Err(sheet.fault(row, why));
            }
            kinds.push(kind);
            header = row;
            continue;
        }
        // The rows after a header in another language may be of another kind.
        if row.cells.len() == header.cells.len() && !row.cells.concat().iter().any(u8::is_ascii_digit) {
            return Err(sheet.fault(row, format_args!("this header is not in English; {IN_ENGLISH}")));
        }
        // A grace is mostly empty, so a spreadsheet may have dropped it. But so may a cut.
        let is_cut = at + 1 == sheet.rows.len()
            && sheet.text.lacks_last_newline
            && row.cells.len() < header.cells.len();
        match quota(header, row, kinds[kinds.len() - 1]) {
            Ok(_) if is_cut => sheet.text.skip(row.line, "the report ends in the middle of this row", report),
            Ok(quota) => rows.push((row.line, quota)),
            Err(why) => sheet.text.skip(row.line, why, report),
        }
    }
    number_namesakes(&mut rows);
    Ok(rows)
}

/// Two ids with one name have a row each, and nothing else tells them apart.
fn number_namesakes(rows: &mut ReportRows) {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (_, quota) in rows {
        by_name.entry((quota.kind, quota.name.clone())).or_default().push(quota);
    }
    for namesakes in by_name.into_values().filter(|all| all.iter().any(|quota| *quota != all[0])) {
        (1..).zip(namesakes).for_each(|(number, quota)| quota.name.extend(format!(" ({number})").bytes()));
    }
}

fn quota(header: &SheetRow, row: &SheetRow, kind: Kind) -> std::result::Result<Quota, String> {
    let (name, id) = kept::name_and_id(&row.cells[0], kind);
    if name.is_empty() {
        return Err("the row has no name".into());
    }
    let space = allowance(header, row, &["block", "space"], kib)?;
    let files = allowance(header, row, &["file"], |text| kept::parse_count(text).ok())?;
    Ok(Quota { id, space, files, ..Quota::new(kind, name, b"") })
}

/// Blocks are KiB, and with `-s` they have a suffix.
fn kib(text: &[u8]) -> Option<u64> {
    if !text.last()?.is_ascii_alphabetic() {
        return kept::parse_count(text).ok();
    }
    Some(units::parse_size(str::from_utf8(text).ok()?)?.div_ceil(1024))
}

fn allowance(
    header: &SheetRow,
    row: &SheetRow,
    prefixes: &[&str],
    parse: fn(&[u8]) -> Option<u64>,
) -> std::result::Result<Allowance, String> {
    let cell = |ending: &str| {
        row.cell(prefixes.iter().find_map(|prefix| header.position(&[&format!("{prefix}{ending}")])))
    };
    let wrong = |ending: &str| format!("{}{ending} cannot be {}", prefixes[0], quote(cell(ending)));
    let amount = |ending: &str| parse(cell(ending)).ok_or_else(|| wrong(ending));
    let (used, soft, hard) = (amount("used")?, amount("softlimit")?, amount("hardlimit")?);
    // Unlike GPFS, repquota writes `none` when no time is left, and nothing while no period runs.
    // With `-p` it writes the time at which the period ends, or 0.
    let grace = match cell("grace") {
        text if text.eq_ignore_ascii_case(b"none") && (1..=used).contains(&soft) => Some(Grace::Expired),
        b"0" => None,
        text => match digits::parse(text).filter(|&time| time >= EARLIEST_DEADLINE) {
            Some(deadline) => Some(match deadline.saturating_sub(calendar::clock().unsigned_abs()) {
                0 => Grace::Expired,
                left => Grace::SecondsLeft(left),
            }),
            None => Grace::parse(text).ok_or_else(|| format!("{} ({IN_ENGLISH})", wrong("grace")))?,
        },
    };
    Ok(Allowance { used: Some(used), soft, hard, grace, in_doubt: 0 })
}
