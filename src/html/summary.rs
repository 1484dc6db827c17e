//! The figures at the top of a page, which are also its row in the index.

use crate::breakdown::extract::PairTotals;
use crate::breakdown::importance::ColdTotal;
use crate::breakdown::model::{Model, TOP};
use crate::breakdown::vocabulary::IDLE_AGES;
use crate::dirs::add_to;

/// The sums of a whole page.
#[derive(Default)]
pub struct PageSummary {
    pub totals: PairTotals,
    pub kb_by_age: [u128; 6],
    pub bytes_on_tape: u128,
    pub cold: ColdTotal,
}

impl PageSummary {
    pub fn of(model: &Model) -> PageSummary {
        PageSummary {
            totals: model.nodes[TOP].totals,
            kb_by_age: model.kb_by_age,
            bytes_on_tape: model.nodes[TOP].on_tape,
            cold: model.cold,
        }
    }

    pub fn add(&mut self, more: &PageSummary) {
        add_to(&mut self.totals, &more.totals);
        add_to(&mut self.kb_by_age, &more.kb_by_age);
        self.bytes_on_tape += more.bytes_on_tape;
        self.cold.add(more.cold);
    }

    /// What has not been used for a year.
    pub fn idle_kb(&self) -> u128 {
        IDLE_AGES.iter().map(|&age| self.kb_by_age[usize::from(age)]).sum()
    }
}
