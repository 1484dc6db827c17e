//! Reads dirs from files or stdin, in batches.

use std::borrow::Cow;
use std::ffi::OsString;

use super::under::Under;
use super::{Builder, Sums, Tree, format, path};
use crate::filter::{Error, Input, Report, Result};

/// Enough look-ups at once to keep the memory system busy, and few enough to stay in the L1 cache.
pub const BATCH_LINES: usize = 64;
/// A batch closes early at this many bytes of paths, which bounds what one batch can add to a table.
pub const BATCH_BYTES: usize = 16 << 10;

pub struct Entry<'a> {
    pub sums: Sums,
    pub path: Cow<'a, [u8]>,
}

/// Set the options, `read` each input, then `finish`.
pub struct Reader<'r> {
    report: &'r Report,
    under: Under,
    depth: Option<usize>,
}

impl<'r> Reader<'r> {
    pub fn new(report: &'r Report) -> Self {
        Reader { report, under: Under::default(), depth: None }
    }

    /// Keeps this subtree, and any others named so.
    pub fn keep_under(&mut self, dir: &[u8]) -> Result<()> {
        self.under.add(dir)
    }

    /// Credits deeper directories to their ancestor at this depth.
    pub fn limit_depth(&mut self, depth: usize) {
        self.depth = Some(depth);
    }

    pub fn read(
        &mut self,
        files: Vec<OsString>,
        mut take: impl FnMut(&mut [Entry]) -> Result<()>,
    ) -> Result<()> {
        let mut input = Input::open(files, self.report)?;
        while input.next_file()? {
            while let Some(lines) = input.next_lines()? {
                let (mut batch, mut batch_bytes) = (Vec::with_capacity(BATCH_LINES), 0);
                for line in lines {
                    let text = line.text();
                    match format::parse_line(text, line.terminated) {
                        Ok((sums, path)) => {
                            self.report.valid_line();
                            if self.under.keeps(&path) {
                                batch_bytes += path.len();
                                batch.push(Entry { sums, path: self.shorten(path) });
                            }
                        }
                        Err(_) if matches!(text.trim_ascii_start(), [] | [b'#', ..]) => {
                            self.report.take_mark(text.trim_ascii_start(), line.number);
                        }
                        Err(why) => self.report.damaged(line, why)?,
                    }
                    if batch.len() == BATCH_LINES || batch_bytes >= BATCH_BYTES {
                        take(&mut batch)?;
                        batch.clear();
                        batch_bytes = 0;
                    }
                }
                take(&mut batch)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn shorten<'a>(&self, path: Cow<'a, [u8]>) -> Cow<'a, [u8]> {
        match (self.depth, path) {
            (None, path) => path,
            (Some(depth), Cow::Borrowed(path)) => Cow::Borrowed(path::at_depth(path, depth)),
            (Some(depth), Cow::Owned(path)) => Cow::Owned(path::at_depth(&path, depth).to_vec()),
        }
    }

    /// Fails if `--under` matched nothing in any input.
    pub fn finish(self) -> Result<()> {
        self.under.check_matched(self.report)
    }

    /// All of the above, for a tool with one input. `columns` picks what it needs of a line.
    pub fn read_tree<const N: usize>(
        mut self,
        files: Vec<OsString>,
        mut builder: Builder<'r, N>,
        columns: impl Fn(&Sums) -> [i64; N],
    ) -> Result<Tree<'r, N>> {
        self.read(files, |batch| builder.add(batch, &columns))?;
        self.finish()?;
        builder.finish()
    }

    /// [`Reader::read_tree`] for a tool that compares an old scan with a new one.
    pub fn read_pair<const N: usize>(
        mut self,
        old: OsString,
        new: Vec<OsString>,
        old_columns: impl Fn(&Sums) -> [i64; N],
        new_columns: impl Fn(&Sums) -> [i64; N],
    ) -> Result<Tree<'r, N>> {
        if old == "-" && (new.is_empty() || new.contains(&old)) {
            return Err(Error::Usage("the old scan and the new one cannot both be stdin".into()));
        }
        let mut builder = Builder::new(self.report);
        self.read(vec![old], |batch| builder.add(batch, &old_columns))?;
        self.read_tree(new, builder, new_columns)
    }
}
