//! The list of every file, as Parquet. It adds the files that the scan does not name, and finds names.
//!
//! The totals stay those of the scan. So a file is selected by the scan's rules, in which ages are whole months.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;

use super::rows::RowsInquiry;
use super::scans::{OpenScan, Scans};
use crate::browse::question::Question;
use crate::browse::scan_file::HeldFile;
use crate::browse::shelf::{Figures, Listed, Shelf};
use crate::browse::table::{RowRemark, RowTable};
use crate::cli::{Error, Result, describe};
use crate::dirs::attribute::Attribute;
use crate::dirs::scan_line::{PRUNED, SELECT, ScanLines};
use crate::dirs::{add_to, path, widened};
use crate::files::{self, Entry, Fields, Values};
use crate::parquet::{List, ListReach};
use crate::rank::formats::counted;
use crate::scan::Summary;
use crate::select::ReadOptions;
use crate::select::ages::Ages;
use crate::select::condition::Condition;
use crate::select::criteria::InputKind;
use crate::select::paths::{Glob, LastVerdict};
use crate::text::calendar::format_time;
use crate::text::escape::{printable, push_escaped};
use crate::text::units::with_commas;

/// A search ends after this many names, so that even `*` is answered at once.
const MOST_FOUND: usize = 100_000;

pub struct FileList {
    pub held: HeldFile,
    list: List,
    /// The options that left files out of the list.
    selection: Option<String>,
}

impl Scans {
    /// Opens the list that `--list` names, or else the one beside the scan. Only the former must be usable.
    pub fn open_list(&mut self, given: Option<OsString>) -> Result<()> {
        let is_given = given.is_some();
        let Some(name) = given.or_else(|| name_beside(&self.file().name)) else { return Ok(()) };
        let shown = printable(name.as_bytes());
        let opened = match File::open(&name) {
            Err(error) if error.kind() == ErrorKind::NotFound && !is_given => return Ok(()),
            Err(error) => Err(Error::Failed(format!("{shown}: {}", describe(&error)))),
            Ok(file) => FileList::open(HeldFile::new(file, name), self.summary()),
        };
        match opened {
            Ok(list) => {
                if let Some(options) = &list.selection {
                    self.messages
                        .push(format!("note: {shown} holds only a selection of the files: {options}"));
                }
                self.list = Some(list);
            }
            Err(Error::Failed(why)) if !is_given => {
                self.messages.push(format!("note: only large files are shown: {why}"))
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// `NAME.parquet` for `NAME.dirs.zst` or `NAME.dirs`.
fn name_beside(scan: &OsStr) -> Option<OsString> {
    let name = scan.as_bytes();
    let stem = name.strip_suffix(b".zst").unwrap_or(name).strip_suffix(b".dirs")?;
    Some(OsStr::from_bytes(&[stem, b".parquet"].concat()).into())
}

/// The options that left files out. That a list is a part is among them, and is judged apart.
fn selection_of(lines: &ScanLines) -> Option<String> {
    let splits = lines.parts().map(|(tag, _)| format!("--split {}", printable(tag)));
    let options = splits.fold(lines.describe(SELECT)?, |options, split| options.replace(&split, ""));
    Some(options.trim().to_owned()).filter(|options| !options.is_empty())
}

/// Why the list's files would not be those that the scan has summed, if they would not.
fn misfit(of_list: &ScanLines, scan: &Summary) -> Option<String> {
    let of_scan = &scan.input_scan_lines;
    let times = [of_list, of_scan].map(|lines| lines.earliest_time());
    let parts = [of_list, of_scan].map(|lines| Vec::from_iter(lines.parts()));
    Some(if times[0] != times[1] || times[0].is_none() {
        let [list, scan] = times.map(|time| time.map_or("an unknown time".into(), format_time));
        format!("it is of {list}, and the scan of {scan}")
    } else if of_scan.is_diff() {
        "the scan is a diff".into()
    } else if scan.census.has_keys() || of_scan.has(PRUNED) {
        "the scan has keys, or is pruned".into()
    } else if of_scan.has(SELECT) && selection_of(of_scan) != selection_of(of_list) {
        "the scan holds another selection".into()
    } else if parts[0] != parts[1] {
        "the two are not of the same part".into()
    } else {
        return None;
    })
}

/// Makes rows of the list's entries, in any thread.
struct RowMaker<'a> {
    /// The names of the rows start from here.
    directory: &'a [u8],
    options: &'a ReadOptions,
    /// What each of the conditions reads.
    attributes: Vec<Attribute>,
    ages: Ages,
    fields: Fields,
    now: i64,
}

/// The rows of one stretch of the list, and the room in which they are made.
#[derive(Default)]
struct RowBatch {
    shelf: Shelf,
    are_selected: Vec<bool>,
    values: Option<Values>,
    cursor: LastVerdict,
    /// The directory of the last entry, as the list gave it.
    parent: Option<Vec<u8>>,
    /// The last entry's path in the spelling of dirs, and where its name starts.
    path: Vec<u8>,
    name_start: usize,
}

impl RowMaker<'_> {
    fn add(&self, batch: &mut RowBatch, entry: &Entry) {
        let (RowMaker { options, ages, fields, .. }, of) = (self, &entry.attributes);
        let (parent, name) = entry.parent_and_name();
        if name.is_empty() || entry.is_shortened() {
            return;
        }
        if batch.parent.as_deref() != Some(parent) {
            batch.path.clear();
            path::push_spelled(&mut batch.path, parent);
            (batch.parent, batch.name_start) = (Some(parent.into()), batch.path.len());
        }
        batch.path.truncate(batch.name_start);
        push_escaped(&mut batch.path, name, b"\\");
        let (directory, spelled_name) = batch.path.split_at(batch.name_start);
        let values = batch.values.get_or_insert_with(|| Values::new(*fields, self.now));
        let month = of.last_use.month();
        let is_selected = ages.keeps(month)
            && options.under.keeps(directory)
            && options.criteria.conditions.iter().zip(&self.attributes).all(|(condition, &it)| match it {
                Attribute::Age => condition.holds(ages.class_of(month), None),
                _ => condition.holds(values.text(it, of, name), None),
            })
            && (options.exclusions.is_empty()
                || !options.exclusions.excludes_file(directory, spelled_name, &mut batch.cursor));
        let (is_directory, sums) = (of.kind == b'd', widened(&of.sums(*fields)));
        batch.path.extend(is_directory.then_some(b'/'));
        // A directory that is not selected itself still gives its mode to the scan's row.
        let name_in_row = batch.path.strip_prefix(self.directory).filter(|_| is_selected || is_directory);
        let Some(name_in_row) = name_in_row else { return };
        let listed = Listed {
            kind: of.kind,
            perm: fields.has_any(Fields::PERMISSIONS).then_some(of.perm),
            used: of.last_use.known_seconds().filter(|_| !is_directory),
            is_hard_link: of.is_hard_link(true),
            is_in_scan: false,
        };
        let row = Figures {
            name: name_in_row,
            sums,
            bytes_on_tape: if files::state(of.misc) == "migrated" { sums[2] } else { 0 },
            owner: if fields.give(Attribute::User) { values.text(Attribute::User, of, name) } else { b"" },
            listed: Some(listed),
            ..Figures::default()
        };
        batch.are_selected.extend(batch.shelf.push(row).ok().map(|()| is_selected));
    }
}

impl FileList {
    fn open(held: HeldFile, scan: &Summary) -> Result<FileList> {
        let file = held.file.try_clone().map_err(|error| Error::Failed(describe(&error)))?;
        let (list, mut scan_lines) = (List::read(file, &held.shown_name())?, ScanLines::default());
        list.scan_lines().iter().for_each(|line| scan_lines.add(line.clone()));
        match misfit(&scan_lines, scan) {
            Some(why) => Err(Error::Failed(format!("{} is not this scan's list: {why}", held.shown_name()))),
            None => Ok(FileList { held, list, selection: selection_of(&scan_lines) }),
        }
    }

    /// Shows `take` the rows of a directory's entries, each with whether it is selected. With a pattern, those are
    /// the entries at any depth whose names match it.
    fn for_each(
        &self,
        directory: &[u8],
        pattern: Option<Glob>,
        opened: &OpenScan,
        take: &mut dyn FnMut(Figures, bool) -> Result<()>,
    ) -> Result<()> {
        let (OpenScan { options, summary, report, .. }, fields) = (*opened, self.list.fields());
        let (mut selection, mut attributes) = (files::Selection::default(), Vec::new());
        for condition in &options.criteria.conditions {
            let lacking = || format!("{} has no {} to filter by", self.held.shown_name(), condition.name);
            let attribute = condition.attribute.filter(|&it| fields.give(it));
            attributes.push(attribute.ok_or_else(|| Error::Failed(lacking()))?);
            // The list can skip by some conditions. It refuses the others, which lose nothing by that.
            for option in condition.as_options().filter(|_| pattern.is_some() && !condition.is_negated) {
                let value = &option["--where ".len()..];
                let _ = Condition::add_to(&mut selection.criteria.conditions, value, InputKind::List);
            }
        }
        let reach = if pattern.is_some() { ListReach::Below } else { ListReach::Directory };
        selection.names.extend(pattern);
        let ages = Ages::at(summary.now, options);
        let maker = RowMaker { directory, options, attributes, ages, fields, now: summary.now };
        let take_batch = |batch: RowBatch| {
            report.check_cancelled()?;
            let mut rows = batch.shelf.iter().zip(batch.are_selected);
            rows.try_for_each(|(row, is_selected)| take(row, is_selected))
        };
        self.held.check(report)?;
        let add = |batch: &mut RowBatch, entry: &Entry| maker.add(batch, entry);
        let outcome = self.list.search(directory, reach, &selection, options.threads, add, take_batch);
        self.held.check(report)?;
        if let Some(reason) = self.list.incomplete_reason() {
            report.incomplete(reason, format_args!("{} is marked incomplete", self.held.shown_name()));
        }
        let Err(Error::Failed(why)) = outcome else { return outcome };
        report.incomplete("the list of files cannot be read", &why);
        Err(Error::Failed(why))
    }

    /// Adds to the scan's rows of a directory its other files, and its empty subdirectories. With `keeps_rest`, the
    /// scan's row for all of those stays as it is, for the sake of its change.
    pub fn add_files(
        &self,
        mut rows: RowTable,
        inquiry: &mut RowsInquiry,
        keeps_rest: bool,
        opened: &OpenScan,
    ) -> Result<RowTable> {
        let offsets = rows.shelf.take_offsets_by_name();
        let (of_scan, mut shelf) = (std::mem::take(&mut rows.shelf), Shelf::default());
        let mut is_taken = vec![false; offsets.len()];
        let (mut added, mut own_entries, mut has_links) = ([0; 3], [0; 3], false);
        let directory = &inquiry.question.directory;
        let outcome = self.for_each(directory, None, opened, &mut |row, is_selected| match offsets
            .binary_search_by(|&offset| of_scan.name(offset).cmp(row.name))
        {
            Ok(at) if !std::mem::replace(&mut is_taken[at], true) => {
                if row.name.ends_with(b"/") && is_selected {
                    add_to(&mut own_entries, &row.sums);
                }
                let listed = row.listed.map(|it| Listed { is_in_scan: true, ..it });
                inquiry.push(&mut shelf, Figures { listed, ..of_scan.get(offsets[at]) })
            }
            Err(_) if is_selected => {
                add_to(&mut added, &row.sums);
                has_links |= row.listed.is_some_and(|it| it.is_hard_link);
                inquiry.push(&mut shelf, row)
            }
            _ => Ok(()),
        });
        if let Err(Error::Failed(why)) = outcome {
            opened.report.note(format_args!("only large files are shown: {why}"));
            rows.shelf = of_scan;
            rows.shelf.offsets = offsets;
            return Ok(rows);
        }
        outcome?;
        for (&offset, _) in offsets.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken) {
            let mut row = of_scan.get(offset);
            if row.name.is_empty() && added != [0; 3] && keeps_rest {
                rows.name_rest("(the small files together)", "only a scan's sum of them can be compared");
            } else if row.name.is_empty() {
                // The list does not tell under which of its names the scan has counted a file.
                let left = std::array::from_fn(|at| (row.sums[at] - added[at]).max(0));
                row = Figures { sums: if has_links { own_entries } else { left }, ..Figures::default() };
                if row.sums == [0; 3] {
                    continue;
                } else if row.sums == own_entries {
                    rows.name_rest("(directory entries)", "what the subdirectories take themselves");
                }
            }
            shelf.push(row)?;
        }
        Ok(RowTable { shelf, ..rows })
    }

    /// The files and directories below the question's whose names match its pattern.
    pub fn find(&self, question: &Question, opened: &OpenScan) -> Result<RowTable> {
        let pattern = Glob::parse_ignoring_case(question.pattern.as_bytes());
        let pattern = pattern.map_err(|why| Error::Failed(format!("That is no pattern: {why}.")))?;
        let mut rows = RowTable::default();
        let outcome = self.for_each(&question.directory, Some(pattern), opened, &mut |row, is_selected| {
            if !is_selected {
                return Ok(());
            } else if rows.shelf.offsets.len() == MOST_FOUND {
                rows.has_more = true;
                return Err(Error::Done);
            }
            // The size of a directory's own entry would be taken for that of all that is in it.
            let sums = if row.name.ends_with(b"/") { [0; 3] } else { row.sums };
            add_to(&mut rows.total, &sums);
            rows.shelf.push(Figures { sums, ..row })
        });
        outcome.or_else(|error| if rows.has_more { Ok(()) } else { Err(error) })?;
        let (count, pattern) = (rows.shelf.offsets.len(), &question.pattern);
        rows.caption = Some(match rows.has_more {
            true => format!(
                "Only the first {} names like {pattern}; type more of the name, or start further down",
                with_commas(count)
            ),
            false => format!("{} like {pattern}, at any depth", counted(count as i128, "name")),
        });
        Ok(rows)
    }
}

impl RowTable {
    fn name_rest(&mut self, name: &'static str, clause: &str) {
        self.rest_name = Some(name);
        self.remarks.insert(Vec::new(), RowRemark { clauses: vec![clause.into()], ..RowRemark::default() });
    }
}
