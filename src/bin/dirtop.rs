//! Dirs → a ranked report.

use std::process::ExitCode;

use dirflame::dirs::{self, Builder, Column, KeptTags, ReadOptions, Reader};
use dirflame::filter::{self, Args, Output, Report, Result, Tool, sniff};
use dirflame::rank::formats::{self, Format};
use dirflame::rank::places;
use dirflame::read_options_help;

static TOOL: Tool = Tool {
    name: "dirtop",
    usage: concat!(
        "\
Usage: dirtop [OPTION]... [FILE]...
List the places that hold the data. A row is a subtree less the rows beneath it, so rows add up.

  -n, --rows N           at most N rows (default 20), and one for all the rest
      --value COLUMN     rank by kb (default), files or bytes
  -d, --depth N          plain subtree totals at depth N instead; 0 is the table per group key
      --format FORMAT    table (default), csv, json or prometheus",
        read_options_help!()
    ),
    example: "dirdiff last-week.dirs today.dirs | dirtop -n 10",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: dirs::MEMORY_ADVICE,
};

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = ReadOptions::keeping(KeptTags::Only(&[]));
    let (mut rows, mut value, mut depth, mut format) = (20, Column::Kb, None, Format::Table);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-n" | "--rows" => rows = args.whole_number()?,
            "--value" => value = args.choice(&Column::CHOICES)?,
            "-d" | "--depth" => depth = Some(args.whole_number()?),
            "--format" => format = args.choice(&Format::CHOICES)?,
            _ => options.take_flag(&flag, args)?,
        }
    }
    options.depth = depth;
    let (tree, _) =
        Reader::new(&options, report).read_tree(args.files(), Builder::new(report), dirs::widened)?;
    let ranking = match depth {
        Some(depth) => places::largest_at_depth(&tree, value, rows, depth)?,
        None => places::largest_places(&tree, value, rows)?,
    };
    formats::write(ranking, value, format, report.incomplete_reason().as_deref(), out)
}
