//! dirtrend's chart as browsers draw it.

use serde_json::json;

use super::chart::chart;
use super::series::{block, series};
use crate::browser::{Browser, Firefox};

/// Eight large directories of one size that stay as they are, and two small ones that grow.
fn scans() -> String {
    let scan = |day: u16| {
        let mut lines = Vec::from_iter((0..8).map(|number| (900_000_000, format!("/g/large{number}/"))));
        lines.push((i64::from(day) * 3_000_000, "/g/fast/".into()));
        lines.push((i64::from(day) * 1_000_000, format!("/g/{}/", "a_long_name_".repeat(6))));
        block(day, &lines)
    };
    (1..=5).map(scan).collect()
}

/// A JavaScript expression for the elements that match a CSS selector and are on show.
fn shown(selector: &str) -> String {
    format!(
        "[...document.querySelectorAll({})].filter(one => \
         getComputedStyle(one.closest('#wide, #narrow')).display !== 'none')",
        json!(selector)
    )
}

/// An expression for the texts that are too small to read, are cut off, or overlap another.
fn illegible_texts() -> String {
    format!(
        "(texts => texts.filter(text => {{
            const area = text.getBoundingClientRect(), picture = document.documentElement.getBoundingClientRect();
            const overlaps = other => other.left < area.right && area.left < other.right
                && other.top + 2 < area.bottom && area.top + 2 < other.bottom;
            return Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b) * visualViewport.scale < 0.9
                || area.left < 0 || area.right > innerWidth || area.bottom > picture.bottom
                || texts.some(other => other !== text && overlaps(other.getBoundingClientRect()));
        }}).map(text => text.textContent))({})",
        shown("text")
    )
}

fn row_names() -> String {
    format!("{}.map(row => row.querySelector('title').textContent.slice(0, 9))", shown(".row"))
}

#[test]
fn small_rows_that_grow_are_drawn_and_every_line_is_at_its_true_height() {
    let Some(mut browser) = Browser::start() else { return };
    browser.resize(1280, 1400);
    browser.show(chart("-n 3", &scans()));
    let names = json!(["/g/fast/", "/g/a_long", "/g/large0", "/g/large1", "/g/large2"]);
    assert_eq!(browser.eval(&row_names()), names);
    let heights = browser.eval(&format!("{}.map(line => line.getBBox().height)", shown(".row .series")));
    assert!(heights[0].as_f64() > Some(150.0), "{heights}");
    // Three rows of one size lie on each other, and only their labels are apart.
    let distinct =
        |selector: &str| format!("new Set({}.slice(2).map(one => one.getBBox().y)).size", shown(selector));
    assert_eq!(browser.eval(&distinct(".row .series")), 1);
    assert_eq!(browser.eval(&distinct(".row text:first-of-type")), 3);

    // Many small rows that stay as they are stay flat, also where a large one passes through them.
    let scan = |day: u16| {
        let mut lines = Vec::from_iter((0..6).map(|number| (400 + number, format!("/g/small{number}/"))));
        lines.push((i64::from(day - 1) * 100_000, "/g/fast/".into()));
        block(day, &lines)
    };
    browser.show(chart("", &String::from_iter((1..=3).map(scan))));
    let heights = format!("{}.slice(2).map(line => line.getBBox().height)", shown(".row .series"));
    assert_eq!(browser.eval(&heights), json!(vec![0; 6]));
    browser.assert_no_errors();
}

#[test]
fn every_text_can_be_read_in_a_window_and_on_a_phone() {
    let Some(mut browser) = Browser::start() else { return };
    let svg = chart("--capacity 6.8T", &scans());
    for (width, is_phone) in [(1280, false), (700, false), (390, true), (360, true)] {
        if is_phone {
            browser.be_phone(width, 800)
        } else {
            browser.resize(width, 800)
        }
        browser.show(&svg);
        assert_eq!(browser.eval(&illegible_texts()), json!([]), "at {width}");
        assert_eq!(browser.eval(&format!("[innerWidth, {}.length]", row_names())), json!([width, 9]));
    }
    browser.assert_no_errors();
}

#[test]
fn a_small_image_keeps_the_wide_layout_since_it_cannot_scroll() {
    let Some(mut browser) = Browser::start() else { return };
    // The two papers get colours, so that one pixel tells which layout is on show.
    let svg = chart("", &scans()).replacen("\"#fff\"", "\"#f00\"", 1).replacen("\"#fff\"", "\"#00f\"", 1);
    browser.show_html("<!doctype html><body>");
    let pixel = format!(
        "(async () => {{
            const image = new Image(390);
            image.src = 'data:image/svg+xml,' + encodeURIComponent({});
            document.body.append(image);
            await image.decode();
            const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
            canvas.drawImage(image, 0, 0, image.width, image.height);
            return [...canvas.getImageData(1, 1, 1, 1).data];
        }})()",
        json!(svg)
    );
    assert_eq!(browser.eval(&pixel), json!([255, 0, 0, 255]));
}

#[test]
fn no_line_crosses_a_label_of_the_total() {
    let Some(mut browser) = Browser::start() else { return };
    let crossed = format!(
        "{}.filter(label => {}.some(line => {{
            const area = label.getBBox(), length = line.getTotalLength();
            return Array.from({{length: 400}}, (_, step) => line.getPointAtLength(length * step / 400))
                .some(({{x, y}}) => area.x < x && x < area.x + area.width && area.y < y && y < area.y + area.height);
        }})).map(label => label.textContent)",
        shown("text.alarm, text.strong"),
        shown(".series, .capacity, .forecast")
    );
    // The total starts just under the capacity, just over it, and far from it.
    for sizes in [[570, 580, 610, 500], [630, 560, 570, 580], [100, 200, 300, 400]] {
        browser.show(chart("--capacity 600K", &series(sizes)));
        assert!(browser.text("#wide text.alarm").starts_with("Capacity: "));
        assert_eq!(browser.eval(&crossed), json!([]), "{sizes:?}");
    }
}

#[test]
fn firefox_draws_it_legibly_and_marks_the_row_under_the_pointer() {
    let Some(mut firefox) = Firefox::start() else { return };
    firefox.show(chart("--capacity 6.8T", &scans()));
    assert_eq!(firefox.eval(&illegible_texts()), json!([]));
    assert_eq!(firefox.eval(&row_names())[0], "/g/fast/");
    let name = firefox.middle_of("document.querySelector('.row text')");
    firefox.move_to(name);
    assert_eq!(firefox.eval("getComputedStyle(document.querySelector('.row .series')).strokeWidth"), "4px");
    firefox.assert_no_errors();
}
