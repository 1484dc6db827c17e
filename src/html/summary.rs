//! The figures at the top of a page, which are also its row in the index.

use super::extract::{ColdTotal, Totals, add_totals};
use super::facts::Facts;
use super::fate::{self, Fate};
use super::model::{Model, TOP};
use super::vocabulary::{Facet, IDLE_AGES};

/// The sums of a whole page.
#[derive(Default)]
pub struct Summary {
    pub totals: Totals,
    pub kb_by_age: [u128; 6],
    pub bytes_on_tape: u128,
    old_bytes_on_tape: u128,
    pub cold: ColdTotal,
}

impl Summary {
    pub fn of(model: &Model) -> Summary {
        let ages = model.shares(TOP, Facet::Age);
        Summary {
            totals: model.nodes[TOP].totals,
            kb_by_age: std::array::from_fn(|age| ages[age][0]),
            bytes_on_tape: model.nodes[TOP].on_tape[0],
            old_bytes_on_tape: model.nodes[TOP].on_tape[1],
            cold: model.cold,
        }
    }

    pub fn add(&mut self, more: &Summary) {
        add_totals(&mut self.totals, &more.totals);
        self.kb_by_age.iter_mut().zip(more.kb_by_age).for_each(|(sum, more)| *sum += more);
        self.bytes_on_tape += more.bytes_on_tape;
        self.old_bytes_on_tape += more.old_bytes_on_tape;
        self.cold.add(more.cold);
    }

    /// "recalled" or "migrated", if that is all the change.
    pub fn change_of_state(&self, facts: &Facts) -> Option<&'static str> {
        let fate = Fate::on_tape(&self.totals, [self.bytes_on_tape, self.old_bytes_on_tape])?;
        facts.compares_states().then(|| fate::words(facts)[fate as usize])
    }

    /// What has not been used for a year.
    pub fn idle_kb(&self) -> u128 {
        IDLE_AGES.iter().map(|&age| self.kb_by_age[usize::from(age)]).sum()
    }
}
