//! Drives headless Chromium over its DevTools pipe, with real mouse, touch and key events.
//! [`Firefox`] has the most used of these methods, under the same names.

mod capture;
mod driver;
mod firefox;
mod input;
mod process;
mod steps;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};
use tempfile::TempDir;

pub use firefox::Firefox;
use process::{PATIENCE, ProcessGroup};

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-sync",
    "--no-first-run",
];

/// A place in the window, in CSS pixels from its top left corner.
pub type Point = (f64, f64);

/// Modifier keys, for [`Browser::hold`].
pub const ALT: u32 = 1;
pub const CTRL: u32 = 2;
pub const SHIFT: u32 = 8;

/// One tab of a Chromium process of its own, which ends when this is dropped.
pub struct Browser {
    process: ProcessGroup,
    messages: Receiver<Value>,
    folder: TempDir,
    session: Option<String>,
    last_id: u64,
    has_loaded: bool,
    modifiers: u32,
    errors: Vec<String>,
    requests: Vec<String>,
}

impl Browser {
    /// An empty window of 1280 by 900. None, and the test is skipped, if there is no Chromium.
    pub fn start() -> Option<Browser> {
        let chromium = crate::common::need("chromium")?;
        let folder = tempfile::tempdir().unwrap();
        // Chromium reads commands on descriptor 3, and answers on 4.
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >"$TMPDIR/log" 2>&1"#, "sh"]);
        command.arg(chromium).args(FLAGS).arg(format!("--user-data-dir={}", folder.path().display()));
        // SAFETY: geteuid takes nothing and cannot fail.
        if unsafe { libc::geteuid() } == 0 {
            command.arg("--no-sandbox");
        }
        command.env("TMPDIR", folder.path()).process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut parsed = answers.split(0).map_while(|text| serde_json::from_slice(&text.ok()?).ok());
            parsed.try_for_each(|message| sender.send(message)).ok();
        });
        let mut browser = Browser {
            process: ProcessGroup(process),
            messages,
            folder,
            session: None,
            last_id: 0,
            has_loaded: false,
            modifiers: 0,
            errors: Vec::new(),
            requests: Vec::new(),
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        for method in ["Page.enable", "Runtime.enable", "Log.enable", "Network.enable"] {
            browser.call(method, json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.resize(1280, 900);
        Some(browser)
    }

    /// Any command of the DevTools protocol, and its result.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = json!(session);
        }
        // If the browser has gone, `receive` says why.
        self.process.0.stdin.as_mut().unwrap().write_all(format!("{command}\0").as_bytes()).ok();
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{command} failed: {message}");
                return message["result"].take();
            }
        }
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            let log = std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            panic!("no answer from Chromium ({error}):\n{log}")
        });
        let params = &message["params"];
        match message["method"].as_str().unwrap_or_default() {
            "Page.loadEventFired" => self.has_loaded = true,
            "Runtime.exceptionThrown" => self.errors.push(params.to_string()),
            "Runtime.consoleAPICalled" if params["type"] == "error" => self.errors.push(params.to_string()),
            "Log.entryAdded" if params["entry"]["level"] == "error" => self.errors.push(params.to_string()),
            "Network.requestWillBeSent" => {
                self.requests.extend(params["request"]["url"].as_str().map(str::to_owned))
            }
            "Page.javascriptDialogOpening" => panic!("the page opened a dialog: {params}"),
            _ => {}
        }
        message
    }

    /// Makes it a desktop window of this size.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.emulate_screen(width, height, false);
    }

    /// Makes it a phone with a touch screen. A page without a viewport tag is then shrunk to fit, as on a real one.
    pub fn be_phone(&mut self, width: u32, height: u32) {
        self.emulate_screen(width, height, true);
    }

    fn emulate_screen(&mut self, width: u32, height: u32, is_phone: bool) {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone});
        self.call("Emulation.setDeviceMetricsOverride", size);
        self.call("Emulation.setTouchEmulationEnabled", json!({"enabled": is_phone}));
    }

    /// Sets `prefers-color-scheme`, and ends [`Browser::use_print_styles`].
    pub fn prefer_dark(&mut self, is_dark: bool) {
        let scheme = json!({"name": "prefers-color-scheme", "value": if is_dark { "dark" } else { "light" }});
        self.call("Emulation.setEmulatedMedia", json!({"features": [scheme]}));
    }

    /// Whether `@media print` applies. It ends [`Browser::prefer_dark`].
    pub fn use_print_styles(&mut self, is_print: bool) {
        self.call("Emulation.setEmulatedMedia", json!({"media": if is_print { "print" } else { "" }}));
    }

    /// Whether the pages opened from now on run their own scripts. [`Browser::eval`] works either way.
    pub fn allow_scripts(&mut self, allowed: bool) {
        self.call("Emulation.setScriptExecutionDisabled", json!({"value": !allowed}));
    }

    pub fn forward(&mut self) {
        self.step_in_history(1);
    }

    /// Loads the page afresh, even if only the fragment differs from the current one.
    pub fn open_url(&mut self, url: &str) {
        for url in ["about:blank", url] {
            self.has_loaded = false;
            let outcome = self.call("Page.navigate", json!({"url": url}));
            assert!(outcome["errorText"].is_null(), "{url}: {outcome}");
            while !self.has_loaded {
                self.receive();
            }
        }
        let page = url.split('#').next();
        self.requests.retain(|request| Some(request.as_str()) != page);
        // Chromium shows malformed XML up to the fault, and logs nothing.
        assert_eq!(self.eval("document.querySelector('parsererror')?.textContent"), Value::Null);
    }

    /// The value of a JavaScript expression, awaited if it is a promise. An exception fails the test.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut outcome = self.call("Runtime.evaluate", params);
        assert!(outcome["exceptionDetails"].is_null(), "{expression} threw: {outcome:#}");
        outcome["result"]["value"].take()
    }

    /// The URLs that pages have asked for since the last call, without the opened pages themselves.
    pub fn requests(&mut self) -> Vec<String> {
        // Its answer comes after every earlier event.
        self.eval("0");
        std::mem::take(&mut self.requests)
    }

    /// The exceptions, console errors and failed loads since the last call.
    pub fn errors(&mut self) -> Vec<String> {
        // Its answer comes after every earlier event.
        self.eval("0");
        std::mem::take(&mut self.errors)
    }
}
