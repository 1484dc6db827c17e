//! Pictures of a page, for a person to look at.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::Browser;

impl Browser {
    /// Saves the window as a PNG file.
    pub fn screenshot(&mut self, file: &Path) {
        self.save("Page.captureScreenshot", json!({}), file);
    }

    /// Saves the whole page as a PNG file, with what is scrolled out of the window.
    pub fn screenshot_whole_page(&mut self, file: &Path) {
        let mut clip = self.call("Page.getLayoutMetrics", json!({}))["cssContentSize"].take();
        clip["scale"] = json!(1);
        self.save("Page.captureScreenshot", json!({"clip": clip, "captureBeyondViewport": true}), file);
    }

    pub fn print_to_pdf(&mut self, file: &Path) {
        self.save("Page.printToPDF", json!({}), file);
    }

    fn save(&mut self, method: &str, params: Value, file: &Path) {
        save_base_64(&self.call(method, params)["data"], file);
    }
}

pub fn save_base_64(text: &Value, file: &Path) {
    let mut decode = Command::new("base64");
    decode.arg("-d");
    let bytes = crate::common::run(decode, text.as_str().unwrap().as_bytes()).ok().stdout;
    std::fs::write(file, bytes).unwrap();
}
