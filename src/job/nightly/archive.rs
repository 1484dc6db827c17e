//! The folder of dated scans: its lock, what may enter it, and what it keeps.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, fcntl_lock, flock};
use rustix::io::{Errno, FdFlags, fcntl_setfd};

use super::make_open_folder;
use super::options::Options;
use crate::cli::{Error, Report, Result, describe};
use crate::dirs::comment::Comment;
use crate::dirs::scan_line::ScanLine;
use crate::dirs::{Column, format};
use crate::io::Input;
use crate::job::{LIST_SUFFIX, OrCannot, SCAN_SUFFIX, entries_of, failed, shown};
use crate::text::calendar::Date;
use crate::text::escape::{printable, push_unescaped};
use crate::text::time;
use crate::walker::mounts::Mounts;

/// The hidden folder for the tool's own files.
pub const OWN_FOLDER: &str = ".dirflame-nightly";
pub const KEPT_LIST_SUFFIX: &str = ".list.zst";
const DRAFT: &str = "draft";
/// The file that describes the mount of the last good scan.
const MOUNT: &str = "mount";

/// Keeps other runs out of a folder until it is dropped.
pub struct ArchiveLock {
    _held: [File; 2],
}

impl ArchiveLock {
    /// Makes the tool's own folder in `folder`, and locks it.
    pub fn take(folder: &Path) -> Result<ArchiveLock> {
        let own = folder.join(OWN_FOLDER);
        let opened = fs::create_dir_all(&own).and_then(|()| {
            Ok([File::options().create(true).append(true).open(own.join("lock"))?, File::open(&own)?])
        });
        let [file, inherited] = opened.or_cannot("write in", folder)?;
        // Only an fcntl lock holds across a GPFS cluster. Only an flock passes to the programs that we start, and so
        // lasts until they have ended, even if we are killed.
        let locked = fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive).and_then(|()| {
            match flock(&inherited, FlockOperation::NonBlockingLockExclusive) {
                Err(Errno::AGAIN) => Err(Errno::AGAIN),
                _ => fcntl_setfd(&inherited, FdFlags::empty()),
            }
        });
        match locked {
            Ok(()) => Ok(ArchiveLock { _held: [file, inherited] }),
            Err(Errno::AGAIN | Errno::ACCESS) => {
                failed(format!("another run is still at work on {}; this one does nothing", shown(folder)))
            }
            Err(errno) => failed(format!(
                "cannot lock {}: {}; keep it on a file system that has locks",
                shown(folder),
                describe(&errno.into())
            )),
        }
    }
}

pub struct Archive {
    pub folder: PathBuf,
    _lock: ArchiveLock,
}

/// Replaces the symlink `link` in one step, by way of the free name `draft`.
pub fn replace_link(link: &Path, target: &Path, draft: &Path) -> Result<()> {
    symlink(target, draft).and_then(|()| fs::rename(draft, link)).or_cannot("write", link)
}

pub fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|file| file.sync_all()).or_cannot("write", path)
}

impl Archive {
    pub fn lock(folder: &Path) -> Result<Archive> {
        // node_exporter must be able to reach the metrics.
        make_open_folder(folder)?;
        Ok(Archive { folder: folder.into(), _lock: ArchiveLock::take(folder)? })
    }

    pub fn own_file(&self, name: &str) -> PathBuf {
        self.folder.join(OWN_FOLDER).join(name)
    }

    pub fn draft(&self, suffix: &str) -> PathBuf {
        self.own_file(&format!("{DRAFT}{suffix}"))
    }

    pub fn dated(&self, date: Date, suffix: &str) -> PathBuf {
        self.folder.join(format!("{date}{suffix}"))
    }

    fn latest(&self, suffix: &str) -> PathBuf {
        self.folder.join(format!("latest{suffix}"))
    }

    /// A draft that cannot be removed now fails the step that needs its name.
    pub fn remove_drafts(&self) {
        for file in entries_of(&self.own_file("")).unwrap_or_default() {
            let name = shown(file.file_name().unwrap_or_default());
            // dirflame-scan's own drafts are hidden.
            if name.starts_with(DRAFT) || name.starts_with('.') {
                let _ = fs::remove_file(file);
            }
        }
    }

    /// The dates of the regular files that are named as we name them, the earliest first.
    fn dates(&self, suffix: &str) -> Result<Vec<Date>> {
        let date_of = |file: PathBuf| {
            let text = file.file_name()?.to_str()?.strip_suffix(suffix)?;
            let date = Date::of(time::parse(text.as_bytes())?);
            (date.to_string() == text && file.symlink_metadata().ok()?.is_file()).then_some(date)
        };
        Ok(entries_of(&self.folder)?.into_iter().filter_map(date_of).collect())
    }

    /// Fails if tonight's files would replace a stranger's, or pass for newer than a later scan.
    pub fn check_names(&self, tonight: Date, options: &Options) -> Result<()> {
        for suffix in [SCAN_SUFFIX].into_iter().chain((options.file_days > 0).then_some(LIST_SUFFIX)) {
            let link = self.latest(suffix);
            if link.exists() && !link.is_symlink() {
                return failed(format!("{} is not a link, and would be replaced; move it away", shown(link)));
            }
        }
        match self.dates(SCAN_SUFFIX)?.pop().filter(|last| last.midnight() > tonight.midnight()) {
            Some(last) => failed(format!(
                "the clock says {tonight}, but there is a later scan, so this night replaces nothing; \
                 set the clock, or if it is right, remove or rename {}",
                shown(self.dated(last, SCAN_SUFFIX))
            )),
            None => Ok(()),
        }
    }

    /// Fails unless the spelled directory `top` and its mount are those of the last good scan. A file system that is
    /// not mounted looks like a small directory, and scans of that must not push out the real ones. It gives the mount.
    pub fn check_origin(&self, top: &[u8], report: &Report) -> Result<String> {
        let mut raw_top = Vec::new();
        push_unescaped(&mut raw_top, top);
        let mount = Mounts::read().holding(&raw_top).map_or("an unknown mount".into(), |mount| {
            format!("{} mounted at {}", printable(&mount.kind), printable(&mount.point))
        });
        let latest = self.latest(SCAN_SUFFIX);
        let (last_top, top_text) = (Glance::at(&latest, None, report).top, printable(top));
        // An archive from an earlier release has no such file.
        let last_mount = fs::read_to_string(self.own_file(MOUNT)).ok().filter(|_| latest.exists());
        let change = if !last_top.is_empty() && last_top != top {
            format!("this scan is of {top_text}, but the last good one was of {}", printable(&last_top))
        } else if let Some(last_mount) = last_mount.filter(|last| *last != mount) {
            format!("{top_text} is on {mount}, but was on {last_mount}; is it mounted?")
        } else {
            return Ok(mount);
        };
        self.refuse(change)
    }

    /// An export that has failed on the server can look empty under the same mount.
    pub fn refuse_emptied(&self, tonight: &Glance, report: &Report) -> Result<()> {
        // The top directory is an entry too.
        if tonight.entries < 2 && Glance::at(&self.latest(SCAN_SUFFIX), None, report).entries >= 2 {
            return self.refuse(format!("{} is empty; is it mounted?", printable(&tonight.top)));
        }
        Ok(())
    }

    fn refuse<T>(&self, change: String) -> Result<T> {
        let (stop, latest) = (if change.ends_with('?') { "" } else { "." }, shown(self.latest(SCAN_SUFFIX)));
        failed(format!(
            "{change}{stop} This night replaces nothing; if the change is real, remove the link {latest}"
        ))
    }

    /// Publishes the drafts. They reach the disk before the renames, and those before any old scan goes, in case the
    /// power fails.
    pub fn add(&self, tonight: Date, mount: &str, options: &Options) -> Result<()> {
        let mount_draft = self.draft(".mount");
        fs::write(&mount_draft, mount).or_cannot("write", &mount_draft)?;
        // The scan's link comes last of the two, so that whoever opens it finds its list.
        let suffixes = &[LIST_SUFFIX, SCAN_SUFFIX][usize::from(options.file_days == 0)..];
        let mut moves = vec![(mount_draft, self.own_file(MOUNT))];
        moves.extend(suffixes.iter().map(|suffix| (self.draft(suffix), self.dated(tonight, suffix))));
        moves.extend(
            options.keeps_list.then(|| (self.draft(KEPT_LIST_SUFFIX), self.latest(KEPT_LIST_SUFFIX))),
        );
        moves.iter().try_for_each(|(draft, _)| sync(draft))?;
        moves.iter().try_for_each(|(draft, file)| fs::rename(draft, file).or_cannot("write", file))?;
        for suffix in suffixes {
            replace_link(&self.latest(suffix), format!("{tonight}{suffix}").as_ref(), &self.draft(".link"))?;
        }
        sync(&self.folder)
    }

    /// Scans and months are counted, and not aged, so that neither a long outage nor a wrong clock empties the archive.
    pub fn remove_old(&self, tonight: Date, options: &Options) -> Result<()> {
        let scans = self.dates(SCAN_SUFFIX)?;
        let months = scans.chunk_by(|a, b| (a.year, a.month) == (b.year, b.month));
        let firsts = Vec::from_iter(months.rev().take(options.months).map(|month| month[0]));
        let old_scans = scans.iter().rev().skip(options.days).filter(|date| !firsts.contains(date));
        // A list that is dated later has lost its scan, and must not take the place of tonight's.
        let lists =
            self.dates(LIST_SUFFIX)?.into_iter().rev().filter(|date| date.midnight() <= tonight.midnight());
        let mut unwanted = Vec::from_iter(old_scans.map(|&date| self.dated(date, SCAN_SUFFIX)));
        unwanted.extend(
            Some(self.latest(LIST_SUFFIX)).filter(|link| options.file_days == 0 && link.is_symlink()),
        );
        unwanted.extend(lists.skip(options.file_days).map(|date| self.dated(date, LIST_SUFFIX)));
        unwanted.iter().try_for_each(|file| fs::remove_file(file).or_cannot("remove the old", file))
    }
}

/// What the first lines of a scan tell.
#[derive(Default)]
pub struct Glance {
    /// Spelled as in dirs. It is empty if the scan does not say.
    pub top: Vec<u8>,
    /// The counting stops once this is 2 or more.
    pub entries: i128,
}

impl Glance {
    /// Entries in the directory `ignored` do not count. A file that cannot be read tells nothing.
    pub fn at(scan: &Path, ignored: Option<&[u8]>, report: &Report) -> Glance {
        let (mut glance, unheard) =
            (Glance::default(), Report::in_background(report.tool(), Default::default()));
        let _ = Input::open(vec![scan.into()], &unheard).and_then(|input| {
            input.for_each_line(|line| {
                if let Some(Comment::Scan(words)) = Comment::parse(line.text()) {
                    if let Ok(ScanLine { top: Some(top), .. }) = ScanLine::parse(words) {
                        glance.top = top;
                    }
                } else if let Ok(fields) = format::parse_line(line.text(), line.terminated)
                    && ignored.is_none_or(|ignored| !fields.path.starts_with(ignored))
                {
                    glance.entries += Column::Files.of(&crate::dirs::widened(&fields.sums));
                }
                if glance.entries < 2 { Ok(()) } else { Err(Error::Done) }
            })
        });
        glance
    }
}
