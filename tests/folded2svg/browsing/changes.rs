//! The largest gains and losses of a differential graph.

use super::*;

/// `shrunk/` lost 90%, in two parts. `home/` changed only through `ann/`, and `proj/` in several places.
const CHANGED: &str = "\
/;g/;home/;ann/ 1000 1600
/;g/;home/;bob/ 5000 5000
/;g/;proj/;new/ 0 300
/;g/;proj/;shrunk/;a/ 600 60
/;g/;proj/;shrunk/;b/ 400 40
/;g/;proj/;trimmed/ 9000 8500
/;g/;tmp/ 200 0
";

#[test]
fn the_largest_gains_and_losses_are_listed_for_each_zoom() {
    let Some(mut browser) = open("--countname files", CHANGED) else { return };
    let browser = &mut browser;
    assert_eq!(browser.texts("#gains .path"), ["/g/home/ann/", "/g/proj/new/"]);
    assert_eq!(browser.texts("#drops .path"), ["/g/proj/", "/g/proj/shrunk/", "/g/proj/trimmed/", "/g/tmp/"]);
    assert_eq!(browser.texts("#drops li:nth-child(2) button > *"), ["-900", "/g/proj/shrunk/", "was 1,000"]);
    assert_eq!(browser.eval("byId('drops').checkVisibility()"), true);

    browser.click_on("#drops li:nth-child(2) button");
    assert_eq!(browser.text("#location"), "/g/proj/shrunk/");
    assert_eq!([browser.texts("#drops b"), browser.texts("#gains b")].concat(), ["-540", "-360"]);
    browser.back();
    // What is gone has no box to zoom to.
    browser.click_on("#drops li:last-child button");
    assert_eq!(browser.text("#location"), "/g/");

    browser.show(crate::common::sh("folded2svg", "a 1\n").ok().stdout);
    assert_eq!(browser.eval("byId('changes').checkVisibility()"), false);
    browser.assert_no_errors();
}

#[test]
fn the_plain_picture_names_them_too() {
    let ran = crate::folded2svg::draw("--countname files", CHANGED).ok();
    let line = |id| crate::folded2svg::text_of(&ran, id).unwrap();
    assert_eq!(line("gains"), "Largest gains: /g/home/ann/ (+600), /g/proj/new/ (+300)");
    let losses = "/g/proj/ (-1,100), /g/proj/shrunk/ (-900), /g/proj/trimmed/ (-500), /g/tmp/ (-200)";
    assert_eq!(line("drops"), format!("Largest losses: {losses}"));
}

#[test]
fn no_line_only_repeats_the_total_and_own_files_are_a_part() {
    // All the change is in `usr/`, which more than doubled, and most of it in `lib/`.
    let input =
        "/;etc/ 50 50\n/;usr/ 90 10\n/;usr/;lib/;a/ 10 400\n/;usr/;lib/;b/ 10 300\n/;usr/;share/ 10 310\n";
    let Some(mut browser) = open("--countname files", input) else { return };
    let lists = |browser: &mut Browser| browser.texts("#changes :is(b, .path)").join(" ");
    assert_eq!(lists(&mut browser), "+680 /usr/lib/ +300 /usr/share/ -80 /usr/ (own files, or pruned)");
    for (zoom, expected) in [
        ("/usr", "+680 lib/ +300 share/ -80 usr/ (own files, or pruned)"),
        ("/usr/lib", "+390 a/ +290 b/"),
        ("/usr/share", "+300 share/ (own files, or pruned)"),
    ] {
        browser.open_fragment(&format!("#zoom={zoom}"));
        assert_eq!(lists(&mut browser), expected);
    }
    let ran = crate::folded2svg::draw("--countname files", input).ok();
    let line = |id| crate::folded2svg::text_of(&ran, id).unwrap();
    assert_eq!(line("gains"), "Largest gains: /usr/lib/ (+680), /usr/share/ (+300)");
    assert_eq!(line("drops"), "Largest losses: /usr/ (own files, or pruned: -80)");

    // A new directory is the answer, even if it is all of the change.
    let input = "/;old/ 5 5\n/;new/;a/ 0 5\n/;new/;b/ 0 5\n";
    browser.show(crate::common::sh("folded2svg --countname files", input).ok().stdout);
    assert_eq!(lists(&mut browser), "+10 /new/");
    browser.assert_no_errors();
}

#[test]
fn a_phone_shows_the_gains_and_the_losses() {
    let input = String::from_iter((1..=9).map(|n| format!("/;up{n}/ 50 5{n}\n/;down{n}/ 9{n} 90\n")));
    let Some(mut browser) = Browser::start() else { return };
    for (width, height) in [(390, 800), (360, 640), (800, 360)] {
        browser.be_phone(width, height);
        browser.show(crate::common::sh("folded2svg --countname files", &input).ok().stdout);
        browser.click_on("#changes summary");
        browser.settle();
        for line in ["#gains li:first-child b", "#drops li:nth-child(5) b"] {
            let (x, y) = browser.middle_of(&format!("document.querySelector('{line}')"));
            let is_on_top = format!("document.elementFromPoint({x}, {y}).matches('{line}')");
            assert_eq!(browser.eval(&is_on_top), true, "{line} at {width}");
        }
    }
}

#[test]
fn a_phone_names_one_loss_where_a_desktop_names_three() {
    let Some(mut browser) = open("--countname files", "/;a/ 4 0\n/;b/ 3 0\n/;c/ 2 0\n/;d/ 1 1\n") else {
        return;
    };
    assert_eq!(browser.text("#losses"), "Gone or nearly gone: /a/ (-4), /b/ (-3), /c/ (-2)");
    browser.be_phone(375, 667);
    reload(&mut browser);
    browser.settle();
    assert_eq!(browser.text("#losses"), "Gone or nearly gone: /a/ (-4), and 2 more");
}

#[test]
fn a_picture_of_two_scans_has_their_dates_and_what_only_moved_or_came_from_tape() {
    let remarks = "\
# compared 2026-12-18T01:00:00Z with 2026-12-25T01:00:00Z 0 0
# part user=<ann> 0 0
# moved 1024 KB from /g/a\\x20b/ to /g/home/bob/ 0 0
# recalled 1 KB in /g/proj/new/ 0 0
# recalled 600 KB in /g/home/ann/ 0 0
# migrated 500 KB in /g/proj/trimmed/ 0 0
# lost 2048 KB in /g/archive/ 0 0
";
    let input = format!("{CHANGED}{remarks}");
    let lines = [
        ("scope", "Only a part of a scan: user=<ann>. The change from 2026-12-18 to 2026-12-25."),
        ("moved", "Probably moved, and not counted as a change: /g/a b/ to /g/home/bob/ (1.0 MiB)"),
        ("recalled", "Gains that only came back from tape: /g/home/ann/ (600.0 KiB), /g/proj/new/ (1.0 KiB)"),
        ("migrated", "Losses that only went to tape: /g/proj/trimmed/ (500.0 KiB)"),
        ("lost", "Was on tape only, and is no longer here: /g/archive/ (2.0 MiB)"),
    ];
    let plain = crate::folded2svg::draw("--countname kb", &input).ok();
    for (id, line) in lines {
        assert_eq!(crate::folded2svg::text_of(&plain, id).unwrap(), line);
    }
    let Some(mut browser) = open("--countname kb", &input) else { return };
    for (id, line) in lines {
        assert_eq!(browser.text(&format!("#{id}")), line);
    }
    browser.assert_no_errors();
}
