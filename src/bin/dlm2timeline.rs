//! DLM trace text → who holds and who waits for cluster locks, over time.

use std::process::ExitCode;

use dirflame::cli::{Args, Output, Report, Result, Tool};
use dirflame::render::markup::legible;
use dirflame::text::units::with_commas;
use dirflame::trace::dlm::{self, GivenOffset, Timeline, TraceFile, perfetto, rows, svg};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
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

/// How many resources the picture has without `-n`.
const RESOURCES_DRAWN: usize = 50;

#[derive(Clone, Copy, Default, PartialEq)]
enum Format {
    #[default]
    Svg,
    Tsv,
    Trace,
    Folded,
}

#[derive(Default)]
struct Options {
    format: Format,
    top: Option<usize>,
    /// A resource is kept if its name holds any of these, or if there are none.
    name_parts: Vec<String>,
    offsets: Vec<GivenOffset>,
}

impl Options {
    fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        use Format::*;
        match flag {
            "--format" => {
                self.format =
                    args.choice(&[("svg", Svg), ("tsv", Tsv), ("trace", Trace), ("folded", Folded)])?
            }
            "-n" | "--top" => {
                self.top =
                    Some(args.parsed("a number above 0", |text| text.parse().ok().filter(|&top| top > 0))?)
            }
            "--resource" => self.name_parts.push(legible(&args.bytes()?)),
            "--offset" => {
                self.offsets.push(args.parsed("NODE=SECONDS, such as node2=-7.056", GivenOffset::parse)?)
            }
            _ => return Err(args.unknown()),
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    let usage = args.read_flags(|flag, args| options.take_flag(flag, args));
    // Folded output ends in the mark even after wrong usage, so that the next stage sees the failure.
    if options.format == Format::Folded {
        out.carry_mark();
    }
    usage?;

    let mut timeline = dlm::load(&TraceFile::from_arguments(args.files()), &options.offsets, report)?;
    select_resources(&mut timeline, &options, report);
    match options.format {
        Format::Svg => svg::write(out, &timeline, report.incomplete_reason().as_deref()),
        Format::Tsv => rows::write_tsv(out, &timeline),
        Format::Trace => perfetto::write(out, &timeline, report),
        Format::Folded => rows::write_folded(out, &timeline),
    }
}

fn select_resources(timeline: &mut Timeline, options: &Options, report: &Report) {
    let resources = &mut timeline.resources;
    if !options.name_parts.is_empty() {
        resources.retain(|resource| options.name_parts.iter().any(|part| resource.title().contains(part)));
        if resources.is_empty() {
            report.note("no resource matches --resource; --format tsv lists their names");
        }
    }
    if let Some(top) = options.top {
        resources.truncate(top);
    } else if options.format == Format::Svg && resources.len() > RESOURCES_DRAWN {
        let count = with_commas(resources.len());
        report.note(format_args!(
            "drew the {RESOURCES_DRAWN} most waited-for of {count} resources; -n draws more"
        ));
        resources.truncate(RESOURCES_DRAWN);
    }
}
