//! Runs mmapplypolicy with a policy that only lists, and checks its log.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, PipeReader, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::sums::ListSource;
use super::{Job, file_system_type};
use crate::cli::{Result, mark};
use crate::dirs::scan_line::{SCOPE, ScanLine};
use crate::gpfs::policy;
use crate::gpfs::transcript::check_log;
use crate::io::Input;
use crate::job::process::{ProcessEnding, ProcessStep, find_program, pipe, program};
use crate::job::shard::{self, ShardFolder};
use crate::job::words::parse_summing;
use crate::job::{OrCannot, failed, for_each_block, shown};

/// The file systems that other nodes can see too.
const SHARED_TYPES: [&str; 8] = ["gpfs", "nfs", "nfs4", "lustre", "beegfs", "fhgfs", "ceph", "panfs"];
/// mmapplypolicy's own batches of 100 records would make millions of shards in one folder.
const RECORDS_PER_BATCH: &str = "1000000";

/// What a run of mmapplypolicy has left to be checked.
struct Log {
    file: PathBuf,
    has_failed: bool,
}

impl Job<'_> {
    /// Has mmapplypolicy write one list.
    pub(super) fn list_by_policy(&self, run: &Path) -> Result<ListSource> {
        let mut args = vec!["-I".into(), "defer".into(), "-f".into(), run.join("scan").into()];
        let is_shared = SHARED_TYPES.map(str::as_bytes).contains(&&file_system_type(run)[..]);
        let work_folders = self.work_folder_args(run);
        match self.options.scan_option("-N") {
            Some(nodes) if !is_shared && nodes != "localhost" => {
                if !work_folders.is_empty() {
                    self.report.note(format_args!(
                        "the nodes of -N cannot see {}, so mmapplypolicy's work files go to its default folders; \
                         -s and -g name others",
                        shown(run.parent().unwrap_or(run))
                    ));
                }
            }
            // A cluster may have helper nodes by default, and they could not see the work files.
            None if !is_shared => {
                args.extend(["-N".into(), "localhost".into()].into_iter().chain(work_folders))
            }
            _ => args.extend(work_folders),
        }
        let log = self.apply(None, args, run)?;
        let list = run.join("scan.list.dirflame");
        if !list.metadata().is_ok_and(|list| list.len() > 0) {
            return self.fail_without_records("mmapplypolicy wrote no list", &log);
        }
        let records = shard::count_lines(&list, |_| self.stop.signal().is_none())?;
        self.stop.check()?;
        self.check(&log, records)?;
        Ok(ListSource::Files {
            head: [self.mark(), self.scope_line()].concat(),
            files: vec![list],
            are_shards: false,
        })
    }

    /// Has each node sum its own batches.
    pub(super) fn sum_on_nodes(&self, run: &Path) -> Result<ListSource> {
        let exec = std::path::absolute(find_program("dirflame-shard")?).or_cannot("find", run)?;
        // mmapplypolicy starts an EXEC program through a shell.
        for path in [run, &exec] {
            if !shown(path).bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._+-".contains(&byte)) {
                return failed(format!(
                    "a policy cannot pass on {}; use letters, digits and ._+-",
                    shown(path)
                ));
            }
        }
        shard::write_job(run, &self.options.list_args.for_sums(), &self.scope_line())?;
        let mut args = vec!["-I".into(), "yes".into()];
        if self.options.scan_option("-B").is_none() {
            args.extend(["-B".into(), RECORDS_PER_BATCH.into()]);
        }
        args.extend(self.work_folder_args(run));
        let log = self.apply(Some(exec.as_ref()), args, run)?;
        let shards = ShardFolder::gather(run)?;
        if shards.sums.is_empty() {
            return self.fail_without_records("no batch was summed", &log);
        }
        shards.common_notes.iter().for_each(|note| self.report.note(note));
        self.check(&log, shards.records)?;
        // Only all batches together show that a path matches nothing, or that the nodes disagree on a user's name.
        if !shards.facts.is_empty() {
            let query = self.options.list_args.query(self.report)?;
            query.check_findings(Input::open(shards.facts, self.report)?, self.report)?;
        }
        Ok(ListSource::Files { head: self.mark(), files: shards.sums, are_shards: true })
    }

    /// By default mmapplypolicy sorts in /tmp, which is too small for a large scan.
    fn work_folder_args(&self, run: &Path) -> Vec<OsString> {
        let missing = ["-s", "-g"].into_iter().filter(|flag| self.options.scan_option(flag).is_none());
        missing.flat_map(|flag| [flag.into(), run.into()]).collect()
    }

    /// The comment which says that the scan stopped at places that no record shows, if it did.
    fn scope_line(&self) -> Vec<u8> {
        let given = |flag| Some(format!("{flag} {}", self.options.scan_option(flag)?));
        let flags = [given("--scope").filter(|flag| flag != "--scope filesystem"), given("--maxdepth")];
        let (mut line, mut text) = (ScanLine::default(), Vec::new());
        line.record_options(SCOPE, &Vec::from_iter(flags.into_iter().flatten().map(String::into_bytes)));
        line.push_to(&mut text);
        text
    }

    fn apply(&self, exec: Option<&OsStr>, args: Vec<OsString>, run: &Path) -> Result<Log> {
        let (policy_file, log_file) = (run.join("policy"), run.join("log"));
        fs::write(&policy_file, policy::text(exec, Some(run.as_ref()), self.report)?)
            .or_cannot("write in", run)?;
        let log = File::create(&log_file).or_cannot("write in", run)?;
        // Which stream the errors take is unknown, so the log has both.
        let (reader, writer) = pipe()?;
        let mut command = program("mmapplypolicy")?;
        command.args(&self.options.scan_args).arg("-P").arg(policy_file).args(args);
        command.stdout(writer.try_clone().or_cannot("write in", run)?).stderr(writer);

        let mut step = ProcessStep::new(self.stop);
        step.needs_reader = self.options.saved_name.is_none();
        step.start(command)?;
        let (is_shown, path) = (self.options.shows_log, log_file.clone());
        step.serve(move || copy_log(reader, log, is_shown).or_cannot("write", &path));
        Ok(Log { file: log_file, has_failed: step.finish()? != [ProcessEnding::Whole] })
    }

    /// Makes the result incomplete unless the log shows that these records are all.
    fn check(&self, log: &Log, records: u64) -> Result<()> {
        if log.has_failed {
            self.report.incomplete("mmapplypolicy failed", "mmapplypolicy failed");
        }
        let allowed = parse_summing(&self.options.list_args.for_sums(), self.report)?.list.log;
        check_log(Input::open(vec![log.file.clone().into()], self.report)?, records, allowed, self.report)
    }

    fn mark(&self) -> Vec<u8> {
        let line = |reason| format!("{}: {reason}\n", mark::PREFIX).into_bytes();
        self.report.incomplete_reason().map(line).unwrap_or_default()
    }

    fn fail_without_records(&self, what: &str, log: &Log) -> Result<ListSource> {
        if !self.options.shows_log {
            // The run has failed already.
            let _ = File::open(&log.file).and_then(|mut file| io::copy(&mut file, &mut io::stderr()));
        }
        failed(format!("{what}; see mmapplypolicy's messages above"))
    }
}

/// Reads to the end whatever happens, since mmapplypolicy must not die halfway for want of a reader.
fn copy_log(messages: PipeReader, mut file: File, is_shown: bool) -> io::Result<()> {
    let mut outcome = Ok(());
    for_each_block(messages, |text| {
        if is_shown {
            let _ = io::stderr().write_all(text);
        }
        // Progress messages end in CR, and hours of them would make one line too long to read.
        if outcome.is_ok() {
            outcome = file.write_all(&text.replace("\r", "\n"));
        }
        true
    })?;
    outcome
}
