//! The sizes of all subtrees in all scans.

use hashbrown::HashMap;

use super::archive::DatedScan;
use super::scan_time::date_in_name;
use super::series::{Series, Track};
use super::subtrees::{Cut, Subtrees};
use crate::cli::{Error, Report, Result};
use crate::dirs::moved::Move;
use crate::dirs::scan_line::ScanLines;

/// Numbered parts, such as `2026-01-15_0001` and `2026-01-15_0002`, look like scans a minute apart. So times
/// from names must differ by this many seconds to count as different.
const LEAST_GUESSED_GAP: i64 = 61;

/// At least two whole scans, in order of time.
pub struct History {
    /// The time of each scan. No two are equal.
    pub times: Vec<i64>,
    pub cut: Cut,
    /// For each row of the cut, and each directory above the rows. They number the scans as `times` does.
    pub tracks: HashMap<Vec<u8>, Track>,
    /// What has probably moved from one row to another, and counts under its latest path in every scan.
    pub moves: Vec<Move>,
    /// Those of the latest scan, which tell its part, selection and keys.
    pub scan_lines: ScanLines,
    /// How many scans were left out because they are incomplete or empty.
    pub left_out: usize,
}

/// A scan that is to be part of a history.
pub struct ReadScan {
    pub dated: DatedScan,
    /// Its number in each [`Series`] that was read, which follows the order of the input.
    pub index: usize,
    /// How many times the input held it. Its sums are that many times too large.
    pub copies: usize,
}

impl History {
    /// Takes these scans of `table`, and gives them back in order of time.
    pub fn new(
        table: Subtrees<Series>,
        mut scans: Vec<ReadScan>,
        left_out: usize,
        report: &Report,
    ) -> Result<(History, Vec<DatedScan>)> {
        scans.sort_by_key(|scan| scan.dated.time);
        let scans = without_copies(&table, scans, report)?;
        if scans.len() < 2 {
            return Err(Error::Failed(format!(
                "a trend needs two whole scans of different times, and the input has {}; \
                 each file is one scan, so a file that holds several must come on stdin",
                if scans.is_empty() { "none" } else { "one" }
            )));
        }
        scans.windows(2).try_for_each(|pair| pair[0].dated.check_next(&pair[1].dated, report))?;
        let (cut, mut tracks) =
            (Cut { depth: table.depth(), opened: Vec::new() }, HashMap::<_, Track>::new());
        let places: HashMap<usize, usize> =
            scans.iter().enumerate().map(|(place, scan)| (scan.index, place)).collect();
        for (path, in_input_order) in table.values {
            let sizes = &mut tracks.entry_ref(cut.row_of(&path)).or_default().sizes;
            for &place in in_input_order.points().filter_map(|(index, _)| places.get(&index)) {
                sizes.add(place, scans[place].value_in(&in_input_order));
            }
        }
        let scans = Vec::from_iter(scans.into_iter().map(|scan| scan.dated));
        let times = scans.iter().map(|scan| scan.time).collect();
        let scan_lines = scans[scans.len() - 1].summary.scan_lines.clone();
        Ok((History { times, cut, tracks, moves: Vec::new(), scan_lines, left_out }, scans))
    }

    /// Each row with its change over the whole period.
    pub fn changes(&self) -> impl Iterator<Item = (&[u8], i128)> + Clone {
        let rows = self.tracks.iter().filter(|(path, _)| self.cut.is_row(path));
        rows.map(|(path, track)| (&path[..], track.change_until(self.times.len() - 1)))
    }
}

impl ReadScan {
    fn value_in(&self, series: &Series) -> i128 {
        series.value_in(self.index) / self.copies as i128
    }

    fn has_time_of(&self, earlier: &ReadScan) -> bool {
        let is_guessed = |scan: &DatedScan| {
            scan.summary.input_scan_lines.earliest_time().is_none() && date_in_name(&scan.name).is_some()
        };
        let (one, other) = (&earlier.dated, &self.dated);
        other.time - one.time < if is_guessed(one) && is_guessed(other) { LEAST_GUESSED_GAP } else { 1 }
    }
}

/// Drops a scan that repeats the one before, as a link such as `latest.dirs` does.
fn without_copies(table: &Subtrees<Series>, sorted: Vec<ReadScan>, report: &Report) -> Result<Vec<ReadScan>> {
    let mut kept: Vec<ReadScan> = Vec::new();
    for scan in sorted {
        let Some(twin) = kept.last().filter(|last| scan.has_time_of(last)) else {
            kept.push(scan);
            continue;
        };
        let (one, other) = (&twin.dated, &scan.dated);
        one.refuse_other_tree(other)?;
        if table.values.values().any(|series| twin.value_in(series) != scan.value_in(series)) {
            return Err(one.clash_with(other));
        }
        report.note(format_args!(
            "{} and {} have the same time and sizes, and count as one scan",
            one.name, other.name
        ));
    }
    Ok(kept)
}
