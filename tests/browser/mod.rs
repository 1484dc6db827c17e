//! Drives headless Chromium over its DevTools pipe, with real mouse, touch and key events.
//! [`Firefox`] has the most used of these methods, under the same names.

mod capture;
mod chromium;
mod driver;
mod firefox;
mod input;
mod process;
mod steps;

use serde_json::{Value, json};
use tempfile::TempDir;

use chromium::Session;
pub use firefox::Firefox;

/// A place in the window, in CSS pixels from its top left corner.
pub type Point = (f64, f64);

/// Modifier keys, for [`Browser::hold`].
pub const ALT: u32 = 1;
pub const CTRL: u32 = 2;
pub const SHIFT: u32 = 8;

/// One tab of the Chromium that the tests share.
pub struct Browser {
    tab: Session,
    folder: TempDir,
    modifiers: u32,
}

impl Browser {
    /// An empty window of 1280 by 900. None, and the test is skipped, if there is no Chromium.
    pub fn start() -> Option<Browser> {
        let tab = Session::open_tab(&crate::common::need("chromium")?);
        let mut browser = Browser { folder: tab.new_folder(), tab, modifiers: 0 };
        for method in ["Page.enable", "Runtime.enable", "Log.enable", "Network.enable"] {
            browser.call(method, json!({}));
        }
        browser.call("Page.setLifecycleEventsEnabled", json!({"enabled": true}));
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.resize(1280, 900);
        Some(browser)
    }

    /// Any command of the DevTools protocol, and its result.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.tab.call(method, params)
    }

    /// Clicks the first element that matches a CSS selector, and waits until what that downloads is in `folder`.
    pub fn download_by(&mut self, selector: &str, folder: &std::path::Path) {
        self.call("Page.setDownloadBehavior", json!({"behavior": "allow", "downloadPath": folder}));
        self.click_on(selector);
        self.tab
            .wait_for(|method, params| method == "Page.downloadProgress" && params["state"] == "completed");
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
        let page = url.split('#').next().unwrap();
        self.navigate("about:blank");
        self.navigate(url);
        self.tab.take_events(|_, params| params["request"]["url"] == page);
        // Chromium shows malformed XML up to the fault, and logs nothing.
        assert_eq!(self.eval("document.querySelector('parsererror')?.textContent"), Value::Null);
    }

    fn navigate(&mut self, url: &str) {
        let outcome = self.call("Page.navigate", json!({"url": url}));
        assert!(outcome["errorText"].is_null(), "{url}: {outcome}");
        self.tab.wait_for(|_, params| params["name"] == "load" && params["loaderId"] == outcome["loaderId"]);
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
        let requests = self.tab.take_events(|method, _| method == "Network.requestWillBeSent");
        requests.iter().map(|params| params["request"]["url"].as_str().unwrap().to_owned()).collect()
    }

    /// The exceptions, console errors and failed loads since the last call.
    pub fn errors(&mut self) -> Vec<String> {
        // Its answer comes after every earlier event.
        self.eval("0");
        let errors = self.tab.take_events(|method, params| match method {
            "Runtime.consoleAPICalled" => params["type"] == "error",
            "Log.entryAdded" => params["entry"]["level"] == "error",
            _ => method == "Runtime.exceptionThrown",
        });
        errors.iter().map(Value::to_string).collect()
    }
}
