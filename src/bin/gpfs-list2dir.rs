//! A list from mmapplypolicy → dirs.

use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::files::{Action, FileQuery};
use dirflame::gpfs::{ListScan, SummingOptions, du, policy};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "gpfs-list2dir",
    usage: concat!(
        "\
Usage: gpfs-list2dir [OPTION]... [FILE]...
       gpfs-list2dir --print-policy [EXEC]
Turn a list from mmapplypolicy, or its stdout, into dirs: KB, FILES, BYTES, PATH.

      --tag TAG[,TAG]    keep who, when and what in a fifth column, for later questions: all, or
                         ext file fileset gid group modified pool size state type uid used user
      --files-over SIZE  the tag file names each file of at least SIZE (default: 1G)
      --by KEY[,KEY]     put keys before paths: age, or any tag but file
      --links once|each  how a hard-linked file counts (default: once, given {nlink} and {mode})
      --du               read the output of du -k or du -ak instead
      --print-policy     print the LIST-only policy: for -I defer, or with EXEC for the pipe
",
        dirflame::list_options_help!()
    ),
    example: "gpfs-list2dir scan.list.dirflame | dirsum | dir2folded | folded2svg --countname kbytes > scan.svg",
    reads: sniff::LIST,
    writes_mark: true,
    memory_advice: "hard-linked files are held until the end; --links each holds none",
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let (mut options, mut reads_du, mut policy_exec) = (SummingOptions::default(), false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--du" => reads_du = true,
            "--print-policy" => policy_exec = Some(args.attached_value()),
            _ if options.take_flag(&flag, args)? => {}
            _ => return Err(args.unknown()),
        }
    }
    let SummingOptions { list, selection, sums } = options;
    sums.check()?;
    if let Some(attached) = policy_exec {
        // EXEC may be attached to the flag, or be the one argument.
        let mut execs = attached.into_iter().chain(args.files());
        let (exec, None) = (execs.next(), execs.next()) else {
            return Err(Error::Usage("--print-policy takes one EXEC at most".into()));
        };
        return write!(out, "{}", policy::text(exec.as_deref(), None, report)?);
    }
    let query = FileQuery::new(selection, Action::Sum(sums), report)?;
    if reads_du {
        return du::convert(args.files(), &list, &query, report, out);
    }
    ListScan::run(args.files(), &list, &query, report, out)
}
