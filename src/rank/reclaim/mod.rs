//! What could be freed: whole directories and named files that never overlap, each with a [`Reason`].
//!
//! [`offer`](crate::offer) has the rules. A [`Search`] applies them in one walk, for any number of owners at once. `rows` uses
//! that for `dirtop --reclaim`, and `quota` for everyone's advice.
//!
//! The reader must keep the [`TAGS`] and the lines that are left out, and the input must pass
//! [`check`]. Which directories are rows is judged on everyone's files; only the sums are an owner's.

mod accounts;
pub(super) mod rows;
mod search;
mod shares;

pub use crate::offer::reasons::{REASONS, Reason};
pub use accounts::{Accounts, Found};
pub use rows::ReasonTotal;
pub use search::Search;
pub use shares::Share;

use super::cold;
use crate::cli::{Error, Report, Result};
use crate::dirs::scan_line::PRUNED;
use crate::offer::IdleLimits;
use crate::scan::Summary;
use crate::select::ReadOptions;
use crate::text::calendar::Month;

/// The tags that the search reads, with those that name a row's main owner.
pub const TAGS: &[&str] = &["file", "state", "type", "uid", "used", "user"];

/// What coldness and the other reasons need to know of one scan and one question.
pub struct Rules {
    /// A file that was used in this month or later keeps its directories from being `cold`.
    pub first_newer: Month,
    /// Trash, and a cache that no program runs from, are offered even if [`cold::Scope::keep_warm`] names them.
    pub scope: cold::Scope,
    limits: IdleLimits,
    /// A directory that was used in this month or later can be a row only by its name.
    latest_limit: Month,
}

impl Rules {
    /// `age` is that of the reason `cold`, in seconds.
    pub fn new(age: u64, summary: &Summary, options: &ReadOptions) -> Rules {
        let (first_newer, limits) =
            (Month::first_newer(age, summary.now), IdleLimits::of(&summary.input_scan_lines, summary.now));
        let latest_limit = limits.software.into_iter().fold(first_newer, Month::max);
        Rules { first_newer, scope: cold::Scope::of(summary, options), limits, latest_limit }
    }
}

/// Why a row of this input may be wrong: the warnings of [`cold`], and one more. They are clauses in lower case.
pub fn warnings(summary: &Summary) -> Vec<&'static str> {
    let mut warnings = cold::warnings(summary);
    warnings.extend(summary.input_scan_lines.has(PRUNED).then_some(
        "the scan is pruned, so it hides some caches and environments, and if release 0.1 pruned it, \
         a row may hold a directory such as .snapshots; use the whole scan",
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
