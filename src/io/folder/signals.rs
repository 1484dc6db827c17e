//! Runs a clean-up when the process is asked to end, and then lets the signal end it as usual.
//!
//! A signal handler may not allocate or take a lock, so it only wakes a thread through a pipe.

use std::io::{self, PipeWriter, Read};
use std::sync::OnceLock;

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM, c_int};

static ALARM: OnceLock<PipeWriter> = OnceLock::new();

extern "C" fn wake_thread(signal: c_int) {
    if let Some(alarm) = ALARM.get() {
        let _ = rustix::io::write(alarm, &[signal as u8]);
    }
}

/// Has SIGTERM, SIGINT and SIGHUP call `clean_up` first. Only the first call has any effect.
pub fn before_dying(clean_up: fn()) -> io::Result<()> {
    let (mut reader, writer) = io::pipe()?;
    if ALARM.set(writer).is_err() {
        return Ok(());
    }
    std::thread::Builder::new().spawn(move || {
        let mut signal = [0];
        if reader.read_exact(&mut signal).is_ok() {
            clean_up();
            // SAFETY: the calls install no handler, and end the process.
            unsafe {
                libc::signal(signal[0].into(), SIG_DFL);
                libc::kill(libc::getpid(), signal[0].into());
            }
        }
    })?;
    for signal in [SIGTERM, SIGINT, SIGHUP] {
        // A signal that the parent ignores, as nohup does, must stay ignored.
        // SAFETY: all zeros are a valid `sigaction`, and the handler only calls write(2).
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            if libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction != SIG_IGN
            {
                libc::signal(signal, wake_thread as extern "C" fn(c_int) as libc::sighandler_t);
            }
        }
    }
    Ok(())
}
