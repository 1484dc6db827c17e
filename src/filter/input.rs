//! The files named, in order, or stdin, as lines.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::time::SystemTime;

use super::escape::printable;
use super::line_buffer::{Chunk, LineBuffer};
use super::{Error, MAX_LINE, Report, Result, describe, sniff, system};

/// Small enough to stay in a core's own cache between the kernel's copy and our parse.
const READ_SIZE: usize = 128 << 10;

pub struct Input<'r> {
    report: &'r Report,
    names: std::vec::IntoIter<OsString>,
    file: Option<File>,
    buffer: LineBuffer,
    terminator: u8,
    /// How many lines of the current file have been handed out.
    line_count: u64,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Every byte before the terminator.
    pub raw: &'a [u8],
    /// Counted from 1 in each file.
    pub number: u64,
    /// False for a last line that lacks its terminator.
    pub terminated: bool,
}

impl<'a> Line<'a> {
    /// `cat` can leave a BOM before any line.
    #[inline]
    pub fn without_bom(&self) -> &'a [u8] {
        self.raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(self.raw)
    }

    /// The line without a BOM or the CR of a CRLF.
    #[inline]
    pub fn text(&self) -> &'a [u8] {
        let text = self.without_bom();
        text.strip_suffix(b"\r").unwrap_or(text)
    }
}

/// The lines that one read brought. They all stay borrowed together, so they can be batched.
pub struct Lines<'a> {
    rest: &'a [u8],
    terminator: u8,
    line_count: &'a mut u64,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        let (raw, rest, terminated) = match memchr::memchr(self.terminator, self.rest) {
            Some(end) => (&self.rest[..end], &self.rest[end + 1..], true),
            None if self.rest.is_empty() => return None,
            None => (self.rest, &[][..], false),
        };
        self.rest = rest;
        *self.line_count += 1;
        Some(Line { raw, number: *self.line_count, terminated })
    }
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
                let (name, wanted) = (printable(name.as_bytes()), report.tool().reads);
                return Err(Error::Failed(format!("{name}: is a directory, not a file holding {wanted}")));
            }
        }
        let buffer = LineBuffer::new(READ_SIZE, MAX_LINE, terminator);
        Ok(Input { report, names: names.into_iter(), file: None, buffer, terminator, line_count: 0 })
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

    /// Moves to the next file. False, and the verdict on the input's format, when there is none.
    pub fn next_file(&mut self) -> Result<bool> {
        let next = self.names.next();
        self.report.end_file(next.is_none())?;
        let Some(name) = next else { return Ok(false) };
        let file = if name == "-" { self.open_stdin() } else { File::open(&name) };
        let file = file.map_err(|error| cannot_open(&name, &error))?;
        system::widen_pipe(&file);
        self.report.begin_file(if name == "-" { "stdin".into() } else { printable(name.as_bytes()) });
        self.buffer.reset();
        (self.file, self.line_count) = (Some(file), 0);
        Ok(true)
    }

    fn open_stdin(&self) -> io::Result<File> {
        if io::stdin().is_terminal() {
            let tool = self.report.tool();
            let (wanted, name) = (tool.reads, tool.name);
            self.report
                .note(format_args!("waiting for {wanted} on stdin; Ctrl-D ends it, or see {name} --help"));
        }
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    }

    /// The current file's next lines, as soon as there are any.
    pub fn next_lines(&mut self) -> Result<Option<Lines<'_>>> {
        loop {
            let Some(file) = &mut self.file else { return Ok(None) };
            let (range, too_long) = match self.buffer.fill(file) {
                Ok(Chunk::Lines(range)) => (range, false),
                Ok(Chunk::TooLong(range)) => (range, true),
                Ok(Chunk::End) => return Ok(None),
                Err(error) => {
                    let place = self.report.place(self.line_count + 1);
                    let message = format!("{place}: cannot read: {}", describe(&error));
                    if !self.report.has_valid_line() {
                        return Err(Error::Failed(message));
                    }
                    self.report.incomplete("a read failed", message);
                    self.file = None;
                    continue;
                }
            };
            if self.line_count == 0
                && let Some(what) = sniff::not_text(&self.buffer.bytes()[range.clone()], self.terminator)
            {
                return Err(Error::Failed(format!("{}: {what}", self.report.file_name())));
            }
            if !too_long {
                let (rest, terminator) = (&self.buffer.bytes()[range], self.terminator);
                return Ok(Some(Lines { rest, terminator, line_count: &mut self.line_count }));
            }
            self.line_count += 1;
            let start = Line { raw: &self.buffer.bytes()[range], number: self.line_count, terminated: false };
            self.report.damaged(start, "the line is longer than 1 MiB")?;
        }
    }

    /// When the current file was last written, if it is a regular one.
    pub fn modified(&self) -> Option<SystemTime> {
        self.file.as_ref()?.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()
    }

    /// If the current file is a pipe, reads it to its end, so that its writer is not killed.
    pub fn drain_pipe(&mut self) {
        if self.modified().is_none()
            && let Some(file) = self.file.as_mut().filter(|file| !file.is_terminal())
        {
            while !matches!(self.buffer.fill(file), Ok(Chunk::End) | Err(_)) {}
        }
    }
}

fn cannot_open(name: &OsStr, error: &io::Error) -> Error {
    Error::Failed(format!("{}: {}", printable(name.as_bytes()), describe(error)))
}
