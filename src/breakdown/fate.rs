//! What became of a directory or file between the two scans, where its change in size alone would mislead.

use super::extract::{OLD, PairTotals, TAPE};

/// A file that only one scan names keeps its change in the lists if at most this part of it is in doubt.
const SLIGHT_DOUBT: u128 = 10;

/// The numbers are those of the packed data, and index [`WORDS`].
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fate {
    #[default]
    Unremarkable = 0,
    New,
    Gone,
    Moved,
    /// A file that one scan names, and the other may count among its directory's small files.
    NewOrGrown,
    GoneOrShrunk,
    /// The same, where it may have had much the same size in both. Its own change is not known, and counts
    /// with that of the small files.
    NamedNow,
    NamedBefore,
}

/// What a page calls each fate. A scan cannot tell what was deleted from what has left its sight.
pub const WORDS: [&str; 8] = [
    "",
    "new",
    "no longer here",
    "moved",
    "new or grown",
    "gone or shrunk",
    "new or grown",
    "gone or shrunk",
];

impl Fate {
    /// For what only one scan has. `unnamed_bytes` is that of a named file's lines.
    pub fn of(totals: &PairTotals, unnamed_bytes: u64) -> Fate {
        let (bytes, old_bytes) = (totals[2], totals[OLD + 2]);
        let is_slight = u128::from(unnamed_bytes) * SLIGHT_DOUBT <= bytes + old_bytes;
        match (totals[OLD..TAPE] != [0; OLD], totals[..OLD] != [0; OLD]) {
            (true, true) | (false, false) => Fate::Unremarkable,
            (false, true) if unnamed_bytes == 0 => Fate::New,
            (false, true) if is_slight => Fate::NewOrGrown,
            (false, true) => Fate::NamedNow,
            (true, false) if unnamed_bytes == 0 => Fate::Gone,
            (true, false) if is_slight => Fate::GoneOrShrunk,
            (true, false) => Fate::NamedBefore,
        }
    }

    /// Whether a list of changes should name a directory as a whole, and nothing in it.
    pub fn is_whole(self) -> bool {
        matches!(self, Fate::New | Fate::Gone)
    }

    pub fn hides_change(self) -> bool {
        matches!(self, Fate::NamedNow | Fate::NamedBefore)
    }
}
