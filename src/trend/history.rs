//! The sizes of all subtrees in all scans.

use hashbrown::HashMap;

use super::scan_time::is_dated_by_name;
use super::series::Series;
use super::subtrees::Subtrees;
use crate::cli::{Error, Report, Result};
use crate::dirs::path;
use crate::dirs::scan_line::{BY, SELECT};
use crate::scan::Summary;
use crate::text::calendar::format_time;

/// Numbered parts, such as `2026-01-15_0001` and `2026-01-15_0002`, look like scans a minute apart. So times
/// from names must differ by this many seconds to count as different.
const LEAST_GUESSED_GAP: i64 = 61;

/// At least two whole scans, in order of time.
pub struct History {
    /// The time of each scan. No two are equal.
    pub times: Vec<i64>,
    /// Each subtree's path and series, which numbers the scans as `times` does.
    pub subtrees: Vec<(Vec<u8>, Series)>,
    /// The series of all the input, including what lies above the subtrees.
    pub total: Vec<i128>,
    /// What the latest scan was limited to, for people to read.
    pub selection: Option<String>,
    /// The names of the keys before the latest scan's paths.
    pub keys: Option<String>,
    /// How many scans were left out because they are incomplete or empty.
    pub left_out: usize,
}

/// A scan that is to be part of a history.
pub struct Scan {
    /// What messages call it.
    pub name: String,
    pub time: i64,
    /// Its number in each [`Series`] that was read, which follows the order of the input.
    pub index: usize,
    /// How many times the input held it. Its sums are that many times too large.
    pub copies: u32,
    pub summary: Summary,
}

impl History {
    /// Takes these scans of `table`, and sorts them by time.
    pub fn new(
        table: Subtrees<Series>,
        mut scans: Vec<Scan>,
        left_out: usize,
        report: &Report,
    ) -> Result<History> {
        scans.sort_by_key(|scan| scan.time);
        let scans = without_copies(&table, scans, report)?;
        if scans.len() < 2 {
            return Err(Error::Failed(format!(
                "a trend needs two whole scans of different times, and the input has {}; \
                 each file is one scan, so a file that holds several must come on stdin",
                if scans.is_empty() { "none" } else { "one" }
            )));
        }
        for pair in scans.windows(2) {
            for reason in pair[0].summary.unlikeness(&pair[1].summary) {
                report.warn(format_args!("from {} to {}: {reason}", pair[0].name, pair[1].name));
            }
        }
        let (depth, mut total, mut subtrees) = (table.depth(), vec![0; scans.len()], Vec::new());
        let places: HashMap<usize, usize> =
            scans.iter().enumerate().map(|(place, scan)| (scan.index, place)).collect();
        for (path, in_input_order) in table.into_entries() {
            let kept = in_input_order.points().filter_map(|(index, _)| places.get(&index));
            let series: Series = kept.map(|&place| (place, scans[place].value_in(&in_input_order))).collect();
            series.points().for_each(|(place, value)| total[place] += value);
            if path::frames(&path).count() > depth && series.points().next().is_some() {
                subtrees.push((path, series));
            }
        }
        let times = scans.iter().map(|scan| scan.time).collect();
        let [selection, keys] =
            [SELECT, BY].map(|word| scans[scans.len() - 1].summary.scan_lines.describe(word));
        Ok(History { times, subtrees, total, selection, keys, left_out })
    }
}

impl Scan {
    fn value_in(&self, series: &Series) -> i128 {
        series.value_in(self.index) / i128::from(self.copies)
    }

    fn has_time_of(&self, earlier: &Scan) -> bool {
        let is_guessed = |scan: &Scan| {
            scan.summary.input_scan_lines.earliest_time().is_none() && is_dated_by_name(&scan.name)
        };
        self.time - earlier.time < if is_guessed(self) && is_guessed(earlier) { LEAST_GUESSED_GAP } else { 1 }
    }
}

/// Drops a scan that repeats the one before, as a link such as `latest.dirs` does. If two scans of one
/// time differ, nothing tells which is right, or whether they are parts of one scan.
fn without_copies(table: &Subtrees<Series>, sorted: Vec<Scan>, report: &Report) -> Result<Vec<Scan>> {
    let mut kept: Vec<Scan> = Vec::new();
    for scan in sorted {
        let Some(twin) = kept.last().filter(|last| scan.has_time_of(last)) else {
            kept.push(scan);
            continue;
        };
        let (both, time) = (format!("{} and {}", twin.name, scan.name), format_time(twin.time));
        if table.values().any(|series| twin.value_in(series) != scan.value_in(series)) {
            return Err(Error::Failed(format!(
                "{both} differ, but have the same time, {time}; \
                 leave one out, or merge them with dirsum if they are parts of one scan"
            )));
        }
        report.note(format_args!("{both} have the same time and sizes, and count as one scan"));
    }
    Ok(kept)
}
