//! What would bring an owner back to the goal, and what to do if nothing would.

use super::{Group, Item, Section, amount_in_words, position};
use crate::dirs::Column;
use crate::quota::growth::Gain;
use crate::quota::savings::{self, GOAL_PERCENT, Shortlist, Suggestion};
use crate::quota::standing::ScanFacts;
use crate::quota::{Allowance, Assessment, Standing};
use crate::text::escape::printable;
use crate::text::units::{human_size, with_commas};

/// A remedy is worth a mention if it frees one part in this many of what is needed.
const LEAST_PARTS: u128 = 100;

/// The advice on space and on files, where those are over the goal. The fuller comes first.
pub fn all(standing: &Standing, assessment: &Assessment) -> Vec<Section> {
    let remedy = |(column, allowance): (Column, &Allowance)| {
        let needed = savings::excess(allowance).filter(|&excess| excess > 0)?;
        let (used, limit) = allowance.load()?;
        let premigrated = Some(standing.kb_premigrated.unsigned_abs())
            .filter(|&kb| column == Column::Kb && kb * LEAST_PARTS >= needed)
            .unwrap_or(0);
        let added = standing
            .growth
            .as_ref()
            .map_or(0, |growth| growth.amount(Gain::of(column)).max(0).unsigned_abs());
        let need = Shortfall { column, needed, used, limit, premigrated, added };
        let list = standing
            .savings
            .as_ref()
            .and_then(|all| Some((all.shortlists[column as usize].as_ref()?, all.total)));
        Some(match (list, &assessment.scan) {
            (Some((list, total)), Some(scan)) => need.remedy(list, column.of(&total).unsigned_abs(), scan),
            _ => Section { opening: need.goal(), groups: Vec::new(), closing: Vec::new() },
        })
    };
    position::fullest_first(&standing.quota).into_iter().filter_map(remedy).collect()
}

/// How far one allowance is over the goal.
struct Shortfall {
    column: Column,
    needed: u128,
    used: u128,
    limit: u128,
    /// What is on tape too, and could leave the disk without any loss.
    premigrated: u128,
    /// What it has grown by since the earlier scan.
    added: u128,
}

impl Shortfall {
    fn show(&self, amount: u128) -> String {
        amount_in_words(self.column, amount)
    }

    fn percent_after(&self, freed: u128) -> u128 {
        self.used.saturating_sub(freed) * 100 / self.limit
    }

    fn goal(&self) -> String {
        let verb = if self.column == Column::Files { "remove" } else { "free" };
        let goal = format!("To get down to {GOAL_PERCENT}%, {verb} {}.", self.show(self.needed));
        if self.premigrated == 0 {
            return goal;
        }
        format!(
            "{goal} Of your data, {} is on tape as well as on disk. Migrating it again frees the disk and loses nothing, \
             and would leave you at {}%. Your storage admins can do that.",
            self.show(self.premigrated),
            self.percent_after(self.premigrated)
        )
    }

    /// `reclaimable` also counts what lies in shared directories, which `list` lacks.
    fn remedy(&self, list: &Shortlist, reclaimable: u128, scan: &ScanFacts) -> Section {
        // Nobody is asked to delete while there is a way that loses nothing.
        if self.premigrated >= self.needed {
            return Section { opening: self.goal(), groups: Vec::new(), closing: Vec::new() };
        }
        let (found, reclaimable) = match reclaimable {
            0 => ("nothing", 0),
            _ if reclaimable * LEAST_PARTS < self.needed => ("hardly anything", 0),
            _ => ("no folder of yours alone", reclaimable),
        };
        let chosen = if reclaimable == 0 { Vec::new() } else { list.choose(self.needed) };
        let freed = savings::sum(&chosen);
        let (listed, percent) = (self.show(freed), self.percent_after(freed));
        let (about_list, mut closing) = if chosen.is_empty() {
            let text = format!(
                "The scan found {found} that would help and is easy to part with, such as a cache, \
                 or a folder {} since before {}.",
                scan.lines.idle_word(),
                scan.first_newer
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
            // What could be deleted and what could be migrated may be the same data.
            let found = reclaimable.max(self.premigrated);
            closing.extend((found < self.needed).then(|| self.about_rest(self.needed - found, found > 0)));
        }
        let groups =
            chosen.chunk_by(|a, b| a.reason.name == b.reason.name).map(|rows| self.group(rows, scan));
        let turn = if self.premigrated > 0 { " As for deleting:" } else { "" };
        Section { opening: format!("{}{turn} {about_list}", self.goal()), groups: groups.collect(), closing }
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
        let start =
            if self.added >= missing { " Start with what is new: it alone would be enough." } else { "" };
        format!(
            "{amount} must come from data that only you can judge.{start} {step} or ask your storage admins for a higher limit."
        )
    }

    fn group(&self, rows: &[&Suggestion], scan: &ScanFacts) -> Group {
        let reason = rows[0].reason;
        let mut explanation = reason.explanation.to_owned();
        if reason.is_often_linked {
            explanation += " Files that are also linked from elsewhere free nothing, so you may gain less than is shown.";
        }
        let item = |row: &&Suggestion| {
            let verb = if scan.lines.lacks_access_times() { "changed" } else { "used" };
            let last_use = row.last_used.map(|month| format!("last {verb} in {month}"));
            let [on_tape_only, on_both] = [row.share.bytes_on_tape, row.share.kb_premigrated * 1024]
                .map(|bytes| (bytes > 0).then(|| human_size(bytes as f64)));
            let tape = [
                on_tape_only.map(|size| {
                    format!("also has {size} on tape: deleting loses that too, and frees no disk")
                }),
                on_both.map(|size| format!("{size} of it is on tape too: migrating it loses nothing")),
            ];
            Item {
                amount: self.show(row.amount),
                path: printable(&row.path),
                remarks: last_use.into_iter().chain(tape.into_iter().flatten()).collect(),
            }
        };
        Group { explanation, items: rows.iter().map(item).collect() }
    }
}
