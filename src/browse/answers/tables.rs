//! The table that answers a question: the new scan's rows, and beside them what tells their change.

use super::rows::RowsInquiry;
use super::scans::{ScanRole, Scans};
use crate::browse::remarks;
use crate::browse::shelf::Figures;
use crate::browse::table::RowTable;
use crate::browse::view::View;
use crate::change::Moves;
use crate::cli::{Error, Result};
use crate::dirs::Column;
use crate::dirs::scan_line::{BEFORE, PRUNED};
use crate::rank::caveats::Caveats;
use crate::rank::{Query, Rows};
use crate::select::{KeptTags, ReadOptions};

pub fn make(mut inquiry: RowsInquiry, scans: &mut Scans) -> Result<RowTable> {
    scans.messages.clear();
    let question = inquiry.question;
    let baseline = if question.is_compared { ScanRole::Diff } else { ScanRole::Old };
    let (mut new, other) = if question.ranks_change {
        let change = inquiry.rows(scans, ScanRole::Diff)?;
        let new = inquiry.rows_named_in(&change, scans, ScanRole::New)?;
        (RowTable { remarks: change.remarks.clone(), caption: change.caption.clone(), ..new }, Some(change))
    } else {
        let new = inquiry.rows(scans, ScanRole::New)?;
        let other = (scans.old_summary().is_some() && question.view.shows_change()).then(|| {
            match question.view.is_ranking() {
                true => inquiry.rows_named_in(&new, scans, baseline),
                false => inquiry.rows(scans, baseline),
            }
        });
        let other = match other.transpose() {
            // The old scan may lack a tag, and the new one's figures are of use without it.
            Err(Error::Failed(why)) => {
                scans.messages.push(format!("warning: the old scan cannot be compared here: {why}"));
                None
            }
            outcome => outcome?,
        };
        (new, other)
    };
    let own_moves = Moves::new(scans.summary().moves.clone());
    let moves = scans.compared.get().filter(|_| question.is_compared).map_or(&own_moves, |it| &it.moves);
    if question.view == View::Directories {
        let mut on_moves = remarks::on_moves(moves, &question.directory);
        new.remarks.extend(on_moves.clone());
        // A diff has no line for what has only moved.
        if scans.old_summary().is_none() && !scans.leaves_lines_out(&question.filters) {
            new.shelf.iter().for_each(|row| drop(on_moves.remove(row.name)));
            on_moves.keys().try_for_each(|name| new.shelf.push(Figures { name, ..Figures::default() }))?;
        }
        new.caption = new.caption.or(remarks::on_moved_directory(moves, &question.directory));
    }
    new.total_tape = other.as_ref().unwrap_or(&new).total_tape;
    new.total_before = other.as_ref().map(|other| match baseline {
        ScanRole::Diff => std::array::from_fn(|column| new.total[column] - other.total[column]),
        _ => other.total,
    });
    let mut table = new.paired_with(other.unwrap_or_default().shelf, question.is_compared);
    (table.is_draft, table.messages) = (inquiry.is_draft, std::mem::take(&mut scans.messages));
    if let Some(old) = scans.old_summary() {
        let mut both = scans.summary().clone();
        old.input_scan_lines.iter().for_each(|line| both.input_scan_lines.add(line));
        both.input_scan_lines.update(|line| line.set(BEFORE, b""));
        let of_files = Query { rows: Rows::Files, value: Column::Kb, limit: 0 };
        table.file_caveats = Some(Caveats::of(&of_files, &both, &ReadOptions::keeping(KeptTags::AsChosen)));
        let selects_by_tag = |(flag, _): &(String, _)| ["--where", "--older", "--newer"].contains(&&flag[..]);
        table.tells_what_is_new = !scans.selection.flags_with(&question.filters).iter().any(selects_by_tag)
            && !both.input_scan_lines.has(PRUNED);
    }
    Ok(table)
}
