//! The rows that one scan gives for each view.

use std::collections::HashMap;

use super::scans::{Opened, Reading, Scans, Side};
use crate::browse::listing::Remark;
use crate::browse::question::Question;
use crate::browse::shelf::Shelf;
use crate::browse::view::View;
use crate::cli::Result;
use crate::dirs::{Column, path};
use crate::rank::caveats::Caveats;
use crate::rank::formats::{Meaning, counted};
use crate::rank::{self, ColdRows, Query, Ranking, Rows, Totals, cold, contents, reclaim};
use crate::scan::Summary;
use crate::text::calendar::Month;
use crate::text::units::{format_age, human_size, with_commas};

const DETAILS: &[&str] = &["state", "type", "uid", "used", "user"];
const DETAILS_AND_FILES: &[&str] = &["file", "state", "type", "uid", "used", "user"];
/// A directory with more rows than this is large. Its draft would take nearly as long as the whole table.
const MANY_ROWS: usize = 20_000;

/// The rows that one scan gives. With `--before`, a table is made of two halves, the new and the old.
#[derive(Default)]
pub struct Half {
    pub shelf: Shelf,
    pub total: Totals,
    pub remarks: HashMap<Vec<u8>, Remark>,
    pub caption: Option<String>,
    pub has_more: bool,
}

/// A question, and how thoroughly it is answered.
pub struct Job<'a> {
    pub question: &'a Question,
    pub is_draft: bool,
    /// Called once a directory reaches [`MANY_ROWS`] rows. An error from it stops the reading.
    pub on_many_rows: &'a mut dyn FnMut() -> Result<()>,
}

impl<'a> Job<'a> {
    pub fn new(question: &'a Question, on_many_rows: &'a mut dyn FnMut() -> Result<()>) -> Self {
        Job { question, is_draft: false, on_many_rows }
    }

    /// The rows of the part of `directory` that is within `under`.
    pub fn half(
        &mut self,
        scans: &mut Scans,
        side: Side,
        directory: &[u8],
        under: &[Vec<u8>],
    ) -> Result<Half> {
        let question = self.question;
        let reading = Reading { under, filters: &question.filters, tags: DETAILS, ..Reading::default() };
        let reading = match question.view {
            View::Directories => Reading {
                depth: Some(path::frames(directory).count()),
                tags: if self.is_draft { &["file"] } else { DETAILS_AND_FILES },
                ..reading
            },
            View::Owners | View::Ages | View::Kinds => Reading {
                key: question.key.as_deref(),
                depth: Some(0),
                tags: match question.view {
                    View::Owners => &["state", "type", "used"],
                    _ => &["state"],
                },
                ..reading
            },
            View::Places => reading,
            View::Files => Reading { tags: DETAILS_AND_FILES, ..reading },
            View::Cold => Reading { keeps_left_out_lines: true, ..reading },
            View::Reclaim => Reading { keeps_left_out_lines: true, tags: reclaim::TAGS, ..reading },
        };
        // Only what the user named with --under can vouch for an older scan's top.
        let has_under = !scans.selection.under.is_empty();
        let half = scans.read(side, reading, |opened| match question.view {
            View::Directories => self.contents(opened, directory),
            view => {
                if view.has_age_limit() {
                    let check = if view == View::Cold { cold::check } else { reclaim::check };
                    check(&Summary { has_under, ..opened.summary.clone() }, opened.report)?;
                }
                ranked(question, opened, directory)
            }
        });
        half.map(Option::unwrap_or_default)
    }

    fn contents(&mut self, opened: Opened, directory: &[u8]) -> Result<Half> {
        let (mut half, is_diff) = (Half::default(), Meaning::of(opened.summary) != Meaning::Amounts);
        contents::list(opened.scan, directory, self.question.value, is_diff, &mut |row| {
            half.total = std::array::from_fn(|column| half.total[column] + row.sums[column]);
            half.shelf.push(&row.path[directory.len()..], &row)?;
            if half.shelf.slots.len() == MANY_ROWS { (self.on_many_rows)() } else { Ok(()) }
        })?;
        Ok(half)
    }
}

fn ranked(question: &Question, opened: Opened, directory: &[u8]) -> Result<Half> {
    let Opened { scan, summary, options, .. } = opened;
    let rows = match question.view {
        View::Directories | View::Owners | View::Ages | View::Kinds => {
            Rows::AtDepth { depth: 0, skips_unchanged: Meaning::of(summary) != Meaning::Amounts }
        }
        View::Places => Rows::Places,
        View::Files => Rows::Files,
        View::Cold => Rows::Cold(ColdRows {
            first_newer: Month::first_newer(question.age.unwrap_or_default(), summary.now),
            scope: cold::Scope::of(summary, options),
            depth: None,
        }),
        View::Reclaim => {
            Rows::Reclaim(reclaim::Rules::new(question.age.unwrap_or_default(), summary, options))
        }
    };
    let query = Query { rows, value: question.value, limit: question.limit };
    let (ranking, caveats) = (rank::rank(scan, &query)?, Caveats::of(&query, summary, options));
    let mut half = Half {
        total: ranking.total(),
        // A higher limit would give other places, and not just more, so that view is never extended.
        has_more: ranking.rows.len() == question.limit && question.view != View::Places,
        caption: caption(question, &query, &ranking, &opened),
        ..Half::default()
    };
    for row in &ranking.rows {
        let name = if question.view.is_grouping() {
            &row.path
        } else {
            row.path.strip_prefix(directory).unwrap_or(&row.path)
        };
        half.shelf.push(name, row)?;
        let mut remark = Remark::default();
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
        half.remarks.extend(
            (!remark.clauses.is_empty() || !remark.label.is_empty()).then(|| (name.to_vec(), remark)),
        );
    }
    Ok(half)
}

fn caption(question: &Question, query: &Query, ranking: &Ranking, opened: &Opened) -> Option<String> {
    let size = |sums: &Totals| match question.value {
        Column::Bytes => format!("{} apparent", human_size(Column::Bytes.of(sums) as f64)),
        _ => human_size(Column::Kb.of(sums) as f64 * 1024.0),
    };
    let (shown, age) = (with_commas(ranking.rows.len()), question.age.map(format_age).unwrap_or_default());
    Some(match &query.rows {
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
            Some(least) => format!("The files of {} or more, at any depth", human_size(least as f64)),
            None => "The large files that the scan names, at any depth".into(),
        },
        Rows::Cold(ColdRows { first_newer, .. }) => {
            let (total, count) = (size(&ranking.found_sums), counted(ranking.found as i128, "subtree"));
            format!("Unused for {age} (since before {first_newer}): {total} in {count}")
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
