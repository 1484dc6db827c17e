//! Dirs → ncdu's export format.

use std::process::ExitCode;

use dirflame::dirs::{self, Builder, Reader, ncdu};
use dirflame::filter::{self, Args, Output, Report, Result, Tool, sniff};

static TOOL: Tool = Tool {
    name: "dir2ncdu",
    usage: "\
Usage: dir2ncdu [OPTION]... [FILE]...
Turn dirs into ncdu's export format, to browse a scan in a terminal.

      --under DIR        keep only this subtree, under any group key; repeatable",
    example: "dirsum --min 1G scan.dirs | dir2ncdu | ncdu -f-",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: dirs::MEMORY_ADVICE,
};

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut reader = Reader::new(report);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--under" => reader.keep_under(&args.bytes()?)?,
            _ => return Err(args.unknown()),
        }
    }
    ncdu::write(&reader.read_tree(args.files(), Builder::new(report), |sums| *sums)?, out)
}
