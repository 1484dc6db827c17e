//! Walks directory trees with many threads, and writes a list of all that is in them.
//!
//! The threads take tasks from one `stack`. A `worker` carries out each, and passes its `findings` to the main
//! thread, which alone writes the list and the messages.

mod bounds;
mod descriptors;
mod directory;
mod exclude;
mod findings;
pub mod mounts;
mod stack;
mod status;
mod tops;
mod worker;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::sync::mpsc::sync_channel;
use std::thread;

use bounds::Bounds;
use descriptors::Descriptors;
use exclude::Excluder;
use findings::{Finding, WalkTally, report_repeat};
use mounts::Mounts;
use stack::Stack;
use tops::{Top, WalkTops};
use worker::{Task, WalkWorker};

use crate::cli::{Error, Output, Report, Result};
use crate::gpfs::walk_list;
use crate::select::criteria::InputKind;
use crate::select::paths::Exclusions;
use crate::text::calendar;

/// The threads spend their time waiting for a server or a disk, so the number of cores is no guide.
const DEFAULT_THREADS: usize = 64;
/// Nothing recurses, and `ulimit -v` counts each of the many stacks in full.
const STACK_BYTES: usize = 128 << 10;
/// When the next stage is slow, the threads wait once this many findings are unwritten.
const MOST_WAITING_FINDINGS: usize = 32;

#[derive(Default)]
pub struct Options {
    pub threads: Option<usize>,
    pub stays_on_one_file_system: bool,
    pub enters_snapshots: bool,
    pub exclusions: Exclusions,
}

/// Writes the whole list of the trees at `operands`, from its head to its end.
pub fn write_list(operands: &[OsString], options: &Options, report: &Report, out: &mut Output) -> Result<()> {
    let (start_time, mut tally, mut tops) = (calendar::clock(), WalkTally::default(), WalkTops::default());
    for operand in operands {
        match Top::resolve(operand) {
            Ok(top) if Excluder::new(&options.exclusions).excludes_top(&top) => {}
            Ok(top) => match tops.with_id(top.status.id()) {
                Some(earlier) if earlier.path != top.path => {
                    report_repeat(top.path.as_bytes(), earlier.path.as_bytes(), report)
                }
                _ => tops.add(top),
            },
            Err(error) => tally.add_fault(operand.as_bytes(), &error, report),
        }
    }
    if tops.list().is_empty() {
        return Err(Error::Failed(
            "there is nothing to walk, since every DIR is unreachable or excluded".into(),
        ));
    }
    // The table is read only now, since resolving an operand may have mounted it.
    let bounds = Bounds { options, tops: &tops, mounts: &Mounts::read() };
    let heads = tops.list().iter().map(|top| (top.path.as_bytes(), bounds.lacks_access_times(top)));
    walk_list::push_head(out.buffer(), start_time, heads);
    // A walk that is killed must leave a list that shows it, and not an empty one.
    out.flush()?;

    walk(&bounds, report, &mut |finding| tally.take(finding, report, out))?;
    options.exclusions.report_unmatched(InputKind::List, report);
    tally.summarise(report);
    walk_list::push_end(out.buffer(), tally.records, report.incomplete_reason().as_deref());
    Ok(())
}

fn walk(bounds: &Bounds, report: &Report, take: &mut dyn FnMut(Finding) -> Result<()>) -> Result<()> {
    let wanted = bounds.options.threads.unwrap_or(DEFAULT_THREADS);
    let (descriptors, thread_count) = Descriptors::share_out(wanted);
    if thread_count < wanted {
        report.note(format_args!(
            "ulimit -n allows {thread_count} of {wanted} threads; raise it for more speed"
        ));
    }
    let stack = Stack::new(bounds.tops.list().iter().rev().map(Task::Start).collect());
    let work = &|tell: &mut dyn FnMut(Finding) -> Result<()>| {
        let mut worker = WalkWorker::new(bounds, &descriptors, tell);
        stack.work(|task, next| worker.run(task, next))?;
        worker.pass_on_records()
    };
    if thread_count > 1 {
        thread::scope(|scope| {
            let (sender, findings) = sync_channel(MOST_WAITING_FINDINGS);
            for sender in std::iter::repeat_n(sender, thread_count) {
                // A send fails when the main thread has given up, and that thread has the reason.
                let task = move || work(&mut |finding| sender.send(finding).map_err(|_| Error::Done));
                let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, task);
            }
            findings.into_iter().try_for_each(&mut *take)
        })?;
    }
    // This finds tasks left only if one thread was asked for, or the system allowed no other.
    work(take)
}
