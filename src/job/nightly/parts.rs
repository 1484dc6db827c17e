//! `--publish`: a part of the night's scan and list for each user, and for the readers of each fileset.
//!
//! `user` and `fileset` are symlinks into a hidden folder of one night. So one rename replaces all parts, and takes
//! away those whose owner has nothing left.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::archive::{ArchiveLock, Glance, OWN_FOLDER, replace_link, sync};
use super::options::Options;
use super::readers::{self, Readers};
use super::{Night, make_open_folder};
use crate::cli::{Report, Result};
use crate::dirs::path::push_spelled;
use crate::gpfs::Escape;
use crate::io::folder::file_name;
use crate::job::process::{ProcessEnding, ProcessStep, program};
use crate::job::{LIST_SUFFIX, OrCannot, SCAN_SUFFIX, entries_of, failed, shown};
use crate::text::escape::{printable, quote};

const USER: &str = "user";
const FILESET: &str = "fileset";
/// Everyone can open a file by its name, and nobody can list the names.
const SEARCHABLE: u32 = 0o711;
const MEMORY_FOR_LISTS: &str = "1G";

pub struct PublicFolder {
    /// Absolute, and without symlinks.
    path: PathBuf,
    readers: Option<BTreeMap<Vec<u8>, Readers>>,
    _lock: ArchiveLock,
}

fn set_mode(path: &Path, mode: u32) -> Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode)).or_cannot("open up", path)
}

impl PublicFolder {
    /// Makes the folder the tool's own, unless it is someone else's.
    pub fn open(folder: &Path, options: &Options, report: &Report) -> Result<PublicFolder> {
        if !rustix::process::geteuid().is_root() {
            return failed("--publish needs root, to hand each part to its owner");
        }
        let readers =
            options.readers.as_deref().map(|table| readers::read_table(table, report)).transpose()?;
        make_open_folder(folder)?;
        let path = folder.canonicalize().or_cannot("enter", folder)?;
        check_only_root_writes(&path, report)?;
        let (own, archive) =
            (path.join(OWN_FOLDER), options.archive.canonicalize().or_cannot("enter", &options.archive)?);
        let claim = own.join("archive");
        let claimant = PathBuf::from(OsString::from_vec(fs::read(&claim).unwrap_or_default()));
        let is_new = claimant.as_os_str().is_empty();
        if is_new && (path == archive || entries_of(&path)?.iter().any(|entry| *entry != own)) {
            return failed(format!(
                "{} holds other files; --publish needs a new or empty folder",
                shown(folder)
            ));
        }
        if !is_new && claimant != archive {
            let (folder, claimant) = (shown(folder), shown(claimant));
            return failed(format!(
                "{folder} holds the parts of the archive {claimant}; name another folder, or remove it"
            ));
        }
        let lock = ArchiveLock::take(&path)?;
        if is_new {
            // An inherited ACL would let its users read every part that a group can.
            let _ = rustix::fs::removexattr(&own, "system.posix_acl_default");
            set_mode(&path, 0o755).and_then(|()| set_mode(&own, SEARCHABLE))?;
            fs::write(&claim, archive.as_os_str().as_bytes()).or_cannot("write", &claim)?;
        }
        Ok(PublicFolder { path, readers, _lock: lock })
    }

    /// `top` is that of the scan, spelled as in dirs.
    pub fn replace_parts(&self, scan: &Path, list: &Path, top: &[u8], night: &Night) -> Result<()> {
        self.remove_unlinked()?;
        let own = self.path.join(OWN_FOLDER);
        let made = tempfile::Builder::new().prefix(&format!("{}.", night.date)).tempdir_in(&own);
        let tonight = made.or_cannot("write in", &own)?;
        let splitter = PartPublisher { scan, list, folder: tonight.path(), night };
        self.give_to_users(&splitter, top)?;
        self.readers.iter().try_for_each(|readers| give_to_readers(&splitter, readers))?;
        night.stop.check()?;
        set_mode(tonight.path(), SEARCHABLE).and_then(|()| sync(tonight.path())).and_then(|()| sync(&own))?;

        let tonight = tonight.keep();
        let target = tonight.strip_prefix(&self.path).expect("it was made there");
        for key in [USER, FILESET] {
            let link = self.path.join(key);
            if tonight.join(key).exists() {
                replace_link(&link, &target.join(key), &tonight.join("link"))?;
            } else if link.is_symlink() {
                fs::remove_file(&link).or_cannot("remove", &link)?;
            }
        }
        sync(&self.path)?;
        self.remove_unlinked()
    }

    fn give_to_users(&self, splitter: &PartPublisher, top: &[u8]) -> Result<()> {
        let mut own_path = Vec::new();
        push_spelled(&mut own_path, self.path.as_os_str().as_bytes());
        splitter.split(USER, &["--chown"], |[scan, _]| {
            // Where the scan covers this folder, someone who has left would own last night's parts for ever.
            Ok(!own_path.starts_with(top)
                || Glance::at(scan, Some(&own_path), splitter.night.report).entries > 0)
        })
    }

    /// Removes the folders of earlier nights, and of runs that were killed.
    fn remove_unlinked(&self) -> Result<()> {
        let linked = [USER, FILESET].map(|key| self.path.join(key).canonicalize().unwrap_or_default());
        let is_unlinked =
            |night: &PathBuf| night.is_dir() && !linked.iter().any(|parts| parts.starts_with(night));
        let mut nights = entries_of(&self.path.join(OWN_FOLDER))?.into_iter().filter(is_unlinked);
        nights.try_for_each(|night| fs::remove_dir_all(&night).or_cannot("remove", &night))
    }
}

/// Whoever can write in a folder on the way could swap everyone's parts for their own.
fn check_only_root_writes(path: &Path, report: &Report) -> Result<()> {
    for folder in path.ancestors() {
        let about = folder.metadata().or_cannot("enter", folder)?;
        let writers = if about.gid() == 0 { 0o002 } else { 0o022 };
        let is_sticky = about.mode() & 0o1000 != 0 && folder != path;
        if about.uid() != 0 || (about.mode() & writers != 0 && !is_sticky) {
            return failed(format!(
                "others than root can write in {}, and so could replace the parts; publish elsewhere",
                shown(folder)
            ));
        }
        if about.mode() & 0o011 == 0 && folder != path {
            report.warn(format_args!(
                "only root can enter {}, so users cannot reach their parts",
                shown(folder)
            ));
        }
    }
    Ok(())
}

fn give_to_readers(splitter: &PartPublisher, table: &BTreeMap<Vec<u8>, Readers>) -> Result<()> {
    let mut unserved =
        BTreeMap::from_iter(table.iter().map(|row| (OsString::from(file_name(row.0, SCAN_SUFFIX)), row)));
    splitter.split(FILESET, &[], |files| {
        let Some((_, readers)) = files[0].file_name().and_then(|name| unserved.remove(name)) else {
            return Ok(false);
        };
        files.iter().filter(|file| file.exists()).try_for_each(|file| readers.admit(file)).map(|()| true)
    })?;
    if let Some(names) = crate::quota::some_names(unserved.values().map(|(fileset, _)| quote(fileset))) {
        splitter.night.report.warn(format_args!("--readers: the scan has no fileset {names}"));
    }
    Ok(())
}

/// Fills the hidden folder of one night.
struct PartPublisher<'a> {
    scan: &'a Path,
    list: &'a Path,
    folder: &'a Path,
    night: &'a Night<'a>,
}

impl PartPublisher<'_> {
    /// Makes the folder `key`, with each scan and list that `accept` wants.
    fn split(
        &self,
        key: &str,
        options: &[&str],
        mut accept: impl FnMut([&Path; 2]) -> Result<bool>,
    ) -> Result<()> {
        let [scans, lists, parts] = ["scans", "lists", key].map(|name| self.folder.join(name));
        // One runs after the other, so that their memory does not add up.
        for (tool, own_options, input, output) in [
            ("dirpack", &[][..], self.scan, &scans),
            ("gpfs-list2files", &["--format", "parquet", "-S", MEMORY_FOR_LISTS], self.list, &lists),
        ] {
            let mut command = program(tool)?;
            command.args(own_options).args(options).args(["-q", "--split", key, "-o"]).arg(output).arg(input);
            command.envs(self.night.options.work_dir.iter().map(|folder| ("TMPDIR", folder)));
            if ProcessStep::new(self.night.stop).run(command)? != ProcessEnding::Whole {
                return failed(format!("{tool} --split {key} failed"));
            }
        }
        fs::create_dir(&parts).or_cannot("make", &parts)?;
        for scan in entries_of(&scans)? {
            let name = shown(scan.file_name().unwrap_or_default());
            let Some(stem) = name.strip_suffix(SCAN_SUFFIX) else { continue };
            let list = lists.join(format!("{stem}{LIST_SUFFIX}"));
            if accept([&scan, &list])? {
                for (file, suffix) in
                    [(scan, SCAN_SUFFIX), (list, LIST_SUFFIX)].iter().filter(|part| part.0.exists())
                {
                    let part =
                        parts.join(OsStr::from_bytes(&[&plain_name(stem), suffix.as_bytes()].concat()));
                    sync(file).and_then(|()| fs::rename(file, &part).or_cannot("write", &part))?;
                }
            }
        }
        [scans, lists].iter().try_for_each(|rest| fs::remove_dir_all(rest).or_cannot("remove", rest))?;
        set_mode(&parts, SEARCHABLE).and_then(|()| sync(&parts))
    }
}

/// An owner's name as they type it, so that `$USER.dirs.zst` serves `ann@example.org` too. A name keeps its escapes
/// if it could not be a file's, or could be another owner's stem.
fn plain_name(stem: &str) -> Vec<u8> {
    let mut raw = Vec::new();
    Escape::Percent.push_decoded(&mut raw, stem.as_bytes());
    let is_plain =
        raw.find_byteset("/%").is_none() && !raw.starts_with(b"@") && printable(&raw).as_bytes() == raw;
    if is_plain { raw } else { stem.into() }
}
