//! What one batch of a scan has found out, written so that another process can judge the whole scan.
//!
//! A path that matches nothing in one batch may match in the next, and each node looks up names for itself.
//! The lines are comments, so they can be kept in the batch's dirs:
//!
//! ```text
//! # found: under NUMBER                 this path of --under or --under-from has matched
//! # found: exclude NUMBER               the same for --exclude and --exclude-from
//! # found: user ID NAME                 what the node calls this id; likewise group
//! # found: future COUNT SECONDS PATH    the times after the scan, and the latest of them
//! ```

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;

use super::future_times::FutureTimes;
use super::location::Location;
use super::names::{self, Database};
use crate::cli::{Report, Result};
use crate::io::Input;
use crate::text::digits;
use crate::text::escape::{push_escaped, push_unescaped, quote};

const PREFIX: &str = "# found: ";

/// The findings of this process.
pub fn text(location: &Location, future_times: &FutureTimes) -> Vec<u8> {
    let mut text = Vec::new();
    let mut push_line = |start: String, raw_rest: &[u8]| {
        text.extend(format!("{PREFIX}{start}").bytes());
        push_escaped(&mut text, raw_rest, b"\\");
        text.push(b'\n');
    };
    location.subtrees.sightings.marked().for_each(|number| push_line(format!("under {number}"), b""));
    location.exclusions.sightings().marked().for_each(|number| push_line(format!("exclude {number}"), b""));
    names::for_each_answer(|database, id, name| push_line(format!("{} {id} ", database.noun()), name));
    if let FutureTimes { count: count @ 1.., example: (time, path) } = future_times {
        push_line(format!("future {count} {} ", time.max(&0)), path);
    }
    text
}

/// The findings of all batches.
#[derive(Default)]
pub struct Findings {
    pub future_times: FutureTimes,
    names: BTreeMap<(Database, u64), BTreeSet<Vec<u8>>>,
}

impl Findings {
    /// Reads the findings among any other lines, and marks in `location` what has matched.
    pub fn read(input: Input, location: &Location, report: &Report) -> Result<Findings> {
        let mut findings = Findings::default();
        input.for_each_line(|line| {
            report.valid_line();
            match line.text().strip_prefix(PREFIX.as_bytes()).map(|text| findings.take(text, location)) {
                Some(None) => report.damaged(line, "wanted a line of a batch's findings"),
                _ => Ok(()),
            }
        })?;
        Ok(findings)
    }

    fn take(&mut self, text: &[u8], location: &Location) -> Option<()> {
        let (kind, rest) = text.split_once_str(" ")?;
        let (number, rest) = digits::split_number(rest)?;
        let mut raw_rest = Vec::new();
        push_unescaped(&mut raw_rest, rest.strip_prefix(b" ").unwrap_or(rest));
        match kind {
            b"under" => location.subtrees.sightings.mark(number.try_into().ok()?),
            b"exclude" => location.exclusions.sightings().mark(number.try_into().ok()?),
            b"user" => _ = self.names.entry((Database::Users, number)).or_default().insert(raw_rest),
            b"group" => _ = self.names.entry((Database::Groups, number)).or_default().insert(raw_rest),
            b"future" => {
                let (time, path) = digits::split_number(&raw_rest)?;
                self.future_times.add(number, time.try_into().ok()?, path.strip_prefix(b" ")?);
            }
            _ => return None,
        }
        Some(())
    }

    /// Makes the result incomplete if an id has two names, or had none on a node although this host has one.
    pub fn check_names(self, report: &Report) {
        for ((database, id), mut names) in self.names {
            if names.contains(id.to_string().as_bytes()) {
                names.insert(names::shared_answer(database, id).text.into());
            }
            if let [one, other, ..] = &Vec::from_iter(names)[..] {
                let warning = format_args!(
                    "{} {id} is {} on one node and {} on another, so sums and selections by name are wrong; \
                     give all nodes the same names, leave such nodes out of -N, or scan with --defer",
                    database.noun(),
                    quote(one),
                    quote(other)
                );
                return report.incomplete("the nodes disagree on the names of owners", warning);
            }
        }
    }
}
