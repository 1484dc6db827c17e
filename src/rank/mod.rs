//! Ranked reports on dirs, and the rules that `dirtop` shares with the other reports.
//!
//! [`rank`] works in two steps. First it chooses the directories that are rows: `places`, `cold_rows` and
//! [`reclaim`] do that for the kinds that need a search. Then `gather` sums each row and keeps the largest.
//! [`formats`] writes the result.

pub mod caveats;
pub mod cold;
mod cold_rows;
pub mod contents;
pub mod depth;
pub mod formats;
mod gather;
mod keyed;
pub mod largest;
mod outline;
pub mod owner;
mod places;
pub mod reclaim;
mod tally;
pub mod tape;

use crate::change::tape::TapeChange;
use crate::cli::{Args, Result};
use crate::dirs::{Column, Totals};
use crate::scan::Scan;
use crate::text::calendar::Month;
use crate::visit::digest::Digest;
use gather::{Choice, gather};
use reclaim::{Reason, ReasonTotal, Rules};

/// Rows at a depth are counted up to this many. Past it, a packed scan is read only where one could be shown.
pub const COUNTED_ROWS: usize = 10_000;

/// What a report asks of a scan.
pub struct Query {
    pub rows: Rows,
    /// The column that the rows are ranked by.
    pub value: Column,
    /// The most rows that are wanted, besides the one for all the rest.
    pub limit: usize,
}

/// What the rows of a report are.
pub enum Rows {
    /// The few subtrees that hold the data, each less the rows beneath it.
    Places,
    /// Whole subtrees at one depth. `skips_unchanged` is for a tagged diff, which has lines even for a
    /// subtree whose files were only read.
    AtDepth { depth: usize, skips_unchanged: bool },
    /// Directories, without their subdirectories.
    Own,
    /// The files that the tag `file` names.
    Files,
    /// The directories and named files with these paths, if they have a line. Each is less the others that are in it.
    /// The paths are in rising order.
    AtPaths(Vec<Vec<u8>>),
    /// Wholly cold subtrees: those at a depth if there is one, and else the topmost.
    Cold(Rules, Option<usize>),
    /// The directories and named files that could be deleted, each with a reason.
    Reclaim(Rules),
}

/// One row of a report.
#[derive(Default)]
pub struct Row {
    /// The path in the spelling of dirs. Only a directory's path ends in a slash.
    pub path: Vec<u8>,
    pub sums: Totals,
    /// The KB of the whole subtree, with the rows beneath this one.
    pub subtree_kb: i128,
    /// The main owner, escaped as a path is, if the kept tags tell.
    pub owner: Option<Vec<u8>>,
    /// The month in which a regular file was last used, if the kept tags tell.
    pub last_used: Option<Month>,
    /// The apparent size of its files that are on tape only, if the tag `state` was kept.
    pub bytes_on_tape: i128,
    /// In a diff, the part of its change that is only a recall or a migration.
    pub tape: TapeChange,
    /// Whether it also holds files that the selection leaves out, if the reader kept their lines.
    pub has_left_out_data: bool,
    /// Why it could be deleted, for [`Rows::Reclaim`].
    pub reason: Option<&'static Reason>,
}

/// The answer to a [`Query`]. The sums of `rows` and `other` add up to the total of the scan.
pub struct Ranking {
    /// Largest first, by absolute value. On a tie, plus comes before minus, and then the paths are in order.
    pub rows: Vec<Row>,
    /// All that no row holds, under the name `(other)`. It is `None` if its sums are all zero.
    pub other: Option<Row>,
    /// How many rows there would be without the limit, and their sums. They are known only for up to
    /// [`COUNTED_ROWS`] rows at a depth, for cold ones and those to reclaim: any other search may pass over small rows without counting them.
    pub found: usize,
    pub found_sums: Totals,
    /// For [`Rows::Reclaim`], the number and the sums of the rows of each reason that has any, the safest first.
    pub found_by_reason: Vec<ReasonTotal>,
    /// Whether any line has KB. Migrated files have none.
    pub has_allocation: bool,
}

impl Ranking {
    /// The rows, and then the one for all the rest.
    pub fn all_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().chain(&self.other)
    }

    pub fn tape(&self) -> TapeChange {
        let mut all = TapeChange::default();
        self.all_rows().for_each(|row| all.absorb(&row.tape));
        all
    }

    pub fn total(&self) -> Totals {
        std::array::from_fn(|column| self.all_rows().map(|row| row.sums[column]).sum())
    }
}

/// Answers a query. Owners, last use, files and coldness come from whichever tags the reader has kept.
pub fn rank(scan: &Scan, query: &Query) -> Result<Ranking> {
    let floor = |count: usize| {
        let largest = match query.rows {
            Rows::Own => |digest: &Digest| digest.largest_own,
            Rows::Files => |digest: &Digest| digest.largest_file,
            _ => return 0,
        };
        scan.guess_floor(count, |subtree| {
            crate::pack::LargestCandidate::Within(query.value.of(&largest(subtree.digest)))
        })
    };
    if let Scan::Packed(packed) = scan
        && !packed.options.keys.is_empty()
    {
        return keyed::rank(scan, query, floor(query.limit.saturating_mul(2)), packed.report);
    }
    match &query.rows {
        Rows::Places => gather(scan, query, Choice::Ids(&places::choose(scan, query.value, query.limit)?)),
        Rows::AtDepth { depth, .. } => gather(scan, query, Choice::AtDepth(*depth)),
        Rows::AtPaths(paths) => gather(scan, query, Choice::Paths(paths)),
        Rows::Own | Rows::Files => {
            // The fewer lines are selected, the more candidates must be let in before the rows are full.
            let mut guesses = [1, 6, 36, 216].map(|times| query.limit.saturating_mul(times)).into_iter();
            loop {
                let floor = guesses.next().map_or(0, floor);
                let is_own = matches!(query.rows, Rows::Own);
                let choice = if is_own { Choice::Own { floor } } else { Choice::Files { floor } };
                let ranking = gather(scan, query, choice)?;
                let reaches_floor = |row: &Row| query.value.of(&row.sums) >= floor.into();
                if floor == 0 || (ranking.rows.len() == query.limit && ranking.rows.iter().all(reaches_floor))
                {
                    return Ok(ranking);
                }
            }
        }
        Rows::Cold(rules, depth) => cold_rows::rank(scan, rules, *depth, query),
        Rows::Reclaim(rules) => reclaim::rows::rank(scan, rules, query),
    }
}

/// Reads the value of `-n`: a number of rows, or `all`, which gives `usize::MAX`.
pub fn parse_row_limit(args: &mut Args) -> Result<usize> {
    args.parsed(
        "a whole number, or all",
        |text| if text == "all" { Some(usize::MAX) } else { text.parse().ok() },
    )
}
