//! folded2svg's pictures in a browser, used with a mouse, a keyboard and a finger.

mod changes;
mod figures;
mod firefox;
mod searching;
mod window;
mod zooming;

use crate::browser::{Browser, CTRL, Point, SHIFT};
use serde_json::{Value, json};

/// `tiny/` and all in it are too narrow for the top level.
const DISK: &str = "\
/;gpfs/;home/ 1073741824
/;gpfs/;proj/ 1024
/;gpfs/;proj/;Logs/ 1024
/;gpfs/;proj/;Logs/;old.logs/ 2147482624
/;gpfs/;proj/;small/ 1073676288
/;gpfs/;proj/;small/;tiny/ 31744
/;gpfs/;proj/;small/;tiny/;a/;b/;logs/ 32768
";

fn open(options: &str, input: impl AsRef<[u8]>) -> Option<Browser> {
    let mut browser = Browser::start()?;
    browser.show(crate::common::sh(&format!("folded2svg {options}"), input).ok().stdout);
    Some(browser)
}

const LABELS: &str = "[...document.querySelectorAll('#plot text')]";

fn labels(browser: &mut Browser) -> Vec<String> {
    serde_json::from_value(browser.eval(&format!("{LABELS}.map(label => label.textContent).sort()"))).unwrap()
}

fn has_label(browser: &mut Browser, text: &str) -> bool {
    labels(browser).iter().any(|label| label == text)
}

/// A point on the last box that is labelled with this name.
fn place_of(browser: &mut Browser, name: &str) -> Point {
    browser.middle_of(&format!("{LABELS}.findLast(label => label.firstChild.data === {})", json!(name)))
}

fn click_on(browser: &mut Browser, name: &str) {
    let point = place_of(browser, name);
    browser.click(point);
}

/// Its lines, with `|` between cells.
fn tooltip_of(browser: &mut Browser, name: &str) -> Value {
    let point = place_of(browser, name);
    browser.move_to(point);
    let area = browser.eval("document.querySelector('#tooltip').getBoundingClientRect().toJSON()");
    let bottom = browser.eval("innerHeight");
    assert!(area["height"].as_f64() > Some(0.0) && area["bottom"].as_f64() <= bottom.as_f64(), "{area}");
    let lines = "[...document.querySelectorAll('#tooltip .heading, #tooltip tr')]";
    browser
        .eval(&format!("{lines}.map(line => [...line.childNodes].map(cell => cell.textContent).join('|'))"))
}

fn is_highlighted(browser: &mut Browser, name: &str) -> bool {
    let (x, y) = place_of(browser, name);
    browser.eval(&format!("getComputedStyle(document.elementFromPoint({x}, {y})).fill"))
        == "rgb(217, 92, 242)"
}

fn search(browser: &mut Browser, text: &str) -> String {
    browser.hold(CTRL);
    browser.press("f");
    browser.hold(0);
    browser.type_text(text);
    matched(browser)
}

/// The result of the search, once it has ended.
fn matched(browser: &mut Browser) -> String {
    browser.eval("search.ended");
    browser.text("#matched")
}

/// The first line of the tooltip, which names the box that the keyboard is on.
fn selected(browser: &mut Browser) -> String {
    assert_eq!(browser.eval("document.querySelector('#tooltip').hidden"), false);
    browser.text("#tooltip .heading")
}

/// Whether a point is on the boxes' part of the window, and neither under the header nor outside.
fn is_in_view(browser: &mut Browser, (x, y): Point) -> bool {
    browser.eval(&format!("!!document.elementFromPoint({x}, {y})?.closest('#plot')")) == true
}

fn reload(browser: &mut Browser) {
    let url = browser.eval("location.href");
    browser.open_url(url.as_str().unwrap());
}
