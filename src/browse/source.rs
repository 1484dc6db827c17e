//! A scan as an open packed file. Any other input is packed into a temporary file first.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};

use crate::cli::{Error, Output, Report, Result, Tool, describe};
use crate::dirs::widened;
use crate::io::temporary;
use crate::pack::container::Blocks;
use crate::pack::{DEFAULT_FRAME_SIZE, Packer, container};
use crate::scan::{Reader, Reading, Summary};
use crate::select::{KeptTags, ReadOptions};
use crate::sum::{Builder, Tree};
use crate::text::escape::printable;
use crate::text::units::with_commas;

/// Past this, the sums of input that is being loaded are spilled to disk.
const MEMORY_FOR_LOADING: u64 = 512 << 20;
const TIME_BETWEEN_PROGRESS: Duration = Duration::from_millis(200);

/// The file is kept open, so the scan stays the same even if a nightly job gives its name to a newer one.
pub struct Source {
    file: File,
    /// The name that the user gave, or `-` for stdin.
    pub name: OsString,
    /// Whether the file is our own copy of the input.
    is_copy: bool,
}

impl Source {
    pub fn open(name: OsString, threads: usize, report: &Report) -> Result<Source> {
        Ok(match open_packed(&name) {
            Some(file) => Source { file, name, is_copy: false },
            None => Source { file: load(&name, threads, report)?, name, is_copy: true },
        })
    }

    /// A path by which a reader can open the file again, at its start.
    pub fn path(&self) -> OsString {
        path_of(&self.file)
    }

    /// Whether a reader's message is about a line of our copy. The input's own faults were reported as it was loaded.
    pub fn is_about_copy(&self, message: &str) -> bool {
        self.is_copy && message.contains(&printable(self.path().as_bytes()))
    }

    /// A reader's message, with the user's name for the file in place of [`Source::path`].
    pub fn renamed_in(&self, message: &str) -> String {
        let name = if self.name == "-" { "stdin".into() } else { printable(self.name.as_bytes()) };
        message.replace(&printable(self.path().as_bytes()), &name)
    }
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

/// Does what `dirsum | dirpack` does.
fn load(name: &OsStr, threads: usize, report: &Report) -> Result<File> {
    let folder = temporary::default_folder();
    let failure = |error| temporary::failure(&folder, &error);
    let mut packed = temporary::file_in(&folder)?;
    let (tree, summary) = sum(name, threads, report)?;
    let (reader, writer) = io::pipe().map_err(|error| Error::Failed(describe(&error)))?;
    let (tool, copy) = (report.tool(), packed.try_clone().map_err(failure)?);
    let packer = std::thread::spawn(move || pack(reader, copy, threads, tool));
    if io::stderr().is_terminal() {
        report.progress(format_args!(
            "indexing {} lines; a scan from dirpack opens at once",
            with_commas(summary.census.lines)
        ));
    }
    let mut out = Output::to_file(OwnedFd::from(writer).into());
    let written = summary.write_head(&mut out).and_then(|()| tree.write(1, &mut out)).and_then(|()| {
        let reason = report.incomplete_reason().filter(|_| !summary.is_complete);
        out.write_mark(reason.as_deref())?;
        out.finish(None)
    });
    drop(out);
    match packer.join().expect("a panic ends the process") {
        Err(Error::Failed(why)) => return Err(failure(io::Error::other(why))),
        outcome => outcome.and(written)?,
    }
    report.clear_progress();
    packed.rewind().map_err(failure).map(|()| packed)
}

fn sum<'r>(name: &OsStr, threads: usize, report: &'r Report) -> Result<(Tree<'r, 3>, Summary)> {
    let options = ReadOptions { threads, ..ReadOptions::keeping(KeptTags::AsChosen) };
    let mut builder = Builder::with_limit(MEMORY_FOR_LOADING, None, report)?;
    let (mut count, mut last_progress, shows_progress) = (0, Instant::now(), io::stderr().is_terminal());
    let summary = Reader::new(&options, report).read_lines(vec![name.into()], |lines| {
        count += lines.iter().count();
        if shows_progress && last_progress.elapsed() > TIME_BETWEEN_PROGRESS {
            report.progress(format_args!("loading, {} lines so far", with_commas(count)));
            last_progress = Instant::now();
        }
        builder.add(lines.iter(), &widened)
    })?;
    Ok((builder.finish()?, summary))
}

fn pack(text: io::PipeReader, file: File, threads: usize, tool: &'static Tool) -> Result<()> {
    // Whatever is wrong with the input has been said while it was summed.
    let report = Report::in_background(tool, Default::default());
    let mut out = Output::to_file(file);
    container::write_begin(&mut out)?;
    let (mut packer, options) =
        (Packer::new(DEFAULT_FRAME_SIZE, threads, &mut out), ReadOptions::keeping(KeptTags::AsChosen));
    Reader::new(&options, &report).read_verbatim(vec![path_of(&text)], |line, reading| match reading {
        Reading::Unchecked(entry) => packer.add_if_familiar(line.raw, entry),
        Reading::Sums(entry) => packer.add_sums(line.raw, entry).map(|()| true),
        Reading::DoubtfulSums => packer.add_doubtful(line.raw, line.terminated).map(|()| true),
        Reading::NoSums => packer.add_other(line.raw, line.terminated).map(|()| true),
    })?;
    packer.finish().map(drop)
}
