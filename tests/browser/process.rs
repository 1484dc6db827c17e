//! A browser's processes and its profile, which end with the test program however that ends.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// How long to wait for an answer. It only keeps a hung browser from hanging its test.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A static is never dropped, and a killed program drops nothing. So another process cleans up, once its input
/// ends. It may have to try again, since a dying browser can still write.
const JANITOR: &str = r#"
    read -r group && { read -r _; kill -s KILL -- "-$group"; }
    for _ in 1 2 3 4 5; do rm -rf "$1" && break; sleep 1; done"#;

/// A new folder for a browser's files, and the browser that runs in it. Both go when this is dropped.
pub struct Profile {
    pub folder: PathBuf,
    janitor: Child,
    browser: Option<Child>,
}

impl Profile {
    pub fn new() -> Profile {
        let folder = tempfile::Builder::new().prefix("browser-").tempdir().unwrap().keep();
        let mut janitor = Command::new("sh");
        // In a group of its own, it is out of the reach of a Ctrl-C that ends the tests.
        janitor.args(["-c", JANITOR, "sh"]).arg(&folder).process_group(0);
        janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Profile { folder, janitor: janitor.spawn().unwrap(), browser: None }
    }

    pub fn run(&mut self, browser: &mut Command) -> &mut Child {
        browser.env("HOME", &self.folder).env("TMPDIR", &self.folder).process_group(0);
        let browser = browser.stderr(File::create(self.folder.join("log")).unwrap()).spawn().unwrap();
        writeln!(self.janitor.stdin.as_ref().unwrap(), "{}", browser.id()).unwrap();
        self.browser.insert(browser)
    }

    /// The text of one of its files, or nothing. The browser's messages are in `log`.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.join(name)).unwrap_or_default()
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        // Waiting for a child closes its input first.
        self.janitor.wait().ok();
        self.browser.as_mut().map(Child::wait);
    }
}
