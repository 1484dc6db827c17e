//! The browser driver itself. If it missed errors or events, the tests of the pictures would prove nothing.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::process::Profile;
use super::{Browser, Firefox};
use serde_json::json;

const PAGE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg"><rect x="10" y="20" width="100" height="60"/>
<script>
var seen = [];
for (const kind of ["mousedown", "mouseup", "wheel", "keydown"])
  addEventListener(kind, event => seen.push(`${kind} ${event.key ?? event.clientX}`));
console.error("logged");
throw new Error("thrown");
</script></svg>"#;

#[test]
fn events_reach_the_page_and_errors_reach_the_test() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(PAGE);
    let errors = browser.errors();
    assert!(matches!(&errors[..], [first, second] if first.contains("logged") && second.contains("thrown")));

    let middle = browser.middle_of("document.querySelector('rect')");
    assert_eq!(middle, (60.0, 50.0));
    browser.drag(middle, (90.0, 50.0));
    browser.wheel(middle, 100.0);
    browser.type_text("a");
    browser.press("Escape");
    let expected = json!(["mousedown 60", "mouseup 90", "wheel 60", "keydown a", "keydown Escape"]);
    assert_eq!(browser.eval("seen"), expected);

    let png = tempfile::NamedTempFile::new().unwrap();
    browser.screenshot(png.path());
    assert!(std::fs::read(png).unwrap().starts_with(b"\x89PNG"));

    browser.allow_scripts(false);
    browser.show(PAGE);
    assert_eq!(browser.eval("typeof seen"), "undefined");
    browser.assert_no_errors();
}

const HTML_PAGE: &str = r#"<!doctype html><meta name="viewport" content="width=device-width">
<button onclick="seen.push(event.pointerType)" ondblclick="seen.push('double')">Press</button>
<img src="absent.png"><div style="height: 3000px"></div><script>var seen = [];</script>"#;

#[test]
fn a_page_sees_the_emulated_device_and_the_test_sees_its_requests() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show_html(HTML_PAGE);
    assert!(matches!(&browser.requests()[..], [only] if only.ends_with("/absent.png")));
    let button = browser.middle_of("document.querySelector('button')");
    browser.double_click(button);
    assert_eq!(browser.eval("seen.splice(0)"), json!(["mouse", "mouse", "double"]));

    browser.prefer_dark(true);
    assert_eq!(browser.eval("matchMedia('(prefers-color-scheme: dark)').matches"), true);
    browser.use_print_styles(true);
    assert_eq!(browser.eval("matchMedia('print').matches"), true);
    browser.use_print_styles(false);

    browser.be_phone(390, 800);
    browser.show_html(HTML_PAGE);
    browser.tap(button);
    assert_eq!(browser.eval("[innerWidth, seen]"), json!([390, ["touch"]]));
    browser.swipe(&[((200.0, 600.0), (200.0, 300.0))]);
    assert_eq!(browser.eval("scrollY > 100"), true);

    let file = tempfile::NamedTempFile::new().unwrap();
    browser.screenshot_whole_page(file.path());
    let png_height = u32::from_be_bytes(std::fs::read(&file).unwrap()[20..24].try_into().unwrap());
    assert!(png_height > 3000, "{png_height}");
    browser.print_to_pdf(file.path());
    assert!(std::fs::read(file).unwrap().starts_with(b"%PDF"));
}

#[test]
fn in_firefox_too_events_reach_the_page_and_errors_reach_the_test() {
    let Some(mut firefox) = Firefox::start() else { return };
    firefox.show(PAGE);
    assert!(matches!(&firefox.errors()[..], [only] if only.contains("thrown")));
    let middle = firefox.middle_of("document.querySelector('rect')");
    firefox.move_to(middle);
    firefox.drag(middle, (90.0, 50.0));
    firefox.wheel(middle, 100.0);
    firefox.type_text("a");
    firefox.press("Escape");
    let expected = json!(["mousedown 60", "mouseup 90", "wheel 60", "keydown a", "keydown Escape"]);
    assert_eq!(firefox.eval("window.seen"), expected);
    let png = tempfile::NamedTempFile::new().unwrap();
    firefox.screenshot(png.path());
    assert!(std::fs::read(png).unwrap().starts_with(b"\x89PNG"));

    firefox.show_html(r##"<!doctype html><a href="#there">Go</a>"##);
    firefox.click_on("a");
    assert_eq!((firefox.fragment(), firefox.texts("a")), ("#there".into(), vec![firefox.text("a")]));
    firefox.back();
    assert_eq!(firefox.fragment(), "");
    firefox.open_fragment("#again");
    assert_eq!(firefox.eval("[location.hash, innerWidth]"), json!(["#again", 1280]));
    firefox.assert_no_errors();
}

#[test]
fn tabs_see_nothing_of_each_other() {
    let (Some(mut one), Some(mut other)) = (Browser::start(), Browser::start()) else { return };
    one.be_phone(390, 800);
    one.show(PAGE);
    other.show_html("<!doctype html>");
    assert_eq!((one.errors().len(), other.errors().len()), (2, 0));
    drop(one);
    other.settle();
    assert_eq!(other.eval("innerWidth"), 1280);
}

#[test]
fn a_profile_takes_its_folder_and_all_its_processes_with_it() {
    let mut profile = Profile::new();
    let mut command = Command::new("sh");
    command.args(["-c", "(sleep 100; echo survived) & echo started; wait"]).stdout(Stdio::piped());
    let mut lines = BufReader::new(profile.run(&mut command).stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    let folder = profile.folder.clone();
    drop(profile);
    assert!(lines.next().is_none() && !folder.exists());
}
