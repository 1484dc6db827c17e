//! The rows that one scan gives for each view.

use std::collections::BTreeMap;

use super::scans::{OpenScan, ReadScope, ScanRole, Scans};
use crate::browse::question::Question;
use crate::browse::shelf::{Figures, Shelf};
use crate::browse::table::{RowRemark, RowTable};
use crate::browse::view::View;
use crate::change::tape;
use crate::cli::{Error, Result};
use crate::dirs::scan_line::PART;
use crate::dirs::{Column, Totals, add_to, path};
use crate::rank::caveats::Caveats;
use crate::rank::formats::{Meaning, counted, size_in_words};
use crate::rank::{self, Query, Ranking, Rows, cold, contents, reclaim};
use crate::scan::Summary;
use crate::text::units::{format_age, human_size, with_commas};

const DETAILS: &[&str] = &[tape::TAG, "state", "type", "uid", "used", "user"];
const DETAILS_AND_FILES: &[&str] = &[tape::TAG, "file", "state", "type", "uid", "used", "user"];
/// A directory with more rows than this is large. Its draft would take nearly as long as the whole table.
const MANY_ROWS: usize = 20_000;

/// A question, and how thoroughly it is answered.
pub struct RowsInquiry<'a> {
    pub question: &'a Question,
    /// A draft lacks the owners, last use and states of directories.
    pub is_draft: bool,
    /// Called once a directory reaches [`MANY_ROWS`] rows. An error from it stops the reading.
    pub on_many_rows: &'a mut dyn FnMut() -> Result<()>,
}

impl RowsInquiry<'_> {
    pub fn rows(&mut self, scans: &mut Scans, role: ScanRole) -> Result<RowTable> {
        let (question, compared) = (self.question, scans.compared.clone());
        let (view, compares) = (question.view, scans.old_summary().is_some());
        let arrivals = match compared.get() {
            None if compares && view.has_age_limit() => {
                let why = "The scans could not be compared, so what is new or recalled might pass for cold.";
                return Err(Error::Failed(why.into()));
            }
            compared => compared.map_or(&[][..], |compared| &compared.arrivals),
        };
        let scope = ReadScope { filters: &question.filters, tags: DETAILS, ..ReadScope::default() };
        let scope = match view {
            View::Directories => ReadScope {
                depth: Some(path::frames(&question.directory).count()),
                tags: if self.is_draft { &["file"] } else { DETAILS_AND_FILES },
                ..scope
            },
            View::Owners | View::Ages | View::Kinds => ReadScope {
                key: question.key.as_deref(),
                depth: Some(0),
                tags: match view {
                    View::Owners => &[tape::TAG, "state", "type", "used"],
                    _ => &[tape::TAG, "state"],
                },
                ..scope
            },
            View::Places => scope,
            View::Found => ReadScope { depth: Some(0), tags: &[], ..scope },
            View::Files => ReadScope { tags: DETAILS_AND_FILES, ..scope },
            View::Cold => ReadScope { keeps_left_out_lines: true, ..scope },
            View::Reclaim => ReadScope { keeps_left_out_lines: true, tags: reclaim::TAGS, ..scope },
        };
        // Only what the user named with --under can vouch for an older scan's top.
        let has_under = !scans.selection.under.is_empty();
        read(scans, role, question, scope, |opened| match (view, opened.list) {
            (View::Directories, None) => self.contents(&opened),
            (View::Directories, Some(list)) => {
                let of_scan = self.contents(&opened)?;
                list.add_files(of_scan, self, compares, &opened)
            }
            (View::Found, Some(list)) => list.find(question, &opened),
            _ => {
                if view.has_age_limit() {
                    let check = if view == View::Cold { cold::check } else { reclaim::check };
                    check(&Summary { has_under, ..opened.summary.clone() }, opened.report)?;
                }
                ranked(question, opened, arrivals)
            }
        })
    }

    /// What a scan has at the paths of another's ranking, and its total. Each row is less those inside it.
    pub fn rows_named_in(&self, ranking: &RowTable, scans: &mut Scans, role: ScanRole) -> Result<RowTable> {
        let (question, directory) = (self.question, &self.question.directory[..]);
        let tags = &[tape::TAG, "file", "state"];
        let scope = ReadScope { filters: &question.filters, tags, ..ReadScope::default() };
        read(scans, role, question, scope, |OpenScan { scan, .. }| {
            let roots = Rows::AtDepth { depth: 0, skips_unchanged: false };
            let whole = rank::rank(scan, &Query { rows: roots, value: Column::Kb, limit: 0 })?;
            let mut rows = RowTable { total: whole.total(), total_tape: whole.tape(), ..RowTable::default() };
            let by_path: BTreeMap<_, _> =
                ranking.shelf.iter().map(|row| ([directory, row.name].concat(), row)).collect();
            let paths = Rows::AtPaths(by_path.keys().cloned().collect());
            for row in rank::rank(scan, &Query { rows: paths, value: Column::Kb, limit: usize::MAX })?.rows {
                let Figures { name, owner, last_used, .. } = by_path[&row.path];
                rows.shelf.push(Figures { owner, last_used, ..Figures::of(name, &row) })?;
            }
            Ok(rows)
        })
    }

    pub fn push(&mut self, shelf: &mut Shelf, row: Figures) -> Result<()> {
        shelf.push(row)?;
        if shelf.offsets.len() == MANY_ROWS { (self.on_many_rows)() } else { Ok(()) }
    }

    fn contents(&mut self, opened: &OpenScan) -> Result<RowTable> {
        let (directory, mut rows) = (&self.question.directory, RowTable::default());
        let is_diff = Meaning::of(opened.summary) != Meaning::Amounts;
        // In a part, a line of zeros may stand for someone else's files instead.
        let is_whole = !opened.summary.input_scan_lines.has(PART);
        contents::list(opened.scan, directory, self.question.value, is_diff, &mut |row| {
            let name = &row.path[directory.len()..];
            add_to(&mut rows.total, &row.sums);
            rows.total_tape.absorb(&row.tape);
            if row.sums == [0; 3] && row.has_left_out_data && is_whole {
                let clauses = vec!["the scan did not enter it, so its size is not known".into()];
                rows.remarks
                    .insert(name.into(), RowRemark { label: "not scanned".into(), clauses, is_grave: false });
            }
            self.push(&mut rows.shelf, Figures::of(name, &row))
        })?;
        Ok(rows)
    }
}

/// Reads the part of the question's directory that `--under` keeps.
fn read(
    scans: &mut Scans,
    role: ScanRole,
    question: &Question,
    scope: ReadScope,
    ask: impl FnOnce(OpenScan) -> Result<RowTable>,
) -> Result<RowTable> {
    let Some(under) = &scans.selection.under_in(&question.directory) else { return Ok(RowTable::default()) };
    scans.read(role, ReadScope { under, ..scope }, ask).map(Option::unwrap_or_default)
}

/// None of the `arrivals` is cold.
fn ranked(question: &Question, opened: OpenScan, arrivals: &[Vec<u8>]) -> Result<RowTable> {
    let (OpenScan { scan, summary, options, .. }, directory) = (&opened, &question.directory[..]);
    let rows = match question.view {
        View::Directories | View::Found | View::Owners | View::Ages | View::Kinds => {
            Rows::AtDepth { depth: 0, skips_unchanged: Meaning::of(summary) != Meaning::Amounts }
        }
        View::Places => Rows::Places,
        View::Files => Rows::Files,
        View::Cold | View::Reclaim => {
            let mut rules = reclaim::Rules::new(question.age.unwrap_or_default(), summary, options);
            rules.scope.keep_warm(arrivals.iter().filter(|path| path.starts_with(directory)).cloned());
            if question.view == View::Cold { Rows::Cold(rules, None) } else { Rows::Reclaim(rules) }
        }
    };
    let query = Query { rows, value: question.value, limit: question.limit };
    let (ranking, caveats) = (rank::rank(scan, &query)?, Caveats::of(&query, summary, options));
    let mut rows = RowTable {
        total: ranking.total(),
        total_tape: ranking.tape(),
        // A higher limit would give other places, and not just more, so that view is never extended.
        has_more: ranking.rows.len() == question.limit && question.view != View::Places,
        caption: caption(question, &query, &ranking, &opened),
        ..RowTable::default()
    };
    for row in &ranking.rows {
        let name = if question.view.is_grouping() {
            &row.path
        } else {
            row.path.strip_prefix(directory).unwrap_or(&row.path)
        };
        rows.shelf.push(Figures::of(name, row))?;
        let mut remark = RowRemark::default();
        let holds_row = |other: &rank::Row| other.path != row.path && other.path.starts_with(&row.path);
        if question.view == View::Places && ranking.rows.iter().any(holds_row) {
            remark.label = "the rest".into();
            remark.clauses.push("this is without the other rows that are inside it".into());
        }
        for caveat in caveats.about(row) {
            match caveat.name {
                "holds_unselected" => remark.label = "holds more".into(),
                // Files on tape take almost no disk, so without a label their row would look small and harmless to
                // delete.
                "tape_bytes"
                    if remark.label.is_empty() && row.bytes_on_tape > Column::Kb.of(&row.sums) * 1024 =>
                {
                    remark.label = format!("{} on tape", human_size(row.bytes_on_tape as f64))
                }
                _ => {}
            }
            remark.is_grave |= caveat.is_grave;
            remark.clauses.push(caveat.text);
        }
        if let Some(reason) = row.reason {
            remark.label = if remark.label.is_empty() {
                reason.name.into()
            } else {
                format!("{}, {}", reason.name, remark.label)
            };
            remark
                .clauses
                .extend(reason.is_often_linked.then(|| "may free less, if its files have hard links".into()));
        }
        rows.remarks.extend(
            (!remark.clauses.is_empty() || !remark.label.is_empty()).then(|| (name.to_vec(), remark)),
        );
    }
    Ok(rows)
}

fn caption(question: &Question, query: &Query, ranking: &Ranking, opened: &OpenScan) -> Option<String> {
    let size = |sums: &Totals| size_in_words(sums, question.value);
    let (shown, age) = (with_commas(ranking.rows.len()), question.age.map(format_age).unwrap_or_default());
    Some(match &query.rows {
        Rows::Places if Meaning::of(opened.summary) != Meaning::Amounts => {
            "Where the change is, at any depth".into()
        }
        Rows::Places => {
            let rest = ranking
                .other
                .as_ref()
                .filter(|other| other.sums[0] != 0)
                .map(|other| format!("; {} is elsewhere", size(&other.sums)));
            format!("Where the data is, at any depth{}", rest.unwrap_or_default())
        }
        Rows::Files if ranking.rows.len() == question.limit => {
            format!(
                "The {shown} largest files, at any depth; no other has over {}",
                size(&ranking.rows.last()?.sums)
            )
        }
        Rows::Files => match opened.summary.input_scan_lines.naming_sizes().pop_last() {
            Some(least) if opened.list.is_some() => {
                format!(
                    "The files of {} or more, at any depth; f finds smaller ones",
                    human_size(least as f64)
                )
            }
            Some(least) => format!("The files of {} or more, at any depth", human_size(least as f64)),
            None => "The large files that the scan names, at any depth".into(),
        },
        Rows::Cold(reclaim::Rules { first_newer, .. }, _) => {
            let (total, count) = (size(&ranking.found_sums), counted(ranking.found as i128, "subtree"));
            let idle =
                if opened.summary.input_scan_lines.lacks_access_times() { "Unchanged" } else { "Unused" };
            format!("{idle} for {age} (since before {first_newer}): {total} in {count}")
        }
        Rows::Reclaim(_) => {
            let reasons = ranking
                .found_by_reason
                .iter()
                .map(|total| format!("{} {}", total.reason.name, size(&total.sums)));
            let parts =
                Vec::from_iter([format!("{} in all", size(&ranking.found_sums))].into_iter().chain(reasons));
            format!("Candidates to delete (cold is {age}): {}", parts.join(", "))
        }
        Rows::AtDepth { .. } if question.key.as_deref() == Some("age") => {
            opened.summary.months.last()?.clone()
        }
        _ => return None,
    })
}
