//! Tells whose quotas a line of a scan counts against. A quota's *account* is its position among the wanted ones.

use std::collections::BTreeMap;
use std::ops::Bound;

use hashbrown::HashMap;

use super::{Kind, Quota};
use crate::change::Moves;
use crate::dirs::{LineTags, add_to, path, tags};
use crate::text::escape::push_escaped;
use crate::visit::walk::Directory;

/// The kinds that a tag names, in the order of [`Kind`].
const TAGGED_KINDS: [Kind; 3] = [Kind::Fileset, Kind::User, Kind::Group];

/// What one value of a tag stands for.
#[derive(Default)]
struct Owner {
    accounts: Vec<usize>,
    /// The accounts that count only within a fileset, by the value of that tag.
    by_fileset: HashMap<Vec<u8>, Vec<usize>>,
}

/// The quotas, by the tags and paths that lead to them. A walk tells it of each directory that it enters and leaves.
#[derive(Default)]
pub struct Holders<'q> {
    /// For each of [`TAGGED_KINDS`], by name and by number. It is empty if there is no such quota.
    owners: [HashMap<Vec<u8>, Owner>; 3],
    paths: BTreeMap<&'q [u8], usize>,
    /// A scan that is pruned to this depth still gives the sum of every quota on a path.
    pub deepest_path: Option<usize>,
    /// The depth and the account of each quota on a path that the walk is inside of.
    open_paths: Vec<(usize, usize)>,
    /// Room for the accounts of one line.
    accounts: Vec<usize>,
}

pub fn as_tag_value(raw: &[u8]) -> Vec<u8> {
    let mut value = Vec::new();
    push_escaped(&mut value, raw, b"\\ /");
    value
}

impl<'q> Holders<'q> {
    pub fn new(quotas: &'q [Quota]) -> Self {
        let mut holders = Holders::default();
        for (account, quota) in quotas.iter().enumerate() {
            if quota.kind == Kind::Path {
                holders.paths.insert(&quota.name, account);
                holders.deepest_path = holders.deepest_path.max(Some(path::frames(&quota.name).count() - 1));
                continue;
            }
            for name in quota.raw_names() {
                let owner = holders.owners[quota.kind as usize].entry(as_tag_value(&name)).or_default();
                let accounts = match &quota.fileset[..] {
                    [] => &mut owner.accounts,
                    fileset => owner.by_fileset.entry(as_tag_value(&tags::unescaped(fileset))).or_default(),
                };
                // An owner without a name has its number as both name and id, and must not be charged twice.
                if !accounts.contains(&account) {
                    accounts.push(account);
                }
            }
        }
        holders
    }

    /// Whether any quota goes by a tag.
    pub fn has_owners(&self) -> bool {
        self.owners.iter().any(|owners| !owners.is_empty())
    }

    #[inline]
    pub fn enter(&mut self, directory: &Directory) {
        if Some(directory.depth) <= self.deepest_path && !directory.is_group() {
            self.open_paths.extend(self.paths.get(directory.path).map(|&account| (directory.depth, account)));
        }
    }

    /// Gives the account of the quota on just this directory.
    #[inline]
    pub fn leave(&mut self, directory: &Directory) -> Option<usize> {
        self.open_paths.pop_if(|open| open.0 == directory.depth).map(|open| open.1)
    }

    /// The accounts of a line in the directory that was entered last. Outside a walk, only its tags count.
    #[inline]
    pub fn of_line(&mut self, line: &LineTags) -> &[usize] {
        if line.is_left_out {
            return &[];
        }
        let accounts = &mut self.accounts;
        accounts.clear();
        accounts.extend(self.open_paths.iter().map(|open| open.1));
        for (owners, (_, [name, number])) in
            self.owners.iter().zip(owner_tags(line)).filter(|pair| !pair.0.is_empty())
        {
            // Two numbers can have one name, so the number comes first.
            let Some(owner) = [number, name].into_iter().flatten().find_map(|value| owners.get(value)) else {
                continue;
            };
            accounts.extend(&owner.accounts);
            if !owner.by_fileset.is_empty() {
                accounts.extend(
                    line.fileset.and_then(|fileset| owner.by_fileset.get(fileset)).into_iter().flatten(),
                );
            }
        }
        accounts
    }

    /// The accounts of the quotas on the directories that hold a path.
    pub fn of_path(&self, path: &[u8]) -> impl Iterator<Item = usize> {
        path::frame_ends(path, 0).filter_map(|end| self.paths.get(&path[..end]).copied())
    }

    /// For each of `count` accounts, the KiB and the files that moved into its directory, less those that moved out.
    /// They count as the old scan had them, since the lines of a change hold what they have gained since.
    pub fn moved(&self, moves: &Moves, count: usize) -> Vec<[i128; 2]> {
        let mut sums = vec![[0; 2]; count];
        for moved in moves.iter() {
            // What went its own way is in the sums of a move around it too, and is taken back there.
            let taken_back = moves.taking(path::parent(&moved.from)).map(|outer| [&outer.to, &outer.from]);
            for ends in [[&moved.from, &moved.to]].into_iter().chain(taken_back) {
                for (end, amount) in ends.into_iter().zip([moved.old_sums.map(|sum| -sum), moved.old_sums]) {
                    self.of_path(end).for_each(|account| add_to(&mut sums[account], &amount));
                }
            }
        }
        sums
    }

    pub fn has_path_beneath(&self, directory: &[u8]) -> bool {
        let mut later = self.paths.range::<[u8], _>((Bound::Excluded(directory), Bound::Unbounded));
        later.next().is_some_and(|(path, _)| path.starts_with(directory))
    }
}

/// A line's name and number for each kind of owner.
#[inline]
pub fn owner_tags<'t>(line: &LineTags<'t>) -> impl Iterator<Item = (Kind, [Option<&'t [u8]>; 2])> {
    TAGGED_KINDS.into_iter().zip([[line.fileset, None], [line.user, line.uid], [line.group, line.gid]])
}
