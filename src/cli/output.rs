//! Buffered stdout, whose failures end the run.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use super::{Error, Result, describe, mark, system};

const WRITE_SIZE: usize = 128 << 10;

/// A tool's output. Only `end_line`, `write!` and `flush` write to the file, so a line that is built with
/// `put` goes out whole.
pub struct Output {
    buffer: Vec<u8>,
    file: io::Result<File>,
    /// Whether the output ends in the mark when it is incomplete.
    carries_mark: bool,
    /// The line that [`Output::enclose`] has promised.
    last_line: Option<&'static str>,
}

impl Output {
    pub(super) fn stdout() -> Self {
        // Rust's own stdout would search every block for its last newline, and copy the rest.
        Output::new(io::stdout().as_fd().try_clone_to_owned().map(File::from))
    }

    pub fn to_file(file: File) -> Self {
        Output::new(Ok(file))
    }

    fn new(file: io::Result<File>) -> Self {
        Output { buffer: Vec::new(), file, carries_mark: false, last_line: None }
    }

    /// How many columns the terminal has, if the output goes to one that says.
    pub fn terminal_width(&self) -> Option<usize> {
        let size = rustix::termios::tcgetwinsize(self.file.as_ref().ok()?).ok()?;
        Some(size.ws_col.into()).filter(|&columns| columns > 0)
    }

    /// Has an incomplete or failed run end in the mark. It is for a tool whose options decide that.
    pub fn carry_mark(&mut self) {
        self.carries_mark = true;
        system::write_mark_on_death();
    }

    /// Writes `first`, and has `last` end a run that does not fail. Only the first call has any effect.
    /// The first line goes out at once, so that a tool that is killed leaves a file that shows it.
    pub fn enclose(&mut self, first: &str, last: &'static str) -> Result<()> {
        if self.last_line.replace(last).is_some() {
            return Ok(());
        }
        writeln!(self, "{first}")?;
        self.flush()
    }

    /// Writes the mark, if there is a reason for one.
    pub fn write_mark(&mut self, reason: Option<&str>) -> Result<()> {
        reason.map_or(Ok(()), |reason| writeln!(self, "{}: {reason}", mark::PREFIX))
    }

    /// Writes what ends the output, and flushes it. `incomplete` is the reason for the mark, if there is one.
    pub fn finish(&mut self, incomplete: Option<&str>) -> Result<()> {
        self.write_mark(incomplete.filter(|_| self.carries_mark))?;
        if let Some(last) = self.last_line {
            writeln!(self, "{last}")?;
        }
        self.flush()
    }

    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) {
        self.put(itoa::Buffer::new().format(number).as_bytes());
    }

    /// The unwritten bytes, for functions that append to a vector.
    #[inline]
    pub fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    #[inline]
    pub fn end_line(&mut self) -> Result<()> {
        self.buffer.push(b'\n');
        self.flush_if_full()
    }

    /// Writes lines that were put together elsewhere, such as in another thread.
    pub fn put_lines(&mut self, lines: &[u8]) -> Result<()> {
        if lines.len() < WRITE_SIZE / 4 {
            self.put(lines);
            return self.flush_if_full();
        }
        // Copying so many bytes into the buffer would cost more than one more write does.
        self.flush()?;
        write_all(&mut self.file, lines)
    }

    /// What `write!` and `writeln!` call.
    pub fn write_fmt(&mut self, text: fmt::Arguments) -> Result<()> {
        self.buffer.write_fmt(text).map_err(|error| failure(&error))?;
        self.flush_if_full()
    }

    /// Call it after whole lines have been appended to the [`Output::buffer`].
    #[inline]
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() < WRITE_SIZE { Ok(()) } else { self.flush() }
    }

    pub fn flush(&mut self) -> Result<()> {
        write_all(&mut self.file, &self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    /// Drops what has not been written, and leaves the mark, so that a failure never looks like no data.
    pub(super) fn abandon(&mut self, reason: &str) {
        self.buffer.clear();
        if self.carries_mark {
            // The run has failed already, and perhaps on this very output.
            let _ = self.write_mark(Some(reason)).and_then(|()| self.flush());
        }
    }
}

fn write_all(file: &mut io::Result<File>, mut rest: &[u8]) -> Result<()> {
    let file = file.as_mut().map_err(|error| failure(error))?;
    while !rest.is_empty() {
        match file.write(rest) {
            Ok(0) => return Err(failure(&ErrorKind::WriteZero.into())),
            Ok(count) => rest = &rest[count..],
            Err(error) => match error.kind() {
                ErrorKind::Interrupted => {}
                ErrorKind::WouldBlock => std::thread::sleep(Duration::from_millis(1)),
                ErrorKind::BrokenPipe => return Err(Error::Done),
                _ => return Err(failure(&error)),
            },
        }
    }
    Ok(())
}

fn failure(error: &io::Error) -> Error {
    Error::Failed(format!("cannot write the output: {}", describe(error)))
}
