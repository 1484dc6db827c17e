//! `dirflame-nightly`: one night's scan, added to an archive that is kept to a fixed number of scans.
//!
//! Everything is written as a draft and published by a rename, and old scans are removed last. So wherever a run is
//! stopped, the archive holds only whole scans, and the last good one among them.

mod archive;
mod metrics;
mod options;
mod parts;
mod readers;

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::Mode;
use rustix::process::umask;

use super::process::{PATIENCE, ProcessEnding, ProcessStep, Stop, pipe, program};
use super::{LIST_SUFFIX, OrCannot, SCAN_SUFFIX, failed, shown};
use crate::cli::{Error, Report, Result};
use crate::dirs::path::push_spelled;
use crate::text::calendar::{self, Date};
use archive::{Archive, Glance, KEPT_LIST_SUFFIX};
use metrics::Metrics;
use options::Options;
use parts::PublicFolder;

struct Night<'a> {
    options: &'a Options,
    archive: &'a Archive,
    date: Date,
    stop: &'a Stop,
    report: &'a Report,
}

/// Runs the night that the command line `words` asks for.
pub fn run(words: &[OsString], report: &Report) -> Result<()> {
    let options = Options::parse(words, report)?;
    let start_time = calendar::clock();
    let mut metrics = Metrics::new(&options.file_system, start_time)?;
    // A scan names everyone's directories and large files.
    umask(Mode::RWXG | Mode::RWXO);
    let (stop, archive) = (Stop::on_signals()?, Archive::lock(&options.archive)?);
    let night =
        Night { options: &options, archive: &archive, date: Date::of(start_time), stop: &stop, report };
    let outcome = night.run(&mut metrics);
    let status = if outcome.is_err() { 2 } else { report.incomplete_reason().is_some().into() };
    let recorded = metrics.publish(status, &archive);
    archive.remove_drafts();
    if let (Err(_), Err(Error::Failed(message))) = (&outcome, &recorded) {
        report.error(message);
    }
    outcome.and(recorded)
}

/// Makes a folder and its missing parents, for everyone to enter.
fn make_open_folder(folder: &Path) -> Result<()> {
    let earlier = umask(Mode::WGRP | Mode::WOTH);
    let made = std::fs::create_dir_all(folder);
    umask(earlier);
    made.or_cannot("make", folder)
}

impl Night<'_> {
    fn run(&self, metrics: &mut Metrics) -> Result<()> {
        let Night { options, archive, report, .. } = *self;
        // A run that was killed has left its drafts.
        archive.remove_drafts();
        archive.check_names(self.date, options)?;
        let public =
            options.public_folder.as_deref().map(|folder| PublicFolder::open(folder, options, report));
        let public = public.transpose()?;
        // A walk's top is known beforehand, which saves hours. Reading it wakes the automounter.
        let walked = Path::new(&options.file_system);
        if let (None, Ok(_), Ok(real)) = (&options.work_dir, walked.read_dir(), walked.canonicalize()) {
            let mut top = Vec::new();
            push_spelled(&mut top, real.as_os_str().as_bytes());
            archive.check_origin(&top, report)?;
        }

        let name = shown(&options.file_system);
        match self.scan()? {
            ProcessEnding::Whole => {}
            ProcessEnding::Incomplete => {
                let warning = format_args!("the scan of {name} is incomplete, and replaces nothing");
                report.incomplete("the scan is incomplete", warning);
                return Ok(());
            }
            _ => return failed(format!("the scan of {name} failed, and replaces nothing")),
        }
        let tonight = Glance::at(&archive.draft(SCAN_SUFFIX), None, report);
        let mount = archive.check_origin(&tonight.top, report)?;
        archive.refuse_emptied(&tonight, report)?;
        metrics.measure_usage(self)?;
        self.stop.check()?;
        archive.add(self.date, &mount, options)?;
        metrics.has_new_scan = true;
        archive.remove_old(self.date, options)?;
        let Some(public) = public else { return Ok(()) };
        let list = if options.file_days > 0 {
            archive.dated(self.date, LIST_SUFFIX)
        } else {
            archive.draft(LIST_SUFFIX)
        };
        public.replace_parts(&archive.dated(self.date, SCAN_SUFFIX), &list, &tonight.top, self).inspect_err(
            |_| {
                report.error("the scan is in the archive, but publishing its parts failed");
            },
        )
    }

    /// Writes the drafts.
    fn scan(&self) -> Result<ProcessEnding> {
        let Night { options, archive, .. } = *self;
        let mut step = ProcessStep::new(self.stop);
        // dirflame-scan must have the time to stop mmapplypolicy, and then to clear up.
        step.patience = 2 * PATIENCE;
        let mut scan = program("dirflame-scan")?;
        scan.args(self.report.is_quiet().then_some("-q"));
        if options.keeps_list {
            scan.arg("--keep-list").arg(archive.draft(KEPT_LIST_SUFFIX));
        }
        if options.file_days > 0 || options.public_folder.is_some() {
            scan.arg("--save").arg(archive.draft(""));
        } else {
            let ((reader, writer), draft) = (pipe()?, archive.draft(SCAN_SUFFIX));
            let mut dirpack = program("dirpack")?;
            dirpack.arg("-q").stdin(reader).stdout(File::create(&draft).or_cannot("write", &draft)?);
            step.start(dirpack)?;
            scan.stdout(writer);
        }
        if let Some(work_dir) = &options.work_dir {
            scan.arg("--defer").arg(Path::new(".").join(work_dir));
        }
        scan.arg(&options.file_system)
            .args(&options.scan_args)
            .args(["--", "--tag", "all"])
            .args(&options.list_args);
        step.run(scan)
    }
}
