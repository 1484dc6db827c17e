//! Sorted dirs → the same text in zstd, with an index.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use dirflame::dirs::packed::{DEFAULT_FRAME_SIZE, Packer, container};
use dirflame::dirs::{KeptTags, ReadOptions, Reader, Reading};
use dirflame::filter::comment::Comment;
use dirflame::filter::{self, Args, Error, Output, Report, Result, Tool, mark, sniff, threads};

static TOOL: Tool = Tool {
    name: "dirpack",
    usage: "\
Usage: dirpack [OPTION]... [FILE] > scan.dirs.zst
Compress sorted dirs with an index, from which every tool answers at once. zstd -dc gives the text back.

      --frame-size SIZE  the text in each frame (default 256K); less makes questions quicker, and the file larger
  -j, --threads N        compress with N threads (default: one for each core, up to 8)",
    example: "gpfs-list2dir --tag all scan.list.dirflame | dirsum | dirpack > scan.dirs.zst",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: "it needs up to 1 GB; fewer threads and a smaller --frame-size take less",
};

const LARGEST_FRAME_SIZE: u64 = 16 << 20;

struct Options {
    frame_size: usize,
    threads: usize,
    files: Vec<OsString>,
}

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn parse_options(args: &mut Args) -> Result<Options> {
    let mut options =
        Options { frame_size: DEFAULT_FRAME_SIZE, threads: threads::default_threads(), files: Vec::new() };
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--frame-size" => match args.size()? {
                size @ 1..=LARGEST_FRAME_SIZE => options.frame_size = size as usize,
                _ => return Err(Error::Usage("--frame-size takes a size from 1 to 16M".into())),
            },
            "-j" | "--threads" => options.threads = args.threads()?,
            _ => return Err(args.unknown()),
        }
    }
    options.files = args.files();
    if options.files.len() > 1 {
        return Err(Error::Usage("it packs one file; dirsum adds several up".into()));
    }
    Ok(options)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let options = parse_options(args);
    if io::stdout().is_terminal() {
        return options
            .and(Err(Error::Usage("a packed scan is not for a terminal; add > scan.dirs.zst".into())));
    }
    // An empty file would pass for an empty scan, so even a run with a wrong option leaves a start without an end.
    if !matches!(options, Err(Error::Done)) {
        container::write_begin(out)?;
    }
    pack(options?, report, out)
}

fn pack(options: Options, report: &Report, out: &mut Output) -> Result<()> {
    let (mut packer, mut has_mark) = (Packer::new(options.frame_size, options.threads, out), false);
    let read = ReadOptions::keeping(KeptTags::AsChosen);
    let summary = Reader::new(&read, report).read_verbatim(options.files, |line, reading| match reading {
        Reading::Sums(entry) => packer.add_sums(line.raw, entry),
        Reading::DoubtfulSums => packer.add_doubtful(line.raw, line.terminated),
        Reading::NoSums => {
            has_mark |= matches!(Comment::parse(line.text()), Some(Comment::Mark(_)));
            packer.add_other(line.raw, line.terminated)
        }
    })?;
    // The text cannot show a failed read, or a line that was too long to be kept.
    if let Some(reason) = report.incomplete_reason().filter(|_| !has_mark) {
        packer.add_other(format!("{}: {reason}", mark::PREFIX).as_bytes(), true)?;
    }
    if packer.finish(&summary.census)? {
        report.warn(
            "the file has no index, so questions to it will be slow: the input has comments or damage among its \
             lines, or sums past 64 bits; pass it through dirsum first",
        );
    }
    Ok(())
}
