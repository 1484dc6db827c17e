//! Answers a query from Parquet files, with the rows, messages and status that their text would give.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;

use super::footer;
use super::list::{Fault, List};
use super::pass::{FoundRow, ListPass};
use super::sieve::Sieve;
use crate::cli::{Error, Report, Result, describe};
use crate::dirs::scan_line::ScanLine;
use crate::files::{
    Difference, Entry, Extent, Fields, FileQuery, FutureTimes, Handler, LastDirectory, Style, Values,
};
use crate::gpfs::{Outlet, Provenance, ScanTime, check_path, stated, warn_of_missing_times};
use crate::sniff::PARQUET_MAGIC;
use crate::text::escape::{printable, quote};

/// Opens a file, unless it is no regular one or is not Parquet. A pipe would lose what is read of it.
fn open_if_parquet(name: &OsStr) -> io::Result<Option<File>> {
    if name != "-" && !fs::metadata(name)?.is_file() {
        return Ok(None);
    }
    let file = if name == "-" { io::stdin().as_fd().try_clone_to_owned()?.into() } else { File::open(name)? };
    let mut start = [0; PARQUET_MAGIC.len()];
    Ok((file.read_exact_at(&mut start, 0).is_ok() && start == PARQUET_MAGIC).then_some(file))
}

/// Whether the first of the files is Parquet. `-` is stdin.
pub fn starts_with_parquet(files: &[OsString]) -> bool {
    files.first().is_some_and(|name| matches!(open_if_parquet(name), Ok(Some(_))))
}

/// Opens a list for a query, and gives it with the time that its ages count from.
pub(super) fn open(name: &OsStr, query: &FileQuery, report: &Report) -> Result<(List, i64)> {
    let shown = if name == "-" { "stdin".into() } else { printable(name.as_encoded_bytes()) };
    let file =
        open_if_parquet(name).map_err(|error| Error::Failed(format!("{shown}: {}", describe(&error))))?;
    let file = file.ok_or_else(|| {
        Error::Failed(format!(
            "{shown}: this must be a Parquet file too; gpfs-list2files --format parquet writes one"
        ))
    })?;
    let list = List::read(file, &shown)?;
    list.check(query.needs())?;
    if query.needs().iter().any(|need| need.any_of == Fields::USES) {
        warn_of_missing_times(list.fields(), report);
    }
    if let Some(reasons) = list.incomplete_reason() {
        report.incomplete(reasons, format_args!("{shown}: the input is marked incomplete: {reasons}"));
    }
    if query.selection.wants_no_user {
        query.judge_names(&list.head.lookups, report);
    }
    report.begin_file(shown);
    let now = ScanTime::settle(query, list.time(), None, list.modified, report).seconds;
    Ok((list, now))
}

/// What is printed for one row group.
#[derive(Default)]
pub(super) struct Printed {
    pub text: Vec<u8>,
    /// The first path that was withheld, and why.
    refusal: Option<String>,
    extent: Extent,
}

impl Printed {
    pub fn add(
        &mut self,
        handler: &mut Handler,
        entry: &Entry,
        record: &[u8],
        difference: Difference,
        style: Style,
    ) {
        let check = if style.makes_list() { |_: &[u8]| None } else { check_path };
        if let Err(why) = handler.print(entry, record, difference, check, &mut self.text) {
            self.refusal.get_or_insert_with(|| format!("{why}, so it is not printed: {}", quote(entry.path)));
        }
    }

    pub fn report_refusal(&mut self, list: &List, report: &Report) {
        if let Some(why) = self.refusal.take() {
            report.incomplete("damaged lines were skipped", format_args!("{}: {why}", list.name));
        }
    }
}

pub fn answer(
    files: &[OsString],
    query: &FileQuery,
    threads: usize,
    report: &Report,
    mut outlet: Outlet,
) -> Result<()> {
    let (style, mut future_times, mut printed_fields) =
        (query.style().unwrap_or(Style::Tsv), FutureTimes::default(), None);
    for name in files {
        let (list, now) = open(name, query, report)?;
        let (fields, is_records) = (list.fields(), matches!(style, Style::Records { .. }));
        if is_records {
            if printed_fields.replace(fields).is_some_and(|earlier| earlier != fields) {
                return Err(Error::Failed(format!(
                    "{}: this list has other columns than the one before, so --records cannot join them; \
                     run the command once for each list",
                    list.name
                )));
            }
            outlet.begin_frame()?;
            outlet.put_comments(stated::layout_line(fields).as_bytes())?;
        }
        outlet.store.iter_mut().try_for_each(|store| store.begin_list(fields, report))?;
        let (mut provenance, heads) = (Provenance::default(), &list.head.scan_lines);
        if style.makes_list() {
            outlet.put_comments(&provenance.begin(query, fields, ScanLine::at(Some(now)), heads))?;
        }
        if style == Style::Rows {
            outlet.put_comments(footer::lookups_line(&list.head.lookups).as_bytes())?;
        }
        let used = if is_records { fields } else { query.used_fields() };
        let pass = ListPass::new(&list, Sieve::all_for(&list, &query.selection, now), used, threads);
        let (shown, seeks_top) = (&stated::shown(fields), style.makes_list() && heads.is_empty());
        let new_visitor = || {
            let (mut handler, mut record) = (Handler::new(query, fields, now), Vec::new());
            move |printed: &mut Printed, FoundRow { entry, .. }: &FoundRow| {
                if seeks_top {
                    printed.extent.observe(entry);
                }
                if handler.wants(entry) {
                    record.clear();
                    if is_records {
                        stated::push_record(&mut record, entry, shown);
                    }
                    printed.add(&mut handler, entry, &record, Difference::default(), style);
                }
            }
        };
        pass.run(new_visitor, |printed, fault| {
            report_fault(&list, fault, report);
            printed.report_refusal(&list, report);
            provenance.extent.absorb(&printed.extent);
            outlet.put(&printed.text, 0).map(|()| printed.text.clear())
        })?;
        survey(&list, now, query, threads, &mut future_times, report)?;
        outlet.put_comments(&provenance.end(query, heads, &list.head.left_out))?;
    }
    query.report_findings(&future_times, report)?;
    outlet.finish(report)
}

fn report_fault(list: &List, fault: Option<Fault>, report: &Report) {
    if let Some(fault) = fault {
        report.incomplete_once("rows of a Parquet file were skipped", format_args!("{}: {fault}", list.name));
    }
}

/// Looks at the rows that the sieves have skipped, as far as the messages depend on them: before we say that no record
/// has a path or a value, and to count the times that lie after the scan.
pub(super) fn survey(
    list: &List,
    now: i64,
    query: &FileQuery,
    threads: usize,
    future_times: &mut FutureTimes,
    report: &Report,
) -> Result<()> {
    let selection = &query.selection;
    let look_until = |is_settled: &dyn Fn() -> bool, sieve: Option<Sieve>| {
        let new_visitor = || {
            let (mut values, mut last) = (Values::new(list.fields(), now), LastDirectory::default());
            move |_: &mut (), FoundRow { entry, .. }: &FoundRow| {
                selection.keeps(&entry.attributes, entry.parent_and_name(), &mut values, &mut last);
            }
        };
        if !is_settled() {
            // The only error is the one that ends the search early.
            let _ =
                ListPass::new(list, sieve, selection.used_fields(), threads).run(new_visitor, |_, fault| {
                    report_fault(list, fault, report);
                    if is_settled() { Err(Error::Done) } else { Ok(()) }
                });
        }
    };
    look_until(&|| selection.location.subtrees.have_all_matched(), Sieve::of_subtrees(list, selection));
    look_until(&|| selection.location.exclusions.have_all_matched(), None);
    for (attribute, condition) in selection.conditions() {
        look_until(
            &|| condition.unseen_values().next().is_none(),
            Sieve::of_condition(list, attribute, condition),
        );
    }
    let limit = FutureTimes::limit(now).known_seconds().filter(|_| query.judges_use());
    let Some(sieve) = limit.and_then(|limit| Sieve::of_use(list, limit + 1)) else { return Ok(()) };
    let count = |times: &mut FutureTimes, FoundRow { entry, .. }: &FoundRow| {
        times.add(1, entry.attributes.last_use.known_seconds().unwrap_or_default(), entry.path)
    };
    ListPass::new(list, Some(sieve), Fields::USES, threads).run(
        || count,
        |times, fault| {
            report_fault(list, fault, report);
            future_times.absorb(&std::mem::take(times));
            Ok(())
        },
    )
}
