//! What a filter asks of the process: wide pipes, and a clear end when it cannot go on.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Tool, mark};

/// The most that Linux gives an ordinary user by default.
const PIPE_SIZE: usize = 1 << 20;

/// These are for the allocator and the panic hook, which cannot be given arguments.
static TOOL: OnceLock<&Tool> = OnceLock::new();
static WRITES_MARK: AtomicBool = AtomicBool::new(false);
static LAST_ACT: OnceLock<fn()> = OnceLock::new();

/// Has a panic or a lack of memory call `clean_up` before its message. That must not allocate.
pub fn clean_up_on_death(clean_up: fn()) {
    LAST_ACT.get_or_init(|| clean_up);
}

/// Has a panic or a lack of memory end the output with the mark.
pub fn write_mark_on_death() {
    WRITES_MARK.store(true, Relaxed);
}

/// Sets up the process before a tool runs.
pub fn prepare(tool: &'static Tool) {
    TOOL.get_or_init(|| tool);
    std::panic::set_hook(Box::new(|panic| die(&["internal error, please report it: ", &panic.to_string()])));
    widen_pipe(&io::stdout());
    tune_malloc();
    // A write past `ulimit -f` now fails, with a message.
    // SAFETY: the call installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    // If our parent ignored this signal, we could not learn how a program that we start has ended.
    // SAFETY: the call installs no handler.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Whether the parent has left a signal ignored, as nohup does. It must then stay so.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Keeps glibc's peak memory close to what is in use. musl does that by itself.
/// Call it before any thread is started.
fn tune_malloc() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these calls only set parameters of malloc.
    unsafe {
        // By default each thread reserves 64 MB of addresses, which `ulimit -v` counts. The threads then share one
        // lock, but they allocate seldom: once in 40 to 1,000 lines.
        libc::mallopt(libc::M_ARENA_MAX, 1);
        // A block with a mapping of its own grows without being copied, and goes back to the system when it
        // is freed. By default the size from which a block gets one creeps up to 32 MB. With 256 KiB, the
        // gaps between growing tables cost 4 MB more for a million entries.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 64 << 10);
        // This much free memory is kept, so that work on each block does not have to ask the system again.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
}

/// Enlarges a pipe, and does nothing to any other file. With the default 64 KiB, the stages of a pipeline
/// keep waking each other: two stages took 8% longer on 10M records.
pub fn widen_pipe(file: &impl AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(file, PIPE_SIZE);
}

/// How many of the wanted threads a run can use: just its own, if the system allows it no other.
pub fn usable_threads(wanted: usize) -> usize {
    static CAN_START: OnceLock<bool> = OnceLock::new();
    let try_one =
        || std::thread::Builder::new().stack_size(64 << 10).spawn(|| ()).is_ok_and(|one| one.join().is_ok());
    if wanted > 1 && *CAN_START.get_or_init(try_one) { wanted } else { 1 }
}

pub fn out_of_threads() -> ! {
    die(&["the system allows no more threads; ask for fewer with -j"])
}

pub fn out_of_memory() -> ! {
    die(&["out of memory; ", TOOL.get().map_or("", |tool| tool.memory_advice)])
}

/// Prints a message and the mark, and exits with status 2, all without allocating. Output is only ever written
/// in whole lines, so the mark starts a line.
fn die(message: &[&str]) -> ! {
    let write = |descriptor: BorrowedFd, parts: &[&str]| {
        for part in parts {
            let _ = rustix::io::write(descriptor, part.as_bytes());
        }
    };
    LAST_ACT.get().inspect(|clean_up| clean_up());
    let name = TOOL.get().map_or(env!("CARGO_PKG_NAME"), |tool| tool.name);
    for parts in [&[name, ": "], message, &["\n"]] {
        write(rustix::stdio::stderr(), parts);
    }
    if WRITES_MARK.load(Relaxed) {
        write(rustix::stdio::stdout(), &[mark::PREFIX, ": ", name, " failed\n"]);
    }
    // SAFETY: it ends the process and runs no more of its code.
    unsafe { libc::_exit(2) }
}
