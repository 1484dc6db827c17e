//! The figures of given directories and named files, wherever they are.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::Row;
use super::tally::{Owners, Tally, spelled_as_name};
use crate::cli::Result;
use crate::dirs::{Sums, path, tags};
use crate::scan::Scan;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// A row for each of the paths that has a line, with its sums and what it has to do with tape. A directory's row is
/// its subtree, less the other rows that are in it.
pub fn rows(scan: &Scan, paths: impl IntoIterator<Item = Vec<u8>>) -> Result<Vec<Row>> {
    let wanted = paths.into_iter().map(|path| (path, None)).collect();
    let found = scan.walk(PathSearch { wanted, open_rows: Vec::new(), owners: Owners::default() })?.wanted;
    let row = |path, Tally { sums, bytes_on_tape, tape, .. }| Row {
        path,
        sums,
        bytes_on_tape,
        tape,
        ..Row::default()
    };
    Ok(found.into_iter().filter_map(|(path, tally)| Some(row(path, tally?))).collect())
}

struct PathSearch {
    wanted: BTreeMap<Vec<u8>, Option<Tally>>,
    /// The wanted directories that the walk is inside of, outermost first.
    open_rows: Vec<Tally>,
    owners: Owners,
}

/// What an open directory is to the search.
#[derive(Default)]
struct Relevance {
    is_wanted: bool,
    /// The directory's path, if something inside it is wanted.
    holder: Option<Vec<u8>>,
}

impl PathSearch {
    fn relevance_of(&self, directory: &[u8]) -> Relevance {
        let next = self.wanted.range::<[u8], _>((Bound::Excluded(directory), Bound::Unbounded)).next();
        let holds_wanted = next.is_some_and(|(path, _)| path.starts_with(directory));
        Relevance {
            is_wanted: self.wanted.contains_key(directory),
            holder: holds_wanted.then(|| directory.into()),
        }
    }
}

impl Visitor for PathSearch {
    type State = Relevance;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        match self.relevance_of(subtree.path) {
            Relevance { holder: Some(_), .. } => Plan::Enter,
            _ => Plan::Summary,
        }
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        let first = [group.path, group.siblings.unwrap_or_default().0].concat();
        let beneath = self.wanted.range(first..).map_while(|(path, _)| path.strip_prefix(group.path));
        let next_child = beneath.flat_map(path::frames).next();
        if next_child.is_some_and(|child| group.may_have_sibling(child)) {
            Plan::Enter
        } else {
            Plan::Summary
        }
    }

    fn enter(&mut self, directory: &Directory, parent: Option<&mut Relevance>) -> Result<Relevance> {
        let may_lead_on = !directory.is_group() && parent.is_none_or(|parent| parent.holder.is_some());
        let relevance = if may_lead_on { self.relevance_of(directory.path) } else { Relevance::default() };
        self.open_rows.extend(relevance.is_wanted.then(Tally::default));
        Ok(relevance)
    }

    fn line(&mut self, relevance: &mut Relevance, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        let file = relevance.holder.as_ref().and_then(|directory| {
            let name = tags::value_of(line_tags, "file").filter(|name| !name.is_empty())?;
            self.wanted.get_mut(&[&directory[..], &spelled_as_name(name)].concat())
        });
        let tally = file.map(Option::get_or_insert_default).or(self.open_rows.last_mut());
        tally.into_iter().for_each(|tally| tally.add_line(sums, line_tags, &mut self.owners));
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, own: Relevance, _: Option<&mut Relevance>) -> Result<()> {
        if own.is_wanted {
            self.wanted.insert(directory.path.into(), self.open_rows.pop());
        }
        Ok(())
    }
}
