//! The files named, in order, or stdin, as lines.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::thread::JoinHandle;
use std::time::SystemTime;

use super::lines::Lines;
use super::source::ByteSource;
use super::splitter::{Piece, PieceFault, Sizes, Splitter};
use super::zstd_frames::Seal;
use crate::cli::{Error, MAX_LINE, Report, Result, describe};
use crate::text::Line;
use crate::text::escape::printable;

/// A block is what one thread works on at a time. On 10M records and 2 cores, the whole pipeline took 10 to
/// 20% longer with blocks of 128, 256 or 1,000 KiB. A single thread reads less than a block at once, so that
/// the bytes stay in its core's own cache between the kernel's copy and our parse.
const SIZES: Sizes = Sizes { block: 512 << 10, read: 128 << 10, line: MAX_LINE };

/// A tool's input: one file after another, each as numbered lines.
pub struct Input<'r> {
    report: &'r Report,
    names: std::vec::IntoIter<OsString>,
    pub(super) terminator: u8,
    pub(super) stream: OpenFile,
    seal: Option<&'static Seal>,
    piece: Piece,
    /// How many lines of the current file have been handed out.
    pub(super) line_count: u64,
    /// What is known of the current file, if it is a regular one.
    regular: Option<fs::Metadata>,
    /// The current file, if it is a regular one that is read from its first byte.
    whole_file: Option<File>,
    is_stdin: bool,
    is_terminal: bool,
}

/// Who holds the current file.
pub(super) enum OpenFile {
    /// Nobody: there is no current file, or it has been read to its end.
    Ended,
    Here(Box<Splitter<ByteSource>>),
    /// A reading thread was told to stop, and may still wait for a slow pipe. It gives back what is left.
    InThread(JoinHandle<OpenFile>),
}

impl<'r> Input<'r> {
    pub fn open(names: Vec<OsString>, report: &'r Report) -> Result<Self> {
        Self::with_terminator(names, b'\n', report)
    }

    pub fn with_terminator(mut names: Vec<OsString>, terminator: u8, report: &'r Report) -> Result<Self> {
        if names.is_empty() {
            names.push("-".into());
        }
        // A mistyped last name should not wait for the hour that the first file takes.
        for name in names.iter().filter(|name| *name != "-") {
            if fs::metadata(name).map_err(|error| cannot_open(name, &error))?.is_dir() {
                let (name, wanted) = (printable(name.as_bytes()), report.tool().reads.name);
                return Err(Error::Failed(format!("{name}: is a directory, not a file holding {wanted}")));
            }
        }
        Ok(Input {
            report,
            names: names.into_iter(),
            terminator,
            stream: OpenFile::Ended,
            seal: None,
            piece: Piece::default(),
            line_count: 0,
            regular: None,
            whole_file: None,
            is_stdin: false,
            is_terminal: false,
        })
    }

    /// Has a zstd file count as cut if it breaks this seal.
    pub fn checking(self, seal: &'static Seal) -> Self {
        Input { seal: Some(seal), ..self }
    }

    /// Hands every line of every file to `visit`.
    pub fn for_each_line(mut self, mut visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        while self.next_file()? {
            while let Some(mut lines) = self.next_lines()? {
                lines.try_for_each(&mut visit)?;
            }
        }
        Ok(())
    }

    /// Moves to the next file, and says whether there was one. It fails if the file that it leaves has
    /// proved to be of another format.
    pub fn next_file(&mut self) -> Result<bool> {
        let next = self.names.next();
        self.report.end_file(next.is_none())?;
        let Some(name) = next else { return Ok(false) };
        let file = if name == "-" { self.open_stdin() } else { File::open(&name) };
        let file = file.map_err(|error| cannot_open(&name, &error))?;
        self.report.begin_file(if name == "-" { "stdin".into() } else { printable(name.as_bytes()) });
        self.regular = file.metadata().ok().filter(fs::Metadata::is_file);
        let is_at_start = self.regular.is_some() && (&file).stream_position().is_ok_and(|at| at == 0);
        self.whole_file = is_at_start.then(|| file.try_clone().ok()).flatten();
        (self.is_stdin, self.is_terminal, self.line_count) = (name == "-", file.is_terminal(), 0);
        self.stream = OpenFile::Here(Box::new(Splitter::new(
            ByteSource::open(file, self.seal),
            SIZES,
            self.terminator,
        )));
        Ok(true)
    }

    fn open_stdin(&self) -> io::Result<File> {
        if io::stdin().is_terminal() {
            let tool = self.report.tool();
            let (wanted, name) = (tool.reads.name, tool.name);
            self.report
                .note(format_args!("waiting for {wanted} on stdin; Ctrl-D ends it, or see {name} --help"));
        }
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    }

    /// The current file's next lines, as soon as there are any. Where a block ends, there may be none.
    pub fn next_lines(&mut self) -> Result<Option<Lines<'_>>> {
        let mut piece = std::mem::take(&mut self.piece);
        let has_piece = self.stream.fill(&mut piece);
        if has_piece {
            self.check_piece(&piece)?;
        }
        self.piece = piece;
        Ok(has_piece.then(|| Lines::new(&self.piece, self.terminator, &mut self.line_count)))
    }

    /// Reports what is wrong with the next piece of the current file, if anything is.
    pub(super) fn check_piece(&mut self, piece: &Piece) -> Result<()> {
        self.report.check_cancelled()?;
        if self.line_count == 0
            && let Some(what) = (self.report.tool().reads.not_text)(piece.bytes(), self.terminator)
        {
            return Err(Error::Failed(format!("{}: {what}", self.report.file_name())));
        }
        match &piece.fault {
            None => Ok(()),
            Some(PieceFault::LineTooLong) => {
                self.line_count += 1;
                let start = Line { raw: piece.bytes(), number: self.line_count, terminated: false };
                self.report.damaged(start, "the line is longer than 1 MiB")
            }
            Some(PieceFault::Read(error)) => {
                let message = self.cannot_read(error);
                // A later file may still give a result, and the order of the files must not decide that.
                if !self.report.has_valid_line() && self.names.len() == 0 {
                    return Err(Error::Failed(message));
                }
                self.report.incomplete("a read failed", message);
                Ok(())
            }
        }
    }

    pub(super) fn cannot_read(&self, error: &io::Error) -> String {
        format!("{}: cannot read: {}", self.report.place(self.line_count + 1), describe(error))
    }

    /// When the current file was last written, if it is a regular one, compressed or not.
    pub fn modified(&self) -> Option<SystemTime> {
        self.regular.as_ref()?.modified().ok()
    }

    /// Whether the current file is a regular one of no bytes.
    pub fn is_empty_file(&self) -> bool {
        self.regular.as_ref().is_some_and(|about| about.len() == 0)
    }

    /// Offers the current file, if it is a whole regular one, to a reader that seeks in it. If that takes it,
    /// the file counts as read.
    pub fn offer_file<T>(&mut self, take: impl FnOnce(File) -> Option<T>) -> Option<T> {
        let mut file = self.whole_file.take()?;
        let taken = take(file.try_clone().ok()?)?;
        // Whoever reads stdin next must find its end.
        let _ = file.seek(SeekFrom::End(0));
        self.stream = OpenFile::Ended;
        Some(taken)
    }

    pub fn is_stdin(&self) -> bool {
        self.is_stdin
    }

    /// If the current file is a pipe, reads it to its end, so that its writer is not killed.
    pub fn drain_pipe(&mut self) {
        if self.regular.is_none() && !self.is_terminal {
            while self.stream.fill(&mut self.piece) {}
        }
    }
}

impl OpenFile {
    /// Fills `piece`, unless the file has ended.
    pub(super) fn fill(&mut self, piece: &mut Piece) -> bool {
        *self = match std::mem::replace(self, OpenFile::Ended) {
            OpenFile::InThread(thread) => thread.join().unwrap_or(OpenFile::Ended),
            other => other,
        };
        let OpenFile::Here(splitter) = self else { return false };
        splitter.fill(piece);
        if piece.is_last {
            *self = OpenFile::Ended;
        }
        true
    }
}

fn cannot_open(name: &OsStr, error: &io::Error) -> Error {
    Error::Failed(format!("{}: {}", printable(name.as_bytes()), describe(error)))
}
