//! The browser driver itself. If it missed errors or events, the tests of the pictures would prove nothing.

#[path = "mod.rs"]
mod browser;
#[path = "../common/mod.rs"]
mod common;

use browser::Browser;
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
