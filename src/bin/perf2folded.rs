//! `perf script` → folded stacks.

use std::process::ExitCode;

use dirflame::cli::{Args, Output, Report, Result, Tool};
use dirflame::io::Input;
use dirflame::trace::perf::{self, Options};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "perf2folded",
    usage: "\
Usage: perf2folded [OPTION]... [FILE]...
Sum the samples that perf script prints, by stack, for a flame graph.

      --pid              add the process id to the command's name
      --tid              add the process id and the thread id
      --kernel           mark kernel frames with _[k]
      --jit              mark JIT-compiled frames with _[j]
      --all              both --kernel and --jit
      --addrs            add the address to frames that have no symbol
      --srcline          add the file and line, from perf script -F +srcline
      --demangle         finish the Rust names that perf leaves half demangled
      --event-filter EVENT
                         fold this event (default: that of the first sample)
      --bytes            weigh block events by the request's size",
    example: "perf script | perf2folded --all | folded2svg > cpu.svg",
    reads: sniff::PERF_SCRIPT,
    writes_mark: true,
    memory_advice: "there are too many distinct stacks; leave out --addrs and --tid, or use perf script --time",
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--pid" => options.pid = true,
            "--tid" => options.tid = true,
            "--kernel" => options.mark_kernel = true,
            "--jit" => options.mark_jit = true,
            "--all" => (options.mark_kernel, options.mark_jit) = (true, true),
            "--addrs" => options.addresses = true,
            "--srcline" => options.source_lines = true,
            "--demangle" => options.demangle = true,
            "--event-filter" => options.event = Some(args.bytes()?),
            "--bytes" => options.weigh_by_bytes = true,
            _ => return Err(args.unknown()),
        }
    }
    perf::fold(Input::open(args.files(), report)?, &options, report, out)
}
