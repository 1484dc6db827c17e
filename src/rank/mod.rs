//! Ranked reports on dirs, and the rules that `dirtop` shares with the other reports.
//!
//! [`rank`] works in two steps. First it chooses the directories that are rows: `places` and `cold_rows` do
//! that for the two kinds that need a search. Then `gather` sums each row and keeps the largest.
//! [`formats`] writes the result.

pub mod cold;
mod cold_rows;
pub mod csv;
pub mod formats;
mod gather;
mod largest;
pub mod last_use;
pub mod owner;
mod places;

use crate::dirs::{Column, Tree};
use crate::filter::calendar::Month;
use crate::filter::{Args, Result};
use gather::Gatherer;

/// KB, FILES and BYTES, wide enough for any total.
pub type Totals = [i128; 3];

/// What a report asks of a tree.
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
    AtDepth {
        depth: usize,
        skips_unchanged: bool,
    },
    /// Directories, without their subdirectories.
    Own,
    /// The files that the tag `file` names.
    Files,
    Cold(ColdRows),
}

/// Which wholly cold subtrees are rows.
pub struct ColdRows {
    /// A file that was used in this month or later keeps its directories warm.
    pub first_newer: Month,
    pub scope: cold::Scope,
    /// With a depth, the rows are the cold subtrees at that depth. Without one, they are the topmost.
    pub depth: Option<usize>,
}

/// One row of a report.
pub struct Row {
    /// It is spelled as in dirs. Only a directory's path ends in a slash.
    pub path: Vec<u8>,
    pub sums: Totals,
    /// The KB of the whole subtree, with the rows beneath this one.
    pub subtree_kb: i128,
    /// The main owner, escaped as a path is, if the tree has tags that tell.
    pub owner: Option<Vec<u8>>,
    /// The month in which a regular file was last used, if the tree has tags that tell.
    pub last_used: Option<Month>,
}

/// The answer to a [`Query`]. The sums of `rows` and `other` add up to the total of the tree.
pub struct Ranking {
    /// Largest first, by absolute value. On a tie, plus comes before minus, and then the paths are in order.
    pub rows: Vec<Row>,
    /// All that no row holds, under the name `(other)`. It is `None` if its sums are all zero.
    pub other: Option<Row>,
    /// How many rows there would be without the limit, and their sums.
    pub found: usize,
    pub found_sums: Totals,
    /// Whether any line has KB. Migrated files have none.
    pub has_allocation: bool,
}

impl Ranking {
    /// The rows, and then the one for all the rest.
    pub fn all_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().chain(&self.other)
    }

    pub fn total(&self) -> Totals {
        std::array::from_fn(|column| self.all_rows().map(|row| row.sums[column]).sum())
    }
}

/// Answers a query. Owners, last use, files and coldness come from whichever tags the tree has kept.
pub fn rank(tree: &Tree<3>, query: &Query) -> Result<Ranking> {
    let gatherer = Gatherer::new(query);
    match &query.rows {
        Rows::Places => {
            let is_place = places::choose(tree, query.value, query.limit)?;
            gatherer.directories(tree, |number, _| is_place[number])
        }
        Rows::AtDepth { depth, .. } => gatherer.directories(tree, |_, own_depth| own_depth == *depth),
        Rows::Own => gatherer.directories(tree, |_, _| true),
        Rows::Files => gatherer.named_files(tree),
        Rows::Cold(rules) => {
            let numbers = cold_rows::choose(tree, rules)?;
            gatherer.directories(tree, |number, _| numbers.binary_search(&number).is_ok())
        }
    }
}

/// Reads the value of `-n`: a number of rows, or `all`, which gives `usize::MAX`.
pub fn parse_row_limit(args: &mut Args) -> Result<usize> {
    args.parsed(
        "a whole number, or all",
        |text| if text == "all" { Some(usize::MAX) } else { text.parse().ok() },
    )
}
