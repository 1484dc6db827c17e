//! What became of a directory or file between the two scans, where its change in size alone would mislead.

use super::extract::{OLD, Totals};
use super::facts::Facts;
use crate::change::tape::TapeChange;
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
    Vanished,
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
    /// A tenth of the change or more, but not all of it.
    PartlyRecalled,
    PartlyMigrated,
}

/// What a page calls each fate. A scan cannot tell what was deleted from what has left its sight.
pub fn words(_: &Facts) -> [&'static str; 13] {
    let (gone, grown, shrunk) = ("no longer here", "new or grown", "gone or shrunk");
    let (recalled, migrated) = ("partly recalled", "partly migrated");
    ["", "new", gone, gone, "recalled", "migrated", grown, shrunk, grown, shrunk, "moved", recalled, migrated]
}

impl Fate {
    /// The fate of sums in which a recall or a migration is a tenth of the change on disk or more.
    pub fn of_tape(totals: &Totals, tape: TapeChange) -> Option<Fate> {
        let (change, part) = (totals[0] as i128 - totals[OLD] as i128, tape.net_kb());
        // A few new logs beside the recalled files do not make the recall growth.
        let is_all = (change - part).abs() * 10 < part.abs();
        let fates = if is_all {
            [Fate::Recalled, Fate::Migrated]
        } else {
            [Fate::PartlyRecalled, Fate::PartlyMigrated]
        };
        (part != 0 && part.abs() * 10 >= change.abs()).then_some(fates[usize::from(part < 0)])
    }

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
            (true, false) if is_directory => Fate::Vanished,
            (true, false) if unnamed_bytes == 0 => Fate::Gone,
            (true, false) if is_slight => Fate::GoneOrShrunk,
            (true, false) => Fate::NamedBefore,
        }
    }

    /// Whether a list of changes should name a directory as a whole, and nothing in it.
    pub fn is_whole(self) -> bool {
        matches!(self, Fate::New | Fate::Vanished | Fate::Moved)
    }

    pub fn hides_change(self) -> bool {
        matches!(self, Fate::NamedNow | Fate::NamedBefore)
    }
}
