//! Two scans → dirs that hold the change.

use std::process::ExitCode;

use dirflame::change::{Comparison, for_each_directory, tape};
use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::scan_line::NEGATED;
use dirflame::dirs::{self, Column, Sums, format, tags};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::{cli, comparison_help, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "dirdiff",
    usage: concat!(
        "\
Usage: dirdiff [OPTION]... OLD [NEW]
Write dirs that hold NEW minus OLD, without the lines that did not change. NEW defaults to stdin.

      --grown            only directories that grew, without tags, ready for dir2folded
      --shrunk           only directories that shrank, as positive numbers
      --value COLUMN     what grew or shrank: kb (default), files or bytes
      --tag TAG[,TAG]    keep only these tags; none writes format 1",
        comparison_help!(),
        read_options_help!()
    ),
    example: "dirdiff last-week.dirs today.dirs | dirtop",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: "compare a part at a time, with --under",
};

struct Options {
    read: ReadOptions,
    /// Set by `--grown` or `--shrunk`. With `None`, every change is written, with its sign.
    direction: Option<Direction>,
    column: Column,
    comparison: Comparison,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Grown,
    Shrunk,
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn parse_options(args: &mut Args) -> Result<Options> {
    let mut options = Options {
        read: ReadOptions::keeping(KeptTags::AsChosen),
        direction: None,
        column: Column::Kb,
        comparison: Comparison::default(),
    };
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--grown" | "--shrunk" => {
                let direction = if flag == "--grown" { Direction::Grown } else { Direction::Shrunk };
                if options.direction.replace(direction).is_some_and(|earlier| earlier != direction) {
                    let why = "--grown and --shrunk exclude each other; without either, both are shown";
                    return Err(Error::Usage(why.into()));
                }
            }
            "--value" => options.column = args.choice(&Column::CHOICES)?,
            _ if options.comparison.take_flag(&flag) => {}
            _ => options.read.take_flag(&flag, args)?,
        }
    }
    if options.direction.is_some() {
        if options.read.tag_choice.is_some() && !options.read.forces_format_1() {
            let why =
                "--grown and --shrunk judge whole directories, and keep no tags; --by makes keys of them";
            return Err(Error::Usage(why.into()));
        }
        options.read.kept_tags = KeptTags::Only(&[]);
    }
    Ok(options)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let Options { mut read, direction, column, comparison } = parse_options(args)?;
    let mut files = args.files();
    if !matches!(files.len(), 1 | 2) {
        return Err(Error::Usage("wanted OLD and NEW, or OLD alone with NEW on stdin".into()));
    }
    let change = comparison.run_writing_to(Some(out), (files.remove(0), files), &mut read, report)?;
    let mut summary = change.summary();
    if direction == Some(Direction::Shrunk) {
        summary.scan_lines.update(|line| line.set(NEGATED, b"yes"));
    }
    summary.write_head(out)?;
    change.moves.iter().try_for_each(|moved| moved.write(out))?;
    for_each_directory(&change.lines, |path, lines| {
        if let Some(direction) = direction {
            *lines = in_one_direction(lines, direction, column, report);
        }
        for (line_tags, sums) in lines.iter().filter(|line| line.1 != [0; 3]) {
            format::push_line(out.buffer(), sums, path, line_tags);
        }
        out.flush_if_full()
    })
}

/// A directory's change as positive numbers, if it went that way. What only came from tape, or only went there,
/// keeps a line of its own.
fn in_one_direction(
    lines: &[tape::DiffLine],
    direction: Direction,
    column: Column,
    report: &Report,
) -> Vec<tape::DiffLine> {
    let (sign, word) = if direction == Direction::Grown { (1, tape::RECALLED) } else { (-1, tape::MIGRATED) };
    let (mut total, mut part): (Sums, _) = ([0; 3], (Vec::new(), [0; 3]));
    for (line_tags, sums) in lines {
        let sums = sums.map(|sum| sum.saturating_mul(sign));
        dirs::add(&mut total, &sums, report);
        if tags::value_of(line_tags, tape::TAG) == Some(word) {
            part = (line_tags.clone(), [sums[0], 0, 0]);
        }
    }
    if column.of(&total) <= 0 {
        return Vec::new();
    }
    total = total.map(|sum| sum.max(0));
    part.1[0] = part.1[0].clamp(0, total[0]);
    total[0] -= part.1[0];
    vec![(Vec::new(), total), part]
}
