//! Dirs → ncdu's export format.

use std::process::ExitCode;

use dirflame::dirs::{self, Builder, KeptTags, ReadOptions, Reader, ncdu};
use dirflame::filter::{self, Args, Output, Report, Result, Tool, sniff};
use dirflame::read_options_help;

static TOOL: Tool = Tool {
    name: "dir2ncdu",
    usage: concat!(
        "\
Usage: dir2ncdu [OPTION]... [FILE]...
Turn dirs into ncdu's export format, to browse a scan in a terminal.
",
        read_options_help!()
    ),
    example: "dirsum --min 1G scan.dirs | dir2ncdu | ncdu -f-",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: dirs::MEMORY_ADVICE,
};

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = ReadOptions::keeping(KeptTags::Only(&["file"]));
    while let Some(flag) = args.next_flag()? {
        options.take_flag(&flag, args)?;
    }
    let (tree, _) =
        Reader::new(&options, report).read_tree(args.files(), Builder::new(report), dirs::widened)?;
    ncdu::write(&tree, out)
}
