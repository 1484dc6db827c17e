//! What the user asks of a list, and the handler that answers it for each entry.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::column::FileColumn;
use super::entry::{Entry, PathCheck, Refusal};
use super::extent::Extent;
use super::field::{Field, Fields, Need};
use super::findings::{self, Findings};
use super::future_times::FutureTimes;
use super::location::LastDirectory;
use super::names::Lookups;
use super::print::{self, Difference, FileTable, Style};
use super::selection::Selection;
use super::split::{self, Split};
use super::sum::{SumOptions, Summer, Unwritten};
use super::values::Values;
use crate::cli::{Error, Report, Result, describe};
use crate::dirs::attribute::Attribute;
use crate::dirs::path;
use crate::dirs::scan_line::{ATIME, BTIME, FILES_OVER, SELECT, ScanLine};
use crate::io::Input;
use crate::text::time::Timestamp;

/// What is done with the selected entries.
pub enum Action {
    /// They are added up as dirs.
    Sum(SumOptions),
    /// Each is printed.
    Print(Style),
}

/// The entries that count, and what to do with them. Threads share it.
pub struct FileQuery {
    pub selection: Selection,
    pub action: Action,
    /// The columns of a table.
    pub columns: Vec<FileColumn>,
    /// Whether directories are printed too.
    pub prints_all: bool,
    /// It is set if the printed entries go to a list for each value of a key.
    pub split: Option<Split>,
    /// It is set if the input is one batch of a scan, whose findings are saved there for a later verdict.
    pub findings_file: Option<PathBuf>,
    /// Whether the selection can leave anything out.
    pub is_selective: bool,
    /// Whether any entry has passed the selection.
    has_match: AtomicBool,
    /// Whether a selected entry was not printed, because it is protected, or because its path is not its own.
    has_protected: AtomicBool,
    has_shortened: AtomicBool,
}

impl FileQuery {
    /// This reads any files that the selection names.
    pub fn new(mut selection: Selection, action: Action, report: &Report) -> Result<FileQuery> {
        selection.read_files(report)?;
        let is_selective = !selection.as_options().is_empty();
        Ok(FileQuery {
            selection,
            action,
            columns: FileColumn::USUAL.into(),
            prints_all: false,
            split: None,
            findings_file: None,
            is_selective,
            has_match: AtomicBool::new(false),
            has_protected: AtomicBool::new(false),
            has_shortened: AtomicBool::new(false),
        })
    }

    /// What the list must have.
    pub fn needs(&self) -> Vec<Need> {
        let mut needs: Vec<Need> = self.selection.needs().collect();
        match &self.action {
            Action::Sum(options) => needs.extend(options.needs()),
            // Without a type, a directory would pass for a file, and `tar` or `rm -r` would take all that is in it.
            Action::Print(Style::Print0) => needs.push(Need::new("--print0", Fields::TYPE)),
            Action::Print(_) if self.columns.starts_with(&FileColumn::USUAL) => {}
            Action::Print(_) => {
                let columns = self.columns.iter().filter(|column| column.sources() != Fields::NONE);
                needs.extend(columns.map(|it| Need::new(&format!("--columns {}", it.name()), it.sources())));
            }
        }
        needs.extend(self.split.iter().filter_map(|split| Need::for_attribute("--split", split.key)));
        needs
    }

    /// The fields that must be read, if the list has them.
    pub fn used_fields(&self) -> Fields {
        let optional = self.selection.used_fields().with(match &self.action {
            Action::Sum(options) => options.optional_fields(),
            Action::Print(Style::Print0 | Style::Records { .. }) => Fields::TYPE,
            Action::Print(Style::Rows) => {
                FileColumn::stored().fold(Fields::NONE, |all, it| all.with(it.sources()))
            }
            Action::Print(_) => {
                self.columns.iter().fold(Fields::TYPE, |all, column| all.with(column.sources()))
            }
        });
        let of_split = self.split.as_ref().map_or(Fields::NONE, |split| Fields::read_for(split.key));
        self.needs().iter().fold(optional.with(of_split), |all, need| all.with(need.any_of))
    }

    /// The time that `--now` gave.
    pub fn given_now(&self) -> Option<i64> {
        self.selection.criteria.now
    }

    /// Whether the answer depends on how old an entry is.
    pub fn counts_ages(&self) -> bool {
        let has_age_key = |options: &SumOptions| options.keys.iter().any(|key| key == Attribute::Age.name());
        self.selection.criteria.has_age_bound() || matches!(&self.action, Action::Sum(of) if has_age_key(of))
    }

    /// Whether the answer depends on when an entry was last used.
    pub fn judges_use(&self) -> bool {
        let sums_by_month = |options: &SumOptions| {
            options.wanted_tags().any(|tag| tag == Attribute::Used)
                || options.keys.iter().any(|key| key == Attribute::Used.name())
        };
        self.counts_ages() || matches!(&self.action, Action::Sum(options) if sums_by_month(options))
    }

    /// Whether the output is dirs of format 2.
    pub fn has_tags(&self) -> bool {
        matches!(&self.action, Action::Sum(options) if options.has_tags())
    }

    pub fn style(&self) -> Option<Style> {
        if let Action::Print(style) = self.action { Some(style) } else { None }
    }

    /// Whether the output always says when its scan was taken, and of which tree.
    pub fn describes_scan(&self) -> bool {
        self.has_tags() || self.style() == Some(Style::Rows)
    }

    /// Whether the output depends on the time of the scan.
    pub fn needs_time(&self) -> bool {
        self.counts_ages() || self.describes_scan() || self.columns.contains(&FileColumn::Scanned)
    }

    /// The names of the tags of `--tag all` that a list with these fields cannot give.
    pub fn missing_tags(&self, fields: Fields) -> Vec<&'static str> {
        let Action::Sum(options) = &self.action else { return Vec::new() };
        options.wanted_tags().filter(|&tag| !fields.give(tag)).map(Attribute::name).collect()
    }

    /// The scan line of the output, for a list that has this one and these fields.
    pub fn scan_line(&self, of_list: &ScanLine, fields: Fields) -> ScanLine {
        let mut line = of_list.clone();
        let earlier = of_list.get(SELECT).map(Vec::from).inspect(|_| line.set(SELECT, b""));
        if fields.has_any(Fields::USES) && !fields.has_any(Fields::ACCESSED) {
            line.set(ATIME, b"no");
        }
        if let Action::Sum(options) = &self.action {
            line.record_keys(&options.keys);
            line.set(BTIME, if fields.has(Field::Btime) { b"yes" } else { b"no" });
            if let Some(size) = options.naming_size().filter(|_| fields.give(Attribute::File)) {
                line.set(FILES_OVER, size.to_string().as_bytes());
            }
        }
        let mut options = self.selection.as_options();
        // Even without another option, it leaves out the directories.
        options.extend((self.style().is_some() && !self.prints_all).then(|| b"--records".to_vec()));
        line.record_options(SELECT, &options);
        line.record_options(SELECT, earlier.as_slice());
        line
    }

    /// Says what it means for the result that the owners' names were looked up so.
    pub fn judge_names(&self, lookups: &Lookups, report: &Report) {
        match lookups {
            Lookups::Failed(cause) if self.selection.wants_no_user => report.incomplete(
                "names could not be looked up",
                format_args!("cannot look up names ({cause}), so --nouser cannot tell whose ids have none"),
            ),
            Lookups::Failed(cause) => {
                report.warn(format_args!("cannot look up names ({cause}); ids stay numbers"))
            }
            Lookups::FoundNoUsers if self.selection.wants_no_user => report.incomplete(
                "no user has a name",
                "no ordinary user has a name on the host that looked them up, so --nouser selects them all; \
                 read the list on a host that knows your users",
            ),
            _ => {}
        }
    }

    /// Reports what the handlers have noticed, once the input has ended.
    pub fn report_findings(&self, future_times: &FutureTimes, report: &Report) -> Result<()> {
        self.judge_names(&Lookups::so_far(), report);
        if self.has_protected.load(Relaxed) {
            report.note(
                "--print0 leaves out snapshots and the other directories of the file system and its tape software; \
                 to print what is in one, give it to --under",
            );
        }
        if self.has_shortened.load(Relaxed) {
            report.warn("entries whose paths were too long for the walk to list are not printed");
        }
        self.selection.note_unseen_values(report);
        if let Some(file) = &self.findings_file {
            let failure =
                |error| Error::Failed(format!("cannot write {}: {}", file.display(), describe(&error)));
            std::fs::write(file, findings::text(&self.selection.location, future_times)).map_err(failure)?;
        } else {
            self.selection.location.report_unmatched(report)?;
            future_times.warn(report);
        }
        if self.is_selective && !self.has_match.load(Relaxed) {
            report.note("no record matches the selection");
        }
        Ok(())
    }

    /// Gives the verdict on a scan whose batches have saved their findings, with the options of this query.
    pub fn check_findings(&self, input: Input, report: &Report) -> Result<()> {
        let findings = Findings::read(input, &self.selection.location, report)?;
        findings.future_times.warn(report);
        findings.check_names(report);
        self.selection.location.report_unmatched(report)
    }
}

/// Answers a query for the entries of one list. Each thread has its own.
pub struct Handler<'q> {
    query: &'q FileQuery,
    pub values: Values,
    last_directory: LastDirectory,
    sink: Sink,
    takes_directories: bool,
    /// Where the entries lie, selected or not. It is kept only for a tagged scan or a list.
    pub extent: Option<Extent>,
    /// A later time counts among the `future_times`.
    latest_plausible: Timestamp,
    pub future_times: FutureTimes,
}

/// Where a handler puts the selected entries.
enum Sink {
    Sums(Box<Summer>),
    Printed { style: Style, table: FileTable },
}

impl<'q> Handler<'q> {
    /// A handler for a list that has these fields, and whose ages count from `now`.
    pub fn new(query: &'q FileQuery, fields: Fields, now: i64) -> Self {
        let sink = match query.action {
            Action::Sum(ref options) => Sink::Sums(Box::new(Summer::new(options, fields))),
            Action::Print(style) => Sink::Printed { style, table: FileTable::new(&query.columns, fields) },
        };
        let (values, extent) = (
            Values::new(fields, now),
            (query.has_tags() || query.style().is_some_and(Style::makes_list)).then(Extent::default),
        );
        let takes_directories =
            query.style().is_none() || query.prints_all || query.selection.asks_for_directories();
        let latest_plausible = FutureTimes::limit(if query.judges_use() { now } else { i64::MAX });
        let (last_directory, future_times) = Default::default();
        Handler {
            query,
            values,
            last_directory,
            sink,
            takes_directories,
            extent,
            latest_plausible,
            future_times,
        }
    }

    /// Takes an entry, which was read from the line `record`, and appends any output to `out`.
    /// If the entry cannot be taken, this says why, and nothing of it has been counted.
    #[inline(always)]
    pub fn take(
        &mut self,
        entry: &Entry,
        record: &[u8],
        check: PathCheck,
        out: &mut Vec<u8>,
    ) -> std::result::Result<(), Refusal> {
        if let Some(extent) = &mut self.extent {
            extent.observe(entry);
        }
        self.sum_or_print(entry, record, check, out)?;
        let last_use = entry.attributes.last_use;
        if last_use > self.latest_plausible
            && let Some(seconds) = last_use.known_seconds()
        {
            self.future_times.add(1, seconds, entry.path);
        }
        Ok(())
    }

    #[inline(always)]
    fn sum_or_print(
        &mut self,
        entry: &Entry,
        record: &[u8],
        check: PathCheck,
        out: &mut Vec<u8>,
    ) -> std::result::Result<(), Refusal> {
        if !self.wants(entry) {
            return leave_out(entry.path, check);
        }
        match &mut self.sink {
            Sink::Sums(summer) => summer.add(entry, &mut self.values, check, out),
            Sink::Printed { .. } => self.print(entry, record, Difference::default(), check, out),
        }
    }

    /// Whether the entry is one to sum or to print.
    #[inline(always)]
    pub fn wants(&mut self, entry: &Entry) -> bool {
        (!self.query.is_selective || self.selects(entry))
            && (self.takes_directories || entry.attributes.kind != b'd')
    }

    /// Appends an entry that is [wanted](Handler::wants) to `out`.
    #[inline(never)]
    pub fn print(
        &mut self,
        entry: &Entry,
        record: &[u8],
        difference: Difference,
        check: PathCheck,
        out: &mut Vec<u8>,
    ) -> std::result::Result<(), Refusal> {
        let Handler { query, values, sink: Sink::Printed { style, table }, .. } = self else { return Ok(()) };
        if !path::is_simple_ascii(entry.path) {
            check(entry.path).map_or(Ok(()), Err)?;
            if entry.is_shortened() && !style.makes_list() {
                query.has_shortened.store(true, Relaxed);
                return Ok(());
            }
        }
        let (start, key) = (out.len(), query.split.as_ref().map(|split| split.key));
        match *style {
            Style::Tsv => table.push_tsv(entry, difference, values, out),
            Style::Csv | Style::Json => table.push_csv_or_json(*style, entry, difference, values, out),
            Style::Print0 if query.selection.location.is_protected(entry) => {
                query.has_protected.store(true, Relaxed);
                return Ok(());
            }
            Style::Print0 => [entry.path, b"\0"].iter().for_each(|part| out.extend_from_slice(part)),
            Style::Records { terminator } => {
                [record, &[terminator]].iter().for_each(|part| out.extend_from_slice(part))
            }
            Style::Rows => {
                print::push_row(entry, key, values, out);
                return Ok(());
            }
        }
        if let Some(key) = key {
            split::label(out, start, values.text(key, &entry.attributes, entry.parent_and_name().1));
        }
        Ok(())
    }

    #[inline(never)]
    fn selects(&mut self, entry: &Entry) -> bool {
        let Handler { query, values, last_directory, .. } = self;
        let is_kept =
            query.selection.keeps(&entry.attributes, entry.parent_and_name(), values, last_directory);
        // Reading first keeps the threads from taking the cache line from each other.
        if is_kept && !query.has_match.load(Relaxed) {
            query.has_match.store(true, Relaxed);
        }
        is_kept
    }

    /// The sums, if all that this handler does with an entry is to add its sizes to them.
    pub fn sums_of_sizes(&mut self) -> Option<&mut Unwritten> {
        let Sink::Sums(summer) = &mut self.sink else { return None };
        (summer.needs_only_sizes() && !self.query.is_selective).then_some(&mut summer.unwritten)
    }

    /// The sums that this handler has not written, if it makes sums.
    pub fn unwritten(&mut self) -> Option<&mut Unwritten> {
        let Sink::Sums(summer) = &mut self.sink else { return None };
        Some(&mut summer.unwritten)
    }
}

/// Leaves out an entry, unless its path shows damage: a record that has run into it may be one that is wanted.
#[inline(always)]
fn leave_out(path: &[u8], check: PathCheck) -> std::result::Result<(), Refusal> {
    if has_space(path) { check(path).map_or(Ok(()), Err) } else { Ok(()) }
}

/// It compiles to one vector comparison for each 16 bytes, with no call.
#[inline(always)]
fn has_space(path: &[u8]) -> bool {
    let is_in = |chunk: &[u8; 16]| chunk.iter().fold(false, |found, &byte| found | (byte == b' '));
    match path.last_chunk() {
        Some(last) => is_in(last) || path.as_chunks().0.iter().any(is_in),
        None => path.contains(&b' '),
    }
}
