//! Spells what goes with a list's sums or records: when it was made, of which tree, and what it did not enter.
//!
//! The next tool needs the time before the sums, but most lists show their top only by their last record.
//! So a line with the time goes first, and the same line with the top follows the list's sums.

use std::time::SystemTime;

use super::walk_list;
use crate::cli::Report;
use crate::dirs::scan_line::ScanLine;
use crate::files::{Action, Extent, Fields, FileQuery};
use crate::text::calendar::{self, format_time};
use crate::text::time::Timestamp;
use crate::text::units::DAY;

/// A file system in use has newer files than this, so a list without any was made earlier.
const MOST_IDLE: i64 = 7 * DAY as i64;

/// The scan lines of one input file.
#[derive(Default)]
pub struct Provenance {
    /// The fields of each layout that the file has had, and the line that stands in for a head.
    layouts: Vec<(Fields, ScanLine)>,
    /// How many of the scan lines in the list's own heads have been passed on.
    passed_on: usize,
    pub extent: Extent,
}

impl Provenance {
    /// The lines to write when a layout with these fields has been settled. `heads` are the list's own so far, and
    /// `known` is what else is known of the scan.
    pub fn begin(
        &mut self,
        query: &FileQuery,
        fields: Fields,
        known: ScanLine,
        heads: &[ScanLine],
    ) -> Vec<u8> {
        let mut text = Vec::new();
        if heads.is_empty() {
            query.scan_line(&known, fields).push_to(&mut text);
        }
        self.layouts.push((fields, known));
        self.pass_on(query, heads, &mut text);
        text
    }

    fn pass_on(&mut self, query: &FileQuery, heads: &[ScanLine], text: &mut Vec<u8>) {
        let Some((fields, known)) = self.layouts.last() else { return };
        for head in &heads[std::mem::replace(&mut self.passed_on, heads.len())..] {
            line_for(head, known, *fields, query).push_to(text);
        }
    }

    /// The lines to write when the file has ended. `left_out` are the directories that its scan did not enter.
    pub fn end(mut self, query: &FileQuery, heads: &[ScanLine], left_out: &[Vec<u8>]) -> Vec<u8> {
        let mut text = Vec::new();
        self.pass_on(query, heads, &mut text);
        for top in
            self.extent.spelled_tops().into_iter().filter(|_| heads.iter().all(|head| head.top.is_none()))
        {
            for (fields, known) in &self.layouts {
                for head in if heads.is_empty() { std::slice::from_ref(known) } else { heads } {
                    line_for(&head.with_top(top.clone()), known, *fields, query).push_to(&mut text);
                }
            }
        }
        for dir in left_out.iter().filter(|dir| query.selection.location.holds_directory(dir)) {
            match (&query.action, self.layouts.last()) {
                (Action::Sum(options), Some((fields, _))) => options.push_left_out(&mut text, dir, *fields),
                (Action::Print(style), _) if style.makes_list() => walk_list::push_left_out(&mut text, dir),
                _ => {}
            }
        }
        text
    }
}

fn line_for(head: &ScanLine, known: &ScanLine, fields: Fields, query: &FileQuery) -> ScanLine {
    let mut line = query.scan_line(head, fields);
    line.time = query.given_now().or(head.time).or(known.time);
    line
}

/// When a scan was taken. Ages count from this time, and a tagged scan records it.
#[derive(Clone, Copy, Default)]
pub struct ScanTime {
    pub seconds: i64,
    /// Whether the result depends on this time, and nothing better than the clock gave it.
    is_guess: bool,
}

impl ScanTime {
    /// The time by `--now`, else by the list's own head, else by the log, else by the list's mtime, else by the
    /// clock. If the result depends on one of the last three, a note says which it was.
    pub fn settle(
        query: &FileQuery,
        stated: Option<i64>,
        logged: Option<i64>,
        modified: Option<SystemTime>,
        report: &Report,
    ) -> ScanTime {
        let (seconds, source) = match (query.given_now().or(stated), logged, modified) {
            (Some(seconds), ..) => return ScanTime { seconds, is_guess: false },
            (None, Some(logged), _) => (logged, "the scan's CURRENT_TIMESTAMP"),
            (None, None, Some(modified)) => (calendar::seconds_of(modified), "the list file's mtime"),
            (None, None, None) => (calendar::clock(), "the clock"),
        };
        let matters = query.needs_time();
        if matters {
            report.note(format_args!(
                "ages count from {source}, {}; --now sets another time",
                format_time(seconds)
            ));
        }
        ScanTime { seconds, is_guess: matters && logged.is_none() && modified.is_none() }
    }

    /// Warns if the clock was taken for the time of a list that seems to be older.
    pub fn check_against(self, latest_use: Timestamp, report: &Report) {
        if let Some(latest) = latest_use.known_seconds()
            && self.is_guess
            && latest_use.age_at(self.seconds) > MOST_IDLE
        {
            report.warn(format_args!(
                "ages count from the clock, but the list's newest time is {}; if the scan is that old, \
                 its files seem colder than they were, so give its time with --now",
                format_time(latest)
            ));
        }
    }
}
