//! Runs the filters that turn a list into all that the user has asked for, in one pass over it.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::Job;
use super::drafts::{KeptList, SavedScan};
use crate::cli::{Output, Result, widen_pipe};
use crate::job::process::{ProcessEnding, ProcessStep, pipe, program};
use crate::job::{OrCannot, failed, for_each_block, shown};

/// What the sums are made of. A `head` holds comments. It comes first, lest it complete a record that was cut short.
pub enum ListSource {
    Walk(Command),
    Files { head: Vec<u8>, files: Vec<PathBuf>, are_shards: bool },
}

impl Job<'_> {
    /// Writes the sums, to stdout or into `saved`, and the lists. It gives a whole or an incomplete ending.
    pub(super) fn write_results(
        &self,
        source: ListSource,
        kept_list: Option<KeptList>,
        saved: Option<SavedScan>,
        out: &mut Output,
    ) -> Result<ProcessEnding> {
        let mut step = ProcessStep::new(self.stop);
        let is_walk = matches!(source, ListSource::Walk(_));
        step.needs_reader = saved.is_none() && is_walk;
        let dirs = match &saved {
            Some(saved) => start(&mut step, self.filter("dirpack")?, saved.scan.handle()?)?.into(),
            None => Stdio::inherit(),
        };
        let mut to_sums = start(&mut step, self.filter("dirsum")?, dirs)?;
        if !matches!(source, ListSource::Files { are_shards: true, .. }) {
            let mut list2dir = self.filter("gpfs-list2dir")?;
            list2dir.args(self.options.list_args.for_sums());
            to_sums = start(&mut step, list2dir, to_sums)?;
        }
        let (mut readers, parquet_draft) =
            (vec![to_sums], saved.as_ref().and_then(|saved| saved.list.as_ref()));
        if let Some(draft) = parquet_draft {
            // gpfs-list2dir gives the notes.
            let mut writer = self.filter("gpfs-list2files")?;
            writer.args(["-q", "--format", "parquet"]).args(self.options.list_args.for_files());
            readers.push(start(&mut step, writer, draft.handle()?)?);
        }
        if let Some(kept) = &kept_list {
            readers.push(start(&mut step, program(kept.compressor)?, kept.draft.handle()?)?);
        }
        feed(&mut step, source, readers)?;

        let mut endings = step.finish()?;
        let [walk, compressor, parquet] = [is_walk, kept_list.is_some(), parquet_draft.is_some()]
            .map(|was_started| endings.pop_if(|_| was_started).unwrap_or(ProcessEnding::Whole));
        let sums = endings.into_iter().fold(walk, Ord::max);
        // Each result is kept even if another has failed, so that the scan is not lost.
        let keeping = kept_list.filter(|_| walk <= ProcessEnding::Incomplete).map_or(Ok(()), |kept| {
            if compressor != ProcessEnding::Whole {
                return failed(format!(
                    "cannot save the list as {}, since {} failed",
                    shown(&kept.file),
                    kept.compressor
                ));
            }
            kept.publish()
        });
        if sums == ProcessEnding::Killed && saved.is_none() {
            out.end_line().and_then(|()| out.flush())?;
        }
        if sums >= ProcessEnding::Failed {
            return failed(if sums == ProcessEnding::Killed {
                "a stage of the scan was killed"
            } else {
                "the scan failed"
            });
        }
        saved.map_or(Ok(()), |saved| saved.publish(sums, parquet, self.report))?;
        keeping.map(|()| sums.max(parquet))
    }

    /// One of our tools. It spills in the work folder, since /tmp on a server is small.
    fn filter(&self, name: &str) -> Result<Command> {
        let mut command = program(name)?;
        command
            .envs(self.work_folder.map(|folder| ("TMPDIR", folder)))
            .args(self.report.is_quiet().then_some("-q"));
        Ok(command)
    }
}

/// Starts a filter, and gives the pipe to its input.
fn start(step: &mut ProcessStep, mut filter: Command, output: impl Into<Stdio>) -> Result<PipeWriter> {
    let (reader, writer) = pipe()?;
    widen_pipe(&writer);
    filter.stdin(reader).stdout(output);
    step.start(filter)?;
    Ok(writer)
}

/// Has every reader get all of the source.
fn feed(step: &mut ProcessStep, source: ListSource, mut readers: Vec<PipeWriter>) -> Result<()> {
    let (head, files) = match source {
        ListSource::Walk(mut dirwalk) => {
            if readers.len() == 1 {
                dirwalk.stdout(readers.remove(0));
            } else {
                let (list, writer) = pipe()?;
                dirwalk.stdout(writer);
                step.serve(move || tee(list, &mut readers).or_cannot("read", "the walk".as_ref()));
            }
            return step.start(dirwalk);
        }
        ListSource::Files { head, files, .. } => (head, files),
    };
    step.serve(move || {
        tee(&head[..], &mut readers).expect("reading from memory cannot fail");
        files.iter().try_for_each(|path| {
            File::open(path).and_then(|file| tee(file, &mut readers)).or_cannot("read", path)
        })
    });
    Ok(())
}

/// A reader that fails is dropped, and the others still get all. Its exit status tells of that.
fn tee(source: impl Read, readers: &mut Vec<PipeWriter>) -> io::Result<()> {
    for_each_block(source, |block| {
        readers.retain_mut(|reader| reader.write_all(block).is_ok());
        !readers.is_empty()
    })
}
