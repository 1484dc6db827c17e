//! Dirs → ncdu's export format.

use std::process::ExitCode;

use dirflame::cli::{Args, Output, Report, Result, Tool};
use dirflame::dirs::scan_line::PART;
use dirflame::export::ncdu;
use dirflame::scan::Reader;
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use dirflame::{cli, dirs, read_options_help, sniff};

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
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = ReadOptions::keeping(KeptTags::Only(&["file"]));
    while let Some(flag) = args.next_flag()? {
        options.take_flag(&flag, args)?;
    }
    let (scan, summary) = Reader::new(&options, report).open_scan(args.files(), Builder::new(report))?;
    ncdu::write(&scan.into_tree(Builder::new(report))?, summary.scan_lines.describe(PART), out)
}
