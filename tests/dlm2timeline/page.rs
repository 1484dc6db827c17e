//! What the page shows and explains, in Chromium.

use serde_json::json;

use super::{EDGE, picture, report, sixty_resources};
use crate::browser::{Browser, Point};
use crate::common::sh;

/// A JavaScript expression for a shape in one of a resource's lanes.
pub fn shape(resource: &str, lane: usize, selector: &str) -> String {
    let row = format!(
        "[...document.querySelectorAll('.resource')].find(row => row.querySelector('.name').textContent == {})",
        json!(resource)
    );
    format!("{row}.querySelectorAll('.lane')[{lane}].querySelector('{selector}')")
}

/// The left and the right edge of the element that a JavaScript expression gives.
pub fn edges(browser: &mut Browser, element: &str) -> (f64, f64) {
    let area = browser.eval(&format!("{element}.getBoundingClientRect().toJSON()"));
    (area["left"].as_f64().unwrap(), area["right"].as_f64().unwrap())
}

/// The tooltip's lines, or nothing if it is hidden.
pub fn tooltip(browser: &mut Browser) -> String {
    browser.settle();
    browser.texts("#tooltip:not([hidden]) > div").join("\n")
}

pub fn tooltip_at(browser: &mut Browser, point: Point) -> String {
    browser.move_to(point);
    tooltip(browser)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "wanted {part:?} in:\n{text}");
}

#[test]
fn hovering_explains() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(picture(EDGE));
    for (resource, lane, selector, expected) in [
        ("busy", 1, ".wait", "node2 waited 319 ms for PR (protected read)\nUnlocked: the node gave up"),
        ("busy", 1, ".wait", "Held by node1 in EX for 319 ms of this wait: from 150.4"),
        ("busy", 1, ".wait", "lock 1, 150.568573 to 150.887156"),
        (
            "busy",
            0,
            ".mode-EX",
            "node1 held EX (exclusive) for 1.1 s\nEX blocks CR, CW, PR, PW, EX.\nConverted: ",
        ),
        ("busy", 0, ".mode-NL", "NL gives no access, and blocks nobody."),
        ("exiter", 1, ".doubt", "It was gone by 153.857513"),
        ("exiter", 1, ".callback", "another lock wants EX"),
        ("samenode", 1, ".refusal", "asked not to wait.\nHeld by node2 in EX"),
        ("deadlock", 1, ".deadlock", "Deadlock: this conversion and another"),
        ("deadlock", 1, ".deadlock", "The other was node1, which wanted EX (exclusive) since "),
        (
            "altmode",
            1,
            ".wait",
            "Granted in CW (concurrent write), which the request allowed instead.\nThe trace shows no holder",
        ),
        ("held-at-end", 1, ".wait", "at least 588 ms for PR (protected read)\nOpen: "),
    ] {
        let point = browser.middle_of(&shape(resource, lane, selector));
        let tooltip = tooltip_at(&mut browser, point);
        assert!(tooltip.starts_with(resource), "{tooltip}");
        assert_has(&tooltip, expected);
        assert!(edges(&mut browser, "byId('tooltip')").1 <= 1280.0);
    }
    assert_eq!(tooltip_at(&mut browser, (300.0, 20.0)), "");
    browser.assert_no_errors();
}

#[test]
fn holders_come_with_their_times_in_order() {
    let script = "c 1 lock_start mode=PR flags= @r
        c 1 ast sb_flags= sb_status=0 @r
        c 2 send nodeid=1 ret=1
        b 3 lock_start mode=PR flags= @r
        b 3 ast sb_flags= sb_status=0 @r
        a 4 lock_start mode=EX flags= @r
        b 5 unlock_start flags= @r
        b 6 lock_start lkb_id=2 mode=PR flags= @r
        b 6 ast lkb_id=2 sb_flags= sb_status=0 @r
        b 8 unlock_start lkb_id=2 flags= @r
        a 9 ast sb_flags= sb_status=0 @r";
    let Some(mut browser) = Browser::start() else { return };
    browser.show(
        sh("dlm2timeline", "a.dat: cpus=1\nb.dat: cpus=1\n".to_owned() + &report(script)).exits(0).text(),
    );
    browser.click_on(".name");
    let expected = "Held by c in PR when last seen, at 2.000000\n\
                    Held by b in PR for 3 s of this wait: 2 times, from 3.000000 to 8.000000\n";
    assert_has(&tooltip(&mut browser), expected);
    browser.assert_no_errors();
}

#[test]
fn the_modes_are_explained_and_null_is_no_bar() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(picture(EDGE));
    assert_eq!(browser.eval("document.title"), "DLM locks on node1, node2, node3");
    browser.click_on("#help summary");
    let expected = [
        "EX exclusive: blocks CR, CW, PR, PW, EX",
        "PW protected write: blocks CW, PR, PW, EX",
        "PR protected read: blocks CW, PW, EX",
        "CW concurrent write: blocks PR, PW, EX",
        "CR concurrent read: blocks EX",
        "NL null: gives no access, and blocks nobody",
    ];
    assert_eq!(browser.texts("#help[open] .entry")[..6], expected);
    let mut height = |selector| browser.eval(&format!("{}.getBBox().height", shape("busy", 0, selector)));
    assert_eq!([height(".mode-EX"), height(".mode-NL")], [12, 2]);
}

#[test]
fn nothing_is_cut_off_in_any_window() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(picture(EDGE));
    for (width, height) in [(1920, 1080), (1100, 700), (800, 450), (600, 800), (340, 640)] {
        browser.resize(width, height);
        browser.settle();
        let shown = "[...page.querySelectorAll('.entry, button, input, p, li, .plot')].filter(part => part.checkVisibility())";
        let outside = format!(
            "{shown}.filter(part => part.getBoundingClientRect().right > page.clientWidth \
             || part.scrollWidth > part.clientWidth + 8).map(part => part.outerHTML)"
        );
        assert_eq!(browser.eval(&outside), json!([]), "at {width}");
        assert_eq!(browser.eval(&format!("{shown}.filter(part => part.matches('.entry')).length")), 12);
        let (_, last_wait_ends) = edges(&mut browser, &shape("held-at-end", 1, ".wait"));
        assert!((f64::from(width) - 40.0..f64::from(width)).contains(&last_wait_ends), "at {width}");
    }
    assert_eq!(browser.texts(".name")[8], "0123456789abcdef".repeat(4));
    browser.assert_no_errors();
}

#[test]
fn the_wheel_scrolls_to_an_end_that_says_what_was_left_out() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline -q", sixty_resources()).ok().text());
    browser.wheel((700.0, 500.0), 5000.0);
    browser.eval(
        "new Promise(done => { const look = () => page.scrollTop + page.clientHeight >= page.scrollHeight - 1 \
         ? done() : requestAnimationFrame(look); look() })",
    );
    browser.settle();
    assert!(browser.fragment().starts_with("#top="));
    assert_eq!(browser.eval("byId('toolbar').getBoundingClientRect().top"), 0);
    assert!(browser.middle_of("byId('left-out')").1 < 900.0);
    assert_has(&browser.text("#left-out"), "Not drawn: 10 resources");
    let last = browser.middle_of(&shape("r10", 0, ".wait"));
    assert_has(&tooltip_at(&mut browser, last), "r10 in lockspace 7");
    browser.assert_no_errors();
}

#[test]
fn all_rows_are_drawn_for_printing() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline -q", sixty_resources()).ok().text());
    let drawn = "document.querySelectorAll('.plot .wait').length";
    assert!(browser.eval(drawn).as_u64() < Some(50));
    browser.eval(&format!("addEventListener('beforeprint', () => window.printedWaits = {drawn})"));
    browser.print_to_pdf(tempfile::NamedTempFile::new().unwrap().path());
    assert_eq!(browser.eval("printedWaits"), 50);
    assert_eq!(browser.eval("page.offsetHeight"), 900);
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
    roxmltree::Document::parse(ran.text()).unwrap();

    let Some(mut browser) = Browser::start() else { return };
    browser.show(ran.text());
    let point = browser.middle_of(&shape(name, 0, ".wait"));
    let tooltip = tooltip_at(&mut browser, point);
    assert!(tooltip.starts_with(name), "{tooltip}");
    assert_has(&tooltip, r#"Held by <i>"&\ in an unknown mode"#);

    browser.click(point);
    let link = browser.fragment();
    browser.open_fragment(&link);
    assert_eq!(browser.texts(".current .name"), [name]);
    browser.show(picture(&format!("--resource nothing {EDGE}")));
    assert_has(&browser.text("#left-out"), "Not drawn: 9 resources");
    browser.assert_no_errors();
}

#[test]
fn a_request_that_only_waits_its_turn_says_behind_whom() {
    // c's PR suits a's PR, but b asked first. d's request is granted at once, so it was behind nobody.
    let script = "a 1 lock_start mode=PR flags= @r
        a 1 ast sb_flags= sb_status=0 @r
        b 2 lock_start mode=EX flags= @r
        c 3 lock_start mode=PR flags= @r
        d 4 lock_start mode=NL flags= @r
        d 4.1 ast sb_flags= sb_status=0 @r
        b 7 ast sb_flags= sb_status=-65537 @r
        c 7.5 ast sb_flags= sb_status=0 @r
        a 9 unlock_start flags= @r";
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline", report(script)).exits(0).text());
    let mut explained = |lane| {
        let point = browser.middle_of(&shape("r", lane, ".wait"));
        tooltip_at(&mut browser, point)
    };
    let behind = "but requests are granted in turn.\n\
                  Behind b for 4 s of this wait: it had waited for EX (exclusive) since 2.000000\n";
    assert_has(&explained(2), behind);
    assert_has(&explained(1), "withdrawn, or it timed out.\nHeld by a in PR");
    assert_has(&explained(3), "got the lock.\nThe trace shows no holder");
    browser.assert_no_errors();
}

#[test]
fn a_node_that_weakens_its_lock_waits_behind_nobody() {
    // b waits for a's lock, which a holds in EX, or since before the trace.
    let rest = "b 2 lock_start mode=NL flags= @r
        b 2 ast sb_flags= sb_status=0 @r
        b 3 lock_start mode=PR flags=CONVERT @r
        a 4 lock_start mode=PR flags=CONVERT @r
        a 6 ast sb_flags= sb_status=0 @r
        b 7 ast sb_flags= sb_status=0 @r";
    let Some(mut browser) = Browser::start() else { return };
    for (start, expected) in [
        ("a 1 lock_start mode=EX flags= @r\na 1 ast sb_flags= sb_status=0 @r", "It only weakened its lock"),
        ("a 1 bast mode=PR @r", "The trace shows no holder"),
    ] {
        browser.show(sh("dlm2timeline", report(&format!("{start}\n{rest}"))).exits(0).text());
        browser.open_fragment("#from=4.5&to=5.5");
        let point = browser.middle_of(&shape("r", 0, ".wait"));
        let explanation = tooltip_at(&mut browser, point);
        assert_has(&explanation, expected);
        assert!(!explanation.contains("Behind"), "{explanation}");
    }
    browser.assert_no_errors();
}

#[test]
fn a_deadlock_names_the_other_conversion_even_if_that_holds_nothing() {
    let script = "a 1 lock_start mode=PR flags= @r
        a 1 ast sb_flags= sb_status=0 @r
        b 2 lock_start mode=NL flags= @r
        b 2 ast sb_flags= sb_status=0 @r
        b 3 lock_start mode=EX flags=CONVERT @r
        a 4 lock_start mode=EX flags=CONVERT|QUECVT @r
        a 5 ast sb_flags= sb_status=-35 @r
        a 6 unlock_start flags= @r
        b 7 ast sb_flags= sb_status=0 @r";
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline", report(script)).exits(0).text());
    browser.press("d");
    let other = "kept its old mode.\n\
                 The other was b, which wanted EX (exclusive) since 3.000000, while this lock held PR\nlock 1";
    assert_has(&tooltip(&mut browser), other);
    let legend = ["EX exclusive", "PR protected read", "NL null", "waiting", "deadlock", "not traced"];
    assert_eq!(browser.texts("#legend-bar .entry"), legend);
    browser.assert_no_errors();
}

#[test]
fn in_a_small_window_the_tooltip_hides_neither_the_controls_nor_the_lanes() {
    let Some(mut browser) = Browser::start() else { return };
    for (width, height) in [(800, 450), (360, 640)] {
        browser.resize(width, height);
        browser.show(picture(EDGE));
        for key in ["d", "r"] {
            browser.press(key);
            assert_ne!(tooltip(&mut browser), "");
            let covered = "['#toolbar', '.current .plot'].filter(selector => {
                const [part, tip] = [document.querySelector(selector), tooltipBox].map(one => one.getBoundingClientRect());
                return tip.top < part.bottom && part.top < tip.bottom;
            })";
            assert_eq!(browser.eval(covered), json!([]), "{key} at {width}");
        }
    }
    browser.assert_no_errors();
}

#[test]
fn the_axis_always_has_two_numbers() {
    let Some(mut browser) = Browser::start() else { return };
    browser.resize(340, 640);
    let script = "a 1234567 lock_start mode=PR flags= @r\na 1234590 ast sb_flags= sb_status=0 @r";
    browser.show(sh("dlm2timeline", report(script)).ok().text());
    for _ in 0..22 {
        browser.settle();
        let numbers = browser.texts("#axis text");
        assert!(numbers.len() >= 2 && numbers[0] < numbers[1], "{numbers:?}");
        browser.press("+");
    }
}
