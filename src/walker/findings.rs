//! What the threads find, and how the main thread writes it and tells the user of it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::mounts::Mounts;
use crate::cli::{Output, Report, Result, describe};
use crate::text::escape::excerpt;
use crate::text::units::with_commas;

const FAULTS_SHOWN: u64 = 10;
const OMISSIONS_SHOWN: usize = 5;
/// The start of a very deep path shows whose it is.
const DEEP_PATH_CHARS: usize = 200;

pub enum Finding {
    Records(Records),
    /// A path that could not be read, and why.
    Unreadable(Vec<u8>, io::Error),
    LeftOut(Omission, Vec<u8>),
    /// A directory that was passed over, since it has the device and inode of one that counts.
    Repeat {
        path: Vec<u8>,
        original: Vec<u8>,
    },
    /// A directory whose entries count in its parent.
    TooDeep(Vec<u8>),
}

/// What a walk leaves out although the user has not named it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    Mount,
    Snapshots,
}

/// Whole lines of the list.
#[derive(Default)]
pub struct Records {
    pub text: Vec<u8>,
    pub count: u64,
    pub count_without_creation_time: u64,
}

/// Counts the findings. A cause that may recur in every directory is named only the first time, or the first few.
#[derive(Default)]
pub struct WalkTally {
    pub records: u64,
    records_without_creation_time: u64,
    faults: u64,
    was_denied: bool,
    /// How many there are of each kind, and those that sort first.
    omissions: BTreeMap<Omission, (usize, BTreeSet<Vec<u8>>)>,
    deep_trees: BTreeSet<String>,
}

impl WalkTally {
    pub fn take(&mut self, finding: Finding, report: &Report, out: &mut Output) -> Result<()> {
        match finding {
            Finding::Records(records) => {
                self.records += records.count;
                self.records_without_creation_time += records.count_without_creation_time;
                out.put_lines(&records.text)?;
            }
            Finding::Unreadable(path, error) => self.add_fault(&path, &error, report),
            Finding::LeftOut(omission, path) => {
                let (count, shown) = self.omissions.entry(omission).or_default();
                *count += 1;
                shown.insert(path);
                if shown.len() > OMISSIONS_SHOWN {
                    shown.pop_last();
                }
            }
            Finding::Repeat { path, original } => report_repeat(&path, &original, report),
            Finding::TooDeep(path) => {
                let start = excerpt(&path, DEEP_PATH_CHARS);
                if self.deep_trees.len() < OMISSIONS_SHOWN && self.deep_trees.insert(start.clone()) {
                    report.warn(format_args!(
                        "{start} is too deep or too long for a line; what is in it counts in the directory \
                         above, and no list of files names it"
                    ));
                }
            }
        }
        Ok(())
    }

    pub fn add_fault(&mut self, path: &[u8], error: &io::Error, report: &Report) {
        self.faults += 1;
        self.was_denied |= error.kind() == io::ErrorKind::PermissionDenied;
        if self.faults <= FAULTS_SHOWN {
            let warning = format_args!("cannot read {}: {}", quote_path(path), describe(error));
            report.incomplete("some files could not be read", warning);
        }
    }

    pub fn summarise(&self, report: &Report) {
        for (omission, (count, shown)) in &self.omissions {
            let (one, many, remedy) = match omission {
                Omission::Mount => ("other file system", "other file systems", ""),
                Omission::Snapshots => {
                    ("directory of snapshots", "directories of snapshots", "; --snapshots counts them too")
                }
            };
            report.note(format_args!(
                "left out {} {}: {}{}{remedy}",
                with_commas(*count),
                if *count == 1 { one } else { many },
                Vec::from_iter(shown.iter().map(|path| quote_path(path))).join(", "),
                if *count > shown.len() { ", ..." } else { "" }
            ));
        }
        if self.faults > 0 {
            let (paths, them) = match self.faults {
                1 => ("1 path".into(), "it"),
                count => (format!("{} paths", with_commas(count)), "them"),
            };
            let remedy = if self.was_denied {
                format!("run it as a user who may read {them}, or leave {them} out with --exclude")
            } else {
                format!("check the spelling and the mounts, or leave {them} out")
            };
            report.warn(format_args!("the list is incomplete, since {paths} could not be read; {remedy}"));
        }
        if self.records_without_creation_time > 0 {
            report.note(format_args!(
                "{} of {} entries have no creation time, so their ctime stands in; after a chmod, chown or \
                 rename, such a file counts as used",
                with_commas(self.records_without_creation_time),
                with_commas(self.records)
            ));
        }
    }
}

/// The user needs the whole path in order to act on it, so it is cut only if the system would refuse it too.
fn quote_path(path: &[u8]) -> String {
    excerpt(path, libc::PATH_MAX as usize)
}

/// Only a bind mount makes one directory show twice. Without one, these are two that the server numbers alike.
pub fn report_repeat(path: &[u8], original: &[u8], report: &Report) {
    let (mounts, shown, other) = (Mounts::read(), quote_path(path), quote_path(original));
    if mounts.holding(path) != mounts.holding(original) {
        return report.note(format_args!("{shown} is a mount of {other}, which counts once"));
    }
    let warning = format_args!(
        "{shown} has the device and inode of {other}, as a Btrfs subvolume has over NFS, so it is left \
             out; walk on the server, or walk each subvolume by itself"
    );
    report.incomplete_once("two directories have one inode", warning);
}
