//! Reads the output of `du -k` or `du -ak`. Each of its totals includes those below it, and a line of dirs must not.

use std::ffi::OsString;

use bstr::ByteSlice;

use super::options::ListOptions;
use crate::cli::{Error, Output, Report, Result};
use crate::dirs::{format, path};
use crate::files::{Action, FileQuery};
use crate::sum::Interner;
use crate::text::digits;
use crate::text::escape::quote;

/// Writes what each path takes beside the paths below it. The lines may be in any order, as after `sort -n`.
pub fn convert(
    files: Vec<OsString>,
    list: &ListOptions,
    query: &FileQuery,
    report: &Report,
    out: &mut Output,
) -> Result<()> {
    let has_keys = matches!(&query.action, Action::Sum(sums) if !sums.keys.is_empty());
    if query.is_selective || query.has_tags() || has_keys || list.template.is_some() {
        return Err(Error::Usage(
            "du gives only sizes, so --du takes no tags, keys, layout or selection".into(),
        ));
    }
    let (paths, totals) = read_totals(files, list, report)?;
    let mut own = totals.clone();
    // The paths are numbered in the order of the input, and `sorted` has each before those below it.
    let mut sorted = Vec::from_iter(0..totals.len() as u32);
    sorted.sort_unstable_by_key(|&number| paths.text(number));
    let mut above: Vec<u32> = Vec::new();
    for &number in &sorted {
        while above.pop_if(|parent| !paths.text(number).starts_with(paths.text(*parent))).is_some() {}
        if let Some(&parent) = above.last() {
            own[parent as usize] -= totals[number as usize];
            if own[parent as usize] < 0 {
                return Err(Error::Failed(format!(
                    "{} takes less than what is in it; give the output of one du -k, without -S or --apparent-size",
                    quote(paths.text(parent))
                )));
            }
        }
        above.push(number);
    }
    report.note(
        "du counts no files: FILES is 0, BYTES is the space allocated, and each path passes for a directory",
    );
    sorted.iter().try_for_each(|&number| {
        let kb = own[number as usize];
        format::write_line(out, &[kb, 0, kb * 1024], paths.text(number))
    })
}

fn read_totals(files: Vec<OsString>, list: &ListOptions, report: &Report) -> Result<(Interner, Vec<i64>)> {
    let (mut paths, mut totals, mut dir) = (Interner::default(), Vec::new(), Vec::new());
    let mut has_total_line = false;
    list.open(files, report)?.for_each_line(|line| {
        let text = if list.is_nul_terminated { line.raw } else { line.text() };
        if report.take_comment(text, line.number) {
            return Ok(());
        }
        let parsed = text.split_once_str("\t").and_then(|(kb, path)| Some((digits::parse(kb)?, path)));
        let Some((kb, raw)) =
            parsed.filter(|&(kb, path)| kb < 1 << 53 && !path.is_empty() && !path.contains(&0))
        else {
            return report.damaged(line, "wanted KB, a TAB and a path, as from du -k");
        };
        report.valid_line();
        dir.clear();
        path::push_spelled(&mut dir, raw);
        if !line.terminated {
            return report.damaged(line, "the last line is cut short");
        } else if let Some(why) = path::past_limits(&dir) {
            return report.damaged(line, why);
        } else if raw == b"total" {
            has_total_line = true;
        } else if (paths.number_of(&dir) as usize) < totals.len() {
            return Err(Error::Failed(format!(
                "{}: {} is there twice",
                report.place(line.number),
                quote(raw)
            )));
        } else {
            totals.push(kb as i64);
        }
        Ok(())
    })?;
    if has_total_line {
        report.warn("the line \"total\" is taken for that of du -c, and left out; for a directory of that name, give du ./total");
    }
    if totals.is_empty() {
        return Err(Error::Failed("the input has no lines; did du fail?".into()));
    }
    Ok((paths, totals))
}
