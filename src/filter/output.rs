//! Buffered stdout, whose failures end the run.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use super::{Error, Result, describe};

const WRITE_SIZE: usize = 128 << 10;

/// Only `end_line`, `write!` and `flush` write, so a line built with `put` goes out whole.
pub struct Output {
    buffer: Vec<u8>,
    file: io::Result<File>,
}

impl Output {
    pub(super) fn stdout() -> Self {
        // Rust's own stdout would search every block for its last newline, and copy the rest.
        Output { buffer: Vec::new(), file: io::stdout().as_fd().try_clone_to_owned().map(File::from) }
    }

    pub fn to_file(file: File) -> Self {
        Output { buffer: Vec::new(), file: Ok(file) }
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

    /// What `write!` and `writeln!` call.
    pub fn write_fmt(&mut self, text: fmt::Arguments) -> Result<()> {
        self.buffer.write_fmt(text).map_err(|error| failure(&error))?;
        self.flush_if_full()
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() < WRITE_SIZE { Ok(()) } else { self.flush() }
    }

    pub fn flush(&mut self) -> Result<()> {
        let file = self.file.as_mut().map_err(|error| failure(error))?;
        let mut rest = &self.buffer[..];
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
        self.buffer.clear();
        Ok(())
    }

    pub(super) fn discard(&mut self) {
        self.buffer.clear();
    }
}

fn failure(error: &io::Error) -> Error {
    Error::Failed(format!("cannot write the output: {}", describe(error)))
}
