//! A quota, whichever file it came from.

use std::fmt;

use crate::dirs::{Column, tags};
use crate::rank::formats::counted;
use crate::text::digits;
use crate::text::escape::{printable, push_escaped};
use crate::text::units::DAY;

/// What a quota applies to. Each kind covers the same data, so quotas of different kinds are never added up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Fileset,
    User,
    Group,
    Path,
}

impl Kind {
    pub const CHOICES: [(&str, Kind); 4] =
        [("fileset", Kind::Fileset), ("user", Kind::User), ("group", Kind::Group), ("path", Kind::Path)];

    pub fn name(self) -> &'static str {
        Self::CHOICES[self as usize].0
    }

    /// The tags that name such an owner in a scan, the better one first.
    pub fn tags(self) -> &'static [&'static str] {
        match self {
            Kind::Fileset => &["fileset"],
            Kind::User => &["user", "uid"],
            Kind::Group => &["group", "gid"],
            Kind::Path => &[],
        }
    }

    /// The kind of owner that a tag names.
    pub fn of_tag(tag: &str) -> Option<Kind> {
        Self::CHOICES.into_iter().map(|choice| choice.1).find(|kind| kind.tags().contains(&tag))
    }
}

/// How long usage may stay over the soft limit. The more urgent one is the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grace {
    Expired,
    SecondsLeft(u64),
}

impl Grace {
    /// Reads `none`, `expired`, `6 days`, `2hours`, `1 minute`, or repquota's hours and minutes, as in `13:20`.
    /// It gives `None` for anything else, and `Some(None)` if no grace period runs.
    pub(super) fn parse(text: &[u8]) -> Option<Option<Grace>> {
        let text = text.trim_ascii().to_ascii_lowercase();
        let (count, unit) = match &text[..] {
            b"" | b"none" | b"-" => return Some(None),
            b"expired" => return Some(Some(Grace::Expired)),
            text => text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count()),
        };
        let (count, unit) = (digits::parse(count)?, unit.trim_ascii());
        let (length, more) = match unit.strip_suffix(b"s").unwrap_or(unit) {
            b"week" => (7 * DAY, 0),
            b"day" => (DAY, 0),
            b"hour" => (3600, 0),
            b"minute" => (60, 0),
            b"second" => (1, 0),
            [b':', minutes @ ..] if minutes.len() == 2 => (3600, 60 * digits::parse(minutes)?),
            _ => return None,
        };
        Some(Some(Grace::SecondsLeft(count.checked_mul(length)?.checked_add(more)?)))
    }
}

impl fmt::Display for Grace {
    /// The time is rounded down, so that nobody counts on more than they have.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Grace::SecondsLeft(seconds) = *self else { return out.write_str("expired") };
        let (length, unit) = match seconds {
            _ if seconds >= 2 * DAY || seconds == DAY => (DAY, "day"),
            3600.. => (3600, "hour"),
            60.. => (60, "minute"),
            _ => (1, "second"),
        };
        out.write_str(&counted((seconds / length).into(), unit))
    }
}

/// A quota on one thing: space in KiB, or files.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Allowance {
    /// In a kept table this is `None` until a scan gives the usage, and stays so if the scan lacks the owner.
    pub used: Option<u64>,
    /// A limit of 0 means no limit. A kept table has only the soft limit.
    pub soft: u64,
    pub hard: u64,
    /// `None` while no grace period runs.
    pub grace: Option<Grace>,
    /// What GPFS has handed to nodes and not yet accounted for. It counts against the hard limit alone.
    pub in_doubt: u64,
}

impl Allowance {
    /// The soft limit, else the hard one.
    pub fn limit(&self) -> Option<u64> {
        [self.soft, self.hard].into_iter().find(|&limit| limit > 0)
    }

    /// The amount that counts against the limit that is nearest, and that limit. GPFS refuses a write once the
    /// usage and what is in doubt together reach the hard limit, even below the soft one.
    pub fn load(&self) -> Option<(u128, u128)> {
        let used = u128::from(self.used?);
        let loads = [(used + u128::from(self.in_doubt), self.hard.into()), (used, self.soft.into())];
        let ratio = |&(amount, limit): &(u128, u128)| amount as f64 / limit as f64;
        loads.into_iter().filter(|load| load.1 > 0).max_by(|a, b| ratio(a).total_cmp(&ratio(b)))
    }

    /// What is in doubt, if it counts toward the fullness.
    pub fn counted_in_doubt(&self) -> Option<u64> {
        (self.load()?.0 > self.used?.into()).then_some(self.in_doubt)
    }

    /// The fullness in percent, rounded down.
    pub fn percent(&self) -> Option<u128> {
        self.load().map(|(amount, limit)| amount * 100 / limit)
    }

    /// The load as a fraction, so 1 is full.
    pub fn fullness(&self) -> Option<f64> {
        self.load().map(|(amount, limit)| amount as f64 / limit as f64)
    }
}

/// One row of a report or a table. Its names are spelled as in a path of dirs, and so have no control bytes.
#[derive(Clone, PartialEq)]
pub struct Quota {
    pub kind: Kind,
    /// A path ends in a slash. An owner without a name has its number here, and one whose name another owner has too
    /// has both, as in `ann#7`.
    pub name: Vec<u8>,
    /// The uid or gid, if the report has it.
    pub id: Option<u64>,
    /// For a user's or group's quota within one fileset. It is empty for any other.
    pub fileset: Vec<u8>,
    pub space: Allowance,
    pub files: Allowance,
}

impl Quota {
    /// A quota without limits. The names have no escapes.
    pub(super) fn new(kind: Kind, raw_name: &[u8], raw_fileset: &[u8]) -> Quota {
        let (name, fileset) = (spelled(raw_name), spelled(raw_fileset));
        Quota { kind, name, id: None, fileset, space: Allowance::default(), files: Allowance::default() }
    }

    /// Space, and then files.
    pub fn allowances(&self) -> [(Column, &Allowance); 2] {
        [(Column::Kb, &self.space), (Column::Files, &self.files)]
    }

    pub fn has_limit(&self) -> bool {
        self.space.limit().or(self.files.limit()).is_some()
    }

    /// The fullness of space or of files, whichever is higher.
    pub fn fullness(&self) -> Option<f64> {
        self.allowances().into_iter().filter_map(|(_, allowance)| allowance.fullness()).reduce(f64::max)
    }

    /// [`Quota::fullness`] in percent, rounded down.
    pub fn percent(&self) -> Option<u128> {
        self.space.percent().max(self.files.percent())
    }

    /// The grace period of space or of files, whichever is more urgent.
    pub fn grace(&self) -> Option<Grace> {
        self.space.grace.into_iter().chain(self.files.grace).min()
    }

    /// The name without escapes, and the number, for whatever knows an owner by either.
    pub fn raw_names(&self) -> impl Iterator<Item = Vec<u8>> {
        [tags::unescaped(&self.name).into_owned()]
            .into_iter()
            .chain(self.id.map(|id| id.to_string().into_bytes()))
    }

    /// Whether a line with this tag can only be this quota's or wholly someone else's.
    pub(super) fn is_told_by(&self, tag: &str) -> bool {
        Kind::of_tag(tag)
            .is_some_and(|kind| kind == self.kind || (kind == Kind::Fileset && !self.fileset.is_empty()))
    }

    /// Such as `user ann in climate`, for messages.
    pub fn label(&self) -> String {
        self.described_as(self.kind.name(), "in")
    }

    /// The name after a noun, and then the fileset that it is limited to after `within`.
    pub(super) fn described_as(&self, noun: &str, within: &str) -> String {
        let owner = format!("{noun} {}", printable(&self.name));
        if self.fileset.is_empty() { owner } else { format!("{owner} {within} {}", printable(&self.fileset)) }
    }
}

/// A name in the spelling of dirs.
pub(super) fn spelled(raw: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(raw.len());
    push_escaped(&mut text, raw, b"\\");
    text
}

/// The quotas of one file.
pub struct Quotas {
    /// The file, as messages name it.
    pub file_name: String,
    /// Whether it is a table that a person keeps, so that usage must come from a scan.
    pub is_kept_table: bool,
    /// The quotas that are reported on. Each has a limit.
    pub wanted: Vec<Quota>,
    /// The other rows. They only show that an owner in the scan is known to the file.
    pub(super) unwanted: Vec<Quota>,
    /// The rows of the kinds that are not asked for. They only show whom else a name may mean.
    pub(super) other_kinds: Vec<Quota>,
}

impl Quotas {
    /// Narrows the wanted quotas. That makes a scan cheaper to go through.
    pub fn keep(&mut self, is_wanted: impl Fn(&Quota) -> bool) {
        self.unwanted.extend(self.wanted.extract_if(.., |quota| !is_wanted(quota)));
    }

    /// Sets the other kinds aside, so that a scan is not searched for them.
    pub fn keep_kind(&mut self, kind: Kind) {
        for quotas in [&mut self.wanted, &mut self.unwanted] {
            self.other_kinds.extend(quotas.extract_if(.., |quota| quota.kind != kind));
        }
    }

    /// Every row of the file.
    pub(super) fn all(&self) -> impl Iterator<Item = &Quota> {
        self.wanted.iter().chain(&self.unwanted).chain(&self.other_kinds)
    }
}
