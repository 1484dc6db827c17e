//! What a filter asks of the process: wide pipes, and a clear end when it cannot go on.

use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Tool, mark};

/// The most that Linux gives an ordinary user by default.
const PIPE_SIZE: libc::c_int = 1 << 20;

/// For the allocator and the panic hook, which take no arguments.
static TOOL: OnceLock<&Tool> = OnceLock::new();
static WRITES_MARK: AtomicBool = AtomicBool::new(false);

/// Has a panic or a lack of memory end the output with the mark.
pub fn write_mark_on_death() {
    WRITES_MARK.store(true, Relaxed);
}

pub fn prepare(tool: &'static Tool) {
    TOOL.get_or_init(|| tool);
    std::panic::set_hook(Box::new(|panic| die(&["internal error, please report it: ", &panic.to_string()])));
    widen_pipe(&io::stdout());
    // By default glibc reserves 64 MB of addresses for each thread, which `ulimit -v` counts.
    #[cfg(target_env = "gnu")]
    // SAFETY: it only sets a parameter of malloc, before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    // SAFETY: ignoring a signal installs no handler. A write past `ulimit -f` now fails, with a message.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// With the default 64 KiB, the stages of a pipeline spend their time waking each other.
pub fn widen_pipe(file: &impl AsFd) {
    // SAFETY: the descriptor is open; on anything but a pipe the call fails and changes nothing.
    unsafe { libc::fcntl(file.as_fd().as_raw_fd(), libc::F_SETPIPE_SZ, PIPE_SIZE) };
}

pub fn out_of_memory() -> ! {
    die(&["out of memory; ", TOOL.get().map_or("", |tool| tool.memory_advice)])
}

/// Exit 2 without allocating. Dirs and folded go out in whole lines, so the mark starts a line.
fn die(message: &[&str]) -> ! {
    let write = |descriptor, parts: &[&str]| {
        for part in parts {
            // SAFETY: the pointer and length are those of a live string.
            unsafe { libc::write(descriptor, part.as_ptr().cast(), part.len()) };
        }
    };
    let name = TOOL.get().map_or("dirflame", |tool| tool.name);
    for parts in [&[name, ": "], message, &["\n"]] {
        write(libc::STDERR_FILENO, parts);
    }
    if WRITES_MARK.load(Relaxed) {
        write(libc::STDOUT_FILENO, &[mark::PREFIX, ": ", name, " failed\n"]);
    }
    // SAFETY: it ends the process and runs no more of its code.
    unsafe { libc::_exit(2) }
}
