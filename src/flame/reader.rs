//! Folded input, merged into a tree. Decides whether lines have one count or two.

use bstr::ByteSlice;

use super::count::Count;
use super::folded::{self, Sample};
use super::tree::{Node, Tree, TreeBuilder};
use crate::filter::{Error, Input, Line, Report, Result};

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Whether lines have two counts. If not given, they do when every line can be read so.
    pub is_differential: Option<bool>,
    pub is_reversed: bool,
    pub is_chart: bool,
}

pub fn read(input: Input, options: Options, report: &Report) -> Result<Tree> {
    let mut reader = Reader {
        report,
        options,
        builder: TreeBuilder::new(options.is_differential != Some(false), options.is_chart),
        reversed: Vec::new(),
        tentative: Tentative::default(),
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
    Ok(reader.builder.finish())
}

struct Reader<'r> {
    report: &'r Report,
    options: Options,
    builder: TreeBuilder,
    reversed: Vec<u8>,
    tentative: Tentative,
    /// The line that showed that the input is not differential.
    decided_at: Option<String>,
    line_count: u64,
    two_count_lines: u64,
}

/// Enough to spell again the lines that were read as having two counts, should a later one have one.
#[derive(Default)]
struct Tentative {
    nodes: Vec<Node>,
    /// What followed each stack, a line each.
    endings: Vec<u8>,
}

impl Reader<'_> {
    fn take(&mut self, line: Line) -> Result<()> {
        let text = line.text();
        match folded::parse_line(text) {
            Ok(Some(sample)) => match (self.options.is_differential, sample.old()) {
                (Some(true), None) => return self.report.damaged(line, "--diff needs two counts a line"),
                // The cut may have taken a count, so this line does not speak for the others.
                (None, None) if !line.terminated && self.line_count > 0 => {
                    return self.report.damaged(line, "the last line has no newline, and only one count");
                }
                (_, old) => self.take_sample(line, sample, old)?,
            },
            Ok(None) if self.report.take_mark(text, line.number) => return Ok(()),
            Ok(None) => {}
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

    fn take_sample(&mut self, line: Line, sample: Sample, old: Option<Sample>) -> Result<()> {
        self.report.valid_line();
        self.line_count += 1;
        self.two_count_lines += u64::from(old.is_some());
        match (self.options.is_differential, old) {
            (Some(true), Some(old)) => {
                self.add(old.stack(), old.count, sample.count)?;
            }
            (None, Some(old)) => {
                if let Some(node) = self.add(old.stack(), old.count, sample.count)? {
                    self.tentative.nodes.push(node);
                    self.tentative.endings.extend_from_slice(&line.text()[old.stack().len()..]);
                    self.tentative.endings.push(b'\n');
                }
            }
            (is_differential, _) => {
                if is_differential.is_none() {
                    self.decided_at = Some(self.report.place(line.number));
                    self.start_again_with_one_count()?;
                }
                self.add(sample.stack(), 0, sample.count)?;
            }
        }
        Ok(())
    }

    /// A line of zeros adds nothing, not even a break in a flame chart.
    fn add(&mut self, stack: &[u8], old_count: Count, count: Count) -> Result<Option<Node>> {
        if old_count == 0 && count == 0 {
            return Ok(None);
        }
        if !self.options.is_reversed {
            return self.builder.add(stack, old_count, count).map(Some);
        }
        self.reversed.clear();
        for frame in stack.rsplit(|&byte| byte == b';') {
            self.reversed.extend_from_slice(frame);
            self.reversed.push(b';');
        }
        self.builder.add(&self.reversed[..stack.len()], old_count, count).map(Some)
    }

    fn start_again_with_one_count(&mut self) -> Result<()> {
        self.options.is_differential = Some(false);
        let misread = std::mem::replace(&mut self.builder, TreeBuilder::new(false, self.options.is_chart));
        let Tentative { nodes, endings } = std::mem::take(&mut self.tentative);
        for (node, ending) in nodes.into_iter().zip(endings.split_str("\n")) {
            let mut frames: Vec<&[u8]> = misread.names_from(node).collect();
            if !self.options.is_reversed {
                frames.reverse();
            }
            let line = [&frames.join(&b';'), ending].concat();
            match folded::parse_line(&line) {
                Ok(Some(sample)) => self.add(sample.stack(), 0, sample.count)?,
                _ => unreachable!("this very line has been read before"),
            };
        }
        Ok(())
    }
}
