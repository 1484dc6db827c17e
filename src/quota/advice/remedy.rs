//! What would bring an owner back to the goal, and what to do if nothing would.

use super::{amount_in_words, position};
use crate::dirs::Column;
use crate::quota::shortlist::{self, GOAL_PERCENT, Shortlist, Suggestion};
use crate::quota::{Allowance, Assessment, Standing};
use crate::text::calendar::Month;
use crate::text::escape::printable;
use crate::text::units::{human_size, with_commas};

/// The advice on space, or on files.
pub struct Remedy {
    /// How much must go, and what the list is.
    pub opening: String,
    /// The suggestions by reason, the safest first. There is no group if nothing was found.
    pub groups: Vec<Group>,
    /// Paragraphs on what the list would achieve, and on what else to do.
    pub closing: Vec<String>,
}

/// The suggestions that have one reason.
pub struct Group {
    pub explanation: String,
    pub items: Vec<Item>,
}

pub struct Item {
    /// What deleting the path frees, such as `1.2 TiB` or `40,000 files`.
    pub amount: String,
    pub path: String,
    /// Short clauses, such as `last used in 2019-03`.
    pub remarks: Vec<String>,
}

pub fn all(standing: &Standing, assessment: &Assessment) -> Vec<Remedy> {
    let remedy = |(column, allowance): (Column, &Allowance)| {
        let needed = shortlist::excess(allowance).filter(|&excess| excess > 0)?;
        let (used, limit) = allowance.load()?;
        let need = Need { column, needed, used, limit };
        Some(match (standing.reclaimable, standing.shortlists.get(column), &assessment.scan) {
            (Some(_), Some(list), Some(scan)) => need.remedy(list, scan.first_newer),
            _ => Remedy { opening: need.goal(), groups: Vec::new(), closing: Vec::new() },
        })
    };
    position::fullest_first(&standing.quota).into_iter().filter_map(remedy).collect()
}

/// How far one allowance is over the goal.
struct Need {
    column: Column,
    needed: u128,
    used: u128,
    limit: u128,
}

impl Need {
    fn show(&self, amount: u128) -> String {
        amount_in_words(self.column, amount)
    }

    fn percent_after(&self, freed: u128) -> u128 {
        self.used.saturating_sub(freed) * 100 / self.limit
    }

    fn goal(&self) -> String {
        let verb = if self.column == Column::Files { "remove" } else { "free" };
        format!("To get down to {GOAL_PERCENT}%, {verb} {}.", self.show(self.needed))
    }

    fn remedy(&self, list: &Shortlist, first_newer: Month) -> Remedy {
        let reclaimable = list.with_shared.max(list.total);
        let chosen = list.choose(self.needed);
        let freed = shortlist::sum(&chosen);
        let (listed, percent) = (self.show(freed), self.percent_after(freed));
        let (about_list, mut closing) = if chosen.is_empty() {
            let found = if reclaimable == 0 { "nothing" } else { "no folder of yours alone" };
            let text = format!(
                "The scan found {found} that would help and is easy to part with, such as a cache, \
                 or a folder unused since before {first_newer}."
            );
            (text, Vec::new())
        } else if freed >= self.needed {
            let text =
                if chosen.len() == 1 { "This would do it:" } else { "These would do it, the safest first:" };
            (text.into(), vec![format!("That frees {listed}, and leaves you at {percent}%.")])
        } else {
            let mut outcome = format!("That frees {listed}, and leaves you at {percent}%.");
            if list.count > chosen.len() {
                outcome += &format!(
                    " With {} more like these, all smaller, it would be {}, and {}%. Your storage admins can list them.",
                    with_commas(list.count - chosen.len()),
                    self.show(list.total),
                    self.percent_after(list.total)
                );
            }
            let text = match (list.total >= self.needed, chosen.len()) {
                (true, _) => "That takes many small steps. These are the largest, the safest first:",
                (false, 1) => "What the scan found is not enough for that, but this would help:",
                (false, _) => {
                    "All that the scan found is not enough for that. These would help most, the safest first:"
                }
            };
            (text.into(), vec![outcome])
        };
        if list.total < self.needed {
            closing.extend((reclaimable > list.total).then(|| self.about_shared(reclaimable - list.total)));
            closing.extend(
                (reclaimable < self.needed)
                    .then(|| self.about_rest(self.needed - reclaimable, reclaimable > 0)),
            );
        }
        let groups = chosen.chunk_by(|a, b| a.reason.name == b.reason.name).map(|rows| self.group(rows));
        Remedy { opening: format!("{} {about_list}", self.goal()), groups: groups.collect(), closing }
    }

    fn about_shared(&self, amount: u128) -> String {
        format!(
            "You also have {} that could go, in folders that hold other people's files too. \
             Those are not named here, and your storage admins can list your files in them.",
            self.show(amount)
        )
    }

    fn about_rest(&self, missing: u128, found_any: bool) -> String {
        let amount = if found_any { format!("The other {}", self.show(missing)) } else { "The room".into() };
        let step = match self.column {
            Column::Files => "Pack folders of many small files into one archive each, as tar or zip do,",
            _ => "Move finished work to an archive or compress it,",
        };
        format!(
            "{amount} must come from data that only you can judge. {step} or ask your storage admins for a higher limit."
        )
    }

    fn group(&self, rows: &[&Suggestion]) -> Group {
        let reason = rows[0].reason;
        let mut explanation = reason.explanation.to_owned();
        if reason.is_often_linked {
            explanation += " Files that are also linked from elsewhere free nothing, so you may gain less than is shown.";
        }
        let item = |row: &&Suggestion| {
            let last_use = row.last_used.map(|month| format!("last used in {month}"));
            let tape = (row.bytes_on_tape > 0).then(|| {
                format!(
                    "also has {} on tape: deleting loses that too, and frees no disk",
                    human_size(row.bytes_on_tape as f64)
                )
            });
            Item {
                amount: self.show(row.amount),
                path: printable(&row.path),
                remarks: last_use.into_iter().chain(tape).collect(),
            }
        };
        Group { explanation, items: rows.iter().map(item).collect() }
    }
}
