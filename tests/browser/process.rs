//! A browser's processes.

use std::process::Child;
use std::time::Duration;

/// How long to wait for an answer. It only keeps a hung browser from hanging its test.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A child that leads a process group of its own. The whole group ends when this is dropped.
pub struct ProcessGroup(pub Child);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // SAFETY: the group is the browser's own, and its leader has not been reaped yet.
        unsafe { libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL) };
        self.0.wait().ok();
    }
}
