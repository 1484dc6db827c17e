//! Reads the files that people hand us: QUOTAS in any of its three forms, and CONTACTS.

pub mod contacts;
mod gpfs;
mod grace;
mod kept;
mod repquota;
mod sheet;

use std::ffi::OsStr;

use hashbrown::HashMap;

use super::{Quota, Quotas};
use crate::cli::{Error, Report, Result};
use crate::io::Input;
use crate::sniff;
use sheet::Sheet;

/// A whole small file. Each line of the text ends in LF, even one that did not in the file.
struct Text {
    /// The file, as messages name it.
    name: String,
    bytes: Vec<u8>,
    lacks_last_newline: bool,
}

impl Text {
    fn read(file: &OsStr, report: &Report) -> Result<Text> {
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
type Rows = Vec<(u64, Quota)>;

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
        return Err(unknown_form(&text));
    };
    let (wanted, unwanted) = without_repeats(rows, &text)?.into_iter().partition(Quota::has_limit);
    Ok(Quotas { file_name: text.name, is_kept_table, wanted, unwanted })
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
fn without_repeats(rows: Rows, text: &Text) -> Result<Vec<Quota>> {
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
