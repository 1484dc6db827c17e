//! Block trace text → latency and size histograms.

use std::process::ExitCode;

use dirflame::cli::{Args, Output, Report, Result, Tool};
use dirflame::io::Input;
use dirflame::trace::block::{self, Device, Options, TypeFilter};
use dirflame::trace::time::parse_seconds;
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "iohist",
    usage: "\
Usage: iohist [OPTION]... [FILE]...
Print histograms of block I/O latency and size, from ftrace, trace-cmd or perf text.

  -Q, --queue            time requests from their insert, not from their issue
  -d, --device MAJ,MIN   only this device; repeatable
  -i, --type TYPE        only read, write, flush, discard or other requests, or
                         those whose RWBS matches a pattern such as '*M*'; repeatable
      --by KEY[,KEY]     a histogram for each device, or each type
      --interval SECONDS a histogram for each interval, printed as input arrives
      --format FORMAT    text (default) or tsv",
    example: "trace-cmd record -e 'block:block_rq_*' sleep 10; trace-cmd report -t | iohist --by device",
    reads: sniff::BLOCK_TRACE,
    writes_mark: false,
    memory_advice: "select a device with -d, or leave out --by",
};

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-Q" | "--queue" => options.from_insert = true,
            "-d" | "--device" => {
                let wanted = "a device's numbers, such as 8,0 (lsblk shows them)";
                options.devices.push(args.parsed(wanted, |text| Device::parse(text.as_bytes()))?);
            }
            "-i" | "--type" => {
                let wanted = "read, write, flush, discard, other or an RWBS pattern such as '*M*'";
                options.types.push(args.parsed(wanted, TypeFilter::parse)?);
            }
            "--by" => args.parsed("device, type or device,type", |keys| {
                keys.split(',').try_for_each(|key| {
                    match key {
                        "device" => options.by_device = true,
                        "type" => options.by_type = true,
                        _ => return None,
                    }
                    Some(())
                })
            })?,
            "--interval" => {
                let micros =
                    |text: &str| Some(parse_seconds(text.as_bytes())? / 1000).filter(|&micros| micros > 0);
                options.interval_micros = Some(args.parsed("seconds above 0, such as 1 or 0.5", micros)?);
            }
            "--format" => options.tsv = args.choice(&[("text", false), ("tsv", true)])?,
            _ => return Err(args.unknown()),
        }
    }
    block::tally(Input::open(args.files(), report)?, &options, report, out)
}
