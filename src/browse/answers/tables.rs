//! The table that answers a question: the new scan's rows, beside the old scan's if there is one.

use super::change;
use super::job::{Half, Job};
use super::scans::{Scans, Side};
use crate::browse::listing::Table;
use crate::browse::question::Question;
use crate::browse::view::View;
use crate::cli::{Error, Result};
use crate::dirs::Column;
use crate::dirs::scan_line::{BEFORE, PRUNED};
use crate::rank::caveats::Caveats;
use crate::rank::{Query, Rows};
use crate::select::{KeptTags, ReadOptions};

pub fn make(
    scans: &mut Scans,
    question: &Question,
    on_many_rows: &mut dyn FnMut() -> Result<()>,
) -> Result<Table> {
    run(Job::new(question, on_many_rows), scans)
}

/// The table without owners, last use and states. It fails if the rows are many.
pub fn draft(scans: &mut Scans, question: &Question) -> Result<Table> {
    run(Job { question, is_draft: true, on_many_rows: &mut || Err(Error::Done) }, scans)
}

fn run(mut job: Job, scans: &mut Scans) -> Result<Table> {
    scans.messages.clear();
    let directory = &job.question.directory;
    let under = scans.selection.under_in(directory);
    let mut new = under.map_or(Ok(Half::default()), |under| job.half(scans, Side::New, directory, &under))?;
    let moves =
        scans.moves.get().filter(|_| job.question.knows_moves).unwrap_or(&scans.summary().moves).clone();
    if job.question.view == View::Directories {
        change::describe_moves(&moves, directory, &mut new);
    }
    let compares = scans.old_summary().is_some() && job.question.view.shows_change();
    let old = match compares.then(|| change::old_half(scans, &mut job, &moves, &new)).transpose() {
        // The old scan may lack a tag, and the new one's figures are of use without it.
        Err(Error::Failed(why)) => {
            scans.messages.push(format!("warning: the old scan cannot be compared here: {why}"));
            None
        }
        outcome => outcome?,
    };
    let total_before = old.as_ref().map(|old| old.total);
    let mut table = Table::new([new.shelf, old.unwrap_or_default().shelf]);
    (table.total, table.total_before, table.is_draft) = (new.total, total_before, job.is_draft);
    (table.remarks, table.caption, table.has_more) = (new.remarks, new.caption, new.has_more);
    table.messages = std::mem::take(&mut scans.messages);
    if let Some(old) = scans.old_summary() {
        let mut both = scans.summary().clone();
        old.input_scan_lines.iter().for_each(|line| both.input_scan_lines.add(line));
        both.input_scan_lines.update(|line| line.set(BEFORE, b""));
        let of_files = Query { rows: Rows::Files, value: Column::Kb, limit: 0 };
        table.file_caveats = Some(Caveats::of(&of_files, &both, &ReadOptions::keeping(KeptTags::AsChosen)));
        table.tells_what_is_new = job.question.filters.is_empty()
            && !scans
                .selection
                .flags
                .iter()
                .any(|(flag, _)| ["--where", "--older", "--newer"].contains(&&flag[..]))
            && !both.input_scan_lines.has(PRUNED);
    }
    Ok(table)
}
