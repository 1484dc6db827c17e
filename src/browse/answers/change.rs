//! The old scan's rows for a question, as if each moved directory had had its new path in the old scan too.
//!
//! `dirdiff --moves` reads both scans whole. Here each screen asks the old scan what it asks the new one, and
//! corrects the answer by the moves, once [`Scans::search_for_moves`] has found those in the background.

use std::collections::BTreeMap;

use super::job::{Half, Job};
use super::scans::{Reading, Scans, Side};
use crate::browse::listing::Remark;
use crate::browse::question::Question;
use crate::browse::view::View;
use crate::change::moves::Move;
use crate::cli::Result;
use crate::dirs::path;
use crate::rank::{Row, at_paths};
use crate::text::escape::printable;
use crate::text::units::with_commas;

/// The old scan's rows for the job's question, corrected by the moves. `new` has the new scan's rows.
pub fn old_half(scans: &mut Scans, job: &mut Job, moves: &[Move], new: &Half) -> Result<Half> {
    let question = job.question;
    let directory = &question.directory[..];
    if question.view == View::Files {
        return old_files(scans, question, moves, new);
    }
    let Some(under) = scans.selection.under_in(directory) else { return Ok(Half::default()) };
    if moves.iter().any(|moved| directory.starts_with(&moved.from)) {
        return Ok(Half::default());
    }
    if let Some(moved) = moves.iter().find(|moved| directory.starts_with(&moved.to)) {
        let under = Vec::from_iter(under.iter().map(|dir| old_path(dir, moved)));
        return job.half(scans, Side::Old, &old_path(directory, moved), &under);
    }
    let mut old = job.half(scans, Side::Old, directory, &under)?;
    let mut corrections = BTreeMap::new();
    let mut correct = |name: &[u8], sign: i128, sums: [i128; 3], bytes_on_tape: i128| {
        let correction: &mut Row = corrections.entry(name.to_vec()).or_default();
        for (column, sum) in sums.into_iter().enumerate() {
            correction.sums[column] += sign * sum;
            old.total[column] += sign * sum;
        }
        correction.bytes_on_tape += sign * bytes_on_tape;
    };
    if question.view == View::Directories {
        let children = |moved| children_in(directory, moved);
        let between_rows = moves.iter().filter(|moved| children(moved)[0] != children(moved)[1]);
        let by_old_path = BTreeMap::from_iter(between_rows.map(|moved| (moved.from.clone(), moved)));
        for row in rows_at(scans, question, by_old_path.keys().cloned().collect())? {
            for (child, sign) in children(by_old_path[&row.path]).into_iter().zip([-1, 1]) {
                child.inspect(|child| correct(child, sign, row.sums, row.bytes_on_tape));
            }
        }
    } else {
        for (ends_inside, sign) in [([true, false], -1), ([false, true], 1)] {
            let crossing = moves
                .iter()
                .filter(|moved| children_in(directory, moved).map(|child| child.is_some()) == ends_inside);
            // Each line is compared with every directory of --under, so a few at a time are quicker.
            for under in Vec::from_iter(crossing.map(|moved| moved.from.clone())).chunks(64) {
                let shelf = job.half(scans, Side::Old, b"", under)?.shelf;
                let rows = shelf.slots.iter().map(|&slot| shelf.get(slot));
                rows.for_each(|row| correct(row.name, sign, row.sums, row.bytes_on_tape));
            }
        }
    }
    old.shelf.add(corrections)?;
    Ok(old)
}

/// What the files of the new ranking were in the old scan, and the old total of the directory.
fn old_files(scans: &mut Scans, question: &Question, moves: &[Move], new: &Half) -> Result<Half> {
    let of_total = Question { view: View::Kinds, key: None, limit: usize::MAX, ..question.clone() };
    let total = old_half(scans, &mut Job::new(&of_total, &mut || Ok(())), moves, new)?.total;
    let by_new_path = BTreeMap::from_iter(moves.iter().map(|moved| (&moved.to[..], moved)));
    let names = BTreeMap::from_iter(new.shelf.slots.iter().map(|&slot| new.shelf.name(slot)).map(|name| {
        let whole = [&question.directory[..], name].concat();
        let moved = path::frame_ends(&whole, 0).find_map(|end| by_new_path.get(&whole[..end]));
        (moved.map(|moved| old_path(&whole, moved)).unwrap_or(whole), name)
    }));
    let mut old = Half { total, ..Half::default() };
    for row in rows_at(scans, question, names.keys().cloned().collect())? {
        old.shelf.push(names[&row.path], &row)?;
    }
    Ok(old)
}

/// The old scan's rows at some paths, which are in order.
fn rows_at(scans: &mut Scans, question: &Question, paths: Vec<Vec<u8>>) -> Result<Vec<Row>> {
    let (Some(first), Some(last)) = (paths.first(), paths.last()) else { return Ok(Vec::new()) };
    let shared = path::frame_ends(&first[..path::shared_length(first, last)], 0).last();
    let under = &Vec::from_iter(shared.map(|end| first[..end].to_vec()));
    let reading =
        Reading { under, filters: &question.filters, tags: &["file", "state"], ..Reading::default() };
    scans.read(Side::Old, reading, |opened| at_paths::rows(opened.scan, paths)).map(Option::unwrap_or_default)
}

fn old_path(new_path: &[u8], moved: &Move) -> Vec<u8> {
    [&moved.from, &new_path[moved.to.len()..]].concat()
}

/// The subdirectories of `directory` that a move left and went to.
fn children_in<'m>(directory: &[u8], moved: &'m Move) -> [Option<&'m [u8]>; 2] {
    [&moved.from, &moved.to].map(|end| path::frames(end.strip_prefix(directory)?).next())
}

/// Gives each subdirectory's row a remark on the moves into, out of or within that subdirectory.
pub fn describe_moves(moves: &[Move], directory: &[u8], half: &mut Half) {
    let mut by_child: BTreeMap<&[u8], (usize, &Move)> = BTreeMap::new();
    for moved in moves {
        let [from, to] = children_in(directory, moved);
        for child in from.into_iter().chain(to.filter(|_| to != from)) {
            let (count, largest) = by_child.entry(child).or_insert((0, moved));
            (*count, *largest) = (*count + 1, if moved.kb > largest.kb { moved } else { *largest });
        }
    }
    let shown =
        |end: &[u8]| printable(end.strip_prefix(directory).filter(|rest| !rest.is_empty()).unwrap_or(end));
    for (child, (count, largest)) in by_child {
        let (from, to) = (shown(&largest.from), shown(&largest.to));
        let (label, clause) = match count {
            _ if largest.to == [directory, child].concat() => {
                ("moved".into(), format!("was {from}; the move is no change"))
            }
            1 => ("1 moved".into(), format!("{from} is now {to}")),
            _ => (format!("{} moved", with_commas(count)), format!("the largest: {from} is now {to}")),
        };
        half.remarks.insert(child.into(), Remark { label, clauses: vec![clause], is_grave: false });
    }
    if let Some(moved) = moves.iter().find(|moved| directory.starts_with(&moved.to)) {
        half.caption = Some(format!("This was {}", printable(&old_path(directory, moved))));
    }
}
