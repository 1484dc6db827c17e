//! The log of mmapplypolicy: the text around the records, and what it says about their completeness.
//!
//! With an EXEC script, the records and the log are one stream. With `-I defer` they are two files.
//! [`LogCheck`] serves both cases, and [`check_log`] serves a caller that has counted the records itself.

mod lines;

use bstr::ByteSlice;
use hashbrown::HashMap;

use self::lines::{Severity, SummaryRow};
use crate::cli::{Args, Report, Result};
use crate::gpfs::record::strip_node;
use crate::io::Input;
use crate::text::escape::{excerpt, quote};

/// How much of one of mmapplypolicy's messages is repeated on stderr.
const MESSAGE_CHARS: usize = 500;
/// Two lists that are shorter than this could have the same totals by chance.
const LEAST_RECORDS_TO_COMPARE: u64 = 100;

const TOO_FEW: &str = "fewer records arrived than mmapplypolicy chose";
const TOO_MANY: &str = "more records arrived than mmapplypolicy chose";
const LOST_BATCH: &str = "a batch was lost or the list was cut short, so scan again";
const HARD_LINKS: &str =
    "Chosen may count a hard-linked file only once, which is harmless, and --allow-extra accepts that";

/// What the user has declared to be harmless in a log.
#[derive(Clone, Copy, Default)]
pub struct LogOptions {
    /// The most 'skipped' files that one log may count. A busy file system may always have a few.
    allowed_skips: u64,
    /// Whether the user vouches that no file is in two of the policy's lists.
    has_disjoint_lists: bool,
    /// Whether more records may arrive than the log says were chosen.
    allows_extra_records: bool,
}

impl LogOptions {
    /// Takes `flag` and its value, if it is one of these options.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "--allow-skipped" => self.allowed_skips = args.whole_number()?,
            "--allow-extra" => self.allows_extra_records = true,
            "--disjoint-lists" => self.has_disjoint_lists = true,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Reads the lines that are not records. It must see them in the order of the input.
#[derive(Default)]
pub struct LogCheck {
    options: LogOptions,
    file: FileLog,
    /// The latest CURRENT_TIMESTAMP read. It outlives its file, because a log comes before its list.
    pub timestamp: Option<i64>,
    /// Whether any file that has ended was a log.
    pub has_seen_log: bool,
    has_error: bool,
    has_exec_script: bool,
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

/// What the current input file has said so far.
#[derive(Default)]
struct FileLog {
    /// A file is a log from its first tagged message on.
    has_begun: bool,
    /// The number of files that LIST rules chose, once the summary has been seen.
    chosen: Option<u64>,
    /// The 'skipped' files of all phases. A file that one phase skips does not reach the next.
    skipped: u64,
    first_list_name: Option<Vec<u8>>,
}

impl LogCheck {
    pub fn new(options: LogOptions) -> Self {
        LogCheck { options, ..LogCheck::default() }
    }

    /// Whether the current file is a log, in which text between the records is to be expected.
    pub fn has_begun(&self) -> bool {
        self.file.has_begun
    }

    /// Takes the messages at the start of a line, and returns the rest of it, or `None` if there are none.
    ///
    /// A progress message ends in CR alone, so one line can hold many messages and then a record.
    pub fn take_message<'a>(&mut self, line: &'a [u8], number: u64, report: &Report) -> Option<&'a [u8]> {
        let mut rest = line;
        loop {
            let (segment, after) = rest.split_once_str("\r").unwrap_or((rest, b""));
            let message = strip_node(segment);
            match lines::message_severity(message) {
                Some(severity) => {
                    self.file.has_begun = true;
                    self.pass_on(severity, message, number, report);
                    self.take_facts(message);
                }
                // Blanks between two CRs wipe a progress message off the terminal.
                None if !rest.is_empty() && segment.trim_ascii().is_empty() => {}
                None => return (rest.len() < line.len()).then_some(rest),
            }
            rest = after;
        }
    }

    /// Takes `line` if it is a row of a log's summary.
    pub fn take_summary_row(&mut self, line: &[u8], report: &Report) -> bool {
        let Some(row) = self.file.has_begun.then(|| SummaryRow::parse(line)).flatten() else { return false };
        if let Some(name) = row.list_name {
            self.file.chosen = Some(self.file.chosen.unwrap_or(0).saturating_add(row.chosen));
            if row.chosen > 0 {
                self.take_list_name(name, report);
            }
        }
        true
    }

    /// Takes the name of a list that has files in it.
    #[inline]
    pub fn take_list_name(&mut self, name: &[u8], report: &Report) {
        let first = self.file.first_list_name.get_or_insert_with(|| name.to_vec());
        if first != name && !self.options.has_disjoint_lists {
            let (first, second) = (quote(first), quote(name));
            let warning = format_args!(
                "the policy has two lists, {first} and {second}, so files may count twice; \
                 if no file can be in two lists, pass --disjoint-lists, or else scan with one list"
            );
            report.incomplete_once("the policy has two lists, so files may count twice", warning);
        }
    }

    /// Takes any other line of a log.
    pub fn take_chatter(&mut self, line: &[u8], number: u64, report: &Report) {
        // At -L 3 a line can start with a file's name, and a name can say anything.
        if line.starts_with(b"/") {
            return;
        }
        for segment in line.split_str("\r").map(strip_node) {
            if let Some((_, severity)) = lines::first_tag(segment) {
                self.pass_on(severity, segment, number, report);
            }
            self.take_facts(segment);
        }
    }

    fn pass_on(&mut self, severity: Severity, message: &[u8], number: u64, report: &Report) {
        let text = || format!("{}: mmapplypolicy: {}", report.place(number), excerpt(message, MESSAGE_CHARS));
        match severity {
            Severity::Information => {}
            Severity::Warning => report.warn(text()),
            Severity::Error => {
                self.has_error = true;
                report.incomplete("mmapplypolicy reported an error", text());
            }
        }
    }

    fn take_facts(&mut self, text: &[u8]) {
        self.timestamp = lines::current_timestamp(text).or(self.timestamp);
        self.file.skipped = self.file.skipped.saturating_add(lines::skipped_count(text).unwrap_or(0));
        self.has_exec_script |= lines::names_exec_script(text);
    }

    /// Ends the current file, which had this many records. `bytes` is their total size, which only serves to tell files apart.
    pub fn end_file(&mut self, records: u64, bytes: i64, report: &Report) {
        let FileLog { has_begun, chosen, skipped, .. } = std::mem::take(&mut self.file);
        let counted =
            format!("{}: mmapplypolicy counts {skipped} 'skipped' files or errors", report.file_name());
        if skipped > self.options.allowed_skips {
            let warning = format_args!(
                "{counted}; files that vanish during a scan cause a few, and --allow-skipped N accepts up to N"
            );
            report.incomplete("mmapplypolicy skipped files", warning);
        } else if skipped > 0 {
            report.warn(format_args!("{counted}, which --allow-skipped accepts"));
        }
        self.has_seen_log |= has_begun;
        match (chosen, records) {
            (None, 0) if has_begun => self.unfinished_logs.push(report.file_name()),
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

    /// What to tell the user when the whole input had no record.
    pub fn no_records_advice(&self) -> &'static str {
        match (self.has_error || !self.unfinished_logs.is_empty(), self.has_exec_script) {
            (true, true) => {
                "the scan failed or was cut short; see mmapplypolicy's messages, and check that on every node \
                 the EXEC script can be run and exits 0 when it is called with TEST"
            }
            (true, false) => "the scan failed or was cut short; see mmapplypolicy's messages",
            (false, _) => {
                "with -I defer, mmapplypolicy prints none, and writes them to PREFIX.list.NAME: \
                 read that file, or scan with -I yes and an EXEC script (man gpfs-list2dir)"
            }
        }
    }

    /// Checks the lists against their logs, once all files have been read.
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
    fn finish_with_count(&self, records: u64, report: &Report) {
        match self.chosen_in_bare_logs {
            Some(chosen) if records != chosen && (records < chosen || !self.options.allows_extra_records) => {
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
        } else if arrived > chosen && !self.options.allows_extra_records {
            let advice = format!("if a batch was printed twice, it counts twice; but {HARD_LINKS}");
            report.warn(describe(chosen, arrived, &advice));
        }
    }
}

/// Reads `input` as the log of a scan of which `records` records were counted elsewhere.
/// The verdict is the report's: the result is incomplete unless the log shows that these are all.
pub fn check_log(mut input: Input, records: u64, options: LogOptions, report: &Report) -> Result<()> {
    let mut log = LogCheck::new(options);
    while input.next_file()? {
        while let Some(lines) = input.next_lines()? {
            for line in lines {
                report.valid_line();
                let text = strip_node(line.text());
                let rest = strip_node(log.take_message(text, line.number, report).unwrap_or(text));
                // At -L 2 the log names each chosen file, and a name can say anything.
                let is_taken = rest.starts_with(b"WEIGHT(")
                    || report.take_comment(rest, line.number)
                    || log.take_summary_row(rest, report);
                if !is_taken {
                    log.take_chatter(rest, line.number, report);
                }
            }
        }
        log.end_file(0, 0, report);
    }
    log.finish_with_count(records, report);
    Ok(())
}

fn describe(chosen: u64, arrived: u64, advice: &str) -> String {
    format!("mmapplypolicy chose {chosen} files, but {arrived} records arrived; {advice}")
}
