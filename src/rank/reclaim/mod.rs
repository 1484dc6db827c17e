//! What could be freed: whole directories and named files that never overlap, each with a [`Reason`].
//!
//! `reasons` has the table. A [`Search`] applies it in one walk, for any number of owners at once. `rows` uses
//! that for `dirtop --reclaim`, and `quota` for everyone's advice.
//!
//! The reader must keep the [`TAGS`] and the lines that are left out, and the input must pass
//! [`check`]. Which directories are rows is judged on everyone's files; only the sums are an owner's.

mod accounts;
mod line;
mod reasons;
pub(super) mod rows;
mod search;
mod shares;

pub use accounts::{Accounts, Found};
pub use line::LineTags;
use reasons::Idle;
pub use reasons::{REASONS, Reason, is_protected};
pub use rows::ReasonTotal;
pub use search::Search;
pub use shares::Share;

use super::cold;
use crate::cli::{Error, Report, Result};
use crate::dirs::scan_line::PRUNED;
use crate::scan::Summary;
use crate::select::ReadOptions;
use crate::text::calendar::Month;

/// The tags that the search reads, with those that name a row's main owner.
pub const TAGS: &[&str] = &["file", "state", "type", "uid", "used", "user"];

/// What the reasons need to know of one scan and one question.
pub struct Rules {
    /// A file that was used in this month or later keeps its directories from being `cold`.
    pub first_newer: Month,
    scope: cold::Scope,
    /// The same for each reason, if it has such a limit.
    limits: Vec<Option<Month>>,
    /// The latest of the limits. A directory that was used since then can be a row only by its name.
    latest_limit: Month,
}

impl Rules {
    /// `age` is that of the reason `cold`, in seconds.
    pub fn new(age: u64, summary: &Summary, options: &ReadOptions) -> Rules {
        let first_newer = Month::first_newer(age, summary.now);
        let limits = Vec::from_iter(REASONS.iter().map(|reason| match reason.idle {
            Idle::NotAtAll => None,
            Idle::Seconds(seconds) => Some(Month::first_newer(seconds, summary.now)),
            Idle::AsAsked => Some(first_newer),
        }));
        let latest_limit = limits.iter().flatten().copied().fold(first_newer, Month::max);
        Rules { first_newer, scope: cold::Scope::of(summary, options), limits, latest_limit }
    }
}

/// Why a row of this input may be wrong: the warnings of [`cold`], and one more. They are clauses in lower case.
pub fn warnings(summary: &Summary) -> Vec<&'static str> {
    let mut warnings = cold::warnings(summary);
    warnings.extend(summary.input_scan_lines.has(PRUNED).then_some(
        "the scan is pruned, so it may hide caches, and directories of the file system's own such as \
         .snapshots inside a row; use the whole scan",
    ));
    warnings
}

fn refused(reason: &str) -> Error {
    Error::Failed(format!("--reclaim cannot judge this input: {reason}"))
}

/// Fails if nothing in this input can be judged, and else tells the user of any doubts.
pub fn check(summary: &Summary, report: &Report) -> Result<()> {
    cold::refusal(summary).map_or(Ok(()), |reason| Err(refused(reason)))?;
    warnings(summary).iter().for_each(|warning| report.warn(warning));
    cold::note(summary).inspect(|note| report.note(note));
    Ok(())
}
