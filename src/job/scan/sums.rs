//! Runs the filters that turn a list into all that the user has asked for, in one pass over it.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::Job;
use super::drafts::{KeptList, SavedScan};
use crate::cli::{Output, Result, widen_pipe};
use crate::job::process::{ProcessEnding, ProcessStep, Stage, pipe, program};
use crate::job::{OrCannot, failed, shown};

/// What the sums are made of. A `head` holds comments. It comes first, lest it complete a record that was cut short.
pub enum ListSource {
    Walk(Command),
    List { head: Vec<u8>, file: PathBuf },
    Shards { head: Vec<u8>, files: Vec<PathBuf> },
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
        step.needs_reader = saved.is_none() && matches!(source, ListSource::Walk(_));
        let mut sum_stages = Vec::new();
        let dirs = match &saved {
            Some(saved) => {
                start(&mut step, self.filter("dirpack")?, saved.scan.handle()?, &mut sum_stages)?.into()
            }
            None => Stdio::inherit(),
        };
        let mut readers = vec![match source {
            ListSource::Shards { .. } => start(&mut step, self.filter("dirsum")?, dirs, &mut sum_stages)?,
            _ => self.start_summing(&mut step, dirs, &mut sum_stages)?,
        }];
        let (mut parquet_stages, mut keeping_stages, mut source_stages) =
            (Vec::new(), Vec::new(), Vec::new());
        if let Some(draft) = saved.as_ref().and_then(|saved| saved.list.as_ref()) {
            // gpfs-list2dir gives the notes.
            let mut writer = self.filter("gpfs-list2files")?;
            writer.args(["-q", "--format", "parquet"]).args(self.options.list_args.for_files());
            readers.push(start(&mut step, writer, draft.handle()?, &mut parquet_stages)?);
        }
        if let Some(kept) = &kept_list {
            readers.push(start(
                &mut step,
                program(kept.compressor)?,
                kept.draft.handle()?,
                &mut keeping_stages,
            )?);
        }
        source_stages.extend(feed(&mut step, source, readers)?);

        let endings = step.finish()?;
        let worst = |stages: &[Stage]| {
            stages.iter().map(|&stage| endings[stage]).max().unwrap_or(ProcessEnding::Whole)
        };
        let sums = worst(&sum_stages).max(worst(&source_stages));
        // Each result is kept even if another has failed, so that the scan is not lost.
        let keeping =
            kept_list.filter(|_| worst(&source_stages) <= ProcessEnding::Incomplete).map_or(Ok(()), |kept| {
                if worst(&keeping_stages) != ProcessEnding::Whole {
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
        saved.map_or(Ok(()), |saved| saved.publish(sums, worst(&parquet_stages), self.report))?;
        keeping.map(|()| sums.max(worst(&parquet_stages)))
    }

    /// Starts what turns a list into sorted dirs, and gives the pipe for the list.
    fn start_summing(
        &self,
        step: &mut ProcessStep,
        dirs: Stdio,
        stages: &mut Vec<Stage>,
    ) -> Result<PipeWriter> {
        let unsorted = start(step, self.filter("dirsum")?, dirs, stages)?;
        let mut list2dir = self.filter("gpfs-list2dir")?;
        list2dir.args(self.options.list_args.for_sums());
        start(step, list2dir, unsorted, stages)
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

/// Starts a filter, adds it to `stages`, and gives the pipe to its input.
fn start(
    step: &mut ProcessStep,
    mut filter: Command,
    output: impl Into<Stdio>,
    stages: &mut Vec<Stage>,
) -> Result<PipeWriter> {
    let (reader, writer) = pipe()?;
    widen_pipe(&writer);
    filter.stdin(reader).stdout(output);
    stages.push(step.start(filter)?);
    Ok(writer)
}

/// Has every reader get all of the source, and gives the stage that makes it, if there is one.
fn feed(step: &mut ProcessStep, source: ListSource, mut readers: Vec<PipeWriter>) -> Result<Option<Stage>> {
    let (head, files) = match source {
        ListSource::Walk(mut dirwalk) => {
            if readers.len() == 1 {
                dirwalk.stdout(readers.remove(0));
            } else {
                let (list, writer) = pipe()?;
                dirwalk.stdout(writer);
                step.serve(move || tee(list, &mut readers).or_cannot("read", "the walk".as_ref()));
            }
            return step.start(dirwalk).map(Some);
        }
        ListSource::List { head, file } => (head, vec![file]),
        ListSource::Shards { head, files } => (head, files),
    };
    step.serve(move || {
        tee(&head[..], &mut readers).expect("reading from memory cannot fail");
        files.iter().try_for_each(|path| {
            File::open(path).and_then(|file| tee(file, &mut readers)).or_cannot("read", path)
        })
    });
    Ok(None)
}

/// A reader that fails is dropped, and the others still get all. Its exit status tells of that.
fn tee(mut source: impl Read, readers: &mut Vec<PipeWriter>) -> io::Result<()> {
    let mut block = vec![0; 256 << 10];
    while !readers.is_empty() {
        match source.read(&mut block)? {
            0 => break,
            length => readers.retain_mut(|reader| reader.write_all(&block[..length]).is_ok()),
        }
    }
    Ok(())
}
