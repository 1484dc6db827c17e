//! A command on a pseudo-terminal, and what a terminal would show of it.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

use super::driver::single_spaced;
use crate::common::{bin_dir, restore_signals_for_children};

/// Only a test that is going to fail waits this long.
const TIME_TO_GIVE_UP: Duration = Duration::from_secs(60);

pub struct Pty {
    master: File,
    /// While this is open, the terminal keeps the settings that the command left.
    slave: File,
    child: Child,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// All that the command has written.
    pub bytes: Vec<u8>,
    first_settings: String,
}

impl Pty {
    /// Runs a bash script in `folder`, at 80 by 24, in a UTF-8 locale.
    pub fn start(folder: &Path, script: &str) -> Pty {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&master).unwrap();
        let slave = File::from(pty::ioctl_tiocgptpeer(&master, flags).unwrap());
        termios::tcsetwinsize(&master, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        let first_settings = settings(&slave);
        let mut bash = Command::new("bash");
        bash.args(["-o", "pipefail", "-c", script]).current_dir(folder).env_clear();
        bash.env("PATH", format!("{}:{}", bin_dir().display(), std::env::var("PATH").unwrap()));
        bash.env("TERM", "xterm").env("LANG", "C.UTF-8").env("TMPDIR", folder);
        let copy = || slave.try_clone().unwrap();
        bash.stdin(copy()).stdout(copy()).stderr(copy());
        restore_signals_for_children();
        // SAFETY: these are plain system calls, which are allowed between fork and exec.
        unsafe {
            bash.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            })
        };
        let (child, (sender, output), mut reader) =
            (bash.spawn().unwrap(), channel(), master.try_clone().unwrap());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Pty {
            master,
            slave,
            child,
            output,
            parser: vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0),
            bytes: Vec::new(),
            first_settings,
        }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn lines(&self) -> Vec<String> {
        self.screen().rows(0, self.screen().size().1.into()).collect()
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, ws_col: u16, ws_row: u16) -> &mut Self {
        self.parser.screen_mut().set_size(ws_row.try_into().unwrap(), ws_col.try_into().unwrap());
        termios::tcsetwinsize(&self.master, Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        self
    }

    /// Sends a signal to the job that has the terminal.
    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        rustix::process::kill_process_group(termios::tcgetpgrp(&self.master).unwrap(), signal).unwrap();
        self
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Pty) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < TIME_TO_GIVE_UP, "waited for {what:?} in\n{}", self.lines().join("\n"));
            if let Ok(bytes) = self.output.recv_timeout(Duration::from_millis(20)) {
                self.parser.process(&bytes);
                self.bytes.extend(bytes);
            }
        }
        self
    }

    /// Waits for a whole drawing that has the text, with any run of spaces as one, and has nothing still to come.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |pty| {
            let screen = single_spaced(&pty.lines().join("\n"));
            // Each drawing ends by hiding the cursor.
            let is_whole = !pty.screen().alternate_screen() || pty.bytes.ends_with(b"\x1b[?25l");
            is_whole && screen.contains(text) && !screen.contains("working...")
        })
    }

    /// Checks that the terminal is as it was at the start.
    #[track_caller]
    pub fn is_restored(&mut self) -> &mut Self {
        // Once this line has come through, so has all that the command wrote before it.
        let line = format!("[after {} bytes]", self.bytes.len());
        writeln!(self.slave, "{line}").unwrap();
        self.wait_for(&line);
        let screen = self.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.inverse() && !screen.bold());
        assert_eq!(settings(&self.slave), self.first_settings);
        self
    }

    /// Waits for the end, and checks the status as a shell would give it, and the terminal.
    #[track_caller]
    pub fn exits(&mut self, expected: i32) -> &mut Self {
        use std::os::unix::process::ExitStatusExt;
        self.wait_until("the end", |pty| pty.child.try_wait().unwrap().is_some()).is_restored();
        let status = self.child.wait().unwrap();
        let code = status.code().or(status.signal().map(|signal| 128 + signal));
        assert_eq!(code, Some(expected), "\n{}", self.lines().join("\n"));
        self
    }
}

fn settings(terminal: &File) -> String {
    format!("{:?}", termios::tcgetattr(terminal).unwrap())
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
