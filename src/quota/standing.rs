//! Where each owner stands: the quota, and what the scans add to it.

use super::Quota;
use super::growth::Growth;
use super::shortlist::Shortlists;
use crate::dirs::{Column, Totals};
use crate::text::calendar::Month;

/// One row of the result.
pub struct Standing {
    /// For a kept table, its usage is the scan's.
    pub quota: Quota,
    /// What the latest scan has of this owner. It is `None` if there is no scan, or the owner is not in it.
    pub scanned: Option<Totals>,
    /// The sum of `dirtop --reclaim` for this owner, less what is mostly on tape, new or recalled. It is `None` where
    /// `scanned` is, or if that option would refuse the scan.
    pub reclaimable: Option<Totals>,
    /// When the quota's next limit will be reached, and whether that is the limit on space or on files.
    pub full_at: Option<(i64, Column)>,
    /// It is `None` unless two scans have all of the owner's files.
    pub(super) growth: Option<Growth>,
    pub(super) kb_premigrated: i128,
    pub(super) shortlists: Shortlists,
}

/// What the advice says about the latest scan.
pub(super) struct ScanFacts {
    pub time: Option<i64>,
    /// Whose part it is, as in `user=ann`.
    pub part: Option<String>,
    /// What is cold was last used before this month.
    pub first_newer: Month,
    /// Whether a row may hold newer files than the scan shows.
    pub is_doubtful: bool,
    pub lacks_creation_times: bool,
    pub lacks_access_times: bool,
    /// `unused`, or `unchanged` if reads are not recorded.
    pub idle_word: &'static str,
}

/// The wanted quotas of one file.
pub struct Assessment {
    /// The fullest comes first, and those of unknown usage last.
    pub standings: Vec<Standing>,
    /// Why the scan cannot tell what could be freed, as a clause in lower case.
    pub refusal: Option<&'static str>,
    pub(super) is_kept_table: bool,
    pub(super) scan: Option<ScanFacts>,
    /// The time of the earlier scan, from which growth is counted.
    pub(super) before: Option<i64>,
    /// Whether the forecast rests on so few scans that one odd week decides it.
    pub(super) is_rough: bool,
}

impl Assessment {
    pub(super) fn quotas(&self) -> Vec<Quota> {
        self.standings.iter().map(|standing| standing.quota.clone()).collect()
    }

    pub(super) fn sort(&mut self) {
        let fullness = |standing: &Standing| standing.quota.fullness().unwrap_or(-1.0);
        self.standings.sort_by(|a, b| {
            let [a_name, b_name] =
                [&a.quota, &b.quota].map(|quota| (quota.kind, &quota.name, &quota.fileset));
            fullness(b).total_cmp(&fullness(a)).then(a_name.cmp(&b_name))
        });
    }

    /// When the latest scan was taken.
    pub fn scan_time(&self) -> Option<i64> {
        self.scan.as_ref()?.time
    }
}
