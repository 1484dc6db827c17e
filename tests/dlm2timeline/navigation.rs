//! Zooming, searching and links, by mouse, keyboard and touch, in Chromium.

use super::page::{assert_has, edges, shape, tooltip, tooltip_at};
use super::{EDGE, picture, report, sixty_resources};
use crate::browser::{Browser, CTRL};
use crate::common::sh;

#[track_caller]
fn assert_at(browser: &mut Browser, element: &str, expected: (f64, f64)) {
    browser.settle();
    let found = edges(browser, element);
    assert!((found.0 - expected.0).abs() + (found.1 - expected.1).abs() < 8.0, "{found:?}, not {expected:?}");
}

#[test]
fn the_mouse_zooms_and_pans() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(picture(EDGE));
    let wait = shape("busy", 1, ".wait");
    let (left, right) = edges(&mut browser, &wait);
    let (middle, y) = browser.middle_of(&wait);

    browser.hold(CTRL);
    browser.wheel((left, y), -400.0);
    browser.hold(0);
    let zoomed = (left, left + 4.0 * (right - left));
    assert_at(&mut browser, &wait, zoomed);
    assert_has(&browser.text("#axis"), "150.5");
    browser.drag((600.0, y), (700.0, y));
    assert_at(&mut browser, &wait, (zoomed.0 + 100.0, zoomed.1 + 100.0));
    assert_has(&tooltip_at(&mut browser, (zoomed.1 + 90.0, y)), "Held by node1 in EX");

    browser.click_on("#reset");
    assert_at(&mut browser, &wait, (left, right));
    browser.double_click((middle, y));
    let (plot_left, plot_right) = edges(&mut browser, "byId('axis')");
    let sixth = (plot_right - plot_left) / 6.0;
    assert_at(&mut browser, &wait, (plot_left + sixth, plot_right - sixth));
    browser.back();
    assert_at(&mut browser, &wait, (left, right));
    browser.assert_no_errors();
}

#[test]
fn a_double_click_on_a_mark_zooms_to_its_own_request() {
    let Some(mut browser) = Browser::start() else { return };
    for (status, mark) in [(-35, ".deadlock"), (-11, ".refusal")] {
        // The failed request lies within a longer one, which is granted.
        let script = format!(
            "a 1 lock_start mode=EX flags= @r
             a 5 lock_start lkb_id=2 mode=PW flags= @r
             a 5.004 ast lkb_id=2 sb_flags= sb_status={status} @r
             a 9 ast sb_flags= sb_status=0 @r"
        );
        browser.show(sh("dlm2timeline", report(&script)).ok().text());
        let point = browser.middle_of(&shape("r", 0, mark));
        browser.double_click(point);
        assert_eq!(browser.fragment(), "#from=4.999000&to=5.005000&row=r");
    }
    browser.assert_no_errors();
}

#[test]
fn a_link_shows_the_same_times_and_row_or_says_why_not() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline -q", sixty_resources()).ok().text());
    browser.open_fragment("#from=19.99&to=20.03&row=r20");
    browser.settle();
    let (wait, (left, right)) = (shape("r20", 0, ".wait"), edges(&mut browser, "byId('axis')"));
    let x_of = |millis: f64| left + (right - left) * (millis + 10.0) / 40.0;
    assert_at(&mut browser, &wait, (x_of(0.0), x_of(21.0)));
    let point = browser.middle_of(&wait);
    assert_has(&tooltip_at(&mut browser, point), "r20 in lockspace 7");
    assert_eq!((browser.texts(".current .name"), browser.text("#notice")), (vec!["r20".into()], "".into()));

    for (link, notice) in
        [("#row=r3", "resource, r3, is not"), ("#from=900&to=901", "times"), ("#from=x", "times")]
    {
        browser.open_fragment(link);
        assert_has(&browser.text("#notice"), notice);
        assert_eq!(browser.eval("view.length == timeline.length"), true);
    }
    browser.assert_no_errors();
}

#[test]
fn a_search_keeps_the_matching_rows() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline -q", sixty_resources()).ok().text());
    let shown = ".resource:not([hidden]) .name";
    browser.type_text("+/ R10");
    assert_eq!(browser.texts(shown), ["r10"]);
    assert_eq!(
        browser.text("#status"),
        "Found 1 of 50 resources. Those that are not drawn were not searched."
    );
    let link = browser.fragment();
    browser.press("Escape");
    assert_eq!(browser.texts(shown).len(), 50);
    let times_and_row = link.strip_suffix("&search=R10").unwrap();
    assert!(browser.fragment().starts_with(&format!("{times_and_row}&top=")));
    browser.open_fragment("#search=r10");
    assert_eq!(browser.texts(shown), ["r10"]);
    browser.middle_of(&shape("r10", 0, ".wait"));
    browser.assert_no_errors();
}

#[test]
fn the_keyboard_reaches_everything() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(picture(EDGE));
    let mut tab_and_enter = |tabs: usize| {
        (0..tabs).for_each(|_| browser.press("Tab"));
        browser.press("Enter");
        (tooltip(&mut browser), browser.fragment(), browser.text("#status"))
    };
    // The first stop opens the help, and then come the buttons, the search field and the names.
    assert_has(&tab_and_enter(2).1, "#from=149.");
    assert_eq!(tab_and_enter(1).1, "");
    let (explanation, link, status) = tab_and_enter(2);
    assert_has(&explanation, "Deadlock: ");
    assert_has(&link, "&row=deadlock");
    assert_eq!(status, "Deadlock 1 of 1");
    assert_has(&tab_and_enter(4).0, "node2 waited 319 ms");
    let (explanation, _, status) = tab_and_enter(0);
    assert_has(&explanation, "node3 waited ");
    assert_eq!(status, "Longest wait 2 of 4");

    let zoomed = browser.fragment();
    browser.press("ArrowRight");
    assert_ne!(browser.fragment(), zoomed);
    browser.press("0");
    assert_eq!(browser.fragment(), "");
    browser.assert_no_errors();
}

#[test]
fn a_phone_taps_and_pinches() {
    let Some(mut browser) = Browser::start() else { return };
    browser.be_phone(390, 800);
    browser.show(picture(EDGE));
    browser.settle();
    assert_eq!(browser.eval("innerWidth"), 390);
    let wait = shape("busy", 1, ".wait");
    let (x, y) = browser.middle_of(&wait);
    browser.tap((x, y));
    assert_has(&tooltip(&mut browser), "node2 waited 319 ms");

    let (left, right) = edges(&mut browser, &wait);
    browser.swipe(&[((x - 30.0, y), (x - 90.0, y)), ((x + 30.0, y), (x + 90.0, y))]);
    assert_at(&mut browser, &wait, (x + 3.0 * (left - x), x + 3.0 * (right - x)));
    browser.assert_no_errors();
}

/// The names of the rows of which any part shows below the toolbar.
fn rows_in_view(browser: &mut Browser) -> Vec<String> {
    browser.settle();
    let names = "[...document.querySelectorAll('.resource:not([hidden])')].filter(row => {
        const {top, bottom} = row.getBoundingClientRect();
        return bottom > byId('toolbar').getBoundingClientRect().bottom + 1 && top < innerHeight;
    }).map(row => row.querySelector('.name').textContent)";
    serde_json::from_value(browser.eval(names)).unwrap()
}

#[test]
fn a_link_keeps_the_rows_that_were_scrolled_to() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline -q", sixty_resources()).ok().text());
    // The second scroll comes after the zoom. Of the rows that are clicked, one is left and one stays in view.
    for (scroll, keys, clicked) in [
        (700, "+", None),
        (1000, "", None),
        (300, "", Some(".resource:nth-last-of-type(3) .plot")),
        (1111, "", Some(".resource:nth-of-type(38) .plot")),
    ] {
        if let Some(plot) = clicked {
            browser.click_on(plot);
        }
        browser.eval(&format!("page.scrollTop = {scroll}"));
        browser.type_text(keys);
        let (rows, link) = (rows_in_view(&mut browser), browser.fragment());
        browser.open_fragment(&link);
        assert_ne!(rows[0], "r59");
        assert_eq!((rows_in_view(&mut browser), browser.fragment()), (rows, link));
        assert_eq!(browser.eval("page.scrollTop"), scroll);
    }
    assert_eq!(browser.texts(".current .name").len(), 1);
    browser.assert_no_errors();
}

#[test]
fn the_row_that_a_search_found_stays_in_view_when_it_is_cleared() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline -q", sixty_resources()).ok().text());
    for (name, keys) in [("r12", &["Escape"][..]), ("r57", &["Backspace"; 3])] {
        browser.type_text(&format!("/{name}"));
        assert_eq!(rows_in_view(&mut browser), [name]);
        keys.iter().for_each(|key| browser.press(key));
        let rows = rows_in_view(&mut browser);
        assert!(rows.len() > 10 && rows.contains(&name.into()), "{name}: {rows:?}");
        assert_eq!(browser.texts(".current .name"), [name]);
    }
    browser.assert_no_errors();
}

#[test]
fn a_search_without_a_match_keeps_the_readers_place() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(sh("dlm2timeline -q", sixty_resources()).ok().text());
    browser.eval("page.scrollTop = 777");
    for (text, keys) in [("/zz", &["Escape"][..]), ("/r1x", &["Escape"]), ("/rx", &["Backspace"; 2])] {
        browser.type_text(text);
        assert_eq!(rows_in_view(&mut browser), [""; 0]);
        keys.iter().for_each(|key| browser.press(key));
        assert_eq!(browser.eval("page.scrollTop"), 777, "{text}");
    }
    browser.assert_no_errors();
}

/// A deadlock on `d1`, `d3` and `d5` at those seconds, and a refusal on `d2`, `d4` and `d6`.
fn failures() -> String {
    let failure = |second: u32| {
        let status = if second % 2 == 1 { -35 } else { -11 };
        format!(
            "a {second} lock_start lkb_id={second} mode=EX flags= @d{second}\n\
             a {second}.1 ast lkb_id={second} sb_flags= sb_status={status} @d{second}\n"
        )
    };
    sh("dlm2timeline", report(&String::from_iter((1..=6).map(failure)))).ok().text().to_owned()
}

#[test]
fn steps_through_deadlocks_and_refusals_go_on_after_a_look_around() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(failures());
    for (keys, status, row) in [
        ("d", "Deadlock 1 of 3", "d1"),
        ("--d", "Deadlock 2 of 3", "d3"),
        ("r", "Refusal 2 of 3", "d4"),
        ("+r", "Refusal 3 of 3", "d6"),
        ("d", "Deadlock 3 of 3", "d5"),
        ("D", "Deadlock 2 of 3", "d3"),
        ("0r", "Refusal 1 of 3", "d2"),
    ] {
        browser.type_text(keys);
        assert_eq!([browser.text("#status"), browser.text(".current .name")], [status, row], "{keys}");
    }
    browser.press("ArrowRight");
    browser.click_on("#next-refusal");
    assert_eq!(browser.text("#status"), "Refusal 2 of 3");
    assert_has(&tooltip(&mut browser), "Refused");

    let zoomed = browser.fragment();
    browser.press("Escape");
    assert_eq!([tooltip(&mut browser), browser.fragment()], ["", &zoomed]);
    browser.assert_no_errors();
}

#[test]
fn plus_zooms_on_what_the_reader_points_at_or_clicked() {
    let Some(mut browser) = Browser::start() else { return };
    browser.show(failures());
    let wait = shape("d2", 0, ".wait");
    let (left, right) = edges(&mut browser, &wait);
    let (x, y) = browser.middle_of(&wait);
    let widened = |times: f64| (x + times * (left - x), x + times * (right - x));
    browser.move_to((x, y));
    browser.type_text("++");
    assert_at(&mut browser, &wait, widened(4.0));

    browser.click_on("#reset");
    browser.click((x, y));
    (0..2).for_each(|_| browser.click_on("#zoom-in"));
    assert_at(&mut browser, &wait, widened(4.0));
    browser.assert_no_errors();
}
