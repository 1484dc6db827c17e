//! `dirflame-scan`: one scan, from the policy or the walk to its sums.
//!
//! The `policy` or a walk gives a [`ListSource`], `sums` runs the filters on it, and `drafts` become the saved files.

mod drafts;
mod options;
mod policy;
mod sums;

use std::ffi::OsString;
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use libc::{SIGQUIT, SIGXCPU, c_int};
use tempfile::TempDir;

use super::process::{ProcessEnding, Stop, find_program, program};
use super::words::{flag_and_value, split_at_dashes};
use super::{OrCannot, failed, shown};
use crate::cli::{Error, Output, Report, Result, mark};
use crate::io::temporary;
use crate::text::calendar;
use crate::walker::mounts::Mounts;
use drafts::{KeptList, SavedScan};
use options::{Options, Route};
use sums::ListSource;

/// What the parts of one run share.
struct Job<'a> {
    options: &'a Options,
    /// The run's own folder in the one that the user named, if they did.
    work_folder: Option<&'a Path>,
    stop: &'a Stop,
    report: &'a Report,
}

/// Runs the scan that the command line `words` asks for.
pub fn run(words: &[OsString], report: &Report, out: &mut Output) -> Result<()> {
    let writes_dirs = !split_at_dashes(words).0.iter().any(|word| flag_and_value(word).0 == "--save");
    if writes_dirs {
        out.carry_mark();
    }
    let start_time = calendar::clock();
    let options = Options::parse(words, start_time, report)?;
    let stop = Stop::on_signals()?;
    let outcome = scan(options, start_time, &stop, report, out);
    if let (Some(signal), Err(Error::Failed(message))) = (stop.signal(), stop.check()) {
        report.error(message);
        if writes_dirs {
            // The output may have been cut in the middle of a line, and its reader may be gone.
            let _ = writeln!(out, "\n{}: dirflame-scan was stopped", mark::PREFIX).and_then(|()| out.flush());
        }
        die_of(signal);
    }
    if outcome? == ProcessEnding::Incomplete && report.incomplete_reason().is_none() {
        report.incomplete("the scan is incomplete", "the scan is incomplete, for the reason above");
    }
    // The filters have written all of the output, with its mark.
    Err(Error::Done)
}

fn scan(
    mut options: Options,
    start_time: i64,
    stop: &Stop,
    report: &Report,
    out: &mut Output,
) -> Result<ProcessEnding> {
    let folder = match &options.route {
        Route::Policy { work_dir, .. } => {
            find_program("mmapplypolicy").or(failed(
                "mmapplypolicy is not on PATH, nor in /usr/lpp/mmfs/bin; to walk a directory, name only that",
            ))?;
            Some(private_folder_in(work_dir)?)
        }
        Route::Walk(_) => options
            .list_args
            .names_files()
            .then(|| private_folder_in(&temporary::default_folder()))
            .transpose()?,
    };
    if let Some(folder) = &folder {
        options.list_args.copy_files_to(folder.path(), report)?;
    }
    let has_list = !matches!(options.route, Route::Policy { is_deferred: false, .. });
    let kept_list =
        options.kept_list.as_deref().map(|file| KeptList::prepare(file, start_time)).transpose()?;
    let saved = options.saved_name.as_deref().map(|name| SavedScan::prepare(name, has_list)).transpose()?;

    let mut job = Job { options: &options, work_folder: None, stop, report };
    let source = match &options.route {
        Route::Walk(dir) => job.walk(dir)?,
        Route::Policy { is_deferred, .. } => {
            let run = *job.work_folder.insert(folder.as_ref().expect("a policy has one").path());
            if *is_deferred { job.list_by_policy(run)? } else { job.sum_on_nodes(run)? }
        }
    };
    job.write_results(source, kept_list, saved, out)
}

/// The folder is new, so nothing of an earlier run is in it. It is private, since a list names everyone's files.
fn private_folder_in(parent: &Path) -> Result<TempDir> {
    let private = Permissions::from_mode(0o700);
    tempfile::Builder::new()
        .prefix("dirflame.")
        .permissions(private)
        .tempdir_in(parent)
        .or_cannot("write in", parent)
}

/// The type of the file system that holds `path`, such as `gpfs`.
fn file_system_type(path: &Path) -> Vec<u8> {
    let real = path.canonicalize().unwrap_or_default();
    Mounts::read().holding(real.as_os_str().as_bytes()).map(|mount| mount.kind.clone()).unwrap_or_default()
}

impl Job<'_> {
    fn walk(&self, dir: &Path) -> Result<ListSource> {
        if file_system_type(dir) == b"gpfs" {
            self.report.note(format_args!(
                "{0} is on GPFS, where a policy scan is much faster; as root, run dirflame-scan --defer WORK_DIR {0}",
                shown(dir)
            ));
        }
        let mut dirwalk = program("dirwalk")?;
        dirwalk.arg("-x").args(self.report.is_quiet().then_some("-q"));
        dirwalk.args(&self.options.scan_args).arg("--").arg(dir);
        Ok(ListSource::Walk(dirwalk))
    }
}

/// A shell leaves its loop only if the program dies of the signal. Two signals would dump core, to no purpose.
fn die_of(signal: c_int) -> ! {
    if !matches!(signal, SIGQUIT | SIGXCPU) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(128 + signal)
}
