//! Runs the built tools as a user would.

pub mod model;
pub mod tools;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The folder that holds the tools to test: the one that `TESTED_BIN_DIR` names, or else cargo's own build.
pub fn bin_dir() -> PathBuf {
    if let Some(folder) = std::env::var_os("TESTED_BIN_DIR") {
        return folder.into();
    }
    let test_program = std::env::current_exe().unwrap();
    test_program.ancestors().nth(2).unwrap().to_owned()
}

/// A finished command. The checks chain, and show all of its output when they fail.
#[derive(Debug)]
pub struct Ran {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: bstr::BString,
    pub stderr: String,
}

impl Ran {
    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).expect("stdout is UTF-8")
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Exit 0, and nothing on stderr.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.stderr, "", "{self:#?}");
        self.exits(0)
    }

    /// The exact stdout, with `→` for TAB.
    #[track_caller]
    pub fn prints(self, expected: &str) -> Self {
        assert_eq!(self.stdout, expected.replace('→', "\t"), "{self:#?}");
        self
    }

    /// The exact stdout, then the mark as its last line, and exit 1.
    #[track_caller]
    pub fn prints_marked(self, expected: &str) -> Self {
        let (data, reason) = self.text().split_once("# incomplete: ").unwrap_or_else(|| panic!("{self:#?}"));
        assert_eq!(data, expected.replace('→', "\t"), "{self:#?}");
        assert_eq!(reason.lines().count(), 1, "{self:#?}");
        assert!(reason.trim_end().ends_with(char::is_alphabetic), "{self:#?}");
        self.exits(1)
    }

    /// Exit 2, with `cause` in the message and the mark as the only output.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        assert!(self.text().starts_with("# incomplete: ") && self.text().lines().count() == 1, "{self:#?}");
        self.exits(2).says(cause)
    }

    #[track_caller]
    pub fn says(self, on_stderr: &str) -> Self {
        assert!(self.stderr.contains(on_stderr), "wanted {on_stderr:?} in {self:#?}");
        self
    }
}

/// Runs `command` in the project's root, with the built tools and the stand-in for mmapplypolicy first on PATH.
pub fn run(mut command: Command, stdin: &[u8]) -> Ran {
    let shown = format!("{command:?}");
    let path = format!("{}:{ROOT}/tests/common:{}", bin_dir().display(), std::env::var("PATH").unwrap());
    if command.get_current_dir().is_none() {
        command.current_dir(ROOT);
    }
    command.env("PATH", path).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    restore_signals_for_children();
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{shown}: {error}"));
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A tool may rightly stop reading early.
        scope.spawn(move || pipe.write_all(stdin).ok());
        child.wait_with_output().unwrap()
    });
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Ran { command: shown, code: output.status.code(), stdout: output.stdout.into(), stderr }
}

/// A child inherits ignored signals, as under `nohup` or in a background job, and a shell cannot trap those. It does not
/// inherit a handler. `pre_exec` could reset them too, but it needs a fork of this large process for each command.
pub fn restore_signals_for_children() {
    extern "C" fn ignore(_: libc::c_int) {}
    static RESTORED: Once = Once::new();
    RESTORED.call_once(|| {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGTSTP] {
            // SAFETY: neither the handler nor the default action runs any code of ours.
            unsafe {
                if libc::signal(signal, ignore as *const () as libc::sighandler_t) != libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_DFL);
                }
            }
        }
    });
}

/// Runs a bash script with `pipefail`. `$TMP` is an empty folder of its own, `$ROOT` the project's.
pub fn sh(script: &str, stdin: impl AsRef<[u8]>) -> Ran {
    sh_with(tempfile::tempdir().unwrap().path(), script, stdin)
}

/// [`sh`], with a `$TMP` that the test keeps.
pub fn sh_with(folder: &Path, script: &str, stdin: impl AsRef<[u8]>) -> Ran {
    // A name that must be looked up on a changed PATH would need a fork too.
    let mut bash = Command::new("/bin/bash");
    bash.args(["-o", "pipefail", "-c", script]).env("TMP", folder).env("ROOT", ROOT);
    run(bash, stdin.as_ref())
}

/// Says that a test is skipped for want of something. Under `CI=true` that fails it instead.
pub fn skip(missing: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs {missing}");
    // Written directly, because the test harness hides `eprintln!`.
    std::io::stderr().write_all(format!("SKIPPED: this test needs {missing}\n").as_bytes()).unwrap();
}

/// Finds an outside program on PATH, or else says that the test is skipped.
pub fn need(program: &str) -> Option<PathBuf> {
    let path = std::env::var("PATH").unwrap();
    // Where Debian's libdevel-nytprof-perl keeps its flamegraph.pl.
    let folders = std::env::split_paths(&path).chain([PathBuf::from("/usr/share/perl5/Devel/NYTProf")]);
    let found = folders.map(|folder| folder.join(program)).find(|file| file.is_file());
    if found.is_none() {
        skip(program);
    }
    found
}

/// Seeded random numbers (xorshift*), so that a failing case can be run again.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Rng {
        Rng(seed.wrapping_mul(0x2545_f491_4f6c_dd1d) | 1)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 >> 12;
        self.0 ^= self.0 << 25;
        self.0 ^= self.0 >> 27;
        (self.0.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 11) as usize % limit
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
