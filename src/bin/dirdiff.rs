//! Two scans → dirs that hold the change.

use std::process::ExitCode;

use dirflame::dirs::{Column, Reader, Sums, clamp_to_i64, format};
use dirflame::filter::{self, Args, Error, Output, Report, Result, Tool, sniff};

static TOOL: Tool = Tool {
    name: "dirdiff",
    usage: "\
Usage: dirdiff [OPTION]... OLD [NEW]
Write dirs that hold NEW minus OLD, without the directories that did not change. NEW defaults to stdin.

      --grown            only directories that grew, ready for dir2folded
      --shrunk           only directories that shrank, as positive numbers
      --value COLUMN     what grew or shrank: kb (default), files or bytes
      --under DIR        keep only this subtree, under any group key; repeatable",
    example: "dirdiff last-week.dirs today.dirs | dirtop",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: "compare less at a time, with --under or after dirsum --depth",
};

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut reader = Reader::new(report);
    let (mut grown, mut shrunk, mut value) = (false, false, Column::Kb);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--grown" => grown = true,
            "--shrunk" => shrunk = true,
            "--value" => value = args.choice(&Column::CHOICES)?,
            "--under" => reader.keep_under(&args.bytes()?)?,
            _ => return Err(args.unknown()),
        }
    }
    if grown && shrunk {
        return Err(Error::Usage(
            "--grown and --shrunk exclude each other; without either, both are shown".into(),
        ));
    }
    let mut files = args.files();
    if !matches!(files.len(), 1 | 2) {
        return Err(Error::Usage("wanted OLD and NEW, or OLD alone with NEW on stdin".into()));
    }

    let negated = |sums: &Sums| sums.map(|sum| clamp_to_i64(-i128::from(sum), report));
    let tree = reader.read_pair(files.remove(0), files, negated, |new| *new)?;
    tree.walk_paths(|path, change| {
        let change = if shrunk { negated(&change.values) } else { change.values };
        match grown || shrunk {
            true if value.of(&change) > 0 => format::write_line(out, &change.map(|sum| sum.max(0)), path),
            false if change != [0; 3] => format::write_line(out, &change, path),
            _ => Ok(()),
        }
    })
}
