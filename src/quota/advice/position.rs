//! Where an owner stands, and by when they must act.

use super::amount_in_words;
use crate::dirs::Column;
use crate::quota::savings::{GOAL_PERCENT, excess};
use crate::quota::{Allowance, Assessment, Grace, Kind, Quota, Standing};
use crate::text::calendar::Date;
use crate::text::units::{DAY, with_commas};

/// An owner who has room is still asked to act if the limit will be reached this soon after the scan.
const SOON: u64 = 60 * DAY;

/// The allowances whose limit and usage are known, the fuller first.
pub fn fullest_first(quota: &Quota) -> Vec<(Column, &Allowance)> {
    let mut known = Vec::from_iter(quota.allowances().into_iter().filter(|one| one.1.percent().is_some()));
    if quota.files.fullness() > quota.space.fullness() {
        known.reverse();
    }
    known
}

/// The reader knows a fileset as their project.
fn owner(quota: &Quota) -> String {
    let noun = match quota.kind {
        Kind::Fileset => "Project",
        Kind::User => "User",
        Kind::Group => "Group",
        Kind::Path => "Folder",
    };
    quota.described_as(noun, "in project")
}

pub fn headline(quota: &Quota) -> String {
    match (fullest_first(quota).first(), quota.percent()) {
        (Some((column, _)), Some(percent)) => {
            let what =
                if *column == Column::Files { "quota on the number of files" } else { "storage quota" };
            format!("{} is at {percent}% of its {what}", owner(quota))
        }
        _ => format!("{}: the usage is unknown", owner(quota)),
    }
}

pub fn paragraphs(standing: &Standing, assessment: &Assessment) -> Vec<String> {
    let allowances = fullest_first(&standing.quota);
    let states = allowances.iter().map(|&(column, allowance)| (QuotaState::of(allowance), column, allowance));
    let Some((state, column, allowance)) = states.min_by_key(|one| one.0) else {
        return vec!["The scan does not have all of your files, so nothing can be said of them.".into()];
    };
    let is_soon = |(full, _): (i64, _)| assessment.scan_time().is_none_or(|time| full.abs_diff(time) <= SOON);
    let state = if state == QuotaState::Fine && standing.full_at.is_some_and(is_soon) {
        QuotaState::Filling
    } else {
        state
    };
    let mut deadline = state.in_words(column, allowance, assessment.is_kept_table);
    if let Some((time, column)) = standing.full_at {
        let what = if column == Column::Files { "files" } else { "space" };
        let date = Date::of(time);
        deadline +=
            &format!(" If your data goes on growing as it has, you reach the limit on {what} around {date}.");
        if assessment.is_rough {
            deadline += " That date is rough, since it rests on few scans.";
        }
    }
    vec![Vec::from_iter(allowances.iter().filter_map(|one| usage(one.0, one.1))).join(" "), deadline]
}

fn usage(column: Column, allowance: &Allowance) -> Option<String> {
    let ((_, limit), percent) = (allowance.load()?, allowance.percent()?);
    let show = |amount| amount_in_words(column, amount);
    let used = show(allowance.used?.into());
    let (usage, limit) = match column {
        Column::Files => (format!("You have {used}, counting folders"), with_commas(limit)),
        _ => (format!("You use {used}"), show(limit)),
    };
    Some(match allowance.counted_in_doubt() {
        Some(in_doubt) => format!(
            "{usage}. With {} that the file system has reserved for running jobs, that is {percent}% of the hard limit of {limit}.",
            show(in_doubt.into())
        ),
        None => format!("{usage}, and the limit is {limit} ({percent}%)."),
    })
}

/// The most urgent comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum QuotaState {
    AtHardLimit,
    InGrace(Grace),
    AtLimit,
    Near,
    Filling,
    Fine,
}

impl QuotaState {
    fn of(allowance: &Allowance) -> QuotaState {
        let used = allowance.used.unwrap_or(0);
        match allowance.grace {
            _ if (1..=used).contains(&allowance.hard) => QuotaState::AtHardLimit,
            Some(grace) => QuotaState::InGrace(grace),
            None if allowance.percent() >= Some(100) => QuotaState::AtLimit,
            None if excess(allowance) > Some(0) => QuotaState::Near,
            None => QuotaState::Fine,
        }
    }

    fn in_words(self, column: Column, allowance: &Allowance, is_kept_table: bool) -> String {
        let blocked = if column == Column::Files {
            "you cannot create new files"
        } else {
            "you cannot write any more data"
        };
        let Allowance { hard, in_doubt, .. } = *allowance;
        let or_at_hard_limit = match hard {
            0 => String::new(),
            _ => format!(", or as soon as you reach {}", amount_in_words(column, hard.into())),
        };
        let text = match self {
            QuotaState::AtHardLimit => {
                return format!("Please act today: {blocked}, and your jobs may fail.");
            }
            QuotaState::InGrace(Grace::Expired) => format!(
                "Please act today: the time that you may stay over the limit has run out. \
                 Until you are back under it, {blocked}, and your jobs may fail."
            ),
            QuotaState::InGrace(left) => format!(
                "Please get back under the limit within {left} of this report. \
                 After that{or_at_hard_limit}, {blocked}, and your jobs may fail."
            ),
            QuotaState::AtLimit => "Please make room now, since you have reached the limit.".into(),
            QuotaState::Near if is_kept_table => "Please make room before you reach the limit.".into(),
            QuotaState::Near if allowance.load().is_some_and(|(_, limit)| limit == hard.into()) => {
                format!(
                    "Please make room before you reach the limit. From then on {blocked}, and your jobs may fail."
                )
            }
            QuotaState::Near => format!(
                "Please make room before you reach the limit. You may pass it only for a short time. \
                 After that{or_at_hard_limit}, {blocked}, and your jobs may fail."
            ),
            QuotaState::Filling => "You have room now, but it is going fast.".into(),
            QuotaState::Fine => format!("That is within {GOAL_PERCENT}%, so you need do nothing now."),
        };
        if (1..=allowance.used.unwrap_or(0).saturating_add(in_doubt)).contains(&hard) {
            return text + " Writes may fail already.";
        }
        text
    }
}
