//! Summing on many nodes: what `dirflame-shard` leaves in a run's folder, and how `dirflame-scan` reads that.
//!
//! | file | content |
//! |---|---|
//! | `options` | the options of gpfs-list2dir, each ending in NUL |
//! | `head` | comments that go before the records of each batch |
//! | `DIGEST.dirs` | the sums of one batch: a *shard* |
//! | `DIGEST.facts` | its count of records, its notes and its findings |
//!
//! DIGEST is that of the batch's content, so a retry replaces the first attempt, on whichever node it runs.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use siphasher::sip128::{Hasher128, SipHasher13};
use tempfile::NamedTempFile;

use super::process::{ProcessEnding, find_program, pipe, program};
use super::words::parse_summing;
use super::{OrCannot, entries_of, failed, for_each_block, shown};
use crate::cli::{Error, Output, Report, Result, mark};
use crate::files::{Action, FileQuery};
use crate::gpfs::{ListScan, SummingOptions};
use crate::text::digits;

const OPTIONS: &str = "options";
const HEAD: &str = "head";
const RECORDS: &str = "# records: ";
const NOTE: &str = "# note: ";

pub(super) fn write_job(run: &Path, words: &[OsString], head: &[u8]) -> Result<()> {
    let text = Vec::from_iter(words.iter().flat_map(|word| [word.as_bytes(), b"\0"])).concat();
    fs::write(run.join(HEAD), head)
        .and_then(|()| fs::write(run.join(OPTIONS), text))
        .or_cannot("write in", run)
}

fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

/// Fails unless this node can sum a batch.
pub fn test() -> Result<()> {
    find_program("dirsum").map(drop).or_else(|_| failed(format!("dirsum is missing on {}", host())))
}

/// Counts the lines of a file, for as long as `visit` gives true for its blocks.
pub(super) fn count_lines(file: &Path, mut visit: impl FnMut(&[u8]) -> bool) -> Result<u64> {
    let mut count = 0;
    let take = |block: &[u8]| {
        count += memchr::memchr_iter(b'\n', block).count() as u64;
        visit(block)
    };
    File::open(file).and_then(|file| for_each_block(file, take)).or_cannot("read", file)?;
    Ok(count)
}

/// Sums one batch into its shard.
pub fn sum(batch: &Path, run: &Path, report: &Report) -> Result<()> {
    let Ok(options) = fs::read(run.join(OPTIONS)) else {
        return failed(format!(
            "{} is not the folder of a running dirflame-scan, as {} sees it",
            shown(run),
            host()
        ));
    };
    let mut digest = SipHasher13::new();
    let records = count_lines(batch, |block| {
        digest.write(block);
        true
    })?;
    let shard = run.join(format!("{:032x}.dirs", digest.finish128().as_u128()));
    let draft = || NamedTempFile::new_in(run).or_cannot("write in", run);

    // Until the sums are ready, the shard holds only the mark, so a batch that is killed leaves the mark behind.
    // The shard of an earlier attempt stays.
    let mut placeholder = draft()?;
    writeln!(placeholder, "{}: a batch failed", mark::PREFIX).or_cannot("write in", run)?;
    match placeholder.persist_noclobber(&shard) {
        Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => {}
        outcome => _ = outcome.or_cannot("write in", run)?,
    }

    let (sums, facts) = (draft()?, draft()?);
    // A note may be true of this batch alone. Warnings and errors go to mmapplypolicy's log.
    report.hold_notes();
    if batch.metadata().or_cannot("read", batch)?.len() > 0 {
        let words =
            options.split_inclusive(|&byte| byte == 0).map(|word| OsStr::from_bytes(&word[..word.len() - 1]));
        let options = parse_summing(&Vec::from_iter(words.map(OsString::from)), report)?;
        let headed = with_head(batch, run).or_cannot("write in", run)?;
        let batch = headed.as_ref().map_or(batch, NamedTempFile::path);
        write_sums(batch, options, sums.reopen().or_cannot("write in", run)?, facts.path(), report)?;
    }
    let notes = String::from_iter(report.take_notes().iter().map(|note| format!("{NOTE}{note}\n")));
    let appended = File::options().append(true).open(facts.path());
    appended.and_then(|mut file| writeln!(file, "{notes}{RECORDS}{records}")).or_cannot("write in", run)?;
    facts
        .persist(shard.with_extension("facts"))
        .and_then(|_| sums.persist(&shard))
        .or_cannot("write in", run)?;
    Ok(())
}

/// A copy of the batch after the run's head, unless that is empty.
fn with_head(batch: &Path, run: &Path) -> io::Result<Option<NamedTempFile>> {
    let head = fs::read(run.join(HEAD))?;
    if head.is_empty() {
        return Ok(None);
    }
    let mut copy = NamedTempFile::new_in(run)?;
    copy.write_all(&head)?;
    io::copy(&mut File::open(batch)?, &mut copy).map(|_| Some(copy))
}

fn write_sums(
    batch: &Path,
    options: SummingOptions,
    shard: File,
    facts: &Path,
    report: &Report,
) -> Result<()> {
    let mut query = FileQuery::new(options.selection, Action::Sum(options.sums), report)?;
    query.findings_file = Some(facts.into());
    let (reader, writer) = pipe()?;
    let started =
        program("dirsum")?.arg("-T").arg(facts.with_file_name("")).stdin(reader).stdout(shard).spawn();
    let mut dirsum = started.or_cannot("start", "dirsum".as_ref())?;
    let mut out = Output::to_file(OwnedFd::from(writer).into());
    let outcome = ListScan::run(vec![batch.into()], &options.list, &query, report, &mut out).and_then(|()| {
        out.carry_mark();
        out.finish(report.incomplete_reason().as_deref())
    });
    drop(out);
    // An incomplete shard says what it lacks. After anything worse, it may be cut anywhere.
    let has_summed = dirsum.wait().is_ok_and(|status| ProcessEnding::of(status) <= ProcessEnding::Incomplete);
    match outcome {
        Ok(()) if has_summed => Ok(()),
        Ok(()) | Err(Error::Done) => failed(format!("summing {} failed on {}", shown(batch), host())),
        failure => failure,
    }
}

/// All that the batches of a run have left.
#[derive(Default)]
pub(super) struct ShardFolder {
    pub sums: Vec<PathBuf>,
    pub facts: Vec<OsString>,
    pub records: u64,
    /// A note such as "no record has this pool" is true of the scan only if every batch gave it.
    pub common_notes: Vec<String>,
}

impl ShardFolder {
    pub fn gather(run: &Path) -> Result<ShardFolder> {
        let mut shards = ShardFolder::default();
        let (mut batches, mut batches_by_note) = (0, BTreeMap::<String, usize>::new());
        // A copy of an option's file may have any ending.
        let is_digest = |stem: &OsStr| stem.as_bytes().iter().all(u8::is_ascii_hexdigit);
        for file in entries_of(run)?.into_iter().filter(|file| file.file_stem().is_some_and(is_digest)) {
            if file.extension() == Some("dirs".as_ref()) {
                shards.sums.push(file);
                continue;
            }
            for line in ByteSlice::lines(&fs::read(&file).or_cannot("read", &file)?[..]) {
                if let Some(records) = line.strip_prefix(RECORDS.as_bytes()).and_then(digits::parse) {
                    shards.records += records;
                    batches += usize::from(records > 0);
                } else if let Some(note) = line.strip_prefix(NOTE.as_bytes()) {
                    *batches_by_note.entry(note.to_str_lossy().into()).or_default() += 1;
                }
            }
            shards.facts.push(file.into());
        }
        shards
            .common_notes
            .extend(batches_by_note.into_iter().filter(|note| note.1 >= batches).map(|note| note.0));
        Ok(shards)
    }
}
