//! A scan as an open packed file. Any other input is packed into a temporary file first.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant, SystemTime};

use crate::cli::{Error, Report, Result};
use crate::dirs::widened;
use crate::export::packed::pack_tree;
use crate::io::temporary;
use crate::pack::container::Blocks;
use crate::scan::{Reader, Summary, only_lines};
use crate::select::{KeptTags, ReadOptions};
use crate::sum::{Builder, Tree};
use crate::text::escape::printable;
use crate::text::units::with_commas;

/// Past this, sums that are held in a tree are spilled to disk.
pub const MEMORY_FOR_SUMS: u64 = 512 << 20;
const TIME_BETWEEN_PROGRESS: Duration = Duration::from_millis(200);

/// A file that is read again for each screen. It is kept open, so it stays the same even if a nightly job gives its
/// name to a newer one. A shell's `>` does change it, which [`HeldFile::check`] notices.
pub struct HeldFile {
    pub file: File,
    /// The name that the user gave, or `-` for stdin.
    pub name: OsString,
    first_stamp: Option<(u64, SystemTime)>,
    /// Whether we wrote the file ourselves.
    is_copy: bool,
}

impl HeldFile {
    pub fn new(file: File, name: OsString) -> HeldFile {
        HeldFile { first_stamp: stamp_of(&file), file, name, is_copy: false }
    }

    pub fn open_scan(name: OsString, threads: usize, report: &Report) -> Result<HeldFile> {
        if let Some(file) = open_packed(&name) {
            return Ok(HeldFile::new(file, name));
        }
        let (tree, summary) = sum(&name, threads, report)?;
        if io::stderr().is_terminal() {
            let lines = with_commas(summary.census.lines);
            report.progress(format_args!("indexing {lines} lines; a scan from dirpack opens at once"));
        }
        HeldFile::of_tree(&tree, &summary, name, threads, report).inspect(|_| report.clear_progress())
    }

    pub fn of_tree(
        tree: &Tree<3>,
        summary: &Summary,
        name: OsString,
        threads: usize,
        report: &Report,
    ) -> Result<HeldFile> {
        let folder = temporary::default_folder();
        let failure = |error| temporary::failure(&folder, &error);
        let file = temporary::file_in(&folder)?;
        match pack_tree(tree, summary, file.try_clone().map_err(failure)?, threads, report) {
            Err(Error::Failed(why)) => Err(failure(io::Error::other(why))),
            outcome => outcome.map(|()| HeldFile { is_copy: true, ..HeldFile::new(file, name) }),
        }
    }

    /// Whether a reader's message is about a line of our copy. The input's own faults were reported as it was loaded.
    pub fn is_about_copy(&self, message: &str) -> bool {
        self.is_copy && message.contains(&printable(self.path().as_bytes()))
    }

    /// How a command names it. A scan from stdin has no name that would serve again.
    pub fn name_in_command(&self) -> Vec<u8> {
        if self.name == "-" { b"SCAN".into() } else { self.name.as_bytes().into() }
    }

    /// A path by which a reader can open the file again, at its start.
    pub fn path(&self) -> OsString {
        path_of(&self.file)
    }

    /// The name, as a message has it.
    pub fn shown_name(&self) -> String {
        if self.name == "-" { "stdin".into() } else { printable(self.name.as_bytes()) }
    }

    /// A reader's message, with the user's name for the file in place of [`HeldFile::path`].
    pub fn renamed_in(&self, message: &str) -> String {
        message.replace(&printable(self.path().as_bytes()), &self.shown_name())
    }

    /// Fails, and makes the result incomplete, if the file is no longer the one that was opened.
    pub fn check(&self, report: &Report) -> Result<()> {
        if stamp_of(&self.file) == self.first_stamp {
            return Ok(());
        }
        let what = format!("{} was overwritten while it was open", self.shown_name());
        report.incomplete_once("an input was overwritten", &what);
        Err(Error::Failed(format!("{what}; quit and start again to see the new one")))
    }
}

/// Not the ctime, since a rename or a removal changes that too.
fn stamp_of(file: &File) -> Option<(u64, SystemTime)> {
    file.metadata().and_then(|about| Ok((about.len(), about.modified()?))).ok()
}

fn path_of(file: &impl AsRawFd) -> OsString {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn open_packed(name: &OsStr) -> Option<File> {
    if name == "-" && rustix::fs::tell(io::stdin()) != Ok(0) {
        return None;
    }
    let path = if name == "-" { path_of(&io::stdin()) } else { name.into() };
    // To open a FIFO and close it again would end its writer.
    std::fs::metadata(&path).ok().filter(|about| about.is_file())?;
    let file = File::open(path).ok()?;
    Blocks::open(file.try_clone().ok()?).map(|_| file)
}

fn sum<'r>(name: &OsStr, threads: usize, report: &'r Report) -> Result<(Tree<'r, 3>, Summary)> {
    let options = ReadOptions { threads, ..ReadOptions::keeping(KeptTags::AsChosen) };
    let mut builder = Builder::with_limit(MEMORY_FOR_SUMS, None, report)?;
    let (mut count, mut last_progress, shows_progress) = (0, Instant::now(), io::stderr().is_terminal());
    let take = only_lines(|lines| {
        count += lines.iter().count();
        if shows_progress && last_progress.elapsed() > TIME_BETWEEN_PROGRESS {
            report.progress(format_args!("loading, {} lines so far", with_commas(count)));
            last_progress = Instant::now();
        }
        builder.add(lines.iter(), &widened)
    });
    let summary = Reader::new(&options, report).read_lines(vec![name.into()], take)?;
    Ok((builder.finish()?, summary))
}
