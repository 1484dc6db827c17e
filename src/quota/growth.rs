//! How much each owner has gained between two scans, and where.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::Quota;
use super::holders::Holders;
use crate::change::Change;
use crate::change::tape::TapeChange;
use crate::cli::Result;
use crate::dirs::{Column, LineTags, Sums, Totals, add_to, insert_in_order, tags};
use crate::visit::walk::{Directory, Visitor};

/// A place is named if it has one part in this many of the owner's gain.
const LEAST_PARTS: i128 = 10;
const MOST_PLACES: usize = 5;

/// A way in which an owner can gain.
#[derive(Clone, Copy)]
pub enum Gain {
    /// KiB that were written, less those that are no longer here.
    Space,
    Files,
    /// KiB that came back from tape.
    Recalled,
}

impl Gain {
    /// What counts against a limit on this column.
    pub fn of(column: Column) -> Gain {
        if column == Column::Files { Gain::Files } else { Gain::Space }
    }
}

/// One owner's change between two scans.
#[derive(Clone, Default)]
pub struct Growth {
    /// In the order of [`Gain`].
    gains: Totals,
    pub tape: TapeChange,
    /// What came into the directory of a quota on a path, less what left it.
    pub moved_kb: i128,
    /// For each gain, the largest first: named files, and directories less the places inside them.
    pub places: [Vec<(Reverse<i128>, Vec<u8>)>; 3],
}

impl Growth {
    /// One for each quota.
    pub fn of_all(change: &Change, quotas: &[Quota]) -> Result<Vec<Growth>> {
        let search = |least| {
            let (holders, growths) = (Holders::new(quotas), vec![Growth::default(); quotas.len()]);
            change.lines.walk(GrowthSearch { holders, least, growths })
        };
        // The first walk gives the totals, by which the second tells what is worth naming.
        let totals = search(vec![[i128::MAX; 3]; quotas.len()])?.growths;
        let least = |gain: i128| if gain > 0 { (gain / LEAST_PARTS).max(1) } else { i128::MAX };
        let GrowthSearch { holders, growths, .. } =
            search(totals.iter().map(|growth| growth.gains.map(least)).collect())?;
        let moved = holders.moved(&change.moves, quotas.len());
        Ok(growths
            .into_iter()
            .zip(moved)
            .map(|(growth, [moved_kb, _])| Growth { moved_kb, ..growth })
            .collect())
    }

    pub fn amount(&self, gain: Gain) -> i128 {
        self.gains[gain as usize]
    }

    /// The change of the space on disk, in KiB.
    pub fn change_kb(&self) -> i128 {
        self.amount(Gain::Space) + self.tape.net_kb() + self.moved_kb
    }
}

/// Goes up from the files, and names each file or directory that has enough of a gain which is not named yet.
struct GrowthSearch<'h> {
    holders: Holders<'h>,
    least: Vec<Totals>,
    growths: Vec<Growth>,
}

/// The gains in an open directory that no place has taken, by account.
#[derive(Default)]
struct Unnamed {
    in_subtree: HashMap<usize, Totals>,
    /// In a diff one file can have several lines.
    in_named_files: HashMap<(usize, Vec<u8>), Totals>,
}

impl GrowthSearch<'_> {
    /// Makes a place of a path for each gain that is large enough, and gives the others back.
    fn take_places(&mut self, account: usize, path: &[&[u8]], mut gains: Totals) -> Totals {
        for (at, gain) in gains.iter_mut().enumerate().filter(|(at, gain)| **gain >= self.least[account][*at])
        {
            let places = &mut self.growths[account].places[at];
            insert_in_order(places, (Reverse(std::mem::take(gain)), path.concat()));
            places.truncate(MOST_PLACES);
        }
        gains
    }
}

impl Visitor for GrowthSearch<'_> {
    type State = Unnamed;

    fn enter(&mut self, directory: &Directory, _: Option<&mut Unnamed>) -> Result<Unnamed> {
        self.holders.enter(directory);
        Ok(Unnamed::default())
    }

    fn line(&mut self, unnamed: &mut Unnamed, sums @ &[kb, files, _]: &Sums, line_tags: &[u8]) -> Result<()> {
        let (line, mut tape) = (LineTags::parse(line_tags), TapeChange::default());
        tape.add_line(sums, line_tags);
        let gains = [i128::from(kb) - tape.net_kb(), files.into(), tape.recalled_kb];
        for &account in self.holders.of_line(&line) {
            add_to(&mut self.growths[account].gains, &gains);
            self.growths[account].tape.absorb(&tape);
            let sum = match line.file {
                Some(name) => {
                    unnamed.in_named_files.entry((account, tags::spelled_as_name(name))).or_default()
                }
                None => unnamed.in_subtree.entry(account).or_default(),
            };
            add_to(sum, &gains);
        }
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        mut unnamed: Unnamed,
        mut parent: Option<&mut Unnamed>,
    ) -> Result<()> {
        self.holders.leave(directory);
        for ((account, name), gains) in unnamed.in_named_files {
            let rest = self.take_places(account, &[directory.path, &name], gains);
            add_to(unnamed.in_subtree.entry(account).or_default(), &rest);
        }
        for (account, gains) in unnamed.in_subtree {
            let rest = self.take_places(account, &[directory.path], gains);
            parent.iter_mut().for_each(|parent| add_to(parent.in_subtree.entry(account).or_default(), &rest));
        }
        Ok(())
    }
}
