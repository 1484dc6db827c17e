//! Checks the records of each input file against what mmapplypolicy promised, and against the other files.

use hashbrown::HashMap;

use crate::filter::Report;

/// Shorter lists than this can have the same totals by chance.
const LEAST_RECORDS_TO_COMPARE: u64 = 100;

#[derive(Default)]
pub struct Ledger {
    /// What transcripts without records promised, and the records in files without a summary: the log
    /// of `-I defer`, and its list.
    promised_elsewhere: Option<u64>,
    unpromised_records: u64,
    useless_files: Vec<String>,
    names_by_totals: HashMap<(u64, i64), String>,
}

impl Ledger {
    /// Takes the current file. `chosen` is from its summary; `bytes` may have wrapped.
    pub fn end_file(&mut self, chosen: Option<u64>, records: u64, bytes: i64, report: &Report) {
        match (chosen, records) {
            (None, 0) => self.useless_files.push(report.file_name()),
            (None, _) => self.unpromised_records += records,
            (Some(chosen), 0) => {
                self.promised_elsewhere = Some(self.promised_elsewhere.unwrap_or(0).saturating_add(chosen))
            }
            (Some(chosen), _) => check_count(chosen, records, report),
        }
        if records >= LEAST_RECORDS_TO_COMPARE
            && bytes != 0
            && let Some(earlier) = self.names_by_totals.insert((records, bytes), report.file_name())
        {
            report.warn(format_args!(
                "{} has the same count and total size as {earlier}; if they are one scan, it counts twice",
                report.file_name()
            ));
        }
    }

    pub fn finish(self, report: &Report) {
        for name in self.useless_files {
            report.warn(format_args!(
                "{name} has no records, and no summary to check a list against; was its scan cut short?"
            ));
        }
        if let Some(chosen) = self.promised_elsewhere {
            check_count(chosen, self.unpromised_records, report);
        }
    }
}

/// Compares the records that arrived with the number that a summary promised.
fn check_count(chosen: u64, arrived: u64, report: &Report) {
    let counts = format!("mmapplypolicy chose {chosen} files, but {arrived} records arrived");
    if arrived < chosen {
        report.incomplete("fewer records arrived than mmapplypolicy chose", counts);
    } else if arrived > chosen {
        report.warn(format_args!("{counts}; if a batch was printed twice, it counts twice"));
    }
}
