//! An EXEC program for mmapplypolicy: one batch → stdout.

use std::fs::File;
use std::io::{self, Write};
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool, describe};
use dirflame::text::escape::printable;
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "dirflame-print",
    usage: "\
Usage: dirflame-print TEST | LIST BATCH
Print one batch. mmapplypolicy calls this, for mmapplypolicy ... -I yes | gpfs-list2dir.
",
    example: "gpfs-list2dir --print-policy /usr/bin/dirflame-print > pipe.policy",
    reads: sniff::LIST,
    writes_mark: false,
    memory_advice: "it needs little itself, so see what else fills the memory",
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    args.read_flags(|_, args| Err(args.unknown()))?;
    let batch = match &args.files()[..] {
        [action, ..] if action == "TEST" => return Ok(()),
        [action, batch, ..] if action == "LIST" => batch.clone(),
        _ => return Err(Error::Usage("mmapplypolicy calls this with TEST or LIST".into())),
    };
    // Even a reader that has left is a fault here, since mmapplypolicy would count the batch as done.
    let mut stdout = io::stdout().lock();
    let printed = File::open(&batch).and_then(|mut file| io::copy(&mut file, &mut stdout));
    if let Err(error) = printed.and_then(|_| stdout.flush()) {
        let warning =
            format_args!("cannot print {}: {}", printable(batch.as_encoded_bytes()), describe(&error));
        report.incomplete("a batch could not be printed", warning);
        out.carry_mark();
        out.end_line()?;
    }
    Ok(())
}
