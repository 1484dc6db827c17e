//! Drives headless Firefox over Marionette, its own remote protocol, on a port of the loopback interface.
//! It does enough for the main path of each page. The details are tested in Chromium.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Point;
use super::capture::save_base_64;
use super::process::{PATIENCE, Profile};

/// With port 0, Firefox takes a free one and names it in a file of its profile.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("general.smoothScroll", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("fission.autostart", false);
"#;

/// Takes the pages' errors from the browser's console, where only Firefox's own scripts can read them.
const TAKE_ERRORS: &str = "
    const messages = Services.console.getMessageArray();
    Services.console.reset();
    return messages
        .filter(one => one instanceof Ci.nsIScriptError && one.flags === 0 && /^(file|blob):/.test(one.sourceName))
        .map(one => `${one.errorMessage} (line ${one.lineNumber})`);";

/// One tab of a Firefox process of its own, which ends when this is dropped.
pub struct Firefox {
    connection: BufReader<TcpStream>,
    pub(super) folder: TempDir,
    _profile: Profile,
}

impl Firefox {
    /// An empty window of about 1280 by 900. None, and the test is skipped, if there is no Firefox.
    pub fn start() -> Option<Firefox> {
        let mut command = Command::new(crate::common::need("firefox-esr")?);
        let mut profile = Profile::new();
        std::fs::write(profile.folder.join("user.js"), PREFERENCES).unwrap();
        command.args([
            "--headless",
            "--offline",
            "--no-remote",
            "--marionette",
            "--remote-allow-system-access",
        ]);
        command.args(["--width", "1280", "--height", "985", "--profile"]).arg(&profile.folder);
        profile.run(command.stdin(Stdio::null()).stdout(Stdio::null()));
        let connection = TcpStream::connect((Ipv4Addr::LOCALHOST, wait_for_port(&profile))).unwrap();
        connection.set_read_timeout(Some(PATIENCE)).unwrap();
        let folder = tempfile::tempdir_in(&profile.folder).unwrap();
        let mut firefox = Firefox { connection: BufReader::new(connection), folder, _profile: profile };
        let _greeting = firefox.receive();
        firefox.call("WebDriver:NewSession", json!({}));
        Some(firefox)
    }

    /// Any command of Marionette, and its value.
    #[track_caller]
    pub fn call(&mut self, command: &str, params: Value) -> Value {
        let message = json!([0, 1, command, params]).to_string();
        self.connection.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let mut answer = self.receive();
        assert!(answer[2].is_null(), "{message} failed: {:#}", answer[2]);
        answer[3]["value"].take()
    }

    /// A message is its length, a colon, and that many bytes of JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).expect("Firefox answers");
        let length =
            str::from_utf8(&length).unwrap().trim_end_matches(':').parse().expect("Firefox still runs");
        serde_json::from_reader(self.connection.by_ref().take(length)).unwrap()
    }

    fn act(&mut self, kind: &str, actions: Value) {
        self.call(
            "WebDriver:PerformActions",
            json!({"actions": [{"id": kind, "type": kind, "actions": actions}]}),
        );
        self.settle();
    }

    /// Saves the window as a PNG file.
    pub fn screenshot(&mut self, file: &Path) {
        save_base_64(&self.call("WebDriver:TakeScreenshot", json!({"full": false})), file);
    }

    pub fn open_url(&mut self, url: &str) {
        for url in ["about:blank", url] {
            self.call("WebDriver:Navigate", json!({"url": url}));
        }
    }

    /// It takes one expression, which sees the document but not the `const` names of the page's script.
    pub fn eval(&mut self, expression: &str) -> Value {
        self.call("WebDriver:ExecuteScript", json!({"script": format!("return ({expression})"), "args": []}))
    }

    pub fn errors(&mut self) -> Vec<String> {
        self.settle();
        self.call("Marionette:SetContext", json!({"value": "chrome"}));
        let errors = self.call("WebDriver:ExecuteScript", json!({"script": TAKE_ERRORS, "args": []}));
        self.call("Marionette:SetContext", json!({"value": "content"}));
        serde_json::from_value(errors).unwrap()
    }

    pub fn move_to(&mut self, point: Point) {
        self.act("pointer", json!([pointer_move(point)]));
    }

    pub fn drag(&mut self, from: Point, to: Point) {
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({"type": kind, "button": 0}));
        let middle = (from.0.midpoint(to.0), from.1.midpoint(to.1));
        self.act("pointer", json!([pointer_move(from), down, pointer_move(middle), pointer_move(to), up]));
        // Otherwise two clicks in one place would count as a double click.
        self.call("WebDriver:ReleaseActions", json!({}));
    }

    pub fn wheel(&mut self, (x, y): Point, distance: f64) {
        let scroll =
            json!({"type": "scroll", "x": x as i32, "y": y as i32, "deltaX": 0, "deltaY": distance as i32});
        self.act("wheel", json!([scroll]));
    }

    pub fn press(&mut self, key: &str) {
        // WebDriver spells the keys that type nothing as characters for private use.
        let value = match key {
            "Backspace" => "\u{e003}",
            "Tab" => "\u{e004}",
            "Enter" => "\u{e006}",
            "Escape" => "\u{e00c}",
            "End" => "\u{e010}",
            "Home" => "\u{e011}",
            "ArrowLeft" => "\u{e012}",
            "ArrowUp" => "\u{e013}",
            "ArrowRight" => "\u{e014}",
            "ArrowDown" => "\u{e015}",
            character => character,
        };
        self.act("key", json!([{"type": "keyDown", "value": value}, {"type": "keyUp", "value": value}]));
    }
}

fn pointer_move((x, y): Point) -> Value {
    json!({"type": "pointerMove", "x": x.round() as i32, "y": y.round() as i32})
}

fn wait_for_port(profile: &Profile) -> u16 {
    let start = Instant::now();
    loop {
        if let Ok(port) = profile.read("MarionetteActivePort").trim().parse() {
            return port;
        }
        assert!(start.elapsed() < PATIENCE, "Firefox did not start:\n{}", profile.read("log"));
        std::thread::sleep(Duration::from_millis(50));
    }
}
