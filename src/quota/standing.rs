//! Where each owner stands: the quota, and what the scans add to it.

use super::Quota;
use super::growth::Growth;
use super::savings::Savings;
use crate::dirs::scan_line::ScanLines;
use crate::dirs::{Column, Totals};
use crate::text::calendar::Month;

/// One row of the result.
pub struct Standing {
    /// For a kept table, its usage is the scan's.
    pub quota: Quota,
    /// What the latest scan has of this owner. It is `None` if there is no scan, or the owner is not in it.
    pub scanned: Option<Totals>,
    /// The rows of `dirtop --reclaim` for this owner, less what is mostly on tape, new or recalled. It is `None` where
    /// `scanned` is, or if that option would refuse the scan.
    pub(super) savings: Option<Savings>,
    /// When the quota's next limit will be reached, and whether that is the limit on space or on files.
    pub full_at: Option<(i64, Column)>,
    /// It is `None` unless two scans have all of the owner's files.
    pub(super) growth: Option<Growth>,
    pub(super) kb_premigrated: i128,
}

/// What the advice says about the latest scan.
pub(super) struct ScanFacts {
    pub lines: ScanLines,
    /// What is cold was last used before this month.
    pub first_newer: Month,
    /// Whether a row may hold newer files than the scan shows.
    pub is_doubtful: bool,
}

/// The wanted quotas of one file.
#[derive(Default)]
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
    /// What is known without a scan.
    pub(super) fn new(quotas: &[Quota], is_kept_table: bool) -> Assessment {
        let standing = |quota| Standing {
            quota,
            scanned: None,
            savings: None,
            full_at: None,
            growth: None,
            kb_premigrated: 0,
        };
        Assessment {
            standings: quotas.iter().cloned().map(standing).collect(),
            is_kept_table,
            ..Assessment::default()
        }
    }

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
        self.scan.as_ref()?.lines.earliest_time()
    }
}
