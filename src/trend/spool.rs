//! Keeps the scans that come through a pipe, compressed, since a pipe cannot be read twice.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use crate::change::spool::Spool;
use crate::cli::{Error, Result};
use crate::dirs::{SumsLine, format, widened};
use crate::io::temporary;
use crate::sum::{Builder, Tree};

const CHUNK_BYTES: usize = 1 << 20;

/// Takes lines, and makes a record of each chunk of them.
#[derive(Default)]
pub struct LineSpool {
    records: Rc<RefCell<Spool>>,
    text: Vec<u8>,
    /// Where the lines begin that have not been taken.
    start: u64,
}

/// Some lines that a [`LineSpool`] has kept.
#[derive(Default)]
pub struct Spooled(Vec<(Rc<RefCell<Spool>>, Range<u64>)>);

fn failure(error: io::Error) -> Error {
    temporary::failure(&temporary::default_folder(), &error)
}

impl LineSpool {
    pub fn push(&mut self, line: SumsLine) -> Result<()> {
        format::push_line(&mut self.text, &line.sums, line.path, line.tags);
        if self.text.len() < CHUNK_BYTES { Ok(()) } else { self.write_chunk() }
    }

    fn write_chunk(&mut self) -> Result<()> {
        let frame = zstd::bulk::compress(&self.text, 1).map_err(failure)?;
        self.text.clear();
        self.records.borrow_mut().push(|record| record.extend(frame))
    }

    /// The lines since the last call.
    pub fn take(&mut self) -> Result<Spooled> {
        self.write_chunk()?;
        let end = self.records.borrow().end();
        Ok(Spooled(vec![(self.records.clone(), std::mem::replace(&mut self.start, end)..end)]))
    }
}

impl Spooled {
    pub fn append(&mut self, more: Spooled) {
        self.0.extend(more.0);
    }

    pub fn sum<'r>(&self, mut builder: Builder<'r, 3>) -> Result<Tree<'r, 3>> {
        for (records, place) in &self.0 {
            let records = records.borrow();
            let mut cursor = records.read(place.clone())?;
            while let Some(frame) = cursor.current() {
                add_lines(&zstd::decode_all(frame).map_err(failure)?, &mut builder)?;
                cursor.advance()?;
            }
        }
        builder.finish()
    }
}

fn add_lines(text: &[u8], builder: &mut Builder<3>) -> Result<()> {
    let parse = |line| format::parse_line(line, true).map_err(|why| failure(io::Error::other(why)));
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(parse);
    let lines = lines.collect::<Result<Vec<_>>>()?;
    builder.add(
        lines.iter().map(|line| SumsLine { sums: line.sums, path: &line.path, tags: line.tags }),
        &widened,
    )
}
