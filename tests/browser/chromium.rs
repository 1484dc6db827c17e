//! The one Chromium that all tests share, and its DevTools pipe. Each test has a session of its own on that pipe.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::{PATIENCE, Profile};

const FLAGS: [&str; 12] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-sync",
    "--no-first-run",
    // These spare it processes and windows that no test looks at, which are over half the cost of a page.
    "--no-startup-window",
    "--disable-site-isolation-trials",
    "--disable-features=BackForwardCache,SpareRendererForSitePerProcess,RenderDocument,PreloadTopChromeWebUI,\
     WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton",
];

/// The session in which tabs are opened and closed.
const BROWSER_SESSION: &str = "";

struct Chromium {
    profile: Profile,
    commands: Mutex<ChildStdin>,
    /// Where each session's messages go. It is emptied if Chromium ends, so that no test waits in vain.
    sessions: Arc<Mutex<HashMap<String, Sender<Value>>>>,
}

impl Chromium {
    fn start(program: &Path) -> Chromium {
        let mut profile = Profile::new();
        // Chromium reads commands on descriptor 3, and answers on 4.
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#, "sh"]);
        command.arg(program).args(FLAGS).arg(format!("--user-data-dir={}", profile.folder.display()));
        if rustix::process::geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        let process = profile.run(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (commands, answers) = (process.stdin.take().unwrap(), process.stdout.take().unwrap());
        let chromium = Chromium { profile, commands: Mutex::new(commands), sessions: Arc::default() };
        let sessions = Arc::clone(&chromium.sessions);
        std::thread::spawn(move || {
            let texts = BufReader::new(answers).split(0);
            for message in texts.map_while(|text| serde_json::from_slice::<Value>(&text.ok()?).ok()) {
                let id = message["sessionId"].as_str().unwrap_or(BROWSER_SESSION);
                if let Some(session) = sessions.lock().unwrap().get(id) {
                    session.send(message).ok();
                }
            }
            sessions.lock().unwrap().clear();
        });
        chromium
    }

    fn send(&self, command: &Value) {
        // If it has gone, `Session::receive` says why.
        self.commands.lock().unwrap().write_all(format!("{command}\0").as_bytes()).ok();
    }

    fn session(&'static self, id: &str) -> Session {
        let (sender, messages) = mpsc::channel();
        self.sessions.lock().unwrap().insert(id.into(), sender);
        Session {
            chromium: self,
            id: id.into(),
            context: None,
            messages,
            last_command: 0,
            events: Vec::new(),
        }
    }
}

/// The commands to one tab, and its answers and events.
pub struct Session {
    chromium: &'static Chromium,
    id: String,
    context: Option<Value>,
    messages: Receiver<Value>,
    last_command: u64,
    /// What has come besides answers, and has not been taken yet.
    events: Vec<Value>,
}

impl Session {
    /// A tab that shares no window, storage or setting with another. It closes when this is dropped.
    pub fn open_tab(program: &Path) -> Session {
        static CHROMIUM: OnceLock<Chromium> = OnceLock::new();
        static BROWSER: OnceLock<Mutex<Session>> = OnceLock::new();
        let chromium = CHROMIUM.get_or_init(|| Chromium::start(program));
        let browser = BROWSER.get_or_init(|| Mutex::new(chromium.session(BROWSER_SESSION)));
        let mut browser = browser.lock().unwrap_or_else(PoisonError::into_inner);
        let context = browser.call("Target.createBrowserContext", json!({}));
        let blank = json!({"url": "about:blank", "browserContextId": context["browserContextId"]});
        let target = browser.call("Target.createTarget", blank)["targetId"].take();
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        let mut tab = chromium.session(attached["sessionId"].as_str().unwrap());
        tab.context = Some(context);
        tab
    }

    /// A folder that goes with Chromium's profile, if not before.
    pub fn new_folder(&self) -> TempDir {
        tempfile::tempdir_in(&self.chromium.profile.folder).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_command += 1;
        let mut command = json!({"id": self.last_command, "method": method, "params": params});
        if self.id != BROWSER_SESSION {
            command["sessionId"] = json!(self.id);
        }
        self.chromium.send(&command);
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_command {
                assert!(message["error"].is_null(), "{command} failed: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            panic!("no answer from Chromium ({error}):\n{}", self.chromium.profile.read("log"))
        });
        assert!(message["method"] != "Page.javascriptDialogOpening", "the page opened a dialog: {message}");
        message
    }

    /// Takes the events so far that `is_wanted` accepts by their method and parameters, and gives the parameters.
    pub fn take_events(&mut self, is_wanted: impl Fn(&str, &Value) -> bool) -> Vec<Value> {
        let is_wanted =
            |event: &mut Value| is_wanted(event["method"].as_str().unwrap_or_default(), &event["params"]);
        self.events.extract_if(.., is_wanted).map(|mut event| event["params"].take()).collect()
    }

    /// Waits for such an event, unless one has come already.
    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&str, &Value) -> bool) {
        while self.take_events(&is_wanted).is_empty() {
            let event = self.receive();
            self.events.push(event);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // No command that is waited for has the number 0.
        self.chromium
            .send(&json!({"id": 0, "method": "Target.disposeBrowserContext", "params": self.context}));
    }
}
