//! Writes a scan as `dirsum` and `dirpack` do, for those two and for a tool that needs a packed copy of its input.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use crate::cli::{Error, Output, Report, Result, describe, mark};
use crate::dirs::comment::Comment;
use crate::pack::{DEFAULT_FRAME_SIZE, Packer, container};
use crate::scan::{Reader, Reading, Summary};
use crate::select::{KeptTags, ReadOptions};
use crate::sum::Tree;

/// Writes summed lines as sorted dirs, with their head and a diff's moves.
pub fn write_sorted(tree: &Tree<3>, summary: &Summary, threads: usize, out: &mut Output) -> Result<()> {
    summary.write_head(out)?;
    summary.moves.iter().filter(|_| summary.is_format_2).try_for_each(|moved| moved.write(out))?;
    tree.write(threads, out)
}

/// Packs the text of sorted dirs as it stands, after [`container::write_begin`].
pub fn pack_text(files: Vec<OsString>, mut packer: Packer, needs_line: bool, report: &Report) -> Result<()> {
    let (mut has_line, mut has_mark) = (false, false);
    Reader::new(&ReadOptions::keeping(KeptTags::AsChosen), report).read_verbatim(
        files,
        |line, reading| {
            has_line = true;
            match reading {
                Reading::Unchecked(entry) => return packer.add_if_familiar(line.raw, entry),
                Reading::Sums(entry) => packer.add_sums(line.raw, entry)?,
                Reading::DoubtfulSums => packer.add_doubtful(line.raw, line.terminated)?,
                Reading::NoSums => {
                    has_mark |= matches!(Comment::parse(line.text()), Some(Comment::Mark(_)));
                    packer.add_other(line.raw, line.terminated)?
                }
            }
            Ok(true)
        },
    )?;
    // A command that failed before it wrote anything must not leave what passes for a whole scan.
    if needs_line && !has_line {
        return Err(Error::Failed("the input is empty, so there is no scan to pack".into()));
    }
    // The text cannot show a failed read, or a line that was too long to be kept.
    if let Some(reason) = report.incomplete_reason().filter(|_| !has_mark) {
        packer.add_other(format!("{}: {reason}", mark::PREFIX).as_bytes(), true)?;
    }
    if packer.finish()? {
        report.warn(
            "the file has no index, so questions to it will be slow: the input has comments or damage among its \
             lines, or sums past 64 bits; pass it through dirsum first",
        );
    }
    Ok(())
}

/// Does what `dirsum | dirpack > file` does, once the input has been summed.
pub fn pack_tree(
    tree: &Tree<3>,
    summary: &Summary,
    file: File,
    threads: usize,
    report: &Report,
) -> Result<()> {
    let (text, writer) = io::pipe().map_err(|error| Error::Failed(describe(&error)))?;
    let tool = report.tool();
    let packer = crate::io::threads::spawn(move || {
        // Whatever is wrong with the input has been said while it was summed.
        let (report, mut out) = (Report::in_background(tool, Default::default()), Output::to_file(file));
        container::write_begin(&mut out)?;
        let files = vec![format!("/proc/self/fd/{}", text.as_raw_fd()).into()];
        pack_text(files, Packer::new(DEFAULT_FRAME_SIZE, threads, &mut out), false, &report)
    });
    let mut out = Output::to_file(OwnedFd::from(writer).into());
    let written = write_sorted(tree, summary, 1, &mut out).and_then(|()| {
        out.write_mark(report.incomplete_reason().filter(|_| !summary.is_complete).as_deref())?;
        out.finish(None)
    });
    drop(out);
    packer.join().expect("a panic ends the process").and(written)
}
