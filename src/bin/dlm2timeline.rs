//! DLM trace text → who holds and who waits for cluster locks, over time.

use std::process::ExitCode;

use dirflame::filter::markup::legible;
use dirflame::filter::units::with_commas;
use dirflame::filter::{self, Args, Output, Report, Result, Tool, sniff};
use dirflame::flame::folded;
use dirflame::trace::dlm::{self, Source, perfetto, rows, svg};
use dirflame::trace::time::{parse_seconds, to_micros};

const TOOL: Tool = Tool {
    name: "dlm2timeline",
    usage: "\
Usage: dlm2timeline [OPTION]... [[NAME=]FILE]...
Show who holds and who waits for DLM locks, from a trace of each node, or a merged report.

      --format FORMAT    svg (default), tsv, trace (JSON for Perfetto) or folded
  -n, --top N            only the N most waited-for resources (default: 50 in svg, else all)
      --resource TEXT    only resources whose name holds TEXT; repeatable
      --offset NODE=SECONDS
                         NODE's clock reads this much ahead of the first node's
                         (default: measured from the nodes' messages); repeatable",
    example: "dlm2timeline node1.txt node2.txt node3.txt > locks.svg",
    reads: sniff::DLM_TRACE,
    writes_mark: false,
    memory_advice: "trace for a shorter time, or split the trace",
};
const FOLDING_TOOL: Tool = Tool { writes_mark: true, ..TOOL };

const RESOURCES_DRAWN: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Svg,
    Tsv,
    Trace,
    Folded,
}

fn main() -> ExitCode {
    // Folded output carries the mark even after wrong usage, so this is settled before the options are read.
    let words = Vec::from_iter(std::env::args_os());
    let last_format = words.windows(2).rev().find_map(|pair| {
        let word = pair[1].to_str()?;
        if pair[0] == "--format" { Some(word) } else { word.strip_prefix("--format=") }
    });
    filter::main(if last_format == Some("folded") { &FOLDING_TOOL } else { &TOOL }, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    use Format::*;
    let (mut format, mut most, mut wanted, mut offsets) = (Svg, None, Vec::new(), Vec::new());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--format" => {
                format = args.choice(&[("svg", Svg), ("tsv", Tsv), ("trace", Trace), ("folded", Folded)])?
            }
            "-n" | "--top" => {
                most =
                    Some(args.parsed("a number above 0", |text| text.parse().ok().filter(|&most| most > 0))?)
            }
            "--resource" => wanted.push(legible(&args.bytes()?)),
            "--offset" => offsets.push(args.parsed("NODE=SECONDS, such as node2=-7.056", parse_offset)?),
            _ => return Err(args.unknown()),
        }
    }

    let mut timeline = dlm::load(&Source::from_arguments(args.files()), &offsets, report)?;
    let resources = &mut timeline.resources;
    if !wanted.is_empty() {
        resources.retain(|resource| wanted.iter().any(|text| resource.title().contains(text)));
        if resources.is_empty() {
            report.note("no resource matches --resource; --format tsv lists their names");
        }
    }
    if most.is_none() && format == Svg && resources.len() > RESOURCES_DRAWN {
        let count = with_commas(resources.len());
        report.note(format_args!(
            "drew the {RESOURCES_DRAWN} most waited-for of {count} resources; -n draws more"
        ));
        most = Some(RESOURCES_DRAWN);
    }
    resources.truncate(most.unwrap_or(usize::MAX));

    let incomplete = report.incomplete_reason();
    match format {
        Svg => svg::write(out, &timeline, incomplete.as_deref()),
        Tsv => rows::write_tsv(out, &timeline),
        Trace => perfetto::write(out, &timeline, incomplete.as_deref()),
        Folded => folded::write_sums(out, rows::waits(&timeline)),
    }
}

fn parse_offset(text: &str) -> Option<(String, i64)> {
    let (node, seconds) = text.rsplit_once('=')?;
    let micros = to_micros(parse_seconds(seconds.strip_prefix(['-', '+']).unwrap_or(seconds).as_bytes())?);
    Some((node.into(), if seconds.starts_with('-') { -micros } else { micros }))
}
