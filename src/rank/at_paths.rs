//! The figures of given directories and named files, wherever they are.

use std::collections::BTreeMap;

use super::Row;
use super::tally::{Owners, Tally, spelled_as_name};
use crate::cli::Result;
use crate::dirs::{Sums, tags};
use crate::scan::Scan;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// A row for each of the paths that has a line, with its sums and its bytes on tape. A directory's row is its
/// whole subtree. None of the paths may be inside another.
pub fn rows(scan: &Scan, paths: impl IntoIterator<Item = Vec<u8>>) -> Result<Vec<Row>> {
    let wanted = paths.into_iter().map(|path| (path, None)).collect();
    let found = scan.walk(Search { wanted, open_row: None, owners: Owners::default() })?.wanted.into_iter();
    let row = |path, tally: Tally| Row {
        path,
        sums: tally.sums,
        bytes_on_tape: tally.bytes_on_tape,
        ..Row::default()
    };
    Ok(found.filter_map(|(path, tally)| Some(row(path, tally?))).collect())
}

struct Search {
    wanted: BTreeMap<Vec<u8>, Option<Tally>>,
    /// The wanted directory that the walk is inside of.
    open_row: Option<Tally>,
    owners: Owners,
}

/// What an open directory is to the search.
enum Role {
    Wanted,
    /// The directory has this path, and something inside it is wanted.
    Above(Vec<u8>),
    Other,
}

impl Search {
    fn role_of(&self, directory: &[u8]) -> Role {
        let from_here = (std::ops::Bound::Included(directory), std::ops::Bound::Unbounded);
        match self
            .wanted
            .range::<[u8], _>(from_here)
            .next()
            .and_then(|(path, _)| path.strip_prefix(directory))
        {
            Some([]) => Role::Wanted,
            Some(_) => Role::Above(directory.into()),
            None => Role::Other,
        }
    }
}

impl Visitor for Search {
    type State = Role;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        match self.role_of(subtree.path) {
            Role::Above(_) => Plan::Enter,
            Role::Other if self.open_row.is_none() => Plan::Total,
            _ => Plan::Summary,
        }
    }

    fn enter(&mut self, directory: &Directory, parent: Option<&mut Role>) -> Result<Role> {
        let may_lead_on = parent.is_none_or(|parent| matches!(parent, Role::Above(_)));
        let role = if may_lead_on { self.role_of(directory.path) } else { Role::Other };
        if matches!(role, Role::Wanted) {
            self.open_row = Some(Tally::default());
        }
        Ok(role)
    }

    fn line(&mut self, role: &mut Role, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let tally = match role {
            Role::Above(directory) => tags::value_of(line_tags, "file")
                .and_then(|name| self.wanted.get_mut(&[&directory[..], &spelled_as_name(name)].concat()))
                .map(Option::get_or_insert_default),
            _ => self.open_row.as_mut(),
        };
        tally.into_iter().for_each(|tally| tally.add_line(sums, line_tags, &mut self.owners));
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, role: Role, _: Option<&mut Role>) -> Result<()> {
        if matches!(role, Role::Wanted) {
            self.wanted.insert(directory.path.into(), self.open_row.take());
        }
        Ok(())
    }
}
