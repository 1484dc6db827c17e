//! What became of a directory or file between the two scans, where its change in size alone would mislead.

use super::extract::{OLD, Totals};
use super::facts::Facts;
use crate::rank::tape;

/// A file that only one scan names keeps its change in the lists if at most this part of it is in doubt.
const SLIGHT_DOUBT: u128 = 10;

/// The numbers are those of the packed data, and index [`words`].
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fate {
    #[default]
    Unremarkable = 0,
    New,
    /// A directory that only the old scan has.
    Deleted,
    /// A file that only the old scan has.
    Gone,
    Recalled,
    Migrated,
    /// A file that one scan names, and the other may count among its directory's small files.
    NewOrGrown,
    GoneOrShrunk,
    /// The same, where it may have had much the same size in both. Its own change is not known, and counts
    /// with that of the small files.
    NamedNow,
    NamedBefore,
    Moved,
}

/// What a page calls each fate.
pub fn words(facts: &Facts) -> [&'static str; 11] {
    let (grown, shrunk) = ("new or grown", "gone or shrunk");
    ["", "new", facts.gone_word(), "gone", "recalled", "migrated", grown, shrunk, grown, shrunk, "moved"]
}

impl Fate {
    /// `on_tape` has the BYTES on tape only, in the scan and in the old one.
    pub fn on_tape(totals: &Totals, on_tape: [u128; 2]) -> Option<Fate> {
        let change = |new: u128, old: u128| new as i128 - old as i128;
        let tape_change = change(on_tape[0], on_tape[1]);
        tape::change_of_state(change(totals[2], totals[OLD + 2]), tape_change)?;
        Some(if tape_change < 0 { Fate::Recalled } else { Fate::Migrated })
    }

    /// For what only one scan has. `unnamed_bytes` is that of a named file's lines.
    pub fn of(totals: &Totals, is_directory: bool, unnamed_bytes: u64) -> Fate {
        let (bytes, old_bytes) = (totals[2], totals[OLD + 2]);
        let is_slight = u128::from(unnamed_bytes) * SLIGHT_DOUBT <= bytes + old_bytes;
        match (totals[OLD..] != [0; OLD], totals[..OLD] != [0; OLD]) {
            (true, true) | (false, false) => Fate::Unremarkable,
            (false, true) if unnamed_bytes == 0 => Fate::New,
            (false, true) if is_slight => Fate::NewOrGrown,
            (false, true) => Fate::NamedNow,
            (true, false) if is_directory => Fate::Deleted,
            (true, false) if unnamed_bytes == 0 => Fate::Gone,
            (true, false) if is_slight => Fate::GoneOrShrunk,
            (true, false) => Fate::NamedBefore,
        }
    }

    /// Whether a list of changes should name a directory as a whole, and nothing in it.
    pub fn is_whole(self) -> bool {
        matches!(self, Fate::New | Fate::Deleted | Fate::Moved)
    }

    pub fn hides_change(self) -> bool {
        matches!(self, Fate::NamedNow | Fate::NamedBefore)
    }
}
