//! The timeline as XML, and in Chromium.

mod browser;
mod common;

use browser::{Browser, Point};
use common::sh;
use serde_json::json;

const EDGE: &str = "tests/data/traces/dlm-6.12-edge/node?.ftrace.txt";

fn picture(arguments: &str) -> String {
    sh(&format!("dlm2timeline -q {arguments}"), "").ok().text().to_owned()
}

fn texts_of_class(svg: &str, class: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let elements = document.descendants().filter(|node| node.attribute("class") == Some(class));
    elements.map(|element| element.text().unwrap_or_default().to_owned()).collect()
}

/// A JavaScript expression for a shape in one of a resource's lanes.
fn shape(resource: &str, lane: usize, selector: &str) -> String {
    let group = format!(
        "[...document.querySelectorAll('.resource')].find(group => group.querySelector('.name').textContent == {})",
        json!(resource)
    );
    format!("{group}.querySelectorAll('.lane')[{lane}].querySelector('{selector}')")
}

fn edges(browser: &mut Browser, element: &str) -> (f64, f64) {
    let area = browser.eval(&format!("{element}.getBoundingClientRect().toJSON()"));
    (area["left"].as_f64().unwrap(), area["right"].as_f64().unwrap())
}

fn tooltip_at(browser: &mut Browser, point: Point) -> String {
    browser.move_to(point);
    browser.settle();
    browser.text("#tooltip")
}

#[test]
fn the_plain_picture_ranks_resources_and_names_holders() {
    let svg = picture(EDGE);
    assert_eq!(texts_of_class(&svg, "name")[..5], ["held-at-end", "busy", "demote", "deadlock", "exiter"]);
    assert!(svg.contains("<title>waited 160 ms for EX; held by node3 (EX)</title>"));
    assert_eq!(svg, picture(EDGE));

    // Each is in the legend too.
    let lanes_with = |class| texts_of_class(&svg, class).len() - 1;
    assert_eq!(["refusal", "doubt", "mode5"].map(lanes_with), [2, 2, 1]);
    assert_eq!(texts_of_class(&picture(&format!("--resource nothing {EDGE}")), "name"), [""; 0]);
}

#[test]
fn fifty_resources_by_default() {
    let locks = String::from_iter(
        (0..60)
            .map(|id| format!("w-1 [000] 1.0: dlm_bast: ls_id=1 lkb_id={id} mode=EX res_name=72{id:02}\n")),
    );
    let ran = sh("dlm2timeline", &locks).exits(0).says("50 most waited-for of 60");
    assert_eq!(texts_of_class(ran.text(), "name").len(), 50);
    assert_eq!(texts_of_class(sh("dlm2timeline -n 55", &locks).ok().text(), "name").len(), 55);

    let ran = sh("dlm2timeline", locks + "CPU:0 [LOST 3 EVENTS]\n").exits(1);
    assert_eq!(texts_of_class(ran.text(), "warning"), ["Incomplete: events were lost"]);
}

#[test]
fn hovering_explains() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(picture(EDGE));
    for (resource, lane, selector, expected) in [
        (
            "busy",
            1,
            ".wait",
            "node2 waited 319 ms for PR: unlockedheld by node1 (EX)lock 1, 150.568573 to 150.887156",
        ),
        ("busy", 0, ".mode6", "node1 held EX for 1.1 s: converted"),
        ("exiter", 1, ".doubt", "release not seengone by 153.857513"),
        ("exiter", 1, ".callback", "another lock wants EX"),
        ("samenode", 1, ".refusal", "for EX: refusedheld by node2 (EX)"),
        ("held-at-end", 1, ".wait", "at least 588 ms for PR: open"),
    ] {
        let point = browser.middle_of(&shape(resource, lane, selector));
        let tooltip = tooltip_at(&mut browser, point);
        assert!(tooltip.starts_with(resource) && tooltip.contains(expected), "{tooltip}");
        assert!(edges(&mut browser, "document.getElementById('tooltip')").1 < 1262.0);
    }
    assert_eq!(tooltip_at(&mut browser, (300.0, 150.0)), "");
    browser.assert_no_errors();
}

#[test]
fn zooms_and_pans() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(picture(EDGE));
    let wait = shape("busy", 1, ".wait");
    let (left, right) = edges(&mut browser, &wait);
    let (_, y) = browser.middle_of(&wait);
    let assert_at = |browser: &mut Browser, expected: (f64, f64)| {
        browser.settle();
        let found = edges(browser, &wait);
        assert!(
            (found.0 - expected.0).abs() + (found.1 - expected.1).abs() < 8.0,
            "{found:?}, not {expected:?}"
        );
    };
    let whole_axis = browser.text("#ticks");

    browser.wheel((left, y), -400.0);
    let zoomed = (left, left + 4.0 * (right - left));
    assert_at(&mut browser, zoomed);
    assert!(browser.text("#ticks").contains("150.5"));
    browser.drag((600.0, y), (700.0, y));
    assert_at(&mut browser, (zoomed.0 + 100.0, zoomed.1 + 100.0));
    assert!(tooltip_at(&mut browser, (zoomed.1 + 90.0, y)).contains("held by node1 (EX)"));

    let reset = browser.middle_of("document.getElementById('reset')");
    browser.click(reset);
    assert_at(&mut browser, (left, right));
    browser.press("+");
    browser.settle();
    assert_ne!(browser.text("#ticks"), whole_axis);
    browser.press("-");
    assert_at(&mut browser, (left, right));

    let middle = (left + right) / 2.0;
    for kind in ["mousePressed", "mouseReleased"] {
        let event = json!({"type": kind, "x": middle, "y": y, "button": "left", "clickCount": 2});
        browser.call("Input.dispatchMouseEvent", event);
    }
    let (plot_left, plot_right) = edges(&mut browser, "document.getElementById('surface')");
    let sixth = (plot_right - plot_left) / 6.0;
    assert_at(&mut browser, (plot_left + sixth, plot_right - sixth));
    browser.assert_no_errors();
}

#[test]
fn a_tall_picture_keeps_its_axis_and_draws_lanes_as_they_come_into_view() {
    let Some(mut browser) = Browser::start() else { return };
    let bast = |id| format!("w-1 [000] 1.{id:03}: dlm_bast: ls_id={id} lkb_id=1 mode=EX res_name=72\n");
    browser.show(sh("dlm2timeline -n 300", String::from_iter((0..300).map(bast))).ok().text());
    browser.eval("scrollTo(0, 1e6)");
    browser.settle();
    assert_eq!(browser.eval("Math.round(document.getElementById('ruler').getBoundingClientRect().top)"), 0);
    let last = browser.middle_of("[...document.querySelectorAll('.lane')].at(-1).querySelector('.mode0')");
    assert!(tooltip_at(&mut browser, last).starts_with("r in lockspace 299"));
    browser.assert_no_errors();
}

#[test]
fn names_stay_text() {
    let name = r#"]]></script><b a="&\">"#;
    let hex = String::from_iter(name.bytes().map(|byte| format!("{byte:02x}")));
    let event = |time, rest| format!("w-1 [000] {time}.0: {rest} ls_id=1 res_name={hex}\n");
    let input = event(1, "dlm_bast: lkb_id=1 mode=EX")
        + &event(1, "dlm_lock_start: lkb_id=2 mode=EX flags=")
        + &event(2, "dlm_bast: lkb_id=1 mode=EX");
    let ran = sh(r#"dlm2timeline '<i>"&\=-'"#, input).ok();
    assert_eq!(texts_of_class(ran.text(), "name"), [name]);

    let Some(mut browser) = Browser::start() else { return };
    browser.show(ran.text());
    let point = browser.middle_of(&shape(name, 0, ".wait"));
    let tooltip = tooltip_at(&mut browser, point);
    assert!(tooltip.starts_with(name) && tooltip.contains(r#"held by <i>"&\ (?)"#), "{tooltip}");
    browser.assert_no_errors();
}
