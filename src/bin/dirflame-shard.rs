//! An EXEC program for mmapplypolicy: one batch → its sums, in the folder of a running dirflame-scan.

use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::job::shard;
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "dirflame-shard",
    usage: "\
Usage: dirflame-shard TEST | LIST BATCH RUN_DIR
Sum one batch on the node that got it. mmapplypolicy calls this for dirflame-scan.
",
    example: "dirflame-scan /gpfs/fs0/tmp /gpfs/fs0 -N all > scan.dirs",
    reads: sniff::LIST,
    writes_mark: false,
    memory_advice: "give dirflame-scan a smaller -B or -m",
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, _: &mut Output) -> Result<()> {
    args.read_flags(|_, args| Err(args.unknown()))?;
    match &args.files()[..] {
        [action, ..] if action == "TEST" => shard::test(),
        [action, batch, run, ..] if action == "LIST" => {
            // A shard that is incomplete says so itself. Exit 1 would have mmapplypolicy try the batch again.
            let own = Report::new(report.tool());
            shard::sum(batch.as_ref(), run.as_ref(), &own)
        }
        _ => Err(Error::Usage("mmapplypolicy calls this with TEST or LIST".into())),
    }
}
