//! The files that a scan saves. Each takes its name only when it is whole and on the disk.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{AtFlags, CWD, linkat};
use tempfile::{Builder, NamedTempFile, TempPath};

use crate::cli::{Report, Result, describe};
use crate::job::process::{ProcessEnding, find_program};
use crate::job::{LIST_SUFFIX, OrCannot, SCAN_SUFFIX, failed, misused, shown};

/// A private file without a name. So a walk of its folder does not list it, and no kill leaves it behind.
pub struct Draft {
    file: File,
    folder: PathBuf,
}

impl Draft {
    /// It fails now if the draft could not become `target` later.
    fn beside(target: &Path) -> Result<Draft> {
        // The rename would replace a link, or a device such as /dev/null.
        if target.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
            return failed(format!("{} is not a regular file", shown(target)));
        }
        let folder = Path::new(".").join(target).with_file_name("");
        let made = tempfile::tempfile_in(&folder)
            .and_then(|file| file.set_permissions(Permissions::from_mode(0o600)).map(|()| file));
        let file =
            made.or_else(|error| failed(format!("cannot write {}: {}", shown(target), describe(&error))))?;
        Ok(Draft { file, folder })
    }

    pub fn handle(&self) -> Result<File> {
        self.file.try_clone().or_cannot("write in", &self.folder)
    }

    /// Gives the draft a hidden name, from which a rename can publish it.
    fn seal(mut self) -> Result<TempPath> {
        let own_path = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        let link = |path: &Path| Ok(linkat(CWD, &own_path, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
        let named = self.file.sync_all().and_then(|()| match Builder::new().make_in(&self.folder, link) {
            Ok(linked) => Ok(linked.into_temp_path()),
            // NFS cannot give a name to a file that has none.
            Err(_) => {
                let mut copy = NamedTempFile::new_in(&self.folder)?;
                self.file.rewind()?;
                io::copy(&mut self.file, copy.as_file_mut())?;
                copy.as_file().set_modified(self.file.metadata()?.modified()?)?;
                copy.as_file().sync_all().map(|()| copy.into_temp_path())
            }
        });
        named.or_cannot("write in", &self.folder)
    }
}

/// The file of `--keep-list`.
pub struct KeptList {
    pub file: PathBuf,
    pub compressor: &'static str,
    pub draft: Draft,
    scan_time: i64,
}

impl KeptList {
    pub fn prepare(file: &Path, scan_time: i64) -> Result<KeptList> {
        let compressor = match file.extension().and_then(OsStr::to_str) {
            Some("gz") => "gzip",
            Some("zst") => "zstd",
            Some("xz") => "xz",
            Some("bz2") => "bzip2",
            _ => "cat",
        };
        find_program(compressor)
            .or(failed(format!("{} needs {compressor}, which is not on PATH", shown(file))))?;
        Ok(KeptList { file: file.into(), compressor, draft: Draft::beside(file)?, scan_time })
    }

    pub fn publish(self) -> Result<()> {
        // The mtime tells later readers when the scan was made.
        let time = UNIX_EPOCH + Duration::from_secs(self.scan_time.unsigned_abs());
        self.draft.file.set_modified(time).or_cannot("write", &self.file)?;
        self.draft.seal()?.persist(&self.file).or_cannot("write", &self.file)
    }
}

/// The files of `--save`.
pub struct SavedScan {
    name: PathBuf,
    pub scan: Draft,
    pub list: Option<Draft>,
}

fn with_suffix(name: &Path, suffix: &str) -> PathBuf {
    [name.as_os_str(), suffix.as_ref()].join(OsStr::new("")).into()
}

impl SavedScan {
    pub fn prepare(name: &OsStr, has_list: bool) -> Result<SavedScan> {
        if name.as_encoded_bytes().ends_with(b"/") || Path::new(name).file_name().is_none() {
            return misused("--save takes the start of a file's name, such as scans/home");
        }
        // Completion in a shell gives the whole name of the earlier scan.
        let name = PathBuf::from(
            name.to_str().and_then(|name| name.strip_suffix(SCAN_SUFFIX)).map_or(name, OsStr::new),
        );
        let draft = |suffix| Draft::beside(&with_suffix(&name, suffix));
        Ok(SavedScan {
            scan: draft(SCAN_SUFFIX)?,
            list: has_list.then(|| draft(LIST_SUFFIX)).transpose()?,
            name,
        })
    }

    /// The endings are those of the stages that wrote the two drafts. What is less than whole replaces nothing.
    pub fn publish(self, sums: ProcessEnding, list: ProcessEnding, report: &Report) -> Result<()> {
        let has_earlier =
            [SCAN_SUFFIX, LIST_SUFFIX].iter().any(|suffix| with_suffix(&self.name, suffix).exists());
        let is_set_aside = has_earlier && sums.max(list) != ProcessEnding::Whole;
        let name = if is_set_aside { with_suffix(&self.name, ".incomplete") } else { self.name };
        let (scan_file, list_file) = (with_suffix(&name, SCAN_SUFFIX), with_suffix(&name, LIST_SUFFIX));
        let sealed_scan = self.scan.seal()?;
        match self.list.filter(|_| list <= ProcessEnding::Incomplete) {
            Some(draft) => draft.seal()?.persist(&list_file).or_cannot("write", &list_file)?,
            None if list_file.exists() => report
                .warn(format_args!("{} is from an earlier scan; this one has no list", shown(&list_file))),
            None => {}
        }
        sealed_scan.persist(&scan_file).or_cannot("write", &scan_file)?;
        if is_set_aside {
            report
                .warn(format_args!("the earlier scan stays, and this one is saved as {}", shown(&scan_file)));
        }
        if list > ProcessEnding::Incomplete {
            return failed(format!(
                "cannot save the list as {}; the sums were saved all the same",
                shown(&list_file)
            ));
        }
        Ok(())
    }
}
