//! The command line of `dirflame-scan`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::cli::{Report, Result};
use crate::job::words::{ListArgs, flag_and_value, is_option, split_at_dashes, take_common_flag};
use crate::job::{failed, misused, shown};

/// How the files are found.
pub enum Route {
    /// dirwalk walks this directory.
    Walk(PathBuf),
    /// mmapplypolicy works in this folder. It writes one list if `is_deferred`, and else has the nodes sum batches.
    Policy { work_dir: PathBuf, is_deferred: bool },
}

pub struct Options {
    pub route: Route,
    /// For dirwalk or mmapplypolicy.
    pub scan_args: Vec<OsString>,
    pub list_args: ListArgs,
    pub kept_list: Option<PathBuf>,
    pub saved_name: Option<OsString>,
    pub shows_log: bool,
}

impl Options {
    pub fn parse(words: &[OsString], start_time: i64, report: &Report) -> Result<Options> {
        let (own, for_list) = split_at_dashes(words);
        // The `others` are the operands, and the options of mmapplypolicy.
        let [mut others, mut for_log, mut exclusions, mut for_walk]: [Vec<OsString>; 4] = Default::default();
        let (mut kept_list, mut saved_name, mut is_deferred, mut hides_log) = (None, None, false, false);
        let mut words = own.iter();
        while let Some(word) = words.next() {
            let (flag, attached) = flag_and_value(word);
            let mut value = || match attached.or_else(|| words.next().map(OsString::as_os_str)) {
                Some(value) if !value.is_empty() => Ok(value.to_owned()),
                _ => misused(format!("{flag} needs a value")),
            };
            match flag {
                "-h" | "--help" | "-V" | "--version" | "-q" | "--quiet" => take_common_flag(word, report)?,
                "--defer" if attached.is_none() => is_deferred = true,
                "--save" => saved_name = Some(value()?),
                "--keep-list" => kept_list = Some(value()?.into()),
                "--allow-extra" => for_log.push(word.clone()),
                "--allow-skipped" => for_log.extend([flag.into(), value()?]),
                "--exclude" => exclusions.extend([flag.into(), value()?]),
                "-j" | "--threads" => for_walk.extend([flag.into(), value()?]),
                "--snapshots" => for_walk.push(word.clone()),
                // With another policy, -I yes could migrate or delete files.
                "-P" | "-I" => return failed("-P and -I are set by dirflame-scan itself"),
                "-M" => return failed("-M could rewrite the policy, which has no macros of its own"),
                // At level 0 the log has no summary to check the scan against, so it is hidden instead.
                "-L" => match value()? {
                    level if level.to_str().is_some_and(|level| level.parse() == Ok(0)) => hides_log = true,
                    level => others.extend([flag.into(), level]),
                },
                _ => others.push(word.clone()),
            }
        }
        let (route, scan_args, mut list_words) = match &others[..] {
            [only] if is_option(only) => {
                return take_common_flag(only, report).and(misused("name a directory"));
            }
            [dir] if !is_deferred => {
                if !PathBuf::from(dir).is_dir() {
                    return failed(format!("{} is not a directory", shown(dir)));
                }
                // The list of a walk carries its own time, and has no log to check.
                (Route::Walk(dir.into()), [for_walk, exclusions].concat(), Vec::new())
            }
            [work_dir, file_system, ..] if !is_option(work_dir) && !is_option(file_system) => {
                if let Some(flag) = for_walk.first() {
                    return misused(format!(
                        "{} is for a walk; mmapplypolicy has options of its own",
                        shown(flag)
                    ));
                }
                let Some(work_dir) = std::path::absolute(work_dir).ok().filter(|folder| folder.is_dir())
                else {
                    return failed(format!("{} is not a folder that can be entered", shown(work_dir)));
                };
                // All batches get one time, so that they count ages alike. A --now of the user's comes later, and wins.
                let now = vec!["--now".into(), format!("@{start_time}").into()];
                (
                    Route::Policy { work_dir, is_deferred },
                    others[1..].to_vec(),
                    [now, for_log, exclusions].concat(),
                )
            }
            _ => {
                return misused(
                    "wanted a folder to work in and FILE_SYSTEM, before other options, or one DIR to walk",
                );
            }
        };
        list_words.extend(report.is_quiet().then(|| "-q".into()).into_iter().chain(for_list.iter().cloned()));
        let shows_log = !hides_log && !report.is_quiet();
        let list_args = ListArgs::parse(&list_words, report)?;
        let options = Options { route, scan_args, list_args, kept_list, saved_name, shows_log };
        match options.route {
            Route::Policy { is_deferred: true, .. } if options.scan_option("-f").is_some() => {
                failed("-f is set by dirflame-scan itself; --keep-list FILE saves the list")
            }
            Route::Policy { is_deferred: false, .. } if options.kept_list.is_some() => {
                misused("--keep-list needs --defer, since only that makes one list")
            }
            _ => Ok(options),
        }
    }

    /// The value that the user gave to an option of mmapplypolicy. It is empty if they gave only the flag.
    pub fn scan_option(&self, flag: &str) -> Option<String> {
        let at = self.scan_args.iter().rposition(|word| flag_and_value(word).0 == flag)?;
        let value =
            flag_and_value(&self.scan_args[at]).1.or(self.scan_args.get(at + 1).map(OsString::as_os_str));
        Some(value.unwrap_or_default().to_string_lossy().into())
    }
}
