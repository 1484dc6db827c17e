//! Reduces the breakdown of a small directory to the little that its outline needs.

use super::extract::TAPE;
use super::model::{BreakdownCell, sum_cells};
use super::tops::majority;
use super::vocabulary::{Facet, MIGRATED};

/// The values of the page that an outline refers to.
#[derive(Clone, Copy)]
pub struct CellReducer {
    pub regular_kinds: u32,
    /// The owner of a cell in which nobody has the most by every measure.
    pub several_owners: u32,
}

impl CellReducer {
    /// At most two cells with the same totals and last use: one for what is on tape only, and one for the rest.
    pub fn reduce(&self, cells: Vec<BreakdownCell>) -> Vec<BreakdownCell> {
        let (on_tape, others): (Vec<_>, Vec<_>) = cells.into_iter().partition(BreakdownCell::is_on_tape);
        [(others, 0), (on_tape, MIGRATED)]
            .iter()
            .filter_map(|(cells, state)| self.sum(cells, *state))
            .collect()
    }

    fn sum(&self, cells: &[BreakdownCell], state: u8) -> Option<BreakdownCell> {
        let last_use = cells.iter().map(|cell| cell.last_use(self.regular_kinds)).max()?;
        // Of the kind, only whether there are regular files is kept. The first kind stands for them all.
        let kinds = cells.iter().map(|cell| cell.values[Facet::Kind as usize]);
        let kind = if last_use.has_files() { 0 } else { kinds.max()?.max(self.regular_kinds) };
        let totals = sum_cells(cells);
        let mut leaders = (0..TAPE).filter(|&column| totals[column] > 0).map(|column| {
            majority(cells.iter().map(|cell| (cell.values[Facet::Owner as usize], cell.totals[column])))
        });
        let leader = leaders.next().flatten().filter(|&first| leaders.all(|leader| leader == Some(first)));
        let values = [leader.unwrap_or(self.several_owners), 0, kind, state.into()];
        Some(BreakdownCell { values, used: last_use.month(), totals })
    }
}
