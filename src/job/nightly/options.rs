//! The command line of `dirflame-nightly`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::cli::{Report, Result};
use crate::job::words::{flag_and_value, is_option, split_at_dashes, take_common_flag};
use crate::job::{misused, shown};

#[derive(Default)]
pub struct Options {
    pub archive: PathBuf,
    pub file_system: OsString,
    pub work_dir: Option<PathBuf>,
    pub keeps_list: bool,
    pub days: usize,
    pub months: usize,
    pub file_days: usize,
    pub public_folder: Option<PathBuf>,
    pub readers: Option<PathBuf>,
    /// For dirflame-scan.
    pub scan_args: Vec<OsString>,
    /// For gpfs-list2dir.
    pub list_args: Vec<OsString>,
}

impl Options {
    pub fn parse(words: &[OsString], report: &Report) -> Result<Options> {
        let (own, for_list) = split_at_dashes(words);
        let mut options =
            Options { days: 14, months: 24, file_days: 2, list_args: for_list.into(), ..Options::default() };
        let (mut others, mut words) = (Vec::new(), own.iter());
        while let Some(word) = words.next() {
            let (flag, attached) = flag_and_value(word);
            let mut value = || attached.or_else(|| words.next().map(OsString::as_os_str)).unwrap_or_default();
            let number =
                |text: &std::ffi::OsStr, least| match text.to_str().and_then(|text| text.parse().ok()) {
                    Some(number) if number >= least => Ok(number),
                    _ => misused(format!("{flag} takes a whole number from {least} up")),
                };
            let path = |text: &std::ffi::OsStr, what| {
                if text.is_empty() { misused(format!("{flag} needs {what}")) } else { Ok(Some(text.into())) }
            };
            match flag {
                "-h" | "--help" | "-V" | "--version" | "-q" | "--quiet" => take_common_flag(word, report)?,
                "--keep-list" if attached.is_none() => options.keeps_list = true,
                "--keep-list" => {
                    return misused(
                        "--keep-list takes no value here; the list becomes ARCHIVE/latest.list.zst",
                    );
                }
                "--save" | "--defer" => return misused(format!("{flag} is set by dirflame-nightly itself")),
                "--days" => options.days = number(value(), 1)?,
                "--months" => options.months = number(value(), 0)?,
                "--file-days" => options.file_days = number(value(), 0)?,
                "--work" => options.work_dir = path(value(), "a folder")?,
                "--publish" => options.public_folder = path(value(), "a folder")?,
                "--readers" => options.readers = path(value(), "a table")?,
                _ => others.push(word.clone()),
            }
        }
        match &others[..] {
            [only] if is_option(only) => take_common_flag(only, report)?,
            // To dirflame-scan, a second operand would mean a scan by policy, with FILE_SYSTEM as its work folder.
            [archive, file_system, third, ..]
                if ![archive, file_system, third].iter().any(|word| is_option(word)) =>
            {
                return misused(format!(
                    "{} is one operand too many; each file system needs its own archive",
                    shown(third)
                ));
            }
            [archive, file_system, rest @ ..]
                if ![archive, file_system].iter().any(|word| is_option(word) || word.is_empty()) =>
            {
                (options.archive, options.file_system) = (archive.into(), file_system.clone());
                options.scan_args = rest.into();
            }
            _ => return misused("wanted ARCHIVE and FILE_SYSTEM, before the options of the scan"),
        }
        if options.readers.is_some() && (options.public_folder.is_none() || options.work_dir.is_none()) {
            return misused(
                "--readers needs --publish, and --work, since only a scan by policy knows filesets",
            );
        }
        Ok(options)
    }
}
