//! Directory trees → a list, on any file system.

use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::walker::{self, Options};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "dirwalk",
    usage: "\
Usage: dirwalk [OPTION]... DIR...
List every file under each DIR, for gpfs-list2dir and gpfs-list2files. It takes the
place of mmapplypolicy on NFS, Lustre, BeeGFS and local disks.

  -x, --one-file-system  leave out what is on another file system than its DIR
      --exclude GLOB     leave out what matches, and all that is in it; repeatable
      --snapshots        enter .snapshot, .snapshots and .zfs too
  -j, --threads N        ask the file system N things at once (default 64)
",
    example: "dirwalk -x /home | gpfs-list2dir --tag all | dirsum > home.dirs",
    reads: sniff::LIST,
    writes_mark: false,
    memory_advice: "try fewer threads, with -j",
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    // A finished list has any `# incomplete` mark before its end line, so only a failed walk needs the mark added.
    walk(args, report, out).inspect_err(|_| out.carry_mark())
}

fn walk(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-x" | "--one-file-system" => options.stays_on_one_file_system = true,
            "--exclude" => _ = options.exclusions.take_flag(&flag, args)?,
            "--snapshots" => options.enters_snapshots = true,
            "-j" | "--threads" => options.threads = Some(args.threads()?),
            _ => return Err(args.unknown()),
        }
    }
    let operands = args.files();
    if operands.is_empty() {
        return Err(Error::Usage("name a directory to walk, such as .".into()));
    }
    walker::write_list(&operands, &options, report, out)
}
