//! A file system → dirs, with one command.

use std::process::ExitCode;

use dirflame::cli::Tool;
use dirflame::{cli, job, sniff};

static TOOL: Tool = Tool {
    name: "dirflame-scan",
    usage: "\
Usage: dirflame-scan DIR [OPTION]... [-- GPFS-LIST2DIR_OPTION...]
       dirflame-scan --defer WORK_DIR FILE_SYSTEM [OPTION]... [-- GPFS-LIST2DIR_OPTION...]
       dirflame-scan SHARED_DIR FILE_SYSTEM [OPTION]... [-- GPFS-LIST2DIR_OPTION...]
Scan a file system, check that the scan is whole, and write dirs with all the usual tags.
With one operand, walk DIR. With two, run mmapplypolicy with a policy that only lists;
an OPTION that is not listed here, such as -N or --qos, goes to mmapplypolicy.

      --save NAME        write NAME.dirs.zst, and every file as NAME.parquet, instead of stdout
      --defer            have mmapplypolicy write a list in WORK_DIR, and sum it here;
                         without it, each node sums its own batches in SHARED_DIR
      --keep-list FILE   save the list as text, compressed if FILE ends in .gz, .zst, .xz or .bz2
      --allow-skipped N  only warn if mmapplypolicy counts at most N 'skipped' files
      --allow-extra      accept more records than it says it chose, as hard links may cause
      --exclude GLOB     leave out what matches; a walk does not even enter it
      --snapshots        for a walk: enter .snapshot, .snapshots and .zfs too
  -j, --threads N        for a walk: ask the file system N things at once
",
    example: "dirflame-scan --save home ~ && dirbrowse home.dirs.zst",
    reads: sniff::LIST,
    writes_mark: false,
    memory_advice: "it needs little itself, so see what else fills the memory",
};

fn main() -> ExitCode {
    cli::main(&TOOL, |_, report, out| {
        job::scan::run(&Vec::from_iter(std::env::args_os().skip(1)), report, out)
    })
}
