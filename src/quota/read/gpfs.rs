//! The output of `mmrepquota -Y` and `mmlsquota -Y`.
//!
//! A line is fields between colons, with `%XX` escapes. It starts with the command, a section, and `HEADER` or
//! `0`. Later releases add columns, so the fields are found by the header of their section.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::{ReportRows, Text};
use crate::cli::{Error, Report, Result};
use crate::quota::{Allowance, Grace, Kind, Quota};
use crate::text::digits;
use crate::text::escape::{hex_byte, printable, push_decoded, quote};

const COMMANDS: [&str; 2] = ["mmrepquota:", "mmlsquota:"];

type ReportFields<'a> = Vec<&'a [u8]>;

/// Whether the text starts as a header or a row does. The command's own messages have a blank after the colon.
fn starts_record(text: &[u8]) -> bool {
    let rest = COMMANDS.iter().find_map(|command| text.strip_prefix(command.as_bytes()));
    rest.and_then(|rest| rest.split_once_str(":")).is_some_and(|(section, rest)| {
        section.iter().all(u8::is_ascii_alphabetic)
            && (rest.starts_with(b"HEADER:") || rest.starts_with(b"0:"))
    })
}

pub fn is_report(text: &Text) -> bool {
    text.lines().any(|(_, line)| starts_record(line))
}

/// GPFS sometimes leaves out the newline between two rows.
fn records(line: &[u8]) -> Vec<&[u8]> {
    let later_starts = line.find_iter("mm").filter(|&at| at > 0 && starts_record(&line[at..]));
    let bounds = Vec::from_iter([0].into_iter().chain(later_starts).chain([line.len()]));
    bounds.windows(2).map(|pair| &line[pair[0]..pair[1]]).collect()
}

/// The rows for one file system.
pub fn rows(text: &Text, device: Option<&[u8]>, report: &Report) -> Result<ReportRows> {
    let (mut headers, mut devices, mut rows) =
        (HashMap::<&[u8], ReportFields>::new(), BTreeSet::new(), ReportRows::new());
    let mut last_line = None;
    for (number, line) in text.lines().filter(|(_, line)| !line.is_empty()) {
        last_line = Some((number, line));
        let is_title =
            headers.is_empty() && !COMMANDS.iter().any(|command| line.starts_with(command.as_bytes()));
        for record in records(line) {
            if !starts_record(record) {
                if !is_title && !record.starts_with(b"***") && !record.starts_with(b"#") {
                    text.skip(number, format_args!("{} is no row of a quota report", quote(record)), report);
                }
                continue;
            }
            let fields = ReportFields::from_iter(record.split_str(":"));
            if fields[2] == b"HEADER" {
                headers.insert(fields[1], fields);
                continue;
            }
            let Some(header) = headers.get(fields[1]) else {
                return Err(
                    text.fault(number, "no HEADER line comes before this row; keep those when you filter")
                );
            };
            // The last row of a file that was cut may look like one that is merely short.
            let is_last =
                std::ptr::eq(record.as_ptr_range().end, text.bytes.trim_ascii_end().as_ptr_range().end);
            let record = ReportRecord { header, fields };
            match record.quota(is_last && text.lacks_last_newline) {
                Err(why) => text.skip(number, why, report),
                Ok((of_device, quota)) => {
                    rows.extend(device.is_none_or(|device| *device == of_device).then_some((number, quota)));
                    devices.insert(of_device);
                }
            }
        }
    }
    // A title promises a report, and a header ends with its newline.
    let is_unfinished =
        |line: &[u8]| line.starts_with(b"*") || (text.lacks_last_newline && line.contains_str(":HEADER:"));
    if let Some((number, _)) = last_line.filter(|(_, line)| is_unfinished(line)) {
        text.skip(number, "the report ends before its rows", report);
    }
    let names = Vec::from_iter(devices.iter().map(|name| printable(name))).join(", ");
    match device {
        None if devices.len() > 1 => Err(Error::Usage(format!(
            "{} has several file systems ({names}), so pick one with --device",
            text.name
        ))),
        Some(device) if !devices.is_empty() && !devices.contains(device) => {
            Err(Error::Failed(format!("{} has no file system {}, only {names}", text.name, quote(device))))
        }
        _ => Ok(rows),
    }
}

/// A row, and the header of its section.
struct ReportRecord<'a> {
    header: &'a ReportFields<'a>,
    fields: ReportFields<'a>,
}

impl ReportRecord<'_> {
    fn optional(&self, name: &str) -> Option<Vec<u8>> {
        let field = self.fields.get(self.header.iter().position(|heading| *heading == name.as_bytes())?)?;
        let mut raw = Vec::with_capacity(field.len());
        push_decoded(&mut raw, field, b'%', |after| Some((hex_byte(*after.first()?, *after.get(1)?)?, 2)));
        Some(raw)
    }

    fn parsed<T>(&self, name: &str, parse: impl Fn(&[u8]) -> Option<T>) -> std::result::Result<T, String> {
        let field = self.optional(name).ok_or_else(|| format!("the row has no {name}"))?;
        parse(&field).ok_or_else(|| format!("{name} cannot be {}", quote(&field)))
    }

    /// `prefix` is `block` or `files`.
    fn allowance(&self, prefix: &str) -> std::result::Result<Allowance, String> {
        // What is in doubt can be negative, and so can usage until mmcheckquota has run.
        let amount = |text: &[u8]| match text.strip_prefix(b"-") {
            Some(magnitude) => digits::parse(magnitude).map(|_| 0),
            None => digits::parse(text),
        };
        Ok(Allowance {
            used: Some(self.parsed(&format!("{prefix}Usage"), amount)?),
            soft: self.parsed(&format!("{prefix}Quota"), digits::parse)?,
            hard: self.parsed(&format!("{prefix}Limit"), digits::parse)?,
            in_doubt: self.parsed(&format!("{prefix}InDoubt"), amount).unwrap_or(0),
            grace: self.parsed(&format!("{prefix}Grace"), Grace::parse)?,
        })
    }

    /// The name of the row's file system and its quota, or what is wrong with the row.
    fn quota(&self, lacks_newline: bool) -> std::result::Result<(Vec<u8>, Quota), String> {
        if lacks_newline && self.fields.len() < self.header.len() {
            return Err("the report ends in the middle of this row".into());
        }
        let kind = self.parsed("quotaType", |text| match text {
            b"FILESET" => Some(Kind::Fileset),
            b"USR" => Some(Kind::User),
            b"GRP" => Some(Kind::Group),
            _ => None,
        })?;
        let known = |name| self.optional(name).filter(|text| !matches!(&text[..], b"" | b"-"));
        let id = self.parsed("id", digits::parse)?;
        let name = known("name").unwrap_or(id.to_string().into());
        // A scan knows a fileset by its name alone, and a number there is some other fileset's name.
        let (id, fileset) = match kind {
            Kind::Fileset => (None, None),
            // A quota on the whole file system can have the fid 0, though that is the root fileset's too.
            _ => (Some(id), known("filesetname").or_else(|| known("fid").filter(|fid| fid != b"0"))),
        };
        let (space, files) = (self.allowance("block")?, self.allowance("files")?);
        let quota = Quota { id, space, files, ..Quota::new(kind, &name, &fileset.unwrap_or_default()) };
        Ok((known("filesystemName").unwrap_or_default(), quota))
    }
}
