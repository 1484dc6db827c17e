//! `--older`, `--newer` and the key `age`, on dirs, which know only the month of a file's last use.

use super::options::ReadOptions;
use crate::cli::Report;
use crate::dirs::attribute::AGE_CLASSES;
use crate::text::calendar::Month;
use crate::text::units::DAY;

/// The months at which the options part the lines, for one value of "now".
/// Two times that give equal months give the same result.
#[derive(Clone, Default, PartialEq)]
pub struct Ages {
    /// `--older` keeps the months before this one.
    older_before: Option<Month>,
    /// `--newer` keeps this month and the later ones.
    newer_from: Option<Month>,
    /// For each limit between two classes of age, the first month that is newer than it.
    class_limits: Option<[Month; 4]>,
}

impl Ages {
    pub fn at(now: i64, options: &ReadOptions) -> Ages {
        let first_newer = |age| Month::first_newer(age, now);
        Ages {
            older_before: options.criteria.older.map(first_newer),
            newer_from: options.criteria.newer.map(first_newer),
            class_limits: options.needs_age_classes().then(|| AGE_CLASSES.limits.map(first_newer)),
        }
    }

    /// Whether a line is selected. One whose month is not known is never older.
    #[inline]
    pub fn keeps(&self, used: Option<Month>) -> bool {
        let is_before = |limit| used.is_some_and(|used| used < limit);
        self.older_before.is_none_or(is_before) && !self.newer_from.is_some_and(is_before)
    }

    /// The value of `age`. It is empty if the month is not known.
    #[inline]
    pub fn class_of(&self, used: Option<Month>) -> &'static [u8] {
        let (Some(used), Some(limits)) = (used, self.class_limits) else { return b"" };
        AGE_CLASSES.names[limits.iter().filter(|&&limit| used < limit).count()].as_bytes()
    }

    /// How many of the limits come after a month. The options treat two months alike if they have the same number.
    #[inline]
    pub fn limits_above(&self, used: Option<Month>) -> u32 {
        let limits = self.class_limits.iter().flatten().chain(&self.older_before).chain(&self.newer_from);
        used.map_or(u8::MAX.into(), |used| limits.filter(|&&limit| used < limit).count() as u32)
    }

    /// Tells the user where the months part, since that is up to a month away from the age that was asked for.
    pub fn note_months(&self, report: &Report) {
        self.bounds().for_each(|sentence| report.note(sentence));
    }

    /// These say nothing of "use", which a scan without access times cannot tell.
    fn bounds(&self) -> impl Iterator<Item = String> {
        let older = self.older_before.map(|month| format!("--older keeps the months before {month}"));
        let newer = self.newer_from.map(|month| format!("--newer keeps {month} and later months"));
        older.into_iter().chain(newer)
    }

    /// For each option that reads ages, a sentence on the months that it stands for.
    pub fn explanations(&self) -> impl Iterator<Item = String> {
        let classes = self.class_limits.map(|limits| {
            let starts =
                AGE_CLASSES.names.iter().zip(limits).map(|(name, month)| format!("{name} from {month}"));
            format!("Ages are whole months: {}", Vec::from_iter(starts).join(", "))
        });
        self.bounds().chain(classes)
    }
}

/// Rounded to months, an age of a few days may select ten times as much as was meant.
pub fn warn_of_short_ages(options: &ReadOptions, report: &Report) {
    for (flag, age) in [("--older", options.criteria.older), ("--newer", options.criteria.newer)] {
        if age.is_some_and(|age| age < 30 * DAY) {
            report.warn(format_args!(
                "{flag} under 30 days is finer than a scan can tell, since it knows only months; \
                 for days, give {flag} to gpfs-list2dir or gpfs-list2files with the list"
            ));
        }
    }
}
