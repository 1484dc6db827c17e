//! The requests that need no table.

use super::scans::{OpenScan, ReadScope, ScanRole, Scans};
use crate::browse::marks::MarkedContents;
use crate::browse::question::Filter;
use crate::cli::{Error, Result};
use crate::dirs::scan_line::{PART, SCOPE, SELECT};
use crate::dirs::{Column, path, tags};
use crate::rank::caveats::Caveats;
use crate::rank::{self, Query, Row, Rows, contents};

/// Where the browser starts: the first directory, from the root down, that holds more than a single subdirectory.
pub fn first_branch(scans: &mut Scans) -> Result<Vec<u8>> {
    let mut directory = Vec::new();
    while let Some(child) = only_child(scans, ScanRole::New, &directory)? {
        // What is gone since the old scan must be in view too.
        if scans.old_summary().is_some()
            && only_child(scans, ScanRole::Old, &directory)?.as_ref() != Some(&child)
        {
            break;
        }
        directory = child;
    }
    Ok(directory)
}

fn only_child(scans: &mut Scans, role: ScanRole, directory: &[u8]) -> Result<Option<Vec<u8>>> {
    let under = &scans.selection.under_in(directory).unwrap_or_default();
    let scope = ReadScope { under, depth: Some(path::frames(directory).count()), ..ReadScope::default() };
    // The parent of a scan's top holds the top's own entry, which outweighs a small scan but is nothing to see.
    let is_above_top = scans.summary().input_scan_lines.tops().lie_below(directory);
    let mut child: Option<Row> = None;
    let mut take = |row: Row| {
        let [kb, files, _] = row.sums.map(i128::abs);
        match &child {
            None if row.path != directory => child = Some(row),
            Some(_) if row.path == directory && files <= 1 && is_above_top => {}
            Some(child) if row.path == directory && files <= 1 && kb * 100 <= child.sums[0].abs() => {}
            // The tree branches here, so the other rows need not be read.
            _ => return Err(Error::Done),
        }
        Ok(())
    };
    match scans
        .read(role, scope, |opened| contents::list(opened.scan, directory, Column::Kb, true, &mut take))
    {
        Err(Error::Done) => Ok(None),
        outcome => outcome.map(|_| child.map(|child| child.path)),
    }
}

/// Whether a scan has the directory, and `--under` keeps some of it.
pub fn exists(scans: &mut Scans, directory: &[u8]) -> Result<bool> {
    let Some(under) = &scans.selection.under_in(directory) else { return Ok(false) };
    let scope = ReadScope { under, depth: Some(0), is_unselected: true, ..ReadScope::default() };
    let has_old = scans.old_summary().is_some();
    let mut is_in = |role| scans.read(role, scope, |_| Ok(())).map(|found| found.is_some());
    Ok(is_in(ScanRole::New)? || (has_old && is_in(ScanRole::Old)?))
}

/// All that a directory holds, and whether that is more than a screen with these filters showed.
pub fn marked_contents(scans: &mut Scans, directory: &[u8], filters: &[Filter]) -> Result<MarkedContents> {
    let depth = path::frames(directory).count() - 1;
    let query =
        Query { rows: Rows::AtDepth { depth, skips_unchanged: false }, value: Column::Kb, limit: usize::MAX };
    let as_row = |opened: OpenScan| {
        let row = rank::rank(opened.scan, &query)?.rows.into_iter().find(|row| row.path == directory);
        let row = row.unwrap_or_default();
        let caveats = Caveats::of(&query, opened.summary, opened.options).about(&row);
        Ok((row.sums, caveats.into_iter().find(|caveat| caveat.is_grave).map(|caveat| caveat.text)))
    };
    let scope = ReadScope { under: &[directory.into()], depth: Some(depth), ..ReadScope::default() };
    let (sums, _) =
        scans.read(ScanRole::New, ReadScope { is_unselected: true, ..scope }, as_row)?.unwrap_or_default();
    let under = &scans.selection.under_in(directory).unwrap_or_default();
    let mut surprise = None;
    if scans.leaves_lines_out(filters) || under != scope.under {
        let selected = ReadScope { under, filters, tags: &["type"], keeps_left_out_lines: true, ..scope };
        let (selected_sums, caveat) = scans.read(ScanRole::New, selected, as_row)?.unwrap_or_default();
        let reaches_outside = under != scope.under && selected_sums != sums;
        surprise = caveat.or(reaches_outside.then(|| "also holds data that is not selected".into()));
    }
    if scans.summary().census.has_tag(tags::LEFT_OUT) {
        let filters = &[Filter { tag: tags::LEFT_OUT.into(), value: tags::GUARD.into() }];
        let has_line = |opened: OpenScan| Ok(!rank::rank(opened.scan, &query)?.rows.is_empty());
        if scans.read(ScanRole::New, ReadScope { filters, is_unselected: true, ..scope }, has_line)?
            == Some(true)
        {
            surprise = Some("holds a mount, a snapshot or something else that the scan left out".into());
        }
    }
    let lines = &scans.summary().input_scan_lines;
    let doubt = if lines.has(SELECT) {
        Some("may hold more, since the scan is only a selection")
    } else if lines.has(SCOPE) {
        Some("may hold more, since the scan did not enter every directory")
    } else if lines.has(PART) && sums == [0; 3] {
        // The list gives such a directory a row that looks like that of an empty one.
        Some("may hold others' data, which this part does not show")
    } else {
        lines.tops().lie_below(directory).then_some("may hold more, since only a part of it was scanned")
    };
    Ok(MarkedContents { sums, surprise: surprise.or(doubt.map(String::from)) })
}
