//! The sizes of all subtrees in all scans.

use super::subtrees::Subtrees;
use crate::dirs::scan_line::{BY, SELECT};
use crate::dirs::{Summary, path};
use crate::filter::calendar::format_time;
use crate::filter::{Error, Report, Result};

/// At least two whole scans, in order of time. Every series has one value for each of them.
pub struct History {
    /// They rise strictly.
    pub times: Vec<i64>,
    /// Each subtree's path and series. A subtree that a scan lacks is 0 there.
    pub subtrees: Vec<(Vec<u8>, Vec<i128>)>,
    /// The series of all the input, including what lies above the subtrees.
    pub total: Vec<i128>,
    /// What the latest scan was limited to, for people to read.
    pub selection: Option<String>,
    /// The names of the keys before its paths.
    pub keys: Option<String>,
    /// How many scans were left out because they are incomplete or empty.
    pub left_out: usize,
}

/// A scan that is to be part of a history.
pub struct Scan {
    /// What messages call it.
    pub name: String,
    pub time: i64,
    /// Its place in the series of the table, which are in the order of the input.
    pub index: usize,
    pub summary: Summary,
}

impl History {
    /// Takes these scans of `table`, and sorts them by time.
    pub fn new(
        table: Subtrees<Vec<i128>>,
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
        for (path, values) in table.into_entries() {
            let series: Vec<i128> = scans.iter().map(|scan| scan.value_in(&values)).collect();
            total.iter_mut().zip(&series).for_each(|(sum, value)| *sum += value);
            if path::frames(&path).count() > depth && series.iter().any(|&value| value != 0) {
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
    fn value_in(&self, values: &[i128]) -> i128 {
        values.get(self.index).copied().unwrap_or(0)
    }
}

/// Drops a scan that repeats the one before, as a link such as `latest.dirs` does. If two scans of one
/// time differ, nothing tells which is right, or whether they are parts of one scan.
fn without_copies(table: &Subtrees<Vec<i128>>, sorted: Vec<Scan>, report: &Report) -> Result<Vec<Scan>> {
    let mut kept: Vec<Scan> = Vec::new();
    for scan in sorted {
        let Some(twin) = kept.last().filter(|last| last.time == scan.time) else {
            kept.push(scan);
            continue;
        };
        let (both, time) = (format!("{} and {}", twin.name, scan.name), format_time(scan.time));
        if table.values().any(|values| twin.value_in(values) != scan.value_in(values)) {
            return Err(Error::Failed(format!(
                "{both} differ, but have the same time, {time}; \
                 leave one out, or merge them with dirsum if they are parts of one scan"
            )));
        }
        report.note(format_args!("{both} have the same time and sizes, and count as one scan"));
    }
    Ok(kept)
}
