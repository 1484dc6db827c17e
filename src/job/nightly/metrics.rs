//! `dirflame.prom`: the usage in the last good scan, and how the last run went.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use bstr::ByteSlice;

use super::Night;
use super::archive::{Archive, KEPT_LIST_SUFFIX};
use crate::cli::{Output, Result};
use crate::job::process::{ProcessEnding, ProcessStep, program};
use crate::job::{LIST_SUFFIX, OrCannot, SCAN_SUFFIX, failed, misused};
use crate::rank::formats::{Labels, introduce_gauge};
use crate::text::{calendar, digits};

const USAGE_SUFFIX: &str = ".usage";

pub struct Metrics {
    /// The value of dirtop's `--label`.
    label: OsString,
    labels: Labels,
    start_time: i64,
    pub has_new_scan: bool,
}

impl Metrics {
    pub fn new(file_system: &OsStr, start_time: i64) -> Result<Metrics> {
        let (label, mut labels) = (["fs".as_ref(), file_system].join(OsStr::new("=")), Labels::default());
        labels
            .add_fixed(label.as_bytes())
            .or(misused("FILE_SYSTEM must be plain text, for the metrics; name a link to it"))?;
        Ok(Metrics { label, labels, start_time, has_new_scan: false })
    }

    /// This also proves that the new scan can be read.
    pub fn measure_usage(&self, night: &Night) -> Result<()> {
        let key = if night.options.work_dir.is_some() { "fileset" } else { "user" };
        let (mut dirtop, usage) = (program("dirtop")?, night.archive.draft(USAGE_SUFFIX));
        dirtop
            .args(["-q", "--by", key, "-d", "0", "-n", "all", "--format", "prometheus", "--label"])
            .arg(&self.label);
        dirtop.arg(night.archive.draft(SCAN_SUFFIX)).stdout(File::create(&usage).or_cannot("write", &usage)?);
        if ProcessStep::new(night.stop).run(dirtop)? != ProcessEnding::Whole {
            return failed("cannot make metrics of the new scan, so it replaces nothing");
        }
        Ok(())
    }

    /// After a bad night, the usage and the last success are carried over.
    pub fn publish(&self, exit_status: u8, archive: &Archive) -> Result<()> {
        let (file, draft, spare) =
            (archive.folder.join("dirflame.prom"), archive.draft(".prom"), archive.own_file("spare"));
        // The spare file holds room for the metrics, so that they can tell of a full disk.
        for room in [SCAN_SUFFIX, LIST_SUFFIX, KEPT_LIST_SUFFIX]
            .map(|suffix| archive.draft(suffix))
            .iter()
            .chain([&spare])
        {
            let _ = fs::remove_file(room);
        }
        let (now, usage) = (calendar::clock(), archive.draft(USAGE_SUFFIX));
        let mut last_success = if self.has_new_scan { now } else { 0 };
        let earlier = if self.has_new_scan {
            fs::read(&usage).or_cannot("read", &usage)?
        } else {
            fs::read(&file).unwrap_or_default()
        };
        let mut out = Output::to_file(File::create(&draft).or_cannot("write", &file)?);
        for line in earlier.lines_with_terminator() {
            let metric =
                if line.starts_with(b"# ") { line.splitn_str(3, " ").last().unwrap_or(line) } else { line };
            if !metric.starts_with(b"dirflame_nightly_") {
                out.put(line);
            } else if line.starts_with(b"dirflame_nightly_last_success") {
                last_success =
                    line.trim_ascii().rsplit_str(" ").next().and_then(digits::parse).unwrap_or(0) as i64;
            }
        }
        for (metric, value, help) in [
            (
                "last_success_timestamp_seconds",
                last_success,
                "When a scan was last published, or 0 if never.",
            ),
            ("last_run_timestamp_seconds", now, "When the last run ended."),
            ("duration_seconds", now - self.start_time, "How long the last run took."),
            (
                "exit_status",
                exit_status.into(),
                "Of the last run: 0 is success, 1 an incomplete scan, and more a failure.",
            ),
        ] {
            let metric = format!("nightly_{metric}");
            introduce_gauge(&mut out, &metric, help)?;
            self.labels.write_sample(&metric, &[], value, &mut out)?;
        }
        out.flush().or(failed(format!("cannot write {}; is the disk full?", crate::job::shown(&file))))?;
        fs::set_permissions(&draft, Permissions::from_mode(0o644))
            .and_then(|()| fs::rename(&draft, &file))
            .or_cannot("write", &file)?;
        // If there is no room for it, tonight's metrics are still good.
        let _ = fs::read(&file).and_then(|text| fs::write(&spare, text.repeat(2)));
        Ok(())
    }
}
