//! A ranking in the text format of Prometheus.

use std::fmt::Display;

use bstr::ByteSlice;

use super::{Document, caption, split_off_keys};
use crate::cli::{Error, Output, Result};
use crate::dirs::Column;
use crate::rank::Row;
use crate::text::escape::quote;

/// A metric that has one series for each row.
struct Gauge {
    name: &'static str,
    /// It is the same for every kind of row, because node_exporter rejects files that describe one metric
    /// in two ways.
    help: &'static str,
    measure: fn(&Row) -> i128,
}

const GAUGES: [Gauge; 4] = [
    Gauge {
        name: "allocated_bytes",
        help: "Space allocated under the path, less the paths listed beneath it.",
        measure: |row| Column::Kb.of(&row.sums) * 1024,
    },
    Gauge {
        name: "files",
        help: "Entries under the path, less the paths listed beneath it.",
        measure: |row| Column::Files.of(&row.sums),
    },
    Gauge {
        name: "apparent_bytes",
        help: "Apparent size under the path, less the paths listed beneath it.",
        measure: |row| Column::Bytes.of(&row.sums),
    },
    Gauge {
        name: "subtree_allocated_bytes",
        help: "Space allocated in the whole subtree.",
        measure: |row| row.subtree_kb * 1024,
    },
];

/// A diff has these too.
const TAPE_GAUGES: [Gauge; 2] = [
    Gauge {
        name: "recalled_bytes",
        help: "The part of the change in allocated space that came back from tape.",
        measure: |row| row.tape.recalled_kb.abs() * 1024,
    },
    Gauge {
        name: "migrated_bytes",
        help: "The part of the change in allocated space that went to tape.",
        measure: |row| row.tape.migrated_kb.abs() * 1024,
    },
];

/// The labels of a series, besides `path`. Their names are valid and distinct.
#[derive(Default)]
pub struct Labels {
    /// The names and values from `--label`, which every series has.
    fixed: Vec<(String, String)>,
    /// The names of the keys that `--by` put first in each path.
    keys: Vec<String>,
}

impl Labels {
    /// Adds the value of `--label`.
    pub fn add_fixed(&mut self, option: &[u8]) -> Result<()> {
        let text = str::from_utf8(option).ok().filter(|text| !text.contains(char::is_control));
        let Some((name, value)) = text.and_then(|text| text.split_once('=')) else {
            return Err(Error::Usage(format!(
                "--label takes NAME=VALUE, in plain text, not {}",
                quote(option)
            )));
        };
        self.check_name("--label", name)?;
        self.fixed.push((name.into(), value.into()));
        Ok(())
    }

    /// Adds the next key of `--by`.
    pub fn add_key(&mut self, name: &str) -> Result<()> {
        self.check_name("--by", name)?;
        self.keys.push(name.into());
        Ok(())
    }

    pub fn has_fixed(&self) -> bool {
        !self.fixed.is_empty()
    }

    /// Prometheus drops a whole file for one wrong label, so that is caught before the scan is read.
    pub fn check_name(&self, flag: &str, name: &str) -> Result<()> {
        let is_valid = name.starts_with(|first: char| !first.is_ascii_digit())
            && !name.starts_with("__")
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let mut names = self.fixed.iter().map(|label| &label.0).chain(&self.keys);
        let fault = if !is_valid {
            "a label's name has only letters, digits and _, and does not start with a digit or __"
        } else if name == "path" || names.any(|other| other == name) {
            "the series already have a label of that name"
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("{flag} {}: {fault}", quote(name.as_bytes()))))
    }

    /// Writes one sample, with the fixed labels and then its own. Their values are spelled as in dirs.
    pub fn write_sample(
        &self,
        metric: &str,
        own_labels: &[(&str, &[u8])],
        value: impl Display,
        out: &mut Output,
    ) -> Result<()> {
        let fixed = self.fixed.iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
        let labels = Vec::from_iter(fixed.chain(own_labels.iter().copied()));
        write!(out, "dirflame_{metric}")?;
        for (at, (name, value)) in labels.iter().enumerate() {
            write!(out, "{}{name}=", if at == 0 { '{' } else { ',' })?;
            // Text without control bytes is quoted in the same way here as in JSON.
            debug_assert!(!value.bytes().any(|byte| byte.is_ascii_control()));
            // The format has no `\u`. Nor has a value a line break, since it is spelled as in dirs.
            out.put(&[b"\"", &value.replace("\\", "\\\\").replace("\"", "\\\"")[..], b"\""].concat());
        }
        writeln!(out, "{} {value}", if labels.is_empty() { "" } else { "}" })
    }
}

/// Writes the lines that come before the samples of a gauge.
pub fn introduce(out: &mut Output, metric: &str, help: &str) -> Result<()> {
    writeln!(out, "# HELP dirflame_{metric} {help}\n# TYPE dirflame_{metric} gauge")
}

pub fn write(document: &Document, out: &mut Output) -> Result<()> {
    for Gauge { name, help, measure } in
        GAUGES.iter().chain(TAPE_GAUGES.iter().filter(|_| document.shows_tape()))
    {
        introduce(out, name, help)?;
        for row in document.ranking.all_rows() {
            let (keys, path) = split_off_keys(&row.path, document.labels.keys.len());
            let mut own = Vec::from_iter(document.labels.keys.iter().map(String::as_str).zip(keys));
            own.push(("path", path));
            document.labels.write_sample(name, &own, measure(row), out)?;
        }
    }
    introduce(out, "scan_complete", "1 if the scan is whole, 0 if data is missing from it.")?;
    document.labels.write_sample("scan_complete", &[], u8::from(document.incomplete.is_none()), out)?;
    if let Some(time) = document.summary.scan_lines.earliest_time() {
        introduce(out, "scan_timestamp_seconds", "When the scan was taken, in seconds since 1970.")?;
        document.labels.write_sample("scan_timestamp_seconds", &[], time, out)?;
    }
    caption::write_moves(document, out)?;
    caption::write_about_scan(document.summary, out)?;
    out.write_mark(document.incomplete)
}
