//! Reads the files that people hand us: QUOTAS in any of its three forms, CONTACTS, and the footer.

pub mod contacts;
mod gpfs;
mod kept;
mod repquota;
pub mod sheet;

use std::ffi::OsStr;

use hashbrown::{HashMap, HashSet};

use super::{Quota, Quotas, some_names};
use crate::cli::{Error, Report, Result};
use crate::io::Input;
use crate::sniff;
use crate::text::escape::printable;
use sheet::Sheet;

/// A whole small file. Each line of the text ends in LF, even one that did not in the file.
pub struct Text {
    /// The file, as messages name it.
    pub name: String,
    bytes: Vec<u8>,
    lacks_last_newline: bool,
}

impl Text {
    pub fn read(file: &OsStr, report: &Report) -> Result<Text> {
        let (mut bytes, mut lacks_last_newline) = (Vec::new(), false);
        Input::open(vec![file.into()], report)?.for_each_line(|line| {
            // A scan that is given in the wrong place should not be read to its end.
            if line.text().starts_with(b"# dirs ") {
                return Err(Error::Failed(format!(
                    "{}: this is a scan, and a file of quotas or contacts belongs in its place",
                    report.file_name()
                )));
            }
            bytes.extend_from_slice(line.text());
            bytes.push(b'\n');
            lacks_last_newline = !line.terminated;
            Ok(())
        })?;
        Ok(Text { name: report.file_name(), bytes, lacks_last_newline })
    }

    /// Each line with its number.
    fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        (1..).zip(self.bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::trim_ascii))
    }

    fn fault(&self, line: u64, why: impl std::fmt::Display) -> Error {
        Error::Failed(format!("{}:{line}: {why}", self.name))
    }

    /// A report is written by a program, so a line that cannot be read is damage, and costs only that row.
    fn skip(&self, line: u64, why: impl std::fmt::Display, report: &Report) {
        let warning =
            format_args!("{}:{line}: {why}; the row is left out, so make the report again", self.name);
        report.incomplete_once("the quota report is cut or damaged", warning);
    }
}

/// Quotas, each with the number of its line.
type ReportRows = Vec<(u64, Quota)>;

/// Reads QUOTAS. `device` picks one file system of a report from GPFS.
pub fn read(file: &OsStr, device: Option<&[u8]>, report: &Report) -> Result<Quotas> {
    let text = Text::read(file, report)?;
    let (rows, is_kept_table) = if gpfs::is_report(&text) {
        (gpfs::rows(&text, device, report)?, false)
    } else if device.is_some() {
        return Err(Error::Usage(format!("--device is for a report from GPFS, and {} is none", text.name)));
    } else if let Some(sheet) = Sheet::find(&text, repquota::is_header) {
        (repquota::rows(&sheet, report)?, false)
    } else if let Some(sheet) = Sheet::find(&text, kept::is_header) {
        (kept::rows(&sheet, report)?, true)
    } else {
        return Err(repquota::without_header(&text).unwrap_or_else(|| unknown_form(&text)));
    };
    let mut quotas = without_repeats(rows, &text)?;
    part_namesakes(&mut quotas, report);
    let (wanted, unwanted) = quotas.into_iter().partition(Quota::has_limit);
    Ok(Quotas { file_name: text.name, is_kept_table, wanted, unwanted, other_kinds: Vec::new() })
}

/// Reads the site's own text for the end of each advice. Its lines stay as they are.
pub fn read_footer(file: &OsStr, report: &Report) -> Result<String> {
    let text = Text::read(file, report)?;
    let mut footer = String::new();
    for (number, line) in (1..).zip(text.bytes.split(|&byte| byte == b'\n')) {
        str::from_utf8(line).map_err(|_| text.fault(number, "this is not UTF-8; save the file as that"))?;
        footer +=
            &Vec::from_iter(line.trim_ascii_end().split(|&byte| byte == b'\t').map(printable)).join("\t");
        footer.push('\n');
    }
    Ok(footer.trim_matches('\n').into())
}

/// Where two ids have one name, each gets its id after the name, so that neither is charged with the other's files
/// or gets its mail. If only one of them has files, that one keeps the name.
fn part_namesakes(quotas: &mut [Quota], report: &Report) {
    let mut by_name = HashMap::<_, [HashSet<u64>; 2]>::new();
    for quota in quotas.iter() {
        let [all, with_files] = by_name.entry((quota.kind, quota.name.clone())).or_default();
        all.extend(quota.id);
        with_files.extend(quota.id.filter(|_| [quota.space.used, quota.files.used] != [Some(0); 2]));
    }
    let mut parted = Vec::new();
    for quota in quotas {
        let [all, with_files] = &by_name[&(quota.kind, quota.name.clone())];
        let must_part = |id: &u64| all.len() > 1 && !(with_files.len() == 1 && with_files.contains(id));
        if let Some(id) = quota.id.filter(must_part) {
            quota.name.extend(format!("#{id}").bytes());
            parted.extend(quota.has_limit().then(|| quota.label()));
        }
    }
    if let Some(names) = some_names(parted.into_iter()) {
        report.note(format_args!(
            "two ids have one name, so these go by their number, which a scan has in the tags uid and gid: {names}"
        ));
    }
}

fn unknown_form(text: &Text) -> Error {
    let Some((_, first)) = text.lines().find(|(_, line)| !line.is_empty()) else {
        return Error::Failed(format!(
            "{}: the file is empty; did the command that writes it fail?",
            text.name
        ));
    };
    let looks = sniff::other_format(first, "").and_then(|what| Some(what.split_once(';')?.0.to_owned()));
    Error::Failed(format!(
        "{}: {}wanted the output of mmrepquota -Y, mmlsquota -Y or repquota -O csv, or a table whose header has \
         a column fileset, user, group or path, and a column limit",
        text.name,
        looks.map_or(String::new(), |what| format!("this looks like {what}; "))
    ))
}

/// A row that comes twice counts once. If the two differ, nothing tells which is right.
fn without_repeats(rows: ReportRows, text: &Text) -> Result<Vec<Quota>> {
    let (mut first_rows, mut is_first) = (HashMap::new(), Vec::new());
    for row @ (line, quota) in &rows {
        let first = *first_rows.entry((quota.kind, &quota.name, quota.id, &quota.fileset)).or_insert(row);
        if first.1 != *quota {
            let why = format!("{} has other figures on line {}; keep only one row", quota.label(), first.0);
            return Err(text.fault(*line, why));
        }
        is_first.push(std::ptr::eq(first, row));
    }
    drop(first_rows);
    Ok(rows.into_iter().zip(is_first).filter_map(|(row, is_first)| is_first.then_some(row.1)).collect())
}
