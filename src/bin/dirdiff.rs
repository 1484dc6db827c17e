//! Two scans → dirs that hold the change.

use std::process::ExitCode;

use dirflame::change::diff::Comparison;
use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::{Column, format};
use dirflame::scan::Reader;
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::{cli, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "dirdiff",
    usage: concat!(
        "\
Usage: dirdiff [OPTION]... OLD [NEW]
Write dirs that hold NEW minus OLD, without the lines that did not change. NEW defaults to stdin.

      --grown            only directories that grew, without tags, ready for dir2folded
      --shrunk           only directories that shrank, as positive numbers
      --value COLUMN     what grew or shrank: kb (default), files or bytes
      --moves            do not count a renamed or moved directory as a loss and a gain
      --tag TAG[,TAG]    keep only these tags; none writes format 1",
        read_options_help!()
    ),
    example: "dirdiff last-week.dirs today.dirs | dirtop",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: "sort both scans with dirsum first, and give --now with any option that reads ages",
};

struct Options {
    read: ReadOptions,
    /// Set by `--grown` or `--shrunk`. With `None`, every change is written, with its sign.
    direction: Option<Direction>,
    column: Column,
    finds_moves: bool,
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
        finds_moves: false,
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
            "--moves" => options.finds_moves = true,
            "--value" => options.column = args.choice(&Column::CHOICES)?,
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
    let Options { read, direction, column, finds_moves } = parse_options(args)?;
    let mut files = args.files();
    if !matches!(files.len(), 1 | 2) {
        return Err(Error::Usage("wanted OLD and NEW, or OLD alone with NEW on stdin".into()));
    }
    let comparison = Comparison { finds_moves, is_negated: direction == Some(Direction::Shrunk) };
    let reader = Reader::new(&read, report).writing_to(out);
    let (tree, change) = comparison.run(reader, (files.remove(0), files), report)?;
    change.write_head(out)?;
    change.moves.iter().try_for_each(|moved| moved.write(out))?;
    tree.walk_paths(|path, change| match direction {
        None if change.values != [0; 3] => format::write_line(out, &change.values, path),
        Some(_) if column.of(&change.values) > 0 => {
            format::write_line(out, &change.values.map(|sum| sum.max(0)), path)
        }
        _ => Ok(()),
    })
}
