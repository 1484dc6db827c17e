//! Tells whose quotas each line of a scan counts against, and keeps an account for each wanted quota.

use std::collections::BTreeMap;
use std::ops::Bound;

use hashbrown::HashMap;

use super::shortlist::Shortlists;
use super::{Kind, Quota, Quotas};
use crate::cli::Result;
use crate::dirs::{Sums, path, tags, widened};
use crate::rank::reclaim::{Accounts, Found, LineTags};
use crate::rank::{Totals, add};
use crate::text::escape::push_escaped;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// The kinds that a tag names, in the order of [`Kind`].
const TAGGED_KINDS: [Kind; 3] = [Kind::Fileset, Kind::User, Kind::Group];

/// What one scan has for one quota.
pub struct Account {
    /// The position of the account's quota among the wanted quotas.
    quota: usize,
    /// The value of the tag, if that is the quota's name in another letter case.
    pub other_spelling: Option<Vec<u8>>,
    /// `None` until a line of the owner is met.
    pub sums: Option<Totals>,
    pub reclaimable: Totals,
    pub shortlists: Shortlists,
}

impl Account {
    fn new(index: usize, quota: &Quota, other_spelling: Option<Vec<u8>>) -> Account {
        let shortlists = Shortlists::for_quota(quota);
        Account { quota: index, other_spelling, sums: None, reclaimable: [0; 3], shortlists }
    }
}

/// What one value of a tag stands for.
#[derive(Clone, Default)]
struct Owner {
    accounts: Vec<usize>,
    /// The accounts that count only within a fileset, by the value of that tag.
    by_fileset: HashMap<Vec<u8>, Vec<usize>>,
    /// Whether the file of quotas has a row for this owner, wanted or not.
    is_listed: bool,
    is_in_scan: bool,
}

/// The outcome for one scan.
pub struct Balance {
    /// One for each wanted quota, in their order.
    pub accounts: Vec<Account>,
    /// The owners in the scan that have no row, for each kind that has rows. They are sorted tag values.
    pub unlisted: Vec<(Kind, Vec<u8>)>,
}

/// The accounts of one walk. As a [`Visitor`] it only sums; as [`Accounts`] it also takes the rows that could be freed.
pub struct Ledger<'q> {
    quotas: &'q Quotas,
    /// One account for each wanted quota, and after them the accounts for names in another letter case.
    accounts: Vec<Account>,
    /// For each of [`TAGGED_KINDS`], by name and by number. It is empty if the file has no such quota.
    owners: [HashMap<Vec<u8>, Owner>; 3],
    /// For a kept table, the wanted quotas by their names in lower case.
    by_lower_case: HashMap<(Kind, Vec<u8>), usize>,
    paths: BTreeMap<&'q [u8], usize>,
    /// The depth and the account of each quota on a path that the walk is inside of.
    open_paths: Vec<(usize, usize)>,
    deepest_path: Option<usize>,
}

fn as_tag_value(raw: &[u8]) -> Vec<u8> {
    let mut value = Vec::new();
    push_escaped(&mut value, raw, b"\\ /");
    value
}

/// The depth of the deepest wanted quota on a path. A scan that is pruned to it still gives every sum.
pub fn deepest_path(quotas: &Quotas) -> Option<usize> {
    let paths = quotas.wanted.iter().filter(|quota| quota.kind == Kind::Path);
    paths.map(|quota| path::frames(&quota.name).count() - 1).max()
}

impl<'q> Ledger<'q> {
    pub fn new(quotas: &'q Quotas) -> Self {
        let accounts =
            quotas.wanted.iter().enumerate().map(|(index, quota)| Account::new(index, quota, None)).collect();
        let (owners, by_lower_case, paths, open_paths) = Default::default();
        let deepest_path = deepest_path(quotas);
        let mut ledger = Ledger { quotas, accounts, owners, by_lower_case, paths, open_paths, deepest_path };
        quotas.wanted.iter().enumerate().for_each(|(index, quota)| ledger.list(quota, Some(index)));
        quotas.unwanted.iter().for_each(|quota| ledger.list(quota, None));
        ledger
    }

    fn list(&mut self, quota: &'q Quota, account: Option<usize>) {
        if quota.kind == Kind::Path {
            return self.paths.extend(account.map(|account| (&quota.name[..], account)));
        }
        for name in quota.raw_names() {
            let value = as_tag_value(&name);
            if self.quotas.is_kept_table && quota.fileset.is_empty() {
                self.by_lower_case
                    .extend(account.map(|account| ((quota.kind, value.to_ascii_lowercase()), account)));
            }
            let owner = self.owners[quota.kind as usize].entry(value).or_default();
            owner.is_listed = true;
            let Some(account) = account else { continue };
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

    /// Deals with a name that no quota has. A person may have typed it in another letter case. Only the end of the
    /// scan tells whether that was so, so until then it gets its own account.
    #[cold]
    fn add_owner(&mut self, kind: Kind, name: &[u8]) {
        let (owners, mut owner) = (&mut self.owners[kind as usize], Owner::default());
        if let Some(&index) = self.by_lower_case.get(&(kind, name.to_ascii_lowercase())) {
            owner.accounts.push(self.accounts.len());
            self.accounts.push(Account::new(index, &self.quotas.wanted[index], Some(name.to_vec())));
        }
        owners.insert(name.to_vec(), owner);
    }

    /// The values of a kind's better tag that the scan has, and that count against a wanted quota.
    pub fn wanted_values(&self, kind: Kind) -> impl Iterator<Item = &[u8]> {
        let is_wanted = |owner: &Owner| owner.is_in_scan && owner.accounts.len() + owner.by_fileset.len() > 0;
        self.owners[kind as usize]
            .iter()
            .filter(move |(_, owner)| is_wanted(owner))
            .map(|(value, _)| &value[..])
    }

    pub fn finish(mut self) -> Balance {
        let mut respelled = self.accounts.split_off(self.quotas.wanted.len());
        while let Some(account) = respelled.pop() {
            let has_rival = respelled.extract_if(.., |other| other.quota == account.quota).count() > 0;
            if !has_rival && self.accounts[account.quota].sums.is_none() {
                let owners = &mut self.owners[self.quotas.wanted[account.quota].kind as usize];
                account.other_spelling.iter().for_each(|value| drop(owners.remove(value)));
                let index = account.quota;
                self.accounts[index] = account;
            }
        }
        let mut unlisted = Vec::new();
        for (kind, owners) in TAGGED_KINDS.into_iter().zip(self.owners) {
            unlisted.extend(
                owners.into_iter().filter(|(_, owner)| !owner.is_listed).map(|(value, _)| (kind, value)),
            );
        }
        unlisted.sort_unstable();
        Balance { accounts: self.accounts, unlisted }
    }
}

impl Accounts for Ledger<'_> {
    const WANTS_INNER_ROWS: bool = true;

    #[inline]
    fn of_line(&mut self, line: &LineTags, sums: &Sums, accounts: &mut Vec<usize>) {
        accounts.extend(self.open_paths.iter().map(|open| open.1));
        let values = [(line.fileset, None), (line.user, line.uid), (line.group, line.gid)];
        for (kind, (name, number)) in TAGGED_KINDS.into_iter().zip(values) {
            let is_tracked = !self.owners[kind as usize].is_empty();
            // Two numbers can have one name, so a number that the file knows comes first.
            let listed =
                number.filter(|number| name.is_some() && self.owners[kind as usize].contains_key(*number));
            let Some(name) = listed.or(name).or(number).filter(|name| is_tracked && !name.is_empty()) else {
                continue;
            };
            let owner = match self.owners[kind as usize].get_mut(name) {
                Some(owner) => owner,
                None => {
                    self.add_owner(kind, name);
                    self.owners[kind as usize].get_mut(name).expect("it has just been added")
                }
            };
            owner.is_in_scan = true;
            accounts.extend(&owner.accounts);
            accounts
                .extend(line.fileset.and_then(|fileset| owner.by_fileset.get(fileset)).into_iter().flatten());
        }
        for &account in accounts.iter() {
            add(self.accounts[account].sums.get_or_insert_default(), &widened(sums));
        }
    }

    fn take_row(&mut self, account: usize, row: Found) {
        let account = &mut self.accounts[account];
        if !row.is_inner {
            add(&mut account.reclaimable, &row.share.sums);
        }
        account.shortlists.offer(&row);
    }

    fn may_have_lines_in(&self, subtree: &Subtree) -> bool {
        let is_in_path =
            || path::frame_ends(subtree.path, 0).any(|end| self.paths.contains_key(&subtree.path[..end]));
        let has_owners = self.owners.iter().any(|owners| !owners.is_empty());
        is_in_path()
            || self.begins_beneath(subtree.path)
            || (has_owners && (subtree.is_whole || (subtree.total)() != [0; 3]))
    }

    fn begins_beneath(&self, directory: &[u8]) -> bool {
        let mut later = self.paths.range::<[u8], _>((Bound::Excluded(directory), Bound::Unbounded));
        later.next().is_some_and(|(path, _)| path.starts_with(directory))
    }

    #[inline]
    fn enter(&mut self, directory: &Directory) {
        if Some(directory.depth) <= self.deepest_path {
            self.open_paths.extend(self.paths.get(directory.path).map(|&account| (directory.depth, account)));
        }
    }

    #[inline]
    fn leave(&mut self, directory: &Directory) -> Option<usize> {
        self.open_paths.pop_if(|open| open.0 == directory.depth).map(|open| open.1)
    }
}

impl Visitor for Ledger<'_> {
    /// Room for the accounts of one line.
    type State = Vec<usize>;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        if self.begins_beneath(subtree.path) { Plan::Enter } else { Plan::Summary }
    }

    fn enter(&mut self, directory: &Directory, _: Option<&mut Vec<usize>>) -> Result<Vec<usize>> {
        Accounts::enter(self, directory);
        Ok(Vec::new())
    }

    fn line(&mut self, accounts: &mut Vec<usize>, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let line = LineTags::parse(line_tags);
        accounts.clear();
        if !line.is_left_out {
            self.of_line(&line, sums, accounts);
        }
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, _: Vec<usize>, _: Option<&mut Vec<usize>>) -> Result<()> {
        Accounts::leave(self, directory);
        Ok(())
    }
}
