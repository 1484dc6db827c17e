//! What a scan has of each quota, and which owners it has. Of a packed scan this takes only summaries.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::holders::{Holders, as_tag_value, owner_tags};
use super::{Kind, Quota, Quotas, model};
use crate::cli::Result;
use crate::dirs::{Column, LineTags, Sums, Totals, add_to, tags, widened};
use crate::scan::Scan;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// What a scan has of one quota.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Holding {
    pub sums: Totals,
    /// The space of the files that are on tape too.
    pub kb_premigrated: i128,
    pub has_data_on_tape_only: bool,
}

pub struct Balance {
    /// The wanted quotas, under the names that the scan has for them.
    pub quotas: Vec<Quota>,
    /// One for each quota. It is `None` if the scan has no line of that owner.
    pub holdings: Vec<Option<Holding>>,
    /// The owners in the scan that a wanted quota names, as tag values.
    pub found: BTreeSet<(Kind, Vec<u8>)>,
    /// Those that have no row, for each kind that has rows.
    pub unlisted: BTreeSet<(Kind, Vec<u8>)>,
}

impl Balance {
    pub fn of(scan: &Scan, quotas: &Quotas) -> Result<Balance> {
        let balance = Balance::by_names(scan, quotas.wanted.clone(), &quotas.unwanted)?;
        match balance.in_other_letter_case().filter(|_| quotas.is_kept_table) {
            Some(respelled) => Balance::by_names(scan, respelled, &quotas.unwanted),
            None => Ok(balance),
        }
    }

    fn by_names(scan: &Scan, quotas: Vec<Quota>, unwanted: &[Quota]) -> Result<Balance> {
        let (holders, holdings) = (Holders::new(&quotas), vec![None; quotas.len()]);
        let UsageAdder { holdings, owners, .. } =
            scan.walk(UsageAdder { holders, holdings, owners: Default::default() })?;
        let values = |quotas: &[Quota]| -> HashSet<_> {
            quotas
                .iter()
                .flat_map(|quota| quota.raw_names().map(|name| (quota.kind, as_tag_value(&name))))
                .collect()
        };
        let (wanted, unwanted, mut found, mut unlisted) =
            (values(&quotas), values(unwanted), BTreeSet::new(), BTreeSet::new());
        let listed_kinds = HashSet::<_>::from_iter(wanted.iter().chain(&unwanted).map(|value| value.0));
        for ((_, kind), owners) in
            Kind::CHOICES.into_iter().zip(owners).filter(|((_, kind), _)| listed_kinds.contains(kind))
        {
            for (name, numbers) in owners {
                let is_in = |listed: &HashSet<_>| {
                    numbers.iter().chain([&name]).any(|value| listed.contains(&(kind, value.clone())))
                };
                if is_in(&wanted) {
                    found.insert((kind, name));
                } else if !is_in(&unwanted) {
                    unlisted.insert((kind, name));
                }
            }
        }
        Ok(Balance { quotas, holdings, found, unlisted })
    }

    /// A person may have typed a name in another letter case. If the scan lacks a name, and just one other fits it,
    /// this gives the quotas with that one in its place.
    fn in_other_letter_case(&self) -> Option<Vec<Quota>> {
        let mut by_lower_case = HashMap::<_, Vec<_>>::new();
        for (kind, value) in &self.unlisted {
            let name = model::spelled(&tags::unescaped(value));
            by_lower_case.entry((*kind, name.to_ascii_lowercase())).or_default().push(name);
        }
        let mut quotas = self.quotas.clone();
        for (quota, _) in quotas.iter_mut().zip(&self.holdings).filter(|(_, holding)| holding.is_none()) {
            if let Some([name]) =
                by_lower_case.get(&(quota.kind, quota.name.to_ascii_lowercase())).map(Vec::as_slice)
            {
                quota.name.clone_from(name);
            }
        }
        (quotas != self.quotas).then_some(quotas)
    }
}

struct UsageAdder<'h> {
    holders: Holders<'h>,
    holdings: Vec<Option<Holding>>,
    /// For each kind, every name in the scan, or else number, with the numbers that go with it.
    owners: [HashMap<Vec<u8>, Vec<Vec<u8>>>; 3],
}

impl Visitor for UsageAdder<'_> {
    type State = ();

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        if self.holders.has_path_beneath(subtree.path) { Plan::Enter } else { Plan::Summary }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        self.plan(group)
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        self.holders.enter(directory);
        Ok(())
    }

    fn line(&mut self, _: &mut (), sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let line = LineTags::parse(line_tags);
        for (kind, [name, number]) in owner_tags(&line).filter(|_| !line.is_left_out) {
            let Some(name) = name.or(number).filter(|name| !name.is_empty()) else { continue };
            let numbers = self.owners[kind as usize].entry_ref(name).or_default();
            numbers
                .extend(number.filter(|&number| !numbers.iter().any(|known| known == number)).map(Vec::from));
        }
        for &account in self.holders.of_line(&line) {
            let holding = self.holdings[account].get_or_insert_default();
            add_to(&mut holding.sums, &widened(sums));
            holding.kb_premigrated += if line.is_premigrated() { Column::Kb.of(sums).into() } else { 0 };
            holding.has_data_on_tape_only |= line.is_on_tape_only();
        }
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, _: (), _: Option<&mut ()>) -> Result<()> {
        self.holders.leave(directory);
        Ok(())
    }
}
