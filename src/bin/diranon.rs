//! Dirs → dirs without names.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool, describe};
use dirflame::dirs::SumsLine;
use dirflame::dirs::anonymise::Anonymiser;
use dirflame::export::packed::write_sorted;
use dirflame::scan::{Reader, only_lines};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use dirflame::text::escape::printable;
use dirflame::{cli, dirs, read_options_help, sniff};

static TOOL: Tool = Tool {
    name: "diranon",
    usage: concat!(
        "\
Usage: diranon [OPTION]... [FILE]...
Replace every name, group key and personal tag in dirs by a short keyed hash.
Sizes, ages and the shape of the tree still show.

      --key-file FILE    a secret that keeps names stable between scans (default: a random one);
                         make one with: head -c 32 /dev/urandom > FILE
      --keep-depth N     leave the names down to depth N readable; / has depth 0
      --keep-keys        leave group keys readable
      --tag TAG[,TAG]    keep only these tags; none writes format 1",
        read_options_help!()
    ),
    example: "diranon --keep-depth 2 scan.dirs | dir2folded | folded2svg --countname kbytes > shared.svg",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: dirs::MEMORY_ADVICE,
};

const ADVISED_SECRET_BYTES: usize = 16;
const MOST_SECRET_BYTES: u64 = 1 << 20;

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

struct Options {
    read: ReadOptions,
    key_file: Option<OsString>,
    keep_depth: usize,
    keep_keys: bool,
}

fn parse_options(args: &mut Args) -> Result<Options> {
    let read = ReadOptions::keeping(KeptTags::AsChosen);
    let mut options = Options { read, key_file: None, keep_depth: 0, keep_keys: false };
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--key-file" => options.key_file = Some(args.value()?),
            "--keep-depth" => options.keep_depth = args.whole_number()?,
            "--keep-keys" => options.keep_keys = true,
            _ => options.read.take_flag(&flag, args)?,
        }
    }
    Ok(options)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let Options { read, key_file, keep_depth, keep_keys } = parse_options(args)?;
    let secret = match key_file {
        Some(file) => read_secret(&file, MOST_SECRET_BYTES)?,
        None => read_secret("/dev/urandom".as_ref(), ADVISED_SECRET_BYTES as u64)?,
    };
    if secret.len() < ADVISED_SECRET_BYTES {
        report.warn("the key is shorter than 16 bytes; whoever guesses it can test names against the output");
    }

    // The lines are sorted anew: their old order would tell how the real names compare.
    let mut anonymiser = Anonymiser::new(&secret, keep_depth, keep_keys);
    let mut builder = Builder::new(report);
    let take = only_lines(|lines| {
        let hidden: Vec<_> =
            lines.iter().map(|line| (line.sums, anonymiser.hide(line.path, line.tags))).collect();
        builder.add(
            hidden.iter().map(|(sums, (path, tags))| SumsLine { sums: *sums, path, tags }),
            &dirs::widened,
        )
    });
    let mut summary = Reader::new(&read, report).writing_to(out).read_lines(args.files(), take)?;
    anonymiser.hide_scan_lines(&mut summary.scan_lines);
    anonymiser.hide_moves(&mut summary.moves);
    write_sorted(&builder.finish()?, &summary, read.threads, out)?;
    report.withhold_reasons();
    Ok(())
}

fn read_secret(file: &OsStr, most: u64) -> Result<Vec<u8>> {
    let failure = |why: &str| Error::Failed(format!("{}: {why}", printable(file.as_encoded_bytes())));
    let mut secret = Vec::new();
    File::open(file)
        .and_then(|file| file.take(most).read_to_end(&mut secret))
        .map_err(|error| failure(&describe(&error)))?;
    if secret.is_empty() {
        return Err(failure("the key file is empty; fill it with: head -c 32 /dev/urandom"));
    }
    Ok(secret)
}
