//! A list from mmapplypolicy → dirs.

use std::process::ExitCode;

use dirflame::filter::{self, Args, Error, Input, Output, Report, Result, Tool, sniff, time};
use dirflame::gpfs::{Escape, LinkCounting, Options, Scan, Template, policy};

static TOOL: Tool = Tool {
    name: "gpfs-list2dir",
    usage: "\
Usage: gpfs-list2dir [OPTION]... [FILE]...
       gpfs-list2dir --print-policy [EXEC]
Turn a list from mmapplypolicy, or its stdout, into dirs: KB, FILES, BYTES, PATH.

      --show TEMPLATE    the SHOW layout, such as '{uid}:{size}:{kb}'; the fields are
                         size kb mode nlink uid gid atime mtime fileset pool misc, and _
      --escape KIND      auto (default), backslash, percent or none
  -0, --null             records end in NUL and paths are raw, as from find -printf
      --links once|each  how a hard-linked file counts (default: once, given {nlink} and {mode})
      --by KEY[,KEY]     put keys before paths: user group uid gid fileset pool age size
      --older AGE        only files neither read nor written for AGE (36h, 90d, 8w, 1y)
      --newer AGE        only files read or written within AGE
      --now DATE         what ages count from, in UTC (default: the time of the scan)
      --smaller SIZE     only files of less than SIZE (64K, 1.5G)
      --larger SIZE      only files of at least SIZE
      --where FIELD=VALUE
                         only these, or with != all others; the fields are
                         user uid group gid fileset pool type state
      --print-policy     print the LIST-only policy: for -I defer, or with EXEC for the pipe",
    example: "gpfs-list2dir scan.list.dirflame | dirsum | dir2folded | folded2svg --countname kbytes > scan.svg",
    reads: sniff::LIST,
    writes_mark: true,
    memory_advice: "hard-linked files are held until the end; --links each holds none",
};

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    let (mut is_nul_terminated, mut policy_exec) = (false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--show" => {
                let template = Template::parse(&args.bytes()?);
                options.template = Some(template.map_err(|why| Error::Usage(format!("--show: {why}")))?);
            }
            "--escape" => options.escape = args.choice(&Escape::CHOICES)?,
            "-0" | "--null" => is_nul_terminated = true,
            "--links" => options.links = Some(args.choice(&LinkCounting::CHOICES)?),
            "--by" => options.grouping.add(&args.bytes()?)?,
            "--older" => options.selection.older_than(args.age()?),
            "--newer" => options.selection.newer_than(args.age()?),
            "--now" => {
                options.now =
                    Some(args.parsed("a date such as 2026-01-15 or '2026-01-15 12:00:00'", parse_now)?)
            }
            "--smaller" => options.selection.smaller_than(args.size()?),
            "--larger" => options.selection.larger_than(args.size()?),
            "--where" => options.selection.add_condition(&args.bytes()?)?,
            "--print-policy" => policy_exec = Some(args.attached_value()),
            _ => return Err(args.unknown()),
        }
    }
    if let Some(attached) = policy_exec {
        let exec: Vec<_> = attached.into_iter().chain(args.files()).collect();
        if exec.len() > 1 {
            return Err(Error::Usage("--print-policy takes one EXEC at most".into()));
        }
        return write!(out, "{}", policy::text(exec.first().map(|exec| exec.as_os_str()), report)?);
    }
    if is_nul_terminated {
        options.escape.get_or_insert(Escape::None);
    }
    let input = Input::with_terminator(args.files(), if is_nul_terminated { 0 } else { b'\n' }, report)?;
    Scan::new(options, is_nul_terminated, report)?.run(input, out)
}

/// `20260115` is meant as a date, and must not pass for a second in 1970.
fn parse_now(text: &str) -> Option<i64> {
    let is_short_number = text.len() <= 8 && text.bytes().all(|byte| byte.is_ascii_digit());
    time::parse(text.strip_prefix('@').unwrap_or(text).as_bytes()).filter(|_| !is_short_number)
}
