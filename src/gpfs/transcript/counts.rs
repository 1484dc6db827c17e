//! Compares the number of records in the input files with the numbers that the logs promised.

use hashbrown::HashMap;

use crate::cli::Report;

/// Two lists that are shorter than this could have the same totals by chance.
const LEAST_RECORDS_TO_COMPARE: u64 = 100;

const TOO_FEW: &str = "fewer records arrived than mmapplypolicy chose";
const TOO_MANY: &str = "more records arrived than mmapplypolicy chose";
const LOST_BATCH: &str = "a batch was lost or the list was cut short, so scan again";
const HARD_LINKS: &str =
    "Chosen may count a hard-linked file only once, which is harmless, and --allow-extra accepts that";

/// What one input file held.
pub struct FileTotals {
    pub is_log: bool,
    /// The number of files that LIST rules chose, if the file had a summary.
    pub chosen: Option<u64>,
    pub records: u64,
    /// The sum of the records' sizes. It may have wrapped, as it only serves to tell files apart.
    pub bytes: i64,
}

/// The counts of all input files so far.
#[derive(Default)]
pub struct RecordCounts {
    allows_extra_records: bool,
    /// The files chosen in logs that have no records, as the log of `-I defer` has none.
    chosen_in_bare_logs: Option<u64>,
    /// The records in files that have no summary. These are the lists that those logs speak of.
    records_in_bare_lists: u64,
    /// The names of logs that have neither records nor a summary.
    unfinished_logs: Vec<String>,
    /// The names of other files without records.
    empty_files: Vec<String>,
    file_names_by_totals: HashMap<(u64, i64), String>,
}

impl RecordCounts {
    pub fn new(allows_extra_records: bool) -> Self {
        RecordCounts { allows_extra_records, ..RecordCounts::default() }
    }

    /// Adds the file that has just been read.
    pub fn add_file(&mut self, FileTotals { is_log, chosen, records, bytes }: FileTotals, report: &Report) {
        match (chosen, records) {
            (None, 0) if is_log => self.unfinished_logs.push(report.file_name()),
            (None, 0) => self.empty_files.push(report.file_name()),
            (None, _) => self.records_in_bare_lists += records,
            (Some(chosen), 0) => {
                self.chosen_in_bare_logs = Some(self.chosen_in_bare_logs.unwrap_or(0).saturating_add(chosen))
            }
            (Some(chosen), _) => self.compare(chosen, records, report),
        }
        if records >= LEAST_RECORDS_TO_COMPARE
            && bytes != 0
            && let Some(earlier) = self.file_names_by_totals.insert((records, bytes), report.file_name())
        {
            report.warn(format_args!(
                "{} has the same count and total size as {earlier}; if they are one scan, it counts twice",
                report.file_name()
            ));
        }
    }

    /// Checks the lists against the logs, once all files have been read.
    pub fn finish(&self, report: &Report) {
        for name in &self.empty_files {
            report.warn(format_args!(
                "{name} has no records, and no summary to check a list against; was its scan cut short?"
            ));
        }
        for name in &self.unfinished_logs {
            let warning = format_args!(
                "{name} has no records, and no summary: its scan did not finish, \
                 so the list may be cut short, or left from an earlier scan"
            );
            report.incomplete("a scan did not finish", warning);
        }
        if let Some(chosen) = self.chosen_in_bare_logs {
            self.compare(chosen, self.records_in_bare_lists, report);
        }
    }

    /// Checks the logs against a count that the caller made of one scan. The caller vouches that each
    /// record was counted once, so any difference is a fault, and so is a log that gives no number.
    pub fn finish_with_count(&self, records: u64, report: &Report) {
        match self.chosen_in_bare_logs {
            Some(chosen) if records != chosen && (records < chosen || !self.allows_extra_records) => {
                let (reason, advice) =
                    if records < chosen { (TOO_FEW, LOST_BATCH) } else { (TOO_MANY, HARD_LINKS) };
                report.incomplete(reason, describe(chosen, records, advice))
            }
            Some(_) if self.unfinished_logs.is_empty() => {}
            _ => report.incomplete(
                "the count of records cannot be checked",
                format_args!("the log has no summary, so nothing shows that {records} records are all"),
            ),
        }
    }

    fn compare(&self, chosen: u64, arrived: u64, report: &Report) {
        if arrived < chosen {
            let advice =
                format!("{LOST_BATCH}; if you gave only a part of the list on purpose, leave the log out");
            report.incomplete(TOO_FEW, describe(chosen, arrived, &advice));
        } else if arrived > chosen && !self.allows_extra_records {
            let advice = format!("if a batch was printed twice, it counts twice; but {HARD_LINKS}");
            report.warn(describe(chosen, arrived, &advice));
        }
    }
}

fn describe(chosen: u64, arrived: u64, advice: &str) -> String {
    format!("mmapplypolicy chose {chosen} files, but {arrived} records arrived; {advice}")
}
