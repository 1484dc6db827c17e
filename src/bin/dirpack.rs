//! Sorted dirs → the same text in zstd, with an index.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::tags;
use dirflame::export::packed::pack_text;
use dirflame::export::split::ScanSplit;
use dirflame::io::threads;
use dirflame::pack::{DEFAULT_FRAME_SIZE, Packer, container};
use dirflame::{cli, sniff};

static TOOL: Tool = Tool {
    name: "dirpack",
    usage: "\
Usage: dirpack [OPTION]... [FILE] > scan.dirs.zst
   or: dirpack --split TAG -o DIR [--chown] [OPTION]... [FILE]
Compress sorted dirs with an index, so that most questions read little of it. zstd -dc gives the text back.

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
        } else if self.hands_over && self.split_tag.as_deref().and_then(tags::recipient_of).is_none() {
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
        let reader = tags::recipient_of(&tag).filter(|_| hands_over);
        return outcome
            .and_then(|()| ScanSplit { tag: &tag, reader, frame_size, threads }.run(files, &folder, report));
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
    outcome?;
    pack_text(options.files, Packer::new(options.frame_size, options.threads, out), true, report)
}
