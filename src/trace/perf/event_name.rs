//! perf's names of events, and the choice of the one event whose samples are folded.
//!
//! Periods of different events, such as cycles and page faults, cannot be added up. But a CPU with two
//! kinds of core has a performance monitoring unit (PMU) for each kind, and perf then records the one
//! event `cycles:P` under two names: `cpu_atom/cycles/P` and `cpu_core/cycles/P`.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::cli::{Error, Report, Result};
use crate::text::escape::{excerpt, quote};
use crate::trace::words::is_hex;

/// The letters that may follow an event, as in `cycles:ppp`. perf-list(1) describes them.
const MODIFIERS: &[u8] = b"ukhIGHpPSDWebR";
/// How the PMUs of a kind of core are named, on Intel's hybrid CPUs and on Arm's.
const CORE_PMU_PREFIXES: [&str; 5] = ["cpu_", "armv7_", "armv8_", "armv9_", "apple_"];
/// The most events that a message lists.
const MOST_LISTED: usize = 20;

/// An event's name, in its parts.
struct EventName<'a> {
    /// The PMU of a kind of core, if the name has one.
    core_pmu: Option<&'a [u8]>,
    /// Such as `cycles` or `sched:sched_switch`.
    event: &'a [u8],
    modifiers: &'a [u8],
}

impl<'a> EventName<'a> {
    fn parse(name: &'a [u8]) -> Self {
        Self::parse_with_core_pmu(name).unwrap_or_else(|| {
            let (event, modifiers) = split_modifiers(name);
            EventName { core_pmu: None, event, modifiers }
        })
    }

    /// Reads `cpu_core/cycles/P`, or `cpu_core/cycles:P/` as some versions of perf print it.
    fn parse_with_core_pmu(name: &'a [u8]) -> Option<Self> {
        let (pmu, rest) = name.split_once_str("/")?;
        let (inside, after) = rest.rsplit_once_str("/")?;
        let (event, modifiers) = match after.strip_prefix(b":").unwrap_or(after) {
            b"" => split_modifiers(inside),
            modifiers => (inside, modifiers),
        };
        // An event that is given by its number, as `r3c` or `event=0x3c`, differs from core to core.
        let first_term = event.split_str(",").next()?;
        let is_number = first_term.contains(&b'=') || first_term.strip_prefix(b"r").is_some_and(is_hex);
        let is_core = CORE_PMU_PREFIXES.iter().any(|prefix| pmu.starts_with_str(prefix));
        (is_core && !is_number).then_some(EventName { core_pmu: Some(pmu), event, modifiers })
    }

    fn is_same_on_any_core(&self, other: &EventName) -> bool {
        self.event == other.event && self.modifiers == other.modifiers
    }

    /// Whether `wanted` names this event. It may leave out the PMU, the subsystem and the modifiers.
    fn matches(&self, wanted: &EventName) -> bool {
        let without_subsystem = self.event.split_once_str(":").map(|(_, event)| event);
        (wanted.event == self.event || Some(wanted.event) == without_subsystem)
            && (wanted.core_pmu.is_none() || wanted.core_pmu == self.core_pmu)
            && (wanted.modifiers.is_empty() || wanted.modifiers == self.modifiers)
    }
}

fn split_modifiers(name: &[u8]) -> (&[u8], &[u8]) {
    let split = name.rsplit_once_str(":");
    split
        .filter(|(_, letters)| letters.iter().all(|letter| MODIFIERS.contains(letter)))
        .unwrap_or((name, b""))
}

/// Whether the name is that of a tracepoint, such as `sched:sched_switch`.
pub fn is_tracepoint(name: &[u8]) -> bool {
    EventName::parse(name).event.contains(&b':')
}

/// Picks the samples to fold, and remembers the events that it met for the messages at the end.
/// `wanted` is the value of `--event-filter`. Without it, the first sample's event is folded.
#[derive(Default)]
pub struct EventChoice {
    /// The first name is that of the first sample. Both lists stop one past [`MOST_LISTED`].
    folded: Vec<Vec<u8>>,
    skipped: BTreeSet<Vec<u8>>,
}

impl EventChoice {
    /// Whether a sample of the event with this name is folded.
    pub fn selects(&mut self, wanted: Option<&[u8]>, name: &[u8]) -> bool {
        if self.folded.iter().any(|folded| folded == name) {
            return true;
        }
        let event = EventName::parse(name);
        let is_selected = match (wanted, self.folded.first()) {
            (Some(wanted), _) => event.matches(&EventName::parse(wanted)),
            (None, Some(first)) => event.is_same_on_any_core(&EventName::parse(first)),
            (None, None) => true,
        };
        if is_selected && self.folded.len() <= MOST_LISTED {
            self.folded.push(name.to_vec());
        } else if !is_selected && self.skipped.len() <= MOST_LISTED && !self.skipped.contains(name) {
            self.skipped.insert(name.to_vec());
        }
        is_selected
    }

    /// Says which events were added up or left out, and fails if no sample was folded.
    pub fn conclude(&self, wanted: Option<&[u8]>, report: &Report) -> Result<()> {
        let (folded, skipped) = (listed(&self.folded), listed(&self.skipped));
        if self.folded.is_empty() {
            return Err(Error::Failed(match wanted {
                Some(wanted) if !self.skipped.is_empty() => {
                    format!("no sample is of the event {}; the input has {skipped}", quote(wanted))
                }
                _ => "the input has no samples; if you recorded block:block_rq_insert, it never fires for \
                      most I/O under the none scheduler, and block:block_rq_issue does"
                    .into(),
            }));
        }
        if self.folded.len() > 1 {
            report.note(format_args!("added up {folded}; --event-filter with a full name folds only one"));
        }
        if wanted.is_none() && !self.skipped.is_empty() {
            report.note(format_args!(
                "folded only {folded}; --event-filter chooses among the others: {skipped}"
            ));
        }
        Ok(())
    }
}

fn listed<'a>(names: impl IntoIterator<Item = &'a Vec<u8>>) -> String {
    let text = |(index, name): (usize, &Vec<u8>)| match &name[..] {
        _ if index == MOST_LISTED => "and more".into(),
        b"" => "an unnamed event".into(),
        name => excerpt(name, 60),
    };
    Vec::from_iter(names.into_iter().enumerate().map(text)).join(", ")
}
