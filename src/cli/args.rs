//! The command line: a tool's own flags, the flags that every tool has, and file names.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::str::FromStr;

use lexopt::Arg;

use crate::text::escape::quote;

use super::{Error, Output, Report, Result};
use crate::text::{time, units};

const MOST_THREADS: usize = 256;
const COMMON_OPTIONS: &str = "  -q, --quiet            hide progress and notes, never warnings or errors
  -h, --help             print this help
  -V, --version          print the version";

/// Reads a command line, a flag at a time. It handles the flags that every tool has, and gathers file names.
pub struct Args<'r> {
    parser: lexopt::Parser,
    pub report: &'r Report,
    /// The flag that was read last, for messages about its value.
    flag: String,
    files: Vec<OsString>,
}

impl<'r> Args<'r> {
    /// `words` is the command line without the program's name.
    pub fn new(words: impl IntoIterator<Item = OsString>, report: &'r Report) -> Self {
        Args { parser: lexopt::Parser::from_args(words), report, flag: String::new(), files: Vec::new() }
    }

    /// The next of the tool's own flags, spelled `-d` or `--depth`.
    pub fn next_flag(&mut self) -> Result<Option<String>> {
        let tool = self.report.tool();
        while let Some(flag) = self.next_flag_of_any_kind()? {
            match flag.as_str() {
                "-q" | "--quiet" => self.report.be_quiet(),
                "-h" | "--help" => {
                    let (usage, example) = (tool.usage.trim_end(), tool.example);
                    return print_and_stop(&format!(
                        "{usage}\n{COMMON_OPTIONS}\n\nExample:\n  {example}\n\nThe manual: man {}",
                        tool.name
                    ));
                }
                "-V" | "--version" => {
                    return print_and_stop(&format!("{} {}", tool.name, env!("CARGO_PKG_VERSION")));
                }
                _ => return Ok(Some(flag)),
            }
        }
        Ok(None)
    }

    fn next_flag_of_any_kind(&mut self) -> Result<Option<String>> {
        while let Some(arg) = self.parser.next().map_err(|error| Error::Usage(error.to_string()))? {
            self.flag = match arg {
                Arg::Short(letter) => format!("-{letter}"),
                Arg::Long(word) => format!("--{word}"),
                Arg::Value(file) => {
                    self.files.push(file);
                    continue;
                }
            };
            return Ok(Some(self.flag.clone()));
        }
        Ok(None)
    }

    /// Hands each of the tool's own flags to `take`, and gives the first error. It goes on after an error,
    /// because a later flag may decide what the output is, and so whether the failure must leave the mark.
    pub fn read_flags(&mut self, mut take: impl FnMut(&str, &mut Self) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        loop {
            let flag = if outcome.is_ok() { self.next_flag() } else { self.next_flag_of_any_kind() };
            match flag {
                Ok(Some(flag)) => outcome = outcome.and(take(&flag, self)),
                Ok(None) => return outcome,
                Err(Error::Done) => return Err(Error::Done),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
    }

    /// The error for a flag that the tool does not have.
    pub fn unknown(&self) -> Error {
        Error::Usage(format!("unknown option {}", quote(self.flag.as_bytes())))
    }

    /// The arguments that were not flags. Call it after the last flag.
    pub fn files(&mut self) -> Vec<OsString> {
        std::mem::take(&mut self.files)
    }

    pub fn value(&mut self) -> Result<OsString> {
        self.parser.value().map_err(|_| Error::Usage(format!("{} needs a value", self.flag)))
    }

    /// The value of `--flag=VALUE`, for a flag that may also stand alone.
    pub fn attached_value(&mut self) -> Option<OsString> {
        self.parser.optional_value()
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        self.value().map(OsString::into_vec)
    }

    /// The flag's value as `parse` reads it. `wanted` ends the sentence "--flag takes ...".
    pub fn parsed<T>(&mut self, wanted: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let value = self.bytes()?;
        let parsed = str::from_utf8(&value).ok().and_then(parse);
        parsed.ok_or_else(|| Error::Usage(format!("{} takes {wanted}, not {}", self.flag, quote(&value))))
    }

    pub fn whole_number<T: FromStr>(&mut self) -> Result<T> {
        self.parsed("a whole number", |text| text.parse().ok())
    }

    /// The value of `--threads`.
    pub fn threads(&mut self) -> Result<usize> {
        let is_allowed = |count: &usize| (1..=MOST_THREADS).contains(count);
        self.parsed(&format!("a number from 1 to {MOST_THREADS}"), |text| {
            text.parse().ok().filter(is_allowed).map(super::usable_threads)
        })
    }

    /// A SIZE, in bytes.
    pub fn size(&mut self) -> Result<u64> {
        self.parsed("a size such as 64K, 1.5G or 2TiB", units::parse_size)
    }

    /// An AGE, in seconds.
    pub fn age(&mut self) -> Result<u64> {
        self.parsed("an age such as 36h, 90d, 8w or 1y", units::parse_age)
    }

    /// A DATE, in seconds since 1970.
    pub fn date(&mut self) -> Result<i64> {
        self.parsed("a date such as 2026-01-15 or '2026-01-15 12:00:00', or @SECONDS since 1970", parse_date)
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        self.parsed(&format!("one of {}", names.join(", ")), |text| {
            choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1)
        })
    }
}

/// A bare number passes as seconds only if it can be nothing else. `20260115`, `2026011512`, a count of
/// milliseconds and `15.01` are all meant as other times than they would be read as.
fn parse_date(text: &str) -> Option<i64> {
    if let Some(seconds) = text.strip_prefix('@') {
        return seconds.parse().ok().or_else(|| time::parse(seconds.as_bytes()));
    }
    let (whole, _fraction) = text.split_once('.').unwrap_or((text, ""));
    let could_be_misread = whole.parse::<i64>().is_ok_and(|number| {
        let (year, month, day, hour) =
            (number / 1_000_000, number / 10_000 % 100, number / 100 % 100, number % 100);
        let is_compact_hour =
            (1990..2100).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day) && hour < 24;
        is_compact_hour || !(100_000_000..10_000_000_000).contains(&number)
    });
    time::parse(text.as_bytes()).filter(|_| !could_be_misread)
}

fn print_and_stop<T>(text: &str) -> Result<T> {
    let mut out = Output::stdout();
    writeln!(out, "{text}")?;
    out.flush()?;
    Err(Error::Done)
}
