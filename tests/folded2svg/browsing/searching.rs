//! The search: what it matches, what it adds up, and stepping through the matches.

use super::*;

#[test]
fn search_counts_hidden_frames_and_nested_matches_once() {
    let Some(mut browser) = open("--countname kb --width 1200", DISK) else { return };
    let browser = &mut browser;
    let top_level = labels(browser);
    assert_eq!(search(browser, "logs/$"), "Matched: 2.0 TiB (50.00%)");
    assert_eq!(browser.eval("document.querySelector('#matched').title"), "2.0 TiB, 2,147,516,416 kb");
    assert!(is_highlighted(browser, "Logs/") && !is_highlighted(browser, "home/"));
    assert_eq!(search(browser, "LOGS"), "No match");
    assert_eq!(search(browser, "("), "No match");
    assert_eq!(search(browser, "^b/"), "Matched: 32.0 MiB (<0.01%)");
    let tick = browser.middle_of("document.querySelector('#plot .matches')");
    assert_eq!(tick.0, 895.5);

    click_on(browser, "proj/");
    assert_eq!(search(browser, "sm.+l|home"), "Matched: 1.0 TiB (33.33% of this zoom)");
    reload(browser);
    assert_eq!(browser.text("#location"), "/gpfs/proj/");
    assert_eq!(matched(browser), "Matched: 1.0 TiB (33.33% of this zoom)");

    browser.press("Escape");
    assert_eq!((labels(browser), browser.text("#matched")), (top_level, String::new()));
    assert!(!is_highlighted(browser, "small/"));
    assert_eq!(browser.eval("location.hash"), "");

    browser.press("/");
    browser.type_text("home/");
    assert_eq!(browser.eval("location.hash"), "#search=home/");

    // In the search field, Esc leaves the zoom alone.
    click_on(browser, "proj/");
    search(browser, "small");
    browser.press("Escape");
    assert_eq!([browser.fragment(), matched(browser)], ["#zoom=/;gpfs/;proj/", ""]);
    browser.assert_no_errors();
}

const USR: &str = "\
/;usr/;share/;doc/ 1
/;usr/;share/;doc/;c++/ 2
/;usr/;share/;doc-base/ 4
/;usr/;share/;locale/ 8
/;usr/;lib/;locale/ 16
/;usr/;lib/;locale-old/ 32
/;usr/;lib/;*.so/ 64
/;usr/;lib/;Run (2)/ 128
";

#[test]
fn paths_and_plain_text_match() {
    let Some(mut browser) = open("--countname files", USR) else { return };
    for (text, files) in [
        ("/usr/share/doc", 3),
        ("/usr/share/doc/", 3),
        ("share/doc", 7),
        ("share/doc$", 3),
        ("^/usr/.*/locale$", 24),
        ("^locale$", 24),
        ("^locale/$", 24),
        ("  c++ ", 2),
        ("doc/c++", 2),
        ("*.so", 64),
        ("Run (2)", 128),
        ("^locale(?!-)", 24),
    ] {
        let result = search(&mut browser, text);
        assert!(result.starts_with(&format!("Matched: {files} files (")), "{text}: {result}");
    }
    // Without a slash, an expression does not run on from one name into the next.
    assert_eq!(search(&mut browser, "share.*doc"), "No match");
    browser.open_fragment("#zoom=/;usr/;share/;doc/;c++/&search=share");
    assert_eq!(matched(&mut browser), "Matched: 2 files (100.00% of this zoom)");
    browser.assert_no_errors();
}

#[test]
fn an_expression_that_would_never_end_is_stopped() {
    let Some(mut browser) = open("", format!("{} 1\nlibc.so 3\n", "x".repeat(80))) else { return };
    browser.open_fragment(r"#search=(\w+-?)+\.so$");
    click_on(&mut browser, "libc.so");
    assert_eq!(browser.text("#location"), "libc.so");
    assert!(matched(&mut browser).starts_with("Stopped: this regular expression is too slow"));
    assert_eq!(search(&mut browser, r"\w+\.so$"), "Matched: 3 samples (100.00% of this zoom)");
    browser.assert_no_errors();
}

#[test]
fn enter_steps_through_the_matches_and_zooms_to_a_narrow_one() {
    let Some(mut browser) = open("--countname kb", DISK) else { return };
    search(&mut browser, "logs|home");
    for (modifiers, number, box_reached, zoom) in [
        (0, 1, "/gpfs/proj/Logs/", ""),
        (0, 2, "/gpfs/home/", ""),
        (0, 3, "/gpfs/proj/small/tiny/a/b/logs/", "/gpfs/proj/small/tiny/"),
        (0, 1, "/gpfs/proj/Logs/", ""),
        (SHIFT, 3, "/gpfs/proj/small/tiny/a/b/logs/", "/gpfs/proj/small/tiny/"),
    ] {
        browser.hold(modifiers);
        browser.press("Enter");
        assert!(matched(&mut browser).starts_with(&format!("Match {number} of 3. ")));
        assert_eq!([selected(&mut browser), browser.text("#location")], [box_reached, zoom]);
    }
    browser.hold(0);
    browser.click_on("#next");
    browser.press("n");
    assert_eq!(selected(&mut browser), "/gpfs/home/");
    browser.assert_no_errors();
}

#[test]
fn a_path_that_is_not_in_the_graph_finds_those_that_start_so_and_says_it() {
    let input = "/;g/ 5\n# merged 5 into /g/ 0\n/;g/;u10/ 8\n/;g/;c++x/ 16\n/;g/;a.b2/;x/;y/ 32\n";
    let Some(mut browser) = open("--countname files", input) else { return };
    for path in ["/g/u2", "/g/u1/", "/g/c++/", "/g/a.b/"] {
        let expected = "This path is not in the graph; 5 files is in parts too small to search";
        assert_eq!(search(&mut browser, path), expected, "{path}");
        assert!(!is_highlighted(&mut browser, "u10/"));
    }
    assert_eq!(browser.text("#reading"), "");
    for (pattern, files) in [("/g/u1", 8), ("/g/u1.*", 8), ("/x/y", 32), ("/g/a.b", 32)] {
        assert!(search(&mut browser, pattern).starts_with(&format!("Matched: at least {files} files")));
        assert_eq!(
            browser.text("#reading"),
            "No path is exactly this, so the result is for all that match it."
        );
    }

    let with_keys = "ann:/;g/;u1/ 1\nann:/;g/;u10/ 2\nbob:/;g/;u1/ 4\nbob:/;g/;u20/ 1\n";
    browser.show(crate::common::sh("folded2svg --countname files", with_keys).ok().stdout);
    assert_eq!(search(&mut browser, "/g/u1"), "Matched: 5 files (62.50%)");
    assert_eq!(search(&mut browser, "ann:/g/u1"), "Matched: 1 files (12.50%)");
    for path in ["/g/u3", "ann:/g/u2"] {
        assert_eq!(search(&mut browser, path), "This path is not in the graph");
    }
    browser.assert_no_errors();
}

#[test]
fn a_bad_regular_expression_is_said_to_be_plain_text() {
    let Some(mut browser) = open("--countname files", USR) else { return };
    let taken = "Taken as plain text, since it is no regular expression:";
    for (text, reading) in [
        ("(doc|lib", format!("{taken} unterminated group.")),
        ("*.nc", format!(r"{taken} nothing to repeat. For names that end in .nc, type \.nc$")),
        ("(doc|lib)", String::new()),
        ("/usr/share/doc/c++", String::new()),
    ] {
        search(&mut browser, text);
        assert_eq!(browser.text("#reading"), reading);
    }
    browser.assert_no_errors();
}

#[test]
fn a_whole_path_is_hedged_only_with_what_could_hide_it() {
    let input = "/;a/ 5\n# merged 5 into /a/ 0\n/;a/;x/ 8\n/;b/ 70\n# merged 70 into /b/ 0\n/;c/ 17\n";
    let Some(mut browser) = open("--countname files", input) else { return };
    assert_eq!(search(&mut browser, "/a/x"), "Matched: 8 files (8.00%)");
    let absent = "This path is not in the graph";
    assert_eq!(search(&mut browser, "/a/y"), format!("{absent}; 5 files is in parts too small to search"));
    assert_eq!(search(&mut browser, "/c/y"), absent);
    // So is the start of a path, which finds no directory of that name elsewhere.
    let more = format!("{input}/;a/;long/ 20\n/;c/;lone/ 30\n/;b/;c/;lo/ 50\n");
    browser.show(crate::common::sh("folded2svg --countname files", more).ok().stdout);
    assert_eq!(search(&mut browser, "/c/lo"), "Matched: 30 files (15.00%)");
    let hedged = "Matched: at least 20 files (10.00%); 5 files is in parts too small to search";
    assert_eq!(search(&mut browser, "/a/lo"), hedged);
    browser.show(crate::common::sh("folded2svg -q", format!("{input}# merged earlier 0\n")).ok().stdout);
    assert_eq!(search(&mut browser, "/a/x"), "Matched: 8 samples (8.00%)");

    // Another key may have the same path among its merged parts.
    let with_keys = "ann:/;x/ 6\nbob:/ 4\n# merged 4 into bob:/ 0\n";
    browser.show(crate::common::sh("folded2svg -q", with_keys).ok().stdout);
    assert!(search(&mut browser, "/x").starts_with("Matched: at least 6 samples (60.00%); 4 samples"));
    assert_eq!(search(&mut browser, "ann:/x"), "Matched: 6 samples (60.00%)");
    browser.assert_no_errors();
}

#[test]
fn a_match_outside_the_zoom_is_reached() {
    let Some(mut browser) = open("--countname files", USR) else { return };
    browser.open_fragment("#zoom=/usr/share");
    assert_eq!(search(&mut browser, "nowhere"), "No match");
    let result = search(&mut browser, "/usr/lib/locale");
    assert_eq!(result, "Outside this zoom (Next goes there): 16 files (6.27%)");
    browser.press("Enter");
    assert_eq!(selected(&mut browser), "/usr/lib/locale/");
    assert_eq!(matched(&mut browser), "Match 1 of 1. Matched: 16 files (6.27%)");
    browser.assert_no_errors();
}

#[test]
fn a_name_is_found_and_linked_to_as_it_really_is() {
    let Some(mut browser) = open("-q", "/;a\\x3bb/ 1\n/;c\\x5cd/ 3\n") else { return };
    for (text, samples) in [("a;b", 1), ("/a;b", 1), (r"c\d", 3), (r"/c\d/", 3), (r"c\x5cd", 3)] {
        let result = search(&mut browser, text);
        assert!(result.starts_with(&format!("Matched: {samples} samples")), "{text}: {result}");
    }
    click_on(&mut browser, "a;b/");
    reload(&mut browser);
    assert_eq!([browser.text("#location"), browser.text("#notice")], ["/a;b/", ""]);
    browser.open_fragment("#zoom=/a;b");
    assert_eq!([browser.text("#location"), browser.text("#notice")], ["/a;b/", ""]);
    browser.assert_no_errors();
}
