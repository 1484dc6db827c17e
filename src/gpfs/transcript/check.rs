//! Follows the logs in a run's input, and makes the result incomplete when they show that files are missing.

use bstr::ByteSlice;

use super::counts::{FileTotals, RecordCounts};
use super::lines::{self, Severity, SummaryRow};
use crate::cli::{Args, Report, Result};
use crate::gpfs::record::strip_node;
use crate::io::Input;
use crate::text::escape::{excerpt, quote};

/// How much of one of mmapplypolicy's messages is repeated on stderr.
const MESSAGE_CHARS: usize = 500;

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
    counts: RecordCounts,
    /// The latest CURRENT_TIMESTAMP read. It outlives its file, because a log comes before its list.
    timestamp: Option<i64>,
    has_seen_log: bool,
    has_error: bool,
    has_exec_script: bool,
    has_unfinished_log: bool,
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
        LogCheck { options, counts: RecordCounts::new(options.allows_extra_records), ..LogCheck::default() }
    }

    /// Whether the current file is a log, in which text between the records is to be expected.
    pub fn has_begun(&self) -> bool {
        self.file.has_begun
    }

    /// Whether any file that has ended was a log.
    pub fn has_seen_log(&self) -> bool {
        self.has_seen_log
    }

    /// When the scan began, by this file's log or else by an earlier one.
    pub fn timestamp(&self) -> Option<i64> {
        self.timestamp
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

    /// Ends the current file, which had this many records. `bytes` is their total size, and may have wrapped.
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
        self.has_unfinished_log |= has_begun && chosen.is_none();
        self.counts.add_file(FileTotals { is_log: has_begun, chosen, records, bytes }, report);
    }

    /// What to tell the user when the whole input had no record.
    pub fn no_records_advice(&self) -> &'static str {
        match (self.has_error || self.has_unfinished_log, self.has_exec_script) {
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
        self.counts.finish(report);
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
    log.counts.finish_with_count(records, report);
    Ok(())
}
