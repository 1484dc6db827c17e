//! Reads folded input into a tree, and decides whether its lines have one count or two.
//!
//! `Run 2 16` may be an old and a new count, or one count of a frame whose name ends in a number. The reader
//! assumes two counts until a line has only one, and then reads the earlier lines again from what it kept.

use bstr::ByteSlice;

use super::count::Count;
use super::folded::{self, FoldedLine};
use super::merged::{self, Remark};
use super::tree::{FrameId, FrameTree, TreeBuilder};
use crate::cli::{Error, Report, Result};
use crate::io::Input;
use crate::text::Line;

/// How the lines are to be read and merged.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Whether lines have two counts. If not given, they do when every line can be read so.
    pub is_differential: Option<bool>,
    /// Whether stacks are merged from their last frame.
    pub is_reversed: bool,
    /// Whether only neighbouring lines are merged, as in a flame chart.
    pub is_chart: bool,
}

/// Reads all input. It is an error if there is no stack at all.
pub fn read(input: Input, options: Options, report: &Report) -> Result<FrameTree> {
    let mut reader = FoldedReader {
        report,
        options,
        builder: TreeBuilder::new(options.is_differential != Some(false), options.is_chart),
        reversed: Vec::new(),
        tentative: Tentative::default(),
        remarks: Vec::new(),
        decided_at: None,
        line_count: 0,
        two_count_lines: 0,
    };
    input.for_each_line(|line| reader.take(line))?;
    if reader.line_count == 0 {
        return Err(Error::Failed(match report.incomplete_reason() {
            Some(reason) => format!("nothing to draw: the input has no stacks, and is incomplete: {reason}"),
            None => "nothing to draw: the input has no stacks".into(),
        }));
    }
    if let Some(place) = reader.decided_at.filter(|_| reader.two_count_lines > reader.line_count / 2) {
        report.warn(format_args!(
            "{place}: this line has one count, so on the lines that seem to have two, \
             the first is read as part of a name; --diff or --no-diff settles it"
        ));
    }
    Ok(reader.builder.finish(reader.remarks))
}

struct FoldedReader<'r> {
    report: &'r Report,
    options: Options,
    builder: TreeBuilder,
    /// Room for a reversed stack, kept to save allocations.
    reversed: Vec<u8>,
    tentative: Tentative,
    remarks: Vec<Remark>,
    /// The line that showed that the input is not differential.
    decided_at: Option<String>,
    line_count: u64,
    two_count_lines: u64,
}

/// The lines that were assumed to have two counts, in a compact form from which they can be read again.
#[derive(Default)]
struct Tentative {
    /// The node that each line was credited to, which gives the line's stack.
    nodes: Vec<FrameId>,
    /// The text that followed each stack, ended by a newline.
    endings: Vec<u8>,
}

impl FoldedReader<'_> {
    fn take(&mut self, line: Line) -> Result<()> {
        let text = line.text();
        match folded::parse_line(text) {
            Ok(Some(sample)) => match (self.options.is_differential, sample.old()) {
                (Some(true), None) => return self.report.damaged(line, "--diff needs two counts a line"),
                // The line may have lost its second count to the cut, so it must not decide for the others.
                (None, None) if !line.terminated && self.line_count > 0 => {
                    return self.report.damaged(line, "the last line has no newline, and only one count");
                }
                (_, old) => self.take_sample(line, sample, old)?,
            },
            Ok(None) => self.take_comment(line)?,
            Err(why) => return self.report.damaged(line, why),
        }
        if !line.terminated && !text.is_empty() {
            let place = self.report.place(line.number);
            let warning =
                format_args!("{place}: the last line has no newline, so it may have been cut short");
            self.report.incomplete("the input was cut short", warning);
        }
        Ok(())
    }

    fn take_comment(&mut self, line: Line) -> Result<()> {
        if let Some((stack, count)) = merged::parse_into(line.text()) {
            self.builder.note_merged(oriented(&stack, self.options, &mut self.reversed), count)?;
        } else if let Some(remark) = Remark::parse(line.text()) {
            if remark != Remark::Pruned || !self.remarks.contains(&remark) {
                self.remarks.push(remark);
            }
        } else {
            self.report.take_comment(line.text(), line.number);
        }
        Ok(())
    }

    fn take_sample(&mut self, line: Line, sample: FoldedLine, old: Option<FoldedLine>) -> Result<()> {
        self.report.valid_line();
        self.line_count += 1;
        self.two_count_lines += u64::from(old.is_some());
        let Some(old) = old.filter(|_| self.options.is_differential != Some(false)) else {
            if self.options.is_differential.is_none() {
                self.decided_at = Some(self.report.place(line.number));
                self.start_again_with_one_count()?;
            }
            return self.add(sample.stack(), 0, sample.count).map(drop);
        };
        if let Some(node) = self.add(old.stack(), old.count, sample.count)?
            && self.options.is_differential.is_none()
        {
            self.tentative.nodes.push(node);
            self.tentative.endings.extend_from_slice(&line.text()[old.stack().len()..]);
            self.tentative.endings.push(b'\n');
        }
        Ok(())
    }

    /// A line of zeros adds nothing, not even a break in a flame chart.
    fn add(&mut self, stack: &[u8], old_count: Count, count: Count) -> Result<Option<FrameId>> {
        if old_count == 0 && count == 0 {
            return Ok(None);
        }
        self.builder.add(oriented(stack, self.options, &mut self.reversed), old_count, count).map(Some)
    }

    fn start_again_with_one_count(&mut self) -> Result<()> {
        self.options.is_differential = Some(false);
        let misread = std::mem::replace(&mut self.builder, TreeBuilder::new(false, self.options.is_chart));
        for (node, count) in misread.merged() {
            self.builder.note_merged(&misread.stack_of(node), count)?;
        }
        let Tentative { nodes, endings } = std::mem::take(&mut self.tentative);
        for (node, ending) in nodes.into_iter().zip(endings.split_str("\n")) {
            // Reversing a reversed stack gives it back as it was written.
            let line = [oriented(&misread.stack_of(node), self.options, &mut self.reversed), ending].concat();
            match folded::parse_line(&line) {
                Ok(Some(sample)) => self.add(sample.stack(), 0, sample.count)?,
                _ => unreachable!("this very line has been read before"),
            };
        }
        Ok(())
    }
}

/// The stack itself, or under `--reverse` its frames in the opposite order, written to `buffer`.
#[inline]
fn oriented<'a>(stack: &'a [u8], options: Options, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    if !options.is_reversed {
        return stack;
    }
    buffer.clear();
    for frame in stack.rsplit(|&byte| byte == b';') {
        buffer.extend_from_slice(frame);
        buffer.push(b';');
    }
    &buffer[..stack.len()]
}
