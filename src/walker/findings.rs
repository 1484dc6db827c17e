//! What the threads find, and how the main thread writes it and tells the user of it.

use std::io;

use crate::cli::{Output, Report, Result, describe};
use crate::text::escape::excerpt;
use crate::text::units::with_commas;

const FAULTS_SHOWN: u64 = 10;

pub enum Finding {
    Records(Records),
    /// A path that could not be read, and why.
    Unreadable(Vec<u8>, io::Error),
    /// A directory of snapshots that was entered.
    Snapshots(Vec<u8>),
    /// A directory that is its own ancestor, and was passed over.
    Loop(Vec<u8>),
}

/// Whole lines of the list.
#[derive(Default)]
pub struct Records {
    pub text: Vec<u8>,
    pub count: u64,
    pub count_without_creation_time: u64,
}

/// Counts the findings. A cause that may recur in every directory is named only the first time, or the first few.
pub struct Tally<'r> {
    report: &'r Report,
    pub records: u64,
    records_without_creation_time: u64,
    faults: u64,
    was_denied: bool,
    has_met_snapshots: bool,
}

impl<'r> Tally<'r> {
    pub fn new(report: &'r Report) -> Self {
        Tally {
            report,
            records: 0,
            records_without_creation_time: 0,
            faults: 0,
            was_denied: false,
            has_met_snapshots: false,
        }
    }

    pub fn take(&mut self, finding: Finding, out: &mut Output) -> Result<()> {
        match finding {
            Finding::Records(records) => {
                self.records += records.count;
                self.records_without_creation_time += records.count_without_creation_time;
                out.put_lines(&records.text)?;
            }
            Finding::Unreadable(path, error) => self.add_fault(&path, &error),
            Finding::Snapshots(_) if self.has_met_snapshots => {}
            Finding::Snapshots(path) => {
                self.has_met_snapshots = true;
                self.report.warn(format_args!(
                    "{} holds snapshots, so files count once more for each; leave them out with \
                     --exclude .snapshot --exclude .snapshots",
                    quote_path(&path)
                ));
            }
            Finding::Loop(path) => self.report.note(format_args!(
                "{} leads back to a directory above it, which counts once",
                quote_path(&path)
            )),
        }
        Ok(())
    }

    pub fn add_fault(&mut self, path: &[u8], error: &io::Error) {
        self.faults += 1;
        self.was_denied |= error.kind() == io::ErrorKind::PermissionDenied;
        if self.faults <= FAULTS_SHOWN {
            let warning = format_args!("cannot read {}: {}", quote_path(path), describe(error));
            self.report.incomplete("some files could not be read", warning);
        }
    }

    pub fn summarise(&self) {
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
            self.report
                .warn(format_args!("the list is incomplete, since {paths} could not be read; {remedy}"));
        }
        if self.records_without_creation_time > 0 {
            self.report.note(format_args!(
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
