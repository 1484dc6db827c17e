//! Zooming with the mouse and the keyboard, and links to a zoom.

use super::*;

#[test]
fn zooming_reveals_hidden_frames_and_can_be_undone() {
    let Some(mut browser) = open("--countname kb", DISK) else { return };
    let browser = &mut browser;
    let top_level = labels(browser);
    assert!(!top_level.iter().any(|label| label.starts_with("tiny/")));

    click_on(browser, "small/");
    assert_eq!(browser.text("#location"), "/gpfs/proj/small/");
    assert!(!has_label(browser, "home/ 1.0 TiB"));
    browser.eval("location.hash += ';tiny/'");
    browser.settle();
    assert!(has_label(browser, "tiny/ 63.0 MiB") && has_label(browser, "logs/ 32.0 MiB"));
    // The picture has grown, so that the deeper frames stay clear of the controls.
    assert!(place_of(browser, "logs/").1 > browser.middle_of("document.querySelector('#search')").1 + 16.0);

    click_on(browser, "b/");
    assert_eq!(browser.eval("location.hash"), "#zoom=/;gpfs/;proj/;small/;tiny/;a/;b/");
    let path = browser.middle_of("document.querySelector('#location')");
    browser.click(path);
    assert_eq!(browser.eval("getSelection().toString()"), "/gpfs/proj/small/tiny/a/b/");

    browser.back();
    assert_eq!(browser.text("#location"), "/gpfs/proj/small/tiny/");
    click_on(browser, "proj/");
    assert!(has_label(browser, "Logs/ 2.0 TiB"));
    let reset = browser.middle_of("document.querySelector('#reset')");
    browser.click(reset);
    assert_eq!(labels(browser), top_level);
    browser.assert_no_errors();
}

#[test]
fn a_click_reveals_a_frame_that_the_plain_picture_lacks() {
    let input = "big 950000\nsmall 45000\nsmall;hidden 5000\n";
    for options in ["--minwidth 1%", "--minwidth 1% --inverted"] {
        let Some(mut browser) = open(options, input) else { return };
        assert_eq!(labels(&mut browser), ["all 1,000,000", "big 950,000", "small"]);
        click_on(&mut browser, "small");
        assert_eq!(labels(&mut browser), ["all 1,000,000", "hidden 5,000", "small 50,000"]);
        let expected =
            ["Function: hidden", "Total|5,000 samples|0.50%|10.00% of this zoom", "Own|5,000 samples|0.50%"];
        assert_eq!(tooltip_of(&mut browser, "hidden"), json!(expected));
        browser.assert_no_errors();
    }
}

#[test]
fn awkward_names_stay_text_through_zoom_search_and_links() {
    let names: [(&[u8], &str); 7] = [
        (b"]]>", "]]>"),
        (b"</script><script>alert(1)</script>", "</script><script>alert(1)</script>"),
        (b"<img src=x onerror=alert(1)>", "<img src=x onerror=alert(1)>"),
        (b"\"'`${x}&search=%41+#", "\"'`${x}&search=%41+#"),
        (b"\x00\x1b\t\xff\xef\xbf\xbf", r"\x00\x1b\x09\xff\xef\xbf\xbf"),
        ("  é😀\u{2028}\u{85} ".as_bytes(), r"  é😀\xe2\x80\xa8\xc2\x85 "),
        (b"__proto__", "__proto__"),
    ];
    let input = [&names.map(|name| name.0).join(&b';'), &b" 1\n"[..]].concat();
    let Some(mut browser) = open("", input) else { return };
    for (depth, (_, name)) in names.iter().enumerate() {
        assert_eq!(tooltip_of(&mut browser, name)[0], format!("Function: {name}"));
        click_on(&mut browser, name);
        reload(&mut browser);
        assert_eq!(browser.text("#location"), names.map(|name| name.1)[..=depth].join(";"));
    }
    browser.press("Escape");
    assert_eq!(search(&mut browser, "]]>|</script>"), "Matched: 1 samples (100.00%)");
    assert_eq!(browser.eval("document.querySelectorAll('script:not([type]), img').length"), 1);
    browser.assert_no_errors();
}

#[test]
fn a_link_tells_repeated_stacks_of_a_flame_chart_apart() {
    let Some(mut browser) = open("--flamechart --width 1200", "m;f 1\nm 1\nm;f 2\n") else { return };
    assert!((600.0..640.0).contains(&place_of(&mut browser, "f").0));
    click_on(&mut browser, "f");
    reload(&mut browser);
    assert_eq!(labels(&mut browser), ["all 4", "f 2", "m 4"]);
    browser.assert_no_errors();
}

#[test]
fn the_deepest_and_the_widest_graphs_work() {
    let deep = format!("{}top 1\n", "f;".repeat(4096));
    let Some(mut browser) = open("", deep) else { return };
    assert_eq!(search(&mut browser, "top"), "Matched: 1 samples (100.00%)");
    browser.press("Enter");
    assert_eq!(selected(&mut browser), "Function: top");
    click_on(&mut browser, "top");
    assert_eq!(browser.text("#location").len(), 2 * 4096 + 3);

    browser.show(crate::common::sh("seq -f 'a;%.0f 1' 150000 | folded2svg --detail 150000", "").ok().stdout);
    assert_eq!(search(&mut browser, "7$"), "Matched: 15,000 samples (10.00%)");
    browser.assert_no_errors();
}

#[test]
fn a_link_to_a_missing_directory_says_so() {
    let input = "/;a/ 1 8\n/;a/;gone/;x/ 2048 0\n/;b/ 9 9\n# merged 4 into /b/ 0 0\n";
    let Some(mut browser) = open("--countname kb", input) else { return };
    for (zoom, location, notice) in [
        ("/;a/", "/a/", ""),
        ("/a", "/a/", ""),
        ("/;a/;typo/;%zz&nth=9", "/a/", "/a/typo/%zz is not in this graph. This is /a/ instead."),
        ("/;a/;gone/;x/", "/a/", "/a/gone/x/ is gone; it had 2.0 MiB. This is /a/ instead."),
        ("main", "", "main is not in this graph. This is the whole graph instead."),
        ("/b/c/", "/b/", "/b/c/ is not in this graph, or is too small to show. This is /b/ instead."),
    ] {
        browser.open_fragment(&format!("#zoom={zoom}"));
        assert_eq!([browser.text("#location"), browser.text("#notice")], [location, notice]);
    }
    browser.click_on("#up");
    assert_eq!([browser.text("#location"), browser.text("#notice")], ["/", ""]);
    browser.assert_no_errors();
}

#[test]
fn a_link_may_hold_a_character_that_names_show_escaped() {
    let Some(mut browser) = open("", "a\u{200e}\u{85};b 1\nc 1\n") else { return };
    browser.open_fragment("#zoom=a%E2%80%8E%C2%85;b");
    assert_eq!([browser.text("#location"), browser.text("#notice")], [r"a\xe2\x80\x8e\xc2\x85;b", ""]);
}

#[test]
fn the_keyboard_moves_between_boxes_zooms_and_goes_up() {
    for (options, inward, outward) in [("", "ArrowUp", "ArrowDown"), ("--inverted", "ArrowDown", "ArrowUp")] {
        let Some(mut browser) = open(&format!("--countname kb {options}"), DISK) else { return };
        for (key, box_reached, zoom) in [
            (inward, "/", ""),
            (inward, "/gpfs/", ""),
            (inward, "/gpfs/proj/", ""),
            ("ArrowLeft", "/gpfs/home/", ""),
            ("ArrowLeft", "/gpfs/home/", ""),
            ("ArrowRight", "/gpfs/proj/", ""),
            (inward, "/gpfs/proj/Logs/", ""),
            ("ArrowRight", "/gpfs/proj/small/", ""),
            ("Enter", "/gpfs/proj/small/", "/gpfs/proj/small/"),
            (outward, "/gpfs/proj/", "/gpfs/proj/small/"),
            ("Backspace", "/gpfs/proj/", "/gpfs/proj/"),
        ] {
            browser.press(key);
            assert_eq!([selected(&mut browser), browser.text("#location")], [box_reached, zoom], "{key}");
        }
        assert_eq!(browser.text("#announcement"), "/gpfs/proj/, 3.0 TiB");
        browser.eval("document.querySelector('#up').focus()");
        browser.press("Enter");
        assert_eq!(browser.text("#location"), "/gpfs/");
        browser.assert_no_errors();
    }
}

#[test]
fn the_arrow_keys_reach_every_child_and_shift_skips_the_narrow_ones() {
    // Most are under two pixels wide, and some are too narrow to be drawn.
    let size = |child: usize| if child.is_multiple_of(50) { 30_000 } else { child % 7 * 100 + 1 };
    let input = String::from_iter((0..200).map(|child| format!("d{child:03} {}\n", size(child))));
    let Some(mut browser) = open("--nametype ''", input) else { return };
    browser.press("ArrowUp");
    for child in 0..200 {
        assert_eq!(selected(&mut browser), format!("d{child:03}"));
        browser.press("ArrowRight");
    }
    browser.hold(SHIFT);
    browser.press("ArrowLeft");
    assert_eq!(selected(&mut browser), "d150");
    browser.hold(0);
    (0..3).for_each(|_| browser.press("ArrowLeft"));
    browser.press("Enter");
    assert_eq!(browser.text("#location"), "d147");
    browser.assert_no_errors();
}

#[test]
fn escape_closes_the_tooltip_before_it_ends_the_zoom() {
    let Some(mut browser) = open("", "a;b 1\nc 1\n") else { return };
    for key in ["ArrowUp", "Enter", "Escape"] {
        browser.press(key);
    }
    assert_eq!(browser.eval("[byId('tooltip').hidden, location.hash]"), json!([true, "#zoom=a"]));
    browser.press("Escape");
    assert_eq!(browser.fragment(), "");
}

#[test]
fn tab_selects_the_path_for_copying() {
    let Some(mut browser) = open("--countname kb", DISK) else { return };
    browser.open_fragment("#zoom=/gpfs/proj");
    // From the boxes, the stop before is the search field.
    browser.hold(SHIFT);
    (0..2).for_each(|_| browser.press("Tab"));
    assert_eq!(browser.eval("getSelection().toString()"), "/gpfs/proj/");
}
