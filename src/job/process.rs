//! The programs that a job starts, and how they end when it does.
//!
//! A signal only sets a flag. The next wait then fails, and on the way out each [`ProcessStep`] stops its programs
//! before the folders in which they work are removed.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, c_int};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::{OrCannot, failed};
use crate::cli::{Error, Result, describe};
use crate::gpfs::policy::is_program;
use crate::io::threads;

const STOPPING_SIGNALS: [c_int; 9] =
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
const STORAGE_SCALE_PROGRAMS: &str = "/usr/lpp/mmfs/bin";
/// mmapplypolicy gets this long to stop its workers, which may still write in the run's folder.
pub const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(5);

/// Where a program is. Ours lie side by side, and cron's PATH may lack both them and mmapplypolicy.
pub fn find_program(name: &str) -> Result<PathBuf> {
    let own_folder = std::env::current_exe().ok().and_then(|own| Some(own.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = own_folder.into_iter().chain(std::env::split_paths(&path));
    let found = folders
        .chain([STORAGE_SCALE_PROGRAMS.into()])
        .map(|folder| folder.join(name))
        .find(|file| is_program(file));
    found.ok_or_else(|| Error::Failed(format!("{name} is not on PATH")))
}

/// A program that reads nothing until it is told otherwise.
pub fn program(name: &str) -> Result<Command> {
    let mut command = Command::new(find_program(name)?);
    command.stdin(Stdio::null());
    Ok(command)
}

pub fn pipe() -> Result<(io::PipeReader, io::PipeWriter)> {
    io::pipe().or_else(|error| failed(format!("cannot make a pipe: {}", describe(&error))))
}

/// The request to stop, once a signal has made it.
pub struct Stop(Arc<AtomicUsize>);

impl Stop {
    pub fn on_signals() -> Result<Stop> {
        let signal_number = Arc::<AtomicUsize>::default();
        // What the parent ignores, as nohup does, stays ignored. Rust and systemd ignore SIGPIPE unasked.
        for signal in STOPPING_SIGNALS
            .into_iter()
            .filter(|&signal| signal == SIGPIPE || !crate::cli::is_ignored(signal))
        {
            signal_hook::flag::register_usize(signal, signal_number.clone(), signal as usize)
                .or_else(|error| failed(format!("cannot catch signals: {}", describe(&error))))?;
        }
        Ok(Stop(signal_number))
    }

    pub fn signal(&self) -> Option<c_int> {
        Some(self.0.load(SeqCst) as c_int).filter(|&signal| signal != 0)
    }

    pub fn check(&self) -> Result<()> {
        let Some(signal) = self.signal() else { return Ok(()) };
        failed(format!("stopped by {}", signal_hook::low_level::signal_name(signal).unwrap_or("a signal")))
    }

    /// The first write to stdout may be hours away, and only that would show that the next stage has gone.
    fn look_for_reader(&self) {
        let mut stdout = [PollFd::from_borrowed_fd(rustix::stdio::stdout(), PollFlags::empty())];
        if poll(&mut stdout, Some(&Timespec::default())).is_ok() && stdout[0].revents() == PollFlags::ERR {
            self.0.store(SIGPIPE as usize, SeqCst);
        }
    }
}

/// How a program has ended, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProcessEnding {
    Whole,
    Incomplete,
    Failed,
    /// Its output may stop in the middle of a line, and has no mark.
    Killed,
}

impl ProcessEnding {
    pub fn of(status: std::process::ExitStatus) -> ProcessEnding {
        match status.code() {
            Some(0) => ProcessEnding::Whole,
            Some(1) => ProcessEnding::Incomplete,
            Some(2) => ProcessEnding::Failed,
            _ => ProcessEnding::Killed,
        }
    }
}

/// Programs that run together, and the threads that serve their pipes. They form one process group, so that all
/// that they have started can be stopped.
pub struct ProcessStep<'s> {
    stop: &'s Stop,
    /// Whether a reader of our stdout that leaves stops the job.
    pub needs_reader: bool,
    pub patience: Duration,
    children: Vec<Child>,
    threads: Vec<JoinHandle<Result<()>>>,
}

impl<'s> ProcessStep<'s> {
    pub fn new(stop: &'s Stop) -> Self {
        ProcessStep {
            stop,
            needs_reader: false,
            patience: PATIENCE,
            children: Vec::new(),
            threads: Vec::new(),
        }
    }

    /// It takes the command, because that holds the ends of pipes open.
    pub fn start(&mut self, mut command: Command) -> Result<()> {
        self.stop.check()?;
        let prepare = || {
            // Although it is not in the foreground, using the terminal must not suspend it.
            let actions =
                [(libc::SIGTTIN, libc::SIG_IGN), (libc::SIGTTOU, libc::SIG_IGN), (SIGTERM, libc::SIG_DFL)];
            // SAFETY: the calls install no handler.
            actions.into_iter().for_each(|(signal, action)| _ = unsafe { libc::signal(signal, action) });
            // So it ends even if we are killed.
            Ok(process::set_parent_process_death_signal(Some(Signal::TERM))?)
        };
        // SAFETY: `prepare` makes only system calls, which are allowed between fork and exec.
        unsafe { command.pre_exec(prepare) };
        command.process_group(self.children.first().map_or(0, |leader| leader.id() as i32));
        self.children.push(command.spawn().or_cannot("start", command.get_program().as_ref())?);
        Ok(())
    }

    /// Runs `task` beside the programs. It must end when they have.
    pub fn serve(&mut self, task: impl FnOnce() -> Result<()> + Send + 'static) {
        self.threads.push(threads::spawn(|| {
            // A write to a stage that has died must only fail, and not stop the job.
            // SAFETY: the set is filled before it is used, and the mask is this thread's own.
            unsafe {
                let mut signals: libc::sigset_t = std::mem::zeroed();
                libc::sigaddset(&mut signals, SIGPIPE);
                libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
            }
            task()
        }));
    }

    /// Starts the last program, waits for all, and tells how the worst has ended.
    pub fn run(mut self, command: Command) -> Result<ProcessEnding> {
        self.start(command)?;
        Ok(self.finish()?.into_iter().fold(ProcessEnding::Whole, Ord::max))
    }

    /// Waits for all, and tells how each has ended, in the order in which they were started.
    pub fn finish(mut self) -> Result<Vec<ProcessEnding>> {
        let mut pause = PAUSE / 5;
        let endings = loop {
            self.stop.check()?;
            let ending = |child: &mut Child| {
                child.try_wait().map_or(Some(ProcessEnding::Killed), |it| it.map(ProcessEnding::of))
            };
            let endings = Option::<Vec<_>>::from_iter(self.children.iter_mut().map(ending));
            if let Some(endings) = endings.filter(|_| self.threads.iter().all(JoinHandle::is_finished)) {
                break endings;
            }
            if self.needs_reader {
                self.stop.look_for_reader();
            }
            thread::sleep(pause);
            pause = (pause + pause / 8).min(20 * PAUSE);
        };
        self.children.clear();
        self.threads.drain(..).try_for_each(|thread| thread.join().expect("a panic ends the process"))?;
        Ok(endings)
    }
}

impl Drop for ProcessStep<'_> {
    fn drop(&mut self) {
        let Some(group) = self.children.first().map(Pid::from_child) else { return };
        // Orphans then come to us. In a container, nobody else may ever collect them.
        let _ = process::set_child_subreaper(Some(process::getpid()));
        let _ = process::kill_process_group(group, Signal::TERM);
        let start = Instant::now();
        while start.elapsed() < self.patience {
            while let Ok(Some(_)) = process::waitpgid(group, WaitOptions::NOHANG) {}
            if process::test_kill_process_group(group).is_err()
                && self.threads.iter().all(JoinHandle::is_finished)
            {
                return;
            }
            thread::sleep(PAUSE);
        }
        let _ = process::kill_process_group(group, Signal::KILL);
    }
}
