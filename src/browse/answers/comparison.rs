//! The comparison with the old scan, which takes a reading of both and so is made in the background.
//!
//! It leaves a packed diff, of which each screen asks what it asks of the new scan. Until then the old scan is asked
//! instead. That is quick, but knows no moves or recalls.

use crate::browse::scan_file::{HeldFile, ScanFile};
use crate::change::{Comparison, Moves};
use crate::cli::{Report, Result};
use crate::scan::{Scan, Summary};
use crate::select::{KeptTags, ReadOptions};

pub struct Compared {
    pub diff: ScanFile,
    pub moves: Moves,
    /// See [`Change::arrivals`](crate::change::Change::arrivals).
    pub arrivals: Vec<Vec<u8>>,
}

/// This is slow: it reads every line of both scans that is within `under`.
pub fn compare(
    comparison: &Comparison,
    [new, old]: [&HeldFile; 2],
    under: &[Vec<u8>],
    threads: usize,
    report: &Report,
) -> Result<Compared> {
    let mut options =
        ReadOptions { threads, keeps_left_out_lines: true, ..ReadOptions::keeping(KeptTags::AsChosen) };
    under.iter().try_for_each(|directory| options.under.add(directory))?;
    let change = comparison.run((old.path(), vec![new.path()]), &mut options, report);
    [new, old].iter().try_for_each(|scan| scan.check(report))?;
    let change = change?;
    // With the moves in the file, each screen would read them all again.
    let summary = Summary { moves: Vec::new(), ..change.summary() };
    let Scan::Tree(lines) = &change.lines else { unreachable!("a change is summed in a tree") };
    let diff = ScanFile::of_tree(lines, &summary, "the change".into(), threads, report)?;
    Ok(Compared { diff, moves: change.moves, arrivals: change.arrivals })
}
