//! Dirs → dirs without names.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::process::ExitCode;

use dirflame::dirs::anonymise::Anonymiser;
use dirflame::dirs::{self, Builder, Reader};
use dirflame::filter::escape::printable;
use dirflame::filter::{self, Args, Error, Output, Report, Result, Tool, describe, sniff};

static TOOL: Tool = Tool {
    name: "diranon",
    usage: "\
Usage: diranon [OPTION]... [FILE]...
Replace every name and group key in dirs by a short keyed hash. Sizes and shape still show.

      --key-file FILE    a secret that keeps names stable between scans (default: a random one);
                         make one with: head -c 32 /dev/urandom > FILE
      --keep-depth N     leave the names down to depth N readable; / has depth 0
      --keep-keys        leave group keys readable
      --under DIR        keep only this subtree, under any group key; repeatable",
    example: "diranon --keep-depth 2 scan.dirs | dir2folded | folded2svg --countname kbytes > shared.svg",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: dirs::MEMORY_ADVICE,
};

const ADVISED_SECRET_BYTES: usize = 16;
const MOST_SECRET_BYTES: u64 = 1 << 20;

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut reader = Reader::new(report);
    let (mut key_file, mut keep_depth, mut keep_keys) = (None, 0, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--key-file" => key_file = Some(args.value()?),
            "--keep-depth" => keep_depth = args.whole_number()?,
            "--keep-keys" => keep_keys = true,
            "--under" => reader.keep_under(&args.bytes()?)?,
            _ => return Err(args.unknown()),
        }
    }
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
    reader.read(args.files(), |batch| {
        batch.iter_mut().for_each(|entry| entry.path = anonymiser.hide(&entry.path).into());
        builder.add(batch, |sums| *sums)
    })?;
    reader.finish()?;
    builder.finish()?.write(out)?;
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
