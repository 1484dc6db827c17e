//! The requests that need no table.

use super::scans::{Opened, Reading, Scans, Side};
use crate::browse::marks::Extent;
use crate::browse::question::Filter;
use crate::cli::{Error, Result};
use crate::dirs::scan_line::SELECT;
use crate::dirs::{Column, path};
use crate::rank::caveats::Caveats;
use crate::rank::{self, Query, Row, Rows, contents};

/// Where the browser starts: the first directory, from the root down, that holds more than a single subdirectory.
pub fn first_branch(scans: &mut Scans) -> Result<Vec<u8>> {
    let mut directory = Vec::new();
    while let Some(child) = only_child(scans, Side::New, &directory)? {
        // What is gone since the old scan must be in view too.
        if scans.old_summary().is_some() && only_child(scans, Side::Old, &directory)?.as_ref() != Some(&child)
        {
            break;
        }
        directory = child;
    }
    Ok(directory)
}

fn only_child(scans: &mut Scans, side: Side, directory: &[u8]) -> Result<Option<Vec<u8>>> {
    let under = &scans.selection.under_in(directory).unwrap_or_default();
    let reading = Reading { under, depth: Some(path::frames(directory).count()), ..Reading::default() };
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
        .read(side, reading, |opened| contents::list(opened.scan, directory, Column::Kb, true, &mut take))
    {
        Err(Error::Done) => Ok(None),
        outcome => outcome.map(|_| child.map(|child| child.path)),
    }
}

/// Whether a scan has the directory, and `--under` keeps some of it.
pub fn exists(scans: &mut Scans, directory: &[u8]) -> Result<bool> {
    let Some(under) = &scans.selection.under_in(directory) else { return Ok(false) };
    let reading = Reading { under, depth: Some(0), is_unselected: true, ..Reading::default() };
    let has_old = scans.old_summary().is_some();
    let mut is_in = |side| scans.read(side, reading, |_| Ok(())).map(|found| found.is_some());
    Ok(is_in(Side::New)? || (has_old && is_in(Side::Old)?))
}

/// All that a directory holds, and whether that is more than a screen with these filters showed.
pub fn extent(scans: &mut Scans, directory: &[u8], filters: &[Filter]) -> Result<Extent> {
    let depth = path::frames(directory).count() - 1;
    let query =
        Query { rows: Rows::AtDepth { depth, skips_unchanged: false }, value: Column::Kb, limit: usize::MAX };
    let as_row = |opened: Opened| {
        let row = rank::rank(opened.scan, &query)?.rows.into_iter().find(|row| row.path == directory);
        let row = row.unwrap_or_default();
        let caveats = Caveats::of(&query, opened.summary, opened.options).about(&row);
        Ok((row.sums, caveats.into_iter().find(|caveat| caveat.is_grave).map(|caveat| caveat.text)))
    };
    let reading = Reading { under: &[directory.into()], depth: Some(depth), ..Reading::default() };
    let (sums, _) =
        scans.read(Side::New, Reading { is_unselected: true, ..reading }, as_row)?.unwrap_or_default();
    let under = &scans.selection.under_in(directory).unwrap_or_default();
    let mut surprise = None;
    if scans.leaves_lines_out(filters) || under != reading.under {
        let selected = Reading { under, filters, tags: &["type"], keeps_left_out_lines: true, ..reading };
        let (selected_sums, caveat) = scans.read(Side::New, selected, as_row)?.unwrap_or_default();
        let reaches_outside = under != reading.under && selected_sums != sums;
        surprise = caveat.or(reaches_outside.then(|| "also holds data that is not selected".into()));
    }
    let lines = &scans.summary().input_scan_lines;
    let doubt = if lines.has(SELECT) {
        Some("may hold more, since the scan is only a selection")
    } else {
        lines.tops().lie_below(directory).then_some("may hold more, since only a part of it was scanned")
    };
    Ok(Extent { sums, surprise: surprise.or(doubt.map(String::from)) })
}
