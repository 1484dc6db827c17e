//! What is known of the lines of one row together: their sums, owners and last use.

use hashbrown::HashMap;

use super::owner;
use crate::change::tape::TapeChange;
use crate::dirs::last_use::LastUse;
use crate::dirs::{Column, LineTags, Sums, Totals, add_to, widened};

/// Numbers the owners from 0 as they are met. The empty name stands for lines that have no owner.
#[derive(Default)]
pub struct Owners(HashMap<Vec<u8>, usize>);

impl Owners {
    fn number_of(&mut self, name: &[u8]) -> usize {
        let next_number = self.0.len();
        *self.0.entry_ref(name).or_insert(next_number)
    }

    /// The names by number.
    pub fn names(&self) -> Vec<&[u8]> {
        let mut names = vec![&b""[..]; self.0.len()];
        self.0.iter().for_each(|(name, &number)| names[number] = name);
        names
    }
}

#[derive(Default)]
pub struct Tally {
    pub sums: Totals,
    pub last_use: LastUse,
    /// The apparent size of the files that are on tape only.
    pub bytes_on_tape: i128,
    /// In a diff, the part of the change that was only recalled or migrated.
    pub tape: TapeChange,
    /// Whether there are files which the selection leaves out of the sums.
    pub has_left_out_data: bool,
    /// Most rows have one owner, and with `-n all` a hash table for each row would take much memory. So the first
    /// owner's sums are not stored: they are the row's less those of `other_owners`.
    first_owner: Option<usize>,
    other_owners: HashMap<usize, Totals>,
}

impl Tally {
    pub fn add_line(&mut self, sums: &Sums, line_tags: &[u8], owners: &mut Owners) {
        let line = LineTags::parse(line_tags);
        if line.is_on_tape_only() {
            self.bytes_on_tape += i128::from(Column::Bytes.of(sums));
        }
        if line.change.is_some() {
            self.tape.add_line(sums, line_tags);
        }
        // `--where type=f` leaves out all entries of directories, and no data.
        self.has_left_out_data |= line.is_left_out && !line.is_directory();
        self.last_use.absorb(LastUse::of(line.kind, line.used));
        self.credit(owners.number_of(line.owner()), &widened(sums));
    }

    fn credit(&mut self, owner: usize, sums: &Totals) {
        add_to(&mut self.sums, sums);
        if *self.first_owner.get_or_insert(owner) != owner {
            add_to(self.other_owners.entry(owner).or_default(), sums);
        }
    }

    fn by_owner(&self) -> impl Iterator<Item = (usize, Totals)> {
        let mut rest = self.sums;
        self.other_owners.values().for_each(|sums| add_to(&mut rest, &sums.map(|sum| -sum)));
        let others = self.other_owners.iter().map(|(&owner, &sums)| (owner, sums));
        self.first_owner.map(|first| (first, rest)).into_iter().chain(others)
    }

    pub fn absorb(&mut self, other: &Tally) {
        other.by_owner().for_each(|(owner, sums)| self.credit(owner, &sums));
        self.last_use.absorb(other.last_use);
        self.bytes_on_tape += other.bytes_on_tape;
        self.tape.absorb(&other.tape);
        self.has_left_out_data |= other.has_left_out_data;
    }

    /// Who has most of the row's value: in a diff, who did most to move it the way that it went. If the value is
    /// zero, as the KB of migrated files are, BYTES decide, and then FILES.
    pub fn main_owner<'a>(&self, value: Column, names: &[&'a [u8]]) -> Option<&'a [u8]> {
        let by_column = |column: Column| {
            let direction = column.of(&self.sums).signum();
            owner::main_owner(
                self.by_owner().map(|(number, sums)| (names[number], direction * column.of(&sums))),
            )
        };
        [value, Column::Bytes, Column::Files].into_iter().find_map(by_column).filter(|name| !name.is_empty())
    }
}
