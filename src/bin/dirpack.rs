//! Sorted dirs → the same text in zstd, with an index.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool, mark};
use dirflame::dirs::comment::Comment;
use dirflame::dirs::tags;
use dirflame::export::split::{Owners, Split};
use dirflame::io::threads;
use dirflame::pack::{DEFAULT_FRAME_SIZE, Packer, container};
use dirflame::scan::{Reader, Reading};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "dirpack",
    usage: "\
Usage: dirpack [OPTION]... [FILE] > scan.dirs.zst
   or: dirpack --split TAG -o DIR [--chown] [OPTION]... [FILE]
Compress sorted dirs with an index, from which every tool answers at once. zstd -dc gives the text back.

      --split TAG        write a packed scan for each value of TAG, which names nobody else
  -o, --output DIR       the folder for those
      --chown            let only its own user or group read each of them; this needs root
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
    split_tag: Option<String>,
    folder: Option<PathBuf>,
    hands_over: bool,
    files: Vec<OsString>,
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

impl Options {
    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--split" => {
                let parse = |text: &str| tags::valid_name(text.as_bytes()).map(String::from);
                self.split_tag = Some(args.parsed("the name of a tag, such as user", parse)?)
            }
            "-o" | "--output" => self.folder = Some(args.value()?.into()),
            "--chown" => self.hands_over = true,
            "--frame-size" => match args.size()? {
                size @ 1..=LARGEST_FRAME_SIZE => self.frame_size = size as usize,
                _ => return Err(Error::Usage("--frame-size takes a size from 1 to 16M".into())),
            },
            "-j" | "--threads" => self.threads = args.threads()?,
            _ => return Err(args.unknown()),
        }
        Ok(())
    }

    fn read(&mut self, args: &mut Args) -> Result<()> {
        args.read_flags(|flag, args| self.take(flag, args))?;
        self.files = args.files();
        Err(Error::Usage(String::from(if self.files.len() > 1 {
            "it packs one file; dirsum adds several up"
        } else if self.split_tag.is_some() != self.folder.is_some() {
            "--split TAG and -o DIR go together; one packed scan goes to stdout"
        } else if self.hands_over && self.split_tag.as_deref().and_then(Owners::of_tag).is_none() {
            "--chown goes with --split user, uid, group or gid"
        } else {
            return Ok(());
        })))
    }
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let (frame_size, threads) = (DEFAULT_FRAME_SIZE, threads::default_threads());
    let mut options =
        Options { frame_size, threads, split_tag: None, folder: None, hands_over: false, files: Vec::new() };
    let outcome = options.read(args);
    if let Options { split_tag: Some(tag), folder: Some(folder), frame_size, threads, hands_over, files } =
        options
    {
        let owners = Owners::of_tag(&tag).filter(|_| hands_over);
        return outcome.and_then(|()| {
            Split { tag: &tag, folder: &folder, owners, frame_size, threads }.run(files, report)
        });
    }
    if io::stdout().is_terminal() {
        return outcome
            .and(Err(Error::Usage("a packed scan is not for a terminal; add > scan.dirs.zst".into())));
    }
    // An empty file would pass for an empty scan, so even a run with a wrong option writes a begin frame, which marks
    // the file as cut short.
    if !matches!(outcome, Err(Error::Done)) && options.split_tag.is_none() {
        container::write_begin(out)?;
    }
    outcome.and_then(|()| pack(options, report, out))
}

fn pack(options: Options, report: &Report, out: &mut Output) -> Result<()> {
    let (mut packer, mut has_mark) = (Packer::new(options.frame_size, options.threads, out), false);
    let read = ReadOptions::keeping(KeptTags::AsChosen);
    Reader::new(&read, report).read_verbatim(options.files, |line, reading| {
        match reading {
            Reading::Unchecked(entry) => return packer.add_if_familiar(line.raw, entry),
            Reading::Sums(entry) => packer.add_sums(line.raw, entry)?,
            Reading::DoubtfulSums => packer.add_doubtful(line.raw, line.terminated)?,
            Reading::NoSums => {
                has_mark |= matches!(Comment::parse(line.text()), Some(Comment::Mark(_)));
                packer.add_other(line.raw, line.terminated)?
            }
        }
        Ok(true)
    })?;
    // The text cannot show a failed read, or a line that was too long to be kept.
    if let Some(reason) = report.incomplete_reason().filter(|_| !has_mark) {
        packer.add_other(format!("{}: {reason}", mark::PREFIX).as_bytes(), true)?;
    }
    if packer.finish()? {
        report.warn(
            "the file has no index, so questions to it will be slow: the input has comments or damage among its \
             lines, or sums past 64 bits; pass it through dirsum first",
        );
    }
    Ok(())
}
