//! The sizes of all subtrees in all scans.

use hashbrown::HashMap;

use super::archive::DatedScan;
use super::scan_time::is_dated_by_name;
use super::series::{Series, Track};
use super::subtrees::{Cut, Subtrees};
use crate::cli::{Error, Report, Result};
use crate::dirs::moved::Move;
use crate::dirs::scan_line::{BY, PART, SELECT};
use crate::text::calendar::format_time;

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
    /// What the latest scan was limited to, for people to read.
    pub selection: Option<String>,
    /// Whose part the latest scan is, as in `user=ann`.
    pub part: Option<String>,
    /// The names of the keys before the latest scan's paths.
    pub keys: Option<String>,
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
        for (path, in_input_order) in table.into_entries() {
            let kept = in_input_order.points().filter_map(|(index, _)| places.get(&index));
            let sizes = kept.map(|&place| (place, scans[place].value_in(&in_input_order))).collect();
            tracks.entry_ref(cut.row_of(&path)).or_default().add(&Track { sizes, ..Track::default() }, 1);
        }
        let scans = Vec::from_iter(scans.into_iter().map(|scan| scan.dated));
        let times = scans.iter().map(|scan| scan.time).collect();
        let [selection, part, keys] =
            [SELECT, PART, BY].map(|word| scans[scans.len() - 1].summary.scan_lines.describe(word));
        Ok((History { times, cut, tracks, moves: Vec::new(), selection, part, keys, left_out }, scans))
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
            scan.summary.input_scan_lines.earliest_time().is_none() && is_dated_by_name(&scan.name)
        };
        let (one, other) = (&earlier.dated, &self.dated);
        other.time - one.time < if is_guessed(one) && is_guessed(other) { LEAST_GUESSED_GAP } else { 1 }
    }
}

/// Drops a scan that repeats the one before, as a link such as `latest.dirs` does. If two scans of one
/// time differ, nothing tells which is right, or whether they are parts of one scan.
fn without_copies(table: &Subtrees<Series>, sorted: Vec<ReadScan>, report: &Report) -> Result<Vec<ReadScan>> {
    let mut kept: Vec<ReadScan> = Vec::new();
    for scan in sorted {
        let Some(twin) = kept.last().filter(|last| scan.has_time_of(last)) else {
            kept.push(scan);
            continue;
        };
        let (both, time) =
            (format!("{} and {}", twin.dated.name, scan.dated.name), format_time(twin.dated.time));
        twin.dated.refuse_other_tree(&scan.dated)?;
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
